//! Criterion benchmarks of `sinew-anim-graph`, on 64 joints.

use criterion::{BenchmarkId, Criterion, Throughput};
use sinew_anim_graph::GraphState;
use sinew_benches::metrics::anim_graph::Fighter;
use sinew_rig::{JointId, ModelPose, Pose};
use std::hint::black_box;

fn parts(criterion: &mut Criterion) {
    let (fighter, mut ticks) = (Fighter::default(), 0..);
    let graph = &fighter.graph;
    let (mut state, mut saved, rest) = (GraphState::new(graph), GraphState::new(graph), Pose::new(graph.skeleton()));
    (0..30).for_each(|tick| fighter.update(&mut state, tick));
    let mut group = criterion.benchmark_group("anim-graph");
    group.bench_function("joint_at", |x| x.iter(|| graph.joint_at(&state, JointId::new(33), black_box(0.01))));
    group.bench_function("save", |x| x.iter(|| saved.clone_from(black_box(&state))));
    group.bench_function("blend_from", |x| x.iter(|| graph.blend_from(&mut saved, &rest, 0.2)));
    group.bench_function("advance", |x| x.iter(|| fighter.update(&mut state, ticks.next().unwrap_or(0))));
}

fn crowds(criterion: &mut Criterion) {
    let mut fighter = Fighter::default();
    let mut group = criterion.benchmark_group("anim-graph/tick");
    for count in [1, 100, 1000] {
        let one = (GraphState::new(&fighter.graph), ModelPose::new(fighter.graph.skeleton()));
        let (mut crowd, mut tick) = (vec![one; count], 0);
        group.throughput(Throughput::Elements(count as u64)).bench_function(BenchmarkId::from_parameter(count), |x| {
            x.iter(|| {
                tick += 1;
                crowd
                    .iter_mut()
                    .enumerate()
                    .for_each(|(index, (state, out))| fighter.run(state, tick + 37 * index, out));
            });
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    parts(&mut criterion);
    crowds(&mut criterion);
    criterion.final_summary();
}
