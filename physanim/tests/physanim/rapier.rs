//! The rapier adapter.

use sinew_physanim::glam::{Quat, Vec3};
use sinew_physanim::rapier3d::prelude::*;
use sinew_physanim::{Motor, Placement, RapierDrive, Status};

use crate::support::DT;

/// Two rods, end to end along X.
fn arm() -> (PhysicsWorld, RapierDrive) {
    let mut world = PhysicsWorld::new();
    let [upper, lower] = [0.0, 0.4].map(|x| {
        let rod = ColliderBuilder::capsule_from_endpoints(Vec3::X * 0.05, Vec3::X * 0.35, 0.05).mass(2.0);
        world.insert(RigidBodyBuilder::dynamic().translation(Vec3::X * x).gyroscopic_forces_enabled(false), rod).0
    });
    world.insert_impulse_joint(
        upper,
        lower,
        SphericalJointBuilder::new().local_anchor1(Vec3::X * 0.4).contacts_enabled(false),
    );
    (world, RapierDrive::new([(upper, None), (lower, Some(0))]).unwrap())
}

/// Whirling about Y while the elbow bends. Taken from a matrix, the quaternions change sign along the way.
fn targets(time: f32) -> [Placement; 2] {
    let turn = Quat::from_mat3(&sinew_physanim::glam::Mat3::from_rotation_y(3.0 * time));
    let upper = Placement::new(Vec3::ZERO, turn);
    [upper, upper * Placement::new(Vec3::X * 0.4, Quat::from_rotation_z(0.5 * (1.0 - time.cos())))]
}

#[test]
fn pins_and_muscles_on_a_kinematic_base_follow_a_moving_pose() {
    for (motors, within) in [([Motor::STIFF; 2], 0.002), ([Motor::ANIMATED, Motor::muscles(15.0, 1.0)], 0.03)] {
        let (mut world, mut drive) = arm();
        drive.drive_mut().set_motors(&motors, 0.0);
        for tick in 0..300 {
            let targets = targets(tick as f32 * DT);
            assert_eq!(drive.step(&mut world, &targets), Status::Ok);
            world.step();
            drive.read(&world);
            let off = (drive.bodies()[1].placement * (Vec3::X * 0.4)).distance(targets[1] * (Vec3::X * 0.4));
            assert!(tick < 30 || off < within, "tick {tick}: {off}");
        }
        assert_eq!(world.bodies[drive.handles()[0]].is_kinematic(), !motors[0].simulated);
    }
}

#[test]
fn when_a_body_is_removed_the_others_are_let_go() {
    let (mut world, mut drive) = arm();
    drive.step(&mut world, &targets(0.1));
    world.step();
    world.remove_body(drive.handles()[0]);
    assert_eq!(drive.step(&mut world, &targets(0.2)), Status::LostBody);
    let lower = &world.bodies[drive.handles()[1]];
    assert_eq!((lower.user_force(), lower.gravity_scale()), (Vec3::ZERO, 1.0));
}

#[test]
fn bad_targets_and_steps_leave_the_world_finite() {
    for motor in [Motor::STIFF, Motor::ANIMATED] {
        let (mut world, mut drive) = arm();
        drive.drive_mut().set_motors(&[motor; 2], 0.0);
        for bad in [f32::NAN, f32::INFINITY, 1e30] {
            world.integration_parameters.dt = bad;
            assert_eq!(drive.step(&mut world, &targets(0.0)), Status::BadTime);
            world.integration_parameters.dt = DT;
            for target in [Placement::at(Vec3::splat(bad)), Placement::new(Vec3::X, Quat::from_array([0.0; 4]))] {
                assert_eq!(drive.step(&mut world, &[target; 2]), Status::BadNumber);
                world.step();
                assert_eq!(drive.read(&world), Status::Ok);
            }
        }
        assert!(drive.bodies()[1].placement.position.distance(Vec3::X * 0.4) < 0.01);
    }
}
