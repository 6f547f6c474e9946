//! Least squares over the accelerations of a tree of links, in time linear in their number.
//!
//! Every goal is about one link or one joint, so the normal equations have the shape of the tree, and Featherstone's
//! articulated-body method solves them with weights in place of masses. Nothing here knows that the body can only
//! accelerate as the ground pushes it. So the pass toward the root also carries one system for each of the six components
//! of momentum; [`Tree::finish`] adds as much of those as makes the motion agree with the forces, and goes back out.

use smallvec::SmallVec;

use super::forces::Wish;
use super::wrench::{Matrix6, Wrench, cross, inverse};
use crate::glam::{Mat3A, Vec3A};

/// A tree of up to this many links is worked on the stack.
pub(super) const LINKS: usize = 64;
/// The goals, and the six components of momentum.
const SYSTEMS: usize = 7;

/// One part of each system, in world axes.
type Systems = [Vec3A; SYSTEMS];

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
    /// The moment of inertia of the branch from it on, about its joint and over that mass, m².
    pub carried: f32,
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
    /// The right-hand sides at its joint. In the end, the first of each is the solution.
    angular: Systems,
    linear: Systems,
}

impl Link {
    #[inline]
    pub fn new(parent: usize, joint: Vec3A, lever: Vec3A, mass: f32, inertia: Mat3A, spin: Vec3A) -> Self {
        let (none, zero) = (Mat3A::ZERO, Vec3A::ZERO);
        let (mut angular, mut linear) = ([zero; SYSTEMS], [zero; SYSTEMS]);
        for (i, axis) in Vec3A::AXES.into_iter().enumerate() {
            (linear[1 + i], linear[4 + i]) = (axis.cross(joint + lever) * mass, axis * mass);
            (angular[1 + i], angular[4 + i]) =
                (inertia.col(i) + lever.cross(linear[1 + i]), lever.cross(linear[4 + i]));
        }
        Self {
            parent,
            joint,
            lever,
            mass,
            inertia,
            spin,
            carried: 0.0,
            force: zero,
            torque: zero,
            bias: zero,
            a: none,
            b: none,
            c: none,
            d: none,
            e: zero,
            angular,
            linear,
        }
    }

    /// Asks for an angular acceleration.
    pub fn want_angular(&mut self, acceleration: Vec3A, weight: Mat3A) {
        self.a += weight;
        self.angular[0] += weight * acceleration;
    }

    /// Asks for an acceleration of the point that is at `lever` from its joint.
    pub fn want_linear(&mut self, lever: Vec3A, acceleration: Vec3A, weight: Mat3A) {
        let (arm, pull) = (cross(lever), weight * (acceleration - self.bias_at(lever)));
        self.a -= arm * weight * arm;
        self.b += arm * weight;
        self.c += weight;
        self.angular[0] += lever.cross(pull);
        self.linear[0] += pull;
    }

    /// Asks for an angular acceleration relative to its parent.
    pub fn want_joint(&mut self, acceleration: Vec3A, weight: Mat3A) {
        self.d += weight;
        self.e += weight * acceleration;
    }

    fn bias_at(&self, lever: Vec3A) -> Vec3A {
        self.bias + self.spin.cross(self.spin.cross(lever))
    }

    /// What it takes to keep its spin as it is.
    pub fn gyroscopic_torque(&self) -> Vec3A {
        self.spin.cross(self.inertia * self.spin)
    }

    /// After [`Tree::finish`], in rad/s².
    pub fn angular_acceleration(&self) -> Vec3A {
        self.angular[0]
    }

    /// After [`Tree::finish`], that of its centre of mass, m/s².
    pub fn acceleration(&self) -> Vec3A {
        self.linear[0] + self.angular[0].cross(self.lever) + self.bias_at(self.lever)
    }
}

/// Links with parents before children.
#[derive(Default)]
pub(super) struct Tree(pub SmallVec<[Link; LINKS]>);

impl Tree {
    #[inline]
    pub fn push(&mut self, mut link: Link) {
        if let Some(parent) = self.0.get(link.parent) {
            link.bias = parent.bias_at(link.joint - parent.joint);
        }
        self.0.push(link);
    }

    /// Sets what each link carries, as the body is posed now and with what it holds.
    pub fn weigh_branches(&mut self) {
        // A branch's mass, and its first and second moments.
        let mut sums: SmallVec<[(f32, Vec3A, f32); LINKS]> = smallvec::smallvec![Default::default(); self.0.len()];
        for (index, link) in self.0.iter_mut().enumerate().rev() {
            let (center, (mass, first, second)) = (link.joint + link.lever, sums[index]);
            let own = 0.5 * (link.inertia.x_axis.x + link.inertia.y_axis.y + link.inertia.z_axis.z);
            let (mass, first) = (mass + link.mass, first + center * link.mass);
            let second = second + own + center.length_squared() * link.mass;
            link.carried = (second + link.joint.dot(link.joint * mass - first * 2.0)).max(own);
            let sum = &mut sums[link.parent];
            *sum = (sum.0 + mass, sum.1 + first, sum.2 + second);
        }
    }

    /// The wrench, for each kg, that meets the goals best; and the inverse of the weight that they put on any other.
    pub fn solve(&mut self) -> Wish {
        let (links, mut demand) = (&mut self.0[..], Wish { wrench: Wrench::default(), compliance: Matrix6::ZERO });
        for link in links.iter() {
            demand.wrench = demand.wrench + Wrench::at(link.joint + link.lever, link.bias_at(link.lever) * link.mass);
            demand.wrench.moment += link.gyroscopic_torque();
        }
        for index in (1..links.len()).rev() {
            let (above, below) = links.split_at_mut(index);
            let parent = below[0].parent;
            below[0].fold_into(&mut above[parent], &mut demand);
        }
        links[0].solve_as_root(&mut demand);
        demand
    }

    /// Finds the accelerations that `wrench` causes, and that are as near to the goals as it allows.
    pub fn finish(&mut self, demand: &Wish, wrench: Wrench) {
        let (links, amounts) = (&mut self.0[..], demand.compliance.solve(wrench - demand.wrench));
        let mixed = |x: &Systems| x[0] + units(x, 1) * amounts.moment + units(x, 4) * amounts.force;
        (links[0].angular[0], links[0].linear[0]) = (mixed(&links[0].angular), mixed(&links[0].linear));
        for index in 1..links.len() {
            let (above, below) = links.split_at_mut(index);
            let link = &mut below[0];
            let parent = &above[link.parent];
            link.linear[0] = parent.linear[0] + parent.angular[0].cross(link.joint - parent.joint);
            link.angular[0] = mixed(&link.angular) + link.a * parent.angular[0] - link.b * link.linear[0];
        }
    }
}

impl Link {
    /// Adds its weights to its parent's, with its own joint left free to turn.
    fn fold_into(&mut self, parent: &mut Self, demand: &mut Wish) {
        let give = inverse(self.a + self.d);
        let (give_b, b_transposed, offset) = (give * self.b, self.b.transpose(), self.joint - parent.joint);
        let (a, b, c) = (self.d * (give * self.a), self.d * give_b, self.c - b_transposed * give_b);
        let shift = cross(offset);
        let shifted_b = b + shift * c;
        parent.a += a + shift * b.transpose() - shifted_b * shift;
        parent.b += shifted_b;
        parent.c += c;
        self.angular[0] += self.e;
        parent.angular[0] -= self.e;
        let free = take_out(&self.angular, give, demand);
        for (i, free) in free.iter().enumerate() {
            let linear = self.linear[i] - b_transposed * *free;
            parent.angular[i] += self.angular[i] - self.a * *free + offset.cross(linear);
            parent.linear[i] += linear;
        }
        (self.angular, self.a, self.b) = (free, give * self.d, give_b);
    }

    fn solve_as_root(&mut self, demand: &mut Wish) {
        let mobility = inverse(self.c);
        let (free, carried) = (take_out(&self.linear, mobility, demand), mobility * self.b.transpose());
        self.angular.iter_mut().zip(free).for_each(|(angular, free)| *angular -= self.b * free);
        self.angular = take_out(&self.angular, inverse(self.a - self.b * carried), demand);
        self.linear = std::array::from_fn(|i| free[i] - carried * self.angular[i]);
    }
}

/// Three systems from `first` on, as columns.
#[inline]
fn units(x: &Systems, first: usize) -> Mat3A {
    Mat3A::from_cols(x[first], x[first + 1], x[first + 2])
}

/// Solves for one block of unknowns, whose weight has the inverse `give`, and adds what it does to the momentum.
#[inline]
fn take_out(sides: &Systems, give: Mat3A, demand: &mut Wish) -> Systems {
    let mut free = *sides;
    free.iter_mut().for_each(|side| *side = give * *side);
    let (moments, forces) = (units(sides, 1).transpose(), units(sides, 4).transpose());
    demand.wrench = demand.wrench + Wrench::new(moments * free[0], forces * free[0]);
    demand.compliance.a += moments * units(&free, 1);
    demand.compliance.b += moments * units(&free, 4);
    demand.compliance.c += forces * units(&free, 4);
    free
}
