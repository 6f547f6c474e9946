//! Sinew's reference game: a small user of `sinew-fighter`. Run it as the program `sinew`.
//!
//! This library is internal to that program. Its items are public only for the program, its tests and the workspace's
//! benchmarks, and any release may change them. The command line and its JSON are what stays the same.
//!
//! Start reading at `src/duel/mod.rs`, and then `src/sim/game.rs`.

// These macros panic when the stream is closed.
#![cfg_attr(not(test), deny(clippy::print_stdout, clippy::print_stderr))]

mod arena;
mod battle;
mod cli;
mod duel;
mod sim;
mod terminal;

#[cfg(feature = "render")]
mod app;
#[cfg(feature = "render")]
mod lab;
#[cfg(feature = "render")]
mod render;
#[cfg(all(test, feature = "render"))]
mod soak;
#[cfg(feature = "render")]
mod view;

#[doc(hidden)]
pub use {
    arena::{Arena, ArenaInput},
    battle::Battle,
    cli::main,
    duel::{Duel, DuelSetup, Opponent},
    sim::{Character, Counts, Game, Match, RollbackCheck, Score, Sources, Summary},
};

/// The length of a tick in seconds, unless a duel is given another rate. Slow motion runs fewer ticks, never shorter ones.
const TICK: f32 = 1.0 / 60.0;

/// Why a character or a game could not be set up. Its message names the cause.
#[doc(hidden)]
pub type Error = Box<dyn std::error::Error + Send + Sync>;
