//! The two-handed grip and the resting hand.

use proptest::prelude::*;
use sinew_ik::glam::{Affine3A, Quat, Vec3, vec3};
use sinew_ik::rig::{Pose, Side, Transform};
use sinew_ik::{Grip, HandRest, HandRestState, Status, Surface, TwoBone, shared_reach};

use crate::rigs::*;
use crate::scenes::{DT, angle_between};

proptest! {
    #![proptest_config(config())]

    #[test]
    fn both_hands_stay_on_the_weapon_at_any_body_size(seed: u32, size in 0.6f32..1.5, place in vector(0.6), turn in rotation()) {
        let (skeleton, humanoid) = imported(seed, 0.0);
        let [left, right] = Side::BOTH.map(|side| TwoBone::arm(&skeleton, &humanoid, side).unwrap());
        let other = Transform::new(Vec3::Y * 0.25, Quat::from_rotation_z(1.0));
        let grip = Grip::new(right, Transform::IDENTITY, left, other).unwrap();
        let mut pose = Pose::new(&skeleton);
        let _ = pose.set_scale(skeleton.joint("root").unwrap(), Vec3::splat(size));
        prop_assert_eq!(grip.solve(&mut pose, Transform::new(vec3(0.0, 1.3 * size, 1.0) + place, turn), 1.0), Status::Ok);
        let weapon = grip.weapon(&pose);
        prop_assert!(angle_between(weapon.rotation, turn) < 1e-4 && weapon.translation.distance(at(&skeleton, &pose, "hand_r")) < 1e-5);
        prop_assert!(at(&skeleton, &pose, "hand_l").distance(weapon.transform_point(other.translation)) < 1e-4);
        prop_assert!(angle_between(turned(&skeleton, &pose, "hand_l"), turn * other.rotation) < 1e-4);
    }

    #[test]
    fn no_shorter_move_reaches(a in vector(1.0), apart in vector(0.3), others in prop::collection::vec(vector(1.5), 200)) {
        let (arms, wrists) = ([(Vec3::X * 0.2, 0.6), (Vec3::NEG_X * 0.2, 0.5)], [a, a + apart]);
        let reaches = |shift: Vec3| (0..2).all(|i| (wrists[i] + shift).distance(arms[i].0) <= arms[i].1 + 1e-5);
        let shift = shared_reach(arms, wrists);
        prop_assert!(reaches(shift));
        let nearby = others.iter().map(|other| shift + *other * 0.1);
        prop_assert!(nearby.filter(|&other| reaches(other)).all(|other| other.length() > shift.length() - 1e-4));
    }
}

#[test]
fn a_palm_settles_on_a_railing_holds_on_and_lets_go() {
    let (skeleton, humanoid) = imported(2, 0.0);
    let arm = TwoBone::arm(&skeleton, &humanoid, Side::Left).unwrap();
    let (hand, palm) = (arm.joints()[2], vec3(0.06, -0.02, 0.0));
    let (rest, mut state) = (HandRest::new(&skeleton, arm, palm, Vec3::NEG_Y).unwrap(), HandRestState::default());
    let (rail, palm) = (Surface::new(vec3(0.4, 1.1, 0.25), Vec3::Y), skeleton.rest_model().position(hand) + palm);
    let (mut last, mut held) = (palm, 0);
    for tick in 0..120 {
        let (mut pose, root) = (Pose::new(&skeleton), Affine3A::from_translation(Vec3::Z * 0.5 * DT * tick as f32));
        let reach = rest.update(&mut state, &mut pose, root, Some(rail), DT);
        let moved = root * pose.model_affine(&skeleton, hand) * skeleton.rest_model().affine(hand).inverse();
        assert!(moved.transform_point3(palm).distance(last) < 0.09, "tick {tick}");
        last = moved.transform_point3(palm);
        if reach.is_reached() {
            held += 1;
            assert!(last.distance(rail.point) < 1e-4 && moved.transform_vector3(Vec3::Y).y > 0.9999);
        }
        assert!(tick < 110 || (&pose == skeleton.rest_pose() && reach == Status::OutOfReach));
    }
    assert!(held > 45, "{held}");
}
