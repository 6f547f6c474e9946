//! The plug-in in a real, headless Bevy app.

mod assets;
mod bad_input;
#[cfg(any(feature = "avian", feature = "rapier"))]
mod engines;
mod fighters;
mod parts;
mod posing;
mod stage;
