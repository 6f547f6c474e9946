//! The figures of `sinew-ragdoll`. The scenes are those of the crate's tests, with more cases.

mod crowd;
mod figure;
#[allow(missing_docs, missing_debug_implementations, clippy::new_without_default)]
#[path = "../../../../ragdoll/tests/ragdoll/stage.rs"]
pub mod stage;

use cpu_time::ThreadTime;
pub use crowd::Crowd;
use figure::{COUNT, STEPS, median};

use crate::Report;

pub(super) fn measure(report: &mut Report) {
    drops(report);
    // Half at 20 m/s and half at 40; half from 5 m away and half from right beside the wall.
    let crosses = |i: &u32| stage::crosses_wall(*i, [20.0, 40.0][*i as usize % 2], [0.45, 5.0][*i as usize / 2 % 2]);
    report.add("ragdoll.wall.crossings", (0..128).filter(crosses).count() as f64, "count");
    report.add("ragdoll.hang.gap_mm", stage::hanging_gap(3.0) * 1e3, "mm");
    report.add("ragdoll.get_up.failures", (0..200).filter_map(stage::get_up_failure).count() as f64, "count");
    let [alive, limp] = [false, true].map(|limp| median((0..100).map(|seed| stage::head_impact(seed, limp))));
    report.add("ragdoll.protect.head_ratio", alive / limp, "x");
    report.add("ragdoll.protect.limp_head_m_s", limp, "m/s");
    allocations(report);
    if report.is_timed() {
        race(report, "powered", true);
        race(report, "limp", false);
        for (name, dormant) in [("ragdoll.standing", false), ("ragdoll.dormant", true)] {
            let mut crowd = Crowd::standing(COUNT, dormant);
            report.time(name, 10 * COUNT, || (0..10).for_each(|_| crowd.tick()));
        }
    }
}

/// 32 limp mannequins, each dropped from 2 m in a random pose and attitude. One that is awake after 12 s counts as 12.
fn drops(report: &mut Report) {
    let fall = |seed: u32| {
        let mut gap = 0.0f32;
        let asleep = stage::drop(seed).run_until(12.0, |stage| {
            gap = gap.max(stage.ragdoll.joint_gap());
            stage.is_asleep()
        });
        (gap, asleep.unwrap_or(12.0))
    };
    let (gaps, times): (Vec<f32>, Vec<f32>) = (0..32).map(fall).unzip();
    report.add("ragdoll.drop.worst_gap_cm", gaps.iter().copied().fold(0.0, f32::max) * 100.0, "cm");
    report.add("ragdoll.drop.gap_cm", median(gaps) * 100.0, "cm");
    report.add("ragdoll.drop.asleep_s", median(times), "s");
}

/// Drive and update of a standing, a staggering, a falling and a limp character, over 20 ticks.
fn allocations(report: &mut Report) {
    let mut crowd = Crowd::standing(4, false);
    crowd.ragdolls[1].0.stagger(sinew_ragdoll::glam::Vec3::X * 2.0);
    crowd.ragdolls[2].0.knock_down();
    crowd.ragdolls[3].0.kill();
    (0..3).for_each(|_| crowd.tick());
    let mut tick = || {
        stage::grow_rapiers_lists(&mut crowd.world);
        let before = allocation_counter::measure(|| crowd.drive()).count_total;
        crowd.step();
        before + allocation_counter::measure(|| crowd.update()).count_total
    };
    report.add("ragdoll.tick.allocations", (0..20).map(|_| tick()).sum::<u64>() as f64, "count");
}

/// The workload's 500 steps, per ragdoll and step, best of three runs taken in turns with Jolt's. Building the world is
/// not timed. Ours includes the shown pose, which Jolt's does not; `rapier_ns` is the part that is rapier's step.
/// The gap is the median, over the ragdolls, of each one's widest joint gap in the run.
fn race(report: &mut Report, job: &str, powered: bool) {
    let (mut ours, mut rapier, mut jolt, mut gaps) = (f64::INFINITY, 0.0, f64::INFINITY, [0.0f32; COUNT]);
    for _ in 0..3 {
        let (mut crowd, mut spent) = (Crowd::workload(COUNT, powered), [0.0; 3]);
        for _ in 0..STEPS {
            for (phase, spent) in [Crowd::drive, Crowd::step, Crowd::update].into_iter().zip(&mut spent) {
                let start = ThreadTime::now();
                phase(&mut crowd);
                *spent += start.elapsed().as_secs_f64() * 1e9 / (COUNT * STEPS) as f64;
            }
            gaps.iter_mut().zip(&crowd.ragdolls).for_each(|(gap, (ragdoll, _))| *gap = gap.max(ragdoll.joint_gap()));
        }
        if spent.iter().sum::<f64>() < ours {
            (ours, rapier) = (spent.iter().sum(), spent[1]);
        }
        jolt = report.ask("jolt", job).map_or(jolt, |ns| jolt.min(ns));
    }
    report.add(format!("ragdoll.{job}.ns"), ours, "ns");
    report.add(format!("ragdoll.{job}.rapier_ns"), rapier, "ns");
    report.add(format!("ragdoll.{job}.gap_cm"), median(gaps) * 100.0, "cm");
    if let Some(gap) = report.ask("jolt", &format!("{job}.gap")) {
        report.add(format!("ragdoll.{job}.jolt_ns"), jolt, "ns");
        report.add(format!("ragdoll.{job}.jolt_gap_cm"), gap * 100.0, "cm");
        report.add(format!("ragdoll.{job}.speedup"), jolt / ours, "x");
    }
}
