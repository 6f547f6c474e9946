//! The arms of a body that staggers on its own feet: flung against the fall, and put out to a wall.

use std::f32::consts::TAU;

use sinew_rig::math;

use super::{Figure, Ramp, Situation, ease};
use crate::glam::{Vec3, vec3};

/// The arms start to leave their animation at the first speed, and have left it at the second, m/s.
const FLING_FROM: f32 = 0.35;
const FLING_FULL: f32 = 1.3;
/// How fast they follow that when it grows and when it dies away, and how fast they follow its direction, 1/s.
const FLING_RATE: f32 = 14.0;
const CALMING_RATE: f32 = 3.0;
const TURNING_RATE: f32 = 8.0;
/// What is left of that when it is over.
const CALM: f32 = 0.005;
/// Directions from the shoulder, in the chest's axes (out to the arm's side, up, front): in a stagger forward, in one
/// backward, in one to the arm's own side, and in one away from that.
const FORWARD: Vec3 = vec3(0.75, -0.55, 0.15);
const BACKWARD: Vec3 = vec3(0.6, -0.2, 0.7);
const LEADING: Vec3 = vec3(0.6, -0.7, 0.35);
const TRAILING: Vec3 = vec3(0.9, 0.05, 0.3);
const ELBOW: Vec3 = vec3(0.2, -0.8, -0.7);
/// In lengths of the arm.
const REACH: f32 = 0.86;
/// The hands circle the way that the body is tipping, so often in a second and at this radius beside those directions.
const CIRCLE_RATE: f32 = 1.5;
const CIRCLE_RADIUS: f32 = 0.45;
/// One arm is this far behind the other in the circle, rad.
const CIRCLE_LAG: f32 = 1.9;
/// A wall is reacted to if it will be within the arms' reach in this time, s, and its normal has less Y than this.
const WALL_FORESIGHT: f32 = 0.45;
const WALL: f32 = 0.5;
const BRACING: Ramp = Ramp { on: 0.12, off: 0.5 };
/// Where a hand goes on a wall, from straight ahead of its shoulder and in lengths of the arm: outward, and down.
const WALL_SPREAD: f32 = 0.15;
const WALL_DROP: f32 = 0.1;
const WALL_ELBOW: Vec3 = vec3(0.6, -1.0, -0.2);

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Reeling {
    /// How far the arms are flung, and how far they are put out to a wall, 0 to 1.
    fling: f32,
    brace: f32,
    /// The level direction of the stagger, in world space.
    direction: Vec3,
    /// Where the hands are in their circles, rad.
    phase: f32,
    /// A point of the wall and its normal, in world space.
    wall: Option<(Vec3, Vec3)>,
}

impl Reeling {
    /// Poses the free arms of a figure that is where the body is. `velocity` is that of the stagger, m/s.
    pub fn pose(&mut self, figure: &mut Figure<'_>, at: &Situation<'_>, velocity: Vec3) {
        let (anatomy, dt) = (&at.def.anatomy, at.felt_dt());
        let velocity = if at.settings.reflexes.brace { velocity } else { Vec3::ZERO };
        let wanted = ease((velocity.length() / anatomy.pace - FLING_FROM) / (FLING_FULL - FLING_FROM));
        self.fling +=
            (wanted - self.fling) * (if wanted > self.fling { FLING_RATE } else { CALMING_RATE } * dt).min(1.0);
        if wanted == 0.0 && self.fling < CALM {
            self.fling = 0.0;
        } else if wanted > 0.0 {
            let follow = if self.direction == Vec3::ZERO { 1.0 } else { (TURNING_RATE * dt).min(1.0) };
            self.direction = self.direction.lerp(velocity.normalize(), follow);
        }
        self.phase = (self.phase + TAU * CIRCLE_RATE * dt * self.fling.sqrt()) % TAU;
        self.watch_for_wall(figure, at, velocity);

        let axes = figure.axes(anatomy.chest);
        let going = axes.conjugate() * self.direction;
        for arm in anatomy.arms.into_iter().flatten().filter(|arm| at.is_free(*arm)) {
            let side = arm.side.sign();
            let on_side = |direction: Vec3| axes * direction.with_x(direction.x * side);
            let part = |amount: f32, direction: Vec3| direction * amount.max(0.0) * amount;
            let base = part(going.z, FORWARD)
                + part(-going.z, BACKWARD)
                + part(going.x * side, LEADING)
                + part(-going.x * side, TRAILING);
            let (sin, cos) = math::sin_cos(self.phase + if side > 0.0 { 0.0 } else { CIRCLE_LAG });
            let circle = vec3(0.0, sin * (0.4 + 0.6 * going.z.abs()), -cos * going.z) * CIRCLE_RADIUS * self.fling;
            let goal = figure.at(arm.upper) + on_side((base + circle).normalize_or(LEADING)) * REACH * arm.length;
            figure.reach(arm, goal, Some(on_side(ELBOW)), self.fling);

            let Some((point, normal)) = self.wall else { continue };
            // An arm reaches a wall in front or on its own side, and none behind its back.
            let reachable = ease(
                1.5 - 2.0 * normal.dot(on_side(vec3(0.7, 0.0, 0.7))) - 1.0 + (-normal.dot(on_side(Vec3::Z))).max(0.0),
            );
            let shoulder = figure.at(arm.upper) + (on_side(Vec3::X) * WALL_SPREAD - Vec3::Y * WALL_DROP) * arm.length;
            let distance = (shoulder - point).dot(normal).clamp(0.0, REACH * arm.length);
            figure.reach(arm, shoulder - normal * distance, Some(on_side(WALL_ELBOW)), ease(self.brace) * reachable);
        }
    }

    fn watch_for_wall(&mut self, figure: &Figure<'_>, at: &Situation<'_>, velocity: Vec3) {
        let anatomy = &at.def.anatomy;
        let reach = anatomy.arms.iter().flatten().fold(0.0, |longest: f32, arm| longest.max(arm.length));
        let (direction, speed) = velocity.normalize_and_length();
        let range = reach + speed * WALL_FORESIGHT * anatomy.pace;
        let wall = || at.world.cast_ray(figure.center(anatomy.chest), direction, range, at.filter(at.solid()));
        let wall = (speed > FLING_FROM * anatomy.pace).then(wall).flatten().filter(|hit| hit.normal.y.abs() < WALL);
        BRACING.advance(&mut self.brace, wall.is_some(), at.felt_dt());
        let before = self.wall.filter(|_| self.brace > 0.0).map(|(point, normal)| (at.ground.carry(point), normal));
        self.wall = wall.map(|hit| (hit.point, hit.normal)).or(before);
    }
}
