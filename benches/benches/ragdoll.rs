//! Criterion benchmarks of `sinew-ragdoll`.

fn main() {}
