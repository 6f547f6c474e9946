//! Turns pairs into the closed-form motions of a [`Group`], as [`Piece`](crate::piece::Piece) does for one.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::group::{Frame, Group, phase};
use super::lanes::{Basis, MOST_LANES, Mask, Wide, Wide3, WideQuat, mask, only, own_frame, pick, splat};
use super::{Case, Mover};
use crate::series::{TAN_PI_8, atan};

/// The cases of one vector. What spare lanes hold means nothing.
pub(super) struct Pairs<'a, S: Simd> {
    pub carriers: [&'a Mover; MOST_LANES],
    riders: [&'a Mover; MOST_LANES],
    /// The lanes in which the weapon is the carrier, and those in which a box or a disc is.
    weapons: u64,
    pub solids: u64,
    /// The seconds to be searched.
    pub from: Wide<S>,
    pub until: Wide<S>,
    /// How many races have begun up to each lane.
    pub races: Wide<S>,
}

impl<'a, S: Simd> Pairs<'a, S> {
    /// There is at least one case.
    #[inline(always)]
    pub fn new(simd: S, [weapons, targets]: [&'a [Mover]; 2], cases: &[Case]) -> Self {
        let [mut carriers, mut riders] = [[&weapons[0]; MOST_LANES]; 2];
        let [mut from, mut until, mut races] = [[0.0; MOST_LANES]; 3];
        let (mut carrying, mut solids, mut race) = (0, 0, 0.0);
        for (lane, case) in cases.iter().enumerate().take(MOST_LANES) {
            let (weapon, target) = (&weapons[case.weapon as usize], &targets[case.target as usize]);
            let weapon_carries = target.size < weapon.size;
            (carriers[lane], riders[lane]) = if weapon_carries { (weapon, target) } else { (target, weapon) };
            carrying |= u64::from(weapon_carries) << lane;
            solids |= u64::from(!target.is_capsule()) << lane;
            race += f32::from(!case.is_rival);
            (from[lane], until[lane], races[lane]) = (case.span.0, case.span.1, race);
        }
        let width = Wide::<S>::LEN;
        Self {
            carriers,
            riders,
            weapons: carrying,
            solids,
            from: Wide::<S>::from_slice(simd, &from[..width]),
            until: Wide::<S>::from_slice(simd, &until[..width]),
            races: Wide::<S>::from_slice(simd, &races[..width]),
        }
    }

    #[inline(always)]
    pub fn load(&self) -> (Group<S>, Frame<S>) {
        let simd = self.from.token();
        own_frame!(simd, {
            let (carrier, rider) = (Moving::new(&self.carriers, self.from), Moving::new(&self.riders, self.from));
            join(&carrier, &rider, mask(simd, self.weapons), self.until - self.from)
        })
    }
}

/// A shape in steady motion, along the world's axes, as it is when the search starts.
struct Moving<S: Simd> {
    /// Where the origin was when the motion began, and how far it has come. The sum would be coarse far from zero.
    origin: Wide3<S>,
    travel: Wide3<S>,
    /// From the origin to the middle of the capsule's axis, and from there to one end, at the start.
    middle: Wide3<S>,
    half: Wide3<S>,
    radius: Wide<S>,
    axis: Wide3<S>,
    rate: Wide<S>,
    /// The part of the origin's velocity that stays as it is, and the part that turns.
    steady: Wide3<S>,
    turning: Wide3<S>,
}

impl<S: Simd> Moving<S> {
    #[inline(always)]
    fn new(movers: &[&Mover; MOST_LANES], time: Wide<S>) -> Self {
        let simd = time.token();
        let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
        let (middle, radius) = gather(simd, movers, Mover::MIDDLE);
        let (half, curved) = gather(simd, movers, Mover::HALF);
        let (origin, start) = gather(simd, movers, Mover::POSITIONS[0]);
        let (end, stop) = gather(simd, movers, Mover::POSITIONS[1]);
        let (vector, w) = gather(simd, movers, Mover::ROTATIONS[0]);
        let from = WideQuat { vector, w };
        let (vector, w) = gather(simd, movers, Mover::ROTATIONS[1]);
        let turn = WideQuat { vector, w }.after(from);
        let (duration, elapsed) = (stop - start, time - start);
        // In so short a time nothing moves, and a speed would be a division by zero.
        let per_second = only(simd, duration.simd_gt(1e-9), one / duration);

        // The sine and cosine of half the turn.
        let (sin, cos) = (turn.vector.dot(turn.vector).sqrt(), turn.w.abs());
        let turns = sin.simd_gt(1e-9);
        let per_sin = only(simd, turns, one / sin);
        let mut axis = turn.vector * per_sin.copysign(turn.w);
        axis.x = turns.select(axis.x, one);
        let half_angle = only(simd, turns, angle(simd, sin, cos));

        let velocity = (end - origin) * per_second;
        let chord = (velocity - axis * axis.dot(velocity)).only(turns & curved.simd_gt(0.0));
        let moving = Self {
            origin,
            travel: Wide3::new(zero, zero, zero),
            middle: from.rotate(middle),
            half: from.rotate(half),
            radius,
            axis,
            rate: (half_angle + half_angle) * per_second,
            steady: velocity - chord,
            turning: (chord * (cos * per_sin) - axis.cross(chord)) * half_angle,
        };
        let is_later = elapsed.simd_gt(0.0);
        if is_later.any_true() { moving.after(is_later, elapsed) } else { moving }
    }

    /// The same motion, `elapsed` seconds on in these `lanes`. The others keep their bits.
    #[inline(always)]
    fn after(self, lanes: Mask<S>, elapsed: Wide<S>) -> Self {
        let [sin, cos, ahead, aside] = phase(elapsed.token(), self.rate, elapsed);
        Self {
            travel: (self.steady * elapsed + (self.turning * ahead + self.axis.cross(self.turning) * aside))
                .only(lanes),
            middle: self.middle.or(lanes, self.middle.turned_about(self.axis, sin, cos)),
            half: self.half.or(lanes, self.half.turned_about(self.axis, sin, cos)),
            turning: self.turning.or(lanes, self.turning.turned_about(self.axis, sin, cos)),
            ..self
        }
    }
}

/// One row of each mover, with one mover in each lane.
#[inline(always)]
fn gather<S: Simd>(simd: S, movers: &[&Mover; MOST_LANES], row: usize) -> (Wide3<S>, Wide<S>) {
    own_frame!(simd, {
        // Each run of four lanes is a transposition of its own.
        let mut rows = [splat(simd, 0.0); 4];
        for (lane, mover) in movers[..Wide::<S>::LEN].iter().enumerate() {
            let everywhere = Wide::<S>::block_splat(f32x4::load_array_ref(simd, &mover.rows[row]));
            rows[lane % 4] = mask(simd, u64::MAX << (lane / 4 * 4)).select(everywhere, rows[lane % 4]);
        }
        let [a, b, c, d] = rows;
        let xy = [pick::<S>(a, b, [0, 4, 1, 5]), pick::<S>(c, d, [0, 4, 1, 5])];
        let zw = [pick::<S>(a, b, [2, 6, 3, 7]), pick::<S>(c, d, [2, 6, 3, 7])];
        let (x, y) = (pick::<S>(xy[0], xy[1], [0, 1, 4, 5]), pick::<S>(xy[0], xy[1], [2, 3, 6, 7]));
        (Wide3::new(x, y, pick::<S>(zw[0], zw[1], [0, 1, 4, 5])), pick::<S>(zw[0], zw[1], [2, 3, 6, 7]))
    })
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

/// Puts both shapes on axes whose Z is the carrier's axis of turning, with the rider relative to the carrier's origin.
#[inline(always)]
fn join<S: Simd>(
    carrier: &Moving<S>,
    rider: &Moving<S>,
    weapon_carries: Mask<S>,
    horizon: Wide<S>,
) -> (Group<S>, Frame<S>) {
    const TINY: f32 = 1e-30;
    let simd = horizon.token();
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
        end: horizon,
    };
    let [x, y, z] = basis.0;
    let frame = Frame {
        x,
        y,
        z,
        origin: carrier.origin + carrier.travel,
        steady: carrier.steady,
        spin: axis * rider.rate,
        sign: weapon_carries.select(-one, one),
        target_radius: weapon_carries.select(rider.radius, carrier.radius),
    };
    (group, frame)
}
