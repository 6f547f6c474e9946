//! The creatures' 2D faces: an atlas drawn in code, and a patch of the head for each of its cells.

use crate::view::{Mesh, Vertex};
use image::{Rgba, RgbaImage};
use sinew_rig::glam::{Vec2, Vec3, vec2};
use std::sync::Arc;

/// The atlas has a row for each set and a column for each [`Mood`].
pub const SETS: usize = 4;
/// The side of a cell, in pixels.
const CELL: u32 = 192;
const INK: [u8; 4] = [28, 18, 24, 255];
const PALE: [u8; 4] = [255; 4];
const PINK: [u8; 4] = [235, 80, 110, 255];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mood {
    Default,
    Blink,
    PickedUp,
    Mocking,
}

const MOODS: [Mood; 4] = [Mood::Default, Mood::Blink, Mood::PickedUp, Mood::Mocking];

/// For each set and mood, a patch just outside a ball of `radius` metres about the origin, facing +Z.
pub fn patches(radius: f32) -> [[Arc<Mesh>; 4]; SETS] {
    const STEPS: u32 = 10;
    let atlas = Arc::new(RgbaImage::from_fn(4 * CELL, SETS as u32 * CELL, |x, y| {
        let at = (vec2((x % CELL) as f32, (y % CELL) as f32) + 0.5) / CELL as f32;
        Rgba(paint((y / CELL) as usize, MOODS[(x / CELL) as usize], vec2(2.0 * at.x - 1.0, 1.0 - 2.0 * at.y)))
    }));
    let patch = |set: usize, mood: usize| {
        let grid = (0..=STEPS).flat_map(|y| (0..=STEPS).map(move |x| vec2(x as f32, y as f32) / STEPS as f32));
        let vertex = |at: Vec2| {
            let normal = Vec3::new(2.0 * at.x - 1.0, 1.0 - 2.0 * at.y, 0.85).normalize();
            Vertex {
                position: (normal * radius * 1.02).into(),
                normal: normal.into(),
                uv: ((vec2(mood as f32, set as f32) + at) / vec2(4.0, SETS as f32)).into(),
                color: [1.0; 4],
                joints: [0; 4],
                weights: [1.0, 0.0, 0.0, 0.0],
            }
        };
        let corners = (0..STEPS).flat_map(|y| (0..STEPS).map(move |x| y * (STEPS + 1) + x));
        let triangles = corners.flat_map(|i| [[i, i + STEPS + 1, i + 1], [i + 1, i + STEPS + 1, i + STEPS + 2]]);
        Mesh {
            vertices: grid.map(vertex).collect(),
            triangles: triangles.collect(),
            texture: Some(atlas.clone()),
            alpha_mode: sinew_rig::AlphaMode::Mask(0.4),
        }
    };
    std::array::from_fn(|set| std::array::from_fn(|mood| patch(set, mood).into()))
}

/// The colour at a point of one face, from -1 to 1 with +Y up.
fn paint(set: usize, mood: Mood, at: Vec2) -> [u8; 4] {
    let oval = |centre: Vec2, radii: Vec2| ((at - centre) / radii).length() < 1.0;
    // A line through `centre` that curves up by `bend` at each end.
    let curve = |centre: Vec2, half: f32, bend: f32| {
        let x = (at.x - centre.x).clamp(-half, half);
        at.distance(centre + vec2(x, bend * (x / half).powi(2))) < 0.035
    };
    let side = at.x.signum();
    // The sets: round eyes, beads with red cheeks, one large eye, and heavy lids with teeth.
    let (eye, size) =
        [(0.3, vec2(0.2, 0.24)), (0.36, vec2(0.1, 0.13)), (0.0, vec2(0.32, 0.3)), (0.3, vec2(0.22, 0.18))][set];
    let (eye, mouth) = (vec2(side * eye, 0.2), vec2(0.0, -0.38));
    let startled = mood == Mood::PickedUp;
    let size = size * if startled { 1.2 } else { 1.0 };
    let shut = mood == Mood::Blink || (mood == Mood::Mocking && (side > 0.0 || set == 2));
    let open = !shut && (set != 3 || startled || at.y < eye.y + 0.04);
    let pupil = size
        * if set == 1 {
            1.0
        } else if startled {
            0.25
        } else {
            0.55
        };
    let tongue = mood == Mood::Mocking && at.y < mouth.y && oval(mouth + vec2(0.05, -0.06), vec2(0.15, 0.26));
    let teeth = set == 3 && !startled && (at - mouth - vec2(0.0, -0.07)).abs().cmplt(vec2(0.1, 0.08)).all();
    let layers = [
        (shut && curve(eye, size.x.max(0.14), if mood == Mood::Blink { 0.07 } else { -0.12 }), INK),
        (open && oval(eye + pupil * 0.35, pupil * 0.3), PALE),
        (open && oval(eye, pupil), INK),
        (open && oval(eye, size), PALE),
        (open && oval(eye, size + 0.03), INK),
        (!shut && set == 3 && !startled && curve(eye + vec2(0.0, 0.04), size.x, 0.0), INK),
        (startled && oval(mouth - vec2(0.0, 0.14), vec2(0.1, 0.06)), PINK),
        (startled && oval(mouth - vec2(0.0, 0.04), vec2(0.16, 0.2)), INK),
        (!startled && curve(mouth, [0.26, 0.14, 0.32, 0.24][set], [0.13, 0.08, 0.16, 0.04][set]), INK),
        (tongue, PINK),
        (teeth, PALE),
        (set == 1 && oval(vec2(side * 0.58, -0.14), vec2(0.16, 0.1)), PINK),
    ];
    layers.into_iter().find(|layer| layer.0).map_or([INK[0], INK[1], INK[2], 0], |layer| layer.1)
}
