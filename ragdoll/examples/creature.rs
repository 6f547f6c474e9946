//! A ragdoll for a skeleton that is no humanoid: a snake gets bodies automatically, its joints are loosened by editing
//! the list, and it is draped over a beam.

use sinew_ragdoll::glam::Vec3;
use sinew_ragdoll::rapier3d::prelude::{ColliderBuilder, PhysicsWorld};
use sinew_ragdoll::{RagdollDef, Range};
use sinew_rig::{Pose, Skeleton, Transform};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut builder, mut parent) = (Skeleton::builder(), None);
    for i in 0..40 {
        parent = Some(builder.joint(format!("rib_{i}"), parent, Transform::from_translation(Vec3::Z * 0.05)));
    }
    let skeleton = builder.build()?;

    let mut bodies = RagdollDef::automatic(&skeleton, 6.0)?.bodies().to_vec();
    for body in &mut bodies[1..] {
        body.limit.range = Range::Cone { swing_y: 1.0, swing_z: 1.0, twist: 0.2 };
    }
    let def = RagdollDef::new(&skeleton, bodies)?;

    let mut world = PhysicsWorld::new();
    world.insert_collider(ColliderBuilder::cuboid(1.0, 0.1, 0.2).translation(Vec3::new(0.0, -0.3, 1.0)), None);
    let pose = Pose::new(&skeleton);
    let mut snake = def.spawn(&mut world, 0, Transform::IDENTITY, &pose)?;
    snake.kill();
    for _ in 0..240 {
        assert!(snake.drive(&mut world, Transform::IDENTITY, &pose).is_ok());
        world.step();
        let _ = snake.update(&world);
    }
    for (body, shape) in def.bodies().iter().zip(snake.hurt_shapes()) {
        println!("{:7} {:.2} kg at {:.2}", body.joint, body.mass, shape.world().center());
    }
    Ok(())
}
