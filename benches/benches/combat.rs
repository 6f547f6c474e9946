//! Criterion benchmarks of `sinew-combat`.

fn main() {}
