//! Hit reactions.

use std::f32::consts::PI;

use proptest::prelude::*;
use sinew_physanim::glam::Vec3;
use sinew_physanim::{HitResponse, Motor, Placement};

use crate::support::{DT, Space, ball, config, vector};

/// Six balls of 5 kg in a row along Y, and their targets.
fn column(motor: Motor) -> (Space, Vec<Placement>) {
    let bodies: Vec<_> = (0..6).map(|i| ball(5.0, Vec3::Y * 0.3 * i as f32)).collect();
    let targets = bodies.iter().map(|body| body.placement).collect();
    (Space::new(bodies, motor), targets)
}

/// The weight of the top ball at each tick.
fn weights(space: &mut Space, targets: &[Placement], ticks: usize) -> Vec<f32> {
    let weight = |_| {
        space.step(targets, DT);
        space.drive.weight(5)
    };
    (0..ticks).map(weight).collect()
}

#[test]
fn a_blow_off_centre_pushes_and_spins() {
    let (mut space, targets) = column(Motor::LIMP);
    space.drive.hit(2, targets[2].position + Vec3::Y * 0.05, Vec3::X * 4.0);
    space.step(&targets, DT);
    assert!(space.bodies[2].linear_velocity.abs_diff_eq(Vec3::X * 0.8, 1e-5));
    assert!(space.bodies[2].angular_velocity.abs_diff_eq(Vec3::NEG_Z * 4.0, 1e-4));
}

#[test]
fn weakness_spreads_from_the_struck_body_and_fades() {
    let (mut space, targets) = column(Motor::STIFF);
    space.drive.hit(4, targets[4].position, Vec3::X * 20.0);
    let HitResponse { weakness, spread, .. } = HitResponse::default();
    for (body, joints) in [4, 3, 2, 1, 0, 1].into_iter().enumerate() {
        assert!((space.drive.weakness(body) - weakness * spread.powi(joints)).abs() < 1e-6);
    }
    let mut before = weakness;
    while space.drive.is_reacting() {
        space.step(&targets, DT);
        assert!(space.drive.weakness(4) <= before);
        before = space.drive.weakness(4);
    }
    assert_eq!(before, 0.0);
}

#[test]
fn the_shown_weight_is_half_a_sine_and_longer_after_a_harder_blow() {
    for (impulse, seconds) in [(10.0, 0.4), (50.0, 1.2)] {
        let (mut space, targets) = column(Motor::STIFF.with_weight(0.0));
        let mut response = HitResponse::default();
        (response.peak, response.duration, response.duration_per_impulse) = (0.5, 0.2, 0.02);
        space.drive.set_hit_response(response);
        space.drive.hit(5, targets[5].position, Vec3::X * impulse);
        for (tick, weight) in weights(&mut space, &targets, 90).into_iter().enumerate() {
            let phase = ((tick + 1) as f32 * DT / seconds).min(1.0);
            assert!((weight - (PI * phase).sin()).abs() < PI * DT / seconds + 1e-4, "{impulse} N·s, tick {tick}");
        }
    }
}

#[test]
fn overlapping_blows_prolong_the_reaction_without_a_jump() {
    let (mut space, targets) = column(Motor::STIFF.with_weight(0.0));
    space.drive.hit(5, targets[5].position, Vec3::X * 20.0);
    let falling = *weights(&mut space, &targets, 16).last().unwrap();
    assert!(falling > 0.1 && falling < 0.7);
    (0..1000).for_each(|_| _ = space.drive.hit(0, Vec3::ZERO, Vec3::X * 0.01));
    assert!((space.drive.weight(5) - falling).abs() < 1e-5);
    let after = weights(&mut space, &targets, 40);
    assert!(after[0] > falling && after[12] > 0.3 && after[39] == 0.0);
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn blows_keep_their_momentum_and_tear_nothing_off(blows in prop::collection::vec((0usize..6, vector(1.0), vector(150.0)), 1..4)) {
        let (mut space, targets) = column(Motor::LIMP);
        blows.iter().for_each(|(body, point, impulse)| _ = space.drive.hit(*body, *point, *impulse));
        space.step(&targets, DT);
        let momentum: Vec3 = space.bodies.iter().map(|body| body.linear_velocity * body.mass).sum();
        prop_assert!(momentum.abs_diff_eq(blows.iter().map(|blow| blow.2).sum(), 1e-2));
        let limit = HitResponse::default().max_speed * blows.len() as f32;
        prop_assert!(space.bodies.iter().all(|body| body.linear_velocity.distance(momentum / 30.0) <= limit));
    }
}
