//! Blend shapes and their animation.

use super::names::Names;
use super::vector;
use crate::import::unique;
use crate::{ClipBuilder, MorphOffset, MorphTarget, Track};
use glam::Vec3;
use std::collections::{BTreeMap, BTreeSet};

/// The most curves in one clip.
const MAX_CURVES: usize = 4096;

/// Each node's blend channels, with their targets' names and weights.
pub struct Morphs<'a>(Vec<Vec<(&'a ufbx::BlendChannel, MorphTarget)>>);

/// How much of its shape a channel shows at `weight`. The file's `FullWeights` says at which weight that is all of it.
fn share(channel: &ufbx::BlendChannel, weight: f64) -> f32 {
    let full = channel.keyframes.last().map(|key| key.target_weight).filter(|full| full.is_normal());
    (weight / full.unwrap_or(1.0)) as f32
}

impl<'a> Morphs<'a> {
    pub fn new(scene: &'a ufbx::Scene, names: &Names) -> Self {
        let mut taken = BTreeSet::new();
        let mut of_node = |node: &'a ufbx::Node| {
            let channels = node.mesh.iter().flat_map(|mesh| &mesh.blend_deformers).flat_map(|blend| &blend.channels);
            let named = |(i, channel): (usize, &'a ufbx::BlendChannel)| {
                // Maya puts the deformer's name in front.
                let whole = names.of(&channel.element);
                let name = whole.split_once('.').filter(|(first, _)| first.to_lowercase().contains("blend"));
                let mut target = MorphTarget::new(names.of(&node.element), name.map_or(whole, |n| n.1), vec![]);
                target.curve = unique(target.curve, format_args!("{}.{i}", super::index(node)), &mut taken);
                target.weight = Some(share(channel, channel.weight)).filter(|weight| weight.is_finite()).unwrap_or(0.0);
                (channel, target)
            };
            channels.take(MAX_CURVES).enumerate().map(named).collect()
        };
        Self(scene.nodes.as_ref().iter().map(|node| of_node(node)).collect())
    }

    /// How much work [`Morphs::targets`] is.
    pub fn offsets(&self, node: usize) -> usize {
        self.0[node].iter().map(|(channel, _)| 1 + channel.target_shape.as_ref().map_or(0, |s| s.num_offsets)).sum()
    }

    /// A node's targets for vertices that were made from these control `points`.
    pub fn targets(&self, node: usize, points: &[usize]) -> Vec<MorphTarget> {
        let mut vertices: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
        for (vertex, &point) in points.iter().enumerate().filter(|_| !self.0[node].is_empty()) {
            vertices.entry(point).or_default().push(vertex as u32);
        }
        let target = |(channel, named): &(&ufbx::BlendChannel, MorphTarget)| {
            let mut offsets = Vec::new();
            if let Some(shape) = &channel.target_shape {
                for (i, (&point, &position)) in shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate() {
                    let (position, normal) =
                        (vector(position), shape.normal_offsets.get(i).map_or(Vec3::ZERO, |&n| vector(n)));
                    let moved = vertices.get(&(point as usize)).filter(|_| position.is_finite() && normal.is_finite());
                    offsets.extend(moved.into_iter().flatten().map(|&vertex| MorphOffset { vertex, position, normal }));
                }
            }
            MorphTarget { offsets, ..named.clone() }
        };
        self.0[node].iter().map(target).collect()
    }

    /// Adds a curve for each weight that the take changes. `start` is its first time, in seconds.
    pub fn animate<'b>(&self, mut clip: ClipBuilder<'b>, baked: &ufbx::BakedAnim, start: f64) -> ClipBuilder<'b> {
        let elements: BTreeMap<u32, &ufbx::BakedElement> = baked.elements.iter().map(|e| (e.element_id, e)).collect();
        let curve = |(channel, target): &(&ufbx::BlendChannel, MorphTarget)| {
            let prop = elements.get(&channel.element.element_id)?.props.iter().find(|p| &*p.name == "DeformPercent")?;
            let track = Track::linear(
                prop.keys.iter().map(|key| ((key.time - start) as f32, share(channel, key.value.x / 100.0))),
            );
            let changes = track.values().iter().any(|weight| (weight - target.weight).abs() > 1e-6);
            (changes && track.fault().is_none()).then(|| (target.curve.clone(), track))
        };
        for (name, track) in self.0.iter().flatten().filter_map(curve).take(MAX_CURVES) {
            clip = clip.curve(name, track);
        }
        clip
    }
}
