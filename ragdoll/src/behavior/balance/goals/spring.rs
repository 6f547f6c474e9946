//! The spring that turns an error into an acceleration.

use crate::behavior::Situation;
use crate::glam::Vec3;

/// A damped spring, taken at the end of a step so that it is stable at any rate.
#[derive(Clone, Copy)]
pub struct Spring {
    stiffness: f32,
    damping: f32,
}

impl Spring {
    pub fn new(rate: f32, ratio: f32, at: &Situation<'_>) -> Self {
        let (omega, dt) = (rate / at.def.anatomy.pace, at.dt);
        let (stiffness, damping) = (omega * omega, 2.0 * ratio * omega + omega * omega * dt);
        Self { stiffness: stiffness / (1.0 + damping * dt), damping: damping / (1.0 + damping * dt) }
    }

    pub fn pull(self, error: Vec3, velocity_error: Vec3) -> Vec3 {
        error * self.stiffness + velocity_error * self.damping
    }

    /// The same for what can accelerate by no more than `most`. It closes no faster than it could then stop from, or it
    /// would overshoot again and again.
    pub fn pull_within(self, error: Vec3, velocity_error: Vec3, most: f32) -> Vec3 {
        let closing = (error * self.stiffness).clamp_length_max(self.damping * (most * error.length()).sqrt());
        (closing + velocity_error * self.damping).clamp_length_max(most)
    }
}
