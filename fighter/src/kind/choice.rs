//! Chooses the part of a body that a strike is aimed at.

use super::body::Body;
use super::strike::{Solution, Strike};
use crate::math::level;
use sinew_ragdoll::{BodyPart, HurtShape, RagdollDef};
use sinew_rig::glam::{Vec3, Vec3A};
use sinew_rig::{Capsule, Similarity};
use smallvec::SmallVec;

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

/// The parts of one body as an attacker sees them, for any of its strikes to choose among.
pub struct Marks<'a> {
    /// From the least reluctance.
    parts: SmallVec<[Part; PARTS]>,
    /// They are for those who can reach nothing else.
    feet: &'a [(usize, f32)],
    shapes: &'a [HurtShape],
    /// The attacker's root in world space, and its size.
    from: Vec3,
    size: f32,
    cover: Option<Capsule>,
}

#[derive(Clone, Copy)]
struct Part {
    body: usize,
    reluctance: f32,
    /// Relative to the attacker's root, and the distance to that along the ground.
    point: Vec3,
    distance: f32,
    radius: f32,
}

impl Part {
    #[inline(always)]
    fn new((body, reluctance): (usize, f32), shapes: &[HurtShape], from: Vec3) -> Self {
        let point: Vec3 = mark(&shapes[body], from) - from;
        Self { body, reluctance, point, distance: level(point).length(), radius: shapes[body].local.radius }
    }
}

impl<'a> Marks<'a> {
    /// For an attacker of `size` whose root is at `from`. `cover` is a ball round a shield that is better struck past,
    /// relative to that root.
    #[inline]
    pub fn new(size: f32, from: Vec3, (body, shapes): (&'a Body, &'a [HurtShape]), cover: Option<Capsule>) -> Self {
        let above_feet: usize = body.marks.iter().take(PARTS).take_while(|mark| mark.1 < FOOT).count();
        let (rest, feet) = body.marks.split_at(above_feet);
        let parts = rest.iter().map(|&mark| Part::new(mark, shapes, from)).collect();
        Self { parts, feet, shapes, from, size, cover }
    }

    /// The part that is best struck.
    pub fn choose(&self, strike: &Strike) -> Option<Choice> {
        let mut best: Option<(f32, Choice)> = self.best_of(strike, &self.parts);
        for &foot in self.feet {
            if best.is_some_and(|(cost, choice)| choice.is_level() || cost <= foot.1) {
                break;
            }
            let own: Option<(f32, Choice)> = self.best_of(strike, &[Part::new(foot, self.shapes, self.from)]);
            best = own.filter(|own| best.is_none_or(|best| own.0 < best.0)).or(best);
        }
        best.map(|(_, choice)| choice)
    }

    /// The least reluctance and its part. Parts are judged in the order of their least possible, until none can win.
    fn best_of(&self, strike: &Strike, parts: &[Part]) -> Option<(f32, Choice)> {
        let mut least: [f32; PARTS] = [f32::INFINITY; PARTS];
        for (least, part) in least.iter_mut().zip(parts) {
            let (bend, reach) = strike.bounds(part.point.y);
            *least = part.reluctance + BENT * bend + self.shortfall(part, reach);
        }
        let (mut to_beat, mut best) = (f32::INFINITY, None);
        loop {
            let next: usize = (1..PARTS).fold(0, |next, own| if least[own] < least[next] { own } else { next });
            let Some(part) = parts.get(next).filter(|_| least[next] < to_beat) else {
                return best.map(|choice| (to_beat, choice));
            };
            least[next] = f32::INFINITY;
            let (_, solution): (f32, Solution) = strike.best_along(part.point.y);
            let off_level: f32 = ((solution.point.y - part.point.y).abs() - 0.5 * part.radius).max(0.0);
            let reach: f32 = strike.reach(solution);
            let open: f32 = part.reluctance
                + BENT * solution.bend.abs()
                + OFF_LEVEL * off_level / self.size
                + self.shortfall(part, reach);
            let is_covered =
                |cover: Capsule| open < to_beat && strike.is_covered(self.size, solution, part.point, cover);
            let cost: f32 = open + if self.cover.is_some_and(is_covered) { COVERED } else { 0.0 };
            if cost < to_beat {
                let choice = Choice { body: part.body, point: part.point, spare: reach - part.distance, off_level };
                (to_beat, best) = (cost, Some(choice));
            }
        }
    }

    #[inline]
    fn shortfall(&self, part: &Part, reach: f32) -> f32 {
        SHORT / self.size * (part.distance - reach).max(0.0)
    }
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

/// The bodies that strikes are aimed at, each with the reluctance to do so, from the least.
pub fn marks(ragdoll: &RagdollDef) -> Vec<(usize, f32)> {
    let all = ragdoll.bodies().iter().enumerate();
    let mut marks: Vec<(usize, f32)> = all.filter_map(|(body, def)| Some((body, reluctance(def.part)?))).collect();
    marks.sort_by(|a, b| a.1.total_cmp(&b.1));
    marks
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
