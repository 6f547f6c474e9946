//! Reads the floor, and the tilt of a standing foot, from the clips of a figure whose rest pose does not show them.

use super::bulk;
use super::ground::each_pose;
use crate::math::{asin, position};
use glam::{Quat, Vec3};
use sinew_rig::{Clip, Humanoid, JointId, Model, Pose, Role, Side};

/// Heights within this distance of the lowest are those of contact, not of a hop. Distances are in leg lengths.
const CONTACT_BAND: f32 = 0.06;
/// A figure that never puts a foot flat is in the air if it stays this far above zero.
const AIRBORNE: f32 = 0.15;
/// The least height of a flat foot's up axis.
const FLAT: f32 = 0.85;
/// No standing foot slopes less than this from ankle to ball, in radians.
const LEVEL_FOOT: f32 = 0.17;
/// The corrections of such a foot's pitch that are believed, in radians.
const FOOT_PITCH: std::ops::Range<f32> = 0.14..0.7;

/// A value that a fraction of the others are below.
fn quantile(mut values: Vec<f32>, fraction: f32) -> Option<f32> {
    values.sort_by(f32::total_cmp);
    values.get((values.len() as f32 * fraction) as usize).copied()
}

/// Some skeletons rest with the foot level, and every frame of standing tips it down to the ball. This tips the feet of
/// `reference` likewise, so that they count as flat.
pub fn tip_level_feet(model: &Model, humanoid: &Humanoid, reference: &mut Pose, facing: Quat, leg: f32) {
    let skeleton = &model.skeleton;
    for side in Side::BOTH {
        let (foot, Some(toes)) = (humanoid.leg(side)[2], humanoid.get(Role::LeftToes.on(side))) else { continue };
        let bone = position(skeleton, reference, toes) - position(skeleton, reference, foot);
        if bone.try_normalize().is_none_or(|bone| asin(-bone.y) > LEVEL_FOOT) {
            continue;
        }
        let rest = [foot, toes].map(|joint| reference.model_transform(skeleton, joint).rotation);
        let mut samples: Vec<(f32, [f32; 2])> = Vec::new();
        each_pose(model, model.clips.iter(), |pose| {
            let turns = [0, 1].map(|i| pose.model_transform(skeleton, [foot, toes][i]).rotation * rest[i].conjugate());
            let pitches = turns.map(|turn| asin((-(turn * facing * Vec3::Z).y).clamp(-1.0, 1.0)));
            samples.push((position(skeleton, pose, foot).y, pitches));
        });
        let lowest = quantile(samples.iter().map(|sample| sample.0).collect(), 0.1).unwrap_or(0.0);
        samples.retain(|sample| sample.0 < lowest + 0.5 * CONTACT_BAND * leg);
        let pitches = [0, 1].map(|i| quantile(samples.iter().map(|sample| sample.1[i]).collect(), 0.5).unwrap_or(0.0));
        if FOOT_PITCH.contains(&pitches[0]) {
            for (i, joint) in [foot, toes].into_iter().enumerate() {
                let _ = reference.set_model_rotation(
                    skeleton,
                    joint,
                    Quat::from_axis_angle(facing * Vec3::X, pitches[i]) * rest[i],
                );
            }
        }
    }
}

/// The height of the floor if there are clips, and that of a standing ankle above it.
pub fn from_clips(model: &Model, humanoid: &Humanoid, reference: &Pose, leg: f32) -> (Option<f32>, f32) {
    let (skeleton, feet) = (&model.skeleton, Side::BOTH.map(|side| humanoid.leg(side)[2]));
    let parts = |foot: JointId| skeleton.joints().filter(move |&joint| skeleton.is_within(joint, foot)).take(8);
    let below_ankle = |foot, joint| position(skeleton, reference, foot).y - position(skeleton, reference, joint).y;
    let depths: Vec<_> = feet.iter().flat_map(|&foot| parts(foot).map(move |j| (j, below_ankle(foot, j)))).collect();
    let ankle = depths.iter().map(|depth| depth.1 + 0.02 * leg).fold(0.07 * leg, f32::max);
    let ups = feet.map(|foot| reference.model_transform(skeleton, foot).rotation.conjugate() * Vec3::Y);

    let floor = |clip: &Clip| {
        let (mut standing, mut lying, mut airborne) = (Vec::new(), Vec::new(), Vec::new());
        each_pose(model, [clip].into_iter(), |pose| {
            let height = |joint: JointId| position(skeleton, pose, joint).y;
            let soles = depths.iter().map(|&(joint, depth)| height(joint) + depth - ankle).fold(f32::MAX, f32::min);
            let trunk = [Role::Hips, Role::UpperChest, Role::Head].map(|role| height(humanoid.joint(role)));
            let trunk = trunk.into_iter().fold(f32::MAX, f32::min) - bulk::RADIUS * leg;
            let is_flat = |i: usize| (pose.model_transform(skeleton, feet[i]).rotation * ups[i]).y > FLAT;
            match () {
                () if trunk < soles + AIRBORNE * leg => lying.push(trunk.min(soles + CONTACT_BAND * leg)),
                () if is_flat(0) || is_flat(1) => standing.push(soles),
                () => airborne.push(soles),
            }
        });
        let contact = |heights: Vec<f32>| {
            // The very lowest may be a calibration pose or a glitch.
            let lowest = quantile(heights.clone(), 0.03)?;
            quantile(heights.into_iter().filter(|&height| height < lowest + CONTACT_BAND * leg).collect(), 0.2)
        };
        // One frame on its feet may be the T-pose before a clip that lies throughout. A runner lands on his toes.
        if standing.len() < 2 {
            standing.clear();
        } else {
            standing.append(&mut airborne);
        }
        let lying = contact(lying).map(|floor| if floor.abs() < CONTACT_BAND * leg { 0.0 } else { floor });
        let airborne = contact(airborne).map(|floor| if floor > AIRBORNE * leg { 0.0 } else { floor });
        let standing = contact(standing);
        // One who lies lower than he ever stands was not standing on the floor.
        standing.filter(|&soles| lying.is_none_or(|back| soles < back + 2.0 * AIRBORNE * leg)).or(lying).or(airborne)
    };
    (quantile(model.clips.iter().filter_map(floor).collect(), 0.5), ankle)
}
