//! One blade against one target, in one step.

use super::reference::{Exact, gap};
use super::{between, first_below, in_cube};
use crate::Report;
use crate::workload::Random;
use sinew_traces::glam::{DQuat, DVec3, Vec3};
use sinew_traces::{Motion, Pair, Shape, Touch, Touches, sweep_pairs};
use std::hint::black_box;

/// 1 cm in radius, from 0.3 to 1.3 m from the pivot.
const BLADE: Shape = Shape::capsule(Vec3::new(0.0, 0.0, 0.3), Vec3::new(0.0, 0.0, 1.3), 0.01);
/// What `traces.sweep.false_hit_mm` allows, in metres. The peer is held to it both ways.
const ALLOWED: f64 = 5e-4;
/// Passes over the cases in one timed batch of `sweep_pairs`. It is still shorter than the one pass of the peer.
const PASSES: usize = 16;

fn limb() -> Shape {
    Shape::capsule_y(0.3, 0.04)
}

/// A blade that turns by 90° to 170° about its origin, and a target that drifts and turns. Rotations are scaled axes.
#[derive(Clone, Copy, Debug)]
struct Case {
    pivot: DVec3,
    aim: DVec3,
    turn: DVec3,
    target: Shape,
    center: DVec3,
    facing: DVec3,
    drift: DVec3,
    spin: DVec3,
}

impl Case {
    fn new(random: &mut Random, target: Shape) -> Self {
        let (pivot, aim, facing) = (in_cube(random, 2.0), in_cube(random, 2.0), in_cube(random, 2.0));
        let turn = DQuat::from_scaled_axis(aim) * DVec3::Y * between(random, 90.0, 170.0).to_radians();
        let (drift, spin) = (in_cube(random, 0.15), in_cube(random, 0.5));
        let case = Self { pivot, aim, turn, target, center: DVec3::ZERO, facing, drift, spin };
        let when = between(random, 0.15, 0.95);
        let near = case.blade(when).to_world(DVec3::Z * between(random, 0.35, 1.3));
        Self { center: near + in_cube(random, 0.2) - drift * when, ..case }
    }

    fn blade(&self, u: f64) -> Exact {
        Exact(self.pivot, DQuat::from_scaled_axis(self.turn * u) * DQuat::from_scaled_axis(self.aim))
    }

    fn target(&self, u: f64) -> Exact {
        Exact(
            self.center + self.drift * u,
            DQuat::from_scaled_axis(self.spin * u) * DQuat::from_scaled_axis(self.facing),
        )
    }

    fn gap(&self, u: f64) -> f64 {
        gap(&BLADE, self.blade(u), &self.target, self.target(u))
    }

    /// Whether an overlap of more than `depth` comes before `hit`, or with no hit at all.
    fn overlaps_before(&self, hit: Option<f64>, depth: f64) -> bool {
        let speed = 1.31 * self.turn.length() + self.drift.length() + 0.5 * self.spin.length();
        first_below(-depth, speed, |u| self.gap(u)).is_some_and(|first| hit.is_none_or(|hit| hit > first + 1e-6))
    }

    /// As a game would hold it: shapes, and placements at both ends of the step.
    fn pair(&self) -> Pair {
        let blade = Motion::arc(self.blade(0.0).rounded(), self.blade(1.0).rounded());
        Pair::new(BLADE, blade, self.target, Motion::straight(self.target(0.0).rounded(), self.target(1.0).rounded()))
    }
}

/// Checks the input, derives both motions and finds the contact of one pair. The step is 1 s long.
pub fn sweep_one(pair: &Pair) -> Option<Touch> {
    sinew_traces::sweep(&pair.weapon, &pair.weapon_motion, &pair.target, &pair.target_motion, 1.0)
        .expect("the case is sound")
}

fn limb_cases() -> Vec<Case> {
    let mut random = Random(21);
    (0..5000).map(|_| Case::new(&mut random, limb())).collect()
}

/// The 5,000 timed cases: a blade against a limb 30 cm long and 4 cm in radius.
pub fn limb_sweeps() -> Vec<Pair> {
    limb_cases().iter().map(Case::pair).collect()
}

pub(super) fn measure(report: &mut Report) {
    accuracy(report);
    if report.is_timed() {
        speed(report);
    }
}

/// 100,000 cases: half of them limbs, and the rest spheres, boxes and discs. `missed` counts those in which a substep
/// overlaps before the hit, so a late hit is a miss too. `false_hit_mm` is the widest true gap at the time of a hit.
/// Each case counts with the worse of its answers from `sweep_pairs` and `sweep`.
fn accuracy(report: &mut Report) {
    let others = [Shape::sphere(Vec3::ZERO, 0.1), Shape::cuboid(Vec3::new(0.15, 0.02, 0.1)), Shape::disc(0.3, 0.02)];
    let (mut random, mut missed, mut widest) = (Random(22), 0, 0.0_f64);
    let cases: Vec<Case> =
        (0..100_000).map(|index| Case::new(&mut random, *others.get(index % 6).unwrap_or(&limb()))).collect();
    let (pairs, mut touches): (Vec<Pair>, _) = (cases.iter().map(Case::pair).collect(), Touches::new());
    sweep_pairs(&pairs, 1.0, &mut touches);
    for ((case, pair), together) in cases.iter().zip(&pairs).zip(touches.iter()) {
        let hits =
            [together.expect("the case is sound"), sweep_one(pair)].map(|hit| hit.map(|hit| f64::from(hit.time)));
        let later = hits[0].zip(hits[1]).map(|(a, b)| a.max(b));
        missed += u32::from(case.overlaps_before(later, 0.0));
        widest = hits.into_iter().flatten().map(|hit| case.gap(hit)).fold(widest, f64::max);
    }
    report.add("traces.sweep.missed", missed, "count");
    report.add("traces.sweep.false_hit_mm", widest * 1e3, "mm");
}

/// `traces.sweep` races `sweep_pairs` against the faster of parry's two methods. `sweep_single` races `sweep` against
/// the same, and `sweep_nonlinear` races `sweep_pairs` against `cast_shapes_nonlinear`.
///
/// `sweep_time_of_impact` interpolates rotations linearly, so it gets the fewest equal pieces with which 99.9% of its
/// answers are within 0.5 mm: no wider gap at its hit, and no deeper overlap before it. `parry_wrong` counts the rest.
fn speed(report: &mut Report) {
    let (cases, sweeps) = (limb_cases(), limb_sweeps());
    let mut touches = Touches::new();
    // One pass takes a quarter of a millisecond, which would mostly measure waking up after the peer's turn.
    let swept = PASSES * sweeps.len();
    let mut batch = || (0..PASSES).for_each(|_| sweep_pairs(black_box(&sweeps), 1.0, black_box(&mut touches)));
    let hits = sweeps.iter().filter_map(sweep_one).count();
    report.add("traces.sweep.hit_percent", 100.0 * hits as f64 / sweeps.len() as f64, "%");
    for case in &cases {
        let numbers = [case.pivot, case.aim, case.turn, case.center, case.facing, case.drift, case.spin];
        let words: Vec<String> = numbers.iter().flat_map(DVec3::to_array).map(|number| number.to_string()).collect();
        report.ask("parry", &format!("case {}", words.join(" ")));
    }
    let wrong = |report: &mut Report, pieces: u32| -> Option<u32> {
        cases.iter().enumerate().try_fold(0, |wrong, (index, case)| {
            let hit = Some(report.ask("parry", &format!("hit {pieces} {index}"))?).filter(|time| *time >= 0.0);
            Some(
                wrong + u32::from(case.overlaps_before(hit, ALLOWED) || hit.is_some_and(|hit| case.gap(hit) > ALLOWED)),
            )
        })
    };
    let enough = (1..=32).find_map(|pieces| Some((pieces, wrong(report, pieces).filter(|&n| n <= 5 || pieces == 32)?)));
    let mut fastest = 0;
    if let (Some((pieces, in_pieces)), Some(nonlinear)) = (enough, wrong(report, 0)) {
        report.race("traces.sweep_nonlinear", "parry", "time 0", swept, &mut batch);
        report.add("traces.sweep_nonlinear.parry_wrong", nonlinear, "count");
        if report.ask("parry", &format!("time {pieces}")) < report.ask("parry", "time 0") {
            fastest = pieces;
            report.add("traces.sweep.parry_pieces", pieces, "count");
            report.add("traces.sweep.parry_wrong", in_pieces, "count");
        }
    }
    report.race("traces.sweep", "parry", &format!("time {fastest}"), swept, batch);
    let singly = || sweeps.iter().for_each(|pair| _ = black_box(sweep_one(black_box(pair))));
    report.race("traces.sweep_single", "parry", &format!("time {fastest}"), sweeps.len(), singly);
}
