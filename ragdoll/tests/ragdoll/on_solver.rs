//! The same tests, with the bodies in Sinew's own solver.
#![allow(unused_must_use, reason = "a test reads a status where that is what it is about")]

mod back_end;
mod bad_input;
mod behaviour;
mod corpus;
mod decks;
mod definition;
mod figures;
mod hands;
mod known_faults;
mod levels;
mod life_cycle;
#[path = "stage/on_solver.rs"]
mod physics;
mod properties;
mod props;
mod room;
mod scale;
mod scenery;
mod sleep;
mod soak;
mod stage;
mod states;
mod tracking;
