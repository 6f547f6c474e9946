//! Criterion benchmarks of `sinew-retarget`.

fn main() {}
