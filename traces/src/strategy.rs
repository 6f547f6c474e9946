//! [proptest](https://docs.rs/proptest) strategies for shapes, weapons and swings, to test your own hurt shapes and guards.
//!
//! Values shrink toward zero: a still target at the origin, a swing that does not turn.
//!
//! ```
//! use proptest::prelude::*;
//! use sinew_traces::glam::Vec3;
//! use sinew_traces::{Hits, Hurt, Motion, Placement, Scene, Shape, Tracer, strategy};
//!
//! // However it is swung, a weapon that passes through the middle of this head hits it.
//! proptest!(|((weapon, swing) in (strategy::weapon(), strategy::swing()), when in 0.0f32..1.0)| {
//!     let Shape::Capsule { a, .. } = weapon.sections()[0].shape() else { unreachable!() };
//!     let head = Placement::at(swing.at(when).transform_point(a));
//!     let (mut scene, mut hits, mut tracer) = (Scene::new(0.1), Hits::new(), Tracer::new(0));
//!     scene.add(Hurt::body(1, 0, Shape::sphere(Vec3::ZERO, 0.1)), Motion::still(head));
//!     tracer.open(0.0);
//!     tracer.sweep(&weapon, |time| swing.at(time / 0.1), &scene, &(), &mut hits);
//!     prop_assert!(hits.len() == 1 && hits[0].time <= when * 0.1);
//! });
//! ```

use glam::{Quat, Vec3};
use proptest::prelude::*;

use crate::{Motion, Pair, Placement, Section, Shape, Weapon};

/// Each part is within `size` of zero, and is often zero: that makes the parallel and still cases, which chance
/// alone never would.
fn vector(size: f32) -> impl Strategy<Value = Vec3> {
    let part = move || prop_oneof![1 => Just(0.0), 5 => (-1.0f32..=1.0).prop_map(move |share| share * size)];
    [part(), part(), part()].prop_map(Vec3::from_array)
}

/// Any rotation, and a position within `extent` metres of the origin along each axis.
pub fn placement(extent: f32) -> impl Strategy<Value = Placement> {
    (vector(extent), vector(3.0)).prop_map(|(position, turn)| Placement::new(position, Quat::from_scaled_axis(turn)))
}

/// A capsule, a sphere, a box or a disc, from 4 mm across to about the size of a person, near its origin.
pub fn shape() -> impl Strategy<Value = Shape> {
    prop_oneof![
        (vector(0.8), vector(0.2), 0.005f32..0.1).prop_map(|(a, b, radius)| Shape::capsule(a, b, radius)),
        (vector(0.1), 0.005f32..0.2).prop_map(|(center, radius)| Shape::sphere(center, radius)),
        vector(0.4).prop_map(|half| Shape::cuboid(half.abs() + 0.002)),
        (0.05f32..0.4, 0.002f32..0.05).prop_map(|(radius, thickness)| Shape::disc(radius, thickness)),
    ]
}

/// One to three sections, named `"0"`, `"1"` and `"2"`, that lie end to end along +Z, each up to 0.6 m long.
pub fn weapon() -> impl Strategy<Value = Weapon> {
    prop::collection::vec((0.0f32..0.6, 0.002f32..0.08), 1..=3).prop_filter_map("a weapon is sound", |sizes| {
        let mut reached = Vec3::ZERO;
        let sections = sizes.into_iter().enumerate().map(|(index, (length, radius))| {
            let from = reached;
            reached.z += length;
            Section::capsule(index.to_string(), from, reached, radius)
        });
        Weapon::new(sections).ok()
    })
}

/// A weapon's way through one step: up to 174° about a shoulder at the origin that is 0.3 to 0.8 m behind the grip,
/// while the shoulder moves up to 0.5 m along each axis. [`Motion::at`] makes a path of it.
pub fn swing() -> impl Strategy<Value = Motion> {
    (placement(0.0), 0.3f32..0.8, vector(1.75), vector(0.5)).prop_map(|(start, arm, turn, step)| {
        let grip = |shoulder: Vec3, rotation: Quat| Placement::new(shoulder + rotation * (Vec3::Z * arm), rotation);
        Motion::arc(grip(Vec3::ZERO, start.rotation), grip(step, Quat::from_scaled_axis(turn) * start.rotation))
    })
}

/// A blade on a [`swing`], and a [`shape`] that drifts and turns so near its way that about half of them touch.
pub fn pair() -> impl Strategy<Value = Pair> {
    let blade = (prop_oneof![1 => Just(0.0f32), 6 => 0.1f32..1.2], 0.002f32..0.05);
    let near = (0.2f32..1.0, 0.0f32..1.1, placement(0.25));
    (blade, swing(), shape(), near, vector(0.8), vector(1.5)).prop_map(
        |((length, radius), swing, target, (when, along, aside), drift, spin)| {
            let start = swing.at(when).transform_point(Vec3::Z * (along * length)) + aside.position - drift * when;
            let from = Placement::new(start, aside.rotation);
            let to = Placement::new(start + drift, Quat::from_scaled_axis(spin) * aside.rotation);
            Pair::new(Shape::capsule(Vec3::ZERO, Vec3::Z * length, radius), swing, target, Motion::straight(from, to))
        },
    )
}
