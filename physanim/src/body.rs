//! What the drive reads from a physics engine, and what it hands back.

use crate::Placement;
use crate::glam::{Mat3, Vec3, Vec3A};

/// The state of one rigid body, as the physics engine has it before a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Body {
    /// Where the body is, in world space. Its origin must be the joint that ties it to its parent.
    pub placement: Placement,
    /// Velocity of the centre of mass, in world space, m/s.
    pub linear_velocity: Vec3,
    /// In world space, rad/s.
    pub angular_velocity: Vec3,
    /// In kg. Zero marks a body that forces cannot move (fixed or kinematic).
    pub mass: f32,
    /// The centre of mass in the body's frame, m.
    pub local_center: Vec3,
    /// The inertia tensor about the centre of mass, along the body's axes, kg·m².
    pub local_inertia: Mat3,
}

impl Body {
    /// A body at rest.
    pub const fn new(placement: Placement, mass: f32, local_center: Vec3, local_inertia: Mat3) -> Self {
        Self { placement, linear_velocity: Vec3::ZERO, angular_velocity: Vec3::ZERO, mass, local_center, local_inertia }
    }

    /// A body that forces cannot move.
    pub const fn fixed(placement: Placement) -> Self {
        Self::new(placement, 0.0, Vec3::ZERO, Mat3::ZERO)
    }

    /// Sets [`linear_velocity`](Self::linear_velocity) and [`angular_velocity`](Self::angular_velocity).
    #[must_use]
    pub const fn with_velocity(mut self, linear: Vec3, angular: Vec3) -> Self {
        (self.linear_velocity, self.angular_velocity) = (linear, angular);
        self
    }

    /// The centre of mass in world space.
    #[inline]
    pub fn world_center(&self) -> Vec3 {
        self.placement * self.local_center
    }

    /// The inertia tensor about the centre of mass, along the world's axes.
    #[inline]
    pub fn world_inertia(&self) -> Mat3 {
        let axes = Mat3::from_quat(self.placement.rotation);
        axes * self.local_inertia * axes.transpose()
    }

    pub(crate) fn is_valid(&self) -> bool {
        let Mat3 { x_axis, y_axis, z_axis } = self.local_inertia;
        let vectors = [self.linear_velocity, self.angular_velocity, self.local_center, x_axis, y_axis, z_axis];
        // One sum fails for a NaN or a huge number anywhere.
        let size = vectors.into_iter().fold(Vec3A::ZERO, |sum, v| sum + Vec3A::from(v).abs());
        self.placement.is_valid() && (0.0..1e9).contains(&self.mass) && size.element_sum() < 1e9
    }
}

/// What to do to one body before the engine steps. All vectors are in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Correction {
    /// Add this to the linear velocity, m/s.
    pub add_linear_velocity: Vec3,
    /// Add this to the angular velocity, rad/s.
    pub add_angular_velocity: Vec3,
    /// Apply this at the centre of mass throughout the step, N.
    pub force: Vec3,
    /// Apply this throughout the step, N·m.
    pub torque: Vec3,
    /// Multiply gravity on the body by this, 0 to 1.
    pub gravity_scale: f32,
}

impl Correction {
    /// Leaves the body to the engine.
    pub const NONE: Self = Self {
        add_linear_velocity: Vec3::ZERO,
        add_angular_velocity: Vec3::ZERO,
        force: Vec3::ZERO,
        torque: Vec3::ZERO,
        gravity_scale: 1.0,
    };

    pub(crate) fn is_finite(&self) -> bool {
        (self.add_linear_velocity + self.add_angular_velocity + self.force + self.torque).is_finite()
    }
}
