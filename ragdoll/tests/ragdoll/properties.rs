//! Properties over random proportions, gains, blows and commands.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sinew_ragdoll::glam::Vec3;
use sinew_ragdoll::rapier3d::prelude::PhysicsWorld;
use sinew_ragdoll::{BodyPart, Event, Gain, Motor, RagdollDef, State, Support};
use sinew_rig::{Pose, Transform};

use crate::figures::Variant;
use crate::stage::{self, DEF, DT, Dice, Stage};

/// `PROPTEST_CASES` runs them deeper.
pub fn config() -> Config {
    let cases = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(16);
    Config { cases, rng_seed: RngSeed::Fixed(6), failure_persistence: None, max_shrink_iters: 16, ..Config::default() }
}

fn vector(size: f32) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-size..size).prop_map(Vec3::from)
}

/// Humanoids from half to twice a person's size and of 10 to 300 kg, whose bones each differ by up to 50% more.
fn humanoid() -> impl Strategy<Value = RagdollDef> {
    (0.5f32..2.0, 10f32..300.0, any::<u16>()).prop_map(|(size, mass, seed)| {
        // Both sides of a pair get the same factor.
        let stretch = move |name: &str| {
            let key = name
                .trim_end_matches(['l', 'r'])
                .bytes()
                .fold(u32::from(seed), |key, byte| key.wrapping_mul(31).wrapping_add(byte.into()));
            size * Dice::new(key).between(0.6, 1.5)
        };
        let model = Variant { axes: Some(seed.into()), stretch: Box::new(stretch), ..Variant::default() }.build();
        RagdollDef::humanoid(&model.skeleton, model.humanoid.as_ref().unwrap(), mass).unwrap()
    })
}

/// In its rest pose, with its lowest point `height` above y = 0.
fn standing(def: &RagdollDef, world: PhysicsWorld, height: f32) -> Stage {
    let shapes = def.hurt_shapes(0, Transform::IDENTITY, def.skeleton().rest_model()).map(|shape| shape.world());
    let lowest = shapes.map(|shape| shape.a.y.min(shape.b.y) - shape.radius).fold(f32::MAX, f32::min);
    Stage::of(def, world, Transform::from_translation(Vec3::Y * (height - lowest)), Pose::new(def.skeleton()))
}

fn gain() -> impl Strategy<Value = Gain> {
    let frequency = prop_oneof![Just(0.0), 0.1f32..30.0, 30f32..1e6];
    (frequency, 0f32..5.0, prop::option::of(1f32..1e4), prop::option::of(1f32..1e4)).prop_map(
        |(frequency, damping, acceleration, force)| {
            let mut gain = Gain::new(frequency, damping);
            (gain.max_acceleration, gain.max_force) = (acceleration, force);
            gain
        },
    )
}

pub fn energy(stage: &Stage) -> f32 {
    let energy = |body: sinew_ragdoll::physanim::Body| {
        let spin = body.angular_velocity.dot(body.world_inertia() * body.angular_velocity);
        0.5 * (body.mass * body.linear_velocity.length_squared() + spin) + body.mass * 9.81 * body.world_center().y
    };
    stage.ragdoll.bodies().iter().copied().map(energy).sum()
}

/// Linear momentum, and angular momentum about the centre of mass, per kg.
fn momentum(stage: &Stage) -> (Vec3, Vec3) {
    let (bodies, mass) = (stage.ragdoll.bodies(), stage.ragdoll.def().mass());
    let center = bodies.iter().map(|body| body.world_center() * body.mass).sum::<Vec3>() / mass;
    let spin = bodies.iter().map(|b| {
        b.world_inertia() * b.angular_velocity + (b.world_center() - center).cross(b.linear_velocity * b.mass)
    });
    (bodies.iter().map(|body| body.linear_velocity * body.mass).sum::<Vec3>() / mass, spin.sum::<Vec3>() / mass)
}

#[derive(Clone, Debug)]
enum Command {
    Hit(usize, Vec3),
    Stagger(Vec3),
    Crate(Vec3),
    Teleport(Vec3),
    Support(Support),
    Dormant,
    KnockDown,
    Kill,
    Reset,
    Wait,
}

fn command() -> impl Strategy<Value = Command> {
    let support = prop::sample::select(&[Support::Animated, Support::Puppet, Support::Balloon, Support::Stepping][..]);
    prop_oneof![
        4 => (0usize..16, vector(1.0), 0f32..3.0).prop_map(|(body, way, size)| Command::Hit(body, way * 10f32.powf(size))),
        2 => vector(3.0).prop_map(Command::Stagger),
        1 => vector(12.0).prop_map(Command::Crate),
        1 => vector(30.0).prop_map(Command::Teleport),
        1 => support.prop_map(Command::Support),
        1 => Just(Command::Dormant),
        1 => Just(Command::KnockDown),
        1 => Just(Command::Kill),
        1 => Just(Command::Reset),
        4 => Just(Command::Wait),
    ]
}

fn is_legal(from: State, to: State) -> bool {
    use State::*;
    matches!(
        (from, to),
        (Upright, Staggering)
            | (Staggering | GettingUp, Upright)
            | (Upright | Staggering | GettingUp, Falling)
            | (Upright | Staggering | Falling | Settling | GettingUp, Limp)
            | (Falling | Limp, Settling)
            | (Settling, GettingUp)
    )
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_body_with_any_gains_survives_any_blows(
        def in humanoid(),
        gains in [gain(), gain(), gain()],
        blows in prop::collection::vec((0usize..14, vector(8.0)), 4),
    ) {
        let mut stage = standing(&def, stage::floor(), 0.0);
        let mut motor = Motor::LIMP;
        [motor.position, motor.rotation, motor.muscle] = gains;
        stage.ragdoll.set_motors(&vec![motor; def.bodies().len()], 0.1);
        for (body, speed) in blows {
            stage.ragdoll.flinch(body, stage.ragdoll.bodies()[body].placement.position, speed * def.mass() * 0.3);
            prop_assert_eq!(stage.run_until(0.4, |stage| !stage.is_finite() || stage.top_speed() > 40.0), None);
        }
    }

    #[test]
    fn a_limp_body_gains_no_energy(def in humanoid(), velocity in vector(4.0), spin in vector(4.0), height in 0.01f32..2.0) {
        let mut stage = standing(&def, stage::floor(), height);
        stage.ragdoll.kill();
        stage.launch(velocity, spin);
        // The step of a landing leaves the joints open, and closing them gives back some of what it took. So a level
        // counts once it has lasted two steps, or three for a giant. Being pushed
        // out of the floor is allowed the energy of a 3 cm lift.
        let lasting = if def.size() > 1.5 { 3 } else { 2 };
        let (mut history, allowance) = (vec![energy(&stage); lasting], def.mass() * 9.81 * 0.03);
        for _ in 0..150 {
            stage.tick();
            let least = history.windows(lasting).map(|steps| steps.iter().copied().fold(f32::MIN, f32::max)).fold(f32::MAX, f32::min);
            prop_assert!(energy(&stage) < least + allowance, "{} J after {:.0?}", energy(&stage), &history[history.len().saturating_sub(12)..]);
            history.push(energy(&stage));
        }
    }

    #[test]
    fn muscles_cannot_move_or_spin_a_body_in_empty_space(def in humanoid(), frequency in 1f32..30.0, seed in any::<u16>()) {
        let mut stage = standing(&def, PhysicsWorld { gravity: Vec3::ZERO, ..PhysicsWorld::new() }, 0.0);
        stage.ragdoll.set_motors(&vec![Motor::muscles(frequency, 1.0); def.bodies().len()], 0.0);
        let (start, rest) = (stage.shown(), stage.pose.clone());
        for tick in 0..60 {
            let mut dice = Dice::new(seed.into());
            for joint in def.skeleton().joints() {
                let turn = sinew_ragdoll::glam::Quat::from_scaled_axis(dice.vector(0.4) * (4.0 * tick as f32 * DT).sin());
                let _ = stage.pose.set_rotation(joint, rest.rotation(joint) * turn);
            }
            stage.tick();
            let (linear, angular) = momentum(&stage);
            prop_assert!(linear.length() < 1e-3 && angular.length() < 0.03, "{linear} {angular}");
        }
        prop_assert!(stage::farthest(&start, &stage.shown()) > 0.02);
    }

    #[test]
    fn commands_cause_only_legal_changes_of_state(commands in prop::collection::vec((command(), 0u32..70), 14)) {
        let (mut stage, mut state) = (Stage::new(), State::Upright);
        stage.gets_up = true;
        for (command, ticks) in commands {
            let chest = stage.center(BodyPart::Chest);
            match command {
                Command::Hit(body, impulse) => _ = stage.hit(DEF.bodies()[body].part, impulse),
                Command::Stagger(velocity) => _ = stage.ragdoll.stagger(velocity),
                Command::Crate(velocity) => _ = stage::add_crate(&mut stage.world, (chest - velocity * 0.2).max(Vec3::MIN.with_y(0.3)), velocity, 20.0),
                Command::Teleport(to) => {
                    stage.root = Transform::new(to.with_y(stage.ragdoll.root().translation.y.max(0.0)), stage.ragdoll.root().rotation);
                    stage.ragdoll.teleport(&mut stage.world, stage.root);
                }
                Command::Support(support) => stage.tune(|settings| settings.support = support),
                Command::Dormant => stage.tune(|settings| settings.dormant_after = Some(0.1)),
                Command::KnockDown => stage.ragdoll.knock_down(),
                Command::Kill => stage.ragdoll.kill(),
                Command::Reset => {
                    (stage.pose, stage.rising, stage.root.translation.y) = (stage::STANDING.pose(), None, 0.0);
                    stage.ragdoll.reset(&mut stage.world, stage.root, &stage.pose);
                }
                Command::Wait => {}
            }
            let reset = matches!(command, Command::Reset);
            for _ in 0..ticks {
                prop_assert!(stage.tick().is_ok() && stage.is_finite());
                prop_assert!(!stage.ragdoll.is_dead() || stage.ragdoll.state().is_down());
                prop_assert!(stage.center(BodyPart::Pelvis).y > -0.1);
            }
            stage.events.extend(stage.ragdoll.update(&stage.world));
            for (i, event) in stage.events.drain(..).enumerate() {
                if let Event::Changed { from, to } = event {
                    prop_assert!(from == state && (is_legal(from, to) || (reset && i == 0 && to == State::Upright)), "{event:?}");
                    state = to;
                }
            }
            prop_assert_eq!(state, stage.ragdoll.state());
        }
    }
}
