//! The drive as the solver uses it. Pins and muscles are then part of the solver's own step.

use super::{Drive, Motors, TargetBlock};
use crate::Placement;
use crate::body::{Body, Correction};
use crate::error::{Error, Status};
use crate::solver::Tree;

/// What is different from the step before.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Changes {
    /// Any motor, or the strength that acts on it.
    pub motors: bool,
    /// Any target, or its velocity.
    pub targets: bool,
}

impl Drive {
    /// As [`new`](Self::new), for [`Tree::drive`](crate::solver::Tree::drive), which needs less memory. If it is given to
    /// [`step`](Self::step) after all, the first call allocates the rest.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn for_solver(parents: &[Option<usize>]) -> Result<Self, Error> {
        Ok(Self { curves: Vec::new(), corrections: Vec::new(), work: Vec::new(), ..Self::new(parents)? })
    }

    /// Moves fades, reactions and targets on by a step. `Err` if the step cannot be taken.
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
        };
        Ok((status, changes))
    }

    /// Reports the velocities that the blows which wait add to each body.
    #[inline(never)]
    pub(crate) fn take_blows(&mut self, bodies: &[Body], mut report: impl FnMut(usize, &Correction)) -> Status {
        let added: &mut [Correction] = &mut [Correction::NONE; Tree::MAX_LINKS][..bodies.len()];
        let status: Status = self.deliver_blows(bodies, added);
        added.iter().enumerate().for_each(|(body, added)| report(body, added));
        status
    }

    pub(crate) fn is_struck(&self) -> bool {
        !self.blows.is_empty()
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
