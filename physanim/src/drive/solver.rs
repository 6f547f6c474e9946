//! The drive as the solver uses it. Pins and muscles are then part of the solver's own step.

use super::{Drive, Motors, TargetBlock};
use crate::Placement;
use crate::body::{Body, Correction};
use crate::error::Status;

/// What is different from the step before.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Changes {
    /// Any motor, or the strength that acts on it.
    pub motors: bool,
    /// Any target, or its velocity.
    pub targets: bool,
    /// Whether the corrections hold blows.
    pub blows: bool,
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
        let status: Status = self.advance(bodies, targets, dt)?;
        let changes = Changes {
            motors: std::mem::take(&mut self.motors.has_changed),
            targets: std::mem::take(&mut self.targets.has_changed),
            blows: self.struck,
        };
        if std::mem::replace(&mut self.has_delivered, changes.blows) || changes.motors {
            for (out, motor) in self.corrections.iter_mut().zip(self.motors.iter()) {
                *out = Correction { gravity_scale: 1.0 - motor.position.hold(self.strength), ..Correction::NONE };
            }
        }
        Ok((status.max(self.deliver_blows(bodies)), changes))
    }

    pub(crate) fn is_struck(&self) -> bool {
        self.struck
    }

    pub(crate) fn motors(&self) -> &Motors {
        &self.motors
    }

    pub(crate) fn target_blocks(&self) -> &[TargetBlock] {
        &self.targets.blocks
    }

    /// The share of its strength that blows have left each body.
    pub(crate) fn vigours(&self) -> impl Iterator<Item = f32> {
        let left: f32 = self.reaction.weakness();
        self.depths.iter().map(move |depth| 1.0 - depth * left)
    }
}
