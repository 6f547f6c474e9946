//! Aims a step: where its feet come down, and how they get round what is in their way.

use super::{Path, REPLAN_RATE, RETIMED, STEP_MARGIN, Swing, Walker};
use crate::behavior::balance::feet::Surface;
use crate::behavior::balance::plan::Start;
use crate::behavior::balance::polygon::{at_height, nearest_on_segment};
use crate::behavior::flat;
use crate::glam::{Vec2, Vec3};
use sinew_rig::math;

/// How high a foot is lifted, in lengths of the leg: at the least, and for each length that it goes, up to one.
const LEAST_LIFT: f32 = 0.084;
const LIFT_PER_LENGTH: f32 = 0.092;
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
/// A step off a fully hurt leg takes this fraction of its time: a limp.
const HURT_DURATION: f32 = 0.7;

impl Walker<'_> {
    /// Plans the rest of a step anew, and finds its footholds.
    pub(super) fn aim(&self, swing: &mut Swing) {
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
    pub(super) fn foothold(&self, index: usize, near: Vec3, wanted: Vec3) -> Option<Surface> {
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
