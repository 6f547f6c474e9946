//! Loose props push bodies, and are pushed back.

use crate::stage;

#[test]
fn a_prop_and_a_body_keep_their_momentum() {
    for (mass, seed) in [1.0, 10.0, 75.0, 200.0].into_iter().zip(0..) {
        let error = stage::momentum_error(mass, seed);
        assert!(error < 0.02, "{mass} kg: {error}");
    }
}

#[test]
fn a_body_lies_still_on_a_light_crate_and_under_a_heavy_one() {
    for seed in 0..3 {
        let speeds = [stage::speed_on_a_crate(seed), stage::speed_under_a_crate(seed)];
        assert!(speeds[0].max(speeds[1]) < 0.005, "seed {seed}: {speeds:?}");
    }
}
