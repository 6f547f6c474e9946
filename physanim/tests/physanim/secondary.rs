//! Springs, points and chains.

use std::f32::consts::TAU;

use proptest::prelude::*;
use sinew_physanim::glam::{Quat, Vec3, vec3};
use sinew_physanim::{Jiggle, Obstacle, Placement, RotationSpring, Status, VerletChain, VerletPoint};

use crate::support::{DT, at, config, frame, vector, wild};

const GRAVITY: Vec3 = vec3(0.0, -9.81, 0.0);

/// One of each, on one joint.
struct Parts {
    ear: RotationSpring,
    belly: VerletPoint,
    tail: VerletChain,
}

impl Parts {
    fn new(jiggle: Jiggle) -> Self {
        Self {
            ear: RotationSpring::new(jiggle, 1.0).unwrap().with_lever(Vec3::Y * 0.2).unwrap(),
            belly: VerletPoint::new(jiggle, 0.2).unwrap(),
            tail: VerletChain::new(jiggle, 5, 0.02).unwrap(),
        }
    }

    fn update(&mut self, joint: Placement, obstacles: &[Obstacle], dt: f32) -> [Status; 3] {
        [
            self.ear.update(joint, dt),
            self.belly.update(joint.position, dt),
            self.tail.update(&tail(joint), obstacles, dt),
        ]
    }

    /// How far the tip of each is from its animated place.
    fn offsets(&self, joint: Placement) -> [Vec3; 3] {
        [
            (self.ear.rotation() * Vec3::Y - joint.rotation * Vec3::Y) * 0.2,
            self.belly.offset(),
            self.tail.points()[4] - tail(joint)[4],
        ]
    }
}

fn tail(joint: Placement) -> [Vec3; 5] {
    std::array::from_fn(|i| joint * (Vec3::NEG_Z * 0.1 * i as f32))
}

/// After an anchor starts to move at 1 unit a second, the part's offset is `-e^(-ζωt)·sin(ω't)/ω'`.
#[test]
fn point_and_spring_ring_as_a_damped_oscillator() {
    let (jiggle, omega) = (Jiggle::new(2.0, 0.2), TAU * 2.0);
    let ringing = omega * 0.96f32.sqrt();
    let (mut point, mut spring) = (VerletPoint::new(jiggle, 1.0).unwrap(), RotationSpring::new(jiggle, 1.0).unwrap());
    for tick in 0..90 {
        let t = tick as f32 * DT;
        point.update(Vec3::X * t, DT);
        spring.update(Placement::new(Vec3::ZERO, Quat::from_rotation_y(t)), DT);
        let expected = -(-0.2 * omega * t).exp() * (ringing * t).sin() / ringing;
        assert!(
            (point.offset().x - expected).abs() < 1.5e-3
                && (2.0 * spring.local_turn().y.asin() - expected).abs() < 1.5e-3
        );
    }
}

#[test]
fn drag_trails_and_gravity_sags_by_the_spring_law() {
    let mut point = VerletPoint::new(Jiggle::new(2.0, 1.0).with_drag(5.0).with_gravity(GRAVITY), 1.0).unwrap();
    (0..240).for_each(|tick| _ = point.update(Vec3::X * 2.0 * tick as f32 * DT, DT));
    assert!(point.offset().abs_diff_eq((GRAVITY - Vec3::X * 10.0) / (TAU * 2.0).powi(2), 1e-4));
}

#[test]
fn an_ear_swings_back_from_a_start_and_to_a_new_offset() {
    let mut ear = RotationSpring::new(Jiggle::new(3.0, 0.7), 0.6).unwrap().with_lever(Vec3::Y * 0.2).unwrap();
    (0..4).for_each(|tick| _ = ear.update(at(Vec3::Z * tick as f32 * DT), DT));
    assert!((ear.rotation() * Vec3::Y).z < -0.05);
    let (before, droop) = (ear.rotation(), Quat::from_rotation_z(1.2));
    ear.set_offset(droop);
    assert!(ear.rotation().abs_diff_eq(before, 1e-5));
    (0..90).for_each(|_| _ = ear.update(at(Vec3::Z * 3.0 * DT), DT));
    assert!(ear.local_turn().abs_diff_eq(droop, 1e-3));
}

#[test]
fn a_slack_chain_swings_as_a_pendulum() {
    let mut chain = VerletChain::new(Jiggle::new(0.0, 0.0).with_gravity(GRAVITY), 2, 0.0).unwrap();
    let animated = [Vec3::ZERO, Quat::from_rotation_z(0.1) * Vec3::NEG_Y * 0.5];
    for tick in 0..180 {
        chain.update(&animated, &[], DT);
        let expected = 0.05 * ((9.81f32 / 0.5).sqrt() * tick as f32 * DT).cos();
        // Restoring the length takes about 4% off the swing each second.
        assert!((chain.points()[1].x - expected).abs() < 1e-3 + 2e-3 * tick as f32 * DT, "tick {tick}");
    }
}

#[test]
fn a_chain_lies_on_each_kind_of_obstacle() {
    let (point, radius) = (vec3(0.0, -0.45, -0.2), 0.35);
    let cases: [(Obstacle, &dyn Fn(Vec3) -> f32); 3] = [
        (Obstacle::Plane { point: Vec3::NEG_Y * 0.15, normal: Vec3::Y * 3.0 }, &|p| p.y + 0.15),
        (Obstacle::Sphere { center: point, radius }, &|p| p.distance(point) - radius),
        (Obstacle::Capsule { a: point - Vec3::X, b: point + Vec3::X, radius }, &|p| {
            p.with_x(0.0).distance(point) - radius
        }),
    ];
    for (obstacle, clearance) in cases {
        let mut chain = VerletChain::new(Jiggle::new(0.0, 0.0).with_drag(3.0).with_gravity(GRAVITY), 5, 0.02).unwrap();
        let mut nearest = f32::MAX;
        for _ in 0..120 {
            chain.update(&tail(Placement::IDENTITY), &[obstacle], DT);
            nearest = chain.points().iter().map(|point| clearance(*point)).fold(nearest, f32::min);
        }
        assert!((nearest - 0.02).abs() < 2e-3, "{obstacle:?}: {nearest}");
    }
}

#[test]
fn the_motion_is_the_same_at_any_frame_rate() {
    let path = |t: f32| {
        let swing = 1.0 - (3.0 * t).cos();
        Placement::new(vec3(0.4, 0.1, 0.0) * swing, Quat::from_rotation_y(0.7 * swing))
    };
    let each_second = |rate: u32| {
        let mut parts = Parts::new(Jiggle::new(1.5, 0.2).with_drag(0.5));
        let step = |frame: u32| {
            let joint = path(frame as f32 / rate as f32);
            parts.update(joint, &[], 1.0 / rate as f32);
            frame.is_multiple_of(rate).then(|| parts.offsets(joint))
        };
        (0..=3 * rate).filter_map(step).flatten().collect::<Vec<_>>()
    };
    let reference = each_second(240);
    assert!(reference[3..6].iter().all(|offset| offset.length() > 0.02), "{reference:?}");
    for rate in [24, 30, 60, 144, 1000] {
        for (own, reference) in each_second(rate).iter().zip(&reference) {
            assert!(own.distance(*reference) < 4e-3, "{rate} fps: {own} {reference}");
        }
    }
}

#[test]
fn a_teleport_or_a_long_stall_flings_nothing() {
    for (joint, dt, status) in [
        (Placement::new(Vec3::X * 100.0, Quat::from_rotation_y(3.0)), DT, Status::Jumped),
        (at(Vec3::X), 1e9, Status::Clamped),
    ] {
        let mut parts = Parts::new(Jiggle::new(2.0, 0.2));
        (0..5).for_each(|tick| _ = parts.update(at(Vec3::X * 0.05 * tick as f32), &[], DT));
        assert_eq!(parts.update(joint, &[], dt), [status; 3]);
        (0..5).for_each(|_| _ = parts.update(joint, &[], DT));
        assert!(parts.offsets(joint).iter().all(|offset| offset.length() < 1e-4));
    }
}

#[test]
fn bad_settings_are_refused_by_name() {
    assert!(VerletPoint::new(Jiggle::new(31.0, 1.0), 1.0).unwrap_err().to_string().contains("frequency"));
    assert!(RotationSpring::new(Jiggle::new(1.0, 1.0), 4.0).unwrap_err().to_string().contains("max_angle"));
    assert!(VerletChain::new(Jiggle::new(1.0, 1.0), 1, 0.1).unwrap_err().to_string().contains("`count` is 1"));
}

fn jiggle() -> impl Strategy<Value = Jiggle> {
    (0f32..=30.0, 0f32..3.0, 0f32..10.0, vector(10.0))
        .prop_map(|(f, damping, drag, g)| Jiggle::new(f, damping).with_drag(drag).with_gravity(g))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn lengths_and_bounds_hold_under_any_shaking(jiggle in jiggle(), steps in prop::collection::vec((frame(0.5), 1e-4f32..0.1), 20)) {
        let mut parts = Parts::new(jiggle);
        for (joint, dt) in steps {
            prop_assert_eq!(parts.update(joint, &[Obstacle::Sphere { center: Vec3::ZERO, radius: 0.2 }], dt), [Status::Ok; 3]);
            prop_assert!(parts.belly.offset().length() < 0.2001 && parts.ear.local_turn().angle_between(Quat::IDENTITY) < 1.002);
            prop_assert!(parts.tail.points()[0].distance(joint.position) < 1e-5);
            prop_assert!(parts.tail.points().windows(2).all(|link| (link[0].distance(link[1]) - 0.1).abs() < 1e-4));
        }
    }

    #[test]
    fn no_input_leaves_a_nan_behind(jiggle in jiggle(), steps in prop::collection::vec(prop::array::uniform4(wild()), 12)) {
        let mut parts = Parts::new(jiggle);
        for [x, angle, radius, dt] in steps {
            let joint = Placement::new(Vec3::X * x, Quat::from_rotation_z(angle));
            parts.ear.set_offset(Quat::from_xyzw(radius, 0.0, 0.0, 1.0));
            parts.update(joint, &[Obstacle::Sphere { center: Vec3::ZERO, radius: radius.abs() }], dt * 0.05);
            prop_assert!(parts.offsets(Placement::IDENTITY).iter().all(|offset| offset.is_finite()));
        }
    }
}

#[test]
fn a_bar_does_not_pass_between_the_points_of_a_chain() {
    let bar = vec3(0.0, -0.03, -0.05);
    let obstacle = Obstacle::Capsule { a: bar - Vec3::X, b: bar + Vec3::X, radius: 0.005 };
    let mut chain = VerletChain::new(Jiggle::new(0.0, 0.0).with_drag(6.0).with_gravity(GRAVITY), 5, 0.005).unwrap();
    for _ in 0..120 {
        assert!(chain.update(&tail(Placement::IDENTITY), &[obstacle], DT).is_ok());
    }
    // Left to fall, its tip would hang under its base.
    assert!(chain.points()[4].z < -0.06, "{:?}", chain.points());
}
