//! The host world's queries, against dense sampling and closed forms.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sinew_physanim::glam::{Quat, Vec3, vec3};
use sinew_physanim::host::{CHARACTER_GROUPS, Capsule, ColliderId, Contact, Filter, Host};
use sinew_physanim::rapier3d::prelude::*;

fn world_of(collider: ColliderBuilder) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.insert_collider(collider, None);
    world.step();
    world
}

fn deepest(world: &dyn Host, capsule: Capsule, margin: f32, filter: Filter) -> Option<Contact> {
    let mut found: Vec<Contact> = Vec::new();
    world.contacts(capsule, margin, filter, &mut |contact| found.push(contact));
    found.into_iter().max_by(|x, y| x.depth.total_cmp(&y.depth))
}

/// The same 10 × 2 × 3 m block as a box, a mesh, a hull and a compound.
fn block(kind: usize) -> ColliderBuilder {
    let (corners, triangles) = Cuboid::new(vec3(5.0, 1.0, 1.5)).to_trimesh();
    let half = |x: f32| (Pose::from_translation(Vec3::X * x), SharedShape::cuboid(2.5, 1.0, 1.5));
    match kind {
        0 => ColliderBuilder::cuboid(5.0, 1.0, 1.5),
        1 => ColliderBuilder::trimesh(corners, triangles).unwrap(),
        2 => ColliderBuilder::convex_hull(&corners).unwrap(),
        _ => ColliderBuilder::compound(vec![half(-2.5), half(2.5)]),
    }
}

/// The gap from a capsule to that block, by sampling its axis.
fn sampled_gap(capsule: Capsule, rotation: Quat) -> f32 {
    let half = vec3(5.0, 1.0, 1.5);
    let points = (0..=400).map(|i| rotation.conjugate() * capsule.a.lerp(capsule.b, i as f32 / 400.0));
    points.map(|point| point.distance(point.clamp(-half, half))).fold(f32::MAX, f32::min) - capsule.radius
}

fn vector(size: f32) -> impl Strategy<Value = Vec3> {
    [-size..size, -size..size, -size..size].prop_map(Vec3::from)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn contacts_and_casts_agree_with_sampling(
        kind in 0..4usize, turn in vector(2.0), start in vector(5.0), axis in vector(1.0), aim in vector(3.0), radius in 0.05..0.5f32,
    ) {
        let (capsule, rotation) = (Capsule::new(start, start + axis, radius), Quat::from_scaled_axis(turn));
        prop_assume!(sampled_gap(capsule, rotation) > 0.01);
        let world = world_of(block(kind).rotation(turn));
        let contact = deepest(&world, capsule, 20.0, Filter::LEVEL).unwrap();
        prop_assert!((contact.depth + sampled_gap(capsule, rotation)).abs() < 3e-3, "{contact:?}");
        prop_assert!(sampled_gap(capsule.translated(contact.normal * contact.depth), rotation).abs() < 3e-3);

        let direction = (aim - start).normalize();
        let hit = world.cast_capsule(capsule, direction, 8.0, Filter::LEVEL);
        let gap_after = |distance: f32| sampled_gap(capsule.translated(direction * distance), rotation);
        let free = hit.map_or(8.0, |hit| hit.distance);
        prop_assert!((0..=40).all(|i| gap_after(free * i as f32 / 40.0) > -1e-3), "{hit:?}");
        prop_assert!(hit.is_none_or(|hit| gap_after(hit.distance) < 3e-3), "{hit:?}");
    }
}

#[test]
fn a_capsule_in_the_floor_is_told_the_way_out_and_can_slide_or_leave() {
    for kind in 0..4 {
        let world = world_of(block(kind).translation(Vec3::NEG_Y));
        for sunk in [0.1, 0.4] {
            let capsule = Capsule::new(vec3(1.0, 0.3 - sunk, 0.2), vec3(1.0, 1.5 - sunk, 0.2), 0.3);
            let contact = deepest(&world, capsule, 0.0, Filter::LEVEL).unwrap();
            assert!((contact.depth - sunk).abs() < 1e-5 && contact.normal.y > 0.9999, "{kind}: {contact:?}");
            assert_eq!(world.cast_capsule(capsule, Vec3::NEG_Y, 1.0, Filter::LEVEL).unwrap().distance, 0.0);
        }
        let hovering = Capsule::new(vec3(-3.0, 0.302, 0.2), vec3(-3.0, 1.5, 0.2), 0.3);
        assert_eq!(world.cast_capsule(hovering, Vec3::X, 6.0, Filter::LEVEL), None, "{kind}");
    }
}

#[test]
fn filters_find_the_level_or_props_too_and_never_characters_or_sensors() {
    let mut world = PhysicsWorld::new();
    let slab = |height: f32| ColliderBuilder::cuboid(1.0, 0.1, 1.0).translation(Vec3::Y * height);
    let character = InteractionGroups::all().with_memberships(Group::from_bits_retain(CHARACTER_GROUPS));
    world.gravity = Vec3::ZERO;
    world.insert_collider(slab(4.0).sensor(true), None);
    world.insert_collider(slab(3.0).collision_groups(character), None);
    let (_, prop) = world.insert(RigidBodyBuilder::dynamic(), slab(2.0));
    let (_, lift) = world.insert(RigidBodyBuilder::kinematic_velocity_based(), slab(1.0));
    // Before the first step, and after it.
    for _ in 0..2 {
        for (filter, wanted) in [
            (Filter::LEVEL, lift),
            (Filter::LEVEL_AND_PROPS, prop),
            (Filter::heavier_than(0.7), prop),
            (Filter::heavier_than(0.9), lift),
        ] {
            let ball = Capsule::new(Vec3::Y * 9.0, Vec3::Y * 9.0, 0.2);
            assert_eq!(world.cast_capsule(ball, Vec3::NEG_Y, 20.0, filter).unwrap().collider, wanted.into());
            assert_eq!(Host::cast_ray(&world, ball.a, Vec3::NEG_Y, 20.0, filter).unwrap().collider, wanted.into());
            assert_eq!(world.cast_capsule(ball, Vec3::NAN, 20.0, filter), None);
        }
        world.step();
    }
}

#[test]
fn a_turning_deck_goes_where_its_state_predicts() {
    let mut world = PhysicsWorld::new();
    let plank = || ColliderBuilder::cuboid(3.0, 0.1, 1.0).translation(Vec3::X * 4.0);
    let steady = RigidBodyBuilder::kinematic_velocity_based().linvel(Vec3::Z * 15.0).angvel(Vec3::Y);
    let decks = [steady, RigidBodyBuilder::kinematic_position_based()].map(|body| world.insert(body, plank()));
    for tick in 1..30 {
        let next = Pose::new(Vec3::Z * 0.01 * (tick * tick) as f32, Vec3::Y * 0.02 * tick as f32);
        world.bodies[decks[1].0].set_next_kinematic_position(next);
        let predicted = decks.map(|(_, id)| world.collider(id.into()).unwrap().placement_after(world.time_step()));
        world.step();
        for ((_, id), predicted) in decks.into_iter().zip(predicted) {
            assert!(world.colliders[id].position().translation.abs_diff_eq(predicted.position, 1e-4), "tick {tick}");
            assert!(world.colliders[id].position().rotation.abs_diff_eq(predicted.rotation, 1e-5));
        }
    }
    world.remove_body(decks[0].0);
    assert_eq!(world.collider(ColliderId::from(decks[0].1)), None);
}
