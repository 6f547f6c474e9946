//! The list of what to draw in one frame. It is all that the renderer sees of the game.

use super::mesh::{Color, Mesh};
use bytemuck::{Pod, Zeroable};
use sinew_rig::glam::{Mat4, Vec3};
use std::sync::Arc;

/// How a surface takes the light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    Matte,
    Plastic,
    Metal,
    /// Matte, with paving or courses of stone drawn in world space.
    Stone,
}

/// One use of a mesh.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    pub tint: Color,
    /// Where its matrices start in [`Scene::matrices`].
    pub first_matrix: u32,
    pub finish: u32,
    /// A colour that takes the place of the surface's own by its alpha, and keeps its light and dark.
    pub dye: Color,
}

/// A corner of an unlit, see-through triangle. With a `reach`, it is moved that far sideways from a line along `along`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct GlowVertex {
    pub position: [f32; 3],
    pub along: [f32; 3],
    pub reach: f32,
    pub color: Color,
}

/// Unlit, see-through triangles in world space.
#[derive(Clone, Debug, Default)]
pub struct Glow(pub Vec<GlowVertex>);

impl Glow {
    /// A line that faces every camera, `width` metres wide.
    pub fn line(&mut self, from: Vec3, to: Vec3, width: f32, color: Color) {
        self.ribbon(from, to, [(0.0, -width), (0.0, width), (1.0, width), (1.0, -width)], color);
    }

    /// The same with pointed ends, and widest near the first: a spark or a tongue of flame.
    pub fn tongue(&mut self, from: Vec3, to: Vec3, width: f32, color: Color) {
        self.ribbon(from, to, [(0.0, 0.0), (0.25, width), (1.0, 0.0), (0.25, -width)], color);
    }

    /// Each corner is a share of the way and a signed width.
    fn ribbon(&mut self, from: Vec3, to: Vec3, corners: [(f32, f32); 4], color: Color) {
        self.corners(corners.map(|(share, width)| GlowVertex {
            position: from.lerp(to, share).into(),
            along: (to - from).into(),
            reach: 0.5 * width,
            color,
        }));
    }

    /// Four corners in order around its edge, each with its colour.
    pub fn quad(&mut self, corners: [(Vec3, Color); 4]) {
        self.corners(corners.map(|(at, color)| GlowVertex { position: at.into(), along: [0.0; 3], reach: 0.0, color }));
    }

    fn corners(&mut self, [a, b, c, d]: [GlowVertex; 4]) {
        self.0.extend([a, b, c, a, c, d]);
    }
}

/// A camera, and the part of the picture that it fills.
#[derive(Clone, Copy, Debug)]
pub struct Viewpoint {
    pub eye: Vec3,
    pub target: Vec3,
    /// From top to bottom, in radians.
    pub field_of_view: f32,
    /// Left, top, width and height, as fractions of the picture.
    pub area: [f32; 4],
}

impl Viewpoint {
    /// A camera that fills the picture.
    pub fn new(eye: Vec3, target: Vec3) -> Self {
        Self { eye, target, field_of_view: 0.85, area: [0.0, 0.0, 1.0, 1.0] }
    }

    /// From world to clip space, in a picture of the given width over height.
    pub fn matrix(&self, aspect: f32) -> Mat4 {
        use sinew_rig::glam::camera::rh::{proj::directx::perspective, view::look_at_mat4};
        perspective(self.field_of_view, aspect * self.area[2] / self.area[3], 0.1, 400.0)
            * look_at_mat4(self.eye, self.target, Vec3::Y)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// One, or up to four for a split screen.
    pub viewpoints: Vec<Viewpoint>,
    /// The centre and radius of the ball within which things cast shadows.
    pub shadows: (Vec3, f32),
    /// Hidden by what stands in front: trails and sparks.
    pub glow: Glow,
    /// Drawn over everything: debugging lines.
    pub overlay: Glow,
    /// Each mesh is drawn once, instanced.
    pub batches: Vec<(Arc<Mesh>, Vec<Instance>)>,
    pub matrices: Vec<Mat4>,
}

impl Scene {
    /// Draws a rigid mesh.
    pub fn add(&mut self, mesh: &Arc<Mesh>, world: impl Into<Mat4>, tint: Color, finish: Finish) {
        self.add_skinned(mesh, [world.into()], tint, finish);
    }

    /// Draws a mesh with a world matrix for each joint of its skin.
    pub fn add_skinned(&mut self, mesh: &Arc<Mesh>, skin: impl IntoIterator<Item = Mat4>, tint: Color, finish: Finish) {
        self.add_dyed(mesh, skin, [tint, [0.0; 4]], finish);
    }

    /// The same with a tint and a [dye](Instance::dye).
    pub fn add_dyed(
        &mut self,
        mesh: &Arc<Mesh>,
        skin: impl IntoIterator<Item = Mat4>,
        [tint, dye]: [Color; 2],
        finish: Finish,
    ) {
        let instance = Instance { tint, first_matrix: self.matrices.len() as u32, finish: finish as u32, dye };
        self.matrices.extend(skin);
        match self.batches.iter_mut().find(|(known, _)| Arc::ptr_eq(known, mesh)) {
            Some((_, instances)) => instances.push(instance),
            None => self.batches.push((mesh.clone(), vec![instance])),
        }
    }
}
