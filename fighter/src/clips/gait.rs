//! Finds a gait's velocity and footfalls from its planted feet, so that it may be in place or have root motion.

use super::{Footfall, Take};
use crate::kind::Body;
use crate::math::{level, rounded};
use sinew_rig::Side;
use sinew_rig::glam::Vec3;

/// A foot within this many leg lengths of its lowest may be on the ground.
const CONTACT_HEIGHT: f32 = 0.05;
/// A planted foot moves back under the body at no less than this fraction of the gait's speed.
const PLANTED_SPEED: f32 = 0.35;
/// A foot that seems to lift for fewer seconds than this has stayed down.
const SHORTEST_SWING: f32 = 0.15;
/// The slowest gait, in leg lengths a second.
const SLOWEST: f32 = 0.25;
/// The mean velocity of a gait that keeps its direction is at least this fraction of its mean speed.
const STRAIGHTNESS: f32 = 0.75;
/// A gait that turns further than this, in radians, is a turn.
const MOST_TURN: f32 = 0.5;
/// The root's velocity is trusted if the feet agree with it within this fraction.
const AGREEMENT: f32 = 0.15;

/// A foot between one frame and the next, relative to the root.
#[derive(Clone, Copy)]
struct Sample {
    /// Above the lowest that it gets, in metres.
    height: f32,
    /// Of the lower of heel and ball, in m/s.
    velocity: Vec3,
}

fn samples(body: &Body, take: &Take, side: Side) -> Vec<Sample> {
    let soles: Vec<[Vec3; 2]> = take.poses.iter().map(|pose| body.sole(pose, side)).collect();
    let sample = |pair: &[[Vec3; 2]]| {
        let lower: usize = usize::from(pair[0][1].y + pair[1][1].y < pair[0][0].y + pair[1][0].y);
        let (from, to) = (pair[0][lower], pair[1][lower]);
        Sample { height: from.y.midpoint(to.y), velocity: level(to - from) / take.step() }
    };
    let mut samples: Vec<Sample> = soles.windows(2).map(sample).collect();
    let mut heights: Vec<f32> = samples.iter().map(|sample| sample.height).collect();
    heights.sort_by(f32::total_cmp);
    samples.iter_mut().for_each(|sample| sample.height -= heights[heights.len() / 10]);
    samples
}

fn mean(vectors: &[Vec3]) -> Vec3 {
    vectors.iter().sum::<Vec3>() / vectors.len().max(1) as f32
}

/// The velocity at which the ground passes under the body, reversed, in m/s; or why the take is no steady gait.
pub fn velocity(body: &Body, take: &Take) -> Result<Vec3, String> {
    let [left, right] = Side::BOTH.map(|side| samples(body, take, side));
    let lower = left.iter().zip(&right).map(|(left, right)| if left.height < right.height { left } else { right });
    let low: Vec<Vec3> =
        lower.filter(|foot| foot.height < CONTACT_HEIGHT * body.leg).map(|foot| -foot.velocity).collect();
    // A foot that whips through near the ground counts for no more than a planted one.
    let mut speeds: Vec<f32> = low.iter().map(|own| own.length()).collect();
    speeds.sort_by(f32::total_cmp);
    let usual: f32 = speeds.get(speeds.len() / 2).copied().unwrap_or(0.0);
    let rough: Vec3 = mean(&low.iter().map(|own| own.clamp_length_max(usual)).collect::<Vec<Vec3>>());
    let onward: Vec<Vec3> =
        low.iter().copied().filter(|own| own.dot(rough) > PLANTED_SPEED * rough.length_squared()).collect();
    let by_feet: Vec3 = mean(&onward);
    if rough.length() < SLOWEST * body.leg {
        return Err("its feet do not carry it anywhere".into());
    }
    let mean_speed: f32 = onward.iter().map(|own| own.length()).sum::<f32>() / onward.len() as f32;
    let turns_back: bool = 3 * onward.len() < 2 * low.len() && !take.loops(body);
    if by_feet.length() < STRAIGHTNESS * mean_speed || turns_back || take.turn().abs() > MOST_TURN {
        return Err("it does not keep one direction".into());
    }
    let steps = take.roots.windows(2).map(|pair| pair[0].inverse_transform_point(pair[1].translation) / take.step());
    let by_root: Vec3 = mean(&steps.collect::<Vec<Vec3>>());
    Ok(if by_root.distance(by_feet) < AGREEMENT * by_feet.length() { by_root } else { by_feet })
}

/// Every stance that begins in a gait that moves at `velocity`, in order.
pub fn footfalls(body: &Body, take: &Take, velocity: Vec3) -> Vec<Footfall> {
    let (loops, step, frames) = (take.loops(body), take.step(), take.last());
    let mut footfalls: Vec<Footfall> = Vec::new();
    for foot in Side::BOTH {
        let is_down = |sample: &Sample| {
            sample.height < CONTACT_HEIGHT * body.leg
                && -sample.velocity.dot(velocity) > PLANTED_SPEED * velocity.length_squared()
        };
        // A loop is laid out three times, and the stances that begin in the middle one are kept.
        let down: Vec<bool> =
            samples(body, take, foot).iter().map(is_down).collect::<Vec<bool>>().repeat(if loops { 3 } else { 1 });
        let mut runs: Vec<[usize; 2]> = Vec::new();
        for frame in (0..down.len()).filter(|&frame| down[frame]) {
            match runs.last_mut() {
                Some([_, end]) if ((frame - *end) as f32) * step < SHORTEST_SWING => *end = frame + 1,
                _ => runs.push([frame, frame + 1]),
            }
        }
        let longest: usize = runs.iter().map(|[start, end]| end - start).max().unwrap_or(0);
        let first: usize = if loops { frames } else { 0 };
        let begins_within = |[start, _]: [usize; 2]| if loops { start / frames == 1 } else { start > 0 };
        // A stance that the end of the take cuts short is taken to be as long as the others.
        let whole =
            runs.into_iter().map(|[start, end]| [start, if end == frames && !loops { start + longest } else { end }]);
        let stances = whole.filter(|&run| begins_within(run) && 3 * (run[1] - run[0]) >= longest);
        let time = |frame: usize| rounded((frame - first) as f32 * step);
        footfalls.extend(stances.map(|[start, end]| Footfall { foot, down: time(start), up: time(end) }));
    }
    footfalls.sort_by(|a, b| a.down.total_cmp(&b.down));
    footfalls
}

/// Two steps of a gait.
#[derive(Clone, Copy, Debug)]
pub struct Cycle {
    /// In seconds. In a loop it may run on past the end.
    pub start: f32,
    pub length: f32,
    /// The left foot's and the right's.
    pub stances: [Footfall; 2],
}

/// The two steps whose ends match best, or `None` if the feet never take turns.
pub fn cycle(body: &Body, take: &Take, footfalls: &[Footfall]) -> Option<Cycle> {
    let later = |own: &Footfall| Footfall { down: own.down + take.duration, up: own.up + take.duration, ..*own };
    let again = footfalls.iter().filter(|_| take.loops(body)).map(later);
    let steps: Vec<Footfall> = footfalls.iter().copied().chain(again).collect();
    let frame = |time: f32| ((time / take.step()).round() as usize) % take.last();
    let gap = |steps: &&[Footfall]| take.posture_gap(body, frame(steps[0].down), frame(steps[2].down));
    let in_turn = steps.windows(3).filter(|steps| steps[0].foot == steps[2].foot && steps[0].foot != steps[1].foot);
    let best: &[Footfall] =
        in_turn.filter(|steps| steps[2].down > steps[0].down).min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
    let stances: [Footfall; 2] = if best[0].foot == Side::Left { [best[0], best[1]] } else { [best[1], best[0]] };
    Some(Cycle { start: best[0].down, length: best[2].down - best[0].down, stances })
}
