//! Targets and pins.
//!
//! A pin has two halves, as in [`Drive`](crate::Drive). The change in the target's velocity goes straight into the
//! link's, uncapped. Only the error that remains is corrected by a capped spring. The target's velocity is the one that
//! agrees with the joints and that integration turns into exactly the next target, so an undisturbed tree has no error.

use fearless_simd::Simd;

use super::batch::{Batch, Spring, Target, Velocity};
use crate::lanes::{Real, Rotation, Vector, Wide, own_frame};

impl<S: Simd> Spring<S> {
    /// The same with its frequency and its drag multiplied by `vigour`, if that is given.
    #[inline(always)]
    pub fn weakened(self, vigour: Option<Real<S>>) -> Self {
        match vigour {
            Some(vigour) => {
                Self { stiffness: self.stiffness * vigour * vigour, damping: self.damping * vigour, ..self }
            }
            None => self,
        }
    }

    /// The `spring` and `damper` of a step, for which `Δv = (spring·e + damper·ė) / (1 + damper)`: backward Euler.
    #[inline(always)]
    pub fn factors(&self, dt: Real<S>) -> (Real<S>, Real<S>) {
        let spring = self.stiffness * dt;
        let damper = (self.damping + spring) * dt;
        // Beyond 1000 only the ratio of the two has any effect, and larger numbers would cost precision.
        let scale = dt.same(1e3) / damper.at_least(1e3);
        (spring * scale, damper * scale)
    }

    /// The change of velocity that closes an `error` and a `lag` in velocity, before any cap.
    #[inline(always)]
    fn change(&self, error: Vector<S>, lag: Vector<S>, dt: Real<S>) -> Vector<S> {
        let (spring, damper) = self.factors(dt);
        (error * spring + lag * damper) * (damper + 1.0).recip()
    }
}

impl<S: Simd> Target<S> {
    #[inline(always)]
    fn at(&self, share: f32) -> (Vector<S>, Rotation<S>) {
        if share == 0.0 {
            return (self.from_position, self.from_rotation);
        }
        if share == 1.0 {
            return (self.to_position, self.to_rotation);
        }
        let share = self.from_position.x.same(share);
        let rotation = self.from_rotation + (self.to_rotation - self.from_rotation) * share;
        (self.from_position.lerp(self.to_position, share), rotation.normalized())
    }
}

impl<S: Simd> Batch<S> {
    /// Cuts this substep's part out of a link's target.
    #[inline(always)]
    pub fn cut_target(&mut self, i: usize) {
        let ((from, to), aim) = (self.step.shares(), &mut self.aims[i]);
        (aim.now.from_position, aim.now.from_rotation) = aim.target.at(from);
        (aim.now.to_position, aim.now.to_rotation) = aim.target.at(to);
        if i == 0 {
            (aim.now.from_position, aim.now.to_position) = (Vector::zero(self.simd), Vector::zero(self.simd));
        }
    }

    /// Where the targets put a link's joint in its parent's frame, at the end of the substep.
    #[inline(always)]
    pub fn target_anchor(&self, i: usize) -> Vector<S> {
        let (own, parent) = (&self.aims[i].target, &self.aims[self.places[i].parent].target);
        let from_first = self.places[i].parent == 0;
        let bone = if from_first { own.to_position } else { own.to_position - parent.to_position };
        let (last, now) = (parent.to_rotation.inverse().apply(bone), self.links[i].motion.anchor);
        let left = self.step.count - self.step.number;
        if left == 1 { last } else { now.lerp(last, Real::splat(self.simd, 1.0 / left as f32)) }
    }

    /// Works out how a link's target moves, and how far its joint is from the target's.
    #[inline(always)]
    pub fn follow_target(&mut self, i: usize) {
        let (parent, rate, own) = (self.places[i].parent, self.dt().recip(), self.aims[i].now);
        let turn = own.to_rotation.after(own.from_rotation.inverse());
        self.aims[i].turn = turn;
        if i == 0 {
            self.aims[0].velocity = Velocity { linear: Vector::zero(self.simd), angular: turn.to_turn() * rate };
            return;
        }
        let above = &self.aims[parent];
        let spin = above.turn.inverse().after(turn).to_turn() * rate;
        let (above_velocity, bone) = (above.velocity, own.from_position - above.now.from_position);
        // Carries the target's parent onto the simulated one.
        let carry = self.links[parent].motion.rotation.after(above.now.from_rotation.inverse());
        let error = carry.after(own.from_rotation).after(self.links[i].motion.rotation.inverse());
        let (aim, anchors) = (&mut self.aims[i], self.links[i].drift - self.links[parent].drift);
        if self.needs.pins {
            aim.velocity =
                Velocity { linear: above_velocity.at(bone) + anchors, angular: above_velocity.angular + spin };
        }
        (aim.error, aim.spin) = (error.rotation_vector(), carry.apply(spin));
    }

    /// What to add to every target's velocity, so that together they take the centre of mass where the targets put it.
    #[inline(always)]
    pub fn balance_targets(&mut self) -> Vector<S> {
        let (mut mass, mut missing, rate) = (Real::zero(self.simd), Vector::zero(self.simd), self.dt().recip());
        for (link, aim) in self.links.iter().zip(&mut self.aims).take(self.places.len()) {
            own_frame!(self.simd, {
                let (from, to) = (aim.now.from_rotation, aim.now.to_rotation);
                let (lever, next_lever) = (from.apply(link.weight.center), to.apply(link.weight.center));
                let chord = ((aim.now.to_position - aim.now.from_position) + (next_lever - lever)) * rate;
                // From here on, these are of the centre of mass.
                aim.velocity.linear = aim.velocity.at(lever);
                aim.now.from_position += lever;
                missing += (chord - aim.velocity.linear) * link.weight.mass;
                mass += link.weight.mass;
            });
        }
        let first = &self.aims[0].target;
        missing * mass.recip() + (first.to_position - first.from_position) * (rate / self.step.count as f32)
    }

    /// The velocity that gravity and its pins would give a free link.
    #[inline(always)]
    pub fn pull_pins(&mut self, i: usize, offset: Vector<S>) -> Velocity<S> {
        let (dt, first) = (self.dt(), self.aims[0].target.at(self.step.shares().0).0);
        let (link, aim) = (&self.links[i], &mut self.aims[i]);
        let vigour: Option<Real<S>> = self.needs.weakness.then_some(aim.vigour);
        let wanted = Velocity { linear: aim.velocity.linear + offset, angular: aim.velocity.angular };
        let linear = own_frame!(self.simd, {
            let (pin, hold) = (aim.pins.position.weakened(vigour), aim.pins.position_hold);
            let led = link.motion.linear + (wanted.linear - aim.pace.linear) * hold;
            let error = (first - link.motion.position) + (aim.now.from_position - link.lever);
            let change = pin.change(error, wanted.linear - led, dt);
            let cap = pin.max_acceleration.min(pin.max_force / link.weight.mass) * dt;
            led + change * change.length().factor_within(cap) + self.whole.gravity * (dt - dt * hold)
        });
        let angular = own_frame!(self.simd, {
            let pin = aim.pins.rotation.weakened(vigour);
            let led = link.motion.angular + (wanted.angular - aim.pace.angular) * aim.pins.rotation_hold;
            let error = aim.now.from_rotation.after(link.motion.rotation.inverse()).rotation_vector();
            let change = pin.change(error, wanted.angular - led, dt);
            let by_torque = link.inertia.apply(change).length().factor_within(pin.max_force * dt);
            led + change * change.length().factor_within(pin.max_acceleration * dt).min(by_torque)
        });
        aim.pace = wanted;
        Velocity { linear, angular }
    }
}
