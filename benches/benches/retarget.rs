//! Criterion benchmarks of `sinew-retarget`, on 64 joints.

use criterion::{BenchmarkId, Criterion, Throughput};
use sinew_benches::metrics::retarget::Pair;
use sinew_rig::{Humanoid, Pose};
use std::hint::black_box;

fn main() {
    let (mut criterion, pair) = (Criterion::default().configure_from_args(), Pair::default());
    let mut group = criterion.benchmark_group("retarget");
    group.bench_function("detect", |x| x.iter(|| Humanoid::detect(&pair.target.skeleton)));
    group.bench_function("new", |x| x.iter(|| pair.retargeter(false)));
    for (name, ik) in [("plain", false), ("ik", true)] {
        let retargeter = pair.retargeter(ik);
        group.throughput(Throughput::Elements(1));
        group.bench_function(BenchmarkId::new("bake", name), |x| x.iter(|| retargeter.bake(&pair.source.clips[0])));
        for count in [1, 100, 1000] {
            let (mut crowd, mut poses) = (vec![Pose::new(&pair.target.skeleton); count], pair.poses.iter().cycle());
            group.throughput(Throughput::Elements(count as u64));
            group.bench_function(BenchmarkId::new(format!("pose/{name}"), count), |x| {
                x.iter(|| {
                    crowd.iter_mut().zip(&mut poses).for_each(|(out, pose)| _ = retargeter.pose(pose, black_box(out)))
                });
            });
        }
    }
    group.finish();
    criterion.final_summary();
}
