//! The support area: the convex hull of the points that the body stands on, seen from above.

use smallvec::SmallVec;

use crate::def::MAX_LEGS;
use crate::glam::{Vec2, Vec3};

/// Corners in order, as X and Z. It may be empty, a point or a line.
#[derive(Clone, Debug, Default)]
pub(crate) struct Polygon(pub SmallVec<[Vec2; 4 * MAX_LEGS + 4]>);

pub(crate) fn level(point: Vec3) -> Vec2 {
    Vec2::new(point.x, point.z)
}

pub(crate) fn at_height(point: Vec2, height: f32) -> Vec3 {
    Vec3::new(point.x, height, point.y)
}

impl Polygon {
    /// Andrew's monotone chain.
    pub fn around(points: impl Iterator<Item = Vec2>) -> Self {
        let mut sorted = SmallVec::<[Vec2; 4 * MAX_LEGS]>::new();
        points.for_each(|point| sorted.push(point));
        let points = &mut sorted[..];
        points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        let mut hull = Self::default();
        if points.len() < 2 {
            hull.0.extend_from_slice(points);
            return hull;
        }
        for _half in 0..2 {
            let start = hull.0.len();
            for point in &*points {
                while let [.., a, b] = hull.0[start..]
                    && (b - a).perp_dot(*point - a) <= 0.0
                {
                    hull.0.pop();
                }
                hull.0.push(*point);
            }
            hull.0.pop();
            points.reverse();
        }
        hull
    }

    /// The point of it that is nearest to `point`; that itself if it is empty.
    pub fn nearest(&self, point: Vec2) -> Vec2 {
        let Some(&last) = self.0.last() else { return point };
        let (mut is_inside, mut nearest, mut from) = (self.0.len() > 2, last, last);
        for &to in &self.0 {
            // Only an edge that it is outside of can be the nearest.
            if (to - from).perp_dot(point - from) < 0.0 || self.0.len() == 2 {
                let own = nearest_on_segment(from, to, point);
                nearest = if own.distance_squared(point) < nearest.distance_squared(point) { own } else { nearest };
                is_inside = false;
            }
            from = to;
        }
        if is_inside { point } else { nearest }
    }

    pub fn distance(&self, point: Vec2) -> f32 {
        self.nearest(point).distance(point)
    }
}

pub(super) fn nearest_on_segment(a: Vec2, b: Vec2, point: Vec2) -> Vec2 {
    a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b).max(1e-12)).clamp(0.0, 1.0))
}
