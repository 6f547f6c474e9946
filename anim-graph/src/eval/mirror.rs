//! Swapping left and right on a skeleton with any joint axes.

use std::collections::BTreeMap;

use glam::{Mat3, Quat, Vec3};
use sinew_rig::{Humanoid, JointId, Pose, Skeleton, Transform};

use crate::RootMotion;

#[derive(Clone, Debug, Default)]
pub(crate) struct MirrorMap {
    /// The model-space normal of the mirror.
    normal: Vec3,
    joints: Vec<Reflection>,
}

/// How a joint's local transform comes from its partner's: by the same change from rest, mirrored in model space.
#[derive(Clone, Copy, Debug)]
struct Reflection {
    partner: JointId,
    /// From the space of the partner's parent to that of this joint's, for vectors and for axes of rotation.
    vectors: Mat3,
    axes: Mat3,
    rest: Transform,
    partner_rest: Transform,
}

impl MirrorMap {
    pub fn new(skeleton: &Skeleton, humanoid: Option<&Humanoid>) -> Self {
        let normal = humanoid.map_or(Vec3::X, |humanoid| humanoid.facing(skeleton) * Vec3::X);
        let [x, y, z] = Vec3::AXES.map(|axis| axis.reflect(normal));
        let parent =
            |joint| skeleton.parent(joint).map_or(Mat3::IDENTITY, |p| skeleton.rest_model().affine(p).matrix3.into());
        let reflection = |(joint, partner): (JointId, JointId)| {
            let vectors = Some(parent(joint).inverse() * Mat3::from_cols(x, y, z) * parent(partner));
            let vectors = vectors.filter(|m| m.determinant().is_normal()).unwrap_or(Mat3::IDENTITY);
            let (rest, partner_rest) = (skeleton.rest_pose().get(joint), skeleton.rest_pose().get(partner));
            Reflection {
                partner,
                vectors,
                axes: vectors / sinew_rig::math::cbrt(vectors.determinant()),
                rest,
                partner_rest,
            }
        };
        Self { normal, joints: skeleton.joints().zip(partners(skeleton, humanoid)).map(reflection).collect() }
    }

    pub fn partner(&self, joint: JointId) -> JointId {
        self.joints[joint.index()].partner
    }

    /// A joint's mirrored transform, from its partner's `local`.
    pub fn joint(&self, joint: JointId, local: Transform) -> Transform {
        let Reflection { vectors, axes, rest, partner_rest, .. } = &self.joints[joint.index()];
        let turn = local.rotation * partner_rest.rotation.conjugate();
        Transform {
            translation: rest.translation + *vectors * (local.translation - partner_rest.translation),
            rotation: Quat::from_vec4((*axes * turn.xyz()).extend(turn.w)).normalize() * rest.rotation,
            scale: rest.scale * super::difference(local, *partner_rest).scale,
        }
    }

    pub fn pose(&self, pose: &mut Pose) {
        for (index, reflection) in self.joints.iter().enumerate().filter(|(index, r)| r.partner.index() >= *index) {
            let (joint, partner) = (JointId::new(index), reflection.partner);
            let (own, other) = (pose.get(joint), pose.get(partner));
            let _ = pose.set(joint, self.joint(joint, other));
            let _ = pose.set(partner, self.joint(partner, own));
        }
    }

    pub fn motion(&self, motion: RootMotion) -> RootMotion {
        RootMotion { translation: motion.translation.reflect(self.normal), yaw: -motion.yaw }
    }
}

/// Each joint's counterpart on the other side, or itself.
fn partners(skeleton: &Skeleton, humanoid: Option<&Humanoid>) -> Vec<JointId> {
    let mut partners: Vec<JointId> = skeleton.joints().collect();
    let by_role =
        humanoid.into_iter().flat_map(|h| h.iter().filter_map(|(role, joint)| Some((joint, h.get(role.mirrored())?))));
    let named: BTreeMap<&str, JointId> = skeleton.joints().rev().map(|joint| (skeleton.name(joint), joint)).collect();
    let by_name =
        skeleton.joints().filter_map(|joint| Some((joint, *named.get(right_name(skeleton.name(joint)).as_str())?)));
    for (a, b) in by_role.chain(by_name) {
        if partners[a.index()] == a && partners[b.index()] == b {
            partners.swap(a.index(), b.index());
        }
    }
    partners
}

/// The name with each mark of the left side turned to the right.
fn right_name(name: &str) -> String {
    let name = name.replace("Left", "Right").replace("left", "right").replace("LEFT", "RIGHT");
    let word = |word: &str| match word.split_at_checked(1) {
        Some(("l", rest)) if !rest.starts_with(char::is_lowercase) => format!("r{rest}"),
        Some(("L", rest)) if !rest.starts_with(char::is_lowercase) => format!("R{rest}"),
        _ => word.to_owned(),
    };
    name.split_inclusive(|c: char| !c.is_alphanumeric()).map(word).collect()
}
