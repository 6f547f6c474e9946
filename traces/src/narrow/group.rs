//! Where the pairs of one vector are at a given time, and how long they stay apart.
//!
//! The larger shape is the carrier of the plane and the other, a capsule, is the rider. Vectors are on axes that stay still and
//! whose Z is the carrier's axis of turning, so the plane's normal only changes in X and Y.

use fearless_simd::prelude::*;

use super::lanes::{Basis, Wide, Wide3, own_frame, splat};
use crate::series::sinc_cos;

/// All that the search needs of its pairs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Group<S: Simd> {
    /// The orbit of the rider's middle, from the carrier's origin but for that origin's own circling.
    pub start: Wide3<S>,
    pub steady: Wide3<S>,
    pub turning: Wide3<S>,
    pub inward: Wide3<S>,
    /// The orbit of the way from the rider's middle to one end.
    pub half: Wide3<S>,
    pub half_turning: Wide3<S>,
    pub half_inward: Wide3<S>,
    /// The carrier's axis at the start, from its origin.
    pub core_middle: Wide3<S>,
    pub core_half: Wide3<S>,
    /// The part of the velocity of the carrier's origin that turns, at the start.
    pub own_turning_x: Wide<S>,
    pub own_turning_y: Wide<S>,
    /// The rider's and the carrier's turn, in radians a second.
    pub rate: Wide<S>,
    pub own_rate: Wide<S>,
    /// One over the squared lengths of `half` and `core_half`.
    pub per_half: Wide<S>,
    pub per_core_half: Wide<S>,
    /// The sum of the radii.
    pub skins: Wide<S>,
    /// Bounds for the rider's ends against the carrier's origin: on speed in X and Y, and on acceleration.
    pub speed: Wide<S>,
    pub acceleration: Wide<S>,
    /// The shapes do not touch before this, and the search ends at that. Both count from its start.
    pub time: Wide<S>,
    pub end: Wide<S>,
}

/// What else it takes to give a contact in world space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame<S: Simd> {
    /// The axes of the group, in world space.
    pub x: Wide3<S>,
    pub y: Wide3<S>,
    pub z: Wide3<S>,
    /// The carrier's origin at the start and the steady part of its velocity, in world space.
    pub origin: Wide3<S>,
    pub steady: Wide3<S>,
    /// The rider's angular velocity.
    pub spin: Wide3<S>,
    /// -1 where the weapon is the carrier, and else 1.
    pub sign: Wide<S>,
    pub target_radius: Wide<S>,
}

/// The pairs at one instant, from the carrier's origin.
#[derive(Clone, Copy)]
pub(super) struct Instant<S: Simd> {
    pub middle: Wide3<S>,
    pub velocity: Wide3<S>,
    pub half: Wide3<S>,
    half_velocity: Wide3<S>,
    /// How far the carrier's origin has circled, in X and Y, and the angle that the carrier has turned.
    circled: [Wide<S>; 2],
    pub own_sin: Wide<S>,
    pub own_cos: Wide<S>,
    /// From the middle of the carrier's axis to the rider's middle, and to one of its own ends.
    pub apart: Wide3<S>,
    pub core_half: Wide3<S>,
    /// The closest point on the rider's axis as a multiple of `half`, and the way to it from the carrier's axis.
    /// Both mean nothing if the carrier is a box or a disc.
    pub along: Wide<S>,
    pub between: Wide3<S>,
}

/// What one iteration finds.
pub(super) struct Clearance<S: Simd> {
    /// Between the cores.
    pub distance: Wide<S>,
    /// How long the shapes are sure not to touch.
    pub seconds: Wide<S>,
    /// No point of the rider's axis gets further than this from the carrier's Z.
    pub farthest: Wide<S>,
}

/// The shortest way between the cores of pairs that touch.
#[derive(Clone, Copy)]
pub(super) struct Gap<S: Simd> {
    /// From the rider's middle to where the way ends.
    pub arm: Wide3<S>,
    /// A unit vector from the carrier, and the length along it, which is negative where the cores cross.
    pub direction: Wide3<S>,
    pub distance: Wide<S>,
}

impl<S: Simd> Gap<S> {
    #[inline(always)]
    pub fn new(now: &Instant<S>) -> Self {
        let distance = now.between.dot(now.between).sqrt();
        Self { arm: now.half * now.along, direction: now.between * (splat(distance.token(), 1.0) / distance), distance }
    }
}

/// The sine and cosine of the angle turned by `time`, and the integrals of the cosine and the sine up to then.
#[inline(always)]
pub(super) fn phase<S: Simd>(simd: S, rate: Wide<S>, time: Wide<S>) -> [Wide<S>; 4] {
    own_frame!(simd, {
        let half_angle = rate * time * 0.5;
        let (sinc, cos) = sinc_cos(half_angle);
        let (sin, span) = (sinc * half_angle, sinc * time);
        let twice = sin + sin;
        [twice * cos, splat(simd, 1.0) - twice * sin, span * cos, span * sin]
    })
}

/// To within -1 and 1.
#[inline(always)]
fn clamp<S: Simd>(x: Wide<S>) -> Wide<S> {
    x.max(-1.0).min(1.0)
}

/// How long a point is sure to stay above a plane, given its height, its rate of climb and a bound on its acceleration.
#[inline(always)]
fn above<S: Simd>(height: Wide<S>, slope: Wide<S>, bend: Wide<S>) -> Wide<S> {
    let twice = (height + height).max(0.0);
    twice / ((slope * slope + bend * twice).sqrt() - slope + (slope.abs() * 1e-6 + 1e-30))
}

impl<S: Simd> Group<S> {
    #[inline(always)]
    pub fn at(&self, time: Wide<S>) -> Instant<S> {
        let simd = time.token();
        let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
        let [own_sin, own_cos, own_ahead, own_aside] = phase(simd, self.own_rate, time);
        let [sin, cos, ahead, aside] = phase(simd, self.rate, time);
        let own = Wide3::new(self.own_turning_x, self.own_turning_y, zero);
        let (circled, circling) = (own.turned(own_aside, own_ahead), own.turned(own_sin, own_cos));
        let middle =
            (self.start + self.steady * time).flat_less(circled) + (self.turning * ahead + self.inward * aside);
        let half = self.half + (self.half_turning * ahead + self.half_inward * aside);
        let (apart, core_half) =
            (middle - self.core_middle.turned(own_sin, own_cos), self.core_half.turned(own_sin, own_cos));

        // As `between_segments`, but rough for segments that are almost parallel. Any plane is a safe one, and such a
        // pair at worst stalls, which gets it exact closest points.
        let (both, on_core, on_rider) = (core_half.dot(half), core_half.dot(apart), half.dot(apart));
        let (core_per_rider, rider_per_core) = (both * self.per_core_half, both * self.per_half);
        let (on_core, on_rider) = (on_core * self.per_core_half, on_rider * self.per_half);
        let skew = (one - core_per_rider * rider_per_core).max(1e-7);
        let along = clamp::<S>(clamp::<S>((on_core - core_per_rider * on_rider) / skew) * rider_per_core - on_rider);
        let between = apart + half * along - core_half * clamp::<S>(along * core_per_rider + on_core);
        Instant {
            middle,
            velocity: self.steady.flat_less(circling) + (self.turning * cos + self.inward * sin),
            half,
            half_velocity: self.half_turning * cos + self.half_inward * sin,
            circled: [circled.x, circled.y],
            apart,
            core_half,
            own_sin,
            own_cos,
            along,
            between,
        }
    }

    /// The plane is square to `now.between`. `height` is that of the rider's middle over the carrier's core, times the
    /// length of `between`, which scales every term alike and drops out.
    ///
    /// With n the plane's normal and r an end of the rider, both from the carrier's origin:
    /// (n·r)'' = n''·r + 2 n'·r' + n·r'', where |n'| = |spin × n| and |n''| = |spin| |n'|.
    #[inline(always)]
    pub fn clearance(&self, now: &Instant<S>, time: Wide<S>, height: Wide<S>) -> Clearance<S> {
        let Instant { middle, velocity, half, half_velocity, between, .. } = *now;
        let flat_squared = between.flat_dot(between);
        let distance = (flat_squared + between.z * between.z).sqrt();
        let (horizon, both) = (self.end - time, middle.flat_dot(half).abs());
        let farthest = (middle.flat_dot(middle) + half.flat_dot(half) + (both + both)).sqrt() + self.speed * horizon;
        let bend = flat_squared.sqrt() * self.own_rate * (self.own_rate * farthest + (self.speed + self.speed))
            + distance * self.acceleration;
        let height = height - self.skins * distance;
        let slope = between.dot(velocity) + between.flat_cross(middle) * self.own_rate;
        let (rise, lean) = (between.dot(half), between.dot(half_velocity) + between.flat_cross(half) * self.own_rate);
        let ends = [above::<S>(height + rise, slope + lean, bend), above::<S>(height - rise, slope - lean, bend)];
        Clearance { distance, seconds: ends[0].min(ends[1]), farthest }
    }

    /// The contacts of those lanes that touch `now`.
    #[inline(always)]
    pub fn contacts(&self, frame: &Frame<S>, now: &Instant<S>, gap: &Gap<S>) -> Contacts<S> {
        let (Instant { middle, velocity, circled, .. }, distance, time) = (*now, gap.distance, self.time);
        let normal = gap.direction * frame.sign;
        let on_target = gap.arm - (gap.direction * distance).only(frame.sign.simd_gt(0.0));
        let arm = on_target + normal * frame.target_radius;
        let point = middle + arm;
        let mut relative = velocity + frame.spin.cross(arm);
        (relative.x, relative.y) = (relative.x + point.y * self.own_rate, relative.y - point.x * self.own_rate);
        let basis = Basis([frame.x, frame.y, frame.z]);
        let point = basis.world(Wide3::new(point.x + circled[0], point.y + circled[1], point.z));
        Contacts {
            point: frame.origin + (frame.steady * time + point),
            normal: basis.world(normal),
            velocity: basis.world(relative * frame.sign),
            depth: (self.skins - distance).max(0.0),
        }
    }
}

/// A [`Touch`](crate::Touch) in each lane, but for its time.
pub(super) struct Contacts<S: Simd> {
    pub point: Wide3<S>,
    pub normal: Wide3<S>,
    pub velocity: Wide3<S>,
    pub depth: Wide<S>,
}
