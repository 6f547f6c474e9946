//! Materials and their images.

use super::data::Data;
use super::json::{index, item};
use crate::import::error::{Fault, fault};
use crate::{AlphaMode, Material, Texture};
use glam::{Affine2, Vec2};
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Where a material keeps its textures, as JSON pointers. The base colour is first.
pub const SLOTS: [&str; 6] = [
    "/pbrMetallicRoughness/baseColorTexture",
    "/pbrMetallicRoughness/metallicRoughnessTexture",
    "/normalTexture",
    "/occlusionTexture",
    "/emissiveTexture",
    "/extensions/KHR_materials_specular/specularColorTexture",
];

/// What a glTF material has beyond its base colour.
#[derive(Debug, Default, PartialEq)]
pub struct Finish {
    /// The material as the file had it, unchecked.
    pub(in crate::import) json: Value,
    /// The image and sampler in each of [`SLOTS`].
    pub(in crate::import) textures: [Option<(Texture, Value)>; SLOTS.len()],
}

/// A material, the set of texture coordinates that it uses, and how it transforms them.
pub type Surface = (Material, usize, Affine2);

pub struct Materials<'a> {
    data: &'a Data<'a>,
    images: BTreeMap<usize, Option<Texture>>,
    materials: BTreeMap<Option<usize>, Surface>,
}

/// A list of `N` finite numbers.
pub fn numbers<const N: usize>(value: &Value) -> Option<[f32; N]> {
    let list = value.as_array()?.iter().map(|n| n.as_f64().map(|n| n as f32).filter(|n| n.is_finite()));
    list.collect::<Option<Vec<f32>>>()?.try_into().ok()
}

impl<'a> Materials<'a> {
    pub fn new(data: &'a Data<'a>) -> Self {
        Self { data, images: BTreeMap::new(), materials: BTreeMap::new() }
    }

    pub fn get(&mut self, material: Option<usize>, warnings: &mut Vec<String>) -> Result<Surface, Fault> {
        if let Some(known) = self.materials.get(&material) {
            return Ok(known.clone());
        }
        let json = material.map_or(Ok(&Value::Null), |i| item(&self.data.root.materials, "material", i))?;
        let old = &json["extensions"]["KHR_materials_pbrSpecularGlossiness"];
        let mut slots = SLOTS.map(|slot| json.pointer(slot));
        slots[0] = slots[0].or(old.get("diffuseTexture"));
        let mapping = |slot: &Value| {
            let transform = &slot["extensions"]["KHR_texture_transform"];
            let pair = |key: &str, default: Vec2| numbers(&transform[key]).map_or(default, Vec2::from);
            let angle = -transform["rotation"].as_f64().unwrap_or(0.0) as f32;
            let set = index(&transform["texCoord"]).or(index(&slot["texCoord"])).unwrap_or(0);
            (set, Affine2::from_scale_angle_translation(pair("scale", Vec2::ONE), angle, pair("offset", Vec2::ZERO)))
        };
        let (set, transform) = mapping(slots.into_iter().flatten().next().unwrap_or(&Value::Null));
        let textures = slots.map(|slot| self.texture(slot?, warnings));
        let color = numbers(&json["pbrMetallicRoughness"]["baseColorFactor"]).or(numbers(&old["diffuseFactor"]));
        let mut built = Material::new(json["name"].as_str().unwrap_or_default(), color.unwrap_or([1.0; 4]));
        built.texture = textures[0].as_ref().map(|(image, _)| image.clone());
        built.alpha_mode = match json["alphaMode"].as_str() {
            Some("MASK") => AlphaMode::Mask(json["alphaCutoff"].as_f64().unwrap_or(0.5).clamp(0.0, 2.0) as f32),
            Some("BLEND") => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        };
        built.finish = material.map(|_| Arc::new(Finish { json: json.clone(), textures }));
        Ok(self.materials.entry(material).or_insert((built, set, transform)).clone())
    }

    fn texture(&mut self, slot: &Value, warnings: &mut Vec<String>) -> Option<(Texture, Value)> {
        let (data, root) = (self.data, self.data.root);
        let texture = index(&slot["index"]).and_then(|i| root.textures.get(i)).unwrap_or(&Value::Null);
        let in_extension = || texture["extensions"].as_object()?.values().find_map(|e| index(&e["source"]));
        let Some(source) = index(&texture["source"]).or_else(in_extension) else {
            warnings.push(format!("texture {} is left out: it has no image", slot["index"]));
            return None;
        };
        let read = || {
            let image = item(&root.images, "image", source)?;
            match (&image.uri, image.buffer_view) {
                (_, Some(view)) => data.view(view).and_then(|bytes| data.spend(bytes.len() / 4).map(|()| bytes.into())),
                (Some(uri), None) => data.uris.read(uri),
                (None, None) => Err(fault!("it has no data")),
            }
        };
        let image = self.images.entry(source).or_insert_with(|| {
            read()
                .map(Texture::new)
                .map_err(|Fault { why, .. }| warnings.push(format!("image {source} is left out: {why}")))
                .ok()
        });
        let sampler = index(&texture["sampler"]).and_then(|i| root.samplers.get(i)).unwrap_or(&Value::Null);
        let settings = ["magFilter", "minFilter", "wrapS", "wrapT"].into_iter();
        Some((image.clone()?, settings.filter_map(|key| Some((key, sampler[key].as_u64()?))).collect()))
    }
}
