//! Tests of `sinew-ragdoll` through its public API.

mod api;
mod bad_input;
mod behaviour;
mod corpus;
mod definition;
mod figures;
mod hands;
mod known_faults;
mod life_cycle;
mod properties;
mod stage;
mod states;
mod tracking;
