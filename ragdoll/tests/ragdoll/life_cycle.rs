//! Dormancy, despawning, rollback and allocation.

use sinew_ragdoll::glam::{Vec3, vec3};
use sinew_ragdoll::rapier3d::prelude::{QueryFilter, Ray};
use sinew_ragdoll::{BodyPart, State, groups};
use sinew_rig::{Side, Transform};

use crate::physics::{self, Physics};
use crate::stage::{self, DEF, DT, Stage, add_crate, body, farthest};

fn run_a_tick(stage: &mut Stage, tick: u32) {
    stage.root.translation.z += 3.0 * DT;
    stage.pose = stage::running(tick as f32 * DT, (tick as f32 / 15.0).min(1.0));
    stage.tick();
}

#[test]
fn a_dormant_ragdoll_that_was_given_placements_wakes_as_one_that_was_given_poses() {
    for dies in [false, true] {
        let [posed, placed] = [false, true].map(|gives_placements| {
            let mut stage = Stage::new();
            let mut settings = *stage.ragdoll.settings();
            settings.dormant_after = Some(0.1);
            stage.ragdoll.set_settings(settings).unwrap();
            let (skeleton, spine) = (DEF.skeleton(), DEF.skeleton().find("spine_01").unwrap());
            let mut model = sinew_rig::ModelPose::new(skeleton);
            for tick in 0..50u8 {
                let bow = sinew_ragdoll::glam::Quat::from_rotation_x(0.01 * f32::from(tick.min(30)));
                assert!(stage.pose.set_rotation(spine, bow).is_ok() && model.update(skeleton, &stage.pose).is_ok());
                let known: Vec<_> = DEF.map().placements(stage.root, &model).filter(|_| gives_placements).collect();
                if tick == 40 {
                    assert!(stage.ragdoll.is_dormant() && stage.ragdoll.flinch(2, Vec3::Y, Vec3::Z * 20.0).is_ok());
                    dies.then(|| stage.ragdoll.kill());
                }
                assert!(stage.ragdoll.prepare_placed(&stage.world, stage.root, &stage.pose, &known).is_ok());
                assert!(stage.ragdoll.apply(&mut stage.world).is_ok());
                stage.world.step();
                let _ = stage.ragdoll.update(&stage.world);
            }
            stage.ragdoll.pose().clone()
        });
        assert!(posed.iter().zip(placed.iter()).all(|(a, b)| a.abs_diff_eq(b, 5e-3)), "{dies}");
    }
}

#[test]
fn a_dormant_character_costs_no_physics_and_wakes_as_if_it_had_never_slept() {
    let (mut awake, mut dormant) = (Stage::new(), Stage::new());
    dormant.tune(|settings| settings.dormant_after = Some(0.4));
    for tick in 0..120 {
        assert_eq!(dormant.ragdoll.bodies().len(), awake.ragdoll.bodies().len());
        if tick == 60 {
            assert!(dormant.ragdoll.is_dormant() && dormant.world.islands.active_bodies().count() == 0);
            assert!(!physics::is_busy(&dormant.world));
            assert_eq!(dormant.ragdoll.pose(), &dormant.pose);
            for (shown, simulated) in dormant.ragdoll.bodies().iter().zip(awake.ragdoll.bodies()) {
                assert!(shown.world_center().distance(simulated.world_center()) < 0.01);
            }
            [&mut awake, &mut dormant].into_iter().for_each(|stage| _ = stage.hit(BodyPart::Chest, Vec3::X * 50.0));
        }
        [&mut awake, &mut dormant].into_iter().for_each(|stage| run_a_tick(stage, tick));
        assert!(farthest(&awake.shown(), &dormant.shown()) < 0.01, "tick {tick}");
        assert!(tick != 64 || (dormant.error() > 0.03 && !dormant.ragdoll.is_dormant()));
    }
    assert!(dormant.ragdoll.is_dormant() && !physics::is_busy(&dormant.world));
}

#[test]
fn a_character_that_is_kept_awake_goes_dormant_only_afterwards() {
    let mut stage = Stage::new();
    stage.tune(|settings| settings.dormant_after = Some(0.4));
    for _ in 0..60 {
        stage.ragdoll.keep_awake();
        stage.tick();
        assert!(!stage.ragdoll.is_dormant());
    }
    let seconds: f32 = stage.run_until(2.0, |stage| stage.ragdoll.is_dormant()).unwrap();
    assert!((0.35..0.45).contains(&seconds), "{seconds}");
}

#[test]
fn a_character_starts_dormant_only_if_it_would_have_stayed_on_its_animation() {
    let first_tick = |prepare: fn(&mut Stage)| {
        let mut stage = Stage::new();
        stage.tune(|settings| settings.dormant_after = Some(1.0));
        prepare(&mut stage);
        stage.tick();
        assert_eq!(stage.ragdoll.is_dormant(), !physics::is_busy(&stage.world));
        stage.ragdoll.is_dormant()
    };
    assert!(first_tick(|_| {}) && first_tick(|stage| _ = stage.draw_sword()));
    assert!(!first_tick(|stage| _ = stage.hit(BodyPart::Chest, Vec3::X * 20.0)));
    assert!(!first_tick(|stage| _ = stage.ragdoll.set_motors(&[sinew_ragdoll::Motor::LIMP; 16], 0.0)));
    assert!(!first_tick(|stage| _ = stage.ragdoll.set_strength(0.5)));
    assert!(!first_tick(|stage| stage.ragdoll.kill()));
    assert!(!first_tick(|stage| stage.tune(|settings| settings.dormant_after = Some(f32::INFINITY))));
}

/// Each lives for two ticks in a world that it shares with the next; one in 16 is simulated, and the rest lie dormant.
#[test]
fn ten_thousand_spawns_leave_nothing_and_take_no_more_memory_than_the_first_hundreds() {
    let (mut world, pose) = (physics::around(stage::floor()), stage::STANDING.pose());
    let (sword, mut last) = (sinew_ragdoll::Item::rod(Vec3::ZERO, Vec3::Y, 0.02, 1.5), None::<sinew_ragdoll::Ragdoll>);
    let mut spawn = |world: &mut Physics, count: u32| {
        for i in 0..count {
            let root = Transform::from_translation(Vec3::X * (i % 2) as f32 * 4.0);
            let mut ragdoll = DEF.spawn(world, i, root, &pose).unwrap();
            let mut settings = *ragdoll.settings();
            settings.dormant_after = Some(1.0);
            ragdoll.set_settings(settings).unwrap();
            ragdoll.hold(world, "hand_r", &sword).unwrap();
            if i % 16 == 0 {
                ragdoll.knock_down();
            }
            assert!(ragdoll.drive(world, root, &pose).is_ok());
            world.step();
            ragdoll.update(world);
            last.replace(ragdoll).into_iter().for_each(|ragdoll| ragdoll.despawn(world));
        }
        last.take().unwrap().despawn(world);
        world.step();
    };
    spawn(&mut world, 400);
    let grown = allocation_counter::measure(|| spawn(&mut world, 9600)).bytes_current;
    // Some of rapier's lists are at another size when it ends. Keeping 4 bytes of each spawn would be more than this.
    assert!(grown < 32_000, "{grown} bytes");
    assert!(physics::is_bare(&world));
}

#[test]
fn a_thrown_crate_wakes_a_dormant_character() {
    let mut stage = Stage::new();
    stage.tune(|settings| settings.dormant_after = Some(0.0));
    stage.run(0.1);
    assert!(stage.ragdoll.is_dormant());
    add_crate(&mut stage.world, vec3(0.0, 1.3, 5.0), vec3(0.0, 1.0, -20.0), 15.0);
    stage.run(0.6);
    assert!(stage.ragdoll.state().is_down());
}

#[test]
fn despawning_leaves_nothing() {
    let mut stage = Stage::new();
    let mut other = DEF.spawn(&mut stage.world, 1, Transform::from_translation(Vec3::X * 0.5), &stage.pose).unwrap();
    stage.draw_sword();
    stage
        .ragdoll
        .grab_character(
            &mut stage.world,
            body(BodyPart::Hand(Side::Left)),
            &mut other,
            body(BodyPart::Hand(Side::Right)),
        )
        .unwrap();
    stage.ragdoll.kill();
    stage.run(0.3);
    let Stage { mut world, ragdoll, .. } = stage;
    other.despawn(&mut world);
    ragdoll.despawn(&mut world);
    world.step();
    assert!(physics::is_bare(&world));
}

#[test]
fn a_fallen_character_teleports_as_it_lies() {
    let mut stage = Stage::new();
    stage.hit(BodyPart::Chest, Vec3::Z * 220.0);
    stage.run(0.3);
    let (before, by) = (stage.shown(), vec3(30.0, 0.0, -20.0));
    stage.ragdoll.teleport(&mut stage.world, Transform::from_translation(stage.ragdoll.root().translation + by));
    stage.tick();
    assert!(before.iter().zip(stage.shown()).skip(1).all(|(before, now)| now.distance(before + by) < 0.1));
    stage.gets_up = true;
    stage.run(6.0);
    assert!(stage.ragdoll.state() == State::Upright && stage.root.translation.distance(by) < 3.0);
}

#[test]
fn queries_for_controllers_and_scenery_pass_through_a_ragdoll() {
    let mut stage = Stage::new();
    for _ in 0..2 {
        stage.run(0.1);
        let ray = Ray::new(stage.center(BodyPart::Head) + Vec3::Y, Vec3::NEG_Y);
        let height = |filter| ray.origin.y - stage.world.cast_ray(&ray, 9.0, true, filter).unwrap().1;
        assert!(stage.ragdoll.rigid_bodies().is_empty() || height(QueryFilter::new()) > 1.5);
        assert!(
            [groups::CONTROLLER, groups::SCENERY]
                .iter()
                .all(|groups| height(QueryFilter::new().groups(*groups)).abs() < 1e-4)
        );
        stage.ragdoll.kill();
    }
}

/// Goes through every state, dormancy included. Every few ticks it is copied, and both are run on and compared.
fn replays_from(copy: impl Fn(&Stage) -> (Physics, sinew_ragdoll::Ragdoll), every: u32) {
    let script = |stage: &mut Stage, tick: u32| {
        match tick {
            20 => _ = stage.hit(BodyPart::Chest, Vec3::X * 110.0),
            110 => _ = stage.hit(BodyPart::Chest, Vec3::Z * 250.0),
            50 => {
                _ = add_crate(&mut stage.world, stage.root.translation + vec3(0.0, 1.4, 2.0), Vec3::NEG_Z * 12.0, 25.0)
            }
            _ => {}
        }
        stage.tick();
    };
    let mut stage = Stage::new();
    stage.draw_sword();
    stage.gets_up = true;
    stage.tune(|settings| settings.dormant_after = Some(0.1));
    for start in (0..640).step_by(every as usize) {
        let (world, ragdoll) = copy(&stage);
        let mut replay = Stage { world, ragdoll, pose: stage.pose.clone(), events: stage.events.clone(), ..stage };
        for tick in start..start + every {
            script(&mut stage, tick);
            script(&mut replay, tick);
            assert_eq!(
                (stage.ragdoll.pose(), stage.ragdoll.root()),
                (replay.ragdoll.pose(), replay.ragdoll.root()),
                "tick {tick}"
            );
            assert_eq!(
                (stage.ragdoll.bodies(), &stage.events),
                (replay.ragdoll.bodies(), &replay.events),
                "tick {tick}"
            );
        }
    }
    let states = stage.states();
    assert!(
        states.starts_with(&[State::Staggering]) && states.ends_with(&[State::GettingUp, State::Upright]),
        "{states:?}"
    );
}

#[test]
fn a_clone_replays_to_the_bit() {
    replays_from(|stage| (physics::copy(&stage.world), stage.ragdoll.clone()), 8);
}

#[cfg(feature = "serde")]
#[test]
fn a_serialised_snapshot_replays_to_the_bit() {
    replays_from(
        |stage| postcard::from_bytes(&postcard::to_allocvec(&(&stage.world, &stage.ragdoll)).unwrap()).unwrap(),
        16,
    );
}

#[test]
fn a_steady_tick_does_not_allocate() {
    let mut stage = Stage::new();
    stage.tick();
    // The first time through, rapier's other lists grow to their size.
    for round in 0..2 {
        stage.ragdoll.reset(&mut stage.world, stage.root, &stage.pose);
        for tick in 0..240 {
            // A tick is steady if the state stays, and no joint that excuses an overlap comes or goes.
            let before = (stage.ragdoll.state(), stage.world.impulse_joints.len());
            stage::grow_rapiers_lists(&mut stage.world);
            let mut count = allocation_counter::measure(|| {
                if tick % 60 == 10 {
                    stage.hit(BodyPart::Chest, Vec3::Z * [30.0, 100.0, 250.0, 30.0][tick / 60]);
                }
                stage.root.translation += stage.ragdoll.take_root_motion();
                stage.ragdoll.drive(&mut stage.world, stage.root, &stage.pose);
            })
            .count_total;
            stage.world.step();
            count += allocation_counter::measure(|| _ = stage.ragdoll.update(&stage.world)).count_total;
            assert!(
                count == 0 || round == 0 || (stage.ragdoll.state(), stage.world.impulse_joints.len()) != before,
                "{count} at tick {tick}"
            );
        }
    }
}

#[cfg(feature = "traces")]
#[test]
fn hurt_shapes_go_into_a_trace_scene() {
    use sinew_traces::{Motion, Placement, Shape, sweep};
    let stage = Stage::new();
    let ball = Motion::straight(Placement::at(vec3(0.0, 1.7, 2.0)), Placement::at(vec3(0.0, 1.7, -2.0)));
    let struck = stage.ragdoll.hurt_shapes().filter(|shape| {
        let (hurt, placement) = shape.to_traces();
        assert_eq!(
            hurt,
            sinew_traces::Hurt::body(
                0,
                shape.body as u32,
                Shape::capsule(shape.local.a, shape.local.b, shape.local.radius)
            )
        );
        sweep(
            &Shape::sphere(Vec3::ZERO, 0.01),
            &ball,
            &Shape::capsule(shape.local.a, shape.local.b, shape.local.radius),
            &Motion::still(placement),
            DT,
        )
        .unwrap()
        .is_some()
    });
    assert_eq!(struck.map(|shape| shape.part).collect::<Vec<_>>(), [BodyPart::Head]);
}
