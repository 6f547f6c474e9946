//! Sweeps of bare pairs of shapes, with no scene and no state.

use std::ops::Deref;

use crate::batch::{Batch, Case, Mover};
use crate::status::check_span;
use crate::{Motion, Shape, Status, Touch};

/// The shapes and motions of one [`sweep`], for [`sweep_pairs`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pair {
    /// A capsule or a sphere.
    pub weapon: Shape,
    /// How it moves over the step, in world space.
    pub weapon_motion: Motion,
    /// Any shape.
    pub target: Shape,
    /// How it moves over the step, in world space.
    pub target_motion: Motion,
}

impl Pair {
    /// A pair from its parts.
    pub const fn new(weapon: Shape, weapon_motion: Motion, target: Shape, target_motion: Motion) -> Self {
        Self { weapon, weapon_motion, target, target_motion }
    }

    #[inline(always)]
    pub(crate) fn case(&self, dt: f32) -> Case<'_> {
        let weapon = Mover { shape: self.weapon, motion: &self.weapon_motion, span: (0.0, dt) };
        Case { weapon, target: Mover { shape: self.target, motion: &self.target_motion, ..weapon }, span: (0.0, dt) }
    }
}

/// Sweeps one capsule or sphere against one shape over a step of `dt` seconds.
///
/// # Errors
/// Names the bad input. A `weapon` that is a box or a disc is [`Status::BadShape`].
pub fn sweep(
    weapon: &Shape,
    weapon_motion: &Motion,
    target: &Shape,
    target_motion: &Motion,
    dt: f32,
) -> Result<Option<Touch>, Status> {
    Pair::new(*weapon, *weapon_motion, *target, *target_motion).case(check_span(dt)?).alone()
}

/// What the latest [`sweep_pairs`] found, as a slice with one answer for each pair.
///
/// This is scratch, and also holds the working memory: keep one for each thread and reuse it.
#[derive(Clone, Debug, Default)]
pub struct Touches {
    answers: Vec<Result<Option<Touch>, Status>>,
    batch: Batch,
}

impl Touches {
    /// No answers yet.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Deref for Touches {
    type Target = [Result<Option<Touch>, Status>];

    fn deref(&self) -> &Self::Target {
        &self.answers
    }
}

/// Does a [`sweep`] for each pair over a step of `dt` seconds, and replaces the contents of `touches`.
///
/// Capsules and spheres are swept 4, 8 or 16 at once, as the processor allows and with the same bits on each. That pays
/// from two pairs on. The error bound is that of `sweep`, but the two may pick different instants within
/// [`TOLERANCE`](crate::TOLERANCE). An answer never depends on the other pairs, and a bad pair spoils only its own.
/// An unoptimised build needs up to 256 kB of stack here.
///
/// ```
/// use sinew_traces::glam::{Quat, Vec3};
/// use sinew_traces::{Motion, Pair, Placement, Shape, Touches, sweep_pairs};
///
/// let blade = Shape::capsule(Vec3::ZERO, Vec3::Z, 0.01);
/// let cut = Motion::arc(Placement::IDENTITY, Placement::new(Vec3::ZERO, Quat::from_rotation_y(2.0)));
/// let post = |x: f32| Pair::new(blade, cut, Shape::capsule_y(1.0, 0.05), Motion::still(Placement::at(Vec3::X * x)));
///
/// let mut touches = Touches::new();
/// sweep_pairs(&[post(0.8), post(1.5)], 0.1, &mut touches);
/// assert!(matches!(touches[..], [Ok(Some(_)), Ok(None)]));
/// ```
pub fn sweep_pairs(pairs: &[Pair], dt: f32, touches: &mut Touches) {
    touches.answers.clear();
    touches.answers.resize(pairs.len(), check_span(dt).map(|_| None));
    if check_span(dt).is_ok() {
        touches.batch.sweep(
            pairs.len(),
            |index| pairs[index].case(dt),
            |index, touch| touches.answers[index] = touch.map(Some),
        );
    }
}
