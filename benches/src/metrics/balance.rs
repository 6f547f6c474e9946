//! The figures of balance on joint torques, with no assistance: each is that of the worst body, followed by every body's.
//! Those of fighters are with the assistance that fighters have.
//!
//! The bodies are those of the fighter's figures, in the first pose of the starter clip `idle_easy`. Each is as tall as its
//! file has it, and for `balance.man_sized.*` is scaled to 1.8 m. Without the folder that `SINEW_SHARED` names, only the
//! mannequin is measured.

#[path = "../../../ragdoll/tests/balance/trial.rs"]
#[allow(missing_docs, missing_debug_implementations, reason = "it is shared with the tests")]
pub mod trial;

use super::fighter::stage::{KNIGHT, LIBRARY, ROCKETBOX, Stage, Staggers, kind, load, shared};
use crate::Report;
use sinew_fighter::{Asset, Kind, Loadout, starter};
use sinew_ragdoll::RagdollDef;
use sinew_ragdoll::rapier3d::prelude::PhysicsWorld;
use sinew_retarget::{Retargeter, Settings};
use sinew_rig::{Pose, mannequin};
use trial::{BackEnd, OnSolver, Subject, Trial, floor, slope, stairs, toward};

const DIRECTIONS: u8 = 16;
const MAN_HEIGHT: f32 = 1.8;
const FOX: &str = "corpus/gltf/khronos/Fox.glb";
/// The Fox is tried at a fox's height and at a man's, in metres.
const FOX_HEIGHTS: [f32; 2] = [0.5, 1.8];
/// A body has settled onto a slope after this many seconds, and its drift is measured from then on.
const SETTLING: f32 = 1.0;
/// Each fighter fights so many duels with each of these loadouts, of so many seconds.
const DUELS: u64 = 3;
const LOADOUTS: [&str; 2] = ["sword-and-shield", "two-handed"];
const DUEL: f32 = 30.0;

/// Adds the figures.
pub fn measure(report: &mut Report) {
    let has_corpus: bool = shared(KNIGHT).exists();
    if !has_corpus {
        eprintln!("balance: the corpus is absent, so only the mannequin is measured");
    }
    let real = [("knight", KNIGHT), ("quaternius", LIBRARY), ("rocketbox", ROCKETBOX)];
    let real = real.into_iter().filter(|_| has_corpus).map(|(name, file)| (name, load(file)));
    let assets: Vec<(&str, Asset)> = [("mannequin", mannequin::model().into())].into_iter().chain(real).collect();
    let [bodies, man_sized]: [Vec<(&str, Subject)>; 2] = [None, Some(MAN_HEIGHT)]
        .map(|height| assets.iter().map(|(name, body)| (*name, subject(body, height))).collect());
    add_bodies(report, "balance", &bodies);
    add_bodies(report, "balance.man_sized", &man_sized);
    if has_corpus {
        let fox = RagdollDef::from_model(load(FOX).model(), 20.0).expect("the Fox has a skeleton");
        let recovered =
            FOX_HEIGHTS.map(|height| recovered::<OnSolver>(&Subject::creature(fox.clone(), height), floor(), 1.0));
        report.add("balance.quadruped.recovered_percent", 100.0 * recovered[0].min(recovered[1]), "%");
    }

    add_fighters(report, has_corpus);

    let man: &Subject = &bodies[0].1;
    report.add("balance.on_rapier.drift_cm", 100.0 * drift::<PhysicsWorld>(man), "cm");
    report.add("balance.on_rapier.no_step_percent", 100.0 * nudged::<PhysicsWorld>(man), "%");
    report.add("balance.on_rapier.push_percent", 100.0 * recovered::<PhysicsWorld>(man, floor(), 1.0), "%");
    report.add("balance.on_rapier.shove_percent", 100.0 * recovered::<PhysicsWorld>(man, floor(), 1.5), "%");

    let mut pushed: Trial<OnSolver> = Trial::standing(man, floor());
    pushed.push(toward(135.0) * 1.5);
    report.time("balance.stagger.tick", 60, || pushed.snapshot().run(1.0));
}

/// The figures that have a target, under ids that start with `prefix`.
fn add_bodies(report: &mut Report, prefix: &str, bodies: &[(&str, Subject)]) {
    let mut add = |name: &str, figure: &str, unit: &str, worst: fn(f32, f32) -> f32, of: fn(&Subject) -> f32| {
        let values: Vec<f32> = bodies.iter().map(|(_, body)| of(body)).collect();
        report.add(format!("{prefix}.{name}.{figure}"), values.iter().copied().fold(values[0], worst), unit);
        for ((body, _), value) in bodies.iter().zip(values) {
            report.add(format!("{prefix}.{name}.{body}_{figure}"), value, unit);
        }
    };
    add("body", "height_m", "m", f32::max, |body| body.height);
    add("stand", "drift_cm", "cm", f32::max, |body| 100.0 * drift::<OnSolver>(body));
    add("nudge", "no_step_percent", "%", f32::min, |body| 100.0 * nudged::<OnSolver>(body));
    add("push", "recovered_percent", "%", f32::min, |body| 100.0 * recovered::<OnSolver>(body, floor(), 1.0));
    add("shove", "recovered_percent", "%", f32::min, |body| 100.0 * recovered::<OnSolver>(body, floor(), 1.5));
    add("stairs", "recovered_percent", "%", f32::min, |body| 100.0 * recovered::<OnSolver>(body, stairs(), 0.7));
    add("trip", "fell_percent", "%", f32::min, |body| 100.0 * tripped(body));
    add("trip", "felling_m_s", "m/s", f32::max, felling_speed);
}

/// Bot duels of the mannequin with the starter clips, the Knight with his own, and the Rocketbox man with Quaternius's.
fn add_fighters(report: &mut Report, has_corpus: bool) {
    let real = [(KNIGHT, KNIGHT), (ROCKETBOX, LIBRARY)].into_iter().filter(|_| has_corpus);
    let real = real.map(|(body, pack)| (load(body), Some(load(pack))));
    let mut seen: Staggers = Staggers::default();
    for (body, pack) in [(mannequin::model().into(), None)].into_iter().chain(real) {
        for fighter in LOADOUTS.map(|loadout| kind(&body, pack.as_ref(), loadout)) {
            (1..=DUELS).for_each(|seed| seen.duel(Stage::duel(60.0, [&fighter; 2], seed), DUEL));
        }
    }
    let count: f32 = seen.count as f32;
    report.add("balance.fighter.staggers", count, "");
    report.add("balance.fighter.fell_percent", 100.0 * seen.falls as f32 / count, "%");
    report.add("balance.fighter.mean_s", seen.seconds / count, "s");
    report.add("balance.fighter.mean_assist_ns", seen.help / count, "N·s");
}

/// At `height` metres, or else its own.
fn subject(body: &Asset, height: Option<f32>) -> Subject {
    let builder = Kind::builder(body.clone()).loadout(Loadout::unarmed());
    let kind: Kind =
        height.into_iter().fold(builder, |own, height| own.height(height)).build().expect("it is a humanoid");
    let retargeter = Retargeter::with_settings(starter::model(), kind.model(), &Settings::new().with_ik(true));
    let idle = starter::model().clip("idle_easy").expect("it is a starter clip");
    let mut pose: Pose = Pose::new(&kind.model().skeleton);
    let _ =
        retargeter.and_then(|retargeter| retargeter.bake(idle)).expect("a kind is a humanoid").sample(0.0, &mut pose);
    Subject::new(kind.ragdoll().clone(), pose, kind.height())
}

/// In a minute on the level, facing down a slope and facing up it, in metres.
fn drift<W: BackEnd>(body: &Subject) -> f32 {
    let on = |degrees: f32| {
        let mut trial: Trial<W> = Trial::standing(body, slope(degrees, 0.8));
        trial.run(SETTLING);
        trial.drift(60.0)
    };
    [0.0, 15.0, -15.0].map(on).into_iter().fold(0.0, f32::max)
}

fn nudged<W: BackEnd>(body: &Subject) -> f32 {
    Trial::<W>::standing(body, floor()).around(DIRECTIONS, 0.25, |trial| trial.recovers() && trial.steps() == 0)
}

fn recovered<W: BackEnd>(body: &Subject, ground: PhysicsWorld, speed: f32) -> f32 {
    Trial::<W>::standing(body, ground).around(DIRECTIONS, speed, Trial::recovers)
}

/// The lesser fraction that falls: of pushes over the wall, and of sweeps from all sides.
fn tripped(body: &Subject) -> f32 {
    let standing: Trial<OnSolver> = Trial::standing(body, floor());
    over_wall(&standing, 1.0).min(fallen(&standing, |trial, fraction| trial.sweep_shins(toward(360.0 * fraction))))
}

/// The least push, from 1 m/s up in tenths, that takes it over the wall nine times in ten.
fn felling_speed(body: &Subject) -> f32 {
    let standing: Trial<OnSolver> = Trial::standing(body, floor());
    let mut speeds = (10..20).map(|tenths: u8| 0.1 * f32::from(tenths));
    speeds.find(|speed| over_wall(&standing, *speed) >= 0.9).unwrap_or(f32::INFINITY)
}

/// The fraction that falls of pushes at `speed`, within 30° of straight back over the wall.
fn over_wall(standing: &Trial<OnSolver>, speed: f32) -> f32 {
    fallen(standing, |trial, fraction| {
        trial.add_kerb();
        trial.push(toward(150.0 + 64.0 * fraction) * speed);
    })
}

/// The fraction of trips that it falls from. `trip` gets each one's place among them, from 0 to 1.
fn fallen(standing: &Trial<OnSolver>, trip: impl Fn(&mut Trial<OnSolver>, f32)) -> f32 {
    let falls = |index: &u8| {
        let mut trial: Trial<OnSolver> = standing.snapshot();
        trip(&mut trial, f32::from(*index) / f32::from(DIRECTIONS));
        trial.run_until(4.0, Trial::fell).is_some()
    };
    (0..DIRECTIONS).filter(falls).count() as f32 / f32::from(DIRECTIONS)
}
