//! Triangles as the renderer wants them, and the simple shapes that props and levels are made of.

use bytemuck::{Pod, Zeroable};
use sinew_rig::glam::{Affine3A, Vec2, Vec3, vec3};
use sinew_rig::{AlphaMode, SkinnedMesh, Texture};
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

/// Linear red, green, blue and alpha.
pub type Color = [f32; 4];

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
    pub color: Color,
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

/// Every mesh is skinned; a rigid one follows a single matrix.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    /// In sRGB.
    pub texture: Option<Arc<image::RgbaImage>>,
    /// What the alpha of the texture, the vertices and the tint does.
    pub alpha_mode: AlphaMode,
}

impl Mesh {
    /// A character's mesh with its default morph weights, and as yet without its texture.
    pub fn skinned(mesh: &SkinnedMesh) -> Self {
        let convert = |v: &sinew_rig::Vertex| Vertex {
            position: v.position.into(),
            normal: v.normal.into(),
            uv: v.uv.into(),
            color: v.color,
            joints: v.joints,
            weights: v.weights,
        };
        Self {
            vertices: mesh.morphed_vertices(|target| target.weight).iter().map(convert).collect(),
            triangles: mesh.triangles().into(),
            texture: None,
            alpha_mode: mesh.material().alpha_mode,
        }
    }

    /// The pixels of a character's texture.
    pub fn decode(texture: &Texture) -> image::ImageResult<image::RgbaImage> {
        // TGA has no signature to be known by.
        let format = image::guess_format(&texture.bytes).unwrap_or(image::ImageFormat::Tga);
        Ok(image::load_from_memory_with_format(&texture.bytes, format)?.into_rgba8())
    }

    /// A box about the origin.
    pub fn cuboid(half_size: Vec3) -> Self {
        let mut mesh = Self::default();
        for normal in [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z] {
            let u = vec3(normal.y, normal.z, normal.x);
            let v = normal.cross(u);
            mesh.polygon(&[u + v, v - u, -u - v, u - v].map(|corner| (normal + corner) * half_size));
        }
        mesh
    }

    /// A capsule along Y about the origin; a ball if `half_length` is 0.
    pub fn capsule(half_length: f32, radius: f32) -> Self {
        let point = |i: usize, end: f32| Vec2::from_angle(PI * (i as f32 / 12.0 - 0.5)) * radius + Vec2::Y * end;
        let profile: Vec<Vec2> =
            (0..=6).map(|i| point(i, -half_length)).chain((6..=12).map(|i| point(i, half_length))).collect();
        Self::lathe(&profile)
    }

    /// A cylinder along Y, from `bottom` to `top`.
    pub fn cylinder(bottom: f32, top: f32, radius: f32) -> Self {
        Self::lathe(&[(0.0, bottom), (radius, bottom), (radius, top), (0.0, top)].map(Vec2::from))
    }

    /// Spins points of (radius, height), listed from the bottom up, about Y. Corners sharper than 35° stay sharp.
    pub fn lathe(profile: &[Vec2]) -> Self {
        const SIDES: u32 = 28;
        let normals: Vec<Vec2> =
            profile.windows(2).map(|edge| (edge[0] - edge[1]).perp().normalize_or_zero()).collect();
        let mut mesh = Self::default();
        for (i, &own) in normals.iter().enumerate() {
            let first = mesh.vertices.len() as u32;
            for (point, neighbour) in
                [(profile[i], normals[i.saturating_sub(1)]), (profile[i + 1], *normals.get(i + 1).unwrap_or(&own))]
            {
                let normal = if own.dot(neighbour) > 0.82 { (own + neighbour).normalize() } else { own };
                for around in (0..SIDES).map(|side| Vec2::from_angle(TAU * side as f32 / SIDES as f32)) {
                    let spin = |p: Vec2| vec3(p.x * around.x, p.y, -p.x * around.y);
                    mesh.vertex(spin(point), spin(normal));
                }
            }
            for (a, b) in (0..SIDES).map(|side| (first + side, first + (side + 1) % SIDES)) {
                mesh.triangles.extend([[a, b, b + SIDES], [a, b + SIDES, a + SIDES]]);
            }
        }
        mesh
    }

    /// Adds a flat convex face, counter-clockwise seen from outside.
    pub fn polygon(&mut self, corners: &[Vec3]) {
        let first = self.vertices.len() as u32;
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(Vec3::Y);
        corners.iter().for_each(|&corner| self.vertex(corner, normal));
        self.triangles.extend((2..corners.len() as u32).map(|i| [first, first + i - 1, first + i]));
    }

    /// Adds another rigid mesh, moved and coloured.
    pub fn with(mut self, part: Mesh, place: Affine3A, color: Color) -> Self {
        let first = self.vertices.len() as u32;
        let turn = place.matrix3.inverse().transpose();
        self.vertices.extend(part.vertices.iter().map(|v| Vertex {
            position: place.transform_point3(v.position.into()).into(),
            normal: (turn * Vec3::from(v.normal)).normalize_or_zero().into(),
            color,
            ..*v
        }));
        self.triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|corner| corner + first)));
        self
    }

    fn vertex(&mut self, position: Vec3, normal: Vec3) {
        let (position, normal) = (position.into(), normal.into());
        self.vertices.push(Vertex {
            position,
            normal,
            color: [1.0; 4],
            weights: [1.0, 0.0, 0.0, 0.0],
            ..Zeroable::zeroed()
        });
    }
}
