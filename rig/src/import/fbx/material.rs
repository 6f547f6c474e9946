//! Base colours and their textures.

use crate::import::error::Fault;
use crate::import::folder::Folder;
use crate::import::read_file;
use crate::{Material, Texture};
use std::collections::BTreeMap;

pub struct Materials<'a> {
    folder: &'a Folder,
    /// By file name.
    textures: BTreeMap<String, Option<Texture>>,
}

impl<'a> Materials<'a> {
    pub fn new(folder: &'a Folder) -> Self {
        Self { folder, textures: BTreeMap::new() }
    }

    pub fn get(&mut self, material: &ufbx::Material, warnings: &mut Vec<String>) -> Material {
        let map = &material.pbr.base_color;
        let source =
            map.texture.as_ref().map(|texture| texture.file_textures.first().map_or(&**texture, |file| &**file));
        let texture = source.and_then(|source| {
            let entry = self.textures.entry(source.filename.to_string());
            let missing =
                |Fault { why, .. }| warnings.push(format!("texture `{}` is left out: {why}", source.filename));
            entry.or_insert_with(|| read(self.folder, source).map_err(missing).ok()).clone()
        });
        // A texture replaces the colour, whose value is then whatever the exporter left there.
        let color = [map.value_vec4.x, map.value_vec4.y, map.value_vec4.z].map(|part| (part as f32).clamp(0.0, 1.0));
        let usable = map.has_value && texture.is_none() && color.iter().all(|part| part.is_finite());
        let [r, g, b] = match source {
            // Black is such a value, and a figure that lacks its textures should still be seen.
            Some(_) if usable && color == [0.0; 3] => [0.5; 3],
            _ if usable => color,
            _ => [1.0; 3],
        };
        Material { texture, ..Material::new(&*material.element.name, [r, g, b, 1.0]) }
    }
}

/// Paths in FBX files are often those of the artist's machine, so the bare name is tried too.
fn read(folder: &Folder, texture: &ufbx::Texture) -> Result<Texture, Fault> {
    if !texture.content.is_empty() {
        return Ok(Texture::new(&*texture.content));
    }
    let name = texture.filename.rsplit(['/', '\\']).next().unwrap_or_default();
    let load = |reference: &str| read_file(&folder.find(reference)?);
    load(&texture.relative_filename)
        .or_else(|_| load(&format!("textures/{name}")))
        .or_else(|_| load(name))
        .map(Texture::new)
}
