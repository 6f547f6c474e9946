//! Draws a level. What stands between the camera and a fighter is drawn as glass.

use super::{Finish, Mesh, Scene};
use crate::sim::{Block, Level};
use sinew_rig::glam::{Mat4, Vec2, Vec3};
use std::sync::Arc;

/// For a level of scale 1, in metres: a block can hide a fighter if its top is this high, and counts as this much wider.
const TALL: f32 = 1.0;
const MARGIN: f32 = 0.2;
/// The opacity of each side of a block that is seen through.
const GLASS: f32 = 0.1;

pub struct Scenery {
    low: Option<Arc<Mesh>>,
    tall: Vec<(Block, Arc<Mesh>)>,
    margin: f32,
}

fn mesh(blocks: &[Block]) -> Arc<Mesh> {
    let add = |mesh: Mesh, block: &Block| {
        mesh.with(Mesh::cuboid(block.half_size), block.place.into(), block.color.extend(1.0).into())
    };
    blocks.iter().fold(Mesh::default(), add).into()
}

impl Scenery {
    pub fn new(level: &Level) -> Self {
        let is_tall = |block: &&Block| block.place.translation.y + block.half_size.y > TALL * level.scale;
        let (tall, low): (Vec<Block>, Vec<Block>) = level.blocks.iter().partition(is_tall);
        Self {
            low: (!low.is_empty()).then(|| mesh(&low)),
            tall: tall.into_iter().map(|block| (block, mesh(&[block]))).collect(),
            margin: MARGIN * level.scale,
        }
    }

    /// Draws it so that the scene's first viewpoint sees each of `in_view`, which are points in world space.
    pub fn draw(&self, scene: &mut Scene, in_view: &[Vec3]) {
        self.low.iter().for_each(|mesh| scene.add(mesh, Mat4::IDENTITY, [1.0; 4], Finish::Stone));
        let eye: Vec3 = scene.viewpoints.first().map_or(Vec3::ZERO, |view| view.eye);
        for (block, mesh) in &self.tall {
            match in_view.iter().any(|&point| self.hides(block, eye, point)) {
                true => draw_glass(scene, block),
                false => scene.add(mesh, Mat4::IDENTITY, [1.0; 4], Finish::Stone),
            }
        }
    }

    /// Whether the line of sight meets the block and its margin, by the slab test. A wall just behind the point does not count.
    fn hides(&self, block: &Block, eye: Vec3, point: Vec3) -> bool {
        let [from, to] = [eye, point].map(|end| block.place.inverse_transform_point(end));
        let clearance: f32 = (to.abs() - block.half_size).max_element();
        let half: Vec3 = block.half_size + (0.9 * clearance).clamp(0.0, self.margin);
        let [low, high] = [-half, half].map(|side| (side - from) / (to - from));
        low.min(high).max_element().max(0.0) <= low.max(high).min_element().min(1.0)
    }
}

/// The four sides.
fn draw_glass(scene: &mut Scene, block: &Block) {
    let corners: [Vec2; 5] = [(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(Vec2::from);
    for &[a, b] in corners.array_windows() {
        scene.glow.quad([(a, -1.0), (b, -1.0), (b, 1.0), (a, 1.0)].map(|(at, y): (Vec2, f32)| {
            (block.place.transform_point(block.half_size * Vec3::new(at.x, y, at.y)), block.color.extend(GLASS).into())
        }));
    }
}
