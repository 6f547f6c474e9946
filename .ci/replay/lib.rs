//! Hashes every pose of two runs: the tutorial's fight, and a retargeted figure's fall. `.ci/release` builds this as a
//! crate outside the workspace, for this machine and for WebAssembly, and compares the two hashes.

use sinew_ragdoll::rapier3d::prelude::{ColliderBuilder, PhysicsWorld};
use sinew_ragdoll::{RagdollDef, SolverWorld};
use sinew_retarget::{Retargeter, standard_form};
use sinew_rig::glam::{Quat, Vec3, vec3};
use sinew_rig::{Clip, Pose, Track, Transform, mannequin};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The tutorial's program, with a call to [`note`] at the end of each tick.
mod tutorial;

static HASH: AtomicU32 = AtomicU32::new(0x811c_9dc5);

fn note(pose: &Pose) {
    let numbers = pose.iter().flat_map(|local| local.translation.to_array().into_iter().chain(local.rotation.to_array()));
    let hash = numbers.fold(HASH.load(Relaxed), |hash, x| (hash.rotate_left(5) ^ x.to_bits()).wrapping_mul(0x0100_0193));
    HASH.store(hash, Relaxed);
}

fn fall() -> Result<(), Box<dyn std::error::Error>> {
    let source = mannequin::model();
    let target = standard_form(&source, 0.8)?;
    let bow = Track::smooth([(0.0, Quat::IDENTITY), (1.0, Quat::from_rotation_x(0.6))]);
    let clip = Clip::builder(&source.skeleton, "bow", 1.0).rotation("spine_01", bow).build()?;
    let retargeter = Retargeter::new(&source, &target)?;
    let (mut from, mut onto) = (Pose::new(&source.skeleton), Pose::new(&target.skeleton));

    let mut world = SolverWorld::new(PhysicsWorld::new());
    world.insert_collider(ColliderBuilder::cuboid(20.0, 1.0, 20.0).translation(Vec3::NEG_Y), None);
    let mut ragdoll = RagdollDef::from_model(&target, 50.0)?.spawn(&mut world, 0, Transform::IDENTITY, &onto)?;
    for tick in 0..240 {
        let _ = clip.sample(tick as f32 / 60.0, &mut from);
        let _ = retargeter.pose(&from, &mut onto);
        if tick == 30 {
            let _ = ragdoll.hit(1, Vec3::Y, vec3(60.0, 20.0, -250.0));
        }
        let _ = ragdoll.drive(&mut world, Transform::IDENTITY, &onto);
        world.step();
        let _ = ragdoll.update(&world);
        note(ragdoll.pose());
    }
    assert!(ragdoll.state().is_down());
    Ok(())
}

#[unsafe(no_mangle)]
pub extern "C" fn hash() -> u32 {
    tutorial::main().and_then(|()| fall()).unwrap();
    HASH.load(Relaxed)
}
