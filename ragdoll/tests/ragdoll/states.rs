//! From standing to limp and back.

use sinew_ragdoll::glam::{Quat, Vec3, vec3};
use sinew_ragdoll::rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder};
use sinew_ragdoll::{BodyPart, Event, Lying, State, groups};
use sinew_rig::{Side, Transform};

use crate::stage::{self, DEF, DT, STANDING, Stage, add_block, add_crate, farthest};
use State::{Falling, GettingUp, Limp, Settling, Staggering, Upright};

#[test]
fn the_size_of_a_blow_decides_the_state() {
    let cases: [(f32, &[State]); 4] = [
        (40.0, &[]),
        (120.0, &[Staggering, Upright]),
        (250.0, &[Falling, Settling, GettingUp, Upright]),
        (600.0, &[Limp, Settling, GettingUp, Upright]),
    ];
    for (impulse, expected) in cases {
        let mut stage = Stage::new();
        stage.gets_up = true;
        stage.hit(BodyPart::Chest, Vec3::NEG_Z * impulse);
        stage.run(8.0);
        assert_eq!(stage.states(), expected);
        assert!(stage.error() < 0.005 && stage.ragdoll.state().takes_input());
    }
}

#[test]
fn thresholds_can_be_tuned_and_blows_of_one_tick_add_up() {
    let mut stage = Stage::new();
    stage.tune(|settings| (settings.thresholds.stagger, settings.thresholds.fall) = (f32::INFINITY, 1.0));
    stage.hit(BodyPart::Chest, Vec3::X * 50.0);
    stage.tick();
    stage.hit(BodyPart::Chest, Vec3::X * 50.0);
    assert_eq!(stage.ragdoll.state(), Upright);
    stage.hit(BodyPart::Head, Vec3::X * 30.0);
    assert_eq!(stage.ragdoll.state(), Falling);
}

#[test]
fn momentum_carries_into_a_fall() {
    for dormant in [false, true] {
        let mut stage = Stage::of(&DEF, stage::floor(), Transform::from_translation(Vec3::Y), STANDING.pose());
        stage.tune(|settings| settings.dormant_after = dormant.then_some(0.1));
        for _ in 0..30 {
            stage.root.translation.z += 5.0 * DT;
            stage.tick();
        }
        assert_eq!(stage.ragdoll.is_dormant(), dormant);
        stage.hit(BodyPart::Hand(Side::Left), Vec3::X * 225.0);
        stage.run(0.2);
        let momentum: Vec3 = stage.ragdoll.bodies().iter().map(|body| body.linear_velocity * body.mass).sum();
        assert!((momentum / 75.0).abs_diff_eq(vec3(3.0, -9.81 * 0.2, 5.0), 0.02), "{}", momentum / 75.0);
    }
}

#[test]
fn it_gets_up_from_the_side_that_it_lies_on_with_the_root_under_it() {
    for (way, lying) in [(1.0, Lying::Front), (-1.0, Lying::Back)] {
        let (turn, mut world) = (Quat::from_rotation_y(1.0), stage::floor());
        add_block(&mut world, Vec3::Y, vec3(9.0, 1.0, 9.0));
        let mut stage = Stage::of(&DEF, world, Transform::new(Vec3::Y * 2.0, turn), STANDING.pose());
        stage.hit(BodyPart::Chest, turn * Vec3::Z * way * 220.0);
        assert_eq!(stage.ragdoll.get_up(&stage.world, &stage.pose, 1.0), None);
        stage.run_until(5.0, |stage| stage.events.contains(&Event::ReadyToGetUp(lying))).unwrap();
        let pelvis = stage.shown()[1];
        stage.gets_up = true;
        let mut before = stage.shown();
        for _ in 0..150 {
            stage.tick();
            assert!(farthest(&before[1..], &stage.shown()[1..]) < 0.08);
            before = stage.shown();
        }
        assert!(stage.root.translation.abs_diff_eq(pelvis.with_y(2.0), 1e-3));
        // Both animations end facing the way that the character faced before it fell.
        assert!(stage.root.rotation.angle_between(turn) < 0.4);
        assert_eq!(stage.ragdoll.state(), Upright);
    }
}

#[test]
fn asking_for_a_get_up_opens_no_joint() {
    let mut stage = Stage::new();
    stage.hit(BodyPart::Chest, Vec3::Z * 220.0);
    stage.run_until(5.0, |stage| stage.ragdoll.ready_to_get_up().is_some()).unwrap();
    let before: f32 = stage.ragdoll.joint_gap();
    stage.ragdoll.get_up(&stage.world, &stage.pose, 1.0).unwrap();
    assert!(before < 0.005 && stage.ragdoll.joint_gap() == before, "{before} and {}", stage.ragdoll.joint_gap());
}

#[test]
fn it_gets_up_from_any_heap() {
    assert_eq!((1000..1020).filter_map(stage::get_up_failure).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn it_gets_up_on_a_slope() {
    let mut world = sinew_ragdoll::rapier3d::prelude::PhysicsWorld::new();
    let slope = Quat::from_rotation_x(0.3);
    world.insert_collider(
        ColliderBuilder::cuboid(20.0, 1.0, 20.0).rotation(Vec3::X * 0.3).translation(slope * Vec3::NEG_Y),
        None,
    );
    let mut stage = Stage::of(&DEF, world, Transform::IDENTITY, STANDING.pose());
    stage.hit(BodyPart::Chest, Vec3::Z * 220.0);
    stage.gets_up = true;
    stage.run(9.0);
    assert!(stage.states().ends_with(&[GettingUp, Upright]) && stage.error() < 0.01);
    assert!(stage.root.translation.z > 1.0 && stage.root.translation.dot(slope * Vec3::Y).abs() < 0.05);
}

#[test]
fn a_blow_interrupts_a_get_up() {
    let mut stage = Stage::new();
    stage.hit(BodyPart::Chest, Vec3::Z * 220.0);
    stage.gets_up = true;
    stage.run_until(5.0, |stage| stage.ragdoll.state() == GettingUp).unwrap();
    stage.run(1.2);
    stage.hit(BodyPart::Chest, Vec3::X * 100.0);
    stage.run(7.0);
    assert_eq!(stage.states(), [Falling, Settling, GettingUp, Falling, Settling, GettingUp, Upright]);
}

#[test]
fn a_killed_character_stays_down_sleeps_and_can_be_reset() {
    let mut stage = Stage::new();
    stage.gets_up = true;
    stage.hit(BodyPart::Chest, Vec3::Z * 40.0);
    stage.ragdoll.kill();
    stage.run(6.0);
    assert_eq!(stage.states(), [Limp, Settling]);
    assert!(stage.is_asleep() && stage.events.len() == 2 && stage.center(BodyPart::Head).y < 0.5);

    // The animation no longer moves it, but a blow does.
    let before = stage.shown();
    stage.pose = stage::running(0.3, 1.0);
    stage.run(0.2);
    assert_eq!(stage.shown(), before);
    stage.hit(BodyPart::Pelvis, vec3(300.0, 300.0, 0.0));
    stage.run(1.0);
    assert!(stage.shown()[1].x > before[1].x + 1.0 && stage.ragdoll.is_dead());

    stage.ragdoll.reset(&mut stage.world, stage.root, &stage.pose);
    assert_eq!(stage.run_until(0.5, |stage| stage.error() > 0.005 || stage.ragdoll.state() != Upright), None);
}

/// The root falls freely from `height`, as under a character controller.
fn walk_off_a_ledge(height: f32) -> Stage {
    let mut stage = Stage::of(&DEF, stage::floor(), Transform::from_translation(Vec3::Y * height), STANDING.pose());
    for tick in 1..=480 {
        stage.root.translation.y = (height - 0.5 * 9.81 * (tick as f32 * DT).powi(2)).max(0.0);
        stage.tick();
    }
    stage
}

#[test]
fn a_short_drop_is_landed_and_a_long_one_is_not() {
    assert_eq!(walk_off_a_ledge(2.0).states(), []);
    assert_eq!(walk_off_a_ledge(7.0).states(), [Falling, Limp, Settling]);
    // From this high it is limp before it lands.
    let mut stage = Stage::of(&DEF, stage::floor(), Transform::from_translation(Vec3::Y * 50.0), STANDING.pose());
    stage.ragdoll.knock_down();
    let seconds = stage.run_until(3.0, |stage| stage.ragdoll.state() == Limp).unwrap();
    assert!((seconds - 1.5).abs() < 0.05);
}

#[test]
fn snapping_down_stairs_is_no_fall() {
    let mut stage = Stage::of(&DEF, stage::floor(), Transform::from_translation(Vec3::Y * 6.0), STANDING.pose());
    for tick in 0..60 {
        stage.root.translation += vec3(0.0, if tick % 3 == 0 { -0.25 } else { 0.0 }, 6.0 * DT);
        stage.tick();
        assert!(stage.error() < 0.01 && stage.ragdoll.state() == Upright);
    }
}

#[test]
fn a_thrown_crate_knocks_down_and_a_light_or_slow_one_does_not() {
    let outcome = |speed: f32, mass: f32| {
        let mut stage = Stage::new();
        let thrown = add_crate(&mut stage.world, vec3(0.0, 1.2, 1.0), vec3(0.0, 0.7, -speed), mass);
        stage.run(1.0);
        let reported =
            stage.events.iter().any(|event| matches!(event, Event::Impact { other, .. } if *other == thrown));
        (stage.states().contains(&Falling), reported)
    };
    assert_eq!(outcome(8.0, 25.0), (true, true));
    assert_eq!(outcome(8.0, 2.0), (false, true));
    assert_eq!(outcome(2.5, 25.0), (false, false));
}

#[test]
fn running_into_a_crate_is_no_impact() {
    let mut stage = Stage::new();
    stage.world.gravity = Vec3::ZERO;
    let obstacle = add_crate(&mut stage.world, vec3(0.0, 1.2, 2.0), Vec3::ZERO, 40.0);
    for _ in 0..60 {
        stage.root.translation.z += 6.0 * DT;
        stage.tick();
    }
    assert!(stage.world.bodies[obstacle].linvel().z > 3.0);
    assert_eq!(stage.events, []);
}

#[test]
fn a_slow_piston_walks_it_backward() {
    let mut stage = Stage::new();
    let piston =
        RigidBodyBuilder::kinematic_velocity_based().translation(vec3(0.0, 1.2, 0.7)).linvel(Vec3::NEG_Z * 0.7);
    stage.world.insert(piston, ColliderBuilder::cuboid(0.5, 0.3, 0.3));
    stage.run(2.0);
    assert!(stage.states().contains(&Staggering) && stage.root.translation.z < -0.8, "{}", stage.root.translation);
}

#[test]
fn feet_kick_only_what_is_marked_as_a_prop() {
    let travel = |marked: bool| {
        let mut stage = Stage::new();
        let ball = ColliderBuilder::ball(0.1).mass(0.5);
        let ball = if marked { ball.collision_groups(groups::PROP) } else { ball };
        let (ball, _) = stage.world.insert(RigidBodyBuilder::dynamic().translation(vec3(0.12, 0.1, 0.6)), ball);
        for _ in 0..60 {
            stage.root.translation.z += DT;
            stage.tick();
        }
        assert!(stage.world.bodies[ball].translation().y > 0.08);
        stage.world.bodies[ball].translation().distance(vec3(0.12, 0.1, 0.6))
    };
    assert!(travel(true) > 0.3 && travel(false) < 0.01);
}

#[test]
fn dropped_bodies_hold_together_and_fall_asleep() {
    for seed in 100..106 {
        let (mut stage, mut gap) = (stage::drop(seed), 0.0f32);
        let asleep = stage.run_until(8.0, |stage| {
            gap = gap.max(stage.ragdoll.joint_gap());
            stage.is_asleep()
        });
        assert!(asleep.is_some() && gap < 0.05, "{seed}: {asleep:?} {gap}");
        assert!(stage.ragdoll.hurt_shapes().all(|shape| shape.world().center().y > 0.0));
    }
}

#[test]
fn launched_bodies_do_not_cross_a_thin_wall() {
    for seed in 200..212 {
        assert!(!stage::crosses_wall(seed, [20.0, 40.0][seed as usize % 2], [0.45, 5.0][seed as usize / 2 % 2]));
    }
}
