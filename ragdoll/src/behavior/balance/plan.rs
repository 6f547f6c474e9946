//! Which leg to step with, how fast, and where to.
//!
//! The body is taken as an inverted pendulum of constant height, whose *capture point* runs away from the centre of
//! pressure as `e^(ωt)` (Pratt and others, 2006). A step has to land on that point. Each choice of leg and duration is
//! played out two steps ahead, within what the legs can reach in that time, and the cheapest is taken. Side steps and
//! crossing steps both come out of that. All is seen from above, in the body's axes: X is left and Y is forward.

use sinew_rig::math;

use super::polygon::nearest_on_segment;
use crate::glam::Vec2;

/// The durations that are tried go from the shortest to the longest, in the time `√(leg / g)`.
const SHORTEST_STEP: f32 = 0.48;
const LONGEST_STEP: f32 = 1.2;
const DURATIONS: usize = 6;
/// How far from under its hip a foot can land, in lengths of the leg: forward, backward, outward and across.
const REACH_FORWARD: f32 = 0.55;
const REACH_BACKWARD: f32 = 0.41;
const REACH_OUTWARD: f32 = 0.48;
const REACH_ACROSS: f32 = 0.46;
/// How far behind its hip a standing foot can stay, likewise.
const TRAIL: f32 = 0.37;
/// A foot lands this far to its own side of the capture point, and this far short of it, in lengths of the leg.
const OUTWARD_BIAS: f32 = 0.044;
const UNDERSTEP: f32 = 0.037;
/// The feet are kept this many of their own widths apart, or else this many of their lengths.
const SIDE_CLEARANCE: f32 = 1.3;
const CROSSING_CLEARANCE: f32 = 1.0;
/// What is charged for each length of the leg by which the capture point is missed, at the first step and at the last.
const MISS_COST: f32 = 2.2;
const FINAL_MISS_COST: f32 = 2.7;
/// And for the square of a step's length, of its haste, and of how far it overstretches the standing leg; for crossing.
const LENGTH_COST: f32 = 1.0;
const HASTE_COST: f32 = 0.67;
const TRAIL_COST: f32 = 88.0;
const CROSSING_COST: f32 = 0.1;
/// And for the square of the height, in lengths of the leg, that the hips cannot lose in time at this fraction of gravity.
const LATE_COST: f32 = 34.0;
const DROP: f32 = 0.6;
/// And for the square of the height between the feet.
const LEVEL_COST: f32 = 3.3;
/// A step uphill is shortened by this many times the foothold's height over the pendulum's, and one downhill lengthened.
const UPHILL_GAIN: f32 = 1.6;
/// A metre up counts as this many along in a step's haste.
const CLIMB_HASTE: f32 = 5.5;

/// Legs that step together, taken as one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Limb {
    /// The middle of the soles, and half the size of the area that they can press on, m.
    pub foot: Vec2,
    pub half: Vec2,
    /// Where that middle is from the centre of mass when it is under the hips, m.
    pub under_hip: Vec2,
    /// 1 for a left leg, -1 for a right one, and 0 for a group with legs on both sides.
    pub side: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Pendulum {
    pub center: Vec2,
    pub capture: Vec2,
    pub limbs: [Limb; 2],
}

/// What a body can do.
#[derive(Clone, Copy, Debug)]
pub(super) struct Planner {
    /// The pendulum's `√(g / height)`, 1/s.
    pub omega: f32,
    /// The length of a leg (m), its time `√(leg / g)` (s), and how hard it can accelerate its foot (m/s²).
    pub leg: f32,
    pub time: f32,
    pub acceleration: f32,
    /// How the ground rises for each metre along X and Y, and how fast the body is sinking, m/s.
    pub gradient: Vec2,
    pub sinking: f32,
    /// No step is shorter than this, s.
    pub least_duration: f32,
}

/// The step that is being taken, or is about to be.
#[derive(Clone, Copy, Debug)]
pub(super) struct Start {
    pub group: usize,
    /// Where the feet left the ground, and how much of the step is over, 0 to 1.
    pub from: Vec2,
    pub phase: f32,
    /// Where the other feet press meanwhile.
    pub pressure: Vec2,
    /// 1 if it has set out to cross in front of the other foot, -1 if behind, and else 0.
    pub round: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub group: usize,
    /// Of the whole step, s.
    pub duration: f32,
    /// Where the feet land, and where the centre of mass and the capture point are then.
    pub goal: Vec2,
    pub center: Vec2,
    pub capture: Vec2,
    pub cost: f32,
}

/// The duration of a whole step (s), and the factor by which the capture point runs away in what is left of it.
#[derive(Clone, Copy)]
struct Timing {
    duration: f32,
    growth: f32,
}

impl Planner {
    pub fn duration(&self, fraction: f32) -> f32 {
        ((SHORTEST_STEP + (LONGEST_STEP - SHORTEST_STEP) * fraction) * self.time).max(self.least_duration)
    }

    /// The best duration for a step, with its goal.
    pub fn best(&self, now: &Pendulum, start: Start) -> Plan {
        let fresh = self.timings(0.0);
        self.search(now, start, &if start.phase == 0.0 { fresh } else { self.timings(start.phase) }, Some(&fresh))
    }

    fn timings(&self, phase: f32) -> [Timing; DURATIONS] {
        std::array::from_fn(|index| self.timing(self.duration(index as f32 / (DURATIONS - 1) as f32), phase))
    }

    fn timing(&self, duration: f32, phase: f32) -> Timing {
        Timing { duration, growth: math::exp(self.omega * duration * (1.0 - phase)) }
    }

    /// `ahead` has the timings of the step after this one, if that is to be played out too.
    fn search(&self, now: &Pendulum, start: Start, timings: &[Timing], ahead: Option<&[Timing]>) -> Plan {
        let play = |timing: Timing, to_beat: f32| {
            let mut plan = self.play(now, start, timing);
            let mut next = Pendulum { center: plan.center, capture: plan.capture, ..*now };
            next.limbs[start.group].foot = plan.goal;
            let (landed, other) = (next.limbs[start.group], next.limbs[1 - start.group]);
            let between = nearest_on_segment(landed.foot, other.foot, plan.capture);
            let miss = ((plan.capture - between).abs() - landed.half).max(Vec2::ZERO).length() / self.leg;
            plan.cost += miss * if ahead.is_some() { MISS_COST } else { FINAL_MISS_COST };
            if let Some(ahead) = ahead.filter(|_| miss > 0.0 && plan.cost < to_beat) {
                let pressure = plan.capture.clamp(landed.foot - landed.half, landed.foot + landed.half);
                plan.cost += self
                    .search(
                        &next,
                        Start { group: 1 - start.group, from: other.foot, phase: 0.0, pressure, round: 0.0 },
                        ahead,
                        None,
                    )
                    .cost;
            }
            plan
        };
        timings[1..].iter().fold(play(timings[0], f32::MAX), |best, timing| {
            let plan = play(*timing, best.cost);
            if plan.cost < best.cost { plan } else { best }
        })
    }

    /// One step of a given duration.
    pub fn step(&self, now: &Pendulum, start: Start, duration: f32) -> Plan {
        self.play(now, start, self.timing(duration, start.phase))
    }

    fn play(&self, now: &Pendulum, start: Start, Timing { duration, growth }: Timing) -> Plan {
        let (own, other) = (now.limbs[start.group], now.limbs[1 - start.group]);
        // The pendulum is the sum of a part that grows, the capture point, and one that dies away.
        let capture = start.pressure + (now.capture - start.pressure) * growth;
        let fading = start.pressure + (2.0 * now.center - now.capture - start.pressure) / growth;
        let center = capture.midpoint(fading);

        let bias = (center - capture).normalize_or_zero() * UNDERSTEP + Vec2::X * own.side * OUTWARD_BIAS;
        // A foot on higher ground acts as one further out.
        let height = self.leg / (self.time * self.time * self.omega * self.omega);
        let uphill = (UPHILL_GAIN * self.gradient.dot(capture - other.foot) / height).clamp(-0.5, 0.5);
        let wanted = self.within_reach(own, center, capture - (capture - center) * uphill + bias * self.leg);
        // A foot that starts and ends at rest, on a cubic, needs an acceleration of 6 · distance / duration².
        let range = self.acceleration * duration * duration / 6.0;
        let goal = clear_of(own, other, start.from + (wanted - start.from).clamp_length_max(range), start.round);

        let length = goal.distance(start.from);
        let trail = (other.foot.distance(center + other.under_hip) / self.leg - TRAIL).max(0.0);
        let haste = (length + 0.25 * self.leg) / range;
        // The hips have to come down to where the foot can reach the ground, and can only fall.
        let (splay, left) = (goal.distance(center + own.under_hip) / self.leg, duration * (1.0 - start.phase));
        let drop = 0.5 * splay * splay * self.leg - self.gradient.dot(goal - other.foot);
        let late = ((drop - self.sinking.max(0.0) * duration) / self.leg
            - 0.5 * DROP * left * duration / (self.time * self.time))
            .max(0.0);
        let climb = self.gradient.dot(goal - start.from).max(0.0) / self.leg;
        let haste = haste + CLIMB_HASTE * climb * self.leg / range;
        let rise = self.gradient.dot(goal - other.foot) / self.leg;
        let crossed = (goal - other.foot).x * own.side < 0.0;
        let cost = LENGTH_COST * (length / self.leg) * (length / self.leg)
            + HASTE_COST * haste * haste
            + LEVEL_COST * rise * rise
            + LATE_COST * late * late
            + TRAIL_COST * trail * trail
            + if crossed { CROSSING_COST } else { 0.0 };
        Plan { group: start.group, duration, goal, center, capture, cost }
    }

    fn within_reach(&self, limb: Limb, center: Vec2, goal: Vec2) -> Vec2 {
        let (hip, offset) = (center + limb.under_hip, goal - center - limb.under_hip);
        let sideways = if offset.x * limb.side < 0.0 { REACH_ACROSS } else { REACH_OUTWARD };
        let reach = Vec2::new(sideways, if offset.y > 0.0 { REACH_FORWARD } else { REACH_BACKWARD }) * self.leg;
        hip + (offset / reach).clamp_length_max(1.0) * reach
    }
}

/// Moves a goal off the other foot: to its own side of that, or ahead of it or behind.
fn clear_of(own: Limb, other: Limb, goal: Vec2, round: f32) -> Vec2 {
    let (offset, room) = (goal - other.foot, (own.half + other.half) * Vec2::new(SIDE_CLEARANCE, CROSSING_CLEARANCE));
    let round = if round == 0.0 { offset.y.signum() } else { round };
    let (inside, overlap) = (room.x - offset.x * own.side, room.y - offset.y * round);
    if own.side == 0.0 || inside <= 0.0 || overlap <= 0.0 {
        goal
    } else if inside < overlap {
        goal + Vec2::X * own.side * inside
    } else {
        goal + Vec2::Y * round * overlap
    }
}
