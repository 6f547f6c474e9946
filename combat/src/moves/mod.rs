//! Move sets: the data, its checks, and the table of branches that its rules expand to.

mod build;
mod data;
#[cfg(feature = "ron")]
mod file;
mod standard;
mod table;

pub use build::MoveSetBuilder;
pub use data::{Cancel, Move, MoveKind, Stance};
pub use table::{Branch, MoveId, MoveSet};
