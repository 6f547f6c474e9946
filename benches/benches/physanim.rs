//! Criterion benchmarks of `sinew-physanim`.
#![allow(missing_docs, reason = "criterion's macros make public functions")]

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use sinew_benches::metrics::physanim::{Character, Tail};
use sinew_physanim::{Gain, Motor};

fn drive(c: &mut Criterion) {
    let both = Motor::STIFF.with_muscle(Gain::new(8.0, 1.0).with_max_force(200.0));
    for (name, motor) in [("pins", Motor::STIFF), ("muscles", Motor::muscles(8.0, 1.0)), ("both", both)] {
        let mut character = Character::new(motor);
        c.bench_function(&format!("physanim/drive/{name}"), |b| b.iter(|| character.step()));
    }
}

fn chain(c: &mut Criterion) {
    for count in [4, 16, 64] {
        let mut tail = Tail::new(count);
        c.bench_with_input(BenchmarkId::new("physanim/chain", count), &(), |b, ()| b.iter(|| tail.step()));
    }
}

criterion_group!(benches, drive, chain);
criterion_main!(benches);
