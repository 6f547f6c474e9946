#![doc = include_str!("../README.md")]

mod build;
mod check;
mod debug;
pub mod def;
mod error;
mod eval;
mod event;
mod graph;
mod handle;
mod play;
mod root;
mod run;
mod state;
mod tree;

pub use glam;
pub use sinew_rig as rig;

pub use build::Assets;
pub use check::DeadEnd;
pub use def::GraphDef;
pub use error::{Error, ErrorKind};
pub use eval::Scratch;
pub use event::{Event, EventKind};
pub use graph::Graph;
pub use handle::{CurveId, InputId, ItemId, MontageId, Param, ParamValue, SectionId, SlotId, StateId, Trigger};
pub use play::{Play, Playing};
pub use root::RootMotion;
pub use sinew_rig::Status;
pub use state::GraphState;
