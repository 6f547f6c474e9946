//! Opening, closing, following and rolling back.

use sinew_traces::{Hits, Scene, Tracer};

use crate::{around, blade, cut, opened, owners, post, run, scene_of, yaw};

/// Posts 1 to 5, which the cut passes at 0.017, 0.033, 0.05, 0.067 and 0.083 s.
fn fence(dt: f32) -> Scene {
    scene_of(dt, &[1, 2, 3, 4, 5].map(|owner| post(owner, 0, around(-60.0 + 20.0 * owner as f32, 0.9))))
}

#[test]
fn a_window_opens_and_closes_inside_a_step_whatever_its_length() {
    for dt in [0.1, 0.04, 0.025, 0.007] {
        let mut tracer = Tracer::new(0);
        tracer.open(0.025);
        tracer.close(0.075);
        assert_eq!(owners(&run(&mut tracer, &blade(), cut, &fence(dt), &(), 0.1)), [2, 3, 4], "{dt}");
        assert!(!tracer.is_open());
    }
}

#[test]
fn a_window_that_opens_on_a_target_hits_at_that_time() {
    let mut tracer = Tracer::new(0);
    tracer.set_window(1, Some(0.05..0.06));
    let hits = run(&mut tracer, &blade(), cut, &fence(0.1), &(), 0.1);
    assert_eq!((owners(&hits), hits[0].time), (vec![3], 0.05));
}

#[test]
fn one_swing_can_end_and_the_next_begin_in_one_step() {
    let scene = scene_of(0.1, &[-40.0, 0.0, 40.0].map(|degrees| post(1, 0, around(degrees, 0.9))));
    let mut tracer = opened(Tracer::new(0));
    tracer.close(0.03);
    tracer.open(0.07);
    let hits = run(&mut tracer, &blade(), cut, &scene, &(), 0.1);
    assert!(hits.len() == 2 && hits[0].time < 0.03 && hits[1].time > 0.07 && tracer.is_open());
}

#[test]
fn a_new_swing_does_not_sweep_from_the_end_of_the_last() {
    let (scene, mut tracer, mut hits) = (fence(0.1), opened(Tracer::new(0)), Hits::new());
    tracer.sweep_to(&blade(), yaw(60.0), &scene, &(), &mut hits);
    tracer.cancel();
    tracer.sweep_to(&blade(), yaw(-60.0), &scene, &(), &mut hits);
    assert!(hits.is_empty());
    tracer.open(0.0);
    tracer.sweep_to(&blade(), yaw(-30.0), &scene, &(), &mut hits);
    assert_eq!(owners(&hits), [1]);
}

#[test]
fn a_teleport_hits_nothing_on_the_way_and_keeps_the_swing() {
    let (scene, mut tracer, mut hits) = (fence(0.1), opened(Tracer::new(0)), Hits::new());
    tracer.sweep_to(&blade(), yaw(-60.0), &scene, &(), &mut hits);
    tracer.teleport(yaw(30.0));
    tracer.sweep_to(&blade(), yaw(60.0), &scene, &(), &mut hits);
    assert_eq!(owners(&hits), [5]);
}

#[test]
fn a_new_swing_number_forgets_who_was_hit() {
    let (scene, mut tracer, mut hits) = (fence(0.1), Tracer::new(0), Hits::new());
    let counts = [1, 1, 2].map(|swing| {
        tracer.set_window(swing, Some(0.0..0.1));
        tracer.sweep(&blade(), cut, &scene, &(), &mut hits);
        hits.len()
    });
    assert_eq!(counts, [5, 0, 5]);
}

#[test]
fn a_closed_tracer_asks_for_one_placement() {
    let mut calls = 0;
    let path = |t| {
        calls += 1;
        cut(t)
    };
    Tracer::new(0).sweep(&blade(), path, &fence(0.1), &(), &mut Hits::new());
    assert_eq!(calls, 1);
}

#[test]
fn a_copy_made_in_mid_swing_goes_on_as_the_original_does() {
    let (scene, mut tracer) = (fence(0.01), opened(Tracer::new(0)));
    run(&mut tracer, &blade(), cut, &scene, &(), 0.05);
    #[cfg(not(feature = "serde"))]
    let mut copy = tracer.clone();
    #[cfg(feature = "serde")]
    let mut copy: Tracer = serde_json::from_str(&serde_json::to_string(&tracer).unwrap()).unwrap();
    let rest = |tracer: &mut Tracer| run(tracer, &blade(), |t| cut(0.05 + t), &scene, &(), 0.05);
    let hits = rest(&mut tracer);
    assert_eq!((owners(&hits), &hits), (vec![4, 5], &rest(&mut copy)));
}
