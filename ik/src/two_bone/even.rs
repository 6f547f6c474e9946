//! The solve for the usual pose, in which no joint down to the limb's end is mirrored or unevenly scaled.
//!
//! There rotations compose as quaternions, and no matrix has to be made, inverted or taken apart.

use glam::{Affine3A, Quat, Vec3A};
use sinew_rig::{Pose, Similarity};

use super::{Limb, TwoBone};
use crate::{Status, Target, math};

impl TwoBone {
    /// The three joints in model space, where this way serves.
    #[inline]
    pub(crate) fn model_even(&self, pose: &Pose) -> Option<[Similarity; 3]> {
        let above = self.even_above(pose)?;
        let [upper, lower, end] = self.joints;
        let upper = above * Similarity::of_joint(pose, upper)?;
        let lower = self.between[0].even_from(upper, pose)? * Similarity::of_joint(pose, lower)?;
        Some([upper, lower, self.between[1].even_from(lower, pose)? * Similarity::of_joint(pose, end)?])
    }

    /// Turns the three joints to model-space `rotations`. `None`, with the pose as it was, where this way does not serve.
    pub(super) fn set_rotations_even(&self, pose: &mut Pose, rotations: [Quat; 3]) -> Option<()> {
        self.model_even(pose).filter(|_| self.twists.is_empty())?;
        let [upper, lower] = [0, 1].map(|bone| Similarity { rotation: rotations[bone], ..Similarity::IDENTITY });
        let parents =
            [self.even_above(pose)?, self.between[0].even_from(upper, pose)?, self.between[1].even_from(lower, pose)?];
        for ((joint, parent), rotation) in self.joints.into_iter().zip(parents).zip(rotations) {
            let _ = pose.set_rotation(joint, parent.rotation.conjugate() * rotation);
        }
        Some(())
    }

    /// The upper joint's parent in model space.
    #[inline(always)]
    fn even_above(&self, pose: &Pose) -> Option<Similarity> {
        let fits = self.is_attached() && pose.len() == self.joint_count;
        self.above.even(pose).filter(|above| fits && (1e-9..1e9).contains(&above.scale))
    }

    /// `None`, with the pose as it was, where this way does not serve.
    #[inline]
    pub(super) fn solve_even(&self, pose: &mut Pose, target: &Target) -> Option<Status> {
        let above = self.even_above(pose)?;
        // All of the limb is in the space of the upper joint's parent.
        let [upper, lower, end] = self.joints;
        let (root, knee, foot) =
            (Similarity::of_joint(pose, upper)?, Similarity::of_joint(pose, lower)?, Similarity::of_joint(pose, end)?);
        let over_mid = self.between[0].even_from(root, pose)?;
        let mid = over_mid * knee;
        let over_tip = self.between[1].even_from(mid, pose)?;
        let (back, shrink) = (Similarity { rotation: above.rotation.conjugate(), ..above }, above.scale.recip());
        let inward = |vector: Vec3A| back.rotate(vector) * shrink;
        let inner = target.moved(|point| inward(point - above.position), inward);
        let limb = Limb::new(root.position.into(), mid.position.into(), over_tip.transform_point(foot.position).into());
        let bend = limb.hinge(root.rotate(self.hinge.into()).into()).solve(inner);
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
