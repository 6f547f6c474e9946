//! Materials, with every value brought into its range.

use super::super::material::{Finish, SLOTS, numbers};
use super::document::Document;
use crate::{Material, Texture};
use serde_json::{Value, json};

const SAMPLER_VALUES: [(&str, &[u64]); 4] = [
    ("magFilter", &[9728, 9729]),
    ("minFilter", &[9728, 9729, 9984, 9985, 9986, 9987]),
    ("wrapS", &[33071, 33648, 10497]),
    ("wrapT", &[33071, 33648, 10497]),
];

/// What has been written, by index.
#[derive(Default)]
pub struct Materials {
    materials: Vec<Material>,
    images: Vec<Texture>,
}

impl Materials {
    pub fn index(&mut self, material: &Material, document: &mut Document) -> usize {
        if let Some(index) = self.materials.iter().position(|written| written == material) {
            return index;
        }
        let plain = Finish::default();
        let finish = material.finish.as_deref().unwrap_or(&plain);
        let mut json = factors(material, &finish.json, document);
        for (i, slot) in SLOTS.into_iter().enumerate() {
            let (image, sampler) =
                finish.textures[i].as_ref().map_or((None, &Value::Null), |(image, sampler)| (Some(image), sampler));
            let Some(image) = (if i == 0 { material.texture.as_ref() } else { image }) else { continue };
            let Some(texture) = self.texture(image, sampler, document) else {
                let why = "glTF holds only PNG, JPEG and WebP";
                document.warnings.insert(format!("a texture of material `{}` is left out: {why}", material.name));
                continue;
            };
            let info = slot.split('/').skip(1).fold(&mut json, |json, key| &mut json[key]);
            *info = json!({ "index": texture });
            let number = |key: &str| finish.json.pointer(slot)?[key].as_f64();
            match slot {
                "/normalTexture" => info["scale"] = number("scale").unwrap_or(1.0).into(),
                "/occlusionTexture" => info["strength"] = number("strength").unwrap_or(1.0).clamp(0.0, 1.0).into(),
                _ => {}
            }
        }
        self.materials.push(material.clone());
        document.push("materials", json)
    }

    fn texture(&mut self, image: &Texture, sampler: &Value, document: &mut Document) -> Option<usize> {
        let kind = match &*image.bytes {
            [0x89, b'P', b'N', b'G', rest @ ..] if rest.windows(4).rev().any(|w| w == b"IEND") => "image/png",
            [0xFF, 0xD8, 0xFF, rest @ ..] if rest.windows(2).rev().any(|w| w == [0xFF, 0xD9]) => "image/jpeg",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
            _ => return None,
        };
        let source = self.images.iter().position(|written| written == image).unwrap_or_else(|| {
            self.images.push(image.clone());
            let view = document.view(&image.bytes, None);
            document.push("images", json!({ "bufferView": view, "mimeType": kind }))
        });
        let mut texture = json!({ "source": source });
        if kind == "image/webp" {
            document.extensions.insert("EXT_texture_webp");
            texture = json!({ "extensions": { "EXT_texture_webp": texture } });
        }
        let valid =
            |(key, values): (&'static str, &[u64])| Some((key, sampler[key].as_u64().filter(|v| values.contains(v))?));
        texture["sampler"] = document.push("samplers", SAMPLER_VALUES.into_iter().filter_map(valid).collect()).into();
        Some(document.push("textures", texture))
    }
}

/// All of a material but its textures. `source` is the glTF material that it came from, or null.
fn factors(material: &Material, source: &Value, document: &mut Document) -> Value {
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
        "alphaMode": source["alphaMode"].as_str().filter(|mode| ["MASK", "BLEND"].contains(mode)).unwrap_or("OPAQUE"),
    });
    if source["alphaMode"] == "MASK" {
        json["alphaCutoff"] = source["alphaCutoff"].as_f64().unwrap_or(0.5).max(0.0).into();
    }
    for (name, settings) in source["extensions"].as_object().into_iter().flatten() {
        let (name, settings) = match &**name {
            "KHR_materials_unlit" => ("KHR_materials_unlit", json!({})),
            "KHR_materials_emissive_strength" => {
                let strength = settings["emissiveStrength"].as_f64().unwrap_or(1.0).max(0.0);
                ("KHR_materials_emissive_strength", json!({ "emissiveStrength": strength }))
            }
            _ => {
                document.warnings.insert(format!("the material extension {name} is left out"));
                continue;
            }
        };
        document.extensions.insert(name);
        json["extensions"][name] = settings;
    }
    json
}
