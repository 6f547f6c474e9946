//! Tests of `sinew-physanim` through its public API. The cases that need joints and limits are with `sinew-ragdoll`.
#![allow(unused_must_use, reason = "a test reads a status where that is what it is about")]

mod api;
mod hits;
#[cfg(feature = "rapier")]
mod host;
mod map;
mod muscles;
mod pins;
mod profiles;
#[cfg(feature = "rapier")]
mod rapier;
mod secondary;
#[cfg(feature = "solver")]
mod solver;
mod support;
