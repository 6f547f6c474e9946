//! How hard one body is pulled toward its target.

use std::f32::consts::TAU;
use std::fmt::Display;

use crate::error::Error;
use crate::glam::FloatExt;

/// One spring and damper. It sets an acceleration, so the same numbers suit a finger and a torso.
///
/// The spring is implicit, and so stable at any gain and step. Above about a third of the step rate, more frequency
/// adds little: the error then closes about as fast as steps allow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(any(feature = "serde", feature = "ron"), derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(any(feature = "serde", feature = "ron"), serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Gain {
    /// Natural frequency in Hz: 2 is loose, 10 is stiff, 0 is no spring.
    pub frequency: f32,
    /// Damping ratio: 1 arrives soonest without overshoot, less wobbles.
    pub damping: f32,
    /// Damping that does not depend on the frequency, in 1/s. With no spring it acts as friction.
    pub drag: f32,
    /// Cap on the acceleration, in m/s² or rad/s². It keeps a body that is blocked by a wall from shaking.
    pub max_acceleration: Option<f32>,
    /// Cap on the force or torque, in N or N·m.
    pub max_force: Option<f32>,
}

impl Default for Gain {
    fn default() -> Self {
        Self::OFF
    }
}

impl Gain {
    /// Does nothing.
    pub const OFF: Self = Self::new(0.0, 1.0);

    /// A spring of `frequency` Hz and a `damping` ratio, with no caps.
    pub const fn new(frequency: f32, damping: f32) -> Self {
        Self { frequency, damping, drag: 0.0, max_acceleration: None, max_force: None }
    }

    /// Sets [`drag`](Self::drag).
    #[must_use]
    pub const fn with_drag(mut self, drag: f32) -> Self {
        self.drag = drag;
        self
    }

    /// Sets [`max_acceleration`](Self::max_acceleration).
    #[must_use]
    pub const fn with_max_acceleration(mut self, cap: f32) -> Self {
        self.max_acceleration = Some(cap);
        self
    }

    /// Sets [`max_force`](Self::max_force).
    #[must_use]
    pub const fn with_max_force(mut self, cap: f32) -> Self {
        self.max_force = Some(cap);
        self
    }

    /// Whether it has neither spring nor drag.
    #[inline]
    pub fn is_off(&self) -> bool {
        self.frequency == 0.0 && self.drag == 0.0
    }

    /// The `spring` and `damper` of a step, for which `Δv = (spring·e + damper·ė) / (1 + damper)`.
    ///
    /// That is backward Euler on `a = k·e + d·ė`, with `k = ω²` and `d = 2ζω + drag`: `spring` is `dt·k`, and `damper`
    /// is `dt·d + dt²·k`.
    #[inline]
    pub(crate) fn factors(&self, strength: f32, dt: f32) -> (f32, f32) {
        let omega = (TAU * (self.frequency * strength).min(1e6)) * dt;
        let spring = omega * omega;
        let damper = 2.0 * self.damping.min(1e6) * omega + (self.drag * strength).min(1e12) * dt + spring;
        // Beyond 1000 only the ratio of the two has any effect, and larger numbers would cost precision.
        let scale = 1e3 / damper.max(1e3);
        (spring * scale / dt, damper * scale)
    }

    /// The largest change of velocity in a step, for a mass or a moment of inertia.
    #[inline]
    pub(crate) fn cap(&self, inertia: f32, dt: f32) -> f32 {
        let by_force = self.max_force.map_or(f32::INFINITY, |force| force / inertia.max(1e-12));
        self.max_acceleration.unwrap_or(f32::INFINITY).min(by_force) * dt
    }

    /// How much of the target's own motion and of the body's weight a pin takes on: all of both from 1 Hz up,
    /// fading below that so that switching a pin off is continuous.
    #[inline]
    pub(crate) fn hold(&self, strength: f32) -> f32 {
        (self.frequency + self.drag / (2.0 * TAU)).min(1.0) * strength.min(1.0)
    }

    fn lerp(self, to: Self, t: f32) -> Self {
        // A cap on one side only stays in force if the other side is off, and otherwise opens out gradually.
        let cap = |a: Option<f32>, b: Option<f32>| match (a, b) {
            (Some(a), Some(b)) => Some(a.lerp(b, t)),
            (Some(a), None) => Some(if to.is_off() { a } else { a / (1.0 - t).max(1e-3) }),
            (None, Some(b)) => Some(if self.is_off() { b } else { b / t.max(1e-3) }),
            (None, None) => None,
        };
        Self {
            frequency: self.frequency.lerp(to.frequency, t),
            damping: self.damping.lerp(to.damping, t),
            drag: self.drag.lerp(to.drag, t),
            max_acceleration: cap(self.max_acceleration, to.max_acceleration),
            max_force: cap(self.max_force, to.max_force),
        }
    }

    fn fields(&self) -> [(&'static str, f32); 5] {
        [
            ("frequency", self.frequency),
            ("damping", self.damping),
            ("drag", self.drag),
            ("max_acceleration", self.max_acceleration.unwrap_or(0.0)),
            ("max_force", self.max_force.unwrap_or(0.0)),
        ]
    }
}

/// Everything that pulls on one body, and how much of the result is shown.
///
/// **Pins** act in world space, like a hand from outside: they hold a character up and keep it on its animation.
/// They also carry the body's weight and its target's own acceleration, which the caps do not limit.
/// A **muscle** acts between a body and its parent, and cannot move the character as a whole.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(any(feature = "serde", feature = "ron"), derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(any(feature = "serde", feature = "ron"), serde(default = "Motor::limp", deny_unknown_fields))]
#[non_exhaustive]
pub struct Motor {
    /// The pin on the centre of mass.
    pub position: Gain,
    /// The pin on the orientation.
    pub rotation: Gain,
    /// The muscle at the joint with the parent.
    pub muscle: Gain,
    /// The share of physics in the shown pose, from 0 (animation) to 1. A hit raises it for a while.
    pub weight: f32,
    /// When false the body is not simulated: it follows the animation exactly and nothing can move it.
    pub simulated: bool,
}

impl Default for Motor {
    fn default() -> Self {
        Self::STIFF
    }
}

impl Motor {
    /// Nothing pulls.
    pub const LIMP: Self =
        Self { position: Gain::OFF, rotation: Gain::OFF, muscle: Gain::OFF, weight: 1.0, simulated: true };
    /// Follows the animation exactly, without simulation.
    pub const ANIMATED: Self = Self { weight: 0.0, simulated: false, ..Self::LIMP };
    /// Pins of 10 Hz: within a centimetre of the animation until something interferes. The default.
    pub const STIFF: Self = Self::pins(10.0, 1.0);
    /// Pins of 2 Hz that wobble: far thrown by a blow, and slow to return.
    pub const LOOSE: Self = Self::pins(2.0, 0.5);

    #[cfg(any(feature = "serde", feature = "ron"))]
    fn limp() -> Self {
        Self::LIMP
    }

    /// Both pins at `frequency` Hz and a `damping` ratio, capped at 100 m/s² and 1000 rad/s².
    pub const fn pins(frequency: f32, damping: f32) -> Self {
        let gain = Gain::new(frequency, damping);
        Self { position: gain.with_max_acceleration(100.0), rotation: gain.with_max_acceleration(1000.0), ..Self::LIMP }
    }

    /// A muscle alone, at `frequency` Hz and a `damping` ratio, capped at 1000 rad/s².
    pub const fn muscles(frequency: f32, damping: f32) -> Self {
        Self { muscle: Gain::new(frequency, damping).with_max_acceleration(1000.0), ..Self::LIMP }
    }

    /// A motor from the fields of Unreal's *Physical Animation Data*.
    pub fn from_unreal(data: Unreal) -> Self {
        let gain = |stiffness: f32, damping: f32, max_force: f32| {
            // The sign is kept, so that a negative strength is refused like any other bad gain.
            let omega = stiffness.abs().sqrt().copysign(stiffness);
            let gain = if omega == 0.0 {
                Gain::OFF.with_drag(damping)
            } else {
                Gain::new(omega / TAU, damping / (2.0 * omega))
            };
            Gain { max_force: (max_force != 0.0).then_some(max_force), ..gain }
        };
        let position = gain(data.position_strength, data.velocity_strength, data.max_linear_force);
        let angular = gain(data.orientation_strength, data.angular_velocity_strength, data.max_angular_force);
        let (rotation, muscle) = if data.local { (Gain::OFF, angular) } else { (angular, Gain::OFF) };
        Self { position, rotation, muscle, ..Self::LIMP }
    }

    /// Sets [`muscle`](Self::muscle).
    #[must_use]
    pub const fn with_muscle(mut self, muscle: Gain) -> Self {
        self.muscle = muscle;
        self
    }

    /// Sets [`weight`](Self::weight).
    #[must_use]
    pub const fn with_weight(mut self, weight: f32) -> Self {
        self.weight = weight;
        self
    }

    /// Multiplies every frequency and drag by `strength`.
    #[must_use]
    pub fn scaled(mut self, strength: f32) -> Self {
        for gain in [&mut self.position, &mut self.rotation, &mut self.muscle] {
            gain.frequency *= strength;
            gain.drag *= strength;
        }
        self
    }

    /// Whether every number is finite and not negative, and the weight at most 1.
    pub fn is_valid(&self) -> bool {
        self.bad_field().is_none()
    }

    fn bad_field(&self) -> Option<(&'static str, &'static str, f32)> {
        [("position.", self.position), ("rotation.", self.rotation), ("muscle.", self.muscle)]
            .into_iter()
            .flat_map(|(name, gain)| gain.fields().map(|(field, value)| (name, field, value)))
            .find(|(_, _, value)| !(0.0..=f32::MAX).contains(value))
            .or((!(0.0..=1.0).contains(&self.weight)).then_some(("", "weight", self.weight)))
    }

    pub(crate) fn check(&self, owner: impl Display) -> Result<(), Error> {
        match self.bad_field() {
            Some((gain, field, value)) => {
                let max = if field == "weight" { 1.0 } else { f32::MAX };
                Error::check(format_args!("`{gain}{field}` of {owner}"), value, 0.0..=max)
            }
            None => Ok(()),
        }
    }

    /// The motor part of the way to another. An end that is not simulated stands in as stiff pins, so that a body
    /// comes to its animation before it is frozen there.
    pub(crate) fn lerp(self, to: Self, t: f32) -> Self {
        if t >= 1.0 || !(self.simulated || to.simulated) {
            return to;
        }
        let [a, b] = [self, to].map(|m| if m.simulated { m } else { Self::STIFF.with_weight(m.weight) });
        Self {
            position: a.position.lerp(b.position, t),
            rotation: a.rotation.lerp(b.rotation, t),
            muscle: a.muscle.lerp(b.muscle, t),
            weight: a.weight.lerp(b.weight, t),
            simulated: true,
        }
    }
}

/// A motor in the terms of Unreal's *Physical Animation Data*, for [`Motor::from_unreal`].
///
/// Strengths are accelerations per unit of error, as they are there. The default is the usual 1000/100/1000/100/0/0
/// in world space, which is 5 Hz with a damping ratio of 1.6. These are all of Unreal's fields, so no more will come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(any(feature = "serde", feature = "ron"), derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(any(feature = "serde", feature = "ron"), serde(default, deny_unknown_fields))]
pub struct Unreal {
    /// Angular stiffness, 1/s².
    pub orientation_strength: f32,
    /// Angular damping, 1/s.
    pub angular_velocity_strength: f32,
    /// Linear stiffness, 1/s². Always in world space.
    pub position_strength: f32,
    /// Linear damping, 1/s. Always in world space.
    pub velocity_strength: f32,
    /// In N (100 of Unreal's kg·cm/s²); 0 is no limit.
    pub max_linear_force: f32,
    /// In N·m (10,000 of Unreal's kg·cm²/s²); 0 is no limit.
    pub max_angular_force: f32,
    /// Whether the orientation is held relative to the parent body (a muscle) and not to the world (a pin).
    pub local: bool,
}

impl Default for Unreal {
    fn default() -> Self {
        Self {
            orientation_strength: 1000.0,
            angular_velocity_strength: 100.0,
            position_strength: 1000.0,
            velocity_strength: 100.0,
            max_linear_force: 0.0,
            max_angular_force: 0.0,
            local: false,
        }
    }
}
