//! Skeletons, strategies and measures that the tests share.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sinew_ik::glam::{Quat, Vec3};
pub use sinew_ik::rig::strategy::{direction, vector};
use sinew_ik::rig::{Humanoid, JointId, JointKey, Pose, Skeleton, Transform, mannequin};

use crate::scenes::Random;

pub fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() }
}

pub fn rotation() -> impl Strategy<Value = Quat> {
    sinew_ik::rig::strategy::rotation(std::f32::consts::PI)
}

/// Joints `j0`, `j1`, … with the given offsets, under a joint `root`.
pub fn line(root: Transform, bones: &[Vec3]) -> Skeleton {
    let mut builder = Skeleton::builder();
    let mut parent = builder.joint("root", None, root);
    for (index, &bone) in [Vec3::ZERO].iter().chain(bones).enumerate() {
        parent = builder.joint(format!("j{index}"), Some(parent), Transform::from_translation(bone));
    }
    builder.build().unwrap()
}

/// The mannequin as a file might hold it: in centimetres under an armature of scale 0.01, with arbitrary axes on every
/// joint and an extra joint half-way down each bone of the limbs, facing `yaw` radians from +Z.
pub fn imported(seed: u32, yaw: f32) -> (Skeleton, Humanoid) {
    let (source, roles, mut random) = (mannequin::skeleton(), mannequin::humanoid(), Random(seed));
    let turn = Transform::from_rotation(Quat::from_rotation_y(yaw));
    let mut builder = Skeleton::builder();
    let armature = Transform::from_rotation(Quat::from_rotation_x(1.57)).with_scale(Vec3::splat(0.01));
    let top = (builder.joint("armature", None, armature), armature);
    let mut placed: Vec<(JointId, Transform)> = Vec::new();
    for joint in source.joints() {
        let mut parent = source.parent(joint).map_or(top, |parent| placed[parent.index()]);
        let mut add = |name: String, position: Vec3, parent: (JointId, Transform)| {
            let model =
                Transform::new(position, Quat::from_scaled_axis(random.vector() * 2.0)).with_scale(armature.scale);
            (builder.joint(name, Some(parent.0), parent.1.inverse() * model), model)
        };
        let (name, position) = (source.name(joint), turn.transform_point(source.rest_model().position(joint)));
        if ["lowerarm", "hand", "calf", "foot"].iter().any(|limb| name.starts_with(limb)) {
            parent = add(format!("before_{name}"), position.midpoint(parent.1.translation), parent);
        }
        placed.push(add(name.into(), position, parent));
    }
    for socket in source.sockets() {
        let (joint, model) = placed[socket.joint.index()];
        builder.socket(&socket.name, joint, model.inverse() * turn * source.rest_model().socket(socket));
    }
    let skeleton = builder.build().unwrap();
    let humanoid = Humanoid::new(&skeleton, roles.iter().map(|(role, joint)| (role, source.name(joint)))).unwrap();
    (skeleton, humanoid)
}

/// The rest pose with every joint turned by up to about `amount` radians.
pub fn disturbed(skeleton: &Skeleton, seed: u32, amount: f32) -> Pose {
    let (mut pose, mut random) = (Pose::new(skeleton), Random(seed));
    for joint in skeleton.joints().skip(1) {
        let _ = pose.set_rotation(joint, pose.rotation(joint) * Quat::from_scaled_axis(random.vector() * amount));
    }
    pose
}

pub fn at(skeleton: &Skeleton, pose: &Pose, joint: impl JointKey) -> Vec3 {
    pose.model_affine(skeleton, skeleton.joint(joint).unwrap()).translation.into()
}

pub fn turned(skeleton: &Skeleton, pose: &Pose, joint: impl JointKey) -> Quat {
    Transform::from_affine(pose.model_affine(skeleton, skeleton.joint(joint).unwrap())).rotation
}

/// The angle of `q` about unit `axis`, and the angle by which it moves that axis.
pub fn twist_and_swing(q: Quat, axis: Vec3) -> (f32, f32) {
    (
        2.0 * (q.xyz().dot(axis) * q.w.signum()).atan2(q.w.abs()),
        (q * axis).cross(axis).length().atan2((q * axis).dot(axis)),
    )
}
