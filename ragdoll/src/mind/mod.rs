//! What a character does of its own accord. Each behaviour bends the targets of the drive, or adds a force.

mod balance;
mod figure;
mod reflex;
mod rise;
mod support;

pub(crate) use balance::{Balance, Outcome};
pub(crate) use figure::Figure;
pub(crate) use reflex::{Reflex, Situation};
pub(crate) use rise::{Blend, Rise};
pub(crate) use support::{hold_up, support_motor};

use crate::glam::Vec3;

/// The level part of a vector.
pub(crate) fn flat(v: Vec3) -> Vec3 {
    v.with_y(0.0)
}

/// 0 up to 0, 1 from 1, and smooth between.
pub(crate) fn ease(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Moves `value` toward `goal` by at most `step`.
pub(crate) fn approach(value: &mut f32, goal: f32, step: f32) {
    *value += (goal - *value).clamp(-step, step);
}
