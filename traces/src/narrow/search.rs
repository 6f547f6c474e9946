//! The search of one vector of pairs after another.

use fearless_simd::prelude::*;

use super::exact;
use super::group::{Gap, Group, Instant};
use super::lanes::{Mask, Wide, bits, mask, only, own_frame, splat};
use super::load::Pairs;
use super::{Case, Mover};
use crate::closest::CROSSING;
use crate::{TOLERANCE, Touch};

/// Two capsules that are not done after this many iterations go on with exact closest points.
const QUICK_ROUNDS: usize = 24;

/// The races between the lanes of one vector.
#[derive(Clone, Copy)]
pub(super) struct Races<S: Simd> {
    /// Equal in the lanes of one race.
    numbers: Wide<S>,
    /// Each lane's span of seconds.
    from: Wide<S>,
    until: Wide<S>,
    /// The earliest touch so far in each lane's race.
    best: Wide<S>,
}

impl<S: Simd> Races<S> {
    /// `time`, which counts from the start of each lane's search, on the clock that they share.
    #[inline(always)]
    fn clock(&self, time: Wide<S>) -> Wide<S> {
        (self.from + time).min(self.until)
    }

    /// Notes that these `lanes` touch at their `time`.
    #[inline(always)]
    pub fn note(&mut self, lanes: u64, time: Wide<S>) {
        let (simd, clock) = (time.token(), self.clock(time));
        for lane in bits(lanes) {
            let rivals = self.numbers.simd_eq(self.numbers[lane]);
            self.best = rivals.select(self.best.min(splat(simd, clock[lane])), self.best);
        }
    }

    /// The lanes in which a touch at `time` would not be too late.
    #[inline(always)]
    pub fn in_time(&self, time: Wide<S>) -> Mask<S> {
        self.clock(time).simd_le(self.best)
    }
}

#[inline(always)]
pub(super) fn search<S: Simd>(simd: S, movers: [&[Mover]; 2], cases: &[Case], report: &mut dyn FnMut(usize, Touch)) {
    let (width, mut best) = (Wide::<S>::LEN, f32::INFINITY);
    for (vector, cases) in cases.chunks(width).enumerate() {
        let pairs = Pairs::new(simd, movers, cases);
        let (mut group, frame) = pairs.load();
        // Race 0 is the one that the last vector ended with.
        let best_so_far = pairs.races.simd_eq(0.0).select(splat(simd, best), splat(simd, f32::INFINITY));
        let mut races = Races { numbers: pairs.races, from: pairs.from, until: pairs.until, best: best_so_far };

        let used: u64 = (1 << cases.len()) - 1;
        let (mut touching, slow, mut now) = advance(&mut group, &mut races, mask(simd, used & !pairs.solids));
        let slow = (slow | pairs.solids) & races.in_time(group.time).to_bitmask();
        if slow != 0 {
            touching |= exact::advance(&mut group, &frame, &pairs, &mut races, slow);
            now = group.at(group.time);
        }
        best = races.best[cases.len() - 1];
        touching &= races.in_time(group.time).to_bitmask();
        if touching == 0 {
            continue;
        }

        let mut gap = Gap::new(&now);
        let rough = touching & (slow | gap.distance.simd_le(CROSSING).to_bitmask());
        if rough != 0 {
            gap = exact::gap(&group, &frame, &now, &pairs, gap, rough);
        }
        let (contacts, time) = (group.contacts(&frame, &now, &gap), races.clock(group.time));
        for lane in bits(touching) {
            let (point, normal) = (contacts.point.lane(lane).into(), contacts.normal.lane(lane).into());
            let velocity = contacts.velocity.lane(lane).into();
            report(
                vector * width + lane,
                Touch { time: time[lane], point, normal, velocity, depth: contacts.depth[lane] },
            );
        }
    }
}

/// Advances the `going` lanes, which hold two capsules each. Gives those that touch, those that are not done, and the
/// instant of the touches.
#[inline(always)]
fn advance<S: Simd>(group: &mut Group<S>, races: &mut Races<S>, going: Mask<S>) -> (u64, u64, Instant<S>) {
    let simd = group.time.token();
    own_frame!(simd, {
        let (mut touching, mut going, mut rounds) = (0, going & races.in_time(group.time), 0);
        let (mut time, reach) = (group.time, group.skins + TOLERANCE);
        loop {
            let now = group.at(time);
            let touches = now.between.dot(now.between).simd_le(reach * reach) & going;
            if touches.any_true() {
                touching |= touches.to_bitmask();
                races.note(touches.to_bitmask(), time);
                going &= races.in_time(time) & !touches;
            }
            if going.any_true() {
                let height = now.between.dot(now.apart) - now.between.dot(now.core_half).abs();
                let seconds = group.clearance(&now, time, height).seconds;
                time += only(simd, going & seconds.simd_gt(0.0), seconds);
                going &= !time.simd_ge(group.end) & races.in_time(time);
            }
            rounds += 1;
            if !going.any_true() || rounds == QUICK_ROUNDS {
                group.time = time;
                return (touching, going.to_bitmask(), now);
            }
        }
    })
}
