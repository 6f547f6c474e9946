//! When to step to keep its balance, and when a step is over.

mod aim;
mod swing;
mod tidy;

use super::plan::{Limb, Pendulum, Plan, Planner, Start};
use super::polygon::{at_height, level};
use super::{Animated, Standing};
use crate::behavior::{Ground, Situation};
use crate::glam::{Quat, Vec2, Vec3};

/// It steps once the capture point is this far outside its feet, in sizes. Hips and arms take what is less.
const STEP_MARGIN: f32 = 0.039;
const CREATURE_STEP_MARGIN: f32 = 0.005;
/// On ground that is steeper than this for its legs a step is a risk, so it waits this much longer for each unit more.
const STEEP: f32 = 0.45;
const STEEP_MARGIN: f32 = 0.05;
/// It also steps when that point has been within this of their edge (in sizes) for this long (s).
const TEETERING: f32 = 0.007;
const PATIENCE: f32 = 0.67;
/// A leg swings this many times as hard as a straight one could: its knee folds, and the body goes the same way.
const SWING_EFFORT: f32 = 1.9;
/// No step takes fewer ticks than this.
const FEWEST_TICKS: f32 = 4.0;
/// How fast the duration and the goal of a step follow the plan, 1/s; and the phases after which each is left alone.
const REPLAN_RATE: f32 = 40.0;
const RETIMED: f32 = 0.5;
const COMMITTED: f32 = 0.95;
/// A foot that touches the ground after this phase has landed. One that has not by the second has found no ground.
const EARLIEST_LANDING: f32 = 0.66;
const LATEST_LANDING: f32 = 1.6;
/// To land early it has to be within this of its goal, and to land at all no higher than this; in lengths of the leg.
const NEAR_GOAL: f32 = 0.19;
const CAUGHT: f32 = 0.1;
/// What the planner is charged for standing on a leg that is fully hurt, and for stepping twice with one leg.
const HURT_COST: f32 = 0.6;
const REPEAT_COST: f32 = 0.92;
/// And for standing on a foot that is still in the air, for each length of the leg that it has to come down.
const AIRBORNE_COST: f32 = 13.0;
pub(super) use swing::{Path, Swing};

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Gait {
    pub swing: Option<Swing>,
    /// The group that is to be put back in its place, once the weight is off it.
    pub tidying: Option<usize>,
    last_group: Option<usize>,
    tidy_steps: u32,
    /// How the ground rose when the step began, in the body's axes.
    gradient: Vec2,
    /// For how long it has been shifting its weight, and for how much longer a stumble is put down to tidying, s.
    shifting: f32,
    aftermath: f32,
    /// For how long the capture point has been at the edge of the feet, s.
    teetering: f32,
}

/// The level plane in a body's own axes, about the point that has to be over its feet.
#[derive(Clone, Copy)]
struct View {
    origin: Vec3,
    heading: Quat,
}

impl View {
    fn direction(self, vector: Vec3) -> Vec2 {
        level(self.heading.conjugate() * vector)
    }

    fn point(self, point: Vec3) -> Vec2 {
        self.direction(point - self.origin)
    }

    fn world(self, point: Vec2) -> Vec3 {
        self.origin + self.heading * at_height(point, 0.0)
    }
}

/// What the gait decides from in one tick.
struct Walker<'a> {
    at: &'a Situation<'a>,
    now: &'a Standing<'a>,
    animated: &'a Animated,
    view: View,
    planner: Planner,
    pendulum: Pendulum,
}

impl Gait {
    pub fn ride(&mut self, ground: &Ground) {
        let Some(swing) = &mut self.swing else { return };
        let ends = swing.paths.iter_mut().flat_map(|path| [&mut path.from, &mut path.to.point]);
        ends.chain([&mut swing.from, &mut swing.goal]).for_each(|point| *point = ground.carry(*point));
    }

    pub fn is_swinging(&self, group: usize) -> bool {
        self.swing.as_ref().is_some_and(|swing| swing.group == group)
    }

    pub fn is_recovering(&self) -> bool {
        self.swing.as_ref().is_some_and(|swing| !swing.tidy)
    }

    /// Whether a step is well under way toward a drop.
    pub fn steps_into_void(&self) -> bool {
        self.swing.as_ref().is_some_and(|swing| swing.phase > COMMITTED && swing.paths.iter().all(|path| path.is_void))
    }

    /// Ends a step whose feet are down, and returns its group.
    pub fn land(&mut self, now: &Standing<'_>) -> Option<usize> {
        let is_down = |swing: &mut Swing| {
            // A toe that scuffs the ground on the way is no landing.
            let is_there =
                |path: &Path| path.to.point.distance(now.feet[path.leg].center) < NEAR_GOAL * now.leg_length();
            // Nor is a heel that catches the edge of the stair before.
            let is_on_stair = |path: &Path| path.to.height_of(now.feet[path.leg].pivot()) < CAUGHT * now.leg_length();
            let touches = |path: &Path| {
                now.feet[path.leg].touches() && (swing.phase >= 1.0 || is_there(path)) && is_on_stair(path)
            };
            swing.phase > LATEST_LANDING || (swing.phase > EARLIEST_LANDING && swing.paths.iter().all(touches))
        };
        self.last_group = Some(self.swing.take_if(is_down)?.group);
        self.last_group
    }

    /// Starts a step if one is needed, and aims the one that is under way.
    pub fn plan(&mut self, at: &Situation<'_>, now: &Standing<'_>, animated: &Animated, may_tidy: bool) {
        let mut walker = Walker::new(at, now, animated);
        if self.swing.is_none() {
            self.gradient = if now.support(None).distance(now.capture) > 0.0 { walker.gradient() } else { Vec2::ZERO };
        }
        walker.planner.gradient = self.gradient;
        self.aftermath = (self.aftermath - at.felt_dt()).max(0.0);
        self.shifting = if self.tidying.is_some() { self.shifting + at.felt_dt() } else { 0.0 };
        if self.swing.is_none() {
            self.swing = self.start(&walker, may_tidy);
        }
        if let Some(swing) = self.swing.as_mut().filter(|swing| swing.phase < COMMITTED) {
            walker.aim(swing);
        }
    }

    fn start(&mut self, walker: &Walker<'_>, may_tidy: bool) -> Option<Swing> {
        let (now, size) = (walker.now, walker.at.def.anatomy.size);
        let (support, margin) = (
            now.support(None),
            now.stance.pick(STEP_MARGIN, CREATURE_STEP_MARGIN) + STEEP_MARGIN * (walker.steepness() - STEEP).max(0.0),
        );
        let outward = (now.capture - level(now.middle(0).midpoint(now.middle(1)))).normalize_or_zero();
        let teeters = support.distance(now.capture + outward * TEETERING * size) > 0.0;
        self.teetering = if teeters { self.teetering + walker.at.felt_dt() } else { 0.0 };
        if support.distance(now.capture) > margin * size || self.teetering > PATIENCE {
            let [first, second] = [0, 1].map(|group| {
                let mut plan = walker.planner.best(&walker.pendulum, walker.start(group, now.middle(group), 0.0));
                let gap = now.legs(1 - group).map(|leg| now.feet[leg].gap()).fold(0.0, f32::max) / walker.planner.leg;
                plan.cost += AIRBORNE_COST * gap.min(0.5);
                plan.cost += HURT_COST * now.hurt[1 - group] + REPEAT_COST * f32::from(self.last_group == Some(group));
                plan
            });
            (self.tidying, self.teetering) = (None, 0.0);
            self.tidy_steps = if self.aftermath > 0.0 { self.tidy_steps } else { 0 };
            return Some(walker.lift(if second.cost < first.cost { second } else { first }, false));
        }
        if let Some(group) = walker.dragged().filter(|_| may_tidy) {
            self.tidying = None;
            return Some(walker.tidy_step(group, walker.home(group)));
        }
        self.start_tidying(walker, may_tidy)
    }
}

impl<'a> Walker<'a> {
    fn new(at: &'a Situation<'a>, now: &'a Standing<'a>, animated: &'a Animated) -> Self {
        let view = View { origin: now.plumb, heading: now.heading };
        let limb = |group: usize| {
            let leg = &now.stance.legs[now.legs(group).next().unwrap_or(0)];
            let is_single = now.stance.is_biped();
            let hip = view.point(now.mean(group, |leg| now.feet[leg].hip));
            Limb {
                foot: view.point(now.mean(group, |leg| now.feet[leg].borne())),
                half: level(leg.half) + if is_single { leg.sole.radius } else { 0.0 },
                under_hip: if is_single { hip + Vec2::Y * leg.half.z * 0.5 } else { Vec2::ZERO },
                side: if is_single { 1.0 - 2.0 * group as f32 } else { 0.0 },
            }
        };
        let leg = now.leg_length();
        let planner = Planner {
            omega: now.omega,
            leg,
            time: (leg / now.gravity).sqrt(),
            acceleration: SWING_EFFORT * now.foot_acceleration(at),
            gradient: Vec2::ZERO,
            sinking: -now.velocity.y,
            least_duration: FEWEST_TICKS * at.dt,
        };
        let capture = view.point(at_height(now.capture, 0.0));
        Self {
            at,
            now,
            animated,
            view,
            planner,
            pendulum: Pendulum { center: Vec2::ZERO, capture, limbs: [0, 1].map(limb) },
        }
    }

    fn start(&self, group: usize, from: Vec3, phase: f32) -> Start {
        let pressure = self.now.support(Some(1 - group)).nearest(self.now.capture);
        Start {
            group,
            from: self.view.point(from),
            phase,
            pressure: self.view.point(at_height(pressure, 0.0)),
            round: 0.0,
        }
    }

    /// How the ground rises the way that the body is going, over about a step.
    fn gradient(&self) -> Vec2 {
        let (direction, leg) = (self.pendulum.capture.normalize_or_zero(), &self.now.stance.legs[0]);
        let height = |direction: Vec2, lengths: f32, near: f32| {
            let point = self.view.world(direction * lengths * self.planner.leg).with_y(near);
            self.at.ground_for(leg, point).map_or(near, |ground| ground.point.y)
        };
        let (here, across) = (height(direction, 0.0, self.now.floor), direction.perp());
        let ahead = height(direction, 0.7, height(direction, 0.35, here)) - here;
        (direction * ahead + across * (height(across, 0.35, here) - height(across, -0.35, here)))
            / (0.7 * self.planner.leg)
    }

    /// How steep the ground is the way that the body is going, for legs of this length; from 0.
    fn steepness(&self) -> f32 {
        self.planner.gradient.dot(self.pendulum.capture.normalize_or_zero()).abs() * self.at.def.anatomy.size
            / self.planner.leg
    }

    fn lift(&self, plan: Plan, tidy: bool) -> Swing {
        let path = |leg: usize| Path { leg, from: self.now.feet[leg].center, ..Path::default() };
        Swing {
            group: plan.group,
            duration: plan.duration,
            tidy,
            from: self.now.middle(plan.group),
            paths: self.now.legs(plan.group).map(path).collect(),
            ..Swing::default()
        }
    }
}
