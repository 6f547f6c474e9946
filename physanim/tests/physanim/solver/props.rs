//! With rapier as the host: its props, its rays and its explosions.

use sinew_physanim::rapier3d::prelude::{
    ColliderBuilder, PhysicsWorld, QueryFilter, Ray, RevoluteJointBuilder, RigidBodyBuilder, RigidBodyHandle,
};
use sinew_physanim::solver::{RapierProxies, SolverWorld};

use super::*;

fn world() -> SolverWorld<PhysicsWorld> {
    let mut world = SolverWorld::new(PhysicsWorld::new());
    world.insert_collider(ColliderBuilder::cuboid(20.0, 1.0, 20.0).translation(Vec3::NEG_Y), None);
    world
}

fn add_crate(world: &mut PhysicsWorld, center: Vec3, mass: f32) -> RigidBodyHandle {
    world.insert(RigidBodyBuilder::dynamic().translation(center), ColliderBuilder::cuboid(0.2, 0.2, 0.2).mass(mass)).0
}

#[test]
fn a_stack_of_light_crates_is_knocked_over_and_not_launched() {
    for height in [0.3, 0.55, 0.8, 1.1, 1.4] {
        let mut world = world();
        let crates = [0.2, 0.6, 1.0].map(|y| add_crate(&mut world, Vec3::Y * y, 4.0));
        (0..20).for_each(|_| world.step());
        world.solver.insert(chain(8, Placement::at(Vec3::new(-1.2, height, 0.7)), Vec3::new(0.0, -2.0, -5.0)));
        let mut fastest = 0.0f32;
        for _ in 0..90 {
            world.step();
            fastest = crates.iter().map(|body| world.bodies[*body].linvel().length()).fold(fastest, f32::max);
        }
        // The chain itself reaches 7.5 m/s from the top.
        assert!((1.0..7.5).contains(&fastest), "from {height} m: {fastest} m/s");
    }
}

#[test]
fn a_see_saw_tips_under_a_body_and_bears_it() {
    let mut world = world();
    let post = world.insert_body(RigidBodyBuilder::fixed().translation(Vec3::Y * 0.4));
    let plank = world
        .insert(
            RigidBodyBuilder::dynamic().translation(Vec3::Y * 0.4),
            ColliderBuilder::cuboid(2.0, 0.04, 0.8).mass(15.0),
        )
        .0;
    world.insert_impulse_joint(post, plank, RevoluteJointBuilder::new(Vec3::Z));
    let id = world.solver.insert(chain(4, Placement::at(Vec3::new(0.4, 0.6, 0.0)), Vec3::ZERO));
    (0..150).for_each(|_| world.step());
    let plank = Placement::from(*world.bodies[plank].position());
    let on_plank = plank.inverse_transform_point(center(&world.solver[id]));
    assert!((plank * (Vec3::X * 2.0)).y < 0.06 && (on_plank.y - 0.1).abs() < 0.01, "{on_plank}");
}

#[test]
fn a_body_lies_on_an_open_mesh_of_a_fixed_body() {
    let mut world = SolverWorld::new(PhysicsWorld::new());
    let points =
        (0..625).map(|i| Vec3::new((i % 25) as f32 * 0.5 - 6.0, 0.05 * (i as f32).sin(), (i / 25) as f32 * 0.5 - 6.0));
    let triangles = (0..600).filter(|i| i % 25 < 24).flat_map(|i| [[i, i + 25, i + 1], [i + 1, i + 25, i + 26]]);
    let mesh = ColliderBuilder::trimesh(points.collect(), triangles.collect()).unwrap();
    world.insert(RigidBodyBuilder::fixed().translation(Vec3::Y * 3.0), mesh);
    let id = world.solver.insert(chain(4, Placement::at(Vec3::Y * 3.5), Vec3::ZERO));
    (0..90).for_each(|_| world.step());
    assert!(center(&world.solver[id]).y > 3.0);
}

#[test]
fn rapiers_own_ray_finds_a_body_and_its_impulse_moves_it() {
    let (mut world, mut proxies) = (world(), RapierProxies::default());
    let id = world.solver.insert(chain(3, Placement::at(Vec3::Y * 0.5), Vec3::ZERO));
    let mut step = |world: &mut SolverWorld<PhysicsWorld>, count: u32| {
        for _ in 0..count {
            assert!(proxies.step(&mut world.solver, &mut world.host).is_ok());
            world.host.step();
        }
        proxies.clone()
    };
    let known = step(&mut world, 60);
    let ray = Ray::new(center(&world.solver[id]).with_y(2.0), Vec3::NEG_Y);
    let (collider, distance) = world.host.cast_ray(&ray, 5.0, true, QueryFilter::new()).unwrap();
    let body = world.colliders[collider].parent().unwrap();
    assert!((distance - 1.88).abs() < 2e-3 && known.link_of(body) == Some(id.body(1)), "{distance}");

    world.bodies[body].apply_impulse_at_point(Vec3::Y * 60.0, ray.point_at(distance), true);
    step(&mut world, 1);
    let rising = momentum(&world.solver[id], Vec3::ZERO).0.y;
    assert!((rising - (60.0 - 15.0 * GRAVITY * DT)).abs() < 0.05 * 60.0 || rising > 60.0, "{rising}");

    world.solver.remove(id);
    step(&mut world, 1);
    assert_eq!((world.bodies.len(), world.colliders.len()), (0, 1));
}
