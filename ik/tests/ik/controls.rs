use proptest::prelude::*;
use sinew_ik::Controls;
use sinew_ik::glam::{Quat, Vec3, vec3};
use sinew_ik::rig::{JointId, Pose, Transform, mannequin, strategy};

use crate::rigs::*;

#[test]
fn arms_and_legs_are_found_picked_and_dragged() {
    let skeleton = mannequin::skeleton();
    let mut controls = Controls::new(&skeleton);
    let limb = |end: &str| -> Vec<&str> {
        controls.controls()[skeleton.joint(end).unwrap().index()].limb().iter().map(|&j| skeleton.name(j)).collect()
    };
    assert_eq!(limb("hand_l"), ["upperarm_l", "lowerarm_l", "hand_l"]);
    assert_eq!(limb("foot_r"), ["thigh_r", "calf_r", "foot_r"]);
    assert!(limb("calf_r").is_empty());

    let (foot, mut pose, eye) = (skeleton.joint("foot_r").unwrap(), Pose::new(&skeleton), vec3(-0.3, 0.085, -2.0));
    assert_eq!(controls.pick(skeleton.rest_model(), eye, Vec3::Z), None);
    controls.set_radius(&skeleton, foot, 0.25).unwrap();
    assert_eq!(controls.pick(skeleton.rest_model(), eye, Vec3::Z), Some(foot));
    assert!(controls.drag(&mut pose, foot, vec3(-0.2, 0.4, 0.2)).is_reached());
    assert!(at(&skeleton, &pose, foot).distance(vec3(-0.2, 0.4, 0.2)) < 1e-5);
    assert_eq!(pose.translation(foot), skeleton.rest_pose().translation(foot));
    let _ = controls.turn(&mut pose, skeleton.joint("upperarm_l").unwrap(), Quat::from_rotation_z(1.57));
    assert!(at(&skeleton, &pose, "hand_l").y > 1.99);
}

#[test]
fn a_big_foot_or_a_long_clavicle_is_left_out_but_a_hock_or_a_twist_joint_is_not() {
    for (bones, expected) in [
        ([vec3(0.0, -0.22, 0.01), vec3(0.0, -0.15, -0.03), vec3(0.0, -0.12, 0.12)], &["j0", "j1", "j2"][..]),
        ([vec3(0.17, 0.0, -0.13), vec3(0.28, 0.0, -0.01), vec3(0.27, 0.0, 0.01)], &["j1", "j2", "j3"]),
        ([vec3(0.0, -0.2, 0.03), vec3(0.0, -0.15, -0.1), vec3(0.0, -0.15, 0.05)], &["j0", "j1", "j2", "j3"]),
        ([vec3(0.2, 0.0, 0.0), vec3(0.2, 0.0, 0.0), vec3(0.2, 0.0, 0.22)], &["j0", "j1", "j2", "j3"]),
    ] {
        let skeleton = line(Transform::IDENTITY, &bones);
        let controls = Controls::new(&skeleton);
        let joints = controls.controls().iter().flat_map(|control| control.limb());
        assert_eq!(joints.map(|&joint| skeleton.name(joint)).collect::<Vec<_>>(), expected);
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_skeleton_gets_a_control_per_joint_that_goes_where_it_says(
        skeleton in strategy::skeleton(20), pick: prop::sample::Index, target in vector(0.5),
    ) {
        let (controls, joint, mut pose) = (Controls::new(&skeleton), JointId::new(pick.index(skeleton.len())), Pose::new(&skeleton));
        prop_assert!(controls.controls().iter().map(|control| control.joint()).eq(skeleton.joints()));
        let reach = controls.drag(&mut pose, joint, target);
        prop_assert!(reach.is_reached() || !controls.controls()[joint.index()].limb().is_empty());
        prop_assert!(!reach.is_reached() || at(&skeleton, &pose, joint).distance(target) < 2e-4);
    }
}
