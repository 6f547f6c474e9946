//! Nothing that a caller can pass leads to a panic or a NaN.

use crate::figures::*;
use crate::seeded;
use proptest::prelude::*;
use sinew_retarget::glam::{Quat, Vec3};
use sinew_retarget::{End, Map, Retargeter, Settings, standard_form};
use sinew_rig::{Clip, Humanoid, JointId, Model, Pose, Role, Skeleton, Status, Transform, mannequin};

#[test]
fn mistakes_are_named() {
    let (dummy, other) = (Model::new(mannequin::skeleton()), FIVE[0].figure());
    let retargeter = Retargeter::new(&dummy, &other.model).unwrap();
    let with = |map| Retargeter::with_settings(&dummy, &other.model, &Settings::new().with_map(map)).unwrap_err();
    let long = Clip::builder(&dummy.skeleton, "long", 1e6).build().unwrap();
    let errors = [
        (with(Map::new().with_role(End::Target, Role::Head, "skull")), "target: the skeleton has no joint `skull`"),
        (with(Map::new().without_role(End::Source, Role::Head)), "source: not a humanoid: no joint for head"),
        (with(Map::new().with_chain(["head"], [""; 0])), "chain 0"),
        (retargeter.bake(&FIVE[2].figure().walk(0.0)).unwrap_err(), "clip `walk`: it is for"),
        (retargeter.bake(&long).unwrap_err(), "too long"),
        (retargeter.bake_part(&long, 2.0, f32::NAN).unwrap_err(), "not within"),
        (retargeter.socket("root", Transform::IDENTITY).unwrap_err(), "not on the body"),
        (retargeter.socket("hand_l", Transform::from_translation(Vec3::INFINITY)).unwrap_err(), "not finite"),
        (standard_form(&dummy, f32::NAN).unwrap_err(), "scale"),
    ];
    for (error, cause) in errors {
        assert!(error.to_string().contains(cause), "{error}");
    }
    let mut wrong = Pose::identity(3);
    assert_eq!((retargeter.pose(dummy.skeleton.rest_pose(), &mut wrong), wrong), (Status::Mismatch, Pose::identity(3)));
}

fn wild() -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(prop::sample::select(vec![0.0, 0.0, 1.0, -1.0, 0.3, 1e-20, 1e12, -1e6])).prop_map(Vec3::from)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_pose_gives_a_finite_one(changes in prop::collection::vec((0..53_usize, wild(), wild()), 1..20), rig in 0..5_usize, ik: bool) {
        let (source, target) = (Model::new(mannequin::skeleton()), FIVE[rig].figure());
        let (mut pose, mut result) = (Pose::new(&source.skeleton), Pose::new(&target.model.skeleton));
        for (joint, translation, scale) in changes {
            let _ = pose.set(JointId::new(joint), Transform::new(translation, Quat::from_rotation_x(std::f32::consts::PI)).with_scale(scale));
        }
        let _ = Retargeter::with_settings(&source, &target.model, &Settings::new().with_ik(ik)).unwrap().pose(&pose, &mut result);
        prop_assert!(result.iter().all(|local| local.is_finite() && local.rotation.is_normalized()));
    }

    /// Bones of no length, parents changed at random, and roles that no longer fit the hierarchy.
    #[test]
    fn a_mangled_skeleton_is_refused_or_retargeted(changes in prop::collection::vec((1..53_usize, 0..53_usize, wild()), 1..12), stated: bool, ik: bool) {
        let (dummy, mut builder) = (Model::new(mannequin::skeleton()), Skeleton::builder());
        for joint in dummy.skeleton.joints() {
            let (parent, rest) = match changes.iter().find(|change| change.0 == joint.index()) {
                Some(&(at, parent, offset)) if parent % 2 == 0 => (Some(JointId::new(parent % at)), Transform::from_translation(offset)),
                Some(_) => (dummy.skeleton.parent(joint), Transform::IDENTITY),
                None => (dummy.skeleton.parent(joint), dummy.skeleton.rest_pose().get(joint)),
            };
            builder.joint(dummy.skeleton.name(joint), parent, rest);
        }
        let mut mangled = Model::new(builder.build().unwrap());
        mangled.humanoid = if stated { Some(mannequin::humanoid()) } else { Humanoid::detect(&mangled.skeleton).ok() };
        _ = standard_form(&mangled, 1.0);
        for (source, target) in [(&dummy, &mangled), (&mangled, &dummy)] {
            if let Ok(retargeter) = Retargeter::with_settings(source, target, &Settings::new().with_ik(ik)) {
                let mut result = Pose::new(&target.skeleton);
                let _ = retargeter.pose(source.skeleton.rest_pose(), &mut result);
                prop_assert!(result.iter().all(Transform::is_finite));
            }
        }
    }
}
