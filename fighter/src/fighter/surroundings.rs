//! The level right around a fighter, asked for once in a tick.
//!
//! Its mover and its feet make about ten queries in a tick, all within a stride of it. Where the level there is a few flat
//! shapes, those answer them, and the host's tree is searched once.

use sinew_ragdoll::host::{BodyId, CastHit, ColliderId, ColliderState, Contact, Filter, Host, Piece, Shape, Support};
use sinew_rig::Capsule;
use sinew_rig::glam::{Mat3A, Vec3, Vec3A};

/// With more pieces than this, the host's tree is as quick.
const MOST_PIECES: usize = 8;
/// A ray this far outside a triangle, as a fraction of its size, hits it, so that none slips through a seam.
const SEAM: f32 = 1e-6;

/// The pieces that reach into a box. It is working memory.
#[derive(Clone, Debug)]
pub struct Surroundings {
    /// The box's corners in world space. It is empty if the pieces are not known.
    min: Vec3,
    max: Vec3,
    filter: Filter,
    /// Each with the rotation from world space into its own.
    pieces: Vec<(Piece<'static>, Mat3A)>,
}

impl Default for Surroundings {
    fn default() -> Self {
        Self { min: Vec3::MAX, max: Vec3::MIN, filter: Filter::LEVEL, pieces: Vec::with_capacity(MOST_PIECES) }
    }
}

impl Surroundings {
    pub fn forget(&mut self) {
        (self.min, self.max) = (Vec3::MAX, Vec3::MIN);
    }

    /// Asks for the pieces between two corners. False if they are too many or not all flat, and so are not kept.
    pub fn gather(&mut self, host: &dyn Host, min: Vec3, max: Vec3, filter: Filter) -> bool {
        let mut is_simple: bool = true;
        self.pieces.clear();
        host.shapes(min, max, filter, &mut |piece| {
            let shape: Shape<'static> = match piece.shape {
                _ if self.pieces.len() == MOST_PIECES || piece.rounding > 0.0 => return is_simple = false,
                Shape::Box(half) => Shape::Box(half),
                Shape::Triangle(corners) => Shape::Triangle(corners),
                Shape::HalfSpace(normal) => Shape::HalfSpace(normal),
                _ => return is_simple = false,
            };
            let into_piece: Mat3A = Mat3A::from_quat(piece.placement.rotation.conjugate());
            self.pieces.push((Piece::new(piece.collider, piece.placement, shape), into_piece));
        });
        (self.min, self.max, self.filter) = (min, max, filter);
        if !is_simple {
            self.forget();
        }
        is_simple
    }

    /// `host`, with the queries that these pieces can answer taken off it.
    pub fn over<'a>(&'a self, host: &'a dyn Host) -> Nearby<'a> {
        Nearby { known: self, host }
    }

    /// The cast of a ball that meets only the faces of boxes, in closed form. `None` for any other.
    fn cast_ball(&self, ball: Capsule, direction: Vec3, range: f32, filter: Filter) -> Option<Option<CastHit>> {
        let (start, end, radius) = (ball.a, ball.a + direction * range, ball.radius);
        let is_known = end.is_finite() && self.covers(start.min(end) - radius, start.max(end) + radius, filter);
        if !(is_known && ball.a == ball.b && range >= 0.0) {
            return None;
        }
        let mut first: Option<CastHit> = None;
        for (piece, into_piece) in &self.pieces {
            let Shape::Box(half) = piece.shape else { return None };
            let local: [Vec3A; 2] = into_space(piece, into_piece, start, direction);
            let hit = ray_hit(&Shape::Box(half + radius), local);
            let Some((distance, normal)) = hit.filter(|(distance, _)| *distance <= range) else { continue };
            let center: Vec3A = local[0] + local[1] * distance;
            if distance == 0.0 || (center.abs() * (1.0 - normal.abs())).cmpgt(half.into()).any() {
                return None;
            }
            if first.is_none_or(|first| distance < first.distance) {
                let normal: Vec3 = into_piece.mul_transpose_vec3a(normal).into();
                first = Some(CastHit::new(
                    distance,
                    start + direction * distance - normal * radius,
                    normal,
                    piece.collider,
                ));
            }
        }
        Some(first)
    }

    #[inline]
    fn covers(&self, min: Vec3, max: Vec3, filter: Filter) -> bool {
        filter == self.filter && min.cmpge(self.min).all() && max.cmple(self.max).all()
    }
}

pub struct Nearby<'a> {
    known: &'a Surroundings,
    host: &'a dyn Host,
}

impl Host for Nearby<'_> {
    fn gravity(&self) -> Vec3 {
        self.host.gravity()
    }

    fn time_step(&self) -> f32 {
        self.host.time_step()
    }

    fn shapes(&self, min: Vec3, max: Vec3, filter: Filter, report: &mut dyn FnMut(Piece<'_>)) {
        match self.known.covers(min, max, filter) {
            true => self.known.pieces.iter().for_each(|(piece, _)| report(*piece)),
            false => self.host.shapes(min, max, filter, report),
        }
    }

    fn collider(&self, id: ColliderId) -> Option<ColliderState> {
        self.host.collider(id)
    }

    fn body(&self, id: BodyId) -> Option<ColliderState> {
        self.host.body(id)
    }

    fn supports(&self, id: BodyId, report: &mut dyn FnMut(Support)) {
        self.host.supports(id, report);
    }

    fn contacts(&self, capsule: Capsule, margin: f32, filter: Filter, report: &mut dyn FnMut(Contact)) {
        let reach: f32 = capsule.radius + margin;
        if !self.known.covers(capsule.a.min(capsule.b) - reach, capsule.a.max(capsule.b) + reach, filter) {
            return ByShapes(self).contacts(capsule, margin, filter, report);
        }
        for (piece, into_piece) in &self.known.pieces {
            let local = |end: Vec3| *into_piece * Vec3A::from(end - piece.placement.position);
            let (a, b) = (local(capsule.a), local(capsule.b));
            // Most are clear of one face of a box.
            let is_clear = |half: Vec3| a.min(b).max(-a.max(b)).cmpgt(Vec3A::from(half) + reach).any();
            if !matches!(piece.shape, Shape::Box(half) if is_clear(half)) {
                piece.contact(capsule, margin).into_iter().for_each(&mut *report);
            }
        }
    }

    #[inline]
    fn cast_ray(&self, origin: Vec3, direction: Vec3, range: f32, filter: Filter) -> Option<CastHit> {
        let end: Vec3 = origin + direction * range;
        if !(end.is_finite() && range >= 0.0 && self.known.covers(origin.min(end), origin.max(end), filter)) {
            return self.host.cast_ray(origin, direction, range, filter);
        }
        let mut first: Option<CastHit> = None;
        for (piece, into_piece) in &self.known.pieces {
            let local: [Vec3A; 2] = into_space(piece, into_piece, origin, direction);
            let nearest: f32 = first.map_or(range, |hit| hit.distance);
            if let Some((distance, normal)) = ray_hit(&piece.shape, local).filter(|(distance, _)| *distance <= nearest)
            {
                let normal: Vec3 = into_piece.mul_transpose_vec3a(normal).into();
                first = Some(CastHit::new(distance, origin + direction * distance, normal, piece.collider));
            }
        }
        first
    }

    fn cast_capsule(&self, capsule: Capsule, direction: Vec3, range: f32, filter: Filter) -> Option<CastHit> {
        if let Some(answer) = self.known.cast_ball(capsule, direction, range, filter) {
            return answer;
        }
        match self.known.min.x <= self.known.max.x {
            true => ByShapes(self).cast_capsule(capsule, direction, range, filter),
            false => self.host.cast_capsule(capsule, direction, range, filter),
        }
    }
}

/// Reaches the cast that every host has by default, which needs only its shapes.
struct ByShapes<'a>(&'a Nearby<'a>);

impl Host for ByShapes<'_> {
    fn gravity(&self) -> Vec3 {
        self.0.gravity()
    }

    fn time_step(&self) -> f32 {
        self.0.time_step()
    }

    fn shapes(&self, min: Vec3, max: Vec3, filter: Filter, report: &mut dyn FnMut(Piece<'_>)) {
        self.0.shapes(min, max, filter, report);
    }

    fn collider(&self, id: ColliderId) -> Option<ColliderState> {
        self.0.collider(id)
    }
}

/// A ray in the space of a piece.
#[inline(always)]
fn into_space(piece: &Piece<'_>, into_piece: &Mat3A, origin: Vec3, direction: Vec3) -> [Vec3A; 2] {
    [*into_piece * Vec3A::from(origin - piece.placement.position), *into_piece * Vec3A::from(direction)]
}

/// How far a ray goes to a flat shape, and the normal there, in the shape's space. From inside a solid it is 0.
#[inline(always)]
fn ray_hit(shape: &Shape<'_>, [origin, direction]: [Vec3A; 2]) -> Option<(f32, Vec3A)> {
    let (enters, normal): (f32, Vec3A) = match *shape {
        Shape::Box(half) => {
            // A ray along a face gets to it infinitely late or early, and not at 0/0.
            let pace: Vec3A = direction.abs().max(Vec3A::splat(1e-20)).recip();
            let (half, ahead) = (Vec3A::from(half), -origin * direction.signum());
            let (near, far) = ((ahead - half) * pace, (ahead + half) * pace);
            let face: Vec3A = Vec3A::AXES
                [near.cmpge(Vec3A::splat(near.max_element())).bitmask().trailing_zeros() as usize % 3]
                * -direction.signum();
            (near.max_element().max(0.0) <= far.min_element()).then_some((near.max_element(), face))?
        }
        Shape::HalfSpace(normal) => {
            let (height, sinking) = (origin.dot(normal.into()), -direction.dot(normal.into()));
            (height <= 0.0 || sinking > 0.0).then_some((height.max(0.0) / sinking.max(1e-20), normal.into()))?
        }
        Shape::Triangle(corners) => {
            // By Möller and Trumbore (1997).
            let [a, b, c] = corners.map(Vec3A::from);
            let (face, aside) = ((b - a).cross(c - a), (origin - a).cross(direction));
            let closing: f32 = -face.dot(direction);
            let [u, v, distance] =
                [(c - a).dot(aside), (a - b).dot(aside), (origin - a).dot(face)].map(|x| x / closing);
            let is_hit: bool = u >= -SEAM && v >= -SEAM && u + v <= 1.0 + SEAM && distance >= 0.0;
            is_hit.then(|| (distance, face.normalize() * closing.signum()))?
        }
        _ => return None,
    };
    Some(if enters > 0.0 { (enters, normal) } else { (0.0, -direction) })
}

#[cfg(all(test, feature = "rapier"))]
mod tests {
    use super::*;
    use crate::Random;
    use crate::rapier3d::prelude::{ColliderBuilder, PhysicsWorld};

    #[test]
    fn rays_hit_what_the_hosts_own_do() {
        let (mut random, mut hits) = (Random(1), 0);
        let mut vector = |size: f32| Vec3::from([(); 3].map(|()| random.range(-size, size)));
        for _ in 0..50 {
            let (mut world, mut known) = (PhysicsWorld::new(), Surroundings::default());
            let block: Vec3 = vector(0.7).abs();
            let triangle = ColliderBuilder::triangle(vector(2.0), vector(2.0), vector(2.0));
            for shape in [ColliderBuilder::cuboid(block.x, block.y, block.z), triangle] {
                world.insert_collider(shape.translation(vector(1.0)).rotation(vector(2.0)), None);
            }
            world.insert_collider(ColliderBuilder::cuboid(9.0, 1.0, 9.0).translation(Vec3::NEG_Y * 2.0), None);
            assert!(known.gather(&world, Vec3::splat(-4.0), Vec3::splat(4.0), Filter::LEVEL));
            for ray in 0..40 {
                let (origin, direction) =
                    (vector(1.5), if ray % 2 == 0 { Vec3::NEG_Y } else { vector(1.0).normalize() });
                let [ours, theirs] = [&known.over(&world) as &dyn Host, &world]
                    .map(|host| host.cast_ray(origin, direction, 2.0, Filter::LEVEL));
                let agree = |(a, b): (CastHit, CastHit)| a.point.distance(b.point) + a.normal.distance(b.normal) < 1e-3;
                assert!(ours.zip(theirs).map_or(ours == theirs, agree), "{ours:?} {theirs:?}");
                hits += u32::from(ours.is_some());
            }
        }
        assert!(hits > 800, "{hits}");
    }

    #[test]
    fn balls_meet_the_boxes_that_they_do_in_the_host() {
        let (mut random, mut hits) = (Random(2), 0);
        let mut vector = |size: f32| Vec3::from([(); 3].map(|()| random.range(-size, size)));
        for _ in 0..500 {
            let (mut world, mut known) = (PhysicsWorld::new(), Surroundings::default());
            for block in [vector(2.0).abs(), vector(0.5).abs()] {
                let shape = ColliderBuilder::cuboid(block.x, block.y, block.z);
                world.insert_collider(shape.translation(vector(1.0)).rotation(vector(1.0)), None);
            }
            assert!(known.gather(&world, Vec3::splat(-9.0), Vec3::splat(9.0), Filter::LEVEL));
            let center: Vec3 = vector(1.0) + Vec3::Y * 2.5;
            let (ball, hosts) = (Capsule::new(center, center, 0.2), [&known.over(&world) as &dyn Host, &world]);
            let [ours, theirs] = hosts.map(|host| host.cast_capsule(ball, Vec3::NEG_Y, 3.0, Filter::LEVEL));
            let agree = |(a, b): (CastHit, CastHit)| a.point.distance(b.point) + a.normal.distance(b.normal) < 1e-2;
            assert!(ours.zip(theirs).map_or(ours == theirs, agree), "{ours:?} {theirs:?}");
            hits += u32::from(known.cast_ball(ball, Vec3::NEG_Y, 3.0, Filter::LEVEL).flatten().is_some());
            let [ours, theirs] = hosts.map(|host| {
                let mut count: u32 = 0;
                host.contacts(Capsule::new(center, center - Vec3::Y, 0.2), 0.3, Filter::LEVEL, &mut |_| count += 1);
                count
            });
            assert_eq!(ours, theirs);
        }
        assert!(hits > 50, "{hits}");
    }
}
