//! Finds which way a figure without a root is headed, as distinct from how it stands.
//!
//! A fighter's hips may be 60° or more side-on while he faces his opponent, so the hips alone do not tell. Every rule here
//! is a blend, so that clips which differ a little get headings that differ a little.

use crate::figure::Figure;
use crate::math::{ramp, yaw_of};
use glam::{Quat, Vec3};
use sinew_rig::{Pose, Role};
use std::f32::consts::{PI, TAU};

/// The height of the pelvis's up axis above which a figure is on its feet, and below which it is upside down.
const UPRIGHT: f32 = 0.5;
const UPSIDE_DOWN: f32 = -0.3;
/// From standing about to walking, in leg lengths a second.
const WALKING_SPEED: [f32; 2] = [0.3, 0.6];
/// From travel that goes the way the hips or head point to travel that does not, in radians.
const ALONG_BODY: [f32; 2] = [0.4, 0.8];
/// The same for the head in a clip that starts at the origin, where a diagonal strafe must not pass for a walk.
const ALONG_GAZE: [f32; 2] = [0.2, 0.45];
/// From a clip that starts at the origin, as an animator's does, to one that starts anywhere, in leg lengths.
const AT_ORIGIN: [f32; 2] = [0.3, 0.9];
/// From a body that may have been made to face forward to one that plainly faces elsewhere, in radians.
const FORWARD: [f32; 2] = [0.75, 1.3];

/// How the body is turned in one frame.
#[derive(Clone, Copy)]
pub struct Bearing {
    /// The height of the pelvis's up axis, from -1 to 1.
    upright: f32,
    /// The yaw of the pelvis, and that of the head relative to it, in radians.
    pub hips: f32,
    pub gaze: f32,
}

fn wrapped(angle: f32) -> f32 {
    (angle + PI).rem_euclid(TAU) - PI
}

impl Bearing {
    pub fn of(source: &Figure, pose: &Pose) -> Self {
        let hips: Quat = source.turn(pose, source.pelvis_joint);
        let head = source.humanoid.as_ref().map_or(hips, |humanoid| source.turn(pose, humanoid.joint(Role::Head)));
        // A head that hangs down has no yaw to speak of.
        let gaze = wrapped(yaw_of(head) - yaw_of(hips)) * ramp((head * Vec3::Y).y, [UPSIDE_DOWN, 0.2]);
        Self { upright: (hips * Vec3::Y).y, hips: yaw_of(hips), gaze }
    }
}

/// Makes the yaw continuous, and bridges the frames in which the figure rolls or lies. Gives the frame that shows best
/// which way the clip faces: the first, or for a figure that gets up, the last.
pub fn unwrap(bearings: &mut [Bearing]) -> usize {
    let least = if bearings.iter().any(|bearing| bearing.upright > UPRIGHT) { UPRIGHT } else { UPSIDE_DOWN };
    let known: Vec<usize> = (0..bearings.len()).filter(|&i| bearings[i].upright > least).collect();
    let (Some(&first), Some(&last)) = (known.first(), known.last()) else {
        bearings.iter_mut().for_each(|bearing| (bearing.hips, bearing.gaze) = (0.0, 0.0));
        return 0;
    };
    bearings[first].hips = wrapped(bearings[first].hips);
    for pair in known.windows(2) {
        let (from, to) = (bearings[pair[0]], bearings[pair[1]]);
        for (step, bearing) in bearings[pair[0]..=pair[1]].iter_mut().enumerate() {
            let fraction = step as f32 / (pair[1] - pair[0]) as f32;
            bearing.hips = from.hips + wrapped(to.hips - from.hips) * fraction;
            bearing.gaze = from.gaze + (to.gaze - from.gaze) * fraction;
        }
    }
    let (start, end) = (bearings[first], bearings[last]);
    bearings[..first].fill(start);
    bearings[last..].fill(end);
    if first == 0 { first } else { last }
}

/// The root's yaw in each frame, from the smoothed bearings and path. `anchor` is the frame that [`unwrap`] gave.
pub fn root_yaws(bearings: &[Bearing], path: &[Vec3], duration: f32, anchor: usize, target: &Figure) -> Vec<f32> {
    let steps = path.windows(2).zip(bearings);
    let relative = steps.map(|(step, bearing)| Quat::from_rotation_y(-bearing.hips) * (step[1] - step[0]));
    let travel = target.facing.conjugate() * relative.sum::<Vec3>() / (duration.max(0.01) * target.leg);
    let direction = crate::math::atan2(travel.x, travel.z);
    // A twist of the hips or a glance is no turn: only what both share is.
    let start = bearings[anchor];
    let hips_turn = |bearing: &Bearing| bearing.hips - start.hips;
    let turn = |bearing: &Bearing| shared(hips_turn(bearing), hips_turn(bearing) + bearing.gaze - start.gaze);
    let gaze = bearings.iter().map(|b| hips_turn(b) + b.gaze - turn(b)).sum::<f32>() / bearings.len() as f32;
    let at_origin = 1.0 - ramp((path[0] - target.origin).with_y(0.0).length() / target.leg, AT_ORIGIN);

    // One who walks the way that he looks is headed that way; anyone else is headed where he looks.
    let aside = wrapped(direction - gaze).abs();
    let looks_aside = ramp(aside, ALONG_BODY) * (1.0 - at_origin) + ramp(aside, ALONG_GAZE) * at_origin;
    let walks = ramp(travel.length(), WALKING_SPEED) * (1.0 - ramp(direction.abs(), ALONG_BODY)) * (1.0 - looks_aside);
    let heading = wrapped(start.hips + gaze + (direction - gaze) * walks);

    // An animator's clip starts at the origin facing exactly forward, wherever the head strays.
    let [hips, head] = [wrapped(start.hips), wrapped(start.hips) + start.gaze];
    let off_forward = shared(hips, head).abs().min(wrapped(head).abs());
    let authored = at_origin * (1.0 - walks) * (1.0 - ramp(off_forward, FORWARD));

    let yaw = |b: &Bearing| heading * (1.0 - authored) + turn(b) + (hips_turn(b) - turn(b)) * walks;
    bearings.iter().map(yaw).collect()
}

/// The smaller of two angles on one side of zero, and zero for angles on either side.
fn shared(a: f32, b: f32) -> f32 {
    a.min(b).max(a.max(b).min(0.0))
}
