//! The physics engines: the type to give [`SinewPlugin`](crate::SinewPlugin), and each one's world as a Sinew [`Host`].
//!
//! Bodies are simulated by Sinew's own solver, which asks the engine for shapes and pushes its props. So they are no
//! entities, and the engine's queries do not find them.

#[cfg(feature = "avian")]
mod avian;
#[cfg(feature = "rapier")]
mod lead;
#[cfg(any(feature = "avian", feature = "rapier"))]
mod pieces;
#[cfg(feature = "rapier")]
mod rapier;
mod shapes;

#[cfg(feature = "avian")]
pub use avian::{Avian, AvianHost};
#[cfg(feature = "rapier")]
pub use rapier::{Rapier, RapierHost};
pub use shapes::{NoEngine, Shapes};
pub use sinew_physanim::host::{self, Host};

use bevy::ecs::schedule::InternedSystemSet;
use bevy::ecs::system::{StaticSystemParam, SystemParam, SystemParamItem};
use bevy::prelude::*;
use host::ColliderId;

/// A physics engine. Implement it to use another.
pub trait Physics: Send + Sync + 'static {
    /// Whether its host makes up for an engine that steps once in a frame. If not, that gets a warning.
    const BRIDGES_FRAMES: bool = false;

    /// What a system needs to reach the engine's world.
    type Param: SystemParam + 'static;

    /// That world. Its `time_step` is the length of a tick, or 0 while the engine is paused.
    fn host<'a>(param: &'a mut SystemParamItem<'_, '_, Self::Param>) -> &'a mut (dyn Host + Sync + 'a);

    /// The engine's system sets that bring its world up to date, step it, and write the result back. Ticks go in the
    /// schedule that has them.
    fn step_sets() -> [InternedSystemSet; 3];

    /// Adds whatever [`Param`](Self::Param) needs and the engine does not bring.
    fn build(_app: &mut App) {}

    /// The entity of a collider. By default an id is an entity's bits.
    fn entity(id: ColliderId) -> Option<Entity> {
        Entity::try_from_bits(id.0)
    }
}

pub(crate) type HostOf<'w, 's, P> = StaticSystemParam<'w, 's, <P as Physics>::Param>;

/// Hides the colliders on this entity and below it from all characters: their bodies, feet, movers and weapons.
///
/// Every [`Character`](crate::Character) has it. Add it to a controller's capsule that is on a parent of the character.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct NotScenery;

#[cfg(any(feature = "avian", feature = "rapier"))]
mod scenery;
