//! The duel on screen, the drawing of any game, and the way from one mode to another.

mod duel;
mod modes;
pub mod stage;

pub use duel::Duel;
pub use modes::Modes;
