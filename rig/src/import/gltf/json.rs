//! The parts of glTF's JSON that are read. Indices are checked where they are used.

use crate::import::error::{Fault, fault};
use serde::Deserialize;
use serde_json::Value;
use std::borrow::Cow;
use std::collections::BTreeMap;

macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[$attribute])* pub $field: $type),* }
    )*};
}

objects! {
    Root {
        asset: Asset,
        extensions_required: Vec<String>,
        extensions: Value,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        skins: Vec<Skin>,
        meshes: Vec<Mesh>,
        animations: Vec<Animation>,
        materials: Vec<Value>,
        textures: Vec<Value>,
        samplers: Vec<Value>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
    }
    Asset { version: String }
    Scene { nodes: Vec<usize> }
    Node {
        name: Option<String>,
        children: Vec<usize>,
        matrix: Option<[f32; 16]>,
        translation: Option<[f32; 3]>,
        rotation: Option<[f32; 4]>,
        scale: Option<[f32; 3]>,
        mesh: Option<usize>,
        skin: Option<usize>,
        weights: Value,
        extensions: Value,
        extras: Value,
    }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }
    Mesh { name: Option<String>, primitives: Vec<Primitive>, weights: Value, extras: Value }
    Primitive {
        attributes: BTreeMap<String, usize>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<Value>,
        extras: Value,
        extensions: Value,
    }
    Animation { name: Option<String>, channels: Vec<Channel>, samplers: Vec<Sampler>, extras: Value }
    Channel { sampler: usize, target: Target }
    Target { node: Option<usize>, path: String, extensions: Value }
    Sampler { input: usize, output: usize, interpolation: Option<String> }
    Image { uri: Option<String>, buffer_view: Option<usize> }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")]
        kind: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparsePart, values: SparsePart }
    SparsePart { buffer_view: usize, byte_offset: usize, component_type: u32 }
    View { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: usize, extensions: ViewExtensions }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Value>,
    }
    Buffer { uri: Option<String>, extensions: Value }
}

/// The item at an index that the file gave.
pub fn item<'a, T>(list: &'a [T], what: &str, index: usize) -> Result<&'a T, Fault> {
    list.get(index).ok_or_else(|| fault!("there is no {what} {index}; the file has {}", list.len()))
}

/// A value that is an index or a count.
pub fn index(value: &Value) -> Option<usize> {
    value.as_f64().filter(|number| number.fract() == 0.0 && (0.0..4e9).contains(number)).map(|number| number as usize)
}

/// The pieces of a glTF or GLB file.
pub struct Parts<'a> {
    pub json: Cow<'a, str>,
    pub binary: Option<&'a [u8]>,
    /// Chunks of other kinds, with their headers.
    pub more_chunks: &'a [u8],
}

pub fn parse<'a>(bytes: &'a [u8], warnings: &mut Vec<String>) -> Result<(Root, Parts<'a>), Fault> {
    let is_glb = bytes.starts_with(b"glTF");
    let (json, binary) = if is_glb { chunks(bytes)? } else { (bytes, None) };
    let end = 20 + json.len() + binary.map_or(0, |binary| 8 + binary.len());
    let stated = bytes.get(8..).and_then(<[u8]>::first_chunk).map_or(0, |word| u32::from_le_bytes(*word) as usize);
    let more_chunks = bytes.get(end..stated).filter(|_| is_glb).unwrap_or_default();
    let text = crate::files::decode_text(json)?;
    warnings.extend(text.warning);
    let mut json = text.content;
    if json.ends_with('\0') {
        json = json.trim_end_matches('\0').to_owned().into();
    }
    let mut root = serde_json::from_str::<Root>(&json).or_else(|error| {
        let again = serde_json::from_str(&json).map(tidy).and_then(serde_json::from_value);
        let fault = fault!("its JSON is not glTF 2.0: {error}");
        again.map_err(|_| if is_glb { fault } else { fault.on_line(error.line()) })
    })?;
    if !root.asset.version.starts_with('2') {
        return Err(fault!("`asset.version` is `{}`, and only glTF 2 is read", root.asset.version));
    }
    root.animations
        .iter_mut()
        .flat_map(|animation| &mut animation.channels)
        .for_each(|c| follow_pointer(&mut c.target));
    Ok((root, Parts { json, binary, more_chunks }))
}

/// Turns a `KHR_animation_pointer` to a part of a node into the plain target that means the same.
fn follow_pointer(target: &mut Target) {
    let pointer = target.extensions["KHR_animation_pointer"]["pointer"].as_str().filter(|_| target.path == "pointer");
    let Some(pointer) = pointer else { return };
    let on_node = pointer.strip_prefix("/nodes/").and_then(|rest| rest.split_once('/'));
    match on_node.filter(|(_, path)| ["translation", "rotation", "scale", "weights"].contains(path)) {
        Some((node, path)) => (target.node, target.path) = (node.parse().ok(), path.into()),
        None => (target.node, target.path) = (None, pointer.into()),
    }
}

/// glTF allows an integer to be written as `1.0`, and some exporters write `null` for what they leave out.
fn tidy(value: Value) -> Value {
    match value {
        Value::Object(map) => {
            map.into_iter().filter(|entry| !entry.1.is_null()).map(|(key, value)| (key, tidy(value))).collect()
        }
        Value::Array(list) => list.into_iter().map(tidy).collect(),
        other => index(&other).map_or(other, Value::from),
    }
}

fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Fault> {
    let cut_short = |at: usize| fault!("byte {at}: the file is cut short; it ends at byte {}", bytes.len());
    let word = |at: usize| bytes.get(at..).and_then(<[u8]>::first_chunk).copied().ok_or_else(|| cut_short(at));
    let chunk = |at: usize| {
        let (length, kind) = (u32::from_le_bytes(word(at)?) as usize, word(at + 4)?);
        Ok::<_, Fault>((kind, bytes[at + 8..].get(..length).ok_or_else(|| cut_short(at))?))
    };
    match u32::from_le_bytes(word(4)?) {
        2 => {}
        version => return Err(fault!("byte 4: it is GLB version {version}, and only 2 is read")),
    }
    let (kind, json) = chunk(12)?;
    if &kind != b"JSON" {
        return Err(fault!("byte 16: the first chunk is not JSON"));
    }
    let next = 20 + json.len();
    let binary = if word(next + 4).is_ok_and(|kind| &kind == b"BIN\0") { Some(chunk(next)?.1) } else { None };
    Ok((json, binary))
}
