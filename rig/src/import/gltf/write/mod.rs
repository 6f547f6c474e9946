//! Writes a model as a GLB file.
//!
//! Nothing is copied from a source file unchecked, so the result is valid even where the source was not.

mod builder;
pub(super) mod clips;
mod materials;
mod meshes;
mod morphs;

use crate::{Error, Model, Transform};
pub(super) use builder::{Builder, data_uri};
use serde_json::{Value, json};

/// A model as a GLB file.
#[derive(Clone)]
#[non_exhaustive]
pub struct Glb {
    /// The whole file.
    pub bytes: Vec<u8>,
    /// What was left out, one sentence each.
    pub warnings: Vec<String>,
}

impl std::fmt::Debug for Glb {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Glb").field("bytes", &self.bytes.len()).field("warnings", &self.warnings).finish()
    }
}

impl Model {
    /// The skeleton, meshes, materials and clips as a GLB file. Node `i` is joint `i`.
    ///
    /// Events and curves go into each animation's `extras`, and sockets become marked nodes; [`Model::load`] finds both.
    /// To add clips to a glTF file and keep all else of it, use a [`Document`](crate::Document).
    /// Fails if a clip or mesh belongs to another skeleton, or beyond GLB's 4 GiB.
    pub fn to_glb(&self) -> Result<Glb, Error> {
        let (skeleton, mut builder) = (&self.skeleton, Builder::new());
        self.check()?;
        for joint in skeleton.joints() {
            let node = node(skeleton.name(joint), skeleton.rest_pose().get(joint));
            builder.node(node, skeleton.parent(joint).map(|parent| parent.index()));
        }
        // The joints of a skin must have one root.
        if builder.tops.len() > 1 {
            let children = std::mem::take(&mut builder.tops);
            builder.node(json!({ "children": children }), None);
        }
        for socket in skeleton.sockets() {
            let mut node = node(&socket.name, socket.offset);
            node["extras"] = json!({ "sinew": { "socket": true } });
            builder.node(node, Some(socket.joint.index()));
        }
        let morphs = meshes::write(self, &mut builder);
        clips::write(self, &self.clips, |joint| Some(joint.index()), &morphs, &mut builder);
        (builder.json["scene"], builder.json["scenes"]) = (0.into(), json!([{ "nodes": builder.tops }]));
        builder.warnings.extend(self.extensions.iter().map(|name| left_out(name)));
        builder.finish()
    }
}

fn left_out(extension: &str) -> String {
    if extension.starts_with("VRM") {
        format!("the VRM data in {extension} is left out, so the result is plain glTF and no VRM file")
    } else {
        format!("the extension {extension} is left out")
    }
}

pub(super) fn node(name: &str, local: Transform) -> Value {
    let mut node = json!({ "name": name });
    if local.translation != glam::Vec3::ZERO {
        node["translation"] = json!(local.translation.to_array());
    }
    if local.rotation != glam::Quat::IDENTITY {
        node["rotation"] = json!(local.rotation.normalize().to_array().map(|part| part.clamp(-1.0, 1.0)));
    }
    if local.scale != glam::Vec3::ONE {
        node["scale"] = json!(local.scale.to_array());
    }
    node
}
