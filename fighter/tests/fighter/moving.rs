//! Walking, turning, and the level.

use crate::stage::{self, Stage, sole};
use crate::{disguised, man, pack, unchanged};
use sinew_fighter::glam::{Quat, Vec3};
use sinew_fighter::rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder};
use sinew_fighter::rig::mannequin;
use sinew_fighter::{BodyPart, Detail, Event, Host, Intent, Kind, Loadout, MoveRequest, Moved, Mover, Side, Target};

/// The furthest that a sole which is on the floor moves along it in one tick, over `seconds`, and the steps that were taken.
fn skid(stage: &mut Stage, seconds: f32) -> (f32, usize) {
    let soles = |stage: &Stage| Side::BOTH.map(|side| sole(stage.fight.fighters().next().unwrap(), side));
    let (mut worst, mut steps) = (0.0_f32, 0);
    for _ in 0..stage.ticks(seconds) {
        let before = soles(stage);
        steps += stage.tick().iter().filter(|event| matches!(event, Event::Stepped(..))).count();
        for (before, now) in before.into_iter().zip(soles(stage)) {
            let moved = [0, 1]
                .into_iter()
                .filter(|&end| before[end].y.max(now[end].y) < 0.003)
                .map(|end| before[end].distance(now[end]));
            worst = worst.max(moved.reduce(f32::min).unwrap_or(0.0));
        }
    }
    (worst, steps)
}

#[test]
fn one_walk_serves_every_heading_and_speed_with_planted_feet() {
    let kind: Kind =
        Kind::builder(mannequin::model()).clips(pack([disguised("stroll", "Walk", unchanged)])).build().unwrap();
    for (step, fraction) in (0..12).zip([1.0, 0.6, 0.3].into_iter().cycle()) {
        let mut stage: Stage = Stage::new(60.0);
        let (hero, way) = (
            stage.spawn(&kind, Vec3::ZERO, 0.0, 0),
            Quat::from_rotation_y((30.0 * step as f32).to_radians()) * Vec3::Z,
        );
        stage.fight.set_intent(hero, Intent::walk(way * fraction).target(Target::Point(Vec3::Z * 1e4))).unwrap();
        let played = stage
            .run(0.5)
            .into_iter()
            .filter_map(|event| if let Event::Played(_, clip) = event { Some(clip) } else { None });
        assert!(played.map(|clip| &kind.clips()[clip]).all(|clip| clip.name == "Walk" || clip.name == "idle"));
        let (start, (worst, steps)) = (stage.fight[hero].position(), skid(&mut stage, 3.0));
        assert!((stage.fight[hero].position() - start).distance(way * fraction * kind.speeds()[0] * 3.0) < 0.02);
        assert!(worst < 0.004 && steps >= 4, "{way} at {fraction}: {worst} m in a tick, {steps} steps");
        assert!(stage.fight[hero].root().rotation.angle_between(Quat::IDENTITY) < 0.01);
    }
}

#[test]
fn it_turns_on_the_spot_with_steps() {
    let mut stage: Stage = Stage::new(60.0);
    let hero = stage.spawn(man("sword"), Vec3::ZERO, 0.0, 0);
    stage.run(0.3);
    stage.fight.set_intent(hero, Intent::default().target(Target::Point(Vec3::new(1.0, 1.5, -9.0)))).unwrap();
    let (worst, steps) = skid(&mut stage, 1.6);
    assert!(worst < 0.004 && (3..12).contains(&steps), "{worst} m in a tick, {steps} steps");
    assert!((stage.fight[hero].root().rotation * Vec3::Z).z < -0.98 && stage.fight[hero].position().length() < 1e-3);
    assert!(Side::BOTH.into_iter().all(|side| stage.fight[hero].is_planted(side)));
}

#[test]
fn it_climbs_stairs_for_its_size_and_stops_at_a_wall() {
    for height in [0.9, 1.8, 4.5] {
        let (mut stage, size) = (Stage::new(60.0), height / 1.8);
        let mut block = |half: Vec3, at: Vec3| {
            stage.world.insert_collider(
                ColliderBuilder::cuboid(half.x * size, half.y * size, half.z * size).translation(at * size),
                None,
            )
        };
        (1..=5)
            .for_each(|step| _ = block(Vec3::new(2.0, 0.17 * step as f32, 2.0), Vec3::Z * (3.0 + 0.3 * step as f32)));
        block(Vec3::new(2.0, 3.0, 0.1), Vec3::Z * 4.1);
        let kind: Kind = stage::man(height, Loadout::unarmed());
        let hero = stage.spawn(&kind, Vec3::ZERO, 0.0, 0);
        stage.fight.set_intent(hero, Intent::walk(Vec3::Z)).unwrap();
        stage.run(4.0 * size.sqrt());
        let place: Vec3 = stage.fight[hero].position();
        assert!(
            place.distance(Vec3::new(0.0, 0.85 * size, 4.0 * size - kind.radius())) < 0.02 * size,
            "{height} m: {place}"
        );
        assert!(
            stage.fight[hero].is_blocked()
                && stage.fight[hero].velocity().length() < 0.2
                && stage.fight[hero].is_on_feet()
        );
    }
}

#[test]
fn it_falls_off_an_edge_as_gravity_has_it() {
    let mut stage: Stage = Stage::new(120.0);
    let hero = stage.spawn(man("unarmed"), Vec3::Y * 2.0, 0.0, 0);
    stage.run(0.5);
    assert!((stage.fight[hero].position().y - (2.0 - 0.5 * 9.81 * 0.25)).abs() < 0.03);
    stage.run(0.5);
    assert!(stage.fight[hero].position().y.abs() < 1e-3);
}

#[test]
fn two_fighters_keep_apart_and_the_heavier_holds_its_ground() {
    let heavy: Kind =
        Kind::builder(mannequin::model()).height(1.8).mass(750.0).loadout(Loadout::unarmed()).build().unwrap();
    let (mut stage, [light, other]) = Stage::pair(60.0, [man("unarmed"), &heavy], 0.2);
    stage.fight.set_intent(light, Intent::walk(Vec3::Z)).unwrap();
    stage.run(2.0);
    let [a, b] = [light, other].map(|id| stage.fight[id].position());
    assert!((a.distance(b) - 2.0 * heavy.radius()).abs() < 0.02 && b.distance(Vec3::Z * 0.2) < 0.08, "{a} {b}");
}

#[test]
fn it_rides_a_turning_deck_without_a_step() {
    let mut stage: Stage = Stage::new(60.0);
    let deck = RigidBodyBuilder::kinematic_velocity_based()
        .translation(Vec3::Y)
        .linvel(Vec3::new(2.0, 0.2, 0.0))
        .angvel(Vec3::Y * 0.3);
    let (deck, _) = stage.world.insert(deck, ColliderBuilder::cuboid(6.0, 0.1, 6.0));
    stage.world.step();
    let hero = stage.spawn(man("sword"), Vec3::new(2.0, 1.11, 1.0), 0.0, 0);
    stage.run(1.0);
    let on_deck =
        |stage: &Stage| stage.world.bodies[deck].position().inverse() * sole(&stage.fight[hero], Side::Left)[0];
    let before: Vec3 = on_deck(&stage);
    let events: Vec<Event> = stage.run(4.0);
    assert!(on_deck(&stage).distance(before) < 0.01 && (before.y - 0.1).abs() < 0.01, "{before} {}", on_deck(&stage));
    assert!(!events.iter().any(|event| matches!(event, Event::Stepped(..) | Event::Fell(_))), "{events:?}");
}

#[test]
fn a_mover_of_your_own_replaces_the_default() {
    #[derive(Debug)]
    struct Rail;

    impl Mover for Rail {
        fn step(&self, _: &dyn Host, request: &MoveRequest) -> Moved {
            Moved { position: request.position + Vec3::X * request.shift.x, ground: None }
        }
    }

    let mut stage: Stage = Stage::new(60.0);
    stage.fight.set_mover(Rail);
    let hero = stage.spawn(man("sword"), Vec3::ZERO, 0.0, 0);
    stage.fight.set_intent(hero, Intent::walk(Vec3::ONE)).unwrap();
    stage.run(1.0);
    assert!(stage.fight[hero].position().x > 0.8 && stage.fight[hero].position().z == 0.0);
}

#[test]
fn it_takes_no_step_as_it_arrives() {
    let mut stage: Stage = Stage::new(60.0);
    let id = stage.spawn(man("sword"), Vec3::ZERO, 0.0, 0);
    let mut events: Vec<Event> = stage.run(0.1);
    stage.fight.teleport(id, &mut stage.world, sinew_fighter::Transform::from_translation(Vec3::X * 9.0)).unwrap();
    events.extend(stage.run(0.1));
    assert!(!events.iter().any(|event| matches!(event, Event::Stepped(..))), "{events:?}");
    assert!(Side::BOTH.iter().all(|&side| stage.fight[id].is_planted(side)));
}

#[test]
fn its_bodies_are_simulated_only_near_a_wall_which_stops_its_hands() {
    let [full, low] = [Detail::Full, Detail::Low].map(|detail| {
        let mut stage: Stage = Stage::new(60.0);
        stage.world.insert_collider(ColliderBuilder::cuboid(4.0, 2.0, 0.5).translation(Vec3::Z * 3.5), None);
        let id = stage.spawn(man("unarmed"), Vec3::ZERO, 0.0, 0);
        stage.fight.set_detail(id, detail).unwrap();
        // Whether it is dormant, and how far its hands are in the wall.
        [(1.0, 0.5), (1.0, 3.0), (-1.0, 2.5)].map(|(way, seconds)| {
            stage.fight.set_intent(id, Intent::walk(Vec3::Z * way).target(Target::Point(Vec3::Z * 9.0))).unwrap();
            stage.run(seconds);
            let hands = stage.fight[id].hurt_shapes().filter(|shape| matches!(shape.part, BodyPart::Hand(_)));
            let depths = hands.map(|hand| hand.world()).map(|hand| hand.a.z.max(hand.b.z) + hand.radius - 3.0);
            (stage.fight[id].ragdoll().is_dormant(), depths.fold(0.0, f32::max))
        })
    });
    assert_eq!([full, low].map(|seen| seen.map(|(is_dormant, _)| is_dormant)), [[true, false, true], [true; 3]]);
    assert!(full[1].1 < 0.01 && low[1].1 > 0.03, "{full:?} {low:?}");
}
