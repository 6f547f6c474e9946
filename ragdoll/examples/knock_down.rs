//! One character takes three blows, each harder than the last, and gets up again.
//! It has no animation: it stands in its rest pose, and "gets up" by blending back into that.

use sinew_ragdoll::glam::Vec3;
use sinew_ragdoll::rapier3d::prelude::{ColliderBuilder, PhysicsWorld};
use sinew_ragdoll::{BodyPart, Error, Event, RagdollDef};
use sinew_rig::{Pose, Transform, mannequin};

fn main() -> Result<(), Error> {
    let mut world = PhysicsWorld::new();
    world.insert_collider(ColliderBuilder::cuboid(20.0, 1.0, 20.0).translation(Vec3::NEG_Y), None);
    let def = RagdollDef::from_model(&mannequin::model(), 75.0)?;
    let (mut root, pose) = (Transform::IDENTITY, Pose::new(def.skeleton()));
    let mut ragdoll = def.spawn(&mut world, 0, root, &pose)?;
    let chest = def.body(BodyPart::Chest).unwrap_or(0);

    for (impulse, ticks) in [(30.0, 60), (120.0, 120), (250.0, 360)] {
        println!("{impulse} N·s on the chest");
        assert!(ragdoll.hit(chest, ragdoll.bodies()[chest].world_center(), Vec3::NEG_Z * impulse).is_ok());
        for tick in 0..ticks {
            root.translation += ragdoll.take_root_motion();
            assert!(ragdoll.drive(&mut world, root, &pose).is_ok());
            world.step();
            for event in ragdoll.update(&world) {
                println!("  {:.2} s: {event:?}", tick as f32 / 60.0);
                if let Event::ReadyToGetUp(_) = event {
                    root = ragdoll.get_up(&world, &pose, 1.5).unwrap_or(root);
                }
            }
        }
        println!("  now {:?} at {:.2}", ragdoll.state(), root.translation);
    }
    Ok(())
}
