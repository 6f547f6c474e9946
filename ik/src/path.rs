//! Runs of joints that a solver keeps, so that it needs no skeleton to find model space.

use glam::{Affine3A, Quat, Vec3};
use sinew_rig::{JointId, Pose, Similarity, Skeleton};

use crate::{Error, math};

/// Joints from the top down, each the parent of the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Path(pub Vec<JointId>);

impl Path {
    /// The ancestors of `joint`.
    pub fn above(skeleton: &Skeleton, joint: JointId) -> Self {
        let mut joints: Vec<JointId> = skeleton.ancestors(joint).collect();
        joints.reverse();
        Self(joints)
    }

    /// The ancestors of `joint`, and itself.
    pub fn to(skeleton: &Skeleton, joint: JointId) -> Self {
        let mut path = Self::above(skeleton, joint);
        path.0.push(joint);
        path
    }

    /// The joints strictly between `upper` and `lower`.
    pub fn between(skeleton: &Skeleton, upper: JointId, lower: JointId) -> Result<Self, Error> {
        let above = Self::above(skeleton, lower).0;
        match above.iter().position(|&joint| joint == upper) {
            Some(index) => Ok(Self(above[index + 1..].to_vec())),
            None => Err(Error::NotAChain { upper: skeleton.name(upper).into(), lower: skeleton.name(lower).into() }),
        }
    }

    /// `start`, followed down the path.
    #[inline]
    pub fn from(&self, start: Affine3A, pose: &Pose) -> Affine3A {
        self.0.iter().fold(start, |above, &joint| above * pose.get(joint).to_affine())
    }

    /// The same, unless a joint is mirrored or unevenly scaled.
    #[inline(always)]
    pub fn even_from(&self, start: Similarity, pose: &Pose) -> Option<Similarity> {
        descend(start, &self.0, pose)
    }

    /// [`Path::affine`], unless a joint is mirrored or unevenly scaled.
    #[inline(always)]
    pub fn even(&self, pose: &Pose) -> Option<Similarity> {
        let Some((&first, rest)) = self.0.split_first() else { return Some(Similarity::IDENTITY) };
        descend(Similarity::of_joint(pose, first)?, rest, pose)
    }

    /// The last joint in the space of the first one's parent.
    #[inline]
    pub fn affine(&self, pose: &Pose) -> Affine3A {
        let locals = self.0.iter().map(|&joint| pose.get(joint).to_affine());
        locals.reduce(|above, local| above * local).unwrap_or(Affine3A::IDENTITY)
    }
}

#[inline(always)]
fn descend(mut placed: Similarity, joints: &[JointId], pose: &Pose) -> Option<Similarity> {
    for &joint in joints {
        placed = placed * Similarity::of_joint(pose, joint)?;
    }
    Some(placed)
}

/// The inverse, if there is a finite one.
#[inline]
pub(crate) fn invert(affine: &Affine3A) -> Option<Affine3A> {
    Some(affine.inverse()).filter(Affine3A::is_finite)
}

/// Turns `joint` by `turn`, which is given in the space in which `parent` places the joint's parent.
#[inline]
pub(crate) fn turn_joint(pose: &mut Pose, joint: JointId, parent: &Affine3A, turn: Quat) {
    let _ = pose.set_rotation(joint, math::into_frame(&parent.matrix3, turn) * pose.rotation(joint));
}

/// The same as [`turn_joint`], under an even parent.
#[inline]
pub(crate) fn turn_even_joint(pose: &mut Pose, joint: JointId, parent: Quat, turn: Quat) {
    let axis = parent.conjugate() * glam::Vec3A::from_vec4(turn.into());
    let _ = pose.set_rotation(joint, Quat::from_vec4(axis.extend(turn.w)) * pose.rotation(joint));
}

/// The turn that takes the joint that `placed` places to `rotation`.
pub(crate) fn turn_to(placed: &Affine3A, rotation: Quat) -> Quat {
    rotation.normalize() * math::rotation_of(&placed.matrix3).conjugate()
}

/// Moves `joint` by `shift`, which is given in the space in which `parent` places the joint's parent.
pub(crate) fn shift_joint(pose: &mut Pose, joint: JointId, parent: &Affine3A, shift: Vec3) -> sinew_rig::Status {
    pose.set_translation(joint, pose.translation(joint) + parent.matrix3.inverse() * shift)
}
