//! Planted feet under any animation: a foot that touches the ground does not move, and one that must move is lifted.
//!
//! `sinew-ik` locks the feet and fits them to the ground. This decides when. When the animation, a turn or a lunge has
//! left a locked foot behind, that foot takes a step, and the other waits for it if it can.

use super::surroundings::Nearby;
use crate::kind::{Body, Frames};
use crate::math::level;
use sinew_ik::{FeetState, Ray};
use sinew_ragdoll::host::{Filter, Host};
use sinew_rig::glam::Vec3;
use sinew_rig::{Pose, Side, Transform, math};
use std::f32::consts::PI;

/// An animated sole comes down below the first height and lifts above the second, in leg lengths.
const CONTACT_HEIGHTS: [f32; 2] = [0.025, 0.045];
/// A foot that is not planted is at least this high, and a step is this much higher in the middle, in leg lengths.
const CLEARANCE: f32 = 0.016;
const STEP_HEIGHT: f32 = 0.06;
/// A foot has a strain of 1 when it is this many leg lengths, or this many radians, from the animation.
const STRAIN_DISTANCE: f32 = 0.16;
const STRAIN_ANGLE: f32 = 0.5;
/// The strains at which a foot steps: when the fighter has come to rest, when the other foot is down, and in any case.
const TIDY: f32 = 0.45;
const STEP: f32 = 1.0;
const URGENT: f32 = 2.3;
/// Strains this close are equal, as they are when the root leaves both feet behind. Rounding must not choose the foot.
const EQUAL_STRAIN: f32 = 0.01;
/// A leg that is this fraction of straight cannot hold its foot much longer.
const OVERSTRETCHED: f32 = 0.985;
/// Seconds for which a man's strain must hold still before he tidies his stance.
const TIDY_AFTER: f32 = 0.25;
/// What is steep and stands this many leg lengths high is a wall, and no step. A surface is steep if its normal has less Y
/// than this.
const WALL_HEIGHT: f32 = 0.55;
const STEEP: f32 = 0.5;
/// The middle of a sole keeps this many leg lengths from a wall, and gives way to one by up to so many in a man's second.
const WALL_GAP: f32 = 0.17;
const GIVING_WAY: f32 = 5.0;

#[derive(Clone, Copy, Debug, Default)]
struct Foot {
    is_down: bool,
    /// The fraction of its step that has passed, if it is taking one.
    step: Option<f32>,
    strain: f32,
    /// Seconds for which the strain has hardly changed.
    steady_for: f32,
    /// Heel and ball as this tick's animation has them, in model space.
    animated: [Vec3; 2],
    /// How far a wall keeps it from where the clip has it, in model space.
    held_back: Vec3,
}

#[derive(Clone, Debug, Default)]
pub struct Footwork {
    state: FeetState,
    feet: [Foot; 2],
    /// Whether the feet have been placed. Those that are found on the ground have taken no step.
    has_begun: bool,
}

/// One tick's input.
pub struct Stance<'a> {
    pub body: &'a Body,
    pub host: &'a Nearby<'a>,
    pub root: Transform,
    /// Whether the gait has each foot on the ground. Anything but a gait has.
    pub contacts: [bool; 2],
    /// Whether the feet are to be placed at all.
    pub is_standing: bool,
    pub dt: f32,
}

impl Stance<'_> {
    /// The shortest move that brings the middle of a sole back to the root's side of a wall, or of a corner's two. Both
    /// are in model space.
    fn out_of_walls(&self, sole: Vec3) -> Vec3 {
        let first: Vec3 = self.out_of_wall(sole);
        if first == Vec3::ZERO { first } else { first + self.out_of_wall(sole + first) }
    }

    fn out_of_wall(&self, sole: Vec3) -> Vec3 {
        let (body, height) = (self.body, WALL_HEIGHT * self.body.leg);
        let (way, distance) = level(sole).normalize_and_length();
        let range: f32 = distance + WALL_GAP * body.leg;
        // The mover keeps walls out of its radius, and a kick is meant to meet them.
        if range <= body.radius || sole.y > height {
            return Vec3::ZERO;
        }
        let (origin, way) = (self.root.translation + Vec3::Y * height, self.root.rotation * way);
        let wall = self.host.cast_ray(origin, way, range, Filter::heavier_than(body.mass));
        wall.filter(|wall| wall.distance > 0.0 && wall.normal.y < STEEP).map_or(Vec3::ZERO, |wall| {
            let out: Vec3 = level(wall.normal).normalize_or(-way);
            self.root.rotation.conjugate() * out * (wall.distance - range) * out.dot(way)
        })
    }
}

impl Footwork {
    pub fn is_planted(&self, side: Side) -> bool {
        self.feet[side as usize].is_down && self.state.is_planted(side as usize)
    }

    pub fn pelvis_offset(&self) -> f32 {
        self.state.pelvis_offset()
    }

    pub fn carry(&mut self, motion: Transform) {
        let _ = self.state.carry(motion);
    }

    /// Starts afresh, with the feet locked where `pose` has them. They then step to wherever the animation has them.
    pub fn restart(&mut self, stance: &Stance<'_>, pose: &mut Pose) {
        *self = Self::default();
        self.update(&Stance { contacts: [true; 2], ..*stance }, pose);
        let mut frames: Frames<'_> = stance.body.frames();
        frames.update(pose);
        self.measure_strain(stance.body, &frames, stance.dt);
    }

    /// Places the feet of a freshly animated pose, and returns which of them came down.
    pub fn update(&mut self, stance: &Stance<'_>, pose: &mut Pose) -> [bool; 2] {
        let (body, before) = (stance.body, self.feet);
        // The more strained foot has the first say.
        let first: Side = if before[1].strain > before[0].strain + EQUAL_STRAIN { Side::Right } else { Side::Left };
        let mut shifts: [Vec3; 2] = [Vec3::ZERO; 2];
        for side in [first, first.opposite()] {
            let [heel, ball] = body.sole(pose, side);
            let foot: &mut Foot = &mut self.feet[side as usize];
            let most: f32 = GIVING_WAY * body.leg * stance.dt / body.pace;
            foot.held_back = foot.held_back.move_towards(stance.out_of_walls(heel.midpoint(ball)), most);
            let held_back: Vec3 = foot.held_back;
            foot.animated = [heel + held_back, ball + held_back];
            let lift: f32 = self.decide(stance, side, heel.y.min(ball.y));
            if stance.is_standing {
                shifts[side as usize] = held_back + Vec3::Y * lift;
            }
            let _ = self.state.set_contact(side as usize, Some(self.feet[side as usize].is_down));
        }
        // The weight fades. Switched on at once, the feet would pull the hips down with a jerk on a slope.
        let _ = self.state.set_weight(f32::from(stance.is_standing));
        let ground = |ray: Ray| {
            let hit = stance.host.cast_ray(ray.origin, ray.direction, ray.length, Filter::heavier_than(body.mass))?;
            // A ray that starts inside a wall has found no ground, so the root's will do.
            let is_inside: bool = hit.distance == 0.0;
            Some(if is_inside {
                ray.hit(ray.origin.y - stance.root.translation.y, Vec3::Y)
            } else {
                ray.hit(hit.distance, hit.normal)
            })
        };
        let _ = body.feet.update_shifted(&mut self.state, pose, stance.root, stance.dt, &shifts, ground);
        let is_stepping: bool = std::mem::replace(&mut self.has_begun, true) && stance.is_standing;
        [0, 1].map(|side| is_stepping && self.feet[side].is_down && !before[side].is_down)
    }

    /// Notes how far the animation has left each foot behind, given the finished pose.
    pub fn measure_strain(&mut self, body: &Body, frames: &Frames<'_>, dt: f32) {
        for (side, foot) in Side::BOTH.into_iter().zip(&mut self.feet) {
            let strain: f32 = strain(body, frames, side, foot.animated);
            let is_steady: bool = (strain - foot.strain).abs() < dt;
            (foot.strain, foot.steady_for) = (strain, if is_steady { foot.steady_for + dt } else { 0.0 });
        }
    }

    /// Says whether a foot is down, and returns how far it is to be lifted above its animated `height`, in metres.
    fn decide(&mut self, stance: &Stance<'_>, side: Side, height: f32) -> f32 {
        let (body, other) = (stance.body, self.feet[side.opposite() as usize]);
        let foot: &mut Foot = &mut self.feet[side as usize];
        let is_low: bool =
            stance.contacts[side as usize] && height < CONTACT_HEIGHTS[usize::from(foot.is_down)] * body.leg;
        let advance: f32 = stance.dt / body.feet.settings().release_time;
        let limit: f32 = match other.is_down {
            true if foot.steady_for > TIDY_AFTER * body.pace => TIDY,
            true => STEP,
            false => URGENT,
        };
        foot.step = match foot.step {
            Some(done) => Some(done + advance).filter(|&done| done < 1.0),
            None => (foot.is_down && is_low && foot.strain > limit).then_some(advance.min(0.5)),
        };
        foot.is_down = is_low && foot.step.is_none();
        let least: f32 = CLEARANCE + STEP_HEIGHT * foot.step.map_or(0.0, |done| math::sin(PI * done));
        if foot.is_down { 0.0 } else { (least * body.leg - height).max(0.0) }
    }
}

/// How far a placed foot is from where the animation has its sole.
fn strain(body: &Body, frames: &Frames<'_>, side: Side, animated: [Vec3; 2]) -> f32 {
    let [hip, _, ankle] = body.humanoid.leg(side);
    let placed: [Vec3; 2] = body.sole_in(frames, side);
    let distance: f32 = level(placed[0].midpoint(placed[1]) - animated[0].midpoint(animated[1])).length();
    let [own, wanted] = [placed, animated].map(|[heel, ball]| level(ball - heel));
    let angle: f32 = math::atan2(own.cross(wanted).y.abs(), own.dot(wanted));
    let is_stretched: bool = frames.position(hip).distance(frames.position(ankle)) > OVERSTRETCHED * body.leg;
    (distance / (STRAIN_DISTANCE * body.leg) * if is_stretched { 1.5 } else { 1.0 }).max(angle / STRAIN_ANGLE)
}
