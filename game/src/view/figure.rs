//! What a character looks like: its meshes, at several levels of detail.

use super::{Color, Finish, Mesh, Scene, detail};
use sinew_rig::glam::{Mat4, Vec4};
use sinew_rig::{Model, ModelPose, SkinnedMesh, Texture};
use std::sync::Arc;

/// One for each fighter in turn.
pub const TEAM_COLORS: [Color; 4] =
    [[0.9, 0.5, 0.03, 1.0], [0.08, 0.3, 0.75, 1.0], [0.75, 0.07, 0.05, 1.0], [0.12, 0.5, 0.12, 1.0]];

#[derive(Debug)]
pub struct FigureLook {
    /// Each with its levels of detail, finest first.
    parts: Vec<(SkinnedMesh, Vec<Arc<Mesh>>)>,
    /// The finest level is drawn within this many metres of an eye. Each further one reaches twice as far.
    pub full_detail: f32,
    /// Whether to paint each figure by its level.
    pub show_levels: bool,
    /// How far a model with no shell to paint is dyed instead, from 0 to 1.
    pub dye: f32,
}

impl FigureLook {
    pub fn new(model: &Model) -> Self {
        let mut images: Vec<(&Texture, Option<Arc<image::RgbaImage>>)> = Vec::new();
        let mut parts = Vec::new();
        for source in &model.meshes {
            let mut mesh = Mesh::skinned(source);
            if let Some(texture) = &source.material().texture {
                if !images.iter().any(|(known, _)| *known == texture) {
                    let warn = |error| {
                        crate::terminal::warn(format!("`{}` is drawn without its texture: {error}", source.name()))
                    };
                    let image = Mesh::decode(texture).map_err(warn).ok();
                    images.push((texture, image.map(Arc::new)));
                }
                mesh.texture = images.iter().find(|(known, _)| *known == texture).and_then(|(_, image)| image.clone());
            }
            parts.push((source.clone(), vec![Arc::new(mesh)]));
        }
        let dye = if model.meshes.iter().any(|mesh| mesh.material().name == "shell") { 0.0 } else { 0.65 };
        Self { parts, dye, full_detail: 8.0, show_levels: false }
    }

    /// The same with levels of detail, chosen by the distance from the viewpoints that the scene has by then.
    pub fn with_levels(model: &Model) -> Self {
        let mut look = Self::new(model);
        let total = model.meshes.iter().map(|mesh| mesh.triangles().len()).sum();
        // Subdivision would open a surface whose vertices are split at seams or hard edges.
        let smooth = model.meshes.iter().all(|mesh| mesh.material().texture.is_none())
            && 3 * total > 4 * model.meshes.iter().map(|mesh| mesh.vertices().len()).sum::<usize>();
        for (_, levels) in &mut look.parts {
            *levels = detail::levels(&levels[0], total, smooth).into_iter().map(Arc::new).collect();
        }
        look
    }

    /// For each level of detail, the triangles in one figure and the number of such figures in a scene.
    pub fn census(&self, scene: &Scene) -> Vec<(usize, usize)> {
        let Some((_, first)) = self.parts.first() else { return Vec::new() };
        let count = |(level, mesh): (usize, &Arc<Mesh>)| {
            let batch = scene.batches.iter().find(|(drawn, _)| Arc::ptr_eq(drawn, mesh));
            let triangles = self.parts.iter().map(|(_, levels)| levels[level].triangles.len()).sum();
            (triangles, batch.map_or(0, |(_, instances)| instances.len()))
        };
        first.iter().enumerate().map(count).collect()
    }

    /// The body. The mannequin's shell is painted in `paint`, and any other model is dyed with it.
    pub fn draw(&self, scene: &mut Scene, root: Mat4, pose: &ModelPose, paint: Color) {
        let distances = scene.viewpoints.iter().map(|view| view.eye.distance(root.w_axis.truncate()));
        let distance = distances.reduce(f32::min).unwrap_or(0.0);
        let level =
            (0..detail::BUDGETS.len() - 1).filter(|&level| distance > self.full_detail * (1 << level) as f32).count();
        for (source, levels) in &self.parts {
            let (material, mesh) = (source.material(), &levels[level.min(levels.len() - 1)]);
            let tint = if material.name == "shell" { Vec4::from(paint) } else { Vec4::from(material.base_color) };
            let [r, g, b, _] = paint;
            let colors =
                if self.show_levels { [TEAM_COLORS[level], [0.0; 4]] } else { [tint.into(), [r, g, b, self.dye]] };
            let finish = if mesh.texture.is_some() { Finish::Matte } else { Finish::Plastic };
            scene.add_dyed(mesh, source.skin_matrices(pose).map(|matrix| root * matrix), colors, finish);
        }
    }
}
