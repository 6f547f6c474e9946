//! A move set to start from.

use crate::{Action, Cancel, Move, MoveKind, MoveSet};

impl MoveSet {
    /// A set to start from: the chain `slash`, `backhand`, `thrust`, and `heavy`, `dodge`, `shoot` and `throw`.
    ///
    /// Attacks can be feinted in their wind-up, and their recovery cancels into a dodge or the guard.
    pub fn standard() -> Self {
        let light = |name, phases| Move::strike(name, Action::Light, phases).with_tags(["attack", "light"]);
        let release = |name, action, phases| Move::new(name, MoveKind::Release, action, phases).with_lock("any", 0.5);
        let data = Self::builder()
            .moves([
                light("slash", [0.3, 0.15, 0.35]).with_tags(["opener"]).with_stamina(12.0),
                light("backhand", [0.25, 0.15, 0.35]).with_stamina(12.0),
                light("thrust", [0.3, 0.12, 0.45]).with_stamina(15.0),
                Move::strike("heavy", Action::Heavy, [0.55, 0.15, 0.55])
                    .with_tags(["attack", "opener"])
                    .with_stamina(25.0)
                    .with_priority(1),
                Move::new("dodge", MoveKind::Dodge, Action::Dodge, [0.05, 0.25, 0.2])
                    .with_tags(["opener"])
                    .with_stamina(18.0),
                release("shoot", Action::Shoot, [0.6, 0.0, 0.3]).with_tags(["opener"]).with_stamina(8.0),
                release("throw", Action::Throw, [0.35, 0.0, 0.35]).with_tags(["opener"]).with_stamina(8.0),
            ])
            .cancels([
                Cancel::new("idle", "opener"),
                Cancel::new("slash", "backhand").with_window("recovery"),
                Cancel::new("backhand", "thrust").with_window("recovery"),
                Cancel::new("light", "heavy").with_window("recovery"),
                Cancel::new("attack", "dodge").with_window("recovery"),
                Cancel::new("attack", "idle").with_window("recovery").with_action(Action::Guard),
                Cancel::new("attack", "idle").with_window("wind_up").with_action(Action::Feint).with_stamina(5.0),
            ]);
        debug_assert!(data.check().is_ok());
        Self::expand(data)
    }
}
