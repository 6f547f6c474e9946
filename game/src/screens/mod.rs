//! What can be played or watched.

mod duel;
mod stage;
mod viewer;

pub use duel::Duel;
pub use viewer::Viewer;
