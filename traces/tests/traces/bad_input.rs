//! Degenerate shapes and wild numbers.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sinew_traces::glam::{Quat, Vec3};
use sinew_traces::{
    GuardVolume, Hits, Hurt, Method, Motion, Pair, Placement, Projectile, Repeat, Scene, Section, Shape, Status,
    Touches, Tracer, Trail, Weapon, sweep, sweep_pairs,
};

use crate::{blade, cut, opened, owners, post, scene_of, yaw};

#[test]
fn degenerate_shapes_give_a_status_and_no_hit() {
    let still = Motion::still(Placement::IDENTITY);
    for shape in [
        Shape::sphere(Vec3::ZERO, 0.0),
        Shape::sphere(Vec3::NAN, 1.0),
        Shape::capsule(Vec3::ZERO, Vec3::INFINITY, 1.0),
        Shape::capsule_y(1.0, -1.0),
        Shape::cuboid(Vec3::new(1.0, 0.0, 1.0)),
        Shape::disc(f32::NAN, 0.1),
        Shape::disc(0.1, 0.3),
    ] {
        let (mut scene, mut hits) = (Scene::new(0.1), Hits::new());
        assert_eq!(scene.add(Hurt::body(1, 0, shape), still), Status::BadShape, "{shape:?}");
        assert_eq!(scene.add_along(Hurt::body(1, 0, shape), cut), Status::BadShape);
        opened(Tracer::new(0)).sweep(&blade(), cut, &scene, &[(shape, Placement::IDENTITY)], &mut hits);
        assert!(hits.is_empty());
        assert_eq!(sweep(&Shape::capsule_y(1.0, 1.0), &still, &shape, &still, 0.1), Err(Status::BadShape));
    }
}

#[test]
fn a_bad_weapon_is_refused_by_name() {
    assert!(Weapon::new([]).unwrap_err().to_string().contains("at least one section"));
    let error =
        Weapon::new([Section::sphere("tip", Vec3::Z, 0.1), Section::sphere("pommel", Vec3::ZERO, 0.0)]).unwrap_err();
    assert!(error.to_string().contains("`pommel`"));
}

#[test]
fn a_bad_placement_costs_one_step_and_no_more() {
    let scene = scene_of(0.1, &[post(1, 0, Vec3::Z * 0.5)]);
    for bad in [
        Placement::at(Vec3::NAN),
        Placement::at(Vec3::X * 1e30),
        Placement::new(Vec3::ZERO, Quat::from_array([0.0; 4])),
    ] {
        let (mut tracer, mut hits) = (opened(Tracer::new(0)), Hits::new());
        let glitch = |t: f32| if (0.07..0.08).contains(&t) { bad } else { cut(t) };
        assert_eq!((tracer.sweep(&blade(), glitch, &scene, &(), &mut hits), hits.len()), (Status::BadNumber, 0));
        assert_eq!((tracer.sweep_to(&blade(), bad, &scene, &(), &mut hits), hits.len()), (Status::BadNumber, 0));
        assert_eq!((tracer.sweep_to(&blade(), yaw(-60.0), &scene, &(), &mut hits), hits.len()), (Status::Ok, 0));
        tracer.sweep_to(&blade(), yaw(60.0), &scene, &(), &mut hits);
        assert_eq!(owners(&hits), [1]);
    }
}

#[test]
fn bad_times_and_settings_are_named() {
    let step = |tracer: Tracer, dt| opened(tracer).sweep(&blade(), cut, &Scene::new(dt), &(), &mut Hits::new());
    for dt in [f32::NAN, -0.1, 11.0] {
        assert_eq!([Scene::default().begin(dt), step(Tracer::new(0), dt)], [Status::BadTime; 2]);
    }
    assert_eq!(Tracer::new(0).open(f32::NAN), Status::BadTime);
    assert_eq!(step(Tracer::new(0).with_method(Method::Rays { count: 0, every: 1 }), 0.1), Status::BadSetting);
    assert_eq!(step(Tracer::new(0).with_repeat(Repeat::Every(0.0)), 0.1), Status::BadSetting);
    assert_eq!(step(Tracer::new(0), 0.0), Status::Ok);
}

fn wild() -> impl Strategy<Value = f32> {
    let odd =
        [0.0, -0.0, 1e-40, 1e-20, 1e-7, 9e3, 9e6, -9e6, 1e20, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    prop_oneof![12 => 0.0f32..0.5, 1 => prop::sample::select(odd.to_vec())]
}

fn wild_vector() -> impl Strategy<Value = Vec3> {
    [wild(), wild(), wild()].prop_map(Vec3::from_array)
}

fn wild_placement() -> impl Strategy<Value = Placement> {
    (wild_vector(), wild_vector(), wild())
        .prop_map(|(at, v, w)| Placement::new(at, Quat::from_array([v.x, v.y, v.z, w])))
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_numbers_make_a_panic_or_a_hit_that_is_not_finite(
        [a, b, c, d] in [wild_placement(), wild_placement(), wild_placement(), wild_placement()],
        [dt, from, to, radius] in [wild(), wild(), wild(), wild()],
        [u, v] in [wild_vector(), wild_vector()],
    ) {
        let shapes = [Shape::capsule(u, v, radius), Shape::cuboid(u), Shape::disc(v.x + radius, radius)];
        let (mut scene, mut hits, mut all) = (Scene::new(dt), Hits::new(), Vec::new());
        for (shape, owner) in shapes.into_iter().zip(1..) {
            scene.add(Hurt::body(owner, 0, shape), Motion::arc(c, d));
        }
        let (path, level) = (|t: f32| Motion::arc(a, b).at(t / dt), [(shapes[1], d)]);
        for method in [Method::Sweep, Method::Rays { count: 3, every: 1 }] {
            let mut tracer = Tracer::new(0).with_method(method);
            tracer.set_window(1, Some(from.min(0.01)..to));
            tracer.sweep(&blade(), path, &scene, &level, &mut hits);
            all.extend_from_slice(&hits);
            tracer.open(from);
            tracer.sweep_to(&blade(), a, &scene, &level, &mut hits);
            all.extend_from_slice(&hits);
        }
        let mut arrow = Projectile::new(0, a.position, u, radius).with_gravity(v);
        arrow.step(&scene, &level, &mut hits);
        for hit in all.iter().chain(&hits) {
            let finite = (hit.point + hit.velocity + hit.placement.position).is_finite() && hit.depth.is_finite();
            prop_assert!(finite && hit.normal.is_normalized() && (0.0..=dt).contains(&hit.time), "{hit:?}");
        }
        let mut touches = Touches::new();
        let pairs = shapes.map(|shape| Pair::new(Shape::capsule(v, u, from), Motion::arc(a, b), shape, Motion::arc(c, d)));
        sweep_pairs(&pairs, dt, &mut touches);
        for (pair, answer) in pairs.iter().zip(touches.iter()) {
            let alone = sweep(&pair.weapon, &pair.weapon_motion, &pair.target, &pair.target_motion, dt);
            prop_assert_eq!(answer.err(), alone.err());
            if let Ok(Some(touch)) = answer {
                let finite = (touch.point + touch.velocity + touch.depth).is_finite();
                prop_assert!(finite && touch.normal.is_normalized() && (0.0..=dt).contains(&touch.time), "{touch:?}");
            }
        }
        let volume = GuardVolume::new(shapes[0], c);
        let ahead = [volume.predict_swing(&blade(), path, from..to), volume.predict_projectile(&arrow, to)];
        for threat in ahead.into_iter().flatten().flatten().chain(volume.cast_from(&blade(), a, radius)) {
            prop_assert!((threat.point + threat.normal + threat.velocity + threat.blade + threat.time).is_finite());
        }
        let mut trail = Trail::new(u, v, to);
        trail.record(dt, path);
        prop_assert!(trail.points().all(|point| (point.base + point.tip + point.age).is_finite()));
    }
}
