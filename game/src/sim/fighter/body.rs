//! Step 6 of the tick: blows reach the ragdoll, physics follows the pose, and the fighter falls and gets up.

use super::{Detail, Fighter, SHIELD, SWORD};
use crate::TICK;
use crate::sim::Counts;
use rapier3d::prelude::PhysicsWorld;
use sinew_combat::{Blow, Combat, Outcome, Source, Struck};
use sinew_ragdoll::{Event, Lying, State};
use sinew_rig::glam::Vec3;

/// The impulse that throws down a fighter whose poise or life is gone, in N·s. A sword alone would only tip one over.
const FELLING: f32 = 150.0;

impl Fighter {
    /// Takes a blow on the body, the shield or the blade.
    pub fn feel(&mut self, blow: &Blow) {
        let (point, body) = (blow.contact.point, blow.contact.user_data as usize);
        match (blow.contact.struck, blow.outcome) {
            (_, Outcome::Dodged) => {}
            // Physics has already delivered the push of a thrown thing.
            _ if matches!(blow.contact.source, Source::Thrown { .. }) => {
                if blow.poise_broken {
                    self.ragdoll.knock_down();
                }
            }
            (Struck::Body(..), _) if (blow.poise_broken || blow.lethal) && !self.ragdoll.state().is_down() => {
                let away = blow.impulse.with_y(0.0).normalize_or_zero() + self.mover.root.rotation * Vec3::NEG_Z * 0.7;
                let chest = self.kind.ragdoll.body(sinew_ragdoll::BodyPart::Chest).unwrap_or(0);
                self.ragdoll.flinch(body, point, blow.impulse);
                self.ragdoll.flinch(chest, self.chest(), away.normalize_or_zero() * FELLING);
                self.ragdoll.knock_down();
            }
            (Struck::Body(..), _) if blow.impulse == Vec3::ZERO => {}
            (Struck::Body(..), _) => _ = self.ragdoll.hit(body, point, blow.impulse),
            _ if self.far => {}
            (target, _) => {
                let hand = self.kind.hands[if matches!(target, Struck::Shield(_)) { SHIELD } else { SWORD }];
                self.ragdoll.flinch(hand, point, blow.impulse);
                self.ragdoll.match_animation(hand);
            }
        }
        if blow.lethal && !self.undying {
            self.ragdoll.kill();
        }
    }

    /// Pulls the bodies toward the target pose during the world's next step.
    pub fn drive(&mut self, world: &mut PhysicsWorld) {
        if self.detail != Detail::Skipped {
            self.weigh_hands(world);
            self.ragdoll.drive(world, self.mover.root, &self.target);
        }
    }

    /// Reads the step that the world has taken, and notes what is shown.
    pub fn read_step(&mut self, world: &PhysicsWorld) {
        self.felt.clear();
        if self.detail != Detail::Skipped {
            self.felt.extend(self.ragdoll.update(world));
            self.note_shown();
            self.joint_gap = if self.ragdoll.is_dormant() { 0.0 } else { self.ragdoll.joint_gap() };
            let finite = self.vectors().all(Vec3::is_finite);
            self.finite = finite;
        }
    }

    /// Tells the rules who is down, and starts a get-up.
    pub fn settle(&mut self, world: &PhysicsWorld, combat: &mut Combat, counts: &mut Counts) {
        for &event in &self.felt {
            match event {
                Event::Changed { from, to } if to.is_down() && !from.is_down() => {
                    counts.knockdown += 1;
                    combat.set_down(self.id, true);
                }
                Event::Changed { from: State::GettingUp, .. } => {
                    counts.get_up += 1;
                    combat.set_down(self.id, false);
                }
                _ => {}
            }
        }
        if self.ragdoll.state() == State::Staggering {
            combat.interrupt(self.id, 2.0 * TICK);
        }
        if let Some(lying) = self.ragdoll.ready_to_get_up() {
            let (montage, first) = &self.kind.get_ups[usize::from(lying == Lying::Back)];
            if let Some(root) = self.ragdoll.get_up(world, first, self.kind.graph.duration(*montage)) {
                self.mover.place(root);
                self.kind.graph.play(&mut self.graph, *montage);
                self.target.clone_from(first);
                self.note_shown();
            }
            if self.undying && !combat[self.id].is_alive() {
                combat.revive(self.id);
                combat.set_down(self.id, true);
            }
        }
    }

    pub(super) fn note_shown(&mut self) {
        self.physics_offset.clone_from(self.ragdoll.pose());
        self.physics_offset.subtract(&self.target);
        self.gear[0] = self.held(self.ragdoll.root(), self.ragdoll.pose());
    }
}
