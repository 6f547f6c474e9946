//! Bodies that are caught, crushed, collapsed or buried, and what a level may be made of.

use sinew_ragdoll::glam::{Quat, Vec3, vec3};
use sinew_ragdoll::rapier3d::prelude::{ColliderBuilder, Group, InteractionGroups, PhysicsWorld, RigidBodyBuilder};
use sinew_ragdoll::{BodyPart, Event, Motor, Profile, Ragdoll, State, Status, Support};
use sinew_rig::{Side, Transform};

use crate::scenery::{Crowd, add_table, sheet, slope, world_of};
use crate::stage::{self, Angles, DEF, DT, Dice, STANDING, Stage, add_block};

fn is_caught(event: &Event) -> bool {
    matches!(event, Event::Caught { .. })
}

#[test]
fn a_body_that_its_root_leaves_behind_slips_free_and_says_so() {
    type Build = fn(&mut PhysicsWorld);
    let obstacles: [(&str, Build); 5] = [
        ("fence", |world| add_block(world, vec3(0.0, 0.45, 1.0), vec3(5.0, 0.45, 0.03))),
        ("mesh wall", |world| {
            _ = world.insert_collider(sheet(vec3(0.0, 1.5, 1.0), Vec3::X * 5.0, Vec3::Y * 1.5), None)
        }),
        ("thick wall", |world| add_block(world, vec3(0.0, 1.5, 1.5), vec3(5.0, 1.5, 0.5))),
        ("table", |world| add_table(world, Vec3::Z * 1.5, 1.0, 0.5)),
        ("post", |world| add_block(world, vec3(0.0, 1.5, 1.0), vec3(0.1, 1.5, 0.1))),
    ];
    for ((name, build), speed) in obstacles.into_iter().flat_map(|obstacle| [(obstacle, 1.5), (obstacle, 5.0)]) {
        let mut stage = Stage::new();
        build(&mut stage.world);
        let (mut behind, mut fastest) = (0.0f32, 0.0f32);
        while stage.root.translation.z < 4.5 {
            stage.root.translation.z += speed * DT;
            stage.tick();
            behind = behind.max(stage.center(BodyPart::Pelvis).with_y(0.0).distance(stage.root.translation));
            fastest = fastest.max(stage.ragdoll.bodies()[0].linear_velocity.length() - speed);
        }
        stage.run(0.3);
        assert!(
            stage.is_up() && stage.error() < 0.01 && stage.count(is_caught) > 0,
            "{name} at {speed}: {:?}",
            stage.events
        );
        assert!(behind < 0.5 && fastest < 6.0, "{name} at {speed}: {behind} m behind, {fastest} m/s too fast");
    }
}

#[test]
fn an_arm_is_let_off_a_hook_but_stays_against_a_wall() {
    let reaching = Angles { shoulders: [1.57, 0.0], elbows: [0.0; 2], ..STANDING }.pose();
    let mut stage = Stage::of(&DEF, stage::floor(), Transform::IDENTITY, reaching.clone());
    add_block(&mut stage.world, vec3(0.5, 1.5, 0.4), vec3(0.03, 1.5, 0.03));
    for _ in 0..120 {
        stage.root.translation.x += 0.5 * DT;
        stage.tick();
    }
    assert!(stage.count(is_caught) > 0 && stage.error() < 0.01, "{:?}", stage.events);

    let mut stage = Stage::of(&DEF, stage::floor(), Transform::IDENTITY, reaching);
    stage.world.insert_collider(sheet(vec3(0.0, 1.5, 1.0), Vec3::X * 5.0, Vec3::Y * 1.5), None);
    for tick in 0..120 {
        stage.root.translation.z += if tick < 60 { 0.55 * DT } else { 0.0 };
        stage.tick();
        assert!(stage.center(BodyPart::Hand(Side::Left)).z < 1.0, "tick {tick}: {:?}", stage.events);
    }
}

#[test]
fn a_press_puts_it_down_and_it_gets_up_once_that_has_lifted() {
    for (speed, dormant) in [(0.3, false), (1.5, false), (1.5, true)] {
        let mut stage = Stage::new();
        stage.tune(|settings| settings.dormant_after = dormant.then_some(0.1));
        stage.gets_up = true;
        let body = RigidBodyBuilder::kinematic_velocity_based().translation(Vec3::Y * 2.6).linvel(Vec3::NEG_Y * speed);
        let (press, _) = stage.world.insert(body, ColliderBuilder::cuboid(8.0, 0.5, 8.0));
        stage.run_until(10.0, |stage| {
            assert!(!stage.is_up() || stage.center(BodyPart::Head).y > 1.2, "{speed}: {:?}", stage.events);
            stage.world.bodies[press].translation().y <= 0.9
        });
        stage.world.bodies[press].set_linvel(Vec3::ZERO, true);
        stage.run(5.0);
        let told = stage.count(|event| matches!(event, Event::Crushed { .. } | Event::Impact { .. }));
        assert!(stage.ragdoll.has_no_room() && told > 0, "{speed}: {:?}", stage.events);
        assert_eq!(stage.count(|event| *event == Event::NoRoom), 1);
        stage.world.remove_body(press);
        assert!(stage.run_until(5.0, Stage::is_up).is_some(), "{speed}: {:?}", stage.events);
    }
}

#[test]
fn a_piston_that_pins_it_to_a_wall_puts_it_down() {
    let mut stage = Stage::new();
    let piston =
        RigidBodyBuilder::kinematic_velocity_based().translation(vec3(0.0, 1.4, 0.7)).linvel(Vec3::NEG_Z * 0.7);
    stage.world.insert(piston, ColliderBuilder::cuboid(0.5, 0.3, 0.3));
    for _ in 0..120 {
        // The controller is against something, so the root goes nowhere.
        stage.ragdoll.take_root_motion();
        stage.tick();
    }
    assert!(stage.ragdoll.state().is_down(), "{:?}", stage.events);
}

#[test]
fn a_body_that_nothing_holds_up_is_down() {
    let cases: [fn(&mut Ragdoll) -> Status; 3] = [
        |ragdoll| ragdoll.set_strength(0.0),
        |ragdoll| ragdoll.set_motors(&[Motor::LIMP; 16], 0.2),
        |ragdoll| ragdoll.set_motors(&[Motor::muscles(3.0, 1.0); 16], 0.0),
    ];
    for weaken in cases {
        let mut stage = Stage::new();
        assert_eq!(weaken(&mut stage.ragdoll), Status::Ok);
        assert_eq!(stage.run_until(4.0, |stage| stage.is_up() && stage.center(BodyPart::Head).y < 0.4), None);
        assert!(stage.events.contains(&Event::Collapsed) && stage.ragdoll.state().is_down());
    }
    let mut stage = Stage::new();
    assert_eq!(stage.ragdoll.set_strength(0.5), Status::Ok);
    stage.run(2.0);
    assert_eq!(stage.events, []);
}

#[test]
fn no_limb_or_sword_stays_under_a_thin_slope() {
    let normal = Quat::from_rotation_x(-30f32.to_radians()) * Vec3::Y;
    for seed in 0..24 {
        let mut dice = Dice::new(seed);
        let root = Transform::from_rotation(Quat::from_rotation_y(dice.between(0.0, std::f32::consts::TAU)));
        let mut stage = Stage::of(
            &DEF,
            world_of([slope(30.0)]),
            root,
            stage::running(dice.between(0.0, 1.0), dice.between(0.0, 0.7)),
        );
        stage.draw_sword();
        stage.run(0.1);
        if seed % 2 == 1 {
            stage.gets_up = true;
            stage.ragdoll.knock_down();
            stage.run_until(12.0, |stage| stage.ragdoll.state() == State::GettingUp).unwrap();
            stage.run(dice.between(0.2, 2.0));
        }
        stage.ragdoll.kill();
        stage.run(3.0);
        let ends = stage.ragdoll.hurt_shapes().flat_map(|shape| [shape.world().a, shape.world().b]);
        let grip = stage::MODEL.skeleton.socket("grip_r").unwrap();
        let sword = stage.ragdoll.root()
            * stage.ragdoll.pose().model_transform(&stage::MODEL.skeleton, grip.joint)
            * grip.offset;
        let lowest = ends.chain([sword.transform_point(Vec3::Y)]).map(|end| end.dot(normal)).fold(f32::MAX, f32::min);
        assert!(lowest > -0.005, "seed {seed}: {lowest}");
    }
}

#[test]
fn an_arm_that_was_through_a_thin_wall_comes_back_when_it_falls() {
    let reaching = Angles { shoulders: [1.57; 2], elbows: [0.0; 2], ..STANDING }.pose();
    let mut stage = Stage::of(&DEF, stage::floor(), Transform::IDENTITY, reaching);
    stage.world.insert_collider(sheet(vec3(0.0, 1.5, 0.3), Vec3::X * 5.0, Vec3::Y * 1.5), None);
    stage.tune(|settings| settings.dormant_after = Some(0.0));
    stage.run(0.1);
    stage.ragdoll.kill();
    stage.run(3.0);
    assert!(stage.ragdoll.hurt_shapes().all(|shape| shape.world().a.z.max(shape.world().b.z) < 0.3));
}

#[test]
fn a_floor_that_lists_only_the_games_own_groups_still_carries_it() {
    let own = InteractionGroups::all().with_memberships(Group::GROUP_1).with_filter(Group::GROUP_2);
    for (collides_with, carried) in [(u32::MAX, true), (!Group::GROUP_1.bits(), false)] {
        let floor = ColliderBuilder::cuboid(9.0, 1.0, 9.0).translation(Vec3::NEG_Y).collision_groups(own);
        let mut stage = Stage::of(&DEF, world_of([floor]), Transform::IDENTITY, STANDING.pose());
        stage.tune(|settings| settings.collides_with = collides_with);
        stage.ragdoll.kill();
        stage.run(2.0);
        assert_eq!(stage.ragdoll.hurt_shapes().all(|shape| shape.world().center().y > 0.0), carried);
    }
}

#[test]
fn standing_characters_are_solid_to_each_other() {
    let meet = |solid: bool, dormant: [bool; 2]| {
        let facing = Transform::new(vec3(0.03, 0.0, 1.0), Quat::from_rotation_y(std::f32::consts::PI));
        let mut crowd = Crowd::new(stage::floor(), vec![Transform::IDENTITY, facing]);
        for (i, ragdoll) in crowd.ragdolls.iter_mut().enumerate() {
            let mut settings = *ragdoll.settings();
            (settings.standing_collide, settings.dormant_after) = (solid, dormant[i].then_some(0.1));
            ragdoll.set_settings(settings).unwrap();
        }
        let mut deepest = 0.0f32;
        for _ in 0..120 {
            crowd.roots[0].translation.z += 0.8 * DT;
            crowd.tick();
            let chest =
                |i: usize| crowd.ragdolls[i].hurt_shapes().find(|shape| shape.part == BodyPart::Chest).unwrap().world();
            deepest = deepest.max(-chest(0).gap(chest(1)));
        }
        assert!(crowd.ragdolls.iter().all(|ragdoll| !ragdoll.state().is_down()));
        (deepest, crowd.roots[1].translation.distance(facing.translation))
    };
    for dormant in [[false, false], [false, true], [true, false], [true, true]] {
        let (deepest, shoved) = meet(true, dormant);
        assert!(deepest < 0.05 && shoved > 0.3, "{dormant:?}: {deepest} {shoved}");
    }
    assert!(meet(false, [false; 2]).0 > 0.15);
}

/// Two with their arms out pass each other, at a distance at which only arms meet, or an arm and a chest.
#[test]
fn the_limbs_of_standing_characters_are_solid_too() {
    let pass =
        |aside: f32, solid: bool| {
            let other = Transform::new(vec3(aside, 0.0, 1.0), Quat::from_rotation_y(std::f32::consts::PI));
            let mut crowd = Crowd::new(stage::floor(), vec![Transform::IDENTITY, other]);
            crowd.pose = sinew_rig::Pose::new(DEF.skeleton());
            for ragdoll in &mut crowd.ragdolls {
                let mut settings = *ragdoll.settings();
                settings.standing_collide = solid;
                ragdoll.set_settings(settings).unwrap();
                assert!(ragdoll.reset(&mut crowd.world, crowd.roots[ragdoll.owner() as usize], &crowd.pose).is_ok());
            }
            let mut deepest = 0.0f32;
            for _ in 0..300 {
                crowd.roots[0].translation.z += 0.8 * DT;
                crowd.tick();
                for (a, b) in crowd.ragdolls[0].bodies().iter().zip(DEF.bodies()).flat_map(|own| {
                    crowd.ragdolls[1].bodies().iter().zip(DEF.bodies()).map(move |theirs| (own, theirs))
                }) {
                    deepest = deepest.max(-a.1.shape.placed(a.0.placement).gap(b.1.shape.placed(b.0.placement)));
                }
            }
            // Nobody is felled by it, or left hooked on the other.
            assert!(crowd.ragdolls.iter().all(|ragdoll| ragdoll.state() == State::Upright), "{aside}");
            assert!(crowd.roots[0].translation.z > crowd.roots[1].translation.z + 1.0, "{aside}");
            deepest
        };
    for aside in [0.6, 0.9, 1.2] {
        let [solid, ghostly] = [true, false].map(|solid| pass(aside, solid));
        assert!(solid < 0.03 && ghostly > 0.05, "{aside}: {solid} {ghostly}");
    }
}

#[test]
fn two_who_are_pressed_together_do_not_shake() {
    let facing = Transform::new(Vec3::Z * 0.5, Quat::from_rotation_y(std::f32::consts::PI));
    let mut crowd = Crowd::new(stage::floor(), vec![Transform::IDENTITY, facing]);
    for tick in 0..240 {
        crowd.roots = vec![Transform::from_translation(Vec3::Z * (0.005 * tick as f32).min(0.3)), facing];
        crowd.ragdolls.iter_mut().for_each(|ragdoll| _ = ragdoll.take_root_motion());
        let before = crowd.ragdolls[0].bodies().to_vec();
        crowd.tick();
        let moved = before
            .iter()
            .zip(crowd.ragdolls[0].bodies())
            .map(|(a, b)| a.placement.position.distance(b.placement.position));
        let moved = moved.fold(0.0, f32::max) / DT;
        assert!(tick < 180 || moved < 0.05, "tick {tick}: {moved} m/s");
    }
}

#[test]
fn motors_and_dormancy_are_honoured_under_every_support() {
    for support in [Support::Puppet, Support::Balloon, Support::Stepping] {
        let raised = Angles { shoulders: [1.57, 0.0], ..STANDING }.pose();
        let mut stage = Stage::of(&DEF, stage::floor(), Transform::IDENTITY, raised);
        stage.tune(|settings| (settings.support, settings.dormant_after) = (support, Some(0.5)));
        assert!(stage.run_until(4.0, |stage| stage.ragdoll.is_dormant()).is_some(), "{support:?}");
        stage.root.translation.x += 0.02;
        stage.tick();
        assert!(!stage.ragdoll.is_dormant() && stage.center(BodyPart::Hand(Side::Left)).y > 1.3);

        stage.tune(|settings| settings.dormant_after = None);
        let dead_arm = Profile::new("dead arm", Motor::STIFF).with_below("upperarm_l", Motor::LIMP);
        assert_eq!(stage.ragdoll.set_motors(&DEF.motors(&dead_arm).unwrap(), 0.1), Status::Ok);
        assert!(
            stage.run_until(1.5, |stage| stage.center(BodyPart::Hand(Side::Left)).y < 0.95).is_some() && stage.is_up()
        );
    }
}

#[test]
fn an_update_with_no_drive_says_so() {
    let mut stage = Stage::new();
    stage.tick();
    stage.world.step();
    assert_eq!(
        (stage.ragdoll.update(&stage.world).collect::<Vec<_>>(), stage.events),
        (vec![Event::NotDriven], vec![])
    );
}

#[test]
fn despawning_and_spawning_in_one_tick_leaks_nothing() {
    let mut stage = Stage::new();
    let respawn = |stage: &mut Stage, count: u32| {
        for _ in 0..count {
            // The spare one only holds the place, while the old one goes and then the new one comes.
            let spare = stage.ragdoll.clone();
            std::mem::replace(&mut stage.ragdoll, spare).despawn(&mut stage.world);
            stage.ragdoll = DEF.spawn(&mut stage.world, 0, stage.root, &stage.pose).unwrap();
            stage.draw_sword();
            stage.ragdoll.kill();
            stage.tick();
            stage.events.clear();
        }
    };
    respawn(&mut stage, 100);
    let grown = allocation_counter::measure(|| respawn(&mut stage, 600)).bytes_current;
    assert!(grown < 8_000, "{grown} bytes");
}
