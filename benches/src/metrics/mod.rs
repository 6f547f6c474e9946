//! What is measured of each crate.

pub mod anim_graph;
pub mod balance;
pub mod combat;
pub mod fighter;
pub mod game;
pub mod ik;
mod import;
mod levels;
pub mod physanim;
pub mod ragdoll;
pub mod retarget;
pub mod rig;
mod speed;
pub mod traces;

use crate::Report;

/// Adds one crate's figures to a report.
pub type Measure = fn(&mut Report);

/// Every crate by its folder's name, which also starts the ids of its figures. `speed` is all of them together.
/// `balance` is the ragdolls' on their own feet.
pub const CRATES: &[(&str, Measure)] = &[
    ("rig", rig::measure),
    ("anim-graph", anim_graph::measure),
    ("ik", ik::measure),
    ("traces", traces::measure),
    ("combat", combat::measure),
    ("physanim", physanim::measure),
    ("ragdoll", ragdoll::measure),
    ("solver", ragdoll::race::measure),
    ("balance", balance::measure),
    ("retarget", retarget::measure),
    ("fighter", fighter::measure),
    ("game", game::measure),
    ("speed", speed::measure),
];
