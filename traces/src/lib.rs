#![doc = include_str!("../README.md")]

mod closest;
mod debug;
mod error;
mod grid;
mod hit;
mod level;
mod motion;
mod narrow;
mod pairs;
mod path;
mod piece;
mod placement;
mod projectile;
#[cfg(feature = "rapier")]
mod rapier;
mod rays;
mod scene;
mod search;
mod series;
mod shape;
mod status;
#[cfg(feature = "proptest")]
pub mod strategy;
mod threat;
mod touch;
mod tracer;
mod trail;
mod weapon;

pub use glam;
#[cfg(feature = "rapier")]
pub use rapier3d;

pub use error::Error;
pub use hit::{Hit, Hits, Struck};
pub use level::{Level, Nearest};
pub use motion::Motion;
pub use pairs::{Pair, Touches, sweep, sweep_pairs};
pub use projectile::Projectile;
#[cfg(feature = "rapier")]
pub use rapier::RapierLevel;
pub use scene::{Hurt, Scene};
pub use search::Repeat;
pub use shape::Shape;
pub use sinew_rig::{Placement, Threat};
pub use status::Status;
pub use threat::GuardVolume;
pub use touch::{TOLERANCE, Touch};
pub use tracer::{Method, Tracer};
pub use trail::{Trail, TrailPoint};
pub use weapon::{Section, Weapon};
