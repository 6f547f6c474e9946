//! Chooses the part of a body that a strike is aimed at.

use super::strike::{Solution, Strike};
use crate::math::level;
use sinew_ragdoll::{BodyPart, HurtShape};
use sinew_rig::glam::{Vec3, Vec3A, Vec4};
use sinew_rig::{Capsule, Placement, Similarity};
use std::array::from_fn;

/// A part that is further to the side than this fraction of the reach is hardly reached head on.
const ASIDE: f32 = 0.8;
/// The reluctance for a full bend, and for each of a man's metres that a strike is too high or low, or falls short.
const BENT: f32 = 0.6;
const OFF_LEVEL: f32 = 20.0;
const SHORT: f32 = 4.0;
/// A strike is aimed this fraction of a body part's radius short of the part's axis.
const SHORT_OF_AXIS: f32 = 0.4;
/// The reluctance to strike at a part behind a shield. That for the chest is otherwise 0, and for a thigh 0.8.
const COVERED: f32 = 0.9;
/// The reluctance to strike at a foot.
const FOOT: f32 = 3.0;
/// The most parts of a humanoid that are aimed at, beside its feet.
const PARTS: usize = 8;

/// One number for each of those parts.
type Lanes = [f32; PARTS];

/// The bodies of a character that strikes are aimed at.
#[derive(Debug)]
pub struct Parts {
    /// All but the feet, from the least reluctance: each body's index, and its middle in its own space.
    bodies: Vec<(usize, Vec3A)>,
    /// Infinite in a spare lane.
    reluctances: Lanes,
    /// In metres.
    radii: Lanes,
    /// They are for those who can reach nothing else.
    feet: Vec<HurtShape>,
}

/// The middles of [`Parts`] in world space, by component.
#[derive(Clone, Copy, Debug, Default)]
pub struct Centers([Lanes; 3]);

impl Parts {
    pub fn new(shapes: &[HurtShape]) -> Self {
        let mut all: Vec<(&HurtShape, f32)> =
            shapes.iter().filter_map(|own| Some((own, reluctance(own.part)?))).collect();
        all.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (rest, feet) = all.split_at(all.iter().take(PARTS).take_while(|own| own.1 < FOOT).count());
        Self {
            bodies: rest.iter().map(|(shape, _)| (shape.body, shape.local.center().into())).collect(),
            reluctances: from_fn(|lane| rest.get(lane).map_or(f32::INFINITY, |own| own.1)),
            radii: from_fn(|lane| rest.get(lane).map_or(0.0, |own| own.0.local.radius)),
            feet: feet.iter().map(|&(&shape, _)| shape).collect(),
        }
    }

    /// `shapes` says where each body is.
    #[inline]
    pub fn centers(&self, shapes: &[Placement]) -> Centers {
        let mut centers: [Lanes; 3] = Default::default();
        for (lane, &(body, local)) in (0..PARTS).zip(&self.bodies) {
            let center: Vec3A = Similarity::from(shapes[body]).transform_point(local);
            [centers[0][lane], centers[1][lane], centers[2][lane]] = center.to_array();
        }
        Centers(centers)
    }
}

/// The parts of one body as an attacker sees them, for any of its strikes to choose among.
pub struct Marks<'a> {
    parts: &'a Parts,
    /// Each body, in world space.
    shapes: &'a [Placement],
    /// The point of each that is aimed at, relative to the attacker's root, and the distance to that along the ground.
    points: [Lanes; 3],
    distances: Lanes,
    /// The attacker's root in world space, and its size.
    from: Vec3,
    size: f32,
    cover: Option<Capsule>,
}

/// One of them.
#[derive(Clone, Copy)]
struct Part {
    body: usize,
    reluctance: f32,
    point: Vec3,
    distance: f32,
    radius: f32,
}

impl<'a> Marks<'a> {
    /// For an attacker of `size` whose root is at `from`. `cover` is a ball round a shield that is better struck past,
    /// relative to that root.
    #[inline]
    pub fn new(
        size: f32,
        from: Vec3,
        (parts, Centers([x, y, z]), shapes): (&'a Parts, &Centers, &'a [Placement]),
        cover: Option<Capsule>,
    ) -> Self {
        let (mut points, mut distances): ([Lanes; 3], Lanes) = Default::default();
        for lane in 0..PARTS {
            let (aside, ahead, most) = (from.x - x[lane], from.z - z[lane], SHORT_OF_AXIS * parts.radii[lane]);
            let nearer: f32 = most / (aside * aside + ahead * ahead).sqrt().max(most).max(f32::MIN_POSITIVE);
            let (aside, ahead) = (x[lane] + aside * nearer - from.x, z[lane] + ahead * nearer - from.z);
            [points[0][lane], points[1][lane], points[2][lane]] = [aside, y[lane] - from.y, ahead];
            distances[lane] = (aside * aside + ahead * ahead).sqrt();
        }
        Self { parts, shapes, points, distances, from, size, cover }
    }

    /// The part that is best struck.
    pub fn choose(&self, strike: &Strike) -> Option<Choice> {
        let mut best: Option<(f32, Choice)> = self.best_above_feet(strike);
        for mut shape in self.parts.feet.iter().copied() {
            if best.is_some_and(|(cost, choice)| choice.is_level() || cost <= FOOT) {
                break;
            }
            shape.placement = self.shapes[shape.body];
            let (body, point, radius) = (shape.body, mark(&shape, self.from) - self.from, shape.local.radius);
            let foot = Part { body, reluctance: FOOT, point, distance: level(point).length(), radius };
            best = self.judge(strike, foot, best.map_or(f32::INFINITY, |(cost, _)| cost)).or(best);
        }
        best.map(|(_, choice)| choice)
    }

    /// The least reluctance and its part. Parts are judged in the order of their least possible, until none can win.
    fn best_above_feet(&self, strike: &Strike) -> Option<(f32, Choice)> {
        let (mut bends, mut reaches, mut least): (Lanes, Lanes, Lanes) = Default::default();
        for lane in 0..PARTS {
            (bends[lane], reaches[lane]) = strike.bounds(self.points[1][lane]);
        }
        for lane in 0..PARTS {
            least[lane] =
                self.parts.reluctances[lane] + BENT * bends[lane] + self.shortfall(self.distances[lane], reaches[lane]);
        }
        let (mut to_beat, mut best) = (f32::INFINITY, None);
        while let Some(lane) = least_below(least, to_beat) {
            least[lane] = f32::INFINITY;
            let part = Part {
                body: self.parts.bodies[lane].0,
                reluctance: self.parts.reluctances[lane],
                point: Vec3::new(self.points[0][lane], self.points[1][lane], self.points[2][lane]),
                distance: self.distances[lane],
                radius: self.parts.radii[lane],
            };
            if let Some((cost, choice)) = self.judge(strike, part, to_beat) {
                (to_beat, best) = (cost, Some(choice));
            }
        }
        best.map(|choice| (to_beat, choice))
    }

    /// The reluctance to strike at one part, if that is less than `to_beat`.
    #[inline(always)]
    fn judge(&self, strike: &Strike, part: Part, to_beat: f32) -> Option<(f32, Choice)> {
        let (_, solution): (f32, Solution) = strike.best_along(part.point.y);
        let off_level: f32 = ((solution.point.y - part.point.y).abs() - 0.5 * part.radius).max(0.0);
        let reach: f32 = strike.reach(solution);
        let open: f32 = part.reluctance
            + BENT * solution.bend.abs()
            + OFF_LEVEL * off_level / self.size
            + self.shortfall(part.distance, reach);
        let is_covered = |cover: Capsule| open < to_beat && strike.is_covered(self.size, solution, part.point, cover);
        let cost: f32 = open + if self.cover.is_some_and(is_covered) { COVERED } else { 0.0 };
        let choice = Choice { body: part.body, point: part.point, spare: reach - part.distance, off_level };
        (cost < to_beat).then_some((cost, choice))
    }

    #[inline]
    fn shortfall(&self, distance: f32, reach: f32) -> f32 {
        SHORT / self.size * (distance - reach).max(0.0)
    }
}

/// The first lane that has the least number, if that is below `limit`.
#[inline]
fn least_below(numbers: Lanes, limit: f32) -> Option<usize> {
    let (low, high) = (Vec4::from_slice(&numbers), Vec4::from_slice(&numbers[4..]));
    let least: f32 = low.min(high).min_element();
    let lanes: u32 = low.cmpeq(Vec4::splat(least)).bitmask() | high.cmpeq(Vec4::splat(least)).bitmask() << 4;
    (least < limit).then_some(lanes.trailing_zeros() as usize)
}

/// A part of a body to strike at.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    /// Its index in the target's ragdoll.
    pub body: usize,
    /// Where it is aimed at, relative to the attacker's root.
    pub point: Vec3,
    /// How much further away it could be, in metres. Negative if it is out of reach.
    pub spare: f32,
    /// How far too high or too low the strike stays when it is bent all that it can be, in metres.
    pub off_level: f32,
}

impl Choice {
    /// Whether the strike can be bent to its height.
    pub fn is_level(&self) -> bool {
        self.off_level == 0.0
    }

    /// The greatest distance along the ground from which it can be struck, for a target whose root is at `root` relative
    /// to the attacker's and that is approached head on. A leg stands to one side of that line.
    pub fn reach(&self, root: Vec3) -> f32 {
        let (along, aside) = self.offset_from(root);
        (self.radius() * self.radius() - aside * aside).max(0.0).sqrt() - along
    }

    /// Whether it lies so far to one side of that line that it is better walked up to, as a giant's foot does.
    pub fn is_aside(&self, root: Vec3) -> bool {
        self.offset_from(root).1 > ASIDE * self.radius()
    }

    /// The greatest distance along the ground from the part itself, in metres.
    pub fn radius(&self) -> f32 {
        level(self.point).length() + self.spare
    }

    /// How far it is beyond `root`, and to the side of the line to that, in metres.
    fn offset_from(&self, root: Vec3) -> (f32, f32) {
        let (way, offset) = (level(root).normalize_or(Vec3::Z), level(self.point - root));
        (offset.dot(way), offset.reject_from_normalized(way).length())
    }
}

/// The point of `capsule` that an attacker at `from` aims at.
#[inline]
pub fn mark(shape: &HurtShape, from: Vec3) -> Vec3 {
    let center: Vec3A = Similarity::from(shape.placement).transform_point(shape.local.center().into());
    let (way, most) = ((Vec3A::from(from) - center) * Vec3A::new(1.0, 0.0, 1.0), SHORT_OF_AXIS * shape.local.radius);
    (center + way * (most / way.length().max(most).max(f32::MIN_POSITIVE))).into()
}

/// How unwilling a fighter is to aim at a part. `None` for one that it never aims at.
fn reluctance(part: BodyPart) -> Option<f32> {
    match part {
        BodyPart::Chest => Some(0.0),
        BodyPart::Head | BodyPart::Abdomen => Some(0.1),
        BodyPart::Pelvis => Some(0.2),
        BodyPart::Thigh(_) => Some(0.8),
        BodyPart::Shin(_) => Some(1.2),
        BodyPart::Foot(_) => Some(FOOT),
        _ => None,
    }
}
