//! Joints along a forearm or shin that spread the end joint's roll, so that the skin does not pinch.

use glam::{Affine3A, Quat, Vec3};
use sinew_rig::{JointId, Pose, Skeleton};

use crate::path::{self, Path};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Twist {
    pub joint: JointId,
    /// The joints between the lower joint and this one.
    above: Path,
    /// Its part of the roll, less what it inherits.
    share: f32,
}

impl Twist {
    /// The joints that lie on the bone on the way to `end`, and those beside it named "twist" or "roll".
    pub fn find(skeleton: &Skeleton, lower: JointId, end: JointId) -> Vec<Self> {
        let at = |joint| skeleton.rest_model().position(joint) - skeleton.rest_model().position(lower);
        let bone = at(end);
        let mut twists: Vec<Self> = Vec::new();
        if !skeleton.is_within(end, lower) {
            return twists;
        }
        for joint in skeleton.joints().filter(|&joint| !skeleton.is_within(joint, end)) {
            let Ok(above) = Path::between(skeleton, lower, joint) else { continue };
            let along = at(joint).dot(bone) / bone.length_squared();
            let is_twist = if skeleton.is_within(end, joint) {
                // Off the bone's line, its roll would move the end.
                at(joint).distance(bone * along) < 1e-5 * bone.length()
            } else {
                let name = skeleton.name(joint).to_lowercase();
                name.contains("twist") || name.contains("roll")
            };
            if is_twist && along.is_finite() {
                let inherited: f32 = twists.iter().filter(|t| above.0.contains(&t.joint)).map(|t| t.share).sum();
                twists.push(Self { joint, above, share: along.clamp(0.0, 1.0) - inherited });
            }
        }
        twists
    }

    /// Takes its share of `angle` about `axis`, which is in the space in which `lower` places the lower joint.
    pub fn roll(&self, pose: &mut Pose, lower: &Affine3A, axis: Vec3, angle: f32) {
        let parent = self.above.from(*lower, pose);
        path::turn_joint(pose, self.joint, &parent, Quat::from_scaled_axis(axis * angle * self.share));
    }
}
