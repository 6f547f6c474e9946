//! Making the passes converge, and telling when they have.

use fearless_simd::Simd;

use super::batch::{Batch, Velocity};
use crate::lanes::{Mask, Real, Vector, Wide, own_frame};
use crate::solver::link::Kind;

/// A contact or a limit is close enough if it would be off by no more than this after the substep: m for a person, and rad.
const DISTANCE_TOLERANCE: f32 = 3e-4;
const ANGLE_TOLERANCE: f32 = 2e-3;
/// Friction and a capped motor may be off by this share of their greatest impulse.
const FRICTION_TOLERANCE: f32 = 0.01;
const CAP_TOLERANCE: f32 = 0.03;
/// From this pass on, a contact's load changes by half the way only. Friction changes the load, which changes friction.
const DAMPED_FROM: u32 = 3;
/// Friction alone asks for no more than so many passes. What it then lacks makes a slide start a substep late.
const FRICTION_PASSES: u32 = 3;
const SEARCH_STEPS: u32 = 4;
/// A step that is cut to less than this share is followed by another.
const ENOUGH_STEP: f32 = 0.5;
/// The shortest share of Newton's step that is taken.
const LEAST_STEP: f32 = 0.01;

impl<S: Simd> Batch<S> {
    /// Works out the impulses at the solved velocities. Returns, as bits, the lanes in which one differs from what
    /// the pass assumed, or in which only a small `share` of its step was taken.
    #[inline(always)]
    pub fn measure(&mut self, number: u32, live: Mask<S>, share: Option<Real<S>>) -> u32 {
        let rate = self.dt().recip();
        let (speed, spin) = (self.whole.size * rate * DISTANCE_TOLERANCE, rate * ANGLE_TOLERANCE);
        let mut wrong: Mask<S> = Mask::from_bits(self.simd, 0);
        if let Some(share) = share {
            wrong = share.below(ENOUGH_STEP);
        }
        for i in 0..self.places.len() {
            wrong = wrong | own_frame!(self.simd, self.measure_contacts(i, number, live, speed, share));
            if i > 0 {
                wrong = wrong | own_frame!(self.simd, self.measure_joint(i, spin));
            }
        }
        wrong.bits()
    }

    #[inline(always)]
    fn measure_contacts(
        &mut self,
        i: usize,
        number: u32,
        live: Mask<S>,
        tolerance: Real<S>,
        share: Option<Real<S>>,
    ) -> Mask<S> {
        let (node, (first, end)) = (&self.nodes[i], self.places[i].slots);
        let (mut wrong, small) = (Mask::from_bits(self.simd, 0), node.mass * tolerance);
        for slot in &mut self.slots[first..end] {
            let constraint = &mut slot.constraint;
            let before: Vector<S> = std::mem::replace(&mut slot.velocity, node.solved.at(constraint.arm));
            let short = constraint.goal - slot.velocity;
            let along = short.dot(constraint.normal);
            let (across, pressed) = (short - constraint.normal * along, along * slot.pressing);
            let mut impulse: Vector<S> = constraint.normal * pressed + across * slot.rubbing;
            if let Some(share) = share {
                // As far as the velocities are still the last pass's, so is the impulse that gave them.
                let short: Vector<S> = constraint.goal - before;
                let assumed: Vector<S> = constraint.normal
                    * (short.dot(constraint.normal) * (slot.pressing - slot.rubbing))
                    + short * slot.rubbing;
                impulse += (slot.impulse - assumed) * (-share + 1.0);
            }
            slot.impulse.update(live, impulse);

            let acted = slot.pressing.is_positive();
            let load = pressed.or(acted, along * node.mass).at_least(0.0);
            constraint.load = if number < DAMPED_FROM { load } else { (load + constraint.load) * 0.5 };
            let (slip, most) = (across.length(), constraint.friction * load);
            let misjudged = (slip * slot.rubbing - (slip * constraint.friction_weight).min(most)).abs();
            let mut is_wrong = (-impulse.dot(constraint.normal)).above(small) | (acted & (-pressed).above(small));
            if number < FRICTION_PASSES {
                is_wrong = is_wrong | (acted & misjudged.above(most * FRICTION_TOLERANCE + small * CAP_TOLERANCE));
            }
            let is_contact = constraint.weight.is_positive() & !constraint.friction.is_negative();
            wrong = wrong | (is_contact & (is_wrong | (!acted & along.above(tolerance))));
        }
        wrong
    }

    #[inline(always)]
    fn measure_joint(&mut self, i: usize, tolerance: Real<S>) -> Mask<S> {
        let place = self.places[i];
        let spin = self.nodes[i].solved.angular - self.nodes[place.parent].solved.angular;
        let node = &mut self.nodes[i];
        let (torque, small) = (&mut node.torque, node.inertia.largest_diagonal() * tolerance);
        let wanted = (torque.push - spin * torque.damper).length();
        let share = wanted.factor_within(torque.cap);
        let mut wrong =
            ((share - torque.share).abs() * wanted).above(torque.cap * CAP_TOLERANCE + small * CAP_TOLERANCE);
        // A stiff motor asks for far more once it starts to give way. Without this it would take a pass for each doubling.
        let excess = (torque.share * wanted - torque.cap).at_least(0.0);
        torque.share = (wanted + excess * torque.urgency).factor_within(torque.cap);
        if place.kind != Kind::Free {
            for row in &mut node.rows {
                row.rate = row.axis.dot(spin);
                let nearest = row.rate.clamp(row.low, row.high);
                let pulls = ((nearest - row.goal).abs() * row.weight).above(small);
                wrong = wrong | pulls | (!row.weight.is_positive() & (nearest - row.rate).abs().above(tolerance));
            }
        }
        wrong
    }

    /// Shortens the step from the solved velocities to the trial ones to where the true cost is least. Returns the share
    /// of it that is left.
    ///
    /// The cost's slope along the step is that of the pass's own quadratic, which is zero at the step's end, corrected
    /// for the limits and contacts that start or stop acting on the way.
    #[inline(always)]
    pub fn search_line(&mut self) -> Real<S> {
        let (count, one) = (self.places.len(), Real::splat(self.simd, 1.0));
        let mut curvature = Real::splat(self.simd, 1e-20);
        for i in 0..count {
            own_frame!(self.simd, self.add_curvature(i, &mut curvature));
        }
        let mut share = one;
        for _ in 0..SEARCH_STEPS {
            let mut slope = ((share - 1.0) * curvature, curvature);
            for i in 0..count {
                own_frame!(self.simd, self.correct_slope(i, share, &mut slope));
            }
            share = (share - slope.0 / slope.1.max(curvature * LEAST_STEP)).at_least(LEAST_STEP).at_most(1.0);
        }
        for node in &mut self.nodes[..count] {
            node.trial.linear = node.solved.linear.lerp(node.trial.linear, share);
            node.trial.angular = node.solved.angular.lerp(node.trial.angular, share);
        }
        share
    }

    #[inline(always)]
    fn change(&self, i: usize) -> Velocity<S> {
        let node = &self.nodes[i];
        Velocity { linear: node.trial.linear - node.solved.linear, angular: node.trial.angular - node.solved.angular }
    }

    #[inline(always)]
    fn add_curvature(&mut self, i: usize, sum: &mut Real<S>) {
        let (place, node, change) = (self.places[i], &self.nodes[i], self.change(i));
        let (center, spin) = (change.at(self.links[i].lever), change.angular - self.change(place.parent).angular);
        *sum += center.dot(center) * node.mass + change.angular.dot(self.links[i].inertia.apply(change.angular));
        if i > 0 {
            *sum += spin.dot(spin) * node.torque.damper * node.torque.share;
        }
        if i > 0 && place.kind != Kind::Free {
            for row in &node.rows {
                let change = row.axis.dot(spin);
                *sum += change * change * row.weight;
            }
        }
        for slot in &mut self.slots[place.slots.0..place.slots.1] {
            let (moved, normal) = (change.at(slot.constraint.arm), slot.constraint.normal);
            (slot.short, slot.change) = ((slot.constraint.goal - slot.velocity).dot(normal), moved.dot(normal));
            *sum += slot.change * slot.change * (slot.pressing - slot.rubbing) + moved.dot(moved) * slot.rubbing;
        }
    }

    /// Corrects the cost's first and second derivative at this `share` of the step.
    #[inline(always)]
    fn correct_slope(&self, i: usize, share: Real<S>, (slope, curvature): &mut (Real<S>, Real<S>)) {
        let place = self.places[i];
        for slot in &self.slots[place.slots.0..place.slots.1] {
            let short = slot.short - slot.change * share;
            let acts = short.is_positive() | slot.constraint.friction.is_negative();
            let extra = (slot.constraint.weight.only(acts) - slot.pressing) * slot.change;
            *slope += -(extra * short);
            *curvature += extra * slot.change;
        }
        if i > 0 && place.kind != Kind::Free {
            let (spin, weight) =
                (self.change(i).angular - self.change(place.parent).angular, self.nodes[i].limit_weight);
            for row in &self.nodes[i].rows {
                let change = row.axis.dot(spin);
                let rate = row.rate + change * share;
                let beyond = rate - rate.clamp(row.low, row.high);
                *slope += (beyond * weight - (rate - row.goal) * row.weight) * change;
                *curvature += (weight.only(beyond.abs().is_positive()) - row.weight) * change * change;
            }
        }
    }
}
