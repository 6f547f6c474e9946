//! The head and the trunk of one pose, which arms and weapons are kept out of.

use sinew_rig::Capsule;
use sinew_rig::glam::{Mat4, Vec3A, Vec4};

/// The most capsules: pelvis, abdomen, chest and head.
pub const SOLIDS: usize = 4;
/// More than the rounding of a distance, in metres.
const ROUNDING: f32 = 1e-4;

/// One vector for each solid, by component.
type Vectors = [Vec4; 3];

/// Capsules in model space, laid out to be tested all at once.
pub struct Bulk {
    solids: [Capsule; SOLIDS],
    count: usize,
    starts: Vectors,
    axes: Vectors,
    /// Each axis over its squared length.
    per_length: Vectors,
    radii: Vec4,
}

impl Bulk {
    /// Takes the first [`SOLIDS`] capsules, each as its two ends and its radius.
    #[inline]
    pub fn new(capsules: impl Iterator<Item = ([Vec3A; 2], f32)>) -> Self {
        let (mut starts, mut ends, mut radii) = ([Vec3A::ZERO; SOLIDS], [Vec3A::ZERO; SOLIDS], [0.0; SOLIDS]);
        let mut count: usize = 0;
        for (index, ([start, end], radius)) in capsules.take(SOLIDS).enumerate() {
            (starts[index], ends[index], radii[index], count) = (start, end, radius, index + 1);
        }
        let solid = |index: usize| Capsule::new(starts[index].into(), ends[index].into(), radii[index]);
        let solids: [Capsule; SOLIDS] = [solid(0), solid(1), solid(2), solid(3)];
        let (starts, ends) = (by_component(starts), by_component(ends));
        let axes: Vectors = minus(ends, starts);
        let per_length: Vectors = times(axes, dot(axes, axes).max(Vec4::splat(f32::MIN_POSITIVE)).recip());
        Self { solids, count, starts, axes, per_length, radii: radii.into() }
    }

    pub fn solids(&self) -> &[Capsule] {
        &self.solids[..self.count]
    }

    /// Every solid whose surface is within `reach` metres of the segment from `a` to `b`, and any that very nearly is.
    #[inline]
    pub fn near(&self, a: Vec3A, b: Vec3A, reach: f32) -> impl Iterator<Item = &Capsule> {
        let reach: Vec4 = self.radii + (reach + ROUNDING);
        let mut near: u32 = if self.are_clear(a, b, reach) { 0 } else { self.within(a, b, reach) };
        std::iter::from_fn(move || {
            let index: usize = near.trailing_zeros() as usize;
            near &= near.wrapping_sub(1);
            self.solids().get(index)
        })
    }

    /// A quick test, which most pass: whether both ends lie beyond the plane that faces `a` at `reach` from each axis.
    #[inline(always)]
    fn are_clear(&self, a: Vec3A, b: Vec3A, reach: Vec4) -> bool {
        let from_start: Vectors = minus(splat(a), self.starts);
        let outward: Vectors = minus(from_start, times(self.axes, fraction(dot(from_start, self.per_length))));
        let square: Vec4 = dot(outward, outward);
        let least: Vec4 = (square + dot(outward, splat(b - a)).min(Vec4::ZERO)).max(Vec4::ZERO);
        (least * least).cmple(reach * reach * square).bitmask() & ((1 << self.count) - 1) == 0
    }

    /// A bit for each axis that is within its `reach` of the segment.
    fn within(&self, a: Vec3A, b: Vec3A, reach: Vec4) -> u32 {
        let (ours, theirs, between) = (splat(b - a), self.axes, minus(self.starts, splat(a)));
        // The nearest points of the two lines, then each clamped to its segment in turn.
        let across: Vectors = cross(ours, theirs);
        let s: Vec4 = fraction(dot(cross(between, theirs), across) / dot(across, across).max(Vec4::splat(1e-30)));
        let t: Vec4 = fraction(dot(minus(times(ours, s), between), self.per_length));
        let on_theirs: Vectors = minus(between, times(theirs, -t));
        let s: Vec4 = fraction(dot(on_theirs, ours) * (b - a).length_squared().max(1e-30).recip());
        let apart: Vectors = minus(on_theirs, times(ours, s));
        dot(apart, apart).cmple(reach * reach).bitmask()
    }
}

#[inline(always)]
fn fraction(along: Vec4) -> Vec4 {
    along.max(Vec4::ZERO).min(Vec4::ONE)
}

#[inline(always)]
fn by_component([a, b, c, d]: [Vec3A; SOLIDS]) -> Vectors {
    let rows: Mat4 = Mat4::from_cols(a.extend(0.0), b.extend(0.0), c.extend(0.0), d.extend(0.0)).transpose();
    [rows.x_axis, rows.y_axis, rows.z_axis]
}

#[inline(always)]
fn splat(vector: Vec3A) -> Vectors {
    [Vec4::splat(vector.x), Vec4::splat(vector.y), Vec4::splat(vector.z)]
}

#[inline(always)]
fn minus(a: Vectors, b: Vectors) -> Vectors {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
fn times(a: Vectors, factor: Vec4) -> Vectors {
    [a[0] * factor, a[1] * factor, a[2] * factor]
}

#[inline(always)]
fn dot(a: Vectors, b: Vectors) -> Vec4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn cross(a: Vectors, b: Vectors) -> Vectors {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[test]
fn near_solids_are_those_that_trying_each_finds() {
    let (mut random, mut found) = (crate::Random(2), 0);
    let mut point = || Vec3A::from([(); 3].map(|()| random.range(-0.5, 0.5)));
    for round in 0..2000 {
        let (ball, a) = (point(), point());
        let b: Vec3A = if round % 4 == 0 { a } else { point() };
        let bulk = Bulk::new([([point(), point()], 0.1), ([ball; 2], 0.2), ([point(), point()], 0.15)].into_iter());
        let near: Vec<&Capsule> = bulk.near(a, b, 0.05).collect();
        for solid in bulk.solids() {
            let gap: f32 = solid.gap(Capsule::new(a.into(), b.into(), 0.05));
            assert!(near.contains(&solid) == (gap < 0.0) || (0.0..2.0 * ROUNDING).contains(&gap), "{gap}");
        }
        found += near.len();
    }
    assert!((1000..5000).contains(&found), "{found}");
}
