//! The figures of a whole fighter: a battle of 1,000 beside ozz's bare pipeline, where its time goes, and how it grows.

use super::game::{battle, character, pool, time_on_threads};
use crate::Report;
use cpu_time::ThreadTime;
use rayon::prelude::*;
use sinew_fighter::Fighter;
use sinew_game::{Battle, Game, Match};
use sinew_rig::ModelPose;
use sinew_rig::glam::Vec3;

const FIGHTERS: usize = 1000;
const TICKS: usize = 600;
/// The peer is asked after this many ticks, so that both are timed on the machine as it is then.
const TURN: usize = 30;
const FRAME_NS: f64 = 1e9 / 60.0;
/// Ticks in which fighters settle into a lower detail.
const SETTLING: usize = 60;

pub(super) fn measure(report: &mut Report) {
    if !report.is_timed() {
        return;
    }
    super::import::measure(report);
    let character = character();
    let start: Battle = battle(&character, FIGHTERS);
    pool(1).install(|| {
        let plain: Vec<f64> = fighter(report, start.game().clone());
        let profiled: Vec<f64> = profile(report, start.game().clone());
        // Both runs play the same ticks, so one that is slow in only one of them was interrupted.
        let mut ticks: Vec<f64> = plain.into_iter().zip(profiled).map(|(a, b)| a.min(b)).collect();
        ticks.sort_by(f64::total_cmp);
        report.add("speed.battle.worst_tick", ticks[TICKS - 1] / ticks[TICKS / 2], "x");
    });

    let mut distant: Battle = start.clone();
    distant.set_focus(Vec3::ZERO, Battle::NEAR);
    (0..SETTLING).for_each(|_| distant.tick(&[]));
    let [full, _] = [("full_detail", start), ("low_detail", distant)].map(|(detail, start)| {
        let times: [f64; 2] = time_on_threads(report, &format!("speed.battle.{detail}"), &start, frame, 120, 3);
        for (cores, time) in ["one_core", "two_cores"].into_iter().zip(times) {
            report.add(format!("speed.frame.{detail}.{cores}"), (FIGHTERS as f64 * FRAME_NS / time).floor(), "count");
        }
        times[0]
    });
    let [few, many] = [(100, 120), (10_000, 12)].map(|(fighters, ticks)| {
        time_on_threads(report, &format!("speed.battle.{fighters}"), &battle(&character, fighters), frame, ticks, 3)[0]
    });
    report.add("speed.battle.growth_to_1000", full / few, "x");
    report.add("speed.battle.growth_to_10000", many / few, "x");
}

/// A tick, and everyone's pose in model space, on rayon's threads.
fn frame(battle: &mut Battle) {
    battle.tick(&[]);
    let fighters: Vec<&Fighter> = battle.game().fight().fighters().collect();
    fighters.par_iter().for_each(|fighter| _ = std::hint::black_box(fighter.model_pose()));
}

/// Takes everyone's pose to model space, as skinning needs and as ozz's pipeline does.
fn to_model_space(game: &Game, model: &mut ModelPose) {
    for fighter in game.fight().fighters() {
        let _ = std::hint::black_box(&mut *model).update(&fighter.kind().model().skeleton, fighter.pose());
    }
}

/// Adds the mean time of a fighter's tick, and gives each tick's thread CPU time in nanoseconds.
fn fighter(report: &mut Report, mut game: Game) -> Vec<f64> {
    let (mut ticks, mut pipeline, mut simulated) = (Vec::new(), f64::INFINITY, 0);
    let mut model: ModelPose = game.fighter(0).model_pose().clone();
    // A copy's working memory is empty.
    game.tick(&[]);
    for tick in 0..TICKS {
        let start = ThreadTime::now();
        game.tick(&[]);
        to_model_space(&game, &mut model);
        ticks.push(start.elapsed().as_secs_f64() * 1e9);
        simulated += game.fight().fighters().filter(|fighter| !fighter.ragdoll().is_dormant()).count();
        if tick % TURN == 0 {
            pipeline = report.ask("ozz", "pipeline").map_or(pipeline, |time| time.min(pipeline));
        }
    }
    let mean: f64 = report.add_timing("speed.fighter", vec![ticks.iter().sum::<f64>() / (TICKS * FIGHTERS) as f64]);
    if pipeline.is_finite() {
        report.add("speed.fighter.ozz_ns", pipeline, "ns");
        report.add("speed.fighter.pipelines", mean / pipeline, "x");
    }
    report.add("speed.battle.simulated_percent", 100.0 * simulated as f64 / (TICKS * FIGHTERS) as f64, "%");
    ticks
}

/// Adds the mean time of each phase for one fighter, and gives each tick's thread CPU time in nanoseconds.
fn profile(report: &mut Report, mut game: Game) -> Vec<f64> {
    let mut phases: Vec<(&str, f64)> = Vec::new();
    let mut model: ModelPose = game.fighter(0).model_pose().clone();
    game.tick(&[]);
    let tick = |_| {
        let start = ThreadTime::now();
        let mut last = start;
        let mut done = |name: &'static str| {
            let before = std::mem::replace(&mut last, ThreadTime::now());
            let spent: f64 = last.duration_since(before).as_secs_f64() * 1e9;
            match phases.iter_mut().find(|(known, _)| *known == name) {
                Some((_, sum)) => *sum += spent,
                None => phases.push((name, spent)),
            }
        };
        game.tick_profiled(&mut done);
        to_model_space(&game, &mut model);
        done("model_pose");
        start.elapsed().as_secs_f64() * 1e9
    };
    let ticks: Vec<f64> = (0..TICKS).map(tick).collect();
    for (name, sum) in phases {
        report.add(format!("speed.phase.{name}_ns"), sum / (TICKS * FIGHTERS) as f64, "ns");
    }
    ticks
}
