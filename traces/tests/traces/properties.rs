//! Random swings against dense substeps.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sinew_traces::glam::{DQuat, DVec3, Vec3};
use sinew_traces::{
    Hits, Hurt, Motion, Pair, Placement, Repeat, Scene, Section, Shape, Status, TOLERANCE, Touch, Touches, Tracer,
    Weapon, sweep, sweep_pairs,
};

use crate::reference::{Exact, gap, signed_distance};
use crate::{blade, cut, opened, owners, post, run, scene_of};

const DT: f32 = 0.1;

fn vector(size: f64) -> impl Strategy<Value = DVec3> {
    // Zeros make the parallel and still cases, which chance alone never would.
    let part = || prop_oneof![1 => Just(0.0), 5 => -size..size];
    [part(), part(), part()].prop_map(DVec3::from_array)
}

fn shape() -> impl Strategy<Value = Shape> {
    prop_oneof![
        (vector(0.8), vector(0.2), 0.005f32..0.1).prop_map(|(a, b, r)| Shape::capsule(a.as_vec3(), b.as_vec3(), r)),
        (vector(0.1), 0.005f32..0.2).prop_map(|(center, radius)| Shape::sphere(center.as_vec3(), radius)),
        vector(0.4).prop_map(|half| Shape::cuboid(half.abs().as_vec3() + 0.002)),
        (0.05f32..0.4, 0.002f32..0.05).prop_map(|(radius, thickness)| Shape::disc(radius, thickness)),
    ]
}

/// A blade turns about the origin and slides along its axis, while a target drifts and turns near its way.
#[derive(Clone, Debug)]
struct Case {
    blade: Shape,
    turn: DVec3,
    slide: f64,
    target: Shape,
    start: Exact,
    drift: DVec3,
    spin: DVec3,
    /// Added to every position.
    offset: DVec3,
}

impl Case {
    /// The weapon's origin is its grip, which is not the pivot.
    fn weapon(&self, u: f64) -> Exact {
        let rotation = DQuat::from_scaled_axis(self.turn * u);
        let along = self.turn.normalize_or(DVec3::Z) * (self.slide * u);
        Exact(self.offset + rotation * (DVec3::Z * 0.3) + along, rotation)
    }

    fn target(&self, u: f64) -> Exact {
        Exact(self.offset + self.start.0 + self.drift * u, DQuat::from_scaled_axis(self.spin * u) * self.start.1)
    }

    fn target_motion(&self) -> Motion {
        Motion::straight(self.target(0.0).rounded(), self.target(1.0).rounded())
    }

    fn weapon_def(&self) -> Weapon {
        let Shape::Capsule { a, b, radius } = self.blade else { unreachable!() };
        Weapon::new([Section::capsule("edge", a, b, radius)]).unwrap()
    }

    /// No overlap of more than `slack` comes before the hit, and the hit has no gap beyond the tolerance and `slack`.
    fn check(&self, weapon: impl Fn(f64) -> Exact, hit: Option<f32>, slack: f64) -> Result<(), TestCaseError> {
        let gap_at = |u: f64| gap(&self.blade, weapon(u), &self.target, self.target(u));
        let until = hit.map(|time| f64::from(time / DT));
        if let Some(u) = until {
            prop_assert!(gap_at(u) <= f64::from(TOLERANCE) + slack, "a hit across a gap of {}", gap_at(u));
        }
        for u in (0..=512).map(|i| until.unwrap_or(1.0) * f64::from(i) / 512.0).filter(|_| until != Some(0.0)) {
            prop_assert!(gap_at(u) >= -slack, "an overlap of {} at {u}, and the hit at {until:?}", gap_at(u));
        }
        Ok(())
    }
}

prop_compose! {
    fn case()(
        length in prop_oneof![1 => Just(0.0f32), 6 => 0.1f32..1.2], radius in 0.002f32..0.05,
        turn in vector(1.75), slide in -0.5..0.5, target in shape(), facing in vector(2.0),
        (when, along, aside) in (0.2..1.0, 0.0..1.1, vector(0.25)), drift in vector(0.8), spin in vector(1.5),
    ) -> Case {
        let start = Exact(DVec3::ZERO, DQuat::from_scaled_axis(facing));
        let blade = Shape::capsule(Vec3::ZERO, Vec3::Z * length, radius);
        let mut case = Case { blade, turn, slide, target, start, drift, spin, offset: DVec3::ZERO };
        case.start.0 = case.weapon(when).to_world(DVec3::Z * (along * f64::from(length))) + aside - drift * when;
        case
    }
}

fn pair(case: &Case) -> Pair {
    let arc = Motion::arc(case.weapon(0.0).rounded(), case.weapon(1.0).rounded());
    Pair::new(case.blade, arc, case.target, case.target_motion())
}

fn together(pairs: &[Pair]) -> Vec<Option<Touch>> {
    let mut touches = Touches::new();
    sweep_pairs(pairs, DT, &mut touches);
    touches.iter().map(|answer| answer.unwrap()).collect()
}

/// The answers of `sweep` and of `sweep_pairs`.
fn touches(case: &Case) -> [Option<Touch>; 2] {
    let pair = pair(case);
    [sweep(&pair.weapon, &pair.weapon_motion, &pair.target, &pair.target_motion, DT).unwrap(), together(&[pair])[0]]
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn two_placements_agree_with_dense_substeps(case in case()) {
        for touch in touches(&case) {
            case.check(|u| case.weapon(u), touch.map(|touch| touch.time), 1e-5)?;
        }
    }

    #[test]
    fn it_holds_a_kilometre_from_the_origin(mut case in case()) {
        case.offset = DVec3::new(600.0, 30.0, -800.0);
        for touch in touches(&case) {
            case.check(|u| case.weapon(u), touch.map(|touch| touch.time), 1.2e-4)?;
        }
    }

    #[test]
    fn point_normal_and_velocity_agree_with_the_motion(case in case(), method in 0..2usize) {
        let Some(touch) = touches(&case)[method] else { return Ok(()) };
        prop_assert!(touch.normal.is_normalized());
        let (u, point) = (f64::from(touch.time / DT), touch.point.as_dvec3());
        let velocity = |of: &dyn Fn(f64) -> Exact| {
            let local = of(u).to_local(point);
            (of(u + 1e-6).to_world(local) - of(u - 1e-6).to_world(local)) / (2e-6 * f64::from(DT))
        };
        let relative = velocity(&|u| case.weapon(u)) - velocity(&|u| case.target(u));
        prop_assert!(relative.distance(touch.velocity.as_dvec3()) < 0.01, "{relative} and {touch:?}");
        if touch.depth < 1e-3 {
            let over = |height: f64| case.target(u).to_local(point + touch.normal.as_dvec3() * height);
            prop_assert!(signed_distance(&case.target, over(0.0)).abs() < 2e-5);
            prop_assert!((signed_distance(&case.target, over(0.1)) - 0.1).abs() < 1e-4);
            prop_assert!(signed_distance(&case.blade, case.weapon(u).to_local(point)) < 1.2e-4);
        }
    }

    #[test]
    fn a_pair_is_not_changed_by_its_company(cases in prop::collection::vec(case(), 5), count in 0..150usize) {
        let pairs: Vec<Pair> = cases.iter().map(pair).cycle().take(count).collect();
        let alone: Vec<_> = pairs.iter().map(|pair| together(&[*pair])[0]).collect();
        prop_assert_eq!(together(&pairs), alone);
    }

    /// The blade is now the target, so the target moves on a screw, and each of the two in turn is the longer.
    #[test]
    fn a_pair_touches_at_the_same_gap_either_way_round(case in case(), end in vector(0.8), radius in 0.005f32..0.1) {
        let case = Case { target: Shape::capsule(end.as_vec3(), Vec3::ZERO, radius), ..case };
        let Pair { weapon, weapon_motion, target, target_motion, .. } = pair(&case);
        let touch = together(&[Pair::new(target, target_motion, weapon, weapon_motion)])[0];
        case.check(|u| case.weapon(u), touch.map(|touch| touch.time), 1e-5)?;
    }

    #[cfg(feature = "proptest")]
    #[test]
    fn the_strategys_pairs_touch_no_later_than_dense_substeps_do(pair in sinew_traces::strategy::pair()) {
        let exact = |motion: Motion, u: f32| Exact(motion.at(u).position.as_dvec3(), motion.at(u).rotation.as_dquat());
        let gap_at = |u: f32| gap(&pair.weapon, exact(pair.weapon_motion, u), &pair.target, exact(pair.target_motion, u));
        let first = (0..=64).map(|step| step as f32 / 64.0).find(|&u| gap_at(u) < -1e-5);
        let time = together(&[pair])[0].map(|touch| touch.time);
        prop_assert!(first.is_none_or(|first| time.is_some_and(|time| time <= first * DT)));
    }

    #[test]
    fn a_path_with_easing_and_a_corner_agrees_with_dense_substeps(case in case(), corner in 0.1f64..0.9, kick in vector(0.5)) {
        let path = |u: f64| {
            let Exact(position, rotation) = case.weapon(u * u * (3.0 - 2.0 * u));
            Exact(position + kick * (u - corner).max(0.0), rotation)
        };
        let scene = scene_of(DT, &[(Hurt::body(1, 0, case.target), case.target_motion())]);
        let hits = run(&mut opened(Tracer::new(0)), &case.weapon_def(), |t| path(f64::from(t / DT)).rounded(), &scene, &(), DT);
        case.check(path, hits.first().map(|hit| hit.time), 4e-4)?;
    }

    #[test]
    fn the_level_agrees_with_dense_substeps(mut case in case()) {
        (case.drift, case.spin) = (DVec3::ZERO, DVec3::ZERO);
        let (level, path) = ([(case.target, case.start.rounded())], |t: f32| case.weapon(f64::from(t / DT)).rounded());
        let hits = run(&mut opened(Tracer::new(0)), &case.weapon_def(), path, &Scene::new(DT), &level, DT);
        case.check(|u| case.weapon(u), hits.first().map(|hit| hit.time), 2e-5)?;
    }

    #[cfg(feature = "rapier")]
    #[test]
    fn a_rapier_hull_or_mesh_agrees_with_dense_substeps(mut case in case(), half in vector(0.4), mesh in any::<bool>()) {
        use rapier3d::prelude::{ColliderBuilder, Cuboid, PhysicsWorld, Pose};
        let half = half.abs().as_vec3() + 0.01;
        (case.target, case.drift, case.spin) = (Shape::cuboid(half), DVec3::ZERO, DVec3::ZERO);
        // A mesh is hollow, so it cannot tell that a blade starts inside it.
        prop_assume!(!mesh || gap(&case.blade, case.weapon(0.0), &case.target, case.start) > 0.0);
        let ((corners, triangles), at) = (Cuboid::new(half).to_trimesh(), case.start.rounded());
        let collider = if mesh { ColliderBuilder::trimesh(corners, triangles).ok() } else { ColliderBuilder::convex_hull(&corners) };
        let mut world = PhysicsWorld::new();
        world.insert_collider(collider.unwrap().position(Pose::from_parts(at.position, at.rotation)), None);
        world.step();
        let (level, path) = (sinew_traces::RapierLevel::fixed(&world), |t: f32| case.weapon(f64::from(t / DT)).rounded());
        let hits = run(&mut opened(Tracer::new(0)), &case.weapon_def(), path, &Scene::new(DT), &level, DT);
        case.check(|u| case.weapon(u), hits.first().map(|hit| hit.time), 4e-4)?;
    }

    #[test]
    fn the_frame_rate_changes_nothing(mut case in case(), steps in 2u32..24) {
        case.blade = Shape::capsule(Vec3::ZERO, Vec3::Z, 0.01);
        let path = |u: f64| case.weapon(u * u);
        let (weapon, dt) = (case.weapon_def(), DT / steps as f32);
        let (mut tracer, mut scene, mut hits, mut times) = (opened(Tracer::new(0)), Scene::default(), Hits::new(), vec![]);
        for start in (0..steps).map(|step| step as f32 * dt) {
            let u = |t: f32| f64::from((start + t) / DT);
            scene.begin(dt);
            scene.add_along(Hurt::body(1, 0, case.target), |t| case.target(u(t)).rounded());
            tracer.sweep(&weapon, |t| path(u(t)).rounded(), &scene, &(), &mut hits);
            times.extend(hits.iter().map(|hit| start + hit.time));
        }
        prop_assert!(times.len() <= 1);
        case.check(path, times.first().copied(), 1e-4)?;
    }

    #[test]
    fn the_broad_phase_loses_nothing(
        items in prop::collection::vec((vector(3.0), vector(1.0), prop_oneof![9 => 0.01f32..0.4, 1 => 1.0f32..3.0]), 1..400),
        center in vector(300.0),
    ) {
        let center = center.as_vec3();
        let path = |t| Placement::new(center, cut(t).rotation);
        let items: Vec<(Shape, Motion)> = items.iter().map(|&(at, drift, radius)| {
            let [from, to] = [at, at + drift].map(|at| Placement::at(center + at.as_vec3()));
            (Shape::sphere(Vec3::ZERO, radius), Motion::straight(from, to))
        }).collect();
        let hurts: Vec<_> = items.iter().zip(1..).map(|(&(shape, motion), owner)| (Hurt::body(owner, 0, shape), motion)).collect();
        let (mut tracer, mut hits) = (opened(Tracer::new(0)), Hits::new());
        tracer.teleport(path(0.0));
        prop_assert_eq!(tracer.sweep_to(&blade(), path(DT), &scene_of(DT, &hurts), &(), &mut hits), Status::Ok);
        prop_assert!(hits.is_sorted_by(|a, b| a.time <= b.time));
        let (found, arc) = (owners(&hits), Motion::arc(path(0.0), path(DT)));
        for ((shape, motion), owner) in items.iter().zip(1..) {
            let touches = |radius| sweep(&Shape::capsule(Vec3::ZERO, Vec3::Z, radius), &arc, shape, motion, DT).unwrap().is_some();
            // Within the tolerance, either answer is right.
            let count = found.iter().filter(|&&hit| hit == owner).count();
            prop_assert!((usize::from(touches(0.0198))..=usize::from(touches(0.0202))).contains(&count));
        }
    }

    #[test]
    fn the_order_of_the_scene_changes_nothing(places in prop::collection::vec((0u32..4, vector(1.0)), 1..12)) {
        let mut posts: Vec<_> = places.iter().zip(0..).map(|(&(owner, at), part)| post(owner, part, at.as_vec3())).collect();
        let trace = |posts: &[_], repeat| {
            run(&mut opened(Tracer::new(0).with_repeat(repeat)), &blade(), cut, &scene_of(DT, posts), &(), DT)
        };
        for repeat in [Repeat::OncePerOwner, Repeat::OncePerPart, Repeat::Every(0.02)] {
            let forward = trace(&posts, repeat);
            posts.reverse();
            prop_assert_eq!(forward, trace(&posts, repeat));
        }
    }

    #[test]
    fn a_segment_motion_carries_both_ends(middle in vector(1.0), from in vector(1.0), to in vector(1.0)) {
        let ends = |middle: DVec3, way: DVec3| [-0.2, 0.2].map(|s| (middle + way.normalize_or(DVec3::NEG_Y) * s).as_vec3());
        let (from, to) = (ends(DVec3::ZERO, from), ends(middle, to));
        for (fraction, ends) in [(0.0, from), (1.0, to)] {
            let at = Motion::segment(from, to).at(fraction);
            prop_assert!(at.transform_point(Vec3::Y * -0.2).distance(ends[0]) < 1e-4);
            prop_assert!(at.transform_point(Vec3::Y * 0.2).distance(ends[1]) < 1e-4);
        }
    }
}
