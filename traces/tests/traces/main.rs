//! Tests through the public API.
#![allow(unused_must_use, reason = "a test reads a status where that is what it is about")]

mod bad_input;
mod drawing;
mod guards;
mod known_faults;
mod properties;
#[cfg(feature = "rapier")]
mod rapier;
mod reference;
mod swings;
mod windows;

use sinew_traces::glam::{Quat, Vec3};
use sinew_traces::{Hit, Hits, Hurt, Level, Motion, Placement, Scene, Section, Shape, Status, Tracer, Weapon};

/// One metre along +Z from the pivot, 2 cm in radius.
fn blade() -> Weapon {
    Weapon::new([Section::capsule("edge", Vec3::ZERO, Vec3::Z, 0.02)]).unwrap()
}

/// Turned about +Y, so that the blade points at `around(degrees, 1.0)`.
fn yaw(degrees: f32) -> Placement {
    Placement::new(Vec3::ZERO, Quat::from_rotation_y(degrees.to_radians()))
}

fn around(degrees: f32, distance: f32) -> Vec3 {
    yaw(degrees).transform_point(Vec3::Z * distance)
}

/// An upright capsule 3 cm in radius.
fn post(owner: u32, part: u32, at: Vec3) -> (Hurt, Motion) {
    (Hurt::body(owner, part, Shape::capsule_y(1.0, 0.03)), Motion::still(Placement::at(at)))
}

fn scene_of(dt: f32, items: &[(Hurt, Motion)]) -> Scene {
    let mut scene = Scene::new(dt);
    for &(hurt, motion) in items {
        assert_eq!(scene.add(hurt, motion), Status::Ok);
    }
    scene
}

fn opened(mut tracer: Tracer) -> Tracer {
    tracer.open(0.0);
    tracer
}

/// Traces `path` for `seconds` in steps of the scene's length. Times in the hits count from the start of the first.
fn run(
    tracer: &mut Tracer,
    weapon: &Weapon,
    path: impl Fn(f32) -> Placement,
    scene: &Scene,
    level: &impl Level,
    seconds: f32,
) -> Vec<Hit> {
    let (mut hits, mut all) = (Hits::new(), Vec::new());
    for step in 0..(seconds / scene.dt() - 1e-3).ceil() as u32 {
        let start = step as f32 * scene.dt();
        assert_eq!(tracer.sweep(weapon, |t| path(start + t), scene, level, &mut hits), Status::Ok);
        for &(mut hit) in &hits {
            hit.time += start;
            all.push(hit);
        }
    }
    all
}

/// From -60° to 60° in 0.1 s, and then still.
fn cut(time: f32) -> Placement {
    yaw(-60.0 + 1200.0 * time.min(0.1))
}

fn owners(hits: &[Hit]) -> Vec<u32> {
    hits.iter().filter_map(|hit| hit.struck.owner()).collect()
}

#[track_caller]
fn assert_near(actual: Vec3, expected: Vec3, within: f32) {
    assert!(actual.distance(expected) <= within, "{actual} is not within {within} of {expected}");
}

#[test]
fn definitions_and_scenes_can_be_shared_between_threads() {
    let (weapon, scene) = (blade(), scene_of(0.1, &[post(1, 0, around(0.0, 0.5))]));
    let trace = || run(&mut opened(Tracer::new(0)), &weapon, cut, &scene, &(), 0.1);
    let elsewhere = std::thread::scope(|scope| scope.spawn(trace).join().unwrap());
    assert_eq!((elsewhere.len(), elsewhere), (1, trace()));
}

#[test]
fn a_placement_composes_and_inverts_as_its_matrix_does() {
    use sinew_traces::glam::Affine3A;
    let (hand, grip) =
        (Placement::new(Vec3::ONE, yaw(40.0).rotation), Placement::from((Vec3::Y, Quat::from_rotation_x(1.0))));
    assert!(Affine3A::from(hand * grip).abs_diff_eq(Affine3A::from(hand) * Affine3A::from(grip), 1e-6));
    assert!(Affine3A::from(hand.inverse()).abs_diff_eq(Affine3A::from(hand).inverse(), 1e-6));
}

/// Checked when this file is compiled.
const _: fn() = || {
    use sinew_traces::*;
    fn plain<T: std::fmt::Debug + Clone + Send + Sync + 'static>() {}
    fn error<T: std::error::Error + Clone + Send + Sync + 'static>() {}
    plain::<(Weapon, Section, Tracer, Scene, Hurt, Hits, Hit, Struck, Shape, Motion, Placement, Projectile)>();
    plain::<(Pair, Touch, Touches, Trail, TrailPoint, GuardVolume, Threat, Nearest, Method, Repeat)>();
    error::<Error>();
    error::<Status>();
};
