//! [proptest](https://docs.rs/proptest) strategies, for testing your own set-up on random skeletons, poses and clips.
//!
//! A failing case shrinks toward a short straight skeleton at rest, so what is left in it is what matters. A strategy
//! keeps its own copy of the skeleton that it is given.
//!
//! ```
//! use proptest::prelude::*;
//! use sinew_rig::{Mask, Pose, mannequin, strategy};
//!
//! // Your own skeleton and mask.
//! let skeleton = mannequin::skeleton();
//! let (upper_body, foot) = (Mask::below(&skeleton, "spine_01", 2)?, skeleton.joint("foot_l")?);
//!
//! // No attack on that layer moves a foot, whatever the legs are doing.
//! let (legs, attack) = (strategy::pose(&skeleton, 1.0), strategy::clip(&skeleton, "attack", 1.0));
//! proptest!(ProptestConfig::with_cases(16), |(legs in legs, attack in attack, time in 0.0..2_f32)| {
//!     let (mut pose, mut layer) = (legs.clone(), Pose::new(&skeleton));
//!     attack.sample(time, &mut layer);
//!     pose.mix_masked(&layer, 1.0, &upper_body);
//!     prop_assert!(pose.model_affine(&skeleton, foot).abs_diff_eq(legs.model_affine(&skeleton, foot), 1e-5));
//! });
//! # Ok::<(), sinew_rig::Error>(())
//! ```

mod simplest;

use crate::{Clip, JointId, Pose, Skeleton, Track, TrackValue, Transform};
use glam::{Quat, Vec3};
use proptest::prelude::*;
use simplest::SimplestFirst;
use std::f32::consts::PI;
use std::fmt::Debug;

/// The most keys in a track.
const KEYS: usize = 5;

/// From -1 to 1, shrinking to 0. Integers end their shrinking after a step for each bit, which floats do not.
fn share() -> impl Strategy<Value = f32> + Clone {
    const STEPS: i32 = 1 << 20;
    SimplestFirst { simplest: 0, inner: -STEPS..=STEPS }.prop_map(|step| step as f32 / STEPS as f32)
}

/// Vectors with each component within ±`size`. They shrink to zero.
pub fn vector(size: f32) -> impl Strategy<Value = Vec3> + Clone {
    SimplestFirst { simplest: [0.0; 3], inner: [share(), share(), share()] }.prop_map(move |v| Vec3::from(v) * size)
}

/// Unit vectors. They shrink to +X.
pub fn direction() -> impl Strategy<Value = Vec3> + Clone {
    vector(1.0).prop_map(|v| v.normalize_or(Vec3::X))
}

/// Rotations of up to `max_turn` radians about any axis; π gives them all. They shrink to the identity.
pub fn rotation(max_turn: f32) -> impl Strategy<Value = Quat> + Clone {
    // The cube is squeezed into its ball.
    vector(1.0).prop_map(move |v| Quat::from_scaled_axis(v.normalize_or_zero() * v.abs().max_element() * max_turn))
}

/// Transforms with a translation as [`vector`] gives it, any rotation, and an even scale from ½ to 2, for which products
/// and inverses are exact. They shrink to the identity.
pub fn transform(size: f32) -> impl Strategy<Value = Transform> + Clone {
    (vector(size), rotation(PI), share()).prop_map(|(translation, rotation, share)| {
        let scale = if share < 0.0 { 1.0 / (1.0 - share) } else { 1.0 + share };
        Transform::new(translation, rotation).with_scale(Vec3::splat(scale))
    })
}

/// Skeletons of 1 to `max_joints` joints called `j0`, `j1` and so on, with long runs, forks and now and then several
/// top joints. Bones are 5 to 45 cm long, rest rotations are any, and scales are 1. They shrink to a straight chain.
///
/// `max_joints` is clamped to 1..=[`Skeleton::MAX_JOINTS`].
pub fn skeleton(max_joints: usize) -> impl Strategy<Value = Skeleton> + Clone {
    let skipped = prop_oneof![3 => Just(0), 1 => 1..8_usize];
    let joints = 1..=max_joints.clamp(1, Skeleton::MAX_JOINTS);
    prop::collection::vec((skipped, direction(), share(), rotation(PI)), joints).prop_map(|joints| {
        let mut builder = Skeleton::builder();
        for (index, (skipped, direction, length, rotation)) in joints.into_iter().enumerate() {
            let rest = Transform::new(direction * (0.25 + 0.2 * length), rotation);
            builder.joint(format!("j{index}"), index.checked_sub(1 + skipped).map(JointId::new), rest);
        }
        builder.build().expect("parents come first, and every number is in range")
    })
}

/// Poses of `skeleton` with each joint turned from rest by up to `max_turn` radians. Bones keep their lengths and
/// scales. They shrink to the rest pose, joint by joint.
pub fn pose(skeleton: &Skeleton, max_turn: f32) -> impl Strategy<Value = Pose> + Clone + use<> {
    let rest = Pose::new(skeleton);
    prop::collection::vec(rotation(max_turn), skeleton.len()).prop_map(move |turns| {
        let mut pose = rest.clone();
        for (joint, turn) in (0..).map(JointId::new).zip(turns) {
            let _ = pose.set_rotation(joint, rest.rotation(joint) * turn);
        }
        pose
    })
}

/// Step, linear and cubic tracks of one to five keys of `values`, 0.02 to 0.4 s apart. The first key may come before 0.
/// They shrink to a single key.
pub fn track<S>(values: S) -> impl Strategy<Value = Track<S::Value>> + Clone
where
    S: Strategy<Value: TrackValue + Debug> + Clone,
{
    (prop::collection::vec((share(), values), 1..=KEYS), 0..3).prop_map(|(keys, kind)| {
        let keys = keys.into_iter().scan(-0.1, |time, (gap, value)| {
            *time += 0.21 + 0.19 * gap;
            Some((*time, value))
        });
        match kind {
            0 => Track::linear(keys),
            1 => Track::step(keys),
            _ => Track::smooth(keys),
        }
    })
}

/// Clips for `skeleton` called `name`, 0.2 to 1.8 s long and without jumps. Each joint passes through five evenly spaced
/// keys within `max_turn` radians of rest. Top joints travel up to the skeleton's size along X and along Z. There are up
/// to three events, called `e0`, `e1` and `e2`. They shrink to one second at rest, joint by joint.
pub fn clip(skeleton: &Skeleton, name: &str, max_turn: f32) -> impl Strategy<Value = Clip> + Clone + use<> {
    let turns = SimplestFirst { simplest: vec![Quat::IDENTITY; KEYS], inner: vec![rotation(max_turn); KEYS] };
    let (skeleton, name, size) = (skeleton.clone(), name.to_owned(), skeleton.size().max(0.1));
    let parts =
        (prop::collection::vec(share(), 0..=3), share(), vector(size), prop::collection::vec(turns, skeleton.len()));
    parts.prop_filter_map("no clip can be built for this skeleton and turn", move |(events, length, travel, turns)| {
        let duration = 1.0 + 0.8 * length;
        // Nobody sees the keys, so a loose fit loses nothing, and it is quick.
        let mut clip = Clip::builder(&skeleton, &name, duration).tolerance(0.02 * size);
        for ((joint, rest), turns) in skeleton.joints().zip(skeleton.rest_pose().iter()).zip(turns) {
            let times = (0..KEYS).map(|key| duration * key as f32 / (KEYS - 1) as f32);
            clip = clip.rotation(joint, Track::linear(times.zip(turns.into_iter().map(|turn| rest.rotation * turn))));
            if skeleton.parent(joint).is_none() {
                let path = [(0.0, rest.translation), (duration, rest.translation + travel.with_y(0.0))];
                clip = clip.translation(joint, Track::linear(path));
            }
        }
        let mark = |(index, at): (usize, &f32)| (format!("e{index}"), duration * at.abs());
        events.iter().enumerate().map(mark).fold(clip, |clip, (name, time)| clip.event(name, time)).build().ok()
    })
}
