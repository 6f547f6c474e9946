#![doc = include_str!("../README.md")]

mod bake;
mod error;
mod figure;
mod hierarchy;
mod map;
mod math;
mod plan;
mod retargeter;
mod root;
mod settings;
mod span;

pub use glam;
pub use sinew_rig as rig;

pub use error::{End, Error};
pub use hierarchy::with_standard_hierarchy;
pub use map::Map;
pub use retargeter::Retargeter;
pub use root::{standard_form, with_root};
pub use settings::Settings;
pub use sinew_rig::Status;
pub use span::motion_span;
