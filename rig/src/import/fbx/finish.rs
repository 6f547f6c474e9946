//! The rest of an FBX material in glTF's terms, for writing it out.

use super::material::{Materials, color, file, mapping, opacity_map};
use crate::Texture;
use crate::import::gltf::{Finish, SLOTS};
use crate::import::images::{Channel, pack};
use glam::{Vec2, Vec3};
use serde_json::{Value, json};

/// The roughness of a material that states none.
const ROUGHNESS: f32 = 0.7;
const CLAMP_TO_EDGE: u32 = 33071;
const REPEAT: u32 = 10497;

/// An image, and the texture that says how it is mapped.
type Map<'a> = Option<(&'a ufbx::Texture, Texture)>;

impl Materials<'_> {
    pub fn finish(&mut self, material: &ufbx::Material, base: Map, uv_sets: &[String]) -> Finish {
        let pbr = &material.pbr;
        let number = |map: &ufbx::MaterialMap| color(map).map(|value| value.x);
        // 3ds Max keeps a normal map in the bump slot, where a height map may be too.
        let is_normals = |texture: &&ufbx::Texture| {
            let name = texture.filename.to_lowercase() + &texture.absolute_filename.to_lowercase();
            ["norm", "nrm", "_n.", "_nm."].iter().any(|word| name.contains(word))
        };
        let normal = file(&material.fbx.normal_map).or(file(&pbr.normal_map)).filter(|t| {
            file(&material.fbx.bump).is_none_or(|bump| bump.element.element_id != t.element.element_id) || is_normals(t)
        });
        let metal = material.features.metalness.enabled.then_some(&pbr.metalness);
        let gloss = file(&pbr.glossiness).or(file(&material.fbx.specular_exponent));
        let sources = [
            normal.or(file(&material.fbx.bump).filter(is_normals)),
            file(&pbr.ambient_occlusion),
            file(&pbr.emission_color),
            file(&pbr.specular_color).or(file(&pbr.specular_factor)),
            metal.and_then(file),
            gloss.or(file(&pbr.roughness)),
        ];
        let [normal, occlusion, emission, specular, metal_map, rough_map]: [Map; 6] =
            sources.map(|source| source.zip(source.and_then(|source| self.texture(source))));

        // Blender's exporter puts the roughness itself where others put the shininess.
        let inverse = gloss.is_some() && material.shader_type != ufbx::ShaderType::BlenderPhong;
        let green =
            rough_map.as_ref().map(|map| if inverse { Channel::Inverse(&map.1) } else { Channel::Of(&map.1, 1) });
        let blue = metal_map.as_ref().map(|map| Channel::Of(&map.1, 2));
        let packed = pack([Channel::One, green.unwrap_or(Channel::One), blue.unwrap_or(Channel::One), Channel::One]);
        let mapped = rough_map.as_ref().or(metal_map.as_ref()).map(|map| map.0);
        if mapped.is_some() && packed.is_none() {
            self.left_out
                .insert(format!("the roughness and metal maps of material `{}`", self.names.of(&material.element)));
        }
        let factor = |map: &Map, value: f32| if map.is_some() && packed.is_some() { 1.0 } else { value };
        let glow = if emission.is_some() { Vec3::ONE } else { color(&pbr.emission_color).unwrap_or(Vec3::ZERO) };
        let glow = glow * number(&pbr.emission_factor).unwrap_or(1.0);
        let strength = glow.max_element().max(1.0);
        let mut json = json!({
            "pbrMetallicRoughness": {
                "metallicFactor": factor(&metal_map, metal.and_then(number).unwrap_or(0.0)),
                "roughnessFactor": factor(&rough_map, number(&pbr.roughness).unwrap_or(ROUGHNESS)),
            },
            "emissiveFactor": (glow / strength).to_array(),
            // Hair and leaves are single sheets.
            "doubleSided": material.features.double_sided.enabled || opacity_map(material).is_some(),
        });
        if strength > 1.0 {
            json["extensions"]["KHR_materials_emissive_strength"] = json!({ "emissiveStrength": strength });
        }
        let (tint, shine) = if material.shader_type == ufbx::ShaderType::BlenderPhong {
            // Blender writes its base colour as the specular one, and a quarter for glTF's full strength.
            (None, number(&material.fbx.specular_factor).map(|factor| 4.0 * factor))
        } else {
            // A texture replaces the value that it is connected to.
            let plain = |map: &ufbx::MaterialMap| color(map).filter(|_| specular.is_none() || file(map).is_none());
            (plain(&pbr.specular_color), plain(&pbr.specular_factor).map(|factor| factor.x))
        };
        let (tint, shine) = (tint.unwrap_or(Vec3::ONE), shine.unwrap_or(1.0).min(1.0));
        if (tint, shine) != (Vec3::ONE, 1.0) {
            json["extensions"]["KHR_materials_specular"] =
                json!({ "specularColorFactor": tint.to_array(), "specularFactor": shine });
        }

        let used = sources.into_iter().chain([file(&pbr.base_color), opacity_map(material)]).flatten();
        let used: Vec<u32> = used.map(|texture| texture.element.element_id).collect();
        for slot in &material.textures {
            if slot.texture.file_textures.iter().any(|texture| !used.contains(&texture.element.element_id)) {
                self.left_out.insert(format!(
                    "a texture in `{}` of material `{}`",
                    slot.material_prop,
                    self.names.of(&material.element)
                ));
            }
        }
        let maps: [Map; SLOTS.len()] =
            [base, mapped.zip(packed.map(|packed| packed.0)), normal, occlusion, emission, specular];
        for (slot, (source, _)) in SLOTS.iter().zip(&maps).filter_map(|(slot, map)| Some((slot, map.as_ref()?))) {
            *slot.split('/').skip(1).fold(&mut json, |json, key| &mut json[key]) = info(source, uv_sets);
        }
        let wrap = |mode: ufbx::WrapMode| if mode == ufbx::WrapMode::Clamp { CLAMP_TO_EDGE } else { REPEAT };
        let sampler = |source: &ufbx::Texture| json!({ "wrapS": wrap(source.wrap_u), "wrapT": wrap(source.wrap_v) });
        Finish { json, textures: maps.map(|map| map.map(|(source, image)| (image, sampler(source)))) }
    }
}

fn info(source: &ufbx::Texture, uv_sets: &[String]) -> Value {
    let (set, scale, angle, offset) = mapping(source, uv_sets);
    let mut info = json!({ "texCoord": set });
    if (scale, angle, offset) != (Vec2::ONE, 0.0, Vec2::ZERO) {
        let transform = json!({ "scale": scale.to_array(), "rotation": angle, "offset": offset.to_array() });
        info["extensions"]["KHR_texture_transform"] = transform;
    }
    info
}
