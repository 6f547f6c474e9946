//! Standing and stepping on joint torques alone.
//!
//! Each tick has four parts:
//!
//! 1. `gait` and `plan` decide whether a foot has to move, and where to.
//! 2. `goals` says what every part should do, and `tree` finds the accelerations that meet those goals best.
//! 3. `forces` finds what the ground can really give of the push that this needs. The rest is taken out of the goals,
//!    the lightest first, which is how hips and arms come to swing when the ankles can do no more.
//! 4. Inverse dynamics turns the accelerations and forces into a torque for each joint.
//!
//! The stepping follows SIMBICON (Yin and others, 2007) and Coros and others (2010); the control of momentum follows
//! Macchietto and others (2009).

mod assist;
mod feet;
mod foothold;
mod forces;
mod gait;
mod goals;
mod plan;
mod polygon;
mod standing;
mod tame;
mod torques;
mod tree;
mod unbury;
mod wrench;

use assist::Assist;
use gait::Gait;
use polygon::{at_height, level};
use sinew_physanim::Placement;
use standing::{Animated, Standing};
pub(crate) use tame::tame;
pub(crate) use torques::JointMotors;
use torques::Muscle;
pub(crate) use unbury::unbury;
use wrench::Wrench;

use super::{Figure, Ramp, Situation, ease, flat};
use crate::def::Stance;
use crate::glam::{Quat, Vec2, Vec3};

/// How fast it brings the capture point back to the middle of its feet, and over to one foot, in multiples of `ω`.
const CENTERING: f32 = 1.5;
const WEIGHT_SHIFT: f32 = 2.9;
/// In a calm step, that point is led this fraction of the way to where the foot will land, and this much further by the end.
const TIDY_LEAD: f32 = 0.1;
const TIDY_FALL: f32 = 0.2;
/// The fraction of its weight that it takes off a leg that is fully hurt, from a half.
const FAVOURING: f32 = 0.35;
/// How it gets ready when it is off balance, and relaxes again.
const ALARM: Ramp = Ramp { on: 0.15, off: 0.6 };
const SAFE_ALARM: f32 = 0.8;
/// The trunk leans by this for each m/s: with a stagger to the side or forward, and against one backward, which lets a
/// leg reach behind. It does so up to this angle (rad), at this rate (1/s).
const LEAN_SIDEWAYS: f32 = 0.11;
const LEAN_FORWARD: f32 = 0.29;
const LEAN_BACKWARD: f32 = 0.35;
const MOST_LEAN: f32 = 0.41;
const LEAN_RATE: f32 = 7.3;
/// The trunk takes this fraction of a lean into the ground's acceleration, and the legs the rest.
const TRUNK_LEAN: f32 = 0.6;
/// It has recovered when it has been slower than this (m/s), with no step to take, for this long (s).
const RECOVERED_SPEED: f32 = 0.2;
const RECOVERED_TIME: f32 = 0.15;
/// It has fallen when its centre of mass is this low (as a fraction of its height when it began), or its hips are
/// tilted to this cosine, or it would have to step this many lengths of its leg, or has been in the air for this long (s).
const FALLEN_HEIGHT: f32 = 0.55;
const FALLEN_TILT: f32 = 0.41;
const HOPELESS_STEP: f32 = 2.2;
const FALLEN_AIRTIME: f32 = 0.45;
/// It gives up sooner, in time to protect itself, if it would have to step this far and is tipped that way to this sine.
const TOPPLING_STEP: f32 = 0.8;
const TOPPLING_TILT: f32 = 0.55;
/// A step that leaves it less than this fraction of its speed has helped, and does not count as one of those in a row.
const HELPFUL_STEP: f32 = 0.9;
/// A dying body takes no step after this fraction of its time. It sways the first way until then, and topples the
/// second after, in lengths of its leg.
const LAST_STEP: f32 = 0.5;
const SWAY: Vec3 = Vec3::new(-0.1, 0.0, 0.12);
const TOPPLE: Vec3 = Vec3::new(0.08, 0.0, 0.5);

/// How a tick of balancing went.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Footing {
    /// Stepping to save itself.
    Reeling,
    /// Over its feet, but not yet still.
    #[default]
    Swaying,
    Steady,
    Lost,
}

/// What it balances with, beside its body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Condition {
    /// The fraction of its strength that it has, and how hurt the legs of each group are; 0 to 1.
    pub strength: f32,
    pub hurt: [f32; 2],
    /// How far it has gone beyond where its character controller can follow, m.
    pub blocked: Vec3,
    /// How many steps in a row that do not help it may take.
    pub most_steps: u32,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Balancer {
    gait: Gait,
    animated: Animated,
    /// What the animation asked of each joint in the last tick, in the parent's frame.
    posture: Vec<Quat>,
    /// Where the last tick's search for the forces at the feet ended.
    dual: Wrench,
    /// For the coming step, in the joint above each body but the first.
    muscles: Vec<Muscle>,
    pub assist: Assist,
    /// That of its centre of mass over the ground, m/s.
    velocity: Vec3,
    /// In world space: the capture point, and the corners of the support area.
    pub capture: Vec3,
    pub support: Vec<Vec3>,
    /// Where it will stand after the step, in world space: between its feet, or while it reels, under its centre of mass.
    pub place: Vec3,
    footing: Footing,
    /// The group of legs that has landed in this tick.
    pub landed: Option<usize>,
    /// How far it is off balance, 0 to 1, and the level vector by which it leans, rad.
    alarm: f32,
    lean: Vec3,
    /// For how long it has been still, and in the air, s.
    still: f32,
    airborne: f32,
    /// The steps in a row that have not helped, and the least speed at any landing since it lost its balance, m/s.
    vain_steps: u32,
    least_speed: Option<f32>,
    /// How far a dying body has gone, 0 to 1.
    pub dying: f32,
}

impl Balancer {
    /// Makes room for so many bodies and legs, so that no tick has to.
    pub fn reserve(&mut self, bodies: usize, legs: usize) {
        self.posture.reserve_exact(bodies.saturating_sub(self.posture.len()));
        self.muscles.reserve_exact(bodies.saturating_sub(self.muscles.len()));
        self.support.reserve_exact((4 * legs).saturating_sub(self.support.len()));
    }

    /// Starts afresh, and keeps its memory.
    pub fn restart(&mut self) {
        let Self { mut posture, mut muscles, mut support, .. } = std::mem::take(self);
        posture.clear();
        muscles.clear();
        support.clear();
        *self = Self { posture, muscles, support, ..Self::default() };
    }

    pub fn is_stepping(&self) -> bool {
        self.gait.swing.is_some() || self.gait.tidying.is_some()
    }

    /// Whether it has needed no step to save itself for a moment.
    pub fn is_safe(&self) -> bool {
        self.alarm < SAFE_ALARM
    }

    pub fn is_steady(&self) -> bool {
        self.footing == Footing::Steady
    }

    /// Its velocity over the ground, as far as that is from being off balance, m/s.
    pub fn reeling(&self) -> Vec3 {
        flat(self.velocity) * self.alarm * (1.0 - self.dying)
    }

    /// The middle of the animation's soles, in world space.
    pub fn animated_middle(&self) -> Vec3 {
        self.animated.middle
    }

    /// How much of its strength a dying body has lost, 0 to 1. It goes slowly at first.
    pub fn faintness(&self) -> f32 {
        ease(self.dying) * self.dying
    }

    /// Takes the stance and the rotation of the hips from the animation, at its root.
    pub fn read_stance(&mut self, figure: &Figure<'_>, at: &Situation<'_>, stance: &Stance) {
        let before = self.animated.hips;
        self.animated.follow(figure, stance, at.felt_dt());
        if before.angle_between(self.animated.hips) > at.dt {
            self.gait.retry_tidying();
        }
    }

    /// Works out the motors that keep it up, with its joints as near to those of `frames` as that allows.
    pub fn step(&mut self, frames: &[Placement], at: &Situation<'_>, stance: &Stance, condition: Condition) -> Footing {
        let now = Standing::sense(at, stance, condition.hurt, condition.strength);
        self.landed = self.gait.land(&now);
        if self.dying < LAST_STEP || self.gait.swing.is_some() {
            self.gait.plan(at, &now, &self.animated, self.dying == 0.0);
        }
        let support = now.support(self.gait.swing.as_ref().map(|swing| 1 - swing.group));
        let beyond = now.capture - support.nearest(now.capture);
        let mut footing = self.judge(at, &now, beyond, condition);

        ALARM.advance(&mut self.alarm, footing == Footing::Reeling, at.felt_dt());
        let velocity = now.heading.conjugate() * now.velocity * (self.alarm / at.def.anatomy.pace);
        let bow = velocity.z.abs() * if velocity.z > 0.0 { LEAN_FORWARD } else { LEAN_BACKWARD };
        let lean = now.heading * Vec3::new(velocity.x * LEAN_SIDEWAYS, 0.0, bow).clamp_length_max(MOST_LEAN);
        self.lean =
            self.lean.lerp(lean + now.lean * now.stance.pick(TRUNK_LEAN, 0.0), (LEAN_RATE * at.felt_dt()).min(1.0));
        let assist = at.settings.assist * (1.0 - self.dying);
        self.assist = Assist::new(at, &now, &self.animated, assist, beyond, condition.blocked);
        self.set_motors(at, &now, frames, self.pressure(&now));
        if !self.muscles.iter().map(|muscle| muscle.torque + muscle.velocity).sum::<Vec3>().is_finite() {
            self.muscles.clear();
            footing = Footing::Lost;
        }
        self.posture.clear();
        let joint = |body: usize| frames[at.def.parent(body)].rotation.conjugate() * frames[body].rotation;
        self.posture.extend((0..frames.len()).map(joint));

        (self.velocity, self.capture) = (now.velocity, at_height(now.capture, now.floor));
        self.support.clear();
        self.support.extend(support.0.iter().map(|corner| at_height(*corner, now.floor)));
        let feet = now.middle(0).midpoint(now.middle(1));
        (self.place, self.footing) = (at.ground.carry(feet.lerp(now.center.position, ease(self.alarm))), footing);
        if let Some(swing) = &mut self.gait.swing {
            swing.phase += at.dt / swing.duration;
        }
        self.gait.ride(at.ground);
        footing
    }

    /// Where the feet should press: beyond the capture point, to drive that to where it belongs.
    fn pressure(&self, now: &Standing<'_>) -> Vec2 {
        let [first, second] = [0, 1].map(|group| now.project(now.mean(group, |leg| now.feet[leg].borne())));
        let (goal, gain) = match (&self.gait.swing, self.gait.tidying) {
            // In a calm step it falls a little toward the foot that is about to land, as in a walk.
            (Some(swing), _) if swing.tidy => {
                let standing = [second, first][swing.group];
                (standing.lerp(level(swing.goal), TIDY_LEAD + TIDY_FALL * swing.phase), CENTERING)
            }
            (Some(swing), _) => ([second, first][swing.group], CENTERING),
            (None, Some(group)) => ([second, first][group], WEIGHT_SHIFT),
            // Four legs leave room to stand as the animation does. Two have none to spare.
            (None, None) if !now.stance.is_biped() => {
                (level(now.middle(0).midpoint(now.middle(1)) + self.animated.center), CENTERING)
            }
            (None, None) => (first.lerp(second, 0.5 + FAVOURING * (now.hurt[0] - now.hurt[1])), CENTERING),
        };
        // A dying body stops fighting its lean, so that it drops to its knees and topples, and does not end in a squat.
        let toppling = level(now.heading * SWAY.lerp(TOPPLE, ease(8.0 * (self.dying - LAST_STEP) + 0.5)))
            * now.leg_length()
            * ease(8.0 * self.dying);
        now.capture + (now.capture - goal - toppling) * gain
    }

    /// `beyond` is how far the capture point is outside the feet, m.
    fn judge(&mut self, at: &Situation<'_>, now: &Standing<'_>, beyond: Vec2, condition: Condition) -> Footing {
        let (pace, speed) = (at.def.anatomy.pace, (now.capture - level(now.plumb)).length() * now.omega);
        let is_reeling = self.gait.is_recovering();
        if self.landed.is_some() && is_reeling {
            let helped = self.least_speed.is_none_or(|least| speed < HELPFUL_STEP * least);
            self.vain_steps = if helped { 1 } else { self.vain_steps + 1 };
            self.least_speed = if helped { Some(speed) } else { self.least_speed };
        } else if !is_reeling {
            (self.vain_steps, self.least_speed) = (0, None);
        }
        self.airborne = if now.feet.iter().any(|foot| foot.touches()) { 0.0 } else { self.airborne + at.dt };
        let is_still = !self.is_stepping() && speed < RECOVERED_SPEED * pace && self.airborne == 0.0;
        self.still = if is_still { self.still + at.dt } else { 0.0 };

        let (leg, up, (way, beyond)) = (&now.stance.legs[0], now.up(at, &self.animated), beyond.normalize_and_length());
        let stride = (1.0 + at.settings.assist) * (leg.reach + leg.tip_height).max(0.6 * at.def.anatomy.size);
        let feet = now.feet.iter().map(|foot| foot.center.y).fold(f32::MAX, f32::min);
        let height =
            (at.def.anatomy.size + self.animated.hip_heights[0] - leg.reach - leg.tip_height).min(at.def.anatomy.size);
        let has_fallen = now.center.position.y - feet < FALLEN_HEIGHT * height
            || up.y < FALLEN_TILT
            || beyond > HOPELESS_STEP * stride
            || (beyond > TOPPLING_STEP * stride && level(up).dot(way) > TOPPLING_TILT)
            || self.airborne > FALLEN_AIRTIME * pace
            || (self.gait.steps_into_void()
                && beyond > 0.0
                && at.settings.assist < 1.0
                && now.feet.iter().any(|foot| foot.ground.is_none()))
            || self.vain_steps > condition.most_steps;
        match () {
            () if has_fallen => Footing::Lost,
            () if is_reeling => Footing::Reeling,
            () if self.still >= RECOVERED_TIME * pace => Footing::Steady,
            () => Footing::Swaying,
        }
    }
}
