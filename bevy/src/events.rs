//! What happens to characters. Each is triggered on its entity for observers, and written as a message for readers.

use bevy::prelude::*;
use sinew_fighter::{BodyPart, Cause, Outcome, Struck};

macro_rules! events {
    ($($(#[$about:meta])* $name:ident { $($(#[$field_about:meta])* $field:ident: $type:ty,)* })+) => {
        $(
            $(#[$about])*
            #[derive(EntityEvent, Message, Clone, Debug, PartialEq)]
            pub struct $name {
                $($(#[$field_about])* pub $field: $type,)*
            }
        )+

        pub(crate) fn plugin(app: &mut App) {
            $(app.add_message::<$name>();)+
        }
    };
}

events! {
    /// A character's scene has spawned, and it has its [`Rig`](crate::Rig).
    RigReady {
        /// The character.
        entity: Entity,
    }
    /// A blow reached a fighter's body.
    Hit {
        /// Who took it.
        entity: Entity,
        /// The part that took it.
        part: BodyPart,
        /// The rest.
        blow: Blow,
    }
    /// A fighter's shield, weapon or forearm stopped a blow. Its `outcome` tells a block from a parry or a clash.
    Blocked {
        /// Who stopped it.
        entity: Entity,
        /// The rest.
        blow: Blow,
    }
    /// A fighter or a ragdoll lost its feet.
    Fell {
        /// The character.
        entity: Entity,
    }
    /// A fighter or a ragdoll is on its feet again.
    GotUp {
        /// The character.
        entity: Entity,
    }
    /// A fighter died.
    Died {
        /// The fighter.
        entity: Entity,
        /// Who is credited with it.
        killer: Option<Entity>,
    }
    /// A [`TracedWeapon`](crate::TracedWeapon) touched a character or the level. Vectors are in world space.
    WeaponHit {
        /// The weapon.
        entity: Entity,
        /// The character that it struck, or the level's collider.
        target: Option<Entity>,
        /// The index of the character's body, and what that is. `None` for the level, which ends the swing.
        body: Option<(usize, BodyPart)>,
        /// The index of the weapon's section.
        section: usize,
        /// In metres.
        point: Vec3,
        /// Out of what was struck.
        normal: Vec3,
        /// Of the weapon at that point, less that of what was struck, in m/s.
        velocity: Vec3,
    }
    /// Every event of a fighter as `sinew-fighter` gives it: swings, misses, dodges, steps, shots and the rest.
    FighterEvent {
        /// Whose it is. For a blow that is the target, or else the attacker.
        entity: Entity,
        /// [`Characters::entity`](crate::Characters::entity) turns its ids into entities.
        event: sinew_fighter::Event,
    }
    /// Every event of a [`Ragdoll`](crate::Ragdoll) as `sinew-ragdoll` gives it, such as `ReadyToGetUp` or a prop's `Impact`.
    RagdollEvent {
        /// The character.
        entity: Entity,
        /// What happened.
        event: sinew_ragdoll::Event,
    }
}

/// A contact that counted, and its result. Vectors are in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Blow {
    /// Who is credited with it.
    pub attacker: Option<Entity>,
    /// What dealt it.
    pub cause: Cause,
    /// What took it.
    pub struck: Struck,
    /// What it came to.
    pub outcome: Outcome,
    /// In metres.
    pub point: Vec3,
    /// Out of what was struck.
    pub normal: Vec3,
    /// Given to the target, in N·s.
    pub impulse: Vec3,
    /// Health taken from the target.
    pub damage: f32,
    /// From 0 to 1, for hit-stop, shake and sound.
    pub severity: f32,
}

/// An event is dropped if its entity has gone by then, as when an observer of the one before despawned it.
pub(crate) fn send<E: EntityEvent + Message + Clone>(commands: &mut Commands, event: E)
where
    for<'a> E::Trigger<'a>: Default,
{
    commands.queue(move |world: &mut World| {
        if world.get_entity(event.event_target()).is_ok() {
            world.write_message(event.clone());
            world.trigger(event);
        }
    });
}
