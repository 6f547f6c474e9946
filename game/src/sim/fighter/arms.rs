//! Changing arms: the graph draws and stows them, and the rules and the ragdoll follow what is in the hands.

use super::{Fighter, SHIELD, SWORD};
use crate::gear::{BLADE, BLADE_RADIUS, SHIELD_DEPTH, SHIELD_RADIUS};
use crate::sim::Arms;
use rapier3d::prelude::PhysicsWorld;
use sinew_combat::Combat;
use sinew_ragdoll::Item;
use sinew_rig::glam::Vec3;

/// In kilograms.
const SHIELD_MASS: f32 = 2.0;

impl Fighter {
    /// Takes this tick's intent to the rules, with the moves of the arms that are ready.
    pub fn decide(&mut self, combat: &mut Combat) {
        let (kind, intent) = (&self.kind, self.intent);
        let carried = |arms: &Arms| *arms == Arms::Nothing || kind.traits.arms.contains(arms);
        self.wanted = intent.arms.filter(carried).unwrap_or(self.wanted);
        if combat[self.id].phase().is_free() {
            self.select(self.wanted);
            let kind = &self.kind;
            let ready = kind.graph.is_in(&self.graph, kind.handles.ready[self.wanted as usize]);
            let arms = if ready { self.wanted } else { Arms::Nothing };
            if std::mem::replace(&mut self.arms, arms) != arms {
                combat.equip(self.id, &kind.moves[arms as usize].0, kind.rules.weapon_mass);
            }
        }
        let can_guard = matches!(self.arms, Arms::SwordAndShield | Arms::Sword);
        combat.set_input(self.id, sinew_combat::Input::new(intent.press, intent.guard && can_guard));
    }

    /// Has the graph draw these arms. Grenades have no drawn state.
    pub(super) fn select(&mut self, arms: Arms) {
        self.graph.set(self.kind.handles.arms, if arms == Arms::Grenades { 0 } else { arms as i32 });
    }

    /// Whether the shield (0), the sword (1), the bow (2) or an arrow (3) is in its hand.
    pub fn holds(&self, item: usize) -> bool {
        self.kind.graph.is_held(&self.graph, self.kind.handles.items[item])
    }

    /// Puts the mass of the shield and the sword on the ragdoll's hands while they hold them.
    pub(super) fn weigh_hands(&mut self, world: &mut PhysicsWorld) {
        for slot in [SHIELD, SWORD] {
            let grip = self.grips()[slot];
            match (self.holds(slot), self.loads[slot]) {
                (true, None) => {
                    let item = match slot {
                        SHIELD => Item::disc(SHIELD_RADIUS, 2.0 * SHIELD_DEPTH, SHIELD_MASS),
                        _ => Item::rod(Vec3::ZERO, Vec3::Y * BLADE.end, BLADE_RADIUS, self.kind.rules.weapon_mass),
                    };
                    self.loads[slot] = self.ragdoll.hold(world, grip.joint, &item.with_offset(grip.offset)).ok();
                }
                (false, Some(load)) => {
                    self.ragdoll.let_go(world, load);
                    self.loads[slot] = None;
                }
                _ => {}
            }
        }
    }
}
