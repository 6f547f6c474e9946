//! The forces at the feet that come nearest to a wanted wrench, with each one inside its cone of friction.
//!
//! This is a quadratic program with three unknowns for each point. Its dual has six in all, however many points there
//! are, and Newton's method solves that in a few steps.

use super::wrench::{Matrix6, Wrench, along, cross};
use crate::glam::{Mat3A, Vec3A};

/// The first steps are taken whole, even uphill: one that overshoots finds the points that have to bear, and the next
/// comes back. That can go round in a circle, so the later ones start from the best, and are halved until they go downhill.
const WHOLE_STEPS: usize = 6;
const MOST_STEPS: usize = 30;
const MOST_HALVINGS: usize = 12;
/// Near the answer, the cost changes by less than this fraction of itself, which is its rounding.
const COST_ROUNDING: f32 = 1e-5;
/// The wrench that may be left over, m/s² and m²/s².
const TOLERANCE: f32 = 0.01;

/// A wanted wrench, and the inverse of the weight on missing it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wish {
    pub wrench: Wrench,
    pub compliance: Matrix6,
}

impl Wish {
    /// Also asks, with this weight, that the wrench's component along `row` be `value`. This is a Kalman update.
    pub fn want(&mut self, row: Wrench, value: f32, weight: f32) {
        let gain = self.compliance.times(row);
        let scale = 1.0 / (row.dot(gain) + 1.0 / weight);
        self.wrench = self.wrench + gain * ((value - row.dot(self.wrench)) * scale);
        self.compliance.add_outer(gain, -scale);
    }
}

/// A force from outside on a body, for each kg of the whole, m/s².
#[derive(Clone, Copy, Debug)]
pub(super) struct Load {
    pub body: usize,
    /// From the point that moments are taken about, m.
    pub point: Vec3A,
    pub force: Vec3A,
}

/// A point at which the ground can push. Its force is the answer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pad {
    pub load: Load,
    normal: Vec3A,
    place: Place,
}

/// Where a force is in its cone.
#[derive(Clone, Copy, Debug)]
enum Place {
    Inside,
    Apex,
    /// On this unit edge; the unit direction round the cone there, and how much of a small turn that way it follows.
    Edge(Vec3A, Vec3A, f32),
}

impl Pad {
    pub fn new(body: usize, point: Vec3A, normal: Vec3A) -> Self {
        Self { load: Load { body, point, force: Vec3A::ZERO }, normal, place: Place::Inside }
    }
}

/// What all pads have in common.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cones {
    friction: f32,
    /// That of a cone's half angle.
    cosine: f32,
    /// The inverse of the weight on a pad's force.
    readiness: f32,
}

/// A value of the dual unknowns, and what follows from it.
#[derive(Clone, Copy)]
struct Guess {
    dual: Wrench,
    total: Wrench,
    residual: Wrench,
    cost: f32,
}

impl Guess {
    fn error(&self) -> f32 {
        self.residual.dot(self.residual)
    }
}

impl Cones {
    pub fn new(friction: f32, weight: f32) -> Self {
        Self { friction, cosine: 1.0 / (1.0 + friction * friction).sqrt(), readiness: 1.0 / weight }
    }

    /// Sets each pad's force, and returns their wrench. The search starts from `dual`, and leaves that where it ends.
    pub fn distribute(&self, wish: &Wish, pads: &mut [Pad], dual: &mut Wrench) -> Wrench {
        let mut guess = self.try_out(wish, pads, *dual);
        let mut best = guess;
        for count in 0..MOST_STEPS {
            if guess.error() < TOLERANCE * TOLERANCE {
                break;
            }
            if guess.cost < best.cost {
                best = guess;
            } else if count == WHOLE_STEPS {
                guess = self.try_out(wish, pads, best.dual);
            }
            let mut step = self.hessian(wish, pads).solve(guess.residual);
            let mut next = self.try_out(wish, pads, guess.dual + step);
            for _ in 0..if count < WHOLE_STEPS { 0 } else { MOST_HALVINGS } {
                if next.cost < guess.cost + COST_ROUNDING * guess.cost.abs() {
                    break;
                }
                step = step * 0.5;
                next = self.try_out(wish, pads, guess.dual + step);
            }
            guess = next;
        }
        *dual = guess.dual;
        guess.total
    }

    fn try_out(&self, wish: &Wish, pads: &mut [Pad], dual: Wrench) -> Guess {
        let (mut total, pull) = (Wrench::default(), dual * self.readiness);
        for pad in pads {
            (pad.load.force, pad.place) = self.project(pull.force + pull.moment.cross(pad.load.point), pad.normal);
            total = total + Wrench::at(pad.load.point, pad.load.force);
        }
        let residual = wish.wrench - total - wish.compliance.times(dual);
        Guess { dual, total, residual, cost: -0.5 * dual.dot(residual + wish.wrench) }
    }

    /// The force in the cone about `normal` that is nearest to `free`.
    fn project(&self, free: Vec3A, normal: Vec3A) -> (Vec3A, Place) {
        let pressing = free.dot(normal);
        let sideways = free - normal * pressing;
        let slip = sideways.length();
        if slip <= self.friction * pressing {
            return (free, Place::Inside);
        }
        if self.friction * slip <= -pressing {
            return (Vec3A::ZERO, Place::Apex);
        }
        let (inverse, size) = (slip.recip(), (pressing + self.friction * slip) * self.cosine);
        let edge = (normal + sideways * (inverse * self.friction)) * self.cosine;
        (edge * size, Place::Edge(edge, normal.cross(sideways) * inverse, size * self.friction * self.cosine * inverse))
    }

    fn hessian(&self, wish: &Wish, pads: &[Pad]) -> Matrix6 {
        let mut hessian = wish.compliance;
        for pad in pads {
            let point = pad.load.point;
            match pad.place {
                Place::Inside => {
                    hessian.a +=
                        Mat3A::IDENTITY * (point.length_squared() * self.readiness) - along(point, self.readiness);
                    hessian.b += cross(point * self.readiness);
                    hessian.c += Mat3A::IDENTITY * self.readiness;
                }
                Place::Apex => {}
                Place::Edge(edge, round, turning) => {
                    hessian.add_outer(Wrench::at(point, edge), self.readiness);
                    hessian.add_outer(Wrench::at(point, round), turning * self.readiness);
                }
            }
        }
        hessian
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn vector(size: f32) -> impl Strategy<Value = Vec3A> {
        prop::array::uniform3(-size..size).prop_map(Vec3A::from)
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        /// The cost is convex, so it is least if no small change of one force within its cone lowers it.
        #[test]
        fn no_other_forces_in_the_cones_come_nearer(
            points in prop::collection::vec(vector(0.3), 1..9),
            (moment, force, start) in (vector(3.0), vector(12.0), vector(3.0)),
            changes in prop::collection::vec(vector(0.3), 16),
        ) {
            let (friction, weight, give) = (0.6, 0.07, 0.05);
            let compliance = Matrix6 { a: Mat3A::IDENTITY * give, b: Mat3A::ZERO, c: Mat3A::IDENTITY * give };
            let wish = Wish { wrench: Wrench::new(moment, force + Vec3A::Y * 8.0), compliance };
            let mut pads: Vec<Pad> = points.iter().map(|point| Pad::new(0, point.with_y(-1.0), Vec3A::Y)).collect();
            Cones::new(friction, weight).distribute(&wish, &mut pads, &mut Wrench::new(start, start));
            let cost = |pads: &[Pad]| {
                let miss = pads.iter().fold(wish.wrench, |miss, pad| miss - Wrench::at(pad.load.point, pad.load.force));
                miss.dot(miss) / give + weight * pads.iter().map(|pad| pad.load.force.length_squared()).sum::<f32>()
            };
            let outside = |force: Vec3A| force.with_y(0.0).length() - friction * force.y;
            for (index, change) in changes.into_iter().enumerate() {
                let (mut other, index) = (pads.clone(), index % pads.len());
                prop_assert!(outside(pads[index].load.force) < 1e-3);
                other[index].load.force += change;
                prop_assert!(outside(other[index].load.force) > 0.0 || cost(&other) > cost(&pads) - 0.05);
            }
        }
    }
}
