//! Asking for a fighter's memory before a step of its tick reads it. A crowd does not fit in the cache.

use super::Fighter;
use sinew_rig::{prefetch, prefetch_between};

impl Fighter {
    /// What the rules and the senses read.
    #[inline]
    pub(crate) fn prefetch_core(&self) {
        prefetch_between(&self.id, &self.shown.strikers);
        self.ragdoll.prefetch_state();
    }

    /// What collecting its events reads.
    #[inline]
    pub(crate) fn prefetch_to_report(&self) {
        prefetch_between(&self.id, &self.hands);
        prefetch_between(&self.attacks_begun, &self.ragdoll);
        self.ragdoll.prefetch_state();
    }

    /// One of the four shares of what moving and posing it reads. The later go through the earlier.
    #[inline]
    pub(crate) fn prefetch_to_animate(&self, share: usize) {
        match share {
            0 => {
                prefetch_between(&self.id, &self.animated);
                self.ragdoll.prefetch_state();
            }
            1 => prefetch_between(&self.animated, &self.events),
            2 => self.animated.prefetch(),
            _ => {
                self.graph.prefetch();
                prefetch(&self.shown.next_shapes[..]);
            }
        }
    }

    /// What tells the two calls below which memory to ask for.
    #[inline]
    pub(crate) fn prefetch_flags(&self) {
        prefetch(&self.shown.is_animation);
        prefetch_between(&self.shown.shapes, &self.shown.next_strikers);
        prefetch(&self.animated);
        self.ragdoll.prefetch_state();
    }

    /// What its ragdoll's behaviour reads.
    #[inline]
    pub(crate) fn prefetch_to_prepare(&self) {
        self.ragdoll.prefetch_to_prepare();
        prefetch(&self.motion.root);
        self.prefetch_animated();
    }

    /// What handing its ragdoll to the world reads while that is dormant.
    #[inline]
    pub(crate) fn prefetch_to_drive(&self) {
        prefetch(&self.progress);
        prefetch(&self.hands);
        self.ragdoll.prefetch_to_apply();
    }

    /// One of the two shares of what showing it reads.
    #[inline]
    pub(crate) fn prefetch_to_show(&self, share: usize) {
        if share == 0 {
            prefetch_between(&self.shown.strikers, &self.animated);
            return self.ragdoll.prefetch_to_update();
        }
        self.prefetch_animated();
        if !self.shown.is_animation {
            self.ragdoll.pose().prefetch();
            prefetch(&self.shown.shapes[..]);
            prefetch(&self.shown.physics_offset.turns[..]);
        }
    }

    #[inline]
    fn prefetch_animated(&self) {
        match self.shown.next_is_animated {
            true => prefetch(&self.shown.next_shapes[..]),
            false => self.animated.prefetch(),
        }
    }
}
