//! The geometry of a blend space: which samples surround a point, and with what weights.

use glam::DVec2;

/// Up to three samples and their weights, which sum to 1.
type Weights = [(usize, f64); 3];

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub points: Vec<DVec2>,
    /// Anticlockwise; none for a line.
    triangles: Vec<Triangle>,
    /// The outline, anticlockwise, or the pieces of a line.
    edges: Vec<[usize; 2]>,
}

#[derive(Clone, Copy, Debug)]
struct Triangle {
    corners: [usize; 3],
    /// The first corner, and how the weights of the other two grow with the way from it.
    origin: DVec2,
    gradients: [DVec2; 2],
}

impl Triangle {
    fn new(points: &[DVec2], corners @ [a, b, c]: [usize; 3]) -> Self {
        let (ab, ac) = (points[b] - points[a], points[c] - points[a]);
        let area = ab.perp_dot(ac);
        Self { corners, origin: points[a], gradients: [-ac.perp() / area, ab.perp() / area] }
    }

    /// The barycentric weights of `point`.
    #[inline]
    fn weights(&self, point: DVec2) -> Weights {
        let ([a, b, c], [v, w]) = (self.corners, self.gradients.map(|gradient| gradient.dot(point - self.origin)));
        [(a, 1.0 - v - w), (b, v), (c, w)]
    }
}

impl Layout {
    /// Distinct points along x.
    pub fn line(points: Vec<DVec2>) -> Self {
        let mut order: Vec<usize> = (0..points.len()).collect();
        order.sort_by(|&a, &b| points[a].x.total_cmp(&points[b].x));
        Self { points, triangles: Vec::new(), edges: order.windows(2).map(|pair| [pair[0], pair[1]]).collect() }
    }

    /// The Delaunay triangles of distinct points; `None` if they lie on one line.
    pub fn plane(points: Vec<DVec2>) -> Option<Self> {
        let size = points.iter().map(|point| point.distance(points[0])).fold(0.0, f64::max);
        let scaled: Vec<DVec2> = points.iter().map(|&point| (point - points[0]) / size).collect();
        // Lifted onto a bowl, the triangles are the faces of the lower hull. A slight unevenness settles which way
        // a grid's squares are cut.
        let height =
            |i: usize| scaled[i].length_squared() + 1e-9 * ((i * i * 7919 + i * 104_729) % 1009) as f64 / 1009.0;
        let mut triangles = Vec::new();
        for (a, b, c) in (0..points.len()).flat_map(|c| (0..c).flat_map(move |b| (0..b).map(move |a| (a, b, c)))) {
            let area = (scaled[b] - scaled[a]).perp_dot(scaled[c] - scaled[a]);
            let triangle = if area > 0.0 { [a, b, c] } else { [a, c, b] };
            let face = Triangle::new(&scaled, triangle);
            let under = |other: usize| {
                let plane: f64 = face.weights(scaled[other]).iter().map(|&(i, w)| height(i) * w).sum();
                !triangle.contains(&other) && height(other) < plane
            };
            if area.abs() > 1e-6 && !(0..points.len()).any(under) {
                triangles.push(triangle);
            }
        }
        let sides: Vec<[usize; 2]> = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
        let edges = sides.iter().copied().filter(|&[a, b]| !sides.contains(&[b, a])).collect();
        let triangles: Vec<Triangle> = triangles.into_iter().map(|corners| Triangle::new(&points, corners)).collect();
        (!triangles.is_empty()).then_some(Self { points, triangles, edges })
    }

    /// The weights at `point`. From outside, the outline is met on the way to the origin if `keep_direction` is set and
    /// the origin is inside, and otherwise where it is nearest.
    #[inline]
    pub fn weights(&self, point: DVec2, keep_direction: bool) -> Weights {
        for triangle in &self.triangles {
            let weights = triangle.weights(point);
            if weights.iter().fold(true, |all, weight| all & (weight.1 > -1e-9)) {
                return weights.map(|(sample, weight)| (sample, if weight < 1e-9 { 0.0 } else { weight }));
            }
        }
        let ends = |&[a, b]: &[usize; 2]| (self.points[a], self.points[b]);
        let mut point = point;
        if keep_direction && self.edges.iter().map(ends).all(|(a, b)| a.perp_dot(b) > 0.0) {
            let exits = self.edges.iter().map(ends).map(|(a, b)| point.perp_dot(b - a) / a.perp_dot(b));
            point /= exits.fold(1.0, f64::max);
        }
        let mut nearest = (f64::INFINITY, [(0, 1.0), (0, 0.0), (0, 0.0)]);
        for edge in &self.edges {
            let (a, b) = ends(edge);
            let share = ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0);
            let distance = point.distance_squared(a.lerp(b, share));
            if distance < nearest.0 {
                nearest = (distance, [(edge[0], 1.0 - share), (edge[1], share), (0, 0.0)]);
            }
        }
        nearest.1
    }
}
