//! What a character looks like: its meshes, and the gear in its hands.

use super::{Color, Finish, GearLook, Mesh, Scene};
use crate::gear::{Grip, Grips};
use sinew_rig::glam::{Mat4, Vec4};
use sinew_rig::{Model, ModelPose, SkinnedMesh, Texture};
use std::sync::Arc;

/// One for each fighter in turn.
pub const TEAM_COLORS: [Color; 4] =
    [[0.9, 0.5, 0.03, 1.0], [0.08, 0.3, 0.75, 1.0], [0.75, 0.07, 0.05, 1.0], [0.12, 0.5, 0.12, 1.0]];

#[derive(Debug)]
pub struct FigureLook {
    parts: Vec<(SkinnedMesh, Arc<Mesh>)>,
    pub gear: GearLook,
}

impl FigureLook {
    pub fn new(model: &Model) -> Self {
        let mut images: Vec<(&Texture, Option<Arc<image::RgbaImage>>)> = Vec::new();
        let mut parts = Vec::new();
        for source in &model.meshes {
            let mut mesh = Mesh::skinned(source);
            if let Some(texture) = &source.material().texture {
                if !images.iter().any(|(known, _)| *known == texture) {
                    let warn = |error| eprintln!("warning: `{}` is drawn without its texture: {error}", source.name());
                    let image = image::load_from_memory(&texture.bytes).map_err(warn).ok();
                    images.push((texture, image.map(|image| Arc::new(image.into_rgba8()))));
                }
                mesh.texture = images.iter().find(|(known, _)| *known == texture).and_then(|(_, image)| image.clone());
            }
            parts.push((source.clone(), Arc::new(mesh)));
        }
        Self { parts, gear: GearLook::new() }
    }

    /// The body. The mannequin's shell is painted in `paint`; other materials keep their colours.
    pub fn draw(&self, scene: &mut Scene, root: Mat4, pose: &ModelPose, paint: Color) {
        for (source, mesh) in &self.parts {
            let material = source.material();
            let tint = if material.name == "shell" { Vec4::from(paint) } else { Vec4::from(material.base_color) };
            let finish = if mesh.texture.is_some() { Finish::Matte } else { Finish::Plastic };
            scene.add_skinned(mesh, source.skin_matrices(pose).map(|matrix| root * matrix), tint.into(), finish);
        }
    }

    /// The body, holding the sword, the shield and the bow as `held` says.
    pub fn draw_armed(
        &self,
        scene: &mut Scene,
        root: Mat4,
        pose: &ModelPose,
        grips: &Grips,
        held: [bool; 3],
        paint: Color,
    ) {
        self.draw(scene, root, pose, paint);
        let place = |grip: Grip| root * pose.matrix(grip.joint) * grip.offset.to_mat4();
        self.draw_gear(scene, [grips.sword, grips.shield, grips.bow].map(place), held, paint);
    }

    /// The sword, the shield and the bow at these places in world space, as far as they are `held`.
    pub fn draw_gear(&self, scene: &mut Scene, places: [Mat4; 3], held: [bool; 3], paint: Color) {
        if held[0] {
            self.gear.sword(scene, places[0]);
        }
        if held[1] {
            self.gear.shield(scene, places[1], paint);
        }
        if held[2] {
            self.gear.bow(scene, places[2], None);
        }
    }
}
