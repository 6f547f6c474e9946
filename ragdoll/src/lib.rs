#![doc = include_str!("../README.md")]

mod behavior;
mod def;
mod error;
#[cfg(feature = "rapier")]
pub mod groups;
mod hurt;
mod inertia;
mod item;
#[cfg(feature = "traces")]
mod level;
mod physics;
mod ragdoll;
#[cfg(feature = "rapier")]
mod rapier;
mod settings;
mod solver;
mod state;
pub mod world;

pub use def::{BodyDef, BodyPart, Capsule, Limit, RagdollDef, Range};
pub use error::Error;
pub use hurt::HurtShape;
pub use item::{Item, ItemId, ItemShape};
#[cfg(feature = "traces")]
pub use level::HostLevel;
pub use ragdoll::{Balance, JointLimit, Ragdoll};
#[cfg(feature = "rapier")]
pub use rapier::clone_world;
#[cfg(feature = "rapier")]
pub use rapier3d;
pub use settings::{Reflexes, Settings, Support, Thresholds};
pub use sinew_physanim::host::{self, Host, ShapeList};
pub use sinew_physanim::solver::{Solver, SolverWorld};
pub use sinew_physanim::{self as physanim, Gain, HitResponse, Motor, Placement, Profile, Status};
pub use sinew_rig::{self as rig, glam};
pub use state::{Event, Events, Lying, State};
pub use world::{BodyId, World};
