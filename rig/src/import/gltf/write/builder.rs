//! The JSON and the binary chunk of a GLB file as they grow.

use super::Glb;
use crate::Error;
use base64::Engine;
use serde_json::{Value, json};
use std::collections::BTreeSet;

pub const VERTICES: Option<u32> = Some(34962);
pub const INDICES: Option<u32> = Some(34963);

#[derive(Clone)]
pub struct Builder {
    /// An object.
    pub json: Value,
    /// The index of the buffer that grows, and its bytes.
    buffer: usize,
    binary: Vec<u8>,
    more_chunks: Vec<u8>,
    /// The new nodes without a parent.
    pub tops: Vec<usize>,
    pub warnings: BTreeSet<String>,
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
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

impl Builder {
    pub fn new() -> Self {
        Self::continuing(json!({ "asset": { "version": "2.0", "generator": "Sinew" } }), 0, &[], &[])
    }

    /// Goes on with a file whose buffer at index `buffer`, if it has that, holds `binary`.
    pub fn continuing(json: Value, buffer: usize, binary: &[u8], more_chunks: &[u8]) -> Self {
        let (mut binary, more_chunks) = (binary.to_vec(), more_chunks.to_vec());
        binary.resize(binary.len().next_multiple_of(4), 0);
        Self { json, buffer, binary, more_chunks, tops: Vec::new(), warnings: BTreeSet::new() }
    }

    /// Adds to one of the top-level lists, and gives the index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        match &mut self.json[list] {
            Value::Array(list) => list.push(item),
            none => *none = json!([item]),
        }
        self.json[list].as_array().map_or(0, |list| list.len() - 1)
    }

    /// An item that was pushed.
    pub fn item(&mut self, list: &str, index: usize) -> &mut Value {
        &mut self.json[list][index]
    }

    /// Sets or removes a field of an item, and gives whether it had that.
    pub fn replace(&mut self, list: &str, index: usize, key: &str, value: Option<Value>) -> bool {
        let item = self.json.get_mut(list).and_then(|list| list.get_mut(index)?.as_object_mut());
        item.and_then(|item| if let Some(value) = value { item.insert(key.into(), value) } else { item.remove(key) })
            .is_some()
    }

    pub fn set(&mut self, list: &str, index: usize, key: &str, value: Option<Value>) {
        self.replace(list, index, key, value);
    }

    /// Names an extension in `extensionsUsed` or `extensionsRequired`, once.
    pub fn declare(&mut self, list: &str, extension: &str) {
        if self.json[list].as_array().is_none_or(|names| names.iter().all(|name| name != extension)) {
            self.push(list, extension.into());
        }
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
        let mut view = json!({ "buffer": self.buffer, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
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
            if self.json["buffers"].get(self.buffer).is_none() {
                self.push("buffers", json!({}));
            }
            self.set("buffers", self.buffer, "byteLength", Some(self.binary.len().into()));
            // Only buffer 0 can be the binary chunk.
            let uri = (self.buffer != 0).then(|| data_uri(&std::mem::take(&mut self.binary)).into());
            self.set("buffers", self.buffer, "uri", uri);
        }
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');

        let chunks = [(b"JSON", text), (b"BIN\0", self.binary)].into_iter().filter(|chunk| !chunk.1.is_empty());
        let chunks: Vec<_> = chunks.collect();
        let length = 12 + self.more_chunks.len() + chunks.iter().map(|chunk| 8 + chunk.1.len()).sum::<usize>();
        let length =
            u32::try_from(length).map_err(|_| Error::invalid("model", "it is beyond the 4 GiB of a GLB file"))?;
        let mut bytes = [*b"glTF", 2_u32.to_le_bytes(), length.to_le_bytes()].concat();
        for (kind, data) in chunks {
            bytes.extend([(data.len() as u32).to_le_bytes(), *kind].as_flattened());
            bytes.extend(data);
        }
        bytes.extend(self.more_chunks);
        Ok(Glb { bytes, warnings: self.warnings.into_iter().collect() })
    }
}
