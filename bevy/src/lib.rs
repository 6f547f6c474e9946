#![cfg_attr(feature = "avian", doc = include_str!("../README.md"))]
#![cfg_attr(
    not(feature = "avian"),
    doc = "Fighters, powered ragdolls, IK and weapon traces for Bevy. The README is the guide."
)]

mod assets;
mod characters;
mod convert;
mod debug;
mod events;
mod fighter;
mod hierarchy;
mod mannequin;
mod parts;
pub mod physics;
mod plugin;
mod problems;
mod rig;

pub use assets::{BoneMap, ClipPack, FighterFile, Graph, MoveSet};
pub use characters::{Blast, BodyPoint, Characters, Posture};
pub use convert::{ToBevy, ToSinew};
pub use debug::{SinewDebugPlugin, SinewGizmos};
pub use events::{Blocked, Blow, Died, Fell, FighterEvent, GotUp, Hit, RagdollEvent, RigReady, WeaponHit};
pub use fighter::{
    Action, Bot, CustomLoadout, Fighter, HeldItem, Intent, Loadout, LowDetail, Missile, Pace, Stats, Target, Vitals,
};
pub use mannequin::{MANNEQUIN, MannequinPlugin};
pub use parts::{FootIk, GetUp, LookAt, LookTarget, Ragdoll, Support, TracedWeapon, WeaponSection};
pub use physics::NotScenery;
pub use plugin::{SinewPlugin, SinewSystems};
pub use problems::Problems;
pub use rig::{Character, ClipMark, RetargetError, Rig};

/// `sinew-fighter`, which has the other crates as `rig`, `ragdoll`, `combat`, `retarget` and `anim_graph`.
pub use sinew_fighter as sinew;
pub use sinew_fighter::{BodyPart, Outcome, Side};
pub use sinew_rig::Role;

/// What most games use. None of its names is in the prelude of Bevy, Avian or rapier.
pub mod prelude {
    pub use crate::{
        Action, Blocked, BodyPart, Bot, Character, Characters, ClipMark, ClipPack, Died, Fell, Fighter, FighterFile,
        FootIk, GotUp, HeldItem, Hit, Intent, Loadout, LookAt, MANNEQUIN, MannequinPlugin, NotScenery, Outcome, Pace,
        Posture, Ragdoll, Rig, RigReady, Role, SinewDebugPlugin, SinewGizmos, SinewPlugin, SinewSystems, TracedWeapon,
        Vitals, WeaponHit,
    };
}
