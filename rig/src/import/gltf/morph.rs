//! Morph targets and the channels that animate their weights.

use super::data::Data;
use super::json::{Primitive, Sampler};
use crate::import::error::{Fault, fault};
use crate::import::unique;
use crate::{MorphOffset, MorphTarget, Track};
use glam::Vec3;
use std::collections::BTreeSet;

/// For each node, the names and default weights of its mesh's targets, as yet without offsets.
pub fn names(data: &Data) -> Vec<Vec<MorphTarget>> {
    let (root, mut taken) = (data.root, BTreeSet::new());
    let of_node = |(n, node): (usize, &super::json::Node)| {
        let mesh = root.meshes.get(node.mesh?)?;
        let first = mesh.primitives.first()?;
        let owner = node.name.as_ref().or(mesh.name.as_ref()).map_or("", String::as_str);
        let mut target = |i: usize| {
            // VRM 0.x keeps the names on the primitive.
            let name = [&mesh.extras, &first.extras].into_iter().find_map(|extras| extras["targetNames"][i].as_str());
            data.spend_spare(64 + owner.len() + name.map_or(0, str::len)).ok()?;
            let mut target = MorphTarget::new(owner, name.map_or(i.to_string(), String::from), Vec::new());
            target.curve = unique(target.curve, format_args!("{n}.{i}"), &mut taken);
            let weight = node.weights.get(i).or(mesh.weights.get(i)).and_then(|weight| weight.as_f64());
            target.weight = weight.map(|weight| weight as f32).filter(|weight| weight.is_finite()).unwrap_or(0.0);
            Some(target)
        };
        (0..first.targets.len()).map(&mut target).collect::<Option<Vec<_>>>()
    };
    root.nodes.iter().enumerate().map(of_node).map(Option::unwrap_or_default).collect()
}

pub fn targets(data: &Data, primitive: &Primitive, named: &[MorphTarget]) -> Result<Vec<MorphTarget>, Fault> {
    if primitive.targets.len() != named.len() {
        return Err(fault!("they differ in number between its primitives, or are too many for a file of this size"));
    }
    let target = |(json, named): (&serde_json::Value, &MorphTarget)| {
        let read =
            |attribute: &str| super::json::index(&json[attribute]).map(|a| data.spare_floats::<3>(a)).transpose();
        let (positions, normals) = (read("POSITION")?.unwrap_or_default(), read("NORMAL")?.unwrap_or_default());
        let at = |list: &[[f32; 3]], i: usize| list.get(i).map_or(Vec3::ZERO, |&offset| offset.into());
        let offsets = (0..positions.len().max(normals.len()))
            .map(|i| MorphOffset { vertex: i as u32, position: at(&positions, i), normal: at(&normals, i) })
            .filter(|offset| offset.position != Vec3::ZERO || offset.normal != Vec3::ZERO);
        Ok(MorphTarget { offsets: offsets.collect(), ..named.clone() })
    };
    primitive.targets.iter().zip(named).map(target).collect()
}

/// One track for each of `count` targets, whose weights the sampler interleaves.
pub fn tracks(data: &Data, sampler: &Sampler, times: &[f32], count: usize) -> Result<Vec<Track<f32>>, Fault> {
    let values = data.spare_floats::<1>(sampler.output)?.into_flattened();
    if count == 0 || values.len() % count != 0 {
        return Err(fault!("it has {} values for {count} morph targets", values.len()));
    }
    let track = |target: usize| {
        let own: Vec<f32> = values.iter().copied().skip(target).step_by(count).collect();
        let track = super::animation::track(sampler.interpolation.as_deref().unwrap_or("LINEAR"), times, &own)?;
        track.fault().map_or(Ok(()), |why| Err(Fault::new(why))).map(|()| track)
    };
    (0..count).map(track).collect()
}
