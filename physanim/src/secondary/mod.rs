//! Secondary motion that needs no physics engine.

mod chain;
mod point;
mod rotation;

use std::f32::consts::TAU;

pub use chain::{Obstacle, VerletChain};
pub use point::VerletPoint;
pub use rotation::RotationSpring;

use crate::error::{Error, Status};
use crate::glam::Vec3;
use crate::vector::in_range;

/// The solvers cut a step into equal pieces no longer than this, in seconds, and move their input along it. At 30, 60,
/// 120 and 240 frames a second the pieces are the same; at other rates they are nearly so.
const SUBSTEP: f32 = 1.0 / 240.0;

/// After a longer step than this, in seconds, the motion has died down, so the part is put at rest.
const LONGEST_STEP: f32 = 1.0;

/// How a loose part moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Jiggle {
    /// How fast it swings about its animated place, 0 to 30 Hz. 0 leaves a chain to hang.
    pub frequency: f32,
    /// Damping ratio, against the animation's own motion, up to 100: 0.2 wobbles, 1 does not.
    pub damping: f32,
    /// Damping against the still air, in 1/s. It makes the part trail behind a steady motion. Default 0.
    pub drag: f32,
    /// In world space, m/s². Default zero, since a part is usually modelled as it hangs.
    pub gravity: Vec3,
    /// An input that moves further than this in one update, in metres, has teleported: the part goes with it and is
    /// not flung. Default 2.
    pub teleport_distance: f32,
}

impl Jiggle {
    /// A spring of `frequency` Hz and a `damping` ratio.
    pub const fn new(frequency: f32, damping: f32) -> Self {
        Self { frequency, damping, drag: 0.0, gravity: Vec3::ZERO, teleport_distance: 2.0 }
    }

    /// Sets [`drag`](Self::drag).
    #[must_use]
    pub const fn with_drag(mut self, drag: f32) -> Self {
        self.drag = drag;
        self
    }

    /// Sets [`gravity`](Self::gravity).
    #[must_use]
    pub const fn with_gravity(mut self, gravity: Vec3) -> Self {
        self.gravity = gravity;
        self
    }

    /// Sets [`teleport_distance`](Self::teleport_distance).
    #[must_use]
    pub const fn with_teleport_distance(mut self, metres: f32) -> Self {
        self.teleport_distance = metres;
        self
    }

    fn check(&self) -> Result<(), Error> {
        Error::check("`frequency`", self.frequency, 0.0..=30.0)?;
        Error::check("`damping`", self.damping, 0.0..=100.0)?;
        Error::check("`drag`", self.drag, 0.0..=1e6)?;
        Error::check("the length of `gravity`", self.gravity.length(), 0.0..=1e4)?;
        Error::check("`teleport_distance`", self.teleport_distance, 0.0..=f32::INFINITY)
    }

    /// The velocity after a substep of `h` seconds, for a part that is `offset` from a place moving at `carried`.
    /// The spring is explicit, which loses no energy; the damping is implicit, which cannot overshoot.
    #[inline]
    fn accelerate(&self, velocity: Vec3, offset: Vec3, carried: Vec3, push: Vec3, h: f32) -> Vec3 {
        let omega = TAU * self.frequency;
        let damper = 2.0 * self.damping * omega;
        (velocity + (push - offset * (omega * omega) + carried * damper) * h) / (1.0 + (damper + self.drag) * h)
    }

    /// What to do with a step of `dt` seconds in which the input went `from` one place `to` another.
    fn plan(&self, from: Option<Vec3>, to: Vec3, dt: f32) -> Plan {
        match (Status::of_step(dt, f32::MAX), from) {
            _ if !in_range(to) => Plan::Skip(Status::BadNumber),
            (Status::BadTime, _) => Plan::Skip(Status::BadTime),
            (status, None) => Plan::Rest(status),
            (_, Some(from)) if from.distance(to) > self.teleport_distance => Plan::Rest(Status::Jumped),
            (Status::Paused, _) => Plan::Skip(Status::Paused),
            _ if dt > LONGEST_STEP => Plan::Rest(Status::Clamped),
            _ => Plan::Run((dt / SUBSTEP - 1e-3).ceil().max(1.0) as u32),
        }
    }
}

enum Plan {
    /// Change nothing.
    Skip(Status),
    /// Put the part at rest on its input.
    Rest(Status),
    /// Take so many substeps.
    Run(u32),
}
