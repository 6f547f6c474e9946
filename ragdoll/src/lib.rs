#![doc = include_str!("../README.md")]

mod def;
mod error;
pub mod groups;
mod hurt;
#[cfg(feature = "traces")]
mod level;
mod mind;
mod physics;
mod ragdoll;
mod settings;
mod state;
mod world;

pub use def::{BodyDef, BodyPart, Capsule, Limit, RagdollDef, Range};
pub use error::Error;
pub use hurt::HurtShape;
#[cfg(feature = "traces")]
pub use level::HostLevel;
pub use physics::{Item, ItemId};
pub use ragdoll::Ragdoll;
pub use rapier3d;
pub use settings::{Reflexes, Settings, Support, Thresholds};
pub use sinew_physanim::host::{self, Host};
pub use sinew_physanim::{self as physanim, Gain, HitResponse, Motor, Placement, Profile, Status};
pub use sinew_rig::{self as rig, glam};
pub use state::{Event, Events, Lying, State};
pub use world::clone_world;
