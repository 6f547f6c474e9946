//! Base colours, opacity and their textures.

use super::names::Names;
use crate::import::error::Fault;
use crate::import::folder::Folder;
use crate::import::images::{Channel, pack};
use crate::import::read_file;
use crate::{AlphaMode, Material, Texture};
use glam::{Affine2, Vec2, Vec3};
use std::collections::{BTreeMap, BTreeSet};

pub struct Materials<'a> {
    folder: &'a Folder,
    pub names: &'a Names,
    /// By the paths that the file gives.
    textures: BTreeMap<[String; 2], Option<Texture>>,
    /// By id, and by the names of the UV sets of the mesh that uses it.
    materials: BTreeMap<(u32, Vec<String>), Surface>,
    pub warnings: Vec<String>,
    /// What glTF has no place for.
    pub left_out: BTreeSet<String>,
}

/// A material, the UV set that its base colour uses, and how it transforms that.
pub type Surface = (Material, usize, Affine2);

/// The image behind a texture, which may be a stack of layers.
pub fn file(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_ref().map(|texture| texture.file_textures.first().map_or(&**texture, |file| &**file))
}

pub fn color(map: &ufbx::MaterialMap) -> Option<Vec3> {
    let value = map.value_vec4;
    let color = if map.value_components == 1 { [value.x; 3] } else { [value.x, value.y, value.z] };
    Some(Vec3::from(color.map(|part| part as f32))).filter(|color| map.has_value && color.is_finite())
}

/// A texture's UV set, and its scale, counter-clockwise angle and offset in glTF's coordinates, whose V runs down.
pub fn mapping(texture: &ufbx::Texture, uv_sets: &[String]) -> (usize, Vec2, f32, Vec2) {
    let set = uv_sets.iter().position(|name| **name == *texture.uv_set).unwrap_or(0);
    let local = super::transform(&texture.uv_transform);
    if !(texture.has_uv_transform && local.is_finite()) {
        return (set, Vec2::ONE, 0.0, Vec2::ZERO);
    }
    let corner = local.transform_point(Vec3::Y);
    let angle = 2.0 * crate::math::atan2(local.rotation.z, local.rotation.w);
    (set, local.scale.truncate(), angle, Vec2::new(corner.x, 1.0 - corner.y))
}

impl<'a> Materials<'a> {
    pub fn new(folder: &'a Folder, names: &'a Names) -> Self {
        let (textures, materials, warnings, left_out) = Default::default();
        Self { folder, names, textures, materials, warnings, left_out }
    }

    pub fn get(&mut self, material: &ufbx::Material, uv_sets: &[String]) -> Surface {
        let key = (material.element.typed_id, uv_sets.to_vec());
        if let Some(known) = self.materials.get(&key) {
            return known.clone();
        }
        let source = file(&material.pbr.base_color);
        let texture = source.and_then(|source| self.texture(source));
        // A texture replaces the colour, whose value is then whatever the exporter left there.
        let color = match color(&material.pbr.base_color).filter(|_| texture.is_none()) {
            // Black is such a value, and a figure that lacks its textures should still be seen.
            Some(Vec3::ZERO) if source.is_some() => Vec3::splat(0.5),
            color => color.unwrap_or(Vec3::ONE).clamp(Vec3::ZERO, Vec3::ONE),
        };
        let mut built =
            Material { texture, ..Material::new(self.names.of(&material.element), color.extend(1.0).into()) };
        let source = source.filter(|_| built.texture.is_some()).or(opacity_map(material));
        self.add_opacity(material, &mut built);
        #[cfg(feature = "gltf")]
        {
            built.finish = Some(self.finish(material, source.zip(built.texture.clone()), uv_sets).into());
        }
        let (set, scale, angle, offset) = source.map_or((0, Vec2::ONE, 0.0, Vec2::ZERO), |s| mapping(s, uv_sets));
        let surface = (built, set, Affine2::from_scale_angle_translation(scale, -angle, offset));
        self.materials.entry(key).or_insert(surface).clone()
    }

    /// glTF has the opacity in the base colour's alpha, so a map of its own is merged into that.
    fn add_opacity(&mut self, material: &ufbx::Material, built: &mut Material) {
        let Some(source) = opacity_map(material) else {
            built.base_color[3] = opacity(material);
            built.alpha_mode = if built.base_color[3] < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
            return;
        };
        let Some(map) = self.texture(source) else { return };
        let shared = built.texture.as_ref() == Some(&map);
        let [r, g, b] = [0, 1, 2].map(|i| built.texture.as_ref().map_or(Channel::One, |base| Channel::Of(base, i)));
        let packed = pack([r, g, b, if shared { Channel::Of(&map, 3) } else { Channel::Opacity(&map) }]);
        if packed.is_none() && !shared {
            self.left_out.insert(format!("the opacity map of material `{}`", built.name));
            return;
        }
        built.alpha_mode =
            if packed.as_ref().is_some_and(|packed| packed.1) { AlphaMode::Mask(0.5) } else { AlphaMode::Blend };
        if !shared {
            built.texture = packed.map(|packed| packed.0);
        }
    }

    pub fn texture(&mut self, source: &ufbx::Texture) -> Option<Texture> {
        let paths = [
            (&source.raw_relative_filename, &source.relative_filename),
            (&source.raw_absolute_filename, &source.absolute_filename),
        ]
        .map(|(raw, read)| self.names.text(raw, read).to_owned());
        if paths == ["", ""] && !source.content.is_empty() {
            return Some(Texture::new(&*source.content));
        }
        let path = paths.iter().find(|path| !path.is_empty()).cloned().unwrap_or_default();
        let missing = |Fault { why, .. }| self.warnings.push(format!("texture `{path}` is left out: {why}"));
        self.textures.entry(paths).or_insert_with(|| read(self.folder, source, &path).map_err(missing).ok()).clone()
    }
}

pub fn opacity_map(material: &ufbx::Material) -> Option<&ufbx::Texture> {
    [&material.pbr.opacity, &material.fbx.transparency_color, &material.fbx.transparency_factor]
        .into_iter()
        .find_map(file)
}

/// Exporters disagree on which of the transparency's colour and factor counts, so the plain `Opacity` comes first.
fn opacity(material: &ufbx::Material) -> f32 {
    let mean = |map: &ufbx::MaterialMap| color(map).map(|color| color.element_sum() / 3.0);
    let stated = material.element.props.find_prop("Opacity").map(|prop| prop.value_vec4.x as f32);
    let transparency = match (mean(&material.fbx.transparency_color), mean(&material.fbx.transparency_factor)) {
        (Some(color), factor) if color > 0.0 || factor == Some(1.0) => color * factor.unwrap_or(0.0),
        (_, factor) => factor.filter(|&factor| factor < 1.0).unwrap_or(0.0),
    };
    stated
        .filter(|opacity| opacity.is_finite())
        .or(mean(&material.pbr.opacity))
        .unwrap_or(1.0 - transparency)
        .clamp(0.0, 1.0)
}

/// Paths in FBX files are often those of the artist's machine, so the bare name is tried too.
fn read(folder: &Folder, texture: &ufbx::Texture, path: &str) -> Result<Texture, Fault> {
    if !texture.content.is_empty() {
        return Ok(Texture::new(&*texture.content));
    }
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let load = |reference: &str| read_file(&folder.find(reference)?);
    load(path).or_else(|_| load(&format!("textures/{name}"))).or_else(|_| load(name)).map(Texture::new)
}
