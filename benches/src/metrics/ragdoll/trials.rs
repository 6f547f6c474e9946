//! The accuracy of ragdolls and their motors on one back end: the one that the module `physics` beside this one names.
//! The scenes are those of the crate's tests, with more cases.

use super::stage;
use crate::Report;

/// The upper median.
fn median(values: impl IntoIterator<Item = f32>) -> f32 {
    let mut values: Vec<f32> = values.into_iter().collect();
    values.sort_by(f32::total_cmp);
    values[values.len() / 2]
}

/// The rows of `sinew-ragdoll`, with ids that start with `name`.
pub fn falls(report: &mut Report, name: &str) {
    drops(report, &format!("{name}.drop"));
    // Half at 20 m/s and half at 40; half from 5 m away and half from right beside the wall.
    let crosses = |i: &u32| stage::crosses_wall(*i, [20.0, 40.0][*i as usize % 2], [0.45, 5.0][*i as usize / 2 % 2]);
    report.add(format!("{name}.wall.crossings"), (0..128).filter(crosses).count() as f64, "count");
    report.add(format!("{name}.hang.gap_mm"), stage::hanging_gap(3.0) * 1e3, "mm");
    report.add(format!("{name}.get_up.failures"), (0..200).filter_map(stage::get_up_failure).count() as f64, "count");
    let [alive, limp] = [false, true].map(|limp| median((0..100).map(|seed| stage::head_impact(seed, limp))));
    report.add(format!("{name}.protect.head_ratio"), alive / limp, "x");
    report.add(format!("{name}.protect.limp_head_m_s"), limp, "m/s");
}

/// 32 limp mannequins, each dropped from 2 m in a random pose and attitude. One that is awake after 12 s counts as 12.
fn drops(report: &mut Report, name: &str) {
    let fall = |seed: u32| {
        let (mut stage, mut gap) = (stage::drop(seed), 0.0f32);
        let asleep = stage.run_until(12.0, |stage| {
            gap = gap.max(stage.ragdoll.joint_gap());
            stage.is_asleep()
        });
        (gap, asleep.unwrap_or(12.0))
    };
    let (gaps, times): (Vec<f32>, Vec<f32>) = (0..32).map(fall).unzip();
    report.add(format!("{name}.worst_gap_cm"), gaps.iter().copied().fold(0.0, f32::max) * 100.0, "cm");
    report.add(format!("{name}.gap_cm"), median(gaps) * 100.0, "cm");
    report.add(format!("{name}.worst_asleep_s"), times.iter().copied().fold(0.0, f32::max), "s");
    report.add(format!("{name}.asleep_s"), median(times), "s");
}

/// The rows of `sinew-physanim`: the mannequin with the default motors, at every joint of the shown pose.
pub fn motors(report: &mut Report, name: &str) {
    report.add(format!("{name}.run.error_cm"), stage::run_error() * 100.0, "cm");
    report.add(format!("{name}.swing.tip_error_cm"), stage::swing_error() * 100.0, "cm");
    // A body that barely moves has not recovered from anything; it gets the whole length of the run.
    let (moved, back) = stage::recovery(stage::hardest_upright_hit());
    report.add(format!("{name}.hit.recovery_s"), if moved >= 0.05 { back } else { 2.0 }, "s");
    report.add(format!("{name}.hit.moved_cm"), moved * 100.0, "cm");
    report.add(format!("{name}.wall.jitter_mm_s"), stage::wall_jitter() * 1e3, "mm/s");
}
