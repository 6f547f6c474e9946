//! The part of a clip that is motion, without what exporters put around it.

use glam::Vec3;
use sinew_rig::{Clip, Model, ModelPose, Pose, Side};
use std::ops::Range;

/// A calibration pose lasts one frame: no more than this many seconds.
const LONGEST_FRAME: f32 = 0.07;
/// The step away from it turns all joints together by this many radians or more,
const LEAP: f32 = 2.0;
/// and is this many times as fast as what follows.
const LEAP_RATIO: f32 = 4.0;

/// The part of one of `model`'s clips that is worth [baking](crate::Retargeter::bake_part), in seconds.
///
/// It starts after an opening T-pose, such as CMU's. An empty take, such as Mixamo's `Take 001`, gives `None`. A still
/// pose that somebody made, or named as a pose, is not empty.
pub fn motion_span(model: &Model, clip: &Clip) -> Option<Range<f32>> {
    if clip.joint_count() != model.skeleton.len() {
        return Some(0.0..clip.duration());
    }
    (!is_empty(model, clip)).then(|| after_opening_pose(model, clip).unwrap_or(0.0)..clip.duration())
}

fn sampled(clip: &Clip, time: f32) -> Pose {
    let mut pose = Pose::identity(clip.joint_count());
    clip.sample(time, &mut pose);
    pose
}

fn is_empty(model: &Model, clip: &Clip) -> bool {
    let alike = |a: &Pose, b: &Pose| {
        a.iter().zip(b.iter()).all(|(a, b)| a.abs_diff_eq(b, 1e-4 * a.translation.length().max(1.0)))
    };
    let (first, name) = (sampled(clip, 0.0), clip.name().to_lowercase());
    let is_default_take = name.ends_with("take 001") || name.ends_with("default take");
    let is_rest =
        alike(&first, model.skeleton.rest_pose()) && !["pose", "rest", "bind"].iter().any(|w| name.contains(w));
    (is_default_take || is_rest)
        && clip.events().is_empty()
        && clip.curves().is_empty()
        && clip.frame_times().iter().all(|&time| alike(&sampled(clip, time), &first))
}

/// The time of the second frame, if the first is a calibration pose.
fn after_opening_pose(model: &Model, clip: &Clip) -> Option<f32> {
    // Importing a BVH file turns the leap into a jump.
    if let [_, held, start, _, ..] = *clip.frame_times()
        && held == start
        && start < LONGEST_FRAME
        && sampled(clip, 0.0) == sampled(clip, 0.5 * start)
        && angle(clip, 0.0, start) > LEAP
    {
        return Some(start);
    }
    // The clip has added frames within the leap, so the one that ends it is the first after which all is slow.
    let early = clip.frame_times().iter().copied().take_while(|&time| time < LONGEST_FRAME).take(256);
    let ends_leap = |&time: &f32| {
        let (leap, next) =
            (angle(clip, 0.0, time), angle(clip, time, 2.0 * time).max(angle(clip, 2.0 * time, 3.0 * time)));
        3.0 * time <= clip.duration() && leap > LEAP && leap > LEAP_RATIO * next
    };
    let is_slow_after = |&time: &f32| LEAP_RATIO * angle(clip, time, 1.01 * time) < 0.01 * angle(clip, 0.0, time);
    early.filter(ends_leap).find(is_slow_after).filter(|_| has_arms_out(model, &sampled(clip, 0.0)))
}

/// How far all joints together turn between two times, in radians.
fn angle(clip: &Clip, from: f32, to: f32) -> f32 {
    let between = |(a, b): (sinew_rig::Transform, sinew_rig::Transform)| {
        let change = a.rotation.conjugate() * b.rotation;
        2.0 * crate::math::atan2(change.xyz().length(), change.w.abs())
    };
    sampled(clip, from).iter().zip(sampled(clip, to).iter()).map(between).sum()
}

/// Whether both arms are straight and point away from each other, as in a T or an A.
fn has_arms_out(model: &Model, pose: &Pose) -> bool {
    let Some(humanoid) = &model.humanoid else { return false };
    let mut posed = ModelPose::new(&model.skeleton);
    posed.update(&model.skeleton, pose);
    let arms: [[Vec3; 3]; 2] = Side::BOTH.map(|side| humanoid.arm(side).map(|joint| posed.position(joint)));
    let [left, right] = arms.map(|[shoulder, _, wrist]| wrist - shoulder);
    arms.iter().all(|&[a, b, c]| (b - a).angle_between(c - b) < 0.35) && left.angle_between(right) > 1.0
}
