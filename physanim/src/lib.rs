#![doc = include_str!("../README.md")]

mod body;
mod drive;
mod error;
mod hit;
#[cfg(feature = "solver")]
pub mod host;
mod lanes;
mod map;
mod motor;
mod muscle;
mod profile;
#[cfg(feature = "ron")]
mod profile_file;
#[cfg(feature = "rapier")]
mod rapier;
// Shared with `sinew-ragdoll`, and no part of the API.
#[cfg(feature = "ron")]
#[doc(hidden)]
pub mod ron_file;
mod secondary;
#[cfg(feature = "solver")]
pub mod solver;
mod vector;

pub use body::{Body, Correction};
pub use drive::Drive;
pub use error::{Error, Status};
pub use hit::HitResponse;
pub use map::{BodyMap, MappedPose};
pub use motor::{Gain, Motor, Unreal};
pub use profile::Profile;
#[cfg(feature = "rapier")]
pub use rapier::{RapierBodies, RapierDrive};
#[cfg(feature = "rapier")]
pub use rapier3d;
pub use secondary::{Jiggle, Obstacle, RotationSpring, VerletChain, VerletPoint};
pub use sinew_rig::{self as rig, Placement, glam};
