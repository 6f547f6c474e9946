//! Aims a strike: bends the root's travel and heading, and the body's pitch, so that it passes through its mark.
//!
//! In each tick of the wind-up, where the strike would land is worked out afresh, and a part of the error is taken out, so
//! that none is left when it lands. The mark stops following its target shortly before that, so a dodge can beat it.

use super::Fighter;
use crate::Attack;
use crate::kind::{Bend, Solution, Strike, mark};
use crate::math::{easing, heading, level, placement, smoothstep, wrap};
use sinew_combat::Phase;
use sinew_rig::glam::{FloatExt, Vec3};
use sinew_rig::{Placement, Threat, Transform};
use sinew_traces::GuardVolume;

/// The mark stops following its target this many seconds of the clip before the strike's moment.
const COMMIT: f32 = 0.14;
/// Strikes whose moments are within this many seconds of each other are aimed as one.
const TOGETHER: f32 = 0.12;
/// A mark that is this many metres beyond a man's reach is only turned to, and one this many radians beyond his turn is ignored.
const HOPELESS_DISTANCE: f32 = 1.5;
const HOPELESS_ANGLE: f32 = 0.8;
/// At close range a weapon strikes with a part nearer its grip, down to this fraction of its length, to save this
/// fraction of the retreat.
const NEAREST_ALONG: f32 = 0.45;
const CHOKE: f32 = 0.5;
/// How quickly the bend dies away after a strike, per second of the clip.
const UNBEND_RATE: f32 = 7.0;
/// How many seconds ahead a man sees a blow coming, and the radius of the space that he guards, in metres.
const FORESIGHT: f32 = 0.45;
const GUARDED: f32 = 0.55;

/// What a strike is aimed at.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    /// The index of the target's body, if it is a fighter.
    pub body: Option<usize>,
    /// In world space.
    pub point: Vec3,
}

/// The aiming of one strike.
#[derive(Clone, Copy, Debug)]
struct Plan {
    /// Which swing of the rules, and which of its strikes.
    key: (u32, usize),
    mark: Mark,
    /// The fraction of the way along the striker that is aimed.
    along: f32,
    /// When aiming began, in seconds of the clip.
    since: f32,
    /// What is left of the limits, in metres and radians.
    lunge: f32,
    retreat: f32,
    turn: f32,
}

#[derive(Clone, Debug, Default)]
pub struct AimState {
    plan: Option<Plan>,
    pub bend: Bend,
}

/// What aiming adds to the root's motion in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Warp {
    /// In world space.
    pub shift: Vec3,
    /// In radians.
    pub turn: f32,
}

impl AimState {
    pub fn is_aiming(&self) -> bool {
        self.plan.is_some()
    }

    pub fn mark(&self) -> Option<Vec3> {
        self.plan.map(|plan| plan.mark.point)
    }

    pub fn carry(&mut self, motion: Placement) {
        self.plan.iter_mut().for_each(|plan| plan.mark.point = motion * plan.mark.point);
    }
}

/// The strike that is being aimed or is landing at `time` seconds of the clip, and its index.
fn current_strike(attack: &Attack, time: f32) -> Option<(usize, &Strike)> {
    let strikes: &[Strike] = &attack.strikes;
    let leads = |index: usize| index == 0 || (strikes[index].moment - strikes[index - 1].moment).abs() > TOGETHER;
    let last: usize = (0..strikes.len()).rfind(|&index| leads(index))?;
    let closes: f32 = strikes.iter().map(|strike| strike.window.to).fold(0.0, f32::max);
    let until = |index: usize| if index == last { closes } else { strikes[index].moment };
    (0..strikes.len()).find(|&index| leads(index) && time < until(index)).map(|index| (index, &strikes[index]))
}

impl Fighter {
    fn strike_in_progress(&self) -> Option<(&Attack, usize, &Strike)> {
        let attack: &Attack = self.attack().filter(|_| self.rules.phase().is_move())?;
        current_strike(attack, self.rules.clock_at(0.0)).map(|(index, strike)| (attack, index, strike))
    }

    /// Where on `target` its present strike is aimed. The part that is first chosen is kept.
    pub(crate) fn mark_on(&self, target: &Fighter) -> Option<Mark> {
        let (_, index, strike) = self.strike_in_progress()?;
        let chosen =
            self.aim.plan.filter(|plan| plan.key == (self.rules.swing(), index)).and_then(|plan| plan.mark.body);
        let body: usize = chosen.or_else(|| Some(self.marks_on(target).choose(strike)?.body))?;
        Some(Mark { body: Some(body), point: mark(&target.hurt_shape(body)?, self.position()) })
    }

    /// Advances the aim through this tick, before the root has moved.
    pub(super) fn update_aim(&mut self, dt: f32) -> Warp {
        let aimed = self.strike_in_progress().and_then(|(attack, index, strike)| {
            let key: (u32, usize) = (self.rules.swing(), index);
            let plan: Plan = self.aim.plan.filter(|plan| plan.key == key).or_else(|| self.plan(attack, strike, key))?;
            Some(self.follow(plan, attack, strike))
        });
        let relaxed: Bend = Bend { forward: self.aim.bend.forward, ..Bend::default() };
        let is_spent: bool =
            self.aim.bend.legs.into_iter().chain([self.aim.bend.upper_body]).all(|amount| amount.abs() < 1e-3);
        let unbent: Bend =
            if is_spent { relaxed } else { self.aim.bend.lerp(relaxed, easing(UNBEND_RATE / self.body().pace, dt)) };
        (self.aim.plan, self.aim.bend) = aimed.map_or((None, unbent), |(plan, bend, _)| (Some(plan), bend));
        aimed.map_or_else(Warp::default, |(.., warp)| warp)
    }

    /// The root at the strike's moment from the root now, by the clip's own motion.
    fn own_travel(&self, attack: &Attack, strike: &Strike) -> Transform {
        attack.root_at(self.rules.clock_at(0.0)).inverse() * strike.root
    }

    fn plan(&self, attack: &Attack, strike: &Strike, key: (u32, usize)) -> Option<Plan> {
        let (mark, since, size) = (self.senses.mark?, self.rules.clock_at(0.0), self.body().size);
        let (limits, own) = (&self.kind.0.stats.aim, self.own_travel(attack, strike));
        let to_mark: Vec3 = self.motion.root.inverse_transform_point(mark.point);
        let (along, solution) = strike.best_along(to_mark.y);
        let gap: f32 = level(to_mark).length() - level(own.transform_point(solution.point)).length();
        if since >= strike.aimed_by() || heading(to_mark).abs() > limits.turn + HOPELESS_ANGLE {
            return None;
        }
        let (span, own_step) = (strike.span_length(solution.bend), own.translation.dot(strike.forward).max(0.0));
        let choke: f32 = if span > 0.1 * size { CHOKE * (gap + own_step).min(0.0) / span } else { 0.0 };
        Some(Plan {
            key,
            mark,
            along: if along < 1.0 { (along + choke).max(NEAREST_ALONG) } else { along },
            since,
            lunge: if gap > strike.lunge + HOPELESS_DISTANCE * size { 0.0 } else { strike.lunge },
            retreat: limits.retreat * size + own_step,
            turn: limits.turn,
        })
    }

    fn follow(&self, mut plan: Plan, attack: &Attack, strike: &Strike) -> (Plan, Bend, Warp) {
        let (before, now) = (self.rules.clock_at(0.0), self.rules.clock());
        if let Some(mark) = self.senses.mark.filter(|_| before < strike.moment - COMMIT) {
            plan.mark = mark;
        }
        let [done, due] = [before, now].map(|time| smoothstep(plan.since, strike.aimed_by(), time));
        if done >= 1.0 {
            return (plan, self.aim.bend, Warp::default());
        }
        let fraction: f32 = (due - done) / (1.0 - done);
        let (root, own) = (self.motion.root, self.own_travel(attack, strike));
        let to_mark: Vec3 = root.inverse_transform_point(plan.mark.point);
        let height: f32 = to_mark.y - self.footwork.pelvis_offset();
        let gap = |solution: Solution| level(to_mark).length() - level(own.transform_point(solution.point)).length();
        let mut solution: Solution = strike.solve(plan.along, height);
        // What it cannot make up by retreating, it makes up by striking nearer the grip.
        let (excess, span) = (gap(solution) + plan.retreat, strike.span_length(solution.bend));
        if excess < 0.0 && span > 0.1 * self.body().size {
            plan.along = (plan.along + excess / span).max(0.1);
            solution = strike.solve(plan.along, height);
        }
        let advance: f32 = gap(solution).clamp(-plan.retreat, plan.lunge);
        let way: Vec3 = level(to_mark).normalize_or(Vec3::Z);
        let turn: f32 =
            wrap(heading(way) - heading(own.transform_point(solution.point))).clamp(-plan.turn, plan.turn) * fraction;
        plan.lunge -= advance * fraction;
        plan.retreat += advance * fraction;
        plan.turn -= turn.abs();
        let bend: Bend = self.aim.bend.lerp(Bend::new(strike.window.limb, strike.forward, solution.bend), fraction);
        (
            plan,
            Bend { forward: strike.forward.lerp(bend.forward, f32::from(plan.key.1 > 0)), ..bend },
            Warp { shift: root.rotation * way * advance * fraction, turn },
        )
    }

    /// The space that it can guard.
    pub(crate) fn guard_volume(&self) -> GuardVolume {
        GuardVolume::sphere(self.chest(), GUARDED * self.body().size)
    }

    /// Where its coming strike will enter the space that `defender` guards.
    pub(crate) fn threat_to(&self, defender: &Fighter) -> Option<Threat> {
        let attack: &Attack = self.attack().filter(|_| matches!(self.rules.phase(), Phase::WindUp | Phase::Active))?;
        let (clock, rate) = (self.rules.clock_at(0.0), self.rules.rate());
        let strike: &Strike = attack.strikes.iter().find(|strike| strike.window.to > clock)?;
        let [from, to] = [strike.window.from, strike.window.to].map(|time| ((time - clock) / rate).max(0.0));
        if from > FORESIGHT * defender.body().pace {
            return None;
        }
        // The clip's own path, moved so that it passes through the mark.
        let (striker, start) =
            (self.arms().hands.striker(strike.window.limb), self.motion.root * attack.root_at(clock).inverse());
        let aimed = |along: f32| {
            (start * strike.path_at(strike.moment)).transform_point(striker.span[0].lerp(striker.span[1], along))
        };
        let offset: Vec3 = self.aim.plan.map_or(Vec3::ZERO, |plan| plan.mark.point - aimed(plan.along));
        let path = |time: f32| {
            placement(Transform::from_translation(offset) * start * strike.path_at(clock.lerp(clock + rate, time)))
        };
        defender.guard_volume().predict_swing(&striker.weapon, path, from..to).ok()?
    }
}
