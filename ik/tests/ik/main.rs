//! Every solver, checked through the public API by forward kinematics.

mod aim;
mod api;
mod bad_input;
mod chain;
mod controls;
mod corpus;
mod feet;
mod gait;
mod guard;
mod hands;
mod known_faults;
mod rigs;
mod scenes;
mod strategies;
mod two_bone;
