//! Sinew's reference game, and the only place where all the crates meet. Run it as the program `sinew`.
//!
//! This library is internal to that program. Its items are public only for the program, its tests and the workspace's
//! benchmarks, and any release may change them. The command line and its JSON are what stays the same.
//!
//! Read its source to see the crates put together, starting from `src/sim/tick.rs`.

// These macros panic when the stream is closed.
#![cfg_attr(not(test), deny(clippy::print_stdout, clippy::print_stderr))]

mod arena;
mod character;
mod cli;
mod clips;
#[doc(hidden)]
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
#[cfg(all(test, feature = "render"))]
mod soak;
#[cfg(feature = "render")]
mod view;

#[doc(hidden)]
pub use {
    arena::{Arena, ArenaInput},
    character::Character,
    cli::main,
    sim::{Arms, Counts, Game, Intent, Match, Opponent, Pace, RollbackCheck, Score, Seen, Summary},
};

/// The length of a tick in seconds. Slow motion runs fewer ticks, never shorter ones.
const TICK: f32 = 1.0 / 60.0;

/// Why a character or a game could not be set up. Its message names the cause.
#[doc(hidden)]
pub type Error = Box<dyn std::error::Error + Send + Sync>;
