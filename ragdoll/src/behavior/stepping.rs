//! Assisted stepping: keeping the feet under a body that pins carry.
//!
//! The character is taken as an inverted pendulum of constant height. Its *capture point*, `position + velocity / ω`
//! with `ω² = g / height`, is where it would have to stand to come to rest (Pratt and others, 2006). While that point is
//! over the feet they can stop it; once it leaves them, a foot goes there. The pendulum moves the drive's targets, so
//! the result is as steady as any animation.

use std::f32::consts::PI;

use sinew_rig::{Side, math};

use super::{Figure, Ground, Ramp, Situation, ease, flat};
use crate::def::Limb;
use crate::glam::Vec3;

/// The pendulum is tuned for the earth's gravity, m/s², and steps as well in a world that has none.
const GRAVITY: f32 = 9.81;
/// How it takes over from the animation, and gives back.
const TAKE_OVER: Ramp = Ramp { on: 0.08, off: 0.3 };
/// No push is faster than this, m/s.
const FASTEST: f32 = 20.0;
/// The acceleration with which it gives way for each metre that something has moved the body, 1/s².
const YIELDING: f32 = 60.0;
/// What hips and arms take off the velocity while it recovers, and what takes off the rest, 1/s.
const BRAKING: f32 = 1.0;
const STOPPING: f32 = 8.0;
/// It has recovered when it is over its feet and slower than this, m/s.
const RECOVERED_SPEED: f32 = 0.25;
/// The feet press beyond the capture point by this fraction of its distance from their middle.
const OVERPRESSURE: f32 = 0.3;
/// Displacement that the caller does not take is walked back at this rate (1/s) and at most this speed (m/s), until it
/// is within this (in sizes).
const HOMING_RATE: f32 = 4.0;
const HOMING_SPEED: f32 = 0.8;
const HOME: f32 = 0.02;
/// A root that is slower than this stands still, m/s.
const WALKING_SPEED: f32 = 0.05;
/// A root that the game moves faster than this has its own gait to play, so the feet need not be tidied, m/s.
const GAIT_SPEED: f32 = 0.5;

/// In sizes: where a foot can press, how high an ankle is at most, and how near a step may come to the other foot.
const FOOT_RADIUS: f32 = 0.09;
const ANKLE_HEIGHT: f32 = 0.15;
const NARROWEST_STANCE: f32 = 0.1;
/// How far from its place in the animation a foot may be put down, and how far it may be left before it is moved.
const LONGEST_STEP: f32 = 0.42;
const TIDY: f32 = 0.07;
/// How far above and below the root a foot looks for ground, in sizes, and the fraction of that which is a wall.
const FOOTHOLD_RANGE: f32 = 0.5;
const WALL_HEIGHT: f32 = 0.9;
/// The time of a step, s. At speed it is as short as half of that, so that the body goes this many longest steps in one.
const STEP_TIME: f32 = 0.26;
const STRIDE: f32 = 1.3;
/// A foot is put down this fraction of the way to the capture point.
const CAPTURE_AIM: f32 = 0.8;
/// The highest that a foot is lifted (in sizes), and the fraction of that for a step on the spot and for each size more.
const STEP_HEIGHT: f32 = 0.09;
const LEAST_LIFT: f32 = 0.3;
const LIFT_PER_LENGTH: f32 = 1.5;
/// Feet that differ by less than this are level, and the left goes first, whatever the rounding, m.
const TIE: f32 = 2e-3;
/// A push within this cosine of the line between the feet is sideways.
const SIDEWAYS: f32 = 0.7;

/// The trunk leans by this for each m/s, up to this angle (rad), and follows at this rate (1/s).
const LEAN_PER_SPEED: f32 = 0.12;
const MOST_LEAN: f32 = 0.25;
const LEAN_RATE: f32 = 8.0;
/// The hips sink by this for each radian of lean and by this at most (in sizes), and go down and up at these rates (1/s).
const CROUCH_PER_LEAN: f32 = 0.25;
const MOST_CROUCH: f32 = 0.4;
const CROUCH_RATES: [f32; 2] = [40.0, 6.0];
/// As fractions of a leg's length: the straightest that it is made, and the lowest that it lets the hip go.
const STRAIGHT_LEG: f32 = 0.98;
const LOWEST_HIP: f32 = 0.5;
/// A creature without legs slides to a stop at this rate (1/s), and has stopped at this speed (m/s).
const SLIDE_BRAKING: f32 = 5.0;
const SLIDE_STOPPED: f32 = 0.1;

/// The root in this tick, in world space.
#[derive(Clone, Copy)]
pub(crate) struct RootPlace {
    /// Its height, m.
    pub floor: f32,
    /// How far it goes over the ground, m.
    pub moved: Vec3,
}

/// The feet in this tick.
struct Stance {
    legs: [Limb; 2],
    /// Where the ankles are, and where the animation has them.
    feet: [Vec3; 2],
    homes: [Vec3; 2],
    /// The heights of the root, and of a planted ankle above it, m.
    floor: f32,
    ankle: f32,
    /// The velocity over the ground that does not come from the pendulum, m/s.
    walk: Vec3,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Swing {
    leg: usize,
    from: Vec3,
    /// 0 to 1.
    phase: f32,
}

pub(crate) enum Outcome {
    Busy,
    Stepped(Side),
    /// At rest over its feet.
    Steady,
    /// Out of steps, or there is nothing to step on.
    Lost,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Stepper {
    /// How far the character has gone from the root that it is given, and how much of that was handed over last tick.
    offset: Vec3,
    taken: Vec3,
    /// Whether the game has been offered that offset already, and has not moved the root by it.
    refused: bool,
    pub velocity: Vec3,
    /// Whether the pendulum is running.
    recovering: bool,
    pub steps: u32,
    /// Where the ankles are, in world space; `None` while the animation has them.
    feet: Option<[Vec3; 2]>,
    swing: Option<Swing>,
    last_leg: Option<usize>,
    /// How much of all this is applied, 0 to 1.
    weight: f32,
    /// Whether it has just taken over a body, whose hips are as low as its stance needs already.
    is_fresh: bool,
    crouch: f32,
    lean: Vec3,
}

impl Stepper {
    pub fn push(&mut self, velocity: Vec3) {
        self.velocity = (self.velocity + flat(velocity)).clamp_length_max(FASTEST);
        (self.recovering, self.steps, self.refused) = (true, 0, false);
    }

    /// Lets the pendulum of a body of this `size` give way to something that has moved it by `offset` from its target.
    pub fn yield_to(&mut self, offset: Vec3, size: f32, dt: f32) {
        self.velocity = (self.velocity + flat(offset) * (YIELDING / size * dt)).clamp_length_max(FASTEST);
        self.recovering = true;
    }

    /// Takes a body that is at rest at `offset` from its root, with its ankles where they are if it has two.
    pub fn take_over(&mut self, offset: Vec3, ankles: Option<[Vec3; 2]>) {
        *self = Self {
            offset,
            feet: Some(ankles.unwrap_or_default()),
            weight: 1.0,
            refused: true,
            is_fresh: true,
            ..Self::default()
        };
    }

    pub fn take_offset(&mut self) -> Vec3 {
        if self.refused {
            return Vec3::ZERO;
        }
        self.taken += self.offset;
        std::mem::take(&mut self.offset)
    }

    pub fn is_active(&self) -> bool {
        self.feet.is_some()
    }

    pub fn is_stepping(&self) -> bool {
        self.swing.is_some() || self.recovering
    }

    /// Moves the figure, which comes in as animated. With `wanted` false it fades back to that animation.
    pub fn step(&mut self, figure: &mut Figure<'_>, at: &Situation<'_>, wanted: bool, footing: RootPlace) -> Outcome {
        let (size, pace, dt) = (at.def.anatomy.size, at.def.anatomy.pace, at.dt);
        self.ride(at.ground);
        let Some(legs) = at.def.anatomy.legs else { return self.slide(figure, dt) };
        TAKE_OVER.advance(&mut self.weight, wanted, dt / pace);
        if self.weight == 0.0 {
            *self = Self::default();
            return Outcome::Steady;
        }
        // A foot that the animation has in the air comes down.
        let floor = footing.floor;
        let ankle = legs.map(|leg| figure.at(leg.end).y - floor).into_iter().fold(ANKLE_HEIGHT * size, f32::min);
        let feet = self.feet.unwrap_or(legs.map(|leg| (figure.at(leg.end) - footing.moved).with_y(floor + ankle)));

        let homing = (self.offset * -HOMING_RATE / pace).clamp_length_max(HOMING_SPEED * pace);
        let homing = if self.recovering { Vec3::ZERO } else { homing };
        let (moved, taken) = (flat(footing.moved), std::mem::take(&mut self.taken));
        let has_gait = (moved - taken).length().min(moved.length()) > GAIT_SPEED * pace * dt;
        self.offset += (self.velocity + homing) * dt;
        figure.shift(self.offset * if wanted { 1.0 } else { ease(self.weight) });
        let homes = legs.map(|leg| figure.at(leg.end));
        let mut stance = Stance { legs, feet, homes, floor, ankle, walk: (moved - taken) / dt + homing };

        let unsupported = self.swing_pendulum(&stance, size, dt);
        let planted = self.swing.is_none() && wanted && !self.start_step(&stance, unsupported, size);
        let mut outcome = self.swing_leg(&mut stance, figure, at);
        if (planted || has_gait)
            && !self.recovering
            && self.offset.length() < HOME * size
            && matches!(outcome, Outcome::Busy)
        {
            (outcome, self.last_leg) = (Outcome::Steady, self.last_leg.filter(|_| !planted));
        }
        self.feet = Some(stance.feet);
        self.pose(figure, legs, [0, 1].map(|i| homes[i].lerp(stance.feet[i], ease(self.weight))), dt);
        outcome
    }

    /// Takes all that is kept in world space along with the ground.
    fn ride(&mut self, ground: &Ground) {
        self.feet = self.feet.map(|feet| feet.map(|foot| ground.carry(foot)));
        self.swing = self.swing.map(|swing| Swing { from: ground.carry(swing.from), ..swing });
        for level in [&mut self.offset, &mut self.velocity, &mut self.lean] {
            *level = flat(ground.rotation * *level);
        }
    }

    /// Moves the pendulum on. Returns whether its capture point is outside the feet.
    fn swing_pendulum(&mut self, stance: &Stance, size: f32, dt: f32) -> bool {
        let omega = (GRAVITY / size).sqrt();
        let center = flat(stance.homes[0].midpoint(stance.homes[1]));
        let capture = center + self.velocity / omega;
        let unsupported = capture.distance(support(stance.feet, capture, FOOT_RADIUS * size)) > 1e-3 * size;
        if self.recovering {
            // Pressing beyond the capture point, on the side away from the middle of the feet, brings it back there.
            let press = capture + (capture - flat(stance.feet[0].midpoint(stance.feet[1]))) * OVERPRESSURE;
            let pressure = support(stance.feet, press, FOOT_RADIUS * size);
            self.velocity += ((center - pressure) * omega * omega - self.velocity * BRAKING / size.sqrt()) * dt;
            self.recovering = unsupported || self.velocity.length() > RECOVERED_SPEED * size.sqrt();
        } else {
            self.velocity *= (1.0 - STOPPING / size.sqrt() * dt).max(0.0);
        }
        unsupported
    }

    /// Lifts a foot if balance or tidiness asks for that, and says whether it did.
    fn start_step(&mut self, stance: &Stance, unsupported: bool, size: f32) -> bool {
        let errors = [0, 1].map(|i| flat(stance.homes[i] - stance.feet[i]));
        let leg = self.choose_leg(stance, errors);
        let allowed = if self.recovering { LONGEST_STEP } else { TIDY } * size;
        if (self.recovering && unsupported) || errors[leg].length() > allowed {
            self.swing = Some(Swing { leg, from: stance.feet[leg], phase: 0.0 });
            self.steps += u32::from(self.recovering);
        }
        self.swing.is_some()
    }

    /// Legs take turns. The first step is by the leg that is left furthest behind, or, sideways, by the leading one.
    fn choose_leg(&self, stance: &Stance, errors: [Vec3; 2]) -> usize {
        if !self.recovering && stance.walk.length() < WALKING_SPEED {
            return usize::from(errors[1].length() > errors[0].length() + TIE);
        }
        let heading = (self.velocity + stance.walk).normalize_or_zero();
        let across = flat(stance.homes[0] - stance.homes[1]).normalize_or_zero().dot(heading);
        match self.last_leg {
            Some(last) => 1 - last,
            None if across.abs() > SIDEWAYS => usize::from(across < 0.0),
            None => usize::from(flat(stance.feet[0] - stance.feet[1]).dot(heading) > TIE),
        }
    }

    /// Moves the foot that is in the air toward where the capture point will be.
    fn swing_leg(&mut self, stance: &mut Stance, figure: &Figure<'_>, at: &Situation<'_>) -> Outcome {
        let Some(mut swing) = self.swing.take() else { return Outcome::Busy };
        let (size, slowest) = (at.def.anatomy.size, STEP_TIME * at.def.anatomy.pace);
        let (velocity, home) = (stance.walk + self.velocity, stance.homes[swing.leg]);
        let seconds = (STRIDE * LONGEST_STEP * size / velocity.length().max(1e-3)).clamp(0.5 * slowest, slowest);
        swing.phase = (swing.phase + at.dt / seconds).min(1.0);
        let ahead = self.velocity * (size / GRAVITY).sqrt() * CAPTURE_AIM + stance.walk * 0.5 * seconds;
        let goal = home + ahead.clamp_length_max(LONGEST_STEP * size) + velocity * seconds * (1.0 - swing.phase);
        let goal = uncrossed(goal, stance.feet[1 - swing.leg], home - stance.homes[1 - swing.leg], figure, size);
        let height = foothold(at, goal.with_y(stance.floor));
        let foot = swing.from.lerp(goal.with_y(height.unwrap_or(stance.floor) + stance.ankle), ease(swing.phase));
        let lift = STEP_HEIGHT * (LEAST_LIFT * size + LIFT_PER_LENGTH * flat(goal - swing.from).length()).min(size);
        stance.feet[swing.leg] = foot + Vec3::Y * lift * math::sin(PI * swing.phase);
        if swing.phase < 1.0 {
            self.swing = Some(swing);
            return Outcome::Busy;
        }
        self.last_leg = Some(swing.leg);
        if height.is_none() && self.recovering { Outcome::Lost } else { Outcome::Stepped(stance.legs[swing.leg].side) }
    }

    /// Leans the trunk with the push, lowers the hips as far as the legs need, and puts the feet down.
    fn pose(&mut self, figure: &mut Figure<'_>, legs: [Limb; 2], feet: [Vec3; 2], dt: f32) {
        let (size, pace, weight) = (figure.def.anatomy.size, figure.def.anatomy.pace, ease(self.weight));
        let lean = (self.velocity * LEAN_PER_SPEED / pace).clamp_length_max(MOST_LEAN);
        self.lean = self.lean.lerp(lean, (LEAN_RATE * dt / pace).min(1.0));
        let tilt = Vec3::Y.cross(self.lean) * weight;
        figure.turn(0, tilt);
        for leg in legs {
            figure.turn(leg.upper, -tilt);
        }
        let needed = legs.iter().zip(feet).map(|(leg, foot)| {
            let span = figure.at(leg.upper) - foot;
            let length = figure.at(leg.upper).distance(figure.at(leg.end)).max(STRAIGHT_LEG * leg.length);
            span.y - (length * length - flat(span).length_squared()).max(0.0).sqrt().max(LOWEST_HIP * length)
        });
        let needed = needed.fold(CROUCH_PER_LEAN * self.lean.length() * size, f32::max).min(MOST_CROUCH * size);
        let rate = CROUCH_RATES[usize::from(needed <= self.crouch)];
        let follow = if std::mem::take(&mut self.is_fresh) { 1.0 } else { (rate * dt / pace).min(1.0) };
        self.crouch += (needed - self.crouch) * follow;
        figure.shift(Vec3::NEG_Y * self.crouch * weight);
        for (leg, foot) in legs.into_iter().zip(feet) {
            figure.plant(leg, foot);
        }
    }

    /// A creature without two legs slides to a stop.
    fn slide(&mut self, figure: &mut Figure<'_>, dt: f32) -> Outcome {
        let pace = figure.def.anatomy.pace;
        self.velocity *= (1.0 - SLIDE_BRAKING * dt / pace).max(0.0);
        self.recovering &= self.velocity.length() > SLIDE_STOPPED * pace;
        self.offset +=
            (self.velocity - if self.recovering { Vec3::ZERO } else { self.offset * HOMING_RATE / pace }) * dt;
        self.feet = Some([Vec3::ZERO; 2]);
        figure.shift(self.offset);
        if self.recovering || self.offset.length() > 1e-3 * figure.def.anatomy.size {
            return Outcome::Busy;
        }
        *self = Self::default();
        Outcome::Steady
    }

    /// How far a centre of mass at `actual` is beyond the feet of a figure, over what its own pose has.
    pub fn overhang(figure: &Figure<'_>, actual: Vec3) -> f32 {
        let (own, size) = (flat(figure.center_of_mass()), figure.def.anatomy.size);
        let feet = figure.def.anatomy.legs.map_or([own; 2], |legs| legs.map(|leg| figure.center(leg.end)));
        let beyond = |point: Vec3| point.distance(support(feet, point, FOOT_RADIUS * size));
        beyond(flat(actual)) - beyond(own)
    }
}

/// The height that the ground near `point` will have after the step.
fn foothold(at: &Situation<'_>, point: Vec3) -> Option<f32> {
    let (range, travel) = (FOOTHOLD_RANGE * at.def.anatomy.size, at.ground.carry(point) - point);
    let height = at.cast(point - travel + Vec3::Y * range, Vec3::NEG_Y, 2.0 * range)?.point.y + travel.y;
    // A ray that starts inside a wall finds the wall, and the foot stays level.
    Some(if height > point.y + WALL_HEIGHT * range { point.y } else { height })
}

/// The point nearest to `point` on which two feet of this radius can press. All level.
fn support(feet: [Vec3; 2], point: Vec3, radius: f32) -> Vec3 {
    let [a, b] = feet.map(flat);
    let nearest = a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b).max(1e-9)).clamp(0.0, 1.0));
    nearest + (point - nearest).clamp_length_max(radius)
}

/// Keeps a step on its own side of the other foot. `apart` goes from the other foot to this one in the animation.
fn uncrossed(goal: Vec3, other: Vec3, apart: Vec3, figure: &Figure<'_>, size: f32) -> Vec3 {
    let left = flat(figure.axes(0) * Vec3::X).normalize_or_zero();
    let outward = left * apart.dot(left).signum();
    goal + outward * ((NARROWEST_STANCE * size).min(apart.dot(outward)) - (goal - other).dot(outward)).max(0.0)
}
