//! The figures of `sinew-ragdoll`. The scenes are those of the crate's tests, with more cases.

mod crowd;
mod figure;
#[allow(missing_docs)]
#[path = "../../../../ragdoll/tests/ragdoll/stage/on_rapier.rs"]
pub mod physics;
#[allow(missing_docs, missing_debug_implementations, clippy::new_without_default)]
#[path = "../../../../ragdoll/tests/ragdoll/stage/mod.rs"]
pub mod stage;

use cpu_time::ThreadTime;
pub use crowd::Crowd;
use figure::{COUNT, STEPS, median};

use crate::Report;

/// Other trades between time and joint gap than the default (4, 8): the world's substeps, and `Settings::substeps`.
const SUBSTEPS: [(usize, u32); 3] = [(4, 4), (2, 8), (2, 4)];

pub(super) fn measure(report: &mut Report) {
    drops(report, "ragdoll.drop", |_| {});
    // Half at 20 m/s and half at 40; half from 5 m away and half from right beside the wall.
    let crosses = |i: &u32| stage::crosses_wall(*i, [20.0, 40.0][*i as usize % 2], [0.45, 5.0][*i as usize / 2 % 2]);
    report.add("ragdoll.wall.crossings", (0..128).filter(crosses).count() as f64, "count");
    report.add("ragdoll.hang.gap_mm", stage::hanging_gap(3.0) * 1e3, "mm");
    report.add("ragdoll.get_up.failures", (0..200).filter_map(stage::get_up_failure).count() as f64, "count");
    let [alive, limp] = [false, true].map(|limp| median((0..100).map(|seed| stage::head_impact(seed, limp))));
    report.add("ragdoll.protect.head_ratio", alive / limp, "x");
    report.add("ragdoll.protect.limp_head_m_s", limp, "m/s");
    allocations(report);
    let heap = |count: usize| {
        let mut kept = None;
        allocation_counter::measure(|| kept = Some(Crowd::standing(count, true))).bytes_current as f64
    };
    report.add("ragdoll.dormant.bytes", (heap(128) - heap(64)) / 64.0, "bytes");
    if report.is_timed() {
        for (calm, thrown) in SUBSTEPS {
            drops(report, &format!("ragdoll.drop.{}", label((calm, thrown))), |stage| {
                stage.world.integration_parameters.num_solver_iterations = calm;
                stage.tune(|settings| settings.substeps = thrown);
            });
        }
        race(report, "powered", true);
        race(report, "limp", false);
        for (name, dormant) in [("ragdoll.standing", false), ("ragdoll.dormant", true)] {
            let mut crowd = Crowd::standing(COUNT, dormant);
            report.time(name, 10 * COUNT, || (0..10).for_each(|_| crowd.tick()));
        }
    }
}

/// 32 limp mannequins, each dropped from 2 m in a random pose and attitude. One that is awake after 12 s counts as 12.
fn drops(report: &mut Report, name: &str, prepare: impl Fn(&mut stage::Stage)) {
    let fall = |seed: u32| {
        let (mut stage, mut gap) = (stage::drop(seed), 0.0f32);
        prepare(&mut stage);
        let asleep = stage.run_until(12.0, |stage| {
            gap = gap.max(stage.ragdoll.joint_gap());
            stage.is_asleep()
        });
        (gap, asleep.unwrap_or(12.0))
    };
    let (gaps, times): (Vec<f32>, Vec<f32>) = (0..32).map(fall).unzip();
    report.add(format!("{name}.worst_gap_cm"), gaps.iter().copied().fold(0.0, f32::max) * 100.0, "cm");
    report.add(format!("{name}.gap_cm"), median(gaps) * 100.0, "cm");
    report.add(format!("{name}.asleep_s"), median(times), "s");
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

/// One run of the workload's 500 steps. Building the world is not timed.
struct Run {
    /// Nanoseconds per ragdoll and step in our drive, rapier's step, and our update with its shown pose.
    phases: [f64; 3],
    /// The median, over the ragdolls, of each one's widest joint gap in the run, cm.
    gap: f32,
}

impl Run {
    fn of(mut crowd: Crowd) -> Self {
        let (mut phases, mut gaps) = ([0.0; 3], [0.0f32; COUNT]);
        for _ in 0..STEPS {
            for (phase, spent) in [Crowd::drive, Crowd::step, Crowd::update].into_iter().zip(&mut phases) {
                let start = ThreadTime::now();
                phase(&mut crowd);
                *spent += start.elapsed().as_secs_f64() * 1e9 / (COUNT * STEPS) as f64;
            }
            gaps.iter_mut().zip(&crowd.ragdolls).for_each(|(gap, (ragdoll, _))| *gap = gap.max(ragdoll.joint_gap()));
        }
        Self { phases, gap: median(gaps) * 100.0 }
    }

    fn time(&self) -> f64 {
        self.phases.iter().sum()
    }
}

/// The workload, best of three runs taken in turns with Jolt's: at the defaults, and at each of [`SUBSTEPS`]. Ours
/// includes the shown pose, which Jolt's does not.
fn race(report: &mut Report, job: &str, powered: bool) {
    let settings = [None].into_iter().chain(SUBSTEPS.map(Some));
    let (mut runs, mut jolt) = (settings.map(|setting| (setting, Vec::new())).collect::<Vec<_>>(), f64::INFINITY);
    for _ in 0..3 {
        jolt = report.ask("jolt", job).map_or(jolt, |ns| jolt.min(ns));
        for (setting, runs) in &mut runs {
            let crowd = Crowd::workload(COUNT, powered);
            runs.push(Run::of(setting.iter().fold(crowd, |crowd, &(calm, thrown)| crowd.with_substeps(calm, thrown))));
        }
    }
    let jolt_gap = report.ask("jolt", &format!("{job}.gap"));
    if let Some(gap) = jolt_gap {
        report.add(format!("ragdoll.{job}.jolt_ns"), jolt, "ns");
        report.add(format!("ragdoll.{job}.jolt_gap_cm"), gap * 100.0, "cm");
    }
    for (setting, runs) in runs {
        let name = setting.map_or(format!("ragdoll.{job}"), |setting| format!("ragdoll.{job}.{}", label(setting)));
        let best = runs.iter().min_by(|a, b| a.time().total_cmp(&b.time())).unwrap();
        report.add_timing(&name, runs.iter().map(Run::time).collect());
        if setting.is_none() {
            for (phase, spent) in ["drive", "rapier", "update"].into_iter().zip(best.phases) {
                report.add(format!("{name}.{phase}_ns"), spent, "ns");
            }
        }
        report.add(format!("{name}.gap_cm"), best.gap, "cm");
        if jolt_gap.is_some() {
            report.add(format!("{name}.speedup"), jolt / best.time(), "x");
        }
    }
}

fn label((calm, thrown): (usize, u32)) -> String {
    format!("substeps_{calm}_{thrown}")
}
