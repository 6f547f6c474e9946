//! Sweeps of bare pairs of shapes, with no scene and no state.

use std::ops::Deref;

use crate::narrow::{Case, Mover, first_touch, first_touches};
use crate::status::check_span;
use crate::{Motion, Shape, Status, Touch};

/// Pairs that are laid out at a time, so that they stay in the cache.
const RUN: usize = 64;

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
    fn movers(&self, dt: f32) -> Result<[Mover; 2], Status> {
        let Shape::Capsule { .. } = self.weapon else { return Err(Status::BadShape) };
        let (weapon, target) = (self.weapon.checked()?, self.target.checked()?);
        Ok([
            Mover::new(weapon, self.weapon_motion.checked()?, (0.0, dt)),
            Mover::new(target, self.target_motion.checked()?, (0.0, dt)),
        ])
    }
}

/// Sweeps one capsule or sphere against one shape over a step of `dt` seconds. Several pairs go faster by [`sweep_pairs`].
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
    let [weapon, target] = Pair::new(*weapon, *weapon_motion, *target, *target_motion).movers(check_span(dt)?)?;
    Ok(if weapon.bounds().overlaps(&target.bounds()) { first_touch(weapon, target, (0.0, dt)) } else { None })
}

/// What the latest [`sweep_pairs`] found, as a slice with one answer for each pair.
///
/// This is scratch, and also holds the working memory: keep one for each thread and reuse it.
#[derive(Clone, Debug, Default)]
pub struct Touches {
    answers: Vec<Result<Option<Touch>, Status>>,
    movers: Vec<Mover>,
    cases: Vec<Case>,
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
/// Pairs are swept 4, 8 or 16 at once, as the processor allows. Each answer has the bits that `sweep` gives it, and a
/// bad pair spoils only its own.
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
    let Touches { answers, movers, cases } = touches;
    answers.clear();
    answers.resize(pairs.len(), check_span(dt).map(|_| None));
    for (pairs, answers) in pairs.chunks(RUN).zip(answers.chunks_mut(RUN)).filter(|_| check_span(dt).is_ok()) {
        let mut numbers: [usize; RUN] = [0; RUN];
        movers.clear();
        cases.clear();
        for (number, pair) in pairs.iter().enumerate() {
            match pair.movers(dt) {
                Ok(both) => {
                    let weapon = movers.len() as u32;
                    numbers[cases.len()] = number;
                    cases.push(Case { weapon, target: weapon + 1, span: (0.0, dt), is_rival: false });
                    movers.extend(both);
                }
                Err(status) => answers[number] = Err(status),
            }
        }
        first_touches([movers, movers], cases, &mut |case, touch| answers[numbers[case]] = Ok(Some(touch)));
    }
}
