//! An arm of two rapier bodies follows a wave, goes loose, and then limp. It leaves out joint limits.

use sinew_physanim::glam::{Quat, Vec3};
use sinew_physanim::rapier3d::prelude::*;
use sinew_physanim::{Error, Motor, Placement, RapierDrive};

fn main() -> Result<(), Error> {
    let mut world = PhysicsWorld::new();
    let elbow = Vec3::X * 0.3;
    let [upper, lower] = [Vec3::ZERO, elbow].map(|joint| {
        let bone = ColliderBuilder::capsule_from_endpoints(Vec3::ZERO, elbow, 0.04).mass(2.0);
        world.insert(RigidBodyBuilder::dynamic().translation(joint), bone).0
    });
    world.insert_impulse_joint(upper, lower, SphericalJointBuilder::new().local_anchor1(elbow).contacts_enabled(false));
    let mut arm = RapierDrive::new([(upper, None), (lower, Some(0))])?;

    let mut time = 0.0f32;
    for (name, forearm) in [("stiff", Motor::STIFF), ("loose muscle", Motor::muscles(2.0, 0.5)), ("limp", Motor::LIMP)]
    {
        assert!(arm.drive_mut().set_motors(&[Motor::STIFF, forearm], 0.3).is_ok());
        let mut worst = 0.0f32;
        for _ in 0..120 {
            let wave = Placement::new(elbow, Quat::from_rotation_z(0.8 * (1.0 - (6.0 * time).cos())));
            assert!(arm.step(&mut world, &[Placement::IDENTITY, wave]).is_ok());
            world.step();
            assert!(arm.read(&world).is_ok());
            worst = worst.max((arm.bodies()[1].placement * elbow).distance(wave * elbow));
            time += world.integration_parameters.dt;
        }
        println!("{name}: the hand strays up to {:.1} cm", worst * 100.0);
    }
    Ok(())
}
