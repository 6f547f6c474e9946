//! Morph targets as sparse accessors, and their curves as `weights` channels.

use super::Builder;
use crate::{Clip, Curve, Interpolation, MorphOffset, MorphTarget, SkinnedMesh, Track};
use glam::Vec3;
use serde_json::{Value, json};

/// Curves that do not share their keys are sampled at each one's, and this many times a second.
const RATE: f32 = 30.0;
const MAX_SAMPLES: f32 = 1e5;

pub fn targets(mesh: &SkinnedMesh, builder: &mut Builder) -> Value {
    let has_normals = mesh.morph_targets().iter().flat_map(|t| &t.offsets).any(|offset| offset.normal != Vec3::ZERO);
    let target = |target: &MorphTarget| {
        let mut sparse = |part: fn(&MorphOffset) -> Vec3| {
            let values: Vec<[f32; 3]> = target.offsets.iter().map(|offset| part(offset).to_array()).collect();
            let resting = (values.len() < mesh.vertices().len()).then_some(Vec3::ZERO);
            let bound = |pick| target.offsets.iter().map(part).chain(resting).reduce(pick).map(|v: Vec3| v.to_array());
            let (min, max) = (bound(Vec3::min as fn(Vec3, Vec3) -> Vec3), bound(Vec3::max));
            let mut accessor = json!({ "componentType": 5126, "type": "VEC3", "count": mesh.vertices().len(), "min": min, "max": max });
            if !values.is_empty() {
                let indices: Vec<u32> = target.offsets.iter().map(|offset| offset.vertex).collect();
                accessor["sparse"] = json!({
                    "count": values.len(),
                    "indices": { "bufferView": builder.view(bytemuck::cast_slice(&indices), None), "componentType": 5125 },
                    "values": { "bufferView": builder.view(bytemuck::cast_slice(&values), None) },
                });
            }
            builder.push("accessors", accessor)
        };
        let mut json = json!({ "POSITION": sparse(|offset| offset.position) });
        if has_normals {
            json["NORMAL"] = sparse(|offset| offset.normal).into();
        }
        json
    };
    mesh.morph_targets().iter().map(target).collect()
}

/// The clip's curve for a target: its own, or that of a like-named target of another character.
pub fn curve_of<'a>(target: &MorphTarget, clip: &'a Clip) -> Option<&'a Curve> {
    let ending = format!("/{}", target.name);
    let is_namesake = |curve: &&Curve| curve.name().starts_with("morph/") && curve.name().ends_with(&ending);
    let is_named = target.name.parse::<usize>().is_err();
    clip.curve(&target.curve).or_else(|| clip.curves().iter().find(is_namesake).filter(|_| is_named))
}

/// The sampler for the weights of all of a mesh's targets. One that has no curve keeps its default weight.
pub fn sampler(targets: &[MorphTarget], curves: &[Option<&Curve>], duration: f32, builder: &mut Builder) -> Value {
    let tracks: Vec<&Track<f32>> = curves.iter().flatten().map(|curve| curve.track()).collect();
    let (own, interpolation) = (tracks[0].times(), tracks[0].interpolation());
    let fits = own.is_sorted_by(|a, b| a < b) && own[0] >= 0.0 && own[own.len() - 1] <= duration;
    let shared = tracks.iter().all(|track| track.times() == own && track.interpolation() == interpolation);
    let (mut times, mut values) = (own.to_vec(), Vec::new());
    let exact = fits && shared && (interpolation != Interpolation::Cubic || own.len() > 1);
    if !exact {
        let steps = (duration * RATE).ceil().clamp(1.0, MAX_SAMPLES);
        let even = (0..=steps as u32).map(|step| duration * step as f32 / steps);
        times =
            tracks.iter().flat_map(|track| track.times()).map(|time| time.clamp(0.0, duration)).chain(even).collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
    }
    let cubic = exact && interpolation == Interpolation::Cubic;
    for (key, &time) in times.iter().enumerate() {
        let tangents =
            |end: usize| curves.iter().map(move |curve| [curve.map_or(0.0, |c| c.track().tangents()[key][end])]);
        let value = |curve: &Curve| if exact { curve.track().values()[key] } else { curve.sample(time) };
        values.extend(cubic.then(|| tangents(0)).into_iter().flatten());
        values.extend(targets.iter().zip(curves).map(|(target, curve)| [curve.map_or(target.weight, value)]));
        values.extend(cubic.then(|| tangents(1)).into_iter().flatten());
    }
    json!({
        "input": builder.bounded(times.as_chunks::<1>().0, None),
        "output": builder.accessor(&values, None),
        "interpolation": super::clips::name_of(if exact { interpolation } else { Interpolation::Linear }),
    })
}
