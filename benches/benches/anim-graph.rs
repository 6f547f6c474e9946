//! Criterion benchmarks of `sinew-anim-graph`.

fn main() {}
