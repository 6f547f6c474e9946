//! Easing a tree out of scenery without giving it energy.
//!
//! A contact takes an overlap out by giving the link a velocity, which it would keep. So the work that deep contacts do
//! is counted, and taken off the tree's kinetic energy at the end of the step.

use super::tree::{LinkState, Tree};
use crate::glam::Vec3;

/// Easing starts at an overlap deeper than any impact leaves, and goes on down to the second, m for a person.
const DEPTHS: [f32; 2] = [0.01, 0.001];

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Easing {
    /// What has been done in this step, J, and the velocity of the scenery that did it.
    pub work: f32,
    pub velocity: Vec3,
    /// Whether any was done in the step before.
    is_under_way: bool,
}

impl Tree {
    /// Whether a contact with this gap counts. Pins take the energy out by themselves, and a tree that stands on its
    /// motors is to feel nothing but its contacts.
    #[inline]
    pub(super) fn is_eased(&self, gap: f32) -> bool {
        -gap > DEPTHS[usize::from(self.easing.is_under_way)] * self.whole.size && !self.is_pinned && !self.has_servos
    }

    /// Takes the work of this step's easing out again.
    pub(super) fn end_easing(&mut self) {
        let Easing { work, velocity, .. } = self.easing;
        self.easing = Easing { is_under_way: work > 0.0, ..Easing::default() };
        if work <= 0.0 {
            return;
        }
        let twice_energy = |link: &LinkState| {
            let spin: Vec3 = link.motion.rotation.conjugate() * link.motion.angular;
            link.mass * link.motion.linear.distance_squared(velocity) + spin.dot(link.inertia * spin)
        };
        let kept: f32 = (1.0 - 2.0 * work / self.links.iter().map(twice_energy).sum::<f32>()).max(0.0).sqrt();
        for LinkState { motion, .. } in &mut self.links {
            (motion.linear, motion.angular) = (velocity.lerp(motion.linear, kept), motion.angular * kept);
        }
        self.refresh();
    }
}
