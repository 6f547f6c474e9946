//! A joint whose rotation lags and overshoots its animation.

use std::f32::consts::PI;

use super::{Jiggle, Plan};
use crate::Placement;
use crate::error::{Error, Status};
use crate::glam::{Quat, Vec3};
use crate::vector::turn;

/// A rotation on a spring: a head that lags a turn, an ear that flops.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RotationSpring {
    jiggle: Jiggle,
    max_angle: f32,
    offset: Quat,
    lever: Vec3,
    input: Option<Placement>,
    input_velocity: Vec3,
    /// The rotation vector from the rest orientation to the sprung one, and the angular velocity; world space.
    lag: Vec3,
    spin: Vec3,
}

impl RotationSpring {
    /// A spring that never strays more than `max_angle` radians (at most π) from its rest.
    ///
    /// # Errors
    /// If a number is outside its range.
    pub fn new(jiggle: Jiggle, max_angle: f32) -> Result<Self, Error> {
        jiggle.check()?;
        Error::check("`max_angle`", max_angle, 0.0..=PI)?;
        let (zero, offset) = (Vec3::ZERO, Quat::IDENTITY);
        Ok(Self { jiggle, max_angle, offset, lever: zero, input: None, input_velocity: zero, lag: zero, spin: zero })
    }

    /// Puts the part's mass at `lever`, in the joint's axes and in metres, so that gravity and the joint's own
    /// acceleration swing it too. Without a lever it answers only to turning.
    ///
    /// # Errors
    /// If the lever is not finite, or shorter than a millimetre.
    pub fn with_lever(mut self, lever: Vec3) -> Result<Self, Error> {
        Error::check("the length of `lever`", lever.length(), 1e-3..=1e6)?;
        self.lever = lever;
        Ok(self)
    }

    /// Turns the rest orientation from the animated one, in the joint's axes: an ear that droops or pricks up.
    /// The part swings to the new rest.
    pub fn set_offset(&mut self, offset: Quat) -> Status {
        if !Placement::new(Vec3::ZERO, offset).is_valid() {
            return Status::BadNumber;
        }
        let now = self.rotation();
        self.offset = offset.normalize();
        if let Some(input) = self.input {
            self.lag = turn(input.rotation * self.offset, now);
        }
        Status::Ok
    }

    /// Moves on by `dt` seconds, at whose end the animation has the joint at `joint` (world space).
    pub fn update(&mut self, joint: Placement, dt: f32) -> Status {
        if !joint.is_valid() {
            return Status::BadNumber;
        }
        let joint = Placement::new(joint.position, joint.rotation.normalize());
        let steps = match self.jiggle.plan(self.input.map(|input| input.position), joint.position, dt) {
            Plan::Skip(status) => return status,
            Plan::Rest(status) => {
                self.reset();
                self.input = Some(joint);
                return status;
            }
            Plan::Run(steps) => steps,
        };
        let from = self.input.replace(joint).unwrap_or(joint);
        let carried = turn(from.rotation, joint.rotation) / dt;
        let velocity = (joint.position - from.position) / dt;
        // A push `a` on a point mass at `r` turns it by `r × a / r²`.
        let arm = |rotation: Quat, lag: Vec3| {
            Quat::from_scaled_axis(lag) * rotation * self.offset * self.lever / self.lever.length_squared().max(1e-12)
        };
        self.spin -= arm(from.rotation, self.lag).cross(velocity - self.input_velocity);
        self.input_velocity = velocity;
        let h = dt / steps as f32;
        for step in 0..steps {
            let mut push = Vec3::ZERO;
            if self.lever != Vec3::ZERO {
                let rotation = from.rotation.slerp(joint.rotation, step as f32 / steps as f32);
                push = arm(rotation, self.lag).cross(self.jiggle.gravity - velocity * self.jiggle.drag);
            }
            self.spin = self.jiggle.accelerate(self.spin, self.lag, carried, push, h);
            let free = self.lag + (self.spin - carried) * h;
            // An offset that was just changed may have left it outside; it comes back by its spring.
            self.lag = free.clamp_length_max(self.max_angle.max(self.lag.length()));
            self.spin += (self.lag - free) / h;
        }
        Status::Ok
    }

    /// The joint's sprung rotation in world space.
    pub fn rotation(&self) -> Quat {
        Quat::from_scaled_axis(self.lag) * self.input.unwrap_or_default().rotation * self.offset
    }

    /// The turn from the animated rotation to the sprung one, in the joint's axes: multiply the joint's local rotation
    /// by it on the right.
    pub fn local_turn(&self) -> Quat {
        self.input.unwrap_or_default().rotation.conjugate() * self.rotation()
    }

    /// Puts it at rest wherever the next update finds the animation.
    pub fn reset(&mut self) {
        (self.input, self.input_velocity, self.lag, self.spin) = (None, Vec3::ZERO, Vec3::ZERO, Vec3::ZERO);
    }
}
