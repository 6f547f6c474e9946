//! Baselines: the file, the verdict and the chart. `baseline-v1.json` is a frozen sample of the format, with made-up figures.

use sinew_benches::baseline::Baseline;
use sinew_benches::{Metric, chart};
use std::path::Path;

fn sample() -> Baseline {
    Baseline::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/baseline-v1.json")).unwrap()
}

fn regressions(id: &str, value: f64) -> Vec<String> {
    let mut now = sample();
    now.metrics.get_mut(id).unwrap().value = value;
    sample().changes(&now).into_iter().filter(|change| change.regressed).map(|change| change.id).collect()
}

#[test]
fn a_slow_down_or_a_missed_target_is_a_regression_and_noise_is_not() {
    assert_eq!(regressions("rig.pipeline.ns", 520.0), ["rig.pipeline.ns"]);
    assert_eq!(regressions("rig.clip.error_mm", 1.2), ["rig.clip.error_mm"]);
    for (id, value) in [
        ("rig.pipeline.ns", 430.0),
        ("rig.pipeline.ns", 100.0),
        ("rig.clip.error_mm", 0.9),
        ("rig.pipeline.speedup", 3.0),
    ] {
        assert!(regressions(id, value).is_empty(), "{id} at {value}");
    }
}

#[test]
fn no_amount_of_noise_hides_a_slow_down_of_30_percent() {
    let mut then = sample();
    then.metrics.get_mut("rig.pipeline.ns").unwrap().noise = Some(0.5);
    let mut now = then.clone();
    now.metrics.get_mut("rig.pipeline.ns").unwrap().value *= 1.3;
    assert!(then.changes(&now).iter().any(|change| change.regressed));
}

#[test]
fn baselines_come_back_from_their_folder_and_bad_ones_are_named() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("baselines");
    let _ = std::fs::remove_dir_all(&folder);
    let later = Baseline { saved_at: 1_799_000_000, ..sample() };
    later.save(&folder.join("a.json")).unwrap();
    sample().save(&folder.join("b.json")).unwrap();
    let all = Baseline::load_all(&folder).unwrap();
    assert_eq!(all, [("b".to_owned(), sample()), ("a".to_owned(), later)]);

    let page = chart::page(&all);
    assert_eq!((page.matches("<figure>").count(), page.matches("<circle").count()), (3, 6));
    assert!(page.contains("Example &lt;CPU&gt;") && !page.contains("http"));
    let picture = chart::speedups(&sample());
    assert!(picture.contains(">rig.pipeline<") && picture.matches("×<").count() == 1, "{picture}");

    for (text, cause) in [("{\"version\": 2}", "version 2"), ("{\"version\": 1,\n", "line 2")] {
        std::fs::write(folder.join("c.json"), text).unwrap();
        let message = Baseline::load_all(&folder).unwrap_err();
        assert!(message.contains("c.json") && message.contains(cause), "{message}");
    }
}

#[test]
fn a_timing_whose_id_went_to_other_work_is_compared_with_its_own_work_or_with_none() {
    let timings = |figures: &[(&str, f64)]| {
        let timing = |value: f64| Metric { value, ..sample().metrics["rig.pipeline.ns"].clone() };
        Baseline { metrics: figures.iter().map(|&(id, value)| (id.to_owned(), timing(value))).collect(), ..sample() }
    };
    let reopened = |baseline: &Baseline| {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("renamed.json");
        baseline.save(&path).unwrap();
        Baseline::load(&path).unwrap()
    };
    let then: Baseline = reopened(&timings(&[
        ("traces.sweep.ns", 50.0),
        ("traces.sweep_nonlinear.ns", 60.0),
        ("game.tick.50.ns", 1e6),
        ("game.tick.50.all_near.ns", 2e6),
        ("game.tick.500.two_threads.ns", 1e7),
    ]));
    let now: Baseline = timings(&[
        ("traces.sweep.ns", 300.0),
        ("traces.sweep_pairs.ns", 51.0),
        ("traces.sweep_nonlinear.ns", 300.0),
        ("game.tick.50.ns", 2e6),
        ("game.tick.500.two_threads.ns", 2e7),
    ]);
    let [change] = &then.changes(&now)[..] else { panic!("{:?}", then.changes(&now)) };
    assert_eq!((&*change.id, change.values, change.regressed), ("traces.sweep_pairs.ns", [50.0, 51.0], false));
    assert_eq!((then.metrics.len(), reopened(&then), reopened(&now)), (5, then, now));
}
