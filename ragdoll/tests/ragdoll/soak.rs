//! Falls and get-ups in random clutter. `SINEW_SOAK=2000` runs more of them.

use std::f32::consts::TAU;

use sinew_ragdoll::glam::{Quat, Vec3, vec3};
use sinew_ragdoll::host::{Capsule, Filter};
use sinew_ragdoll::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};
use sinew_ragdoll::{BodyPart, Host};
use sinew_rig::Transform;

use crate::scenery::{add_table, sheet};
use crate::stage::{self, DEF, Dice, Stage};

/// One piece of clutter near `at`.
fn add_clutter(world: &mut PhysicsWorld, dice: &mut Dice, at: Vec3, movers: bool) {
    let (across, height) = (dice.heading(), dice.between(0.2, 1.2));
    let along = across.cross(Vec3::Y);
    let half = vec3(dice.between(0.1, 0.6), 0.5 * height, dice.between(0.1, 0.6));
    let block = ColliderBuilder::cuboid(half.x, half.y, half.z).rotation(Vec3::Y * dice.between(0.0, TAU));
    match dice.between(0.0, if movers { 8.0 } else { 7.0 }) as u32 {
        0 => _ = world.insert_collider(block.translation(at + Vec3::Y * half.y), None),
        1 => add_table(world, at, dice.between(0.4, 1.0), dice.between(0.4, 1.0)),
        2 => {
            _ = world
                .insert_collider(sheet(at + Vec3::Y * height, across * dice.between(0.4, 1.5), Vec3::Y * height), None)
        }
        3 => _ = world.insert_collider(sheet(at + Vec3::Y * (0.3 + height), across * 0.8, along * 0.6), None),
        4 => _ = world.insert_collider(sheet(at + Vec3::Y * half.y, across, along + Vec3::Y * half.y), None),
        5 => {
            _ = world.insert_collider(ColliderBuilder::cylinder(height, 0.06).translation(at + Vec3::Y * height), None)
        }
        6 => _ = stage::add_crate(world, at + Vec3::Y * 0.25, Vec3::ZERO, dice.between(2.0, 60.0)),
        _ => {
            // A cart that passes through the scene and goes on.
            let cart =
                RigidBodyBuilder::kinematic_velocity_based().translation(at - across * 3.0 + Vec3::Y * (0.4 + half.y));
            world.insert(cart.linvel(across * dice.between(0.7, 2.5)), block);
        }
    }
}

/// A thin, tilted floor, and clutter that leaves the character's own place free.
fn scene(seed: u32, movers: bool) -> (Stage, Vec3) {
    let mut dice = Dice::new(seed);
    let tilt = Quat::from_axis_angle(dice.heading(), dice.between(-0.3, 0.3).max(0.0));
    let (mut world, up) = (PhysicsWorld::new(), tilt * Vec3::Y);
    world.insert_collider(sheet(Vec3::ZERO, tilt * Vec3::X * 60.0, tilt * Vec3::Z * 60.0), None);
    world.integration_parameters.dt = 1.0 / [60.0, 60.0, 30.0, 120.0][seed as usize / 2 % 4];
    for _ in 0..10 {
        let at = tilt * dice.heading() * dice.between(1.0, 3.5);
        add_clutter(&mut world, &mut dice, at, movers);
    }
    let mut blocking = Vec::new();
    let place = Capsule::new(Vec3::Y * 0.6, Vec3::Y * 1.6, 0.4);
    world.contacts(place, 0.0, Filter::LEVEL_AND_PROPS, &mut |contact| blocking.push(contact.collider));
    blocking.into_iter().for_each(|id| _ = world.remove_collider(id.into()));
    let root = Transform::from_rotation(Quat::from_rotation_y(dice.between(0.0, TAU)));
    let mut stage = Stage::of(&DEF, world, root, stage::running(dice.between(0.0, 1.0), dice.between(0.0, 1.0)));
    stage.run(0.1);
    stage.hit(BodyPart::Chest, (dice.heading() + Vec3::Y * dice.between(0.0, 0.5)) * dice.between(220.0, 600.0));
    (stage, up)
}

/// Even seeds get up, twice. Odd ones are killed at some moment.
fn fault(seed: u32) -> Option<String> {
    let (mut stage, up) = scene(seed, seed.is_multiple_of(3));
    let mut dice = Dice::new(!seed);
    stage.gets_up = true;
    if seed % 2 == 1 {
        stage.run(dice.between(0.0, 6.0));
        stage.ragdoll.kill();
        if stage.run_until(20.0, Stage::is_asleep).is_none() {
            return Some(format!("awake at {} m/s", stage.top_speed()));
        }
    }
    for _ in 0..2 * (1 - seed % 2) {
        if stage.run_until(15.0, Stage::is_up).is_none() {
            return Some(format!("stuck at {}: {:?}", stage.center(BodyPart::Pelvis), stage.events));
        }
        stage.run(0.5);
        let off = stage.center(BodyPart::Pelvis).distance(stage.root.translation + Vec3::Y);
        if stage.is_up() && off > 0.4 {
            return Some(format!("upright {off} m from its root"));
        }
        if stage.root.translation.dot(up) < -0.02 && !stage.states().contains(&sinew_ragdoll::State::Staggering) {
            return Some("its root is under the floor".to_owned());
        }
        stage.hit(BodyPart::Chest, dice.heading() * 300.0);
    }
    let lowest = stage.ragdoll.hurt_shapes().map(|shape| shape.world().center().dot(up)).fold(f32::MAX, f32::min);
    (lowest < if seed % 2 == 1 { 0.0 } else { -0.1 }).then(|| format!("{lowest} m under the floor"))
}

#[test]
fn nobody_is_stuck_under_the_floor_or_awake_for_ever() {
    let count = std::env::var("SINEW_SOAK").ok().and_then(|count| count.parse().ok()).unwrap_or(48);
    let faults: Vec<String> = (0..count).filter_map(|seed| Some(format!("seed {seed}: {}", fault(seed)?))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
