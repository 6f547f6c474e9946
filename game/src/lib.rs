//! Sinew's reference game, and the only place where all the crates meet.
//!
//! The simulation is this library: [`Intent`]s go into [`Game::tick`], and state and events come out. Drawing only reads
//! it, and sits behind the default feature `render`.
//!
//! ```
//! use sinew_game::{Character, Game, Opponent};
//!
//! let mut game = Game::duel(&Character::mannequin()?.into(), Opponent::Knight, 0, 1)?;
//! for _ in 0..60 {
//!     game.tick(&[]);
//! }
//! assert_eq!(game.summary().ticks, 60);
//! # Ok::<(), sinew_game::Error>(())
//! ```

mod arena;
mod character;
pub mod cli;
mod clips;
pub mod gear;
mod sim;

#[cfg(feature = "render")]
mod app;
#[cfg(feature = "render")]
mod lab;
#[cfg(feature = "render")]
mod render;
#[cfg(feature = "render")]
mod screens;
#[cfg(feature = "render")]
mod view;

pub use arena::{Arena, ArenaInput};
pub use character::Character;
pub use sim::{Arms, Counts, Game, Intent, Match, Opponent, Pace, RollbackCheck, Score, Seen, Summary};

/// The length of a tick in seconds. Slow motion runs fewer ticks, never shorter ones.
pub const TICK: f32 = 1.0 / 60.0;

/// Why a character or a game could not be set up. Its message names the cause.
pub type Error = Box<dyn std::error::Error + Send + Sync>;
