//! Joints of the target that follow its own limbs: twist bones and IK controls.

use super::pairs::{Drive, Drives};
use crate::figure::Figure;
use glam::Quat;
use sinew_rig::{JointId, Pose, Side, Transform};

/// Shares out each limb's twist. Along a forearm or shin it grows toward the hand or foot; along an upper arm or thigh
/// it fades toward the body.
pub fn add_twists(target: &Figure, drives: &mut Drives) {
    let (skeleton, Some(humanoid)) = (&target.skeleton, &target.humanoid) else { return };
    for [upper, lower, end] in Side::BOTH.into_iter().flat_map(|side| [humanoid.arm(side), humanoid.leg(side)]) {
        for (bone, next) in [(upper, lower), (lower, end)] {
            for joint in
                skeleton.joints().filter(|&j| j != bone && skeleton.is_within(j, bone) && !skeleton.is_within(j, next))
            {
                let (name, in_line) = (skeleton.name(joint).to_lowercase(), skeleton.is_within(next, joint));
                let (offset, length) = (target.at(joint) - target.at(bone), target.at(next) - target.at(bone));
                let along = (offset.dot(length) / length.length_squared()).clamp(0.0, 1.0);
                // About the line to the next joint, so that a twist bone in the chain does not move that joint.
                let axis =
                    (target.at(next) - target.at(joint)).try_normalize().filter(|_| in_line).or(length.try_normalize());
                let (other, share) = if bone == lower {
                    (Some(end), along.max(0.25))
                } else {
                    (skeleton.parent(upper), (1.0 - along).min(0.75))
                };
                if let (Some(axis), Some(other), true) =
                    (axis, other, in_line || name.contains("twist") || name.contains("roll"))
                {
                    // A split upper bone has its twist in the first half already.
                    let share = if in_line && bone == upper { 0.0 } else { share };
                    drives.entry(joint).or_insert(Drive::Twist { bone, other, axis, share });
                }
            }
        }
    }
}

/// Keeps a joint at a place in another's space.
#[derive(Clone, Copy, Debug)]
pub struct Pin {
    joint: JointId,
    anchor: JointId,
    offset: glam::Vec3,
    rotation: Quat,
}

impl Pin {
    pub fn hold(&self, target: &Figure, pose: &mut Pose) {
        let anchor = pose.model_transform(&target.skeleton, self.anchor);
        let _ = pose.set_model_position(&target.skeleton, self.joint, anchor.transform_point(self.offset));
        let rotation = (anchor * Transform::from_rotation(self.rotation)).rotation;
        let _ = pose.set_model_rotation(&target.skeleton, self.joint, rotation);
    }
}

/// Unreal's `ik_foot_l`, `ik_hand_gun` and their like, each held to its hand or foot as it is at rest.
pub fn controls(target: &Figure, drives: &Drives) -> Vec<Pin> {
    let (skeleton, Some(humanoid)) = (&target.skeleton, &target.humanoid) else { return Vec::new() };
    let pin = |joint: JointId| {
        let name =
            skeleton.name(joint).rsplit([':', '|']).next()?.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
        let (part, side) = ["hand", "foot"].into_iter().find_map(|part| {
            let rest = [format!("ik{part}"), format!("{part}ik")].iter().find_map(|key| name.split_once(key))?;
            Some((part, [rest.0, rest.1].concat()))
        })?;
        let side = match &*side {
            "l" | "left" => Side::Left,
            "r" | "right" | "gun" => Side::Right,
            _ => return None,
        };
        let anchor = if part == "hand" { humanoid.arm(side)[2] } else { humanoid.leg(side)[2] };
        let rest = |joint| skeleton.rest_pose().model_transform(skeleton, joint);
        let offset = rest(anchor).inverse() * rest(joint);
        let free = !drives.contains_key(&joint) && !skeleton.is_within(anchor, joint);
        free.then_some(Pin { joint, anchor, offset: offset.translation, rotation: offset.rotation })
    };
    skeleton.joints().filter_map(pin).collect()
}
