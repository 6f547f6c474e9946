//! The forces at the feet that come nearest to a wanted wrench, with each one inside its cone of friction.
//!
//! This is a quadratic program with three unknowns for each point. Its dual has six in all, however many points there
//! are, and Newton's method solves that in a few steps.

use std::ops::{Add, Mul, Sub};

use crate::glam::Vec3A;

const MOST_STEPS: usize = 12;
const MOST_HALVINGS: usize = 12;
/// The wrench that may be left over, m/s² and m²/s².
const TOLERANCE: f64 = 1e-3;

/// A moment, and then a force.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wrench(pub [f64; 6]);

impl Wrench {
    pub fn new(moment: Vec3A, force: Vec3A) -> Self {
        Self([moment.x, moment.y, moment.z, force.x, force.y, force.z].map(f64::from))
    }

    /// That of a force at `point`.
    pub fn at(point: Vec3A, force: Vec3A) -> Self {
        Self::new(point.cross(force), force)
    }

    pub fn dot(self, other: Self) -> f64 {
        (0..6).map(|i| self.0[i] * other.0[i]).sum()
    }

    /// Taken as a motion, what it is at `point`.
    fn velocity_at(self, point: Vec3A) -> Vec3A {
        let [a, b, c, x, y, z] = self.0.map(|value| value as f32);
        Vec3A::new(x, y, z) + Vec3A::new(a, b, c).cross(point)
    }
}

impl Add for Wrench {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] + other.0[i]))
    }
}

impl Sub for Wrench {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Wrench {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|value| value * factor))
    }
}

/// A symmetric, positive matrix, as its columns.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Matrix6(pub [Wrench; 6]);

impl Matrix6 {
    pub fn times(&self, vector: Wrench) -> Wrench {
        Wrench(self.0.map(|column| column.dot(vector)))
    }

    /// Adds `weight · v · vᵀ`.
    pub fn add_outer(&mut self, v: Wrench, weight: f64) {
        self.0.iter_mut().zip(v.0).for_each(|(column, value)| *column = *column + v * (value * weight));
    }

    /// Gaussian elimination, which needs no pivoting for such a matrix.
    pub fn solve(&self, mut vector: Wrench) -> Wrench {
        let mut rows = self.0;
        for i in 0..6 {
            for below in i + 1..6 {
                let factor = rows[below].0[i] / rows[i].0[i];
                rows[below] = rows[below] - rows[i] * factor;
                vector.0[below] -= vector.0[i] * factor;
            }
        }
        let mut solution = Wrench::default();
        for i in (0..6).rev() {
            solution.0[i] = (vector.0[i] - rows[i].dot(solution)) / rows[i].0[i];
        }
        solution
    }
}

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
        let scale = 1.0 / (row.dot(gain) + 1.0 / f64::from(weight));
        self.wrench = self.wrench + gain * ((f64::from(value) - row.dot(self.wrench)) * scale);
        self.compliance.add_outer(gain, -scale);
    }
}

/// A point at which the ground can push.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pad {
    pub body: usize,
    /// From the point that moments are taken about, m.
    pub point: Vec3A,
    pub normal: Vec3A,
    /// The inverse of the weight on its force. Load goes to the pads where this is high.
    pub readiness: f32,
    /// The answer, for each kg of the body, m/s².
    pub force: Vec3A,
}

/// Where a vector lands when it is projected onto a cone.
enum Projection {
    Inside,
    Apex,
    /// On this unit edge; and how much of a small turn about the normal it follows.
    Edge(Vec3A, f32),
}

impl Pad {
    fn project(&self, dual: Wrench, friction: f32) -> (Vec3A, Projection) {
        let free = dual.velocity_at(self.point) * self.readiness;
        let pressing = free.dot(self.normal);
        let (sideways, slip) = (free - self.normal * pressing).normalize_and_length();
        if slip <= friction * pressing {
            return (free, Projection::Inside);
        }
        if friction * slip <= -pressing {
            return (Vec3A::ZERO, Projection::Apex);
        }
        let cosine = 1.0 / (1.0 + friction * friction).sqrt();
        let edge = (self.normal + sideways * friction) * cosine;
        (edge * edge.dot(free), Projection::Edge(edge, edge.dot(free) * friction * cosine / slip))
    }

    fn add_curvature(&self, projection: Projection, hessian: &mut Matrix6) {
        let mut add = |direction: Vec3A, share: f32| {
            hessian.add_outer(Wrench::at(self.point, direction), f64::from(share * self.readiness));
        };
        match projection {
            Projection::Inside => Vec3A::AXES.into_iter().for_each(|axis| add(axis, 1.0)),
            Projection::Apex => {}
            Projection::Edge(edge, turning) => {
                add(edge, 1.0);
                add(self.normal.cross(edge).normalize_or_zero(), turning);
            }
        }
    }
}

/// Sets each pad's force, and returns their wrench.
pub(super) fn distribute(wish: &Wish, pads: &mut [Pad], friction: f32) -> Wrench {
    let cost = |pads: &[Pad], dual: Wrench| {
        let effort = |pad: &Pad| f64::from(pad.project(dual, friction).0.length_squared() / pad.readiness);
        0.5 * (dual.dot(wish.compliance.times(dual)) + pads.iter().map(effort).sum::<f64>()) - dual.dot(wish.wrench)
    };
    // The first guess lets the pads pull too.
    let mut hessian = wish.compliance;
    pads.iter().for_each(|pad| pad.add_curvature(Projection::Inside, &mut hessian));
    let (mut dual, mut total) = (hessian.solve(wish.wrench), Wrench::default());
    for _ in 0..MOST_STEPS {
        (hessian, total) = (wish.compliance, Wrench::default());
        for pad in pads.iter_mut() {
            let (force, projection) = pad.project(dual, friction);
            pad.add_curvature(projection, &mut hessian);
            (pad.force, total) = (force, total + Wrench::at(pad.point, force));
        }
        let residual = wish.wrench - total - wish.compliance.times(dual);
        if residual.dot(residual) < TOLERANCE * TOLERANCE {
            break;
        }
        let (step, before) = (hessian.solve(residual), cost(pads, dual));
        let tries = std::iter::successors(Some(1.0), |length| Some(0.5 * length)).map(|length| dual + step * length);
        let Some(better) = tries.take(MOST_HALVINGS).find(|next| cost(pads, *next) < before) else { break };
        dual = better;
    }
    total
}
