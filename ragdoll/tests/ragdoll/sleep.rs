//! Every body that has come to rest sleeps.

use sinew_ragdoll::glam::{Vec3, vec3};
use sinew_ragdoll::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};
use sinew_ragdoll::{BodyPart, Host};
use sinew_rig::Transform;

use crate::decks::{DECKS, on_board};
use crate::scenery::{Crowd, add_deck, lying, on_deck};
use crate::stage::{self, Dice, STANDING, Stage, farthest};

/// Kills them all, and gives the seconds until the last is asleep.
fn time_to_sleep(mut crowd: Crowd, rate: f32, limit: f32) -> Result<f32, usize> {
    crowd.world.integration_parameters.dt = 1.0 / rate;
    crowd.ragdolls.iter_mut().for_each(|ragdoll| ragdoll.kill());
    for tick in 1..=(limit * rate) as u32 {
        crowd.tick();
        if awake(&crowd) == 0 {
            return Ok(tick as f32 / rate);
        }
    }
    Err(awake(&crowd))
}

fn awake(crowd: &Crowd) -> usize {
    crowd.ragdolls.iter().filter(|ragdoll| !ragdoll.is_asleep()).count()
}

fn tumbled(dice: &mut Dice, pelvis: Vec3, scale: f32) -> Transform {
    let rotation = dice.rotation();
    Transform::new((pelvis - rotation * STANDING.pelvis) * scale, rotation).with_scale(Vec3::splat(scale))
}

#[test]
fn corpses_sleep_at_any_size_and_rate() {
    for (count, scale, rate) in [
        (200, 1.0, 60.0),
        (200, 0.3, 60.0),
        (30, 0.17, 30.0),
        (30, 2.8, 30.0),
        (30, 1.0, 30.0),
        (12, 1.0, 240.0),
        (12, 0.17, 240.0),
    ] {
        let mut dice = Dice::new(count);
        let roots =
            (0..count).map(|i| tumbled(&mut dice, vec3((i % 15) as f32 * 4.0, 1.3, (i / 15) as f32 * 4.0), scale));
        let seconds =
            time_to_sleep(Crowd::new(stage::floor(), roots.collect()), rate, 10.0 * f32::sqrt(scale).max(1.0));
        assert!(seconds.is_ok(), "{count} of size {scale} at {rate} Hz: {seconds:?} awake");
    }
}

#[test]
fn a_pile_of_thirty_sleeps() {
    for (scale, rate) in [(1.0, 60.0), (0.3, 30.0)] {
        let mut dice = Dice::new(3);
        let roots = (0..30u8).map(|i| {
            let pelvis = dice.vector(0.4).with_y(1.2 + 1.1 * f32::from(i));
            tumbled(&mut dice, pelvis, scale)
        });
        let seconds = time_to_sleep(Crowd::new(stage::floor(), roots.collect()), rate, 15.0);
        assert!(seconds.is_ok(), "size {scale}: {seconds:?} awake");
    }
}

#[test]
fn an_impulse_is_never_slept_through() {
    for ticks in 0..5 {
        let mut stage = lying(stage::floor(), Vec3::ZERO, 0.0, true);
        stage.ragdoll.kill();
        stage.run_until(5.0, |stage| stage.ragdoll.is_at_rest()).unwrap();
        (0..ticks).for_each(|_| _ = stage.tick());
        let before = stage.shown()[1];
        stage.launch(vec3(1.5, 1.5, 0.0), Vec3::ZERO);
        stage.run(1.0);
        assert!(stage.shown()[1].x > before.x + 0.4, "{ticks}: {}", stage.shown()[1] - before);
        assert!(stage.run_until(4.0, Stage::is_asleep).is_some());
    }
}

/// A corpse that has fallen asleep on a deck, and the deck's body.
fn asleep_on_deck(velocity: Vec3, spin: f32) -> (Stage, RigidBodyHandle) {
    let mut stage = on_deck(velocity, spin, Vec3::X * 2.0);
    stage.run(0.1);
    stage.ragdoll.kill();
    assert!(stage.run_until(6.0, Stage::is_asleep).is_some(), "awake at {velocity}, {spin}");
    let hull = stage.world.colliders[stage.deck.unwrap()].parent().unwrap();
    (stage, hull)
}

#[test]
fn a_corpse_sleeps_on_any_deck_and_rides_it() {
    for (velocity, spin) in DECKS.into_iter().chain([(Vec3::X * 0.03, 0.0), (Vec3::ZERO, 0.5)]) {
        let (mut stage, _) = asleep_on_deck(velocity, spin);
        let lay = on_board(&stage);
        assert_eq!(stage.run_until(5.0, |stage| !stage.is_asleep()), None, "{velocity}");
        assert!(farthest(&on_board(&stage), &lay) < 2e-3, "{velocity}: {}", farthest(&on_board(&stage), &lay));

        // It wakes with the deck's velocity, so a tap hardly moves it.
        stage.hit(BodyPart::Chest, Vec3::Y * 10.0);
        assert!(stage.run_until(0.1, |stage| !stage.is_asleep()).is_some(), "{velocity}");
        assert!(stage.run_until(5.0, Stage::is_asleep).is_some(), "{velocity}");
        assert!(on_board(&stage)[1].distance(lay[1]) < 0.03, "{velocity}: {}", on_board(&stage)[1] - lay[1]);
    }
}

#[test]
fn a_deck_that_starts_gently_takes_a_sleeper_along() {
    let (mut stage, hull) = asleep_on_deck(Vec3::ZERO, 0.0);
    let lay = on_board(&stage)[1];
    stage.world.bodies[hull].set_linvel(Vec3::X * 0.04, true);
    stage.run(4.0);
    assert!(stage.is_asleep() && on_board(&stage)[1].distance(lay) < 0.03, "{}", on_board(&stage)[1] - lay);
}

#[test]
fn a_rider_sleeps_through_a_swell() {
    let (mut stage, hull) = asleep_on_deck(Vec3::Z * 5.0, 0.0);
    for tick in 0..480 {
        let time = tick as f32 * stage.dt();
        stage.world.bodies[hull].set_linvel(vec3(0.0, 0.5 * time.sin(), 4.0 + time.cos()), true);
        stage.world.bodies[hull].set_angvel(Vec3::Z * 0.08 * (1.2 * time).sin(), true);
        stage.tick();
        assert!(stage.is_asleep(), "{time}");
    }
}

/// Each takes it at least half as far as it takes a body that never sleeps. The two then tumble differently.
#[test]
fn what_would_move_a_rider_wakes_it_in_time() {
    const VELOCITY: Vec3 = vec3(0.0, 0.0, 5.0);
    type Upset = fn(&mut Stage, RigidBodyHandle);
    let upsets: [(&str, f32, Upset); 8] = [
        ("a crash", 1.5, |stage, hull| stage.world.bodies[hull].set_linvel(Vec3::ZERO, true)),
        ("a drop", 0.4, |stage, hull| stage.world.bodies[hull].set_linvel(VELOCITY - Vec3::Y * 6.0, true)),
        ("a capsize", 5.0, |stage, hull| stage.world.bodies[hull].set_angvel(Vec3::Z * -0.2, true)),
        ("a deck that is gone", 0.7, |stage, hull| _ = stage.world.remove_body(hull)),
        ("a disabled deck", 0.7, |stage, hull| stage.world.bodies[hull].set_enabled(false)),
        ("a low beam", 1.0, |stage, _| {
            let beam = stage.center(BodyPart::Pelvis) + vec3(0.0, 0.4, 3.0);
            stage.world.insert_collider(ColliderBuilder::cuboid(5.0, 0.48, 0.2).translation(beam), None);
        }),
        ("a crate", 1.0, |stage, _| {
            let from = stage.center(BodyPart::Pelvis).with_y(0.21) + Vec3::X * 1.6;
            stage::add_crate(&mut stage.world, from, VELOCITY - Vec3::X * 9.0, 200.0);
        }),
        ("an impulse", 0.5, |stage, _| {
            let (pelvis, point) = (stage.ragdoll.body_id(0).unwrap(), stage.center(BodyPart::Pelvis));
            match crate::physics::solver(&mut stage.world) {
                Some(solver) => _ = solver.apply_impulse(pelvis, point, Vec3::Y * 250.0),
                None => stage.world.bodies[RigidBodyHandle::from(pelvis)].apply_impulse(Vec3::Y * 250.0, true),
            }
        }),
    ];
    for (name, seconds, upset) in upsets {
        let [asleep, awake] = [true, false].map(|can_sleep| {
            let (mut stage, hull) = asleep_on_deck(VELOCITY, 0.0);
            stage.tune(|settings| settings.can_sleep = can_sleep);
            stage.run(0.2);
            assert_eq!(stage.is_asleep(), can_sleep);
            let (deck, before) = (stage.deck.take().unwrap(), stage.ragdoll.center_of_mass());
            let place = stage.world.collider(deck.into()).unwrap().placement.inverse() * before;
            upset(&mut stage, hull);
            stage.run(seconds);
            let ridden = stage.world.collider(deck.into()).map(|deck| deck.placement * place);
            stage.ragdoll.center_of_mass() - ridden.unwrap_or(before + VELOCITY * seconds)
        });
        assert!(awake.length() > 0.2 && asleep.dot(awake) > 0.5 * awake.length_squared(), "{name}: {asleep}, {awake}");
    }
}

#[test]
fn a_pile_sleeps_on_a_turning_ship_and_sinks_when_the_lowest_are_taken() {
    for (seed, velocity, spin) in
        [(5, Vec3::X * 0.8, 0.2), (6, vec3(9.0, 0.0, 12.0), 0.0), (7, vec3(3.0, -1.0, 0.0), 0.0)]
    {
        let (mut world, mut dice) = (PhysicsWorld::new(), Dice::new(seed));
        let deck = add_deck(&mut world, velocity, spin);
        let floor = |crowd: &Crowd| crowd.world.colliders[deck].translation().y + 0.5;
        let roots = (0..8u8).map(|i| {
            let pelvis = dice.vector(0.2).with_y(1.2 + 1.1 * f32::from(i));
            tumbled(&mut dice, pelvis, 1.0)
        });
        let mut crowd = Crowd::new(world, roots.collect());
        for ragdoll in &mut crowd.ragdolls {
            assert!(ragdoll.set_velocity(&mut crowd.world, velocity, Vec3::ZERO).is_ok());
        }
        crowd.ragdolls.iter_mut().for_each(|ragdoll| ragdoll.kill());
        let settle = |crowd: &mut Crowd| {
            (0..60).for_each(|_| crowd.tick());
            assert!((0..900).any(|_| (crowd.tick(), awake(crowd)).1 == 0), "{velocity}: {} awake", awake(crowd));
        };
        settle(&mut crowd);
        crowd.ragdolls.sort_by(|a, b| b.center_of_mass().y.total_cmp(&a.center_of_mass().y));
        assert!(crowd.ragdolls[0].center_of_mass().y - floor(&crowd) > 0.25);
        crowd.ragdolls.split_off(1).into_iter().for_each(|ragdoll| ragdoll.despawn(&mut crowd.world));
        settle(&mut crowd);
        assert!(crowd.ragdolls[0].center_of_mass().y - floor(&crowd) < 0.18, "{}", crowd.ragdolls[0].center_of_mass());
    }
}

#[test]
fn a_corpse_sleeps_on_a_drifting_barge() {
    let mut world = PhysicsWorld::new();
    let hull =
        RigidBodyBuilder::dynamic().linvel(Vec3::X * 2.0).enabled_translations(true, false, true).lock_rotations();
    let planks = ColliderBuilder::cuboid(5.0, 0.5, 5.0).translation(Vec3::NEG_Y * 0.5).mass(5000.0);
    let deck = Some(world.insert(hull, planks).1);
    let mut stage = Stage { deck, ..Stage::of(&stage::DEF, world, Transform::IDENTITY, STANDING.pose()) };
    stage.run(0.1);
    stage.ragdoll.kill();
    assert!(stage.run_until(8.0, Stage::is_asleep).is_some());
    let lay = on_board(&stage);
    assert_eq!(stage.run_until(3.0, |stage| !stage.is_asleep()), None);
    assert!(farthest(&on_board(&stage), &lay) < 5e-3 && lay[1].y > 0.5);
}
