//! The iterations that need exact closest points, which are found lane by lane.
//!
//! They are for boxes and discs, for capsules that are almost parallel or slide along each other, and for cores that cross.

use fearless_simd::prelude::*;
use glam::{Mat3A, Quat, Vec3A};

use super::Mover;
use super::group::{Frame, Gap, Group, Instant};
use super::lanes::{MOST_LANES, Wide3, bits, mask, own_frame};
use super::load::Pairs;
use super::search::Races;
use crate::closest::{CROSSING, Closest};
use crate::series::sinc_cos;
use crate::shape::Core;
use crate::touch::{Stride, TOLERANCE};

/// The core of the shape that carries the plane.
#[derive(Clone, Copy)]
struct Carrier {
    core: Core,
    /// From its local space to the axes of the group, at the start of the search.
    axes: Mat3A,
}

impl Carrier {
    fn new(mover: &Mover, basis: [Vec3A; 3], rate: f32, from: f32) -> Self {
        let half_angle = 0.5 * rate * (from - mover.span().0);
        let (sinc, cos) = sinc_cos(half_angle);
        let turn = Quat::from_vec4((basis[2] * (sinc * half_angle)).extend(cos));
        let to_group = Mat3A::from_cols(basis[0], basis[1], basis[2]).transpose();
        Self { core: mover.solid().core, axes: to_group * Mat3A::from_quat(turn * mover.motion().from.rotation) }
    }

    #[inline(always)]
    fn of_lane<S: Simd>(group: &Group<S>, frame: &Frame<S>, pairs: &Pairs<S>, lane: usize) -> Self {
        let basis = [frame.x.lane(lane), frame.y.lane(lane), frame.z.lane(lane)];
        Self::new(pairs.carriers[lane], basis, group.own_rate[lane], pairs.from[lane])
    }

    /// The closest points to a segment, and its ends, all in local space.
    fn closest(&self, middle: Vec3A, half: Vec3A) -> (Closest, [Vec3A; 2]) {
        let to_local = self.axes.transpose();
        let (p, q) = (to_local * (middle - half), to_local * (middle + half));
        (self.core.closest(p, q), [p, q])
    }
}

/// The rider's middle and half on axes that have turned with the carrier.
#[inline(always)]
fn rider<S: Simd>(now: &Instant<S>) -> [Wide3<S>; 2] {
    [now.middle.turned(-now.own_sin, now.own_cos), now.half.turned(-now.own_sin, now.own_cos)]
}

/// Advances the `going` lanes to their end, and gives those that touch.
#[inline(always)]
pub(super) fn advance<S: Simd>(
    group: &mut Group<S>,
    frame: &Frame<S>,
    pairs: &Pairs<S>,
    races: &mut Races<S>,
    going: u64,
) -> u64 {
    own_frame!(group.time.token(), {
        let mut states: [Option<(Carrier, Stride)>; MOST_LANES] = [None; MOST_LANES];
        let (mut going, mut touching, mut clear_at, mut reach) = (going, 0, group.time, group.time);
        for lane in bits(going) {
            states[lane] = Some((Carrier::of_lane(group, frame, pairs, lane), Stride::FINEST));
            reach[lane] = pairs.carriers[lane].solid().reach();
        }
        while going != 0 {
            let mut now = group.at(group.time);
            let ([middle, half], mut between, mut support) = (rider(&now), now.between, now.along);
            for lane in bits(going) {
                let Some((carrier, _)) = &states[lane] else { continue };
                let way = carrier.closest(middle.lane(lane), half.lane(lane)).0.between();
                between.set_lane(lane, carrier.axes * way);
                support[lane] = carrier.core.support(way);
            }
            now.between = between.turned(now.own_sin, now.own_cos);
            let clearance = group.clearance(&now, group.time, now.between.dot(now.middle) - support);
            // No gap closes faster than this.
            let top_speed = group.speed + group.steady.z.abs() + group.own_rate * clearance.farthest.min(reach);
            let (gap, mut touched) = (clearance.distance - group.skins, 0);
            for lane in bits(going) {
                let Some((_, stride)) = &mut states[lane] else { continue };
                let (time, end) = (group.time[lane], group.end[lane]);
                let step = clearance.seconds[lane].max(gap[lane] / top_speed[lane]);
                if gap[lane] <= TOLERANCE && stride.is_coarse() {
                    (*stride, group.time[lane]) = (Stride::FINEST, clear_at[lane]);
                } else if gap[lane] <= TOLERANCE {
                    touched |= 1 << lane;
                } else if step < end - time {
                    stride.count();
                    clear_at[lane] = time;
                    group.time[lane] = (time + step.max(stride.length / top_speed[lane])).max(time.next_up()).min(end);
                } else {
                    going &= !(1 << lane);
                }
            }
            races.note(touched, group.time);
            touching |= touched;
            going &= !touched & races.in_time(clear_at).to_bitmask();
        }
        touching
    })
}

/// `gap`, made exact in these `lanes`. Where the cores cross, it is the shortest way out.
#[inline(always)]
pub(super) fn gap<S: Simd>(
    group: &Group<S>,
    frame: &Frame<S>,
    now: &Instant<S>,
    pairs: &Pairs<S>,
    gap: Gap<S>,
    lanes: u64,
) -> Gap<S> {
    own_frame!(group.time.token(), {
        let (sin, cos, [middle, half]) = (now.own_sin, now.own_cos, rider(now));
        let (velocity, spin) = (now.velocity.turned(-sin, cos), frame.spin.turned(-sin, cos));
        let mut exact = gap;
        for lane in bits(lanes) {
            let (carrier, middle) = (Carrier::of_lane(group, frame, pairs, lane), middle.lane(lane));
            let (closest, [p, q]) = carrier.closest(middle, half.lane(lane));
            let (on_core, direction, distance) = match closest.between().length() {
                distance if distance > CROSSING => (closest.on_core, closest.between() / distance, distance),
                _ => {
                    let at = carrier.axes * closest.on_core;
                    let carried = Vec3A::Z.cross(at) * group.own_rate[lane];
                    let back = carried - velocity.lane(lane) - spin.lane(lane).cross(at - middle);
                    carrier.core.way_out(closest.on_core, p, q, carrier.axes.transpose() * back)
                }
            };
            exact.arm.set_lane(lane, carrier.axes * (on_core + direction * distance) - middle);
            exact.direction.set_lane(lane, carrier.axes * direction);
            exact.distance[lane] = distance;
        }
        let lanes = mask(group.time.token(), lanes);
        Gap {
            arm: exact.arm.turned(sin, cos).or(!lanes, gap.arm),
            direction: exact.direction.turned(sin, cos).or(!lanes, gap.direction),
            distance: exact.distance,
        }
    })
}
