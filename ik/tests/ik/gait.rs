use std::f32::consts::TAU;

use proptest::prelude::*;
use sinew_ik::glam::{Affine3A, Quat, Vec3, vec3};
use sinew_ik::rig::Pose;
use sinew_ik::{Gait, GaitState, Walker};

use crate::rigs::*;
use crate::scenes::{DT, Terrain};

const LEVEL: Terrain = Terrain::Slope(0.0);

fn ring(legs: usize) -> Vec<Vec3> {
    (0..legs).map(|leg| Quat::from_rotation_y(TAU * (leg as f32 + 0.5) / legs as f32) * Vec3::Z * 0.3).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..config() })]

    #[test]
    fn feet_hold_keep_up_and_settle(legs in 1usize..10, velocity in vector(1.5), spin in -2f32..2.0, degrees in -25f32..25.0) {
        let (homes, terrain) = (ring(legs), Terrain::Slope(degrees));
        let (gait, mut state) = (Gait::new(&homes, 0.6).unwrap(), GaitState::default());
        for tick in 0..360 {
            let time = tick.min(180) as f32 * DT;
            let position = (velocity * time).with_y(terrain.height(velocity * time));
            let root = Affine3A::from_rotation_translation(Quat::from_rotation_y(spin * time), position);
            let before = state.clone();
            let velocity = if tick < 180 { velocity } else { Vec3::ZERO };
            prop_assert!(gait.update(&mut state, root, velocity, DT, |ray| terrain.cast(ray)).is_ok());
            prop_assert!((0..legs).filter(|&leg| state.is_planted(leg)).count() >= legs / 2);
            for (leg, &home) in homes.iter().enumerate() {
                let foot = state.foot(leg).unwrap().point;
                let stray = (foot - root.transform_point3(home)).with_y(0.0).length();
                prop_assert!(stray < if tick == 359 { 0.013 } else { 0.8 }, "tick {tick}: {stray}");
                if state.is_planted(leg) && before.is_planted(leg) {
                    prop_assert_eq!(foot, before.foot(leg).unwrap().point);
                    prop_assert!((foot.y - terrain.height(foot)).abs() < 1e-4);
                }
            }
        }
        prop_assert!((0..legs).all(|leg| state.is_planted(leg)));
    }

    #[test]
    fn moving_and_turning_the_scene_changes_nothing(shift in vector(5.0), turn in rotation()) {
        let gait = Gait::new(&ring(4), 0.6).unwrap();
        let run = |by: Affine3A| {
            let mut state = GaitState::default();
            for tick in 0..70 {
                let root = by * Affine3A::from_translation(Vec3::Z * tick as f32 * DT);
                let _ = gait.update(&mut state, root, by.transform_vector3(Vec3::Z), DT, |_| None);
            }
            [0, 1].map(|leg| by.inverse().transform_point3(state.foot(leg).unwrap().point))
        };
        let (here, there) = (run(Affine3A::IDENTITY), run(Affine3A::from_rotation_translation(turn, shift)));
        prop_assert!(here[0].distance(there[0]) + here[1].distance(there[1]) < 2e-3);
    }
}

#[test]
fn the_three_knobs_give_what_they_say_and_four_legs_trot() {
    let gait =
        Gait::new(&ring(4), 0.6).unwrap().with_stride(0.5).unwrap().with_hop(0.07).unwrap().with_sway(0.04).unwrap();
    let (mut state, mut most, mut prints) = (GaitState::default(), Vec3::ZERO, vec![]);
    for tick in 0..400 {
        let _ = gait.update(&mut state, Affine3A::from_translation(Vec3::Z * tick as f32 * DT), Vec3::Z, DT, |ray| {
            LEVEL.cast(ray)
        });
        most = most.max(state.body_offset().abs());
        assert!(state.is_planted(0) == state.is_planted(2) && (state.is_planted(0) || state.is_planted(1)));
        prints.extend(state.is_planted(0).then(|| state.foot(0).unwrap().point.z));
    }
    prints.dedup();
    assert!(
        prints.len() > 10 && prints[2..].windows(2).all(|pair| (pair[1] - pair[0] - 0.5).abs() < 0.01),
        "{prints:?}"
    );
    assert!(most.distance(vec3(0.04, 0.07, 0.0)) < 1e-3, "{most}");
}

#[test]
fn a_walker_puts_the_skeletons_feet_on_the_steps() {
    let (skeleton, _) = imported(3, 0.0);
    let walker = Walker::new(&skeleton, "pelvis", [("thigh_l", "foot_l"), ("thigh_r", "foot_r")]).unwrap();
    let mut state = GaitState::default();
    for tick in 0..200 {
        let (mut pose, speed) = (Pose::new(&skeleton), (tick as f32 * DT).min(1.0));
        let root = Affine3A::from_translation(Vec3::Z * (tick as f32 * DT - 0.5 * speed) * speed);
        let _ = walker.update(&mut state, &mut pose, root, Vec3::Z * speed, DT, |ray| LEVEL.cast(ray));
        let ankle = root.transform_point3(at(&skeleton, &pose, "foot_r"));
        assert!(ankle.distance(state.foot(1).unwrap().point + Vec3::Y * 0.085) < 1e-3, "reach, tick {tick}");
        assert!(
            (root.transform_point3(at(&skeleton, &pose, "calf_r"))
                - ankle.midpoint(root.transform_point3(at(&skeleton, &pose, "thigh_r"))))
            .z > 0.0,
            "knee, tick {tick}"
        );
    }
}
