//! Motion that has a closed form.

use std::f32::consts::{FRAC_PI_2, TAU};

use sinew_physanim::solver::JointMotor;
use sinew_physanim::{Drive, Motor};

use super::*;

/// Rods of 1 m and 2 kg that hang one from the other, at `angle` from level, from a base that does not move.
fn arm(count: usize, angle: f32, joint: Joint) -> (Vec<Link>, Drive) {
    let turn = Quat::from_rotation_z(angle);
    let mut links = vec![Link::new(None, rod(Placement::IDENTITY, 0.2, 2.0))];
    for i in 0..count {
        links
            .push(Link::new(Some(i), rod(Placement::new(turn * Vec3::X * i as f32, turn), 1.0, 2.0)).with_joint(joint));
    }
    let mut drive = Drive::new(&links.iter().map(|link| link.parent).collect::<Vec<_>>()).unwrap();
    (0..=count).for_each(|i| _ = drive.set_motor(i, if i == 0 { Motor::ANIMATED } else { Motor::LIMP }, 0.0));
    (links, drive)
}

/// Steps an arm, and shows it to `watch` after each step.
fn swing(
    (links, mut drive): (Vec<Link>, Drive),
    motors: &[JointMotor],
    (steps, dt): (u32, f32),
    mut watch: impl FnMut(&Tree),
) {
    let (mut solver, id) = alone(Tree::new(&links).unwrap());
    let (mut bodies, targets): (Vec<Body>, Vec<Placement>) =
        links.iter().map(|link| (link.body, link.body.placement)).unzip();
    assert!(solver[id].set_joint_motors(motors).is_ok());
    for _ in 0..steps {
        assert!(solver[id].drive(&mut drive, &mut bodies, &targets, dt).is_ok());
        assert!(solver.step_alone(Vec3::NEG_Y * GRAVITY, dt).is_ok());
        watch(&solver[id]);
    }
}

fn slope_of(tree: &Tree, link: usize) -> f32 {
    let along = tree.body(link).unwrap().placement.rotation * Vec3::X;
    along.y.atan2(along.x)
}

#[test]
fn a_pendulum_has_its_period_and_keeps_swinging() {
    let about_z = Quat::from_rotation_y(-FRAC_PI_2);
    for (rate, joint) in
        [(30.0, Joint::FREE), (60.0, Joint::hinge(-3.0, 3.0).with_axes(about_z, about_z)), (240.0, Joint::FREE)]
    {
        let (mut crossings, mut angles) = (Vec::new(), vec![0.1f32]);
        swing(arm(1, 0.1 - FRAC_PI_2, joint), &[], (10 * rate as u32, 1.0 / rate), |tree| {
            let (before, now) = (angles[angles.len() - 1], slope_of(tree, 1) + FRAC_PI_2);
            if before > 0.0 && now <= 0.0 {
                crossings.push((angles.len() as f32 + now / (before - now)) / rate);
            }
            angles.push(now);
        });
        let period = (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f32;
        let expected = TAU * (2.0 / (3.0 * GRAVITY)).sqrt() * (1.0 + 0.01 / 16.0);
        assert!((period / expected - 1.0).abs() < 4e-3, "{rate} Hz: {period} s, not {expected}");
        let last = angles[angles.len() - 2 * rate as usize..].iter().copied().fold(0.0, f32::max);
        assert!((0.095..0.101).contains(&last), "{rate} Hz: {last}");
    }
}

fn spring(stiffness: f32, max_torque: f32) -> JointMotor {
    JointMotor { stiffness, damping: 0.1 * stiffness, max_torque, ..JointMotor::default() }
}

#[test]
fn a_level_arm_sags_by_the_torque_of_its_weight() {
    for stiffness in [2e3, 2e4] {
        let mut slopes = [0.0; 2];
        swing(arm(2, 0.0, Joint::FREE), &[spring(stiffness, 1e3); 3], (240, DT), |tree| {
            slopes = [1, 2].map(|i| slope_of(tree, i))
        });
        // The shoulder bears 4 kg at 1 m, and the elbow 2 kg at half a metre.
        let torques = [-slopes[0] * stiffness, (slopes[0] - slopes[1]) * stiffness];
        assert!(
            (torques[0] / (4.0 * GRAVITY) - 1.0).abs() < 0.01 && (torques[1] / GRAVITY - 1.0).abs() < 0.01,
            "{torques:?}"
        );
    }
}

#[test]
fn a_capped_motor_holds_what_its_cap_allows_and_no_more() {
    for (cap, holds) in [(1.1 * GRAVITY, true), (0.5 * GRAVITY, false)] {
        let mut slope = 0.0;
        swing(arm(1, 0.0, Joint::FREE), &[spring(1e6, cap); 2], (15, DT), |tree| slope = slope_of(tree, 1));
        // What the cap lacks turns a rod whose inertia about its end is 2/3 kg·m².
        let expected = if holds { 0.0 } else { -0.5 * (GRAVITY - cap) * 1.5 * 0.25 * (0.25 + DT) };
        assert!((slope - expected).abs() < 0.02, "{slope}, not {expected}");
    }
}

#[test]
fn an_arm_comes_to_rest_on_the_edge_of_its_ellipse() {
    // The cone is rolled, so that gravity pulls between its two axes.
    let (axes, [wide, narrow]) = (Quat::from_rotation_x(0.6), [0.9, 0.3]);
    let (mut worst, mut last) = (0.0f32, 0.0);
    swing(arm(1, 0.0, Joint::cone(wide, narrow, 0.1).with_axes(axes, axes)), &[], (180, DT), |tree| {
        let bone = axes.conjugate() * tree.body(1).unwrap().placement.rotation * Vec3::X;
        let swing = Vec3::X.cross(bone).normalize() * bone.x.acos();
        last = (swing.y / wide).hypot(swing.z / narrow);
        worst = worst.max(last);
    });
    assert!(worst < 1.1 && (0.99..1.02).contains(&last), "{worst} {last}");
}

/// A slab of 10 kg on four feet, on a slope. Returns how far it has gone downhill after two seconds.
fn slide(slope: f32, friction: f32) -> f32 {
    let tilt = Quat::from_rotation_z(-slope);
    let mut level = ShapeList::default();
    let state = ColliderState::fixed(Placement::new(tilt * Vec3::NEG_Y, tilt)).with_friction(friction);
    level.add(Solid::cuboid(Vec3::new(50.0, 1.0, 50.0)).unwrap(), state).unwrap();
    let start = tilt * Vec3::Y * 0.05;
    let mut tree =
        Tree::new(&[Link::new(None, Body::new(Placement::new(start, tilt), 10.0, Vec3::ZERO, Mat3::IDENTITY))])
            .unwrap();
    let runner = |z: f32| {
        Collider::new(0, Capsule::new(Vec3::new(-0.4, 0.0, z), Vec3::new(0.4, 0.0, z), 0.05)).with_friction(friction)
    };
    assert!(tree.set_colliders(&[runner(-0.3), runner(0.3)]).is_ok());
    let (mut solver, id) = alone(tree);
    run(&mut solver, &mut level, 2.0);
    (center(&solver[id]) - start).dot(tilt * Vec3::X)
}

#[test]
fn a_slab_sticks_below_the_angle_of_friction_and_slides_above_it() {
    for friction in [0.2f32, 0.5, 0.9] {
        assert!(slide(friction.atan() - 0.04, friction).abs() < 2e-3, "{}", slide(friction.atan() - 0.04, friction));
        let slope = friction.atan() + 0.2;
        let expected = 0.5 * GRAVITY * (slope.sin() - friction * slope.cos()) * 2.0 * (2.0 + DT);
        assert!((slide(slope, friction) / expected - 1.0).abs() < 0.04, "{} m, not {expected}", slide(slope, friction));
    }
}

#[test]
fn a_body_at_rest_is_borne_by_its_weight() {
    let (mut solver, id) = alone(chain(4, Placement::at(Vec3::Y * 0.2), Vec3::ZERO));
    run(&mut solver, &mut ShapeList::with_ground(), 1.5);
    let borne: Vec3 = solver[id].touches().iter().map(|touch| touch.impulse + touch.friction).sum();
    assert!((borne / DT).abs_diff_eq(Vec3::Y * 20.0 * GRAVITY, 0.5), "{borne}");
}
