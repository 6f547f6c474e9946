//! The start of a substep: where each link would go if it were free.

use fearless_simd::Simd;

use super::algebra::Symmetric;
use super::batch::{Batch, Link, Velocity};
use crate::lanes::{Real, Vector, Wide, own_frame};

impl<S: Simd> Link<S> {
    /// Works out the lever and the inertia for the present rotation.
    #[inline(always)]
    pub fn orient(&mut self) {
        own_frame!(self.weight.mass.simd(), {
            let axes = self.motion.rotation.matrix();
            (self.lever, self.inertia) = (axes.apply(self.weight.center), self.weight.inertia.turned(axes));
        });
    }
}

impl<S: Simd> Batch<S> {
    /// The length of the substep, s.
    #[inline(always)]
    pub fn dt(&self) -> Real<S> {
        Real::splat(self.simd, self.step.dt)
    }

    #[inline(always)]
    pub fn prepare(&mut self) {
        let count = self.places.len();
        for i in 0..count {
            if self.step.number == 0 {
                self.before[i] = self.links[i].motion;
                self.links[i].orient();
            }
            own_frame!(self.simd, self.place(i));
        }
        let offset = if self.needs.pins { self.balance_targets() } else { Vector::zero(self.simd) };
        for i in 0..count {
            let free = if self.needs.pins { self.pull_pins(i, offset) } else { self.fall(i) };
            own_frame!(self.simd, self.set_free(i, free));
        }
        self.prepare_joints();
    }

    /// Sets a link's arm and drift, and moves its anchor on to the end of the substep.
    #[inline(always)]
    fn place(&mut self, i: usize) {
        let parent = self.places[i].parent;
        self.links[i].drift = if i == 0 { self.whole.velocity } else { self.links[parent].drift };
        self.nodes[i].arm = self.links[parent].motion.rotation.apply(self.links[i].motion.anchor);
        if !self.needs.targets {
            return;
        }
        self.cut_target(i);
        if i > 0 {
            let anchor = self.target_anchor(i).or(self.whole.follows.is_positive(), self.links[i].motion.anchor);
            let rate = (anchor - self.links[i].motion.anchor) * self.dt().recip();
            let moved = self.links[parent].motion.rotation.apply(rate);
            self.links[i].drift += moved;
            self.links[i].motion.anchor = anchor;
        }
        own_frame!(self.simd, self.follow_target(i));
    }

    /// The velocity of a link that only gravity acts on.
    #[inline(always)]
    fn fall(&self, i: usize) -> Velocity<S> {
        let motion = &self.links[i].motion;
        Velocity { linear: motion.linear + self.whole.gravity * self.dt(), angular: motion.angular }
    }

    /// Sets a link's mass terms from its `free` velocity, and takes its present one as the first guess.
    #[inline(always)]
    fn set_free(&mut self, i: usize, free: Velocity<S>) {
        let damped = self.whole.spin_damping * self.dt() + 1.0;
        let (link, node) = (&self.links[i], &mut self.nodes[i]);
        let (mass, angular) = (link.weight.mass, link.motion.angular);
        let linear = (free.linear - link.drift) * mass;
        node.mass = mass;
        node.moment = link.lever * mass;
        node.inertia = link.inertia * damped + Symmetric::of_point(link.lever, mass);
        node.momentum = Velocity { linear, angular: link.inertia.apply(free.angular) + link.lever.cross(linear) };
        node.solved = Velocity { linear: link.motion.linear - link.drift - angular.cross(link.lever), angular };
        let (first, end) = self.places[i].slots;
        for slot in &mut self.slots[first..end] {
            let constraint = &mut slot.constraint;
            constraint.goal = constraint.goal - link.drift;
            slot.velocity = node.solved.at(constraint.arm);
            constraint.load = constraint.load.max((constraint.goal - slot.velocity).dot(constraint.normal) * mass);
        }
    }
}
