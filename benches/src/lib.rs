//! Benchmarks and quality figures for the Sinew crates.
