//! A point that wobbles about its animated place.

use super::{Jiggle, Plan};
use crate::error::{Error, Status};
use crate::glam::Vec3;

/// A point on a spring, integrated by the leapfrog form of Verlet's method: a belly, a cheek, a backpack.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct VerletPoint {
    jiggle: Jiggle,
    max_offset: f32,
    anchor: Option<Vec3>,
    offset: Vec3,
    velocity: Vec3,
}

impl VerletPoint {
    /// A point that never strays more than `max_offset` metres.
    ///
    /// # Errors
    /// If a number is outside its range.
    pub fn new(jiggle: Jiggle, max_offset: f32) -> Result<Self, Error> {
        jiggle.check()?;
        Error::check("`max_offset`", max_offset, 0.0..=1e6)?;
        Ok(Self { jiggle, max_offset, anchor: None, offset: Vec3::ZERO, velocity: Vec3::ZERO })
    }

    /// Moves on by `dt` seconds, at whose end the animation has the point at `anchor` (world space).
    pub fn update(&mut self, anchor: Vec3, dt: f32) -> Status {
        let steps = match self.jiggle.plan(self.anchor, anchor, dt) {
            Plan::Skip(status) => return status,
            Plan::Rest(status) => {
                self.reset();
                self.anchor = Some(anchor);
                return status;
            }
            Plan::Run(steps) => steps,
        };
        let carried = (anchor - self.anchor.replace(anchor).unwrap_or(anchor)) / dt;
        let h = dt / steps as f32;
        for _ in 0..steps {
            self.velocity = self.jiggle.accelerate(self.velocity, self.offset, carried, self.jiggle.gravity, h);
            let free = self.offset + (self.velocity - carried) * h;
            self.offset = free.clamp_length_max(self.max_offset);
            self.velocity += (self.offset - free) / h;
        }
        Status::Ok
    }

    /// How far the point is from its animated place, in world space, m. Add it to the joint's position.
    pub fn offset(&self) -> Vec3 {
        self.offset
    }

    /// Puts it at rest wherever the next update finds the animation.
    pub fn reset(&mut self) {
        (self.anchor, self.offset, self.velocity) = (None, Vec3::ZERO, Vec3::ZERO);
    }
}
