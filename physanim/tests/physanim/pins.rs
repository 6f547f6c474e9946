//! Pins, against motion in closed form.

use std::f32::consts::TAU;

use proptest::prelude::*;
use sinew_physanim::glam::{Mat3, Quat, Vec3};
use sinew_physanim::{Body, Correction, Drive, Gain, Motor, Placement, Status, Unreal};

use crate::support::{DT, Space, at, ball, config, frame, vector, wild};

fn pinned(gain: Gain) -> Motor {
    let mut motor = Motor::LIMP;
    (motor.position, motor.rotation) = (gain, gain);
    motor
}

#[test]
fn frequency_and_damping_are_those_of_a_damped_oscillator() {
    let (omega, ratio) = (TAU * 2.0, 0.3f32);
    let ringing = omega * (1.0 - ratio * ratio).sqrt();
    for mass in [0.01, 500.0] {
        let mut body = ball(mass, Vec3::X);
        body.placement.rotation = Quat::from_rotation_z(1.0);
        let mut space = Space::new(vec![body], pinned(Gain::new(2.0, ratio)));
        for step in 1..=2000 {
            space.step(&[Placement::IDENTITY], 5e-4);
            let t = step as f32 * 5e-4;
            let expected =
                (-ratio * omega * t).exp() * ((ringing * t).cos() + ratio * omega / ringing * (ringing * t).sin());
            let frame = space.bodies[0].placement;
            assert!(
                (frame.position.x - expected).abs() < 0.01 && (2.0 * frame.rotation.z.asin() - expected).abs() < 0.01
            );
        }
    }
}

#[test]
fn caps_bound_the_force_and_the_acceleration() {
    let pull = |gain: Gain| {
        let mut space = Space::new(vec![ball(4.0, Vec3::ZERO)], pinned(gain));
        space.step(&[Placement::new(Vec3::X * 0.9, Quat::from_rotation_y(1.0))], DT);
        (space.drive.corrections()[0].force.length(), space.drive.corrections()[0].torque.length())
    };
    let stiff = Gain::new(20.0, 1.0);
    let (force, torque) = pull(stiff.with_max_force(7.0));
    assert!((force - 7.0).abs() < 1e-3 && (torque - 7.0).abs() < 1e-3);
    let (force, torque) = pull(stiff.with_max_acceleration(10.0));
    assert!((force - 40.0).abs() < 1e-3 && (torque - 0.4).abs() < 1e-4);
}

#[test]
fn strength_scales_the_frequency_and_the_weight_that_is_carried() {
    let sag = |strength: f32| {
        let mut space = Space::new(vec![ball(3.0, Vec3::ZERO)], Motor::pins(4.0, 1.0));
        space.gravity = Vec3::NEG_Y * 9.81;
        space.drive.set_strength(strength);
        (0..4000).for_each(|_| _ = space.step(&[Placement::IDENTITY], 5e-4));
        -space.bodies[0].placement.position.y
    };
    assert_eq!(sag(1.0), 0.0);
    assert!((sag(0.5) / (0.5 * 9.81 / (TAU * 2.0).powi(2)) - 1.0).abs() < 0.03);
    assert!((sag(0.0) - 0.5 * 9.81 * 4.0).abs() < 0.05);
}

#[test]
fn unreals_strengths_are_accelerations() {
    let data =
        Unreal { position_strength: 400.0, velocity_strength: 30.0, max_angular_force: 2.0, ..Unreal::default() };
    let mut body = ball(2.0, Vec3::X * 0.1);
    (body.linear_velocity, body.placement.rotation) = (Vec3::Y, Quat::from_rotation_x(1.0));
    let mut space = Space::new(vec![body], Motor::from_unreal(data));
    space.step(&[Placement::IDENTITY], 1e-5);
    let correction = space.drive.corrections()[0];
    assert!(
        correction.force.abs_diff_eq(Vec3::new(-80.0, -60.0, 0.0), 0.1) && (correction.torque.x + 2.0).abs() < 1e-3
    );

    // Damping alone is honoured too, and local orientation becomes a muscle.
    let local = Motor::from_unreal(Unreal { position_strength: 0.0, local: true, ..Unreal::default() });
    assert!(local.position.drag == 100.0 && local.rotation.is_off() && (local.muscle.frequency - 5.033).abs() < 1e-3);
    assert!(!Motor::from_unreal(Unreal { position_strength: -1.0, ..Unreal::default() }).is_valid());
}

#[test]
fn a_change_of_motor_is_gradual_and_can_be_turned_round() {
    let mut space = Space::new(vec![ball(1.0, Vec3::ZERO)], Motor::LOOSE);
    let mut before = 2.0;
    for tick in 0..90 {
        space.drive.set_motor(0, if tick < 20 { Motor::STIFF } else { Motor::ANIMATED }, 0.5);
        space.step(&[Placement::IDENTITY], DT);
        let motor = space.drive.motor(0).unwrap();
        assert!(!motor.simulated || (motor.position.frequency - before).abs() < 0.45);
        assert!(motor.simulated || tick >= 49);
        before = motor.position.frequency;
    }
    assert_eq!(space.drive.motor(0), Some(&Motor::ANIMATED));
}

#[test]
fn a_cut_in_the_animation_is_not_taken_for_speed() {
    let mut space = Space::new(vec![ball(1.0, Vec3::ZERO)], Motor::STIFF);
    space.step(&[Placement::IDENTITY], DT);
    assert_eq!(space.step(&[at(Vec3::X * 3.0)], DT), Status::Jumped);
    assert!(space.bodies[0].linear_velocity.length() <= 100.0 * DT + 1e-4);
}

#[test]
fn bad_input_is_named() {
    assert!(Drive::new(&[]).is_err());
    for parents in [&[Some(0)][..], &[None, None], &[None, Some(2), Some(0)]] {
        assert!(Drive::new(parents).unwrap_err().to_string().contains("wrong parent"));
    }
    let (mut drive, good) = (Drive::new(&[None]).unwrap(), [ball(1.0, Vec3::X)]);
    let cases = [
        (&good[..], &[Placement::IDENTITY][..], 0.0, Status::Paused),
        (&good, &[Placement::IDENTITY], 1.0, Status::BadTime),
        (&good, &[Placement::IDENTITY], f32::NAN, Status::BadTime),
        (&good, &[], DT, Status::Mismatch),
        (&[ball(1.0, Vec3::NAN)], &[Placement::IDENTITY], DT, Status::LostBody),
    ];
    for (bodies, targets, dt, status) in cases {
        assert_eq!((drive.step(bodies, targets, dt), drive.corrections()), (status, &[Correction::NONE][..]));
    }
    // A bad target is replaced by the last good one.
    drive.step(&good, &[Placement::IDENTITY], DT);
    let expected = drive.corrections().to_vec();
    assert_eq!((drive.step(&good, &[at(Vec3::NAN)], DT), drive.corrections()), (Status::BadNumber, &expected[..]));
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_gain_is_stable_at_any_step(
        frequency in -1f32..9.0, damping in 0f32..10.0, dt in 1e-3f32..0.1, substeps in 1u32..12, start in frame(1.0),
    ) {
        let mut body = ball(2.0, Vec3::ZERO);
        body.placement = start;
        let mut space = Space::new(vec![body], pinned(Gain::new(10f32.powf(frequency), damping)));
        space.substeps = substeps;
        for _ in 0..300 {
            prop_assert_eq!(space.step(&[Placement::IDENTITY], dt), Status::Ok);
            prop_assert!(space.bodies[0].placement.position.length() <= start.position.length() * 1.001);
        }
        let frame = space.bodies[0].placement;
        prop_assert!(frequency < 1.5 || damping > 2.0 || (frame.position.length() < 1e-3 && frame.rotation.xyz().length() < 1e-3));
    }

    #[test]
    fn a_free_body_has_no_lag_on_any_path(
        moves in prop::collection::vec((vector(0.4), vector(0.5)), 30), center in vector(0.3), frequency in 1f32..20.0,
    ) {
        let body = Body::new(Placement::IDENTITY, 3.0, center, Mat3::from_diagonal(Vec3::new(0.1, 0.2, 0.25)));
        let (mut space, mut target) = (Space::new(vec![body], Motor::pins(frequency, 1.0)), Placement::IDENTITY);
        space.gravity = Vec3::NEG_Y * 9.81;
        space.step(&[target], DT);
        for (shift, turn) in moves {
            // Either sign of the quaternion will do.
            target = Placement::new(target.position + shift, -(Quat::from_scaled_axis(turn) * target.rotation).normalize());
            space.step(&[target], DT);
            let frame = space.bodies[0].placement;
            prop_assert!(frame.position.distance(target.position) < 1e-4 && (frame.rotation.inverse() * target.rotation).xyz().length() < 1e-4);
        }
    }

    #[test]
    fn no_numbers_give_a_correction_that_is_not_finite(n in prop::array::uniform16(wild()), dt in prop_oneof![Just(DT), wild()]) {
        let mut drive = Drive::new(&[None, Some(0)]).unwrap();
        let mut gain = Gain::new(n[0].abs(), n[1].abs()).with_drag(n[2].abs());
        gain.max_force = Some(n[3].abs()).filter(|cap| *cap > 1.0);
        drive.set_motors(&[pinned(gain).with_muscle(gain); 2], n[4].min(0.0));
        drive.set_strength(n[5]);
        drive.hit(1, Vec3::splat(n[6]), Vec3::new(n[7], 1.0, n[8]));
        drive.weaken(0, n[7]);
        let mut body = Body::new(at(Vec3::splat(n[9])), n[10].abs(), Vec3::X * n[11], Mat3::IDENTITY * n[12].abs());
        body.angular_velocity = Vec3::splat(n[13]);
        for target in [at(Vec3::splat(n[14])), Placement::new(Vec3::X, Quat::from_rotation_x(n[15]))] {
            let mut follower = drive.clone();
            follower.follow(&[ball(1.0, Vec3::ZERO), body], &[target; 2], dt);
            let (linear, angular) = follower.target_velocity(1);
            prop_assert!((linear + angular + follower.weakness(0)).is_finite());
            drive.step(&[ball(1.0, Vec3::ZERO), body], &[target; 2], dt);
            for c in drive.corrections() {
                prop_assert!((c.force + c.torque + c.add_linear_velocity + c.add_angular_velocity + c.gravity_scale + drive.weight(1)).is_finite());
            }
        }
    }
}
