//! The solver's figures: its races against Jolt, and its dealings with props.

use cpu_time::ThreadTime;
use glam::Vec3;
use sinew_physanim::solver::{Link, Solver, Tree};
use sinew_physanim::{Body, Drive, Placement};
use sinew_ragdoll::BodyPart;
use sinew_rig::Transform;

use super::figure::{STEPS, Workload};
use super::quality::Quality;
use super::{Crowd, stage};
use crate::Report;

/// Each workload is run so many times, in turns with Jolt, and the best of each counts.
const RUNS: usize = 3;

pub(in crate::metrics) fn measure(report: &mut Report) {
    let (mut ours, mut jolt) = ([0.0f32; 2], None::<[f64; 2]>);
    for (workload, name) in Workload::ALL {
        let quality = watch(workload);
        ours = [ours[0].max(quality.depth), ours[1].max(quality.limit)];
        report.add(format!("solver.{name}.depth_mm"), quality.depth * 1e3, "mm");
        report.add(format!("solver.{name}.limit_deg"), quality.limit.to_degrees(), "deg");
        report.add(format!("solver.{name}.gap_mm"), quality.gap * 1e3, "mm");
        if report.is_timed() {
            race(report, workload, name);
        }
        let figures = ["depth", "limit", "gap"].map(|figure| report.ask("jolt", &format!("{name}.{figure}")));
        if let [Some(depth), Some(limit), Some(gap)] = figures {
            jolt = Some(jolt.map_or([depth, limit], |worst| [worst[0].max(depth), worst[1].max(limit)]));
            report.add(format!("solver.{name}.jolt_depth_mm"), depth * 1e3, "mm");
            report.add(format!("solver.{name}.jolt_limit_deg"), limit.to_degrees(), "deg");
            report.add(format!("solver.{name}.jolt_gap_mm"), gap * 1e3, "mm");
        }
    }
    report.add("solver.depth.worst_mm", ours[0] * 1e3, "mm");
    report.add("solver.limit.worst_deg", ours[1].to_degrees(), "deg");
    if let Some([depth, limit]) = jolt {
        report.add("solver.depth.jolt_worst_mm", depth * 1e3, "mm");
        report.add("solver.limit.jolt_worst_deg", limit.to_degrees(), "deg");
    }

    flinches(report);
    let strikes = [1.0, 3.0, 10.0, 30.0, 75.0, 200.0].into_iter().flat_map(|mass| (0..8).map(move |seed| (mass, seed)));
    let worst = strikes.map(|(mass, seed)| stage::momentum_error(mass, seed)).fold(0.0, f32::max);
    report.add("solver.prop.momentum_percent", worst * 100.0, "%");
    let speeds = (0..8).flat_map(|seed| [stage::speed_on_a_crate(seed), stage::speed_under_a_crate(seed)]);
    report.add("solver.prop.rest_mm_s", speeds.fold(0.0, f32::max) * 1e3, "mm/s");
}

/// Standing mannequins that touch nothing and have no host. Each is struck on the chest every half second, and its drive,
/// its step and reading its bodies are timed.
fn flinches(report: &mut Report) {
    const COUNT: usize = 128;
    const PERIOD: usize = 30;

    let (def, mut solver) = (&*stage::DEF, Solver::default());
    let targets: Vec<Placement> = def.map().placements(Transform::IDENTITY, def.skeleton().rest_model()).collect();
    let bodies: Vec<Body> = stage::Stage::new()
        .ragdoll
        .bodies()
        .iter()
        .zip(&targets)
        .map(|(body, at)| Body::new(*at, body.mass, body.local_center, body.local_inertia))
        .collect();
    let links: Vec<Link> =
        bodies.iter().zip(def.map().parents()).map(|(body, parent)| Link::new(*parent, *body)).collect();
    let actor =
        |_| (solver.insert(Tree::new(&links).unwrap()), Drive::new(def.map().parents()).unwrap(), bodies.clone());
    let (mut actors, chest): (Vec<_>, usize) = ((0..COUNT).map(actor).collect(), stage::body(BodyPart::Chest));
    report.time("solver.flinch", COUNT * PERIOD, || {
        for tick in 0..PERIOD {
            for (i, (id, drive, bodies)) in actors.iter_mut().enumerate() {
                if i % PERIOD == tick {
                    let _ = drive.hit(chest, bodies[chest].world_center(), Vec3::Z * 40.0);
                }
                let _ = solver[*id].drive(drive, bodies, &targets, stage::DT);
            }
            let _ = solver.step_alone(Vec3::NEG_Y * 9.81, stage::DT);
            actors.iter_mut().for_each(|(id, _, bodies)| solver[*id].read(bodies));
        }
    });
}

fn watch(workload: Workload) -> Quality {
    let (mut crowd, mut quality) = (Crowd::workload(workload, workload.count()), Quality::new(workload));
    for _ in 0..STEPS {
        crowd.tick();
        quality.watch(&crowd.frames());
    }
    quality
}

/// Nanoseconds per ragdoll and step in the drive, the step, and the update. Building the world is not timed.
fn run(workload: Workload) -> [f64; 3] {
    let (mut crowd, mut phases) = (Crowd::workload(workload, workload.count()), [0.0; 3]);
    let share = 1e9 / (workload.count() * STEPS) as f64;
    // Reading the clock would be a large part of one ragdoll's tick.
    if workload.count() == 1 {
        let start = ThreadTime::now();
        (0..STEPS).for_each(|_| crowd.tick());
        return [0.0, start.elapsed().as_secs_f64() * share, 0.0];
    }
    for _ in 0..STEPS {
        for (phase, spent) in [Crowd::drive, Crowd::step, Crowd::update].into_iter().zip(&mut phases) {
            let start = ThreadTime::now();
            phase(&mut crowd);
            *spent += start.elapsed().as_secs_f64() * share;
        }
    }
    phases
}

/// Ours includes the behaviour, rapier's step as the host and the shown pose, which Jolt's does not.
fn race(report: &mut Report, workload: Workload, name: &str) {
    let (mut runs, mut jolt) = (Vec::new(), None::<f64>);
    let total = |phases: &[f64; 3]| phases.iter().sum::<f64>();
    for _ in 0..if workload.count() == 1 { 10 * RUNS } else { RUNS } {
        jolt = report.ask("jolt", name).map(|ns| jolt.map_or(ns, |best| best.min(ns)));
        runs.push(run(workload));
    }
    let best = report.add_timing(&format!("solver.{name}"), runs.iter().map(total).collect());
    if let Some(phases) = runs.iter().find(|run| total(run) == best).filter(|_| workload.count() > 1) {
        for (phase, spent) in ["drive", "step", "update"].into_iter().zip(phases) {
            report.add(format!("solver.{name}.{phase}_ns"), *spent, "ns");
        }
    }
    if let Some(jolt) = jolt {
        report.add(format!("solver.{name}.jolt_ns"), jolt, "ns");
        report.add(format!("solver.{name}.speedup"), jolt / best, "x");
    }
}
