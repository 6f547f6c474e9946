//! The same trials with rapier's bodies.
#![allow(clippy::duplicate_mod, reason = "each copy is compiled for another back end")]

#[path = "../../../../ragdoll/tests/ragdoll/stage/on_rapier.rs"]
mod physics;
#[path = "../../../../ragdoll/tests/ragdoll/stage/mod.rs"]
#[allow(unused_imports)]
mod stage;
#[path = "trials.rs"]
pub(in crate::metrics) mod trials;
