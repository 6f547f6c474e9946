//! Faults that users of other ragdolls have reported. Each case runs alone, and with 100 ragdolls in one world, where
//! rapier solves joints by another, vectorised path.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use sinew_ragdoll::glam::{Quat, Vec3, vec3};
use sinew_ragdoll::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};
use sinew_ragdoll::{BodyDef, BodyPart, Capsule, Event, Limit, Lying, Motor, Ragdoll, RagdollDef, State, groups};
use sinew_rig::{JointId, Pose, Side, Skeleton, Transform};

use crate::figures::Variant;
use crate::physics::{self, Physics};
use crate::stage::{self, Angles, DEF, DT, Dice, MODEL, STANDING, farthest, joint_positions};

macro_rules! alone_and_in_a_crowd {
    ($($case:ident),* $(,)?) => {
        mod alone { $(#[test] fn $case() { super::$case(1) })* }
        mod in_a_crowd_of_100 { $(#[test] fn $case() { super::$case(100) })* }
    };
}

alone_and_in_a_crowd!(
    motor_settles,
    cone_limit_leaves_the_motor_working,
    body_does_not_lag_the_animation,
    motor_gives_no_nan,
    limit_does_not_catapult_the_limb,
    no_explosion_on_activation,
    limits_add_no_energy,
    mass_ratios_stay_tame,
    teleport_does_not_fling,
    model_keeps_its_size,
    get_up_neither_pops_nor_spins,
);

struct Actor {
    ragdoll: Ragdoll,
    root: Transform,
    pose: Pose,
    events: Vec<Event>,
}

impl Actor {
    fn shown(&self) -> Vec<Vec3> {
        joint_positions(self.ragdoll.def(), self.ragdoll.root(), self.ragdoll.pose())
    }

    /// The limb's simulated rotation on its base.
    fn limb(&self) -> Quat {
        self.ragdoll.bodies()[0].placement.rotation.inverse() * self.ragdoll.bodies()[1].placement.rotation
    }

    fn aim(&mut self, rotation: Quat) {
        let _ = self.pose.set_rotation(JointId::new(1), rotation);
    }
}

struct Cast {
    world: Physics,
    actors: Vec<Actor>,
}

impl Cast {
    /// On a grid, with no floor and no gravity.
    fn new(count: usize, mut make: impl FnMut(usize) -> (RagdollDef, Pose)) -> Self {
        let mut world = physics::around(PhysicsWorld { gravity: Vec3::ZERO, ..PhysicsWorld::new() });
        let spawn = |i: usize| {
            let root = Transform::from_translation(vec3((i % 10) as f32 - 4.5, 0.0, (i / 10) as f32 - 4.5) * 3.0);
            let (def, pose) = make(i);
            Actor { ragdoll: def.spawn(&mut world, i as u32, root, &pose).unwrap(), root, pose, events: Vec::new() }
        };
        Self { actors: (0..count).map(spawn).collect(), world }
    }

    /// Limbs of 2 kg along X, each on a base that follows its animation exactly.
    fn limbs(count: usize, limit: Limit, motor: Motor, start: Quat) -> Self {
        let mut skeleton = Skeleton::builder();
        let base = skeleton.joint("base", None, Transform::IDENTITY);
        let joint = skeleton.joint("limb", Some(base), Transform::from_translation(Vec3::X * 0.2));
        let limb = BodyDef::new("limb", Capsule::reaching(Vec3::X * 0.4, 0.04), 2.0).with_limit(limit);
        let bodies = vec![BodyDef::new("base", Capsule::reaching(Vec3::X * 0.2, 0.05), 10.0), limb];
        let def = RagdollDef::new(&skeleton.build().unwrap(), bodies).unwrap();
        let mut pose = Pose::new(def.skeleton());
        let _ = pose.set_rotation(joint, start);
        let mut cast = Self::new(count, |_| (def.clone(), pose.clone()));
        cast.actors.iter_mut().for_each(|actor| _ = actor.ragdoll.set_motors(&[Motor::ANIMATED, motor], 0.0));
        cast
    }

    fn tick(&mut self) {
        for actor in &mut self.actors {
            assert!(actor.ragdoll.drive(&mut self.world, actor.root, &actor.pose).is_ok());
        }
        self.world.step();
        self.actors.iter_mut().for_each(|actor| actor.events.extend(actor.ragdoll.update(&self.world)));
    }

    /// Runs for `ticks`, and returns the greatest speed and spin of any body meanwhile.
    fn run(&mut self, ticks: usize) -> (f32, f32) {
        let mut top = (0.0f32, 0.0f32);
        for _ in 0..ticks {
            self.tick();
            for body in self.actors.iter().flat_map(|actor| actor.ragdoll.bodies()) {
                top = (top.0.max(body.linear_velocity.length()), top.1.max(body.angular_velocity.length()));
            }
        }
        assert!(self.world.quarantine().is_empty());
        top
    }
}

fn degrees(a: Quat, b: Quat) -> f32 {
    2.0 * (a.inverse() * b).xyz().length().min(1.0).asin().to_degrees()
}

fn motor_settles(count: usize) {
    for motor in [Motor::muscles(10.0, 1.0), Motor::pins(10.0, 1.0)] {
        let mut dice = Dice::new(1);
        let mut turn = |_| Quat::from_axis_angle(dice.vector(1.0).normalize(), dice.between(0.0, 170f32.to_radians()));
        let targets: Vec<Quat> = (0..200).map(&mut turn).flat_map(|q| [q, -q]).collect();
        for batch in targets.chunks(count) {
            let mut cast = Cast::limbs(count, Limit::FREE, motor, Quat::IDENTITY);
            cast.actors.iter_mut().zip(batch).for_each(|(actor, target)| actor.aim(*target));
            cast.run(60);
            for (actor, target) in cast.actors.iter().zip(batch) {
                assert!(degrees(actor.limb(), *target) < 1.0, "{target}: {}", degrees(actor.limb(), *target));
            }
        }
    }
}

fn cone_limit_leaves_the_motor_working(count: usize) {
    for (asked, expected, within) in [(40.0f32, 40.0, 1.0), (90.0, 60.0, 2.0)] {
        for first in (0..8).step_by(count) {
            let limit = Limit::cone(Vec3::X, 60f32.to_radians(), 0.5);
            let mut cast = Cast::limbs(count, limit, Motor::muscles(10.0, 1.0), Quat::IDENTITY);
            let axis = |i: usize| Quat::from_rotation_x((first + i) as f32 * TAU / 8.0) * Vec3::Y;
            for (i, actor) in cast.actors.iter_mut().enumerate() {
                actor.aim(Quat::from_axis_angle(axis(i), asked.to_radians()));
            }
            cast.run(60);
            for (i, actor) in cast.actors.iter().enumerate() {
                let off = degrees(actor.limb(), Quat::from_axis_angle(axis(i), f32::to_radians(expected)));
                assert!(off < within, "{asked}° in direction {}: {off}° off", first + i);
            }
        }
    }
}

fn body_does_not_lag_the_animation(count: usize) {
    for motor in [Motor::muscles(5.0, 1.0), Motor::pins(5.0, 1.0)] {
        let mut cast = Cast::limbs(count, Limit::hinge(Vec3::Z, 0.0, 2.6), motor, Quat::IDENTITY);
        for tick in 1..=60 {
            let target = Quat::from_rotation_z(2.0 * tick as f32 * DT);
            cast.actors.iter_mut().for_each(|actor| actor.aim(target));
            cast.tick();
            assert!(tick < 15 || cast.actors.iter().all(|actor| degrees(actor.limb(), target) < 1.0));
        }
    }
}

fn motor_gives_no_nan(count: usize) {
    let mut cast = Cast::limbs(count, Limit::FREE, Motor::muscles(10.0, 1.0), Quat::IDENTITY);
    let (half_turn, mut time) = (Quat::from_xyzw(0.0, 0.0, 1.0, 0.0), 0.0);
    for step in 0..if count == 1 { 10_000 } else { 1000 } {
        cast.world.integration_parameters.dt = if step % 7 == 3 { 0.0 } else { DT };
        time += cast.world.integration_parameters.dt;
        for actor in &mut cast.actors {
            actor.root.rotation = Quat::from_rotation_y(3.0 * time);
            actor.aim(half_turn);
        }
        cast.run(1);
        assert!(step < 60 || cast.actors.iter().all(|actor| degrees(actor.limb(), half_turn) < 2.0), "step {step}");
    }
}

fn limit_does_not_catapult_the_limb(count: usize) {
    let knee = Limit::hinge(Vec3::Z, 0.0, 150f32.to_radians());
    let mut cast = Cast::limbs(count, knee, Motor::LIMP, Quat::from_rotation_z(175f32.to_radians()));
    let (speed, _) = cast.run(30);
    assert!(speed < 5.0, "{speed}");
    for actor in &cast.actors {
        let angle = actor.limb().to_scaled_axis().z.rem_euclid(TAU).to_degrees();
        assert!((0.0..=150.5).contains(&angle), "{angle}");
    }
}

fn no_explosion_on_activation(count: usize) {
    // The upper arm hangs forward and is twisted, so that the forearm lies across the chest and inside it.
    let mut pose = Angles { shoulders: [0.6, 0.0], elbows: [2.0, 0.3], ..STANDING }.pose();
    let upper = MODEL.skeleton.find("upperarm_l").unwrap();
    let _ = pose.set_rotation(upper, Quat::from_rotation_y(-0.95) * pose.rotation(upper) * Quat::from_rotation_x(0.8));
    let mut cast = Cast::new(count, |_| (DEF.clone(), pose.clone()));
    let shape = |part| cast.actors[0].ragdoll.hurt_shapes().nth(stage::body(part)).unwrap().world();
    let (chest, forearm) = (shape(BodyPart::Chest), shape(BodyPart::Forearm(Side::Left)));
    let points = |c: Capsule| (0..=20).map(move |i| c.a.lerp(c.b, i as f32 / 20.0));
    let apart = points(chest).flat_map(|p| points(forearm).map(move |q| p.distance(q))).fold(f32::MAX, f32::min);
    assert!(chest.radius + forearm.radius - apart >= 0.05, "{}", chest.radius + forearm.radius - apart);

    for actor in &mut cast.actors {
        let capsule = RigidBodyBuilder::kinematic_position_based().translation(actor.root.translation + Vec3::Y * 0.9);
        cast.world.insert(capsule, ColliderBuilder::capsule_y(0.6, 0.3).collision_groups(groups::CONTROLLER));
        actor.ragdoll.kill();
    }
    let (speed, _) = cast.run(30);
    assert!(speed < 1.0, "{speed}");
}

fn limits_add_no_energy(count: usize) {
    let mut cast = Cast::new(count, |i| {
        let model = Variant { axes: Some(i as u32), ..Variant::default() }.build();
        let def = RagdollDef::humanoid(&model.skeleton, model.humanoid.as_ref().unwrap(), 70.0).unwrap();
        (def, Pose::new(&model.skeleton))
    });
    for actor in &mut cast.actors {
        let mut settings = *actor.ragdoll.settings();
        (settings.can_sleep, settings.joint_drag) = (false, 0.0);
        actor.ragdoll.set_settings(settings).unwrap();
        actor.ragdoll.kill();
    }
    let (_, spin) = cast.run(120);
    assert!(spin < 0.01, "{spin}");
}

fn mass_ratios_stay_tame(count: usize) {
    // The waist is 1 cm above the pelvis, and the hands are a tenth of their size.
    let mut rest = Pose::new(&MODEL.skeleton);
    for hand in ["hand_l", "hand_r"] {
        let _ = rest.set_scale(MODEL.skeleton.find(hand).unwrap(), Vec3::splat(0.1));
    }
    let stretch = Box::new(|name: &str| if name == "spine_01" { 0.1 } else { 1.0 });
    let model = Variant { rest, stretch, ..Variant::default() }.build();
    let def = RagdollDef::from_model(&model, 70.0).unwrap();
    let cast = Cast::new(count, |_| (def.clone(), Pose::new(&model.skeleton)));
    for actor in &cast.actors {
        let masses: Vec<f32> = actor.ragdoll.bodies().iter().map(|body| body.mass).collect();
        assert!((masses.iter().sum::<f32>() - 70.0).abs() < 0.01);
        for (mass, parent) in masses.iter().zip(def.map().parents()).skip(1) {
            let ratio = mass / masses[parent.unwrap()];
            assert!(ratio.max(1.0 / ratio) <= RagdollDef::MASS_RATIO, "{ratio}");
        }
    }
}

fn teleport_does_not_fling(count: usize) {
    let mut cast = Cast::new(count, |_| (DEF.clone(), STANDING.pose()));
    cast.world.gravity = Vec3::NEG_Y * 9.81;
    stage::add_block(&mut cast.world, Vec3::NEG_Y, vec3(200.0, 1.0, 200.0));
    let on_the_way =
        stage::add_crate(&mut cast.world, cast.actors[0].root.translation + vec3(50.0, 0.2, 0.0), Vec3::ZERO, 5.0);
    cast.run(10);
    let before = cast.world.bodies[on_the_way].translation();
    // By a root that jumps, and by asking.
    for asked in [false, true] {
        for actor in &mut cast.actors {
            actor.root = Transform::new(
                actor.root.translation + Vec3::X * 100.0,
                actor.root.rotation * Quat::from_rotation_y(PI),
            );
            if asked {
                actor.ragdoll.teleport(&mut cast.world, actor.root);
                // The hurt shapes are there at once, so a trace between this tick and the next meets nothing on the way.
                assert!(
                    actor
                        .ragdoll
                        .hurt_shapes()
                        .all(|shape| shape.placement.position.distance(actor.root.translation) < 2.0)
                );
            }
        }
        let (speed, _) = cast.run(2);
        assert!(speed < 0.5, "{speed}");
        for actor in &cast.actors {
            assert!(farthest(&actor.shown(), &joint_positions(&DEF, actor.root, &actor.pose)) < 0.005);
            assert_eq!(actor.ragdoll.state(), State::Upright);
        }
    }
    assert!(cast.world.bodies[on_the_way].translation().distance(before) < 1e-3);
}

fn model_keeps_its_size(count: usize) {
    for armature in [0.01, 0.25, 2.0] {
        let model = Variant { armature, axes: Some(3), ..Variant::default() }.build();
        let def = RagdollDef::from_model(&model, 70.0).unwrap();
        let mut dice = Dice::new(9);
        let mut cast = Cast::new(count, |_| {
            let mut pose = Pose::new(&model.skeleton);
            for joint in model.skeleton.joints() {
                let _ = pose.set_rotation(joint, pose.rotation(joint) * Quat::from_scaled_axis(dice.vector(0.2)));
            }
            (def.clone(), pose)
        });
        cast.run(3);
        for actor in &cast.actors {
            let off = farthest(&actor.shown(), &joint_positions(&def, actor.root, &actor.pose));
            assert!(off < 1e-4, "{armature}: {off}");
            assert!(
                actor.ragdoll.pose().iter().zip(actor.pose.iter()).all(|(shown, given)| shown.scale == given.scale)
            );
        }
    }
}

fn get_up_neither_pops_nor_spins(count: usize) {
    let mut cast = Cast::new(count, |_| (DEF.clone(), STANDING.pose()));
    cast.world.gravity = Vec3::NEG_Y * 9.81;
    stage::add_block(&mut cast.world, Vec3::NEG_Y, vec3(30.0, 1.0, 30.0));
    for actor in &mut cast.actors {
        actor.ragdoll.hit(2, actor.ragdoll.bodies()[2].world_center(), Vec3::Z * 100.0);
        actor.ragdoll.knock_down();
    }
    cast.run(150);
    assert!(cast.actors.iter().all(|actor| actor.ragdoll.ready_to_get_up() == Some(Lying::Front)));
    // Each is rolled onto its side, in the air, and rocked there for less time than would count as a new fall.
    for tick in 0..12 {
        for actor in &mut cast.actors {
            let (pelvis, roll) =
                (actor.ragdoll.bodies()[0].placement.rotation, if tick % 2 == 0 { 92f32 } else { 88.0 });
            let wanted = Quat::from_rotation_z(roll.to_radians()) * Quat::from_rotation_x(FRAC_PI_2);
            let root = actor.ragdoll.root();
            let rolled = Transform::new(root.translation.with_y(1.0), wanted * pelvis.inverse() * root.rotation);
            actor.ragdoll.teleport(&mut cast.world, rolled);
        }
        cast.tick();
        assert!(cast.actors.iter().all(|actor| actor.ragdoll.ready_to_get_up() == Some(Lying::Front)));
    }

    let first = stage::getting_up(Lying::Front, 0.0);
    for actor in &mut cast.actors {
        assert_eq!(actor.events.iter().filter(|event| matches!(event, Event::ReadyToGetUp(_))).count(), 1);
        let before = actor.shown();
        actor.root = actor.ragdoll.get_up(&cast.world, &first, 2.0).unwrap();
        actor.pose = first.clone();
        assert!((actor.root.rotation * Vec3::Y).abs_diff_eq(Vec3::Y, 1e-6));
        // Joint 0 is the root bone, which is what was moved.
        assert!(farthest(&before[1..], &actor.shown()[1..]) < 1e-3);
    }
    let before: Vec<_> = cast.actors.iter().map(Actor::shown).collect();
    cast.tick();
    for (actor, before) in cast.actors.iter().zip(before) {
        assert!(farthest(&before[1..], &actor.shown()[1..]) < 5e-3);
    }
}
