//! A user's glTF file as it was, made self-contained so that it can be added to and written anywhere.

use super::data::Data;
use super::json::{self, Parts};
use super::write::{self, Builder, Glb};
use crate::import::error::{Fault, fault};
use crate::import::images::media_type;
use crate::{Clip, Error, JointId, Model, MorphTarget, Transform};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Original {
    builder: Builder,
    /// The node of each joint; `None` for one that import added.
    pub nodes: Vec<Option<usize>>,
    /// The nodes that have morph targets.
    morphs: Vec<(usize, Vec<MorphTarget>)>,
}

impl Original {
    /// Every index keeps its meaning: buffer 0 becomes the binary chunk, any other is embedded where it stands, and
    /// image files go at the end of the chunk.
    pub(super) fn new(
        parts: &Parts,
        data: &Data,
        joints: &[Option<JointId>],
        morphs: Vec<Vec<MorphTarget>>,
    ) -> Result<Self, Fault> {
        let json: Value = serde_json::from_str(&parts.json).map_err(|error| fault!("its JSON is damaged: {error}"))?;
        if !json.is_object() {
            return Err(fault!("its JSON is not an object"));
        }
        let first = data.buffer(0).ok();
        let buffer = if first.is_some() { 0 } else { data.root.buffers.len() };
        let mut builder = Builder::continuing(json, buffer, first.unwrap_or_default(), parts.more_chunks);
        let is_file = |uri: &&String| !uri.starts_with("data:");
        for (i, source) in data.root.buffers.iter().enumerate().filter(|&(i, _)| i != buffer) {
            match source.uri.as_ref().filter(is_file).map(|uri| data.uris.read(uri)) {
                Some(Ok(bytes)) => builder.set("buffers", i, "uri", Some(write::data_uri(&bytes).into())),
                Some(Err(Fault { why, .. })) => {
                    _ = builder.warnings.insert(format!("buffer {i} is not embedded: {why}"))
                }
                None => {}
            }
        }
        let mut views = std::collections::BTreeMap::new();
        for (i, image) in data.root.images.iter().enumerate().filter(|(_, image)| image.buffer_view.is_none()) {
            let Some(uri) = image.uri.as_ref().filter(is_file) else { continue };
            let stated = builder.json["images"][i]["mimeType"].as_str().map(String::from);
            let read = data.uris.read(uri).and_then(|bytes| {
                let kind = media_type(&bytes).map(String::from).or(stated);
                Ok((kind.ok_or_else(|| fault!("`{uri}` is of no type that glTF holds"))?, bytes))
            });
            match read {
                Ok((kind, bytes)) => {
                    let view = *views.entry(bytes.as_ptr()).or_insert_with(|| builder.view(&bytes, None));
                    for (key, value) in
                        [("uri", None), ("bufferView", Some(view.into())), ("mimeType", Some(kind.into()))]
                    {
                        builder.set("images", i, key, value);
                    }
                }
                Err(Fault { why, .. }) => {
                    builder.warnings.insert(format!("image {i} is not embedded, and keeps its address: {why}"));
                }
            }
        }
        let mut nodes = vec![None; joints.iter().flatten().count()];
        for (node, joint) in joints.iter().enumerate() {
            joint.inspect(|joint| nodes[joint.index()] = Some(node));
        }
        let morphs = morphs.into_iter().enumerate().filter(|(_, targets)| !targets.is_empty()).collect();
        Ok(Self { builder, nodes, morphs })
    }

    pub fn is_vrm(&self) -> bool {
        ["VRM", "VRMC_vrm"].iter().any(|name| self.builder.json["extensions"].get(name).is_some())
    }

    /// The scenes that list a node.
    pub fn scenes_of(&self, node: usize) -> Vec<usize> {
        let scenes = self.builder.json["scenes"].as_array().into_iter().flatten().enumerate();
        let lists =
            |scene: &Value| scene["nodes"].as_array().into_iter().flatten().any(|n| json::index(n) == Some(node));
        scenes.filter(|(_, scene)| lists(scene)).map(|(i, _)| i).collect()
    }

    /// Adds a node that takes the place of `children` under `parent`, or in their scenes, and gives its index.
    pub fn insert_parent(&mut self, name: &str, local: Transform, parent: Option<usize>, children: &[usize]) -> usize {
        let mut node = write::node(name, local);
        node["children"] = json!(children);
        let index = self.builder.push("nodes", node);
        let scenes = children.first().map_or(Vec::new(), |&child| self.scenes_of(child));
        let lists = parent.map_or_else(
            || scenes.iter().map(|scene| format!("/scenes/{scene}/nodes")).collect(),
            |parent| vec![format!("/nodes/{parent}/children")],
        );
        for pointer in lists {
            let Some(list) = self.builder.json.pointer_mut(&pointer).and_then(Value::as_array_mut) else { continue };
            let is_child = |node: &Value| json::index(node).is_some_and(|node| children.contains(&node));
            let place = list.iter().position(is_child).unwrap_or(list.len());
            list.retain(|node| !is_child(node));
            list.insert(place, index.into());
        }
        index
    }

    pub fn to_glb(&self, model: &Model, clips: &[Clip]) -> Result<Glb, Error> {
        let mut builder = self.builder.clone();
        let node_of = |joint: JointId| self.nodes.get(joint.index()).copied().flatten();
        write::clips::write(model, clips, node_of, &self.morphs, &mut builder);
        builder.finish()
    }
}
