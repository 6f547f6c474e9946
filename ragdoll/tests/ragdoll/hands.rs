//! Items and grips.

use std::f32::consts::TAU;

use sinew_ragdoll::glam::{Quat, Vec3, vec3};
use sinew_ragdoll::rapier3d::prelude::PhysicsWorld;
use sinew_ragdoll::{BodyPart, Item, Ragdoll};
use sinew_rig::{Side, Transform};

use crate::figures::Variant;
use crate::physics::{self, Physics};
use crate::stage::{self, Angles, DEF, DT, MODEL, STANDING, Stage, add_crate, body};

const LEFT: BodyPart = BodyPart::Hand(Side::Left);
const RIGHT: BodyPart = BodyPart::Hand(Side::Right);

fn mass(stage: &Stage) -> f32 {
    stage.ragdoll.bodies().iter().map(|body| body.mass).sum()
}

/// The lowest of some points of an item that is held at a socket.
fn item_bottom(stage: &Stage, socket: &str, points: impl IntoIterator<Item = Vec3>) -> f32 {
    let socket = MODEL.skeleton.socket(socket).unwrap();
    let item =
        stage.ragdoll.root() * stage.ragdoll.pose().model_transform(&MODEL.skeleton, socket.joint) * socket.offset;
    points.into_iter().map(|point| item.transform_point(point).y).fold(f32::MAX, f32::min)
}

#[test]
fn a_dormant_character_picks_up_drops_and_is_grabbed() {
    let mut stage: Stage = Stage::new();
    stage.tune(|settings| settings.dormant_after = Some(0.1));
    let bare: f32 = mass(&stage);
    let weighs = |stage: &mut Stage, more: f32| {
        for _ in 0..2 {
            assert!(stage.ragdoll.flinch(1, Vec3::Y, Vec3::Z).is_ok());
            stage.run(0.1);
            assert!((mass(stage) - bare - more).abs() < 1e-3 && stage.error() < 0.02, "{}", mass(stage) - bare);
            assert!(stage.run_until(2.0, |stage| stage.ragdoll.is_dormant()).is_some());
        }
    };
    weighs(&mut stage, 0.0);
    let rod = stage.ragdoll.hold(&mut stage.world, "hand_r", &Item::rod(Vec3::ZERO, Vec3::Y, 0.02, 2.0)).unwrap();
    weighs(&mut stage, 2.0);
    assert!(stage.ragdoll.let_go(&mut stage.world, rod));
    weighs(&mut stage, 0.0);

    let mut other: Ragdoll = DEF.spawn(&mut stage.world, 1, Transform::from_translation(Vec3::X), &stage.pose).unwrap();
    other.grab_character(&mut stage.world, body(RIGHT), &mut stage.ragdoll, body(LEFT)).unwrap();
    stage.tick();
    assert!(!stage.ragdoll.is_dormant() && other.is_grabbing(body(RIGHT)));
}

#[test]
fn items_add_mass_until_they_are_let_go() {
    let mut stage = Stage::new();
    let sword = stage.draw_sword();
    stage.run(0.2);
    assert!((mass(&stage) - 76.5).abs() < 1e-3 && stage.error() < 1e-3);
    assert!(stage.ragdoll.let_go(&mut stage.world, sword) && !stage.ragdoll.let_go(&mut stage.world, sword));
    stage.tick();
    assert!(
        (mass(&stage) - 75.0).abs() < 1e-3 && stage.world.colliders.len() == stage.ragdoll.rigid_bodies().len() + 1
    );
}

#[test]
fn an_item_lies_at_its_socket_whatever_the_armature_scale() {
    let model = Variant { armature: 0.01, axes: Some(2), ..Variant::default() }.build();
    let def = sinew_ragdoll::RagdollDef::from_model(&model, 75.0).unwrap();
    let mut stage = Stage::of(&def, stage::floor(), Transform::IDENTITY, sinew_rig::Pose::new(&model.skeleton));
    let (finger, offset) = (model.skeleton.find("middle_01_r").unwrap(), Transform::from_translation(Vec3::X * 5.0));
    stage
        .ragdoll
        .hold(&mut stage.world, finger, &Item::rod(Vec3::ZERO, Vec3::Y, 0.02, 1.0).with_offset(offset))
        .unwrap();
    stage.tick();
    let (hand, bare) = (stage.ragdoll.bodies()[body(RIGHT)], &def.bodies()[body(RIGHT)]);
    let item = hand.placement * (hand.local_center * hand.mass - bare.shape.center() * bare.mass);
    let expected = model.skeleton.rest_model().transform(finger) * offset;
    assert!(item.abs_diff_eq(expected.translation + expected.rotation * Vec3::Y * 0.5, 1e-3));
}

#[test]
fn items_pass_through_things_while_standing_and_rest_on_the_floor_when_down() {
    let mut stage = Stage::new();
    stage.world.gravity = Vec3::ZERO;
    stage.draw_sword();
    let palm = stage.center(RIGHT);
    let on_the_blade = add_crate(&mut stage.world, palm + vec3(0.0, 0.2, 0.7), Vec3::ZERO, 1.0);
    stage.run(0.3);
    assert_eq!(stage.world.bodies[on_the_blade].linvel(), Vec3::ZERO);

    for way in [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X] {
        let mut stage = Stage::new();
        stage.draw_sword();
        let strap = MODEL.skeleton.socket("shield_l").unwrap();
        stage
            .ragdoll
            .hold(&mut stage.world, strap.joint, &Item::disc(0.3, 0.03, 3.0).with_offset(strap.offset))
            .unwrap();
        stage.hit(BodyPart::Chest, way * 250.0);
        stage.run_until(6.0, |stage| stage.ragdoll.ready_to_get_up().is_some()).unwrap();
        let rim =
            (0..32).map(|i| Quat::from_rotation_z(i as f32 * TAU / 16.0) * vec3(0.3, 0.0, [0.015, -0.015][i / 16]));
        let (blade, shield) =
            (item_bottom(&stage, "grip_r", [Vec3::ZERO, Vec3::Y]) - 0.02, item_bottom(&stage, "shield_l", rim));
        assert!(blade > -0.01 && shield > -0.01, "{blade} {shield}");
        stage.gets_up = true;
        stage.run(3.0);
        assert!(stage.error() < 0.01);
    }
}

/// rapier's swept test stops a hand that holds something long by itself, which tears the wrist open and makes it shake.
#[test]
fn armed_hands_neither_tear_nor_shake_in_a_fall() {
    for seed in 0..12 {
        let mut dice = stage::Dice::new(seed);
        let guard =
            Angles { shoulders: [0.7, dice.between(0.0, 1.5)], elbows: [1.4, dice.between(0.3, 1.5)], ..STANDING };
        let mut stage = Stage::of(&DEF, stage::floor(), Transform::IDENTITY, guard.pose());
        stage.draw_sword();
        let strap = MODEL.skeleton.socket("shield_l").unwrap();
        stage
            .ragdoll
            .hold(&mut stage.world, strap.joint, &Item::disc(0.3, 0.03, 2.0).with_offset(strap.offset))
            .unwrap();
        stage.hit(BodyPart::Chest, dice.heading() * dice.between(210.0, 400.0));
        stage.run(2.0 * DT);
        let mut history = Vec::new();
        for _ in 0..150 {
            stage.tick();
            assert!(stage.ragdoll.joint_gap() < 0.08, "{seed}: {}", stage.ragdoll.joint_gap());
            history.push([LEFT, RIGHT].map(|hand| stage.ragdoll.bodies()[body(hand)].linear_velocity));
        }
        // A landing is one jolt. Shaking is a jolt that the next tick takes back.
        for (ticks, hand) in history.windows(3).flat_map(|ticks| [(ticks, 0), (ticks, 1)]) {
            let (first, second) = (ticks[1][hand] - ticks[0][hand], ticks[2][hand] - ticks[1][hand]);
            assert!(first.dot(second) > 0.0 || first.length().min(second.length()) < 5.0, "{seed}: {first} {second}");
        }
    }
}

#[test]
fn a_grabbed_object_is_carried_until_it_is_released_or_removed() {
    for removed in [false, true] {
        let mut stage =
            Stage::of(&DEF, stage::floor(), Transform::IDENTITY, Angles { elbows: [1.5; 2], ..STANDING }.pose());
        let palm = stage.center(RIGHT);
        let load = add_crate(&mut stage.world, palm - Vec3::Y * 0.26, Vec3::ZERO, 3.0);
        stage.ragdoll.grab(&mut stage.world, body(RIGHT), load, palm).unwrap();
        for _ in 0..90 {
            stage.root.translation.z += DT;
            stage.tick();
        }
        assert!(
            stage.world.bodies[load].translation().distance(stage.center(RIGHT)) < 0.28 && stage.center(RIGHT).z > 1.6
        );
        if removed {
            stage.world.remove_body(load);
        } else {
            assert!(stage.ragdoll.release(&mut stage.world, body(RIGHT)));
        }
        stage.run(1.0);
        assert!(!stage.ragdoll.is_grabbing(body(RIGHT)) && stage.error() < 0.005);
        assert!(removed || stage.world.bodies[load].translation().y < 0.3);
    }
}

#[test]
fn a_limp_body_hangs_from_a_moving_grip() {
    assert!(stage::hanging_gap(3.0) < 0.006);
}

#[test]
fn a_limp_body_hangs_from_another_characters_hand() {
    let mut world = physics::around(PhysicsWorld::new());
    let (reaching, hanging) =
        (Angles { shoulders: [0.0, 0.9], ..STANDING }.pose(), Angles { shoulders: [3.0, 0.0], ..STANDING }.pose());
    let mut holder = DEF.spawn(&mut world, 0, Transform::IDENTITY, &reaching).unwrap();
    holder.set_motors(&[sinew_ragdoll::Motor::ANIMATED; 16], 0.0);
    let palm = |ragdoll: &Ragdoll, part| ragdoll.hurt_shapes().nth(body(part)).unwrap().world().center();
    let mut held = DEF.spawn(&mut world, 1, Transform::IDENTITY, &hanging).unwrap();
    held.teleport(&mut world, Transform::from_translation(palm(&holder, RIGHT) - palm(&held, LEFT)));
    holder.grab_character(&mut world, body(RIGHT), &mut held, body(LEFT)).unwrap();
    held.kill();
    let tick = |world: &mut Physics, holder: &mut Ragdoll, held: &mut Ragdoll| {
        holder.drive(world, Transform::IDENTITY, &reaching);
        held.drive(world, Transform::IDENTITY, &hanging);
        world.step();
        holder.update(world);
        held.update(world);
    };
    (0..180).for_each(|_| tick(&mut world, &mut holder, &mut held));
    assert!(palm(&holder, RIGHT).distance(palm(&held, LEFT)) < 0.02);
    assert!(held.joint_gap() < 0.006, "{}", held.joint_gap());

    // A teleport of the one who is held ends the grip, and does not drag the holder along.
    held.teleport(&mut world, Transform::from_translation(Vec3::X * 50.0));
    tick(&mut world, &mut holder, &mut held);
    assert!(!holder.is_grabbing(body(RIGHT)) && palm(&held, LEFT).x > 48.0);
}

#[test]
fn a_standing_character_drags_a_fallen_one() {
    let mut stage = Stage::new();
    let mut other =
        DEF.spawn(&mut stage.world, 1, Transform::from_translation(vec3(-0.6, 0.0, -0.1)), &stage.pose).unwrap();
    stage.ragdoll.grab_character(&mut stage.world, body(RIGHT), &mut other, body(LEFT)).unwrap();
    other.kill();
    for tick in 0..300 {
        stage.root.translation.z += if tick > 60 { DT } else { 0.0 };
        other.drive(&mut stage.world, Transform::IDENTITY, &stage.pose);
        stage.tick();
        other.update(&stage.world);
    }
    assert!(other.root().translation.z > 2.0 && !stage.ragdoll.state().is_down(), "{}", other.root().translation);
    assert!(other.joint_gap() < 0.01 && stage.ragdoll.joint_gap() < 0.01);
}
