//! The few shapes that the mannequin is made of.

use crate::{JointId, Vertex, math};
use glam::Vec3;
use std::f32::consts::{PI, TAU};

/// What a vertex follows: the first joint, and the second by the given share.
pub(super) type Binding = (JointId, JointId, f32);

pub(super) fn rigid(joint: JointId) -> Binding {
    (joint, joint, 0.0)
}

/// An elliptical cross-section: its centre, and its two radii along a loft's axes.
pub(super) type Ring = (Vec3, f32, f32);

/// Triangles in model space, whose vertices name skeleton joints directly.
#[derive(Default)]
pub(super) struct Surface {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

impl Surface {
    fn vertex(&mut self, position: Vec3, (first, second, share): Binding) {
        let joints = [first.index() as u16, second.index() as u16, 0, 0];
        self.vertices.push(Vertex {
            joints,
            weights: [1.0 - share, share, 0.0, 0.0],
            ..Vertex::new(position, Vec3::ZERO)
        });
    }

    /// A closed skin over `rings`, which lie in the plane of `u` and `v`. Corners are cut twice, which rounds it.
    pub fn loft(&mut self, rings: &[Ring], [u, v]: [Vec3; 2], bind: impl Fn(Vec3) -> Binding) {
        let (start, end) = (rings[0].0, rings[rings.len() - 1].0);
        let closed = [&[(start, 0.0, 0.0)], rings, &[(end, 0.0, 0.0)]].concat();
        let small = rings.iter().all(|ring| ring.1 < 0.02);
        let rounded = if small { cut_corners(&closed) } else { cut_corners(&cut_corners(&closed)) };
        self.skin(&rounded, if small { 8 } else { 20 }, [u, v], bind);
    }

    pub fn ball(&mut self, centre: Vec3, radius: f32, joint: JointId) {
        let steps = if radius < 0.02 { 4 } else { 10 };
        let ring = |i: usize| {
            let (sin, cos) = math::sin_cos(PI * i as f32 / steps as f32);
            (centre - Vec3::Y * radius * cos, radius * sin, radius * sin)
        };
        self.skin(&(0..=steps).map(ring).collect::<Vec<_>>(), 2 * steps, [Vec3::X, Vec3::Z], |_| rigid(joint));
    }

    /// Joins rings of which the first and last are points.
    fn skin(&mut self, rings: &[Ring], sides: usize, [u, v]: [Vec3; 2], bind: impl Fn(Vec3) -> Binding) {
        let (start, end) = (rings[0].0, rings[rings.len() - 1].0);
        let v = if u.cross(v).dot(end - start) < 0.0 { -v } else { v };
        let (first, inner) = (self.vertices.len(), &rings[1..rings.len() - 1]);
        self.vertex(start, bind(start));
        for &(centre, along_u, along_v) in inner {
            for side in 0..sides {
                let (sin, cos) = math::sin_cos(TAU * side as f32 / sides as f32);
                let position = centre + u * along_u * cos + v * along_v * sin;
                self.vertex(position, bind(position));
            }
        }
        self.vertex(end, bind(end));
        let last = self.vertices.len() - 1;
        let at = |ring: usize, side: usize| match ring {
            0 => first as u32,
            _ if ring > inner.len() => last as u32,
            _ => (first + 1 + (ring - 1) * sides + side % sides) as u32,
        };
        for ring in 0..=inner.len() {
            for side in 0..sides {
                let (a, b, c, d) = (at(ring, side), at(ring, side + 1), at(ring + 1, side + 1), at(ring + 1, side));
                self.triangles.extend([[a, b, c], [a, c, d]].into_iter().filter(|t| t[0] != t[1] && t[1] != t[2]));
            }
        }
    }

    /// A quarter of a disc, laid on `shell` where it is met looking along `-normal` through `centre`.
    pub fn decal(&mut self, shell: &Surface, centre: Vec3, normal: Vec3, radius: f32, quarter: usize) {
        const STEPS: u32 = 5;
        let u = Vec3::Y.cross(normal).normalize();
        let v = normal.cross(u);
        let first = self.vertices.len() as u32;
        for band in 0..=2 {
            for step in 0..=STEPS {
                let (sin, cos) = math::sin_cos(PI * 0.5 * (quarter as f32 + step as f32 / STEPS as f32));
                let inside = centre + (u * cos + v * sin) * radius * band as f32 * 0.5;
                let (distance, under) = shell.way_out(inside, normal);
                self.vertices.push(Vertex { position: inside + normal * (distance + 0.0015), normal, ..under });
            }
        }
        for band in 0..2 {
            for a in (0..STEPS).map(|step| first + band * (STEPS + 1) + step) {
                let d = a + STEPS + 1;
                self.triangles.push([a, d, d + 1]);
                self.triangles.extend((band > 0).then_some([a, d + 1, a + 1]));
            }
        }
    }

    /// How far a ray from inside goes before it leaves the surface, and a vertex near that place.
    fn way_out(&self, origin: Vec3, direction: Vec3) -> (f32, Vertex) {
        let crossing = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|corner| self.vertices[corner as usize].position - origin);
            let normal = (b - a).cross(c - a);
            let inside = [a.cross(b), b.cross(c), c.cross(a)].iter().all(|edge| edge.dot(direction) >= -1e-9);
            let distance = normal.dot(a) / normal.dot(direction);
            (inside && normal.dot(direction) > 0.0 && distance > 0.0)
                .then(|| (distance, self.vertices[triangle[0] as usize]))
        };
        self.triangles.iter().filter_map(crossing).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, self.vertices[0]))
    }
}

/// One round of Chaikin's corner cutting, which keeps the two ends.
fn cut_corners(rings: &[Ring]) -> Vec<Ring> {
    let between = |a: Ring, b: Ring, t: f32| (a.0.lerp(b.0, t), a.1 + (b.1 - a.1) * t, a.2 + (b.2 - a.2) * t);
    let cuts = rings.windows(2).flat_map(|pair| [0.25, 0.75].map(|t| between(pair[0], pair[1], t)));
    let inner: Vec<Ring> = cuts.collect();
    [&rings[..1], &inner[1..inner.len() - 1], &rings[rings.len() - 1..]].concat()
}
