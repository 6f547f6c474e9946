//! Animations become clips.

use super::data::Data;
use super::json::{Animation, Sampler, item};
use crate::import::clips::Clips;
use crate::import::error::{Fault, fault};
use crate::import::nodes::Nodes;
use crate::{Clip, ClipBuilder, MorphTarget, Track, TrackValue};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The most curves of a clip in `extras.sinew`, and the most morph weights.
pub const MAX_CURVES: usize = 4096;

/// A clip's events and curves, which glTF has no place for, as they are kept in an animation's `extras.sinew`.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Marks {
    pub version: u32,
    pub events: Vec<Event>,
    pub curves: Vec<Curve>,
}

#[derive(Deserialize, Serialize)]
pub struct Event {
    pub name: String,
    pub time: f32,
    pub end: Option<f32>,
}

/// Laid out as a glTF sampler is.
#[derive(Deserialize, Serialize)]
pub struct Curve {
    pub name: String,
    pub interpolation: String,
    pub times: Vec<f32>,
    pub values: Vec<f32>,
}

pub fn read_all(
    data: &Data,
    nodes: &Nodes,
    morphs: &[Vec<MorphTarget>],
    warnings: &mut Vec<String>,
) -> Result<Vec<Clip>, Fault> {
    let mut clips = Clips::new(&nodes.skeleton, data.bytes);
    let read = |(i, animation)| {
        read(data, nodes, morphs, animation, &mut clips, warnings).map_err(|f| f.within(format_args!("animation {i}")))
    };
    data.root.animations.iter().enumerate().map(read).collect()
}

fn read(
    data: &Data,
    nodes: &Nodes,
    morphs: &[Vec<MorphTarget>],
    animation: &Animation,
    clips: &mut Clips,
    warnings: &mut Vec<String>,
) -> Result<Clip, Fault> {
    let mut inputs: BTreeMap<usize, Vec<f32>> = BTreeMap::new();
    let mut channels = Vec::new();
    for channel in &animation.channels {
        let sampler = item(&animation.samplers, "sampler", channel.sampler)?;
        let Some(node) = channel.target.node else {
            let is_pointer = channel.target.path.starts_with('/');
            warnings.extend(is_pointer.then(|| format!("animation of `{}` is left out", channel.target.path)));
            continue;
        };
        if let std::collections::btree_map::Entry::Vacant(entry) = inputs.entry(sampler.input) {
            entry.insert(data.floats::<1>(sampler.input)?.into_flattened());
        }
        channels.push((node, &*channel.target.path, sampler));
    }
    let duration = inputs.values().filter_map(|times| times.last()).fold(0.0, |a, &b| b.max(a));
    let frames = inputs.values().map(Vec::len).max().unwrap_or(0);
    let mut clip = clips.start(animation.name.as_deref().unwrap_or_default(), duration, frames)?;
    let mut curves: BTreeMap<&str, Track<f32>> = BTreeMap::new();
    for (node, path, sampler) in channels {
        let times = &inputs[&sampler.input];
        clip = match (nodes.joints[node], path) {
            (Some(joint), "translation") => clip.translation(joint, keys(data, sampler, times, Vec3::from_array)?),
            (Some(joint), "rotation") => clip.rotation(joint, keys(data, sampler, times, Quat::from_array)?),
            (Some(joint), "scale") => clip.scale(joint, keys(data, sampler, times, Vec3::from_array)?),
            (_, "weights") if curves.len() + morphs[node].len() <= MAX_CURVES => {
                match super::morph::tracks(data, sampler, times, morphs[node].len()) {
                    Ok(tracks) => curves.extend(morphs[node].iter().map(|target| &*target.curve).zip(tracks)),
                    Err(Fault { why, .. }) => warnings.push(format!("animation of `weights` is left out: {why}")),
                }
                clip
            }
            _ => {
                warnings.push(format!("animation of `{path}` is left out"));
                clip
            }
        };
    }
    clip = curves.into_iter().fold(clip, |clip, (name, track)| clip.curve(name, track));
    clips.finish(marked(clip, &animation.extras["sinew"]).map_err(|fault| fault.within("extras.sinew"))?)
}

fn keys<T: TrackValue, const N: usize>(
    data: &Data,
    sampler: &Sampler,
    times: &[f32],
    value: fn([f32; N]) -> T,
) -> Result<Track<T>, Fault> {
    let values: Vec<T> = data.floats(sampler.output)?.into_iter().map(value).collect();
    let track = track(sampler.interpolation.as_deref().unwrap_or("LINEAR"), times, &values);
    track.map_err(|fault| fault.within(format_args!("accessor {}", sampler.output)))
}

pub fn track<T: TrackValue>(interpolation: &str, times: &[f32], values: &[T]) -> Result<Track<T>, Fault> {
    let plain = times.iter().copied().zip(values.iter().copied());
    let (track, per_key) = match &*interpolation.to_uppercase() {
        "STEP" => (Track::step(plain), 1),
        "LINEAR" => (Track::linear(plain), 1),
        "CUBICSPLINE" => (Track::cubic(times.iter().zip(values.as_chunks().0).map(|(&t, &[a, b, c])| (t, a, b, c))), 3),
        _ => return Err(fault!("there is no interpolation `{interpolation}`")),
    };
    if values.len() != times.len() * per_key {
        return Err(fault!("it has {} values for {} times", values.len(), times.len()));
    }
    Ok(track)
}

fn marked<'a>(mut clip: ClipBuilder<'a>, marks: &serde_json::Value) -> Result<ClipBuilder<'a>, Fault> {
    if marks.is_null() {
        return Ok(clip);
    }
    if marks["version"] != 1 {
        return Err(fault!("its version is {}, and only 1 is read", marks["version"]));
    }
    let marks = Marks::deserialize(marks).map_err(|error| fault!("{error}"))?;
    crate::import::limits::check("curves", marks.curves.len(), MAX_CURVES)?;
    for Event { name, time, end } in marks.events {
        clip = match end {
            Some(end) => clip.window(name, time, end),
            None => clip.event(name, time),
        };
    }
    for curve in marks.curves {
        clip = clip.curve(curve.name, track(&curve.interpolation, &curve.times, &curve.values)?);
    }
    Ok(clip)
}
