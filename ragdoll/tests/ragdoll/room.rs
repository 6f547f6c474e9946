//! Getting up where room is short.

use std::f32::consts::TAU;

use sinew_ragdoll::glam::{Quat, Vec3, vec3};
use sinew_ragdoll::rapier3d::parry::utils::Array2;
use sinew_ragdoll::rapier3d::prelude::{ColliderBuilder, PhysicsWorld};
use sinew_ragdoll::{BodyPart, Event, RagdollDef, State};
use sinew_rig::Transform;

use crate::scenery::{add_deck, add_table, depth_in_level, lying, sheet, slope, stairs, world_of};
use crate::stage::{self, DEF, DT, STANDING, Stage, add_block};

/// Has it get up. Says what was wrong: it must stand on its animation, with no body deep in the level on the way and
/// with nothing slipped through.
fn fault(stage: &mut Stage, seconds: f32) -> Option<String> {
    fault_beyond(stage, seconds, 0)
}

/// The same, where so many `slips` are allowed.
fn fault_beyond(stage: &mut Stage, seconds: f32, slips: usize) -> Option<String> {
    stage.gets_up = true;
    let (mut deepest, mut fastest) = (0.0f32, 0.0f32);
    let up = stage.run_until(seconds, |stage| {
        if stage.ragdoll.state() == State::GettingUp {
            deepest =
                deepest.max(depth_in_level(&stage.world, &stage.ragdoll, |body| body <= stage::body(BodyPart::Head)));
            fastest = fastest.max(stage.top_speed());
        }
        stage.is_up()
    });
    stage.run(0.3);
    let slipped = stage.count(|event| matches!(event, Event::Caught { .. } | Event::Crushed { .. }));
    let good = up.is_some() && stage.error() < 0.1 && deepest < 0.12 && fastest < 6.0 && slipped <= slips;
    (!good).then(|| format!("up {up:?}, {} m off, {deepest} m deep, {fastest} m/s, {:?}", stage.error(), stage.events))
}

fn headings() -> impl Iterator<Item = (f32, bool)> {
    (0..6u8).map(|i| (f32::from(i) * TAU / 6.0 + 0.1, i % 2 == 0))
}

#[test]
fn it_crawls_out_from_under_a_table() {
    for (half_x, half_z) in [(0.6, 1.0), (1.6, 1.6)] {
        for (heading, front) in headings() {
            let mut world = stage::floor();
            add_table(&mut world, Vec3::ZERO, half_x, half_z);
            let mut stage = lying(world, Vec3::ZERO, heading, front);
            assert_eq!(fault(&mut stage, 12.0), None, "{half_x}, {heading}");
            let root = stage.root.translation;
            assert!((root.x.abs() > half_x || root.z.abs() > half_z) && root.y.abs() < 1e-3, "{root}");
        }
    }
}

#[test]
fn it_finds_the_one_way_out_of_a_niche() {
    let mut world = stage::floor();
    let walls = [
        (vec3(0.6, 0.3, 0.0), Vec3::Z * 1.5),
        (vec3(-0.6, 0.3, 0.0), Vec3::Z * 1.5),
        (vec3(0.0, 0.3, 1.5), Vec3::X * 0.6),
    ];
    for (center, across) in walls {
        world.insert_collider(sheet(center, across, Vec3::Y * 0.3), None);
    }
    world.insert_collider(sheet(Vec3::Y * 0.6, Vec3::X * 0.6, Vec3::Z * 1.5), None);
    let mut stage = lying(world, Vec3::Z * 0.4, 0.0, true);
    assert_eq!(fault(&mut stage, 14.0), None);
    assert!(stage.root.translation.z < -1.5);
}

#[test]
fn it_gets_up_on_its_own_side_of_a_thin_wall() {
    for seed in 0..10 {
        let mut dice = stage::Dice::new(seed);
        let mut stage = Stage::new();
        let wall = dice.between(0.4, 1.6);
        stage.world.insert_collider(sheet(vec3(0.0, 1.5, wall), Vec3::X * 9.0, Vec3::Y * 1.5), None);
        stage.root.rotation = Quat::from_rotation_y(dice.between(0.0, TAU));
        assert!(stage.ragdoll.reset(&mut stage.world, stage.root, &stage.pose).is_ok());
        stage.hit(BodyPart::Chest, vec3(dice.between(-150.0, 150.0), 0.0, 250.0));
        assert_eq!(fault(&mut stage, 12.0), None, "seed {seed}");
        assert!(stage.root.translation.z < wall - 0.2, "seed {seed}: {}", stage.root.translation.z - wall);
    }
}

#[test]
fn it_gets_up_on_stairs_and_slopes_with_its_root_on_them() {
    for (heading, front) in headings() {
        for on_stairs in [false, true] {
            let world = if on_stairs { stairs() } else { world_of([slope(28.0)]) };
            let mut stage = lying(world, Vec3::Y * 0.55, heading, front);
            assert_eq!(fault(&mut stage, 14.0), None, "stairs {on_stairs}, {heading}");
            let root = stage.root.translation;
            let ground = if on_stairs { 0.17 * (root.z / 0.3).round() } else { root.z * 28f32.to_radians().tan() };
            assert!((root.y - ground).abs() < 0.01 && (stage.root.rotation * Vec3::Y).y > 0.9999, "{root}");
        }
    }
}

#[test]
fn it_gets_up_from_the_top_and_from_the_bottom_of_a_pile() {
    for level in [0, 4] {
        let mut stage = lying(stage::floor(), Vec3::Y * 0.35 * level as f32, 0.0, true);
        let others = (0..5).filter(|i| *i != level).map(|i| {
            let rotation = Quat::from_rotation_y(1.1 * (i - level) as f32) * Quat::from_rotation_x(1.57);
            let root = Transform::new(Vec3::Y * (0.2 + 0.35 * i as f32) - rotation * STANDING.pelvis, rotation);
            DEF.spawn(&mut stage.world, 1, root, &stage.pose).unwrap()
        });
        let mut others: Vec<_> = others.collect();
        others.iter_mut().for_each(|other| other.kill());
        stage.gets_up = true;
        for _ in 0..14 * 60 {
            others.iter_mut().for_each(|other| assert!(other.drive(&mut stage.world, stage.root, &stage.pose).is_ok()));
            stage.tick();
            others.iter_mut().for_each(|other| _ = other.update(&stage.world));
            let thrown =
                others.iter().flat_map(|other| other.bodies()).map(|body| body.linear_velocity.y).fold(0.0, f32::max);
            assert!(thrown < 5.0, "{level}: {thrown}");
        }
        assert!(
            stage.is_up() && stage.error() < 0.15 && stage.root.translation.y.abs() < 1e-3,
            "{level}: {} {:?}",
            stage.error(),
            stage.events
        );
    }
}

#[test]
fn with_no_room_it_stays_down_says_so_once_and_sleeps() {
    let mut world = stage::floor();
    add_block(&mut world, Vec3::Y * 0.8, vec3(10.0, 0.1, 10.0));
    let mut stage = lying(world, Vec3::ZERO, 0.0, true);
    stage.gets_up = true;
    stage.run(6.0);
    assert_eq!((stage.events.last(), stage.events.len()), (Some(&Event::NoRoom), 3));
    assert!(stage.is_asleep() && stage.ragdoll.get_up(&stage.world, &stage.pose, 1.0).is_none());
}

#[test]
fn a_get_up_can_be_hurried_or_cut_short() {
    let ready = || {
        let mut stage = lying(stage::floor(), Vec3::ZERO, 0.0, true);
        stage.run_until(4.0, |stage| stage.ragdoll.ready_to_get_up().is_some()).unwrap();
        stage
    };
    let mut stage = ready();
    let clip = |time: f32| stage::getting_up(sinew_ragdoll::Lying::Front, time);
    stage.root = stage.ragdoll.get_up(&stage.world, &clip(0.0), 0.5 * stage::GET_UP_SECONDS).unwrap();
    for tick in 1..=66 {
        assert_eq!(stage.ragdoll.state(), State::GettingUp);
        stage.pose = clip(2.0 * tick as f32 * DT);
        stage.tick();
    }
    assert!(stage.is_up() && stage.error() < 0.02, "{}", stage.error());

    let mut stage = ready();
    assert_eq!(stage.ragdoll.shorten_get_up(0.0), None);
    stage.gets_up = true;
    stage.run(1.2);
    assert_eq!((stage.ragdoll.shorten_get_up(f32::NAN), stage.ragdoll.shorten_get_up(0.2)), (None, Some(0.2)));
    assert!((stage.run_until(1.0, Stage::is_up).unwrap() - 0.2).abs() < 0.02);
}

#[test]
fn any_size_crawls_out_from_under_a_table_to_its_scale_on_a_moving_deck() {
    for (scale, mass, rate) in [(0.17, 0.4, 30.0), (0.5, 200.0, 240.0), (1.0, 75.0, 60.0), (2.8, 1600.0, 30.0)] {
        let (mut world, pace) = (PhysicsWorld::new(), f32::sqrt(scale));
        world.integration_parameters.dt = 1.0 / rate;
        let deck = add_deck(&mut world, vec3(6.0, 1.0, -8.0) * pace, 0.1);
        let top = ColliderBuilder::cuboid(scale, 0.02 * scale, scale).translation(Vec3::Y * 0.73 * scale);
        world.insert_collider(top, world.colliders[deck].parent());
        let rotation = Quat::from_rotation_x(1.57);
        let root = Transform::new((Vec3::Y * 0.2 - rotation * STANDING.pelvis) * scale, rotation)
            .with_scale(Vec3::splat(scale));
        let def = RagdollDef::from_model(&stage::MODEL, mass).unwrap();
        let mut stage = Stage { deck: Some(deck), gets_up: true, ..Stage::of(&def, world, root, STANDING.pose()) };
        stage.ragdoll.knock_down();
        let up = stage.run_until(3.0 + 8.0 * pace, Stage::is_up);
        stage.run(0.3);
        let root =
            stage.world.bodies.iter().next().unwrap().1.position().inverse_transform_point(stage.root.translation)
                / scale;
        assert!(up.is_some() && stage.error() < 0.02 * scale, "{scale}: {} {:?}", stage.error(), stage.events);
        assert!(
            root.abs().max_element() > 1.1 && root.y.abs() < 0.01 && stage.events.len() == 5,
            "{scale}: {root} {:?}",
            stage.events
        );
    }
}

#[test]
fn it_gets_up_in_odd_places() {
    let bumps = (0..41 * 41).map(|i| 0.25 * (0.9 * (i % 41) as f32).sin() * (1.3 * (i / 41) as f32).cos()).collect();
    let floor = || ColliderBuilder::cuboid(20.0, 1.0, 20.0).translation(Vec3::NEG_Y);
    let block = |center: Vec3, half: Vec3| ColliderBuilder::cuboid(half.x, half.y, half.z).translation(center);
    let side = |x: f32| sheet(vec3(x, 1.2, 0.0), vec3(x, 1.2, 0.0), Vec3::Z * 2.0);
    let places: [(&str, Vec<ColliderBuilder>, f32); 8] = [
        ("rough ground", vec![ColliderBuilder::heightfield(Array2::new(41, 41, bumps), vec3(20.0, 1.0, 20.0))], 0.4),
        (
            "corridor",
            vec![
                floor(),
                block(vec3(0.5, 1.5, 0.0), vec3(0.1, 1.5, 9.0)),
                block(vec3(-0.5, 1.5, 0.0), vec3(0.1, 1.5, 9.0)),
            ],
            0.0,
        ),
        ("over a rail", vec![floor(), block(vec3(0.0, 0.35, 0.1), vec3(9.0, 0.35, 0.04))], 0.7),
        ("on a pillar", vec![floor(), block(Vec3::Y * 0.4, vec3(0.3, 0.4, 0.5))], 0.8),
        ("under a low beam", vec![floor(), block(Vec3::Y * 1.5, vec3(9.0, 0.1, 0.4))], 0.0),
        ("under stairs", vec![floor(), sheet(Vec3::Y * 0.9, Vec3::X * 9.0, vec3(0.0, 0.9, 1.6))], 0.0),
        (
            "in a ditch",
            vec![floor(), side(0.5).translation(vec3(0.6, 1.2, 0.0)), side(-0.5).translation(vec3(-0.6, 1.2, 0.0))],
            0.3,
        ),
        (
            "at a cliff",
            vec![block(vec3(3.0, -1.0, 0.0), vec3(3.25, 1.0, 9.0)), block(Vec3::NEG_Y * 6.0, vec3(20.0, 1.0, 20.0))],
            0.0,
        ),
    ];
    let mut faults = Vec::new();
    for (name, colliders, height) in places {
        for (heading, front) in [(0.0, true), (3.2, false)] {
            let mut stage = lying(world_of(colliders.clone()), Vec3::Y * height, heading, front);
            // It may come to rest kneeling with its chin on the rail, and the way into the clip leads through that.
            let slips = usize::from(name == "over a rail");
            faults.extend(fault_beyond(&mut stage, 20.0, slips).map(|fault| format!("{name}, {heading}: {fault}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
