//! Clips become animations with linear keys.

use super::super::animation::{Curve, Event, Marks};
use super::document::Document;
use crate::{Clip, Interpolation, JointId, Model, Pose, Transform};
use glam::Vec4;
use serde_json::json;

const PATHS: [&str; 3] = ["translation", "rotation", "scale"];

fn parts(local: Transform) -> [Vec4; 3] {
    [local.translation.extend(0.0), local.rotation.normalize().into(), local.scale.extend(0.0)]
}

/// Whether two values of a part differ by no more than rounding.
fn alike(a: Vec4, b: Vec4, part: usize) -> bool {
    a.distance(b) <= 2e-6 * a.length() || (part == 1 && a.distance(-b) <= 2e-6)
}

/// A channel that any clip changes is in every clip, since some engines leave the others as the last clip had them.
pub fn write(model: &Model, document: &mut Document) {
    let skeleton = &model.skeleton;
    let mut used = vec![[false; 3]; skeleton.len()];
    for (_, pose) in model.clips.iter().flat_map(frames) {
        for ((used, local), rest) in used.iter_mut().zip(pose.iter()).zip(skeleton.rest_pose().iter()) {
            (0..3).for_each(|part| used[part] = used[part] || !alike(parts(local)[part], parts(rest)[part], part));
        }
    }
    let mut channels: Vec<(JointId, usize)> =
        skeleton.joints().flat_map(|joint| (0..3).map(move |part| (joint, part))).collect();
    channels.retain(|&(joint, part)| used[joint.index()][part]);
    if channels.is_empty() {
        channels.push((JointId::new(0), 0));
    }
    for clip in &model.clips {
        let (times, poses): (Vec<[f32; 1]>, Vec<Pose>) =
            frames(clip).into_iter().map(|(time, pose)| ([time], pose)).unzip();
        let (mut all, mut last, mut samplers) = (None, None, Vec::new());
        for &(joint, part) in &channels {
            let mut values: Vec<Vec4> = poses.iter().map(|pose| parts(pose.get(joint))[part]).collect();
            let input = if values.iter().all(|&value| alike(value, values[0], part)) {
                // One key at the end holds throughout, and gives a still clip its length.
                values.truncate(1);
                *last.get_or_insert_with(|| document.bounded(&[[clip.duration()]], None))
            } else {
                *all.get_or_insert_with(|| document.bounded(&times, None))
            };
            let output = if part == 1 {
                (1..values.len()).for_each(|i| values[i] = values[i] * values[i].dot(values[i - 1]).signum());
                document.accessor(&values.iter().map(Vec4::to_array).collect::<Vec<_>>(), None)
            } else {
                document.accessor(&values.iter().map(|value| value.truncate().to_array()).collect::<Vec<_>>(), None)
            };
            samplers.push(json!({ "input": input, "output": output }));
        }
        let channel = |(i, (joint, part)): (usize, &(JointId, usize))| json!({ "sampler": i, "target": { "node": joint.index(), "path": PATHS[*part] } });
        let channels: Vec<_> = channels.iter().enumerate().map(channel).collect();
        let mut animation = json!({ "name": clip.name(), "channels": channels, "samplers": samplers });
        if !(clip.events().is_empty() && clip.curves().is_empty()) {
            animation["extras"] = json!({ "sinew": marks(clip) });
        }
        document.push("animations", animation);
    }
}

/// glTF's times must rise, so the frame before a jump comes a moment early.
fn frames(clip: &Clip) -> Vec<(f32, Pose)> {
    let (times, mut frames): (_, Vec<(f32, Pose)>) = (clip.frame_times(), Vec::new());
    for (i, &time) in times.iter().enumerate() {
        let time = if times.get(i + 1) == Some(&time) { time * (1.0 - 1e-6) } else { time };
        if frames.last().is_none_or(|last| last.0 < time) {
            let mut pose = Pose::identity(clip.joint_count());
            clip.sample(time, &mut pose);
            frames.push((time, pose));
        }
    }
    frames
}

fn marks(clip: &Clip) -> Marks {
    let curve = |curve: &crate::Curve| {
        let track = curve.track();
        let cubic =
            || track.values().iter().zip(track.tangents()).flat_map(|(&value, &[into, out])| [into, value, out]);
        let (interpolation, values) = match track.interpolation() {
            Interpolation::Step => ("STEP", track.values().to_vec()),
            Interpolation::Linear => ("LINEAR", track.values().to_vec()),
            Interpolation::Cubic => ("CUBICSPLINE", cubic().collect()),
        };
        Curve { name: curve.name().into(), interpolation: interpolation.into(), times: track.times().to_vec(), values }
    };
    let events = clip.events().iter().map(|event| Event { name: event.name.clone(), time: event.time, end: event.end });
    Marks { version: 1, events: events.collect(), curves: clip.curves().iter().map(curve).collect() }
}
