//! Level geometry, behind one query.

use glam::{Vec3, Vec3A};

use crate::closest::CROSSING;
use crate::path::Path;
use crate::placement::{Checked, in_range};
use crate::shape::Rod;
use crate::touch::Stride;
use crate::{Placement, Shape, Status, TOLERANCE, Touch};

/// Level geometry is never searched farther than this from a weapon, in metres, so that each query stays local.
const FARTHEST_QUERY: f32 = 0.5;

/// Walls, floors and whatever else belongs to nobody and stops a blow. It keeps its shape during a step.
///
/// `()` is a level with nothing in it, and a slice, array or `Vec` of `(Shape, Placement)` is a small one.
pub trait Level {
    /// The surface nearest to the capsule of `radius` about the segment from `a` to `b`, all in world space.
    ///
    /// Surfaces with a gap of more than `within` metres may be left out. The radius may be zero.
    fn nearest(&self, a: Vec3, b: Vec3, radius: f32, within: f32) -> Option<Nearest>;

    /// How fast all of it moves on from there during the step, in m/s: the deck of a ship on which the fight is.
    fn velocity(&self) -> Vec3 {
        Vec3::ZERO
    }
}

/// The answer of a [`Level`], in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nearest {
    /// From the surface to the capsule, in metres. Negative where they overlap.
    pub gap: f32,
    /// On the surface.
    pub point: Vec3,
    /// Unit direction out of the surface.
    pub normal: Vec3,
    /// Any number that tells the caller which surface this is.
    pub id: u64,
}

impl Nearest {
    /// An answer from its parts.
    pub const fn new(gap: f32, point: Vec3, normal: Vec3, id: u64) -> Self {
        Self { gap, point, normal, id }
    }

    /// The answer for one shape, or `None` if the shape or its placement is bad.
    pub(crate) fn of_shape(shape: &Shape, at: Placement, ends: [Vec3; 2], radius: f32, id: u64) -> Option<Self> {
        let (solid, at) = (shape.checked().ok()?, at.checked().ok()?);
        let [p, q] = ends.map(|end| Vec3A::from(at.inverse_transform_point(end)));
        let closest = solid.core.closest(p, q);
        let (on_core, normal, distance) = match closest.between().length() {
            distance if distance > CROSSING => (closest.on_core, closest.between() / distance, distance),
            _ => solid.core.way_out(closest.on_core, p, q, Vec3A::ZERO),
        };
        let point = at.transform_point((on_core + normal * solid.skin).into());
        Some(Self::new(distance - solid.skin - radius, point, (at.rotation * normal).into(), id))
    }
}

impl Level for () {
    fn nearest(&self, _: Vec3, _: Vec3, _: f32, _: f32) -> Option<Nearest> {
        None
    }
}

/// Every shape is tried, and its index is its id. Degenerate shapes are left out.
impl Level for [(Shape, Placement)] {
    fn nearest(&self, a: Vec3, b: Vec3, radius: f32, _: f32) -> Option<Nearest> {
        (self.iter().zip(0..))
            .filter_map(|((shape, at), id)| Nearest::of_shape(shape, *at, [a, b], radius, id))
            .min_by(|x, y| x.gap.total_cmp(&y.gap))
    }
}

impl<const N: usize> Level for [(Shape, Placement); N] {
    fn nearest(&self, a: Vec3, b: Vec3, radius: f32, within: f32) -> Option<Nearest> {
        self.as_slice().nearest(a, b, radius, within)
    }
}

impl Level for Vec<(Shape, Placement)> {
    fn nearest(&self, a: Vec3, b: Vec3, radius: f32, within: f32) -> Option<Nearest> {
        self.as_slice().nearest(a, b, radius, within)
    }
}

/// The first time in the span at which `rod` touches the level, and the surface's id.
///
/// A level need not be convex, so each step is only the gap over the top speed.
pub(crate) fn first_touch(
    rod: &Rod,
    mut path: Path,
    level: &(impl Level + ?Sized),
    (mut time, end): (f32, f32),
) -> Result<Option<(Touch, u64)>, Status> {
    let drift = Vec3A::from(level.velocity());
    if !in_range(drift.into()) {
        return Err(Status::BadNumber);
    }
    let (whole, mut stride, mut clear_at) = (path, Stride::FINEST, time);
    loop {
        let piece = path.seek(time);
        let now = piece.at(time);
        // Across a jump there is no top speed, so such a path is taken one piece at a time.
        let (speed, until) =
            if path.top_speed.is_finite() { (path.top_speed, end) } else { (piece.top_speed(rod.reach()), piece.end) };
        let (speed, until) = (speed + drift.length(), until.min(end));
        let within = (speed * (until - time)).min(FARTHEST_QUERY) + 2.0 * TOLERANCE;
        let place = |end: Vec3A| Vec3::from(piece.origin + (now.offset - drift * time + now.rotation * end));
        let (a, b) = (place(rod.a), place(rod.b));
        let gap = match level.nearest(a, b, rod.radius, within) {
            Some(near) if near.gap.is_nan() => return Err(Status::BadNumber),
            Some(near) if near.gap <= TOLERANCE && stride.is_coarse() => {
                (path, stride, time) = (whole, Stride::FINEST, clear_at);
                continue;
            }
            Some(near) if near.gap <= TOLERANCE => {
                let normal = near.normal.try_normalize().filter(|_| in_range(near.point) && near.gap.is_finite());
                let point = Vec3A::from(near.point) + drift * time;
                let arm = point - piece.origin - now.offset;
                let touch = Touch {
                    time,
                    point: point.into(),
                    normal: normal.ok_or(Status::BadNumber)?,
                    velocity: (now.velocity + now.spin.cross(arm) - drift).into(),
                    depth: (-near.gap).max(0.0),
                };
                return Ok(Some((touch, near.id)));
            }
            Some(near) => near.gap.min(within),
            None => within,
        };
        let clear_until = time + gap / speed;
        if time >= end || (clear_until >= end && until >= end) {
            return Ok(None);
        }
        stride.count();
        (clear_at, time) = (time, clear_until.max(time + stride.length / speed).min(until).max(time.next_up()));
    }
}
