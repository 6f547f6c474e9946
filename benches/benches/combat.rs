//! Criterion benchmarks of `sinew-combat`.

use criterion::{BenchmarkId, Criterion, Throughput};
use sinew_benches::metrics::combat::Brawl;
use std::hint::black_box;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("combat");
    for count in [2, 100, 1000] {
        let mut brawl = Brawl::new(count);
        group.throughput(Throughput::Elements(count.into()));
        group.bench_function(BenchmarkId::new("tick", count), |x| x.iter(|| brawl.tick()));
        group.bench_function(BenchmarkId::new("clone", count), |x| x.iter(|| black_box(&brawl.combat).clone()));
        group.bench_function(BenchmarkId::new("hash", count), |x| x.iter(|| black_box(&brawl.combat).state_hash()));
    }
    group.finish();
    criterion.final_summary();
}
