//! Every per-tick call, fed every odd number.

use sinew_rig::glam::{Quat, Vec3};
use sinew_rig::{Clip, JointId, Layer, Mask, ModelPose, Pose, Status, Track, Transform};

const ODD: [f32; 9] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0, 1e-45, -1.0, 1e12, f32::MAX, f32::MIN];

type Call<'a> = &'a dyn Fn(&mut Pose, f32) -> Status;

#[test]
fn a_pose_stays_finite_and_a_refusal_leaves_it_alone() {
    let (skeleton, joint) = (crate::chain(3), JointId::new(1));
    let (other, mask) = (Pose::identity(3), Mask::below(&skeleton, joint, 1).unwrap());
    let calls: [Call; 11] = [
        &|pose, x| pose.set(joint, Transform::new(Vec3::splat(x), Quat::IDENTITY * x).with_scale(Vec3::splat(x))),
        &|pose, x| pose.set_translation(joint, Vec3::splat(x)),
        &|pose, x| pose.set_rotation(joint, Quat::from_array([x; 4])),
        &|pose, x| pose.set_scale(joint, Vec3::splat(x)),
        &|pose, x| pose.set_model_position(&skeleton, joint, Vec3::splat(x)),
        &|pose, x| pose.set_model_rotation(&skeleton, joint, Quat::from_array([x; 4])),
        &|pose, x| pose.mix(&other, x),
        &|pose, x| pose.mix_masked(&other, x, &mask),
        &|pose, x| pose.add(skeleton.rest_pose(), x),
        &|pose, x| pose.add_masked(skeleton.rest_pose(), x, &mask),
        &|pose, x| pose.blend(&[Layer::new(&other, x).mask(&mask), Layer::new(skeleton.rest_pose(), x)]),
    ];
    for (index, call) in calls.iter().enumerate() {
        for x in ODD {
            let (mut pose, mut model) = (Pose::new(&skeleton), ModelPose::new(&skeleton));
            let status = call(&mut pose, x);
            assert!(x.is_finite() || status == Status::BadNumber, "call {index} with {x}");
            assert!(status.is_ok() || &pose == skeleton.rest_pose(), "call {index} with {x}");
            assert!(model.update(&skeleton, &pose).is_ok() && other.clone().subtract(&pose).is_ok());
            assert!(pose.iter().all(|local| local.is_finite() && local.rotation.is_normalized()));
            assert!(skeleton.joints().all(|joint| model.transform(joint).is_finite()), "call {index} with {x}");
        }
    }
}

#[test]
fn times_and_mask_weights_are_clamped_or_refused() {
    let (skeleton, joint) = (crate::chain(1), JointId::new(0));
    let clip = Clip::builder(&skeleton, "slide", 1.0)
        .translation(joint, Track::linear([(0.0, Vec3::ZERO), (1.0, Vec3::X)]))
        .curve("same", Track::linear([(0.0, 0.0), (1.0, 1.0)]));
    let clip = clip.build().unwrap();
    for x in ODD {
        let (mut pose, mut mask) = (Pose::identity(1), Mask::none(&skeleton));
        let statuses = [clip.sample(x, &mut pose), mask.set(joint, x)];
        assert_eq!(statuses, if x.is_finite() { [Status::Ok; 2] } else { [Status::BadTime, Status::BadNumber] });
        let clamped = f32::from(x >= 1.0);
        let written = if x.is_finite() { clamped } else { 0.0 };
        let found = [
            pose.translation(joint).x,
            mask.get(joint),
            clip.sample_joint(joint, x).translation.x,
            clip.curves()[0].sample(x),
        ];
        assert!(
            found.iter().zip([written, written, clamped, clamped]).all(|(a, b)| (a - b).abs() < 1e-4),
            "{x}: {found:?}"
        );
    }
}
