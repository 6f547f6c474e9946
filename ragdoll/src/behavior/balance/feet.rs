//! Where the feet are, and what they stand on.

use sinew_physanim::host::CastHit;
use smallvec::SmallVec;

use crate::behavior::ground::WALKABLE;
use crate::behavior::{Situation, flat};
use crate::def::{Leg, MAX_LEGS};
use crate::glam::{Quat, Vec3, Vec4};

/// A point of a sole can push on ground that is within this, in sizes.
const TOUCHING: f32 = 0.008;
/// Once one does, so can those within this many times that: a foot is light, and pressing on them brings them down.
const NEARLY_TOUCHING: f32 = 11.0;
/// Steps are planned as if those within this many times that were down.
const SOON_TOUCHING: f32 = 32.0;
/// How far above and below a sole its ground is looked for, in sizes.
const PROBE_ABOVE: f32 = 0.08;
const PROBE_BELOW: f32 = 0.6;
/// Ground that is this much lower than the rest under a sole is another stair, in sizes.
pub(super) const UNEVEN: f32 = 0.025;
/// A corner that overhangs an edge rests on the stair below once it is within this of that, in sizes.
const BRIDGING: f32 = 0.02;
/// Any other that overhangs an edge looks for it toward the sole's other end, by halving the way so many times.
const EDGE_HALVINGS: usize = 5;

pub(super) type Feet = SmallVec<[Foot; MAX_LEGS]>;

/// A plane to stand on, in world space.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Surface {
    pub point: Vec3,
    pub normal: Vec3,
}

impl Surface {
    /// `None` for a wall, and for a ray that starts in one.
    pub fn walkable(hit: CastHit) -> Option<Self> {
        (hit.distance > 0.0 && hit.normal.y > WALKABLE).then_some(Self { point: hit.point, normal: hit.normal })
    }

    pub fn height_of(self, point: Vec3) -> f32 {
        (point - self.point).dot(self.normal)
    }

    /// The point of it that is straight under or over `point`.
    pub fn under(self, point: Vec3) -> Vec3 {
        point - Vec3::Y * (self.height_of(point) / self.normal.y)
    }
}

/// One foot now, in world space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Foot {
    /// The middle of the sole's underside, and the sole's left, up and front.
    pub center: Vec3,
    pub axes: Quat,
    pub hip: Vec3,
    /// `None` over a drop.
    pub ground: Option<Surface>,
    /// For each corner: the point of the sole that would bear it, and the gap under that, m.
    pub corners: [(Vec3, f32); 4],
    touching: f32,
}

impl Foot {
    pub fn sense(at: &Situation<'_>, leg: &Leg) -> Self {
        let (size, frame) = (at.def.anatomy.size, at.physics.bodies[leg.foot].placement);
        let balls = leg.sole.corners.map(|corner| frame * corner);
        let probe = |ball: Vec3| at.probe(ball, PROBE_ABOVE * size, PROBE_BELOW * size).and_then(Surface::walkable);
        let center = frame * leg.center;
        let hits = balls.map(probe);
        let highest = |a: &Surface, b: &Surface| b.height_of(center).total_cmp(&a.height_of(center));
        let ground = hits.into_iter().flatten().max_by(highest);
        let over =
            |ball: Vec3, hit: Surface| (ball - hit.normal * leg.sole.radius, hit.height_of(ball) - leg.sole.radius);
        let corner = |i: usize| {
            let Some(ground) = ground else { return (balls[i], f32::MAX) };
            let bears = |hit: &Surface| ground.height_of(hit.point).abs() < UNEVEN * size;
            let mut found = hits[i].filter(bears).map(|hit| (balls[i], hit));
            let (mut beyond, mut borne) = (balls[i], balls[3 - i]);
            for _ in 0..if found.is_some() { 0 } else { EDGE_HALVINGS } {
                let ball = beyond.midpoint(borne);
                match probe(ball).filter(bears) {
                    Some(hit) => (borne, found) = (ball, Some((ball, hit))),
                    None => beyond = ball,
                }
            }
            found.map_or((balls[i], f32::MAX), |(ball, hit)| over(ball, hit))
        };
        let mut corners: [(Vec3, f32); 4] = std::array::from_fn(corner);
        // A sole that lies across an edge with its end on the stair below is borne at both.
        for (i, hit) in hits.into_iter().enumerate().filter_map(|(i, hit)| Some((i, hit?))) {
            let own = over(balls[i], hit);
            if own.0 != corners[i].0 && own.1 < BRIDGING * size {
                let edge = std::mem::replace(&mut corners[i], own);
                corners[3 - i] = if edge.1 < corners[3 - i].1 { edge } else { corners[3 - i] };
            }
        }
        Self {
            center,
            axes: frame.rotation * leg.axes,
            hip: at.physics.bodies[leg.hip].placement.position,
            ground,
            corners,
            touching: TOUCHING * size,
        }
    }

    /// The points at which it can push on the ground.
    pub fn pads(&self) -> impl Iterator<Item = Vec3> + '_ {
        let within = if self.touches() { self.touching * NEARLY_TOUCHING } else { self.touching };
        self.corners.iter().filter(move |(_, gap)| *gap < within).map(|(point, _)| *point)
    }

    /// The middle of the points that touch the ground, or else of the sole.
    pub fn pivot(&self) -> Vec3 {
        let touching = || self.corners.iter().filter(|(_, gap)| *gap < self.touching).map(|(point, _)| *point);
        if self.touches() { touching().sum::<Vec3>() / touching().count() as f32 } else { self.center }
    }

    /// Those at which it can soon: all that have ground under them, but for a heel that is held high.
    pub fn outline(&self) -> impl Iterator<Item = Vec3> + '_ {
        let within = self.gap() + self.touching * SOON_TOUCHING;
        self.corners.iter().filter(move |(_, gap)| *gap < within).map(|(point, _)| *point)
    }

    /// The middle of as much of the sole as has ground under it.
    pub fn borne(&self) -> Vec3 {
        let borne = || self.corners.iter().filter(|(_, gap)| *gap < f32::MAX).map(|(point, _)| *point);
        self.ground.map_or(self.center, |ground| ground.under(borne().sum::<Vec3>() / borne().count().max(1) as f32))
    }

    pub fn touches(&self) -> bool {
        self.gap() < self.touching
    }

    /// The gap under its lowest point, m.
    pub fn gap(&self) -> f32 {
        self.corners.iter().fold(f32::MAX, |least, (_, gap)| least.min(*gap))
    }

    /// Where its middle would be on the ground.
    pub fn place(&self) -> Vec3 {
        self.ground.map_or(self.center, |ground| ground.under(self.center))
    }

    /// Its turn about +Y.
    pub fn heading(&self) -> Quat {
        heading_of(self.axes)
    }
}

/// The turn about +Y of something whose left stays about level, however far it is pitched.
pub(super) fn heading_of(axes: Quat) -> Quat {
    let front = flat(axes * Vec3::X).cross(Vec3::Y).normalize_or(Vec3::Z);
    Quat::from_vec4(Vec4::new(0.0, front.x, 0.0, 1.0 + front.z).normalize_or(Vec4::Y))
}

impl Situation<'_> {
    /// The highest thing within `above` and `below` metres of a point.
    pub(super) fn probe(&self, point: Vec3, above: f32, below: f32) -> Option<CastHit> {
        self.cast(point + Vec3::Y * above, Vec3::NEG_Y, above + below)
    }
}
