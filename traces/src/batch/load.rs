//! Turns pairs into the closed-form motions of a [`Group`], as [`Piece`](crate::piece::Piece) does for one.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::columns::BLOCK;
use super::group::{Frame, Group, phase};
use super::lanes::{Basis, Mask, Wide, Wide3, WideQuat, only, own_frame, splat};
use super::{Case, Mover};
use crate::Shape;
use crate::placement::FARTHEST;
use crate::series::{TAN_PI_8, atan};
use crate::shape::LARGEST;

/// One side of each pair of a block, in seven tables with a row of four numbers for each pair.
type Side = [[[f32; 4]; BLOCK]; 7];

/// A block's pairs, laid out so that whole vectors can be read from them.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(super) struct Rows {
    /// The longer capsule, which carries the plane, and the other.
    carriers: Side,
    riders: Side,
}

impl Rows {
    pub const EMPTY: Self = Self { carriers: [[[0.0; 4]; BLOCK]; 7], riders: [[[0.0; 4]; BLOCK]; 7] };

    /// Takes one pair. A box or a disc becomes a capsule with no radius, which is not sound.
    #[inline(always)]
    pub fn put(&mut self, index: usize, case: &Case) {
        let (weapon, target) = (capsule(&case.weapon.shape), capsule(&case.target.shape));
        let (weapons, targets) = if target.0.distance_squared(target.1) < weapon.0.distance_squared(weapon.1) {
            (&mut self.carriers, &mut self.riders)
        } else {
            (&mut self.riders, &mut self.carriers)
        };
        put(weapons, index, weapon, &case.weapon, case.span, -1.0);
        put(targets, index, target, &case.target, case.span, 1.0);
    }

    /// The pairs from `first` on, one in each lane, and a mask of those that lanes can take.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, first: usize) -> (Group<S>, Frame<S>, Mask<S>) {
        let (carrier, rider) = (Moving::new(simd, &self.carriers, first), Moving::new(simd, &self.riders, first));
        let (group, frame) = join(&carrier, &rider);
        (group, frame, carrier.sound & rider.sound)
    }
}

/// The ends of the axis, and the radius.
#[inline(always)]
fn capsule(shape: &Shape) -> (Vec3A, Vec3A, f32) {
    match *shape {
        Shape::Capsule { a, b, radius } => (a.into(), b.into(), radius),
        _ => (Vec3A::ZERO, Vec3A::ZERO, 0.0),
    }
}

#[inline(always)]
fn put(
    side: &mut Side,
    index: usize,
    (a, b, radius): (Vec3A, Vec3A, f32),
    mover: &Mover,
    (from, until): (f32, f32),
    sign: f32,
) {
    let Mover { motion, span: (start, end), .. } = *mover;
    side[0][index] = a.extend(radius).into();
    side[1][index] = b.extend(f32::from(motion.curved)).into();
    side[2][index] = motion.from.position.extend(sign).into();
    side[3][index] = motion.to.position.extend(0.0).into();
    side[4][index] = motion.from.rotation.into();
    side[5][index] = motion.to.rotation.into();
    side[6][index] = [end - start, from - start, until - from, 0.0];
}

/// A capsule in steady motion, along the world's axes, as it is when the search starts.
struct Moving<S: Simd> {
    /// Where the origin was when the motion began, and how far it has come. The sum would be coarse far from zero.
    origin: Wide3<S>,
    travel: Wide3<S>,
    /// The seconds to be searched.
    horizon: Wide<S>,
    /// From the origin to the middle of the capsule's axis, and from there to one end, at the start.
    middle: Wide3<S>,
    half: Wide3<S>,
    radius: Wide<S>,
    axis: Wide3<S>,
    rate: Wide<S>,
    /// The part of the origin's velocity that stays as it is, and the part that turns.
    steady: Wide3<S>,
    turning: Wide3<S>,
    /// Whether all its numbers are in range.
    sound: Mask<S>,
    /// -1 for a weapon and 1 for a target.
    sign: Wide<S>,
}

impl<S: Simd> Moving<S> {
    #[inline(always)]
    fn new(simd: S, side: &Side, first: usize) -> Self {
        let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
        let (Wide3 { x: duration, y: elapsed, z: horizon }, _) = transpose(simd, &side[6][first..]);
        // In so short a time nothing moves, and a speed would be a division by zero.
        let per_second = only(simd, duration.simd_gt(1e-9), one / duration);
        let (a, radius) = transpose(simd, &side[0][first..]);
        let (b, curved) = transpose(simd, &side[1][first..]);
        let (origin, sign) = transpose(simd, &side[2][first..]);
        let (end, _) = transpose(simd, &side[3][first..]);
        let (vector, w) = transpose(simd, &side[4][first..]);
        let from = WideQuat { vector, w };
        let (vector, w) = transpose(simd, &side[5][first..]);
        let turn = WideQuat { vector, w }.after(from);

        let (sin_squared, from_squared) = (turn.vector.dot(turn.vector), from.length_squared());
        let turn_squared = sin_squared + turn.w * turn.w;
        let sound = (within(a, LARGEST) & within(b, LARGEST) & within(origin, FARTHEST) & within(end, FARTHEST))
            & (radius.simd_gt(0.0) & radius.simd_le(LARGEST))
            & ((from_squared - 1.0).abs().simd_lt(0.5) & (turn_squared - 1.0).abs().simd_lt(0.5));

        // The sine and cosine of half the turn are both scaled by the quaternions' lengths, which drop out below.
        let (sin, cos) = (sin_squared.sqrt(), turn.w.abs());
        let turns = sin.simd_gt(1e-9);
        let per_sin = only(simd, turns, one / sin);
        let mut axis = turn.vector * per_sin.copysign(turn.w);
        axis.x = turns.select(axis.x, one);
        let half_angle = only(simd, turns, angle(simd, sin, cos));

        let velocity = (end - origin) * per_second;
        let chord = (velocity - axis * axis.dot(velocity)).only(turns & curved.simd_gt(0.0));
        let per_length = one / from_squared;
        let moving = Self {
            origin,
            travel: Wide3::new(zero, zero, zero),
            horizon,
            middle: from.rotate(a + b, per_length + per_length) * splat(simd, 0.5),
            half: from.rotate(b - a, per_length + per_length) * splat(simd, 0.5),
            radius,
            axis,
            rate: (half_angle + half_angle) * per_second,
            steady: velocity - chord,
            turning: (chord * (cos * per_sin) - axis.cross(chord)) * half_angle,
            sound,
            sign,
        };
        if elapsed.simd_gt(0.0).any_true() { moving.after(elapsed) } else { moving }
    }

    /// The same motion, `elapsed` seconds on. A lane in which that is zero keeps its value.
    #[inline(always)]
    fn after(self, elapsed: Wide<S>) -> Self {
        let [sin, cos, ahead, aside] = phase(elapsed.token(), self.rate, elapsed);
        Self {
            travel: self.steady * elapsed + (self.turning * ahead + self.axis.cross(self.turning) * aside),
            middle: self.middle.turned_about(self.axis, sin, cos),
            half: self.half.turned_about(self.axis, sin, cos),
            turning: self.turning.turned_about(self.axis, sin, cos),
            ..self
        }
    }
}

/// The first rows, with one row in each lane.
#[inline(always)]
fn transpose<S: Simd>(simd: S, rows: &[[f32; 4]]) -> (Wide3<S>, Wide<S>) {
    own_frame!(simd, {
        let width = Wide::<S>::LEN;
        let numbers = rows[..width].as_flattened();
        let a = Wide::<S>::from_slice(simd, &numbers[..width]);
        let b = Wide::<S>::from_slice(simd, &numbers[width..2 * width]);
        let c = Wide::<S>::from_slice(simd, &numbers[2 * width..3 * width]);
        let d = Wide::<S>::from_slice(simd, &numbers[3 * width..]);
        let (front, back) = (a.deinterleave(b), c.deinterleave(d));
        let ((x, z), (y, w)) = (front.0.deinterleave(back.0), front.1.deinterleave(back.1));
        (Wide3::new(x, y, z), w)
    })
}

#[inline(always)]
fn within<S: Simd>(v: Wide3<S>, limit: f32) -> Mask<S> {
    v.dot(v).simd_le(limit * limit)
}

/// `atan2` in the first quadrant.
#[inline(always)]
fn angle<S: Simd>(simd: S, sin: Wide<S>, cos: Wide<S>) -> Wide<S> {
    let (small, large) = (sin.min(cos), sin.max(cos));
    let middling = small.simd_gt(large * TAN_PI_8);
    let lesser = atan((small - only(simd, middling, large)) / (large + only(simd, middling, small)))
        + only(simd, middling, splat(simd, FRAC_PI_4));
    sin.simd_gt(cos).select(splat(simd, FRAC_PI_2) - lesser, lesser)
}

/// Puts both capsules on axes whose Z is the carrier's axis of turning, with the rider relative to the carrier's origin.
#[inline(always)]
fn join<S: Simd>(carrier: &Moving<S>, rider: &Moving<S>) -> (Group<S>, Frame<S>) {
    const TINY: f32 = 1e-30;
    let (simd, sign) = (carrier.rate.token(), carrier.sign);
    let one = splat(simd, 1.0);
    let basis = Basis::with_z(carrier.axis);
    let (axis, half) = (basis.local(rider.axis), basis.local(rider.half));
    let turning = basis.local(rider.turning + rider.axis.cross(rider.middle) * rider.rate);
    let (half_turning, steady) = (axis.cross(half) * rider.rate, basis.local(rider.steady - carrier.steady));
    let (own_turning, core_half) = (basis.local(carrier.turning), basis.local(carrier.half));

    // How fast the faster of the rider's ends circles, and how fast the carrier's origin does.
    let both = turning.dot(half_turning).abs();
    let circling = (turning.dot(turning) + half_turning.dot(half_turning) + (both + both)).sqrt();
    let own_circling = own_turning.flat_dot(own_turning).sqrt();
    let group = Group {
        start: basis.local(rider.origin - carrier.origin + (rider.travel - carrier.travel + rider.middle)),
        steady,
        turning,
        inward: axis.cross(turning),
        half,
        half_turning,
        half_inward: axis.cross(half_turning),
        core_middle: basis.local(carrier.middle),
        core_half,
        own_turning_x: own_turning.x,
        own_turning_y: own_turning.y,
        rate: rider.rate,
        own_rate: carrier.rate,
        per_half: one / (half.dot(half) + TINY),
        per_core_half: one / (core_half.dot(core_half) + TINY),
        skins: carrier.radius + rider.radius,
        speed: steady.flat_dot(steady).sqrt() + circling + own_circling,
        acceleration: rider.rate * circling + carrier.rate * own_circling,
        time: splat(simd, 0.0),
        end: carrier.horizon,
    };
    let weapon_carries = sign.simd_lt(0.0);
    let [x, y, z] = basis.0;
    let frame = Frame {
        x,
        y,
        z,
        origin: carrier.origin + carrier.travel,
        steady: carrier.steady,
        spin: axis * rider.rate,
        sign,
        target_radius: weapon_carries.select(rider.radius, carrier.radius),
    };
    (group, frame)
}
