//! What every mode shares: characters, a level with fighters in it, and the count of what happens there.
//! It knows nothing of windows or drawing.

mod balance_flags;
mod character;
mod game;
mod level;
mod physics;
mod rollback;
mod summary;
mod tally;
mod types;

pub use balance_flags::BalanceFlags;
pub use character::{Character, MAN_HEIGHT, Sources};
pub use game::Game;
pub use level::{Block, Level};
pub use physics::{BackEnd, Physics};
pub use rollback::{Match, RollbackCheck};
#[cfg(feature = "render")]
pub use summary::BalanceSummary;
pub use summary::{Counts, Score, Summary};
pub use types::FighterType;

/// The mannequin, with the kinds that tests have built from it.
#[cfg(test)]
pub static MANNEQUIN: std::sync::LazyLock<std::sync::Arc<Character>> =
    std::sync::LazyLock::new(|| Character::mannequin().into());
