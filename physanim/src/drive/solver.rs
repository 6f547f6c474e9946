//! The drive as the solver uses it. Pins and muscles are then part of the solver's own step.

use super::{Changes, Drive};
use crate::Placement;
use crate::body::{Body, Correction};
use crate::error::Status;
use crate::glam::Vec3;
use crate::motor::Motor;

/// What one body is pulled toward in a step, in world space.
pub(crate) struct Aim<'a> {
    pub motor: &'a Motor,
    /// The share of its strength that blows have left it.
    pub vigour: f32,
    pub start: Placement,
    pub end: Placement,
    /// The target's linear and angular velocity in this step, and in the one before.
    pub velocity: (Vec3, Vec3),
    pub earlier_velocity: (Vec3, Vec3),
}

impl Drive {
    /// Moves fades, reactions and targets on by a step, and sets the corrections to the blows and the gravity scales.
    /// `Err` if the step cannot be taken.
    pub(crate) fn step_for_solver(
        &mut self,
        bodies: &[Body],
        targets: &[Placement],
        dt: f32,
    ) -> Result<(Status, Changes), Status> {
        let status = self.advance(bodies, targets, dt)?;
        let blows = self.struck;
        let before = std::mem::replace(&mut self.changes, Changes { blows, ..Changes::default() });
        if before.motors || before.blows {
            for (out, part) in self.corrections.iter_mut().zip(&self.parts) {
                *out = Correction { gravity_scale: 1.0 - part.motor.position.hold(self.strength), ..Correction::NONE };
            }
        }
        Ok((status.max(self.deliver_blows(bodies)), Changes { blows, ..before }))
    }

    pub(crate) fn is_struck(&self) -> bool {
        self.struck
    }

    #[inline]
    pub(crate) fn aim(&self, body: usize) -> Aim<'_> {
        let part = &self.parts[body];
        Aim {
            motor: &part.motor,
            vigour: 1.0 - part.reaction.weakness(),
            start: part.start,
            end: part.target.unwrap_or(part.start),
            velocity: (part.linear, part.angular),
            earlier_velocity: (part.linear - part.linear_change, part.angular - part.angular_change),
        }
    }
}
