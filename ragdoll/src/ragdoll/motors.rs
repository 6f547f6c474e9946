//! The motors that each state calls for, and their scaling to the body's size.

use sinew_physanim::{Gain, HitResponse, Motor, Status};

use super::Ragdoll;
use super::fallen::Recovery;
use crate::behavior::{ease, support_motor};
use crate::def::{ARM_STRENGTH, BodyPart, Checked, LEG_STRENGTH};
use crate::state::State;

/// Seconds over which one support's motors give way to another's, and those of a fall and of a stagger come on.
pub(super) const SUPPORT_FADE: f32 = 0.3;
const SETTLING_FADE: f32 = 0.6;
const STAGGER_FADE: f32 = 0.1;
/// Softer arms swing with the steps of a stagger.
const STAGGERING_ARMS: Motor = Motor::pins(4.0, 0.8);
/// The mass that a [`HitResponse`] is given for, kg.
const PERSON_MASS: f32 = 75.0;
/// Motors are no slower than for this pace, or the pins of a colossus would not carry it.
const MOST_PACE: f32 = 3.0;

/// The state and the strength that the motors were last set for.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct MotorsSet {
    state: State,
    strength: f32,
}

/// How long motors take to change between two states, for a person. Pins let go at once, so that momentum carries into
/// the fall; and take hold at once on targets that start on the bodies.
pub(super) fn fade_time(from: State, to: State) -> f32 {
    match (from, to) {
        (State::Falling, State::Settling) => SETTLING_FADE,
        (_, State::Staggering) => STAGGER_FADE,
        (_, State::Upright) => SUPPORT_FADE,
        _ => 0.0,
    }
}

/// A person's motor, for a body of this definition.
fn scaled(mut motor: Motor, def: &Checked) -> Motor {
    let pace = def.anatomy.pace.min(MOST_PACE);
    for (gain, angular) in [(&mut motor.position, false), (&mut motor.rotation, true), (&mut motor.muscle, true)] {
        (gain.frequency, gain.drag) = (gain.frequency / pace, gain.drag / pace);
        gain.max_acceleration = gain.max_acceleration.map(|cap| if angular { cap / (pace * pace) } else { cap });
    }
    motor
}

/// A person's response, for a body of this definition.
pub(super) fn scaled_response(mut response: HitResponse, def: &Checked) -> HitResponse {
    let pace = def.anatomy.pace;
    for (value, factor) in [
        (&mut response.duration, pace),
        (&mut response.max_duration, pace),
        (&mut response.duration_per_impulse, PERSON_MASS / def.mass),
        (&mut response.max_speed, pace),
        (&mut response.max_spin, 1.0 / pace),
    ] {
        // Scaling makes no valid number too large, and no invalid one valid.
        *value = if *value < 1e6 { (*value * factor).min(9e5) } else { *value };
    }
    response
}

impl Ragdoll {
    /// Gives a standing character other motors, one for each body, smoothly over `seconds`. Get them from a profile
    /// with [`RagdollDef::motors`](crate::RagdollDef::motors).
    ///
    /// [`Motor::STIFF`], the default, stands for what suits the body's size and its [`Support`](crate::Support). Any
    /// other motor is used as it is.
    pub fn set_motors(&mut self, motors: &[Motor], seconds: f32) -> Status {
        if motors.len() != self.targets.len() {
            return Status::Mismatch;
        }
        if !motors.iter().all(Motor::is_valid) || !(0.0..=f32::MAX).contains(&seconds) {
            return Status::BadNumber;
        }
        if motors.iter().enumerate().any(|(body, motor)| motor != self.motors.get(body).unwrap_or(&Motor::STIFF)) {
            motors.clone_into(&mut self.motors);
            (self.fade, self.quiet, self.motors_set) = (seconds, 0.0, None);
        }
        Status::Ok
    }

    /// Multiplies the frequencies of a standing character's motors: 1 is as set, up to 1000. Below 1 the pins also carry
    /// only that fraction of its weight, and at 0 it collapses.
    pub fn set_strength(&mut self, strength: f32) -> Status {
        if !(0.0..=1000.0).contains(&strength) {
            return Status::BadNumber;
        }
        self.strength = strength;
        Status::Ok
    }

    /// Gives each body the motor that the state calls for.
    pub(super) fn update_motors(&mut self) {
        let state = self.driven_state;
        let same = self.motors_set.filter(|set| (set.state, set.strength) == (state, self.strength));
        // The muscles of a falling or crawling body change all the time.
        let changing = state == State::Falling || self.works_on_ground();
        if same.is_some() && !changing {
            return;
        }
        self.motors_set = Some(MotorsSet { state, strength: self.strength });
        let standing = matches!(state, State::Upright | State::Staggering);
        let _ = self.physics.drive.set_strength(if standing { self.strength } else { 1.0 });
        for body in 0..self.targets.len() {
            let motor = self.motor(body);
            let _ = self.physics.drive.set_motor(
                body,
                motor,
                if changing || self.own_feet.active { 0.0 } else { self.fade },
            );
        }
    }

    fn motor(&self, body: usize) -> Motor {
        let (def, standing) = (&*self.def.0, matches!(self.driven_state, State::Upright | State::Staggering));
        if standing && self.own_feet.active {
            return Motor::LIMP;
        }
        if let Some(own) = self.motors.get(body).filter(|own| standing && **own != Motor::STIFF) {
            return *own;
        }
        let is_arm = matches!(def.bodies[body].part, BodyPart::UpperArm(_) | BodyPart::Forearm(_) | BodyPart::Hand(_));
        let muscles = |effort: f32, drag: f32| {
            let mut muscle = self.settings.falling_muscles;
            let strength = if is_arm || def.bodies[body].part == BodyPart::Head { ARM_STRENGTH } else { LEG_STRENGTH };
            muscle.max_force = muscle.max_force.or(Some(strength * def.mass * def.anatomy.size));
            (muscle.frequency, muscle.drag) =
                (muscle.frequency * effort, muscle.drag + self.settings.joint_drag * drag);
            Motor::LIMP.with_muscle(muscle)
        };
        let motor = match (self.driven_state, &self.fall.recovery) {
            (State::Upright, _) => support_motor(self.settings.support, def, body).unwrap_or(Motor::STIFF),
            (State::Staggering, _) if is_arm => STAGGERING_ARMS,
            (State::Staggering | State::GettingUp, _) => Motor::STIFF,
            (State::Falling, _) => muscles(1.0 - ease(self.fall.relaxed), self.fall.relaxed),
            (State::Settling, Recovery::Crawling(crawl)) => muscles(crawl.effort(), 1.0),
            (State::Settling, _) if self.is_writhing() => muscles(self.writhe.effort(), 1.0),
            (State::Limp | State::Settling, _) => {
                Motor::LIMP.with_muscle(Gain::OFF.with_drag(self.settings.joint_drag))
            }
        };
        scaled(motor, def)
    }
}
