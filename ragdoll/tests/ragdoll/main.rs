//! Tests of `sinew-ragdoll` through its public API, with rapier's bodies.
#![allow(unused_must_use, reason = "a test reads a status where that is what it is about")]

mod api;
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
#[path = "stage/on_rapier.rs"]
mod physics;
mod properties;
mod rapier_bodies;
mod room;
mod scale;
mod scenery;
mod sleep;
mod soak;
mod stage;
mod states;
mod tracking;
