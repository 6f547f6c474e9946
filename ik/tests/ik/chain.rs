use proptest::prelude::*;
use sinew_ik::glam::{Quat, Vec3, vec3};
use sinew_ik::rig::{ModelPose, Pose, Transform};
use sinew_ik::{Chain, ChainSolver, ChainState, Limit, Link, Method, Status, Target};

use crate::rigs::*;
use crate::scenes::{Random, angle_between, chains_solved, limited_chain, tip_of};

fn method() -> impl Strategy<Value = Method> {
    prop_oneof![Just(Method::LeastSquares), Just(Method::Ccd), Just(Method::Fabrik)]
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_method_reaches_without_limits(method in method(), seed: u32, way in direction(), distance in 0.1f32..0.9) {
        let root = Transform::new(Vec3::ONE, Quat::from_rotation_x(1.0)).with_scale(Vec3::splat(0.01));
        let skeleton = line(root, &[Vec3::Y * 20.0; 5]);
        // CCD creeps near full extension.
        let solver = ChainSolver::new(method).with_iterations(if method == Method::Ccd { 1000 } else { 100 }).unwrap();
        let chain = Chain::new(&skeleton, "j0", "j5").unwrap().with_solver(solver);
        let (mut pose, target) = (disturbed(&skeleton, seed, 0.5), Vec3::ONE + way * distance);
        prop_assert_eq!(chain.solve(&mut pose, target), Status::Ok);
        prop_assert!(at(&skeleton, &pose, "j5").distance(target) < 1.1e-4);
        prop_assert!(skeleton.joints().all(|joint| pose.translation(joint) == skeleton.rest_pose().translation(joint)));
    }

    #[test]
    fn limits_hold_and_the_status_is_honest(method in method(), target in vector(0.8), pole in proptest::option::of(direction())) {
        let (mut links, _) = limited_chain(&mut Random(0));
        let goal = pole.map_or(Target::at(target), |pole| Target::at(target).pole(pole));
        let reach = ChainSolver::new(method).solve(&mut links, goal);
        let miss = tip_of(&links).distance(target);
        prop_assert!(if reach.is_reached() { miss < 1.1e-4 } else { miss > 0.9e-4 }, "{reach:?} {miss}");
        for (index, link) in links.iter().enumerate() {
            let (axis, twists, most_swing) = match index % 4 {
                1 => (Vec3::X, -0.351..1.751, 1e-3),
                3 => (Vec3::Z, -0.351..1.751, 1e-3),
                _ => (Vec3::Y, -0.501..0.501, 0.701),
            };
            let (twist, swing) = twist_and_swing(link.rotation, axis);
            prop_assert!(twists.contains(&twist) && swing < most_swing, "joint {index}: {twist} {swing}");
        }
    }

    #[test]
    fn weight_zero_changes_nothing(method in method(), seed: u32, target in vector(2.0), reversed: bool) {
        let skeleton = line(Transform::IDENTITY, &[Vec3::Y * 0.2; 5]);
        let (anchor, tip) = if reversed { ("j4", "j0") } else { ("j0", "j4") };
        let chain = Chain::new(&skeleton, anchor, tip).unwrap().with_solver(ChainSolver::new(method));
        let mut pose = disturbed(&skeleton, seed, 1.0);
        let _ = chain.with_limit_all(Limit::cone(0.1, 0.1).unwrap()).solve(&mut pose, Target::at(target).stretch(2.0).weight(0.0));
        prop_assert_eq!(pose, disturbed(&skeleton, seed, 1.0));
    }

    #[test]
    fn moving_and_turning_the_scene_changes_nothing(method in method(), shift in vector(3.0), turn in rotation(), miss in vector(0.1)) {
        let solve = |root: Transform| {
            let skeleton = line(root, &[Vec3::Y * 0.2; 5]);
            let mut pose = disturbed(&skeleton, 3, 1.0);
            let target = at(&skeleton, &pose, "j5") + root.transform_vector(miss);
            let _ = Chain::new(&skeleton, "j0", "j5").unwrap().with_solver(ChainSolver::new(method)).solve(&mut pose, target);
            root.inverse_transform_point(at(&skeleton, &pose, "j3"))
        };
        prop_assert!(solve(Transform::IDENTITY).distance(solve(Transform::new(shift, turn))) < 1e-3);
    }

    #[test]
    fn a_snake_rears_its_head_while_the_rest_lies_still(seed: u32, offset in vector(0.2), gaze in rotation()) {
        let root = Transform::from_rotation(Quat::from_rotation_y(1.0)).with_scale(Vec3::splat(0.01));
        let skeleton = line(root, &[Vec3::NEG_Z * 15.0; 10]);
        let lying = disturbed(&skeleton, seed, 0.2);
        let (mut pose, target) = (lying.clone(), at(&skeleton, &lying, "j6") + Vec3::Y * 0.5 + offset);
        let chain = Chain::new(&skeleton, "j6", "j0").unwrap();
        prop_assert_eq!(chain.solve(&mut pose, Target::at(target).rotation(gaze)), Status::Ok);
        prop_assert!(at(&skeleton, &pose, "j0").distance(target) < 1.1e-4);
        prop_assert!(angle_between(turned(&skeleton, &pose, "j0"), gaze) < 1e-4);
        for joint in ["j6", "j8", "j10"] {
            prop_assert!(at(&skeleton, &pose, joint).distance(at(&skeleton, &lying, joint)) < 1e-5);
        }
    }
}

#[test]
fn legal_poses_are_reached_within_limits() {
    for (solver, least) in [
        (ChainSolver::default(), 99.0),
        (ChainSolver::new(Method::Ccd), 95.0),
        (ChainSolver::new(Method::Fabrik), 99.0),
    ] {
        let solved = chains_solved(solver, 1000);
        assert!(solved >= least, "{solver:?}: {solved}");
    }
}

#[test]
fn a_hinge_keeps_its_meaning_when_the_chain_is_reversed() {
    let skeleton = line(Transform::IDENTITY, &[Vec3::Y * 0.3]);
    let chain = Chain::new(&skeleton, "j1", "j0").unwrap().with_limit_all(Limit::hinge(Vec3::X, 0.0, 0.5).unwrap());
    for (z, angle) in [(1.0, 0.5), (-1.0, 0.0)] {
        let mut pose = Pose::new(&skeleton);
        let _ = chain.solve(&mut pose, vec3(0.0, 0.3, z));
        assert!(angle_between(pose.rotation(chain.joints()[0]), Quat::from_rotation_x(angle)) < 1e-4);
    }
}

#[test]
fn the_iteration_cap_and_the_pole_are_honoured() {
    let (straight, target) = ([Link::new(Quat::IDENTITY, Vec3::Y * 0.2); 5], vec3(0.0, 0.5, 0.3));
    assert_eq!(
        ChainSolver::default().with_iterations(1).unwrap().solve(&mut straight.clone(), target),
        Status::Limited
    );
    for side in [1.0, -1.0] {
        let mut links = straight;
        assert!(ChainSolver::default().solve(&mut links, Target::at(target).pole(Vec3::X * side)).is_reached());
        assert!(tip_of(&links[..2]).x * side > 0.2);
    }
}

#[test]
fn stretched_bones_scale_along_their_own_axes_and_the_hand_keeps_its_size() {
    let skeleton = line(Transform::IDENTITY, &[Vec3::Y * 0.2, Vec3::X * 0.4, Vec3::X * 0.1]);
    let (chain, mut pose) = (Chain::new(&skeleton, "j0", "j2").unwrap(), Pose::new(&skeleton));
    assert!(chain.solve(&mut pose, Target::at(Vec3::Z * 0.9).stretch(2.0)).is_reached());
    let mut model = ModelPose::new(&skeleton);
    let _ = model.update(&skeleton, &pose);
    let mut matrices = model.matrices().to_vec();
    chain.stretch_skin(&pose, &mut matrices);
    for (matrix, scale) in matrices[1..].iter().zip([vec3(1.0, 1.5, 1.0), vec3(1.5, 1.0, 1.0), Vec3::ONE, Vec3::ONE]) {
        assert!(matrix.to_scale_rotation_translation().0.distance(scale) < 1e-4);
    }
}

/// Moves targets in steps of 4 mm in and out across the edge of a chain's range, along `lines` lines. Gives the furthest
/// that a joint moves in a step, and the fraction of steps in which the tip is on its target.
fn follow(links: &[Link], lines: u32, solve: impl Fn(&mut ChainState, &mut [Link], Vec3) -> Status) -> (f32, f32) {
    let (mut random, mut leap, mut reached, mut ticks) = (Random(4), 0.0_f32, 0u16, 0u16);
    for _ in 0..lines {
        let [from, to] = [0.0, -0.2].map(|lower| {
            let point = random.vector().normalize() * random.range(0.3, 1.1);
            point.with_y(point.y.abs() + lower)
        });
        let (steps, mut state, mut before) = ((from.distance(to) / 0.004) as u16, ChainState::default(), Vec::new());
        for step in 0..steps {
            let (mut solved, target) = (links.to_vec(), from.lerp(to, f32::from(step) / f32::from(steps)));
            let is_reached = solve(&mut state, &mut solved, target).is_reached();
            assert_eq!(is_reached, tip_of(&solved).distance(target) < 1.03e-4);
            let joints: Vec<Vec3> = (1..=solved.len()).map(|count| tip_of(&solved[..count])).collect();
            leap = before.iter().zip(&joints).map(|(a, b): (&Vec3, _)| a.distance(*b)).fold(leap, f32::max);
            (reached, ticks, before) = (reached + u16::from(is_reached), ticks + 1, joints);
        }
    }
    (leap, f32::from(reached) / f32::from(ticks))
}

/// Leaving full stretch alone moves a joint by 4.5 cm in a step.
const LEAP: f32 = 0.06;

#[test]
fn a_limited_chain_keeps_its_shape_near_the_edge_of_its_range() {
    for (count, swing) in [(3u8, 1.0), (5, 0.5), (8, 0.3)] {
        let link = Link::new(Quat::IDENTITY, Vec3::Y / f32::from(count));
        let spine = vec![link.limit(Quat::IDENTITY, Limit::cone(swing, 0.3).unwrap()); count.into()];
        for method in [Method::LeastSquares, Method::Ccd, Method::Fabrik] {
            let (leap, _) = follow(&spine, 8, |_, links, target| ChainSolver::new(method).solve(links, target));
            assert!(leap < LEAP, "{count} links by {method:?}: {leap}");
        }
    }
}

#[test]
fn a_hinged_chain_that_follows_a_target_never_jumps_and_reaches_as_often() {
    let (hinged, solver) = (limited_chain(&mut Random(0)).0, ChainSolver::default());
    let afresh = follow(&hinged, 24, |_, links, target| solver.solve(links, target));
    let followed = follow(&hinged, 24, |state, links, target| solver.update(state, links, target, 1.0 / 60.0));
    assert!(afresh.0 > 2.0 * LEAP, "no line has a change of shape: {afresh:?}");
    assert!(followed.0 < LEAP && followed.1 > afresh.1 - 0.03, "{followed:?} against {afresh:?}");
}
