//! Criterion benchmarks of `sinew-traces`.

use criterion::{BenchmarkId, Criterion, Throughput};
use sinew_benches::metrics::traces::{Crowd, limb_sweeps, sweep_one};
use sinew_traces::glam::{Quat, Vec3};
use sinew_traces::{GuardVolume, Placement, Section, Shape, Touches, Weapon, sweep_pairs};
use std::hint::black_box;

fn sweeps(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("traces/sweep");
    for (name, shape) in [
        ("capsule", Shape::capsule_y(0.3, 0.04)),
        ("sphere", Shape::sphere(Vec3::ZERO, 0.1)),
        ("box", Shape::cuboid(Vec3::splat(0.1))),
        ("disc", Shape::disc(0.3, 0.02)),
    ] {
        let mut pairs = limb_sweeps();
        pairs.iter_mut().for_each(|pair| pair.target = shape);
        let mut pairs = pairs.iter().cycle();
        group.bench_function(name, |x| x.iter(|| pairs.next().and_then(sweep_one)));
    }
    let (pairs, mut touches) = (limb_sweeps(), Touches::new());
    for count in [16, 5000] {
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(BenchmarkId::new("pairs", count), |x| {
            x.iter(|| sweep_pairs(black_box(&pairs[..count]), 1.0, &mut touches));
        });
    }
}

fn prediction(criterion: &mut Criterion) {
    let sword =
        Weapon::new([Section::capsule("edge", Vec3::Z * 0.3, Vec3::Z * 1.3, 0.01)]).expect("the sword is sound");
    let volume = GuardVolume::sphere(Vec3::Z * 1.4, 0.6);
    let path = |t: f32| Placement::new(Vec3::ZERO, Quat::from_rotation_y(-2.0 + 25.0 * t * t));
    criterion.bench_function("traces/predict_swing", |x| {
        x.iter(|| black_box(&volume).predict_swing(&sword, path, 0.0..0.3))
    });
}

fn crowds(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("traces/crowd");
    for count in [2, 100, 1000] {
        let mut crowd = Crowd::new(count);
        group.throughput(Throughput::Elements(count.into()));
        group.bench_function(BenchmarkId::from_parameter(count), |x| x.iter(|| crowd.step()));
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    sweeps(&mut criterion);
    prediction(&mut criterion);
    crowds(&mut criterion);
    criterion.final_summary();
}
