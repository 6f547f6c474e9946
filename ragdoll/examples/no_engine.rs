//! A ragdoll with no physics engine at all: `cargo run -p sinew-ragdoll --no-default-features --example no_engine`.
//!
//! The level is a plain list of shapes. The mannequin is knocked off a landing, and falls down the stairs.

use sinew_ragdoll::glam::{Vec3, vec3};
use sinew_ragdoll::host::{ColliderState, Solid};
use sinew_ragdoll::rig::{Pose, Transform, mannequin};
use sinew_ragdoll::{BodyPart, Placement, RagdollDef, ShapeList, SolverWorld};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut level = ShapeList::with_ground();
    let step = Solid::cuboid(vec3(2.0, 0.1, 1.0))?;
    for i in 0..10u8 {
        let center = vec3(0.0, 1.9 - 0.2 * f32::from(i), 0.25 * f32::from(i) - 0.7);
        level.add(step.clone(), ColliderState::fixed(Placement::at(center)))?;
    }
    let mut world = SolverWorld::new(level);

    let def = RagdollDef::from_model(&mannequin::model(), 75.0)?;
    let (root, pose) = (Transform::from_translation(Vec3::Y * 2.0), Pose::new(def.skeleton()));
    let mut ragdoll = def.spawn(&mut world, 0, root, &pose)?;
    let chest = def.body(BodyPart::Chest).ok_or("the mannequin has a chest")?;
    let _ = ragdoll.hit(chest, Vec3::Y * 3.4, Vec3::Z * 250.0);

    for tick in 0..600u16 {
        let status = ragdoll.drive(&mut world, root, &pose);
        assert!(status.is_ok(), "{status}");
        world.step();
        for event in ragdoll.update(&world) {
            println!(
                "{:.2} s, pelvis at {:.2}: {event:?}",
                f32::from(tick) / 60.0,
                ragdoll.bodies()[0].placement.position
            );
        }
    }
    println!("asleep: {}", ragdoll.is_asleep());
    Ok(())
}
