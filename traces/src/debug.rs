//! Lines for debug drawing. Each function calls `line` with two ends in world space.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use crate::placement::Checked;
use crate::{Hits, Placement, Scene, Shape, Struck, Weapon};

/// Lines to a full circle.
const SIDES: f32 = 16.0;

impl Shape {
    /// Draws the outline of the shape. A bad shape or placement draws nothing.
    pub fn debug_lines(&self, placement: Placement, mut line: impl FnMut(Vec3, Vec3)) {
        let (Ok(_), Ok(placement)) = (self.checked(), placement.checked()) else { return };
        let mut line = |a, b| line(placement.transform_point(a), placement.transform_point(b));
        match *self {
            Self::Capsule { a, b, radius } => {
                let axis = (b - a).normalize_or(Vec3::Y);
                let (u, v) = axis.any_orthonormal_pair();
                let (axis, u, v) = (axis * radius, u * radius, v * radius);
                for (end, outward) in [(a, -axis), (b, axis)] {
                    arc(end, u, v, TAU, &mut line);
                    arc(end, u, outward, PI, &mut line);
                    arc(end, v, outward, PI, &mut line);
                }
                [u, v, -u, -v].into_iter().filter(|_| a != b).for_each(|side| line(a + side, b + side));
            }
            Self::Cuboid { half_extents: half } => {
                let corner =
                    |i: usize| half * Vec3::from_array([1, 2, 4].map(|bit| if i & bit == 0 { -1.0 } else { 1.0 }));
                for i in 0..8 {
                    [1, 2, 4].into_iter().filter(|bit| i & bit == 0).for_each(|bit| line(corner(i), corner(i | bit)));
                }
            }
            Self::Disc { radius, thickness } => {
                let flat = radius - 0.5 * thickness;
                for (z, radius) in [(-0.5 * thickness, flat), (0.0, radius), (0.5 * thickness, flat)] {
                    arc(Vec3::Z * z, Vec3::X * radius, Vec3::Y * radius, TAU, &mut line);
                }
            }
        }
    }
}

fn arc(center: Vec3, u: Vec3, v: Vec3, angle: f32, line: &mut impl FnMut(Vec3, Vec3)) {
    let point = |i: u32| {
        let way = glam::Vec2::from_angle(i as f32 * TAU / SIDES);
        center + u * way.x + v * way.y
    };
    (0..(angle / TAU * SIDES).round() as u32).for_each(|i| line(point(i), point(i + 1)));
}

impl Weapon {
    /// Draws the outline of each section.
    pub fn debug_lines(&self, placement: Placement, mut line: impl FnMut(Vec3, Vec3)) {
        self.sections().iter().for_each(|section| section.shape().debug_lines(placement, &mut line));
    }
}

impl Scene {
    /// Draws every shape where it is at the end of the step, and says what each line belongs to.
    pub fn debug_lines(&self, mut line: impl FnMut(Vec3, Vec3, Struck)) {
        for item in &self.items {
            let (solid, piece) = self.at(item, self.dt());
            solid.shape().debug_lines(piece.placement(self.dt()), |a, b| line(a, b, item.struck));
        }
    }
}

impl Hits {
    /// Draws what the latest sweep of `weapon` covered (a fan of its axes, or the rays) and 20 cm of each normal.
    pub fn debug_lines(&self, weapon: &Weapon, mut line: impl FnMut(Vec3, Vec3)) {
        let end = self.stop().map_or(f32::INFINITY, |hit| hit.time);
        for piece in self.pieces.iter().filter(|piece| piece.start <= end) {
            let span = piece.end.min(end) - piece.start;
            let rungs = (piece.rate * span * 10.0).ceil().max(1.0) as u32;
            let at = |i: u32| piece.placement(piece.start + span * (i as f32 / rungs as f32));
            for (from, to) in (0..rungs).map(|i| (at(i), at(i + 1))) {
                for rod in weapon.rods() {
                    line(to.transform_point(rod.a.into()), to.transform_point(rod.b.into()));
                    line(from.transform_point(rod.b.into()), to.transform_point(rod.b.into()));
                }
            }
        }
        self.rays.iter().for_each(|&(from, to)| line(from, to));
        self.iter().for_each(|hit| line(hit.point, hit.point + 0.2 * hit.normal));
    }
}
