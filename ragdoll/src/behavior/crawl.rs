//! Crawling out to where there is room. Like balance it is assisted: a force on the trunk does the work, in time with
//! the strokes of arms and legs.

use std::f32::consts::{PI, TAU};

use sinew_physanim::Placement;
use sinew_rig::math;

use super::solidity::Push;
use super::{Figure, Ground, Situation, ease, flat};
use crate::glam::{Vec3, vec3};

/// The mean speed (m/s), and the fraction by which it surges with each stroke.
const SPEED: f32 = 0.6;
const SURGE: f32 = 0.4;
/// The time of one stroke with each arm, s.
const CYCLE: f32 = 1.1;
/// The time in which the limbs get going, and in which the speed is corrected, s.
const START_TIME: f32 = 0.3;
const RESPONSE_TIME: f32 = 0.08;
/// In units of gravity: the pull that makes up for friction, and the most that there is.
const FRICTION_PULL: f32 = 0.4;
const MOST_PULL: f32 = 1.2;
/// The most grows to this once it is this far behind (s), as under a pile.
const STRAINING_PULL: f32 = 2.0;
const STRAINING_TIME: f32 = 0.4;
/// The fraction of its weight that is lifted, and of a body that is stuck, as at a step.
const LIFT: f32 = 0.25;
const STUCK_LIFT: f32 = 0.6;
/// The fraction of the force that acts on the end of the trunk that goes first.
const LEADING: f32 = 0.7;
/// It has arrived within this of its goal, in sizes.
const ARRIVED: f32 = 0.06;
/// Slower than this (m/s), it is snagged. It gives up once it is this far behind that speed, s.
const LEAST_SPEED: f32 = 0.25;
const PATIENCE: f32 = 1.0;
/// In lengths of the arm, from the shoulder: how far a hand is out to the side and down, and how far it strokes.
const HAND_OUT: f32 = 0.45;
const HAND_DOWN: f32 = 0.35;
const HAND_STROKE: f32 = 0.4;
/// How far a knee is drawn up at most, and the hip with it, rad.
const KNEE_BEND: f32 = 1.3;
const HIP_BEND: f32 = 0.65;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Crawl {
    /// Where the pelvis is going, and the level direction to there; world space.
    goal: Vec3,
    pub direction: Vec3,
    /// Since it started, and how far it is behind the least speed, in a person's seconds.
    seconds: f32,
    stalled: f32,
    nearest: f32,
}

impl Crawl {
    pub fn new(goal: Vec3) -> Self {
        Self { goal, direction: Vec3::ZERO, seconds: 0.0, stalled: 0.0, nearest: f32::MAX }
    }

    /// Takes in a step that left the pelvis at `pelvis`. Once it is over, says whether it arrived.
    pub fn update(&mut self, pelvis: Vec3, ground: &Ground, size: f32, dt: f32) -> Option<bool> {
        self.goal = ground.carry(self.goal);
        let left = flat(self.goal - pelvis);
        self.direction = left.normalize_or_zero();
        (self.seconds, self.stalled) = (self.seconds + dt / size.sqrt(), self.stalled + dt / size.sqrt());
        let gain: f32 = (self.nearest - left.length()).max(0.0) / size;
        (self.nearest, self.stalled) = (self.nearest.min(left.length()), (self.stalled - gain / LEAST_SPEED).max(0.0));
        let arrived = left.length() < ARRIVED * size;
        (arrived || self.stalled > PATIENCE).then_some(arrived)
    }

    fn phase(&self) -> f32 {
        TAU * self.seconds / CYCLE
    }

    /// Gives the figure the stroke of the moment. Only its shape counts, since only muscles follow it.
    pub fn pose(&self, figure: &mut Figure<'_>, at: &Situation<'_>) {
        let (anatomy, bodies) = (&at.def.anatomy, &at.physics.bodies);
        figure.align(anatomy.chest, bodies[anatomy.chest].placement);
        let axes = figure.axes(anatomy.chest);
        let stroke = |left: bool| math::sin(self.phase() + if left { 0.0 } else { PI });
        for arm in anatomy.arms.into_iter().flatten().filter(|arm| !at.physics.gripping.contains(&arm.end)) {
            let out = axes * Vec3::X * arm.side.sign();
            let way = flat(out) * HAND_OUT
                + Vec3::NEG_Y * HAND_DOWN
                + self.direction * HAND_STROKE * (0.5 + stroke(arm.side.sign() > 0.0));
            figure.reach(arm, figure.at(arm.upper) + way * arm.length, Some(out - axes * Vec3::Y), 1.0);
        }
        // On its front a knee is drawn out to the side, and on its back, up.
        let on_back = ease(0.5 + (figure.axes(0) * Vec3::Z).y);
        for leg in anatomy.legs.into_iter().flatten() {
            let drawn = 0.5 - 0.5 * stroke(leg.side.sign() > 0.0);
            let (sin, cos) = math::sin_cos(HIP_BEND * drawn);
            let thigh = figure.axes(0) * vec3(leg.side.sign() * (0.1 + sin * (1.0 - on_back)), -cos, sin * on_back);
            figure.aim(leg.upper, figure.at(leg.lower) - figure.at(leg.upper), thigh, 1.0);
            figure.bend(leg, KNEE_BEND * drawn * (0.5 + 0.5 * on_back), 1.0);
        }
        figure.align(0, Placement::IDENTITY);
    }

    /// How far its muscles have taken hold, 0 to 1.
    pub fn effort(&self) -> f32 {
        ease(self.seconds / START_TIME)
    }

    /// The forces on pelvis and chest.
    pub fn pushes(&self, at: &Situation<'_>) -> [Push; 2] {
        let (anatomy, bodies, gravity) = (&at.def.anatomy, &at.physics.bodies, at.world.gravity());
        let center = at.physics.center_of_mass(at.def);
        let wanted = self.direction * SPEED * anatomy.pace * (1.0 - SURGE * math::cos(2.0 * self.phase()));
        let lacking = wanted - flat(center.velocity - at.ground.velocity_at(center.position));
        let pull = self.direction * FRICTION_PULL * gravity.length() + lacking / (RESPONSE_TIME * anatomy.pace);
        let lift = LIFT + (STUCK_LIFT - LIFT) * ease(2.0 * self.stalled / PATIENCE - 0.5);
        let most: f32 = MOST_PULL + (STRAINING_PULL - MOST_PULL) * ease(self.stalled / STRAINING_TIME);
        let force = (pull.clamp_length_max(most * gravity.length()) - gravity * lift) * center.mass * self.effort();
        let [pelvis, chest] = [0, anatomy.chest].map(|body| bodies[body].world_center());
        let on_chest = 0.5 + (LEADING - 0.5) * (chest - pelvis).normalize_or_zero().dot(self.direction);
        [
            Push { body: 0, point: pelvis, force: force * (1.0 - on_chest) },
            Push { body: anatomy.chest, point: chest, force: force * on_chest },
        ]
    }
}
