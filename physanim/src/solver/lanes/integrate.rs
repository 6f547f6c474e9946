//! The end of a substep: from velocities to the next pose.
//!
//! Each joint turns, and positions follow by forward kinematics, so no joint can open. The links move on arcs and their
//! velocities are tangents, which would lose momentum; so the whole tree is then shifted to where its momentum took its
//! centre of mass, and given the spin that keeps its angular momentum.

use fearless_simd::Simd;

use super::algebra::{Factors, Symmetric};
use super::batch::{Batch, Velocity};
use crate::lanes::{Mask, Real, Rotation, Vector, Wide, own_frame};

/// No link spins faster than this, in radians for each substep.
const MOST_TURN: f32 = 3.0;

/// Sums over the links, about the first one's joint and relative to the tree's velocity.
#[derive(Clone, Copy)]
struct Totals<S: Simd> {
    mass: Real<S>,
    moment: Vector<S>,
    inertia: Symmetric<S>,
    momentum: Velocity<S>,
}

impl<S: Simd> Totals<S> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self { mass: Wide::zero(simd), moment: Wide::zero(simd), inertia: Wide::zero(simd), momentum: Wide::zero(simd) }
    }

    /// The angular momentum about the centre of mass.
    #[inline(always)]
    fn spin(&self) -> Vector<S> {
        self.momentum.angular - self.moment.cross(self.momentum.linear) * self.mass.recip()
    }

    /// The inertia about the centre of mass.
    #[inline(always)]
    fn central_inertia(&self) -> Factors<S> {
        (self.inertia - Symmetric::of_point(self.moment, self.mass.recip())).factored()
    }
}

impl<S: Simd> Batch<S> {
    #[inline(always)]
    pub fn integrate(&mut self) {
        let (count, origin) = (self.places.len(), self.links[0].motion.position);
        let (mut before, mut after) = (Totals::zero(self.simd), Totals::zero(self.simd));
        for i in 0..count {
            own_frame!(self.simd, self.take_velocity(i, &mut before));
        }
        if self.exact != 0 {
            before.momentum = own_frame!(self.simd, self.exact_momentum())
                .or(Mask::from_bits(self.simd, self.exact), before.momentum);
        }
        // Pins would only have to take these corrections out again.
        let (loose, mut precession) = (self.dt().same(1.0) - self.whole.hold, Vector::zero(self.simd));
        if self.needs.tumbling {
            // Half of what the tree's spin changes by in the substep. Without it, a tumble would speed up.
            let (inertia, spin) = (before.central_inertia(), before.spin());
            precession = inertia.solve(spin.cross(inertia.solve(spin))) * (loose * self.dt() * 0.5);
        }
        for i in 0..count {
            own_frame!(self.simd, self.turn(i, precession));
            own_frame!(self.simd, self.add_to(&mut after, i, self.links[i].motion.position + self.links[i].lever));
        }
        let share = before.mass.recip();
        let center = after.moment * share;
        let travel = (after.momentum.linear * share + self.whole.velocity) * self.dt();
        let origin = origin + (travel + (before.moment - after.moment) * share);
        let linear = (before.momentum.linear - after.momentum.linear) * share;
        let mut added = Velocity { linear, angular: Vector::zero(self.simd) };
        if self.needs.tumbling {
            added.angular = after.central_inertia().solve((before.spin() - after.spin()) * loose);
        }
        for link in &mut self.links[..count] {
            let motion = &mut link.motion;
            motion.linear += added.at(motion.position + link.lever - center) + self.whole.velocity;
            motion.angular += added.angular;
            motion.position += origin;
        }
    }

    /// Gives a link its solved velocity, relative to the tree's, and counts it in the `totals`.
    #[inline(always)]
    fn take_velocity(&mut self, i: usize, totals: &mut Totals<S>) {
        // `trial` is free now. It takes each joint's place before the turn.
        let joint = if i == 0 {
            Vector::zero(self.simd)
        } else {
            self.nodes[self.places[i].parent].trial.linear + self.nodes[i].arm
        };
        let (link, node) = (&mut self.links[i], &mut self.nodes[i]);
        node.trial.linear = joint;
        link.motion.linear = node.solved.at(link.lever) + (link.drift - self.whole.velocity);
        link.motion.angular = node.solved.angular;
        let center = joint + link.lever;
        self.add_to(totals, i, center);
    }

    /// The momentum that the links would have had if free, and what they `received`.
    #[inline(always)]
    fn exact_momentum(&self) -> Velocity<S> {
        let mut sum = self.received;
        for (link, node) in self.links.iter().zip(&self.nodes).take(self.places.len()) {
            let (joint, carried) = (node.trial.linear, (link.drift - self.whole.velocity) * node.mass);
            sum.linear += node.momentum.linear + carried;
            sum.angular +=
                node.momentum.angular + joint.cross(node.momentum.linear) + (joint + link.lever).cross(carried);
        }
        sum
    }

    #[inline(always)]
    fn add_to(&self, totals: &mut Totals<S>, i: usize, center: Vector<S>) {
        let link = &self.links[i];
        let momentum = link.motion.linear * link.weight.mass;
        totals.mass += link.weight.mass;
        totals.moment += center * link.weight.mass;
        totals.momentum.linear += momentum;
        if self.needs.tumbling {
            totals.inertia += link.inertia + Symmetric::of_point(center, link.weight.mass);
            totals.momentum.angular += link.inertia.apply(link.motion.angular) + center.cross(momentum);
        }
    }

    /// Turns a link on its parent, and then with it, so that a hinge keeps its axis. Its position is from the first link's.
    #[inline(always)]
    fn turn(&mut self, i: usize, precession: Vector<S>) {
        let (parent, dt) = (self.places[i].parent, self.dt());
        let own = self.links[i].motion.angular;
        let turn = (if i == 0 { own + precession } else { own - self.links[parent].motion.angular }) * dt;
        let mut turn = Rotation::from_turn(turn * turn.length().factor_within(dt.same(MOST_TURN)));
        let mut position = Vector::zero(self.simd);
        if i > 0 {
            let above = &self.links[parent].motion;
            turn = self.aims[parent].turn.after(turn);
            position = above.position + above.rotation.apply(self.links[i].motion.anchor);
        }
        // The target's turn has been used, and gives its place to the link's own.
        self.aims[i].turn = turn.normalized();
        let link = &mut self.links[i];
        (link.motion.position, link.motion.rotation) = (position, turn.after(link.motion.rotation).normalized());
        link.orient();
    }
}
