//! Criterion benchmarks of `sinew-traces`.

fn main() {}
