//! From a pose to bodies and back, against forward kinematics.

use proptest::prelude::*;
use sinew_physanim::glam::{Affine3A, Quat, Vec3};
use sinew_physanim::{BodyMap, MappedPose, Placement, Status};
use sinew_rig::{JointId, ModelPose, Pose, Skeleton, Transform, mannequin};

use crate::support::{config, frame, wild};

fn model(skeleton: &Skeleton, pose: &Pose) -> ModelPose {
    let mut model = ModelPose::new(skeleton);
    let _ = model.update(skeleton, pose);
    model
}

fn close(a: Placement, b: Placement) -> bool {
    a.position.distance(b.position) < 2e-4 && (a.rotation.inverse() * b.rotation).xyz().length() < 2e-4
}

#[test]
fn parents_come_from_the_hierarchy_and_bad_lists_are_refused_by_name() {
    let skeleton = mannequin::skeleton();
    let map = BodyMap::new(&skeleton, ["pelvis", "spine_03", "thigh_l", "hand_r"]).unwrap();
    assert_eq!(map.parents(), [None, Some(0), Some(0), Some(1)]);
    let body = |name| map.body_of(skeleton.find(name).unwrap());
    assert_eq!(["root", "spine_02", "head", "index_02_r"].map(body), [None, Some(0), Some(1), Some(3)]);
    for (joints, named) in [
        (["pelvis", "tail"], "tail"),
        (["head", "head"], "head"),
        (["hand_l", "hand_r"], "hand_r"),
        (["head", "pelvis"], "head"),
    ] {
        assert!(BodyMap::new(&skeleton, joints).unwrap_err().to_string().contains(named));
    }
}

#[test]
fn a_bad_frame_shows_the_animation() {
    let skeleton = mannequin::skeleton();
    let (map, mut pose) = (BodyMap::new(&skeleton, ["pelvis", "head"]).unwrap(), Pose::new(&skeleton));
    let mut frames = [Placement::new(Vec3::NAN, Quat::NAN); 2];
    assert_eq!(
        map.show(Transform::IDENTITY, skeleton.rest_model(), &mut frames, |_| 1.0, &mut pose),
        Status::BadNumber
    );
    assert!(&pose == skeleton.rest_pose() && frames.iter().all(|frame| frame.is_valid()));
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_placement_moves_points_as_its_matrix_does(placement in frame(5.0), point in crate::support::vector(2.0), scale in 0.1f32..10.0) {
        let matrix = Affine3A::from(placement);
        prop_assert!(placement.transform_point(point).distance(matrix.transform_point3(point)) < 1e-4);
        prop_assert!(placement.inverse_transform_point(point).distance(matrix.inverse().transform_point3(point)) < 1e-4);
        for scale in [Vec3::splat(scale), Vec3::new(scale, 1.0, 2.0)] {
            prop_assert!(close((matrix * Affine3A::from_scale(scale)).into(), placement));
        }
        prop_assert_eq!(Placement::from(Transform::from(placement)), placement);
        prop_assert_eq!(Placement::from(<(Vec3, Quat)>::from(placement)), placement);
    }

    #[test]
    fn no_numbers_show_a_pose_that_is_not_finite(n in prop::array::uniform6(wild())) {
        let skeleton = mannequin::skeleton();
        let (map, mut pose) = (BodyMap::new(&skeleton, ["pelvis", "head"]).unwrap(), Pose::new(&skeleton));
        let root = Transform::new(Vec3::splat(n[0]), Quat::from_rotation_y(n[1])).with_scale(Vec3::splat(n[2]));
        let mut bodies = [Placement::new(Vec3::splat(n[3]), Quat::from_rotation_x(n[4])); 2];
        let status = map.show(root, skeleton.rest_model(), &mut bodies, |_| n[5], &mut pose);
        prop_assert!(skeleton.joints().all(|joint| pose.get(joint).is_finite()));
        prop_assert!(!status.is_ok() || bodies.iter().all(|body| body.position.is_finite() && body.rotation.is_finite()));
    }

    /// A chain with a body on every other joint, under any scale, mirrors included; with `detached`, the last body's
    /// joint hangs from the top of the skeleton.
    #[test]
    fn the_shown_pose_has_the_simulated_rotations_and_the_animated_lengths(
        locals in prop::collection::vec(frame(0.4), 8),
        simulated in prop::collection::vec(frame(1.0), 4),
        root in frame(5.0),
        scale in prop::sample::select(vec![Vec3::ONE, Vec3::splat(0.01), Vec3::splat(100.0), Vec3::new(-1.0, 1.0, 1.0)]),
        detached: bool,
        weight in prop_oneof![Just(0.0), Just(1.0), 0f32..1.0],
    ) {
        let mut builder = Skeleton::builder();
        builder.joint("armature", None, Transform::IDENTITY.with_scale(scale));
        for (i, local) in locals.iter().enumerate() {
            let parent = JointId::new(if detached && i == 6 { 0 } else { i });
            builder.joint(i.to_string(), Some(parent), Transform::new(local.position / scale.y, local.rotation));
        }
        let skeleton = builder.build().unwrap();
        let map = BodyMap::with_parents(&skeleton, (0..4usize).map(|i| (JointId::new(1 + 2 * i), i.checked_sub(1)))).unwrap();
        let root = Transform::new(root.position, root.rotation);
        let animated: Vec<Placement> = map.placements(root, skeleton.rest_model()).collect();

        let (mut pose, mut shown) = (Pose::new(&skeleton), simulated.clone());
        prop_assert_eq!(map.show(root, skeleton.rest_model(), &mut shown, |_| weight, &mut pose), Status::Ok);
        for (i, posed) in map.placements(root, &model(&skeleton, &pose)).enumerate() {
            let mut expected = animated[i].lerp(simulated[i], weight);
            if i > 0 {
                expected.position = shown[i - 1] * (animated[i - 1].inverse() * animated[i].position);
            }
            prop_assert!(close(posed, expected) && close(shown[i], expected), "body {i}: {posed:?} {expected:?}");
        }
        prop_assert!(pose.iter().zip(skeleton.rest_pose().iter()).all(|(shown, rest)| shown.scale == rest.scale));
        prop_assert!(weight > 0.0 || &pose == skeleton.rest_pose());
    }

    /// More bodies than a block holds, each with its own weight, and shown over an earlier result.
    #[test]
    fn a_mapped_pose_gives_what_the_map_does_by_matrices(
        locals in prop::collection::vec(frame(0.4), 22),
        simulated in prop::collection::vec(frame(1.0), 11),
        weights in prop::collection::vec(prop_oneof![Just(0.0), Just(1.0), 0f32..1.0], 11),
        root in frame(5.0),
        size in 0.5f32..2.0,
        scale in prop::sample::select(vec![Vec3::ONE, Vec3::splat(0.01), Vec3::new(-1.0, 1.0, 1.0)]),
    ) {
        let mut builder = Skeleton::builder();
        builder.joint("armature", None, Transform::IDENTITY.with_scale(scale));
        for (i, local) in locals.iter().enumerate() {
            let parent = JointId::new(if i % 6 == 5 { 3 } else { i });
            builder.joint(i.to_string(), Some(parent), Transform::new(local.position / scale.y, local.rotation));
        }
        let skeleton = builder.build().unwrap();
        let map = BodyMap::new(&skeleton, (0..11).map(|i| JointId::new(1 + 2 * i))).unwrap();
        let root = Transform::new(root.position, root.rotation).with_scale(Vec3::splat(size));
        let (mut pose, mut expected) = (Pose::new(&skeleton), simulated.clone());
        prop_assert_eq!(map.show(root, skeleton.rest_model(), &mut expected, |i| weights[i], &mut pose), Status::Ok);

        let (mut mapped, mut shown) = (MappedPose::new(&map, &skeleton), simulated.clone());
        prop_assert!(mapped.placements(root).zip(map.placements(root, skeleton.rest_model())).all(|(a, b)| close(a, b)));
        prop_assert_eq!(mapped.show(&map, &skeleton, root, &mut simulated.clone(), |_| 1.0), Status::Ok);
        prop_assert_eq!(mapped.show(&map, &skeleton, root, &mut shown, |i| weights[i]), Status::Ok);
        for (i, posed) in map.placements(root, &model(&skeleton, mapped.pose())).enumerate() {
            let near = |a: Placement, b: Placement| a.position.distance(b.position) < 1e-3 && close(a, Placement::new(a.position, b.rotation));
            prop_assert!(near(posed, expected[i]) && close(shown[i], posed), "body {i}: {posed:?} {:?}", expected[i]);
        }
        let _ = pose.set_translation(JointId::new(1), Vec3::splat(9e4));
        prop_assert_eq!(mapped.animate(&map, &skeleton, &pose, 100.0), Status::BadNumber);
        let kept = mapped.pose().iter().zip(skeleton.rest_pose().iter());
        prop_assert!(kept.into_iter().all(|(own, rest)| close(own.into(), rest.into())));
    }
}
