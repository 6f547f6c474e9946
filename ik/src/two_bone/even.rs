//! The solve for the usual pose, in which no joint down to the limb's end is mirrored or unevenly scaled.
//!
//! There rotations compose as quaternions, and no matrix has to be made, inverted or taken apart.

use glam::{Affine3A, Quat, Vec3A};
use sinew_rig::{JointId, Pose};

use super::{Limb, TwoBone};
use crate::path::Path;
use crate::{Status, Target, math};

/// Scales evenly, then rotates, then translates.
#[derive(Clone, Copy)]
struct Similarity {
    rotation: Quat,
    position: Vec3A,
    scale: f32,
}

impl Similarity {
    const IDENTITY: Self = Self { rotation: Quat::IDENTITY, position: Vec3A::ZERO, scale: 1.0 };

    /// A joint's local transform, if its scale is positive and even but for rounding.
    #[inline(always)]
    fn of(pose: &Pose, joint: JointId) -> Option<Self> {
        let local = pose.get(joint);
        let [x, y, z] = local.scale.to_array();
        let is_even = (y - x).abs() + (z - x).abs() < 2e-6 * x;
        is_even.then_some(Self { rotation: local.rotation, position: local.translation.into(), scale: x })
    }

    /// A child of the joint that this places.
    #[inline(always)]
    fn then(self, local: Self) -> Self {
        Self {
            rotation: self.rotation * local.rotation,
            position: self.position + self.rotation * (local.position * self.scale),
            scale: self.scale * local.scale,
        }
    }

    #[inline(always)]
    fn down(mut self, joints: &[JointId], pose: &Pose) -> Option<Self> {
        for &joint in joints {
            self = self.then(Self::of(pose, joint)?);
        }
        Some(self)
    }

    /// The last joint in the space of the first one's parent.
    #[inline(always)]
    fn along(path: &Path, pose: &Pose) -> Option<Self> {
        let Some((&first, rest)) = path.0.split_first() else { return Some(Self::IDENTITY) };
        Self::of(pose, first)?.down(rest, pose)
    }
}

impl TwoBone {
    /// `None`, with the pose as it was, where this way does not serve.
    #[inline]
    pub(super) fn solve_even(&self, pose: &mut Pose, target: &Target) -> Option<Status> {
        let above = Similarity::along(&self.above, pose)?;
        if !(self.is_attached() && (1e-9..1e9).contains(&above.scale)) {
            return None;
        }
        // All of the limb is in the space of the upper joint's parent.
        let [upper, lower, end] = self.joints;
        let (root, knee, foot) =
            (Similarity::of(pose, upper)?, Similarity::of(pose, lower)?, Similarity::of(pose, end)?);
        let over_mid = root.down(&self.between[0].0, pose)?;
        let mid = over_mid.then(knee);
        let over_tip = mid.down(&self.between[1].0, pose)?;
        let inward = |vector: Vec3A| above.rotation.conjugate() * vector / above.scale;
        let inner = target.moved(|point| inward(point - above.position), inward);
        let limb = Limb::new(root.position.into(), mid.position.into(), over_tip.then(foot).position.into());
        let bend = limb.hinge((root.rotation * Vec3A::from(self.hinge)).into()).solve(inner);
        if bend.status.is_refusal() || target.weight == 0.0 {
            return Some(bend.status);
        }

        let _ = pose.set_rotation(upper, bend.upper * root.rotation);
        let _ = pose.set_rotation(lower, over_mid.rotation.conjugate() * (bend.lower * mid.rotation));
        if bend.stretch != 1.0 {
            self.lengthen(pose, bend.stretch);
        }
        match target.rotation {
            None => {}
            Some(rotation) if self.twists.is_empty() => {
                let parent = (above.rotation * bend.upper) * (bend.lower * over_tip.rotation);
                let mut local = parent.conjugate() * rotation.normalize();
                if target.weight < 1.0 {
                    local = foot.rotation * math::part(foot.rotation.conjugate() * local, target.weight);
                }
                let _ = pose.set_rotation(end, local);
            }
            Some(rotation) => {
                let above = Affine3A::from_quat(above.rotation);
                self.turn_end_to(pose, &above, &self.place(pose, &Affine3A::IDENTITY), rotation, target.weight);
            }
        }
        Some(bend.status)
    }
}
