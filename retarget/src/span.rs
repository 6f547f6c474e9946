//! The part of a clip that is motion, without what exporters put around it.

use crate::math::{atan2, position};
use glam::Vec3;
use sinew_rig::{Clip, Model, Pose, Side};
use std::ops::Range;

/// A calibration pose lasts a frame or two: no more than this many seconds.
const LONGEST_OPENING: f32 = 0.07;
/// The arms leave it faster than this, in radians a second, and by more than this many radians,
const LEAP_SPEED: f32 = 12.0;
const LEAP: f32 = 0.5;
/// and this many times as fast as they move afterwards.
const LEAP_RATIO: f32 = 3.0;
/// Arms that are held out are bent by less than the first angle and farther apart than the second, in radians.
const STRAIGHT: f32 = 0.35;
const APART: f32 = 1.0;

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
    let _ = clip.sample(time, &mut pose);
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

/// The time of the first frame of motion, if a calibration pose comes before it.
fn after_opening_pose(model: &Model, clip: &Clip) -> Option<f32> {
    // Importing a BVH file turns the leap from such a pose into a jump.
    let jump = match *clip.frame_times() {
        [_, held, start, _, ..] if held == start && start < LONGEST_OPENING => Some(start),
        _ => None,
    };
    after_arms_out(model, clip).or(jump.filter(|&start| sampled(clip, 0.0) == sampled(clip, 0.5 * start)))
}

/// The end of the leap with which the arms leave a T or an A. In some captures they stay there a frame longer than the rest.
fn after_arms_out(model: &Model, clip: &Clip) -> Option<f32> {
    let humanoid = model.humanoid.as_ref()?;
    // The upper and lower bone of each arm.
    let arms = |time: f32| -> [Vec3; 4] {
        let pose = sampled(clip, time);
        let [left, right] =
            Side::BOTH.map(|side| humanoid.arm(side).map(|joint| position(&model.skeleton, &pose, joint)));
        [left[1] - left[0], left[2] - left[1], right[1] - right[0], right[2] - right[1]]
    };
    let angle = |from: f32, to: f32| {
        let between = |(a, b): (Vec3, Vec3)| atan2(a.cross(b).length(), a.dot(b));
        arms(from).into_iter().zip(arms(to)).map(between).fold(0.0, f32::max)
    };
    let first = arms(0.0);
    let is_straight = first[0].angle_between(first[1]).max(first[2].angle_between(first[3])) < STRAIGHT;
    (is_straight && first[0].angle_between(first[2]) > APART).then_some(())?;

    let mut times: Vec<f32> =
        clip.frame_times().iter().copied().take_while(|&t| t < LONGEST_OPENING).take(256).collect();
    times.dedup();
    let speeds = times.windows(2).map(|span| (span[1], angle(span[0], span[1]) / (span[1] - span[0])));
    let peak = speeds.clone().map(|(_, speed)| speed).fold(0.0, f32::max);
    let (start, _) = speeds.rev().find(|&(_, speed)| speed > LEAP_SPEED && speed * LEAP_RATIO > peak)?;
    let after = angle(start, start + LONGEST_OPENING) / LONGEST_OPENING;
    (start < clip.duration() && angle(0.0, start) > LEAP && after * LEAP_RATIO < peak).then_some(start)
}
