//! Criterion benchmarks of `sinew-ik`.

fn main() {}
