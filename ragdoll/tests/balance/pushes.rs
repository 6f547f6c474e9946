//! Pushes and trips, and what the ground makes of them.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use sinew_ragdoll::glam::{Vec3, vec3};
use sinew_ragdoll::rapier3d::prelude::PhysicsWorld;
use sinew_ragdoll::{BodyPart, Event, RagdollDef, State, Support};
use sinew_rig::{Pose, Side, Transform};

use crate::figures::Variant;
use crate::man;
use crate::stage::{DEF, Dice};
use crate::trial::{BackEnd, OnSolver, Subject, Trial, floor, slope, stairs, toward};

on_each_back_end!(a_kerb_and_a_swept_shin_fell_it_and_ice_does_not_stop_it,);
on_the_solver!(
    a_shove_passes_down_a_queue_and_a_thrown_body_bowls_over,
    a_deck_that_jerks_makes_it_step,
    a_nudge_takes_no_step_a_push_takes_some_and_a_ram_fells,
    assistance_saves_what_would_fall
);

#[test]
fn it_stands_without_drift_on_the_level_and_on_a_slope() {
    for degrees in [0.0, 15.0, -15.0] {
        let drift = Trial::<OnSolver>::standing(&man(), slope(degrees, 0.8)).drift(10.0);
        assert!(drift < 0.02, "{degrees}°: {drift} m");
    }
}

#[test]
fn its_shins_and_feet_do_not_pass_through_each_other_on_stairs() {
    let deepest = |self_collide: bool| {
        let (mut trial, deepest) = (Trial::<OnSolver>::standing(&man(), stairs()), std::cell::Cell::new(0.0_f32));
        trial.tune(|settings| settings.self_collide = self_collide);
        let note = |trial: &Trial<OnSolver>| {
            let [left, right] = Side::BOTH.map(|side| {
                let parts: [BodyPart; 2] = [BodyPart::Shin(side), BodyPart::Foot(side)];
                trial.ragdoll.hurt_shapes().filter(move |shape| parts.contains(&shape.part)).map(|shape| shape.world())
            });
            let depths = left.flat_map(|a| right.clone().map(move |b| -a.gap(b)));
            deepest.set(depths.fold(deepest.get(), f32::max));
            false
        };
        let stayed_up: f32 = trial.around(16, 0.7, |trial| trial.run_until(2.0, note).is_none() && !trial.fell());
        assert_eq!(stayed_up, 1.0);
        deepest.get()
    };
    let [solid, ghostly] = [true, false].map(deepest);
    assert!(solid < 0.01 && ghostly > 0.03, "{solid} and {ghostly} m");
}

#[test]
fn it_takes_a_push_at_any_rate() {
    for rate in [30.0, 120.0, 240.0] {
        let mut host = floor();
        host.integration_parameters.dt = 1.0 / rate;
        assert_eq!(Trial::<OnSolver>::standing(&man(), host).around(4, 0.8, Trial::recovers), 1.0, "{rate} Hz");
    }
}

#[test]
fn a_stagger_allocates_nothing_once_it_has_begun() {
    let mut trial = Trial::<OnSolver>::standing(&man(), floor());
    trial.push(toward(30.0));
    let mut count = 0;
    for _ in 0..90 {
        count += allocation_counter::measure(|| _ = trial.ragdoll.drive(&mut trial.world, trial.root, &trial.pose))
            .count_total;
        trial.world.advance();
        count += allocation_counter::measure(|| trial.ragdoll.update(&trial.world).for_each(drop)).count_total;
    }
    assert_eq!(count, 0);
}

/// Steps to the side cross, and would go straight through the other leg.
#[test]
fn its_legs_keep_out_of_each_other() {
    let keeps_clear = |trial: &mut Trial<OnSolver>| {
        let overlaps = |trial: &Trial<OnSolver>| {
            let [left, right] = Side::BOTH.map(|side| {
                let is_low = |part: BodyPart| [BodyPart::Shin(side), BodyPart::Foot(side)].contains(&part);
                trial
                    .ragdoll
                    .hurt_shapes()
                    .filter(|shape| is_low(shape.part))
                    .map(|shape| shape.world())
                    .collect::<Vec<_>>()
            });
            left.iter().any(|a| right.iter().any(|b| a.gap(*b) < -0.03))
        };
        trial.run_until(2.0, overlaps).is_none()
    };
    let share = Trial::<OnSolver>::standing(&man(), floor()).around(12, 1.2, keeps_clear);
    assert!(share > 0.9, "{share}");
}

fn a_nudge_takes_no_step_a_push_takes_some_and_a_ram_fells<W: BackEnd>() {
    let trial = Trial::<W>::standing(&man(), floor());
    assert_eq!(trial.around(4, 0.2, |trial| trial.recovers() && trial.steps() == 0), 1.0);
    let has_stepped = |trial: &mut Trial<W>| {
        let recovers = trial.recovers();
        let feet = Side::BOTH.map(|side| trial.center(BodyPart::Foot(side)));
        let is_on_root = feet[0].midpoint(feet[1]).distance(trial.root.translation) < 0.2;
        recovers && trial.steps() > 0 && trial.root.translation.length() > 0.25 && is_on_root
    };
    assert_eq!(trial.around(4, 1.0, has_stepped), 1.0);
    assert_eq!(trial.around(4, 3.5, |trial| !trial.recovers() && trial.fell()), 1.0);
}

fn a_kerb_and_a_swept_shin_fell_it_and_ice_does_not_stop_it<W: BackEnd>() {
    for support in [Support::Balanced, Support::Reactive] {
        let start = |host: PhysicsWorld| {
            let mut trial = Trial::<W>::new(&man(), host);
            trial.tune(|settings| settings.support = support);
            trial.run(0.5);
            trial
        };
        let (mut free, mut kerb, mut swept, mut icy) =
            (start(floor()), start(floor()), start(floor()), start(slope(0.0, 0.03)));
        kerb.add_kerb();
        swept.sweep_shins(Vec3::Z);
        for trial in [&mut free, &mut kerb, &mut icy] {
            assert!(trial.ragdoll.stagger(Vec3::NEG_Z));
        }
        let fell = [&mut free, &mut kerb, &mut swept].map(|trial| trial.run_until(3.0, Trial::fell).is_some());
        assert_eq!(fell, [false, true, true], "{support:?}");
        // On the floor it has nearly stopped by this time.
        icy.run(0.4);
        assert!(icy.velocity().z < -0.7 && free.velocity().length() < 0.1, "{support:?}: {}", icy.velocity());
    }
}

#[test]
fn it_finds_footholds_on_stairs() {
    let on_treads = |trial: &mut Trial<OnSolver>| {
        let recovers = trial.recovers();
        let soles = Side::BOTH.map(|side| trial.center(BodyPart::Foot(side)).y - 0.053);
        recovers && trial.steps() > 0 && soles.iter().all(|y| ((y / 0.17).round() * 0.17 - y).abs() < 0.03)
    };
    let share = Trial::<OnSolver>::standing(&man(), stairs()).around(8, 0.6, on_treads);
    assert!(share >= 0.85, "{share}");
}

fn a_deck_that_jerks_makes_it_step<W: BackEnd>() {
    for support in [Support::Balanced, Support::Reactive] {
        let mut trial = Trial::<W>::new(&man(), PhysicsWorld::new());
        let deck = trial.add_mover(Vec3::NEG_Y, vec3(5.0, 1.0, 5.0), Vec3::ZERO);
        trial.world.advance();
        trial.tune(|settings| settings.support = support);
        trial.run(0.5);
        trial.world.host().bodies[deck].set_linvel(Vec3::Z, true);
        trial.run(3.0);
        let behind = trial.world.host().bodies[deck].translation().z - trial.center(BodyPart::Pelvis).z;
        assert!(trial.steps() > 0 && behind > 0.2 && !trial.fell(), "{support:?}: {behind} m, {:?}", trial.events);
        assert!(trial.velocity().distance(Vec3::Z) < 0.1);
    }
}

#[test]
fn on_a_train_that_brakes_it_leans_and_stands() {
    for (braking, degrees) in [(1.0, 0.0), (3.0, 90.0), (3.0, 45.0), (4.0, 180.0)] {
        let mut trial = Trial::<OnSolver>::new(&man(), PhysicsWorld::new());
        let deck = trial.add_mover(Vec3::NEG_Y, vec3(9.0, 1.0, 9.0), Vec3::ZERO);
        trial.world.advance();
        trial.run(1.5);
        let slant = |trial: &Trial<OnSolver>| {
            let [left, right] = Side::BOTH.map(|side| trial.center(BodyPart::Foot(side)));
            let center: Vec3 = trial.ragdoll.center_of_mass();
            (center - left.midpoint(right)).dot(toward(degrees)) / center.y
        };
        let upright: f32 = slant(&trial);
        for tick in 0..300u16 {
            trial.world.host().bodies[deck].set_linvel(toward(degrees) * braking * f32::from(tick) / 60.0, true);
            trial.tick();
            trial.events.retain(|event| tick > 180 || !matches!(event, Event::Stepped(_)));
        }
        let slant: f32 = slant(&trial) - upright;
        assert!(trial.steps() == 0 && !trial.fell(), "{braking} m/s²: {:?}", trial.events);
        assert!((slant - braking / 9.81).abs() < 0.04, "{slant} at {braking} m/s²");
    }
}

fn assistance_saves_what_would_fall<W: BackEnd>() {
    let saved = [0.0, 1.0].map(|assist| {
        let mut trial = Trial::<W>::standing(&man(), floor());
        trial.tune(|settings| settings.assist = assist);
        trial.around(4, 2.3, |trial| trial.recovers() && trial.ragdoll.assist_impulse() > 20.0 * assist - 1.0)
    });
    assert!(saved[0] <= 0.5 && saved[1] == 1.0, "{saved:?}");
}

fn a_shove_passes_down_a_queue_and_a_thrown_body_bowls_over<W: BackEnd>() {
    for (thrown, gap) in [(false, 0.4), (true, 1.0)] {
        let mut trial = Trial::<W>::new(&man(), floor());
        let mut others = [1.0, 2.0].map(|place| {
            let root = Transform::from_translation(Vec3::Z * gap * place);
            let mut ragdoll = DEF.spawn(&mut trial.world, 1, root, &trial.pose).unwrap();
            let mut settings = *ragdoll.settings();
            settings.support = Support::Reactive;
            ragdoll.set_settings(settings).unwrap();
            (ragdoll, root, Vec::new())
        });
        for tick in 0..120 {
            match tick {
                10 if thrown => {
                    trial.ragdoll.knock_down();
                    assert!(trial.ragdoll.set_velocity(&mut trial.world, vec3(0.0, 1.5, 10.0), Vec3::ZERO).is_ok());
                }
                10 => assert!(trial.ragdoll.stagger(Vec3::Z * 2.0)),
                _ => {}
            }
            for (ragdoll, root, _) in &mut others {
                root.translation += ragdoll.take_root_motion();
                assert!(ragdoll.drive(&mut trial.world, *root, &trial.pose).is_ok());
            }
            trial.tick();
            for (ragdoll, _, states) in &mut others {
                ragdoll.update(&trial.world).for_each(drop);
                states.push(ragdoll.state());
            }
        }
        let [(_, root, next), (.., last)] = others;
        if thrown {
            assert!(next.iter().any(|state| state.is_down()), "it ends {:?} at {}", next.last(), root.translation);
        } else {
            let start = |states: &[State]| states.iter().position(|state| *state == State::Staggering);
            assert!(start(&next).is_some() && start(&next) < start(&last), "{:?}, {:?}", start(&next), start(&last));
        }
    }
}

/// From 0.6 to 2 times a person's size and of 10 to 300 kg, with bones that each differ by up to 20% more, on any axes.
#[test]
fn any_humanoid_of_any_mass_takes_a_push() {
    let cases = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(48);
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(18),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(
        &(0.6f32..2.0, 10f32..300.0, any::<u16>(), 0f32..360.0),
        |(size, mass, seed, degrees)| {
            let stretch = move |name: &str| {
                let bone: u32 = name.trim_end_matches("_l").trim_end_matches("_r").bytes().map(u32::from).sum();
                Dice::new(bone + u32::from(seed)).between(0.8, 1.2)
            };
            let model = Variant { stretch: Box::new(stretch), axes: Some(seed.into()), ..Variant::default() }.build();
            let def = RagdollDef::humanoid(&model.skeleton, model.humanoid.as_ref().unwrap(), mass).unwrap();
            let shapes = def.hurt_shapes(0, Transform::IDENTITY, model.skeleton.rest_model());
            let sole = shapes.map(|shape| shape.world().bottom()).fold(f32::MAX, f32::min);
            let (mut pose, top) = (Pose::new(&model.skeleton), sinew_rig::JointId::new(0));
            let _ = pose.set_translation(top, pose.translation(top) - Vec3::Y * sole);
            let mut trial =
                Trial::<OnSolver>::standing(&Subject { def, pose, scale: size, height: 1.8 * size }, floor());
            trial.push(toward(degrees) * 0.6);
            prop_assert!(trial.recovers() || (!trial.fell() && size > 1.0), "{:?}", trial.events);
            prop_assert_eq!(trial.ragdoll.assist_impulse(), 0.0);
            Ok(())
        },
    );
    result.unwrap();
}
