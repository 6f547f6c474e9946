//! Faults that users of other IK systems have reported.

use sinew_ik::glam::{Quat, Vec3, vec3};
use sinew_ik::rig::{Pose, Skeleton, Transform};
use sinew_ik::{Chain, ChainSolver, Method, Status, Target, TwoBone};

use crate::rigs::{at, line};

const METHODS: [Method; 3] = [Method::LeastSquares, Method::Ccd, Method::Fabrik];

fn arm(scale: Vec3) -> (Skeleton, TwoBone) {
    let skeleton = line(Transform::IDENTITY.with_scale(scale), &[Vec3::X * 0.3; 2]);
    let limb = TwoBone::new(&skeleton, "j0", "j1", "j2").unwrap();
    (skeleton, limb)
}

#[test]
fn elbow_does_not_jump_between_solutions() {
    let (skeleton, limb) = arm(Vec3::ONE);
    let mut animated = Pose::new(&skeleton);
    assert_eq!(limb.solve(&mut animated, Target::at(Vec3::X * 0.4).pole(Vec3::Y)), Status::Ok);
    let mut last = at(&skeleton, &animated, "j1");
    assert!(last.distance(vec3(0.2, 0.2236, 0.0)) < 1e-4, "{last}");
    // Steps of 1 mm on a circle from +X, through the pole's +Y, and well beyond.
    for step in 1..1000 {
        let (mut pose, target) = (animated.clone(), Quat::from_rotation_z(step as f32 / 400.0) * Vec3::X * 0.4);
        assert_eq!(limb.solve(&mut pose, target), Status::Ok);
        let elbow = at(&skeleton, &pose, "j1");
        assert!(elbow.distance(last) < 0.01, "step {step}");
        last = elbow;
    }
}

#[test]
fn full_extension_neither_flips_nor_gives_nan() {
    let (skeleton, limb) = arm(Vec3::ONE);
    for distance in [0.0, 0.599, 0.6, 0.601, 10.0] {
        let mut pose = Pose::new(&skeleton);
        let reach = limb.solve(&mut pose, Target::at(Vec3::X * distance).pole(Vec3::Y));
        assert_eq!(reach, if distance > 0.6 { Status::OutOfReach } else { Status::Ok }, "{distance}");
        assert!(at(&skeleton, &pose, "j2").distance(Vec3::X * distance.min(0.6)) < 1e-5, "{distance}");
        let height = (0.09 - (0.5 * distance.min(0.6)).powi(2)).max(0.0).sqrt();
        assert!((at(&skeleton, &pose, "j1").y - height).abs() < 2e-4, "{distance}");
    }
}

#[test]
fn scale_does_not_break_the_solve() {
    for scale in [Vec3::splat(0.01), Vec3::splat(100.0), vec3(-1.0, 1.0, 1.0), vec3(1.0, 2.0, 1.0)] {
        let (skeleton, limb) = arm(scale);
        let (target, length) = (vec3(0.3, 0.2, 0.1) * scale, 0.6 * scale.x.abs());
        let solver = ChainSolver::default().with_tolerance(5e-5 * length).unwrap();
        let chain = Chain::new(&skeleton, "j0", "j2").unwrap().with_solver(solver);
        let (mut by_limb, mut by_chain) = (Pose::new(&skeleton), Pose::new(&skeleton));
        assert_eq!(limb.solve(&mut by_limb, Target::at(target).pole(Vec3::Y)), Status::Ok, "{scale}");
        assert_eq!(chain.solve(&mut by_chain, target), Status::Ok, "{scale}");
        for pose in [by_limb, by_chain] {
            assert!(at(&skeleton, &pose, "j2").distance(target) < 1e-4 * length, "{scale}");
            assert!(skeleton.joints().all(|joint| pose.scale(joint) == skeleton.rest_pose().scale(joint)));
        }
    }
}

#[test]
fn uneven_scale_inside_the_limb_is_never_a_false_reached() {
    let (skeleton, limb) = arm(Vec3::ONE);
    let chain = Chain::new(&skeleton, "j0", "j2").unwrap();
    let mut squashed = Pose::new(&skeleton);
    let _ = squashed.set_scale(limb.joints()[0], vec3(1.0, 2.0, 1.0));
    let target = vec3(0.3, 0.2, 0.1);
    let (mut by_limb, mut by_chain) = (squashed.clone(), squashed);
    for (reach, pose) in [(limb.solve(&mut by_limb, target), by_limb), (chain.solve(&mut by_chain, target), by_chain)] {
        assert_eq!(reach.is_reached(), at(&skeleton, &pose, "j2").distance(target) < 2e-4);
    }
}

#[test]
fn stretches_only_when_asked_and_only_to_the_cap() {
    let (skeleton, limb) = arm(Vec3::ONE);
    for (cap, tip, reach) in [(1.0, 0.6, Status::OutOfReach), (1.5, 0.9, Status::OutOfReach), (2.0, 1.0, Status::Ok)] {
        let (target, mut pose) = (Target::at(Vec3::Y).stretch(cap), Pose::new(&skeleton));
        assert_eq!(limb.solve(&mut pose, target), reach);
        assert!(at(&skeleton, &pose, "j2").distance(Vec3::Y * tip) < 1e-5);
        for method in METHODS {
            let chain = Chain::new(&skeleton, "j0", "j2").unwrap().with_solver(ChainSolver::new(method));
            let mut pose = Pose::new(&skeleton);
            assert_eq!(chain.solve(&mut pose, target), reach, "{method:?}");
            assert!(at(&skeleton, &pose, "j2").distance(Vec3::Y * tip) < 1e-5, "{method:?}");
        }
    }
}

#[test]
fn no_accuracy_floor() {
    let skeleton = line(Transform::IDENTITY, &[vec3(0.4, 0.3, 0.0), vec3(0.4, -0.3, 0.0)]);
    let target = vec3(0.8, 0.0, 0.0003);
    let mut pose = Pose::new(&skeleton);
    assert!(TwoBone::new(&skeleton, "j0", "j1", "j2").unwrap().solve(&mut pose, target).is_reached());
    assert!(at(&skeleton, &pose, "j2").distance(target) < 1e-6);
    for method in METHODS {
        let solver = ChainSolver::new(method).with_tolerance(1e-5).unwrap();
        let mut pose = Pose::new(&skeleton);
        assert!(Chain::new(&skeleton, "j0", "j2").unwrap().with_solver(solver).solve(&mut pose, target).is_reached());
        assert!(at(&skeleton, &pose, "j2").distance(target) < 1.1e-5, "{method:?}");
    }
}
