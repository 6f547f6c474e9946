//! Criterion benchmarks of `sinew-physanim`.

fn main() {}
