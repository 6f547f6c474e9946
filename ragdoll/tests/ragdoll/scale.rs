//! Any size, mass and rate behaves as a person does at 60 Hz.

use sinew_ragdoll::glam::Vec3;
use sinew_ragdoll::{BodyPart, RagdollDef, State, Status};
use sinew_rig::Transform;

use crate::stage::{self, MODEL, STANDING, Stage};

/// Scale, mass and rate.
const BODIES: [(f32, f32, f32); 9] = [
    (1.0, 75.0, 30.0),
    (1.0, 75.0, 240.0),
    (0.17, 0.4, 30.0),
    (0.17, 0.4, 240.0),
    (0.5, 9.0, 60.0),
    (0.5, 300.0, 120.0),
    (2.5, 1200.0, 60.0),
    (2.8, 30.0, 30.0),
    (2.8, 1600.0, 240.0),
];

/// Struck in the back with what would give a person `speed` m/s.
fn struck((scale, mass, rate): (f32, f32, f32), speed: f32) -> Stage {
    let def = RagdollDef::from_model(&MODEL, mass).unwrap();
    let mut stage =
        Stage::of(&def, stage::floor(), Transform::IDENTITY.with_scale(Vec3::splat(scale)), STANDING.pose());
    stage.world.integration_parameters.dt = 1.0 / rate;
    stage.gets_up = true;
    stage.run(0.1);
    stage.hit(BodyPart::Chest, Vec3::Z * speed * mass * stage.ragdoll.def().size().sqrt());
    stage
}

#[test]
fn a_blow_scaled_to_the_body_has_the_same_effect() {
    use State::*;
    let cases: [(f32, &[State]); 4] = [
        (0.7, &[]),
        (1.5, &[Staggering, Upright]),
        (3.2, &[Falling, Settling, GettingUp, Upright]),
        (8.0, &[Limp, Settling, GettingUp, Upright]),
    ];
    for (speed, states) in cases {
        // How far the chest went, in the body's own lengths.
        let throw = |body: (f32, f32, f32)| {
            let (mut stage, mut thrown) = (struck(body, speed), 0.0f32);
            stage.run_until(12.0 * body.0.sqrt().max(1.0), |stage| {
                thrown = thrown.max(stage.center(BodyPart::Chest).z / body.0);
                stage.states().len() >= states.len() && stage.is_up() && thrown > 0.03 && stage.error() < 0.005 * body.0
            });
            assert!(
                stage.states() == states && stage.error() < 0.005 * body.0,
                "{body:?} at {speed}: {:?} {}",
                stage.events,
                stage.error()
            );
            thrown
        };
        let person = throw((1.0, 75.0, 60.0));
        for body in BODIES {
            let ratio = throw(body) / person;
            assert!((0.85..if body.0 < 0.2 { 1.5 } else { 1.15 }).contains(&ratio), "{body:?} at {speed}: {ratio}");
        }
    }
}

#[test]
fn a_rate_that_does_not_work_is_refused() {
    for (rate, status) in [(12.0, Status::BadTime), (20.0, Status::Ok), (240.0, Status::Ok), (300.0, Status::BadTime)] {
        let mut stage = Stage::new();
        stage.world.integration_parameters.dt = 1.0 / rate;
        assert_eq!(stage.tick(), status, "{rate}");
    }
}

#[test]
fn a_falling_body_gains_no_energy_at_any_rate() {
    for (seed, rate) in (0..16).map(|seed| (seed, [30.0, 144.0, 200.0, 240.0][seed as usize % 4])) {
        let mut stage = stage::drop(seed);
        stage.world.integration_parameters.dt = 1.0 / rate;
        let (mut least, mut gained) = (f32::MAX, 0.0f32);
        for _ in 0..75 {
            // Closing the joints after a landing gives back some of what that step took, so a level must last.
            let energies = [0; 2].map(|_| {
                stage.run(1.0 / 30.0);
                crate::properties::energy(&stage)
            });
            gained = gained.max(energies[0].max(energies[1]) - least);
            least = least.min(energies[0].max(energies[1]));
        }
        assert!(gained < 75.0 * 9.81 * 0.03, "seed {seed} at {rate} Hz: {gained} J");
    }
}

#[test]
fn a_limb_that_turns_far_in_a_step_is_not_thrown_wide() {
    // At its fastest the arm turns 30° in a step at 30 Hz and 0.25 s, and 50° at 0.15 s.
    for (rate, seconds) in [(30.0, 0.25), (30.0, 0.15), (60.0, 0.1), (60.0, 0.25), (240.0, 0.1)] {
        let mut stage = Stage::of(&stage::DEF, stage::floor(), Transform::IDENTITY, stage::swinging(0.0));
        stage.world.integration_parameters.dt = 1.0 / rate;
        stage.draw_sword();
        let mut worst = 0.0f32;
        for tick in 0..rate as u32 {
            stage.pose = stage::swinging(tick as f32 / rate / seconds);
            stage.tick();
            worst = worst.max(stage.error());
        }
        assert!(worst < 0.005, "{seconds} s at {rate} Hz: {worst}");
    }
}
