//! Least squares over the accelerations of a tree of links, in time linear in their number.
//!
//! Every goal is about one link or one joint, so the normal equations have the shape of the tree, and Featherstone's
//! articulated-body method solves them with weights in place of masses. Nothing here knows that the body can only
//! accelerate as the ground pushes it. So the system is solved once for the goals, and once more for each of the six
//! components of momentum; [`Tree::finish`] then adds as much of those as makes the motion agree with the forces.

use super::forces::{Matrix6, Wrench};
use crate::glam::{Mat3A, Vec3A};

/// The goals, and the six components of momentum.
const SYSTEMS: usize = 7;

/// An angular part, and a linear one at a link's joint. World axes throughout.
#[derive(Clone, Copy, Debug, Default)]
struct Spatial {
    angular: Vec3A,
    linear: Vec3A,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub parent: usize,
    /// Its joint, from the point that moments are taken about, and its centre of mass from its joint, m.
    pub joint: Vec3A,
    pub lever: Vec3A,
    /// Its mass and its inertia, both over the whole body's mass.
    pub mass: f32,
    pub inertia: Mat3A,
    pub spin: Vec3A,
    /// What its joint bears, for each kg of the whole body. Inverse dynamics works in these.
    pub force: Vec3A,
    pub torque: Vec3A,
    /// The acceleration that its joint has from the spins above it alone.
    bias: Vec3A,
    /// The weights on the angular acceleration, between that and the linear one, and on the linear one.
    a: Mat3A,
    b: Mat3A,
    c: Mat3A,
    /// The weight on its joint's acceleration, and that times the goal.
    d: Mat3A,
    e: Vec3A,
    /// The right-hand sides, and then the solutions.
    x: [Spatial; SYSTEMS],
}

impl Link {
    pub fn new(parent: usize, joint: Vec3A, lever: Vec3A, mass: f32, inertia: Mat3A, spin: Vec3A) -> Self {
        let (none, zero) = (Mat3A::ZERO, Vec3A::ZERO);
        let x = [Spatial::default(); SYSTEMS];
        Self {
            parent,
            joint,
            lever,
            mass,
            inertia,
            spin,
            force: zero,
            torque: zero,
            bias: zero,
            a: none,
            b: none,
            c: none,
            d: none,
            e: zero,
            x,
        }
    }

    /// Asks for an angular acceleration.
    pub fn want_angular(&mut self, acceleration: Vec3A, weight: Mat3A) {
        self.a += weight;
        self.x[0].angular += weight * acceleration;
    }

    /// Asks for an acceleration of the point that is at `lever` from its joint.
    pub fn want_linear(&mut self, lever: Vec3A, acceleration: Vec3A, weight: Mat3A) {
        let (arm, pull) = (cross(lever), weight * (acceleration - self.bias_at(lever)));
        self.a -= arm * weight * arm;
        self.b += arm * weight;
        self.c += weight;
        self.x[0].angular += lever.cross(pull);
        self.x[0].linear += pull;
    }

    /// Asks for an angular acceleration relative to its parent.
    pub fn want_joint(&mut self, acceleration: Vec3A, weight: Mat3A) {
        self.d += weight;
        self.e += weight * acceleration;
    }

    fn bias_at(&self, lever: Vec3A) -> Vec3A {
        self.bias + self.spin.cross(self.spin.cross(lever))
    }

    /// After [`Tree::finish`], in rad/s².
    pub fn angular_acceleration(&self) -> Vec3A {
        self.x[0].angular
    }

    /// After [`Tree::finish`], that of its centre of mass, m/s².
    pub fn acceleration(&self) -> Vec3A {
        self.x[0].linear + self.x[0].angular.cross(self.lever) + self.bias_at(self.lever)
    }

    /// The moment and the force that give it the acceleration `x`, spins apart.
    fn momentum_rate(&self, x: Spatial) -> (Vec3A, Vec3A) {
        let force = (x.linear + x.angular.cross(self.lever)) * self.mass;
        (self.inertia * x.angular + (self.joint + self.lever).cross(force), force)
    }
}

/// What the goals ask of the whole body's momentum.
pub(super) struct Demand {
    /// The wrench, for each kg, that meets them best.
    pub wrench: Wrench,
    /// The inverse of the weight that they put on any other.
    pub compliance: Matrix6,
}

/// Links with parents before children.
pub(super) struct Tree<'a>(pub &'a mut Vec<Link>);

impl Tree<'_> {
    pub fn push(&mut self, mut link: Link) {
        if let Some(parent) = self.0.get(link.parent) {
            link.bias = parent.bias_at(link.joint - parent.joint);
        }
        self.0.push(link);
    }

    pub fn solve(&mut self) -> Demand {
        for link in self.0.iter_mut() {
            for (i, axis) in Vec3A::AXES.into_iter().enumerate() {
                let swung = axis.cross(link.joint + link.lever) * link.mass;
                link.x[1 + i] = Spatial { angular: link.inertia * axis + link.lever.cross(swung), linear: swung };
                link.x[4 + i] = Spatial { angular: link.lever.cross(axis) * link.mass, linear: axis * link.mass };
            }
        }
        (1..self.0.len()).rev().for_each(|link| self.eliminate(link));
        self.solve_root();
        (1..self.0.len()).for_each(|link| self.substitute(link));

        let mut sums = [Spatial::default(); SYSTEMS];
        for link in self.0.iter() {
            for (sum, x) in sums.iter_mut().zip(link.x) {
                let (moment, force) = link.momentum_rate(x);
                (sum.angular, sum.linear) = (sum.angular + moment, sum.linear + force);
            }
            let force = link.bias_at(link.lever) * link.mass;
            sums[0].angular += (link.joint + link.lever).cross(force);
            sums[0].linear += force;
        }
        let [wrench, columns @ ..] = sums.map(|sum| Wrench::new(sum.angular, sum.linear));
        Demand { wrench, compliance: Matrix6(columns) }
    }

    /// Folds a link's weights into its parent's, with its own joint left free to turn.
    fn eliminate(&mut self, index: usize) {
        let (above, below) = self.0.split_at_mut(index);
        let link = &mut below[0];
        let parent = &mut above[link.parent];
        let give = inverse(link.a + link.d);
        let (give_b, offset) = (give * link.b, link.joint - parent.joint);
        let (a, b, c) = (link.d * (give * link.a), link.d * give_b, link.c - link.b.transpose() * give_b);
        let shift = cross(offset);
        let shifted_b = b + shift * c;
        parent.a += a + shift * b.transpose() - shifted_b * shift;
        parent.b += shifted_b;
        parent.c += c;
        let b_transposed = link.b.transpose();
        for (system, (own, sum)) in link.x.iter_mut().zip(&mut parent.x).enumerate() {
            let e = if system == 0 { link.e } else { Vec3A::ZERO };
            let free = give * (own.angular + e);
            let linear = own.linear - b_transposed * free;
            sum.angular += own.angular - link.a * free + offset.cross(linear);
            sum.linear += linear;
            own.angular = free;
        }
        (link.a, link.b) = (give * link.d, give_b);
    }

    fn solve_root(&mut self) {
        let Link { a, b, c, x, .. } = &mut self.0[0];
        let mobility = inverse(*c);
        let turning = inverse(*a - *b * mobility * b.transpose());
        for x in x {
            let angular = turning * (x.angular - *b * (mobility * x.linear));
            *x = Spatial { angular, linear: mobility * (x.linear - b.transpose() * angular) };
        }
    }

    fn substitute(&mut self, index: usize) {
        let (above, below) = self.0.split_at_mut(index);
        let link = &mut below[0];
        let parent = &above[link.parent];
        for (own, above) in link.x.iter_mut().zip(parent.x) {
            own.linear = above.linear + above.angular.cross(link.joint - parent.joint);
            own.angular += link.a * above.angular - link.b * own.linear;
        }
    }

    /// Changes the accelerations, as little as the goals' weights allow, to those that `wrench` causes.
    pub fn finish(&mut self, demand: &Demand, wrench: Wrench) {
        let amounts = demand.compliance.solve(wrench - demand.wrench);
        for link in self.0.iter_mut() {
            let [goal, units @ ..] = &mut link.x;
            for (unit, amount) in units.iter().zip(amounts.0) {
                goal.angular += unit.angular * amount as f32;
                goal.linear += unit.linear * amount as f32;
            }
        }
    }
}

/// The matrix that takes `x` to `v × x`.
fn cross(v: Vec3A) -> Mat3A {
    Mat3A::from_cols(Vec3A::new(0.0, v.z, -v.y), Vec3A::new(-v.z, 0.0, v.x), Vec3A::new(v.y, -v.x, 0.0))
}

/// A weight that acts only along the unit vector `axis`.
pub(super) fn along(axis: Vec3A, weight: f32) -> Mat3A {
    Mat3A::from_cols(axis * axis.x, axis * axis.y, axis * axis.z) * weight
}

/// The same weight in every direction.
pub(super) fn all_round(weight: f32) -> Mat3A {
    Mat3A::IDENTITY * weight
}

/// Weights span five powers of ten, which leaves too little of a determinant in single precision.
fn inverse(m: Mat3A) -> Mat3A {
    crate::glam::Mat3::from(m).as_dmat3().inverse().as_mat3().into()
}
