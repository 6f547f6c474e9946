use proptest::prelude::*;
use sinew_ik::glam::{Affine3A, Quat, Vec3, vec3};
use sinew_ik::rig::mannequin;
use sinew_ik::{GuardState, Status, Threat};

use crate::rigs::*;
use crate::scenes::{Blow, DT, Defender, Random, angle_between};

const SOCKETS: [&str; 3] = ["shield_l", "grip_l", "grip_r"];

#[test]
fn frontal_threats_are_met_without_a_twitch() {
    for (skeleton, humanoid) in [(mannequin::skeleton(), mannequin::humanoid()), imported(9, 3.0)] {
        let scores = SOCKETS.map(|socket| {
            let defender = Defender::new(&skeleton, &humanoid, socket);
            (defender.covered(400), defender.worst_turn())
        });
        assert!(scores.iter().all(|&(covered, turn)| covered >= 95.0 && turn <= 15.0), "{scores:?}");
    }
}

#[test]
fn a_late_feint_gets_through_and_the_weight_eases_to_nine_tenths() {
    let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
    let (defender, mut state) = (Defender::new(&skeleton, &humanoid, "shield_l"), GuardState::default());
    let [feint, real] = [(0.9, 0.7), (-0.9, -0.5)].map(|(yaw, pitch)| Blow::at(yaw, pitch, 0.5, Vec3::ZERO, 0.0));
    let mut last = defender.tick(&mut state, None).1;
    for tick in 1..=90 {
        let blow = if tick <= 60 { &feint } else { &real };
        let held = defender.tick(&mut state, Some(blow.threat())).1;
        assert!(held.translation.distance(last.translation) <= 4.001 * DT);
        assert!((state.weight() - 0.9 * (1.0 - (-20.0 * tick as f32 * DT).exp())).abs() < 1e-4);
        match tick {
            60 | 90 => assert!(defender.meets(held, blow)),
            63 => assert!(!defender.meets(held, blow)),
            _ => {}
        }
        last = held;
    }
    let lowered = (0..60).map(|_| defender.tick(&mut state, None).0).last().unwrap();
    assert!(lowered == defender.ready && !state.is_active());
}

#[test]
fn an_arrow_at_the_chest_is_met_in_front_and_one_at_the_shin_is_out_of_reach() {
    let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
    let defender = Defender::new(&skeleton, &humanoid, "shield_l");
    for (height, expected) in [(1.3, Status::Ok), (0.3, Status::OutOfReach)] {
        let (arrow, mut state) = (Threat::new(vec3(0.0, height, 0.1), Vec3::NEG_Z * 50.0), GuardState::default());
        let held = (0..30).map(|_| defender.tick(&mut state, Some(arrow)).1).last().unwrap();
        assert_eq!(defender.guard.update(&mut state, &mut defender.ready.clone(), Some(arrow), DT), expected);
        assert!(expected != Status::Ok || (held.translation.z > 0.25 && (held.rotation * Vec3::Z).z > 0.85));
    }
}

#[test]
fn a_blade_that_wobbles_where_both_guards_are_equal_does_not_flip_the_sword() {
    let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
    let defender = Defender::new(&skeleton, &humanoid, "grip_r");
    for degrees in (0..180).step_by(4) {
        let (mut state, mut last, mut turned) = (GuardState::default(), Quat::IDENTITY, 0.0);
        for tick in 0..70 {
            let mut blow =
                Blow::at(0.2, 0.3, 0.5, Vec3::ZERO, (degrees as f32 + 2.0 * (tick as f32).sin()).to_radians());
            blow.blade *= if tick % 2 == 0 { 1.0 } else { -1.0 };
            let rotation = defender.tick(&mut state, Some(blow.threat())).1.rotation;
            if tick > 40 {
                turned = angle_between(last, rotation).max(turned);
            }
            last = rotation;
        }
        assert!(turned.to_degrees() < 6.0, "{degrees}: {}", turned.to_degrees());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..config() })]

    #[test]
    fn the_wrist_keeps_its_limits_against_any_threat(threats in prop::collection::vec((vector(1.0), direction(), direction()), 3)) {
        let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
        let (defender, mut state) = (Defender::new(&skeleton, &humanoid, "grip_r"), GuardState::default());
        let hand = skeleton.joint("hand_r").unwrap();
        for (point, direction, blade) in threats {
            for _ in 0..20 {
                let pose = defender.tick(&mut state, Some(Threat::new(point + Vec3::Y * 1.3, direction).blade(blade))).0;
                let (twist, swing) = twist_and_swing(pose.rotation(hand), pose.translation(hand).normalize());
                prop_assert!(twist.abs() < 1.77 && swing < 1.12, "{twist} {swing}");
                prop_assert!(skeleton.joints().all(|joint| pose.translation(joint) == defender.ready.translation(joint)));
            }
        }
    }

    #[test]
    fn the_guard_is_the_same_for_every_heading_and_rig(seed: u32, heading in -3.1f32..3.1, place in vector(10.0), socket in 0usize..3) {
        let blow = Blow::random(&mut Random(seed));
        let world = Affine3A::from_rotation_translation(Quat::from_rotation_y(heading), place);
        let cases = [
            ((mannequin::skeleton(), mannequin::humanoid()), blow.threat()),
            (imported(seed, heading), blow.threat().transformed(world).transformed(world.inverse())),
        ];
        let [here, there] = cases.map(|((skeleton, humanoid), threat)| {
            let (defender, mut state) = (Defender::new(&skeleton, &humanoid, SOCKETS[socket]), GuardState::default());
            (0..30).map(|_| defender.tick(&mut state, Some(threat)).1).last().unwrap()
        });
        prop_assert!(here.translation.distance(there.translation) < 2e-3 && angle_between(here.rotation, there.rotation) < 1e-2, "{here:?} {there:?} {blow:?}");
    }
}

#[test]
fn a_threat_that_barely_moves_barely_moves_the_guard() {
    let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
    let twitches = SOCKETS.map(|socket| {
        let (defender, mut random) = (Defender::new(&skeleton, &humanoid, socket), Random(5));
        let twitches = (0..300).filter(|_| {
            let (mut blow, mut state, drift) =
                (Blow::random(&mut random), GuardState::default(), random.vector() * 1e-3);
            let mut tick = |_| {
                blow.point += drift;
                defender.tick(&mut state, Some(blow.threat())).1.rotation
            };
            let turns: Vec<Quat> = (0..60).map(&mut tick).collect();
            turns[35..].windows(2).any(|pair| angle_between(pair[0], pair[1]).to_degrees() > 5.0)
        });
        twitches.count()
    });
    // A few drift across the place where the other way of holding it becomes the better one.
    assert!(twitches.iter().all(|&count| count <= 3), "{twitches:?}");
}

#[test]
fn frontal_guards_seldom_put_the_elbow_in_the_chest_or_the_blade_in_the_head() {
    let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
    let counts = SOCKETS.map(|socket| {
        let (defender, mut random) = (Defender::new(&skeleton, &humanoid, socket), Random(6));
        let clips = (0..300).filter(|_| {
            let (blow, mut state) = (Blow::random(&mut random), GuardState::default());
            let (pose, held) = (0..25).map(|_| defender.tick(&mut state, Some(blow.threat()))).last().unwrap();
            let chest = pose.model_transform(&skeleton, skeleton.joint("spine_03").unwrap());
            let elbow = at(&skeleton, &pose, if defender.is_sword { "lowerarm_r" } else { "lowerarm_l" });
            let head = held.inverse_transform_point(vec3(0.0, 1.69, 0.01));
            (chest.inverse_transform_point(elbow) / vec3(0.17, 0.3, 0.13)).length() < 1.0
                || (defender.is_sword && head.distance(Vec3::Y * head.y.clamp(0.0, 0.9)) < 0.11)
        });
        clips.count()
    });
    assert!(counts.iter().all(|&count| count <= 5), "{counts:?} of 300");
}
