//! Benchmarks and quality figures for the Sinew crates.
//!
//! Each module of [`metrics`] measures one crate through its public API and adds its figures to a [`Report`]. Work that
//! a criterion target shares with the report is public in that module. [`workload`] is what ozz-animation is timed on too.

pub mod avx2;
pub mod baseline;
pub mod chart;
pub mod metrics;
mod peer;
mod report;
pub mod targets;
pub mod workload;

pub use report::{Metric, Options, Report};

/// Compiles and runs the tutorial, since this crate depends on all the others.
#[cfg(doctest)]
#[doc = include_str!("../../docs/tutorial.md")]
struct Tutorial;

/// Compiles the README's example.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
