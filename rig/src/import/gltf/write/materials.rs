//! Materials, with every value brought into its range.

use super::super::json::index;
use super::super::material::{Finish, SLOTS, numbers};
use super::builder::Builder;
use crate::import::images::{Channel, media_type, pack};
use crate::{AlphaMode, Material, Texture};
use serde_json::{Value, json};

const SPECULAR: &str = "KHR_materials_specular";
const TRANSFORM: &str = "KHR_texture_transform";

const SAMPLER_VALUES: [(&str, &[u64]); 4] = [
    ("magFilter", &[9728, 9729]),
    ("minFilter", &[9728, 9729, 9984, 9985, 9986, 9987]),
    ("wrapS", &[33071, 33648, 10497]),
    ("wrapT", &[33071, 33648, 10497]),
];

/// What has been written, by index.
#[derive(Default)]
pub struct Materials {
    /// Each with the number of UV sets that it was written for.
    materials: Vec<(Material, usize)>,
    images: Vec<(Texture, &'static str)>,
}

impl Materials {
    /// `uv_sets` is how many untransformed sets the mesh has; with none, its one set is transformed already.
    pub fn index(&mut self, material: &Material, uv_sets: usize, builder: &mut Builder) -> usize {
        if let Some(index) = self.materials.iter().position(|written| (&written.0, written.1) == (material, uv_sets)) {
            return index;
        }
        let plain = Finish::default();
        let finish = material.finish.as_deref().unwrap_or(&plain);
        let mut json = factors(material, &finish.json, builder);
        for (i, slot) in SLOTS.into_iter().enumerate() {
            let (image, sampler) =
                finish.textures[i].as_ref().map_or((None, &Value::Null), |(image, sampler)| (Some(image), sampler));
            let Some(image) = (if i == 0 { material.texture.as_ref() } else { image }) else { continue };
            let Some(texture) = self.texture(image, sampler, builder) else {
                let why = "it is no PNG, JPEG or WebP, and could not be converted";
                builder.warnings.insert(format!("a texture of material `{}` is left out: {why}", material.name));
                continue;
            };
            let info = slot.split('/').skip(1).fold(&mut json, |json, key| &mut json[key]);
            *info = json!({ "index": texture });
            if let Some(source) = finish.json.pointer(slot).filter(|_| uv_sets > 0) {
                map(info, source, uv_sets, builder);
            }
            if slot.contains(SPECULAR) {
                builder.declare("extensionsUsed", SPECULAR);
            }
            let number = |key: &str| finish.json.pointer(slot)?[key].as_f64();
            match slot {
                "/normalTexture" => info["scale"] = number("scale").unwrap_or(1.0).into(),
                "/occlusionTexture" => info["strength"] = number("strength").unwrap_or(1.0).clamp(0.0, 1.0).into(),
                _ => {}
            }
        }
        self.materials.push((material.clone(), uv_sets));
        builder.push("materials", json)
    }

    fn texture(&mut self, image: &Texture, sampler: &Value, builder: &mut Builder) -> Option<usize> {
        let source = self.images.iter().position(|written| written.0 == *image).or_else(|| {
            let (bytes, kind) = match media_type(&image.bytes) {
                Some(kind @ ("image/png" | "image/jpeg" | "image/webp")) => (image.bytes.clone(), kind),
                _ => (pack([0, 1, 2, 3].map(|part| Channel::Of(image, part)))?.0.bytes, "image/png"),
            };
            self.images.push((image.clone(), kind));
            let view = builder.view(&bytes, None);
            Some(builder.push("images", json!({ "bufferView": view, "mimeType": kind })))
        })?;
        let kind = self.images[source].1;
        let mut texture = json!({ "source": source });
        if kind == "image/webp" {
            ["extensionsUsed", "extensionsRequired"]
                .into_iter()
                .for_each(|list| builder.declare(list, "EXT_texture_webp"));
            texture = json!({ "extensions": { "EXT_texture_webp": texture } });
        }
        let valid =
            |(key, values): (&'static str, &[u64])| Some((key, sampler[key].as_u64().filter(|v| values.contains(v))?));
        texture["sampler"] = builder.push("samplers", SAMPLER_VALUES.into_iter().filter_map(valid).collect()).into();
        Some(builder.push("textures", texture))
    }
}

/// Copies the UV set and the transform of a texture from `source` to `info`.
fn map(info: &mut Value, source: &Value, uv_sets: usize, builder: &mut Builder) {
    let transform = &source["extensions"][TRANSFORM];
    let set = index(&transform["texCoord"]).or(index(&source["texCoord"]));
    info["texCoord"] = set.filter(|&set| set < uv_sets).unwrap_or(0).into();
    if transform.is_object() {
        builder.declare("extensionsUsed", TRANSFORM);
        info["extensions"][TRANSFORM] = json!({
            "offset": numbers(&transform["offset"]).unwrap_or([0.0; 2]),
            "rotation": transform["rotation"].as_f64().unwrap_or(0.0),
            "scale": numbers(&transform["scale"]).unwrap_or([1.0; 2]),
        });
    }
}

/// All of a material but its textures. `source` is the glTF material that it came from, or null.
fn factors(material: &Material, source: &Value, builder: &mut Builder) -> Value {
    let unit = |value: f32| if value.is_nan() { 1.0 } else { value.clamp(0.0, 1.0) };
    let factor =
        |key: &str, default: f64| source["pbrMetallicRoughness"][key].as_f64().unwrap_or(default).clamp(0.0, 1.0);
    let metal = f64::from(source.get("pbrMetallicRoughness").is_some());
    let mut json = json!({
        "name": material.name,
        "pbrMetallicRoughness": {
            "baseColorFactor": material.base_color.map(unit),
            "metallicFactor": factor("metallicFactor", metal),
            "roughnessFactor": factor("roughnessFactor", if source.is_null() { 0.7 } else { 1.0 }),
        },
        "emissiveFactor": numbers(&source["emissiveFactor"]).unwrap_or([0.0; 3]).map(unit),
        "doubleSided": source["doubleSided"] == true,
    });
    match material.alpha_mode {
        AlphaMode::Opaque => {}
        AlphaMode::Mask(cutoff) => (json["alphaMode"], json["alphaCutoff"]) = ("MASK".into(), unit(cutoff).into()),
        AlphaMode::Blend => json["alphaMode"] = "BLEND".into(),
    }
    for (name, settings) in source["extensions"].as_object().into_iter().flatten() {
        let (name, settings) = match &**name {
            "KHR_materials_unlit" => ("KHR_materials_unlit", json!({})),
            "KHR_materials_emissive_strength" => {
                let strength = settings["emissiveStrength"].as_f64().unwrap_or(1.0).max(0.0);
                ("KHR_materials_emissive_strength", json!({ "emissiveStrength": strength }))
            }
            SPECULAR => {
                let color = numbers(&settings["specularColorFactor"]).unwrap_or([1.0; 3]).map(|part| part.max(0.0));
                let strength = settings["specularFactor"].as_f64().unwrap_or(1.0).clamp(0.0, 1.0);
                (SPECULAR, json!({ "specularFactor": strength, "specularColorFactor": color }))
            }
            _ => {
                builder.warnings.insert(format!("the material extension {name} is left out"));
                continue;
            }
        };
        builder.declare("extensionsUsed", name);
        json["extensions"][name] = settings;
    }
    json
}
