//! What counts as a contact, and what is known of one.

use glam::Vec3;

/// Shapes count as touching once the gap between them is this small, in metres.
pub const TOLERANCE: f32 = 1e-4;

/// The least relative travel of an iteration: [`TOLERANCE`] at first, so that no overlap is stepped over.
///
/// Shapes that slide along each other at the narrowest gap need an iteration for each 0.1 mm. To bound that, the stride
/// doubles after `PATIENCE` iterations, which is 5 m, and then after each `LATER_PATIENCE`. A touch that is found by a
/// longer stride is searched for again from before it, so its time is as exact as any.
#[derive(Clone, Copy)]
pub(crate) struct Stride {
    pub length: f32,
    iterations: u32,
}

impl Stride {
    pub const FINEST: Self = Self { length: TOLERANCE, iterations: 0 };
    const PATIENCE: u32 = 50_000;
    const LATER_PATIENCE: u32 = 10_000;

    /// Counts an iteration.
    #[inline(always)]
    pub fn count(&mut self) {
        self.iterations += 1;
        if self.iterations == Self::PATIENCE {
            *self = Self { length: 2.0 * self.length, iterations: Self::PATIENCE - Self::LATER_PATIENCE };
        }
    }

    #[inline(always)]
    pub fn is_coarse(&self) -> bool {
        self.length > TOLERANCE
    }
}

/// The first contact of two shapes, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// Seconds into the step.
    pub time: f32,
    /// On the target's surface, in metres.
    pub point: Vec3,
    /// Unit direction out of the target, toward the weapon.
    pub normal: Vec3,
    /// Velocity of the weapon at `point` less that of the target there, in m/s.
    pub velocity: Vec3,
    /// How far the shapes overlap, in metres. Above zero only if they did so at the start.
    pub depth: f32,
}
