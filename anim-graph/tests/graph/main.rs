//! The graph through its public API, against closed-form motion and dense sampling.

mod api;
mod bad_input;
mod blending;
#[cfg(feature = "ron")]
mod files;
mod known_faults;
mod machines;
mod montages;
mod properties;
mod random_runs;
mod root_motion;
mod stage;
mod weapons;
