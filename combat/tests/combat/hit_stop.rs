//! The slow-down after a blow.

use sinew_combat::HitStop;

use crate::{assert_near, changed};

fn after(severity: f32) -> HitStop {
    changed(HitStop::default(), |stop| stop.add(severity))
}

#[test]
fn it_starts_deep_and_eases_back() {
    let mut stop = after(1.0);
    assert_near(stop.scale(), 0.03);
    let scales: Vec<f32> = (0..31).map(|_| (stop.advance(0.01), stop.scale()).1).collect();
    assert!(scales.is_sorted() && scales[9] < 0.1 && scales[28] < 1.0 && scales[30] == 1.0);
    assert!(scales.windows(2).all(|pair| pair[1] - pair[0] < 0.1));
}

#[test]
fn a_harder_blow_costs_more_time_at_any_frame_rate() {
    let lost = |severity, frames: u32| {
        let mut stop = after(severity);
        1.0 - (0..frames).map(|_| stop.advance(1.0 / frames as f32)).sum::<f32>()
    };
    for frames in [1, 30, 144] {
        assert_near(lost(1.0, frames), 0.97 * 0.3 * 0.75);
        assert!([0.0, 0.1, 0.5, 1.0].map(|severity| lost(severity, frames)).is_sorted_by(|a, b| a < b));
    }
}

#[test]
fn blows_that_pile_up_cannot_stall_the_game() {
    assert_eq!(changed(after(1.0), |stop| (0..100).for_each(|_| stop.add(1.0))), after(1.0));
    let mut stop = HitStop::default();
    let played: f32 = (0..3600).map(|_| (stop.add(1.0), stop.advance(1.0 / 60.0)).1).sum();
    assert!((44.0..55.0).contains(&played), "{played} s of 60");
}

#[test]
fn bad_numbers_do_no_harm() {
    assert_eq!([after(f32::NAN), after(-1.0), after(f32::INFINITY)], [after(0.0), after(0.0), after(1.0)]);
    let mut stop = after(1.0);
    assert_eq!(([f32::NAN, -1.0, f32::INFINITY].map(|dt| stop.advance(dt)), stop), ([0.0; 3], after(1.0)));
    assert!(HitStop::new(2.0, 0.3).unwrap_err().to_string().starts_with("`slowest` is 2"));
}
