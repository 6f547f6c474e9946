use crate::{assert_same_turn, chain, seeded};
use proptest::prelude::*;
use sinew_rig::glam::{Mat4, Quat, Vec3};
use sinew_rig::strategy::{rotation, vector};
use sinew_rig::{JointId, Material, ModelPose, Pose, Skeleton, SkinJoint, SkinnedMesh, Status, Transform, Vertex};
use std::f32::consts::PI;

/// The same size on every axis, with any of them mirrored.
fn mirrored_scale() -> impl Strategy<Value = Vec3> {
    (0.5..2_f32, vector(1.0)).prop_map(|(size, signs)| signs.signum() * size)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_way_to_model_space_agrees(locals in prop::collection::vec((vector(1.0), rotation(PI), mirrored_scale()), 4), goal in (vector(1.0), rotation(PI))) {
        let skeleton = chain(4);
        let (mut pose, mut model, tip) = (Pose::new(&skeleton), ModelPose::new(&skeleton), JointId::new(3));
        let mut expected = Mat4::IDENTITY;
        for (joint, (t, r, s)) in skeleton.joints().zip(locals) {
            let _ = pose.set(joint, Transform::new(t, r).with_scale(s));
            expected *= Mat4::from_scale_rotation_translation(s, r, t);
        }
        let _ = model.update(&skeleton, &pose);
        let parts = pose.model_transform(&skeleton, tip);
        for found in [model.matrix(tip), model.transform(tip).to_mat4(), pose.model_affine(&skeleton, tip).into(), parts.to_mat4()] {
            prop_assert!(found.abs_diff_eq(expected, 1e-4), "{found} is not {expected}");
        }
        prop_assert!((parts.inverse().to_mat4() * expected).abs_diff_eq(Mat4::IDENTITY, 1e-3));

        let _ = pose.set_model_position(&skeleton, tip, goal.0);
        let _ = pose.set_model_rotation(&skeleton, tip, goal.1);
        prop_assert!(pose.model_affine(&skeleton, tip).translation.abs_diff_eq(goal.0.into(), 1e-4));
        assert_same_turn(pose.model_transform(&skeleton, tip).rotation, goal.1);
    }
}

#[test]
fn impossible_skeletons_are_refused_by_name() {
    let refusal = |change: &dyn Fn(&mut sinew_rig::SkeletonBuilder)| {
        let mut builder = chain(2).to_builder();
        change(&mut builder);
        builder.build().unwrap_err().to_string()
    };
    assert!(
        refusal(&|b| _ = b.joint("loop", Some(JointId::new(2)), Transform::IDENTITY)).contains("`loop`: its parent")
    );
    assert!(
        refusal(&|b| _ = b.joint("lost", None, Transform::from_translation(Vec3::NAN))).contains("`lost`: its rest")
    );
    assert!(refusal(&|b| b.socket("hat", JointId::new(7), Transform::IDENTITY)).contains("socket `hat`"));
    assert!(
        refusal(&|b| (0..70_000).for_each(|_| _ = b.joint("", None, Transform::IDENTITY))).contains("70002 joints")
    );
    assert!(Skeleton::builder().build().is_err());
    assert_eq!(ModelPose::new(&chain(2)).update(&chain(3), &Pose::identity(3)), Status::Mismatch);
}

#[test]
fn a_vertex_follows_its_joints_by_weight() {
    let skeleton = chain(2);
    let skin = || {
        skeleton.joints().map(|joint| SkinJoint { joint, inverse_bind: skeleton.rest_model().matrix(joint).inverse() })
    };
    let mut vertex = Vertex::new(Vec3::X, Vec3::Y);
    (vertex.joints, vertex.weights) = ([0, 1, 99, 0], [1.0, 3.0, 0.0, 0.0]);
    let build = |vertex, corners| {
        SkinnedMesh::new(&skeleton, "dot", vec![vertex], corners, skin().collect(), Material::default())
    };
    let (mut pose, mut model) = (Pose::new(&skeleton), ModelPose::new(&skeleton));
    let _ = pose.set_rotation(JointId::new(1), Quat::from_rotation_z(90_f32.to_radians()));
    let _ = model.update(&skeleton, &pose);
    // A quarter stays at (1, 0, 0), and the rest swings about x = 0.6 to (0.6, 0.4, 0).
    assert!(build(vertex, vec![]).unwrap().posed_positions(&model)[0].abs_diff_eq(Vec3::new(0.7, 0.3, 0.0), 1e-6));

    assert!(build(vertex, vec![[0, 0, 1]]).unwrap_err().to_string().contains("mesh `dot`: triangle 0"));
    vertex.weights[2] = 1.0;
    assert!(build(vertex, vec![]).unwrap_err().to_string().contains("vertex 0 follows a joint"));
}

#[cfg(feature = "serde")]
#[test]
fn a_pose_survives_serde_to_the_bit() {
    let mut pose = Pose::new(&chain(9));
    let _ = pose.set_rotation(JointId::new(8), Quat::from_xyzw(0.1, 0.2, 0.3, 0.4));
    assert_eq!(serde_json::from_str::<Pose>(&serde_json::to_string(&pose).unwrap()).unwrap(), pose);
}
