//! Level geometry from a rapier world.

use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};
use sinew_traces::glam::{IVec3, Quat, Vec3};
use sinew_traces::{Hit, Placement, RapierLevel, Scene, Struck, Tracer};

use crate::{assert_near, blade, cut, opened, run};

fn trace(collider: ColliderBuilder, path: impl Fn(f32) -> Placement) -> Vec<Hit> {
    let mut world = PhysicsWorld::new();
    world.insert_collider(ColliderBuilder::ball(5.0).sensor(true), None);
    world.insert(RigidBodyBuilder::kinematic_position_based(), ColliderBuilder::ball(5.0));
    let handle = world.insert_collider(collider, None);
    world.step();
    let hits =
        run(&mut opened(Tracer::new(0)), &blade(), path, &Scene::new(1.0 / 30.0), &RapierLevel::fixed(&world), 0.1);
    assert!(hits.iter().all(|hit| matches!(hit.struck, Struck::Level { id } if RapierLevel::collider(id) == handle)));
    hits
}

#[test]
fn a_post_of_any_round_shape_stops_the_swing_on_time() {
    for post in
        [ColliderBuilder::capsule_y(0.5, 0.03), ColliderBuilder::cylinder(0.5, 0.03), ColliderBuilder::ball(0.03)]
    {
        let hits = trace(post.clone().translation(Vec3::Z * 0.95), cut);
        assert!(hits.len() == 1 && (hits[0].time - 0.04749).abs() < 2e-5, "{hits:?}");
        assert_near(hits[0].point, Vec3::new(-0.03, 0.0, 0.9484), 2e-3);
        assert_eq!(trace(post.translation(Vec3::Z * 1.06), cut), []);
    }
}

fn floors() -> [ColliderBuilder; 6] {
    let corners = [(-20.0, -20.0), (-20.0, 20.0), (20.0, 20.0), (20.0, -20.0)].map(|(x, z)| Vec3::new(x, 0.0, z));
    let solid: Vec<Vec3> = corners.iter().flat_map(|&corner| [corner, corner - Vec3::Y]).collect();
    [
        ColliderBuilder::cuboid(50.0, 1.0, 50.0).translation(-Vec3::Y),
        ColliderBuilder::trimesh(corners.to_vec(), vec![[0, 1, 2], [0, 2, 3]]).unwrap(),
        ColliderBuilder::heightfield(Array2::new(3, 3, vec![0.0; 9]), Vec3::new(40.0, 1.0, 40.0)),
        ColliderBuilder::voxels(Vec3::splat(4.0), &[IVec3::new(0, -1, 0), IVec3::new(0, -1, -1), IVec3::new(2, 2, 2)]),
        ColliderBuilder::convex_hull(&solid).unwrap(),
        ColliderBuilder::new(rapier3d::prelude::SharedShape::halfspace(Vec3::Y)),
    ]
}

#[test]
fn a_chop_meets_every_kind_of_floor() {
    for floor in floors() {
        let hits = trace(floor, |t| Placement::new(Vec3::new(3.0, 0.52, 0.0), Quat::from_rotation_x(10.0 * t)));
        assert!((hits[0].time - 0.05236).abs() < 5e-5, "{hits:?}");
        assert_near(hits[0].normal, Vec3::Y, 0.017);
    }
}

#[test]
fn starting_a_millimetre_inside_any_floor_gives_its_normal_at_once() {
    for floor in floors() {
        let hits = trace(floor, |t| Placement::new(Vec3::new(3.0, 0.019, 0.0), cut(t).rotation));
        assert_eq!(hits[0].time, 0.0);
        assert_near(hits[0].normal, Vec3::Y, 0.017);
    }
}

/// GJK loses decimetres on a face this wide.
#[test]
fn a_stab_meets_a_floor_of_kilometres_on_time() {
    for half in [500.0, 2000.0] {
        let corners = [(-half, -half), (-half, half), (half, half), (half, -half)].map(|(x, z)| Vec3::new(x, 0.0, z));
        let solid: Vec<Vec3> = corners.iter().flat_map(|&corner| [corner, corner - Vec3::Y]).collect();
        let mesh = ColliderBuilder::trimesh(corners.to_vec(), vec![[0, 1, 2], [0, 2, 3]]).unwrap();
        for floor in [mesh, ColliderBuilder::convex_hull(&solid).unwrap()] {
            for i in 0..50u8 {
                let (x, pitch) = (1.7 * f32::from(i) - 40.0, 0.6 + 0.018 * f32::from(i));
                let rotation = Quat::from_rotation_y(f32::from(i)) * Quat::from_rotation_x(pitch);
                // The tip's ball starts 0.3 m up, and comes down at 6 m/s.
                let start = Vec3::new(x, pitch.sin() + 0.32, 9.0 - 0.4 * x);
                let hits = trace(floor.clone(), |t| Placement::new(start - Vec3::Y * 6.0 * t, rotation));
                assert!(hits.len() == 1 && (hits[0].time - 0.05).abs() < 5e-5, "{half}, stab {i}: {hits:?}");
                assert_near(hits[0].normal, Vec3::Y, 1e-3);
            }
        }
    }
}
