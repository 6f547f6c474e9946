//! First contact of two moving convex shapes, by conservative advancement.
//!
//! At each iteration the closest points give a plane between the shapes, which is fixed to one of them. The height
//! of each end of the other's axis over that plane has a known value and slope and a bounded second derivative, so
//! a quadratic gives a time before which the shapes cannot touch. Near a contact this closes in as Newton's method
//! does, but it never steps past one.

use glam::{Vec3, Vec3A};

use crate::closest::{CROSSING, between_segments};
use crate::piece::Piece;
use crate::shape::{Core, Rod, Solid};

/// Shapes count as touching once the gap between them is this small, in metres.
pub const TOLERANCE: f32 = 1e-4;

/// The least relative travel of an iteration: [`TOLERANCE`] at first, so that no overlap is stepped over.
///
/// Shapes that slide along each other at the narrowest gap need an iteration for each 0.1 mm. To bound that, the stride
/// doubles after `PATIENCE` iterations, which is 5 m, and then after each `LATER_PATIENCE`. A touch that is found by a
/// longer stride is searched for again from before it, so its time is as exact as any.
#[derive(Clone, Copy)]
pub(crate) struct Stride {
    pub length: f32,
    iterations: u32,
}

impl Stride {
    pub const FINEST: Self = Self { length: TOLERANCE, iterations: 0 };
    const PATIENCE: u32 = 50_000;
    const LATER_PATIENCE: u32 = 10_000;

    /// Counts an iteration.
    #[inline(always)]
    pub fn count(&mut self) {
        self.iterations += 1;
        if self.iterations == Self::PATIENCE {
            *self = Self { length: 2.0 * self.length, iterations: Self::PATIENCE - Self::LATER_PATIENCE };
        }
    }

    #[inline(always)]
    pub fn is_coarse(&self) -> bool {
        self.length > TOLERANCE
    }
}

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

/// The first time in `span` at which a section of a weapon touches a target.
pub(crate) fn first_touch(
    rod: &Rod,
    rod_piece: &Piece,
    target: &Solid,
    target_piece: &Piece,
    span: (f32, f32),
) -> Option<Touch> {
    // The plane rides on the longer shape: the ends of a long one would swing through a plane fixed to a short one.
    let (rod, rod_piece, solid, solid_piece, swapped) = match target.core {
        Core::Segment(a, b) if a.distance_squared(b) < rod.a.distance_squared(rod.b) => {
            (Rod { a, b, radius: target.skin }, target_piece, Solid::from(*rod), rod_piece, true)
        }
        _ => (*rod, rod_piece, *target, target_piece, false),
    };
    advance(&rod, rod_piece, &solid, solid_piece, span, swapped)
}

/// `solid` carries the plane, and is the target unless `swapped`.
#[inline(always)]
fn advance(
    rod: &Rod,
    rod_piece: &Piece,
    solid: &Solid,
    solid_piece: &Piece,
    (mut time, end): (f32, f32),
    swapped: bool,
) -> Option<Touch> {
    let (skins, reach) = (rod.radius + solid.skin, rod.reach());
    let per_top_speed = 1.0 / (rod_piece.top_speed(reach) + solid_piece.top_speed(solid.reach()));
    let (mut stride, mut clear_at) = (Stride::FINEST, time);
    // Positions are along the world's axes, from where the solid's origin is as its piece starts.
    let shift = rod_piece.origin - solid_piece.origin;
    let rod_ends = [rod_piece.orbit(rod.a, shift), rod_piece.orbit(rod.b, shift)];
    let solid_ends = match solid.core {
        Core::Segment(a, b) => Some([solid_piece.orbit(a, Vec3A::ZERO), solid_piece.orbit(b, Vec3A::ZERO)]),
        _ => None,
    };
    let (origin, spin) = (solid_piece.origin_orbit(Vec3A::ZERO), solid_piece.spin());
    let speed = rod_piece.top_speed(reach) + solid_piece.speed;
    let acceleration = rod_piece.top_acceleration(reach) + solid_piece.acceleration;
    loop {
        let (rod_phase, solid_phase) = (rod_piece.phase(time), solid_piece.phase(time));
        let (center, drift) = origin.at(solid_phase);
        let [(p, p_velocity), (q, q_velocity)] = [rod_ends[0].at(rod_phase), rod_ends[1].at(rod_phase)];
        // The closest points, the way from the first to the second, and how far the core reaches along that.
        let (on_core, between, support) = if let Some([a, b]) = &solid_ends {
            let (a, b) = (a.at(solid_phase).0, b.at(solid_phase).0);
            let closest = between_segments(a, b, p, q);
            let between = closest.between();
            (closest.on_core, between, greatest(between.dot(a), between.dot(b)))
        } else {
            let rotation = solid_piece.rotation(solid_phase);
            let inverse = rotation.conjugate();
            let local = solid.core.closest(inverse * (p - center), inverse * (q - center));
            let between = rotation * local.between();
            (center + rotation * local.on_core, between, solid.core.support(local.between()) + between.dot(center))
        };
        let distance = between.length();
        if between.length_squared() <= (skins + TOLERANCE) * (skins + TOLERANCE) {
            if stride.is_coarse() {
                (stride, time) = (Stride::FINEST, clear_at);
                continue;
            }
            // Of the rod's body at a point, less that of the solid's there.
            let velocity = |at: Vec3A| p_velocity + rod_piece.spin().cross(at - p) - drift - spin.cross(at - center);
            let (on_core, normal, distance) = if distance > CROSSING {
                (on_core, between / distance, distance)
            } else {
                let rotation = solid_piece.rotation(solid_phase);
                let inverse = rotation.conjugate();
                let [on_core, p, q, hint] =
                    [on_core - center, p - center, q - center, -velocity(on_core)].map(|v| inverse * v);
                let (on_core, normal, distance) = solid.core.way_out(on_core, p, q, hint);
                (center + rotation * on_core, rotation * normal, distance)
            };
            let (sign, lift) = if swapped { (-1.0, distance - rod.radius) } else { (1.0, solid.skin) };
            let point = on_core + normal * lift;
            return Some(Touch {
                time,
                point: (solid_piece.origin + point).into(),
                normal: (normal * sign).into(),
                velocity: (velocity(point) * sign).into(),
                depth: (skins - distance).max(0.0),
            });
        }

        // With n the plane's normal and r an end, both from the solid's origin:
        // (n·r)'' = n''·r + 2 n'·r' + n·r'', where |n'| = |spin × n| and |n''| = |spin| |n'|.
        // `between` stands in for n: its length scales every term alike, and drops out.
        let horizon = end - time;
        let farthest = greatest(p.distance_squared(center), q.distance_squared(center)).sqrt() + speed * horizon;
        let tilt = spin.cross(between);
        let bend = tilt.length() * (solid_piece.rate * farthest + 2.0 * speed) + distance * acceleration;
        let clear = |end: Vec3A, velocity: Vec3A| {
            let slope = between.dot(velocity - drift) + tilt.dot(end - center);
            time_above(between.dot(end) - support - skins * distance, slope, bend)
        };
        let by_plane = least(least(clear(p, p_velocity), clear(q, q_velocity)), horizon);
        // No gap closes faster than the two top speeds.
        let by_speed = (distance - skins) * per_top_speed;
        let step = greatest(by_plane, by_speed);
        if step >= end - time || time >= end {
            return None;
        }
        stride.count();
        clear_at = time;
        let shortest = least(stride.length / (speed + solid_piece.top_speed(farthest)), horizon);
        time = least(greatest(time + greatest(step, shortest), time.next_up()), end);
    }
}

/// One instruction, where `f32::min` takes four to look after NaN. This loop's time is the length of its chain.
#[inline(always)]
fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greatest(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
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
