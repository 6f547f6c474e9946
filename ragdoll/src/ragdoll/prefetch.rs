//! Asking for a ragdoll's memory before it is read, as [`prefetch`] does. `sinew-fighter` does so for a crowd.

use sinew_rig::{prefetch, prefetch_between};

use super::Ragdoll;

#[doc(hidden)]
impl Ragdoll {
    /// What the questions about its state read, and the calls below.
    #[inline]
    pub fn prefetch_state(&self) {
        prefetch_between(&self.state, &self.root);
    }

    /// What [`prepare`](Self::prepare) reads.
    #[inline]
    pub fn prefetch_to_prepare(&self) {
        if !self.dormant {
            return prefetch(self);
        }
        prefetch_between(&self.root, &self.events);
        prefetch_between(&self.settings, &self.own_feet.balancer);
        prefetch(&self.senses.crowded);
    }

    /// What [`apply`](Self::apply) reads while it is dormant.
    #[inline]
    pub fn prefetch_to_apply(&self) {
        self.prefetch_state();
        prefetch(&self.settings.standing_collide);
        self.physics.prefetch_pending();
    }

    /// What [`update`](Self::update) reads.
    #[inline]
    pub fn prefetch_to_update(&self) {
        if self.dormant { prefetch_between(&self.root, &self.thresholds) } else { prefetch(self) }
    }
}
