//! Clips become animations with linear keys.

use super::super::animation::{Curve, Event, MAX_CURVES, Marks};
use super::builder::Builder;
use super::morphs;
use crate::{Clip, Interpolation, JointId, Model, MorphTarget, Pose, Transform};
use glam::Vec4;
use serde_json::json;
use std::collections::BTreeSet;

const PATHS: [&str; 3] = ["translation", "rotation", "scale"];

fn parts(local: Transform) -> [Vec4; 3] {
    [local.translation.extend(0.0), local.rotation.normalize().into(), local.scale.extend(0.0)]
}

/// Whether two values of a part differ by no more than rounding.
fn alike(a: Vec4, b: Vec4, part: usize) -> bool {
    a.distance(b) <= 2e-6 * a.length() || (part == 1 && a.distance(-b) <= 2e-6)
}

/// Appends `clips`, which are the model's own or new ones for it. `morphs` are the nodes that have morph targets.
///
/// A channel that any clip changes is in each of these, since some engines leave the others as the last clip had them.
pub fn write(
    model: &Model,
    clips: &[Clip],
    node_of: impl Fn(JointId) -> Option<usize>,
    morphs: &[(usize, Vec<MorphTarget>)],
    builder: &mut Builder,
) {
    let skeleton = &model.skeleton;
    let mut used = vec![[false; 3]; skeleton.len()];
    let others = model.clips.iter().filter(|_| !std::ptr::eq(clips, &model.clips[..]));
    for (_, pose) in others.chain(clips).flat_map(frames) {
        for ((used, local), rest) in used.iter_mut().zip(pose.iter()).zip(skeleton.rest_pose().iter()) {
            let (local, rest) = (parts(local), parts(rest));
            (0..3).for_each(|part| used[part] = used[part] || !alike(local[part], rest[part], part));
        }
    }
    let nodes = skeleton.joints().filter_map(|joint| Some((joint, node_of(joint)?)));
    let all = nodes.flat_map(|(joint, node)| (0..3).map(move |part| (joint, node, part)));
    let mut channels: Vec<_> = all.clone().filter(|&(joint, _, part)| used[joint.index()][part]).collect();
    if channels.is_empty() {
        channels.extend(all.take(1));
    }
    for &(joint, node, _) in channels.iter().filter(|_| !clips.is_empty()) {
        // An animated node may not have a matrix.
        if builder.replace("nodes", node, "matrix", None) {
            let split = super::node("", skeleton.rest_pose().get(joint));
            PATHS.into_iter().for_each(|path| builder.set("nodes", node, path, split.get(path).cloned()));
        }
    }
    for clip in clips {
        let (times, poses): (Vec<[f32; 1]>, Vec<Pose>) =
            frames(clip).into_iter().map(|(time, pose)| ([time], pose)).unzip();
        let (mut all, mut last, mut samplers) = (None, None, Vec::new());
        for &(joint, _, part) in &channels {
            let mut values: Vec<Vec4> = poses.iter().map(|pose| parts(pose.get(joint))[part]).collect();
            let input = if values.iter().all(|&value| alike(value, values[0], part)) {
                // One key at the end holds throughout, and gives a still clip its length.
                values.truncate(1);
                *last.get_or_insert_with(|| builder.bounded(&[[clip.duration()]], None))
            } else {
                *all.get_or_insert_with(|| builder.bounded(&times, None))
            };
            let output = if part == 1 {
                (1..values.len()).for_each(|i| values[i] = values[i] * values[i].dot(values[i - 1]).signum());
                builder.accessor(&values.iter().map(Vec4::to_array).collect::<Vec<_>>(), None)
            } else {
                builder.accessor(&values.iter().map(|value| value.truncate().to_array()).collect::<Vec<_>>(), None)
            };
            samplers.push(json!({ "input": input, "output": output }));
        }
        let mut targets: Vec<(usize, &str)> = channels.iter().map(|&(_, node, part)| (node, PATHS[part])).collect();
        let mut written: BTreeSet<&str> = BTreeSet::new();
        for (node, shapes) in morphs {
            let curves: Vec<_> = shapes.iter().map(|shape| morphs::curve_of(shape, clip)).collect();
            if curves.iter().any(Option::is_some) {
                written.extend(curves.iter().flatten().map(|curve| curve.name()));
                samplers.push(morphs::sampler(shapes, &curves, clip.duration(), builder));
                targets.push((*node, "weights"));
            }
        }
        let channel = |(i, (node, path)): (usize, &(usize, &str))| json!({ "sampler": i, "target": { "node": node, "path": path } });
        let channels: Vec<_> = targets.iter().enumerate().map(channel).collect();
        let mut animation = json!({ "name": clip.name(), "channels": channels, "samplers": samplers });
        let mut marks = marks(clip);
        marks.curves.retain(|curve| !written.contains(&*curve.name));
        if marks.curves.len() > MAX_CURVES {
            marks.curves.truncate(MAX_CURVES);
            builder.warnings.insert(format!("the curves of clip `{}` beyond {MAX_CURVES} are left out", clip.name()));
        }
        if !(marks.events.is_empty() && marks.curves.is_empty()) {
            animation["extras"] = json!({ "sinew": marks });
        }
        builder.push("animations", animation);
    }
}

/// glTF's times must rise, so the frame before a jump comes a moment early.
fn frames(clip: &Clip) -> Vec<(f32, Pose)> {
    let (times, mut frames): (_, Vec<(f32, Pose)>) = (clip.frame_times(), Vec::new());
    for (i, &time) in times.iter().enumerate() {
        let time = if times.get(i + 1) == Some(&time) { time * (1.0 - 1e-6) } else { time };
        if frames.last().is_none_or(|last| last.0 < time) {
            let mut pose = Pose::identity(clip.joint_count());
            let _ = clip.sample(time, &mut pose);
            frames.push((time, pose));
        }
    }
    frames
}

pub fn name_of(interpolation: Interpolation) -> &'static str {
    match interpolation {
        Interpolation::Step => "STEP",
        Interpolation::Linear => "LINEAR",
        Interpolation::Cubic => "CUBICSPLINE",
    }
}

fn marks(clip: &Clip) -> Marks {
    let curve = |curve: &crate::Curve| {
        let track = curve.track();
        let cubic =
            || track.values().iter().zip(track.tangents()).flat_map(|(&value, &[into, out])| [into, value, out]);
        let values =
            if track.interpolation() == Interpolation::Cubic { cubic().collect() } else { track.values().to_vec() };
        let interpolation = name_of(track.interpolation());
        Curve { name: curve.name().into(), interpolation: interpolation.into(), times: track.times().to_vec(), values }
    };
    let events = clip.events().iter().map(|event| Event { name: event.name.clone(), time: event.time, end: event.end });
    Marks { version: 1, events: events.collect(), curves: clip.curves().iter().map(curve).collect() }
}
