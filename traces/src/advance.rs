//! First contact of two moving convex shapes, by conservative advancement.
//!
//! At each iteration the closest points give a plane between the shapes, which is fixed to one of them. The height
//! of each end of the other's axis over that plane has a known value and slope and a bounded second derivative, so
//! a quadratic gives a time before which the shapes cannot touch. Near a contact this closes in as Newton's method
//! does, but it never steps past one.

use glam::{Vec3, Vec3A};

use crate::path::Path;
use crate::shape::{Core, Rod, Solid};
use crate::status::check_span;
use crate::{Motion, Shape, Status};

/// Shapes count as touching once the gap between them is this small, in metres.
pub const TOLERANCE: f32 = 1e-4;

/// Each iteration covers at least [`TOLERANCE`] of relative travel, so this allows 5 m at the narrowest gap.
pub(crate) const MOST_ITERATIONS: u32 = 50_000;

/// The first contact of two shapes, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// Seconds into the step.
    pub time: f32,
    /// On the target's surface, in metres.
    pub point: Vec3,
    /// Unit direction out of the target, toward the weapon.
    pub normal: Vec3,
    /// Velocity of the weapon at `point` less that of the target there, in m/s.
    pub velocity: Vec3,
    /// How far the shapes overlap, in metres. Above zero only if they did so at the start.
    pub depth: f32,
}

/// Sweeps one capsule or sphere against one shape over a step of `dt` seconds, with no scene and no state.
///
/// # Errors
/// Names the bad input. A `weapon` that is a box or a disc is [`Status::BadShape`].
pub fn sweep(
    weapon: &Shape,
    weapon_motion: &Motion,
    target: &Shape,
    target_motion: &Motion,
    dt: f32,
) -> Result<Option<Touch>, Status> {
    let Solid { core: Core::Segment(a, b), skin: radius } = weapon.checked()? else { return Err(Status::BadShape) };
    let (rod, solid) = (Rod { a, b, radius }, target.checked()?);
    let dt = check_span(dt)?;
    let (ours, theirs) = ([weapon_motion.piece(dt)?], [target_motion.piece(dt)?]);
    first_touch(&rod, Path::new(&ours, rod.reach(), false), &solid, Path::new(&theirs, solid.reach(), false), (0.0, dt))
}

/// The first time in `span` at which a section of a weapon touches a target.
#[inline(always)]
pub(crate) fn first_touch(
    rod: &Rod,
    rod_path: Path,
    target: &Solid,
    target_path: Path,
    span: (f32, f32),
) -> Result<Option<Touch>, Status> {
    // The plane rides on the longer shape: the ends of a long one would swing through a plane fixed to a short one.
    match target.core {
        Core::Segment(a, b) if a.distance_squared(b) < rod.a.distance_squared(rod.b) => {
            advance(&Rod { a, b, radius: target.skin }, target_path, &Solid::from(*rod), rod_path, span, true)
        }
        _ => advance(rod, rod_path, target, target_path, span, false),
    }
}

/// Works in the space of `solid`, which is the target unless `swapped`.
#[inline(always)]
fn advance(
    rod: &Rod,
    mut rod_path: Path,
    solid: &Solid,
    mut solid_path: Path,
    (mut time, end): (f32, f32),
    swapped: bool,
) -> Result<Option<Touch>, Status> {
    let skins = rod.radius + solid.skin;
    let reach = rod.reach();
    let per_top_speed = 1.0 / (rod_path.top_speed + solid_path.top_speed);
    for _ in 0..MOST_ITERATIONS {
        let (rod_piece, solid_piece) = (rod_path.seek(time), solid_path.seek(time));
        let (mover, frame) = (rod_piece.at(time), solid_piece.at(time));
        let inverse = frame.rotation.conjugate();
        let center = (rod_piece.origin - solid_piece.origin) + (mover.offset - frame.offset);
        let arms = [mover.rotation * rod.a, mover.rotation * rod.b];
        let ends = arms.map(|arm| inverse * (center + arm));
        // Velocity of the rod's body at `arm` from its origin, as seen by the solid, along the world's axes.
        let drift = mover.velocity - frame.velocity - frame.spin.cross(center);
        let velocity = |arm: Vec3A| drift + (mover.spin - frame.spin).cross(arm);

        let closest = solid.core.closest(ends[0], ends[1]);
        let between = closest.on_segment - closest.on_core;
        let distance = between.length();
        if distance - skins <= TOLERANCE {
            let hint = inverse * -velocity(frame.rotation * closest.on_segment - center);
            let (normal, distance) = solid.core.separation(closest, ends[0], ends[1], hint);
            let (sign, across) = if swapped { (-1.0, distance - skins) } else { (1.0, 0.0) };
            let point = frame.rotation * (solid.surface(closest.on_core, normal, distance) + normal * across);
            return Ok(Some(Touch {
                time,
                point: (solid_piece.origin + (frame.offset + point)).into(),
                normal: (frame.rotation * normal * sign).into(),
                velocity: (velocity(point - center) * sign).into(),
                depth: (skins - distance).max(0.0),
            }));
        }
        if time >= end {
            return Ok(None);
        }

        // With n the plane's normal and r an end, both from the solid's origin:
        // (n·r)'' = n''·r + 2 n'·r' + n·r'', where |n'| = |spin × n| and |n''| = |spin| |n'|.
        let normal = between / distance;
        let world_normal = frame.rotation * normal;
        let horizon = rod_piece.end.min(solid_piece.end).min(end) - time;
        let speed = rod_piece.top_speed(reach) + solid_piece.speed;
        let tilt = frame.spin.cross(world_normal).length();
        let farthest = ends[0].length_squared().max(ends[1].length_squared()).sqrt() + speed * horizon;
        let bend = tilt * (solid_piece.rate * farthest + 2.0 * speed)
            + rod_piece.top_acceleration(reach)
            + solid_piece.acceleration;
        let plane = solid.core.support(normal) + skins;
        let clear = |i: usize| time_above(normal.dot(ends[i]) - plane, world_normal.dot(velocity(arms[i])), bend);
        let by_plane = clear(0).min(clear(1)).min(horizon);
        // No gap closes faster than the two top speeds. This bound holds from one piece to the next as well.
        let by_speed = (distance - skins) * per_top_speed;
        let least = (TOLERANCE / (speed + solid_piece.top_speed(farthest))).min(horizon);
        let step = by_plane.max(by_speed).max(least);
        if by_plane.max(by_speed) >= end - time {
            return Ok(None);
        }
        time = (time + step).max(time.next_up()).min(end);
    }
    Err(Status::Unresolved)
}

/// How long `height + slope·t − bend·t²/2` stays positive.
#[inline(always)]
fn time_above(height: f32, slope: f32, bend: f32) -> f32 {
    if height <= 0.0 {
        return 0.0;
    }
    // The last term outweighs the rounding of the subtraction, so the answer is never too late.
    2.0 * height / ((slope * slope + 2.0 * bend * height).sqrt() - slope + 1e-6 * slope.abs())
}
