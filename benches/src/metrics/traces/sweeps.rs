//! One blade against one target, in one step.

use super::reference::{Exact, gap};
use super::{between, first_below, in_cube};
use crate::Report;
use crate::workload::Random;
use sinew_traces::glam::{DQuat, DVec3, Quat, Vec3};
use sinew_traces::{
    Hits, Hurt, Motion, Pair, Placement, Repeat, Scene, Section, Shape, Struck, Touch, Touches, Tracer, Weapon,
    sweep_pairs,
};
use std::hint::black_box;

/// 1 cm in radius, from 0.3 to 1.3 m from the pivot.
const BLADE: Shape = Shape::capsule(Vec3::new(0.0, 0.0, 0.3), Vec3::new(0.0, 0.0, 1.3), 0.01);
/// What `traces.sweep.false_hit_mm` allows, in metres. The peer is held to it both ways.
const ALLOWED: f64 = 5e-4;
/// Passes over the cases in one timed batch. It is still shorter than the one pass of the peer.
const PASSES: usize = 8;
/// The timed scene has this many bodies along each axis, this many metres apart, each of this many limbs.
const ROW: usize = 7;
const SPACING: f64 = 7.0;
const LIMBS: usize = 15;
const DT: f32 = 1.0 / 60.0;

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
        let (pivot, aim) = (in_cube(random, 2.0), in_cube(random, 2.0));
        let turn = DQuat::from_scaled_axis(aim) * DVec3::Y * between(random, 90.0, 170.0).to_radians();
        let zero = DVec3::ZERO;
        Self { pivot, aim, turn, target, center: zero, facing: zero, drift: zero, spin: zero }.with_new_target(random)
    }

    /// The same blade, and a target that is somewhere near its way.
    fn with_new_target(self, random: &mut Random) -> Self {
        let (facing, drift, spin) = (in_cube(random, 2.0), in_cube(random, 0.15), in_cube(random, 0.5));
        let case = Self { facing, drift, spin, ..self };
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

/// Each run of [`LIMBS`] cases is one blade, and the body that it swings through.
fn limb_cases() -> Vec<Case> {
    let (mut random, mut cases) = (Random(21), Vec::new());
    for body in 0..ROW * ROW * ROW {
        let cell = DVec3::from([body % ROW, body / ROW % ROW, body / ROW / ROW].map(|index| index as f64));
        let swing = Case { pivot: (cell - (ROW / 2) as f64) * SPACING, ..Case::new(&mut random, limb()) };
        cases.extend((0..LIMBS).map(|_| swing.with_new_target(&mut random)));
    }
    cases
}

/// The 5,145 timed cases: a blade against a limb 30 cm long and 4 cm in radius.
pub fn limb_sweeps() -> Vec<Pair> {
    limb_cases().iter().map(Case::pair).collect()
}

/// Cases as a game has them: one scene of all the bodies, and a default tracer for each blade, which is given as a path.
struct Melee {
    blade: Weapon,
    scene: Scene,
    hits: Hits,
}

/// A blade's placement at the start of the step, its axis of turning and its rate, and its body's limbs.
struct Swing {
    start: Placement,
    turn: (Vec3, f32),
    limbs: Vec<(Shape, Motion)>,
    tracer: Tracer,
}

impl Swing {
    fn new(cases: &[Case]) -> Self {
        let limbs = cases.iter().map(|case| (case.target, case.pair().target_motion)).collect();
        let (axis, angle) = cases[0].turn.as_vec3().normalize_and_length();
        Self { start: cases[0].blade(0.0).rounded(), turn: (axis, angle / DT), limbs, tracer: Tracer::new(u32::MAX) }
    }
}

impl Melee {
    fn new() -> Self {
        let Shape::Capsule { a, b, radius } = BLADE else { unreachable!("the blade is a capsule") };
        let blade = Weapon::new([Section::capsule("edge", a, b, radius)]).expect("the blade is sound");
        Self { blade, scene: Scene::default(), hits: Hits::new() }
    }

    /// Fills the scene and sweeps every blade. Gives the number of hits.
    fn step(&mut self, swings: &mut [Swing]) -> usize {
        let mut is_sound: bool = self.scene.begin(DT).is_ok();
        for (owner, swing) in (0..).zip(&*swings) {
            for (part, &(shape, motion)) in (0..).zip(&swing.limbs) {
                is_sound &= self.scene.add(Hurt::body(owner, part, shape), motion).is_ok();
            }
        }
        let sweep = |Swing { start, turn: (axis, rate), tracer, .. }: &mut Swing| {
            let path =
                |time: f32| Placement::new(start.position, Quat::from_axis_angle(*axis, *rate * time) * start.rotation);
            is_sound &= tracer.open(0.0).is_ok();
            is_sound &= tracer.sweep(&self.blade, path, &self.scene, &(), &mut self.hits).is_ok();
            self.hits.len()
        };
        let hits: usize = swings.iter_mut().map(sweep).sum();
        assert!(is_sound, "the cases are sound");
        hits
    }
}

pub(super) fn measure(report: &mut Report) {
    accuracy(report);
    if report.is_timed() {
        speed(report);
    }
}

/// 100,000 cases: half of them limbs, and the rest spheres, boxes and discs. `missed` counts those in which a substep
/// overlaps before the hit, so a late hit is a miss too. `false_hit_mm` is the widest true gap at the time of a hit.
/// Each case counts with the worst of its answers from a tracer, `sweep_pairs` and `sweep`. The timed bodies count
/// too: no limb may overlap before the one that the tracer hits.
fn accuracy(report: &mut Report) {
    let others = [Shape::sphere(Vec3::ZERO, 0.1), Shape::cuboid(Vec3::new(0.15, 0.02, 0.1)), Shape::disc(0.3, 0.02)];
    let (mut random, mut missed, mut widest) = (Random(22), 0, 0.0_f64);
    let cases: Vec<Case> =
        (0..100_000).map(|index| Case::new(&mut random, *others.get(index % 6).unwrap_or(&limb()))).collect();
    let (pairs, mut touches): (Vec<Pair>, _) = (cases.iter().map(Case::pair).collect(), Touches::new());
    sweep_pairs(&pairs, 1.0, &mut touches);
    let mut melee = Melee::new();
    for ((case, pair), together) in cases.iter().zip(&pairs).zip(touches.iter()) {
        melee.step(&mut [Swing::new(&[*case])]);
        let [together, alone] =
            [together.expect("the case is sound"), sweep_one(pair)].map(|hit| hit.map(|hit| hit.time));
        let hits = [melee.hits.first().map(|hit| hit.time / DT), together, alone].map(|time| time.map(f64::from));
        let later = hits.into_iter().try_fold(0.0_f64, |latest, hit| Some(latest.max(hit?)));
        missed += u32::from(case.overlaps_before(later, 0.0));
        widest = hits.into_iter().flatten().map(|hit| case.gap(hit)).fold(widest, f64::max);
    }
    for body in limb_cases().chunks(LIMBS) {
        melee.step(&mut [Swing::new(body)]);
        let hit = melee.hits.first().map(|hit| (f64::from(hit.time / DT), hit.struck));
        missed += u32::from(body.iter().any(|limb| limb.overlaps_before(hit.map(|hit| hit.0), 0.0)));
        if let Some((time, Struck::Body { part, .. })) = hit {
            widest = widest.max(body[part as usize].gap(time));
        }
    }
    report.add("traces.sweep.missed", missed, "count");
    report.add("traces.sweep.false_hit_mm", widest * 1e3, "mm");
}

/// `traces.sweep` races a scene and its tracers against the faster of parry's two methods, which gets the pairs with no
/// broad phase and finds the first contact of each. A default tracer hits a body once, and so leaves a limb as soon as it is
/// clear until another's hit. `sweep_each_part` races tracers that find every contact, as `sweep_pairs` and `sweep_single`
/// do with those two calls, and `sweep_nonlinear` races the tracers against `cast_shapes_nonlinear`.
///
/// `sweep_time_of_impact` interpolates rotations linearly, so it gets the fewest equal pieces with which 99.9% of its
/// answers are within 0.5 mm: no wider gap at its hit, and no deeper overlap before it. `parry_wrong` counts the rest.
fn speed(report: &mut Report) {
    let (cases, sweeps) = (limb_cases(), limb_sweeps());
    let (mut melee, mut swings) = (Melee::new(), cases.chunks(LIMBS).map(Swing::new).collect::<Vec<_>>());
    assert_eq!(melee.step(&mut swings), swings.len(), "each blade hits its own body, and no other");
    // One pass takes half a millisecond, which would mostly measure waking up after the peer's turn.
    let swept = PASSES * sweeps.len();
    let mut batch = || (0..PASSES).for_each(|_| _ = black_box(melee.step(black_box(&mut swings))));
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
    swings.iter_mut().for_each(|swing| swing.tracer = Tracer::new(u32::MAX).with_repeat(Repeat::OncePerPart));
    assert!(melee.step(&mut swings).abs_diff(hits) <= 2, "but for grazes, the tracers hit what the bare pairs do");
    let each_part = || (0..PASSES).for_each(|_| _ = black_box(melee.step(black_box(&mut swings))));
    report.race("traces.sweep_each_part", "parry", &format!("time {fastest}"), swept, each_part);
    let mut touches = Touches::new();
    let together = || (0..PASSES).for_each(|_| sweep_pairs(black_box(&sweeps), 1.0, black_box(&mut touches)));
    report.race("traces.sweep_pairs", "parry", &format!("time {fastest}"), swept, together);
    let singly = || sweeps.iter().for_each(|pair| _ = black_box(sweep_one(black_box(pair))));
    report.race("traces.sweep_single", "parry", &format!("time {fastest}"), sweeps.len(), singly);
}
