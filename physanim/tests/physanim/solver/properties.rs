//! What holds for any tree, mass, gain and impulse.

use proptest::test_runner::Config;
use sinew_physanim::{Drive, Motor, Status};

use super::*;

fn config() -> Config {
    let deeper = std::env::var_os("PROPTEST_CASES").is_some();
    if deeper { support::config() } else { Config { cases: 48, ..support::config() } }
}

/// Strikes each link with its `kick` times its mass.
fn strike(tree: &mut Tree, kicks: &[Vec3]) {
    for (link, kick) in kicks.iter().enumerate().take(tree.len()) {
        let body = tree.body(link).unwrap();
        assert!(tree.apply_impulse(link, body.world_center(), *kick * body.mass).is_ok());
    }
}

fn kicks(size: f32) -> impl Strategy<Value = Vec<Vec3>> {
    prop::collection::vec(support::vector(size), 10)
}

fn drive_of(links: &[Link], motor: Motor) -> (Drive, Vec<Body>, Vec<Placement>) {
    let mut drive = Drive::new(&links.iter().map(|link| link.parent).collect::<Vec<_>>()).unwrap();
    assert!(drive.set_motors(&vec![motor; links.len()], 0.0).is_ok());
    (drive, links.iter().map(|link| link.body).collect(), links.iter().map(|link| link.body.placement).collect())
}

proptest! {
    #![proptest_config(config())]

    /// With its own links colliding, too.
    #[test]
    fn a_tree_in_flight_keeps_its_momentum_and_its_joints(links in any_links(), kicks in kicks(3.0)) {
        let (mut solver, id) = alone(solid(&links, 0.04));
        strike(&mut solver[id], &kicks);
        let (start, mass) = (center(&solver[id]), mass(&solver[id]));
        let (linear, angular) = momentum(&solver[id], start);
        for _ in 0..60 {
            prop_assert!(solver.step_alone(Vec3::NEG_Y * GRAVITY, DT).is_ok());
        }
        let tree = &solver[id];
        let (now, spin) = momentum(tree, center(tree));
        prop_assert!((now / mass).abs_diff_eq(linear / mass - Vec3::Y * GRAVITY, 5e-3), "{}", (now - linear) / mass);
        prop_assert!(spin.distance(angular) < 0.01 * angular.length() + 2e-3 * mass, "{spin}, not {angular}");
        let fallen = center(tree) - start - linear / mass;
        prop_assert!(fallen.abs_diff_eq(Vec3::NEG_Y * 0.5 * GRAVITY * (1.0 + 0.5 * DT), 0.05), "{fallen}");
        for (link, body) in links.iter().zip(tree.bodies()).skip(1) {
            let parent = tree.body(link.parent.unwrap()).unwrap();
            prop_assert!((parent.placement * (2.0 * parent.local_center)).distance(body.placement.position) < 1e-5);
        }
    }

    #[test]
    fn a_limp_tree_that_is_thrown_at_the_ground_loses_energy_and_stays_above_it(links in any_links(), kicks in kicks(5.0)) {
        let (mut solver, id) = alone(solid(&links, 0.05));
        let mut level = ShapeList::default();
        add_box(&mut level, Placement::at(Vec3::NEG_Y * 2.0), Vec3::new(99.0, 1.0, 99.0));
        strike(&mut solver[id], &kicks);
        let energy = |tree: &Tree| kinetic_energy(tree) / mass(tree) + GRAVITY * center(tree).y;
        // Links that spin at tens of radians a second make the energy drift up and down by a few hundredths.
        let start = energy(&solver[id]);
        for step in 0..150 {
            run(&mut solver, &mut level, DT);
            prop_assert!(energy(&solver[id]) < 1.03 * start, "step {step}: {} from {start}", energy(&solver[id]));
            prop_assert!(solver[id].capsules().all(|(_, capsule)| capsule.bottom() > -1.0 - capsule.radius), "step {step}");
        }
        prop_assert!(solver[id].capsules().all(|(_, capsule)| capsule.bottom() > -1.01));
        prop_assert!(energy(&solver[id]) < 0.1 * start, "{} is left of {start}", energy(&solver[id]));
    }

    #[test]
    fn muscles_of_any_gain_bring_a_struck_tree_back_into_shape(
        links in any_links(), kicks in kicks(2.0), frequency in 0.5..5.0f32, damping in 0.7..3.0f32,
    ) {
        let (mut solver, id) = alone(Tree::new(&links).unwrap());
        let (mut drive, mut bodies, targets) = drive_of(&links, Motor::muscles(10f32.powf(frequency), damping));
        strike(&mut solver[id], &kicks);
        let energy = kinetic_energy(&solver[id]);
        for _ in 0..180 {
            prop_assert!(solver[id].drive(&mut drive, &mut bodies, &targets, DT).is_ok());
            prop_assert!(solver.step_alone(Vec3::ZERO, DT).is_ok() && kinetic_energy(&solver[id]) < 1.05 * energy);
        }
        let turn = |i: usize| solver[id].body(i).unwrap().placement.rotation * targets[i].rotation.conjugate();
        // Its spin still pulls at it.
        let allowed = 0.02 + (solver[id].body(0).unwrap().angular_velocity.length() / 10f32.powf(frequency)).powi(2) / 10.0;
        prop_assert!((0..links.len()).all(|i| turn(i).angle_between(turn(links[i].parent.unwrap_or(0))) < allowed));
    }

    #[test]
    fn pins_of_any_gain_follow_a_moving_target_exactly(
        links in any_links(), velocity in support::vector(5.0), spin in support::vector(6.0), frequency in 0.3..5.0f32,
    ) {
        let (mut solver, id) = alone(Tree::new(&links).unwrap());
        let (mut drive, mut bodies, start) = drive_of(&links, Motor::pins(10f32.powf(frequency), 1.0));
        for step in 0..60u8 {
            let time = f32::from(step) * DT;
            let whole = Placement::new(velocity * time, Quat::from_scaled_axis(spin * time * time * 0.5));
            let targets: Vec<Placement> = start.iter().map(|at| whole * *at).collect();
            prop_assert!(solver[id].drive(&mut drive, &mut bodies, &targets, DT) == Status::Ok);
            prop_assert!(solver.step_alone(Vec3::NEG_Y * GRAVITY, DT).is_ok());
            let errors = solver[id].bodies().zip(&targets).map(|(body, at)| body.placement.position.distance(at.position));
            prop_assert!(errors.fold(0.0, f32::max) < 2e-3, "step {step}");
        }
    }

    #[test]
    fn bad_numbers_are_refused_and_leave_it_finite(links in any_links(), wild in prop::collection::vec(support::wild(), 12)) {
        let (mut solver, id) = alone(solid(&links, 0.05));
        let vector = |at: usize| Vec3::from_slice(&wild[at..]);
        let status = solver[id].apply_impulse(0, vector(0), vector(3));
        prop_assert!((vector(0) + vector(3)).is_finite() || status == Status::BadNumber);
        solver[id].set_mass(0, wild[6], vector(7), Mat3::IDENTITY * wild[10]);
        solver.explode(vector(2), wild[5], wild[8]);
        let mut level = ShapeList::with_ground();
        for step in 0..20 {
            (level.gravity, level.time_step) = if step == 3 { (vector(9), wild[11]) } else { (Vec3::NEG_Y * GRAVITY, DT) };
            solver.step(&mut level);
            prop_assert!(solver[id].bodies().all(|body| (body.world_center() + body.linear_velocity + body.angular_velocity).is_finite()));
        }
    }
}

#[test]
fn an_impossible_tree_is_refused_by_name() {
    let good = Link::new(None, rod(Placement::IDENTITY, 1.0, 1.0));
    let child = Link::new(Some(0), good.body);
    for (second, cause) in [
        (good, "wrong parent"),
        (Link::new(Some(0), Body::fixed(Placement::IDENTITY)), "body of link 1"),
        (child.with_joint(Joint::hinge(1.0, -1.0)), "greatest angle of link 1"),
        (child.with_joint(Joint::cone(f32::NAN, 1.0, 1.0)), "swing about Y of link 1"),
    ] {
        let error = Tree::new(&[good, second]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
