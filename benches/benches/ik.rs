//! Criterion benchmarks of `sinew-ik`.

use criterion::{BenchmarkId, Criterion};
use sinew_benches::metrics::ik::Leg;
use sinew_benches::metrics::ik::scenes::{Blow, DT, Defender, Random, Terrain, Walk, limited_chain};
use sinew_ik::glam::{Affine3A, Quat, Vec3};
use sinew_ik::{Aim, ChainSolver, Feet, FeetState, Gait, GaitState, GuardState, Link, Method, Target};
use sinew_rig::{Pose, mannequin};
use std::hint::black_box;

fn limbs(criterion: &mut Criterion) {
    let leg = Leg::default();
    let (solver, mut pose, mut targets) = (leg.solver(), leg.pose.clone(), leg.targets.iter().copied().cycle());
    let mut next = || targets.next().unwrap_or_default();
    let mut group = criterion.benchmark_group("ik/two_bone");
    group.bench_function("corrections", |x| x.iter(|| black_box(&leg).corrections(next())));
    group.bench_function("on_pose", |x| x.iter(|| solver.solve(&mut pose, Target::at(next()).pole(Vec3::Z))));
}

fn chains(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("ik/chain");
    for method in [Method::LeastSquares, Method::Ccd, Method::Fabrik] {
        let (solver, mut random) = (ChainSolver::new(method), Random(8));
        let mut cases = (0..256).map(|_| limited_chain(&mut random)).collect::<Vec<_>>().into_iter().cycle();
        group.bench_function(BenchmarkId::new(format!("{method:?}"), "8 limited"), |x| {
            x.iter(|| cases.next().map(|(mut links, target)| solver.solve(&mut links, target)));
        });
        for count in [4, 32] {
            let straight = vec![Link::new(Quat::IDENTITY, Vec3::Y / count as f32); count];
            let mut links = straight.clone();
            group.bench_function(BenchmarkId::new(format!("{method:?}"), count), |x| {
                x.iter(|| {
                    links.copy_from_slice(&straight);
                    solver.solve(&mut links, random.vector() * 0.5)
                });
            });
        }
    }
}

fn bodies(criterion: &mut Criterion) {
    let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
    let (walk, stairs, valid) =
        (Walk::new(&skeleton, &humanoid), Terrain::Stairs(0.17, 0.3), "the mannequin is a humanoid");
    let (feet, look) =
        (Feet::humanoid(&skeleton, &humanoid).expect(valid), Aim::look(&skeleton, &humanoid).expect(valid));
    let cycle: Vec<Pose> = (0..60).map(|tick| walk.pose(tick as f32 * DT)).collect();
    let (mut pose, mut tick, mut random) = (Pose::new(&skeleton), 0, Random(1));
    let mut next = || {
        tick = (tick + 1) % 6000;
        let position = Vec3::Z * Walk::SPEED * DT * tick as f32;
        (&cycle[tick % 60], Affine3A::from_translation(position.with_y(stairs.height(position))))
    };
    let mut group = criterion.benchmark_group("ik");
    let mut state = FeetState::default();
    group.bench_function("feet", |x| {
        x.iter(|| {
            let (animated, root) = next();
            let _ = pose.copy_from(animated);
            feet.update(&mut state, &mut pose, root, DT, |ray| stairs.cast(ray))
        });
    });
    for legs in [2, 8] {
        let homes: Vec<Vec3> =
            (0..legs).map(|leg| Quat::from_rotation_y(6.0 * leg as f32 / legs as f32) * Vec3::X * 0.3).collect();
        let (gait, mut state) = (Gait::new(&homes, 0.8).expect("the homes are finite"), GaitState::default());
        group.bench_function(BenchmarkId::new("gait", legs), |x| {
            x.iter(|| gait.update(&mut state, next().1, Vec3::Z * Walk::SPEED, DT, |ray| stairs.cast(ray)));
        });
    }
    group.bench_function("look", |x| {
        x.iter(|| {
            let _ = pose.copy_from(skeleton.rest_pose());
            look.solve(&mut pose, Vec3::new(0.0, 1.6, 3.0) + random.vector(), 1.0)
        });
    });
    for (name, socket) in [("shield", "shield_l"), ("sword", "grip_r")] {
        let (defender, mut state) = (Defender::new(&skeleton, &humanoid, socket), GuardState::default());
        group.bench_function(name, |x| {
            x.iter(|| {
                let _ = pose.copy_from(&defender.ready);
                defender.guard.update(&mut state, &mut pose, Some(Blow::random(&mut random).threat()), DT)
            });
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    limbs(&mut criterion);
    chains(&mut criterion);
    bodies(&mut criterion);
    criterion.final_summary();
}
