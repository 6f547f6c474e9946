//! Turns pairs into the closed-form motions of a [`Group`], as [`Piece`](crate::piece::Piece) does for one.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{Vec3, Vec3A};

use super::Pair;
use super::group::{Frame, Group};
use super::lanes::{Basis, WIDTH, Wide, Wide3, WideQuat};
use crate::placement::FARTHEST;
use crate::series::{TAN_PI_8, atan};
use crate::shape::LARGEST;
use crate::{Motion, Shape};

/// Replaces `loaded` with the pairs, and returns a mask of those that lanes cannot take: bad ones, boxes and discs.
#[inline]
pub(super) fn load(pairs: &[Pair], dt: f32, loaded: &mut Vec<(Group, Frame)>) -> u64 {
    loaded.clear();
    let mut odd = 0;
    let per_second = Wide::splat(1.0 / dt);
    for (pairs, shift) in pairs.chunks(WIDTH).zip((0..).step_by(WIDTH)) {
        let first = sides(&pairs[0]);
        let (mut carriers, mut riders, mut signs) = ([first.0; WIDTH], [first.1; WIDTH], [first.2; WIDTH]);
        for (lane, pair) in pairs.iter().enumerate().take(WIDTH).skip(1) {
            (carriers[lane], riders[lane], signs[lane]) = sides(pair);
        }
        let (carrier, rider) = (Moving::new(&carriers, per_second), Moving::new(&riders, per_second));
        odd |= u64::from((!(carrier.sound & rider.sound)).to_bitmask()) << shift;
        loaded.push(join(&carrier, &rider, signs.into()));
    }
    odd
}

/// One side of a pair: the ends of a capsule's axis, its radius, and how it moves.
type Side<'a> = (&'a Vec3, &'a Vec3, f32, &'a Motion);

/// The longer capsule, which carries the plane, then the other, and -1 if the first is the weapon or else 1.
#[inline(always)]
fn sides(pair: &Pair) -> (Side<'_>, Side<'_>, f32) {
    fn side<'a>(shape: &'a Shape, motion: &'a Motion) -> Side<'a> {
        match shape {
            Shape::Capsule { a, b, radius } => (a, b, *radius, motion),
            _ => (&Vec3::ZERO, &Vec3::ZERO, 0.0, motion),
        }
    }
    let (weapon, target) = (side(&pair.weapon, &pair.weapon_motion), side(&pair.target, &pair.target_motion));
    let length = |(a, b, ..): Side| Vec3A::from(*a).distance_squared((*b).into());
    if length(target) < length(weapon) { (weapon, target, -1.0) } else { (target, weapon, 1.0) }
}

/// A capsule in steady motion, along the world's axes.
struct Moving {
    origin: Wide3,
    /// From the origin to the middle of the capsule's axis, and from there to one end, at the start.
    middle: Wide3,
    half: Wide3,
    radius: Wide,
    axis: Wide3,
    rate: Wide,
    /// The part of the origin's velocity that stays as it is, and the part that turns.
    steady: Wide3,
    turning: Wide3,
    /// Whether all its numbers are in range.
    sound: Wide,
}

impl Moving {
    #[inline(always)]
    fn new(sides: &[Side; WIDTH], per_second: Wide) -> Self {
        let (a, radius) = columns(sides, |(a, _, radius, _)| a.extend(radius).into());
        let (b, curved) = columns(sides, |(_, b, _, motion)| b.extend(f32::from(motion.curved)).into());
        let (origin, _) = columns(sides, |(.., motion)| motion.from.position.extend(0.0).into());
        let (end, _) = columns(sides, |(.., motion)| motion.to.position.extend(0.0).into());
        let (vector, w) = columns(sides, |(.., motion)| motion.from.rotation.into());
        let from = WideQuat { vector, w };
        let (vector, w) = columns(sides, |(.., motion)| motion.to.rotation.into());
        let turn = WideQuat { vector, w }.after(from);

        let (sin_squared, from_squared) = (turn.vector.dot(turn.vector), from.length_squared());
        let turn_squared = sin_squared + turn.w * turn.w;
        let within = |v: Wide3, limit: f32| v.dot(v).simd_le(Wide::splat(limit * limit));
        let near_one = |x: Wide| (x - Wide::ONE).abs().simd_lt(Wide::HALF);
        let sound = (within(a, LARGEST) & within(b, LARGEST) & within(origin, FARTHEST) & within(end, FARTHEST))
            & (radius.simd_gt(Wide::ZERO) & radius.simd_le(Wide::splat(LARGEST)))
            & (near_one(from_squared) & near_one(turn_squared));

        // The sine and cosine of half the turn are both scaled by the quaternions' lengths, which drop out below.
        let (sin, cos) = (sin_squared.sqrt(), turn.w.abs());
        let turns = sin.simd_gt(Wide::splat(1e-9));
        let per_sin = (Wide::ONE / sin) & turns;
        let mut axis = turn.vector * per_sin.flipsign(turn.w);
        axis.x = turns.select(axis.x, Wide::ONE);
        let half_angle = angle(sin, cos) & turns;

        let velocity = (end - origin) * per_second;
        let chord = (velocity - axis * axis.dot(velocity)).only(turns & curved.simd_gt(Wide::ZERO));
        let per_length = Wide::ONE / from_squared;
        Self {
            origin,
            middle: from.rotate(a + b, per_length + per_length) * Wide::HALF,
            half: from.rotate(b - a, per_length + per_length) * Wide::HALF,
            radius,
            axis,
            rate: (half_angle + half_angle) * per_second,
            steady: velocity - chord,
            turning: (chord * (cos * per_sin) - axis.cross(chord)) * half_angle,
            sound,
        }
    }
}

/// Four numbers of each side, with one side in each lane.
#[inline(always)]
fn columns(sides: &[Side; WIDTH], row: impl Fn(Side) -> [f32; 4]) -> (Wide3, Wide) {
    let [x, y, z, w] = Wide::transpose([row(sides[0]), row(sides[1]), row(sides[2]), row(sides[3])].map(Wide::from));
    (Wide3::new(x, y, z), w)
}

/// `atan2` in the first quadrant.
#[inline(always)]
fn angle(sin: Wide, cos: Wide) -> Wide {
    let (small, large) = (sin.fast_min(cos), sin.fast_max(cos));
    let middling = small.simd_gt(large * TAN_PI_8);
    let lesser =
        atan((small - (large & middling)) / (large + (small & middling))) + (Wide::splat(FRAC_PI_4) & middling);
    sin.simd_gt(cos).select(Wide::splat(FRAC_PI_2) - lesser, lesser)
}

/// Puts both capsules on axes whose Z is the carrier's axis of turning, with the rider relative to the carrier's origin.
#[inline(always)]
fn join(carrier: &Moving, rider: &Moving, sign: Wide) -> (Group, Frame) {
    const TINY: f32 = 1e-30;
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
        start: basis.local(rider.origin - carrier.origin + rider.middle),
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
        per_half: Wide::ONE / (half.dot(half) + TINY),
        per_core_half: Wide::ONE / (core_half.dot(core_half) + TINY),
        skins: carrier.radius + rider.radius,
        speed: steady.flat_dot(steady).sqrt() + circling + own_circling,
        acceleration: rider.rate * circling + carrier.rate * own_circling,
        time: Wide::ZERO,
    };
    let weapon_carries = sign.simd_lt(Wide::ZERO);
    let frame = Frame {
        basis,
        origin: carrier.origin,
        steady: carrier.steady,
        spin: axis * rider.rate,
        sign,
        target_radius: weapon_carries.select(rider.radius, carrier.radius),
    };
    (group, frame)
}
