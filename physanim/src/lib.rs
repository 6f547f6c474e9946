#![doc = include_str!("../README.md")]

mod body;
mod drive;
mod error;
mod frame;
mod hit;
mod map;
mod motor;
mod muscle;
mod profile;
#[cfg(feature = "ron")]
mod profile_file;
#[cfg(feature = "rapier")]
mod rapier;
mod secondary;

pub use body::{Body, Correction};
pub use drive::Drive;
pub use error::{Error, Status};
pub use frame::Frame;
pub use hit::HitResponse;
pub use map::BodyMap;
pub use motor::{Gain, Motor, Unreal};
pub use profile::Profile;
#[cfg(feature = "rapier")]
pub use rapier::RapierDrive;
#[cfg(feature = "rapier")]
pub use rapier3d;
pub use secondary::{Jiggle, Obstacle, RotationSpring, VerletChain, VerletPoint};
pub use sinew_rig::glam;
