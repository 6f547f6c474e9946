#![doc = include_str!("../README.md")]

mod asset;
mod bot;
mod clips;
mod error;
mod event;
mod fight;
mod fighter;
mod intent;
mod kind;
mod loadout;
mod math;
mod mover;
mod random;
#[cfg(feature = "starter")]
pub mod starter;
mod stats;

pub use asset::Asset;
pub use bot::{Bot, Habits};
pub use clips::{ClipInfo, Correction, Footfall, Limb, Style, Use, Window};
pub use error::{Error, Refusal};
pub use event::{Blow, Cause, Event, FighterId, Harm, Struck};
pub use fight::{Fight, Fire, Job, Line, Missile, Work};
pub use fighter::{Detail, Fighter, Held};
pub use intent::{Intent, Pace, Target};
#[cfg(feature = "ron")]
pub use kind::FighterFile;
pub use kind::{Attack, Kind, KindBuilder};
pub use loadout::{Form, Item, ItemMesh, Loadout, Part};
pub use mover::{CapsuleMover, MoveRequest, Moved, Mover};
pub use random::Random;
pub use stats::{AimLimits, Stats};

pub use sinew_combat::{Action, Mode, Outcome, Phase, Rules, Section};
pub use sinew_ragdoll::host::{self, Host};
pub use sinew_ragdoll::{BodyPart, ShapeList, Solver, SolverWorld, State, World};
#[cfg(feature = "rapier")]
pub use sinew_ragdoll::{clone_world, rapier3d};
pub use sinew_rig::{Model, Side, Transform, glam};
pub use {
    sinew_anim_graph as anim_graph, sinew_combat as combat, sinew_ragdoll as ragdoll, sinew_retarget as retarget,
    sinew_rig as rig,
};
