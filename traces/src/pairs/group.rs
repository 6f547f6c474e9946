//! The conservative advancement of [`advance`](crate::advance), for one pair of capsules in each lane.
//!
//! The longer capsule is the carrier of the plane and the other is the rider. Vectors are on axes that stay still and
//! whose Z is the carrier's axis of turning, so the plane's normal only changes in X and Y.

use super::lanes::{Basis, WIDTH, Wide, Wide3};
use crate::closest::CROSSING;
use crate::series::sinc_cos;
use crate::{TOLERANCE, Touch};

/// All that the search needs of its pairs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Group {
    /// The orbit of the rider's middle, from the carrier's origin but for that origin's own circling.
    pub start: Wide3,
    pub steady: Wide3,
    pub turning: Wide3,
    pub inward: Wide3,
    /// The orbit of the way from the rider's middle to one end.
    pub half: Wide3,
    pub half_turning: Wide3,
    pub half_inward: Wide3,
    /// The carrier's axis at the start, from its origin.
    pub core_middle: Wide3,
    pub core_half: Wide3,
    /// The part of the velocity of the carrier's origin that turns, at the start.
    pub own_turning_x: Wide,
    pub own_turning_y: Wide,
    /// The rider's and the carrier's turn, in radians a second.
    pub rate: Wide,
    pub own_rate: Wide,
    /// One over the squared lengths of `half` and `core_half`.
    pub per_half: Wide,
    pub per_core_half: Wide,
    /// The sum of the radii.
    pub skins: Wide,
    /// Bounds for the rider's ends against the carrier's origin: on speed in X and Y, and on acceleration.
    pub speed: Wide,
    pub acceleration: Wide,
    /// The shapes do not touch before this.
    pub time: Wide,
}

/// What else it takes to give a contact in world space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub basis: Basis,
    /// The carrier's origin at the start and the steady part of its velocity, in world space.
    pub origin: Wide3,
    pub steady: Wide3,
    /// The rider's angular velocity.
    pub spin: Wide3,
    /// -1 where the weapon is the carrier, and else 1.
    pub sign: Wide,
    pub target_radius: Wide,
}

/// The pairs at one instant, from the carrier's origin.
struct Instant {
    middle: Wide3,
    velocity: Wide3,
    half: Wide3,
    half_velocity: Wide3,
    /// How far the carrier's origin has circled, in X and Y.
    circled: [Wide; 2],
    /// From the middle of the carrier's axis to the rider's middle, and to one of its own ends.
    apart: Wide3,
    core_half: Wide3,
    /// The closest point on the rider's axis as a multiple of `half`, and the way to it from the carrier's axis.
    along: Wide,
    between: Wide3,
}

/// The sine and cosine of the angle turned by `time`, and the integrals of the cosine and the sine up to then.
#[inline(always)]
fn phase(rate: Wide, time: Wide) -> [Wide; 4] {
    let half_angle = rate * time * 0.5;
    let (sinc, cos) = sinc_cos(half_angle);
    let (sin, span) = (sinc * half_angle, sinc * time);
    let twice = sin + sin;
    [twice * cos, Wide::ONE - twice * sin, span * cos, span * sin]
}

impl Group {
    #[inline(always)]
    fn at(&self, time: Wide) -> Instant {
        let [own_sin, own_cos, own_ahead, own_aside] = phase(self.own_rate, time);
        let [sin, cos, ahead, aside] = phase(self.rate, time);
        let own = Wide3::new(self.own_turning_x, self.own_turning_y, Wide::ZERO);
        let (circled, circling) = (own.turned(own_aside, own_ahead), own.turned(own_sin, own_cos));
        let less = |v: Wide3, flat: Wide3| Wide3::new(v.x - flat.x, v.y - flat.y, v.z);
        let middle = less(self.start + self.steady * time, circled) + (self.turning * ahead + self.inward * aside);
        let half = self.half + (self.half_turning * ahead + self.half_inward * aside);
        let (apart, core_half) =
            (middle - self.core_middle.turned(own_sin, own_cos), self.core_half.turned(own_sin, own_cos));

        // As `between_segments`, but rough for segments that are almost parallel. Any plane is a safe one, and such a
        // pair at worst stalls, which hands it to the exact search.
        let clamp = |x: Wide| x.fast_max(-Wide::ONE).fast_min(Wide::ONE);
        let (both, on_core, on_rider) = (core_half.dot(half), core_half.dot(apart), half.dot(apart));
        let (core_per_rider, rider_per_core) = (both * self.per_core_half, both * self.per_half);
        let (on_core, on_rider) = (on_core * self.per_core_half, on_rider * self.per_half);
        let skew = (Wide::ONE - core_per_rider * rider_per_core).fast_max(Wide::splat(1e-7));
        let along = clamp(clamp((on_core - core_per_rider * on_rider) / skew) * rider_per_core - on_rider);
        let between = apart + half * along - core_half * clamp(along * core_per_rider + on_core);
        Instant {
            middle,
            velocity: less(self.steady, circling) + (self.turning * cos + self.inward * sin),
            half,
            half_velocity: self.half_turning * cos + self.half_inward * sin,
            circled: [circled.x, circled.y],
            apart,
            core_half,
            along,
            between,
        }
    }

    /// One iteration. Gives masks of the lanes that touch at their `time`, and of those that are clear until `end`.
    #[inline(always)]
    pub fn advance(&mut self, end: Wide) -> (Wide, Wide) {
        let Instant { middle, velocity, half, half_velocity, apart, core_half, between, .. } = self.at(self.time);
        let flat_squared = between.flat_dot(between);
        let distance = (flat_squared + between.z * between.z).sqrt();
        let touching = distance.simd_le(self.skins + TOLERANCE);

        let horizon = end - self.time;
        let both = middle.flat_dot(half).abs();
        let farthest = (middle.flat_dot(middle) + half.flat_dot(half) + (both + both)).sqrt() + self.speed * horizon;
        let bend = flat_squared.sqrt() * self.own_rate * (self.own_rate * farthest + (self.speed + self.speed))
            + distance * self.acceleration;
        let height = between.dot(apart) - between.dot(core_half).abs() - self.skins * distance;
        let slope = between.dot(velocity) + between.flat_cross(middle) * self.own_rate;
        let (rise, lean) = (between.dot(half), between.dot(half_velocity) + between.flat_cross(half) * self.own_rate);
        let above = |height: Wide, slope: Wide| {
            let twice = (height + height).fast_max(Wide::ZERO);
            twice / ((slope * slope + bend * twice).sqrt() - slope + (slope.abs() * 1e-6 + 1e-30))
        };
        let step = above(height + rise, slope + lean).fast_min(above(height - rise, slope - lean)) & !touching;
        self.time += step;
        (touching, step.simd_ge(horizon) & !touching)
    }

    /// The contacts of those lanes that touch at `time`.
    #[inline(always)]
    pub fn contacts(&self, frame: &Frame, time: Wide) -> Contacts {
        let Instant { middle, velocity, half, along, between, circled, .. } = self.at(time);
        let distance = between.dot(between).sqrt();
        let normal = between * (frame.sign / distance);
        let on_target = half * along - between.only(frame.sign.simd_gt(Wide::ZERO));
        let arm = on_target + normal * frame.target_radius;
        let point = middle + arm;
        let mut relative = velocity + frame.spin.cross(arm);
        (relative.x, relative.y) = (relative.x + point.y * self.own_rate, relative.y - point.x * self.own_rate);
        let point = frame.basis.world(Wide3::new(point.x + circled[0], point.y + circled[1], point.z));
        Contacts {
            time,
            point: frame.origin + (frame.steady * time + point),
            normal: frame.basis.world(normal),
            velocity: frame.basis.world(relative * frame.sign),
            depth: (self.skins - distance).fast_max(Wide::ZERO),
            crossing: distance.simd_le(Wide::splat(CROSSING)),
        }
    }

    /// Copies lane `from` to lane `to`, both counted through all the groups.
    #[inline(always)]
    pub fn copy_lane(groups: &mut [Self], from: usize, to: usize) {
        macro_rules! copy {
            ($($field:tt)+) => {
                groups[to / WIDTH].$($field)+.as_mut_array()[to % WIDTH] = groups[from / WIDTH].$($field)+.as_array()[from % WIDTH]
            };
        }
        macro_rules! copy_all {
            ($($vector:ident)+, $($number:ident)+) => {
                let Self { $($vector: _,)+ $($number: _,)+ } = groups[from / WIDTH];
                $(copy!($vector.x); copy!($vector.y); copy!($vector.z);)+
                $(copy!($number);)+
            };
        }
        copy_all!(
            start steady turning inward half half_turning half_inward core_middle core_half,
            own_turning_x own_turning_y rate own_rate per_half per_core_half skins speed acceleration time
        );
    }
}

/// A [`Touch`] in each lane.
pub(super) struct Contacts {
    time: Wide,
    point: Wide3,
    normal: Wide3,
    velocity: Wide3,
    depth: Wide,
    /// The lanes in which the two axes cross, so that `normal` means nothing.
    pub crossing: Wide,
}

impl Contacts {
    #[inline(always)]
    pub fn touch(&self, lane: usize) -> Touch {
        Touch {
            time: self.time.as_array()[lane],
            point: self.point.lane(lane),
            normal: self.normal.lane(lane),
            velocity: self.velocity.lane(lane),
            depth: self.depth.as_array()[lane],
        }
    }
}
