//! One pass: the velocities that are nearest, by mass, to the free ones, while every joint holds.
//!
//! Motors, limits and contacts are further quadratic terms of the same sum. The joints are eliminated from the leaves to
//! the root, as in Featherstone's articulated-body method; the root is solved; and the answer is substituted outward.
//! Each pass decides anew which limits and contacts act, so the passes are Newton's method.

use fearless_simd::Simd;

use super::algebra::{Factors, Matrix, Symmetric};
use super::batch::{Batch, Node, Slot, Velocity};
use crate::lanes::{Mask, Real, Vector, Wide, own_frame};
use crate::solver::link::Kind;

/// So many passes take Newton's whole step. Later ones search along it, or the set of contacts could go round in circles.
const FULL_STEPS: u32 = 3;

/// How a branch resists being moved at its joint: its cost at the spin `ω` and the velocity `v` there is
/// `½·ωᵀ·angular·ω + ωᵀ·mixed·v + ½·vᵀ·linear·v`, less their products with `impulse`.
#[derive(Clone, Copy)]
pub(super) struct Branch<S: Simd> {
    pub angular: Symmetric<S>,
    pub mixed: Matrix<S>,
    pub linear: Symmetric<S>,
    pub impulse: Velocity<S>,
}

/// A link's spin is `L⁻ᵀ · (free + by_spin · its parent's spin − by_velocity · its joint's velocity)`.
#[derive(Clone, Copy)]
pub(super) struct Elimination<S: Simd> {
    pub lower: Vector<S>,
    pub free: Vector<S>,
    pub by_spin: Matrix<S>,
    pub by_velocity: Matrix<S>,
}

impl<S: Simd> Branch<S> {
    #[inline(always)]
    fn add(&mut self, other: &Self) {
        self.angular += other.angular;
        self.mixed += other.mixed;
        self.linear += other.linear;
        self.impulse.linear += other.impulse.linear;
        self.impulse.angular += other.impulse.angular;
    }

    /// The same cost in terms of the velocity at a point from which the joint is at `arm`.
    #[inline(always)]
    fn moved(&self, arm: Vector<S>) -> Self {
        let mixed = self.mixed + self.linear.full().crossed_by(arm);
        let angular = self.mixed.transposed().crossed_by(arm) + mixed.transposed().crossed_by(arm).transposed();
        let impulse = Velocity { angular: self.impulse.angular + arm.cross(self.impulse.linear), ..self.impulse };
        Self { angular: self.angular + angular.upper(), mixed, linear: self.linear, impulse }
    }

    /// Decides whether a contact acts and how hard it rubs, and adds it.
    ///
    /// Sliding friction is a weight too: the one that gives the right impulse at the present speed. So it can bring a
    /// slide to a stop but never reverse it.
    #[inline(always)]
    fn add_contact(&mut self, slot: &mut Slot<S>, live: Mask<S>) {
        let constraint = &slot.constraint;
        let (normal, short) = (constraint.normal, constraint.goal - slot.velocity);
        let (along, is_grip) = (short.dot(normal), constraint.friction.is_negative());
        let acts = along.is_positive() | is_grip;
        if (acts & constraint.weight.is_positive() & live).bits() == 0 {
            (slot.pressing, slot.rubbing) = (along.same(0.0), along.same(0.0));
            return;
        }
        let sticking = (short - normal * along).length() * constraint.friction_weight;
        let share = along.same(1.0).or(is_grip, sticking.factor_within(constraint.friction * constraint.load));
        (slot.pressing, slot.rubbing) = (constraint.weight.only(acts), (constraint.friction_weight * share).only(acts));

        let linear = Symmetric::along(normal, slot.pressing - slot.rubbing).plus_diagonal(slot.rubbing);
        let (impulse, mixed) = (linear.apply(constraint.goal), linear.full().crossed_by(constraint.arm));
        let angular = mixed.transposed().crossed_by(constraint.arm).upper();
        let impulse = Velocity { linear: impulse, angular: constraint.arm.cross(impulse) };
        self.add(&Self { angular, mixed, linear, impulse });
    }

    /// The velocity of least cost.
    #[inline(always)]
    fn solve(&self) -> Velocity<S> {
        let factors = self.linear.factored();
        let across = factors.forward_all(self.mixed.transposed());
        let scaled = across.scaled_rows(factors.inverse_pivots);
        let free = factors.divide(factors.forward(self.impulse.linear));
        let inertia = self.angular - across.transposed_times(scaled).upper();
        let angular = inertia.factored().solve(self.impulse.angular - across.apply_transposed(free));
        Velocity { linear: Factors::backward(factors.lower, free - scaled.apply(angular)), angular }
    }
}

impl<S: Simd> Node<S> {
    /// Decides which limits act. Returns the joint's weight and impulse, which act on its spin on its parent.
    #[inline(always)]
    fn joint_terms(&mut self, kind: Kind) -> (Symmetric<S>, Vector<S>) {
        let mut weight = Symmetric::diagonal(self.torque.damper * self.torque.share);
        let mut impulse = self.torque.push * self.torque.share;
        if kind != Kind::Free {
            for row in &mut self.rows {
                row.goal = row.rate.clamp(row.low, row.high);
                row.weight = self.limit_weight.only(!(row.rate.above(row.low) & row.high.above(row.rate)));
                weight += Symmetric::along(row.axis, row.weight);
                impulse += row.axis * (row.weight * row.goal);
            }
        }
        (weight, impulse)
    }

    /// Lets the joint turn as it likes. Returns what the branch then costs in terms of the parent's spin.
    #[inline(always)]
    fn eliminate(&mut self, branch: &Branch<S>, weight: Symmetric<S>, impulse: Vector<S>) -> Branch<S> {
        let factors = (branch.angular + weight).factored();
        let (spin, velocity) = (factors.forward_all(weight.full()), factors.forward_all(branch.mixed));
        let free = factors.divide(factors.forward(branch.impulse.angular + impulse));
        let (by_spin, by_velocity) =
            (spin.scaled_rows(factors.inverse_pivots), velocity.scaled_rows(factors.inverse_pivots));
        self.elimination = Elimination { lower: factors.lower, free, by_spin, by_velocity };
        Branch {
            angular: weight - spin.transposed_times(by_spin).upper(),
            mixed: spin.transposed_times(by_velocity),
            linear: branch.linear - velocity.transposed_times(by_velocity).upper(),
            impulse: Velocity {
                linear: branch.impulse.linear - velocity.apply_transposed(free),
                angular: spin.apply_transposed(free) - impulse,
            },
        }
    }
}

impl<S: Simd> Batch<S> {
    /// Improves the velocities of the `live` lanes. Returns the lanes that need another pass, as bits.
    #[inline(always)]
    pub fn run_pass(&mut self, number: u32, live: Mask<S>) -> u32 {
        let count = self.places.len();
        for i in (0..count).rev() {
            own_frame!(self.simd, self.fold(i, live));
        }
        for i in 1..count {
            let parent = self.nodes[self.places[i].parent].trial;
            let node = &mut self.nodes[i];
            let (linear, rule) = (parent.at(node.arm), &node.elimination);
            let scaled = rule.free + rule.by_spin.apply(parent.angular) - rule.by_velocity.apply(linear);
            node.trial = Velocity { linear, angular: Factors::backward(rule.lower, scaled) };
        }
        let share: Option<Real<S>> =
            if number < FULL_STEPS { None } else { Some(own_frame!(self.simd, self.search_line())) };
        for node in &mut self.nodes[..count] {
            node.solved.update(live, node.trial);
        }
        own_frame!(self.simd, self.measure(number, live, share))
    }

    /// Sums up the branch from a link on, and hands it to the parent. At the root, solves it.
    #[inline(always)]
    fn fold(&mut self, i: usize, live: Mask<S>) {
        let (place, node) = (self.places[i], &mut self.nodes[i]);
        let (mixed, linear) = (Matrix::cross(node.moment), Symmetric::diagonal(node.mass));
        let mut branch = Branch { angular: node.inertia, mixed, linear, impulse: node.momentum };
        if std::mem::take(&mut node.has_children) {
            branch.add(&node.children);
        }
        for slot in &mut self.slots[place.slots.0..place.slots.1] {
            branch.add_contact(slot, live);
        }
        if i == 0 {
            node.trial = branch.solve();
            return;
        }
        let (weight, impulse) = node.joint_terms(place.kind);
        let mut branch = node.eliminate(&branch, weight, impulse).moved(node.arm);
        let parent = &mut self.nodes[place.parent];
        if std::mem::replace(&mut parent.has_children, true) {
            branch.add(&parent.children);
        }
        parent.children = branch;
    }
}
