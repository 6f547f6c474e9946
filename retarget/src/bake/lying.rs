//! Rests a lying figure on the floor.
//!
//! Heights scale with the legs, but how high a lying pelvis is depends on how thick the body is.

use crate::math::ramp;
use crate::plan::{Lift, Place, Plan};
use glam::Vec3;
use sinew_rig::Pose;

/// From a level trunk to one that sits or stands, as the height of its up axis.
const LEVEL: [f32; 2] = [0.35, 0.75];
/// From a trunk on the floor to one in the air or on all fours, in leg lengths.
const ON_FLOOR: [f32; 2] = [0.15, 0.4];
/// A gap under the trunk is taken for contact up to the first height, and kept whole from the second, in leg lengths.
const CONTACT: [f32; 2] = [0.08, 0.3];

/// How far to raise the target in this pose. `scratch` is a pose of the target.
pub fn lift(plan: &Plan, from: &Pose, scratch: &mut Pose, place: Place) -> Lift {
    let Plan { source, target, .. } = plan;
    let Some(gap) = source.clearance(from).map(|gap| gap / source.leg) else { return Lift::default() };
    let level = 1.0 - ramp((source.turn(from, source.pelvis_joint) * Vec3::Y).y.abs(), LEVEL);
    let lying = level * (1.0 - ramp(gap, ON_FLOOR));
    if lying == 0.0 {
        return Lift::default();
    }
    plan.pose_figure(from, scratch, place, None, Lift::default());
    let wanted = gap * ramp(gap, CONTACT) * target.leg;
    Lift { height: target.clearance(scratch).map_or(0.0, |gap| (wanted - gap) * lying), lying }
}
