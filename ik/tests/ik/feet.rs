use proptest::prelude::*;
use sinew_ik::glam::{Affine3A, Quat, Vec3, vec3};
use sinew_ik::rig::{Pose, Skeleton, mannequin};
use sinew_ik::{Feet, FeetState, Ray, Surface};

use crate::rigs::*;
use crate::scenes::{DT, Terrain, Walk};

fn standing() -> (Skeleton, Feet, FeetState) {
    let skeleton = mannequin::skeleton();
    let feet = Feet::humanoid(&skeleton, &mannequin::humanoid()).unwrap();
    (skeleton, feet, FeetState::default())
}

fn floor(height: f32) -> impl Fn(Ray) -> Option<Surface> {
    move |ray| Some(ray.hit(ray.origin.y - height, Vec3::Y))
}

#[test]
fn planted_feet_hold_on_stairs_and_slopes() {
    for (skeleton, humanoid) in [(mannequin::skeleton(), mannequin::humanoid()), imported(5, 3.0)] {
        let walk = Walk::new(&skeleton, &humanoid);
        for terrain in Terrain::ALL {
            let work = walk.over(terrain);
            let share = |ticks: u32| ticks as f32 / work.stance as f32;
            assert!(
                work.slide < 0.002 && share(work.grounded) > 0.9 && share(work.planted) > 0.85,
                "{terrain:?} {work:?}"
            );
            assert!(
                work.sink.max(work.stub) < 0.005 && work.ankle_jolt < 4.0 && work.hips_jolt < 2.5,
                "{terrain:?} {work:?}"
            );
        }
    }
}

#[test]
fn the_pelvis_drops_to_the_lower_foot_and_the_soles_lie_on_the_slope() {
    let ((skeleton, feet, mut state), slope) = (standing(), Terrain::Slope(30.0));
    let (mut pose, root) = (Pose::new(&skeleton), Affine3A::from_rotation_y(1.57));
    assert!(feet.update(&mut state, &mut pose, root, DT, |ray| slope.cast(ray)).is_reached());
    assert!((-0.09..-0.05).contains(&(at(&skeleton, &pose, "pelvis").y - 0.98)));
    for foot in [0, 1] {
        assert!(state.is_planted(foot));
        for point in feet.sole(&pose, foot).unwrap().map(|point| root.transform_point3(point)) {
            assert!((point.y - slope.height(point)).abs() < 1e-4);
        }
    }
    let up = root.transform_vector3(turned(&skeleton, &pose, "foot_l") * Vec3::Y);
    assert!((up.angle_between(Vec3::Y).to_degrees() - 30.0).abs() < 0.1);
}

#[test]
fn turning_on_the_spot_holds_the_feet_and_then_steps_smoothly() {
    let (skeleton, feet, mut state) = standing();
    let (mut last, mut steps, mut was_planted) = (at(&skeleton, skeleton.rest_pose(), "ball_l"), 0, true);
    for tick in 0..240 {
        let (mut pose, root) = (Pose::new(&skeleton), Affine3A::from_rotation_y(tick as f32 * DT));
        let _ = feet.update(&mut state, &mut pose, root, DT, floor(0.0));
        let (ball, planted) = (root.transform_point3(at(&skeleton, &pose, "ball_l")), state.is_planted(0));
        assert!(ball.distance(last) < if planted && was_planted { 1e-4 } else { 0.025 }, "tick {tick}");
        steps += u32::from(was_planted && !planted);
        (last, was_planted) = (ball, planted);
    }
    assert!((3..=6).contains(&steps), "{steps}");
}

#[test]
fn a_lunge_pulls_a_locked_foot_loose_and_not_the_pelvis_down() {
    let ((skeleton, feet, mut state), humanoid) = (standing(), mannequin::humanoid());
    let stance = Walk::new(&skeleton, &humanoid).pose(0.58);
    (0..2).for_each(|foot| _ = state.set_contact(foot, Some(true)));
    for tick in 0..50 {
        let root = Affine3A::from_translation(Vec3::Z * 0.06 * tick.clamp(10, 20) as f32);
        let _ = feet.update(&mut state, &mut stance.clone(), root, DT, floor(0.0));
        assert!(state.pelvis_offset() > -0.03, "tick {tick}: {}", state.pelvis_offset());
    }
    assert!(state.is_planted(0) && state.is_planted(1));
}

#[test]
fn feet_ride_a_platform_let_go_of_vanished_ground_and_obey_contact_flags() {
    let (skeleton, feet, mut state) = standing();
    let (mut root, motion) = (Affine3A::IDENTITY, Affine3A::from_translation(vec3(0.02, 0.01, 0.0)));
    for _ in 0..30 {
        let mut pose = Pose::new(&skeleton);
        root = motion * root;
        let _ = state.carry(motion);
        let _ = feet.update(&mut state, &mut pose, root, DT, floor(root.translation.y));
        assert!(state.is_planted(0) && at(&skeleton, &pose, "foot_l").distance(vec3(0.095, 0.085, -0.01)) < 1e-4);
    }
    let _ = state.set_contact(1, Some(false));
    let _ = feet.update(&mut state, &mut Pose::new(&skeleton), root, DT, floor(root.translation.y));
    assert!(state.is_planted(0) && !state.is_planted(1));
    for _ in 0..2 {
        let _ = feet.update(&mut state, &mut Pose::new(&skeleton), root, DT, |_| None);
    }
    assert!(!state.is_planted(0));
}

#[test]
fn weight_zero_fades_to_the_untouched_animation() {
    let (skeleton, feet, mut state) = standing();
    let _ = feet.update(&mut state, &mut Pose::new(&skeleton), Affine3A::IDENTITY, DT, floor(-0.2));
    let _ = state.set_weight(0.0);
    for tick in 1..=14 {
        let mut pose = Pose::new(&skeleton);
        let _ = feet.update(&mut state, &mut pose, Affine3A::IDENTITY, DT, floor(-0.2));
        assert!((at(&skeleton, &pose, "pelvis").y - 0.78 - (tick as f32 / 60.0).min(0.2)).abs() < 1e-3);
        assert!(tick < 13 || &pose == skeleton.rest_pose());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..config() })]

    #[test]
    fn moving_and_turning_the_scene_changes_nothing(shift in vector(5.0), turn in rotation(), degrees in -35f32..35.0) {
        let ((skeleton, feet, _), humanoid) = (standing(), mannequin::humanoid());
        let (walk, terrain) = (Walk::new(&skeleton, &humanoid), Terrain::Slope(degrees));
        let run = |by: Affine3A| {
            let (mut state, mut pose) = (FeetState::default(), Pose::new(&skeleton));
            for tick in 0..80 {
                let position = Vec3::Z * Walk::SPEED * tick as f32 * DT;
                pose = walk.pose((tick as f32 + 0.37) * DT);
                let root = by * Affine3A::from_translation(position.with_y(terrain.height(position)));
                let _ = feet.update(&mut state, &mut pose, root, DT, |ray| {
                    let origin = by.inverse().transform_point3(ray.origin);
                    let normal = Quat::from_rotation_x(-degrees.to_radians()) * Vec3::Y;
                    Some(ray.hit(origin.y - terrain.height(origin), by.transform_vector3(normal)))
                });
            }
            ["pelvis", "foot_l", "foot_r"].map(|joint| at(&skeleton, &pose, joint))
        };
        let (here, there) = (run(Affine3A::IDENTITY), run(Affine3A::from_rotation_translation(turn, shift)));
        prop_assert!(here.iter().zip(there).all(|(a, b)| a.distance(b) < 1e-3), "{here:?} {there:?}");
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_state_replays_to_the_bit() {
    let ((skeleton, feet, mut state), humanoid) = (standing(), mannequin::humanoid());
    let walk = Walk::new(&skeleton, &humanoid);
    for tick in 0..90 {
        let mut copy: FeetState = serde_json::from_str(&serde_json::to_string(&state).unwrap()).unwrap();
        let root = Affine3A::from_translation(vec3(0.0, 0.011, 0.02) * tick as f32);
        let [a, b] = [&mut state, &mut copy].map(|state| {
            let mut pose = walk.pose(tick as f32 * DT);
            let _ = feet.update(state, &mut pose, root, DT, |ray| Terrain::Stairs(0.17, 0.3).cast(ray));
            pose
        });
        assert_eq!(a, b);
    }
}

#[test]
fn steps_of_up_to_half_a_metre_are_cleared_without_a_jerk() {
    let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
    let walk = Walk::new(&skeleton, &humanoid);
    for (rise, tread) in [(0.22, 0.3), (0.25, 0.35), (0.3, 0.5), (0.3, 0.9), (0.4, 0.9), (0.5, 1.3)] {
        for terrain in [Terrain::Stairs(rise, tread), Terrain::Stairs(-rise, tread)] {
            // A foot that goes twice as high in the same swing must be twice as quick about it.
            let (work, most_jolt) = (walk.over(terrain), 4.0 * rise / 0.17);
            assert!(work.sink.max(work.stub) < 0.01 && work.ankle_jolt < most_jolt, "{terrain:?} {work:?}");
            assert!(work.slide < 0.002 && work.grounded as f32 > 0.9 * work.stance as f32, "{terrain:?} {work:?}");
        }
    }
}
