//! What a body stands on: its legs and their soles, found from its shapes alone.

use sinew_physanim::Placement;

use super::{Anatomy, BodyDef, BodyPart};
use crate::glam::{Quat, Vec3, vec3};
use crate::world::Sole;

/// The most legs that a balancing body can have.
pub(crate) const MAX_LEGS: usize = 8;
/// A limb of a creature is a leg if it ends within this of the ground at rest, in sizes.
const GROUNDED: f32 = 0.2;
/// A limb that ends nearer to the middle than this (in sizes) is a tail or a trunk, and no leg.
const MIDLINE: f32 = 0.03;
/// The radius of a sole's edge, and how far the sole reaches past the axis of the foot's capsule, in radii of that.
const EDGE_RADIUS: f32 = 0.3;
const SOLE_MARGIN: f32 = 1.0;
/// That radius counts as at least this fraction of the shin's.
const LEAST_FOOT: f32 = 0.65;
/// A shin ends at least this far above the sole, in sizes, so that the body does not stand on it.
const SHIN_CLEARANCE: f32 = 0.05;
/// The same radius for a paw, which is nearly the round end of its capsule.
const PAW_RADIUS: f32 = 0.7;
/// A heel reaches at least this fraction of the sole's length behind the ankle.
const LEAST_HEEL: f32 = 0.22;
/// A sole is at least this long, in sizes: a skeleton with no mesh often ends at the ball of the foot.
const LEAST_SOLE: f32 = 0.25;
/// A leg is stretched to at most this fraction of its bones' length, and this many times its length at rest.
const STRAIGHTEST: f32 = 0.985;
const MOST_STRETCH: f32 = 1.1;
/// Feet that are longer than this fraction of their legs, as a cartoon's are, cannot get round each other.
const LONGEST_PASSING: f32 = 0.65;
/// The friction of a shoe or a pad.
const SOLE_FRICTION: f32 = 1.0;

/// A chain of bodies from the trunk to the ground.
#[derive(Clone, Debug)]
pub(crate) struct Leg {
    /// Its first body, and its last.
    pub hip: usize,
    pub foot: usize,
    /// The corners run from the heel's left and right to the toe's right and left.
    pub sole: Sole,
    /// The middle of the sole's underside, in the foot's frame.
    pub center: Vec3,
    /// Half the sole's width (X) and length (Z), m.
    pub half: Vec3,
    /// The sole's left, up and front (X, Y and Z), in the foot's frame.
    pub axes: Quat,
    /// What the leg's length is measured to, in the foot's frame: the ankle, or the middle of a paw.
    pub tip: Vec3,
    /// The height of that above the ground, and the furthest that it gets from the hip, m.
    pub tip_height: f32,
    pub reach: f32,
    /// Legs of one group step together: one leg of a biped, a diagonal pair or a tripod.
    pub group: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Stance {
    pub legs: Vec<Leg>,
    /// The shapes that stand in for capsules: each leg's sole, and any shin that had to be shortened.
    pub soles: Vec<Sole>,
    /// A biped's shins and feet, which collide while it stands on them. None if they could not get round each other.
    pub solid_legs: Vec<usize>,
    /// The leg that each body is part of.
    pub leg_of: Vec<Option<usize>>,
    /// The moment of inertia of the branch from each body on, about its joint at rest, kg·m².
    pub inertia: Vec<f32>,
    /// That branch's mass times the distance to its centre, kg·m.
    pub moment: Vec<f32>,
    /// The character's left, up and front in model space, with up as the ground has it.
    pub axes: Quat,
}

impl Stance {
    /// # Errors
    /// Why the body has nothing to stand on.
    pub fn new(
        bodies: &[BodyDef],
        parents: &[Option<usize>],
        rest: &[Placement],
        anatomy: &Anatomy,
    ) -> Result<Self, &'static str> {
        let up = anatomy.axes * Vec3::Y;
        let axes = if up.y > 0.9 { Quat::from_rotation_arc(up, Vec3::Y) * anatomy.axes } else { anatomy.axes };
        let figure = RestFigure { bodies, parents, rest, axes, size: anatomy.size };
        let legs: Vec<Leg> = match anatomy.legs {
            Some(legs) => (0..2).map(|side| figure.shod_leg(legs[side].upper, legs[side].end, side)).collect(),
            None => figure.creature_legs()?,
        };
        let branch = |body: usize| (body..bodies.len()).filter(move |other| figure.is_within(*other, body));
        let lever = |body: usize, from: usize| rest[body] * bodies[body].shape.center() - rest[from].position;
        let inertia = |body: usize| {
            let about = |i: usize| {
                let shape = bodies[i].shape;
                lever(i, body).length_squared() + shape.a.distance_squared(shape.b) / 12.0 + shape.radius * shape.radius
            };
            branch(body).map(|i| bodies[i].mass * about(i)).sum()
        };
        let moment = |body: usize| branch(body).map(|i| lever(i, body) * bodies[i].mass).sum::<Vec3>().length();
        let leg_of = |body: usize| {
            legs.iter().position(|leg: &Leg| figure.is_within(body, leg.hip) && figure.is_within(leg.foot, body))
        };
        let shins = legs.iter().filter(|_| anatomy.legs.is_some()).filter_map(|leg| figure.shortened_shin(leg));
        let lower = anatomy.legs.into_iter().flatten().flat_map(|leg| [leg.lower, leg.end]);
        let can_pass =
            |leg: &Leg| 2.0 * (leg.half.z + leg.sole.radius) < LONGEST_PASSING * (leg.reach + leg.tip_height);
        Ok(Self {
            solid_legs: lower.filter(|_| legs.iter().all(can_pass)).collect(),
            leg_of: (0..bodies.len()).map(leg_of).collect(),
            inertia: (0..bodies.len()).map(inertia).collect(),
            moment: (0..bodies.len()).map(moment).collect(),
            soles: legs.iter().map(|leg| leg.sole).chain(shins).collect(),
            legs,
            axes,
        })
    }

    pub fn is_biped(&self) -> bool {
        self.legs.len() == 2
    }

    /// One number for two legs, and another for more.
    pub fn pick(&self, biped: f32, creature: f32) -> f32 {
        if self.is_biped() { biped } else { creature }
    }
}

/// The bodies in model space at rest.
#[derive(Clone, Copy)]
struct RestFigure<'a> {
    bodies: &'a [BodyDef],
    parents: &'a [Option<usize>],
    rest: &'a [Placement],
    axes: Quat,
    size: f32,
}

impl RestFigure<'_> {
    /// A body, and then all that it hangs from.
    fn chain(&self, body: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(body), |body| self.parents[*body])
    }

    fn is_within(&self, body: usize, branch: usize) -> bool {
        self.chain(body).any(|above| above == branch)
    }

    fn children(&self, body: usize) -> usize {
        self.parents.iter().filter(|parent| **parent == Some(body)).count()
    }

    /// A leg with a flat foot.
    fn shod_leg(&self, hip: usize, foot: usize, group: usize) -> Leg {
        let (shape, ankle) = (self.bodies[foot].shape.placed(self.rest[foot]), self.rest[foot].position);
        let (up, front) = (self.axes * Vec3::Y, self.axes * Vec3::Z);
        let along = (shape.b - shape.a).reject_from_normalized(up).normalize_or(front);
        let along = if along.dot(front).abs() > 0.5 { along * along.dot(front).signum() } else { front };
        let axes = Quat::from_rotation_arc(front, along) * self.axes;
        let [a, b] = [shape.a, shape.b].map(|end| axes.conjugate() * (end - ankle));
        // A boot that is skinned to the shin leaves the foot next to no shape of its own.
        let radius = shape.radius.max(LEAST_FOOT * self.bodies[self.parents[foot].unwrap_or(0)].shape.radius);
        let margin = SOLE_MARGIN * radius;
        let toe = a.z.max(b.z) + margin;
        let heel = (a.z.min(b.z) - margin).min(-LEAST_HEEL / (1.0 - LEAST_HEEL) * toe);
        let lacking = (LEAST_SOLE * self.size - (toe - heel)).max(0.0);
        let (toe, heel) = (toe + (1.0 - LEAST_HEEL) * lacking, heel - LEAST_HEEL * lacking);
        let center = ankle + axes * vec3(0.5 * (a.x + b.x), a.y.min(b.y) - shape.radius, 0.5 * (toe + heel));
        let half = vec3(margin, 0.0, 0.5 * (toe - heel));
        self.leg([hip, foot], Placement::new(center, axes), half, EDGE_RADIUS * radius, ankle, group)
    }

    /// A shorter shape for a shin whose capsule comes too near the ground.
    fn shortened_shin(&self, leg: &Leg) -> Option<Sole> {
        let (shin, up) = (self.parents[leg.foot]?, self.axes * Vec3::Y);
        let (shape, low) = (self.bodies[shin].shape.placed(self.rest[shin]), self.lower_end(shin));
        let lacking = SHIN_CLEARANCE * self.size + shape.radius - (low - self.rest[leg.foot] * leg.center).dot(up);
        let (low, high) = (low + up * lacking, shape.a + shape.b - low);
        let (high, aside) = (
            high + up * ((low - high).dot(up) + 0.1 * shape.radius).max(0.0),
            self.axes * Vec3::X * 0.05 * shape.radius,
        );
        let corners =
            [low + aside, low - aside, high - aside, high + aside].map(|corner| self.rest[shin].inverse() * corner);
        (lacking > 0.0).then_some(Sole { body: shin, corners, radius: shape.radius, friction: SOLE_FRICTION })
    }

    /// The lower end of a body's capsule.
    fn lower_end(&self, body: usize) -> Vec3 {
        let (shape, up) = (self.bodies[body].shape.placed(self.rest[body]), self.axes * Vec3::Y);
        if shape.a.dot(up) < shape.b.dot(up) { shape.a } else { shape.b }
    }

    /// Every unbranched limb of two bodies or more that ends on the ground, away from the middle.
    fn creature_legs(&self) -> Result<Vec<Leg>, &'static str> {
        let place = |body: usize| self.axes.conjugate() * (self.lower_end(body) - self.rest[0].position);
        let bottom = |body: usize| place(body).y - self.bodies[body].shape.radius;
        let ground = (0..self.bodies.len()).map(bottom).fold(f32::MAX, f32::min);
        let is_paw = |body: &usize| {
            self.children(*body) == 0
                && self.bodies[*body].part != BodyPart::Head
                && bottom(*body) < ground + GROUNDED * self.size
        };
        let mut paws: Vec<usize> = (1..self.bodies.len()).filter(is_paw).collect();
        // The body may face along X as well as Z. It is the narrower across its legs.
        let span = |axis: Vec3| {
            let along = || paws.iter().map(|paw| place(*paw).dot(axis));
            along().fold(f32::MIN, f32::max) - along().fold(f32::MAX, f32::min)
        };
        let lengthwise = (0..self.bodies.len()).filter(|body| self.children(*body) > 1).map(place);
        let trunk: Vec3 = lengthwise.map(Vec3::abs).sum();
        let along_x =
            if trunk.x.max(trunk.z) > self.size * MIDLINE { trunk.x > trunk.z } else { span(Vec3::X) > span(Vec3::Z) };
        let (left, front) = if along_x { (Vec3::NEG_Z, Vec3::X) } else { (Vec3::X, Vec3::Z) };
        paws.retain(|paw| place(*paw).dot(left).abs() > MIDLINE * self.size);
        paws.sort_by(|a, b| place(*a).dot(front).total_cmp(&place(*b).dot(front)));

        let mut counts = [0, 1];
        let mut legs = Vec::new();
        for paw in paws {
            let hip = self.chain(paw).take_while(|body| *body != 0 && self.children(*body) < 2).last().unwrap_or(paw);
            if hip == paw {
                return Err("has a leg of one body, which cannot bend to step");
            }
            let count = &mut counts[usize::from(place(paw).dot(left) < 0.0)];
            let (end, radius) = (self.lower_end(paw), self.bodies[paw].shape.radius);
            let sole = Placement::new(end - self.axes * Vec3::Y * radius, self.axes);
            legs.push(self.leg([hip, paw], sole, vec3(radius, 0.0, radius), PAW_RADIUS * radius, end, *count % 2));
            *count += 1;
        }
        match (counts[0], counts[1] - 1) {
            (0, 0) => Err("has no feet"),
            (left, right) if left.min(right) < 2 => Err("has neither a humanoid's two legs nor two on each side"),
            _ if legs.len() > MAX_LEGS => Err("has more than eight legs"),
            _ => Ok(legs),
        }
    }

    /// `sole` is the middle of the underside, and `tip` what the length is measured to; both in model space.
    fn leg(&self, [hip, foot]: [usize; 2], sole: Placement, half: Vec3, radius: f32, tip: Vec3, group: usize) -> Leg {
        let to_foot = self.rest[foot].inverse();
        let (local, inset) = (to_foot * sole, (half - radius).max(Vec3::splat(0.1 * radius)));
        let corners = [(1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)];
        let corners = corners.map(|(x, z)| local * vec3(x * inset.x, radius, z * inset.z));
        let joints = self.chain(foot).take_while(|body| Some(*body) != self.parents[hip]);
        let (bones, _) = joints
            .map(|body| self.rest[body].position)
            .fold((0.0, tip), |(sum, last), joint| (sum + joint.distance(last), joint));
        Leg {
            hip,
            foot,
            sole: Sole { body: foot, corners, radius, friction: SOLE_FRICTION },
            center: local.position,
            half: inset.with_y(0.0),
            axes: local.rotation,
            tip: to_foot * tip,
            tip_height: (sole.inverse() * tip).y,
            reach: (STRAIGHTEST * bones).min(MOST_STRETCH * tip.distance(self.rest[hip].position)),
            group,
        }
    }
}
