//! Tests through the public API.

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
