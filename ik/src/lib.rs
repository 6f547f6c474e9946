#![doc = include_str!("../README.md")]

mod aim;
mod chain;
mod controls;
mod error;
mod feet;
mod gait;
mod grip;
mod ground;
mod guard;
mod hand_rest;
mod math;
mod path;
mod status;
#[cfg(feature = "proptest")]
pub mod strategy;
mod target;
mod two_bone;

pub use glam;
pub use sinew_rig as rig;

pub use aim::{Aim, AimLimit, Pivot, Sight};
pub use chain::{Chain, ChainSolver, ChainState, Limit, Link, Method};
pub use controls::{Control, Controls};
pub use error::Error;
pub use feet::{Feet, FeetSettings, FeetState, Foot, FootPlanter};
pub use gait::{Gait, GaitState, Walker};
pub use grip::{Grip, shared_reach};
pub use ground::{Ray, Surface};
pub use guard::{Arm, ArmGuard, Guard, GuardSettings, GuardState, Held, Threat};
pub use hand_rest::{HandRest, HandRestState};
pub use status::Status;
pub use target::Target;
pub use two_bone::{Bend, Limb, TwoBone};
