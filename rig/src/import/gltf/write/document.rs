//! The JSON and the binary chunk of a GLB file as they grow.

use super::Glb;
use crate::Error;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

pub const VERTICES: Option<u32> = Some(34962);
pub const INDICES: Option<u32> = Some(34963);

#[derive(Default)]
pub struct Document {
    lists: BTreeMap<&'static str, Vec<Value>>,
    binary: Vec<u8>,
    /// The nodes without a parent.
    pub tops: Vec<usize>,
    pub extensions: BTreeSet<&'static str>,
    pub warnings: BTreeSet<String>,
}

pub trait Component: bytemuck::Pod {
    const TYPE: u32;
}

impl Component for u16 {
    const TYPE: u32 = 5123;
}

impl Component for u32 {
    const TYPE: u32 = 5125;
}

impl Component for f32 {
    const TYPE: u32 = 5126;
}

impl Document {
    /// Adds to one of the top-level lists, and gives the index.
    pub fn push(&mut self, list: &'static str, item: Value) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(item);
        list.len() - 1
    }

    pub fn item(&mut self, list: &'static str, index: usize) -> &mut Value {
        &mut self.lists.entry(list).or_default()[index]
    }

    pub fn node(&mut self, node: Value, parent: Option<usize>) -> usize {
        let index = self.push("nodes", node);
        match parent.map(|parent| &mut self.item("nodes", parent)["children"]) {
            Some(Value::Array(children)) => children.push(index.into()),
            Some(none) => *none = json!([index]),
            None => self.tops.push(index),
        }
        index
    }

    pub fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let mut view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        target.inspect(|&target| view["target"] = target.into());
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: Component, const N: usize>(&mut self, elements: &[[T; N]], target: Option<u32>) -> usize {
        let view = self.view(bytemuck::cast_slice(elements.as_flattened()), target);
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": T::TYPE, "count": elements.len(), "type": kind }),
        )
    }

    /// An accessor that states its least and greatest values, as positions and times must.
    pub fn bounded<const N: usize>(&mut self, elements: &[[f32; N]], target: Option<u32>) -> usize {
        let index = self.accessor(elements, target);
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            self.item("accessors", index)[key] =
                (0..N).map(|i| elements.iter().map(|element| element[i]).reduce(pick)).collect();
        }
        index
    }

    pub fn finish(mut self) -> Result<Glb, Error> {
        if !self.binary.is_empty() {
            self.push("buffers", json!({ "byteLength": self.binary.len() }));
        }
        self.extensions.clone().into_iter().for_each(|name| _ = self.push("extensionsUsed", name.into()));
        if self.extensions.contains("EXT_texture_webp") {
            self.push("extensionsRequired", "EXT_texture_webp".into());
        }
        let mut root: Value = self.lists.into_iter().collect();
        root["asset"] = json!({ "version": "2.0", "generator": "Sinew" });
        (root["scene"], root["scenes"]) = (0.into(), json!([{ "nodes": self.tops }]));
        let mut text = root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');

        let chunks = [(b"JSON", text), (b"BIN\0", self.binary)].into_iter().filter(|chunk| !chunk.1.is_empty());
        let chunks: Vec<_> = chunks.collect();
        let length = 12 + chunks.iter().map(|chunk| 8 + chunk.1.len()).sum::<usize>();
        let length =
            u32::try_from(length).map_err(|_| Error::invalid("model", "it is beyond the 4 GiB of a GLB file"))?;
        let mut bytes = [*b"glTF", 2_u32.to_le_bytes(), length.to_le_bytes()].concat();
        for (kind, data) in chunks {
            bytes.extend([(data.len() as u32).to_le_bytes(), *kind].as_flattened());
            bytes.extend(data);
        }
        Ok(Glb { bytes, warnings: self.warnings.into_iter().collect() })
    }
}
