//! Keeps the limbs of a lying figure out of the floor, where other proportions would put them.

use crate::figure::Figure;
use crate::math::{arc, position};
use glam::Vec3;
use sinew_rig::{Pose, Side};

/// The least height of an elbow, wrist, knee or ankle, in leg lengths.
const LIMB_RADIUS: f32 = 0.055;

/// Swings each bone up until its end is clear of the floor. `weight` is from 0 to 1.
pub fn raise_limbs(target: &Figure, pose: &mut Pose, weight: f32) {
    let (skeleton, Some(humanoid)) = (&target.skeleton, &target.humanoid) else { return };
    let lowest = target.origin.y + LIMB_RADIUS * target.leg;
    for limb in Side::BOTH.into_iter().flat_map(|side| [humanoid.arm(side), humanoid.leg(side)]) {
        for [joint, next] in [[limb[0], limb[1]], [limb[1], limb[2]]] {
            let (start, end) = (pose.model_transform(skeleton, joint), position(skeleton, pose, next));
            let bone = end - start.translation;
            if end.y < lowest {
                let rise = (bone.y + (lowest - end.y) * weight).min(bone.length());
                let level =
                    bone.with_y(0.0).normalize_or_zero() * (bone.length_squared() - rise * rise).max(0.0).sqrt();
                let _ = pose.set_model_rotation(skeleton, joint, arc(bone, level + Vec3::Y * rise) * start.rotation);
            }
        }
    }
}
