//! Criterion benchmarks of `sinew-rig`, on 64 joints.

use criterion::{BenchmarkId, Criterion, Throughput};
use sinew_benches::metrics::rig::Pipeline;
use sinew_benches::workload::{self, DURATION, Random};
use sinew_rig::{Layer, Mask, ModelPose, Pose};
use std::hint::black_box;

fn stages(criterion: &mut Criterion) {
    let skeleton = workload::skeleton();
    let clip = workload::clip(&skeleton, 0);
    let (a, b) = (workload::check_pose(&skeleton), Pose::new(&skeleton));
    let mask = Mask::below(&skeleton, "j2", 2).expect("the workload has this joint");
    let (mut pose, mut model, mut random) = (a.clone(), ModelPose::new(&skeleton), Random(7));
    let mut group = criterion.benchmark_group("rig");
    group.bench_function("sample", |x| x.iter(|| clip.sample(random.unit() * DURATION, black_box(&mut pose))));
    for count in [2, 4, 8] {
        let layers: Vec<Layer> = (0..count).map(|i| Layer::new([&a, &b][i % 2], 1.0 + i as f32)).collect();
        group.bench_function(BenchmarkId::new("blend", count), |x| x.iter(|| pose.blend(black_box(&layers))));
    }
    group.bench_function("mix_masked", |x| x.iter(|| pose.mix_masked(black_box(&a), 0.5, &mask)));
    group.bench_function("add", |x| x.iter(|| pose.add(black_box(&a), 0.5)));
    group.bench_function("to_model", |x| x.iter(|| black_box(&mut model).update(&skeleton, &a)));
    group.bench_function("build_clip", |x| x.iter(|| workload::clip(&skeleton, 0)));
}

fn crowds(criterion: &mut Criterion) {
    let mut pipeline = Pipeline::default();
    let mut group = criterion.benchmark_group("rig/pipeline");
    for count in [1, 100, 1000] {
        let (mut crowd, mut frame) = (vec![ModelPose::new(&pipeline.skeleton); count], 0);
        group.throughput(Throughput::Elements(count as u64)).bench_function(BenchmarkId::from_parameter(count), |x| {
            x.iter(|| {
                frame += 1;
                crowd.iter_mut().enumerate().for_each(|(character, out)| pipeline.run(character, frame, out));
            });
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    stages(&mut criterion);
    crowds(&mut criterion);
    criterion.final_summary();
}
