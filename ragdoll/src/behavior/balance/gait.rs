//! When to step, and the path of a foot through the air.

use std::f32::consts::PI;

use sinew_rig::math;
use smallvec::SmallVec;

use super::feet::{Foot, Surface};
use super::plan::{Limb, Pendulum, Plan, Planner, Start};
use super::polygon::{at_height, level, nearest_on_segment};
use super::standing::tilt_through;
use super::{Animated, Standing};
use crate::behavior::{Ground, Situation, ease, flat};
use crate::def::MAX_LEGS;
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
/// A foot has come over its goal at this phase.
const ARRIVAL: f32 = 0.95;
/// Going up a stair, it sets out only at the first phase, and is up at the second. Going down, it starts at the third.
const CLIMBING_WAIT: f32 = 0.15;
const CLIMBED: f32 = 0.48;
const DESCENDS: f32 = 0.21;
/// A rise counts as a stair from this on, in lengths of the leg.
const LEAST_STAIR: f32 = 0.15;
/// How high a foot is lifted, in lengths of the leg: at the least, and for each length that it goes, up to one.
const LEAST_LIFT: f32 = 0.084;
const LIFT_PER_LENGTH: f32 = 0.092;
/// A late foot goes on down by this many lengths of the leg for each whole step that it is late.
const DESCENT: f32 = 0.7;
/// A foot that is this far from its place in the animation (as a fraction of the leg and half the stance), or turned by
/// this (rad), is put back there.
const UNTIDY: f32 = 0.11;
const UNTIDY_TURN: f32 = 0.6;
/// Such a step starts once the capture point is this near the other feet, in sizes, and is this slow, 0 to 1.
const WEIGHT_SHIFTED: f32 = 0.034;
const TIDY_SLOWNESS: f32 = 0.9;
/// A foot that slides this fast (m/s), beyond so many times the other's speed, is lifted at once if the capture point is
/// this near the other, in sizes.
const DRAGGING: f32 = 0.5;
const DRAGGING_RATIO: f32 = 3.0;
const DRAGGING_REACH: f32 = 0.12;
/// It gives up tidying after so many steps, as on rubble it must, or if its weight will not shift in this time, s.
const MOST_TIDY_STEPS: u32 = 3;
const LONGEST_SHIFT: f32 = 1.0;
/// A step to save itself that comes within this time of a tidying one is the fault of that, and earns no more of them, s.
const TIDY_AFTERMATH: f32 = 1.2;
/// A creature leaves its feet where they are on ground that tilts by more than this, rad.
const TIDY_TILT: f32 = 0.3;
/// A foothold that is further than this from the plane under the other foot is on another stair, in lengths of the leg.
const SAME_STAIR: f32 = 0.06;
/// After this phase a step that crosses keeps to its way round the other foot.
const CROSSING_CHOSEN: f32 = 0.15;
/// A foot passes the other at this many times the width of the two, and crosses it at this many times their length.
const PASSING_CLEARANCE: f32 = 1.75;
const PASSING_LENGTH: f32 = 1.2;
/// A foot is put no higher and no lower than this from the other, in lengths of the leg, if a step of one of these
/// fractions of the length allows that.
const MOST_CLIMB: f32 = 0.51;
const MOST_DESCENT: f32 = 0.27;
const SHORTER: [f32; 2] = [0.75, 0.5];
/// Faster than this (m/s), it may go this far down: one stair at a time would never stop it.
const RUNNING: f32 = 1.0;
const RUNNING_DESCENT: f32 = 0.42;
/// The middle of a sole is kept this many times half its length from a wall.
const WALL_CLEARANCE: f32 = 1.5;
/// What the planner is charged for standing on a leg that is fully hurt, and for stepping twice with one leg.
const HURT_COST: f32 = 0.6;
const REPEAT_COST: f32 = 0.92;
/// And for standing on a foot that is still in the air, for each length of the leg that it has to come down.
const AIRBORNE_COST: f32 = 13.0;
/// A step off a fully hurt leg takes this fraction of its time: a limp.
const HURT_DURATION: f32 = 0.7;

/// One foot's way through the air, in world space.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Path {
    pub leg: usize,
    pub from: Vec3,
    pub to: Surface,
    /// Whether there is no ground there.
    pub is_void: bool,
    /// How far it is lifted, and bowed round the other foot, in the middle, m.
    bow: Vec3,
}

impl Path {
    /// Where the middle of the sole is at a phase, which may be over 1. `leg` is the leg's length.
    pub fn at(&self, phase: f32, leg: f32) -> Vec3 {
        let (way, within) = (self.to.point - self.from, phase.clamp(0.0, 1.0));
        // It goes up a stair before it goes forward, and down one after.
        let climbed = if way.y > 0.0 { ease(within / CLIMBED) } else { ease((within - DESCENDS) / (1.0 - DESCENDS)) };
        let wait = CLIMBING_WAIT * (way.y / (LEAST_STAIR * leg)).clamp(0.0, 1.0);
        let arc = math::sin(PI * within);
        self.from + flat(way) * ease((within - wait) / (ARRIVAL - wait)) + Vec3::Y * way.y * climbed + self.bow * arc
            - Vec3::Y * (DESCENT * leg * (phase - 1.0).max(0.0))
    }
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Swing {
    pub group: usize,
    /// 0 at lift-off, and 1 at the planned landing.
    pub phase: f32,
    pub duration: f32,
    /// Whether it is only to tidy the stance.
    pub tidy: bool,
    /// In world space: the middle of the feet where they left and where they will land, and how far the body goes first.
    from: Vec3,
    pub goal: Vec3,
    pub travel: Vec3,
    /// 1 once it has set out to cross in front of the other foot, and -1 behind.
    round: f32,
    pub paths: SmallVec<[Path; MAX_LEGS / 2]>,
}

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

    /// Shifts the weight off a foot that is out of place, and then lifts it.
    fn start_tidying(&mut self, walker: &Walker<'_>, may_tidy: bool) -> Option<Swing> {
        let (now, size) = (walker.now, walker.at.def.anatomy.size);
        let is_planted =
            now.feet.iter().all(|foot| foot.touches()) || self.last_group.is_some() || self.tidying.is_some();
        if !(may_tidy && is_planted && self.tidy_steps < MOST_TIDY_STEPS && walker.is_untidy()) {
            (self.tidying, self.last_group) = (None, None);
            return None;
        }
        let away = |group: usize| now.support(Some(group)).distance(now.capture);
        let turned = |group: usize| walker.turn(group) > UNTIDY_TURN;
        let farther = usize::from(if turned(0) == turned(1) { away(1) > away(0) } else { turned(1) });
        let group = self.tidying.unwrap_or(farther);
        let Some(home) = walker.tidy_place(group).filter(|_| self.shifting < LONGEST_SHIFT) else {
            (self.tidying, self.last_group, self.tidy_steps) = (None, None, MOST_TIDY_STEPS);
            return None;
        };
        self.tidying = Some(group);
        // It may tip toward where the foot is going, which will catch it, and no other way.
        let inward = (level(now.middle(1 - group)) - level(home)).normalize_or_zero() * WEIGHT_SHIFTED * size;
        if [now.capture, now.capture + inward].iter().all(|point| now.support(Some(1 - group)).distance(*point) > 0.0) {
            return None;
        }
        (self.tidying, self.tidy_steps, self.aftermath) = (None, self.tidy_steps + 1, TIDY_AFTERMATH);
        Some(walker.tidy_step(group, home))
    }

    /// Has it tidy its stance again, if it had given up.
    pub fn retry_tidying(&mut self) {
        self.tidy_steps = 0;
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

    /// Where the middle of a group belongs, beside the other as that stands.
    fn home(&self, group: usize) -> Vec3 {
        let home = |group: usize| self.now.mean(group, |leg| self.animated.homes[leg]);
        self.now.middle(1 - group) + home(group) - home(1 - group)
    }

    /// Where a group can be put to tidy the stance: at home, or where a stair is too short for that, level with the other
    /// foot. `None` if neither is on that foot's stair, or it is there already.
    fn tidy_place(&self, group: usize) -> Option<Vec3> {
        let (now, home) = (self.now, self.home(group));
        if !now.stance.is_biped() {
            return (tilt_through(now.feet.iter().map(Foot::place)).length() < TIDY_TILT).then_some(home);
        }
        let (other, leg, heading) = (&now.feet[1 - group], &now.stance.legs[group], self.animated.headings[group]);
        let beside = other.place() + (home - other.place()).project_onto_normalized(now.heading * Vec3::X);
        let is_on_stair = |hold: &Surface| {
            other.ground.is_some_and(|own| own.height_of(hold.point).abs() < SAME_STAIR * self.planner.leg)
        };
        let hold =
            [home, beside].into_iter().filter_map(|place| self.at.foothold(leg, place, heading)).find(is_on_stair)?;
        let is_there = hold.point.distance(now.feet[group].place()) < UNTIDY * self.planner.leg;
        (!is_there || self.turn(group) > UNTIDY_TURN).then_some(hold.point)
    }

    /// The furthest that a foot of a group is turned from its animation, rad.
    fn turn(&self, group: usize) -> f32 {
        let turn = |leg: usize| self.now.feet[leg].heading().angle_between(self.animated.headings[leg]);
        if self.now.stance.is_biped() { self.now.legs(group).map(turn).sum() } else { 0.0 }
    }

    fn is_untidy(&self) -> bool {
        let (feet, homes) = (&self.now.feet, &self.animated.homes);
        let astray = |leg: usize| flat(feet[leg].center - homes[leg] - (feet[0].center - homes[0])).length();
        (1..feet.len()).any(|leg| astray(leg) > UNTIDY * (self.planner.leg + 0.5 * homes[leg].distance(homes[0])))
            || self.turn(0).max(self.turn(1)) > UNTIDY_TURN
    }

    /// A biped's foot that bears no weight, and is being pulled along the ground while the other stays.
    fn dragged(&self) -> Option<usize> {
        let (at, now) = (self.at, self.now);
        let slip =
            |leg: usize| flat(at.velocity_over_ground(now.stance.legs[leg].foot, now.feet[leg].pivot())).length();
        let is_dragged = |leg: &usize| {
            now.feet[*leg].touches()
                && slip(*leg) > DRAGGING * at.def.anatomy.pace + DRAGGING_RATIO * slip(1 - leg)
                && now.feet[1 - leg].touches()
                && now.support(Some(1 - leg)).distance(now.capture) < DRAGGING_REACH * at.def.anatomy.size
        };
        (0..2).filter(|_| now.stance.is_biped()).find(is_dragged)
    }

    fn tidy_step(&self, group: usize, place: Vec3) -> Swing {
        let start = self.start(group, self.now.middle(group), 0.0);
        let plan = self.planner.step(&self.pendulum, start, self.planner.duration(TIDY_SLOWNESS));
        Swing { goal: place.with_y(self.view.origin.y), ..self.lift(plan, true) }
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

    /// Plans the rest of a step anew, and finds its footholds.
    fn aim(&self, swing: &mut Swing) {
        let (now, start) = (self.now, Start { round: swing.round, ..self.start(swing.group, swing.from, swing.phase) });
        let follow = if swing.phase == 0.0 { 1.0 } else { (REPLAN_RATE * self.at.felt_dt()).min(1.0) };
        if !swing.tidy && swing.phase < RETIMED {
            let limp = 1.0 - (1.0 - HURT_DURATION) * now.hurt[1 - swing.group];
            let duration = (self.planner.best(&self.pendulum, start).duration * limp).max(self.planner.duration(0.0));
            swing.duration += (duration - swing.duration).min(0.0) * follow;
        }
        let plan = self.planner.step(&self.pendulum, start, swing.duration);
        let (home, other) = (self.view.point(swing.goal), self.pendulum.limbs[1 - swing.group]);
        let caught = (plan.capture - nearest_on_segment(other.foot, home, plan.capture)).abs().cmple(other.half).all();
        swing.tidy &= caught || plan.capture.distance(start.pressure) < STEP_MARGIN * self.at.def.anatomy.size;
        swing.goal =
            swing.goal.lerp(self.short_of_wall(self.view.world(if swing.tidy { home } else { plan.goal })), follow);
        let landing = self.view.point(swing.goal) - other.foot;
        if swing.round == 0.0 && swing.phase > CROSSING_CHOSEN && landing.x * other.side > 0.0 {
            swing.round = landing.y.signum();
        }
        swing.travel = self.view.world(plan.center) - self.view.origin;

        let (standing, middle) = (now.middle(1 - swing.group), now.mean(swing.group, |leg| self.animated.homes[leg]));
        for path in &mut swing.paths {
            let (wanted, near) = (
                swing.goal + self.animated.homes[path.leg] - middle,
                if now.stance.is_biped() { standing } else { path.from },
            );
            let foothold = self.foothold(path.leg, near, wanted);
            path.is_void = foothold.is_none();
            path.to = foothold.unwrap_or(Surface { point: wanted.with_y(near.y), normal: Vec3::Y });
            path.bow = Vec3::Y * self.lift_for(path) + self.detour(swing.group, path);
        }
    }

    /// The foothold near `wanted` for a body that stands at `near`. If that is too far up or down, one short of it.
    fn foothold(&self, index: usize, near: Vec3, wanted: Vec3) -> Option<Surface> {
        let (leg, length) = (&self.now.stance.legs[index], self.planner.leg);
        let stair = self.at.stair(leg);
        let try_at = |fraction: f32| {
            // From the stair half way there, it can see one further.
            let wanted = self.view.origin.lerp(wanted, fraction).with_y(near.y);
            let halfway = self.at.ground_for(leg, near.midpoint(wanted)).map_or(near.y, |ground| ground.point.y);
            self.at.foothold(leg, wanted.with_y(halfway), self.animated.headings[index])
        };
        let is_running = flat(self.now.velocity).length() > RUNNING * self.at.def.anatomy.pace;
        let descent = if is_running { RUNNING_DESCENT } else { MOST_DESCENT };
        let is_within = |hold: &Surface| {
            (-(descent * length).max(stair)..(MOST_CLIMB * length).max(stair)).contains(&(hold.point.y - near.y))
        };
        let first = try_at(1.0)?;
        Some(std::iter::once(first).chain(SHORTER.into_iter().filter_map(try_at)).find(is_within).unwrap_or(first))
    }

    /// Keeps a goal, at the height of the centre of mass, on this side of what is as tall as that.
    fn short_of_wall(&self, goal: Vec3) -> Vec3 {
        let (direction, distance) = (goal - self.view.origin).normalize_and_length();
        let room = WALL_CLEARANCE * self.pendulum.limbs[0].half.max_element();
        let wall =
            self.at.world.cast_ray(self.view.origin, direction, distance + room, self.at.filter(self.at.solid()));
        let wall = wall.filter(|wall| wall.distance > 0.0);
        wall.map_or(goal, |wall| goal + flat(wall.normal) * (room - (goal - wall.point).dot(wall.normal)).max(0.0))
    }

    /// How high a foot is lifted: more for a long step, and over what it can step on along the way.
    fn lift_for(&self, path: &Path) -> f32 {
        let (leg, way) = (&self.now.stance.legs[path.leg], path.to.point - path.from);
        let top = path.from.y.max(path.to.point.y);
        let ground = self.at.ground_for(leg, path.from.midpoint(path.to.point).with_y(top));
        let obstacle = ground.map_or(0.0, |ground| (ground.point.y - top).max(0.0));
        LEAST_LIFT * leg.reach + LIFT_PER_LENGTH * flat(way).length().min(leg.reach) + obstacle
    }

    /// How far a foot swerves to get round the other leg.
    fn detour(&self, group: usize, path: &Path) -> Vec3 {
        let (own, other) = (self.pendulum.limbs[group], self.pendulum.limbs[1 - group]);
        let [from, to] = [path.from, path.to.point].map(|end| self.view.point(end));
        let nearest = nearest_on_segment(from, to, other.foot);
        let passes = nearest.distance(from).min(nearest.distance(to)) / own.half.x;
        // It winds round the other foot by its own side, since the legs would lock on the far one.
        let bearing = |end: Vec2| math::atan2((end - other.foot).y, (end - other.foot).x * own.side);
        let (sin, cos) = math::sin_cos(bearing(from).midpoint(bearing(to)));
        let away = Vec2::new(cos * own.side, sin);
        let room = (away * (own.half + other.half) * Vec2::new(PASSING_CLEARANCE, PASSING_LENGTH)).length();
        let lacking = (room - (nearest - other.foot).dot(away)).clamp(0.0, 2.0 * room) * own.side.abs();
        self.view.heading * at_height(away * lacking * passes.min(1.0), 0.0)
    }
}
