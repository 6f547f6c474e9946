//! What can only happen to bodies that are rapier's own: the game can reach in and break them.

use sinew_ragdoll::glam::Vec3;
use sinew_ragdoll::rapier3d::prelude::{ActiveHooks, ColliderBuilder, ContactModificationContext, PhysicsHooks};
use sinew_ragdoll::{BodyPart, Event, Status};
use sinew_rig::{Side, Transform};

use crate::bad_input::in_every_state;
use crate::scenery::{lying, world_of};
use crate::stage::{self, DEF, MODEL, STANDING, Stage, body};

#[test]
fn a_ragdoll_that_loses_a_piece_goes_limp_and_can_still_be_despawned() {
    for piece in 0..3 {
        for mut stage in in_every_state() {
            let handle = stage.ragdoll.rigid_bodies()[[0, 5, 11][piece]];
            match piece {
                0 => _ = stage.world.remove_body(handle),
                1 => _ = stage.world.remove_collider(stage.world.bodies[handle].colliders()[0]),
                // A dormant one has no joints in the world.
                _ if stage.ragdoll.is_dormant() => continue,
                _ => {
                    let joint = stage.world.impulse_joints_with(handle).next().unwrap().2;
                    stage.world.remove_impulse_joint(joint);
                }
            }
            assert_eq!(stage.tick(), Status::LostBody);
            assert_eq!(stage.run_until(0.5, |stage| !stage.is_finite()), None);
            assert!(stage.ragdoll.is_dead() && stage.ragdoll.state().is_down());
            stage.ragdoll.despawn(&mut stage.world);
            assert_eq!((stage.world.bodies.len(), stage.world.impulse_joints.len()), (0, 0));
        }
    }
}

#[test]
fn a_nan_written_into_a_body_does_not_spread() {
    let mut stage = Stage::new();
    stage.tick();
    stage.world.bodies[stage.ragdoll.rigid_bodies()[4]].set_linvel(Vec3::NAN, true);
    assert_eq!(stage.tick(), Status::LostBody);
    stage.run(0.5);
    assert!(stage.is_finite());
    // It can be put back together.
    assert_eq!(stage.ragdoll.reset(&mut stage.world, stage.root, &stage.pose), Status::Ok);
    stage.run(0.2);
    assert!(stage.error() < 0.005 && stage.ragdoll.joint_gap() < 0.005);
}

#[test]
fn shown_pose_keeps_its_lengths_however_the_joints_open() {
    let mut stage = Stage::new();
    stage.ragdoll.kill();
    stage.tick();
    let hand = &mut stage.world.bodies[stage.ragdoll.rigid_bodies()[body(BodyPart::Hand(Side::Left))]];
    hand.set_translation(hand.translation() + Vec3::X * 2.0, true);
    stage.tick();
    assert!(stage.ragdoll.joint_gap() > 0.02, "{}", stage.ragdoll.joint_gap());
    let (shown, rest) = (stage.shown(), stage::joint_positions(&DEF, Transform::IDENTITY, &STANDING.pose()));
    for joint in MODEL.skeleton.joints().skip(2) {
        let (i, parent) = (joint.index(), MODEL.skeleton.parent(joint).unwrap().index());
        assert!((shown[i].distance(shown[parent]) - rest[i].distance(rest[parent])).abs() < 1e-5);
    }
}

#[test]
fn a_body_on_a_conveyor_is_at_rest() {
    struct Belt;
    impl PhysicsHooks for Belt {
        fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
            let sign = if context.colliders[context.collider1].parent().is_none() { 1.0 } else { -1.0 };
            context
                .rigid_mut()
                .unwrap()
                .solver_contacts
                .iter_mut()
                .for_each(|contact| contact.tangent_velocity = Vec3::X * 2.0 * sign);
        }
    }
    let belt = ColliderBuilder::cuboid(50.0, 1.0, 5.0)
        .translation(Vec3::NEG_Y)
        .active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS);
    let mut stage = lying(world_of([belt]), Vec3::ZERO, 0.0, true);
    for _ in 0..180 {
        assert!(stage.ragdoll.drive(&mut stage.world, stage.root, &stage.pose).is_ok());
        stage.world.step_with_events(&Belt, &());
        stage.events.extend(stage.ragdoll.update(&stage.world));
    }
    assert!(
        stage.top_speed() > 1.9 && stage.count(|event| matches!(event, Event::ReadyToGetUp(_))) == 1,
        "{:?}",
        stage.events
    );
}

/// A floor that came after the ragdoll was the second shape of each pair, and rapier then works in the limb's frame,
/// where the floor's far corners have lost their digits. False contacts threw bodies up at over 4 m/s.
#[test]
fn a_huge_floor_that_is_inserted_last_throws_no_falling_body() {
    let rebound = |seed: u32| {
        let mut dice = stage::Dice::new(seed);
        let mut stage = Stage::of(&DEF, world_of([]), Transform::IDENTITY, STANDING.pose());
        let sword = stage.draw_sword();
        stage::add_block(&mut stage.world, Vec3::NEG_Y, Vec3::new(2000.0, 1.0, 2000.0));
        stage.run(0.05);
        assert!(stage.ragdoll.let_go(&mut stage.world, sword) && stage.world.colliders.len() == 17);
        stage.hit(BodyPart::Chest, dice.heading() * dice.between(200.0, 400.0));
        stage.run(0.35);
        let rise = |_| {
            let before = stage.ragdoll.center_of_mass().y;
            stage.tick();
            (stage.ragdoll.center_of_mass().y - before) / stage.dt()
        };
        (0..130).map(rise).fold(0.0, f32::max)
    };
    // On a floor of 10 m the fastest of these falls rebounds at 1.15 m/s.
    let fastest = (0..40).map(rebound).fold(0.0, f32::max);
    assert!(fastest < 1.4, "{fastest}");
}
