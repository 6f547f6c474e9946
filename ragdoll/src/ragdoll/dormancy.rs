//! Leaving the simulation while nothing happens, and coming back.

use rapier3d::prelude::PhysicsWorld;
use sinew_physanim::Motor;

use super::Ragdoll;
use crate::state::State;

impl Ragdoll {
    /// Counts a character that nothing has disturbed since its spawn as long quiet. A crowd that was simulated even for
    /// one step would leave rapier's working memory sized for all of it.
    pub(super) fn start_quiet(&mut self) {
        let Some(after) = std::mem::take(&mut self.fresh).then_some(self.settings.dormant_after).flatten() else {
            return;
        };
        let holds = |motor: &Motor| !motor.simulated || motor.position.frequency.min(motor.rotation.frequency) >= 1.0;
        if after.is_finite() && self.fade == 0.0 && self.is_calm() && self.motors.iter().all(holds) {
            self.quiet = after.max(f32::MIN_POSITIVE);
        }
    }

    /// Goes dormant, or wakes.
    pub(super) fn doze(&mut self, world: &mut PhysicsWorld) {
        // The drive's clock stops while it is dormant, so a change of motors must be over.
        let due =
            self.settings.dormant_after.is_some_and(|after| self.quiet > 0.0 && self.quiet >= after.max(self.fade));
        if due && !self.dormant {
            self.physics.notice_grips(world);
        }
        if due && self.state == State::Upright && !self.physics.is_tied() {
            self.dormant = true;
        } else if due || self.dormant {
            self.wake(world);
        }
        if self.dormant {
            self.physics.unjoin(world);
        } else {
            self.physics.join(world, &self.def.0);
        }
        self.physics.set_enabled(world, !self.dormant);
    }

    /// Puts dormant bodies back where the last tick showed them, moving as the animation did.
    pub(super) fn wake(&mut self, world: &mut PhysicsWorld) {
        (self.quiet, self.fresh) = (0.0, false);
        self.physics.join(world, &self.def.0);
        self.physics.set_enabled(world, true);
        if std::mem::take(&mut self.dormant) {
            self.catch_up();
            for (i, target) in self.targets.iter().enumerate() {
                self.physics.place(world, i, *target, self.physics.drive.drive().target_velocity(i));
            }
            self.physics.reset_joints(world, &self.def.0, &self.targets);
            self.physics.drive.read(world);
        }
    }

    /// Tells the drive how the targets moved in the last dormant tick, which is all that it needs to know of them.
    pub(super) fn catch_up(&mut self) {
        if let Some(dt) = self.untold.take() {
            self.physics.drive.drive_mut().restart();
            self.physics.drive.follow(&self.earlier, dt);
            self.physics.drive.follow(&self.targets, dt);
        }
    }
}
