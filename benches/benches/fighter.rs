//! Criterion benchmarks of `sinew-fighter`.
#![allow(missing_docs, reason = "criterion's macros make public functions")]

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use sinew_benches::metrics::fighter::{duel, stage};
use sinew_fighter::Loadout;

fn fighter(c: &mut Criterion) {
    let (mut group, duel) = (c.benchmark_group("fighter"), duel());
    group.sample_size(10);
    group.bench_function("duel_600_ticks", |b| {
        b.iter_batched_ref(|| duel.clone(), |duel| duel.run(10.0), BatchSize::PerIteration)
    });
    group.bench_function("snapshot", |b| b.iter(|| duel.fight.clone()));
    group.bench_function("build_kind", |b| b.iter(|| stage::man(1.8, Loadout::sword_and_shield())));
}

criterion_group!(benches, fighter);
criterion_main!(benches);
