//! Every kind of scenery, near and far, slow and fast.

use sinew_physanim::host::{ColliderId, Filter, Host};

use super::*;

fn depth(tree: &Tree, level: &ShapeList) -> f32 {
    let mut deepest = 0.0f32;
    for (_, capsule) in tree.capsules() {
        level.contacts(capsule, 0.0, Filter::LEVEL, &mut |contact| deepest = deepest.max(contact.depth));
    }
    deepest
}

/// Shapes whose top is about the origin.
fn solids() -> [(Solid, Vec3); 6] {
    let corners: Vec<Vec3> =
        (0..8).map(|i| Vec3::from([1, 2, 4].map(|bit| if i & bit == 0 { -1.5 } else { 1.5 }))).collect();
    let bumps: Vec<f32> = (0..21 * 21).map(|i| 0.08 * ((i % 21) as f32).sin() * ((i / 21) as f32).cos()).collect();
    let sheet = vec![Vec3::new(-9.0, 0.0, -9.0), Vec3::new(9.0, 0.0, -9.0), Vec3::new(0.0, 0.0, 9.0)];
    [
        (Solid::cuboid(Vec3::new(0.3, 1.0, 2.0)).unwrap(), Vec3::NEG_Y),
        (Solid::capsule(Capsule::new(Vec3::ZERO, Vec3::ZERO, 20.0)).unwrap(), Vec3::NEG_Y * 20.0),
        (Solid::capsule(Capsule::new(Vec3::NEG_Z, Vec3::Z, 0.4)).unwrap(), Vec3::NEG_Y * 0.4),
        (Solid::hull(&corners).unwrap(), Vec3::NEG_Y * 1.5),
        (Solid::mesh(sheet, vec![[0, 1, 2]]).unwrap(), Vec3::ZERO),
        (Solid::height_field(&bumps, 21, 0.3).unwrap(), Vec3::new(-3.0, 0.0, -3.0)),
    ]
}

#[test]
fn a_chain_lands_on_every_shape_at_any_rate_and_distance() {
    for (number, (solid, offset)) in solids().into_iter().enumerate() {
        for (rate, far) in [(30.0, 0.0), (60.0, 1e4), (240.0, 0.0)] {
            let (mut level, at) = (ShapeList::default(), Vec3::new(far, 0.0, -far));
            level.time_step = 1.0 / rate;
            level.add(solid.clone(), ColliderState::fixed(Placement::at(at + offset)).with_friction(0.8)).unwrap();
            let (mut solver, id) = alone(chain(4, Placement::at(at + Vec3::new(-0.6, 1.0, 0.0)), Vec3::ZERO));
            let mut deepest = 0.0f32;
            for _ in 0..2 * rate as u32 {
                run(&mut solver, &mut level, 1.0 / rate);
                deepest = deepest.max(depth(&solver[id], &level));
            }
            let height = center(&solver[id]).y;
            assert!(
                deepest < 0.01 && (-0.2..0.2).contains(&height),
                "shape {number} at {rate} Hz: {deepest} deep, at {height}"
            );
        }
    }
}

#[test]
fn nothing_passes_a_sheet_at_forty_metres_a_second() {
    for (rate, start) in [30.0, 60.0, 240.0].into_iter().flat_map(|rate| [0.7, 0.93, 3.1].map(|start| (rate, start))) {
        let mut level = ShapeList::default();
        level.time_step = 1.0 / rate;
        level.add(solids()[4].0.clone(), ColliderState::fixed(Placement::IDENTITY)).unwrap();
        let placement = Placement::new(Vec3::Y * start, Quat::from_rotation_z(start));
        let (mut solver, id) = alone(chain(5, placement, Vec3::NEG_Y * 40.0));
        run(&mut solver, &mut level, 0.5);
        assert!(solver[id].capsules().all(|(_, capsule)| capsule.bottom() > -0.01), "{rate} Hz from {start} m");
    }
}

#[test]
fn a_chain_slides_over_the_seams_of_a_mesh_as_over_a_plane() {
    let travel = |solid: Solid| {
        let mut level = ShapeList::default();
        level.add(solid, ColliderState::fixed(Placement::at(Vec3::new(-3.0, 0.0, -3.0))).with_friction(0.05)).unwrap();
        let (mut solver, id) = alone(chain(3, Placement::at(Vec3::Y * 0.06), Vec3::new(4.0, 0.0, 1.0)));
        run(&mut solver, &mut level, 1.0);
        center(&solver[id])
    };
    let (fine, coarse) = (
        travel(Solid::height_field(&[0.0; 1600], 40, 0.3).unwrap()),
        travel(Solid::height_field(&[0.0; 4], 2, 99.0).unwrap()),
    );
    assert!(fine.distance(coarse) < 0.04 && fine.x > 3.0, "{fine} {coarse}");
}

#[test]
fn a_lift_and_a_conveyor_carry_what_lies_on_them() {
    let velocity = Vec3::new(1.5, 0.0, -0.5);
    let still = ColliderState::fixed(Placement::at(Vec3::NEG_Y));
    let mut belt = still;
    belt.surface_velocity = velocity;
    for (state, rising) in [(still.with_velocity(Vec3::ZERO, velocity + Vec3::Y, Vec3::ZERO), 1.0), (belt, 0.0)] {
        let mut level = ShapeList::default();
        level.add(Solid::cuboid(Vec3::new(9.0, 1.0, 9.0)).unwrap(), state).unwrap();
        let (mut solver, id) = alone(chain(3, Placement::new(Vec3::Y * 0.1, Quat::from_rotation_y(0.32)), Vec3::ZERO));
        run(&mut solver, &mut level, 2.0);
        let carried = momentum(&solver[id], Vec3::ZERO).0 / 15.0;
        assert!(
            carried.abs_diff_eq(velocity + Vec3::Y * rising, 0.02) && depth(&solver[id], &level) < 2e-3,
            "{carried}"
        );
    }
}

#[test]
fn a_body_inside_a_wall_or_in_a_press_gains_no_energy() {
    let mut level = ShapeList::default();
    level.gravity = Vec3::ZERO;
    add_box(&mut level, Placement::IDENTITY, Vec3::new(0.4, 3.0, 3.0));
    let (mut solver, id) = alone(chain(5, Placement::new(Vec3::X * -0.2, Quat::from_rotation_z(1.2)), Vec3::ZERO));
    for _ in 0..180 {
        run(&mut solver, &mut level, DT);
        // Less than a drop of a tenth of a millimetre would give it.
        assert!(kinetic_energy(&solver[id]) < 25.0 * GRAVITY * 1e-4, "{} J", kinetic_energy(&solver[id]));
    }
    let clear = |(_, shape): (_, Capsule)| shape.a.x.abs().min(shape.b.x.abs()) > 0.4 + shape.radius - 2e-3;
    assert!(solver[id].capsules().all(clear));

    let mut level = ShapeList::with_ground();
    add_box(&mut level, Placement::at(Vec3::Y * 1.07), Vec3::new(9.0, 1.0, 9.0));
    let (mut solver, id) = alone(chain(5, Placement::at(Vec3::Y * 0.036), Vec3::ZERO));
    run(&mut solver, &mut level, 2.0);
    assert!(top_speed(&solver[id]) < 0.2, "{}", top_speed(&solver[id]));
    level.remove(ColliderId(1));
    for _ in 0..60 {
        run(&mut solver, &mut level, DT);
        assert!(center(&solver[id]).y < 0.11, "{}", center(&solver[id]));
    }
}

/// Chains that lie across each other, bottom first, asleep.
fn sleeping_pile(level: &mut ShapeList) -> (Solver, Vec<TreeId>) {
    let mut solver = Solver::default();
    let layer = |i: u8| {
        let turn = Quat::from_rotation_y(1.57 * f32::from(i / 2));
        let side = Vec3::new(-0.6, 0.07 + 0.13 * f32::from(i / 2), 0.5 * f32::from(i % 2) - 0.25);
        chain(4, Placement::new(turn * side, turn), Vec3::ZERO)
    };
    let ids: Vec<TreeId> = (0..4).map(|i| solver.insert(layer(i))).collect();
    ids.iter().for_each(|id| _ = solver[*id].set_spin_damping(10.0));
    run(&mut solver, level, 2.0);
    ids.iter().for_each(|id| solver[*id].allow_sleep(true));
    run(&mut solver, level, 0.1);
    assert!(ids.iter().all(|id| solver[*id].is_asleep()) && center(&solver[ids[3]]).y > 0.12);
    (solver, ids)
}

#[test]
fn a_sleeping_pile_wakes_when_it_loses_its_floor_or_its_bottom_or_is_shot() {
    let mut level = ShapeList::with_ground();
    let (pile, ids) = sleeping_pile(&mut level);
    let mut solver = pile.clone();
    run(&mut solver, &mut ShapeList::default(), 0.5);
    assert!(ids.iter().all(|id| center(&solver[*id]).y < -0.8));

    let mut solver = pile.clone();
    ids[..2].iter().for_each(|id| _ = solver.remove(*id));
    run(&mut solver, &mut level, 1.0);
    assert!(ids[2..].iter().all(|id| center(&solver[*id]).y < 0.07));

    let mut solver = pile.clone();
    let above = center(&solver[ids[3]]);
    let hit = solver.cast_ray(solver[ids[3]].body(1).unwrap().world_center().with_y(2.0), Vec3::NEG_Y, 5.0).unwrap();
    assert_eq!(solver.link_of(hit.body).unwrap().0, ids[3]);
    assert!(solver.apply_impulse(hit.body, hit.point, Vec3::Y * 100.0).is_ok());
    run(&mut solver, &mut level, 0.3);
    assert!(center(&solver[ids[3]]).y > above.y + 0.8);

    let mut solver = pile;
    assert!(solver.explode(Vec3::NEG_Y, 4.0, 10.0).is_ok());
    run(&mut solver, &mut level, 0.3);
    assert!(ids.iter().all(|id| center(&solver[*id]).y > 1.0));
}
