//! A limp character hangs by one hand from a moving hook, is copied, and is dropped in both copies to the same bits.

use sinew_ragdoll::glam::Vec3;
use sinew_ragdoll::rapier3d::prelude::{PhysicsWorld, RigidBodyBuilder};
use sinew_ragdoll::{BodyPart, Error, Ragdoll, RagdollDef, clone_world};
use sinew_rig::{Pose, Side, Transform, mannequin};

fn main() -> Result<(), Error> {
    let mut world = PhysicsWorld::new();
    let def = RagdollDef::from_model(&mannequin::model(), 75.0)?;
    let pose = Pose::new(def.skeleton());
    let mut ragdoll = def.spawn(&mut world, 0, Transform::IDENTITY, &pose)?;
    let run = |world: &mut PhysicsWorld, ragdoll: &mut Ragdoll, ticks: u32| {
        for _ in 0..ticks {
            assert!(ragdoll.drive(world, Transform::IDENTITY, &pose).is_ok());
            world.step();
            let _ = ragdoll.update(world);
        }
    };

    let hand = def.body(BodyPart::Hand(Side::Left)).unwrap_or(0);
    let palm = ragdoll.bodies()[hand].world_center();
    let hook = world.insert_body(RigidBodyBuilder::kinematic_velocity_based().translation(palm).linvel(Vec3::Z));
    ragdoll.grab(&mut world, hand, hook, palm)?;
    ragdoll.kill();
    run(&mut world, &mut ragdoll, 240);
    println!("hanging, the widest joint gap is {:.1} mm", ragdoll.joint_gap() * 1e3);

    for (mut world, mut ragdoll) in [(clone_world(&world), ragdoll.clone()), (world, ragdoll)] {
        ragdoll.release(&mut world, hand);
        run(&mut world, &mut ragdoll, 60);
        println!("a second after letting go, the root is at {}", ragdoll.root().translation);
    }
    Ok(())
}
