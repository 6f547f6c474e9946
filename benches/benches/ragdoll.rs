//! Criterion benchmarks of `sinew-ragdoll`.
#![allow(missing_docs, reason = "criterion's macros make public functions")]

use criterion::{BatchSize, BenchmarkId, Criterion, criterion_group, criterion_main};
use sinew_benches::metrics::ragdoll::{Crowd, Workload, physics, stage};
use sinew_ragdoll::RagdollDef;

fn ticks(c: &mut Criterion) {
    let mut group = c.benchmark_group("ragdoll");
    group.sample_size(10);
    for count in [1, 10, 100] {
        for (name, dormant) in [("standing", false), ("dormant", true)] {
            let mut crowd = Crowd::standing(count, dormant);
            group.bench_function(BenchmarkId::new(name, count), |b| b.iter(|| crowd.tick()));
        }
        // The first second and a half of the workload: the drop, the landing and the topple.
        for (name, workload) in [("powered_90_ticks", Workload::Powered), ("limp_90_ticks", Workload::Limp)] {
            let fall = |crowd: &mut Crowd| (0..90).for_each(|_| crowd.tick());
            group.bench_function(BenchmarkId::new(name, count), |b| {
                b.iter_batched_ref(|| Crowd::workload(workload, count), fall, BatchSize::PerIteration);
            });
        }
    }
}

fn set_up(c: &mut Criterion) {
    c.bench_function("ragdoll/fit", |b| b.iter(|| RagdollDef::from_model(&stage::MODEL, 75.0)));
    let stage = stage::drop(0);
    c.bench_function("ragdoll/snapshot", |b| b.iter(|| (physics::copy(&stage.world), stage.ragdoll.clone())));
}

criterion_group!(benches, ticks, set_up);
criterion_main!(benches);
