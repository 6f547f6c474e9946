//! The iteration around the methods, on plain values.

use glam::{Quat, Vec3};

use super::link::{Limit, Link, place};
use super::{ChainState, methods};
use crate::error::{self, Error};
use crate::math::{self, TINY};
use crate::{Status, Target};

/// An iteration that leaves this fraction of the miss has stalled: in general, for least squares with no limits, and
/// for FABRIK with them.
const STALL: f32 = 0.999;
const FREE_STALL: f32 = 0.97;
const FABRIK_STALL: f32 = 0.9;
/// A fresh start that does not reach the target must cut the miss to this fraction.
const MUCH_BETTER: f32 = 0.2;

/// How a chain is solved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// Damped least squares. It spreads the bend over all joints and copes best with limits.
    #[default]
    LeastSquares,
    /// Cyclic coordinate descent. It bends the joints near the tip first: tails and tentacles that curl.
    Ccd,
    /// FABRIK. It drags the chain like a rope. Dragging cannot work round a limit, so once limits stall it, least
    /// squares finishes from the shape that it has made.
    Fabrik,
}

/// Solves a chain of [`Link`]s on plain values. [`Chain`](crate::Chain) does the same on a pose.
///
/// ```
/// # use sinew_ik::{ChainSolver, Link, glam::{Quat, Vec3}};
/// let mut tail = [Link::new(Quat::IDENTITY, Vec3::Y * 0.2); 5];
/// assert!(ChainSolver::default().solve(&mut tail, Vec3::new(0.4, 0.5, 0.1)).is_reached());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChainSolver {
    method: Method,
    pub(super) tolerance: f32,
    iterations: u32,
}

impl Default for ChainSolver {
    fn default() -> Self {
        Self::new(Method::default())
    }
}

impl ChainSolver {
    /// A solver with a tolerance of 0.1 mm and at most 100 iterations.
    pub const fn new(method: Method) -> Self {
        Self { method, tolerance: 1e-4, iterations: 100 }
    }

    /// Stops when the tip is within this many metres of the target.
    pub fn with_tolerance(mut self, metres: f32) -> Result<Self, Error> {
        self.tolerance = error::within("tolerance", metres, TINY..=f32::MAX)?;
        Ok(self)
    }

    /// Stops after this many iterations (1 to 10,000) with the best pose found.
    pub fn with_iterations(mut self, cap: u32) -> Result<Self, Error> {
        error::within("iterations", cap as f32, 1.0..=10_000.0)?;
        self.iterations = cap;
        Ok(self)
    }

    /// Turns the links so that the end of the last bone is on `target`, in the space in which the first joint is at
    /// the origin. The target's rotation is for the caller to apply to the end joint.
    ///
    /// A pole rolls the solved chain about the line to its tip, if the first joint's limit allows that.
    pub fn solve(&self, links: &mut [Link], target: impl Into<Target>) -> Status {
        self.solve_stretched(links, &target.into(), None).0
    }

    /// As [`Self::solve`], for a target that is followed from tick to tick. See [`Chain::update`](crate::Chain::update).
    pub fn update(&self, state: &mut ChainState, links: &mut [Link], target: impl Into<Target>, dt: f32) -> Status {
        self.solve_stretched(links, &target.into(), Some((state, dt))).0
    }

    /// [`Self::solve`], which also gives the factor by which the bones were lengthened. It is
    /// [`Self::update`] if it gets the `past`: a state, and the seconds since.
    pub(super) fn solve_stretched(
        &self,
        links: &mut [Link],
        target: &Target,
        mut past: Option<(&mut ChainState, f32)>,
    ) -> (Status, f32) {
        let length: f32 = links.iter().map(|link| link.bone.length()).sum();
        let sound = |link: &Link| [link.rotation, link.rest].iter().all(|q| (q.length_squared() - 1.0).abs() < 0.01);
        if !(target.is_valid() && (TINY..1e15).contains(&length) && links.iter().all(sound)) {
            return (Status::BadNumber, 1.0);
        }
        for link in links.iter_mut() {
            link.start = link.rotation;
            link.set(link.rotation);
        }
        let distance = target.position.length();
        let (stretch, span) = target.span(length, distance);
        let goal = target.position.normalize_or_zero() * span;
        let tolerance = self.tolerance / stretch;
        let timing = past.as_ref().map_or(Status::Ok, |(_, dt)| Status::of_step(*dt));
        let travel = past.as_mut().map(|(state, dt)| state.resume(links, goal, length, math::step(*dt)));
        // A taut chain has one shape, which iteration only creeps up on.
        let taut = span > length - tolerance;
        if taut {
            straighten(links, goal);
        }
        self.iterate(links, goal, length, tolerance, !taut);
        if let Some(pole) = target.pole_from(Vec3::ZERO) {
            roll_to_pole(links, pole);
        }
        if let Some(((state, _), travel)) = past.zip(travel) {
            state.approach(links, travel);
        }

        let reach = if (place(links) * stretch).distance(target.position) <= self.tolerance * 1.01 + 1e-6 * distance {
            Status::Ok
        } else if distance > span * stretch + self.tolerance * 0.01 {
            Status::OutOfReach
        } else if distance < 2.0 * links.iter().map(|link| link.bone.length()).fold(0.0, f32::max) - length {
            Status::TooClose
        } else {
            Status::Limited
        };
        let stretch = 1.0 + (stretch - 1.0) * target.weight;
        for link in links {
            link.bone *= stretch;
            if target.weight == 0.0 {
                link.rotation = link.start;
            } else if target.weight < 1.0 {
                link.rotation = link.start * math::part(link.start.conjugate() * link.rotation, target.weight);
            }
        }
        (reach.and(timing), stretch)
    }

    /// Leaves the links in the best pose found. After a dead end it starts afresh, if `retry` allows.
    fn iterate(&self, links: &mut [Link], goal: Vec3, length: f32, tolerance: f32, retry: bool) {
        let (mut best, mut previous) = (f32::INFINITY, f32::INFINITY);
        let (mut attempt, mut best_attempt, mut slow) = (0, 0, 0);
        let (mut method, limited) = (self.method, links.iter().any(|link| link.limit != Limit::FREE));
        for iteration in 0..=self.iterations {
            let mut tip = place(links);
            let miss = tip.distance(goal);
            // A fresh start replaces the pose nearest the animation only if it is much better, so that a chain does
            // not flicker between shapes that miss about equally.
            if miss < best * if attempt != best_attempt && miss > tolerance { MUCH_BETTER } else { 1.0 } {
                (best, best_attempt) = (miss, attempt);
                links.iter_mut().for_each(|link| link.best = link.rotation);
            }
            if miss <= tolerance || iteration == self.iterations {
                break;
            }
            if method == Method::Fabrik && limited && miss > FABRIK_STALL * previous {
                (method, previous) = (Method::LeastSquares, f32::INFINITY);
            }
            let patience = if method == Method::LeastSquares && !limited { FREE_STALL } else { STALL };
            slow = if miss > previous * patience { slow + 1 } else { 0 };
            previous = previous.min(miss);
            if slow >= 3 {
                if !retry {
                    break;
                }
                attempt += 1;
                methods::scatter(links, attempt);
                (tip, previous, slow) = (place(links), f32::INFINITY, 0);
            }
            match method {
                Method::LeastSquares => methods::least_squares(links, tip, goal - tip, length, limited),
                Method::Ccd => methods::ccd(links, tip, goal),
                Method::Fabrik => methods::fabrik(links, goal),
            }
        }
        links.iter_mut().for_each(|link| link.rotation = link.best);
    }
}

/// Points every bone at `goal`, as far as the limits allow.
fn straighten(links: &mut [Link], goal: Vec3) {
    let (mut position, mut frame) = (Vec3::ZERO, Quat::IDENTITY);
    for link in links {
        link.frame = frame * link.rotation;
        link.point(link.frame * link.bone, goal - position);
        frame *= link.rotation;
        position += frame * link.bone;
    }
}

/// Rolls the chain about the line from root to tip until it bulges toward `pole`, or as far as the root's limit
/// allows without moving the tip.
fn roll_to_pole(links: &mut [Link], pole: Vec3) {
    let Some(axis) = place(links).try_normalize() else { return };
    let bulge: Vec3 = links.iter().map(|link| link.position).sum();
    let angle = math::angle_about(axis, bulge, pole);
    let (mut legal, mut step) = (0.0, 1.0);
    let rolled = |share: f32| Quat::from_axis_angle(axis, angle * share) * links[0].rotation;
    for _ in 0..12 {
        let (wanted, mut trial) = (rolled(legal + step), links[0]);
        trial.set(wanted);
        if math::angle_between(trial.rotation, wanted) < 1e-5 {
            legal += step;
            if legal == 1.0 {
                break;
            }
        }
        step *= 0.5;
    }
    links[0].rotation = rolled(legal).normalize();
}
