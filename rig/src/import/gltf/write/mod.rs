//! Writes a model as a GLB file.
//!
//! Nothing is copied from a source file unchecked, so the result is valid even where the source was not.

mod clips;
mod document;
mod materials;
mod meshes;

use crate::{Error, Model, Transform};
use document::Document;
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
    /// Events and curves go into each animation's `extras`, where [`Model::load`] finds them. Sockets are not written.
    /// Fails if a clip or mesh belongs to another skeleton, or beyond GLB's 4 GiB.
    pub fn to_glb(&self) -> Result<Glb, Error> {
        let (skeleton, mut document) = (&self.skeleton, Document::default());
        self.check()?;
        for joint in skeleton.joints() {
            let node = node(skeleton.name(joint), skeleton.rest_pose().get(joint));
            document.node(node, skeleton.parent(joint).map(|parent| parent.index()));
        }
        // The joints of a skin must have one root.
        if document.tops.len() > 1 {
            let children = std::mem::take(&mut document.tops);
            document.node(json!({ "children": children }), None);
        }
        meshes::write(self, &mut document);
        clips::write(self, &mut document);
        document.warnings.extend(self.extensions.iter().map(|name| left_out(name)));
        document.finish()
    }
}

fn left_out(extension: &str) -> String {
    if extension.starts_with("VRM") {
        format!("the VRM data in {extension} is left out, so the result is plain glTF and no VRM file")
    } else {
        format!("the extension {extension} is left out")
    }
}

fn node(name: &str, local: Transform) -> Value {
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
