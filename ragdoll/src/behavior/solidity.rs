//! Which bodies are let through scenery, and when they become solid again.
//!
//! Pinned feet, limbs in a get-up, a dormant character and one that slips free all pass through scenery. A limb that
//! became solid on the far side of a thin mesh would stay there for good. So it stays a ghost until no surface cuts the
//! way from the pelvis out to it; and if the character is down, it is pushed back through that surface meanwhile.

use sinew_physanim::host::{CastHit, Filter};
use sinew_physanim::{Body, Placement};

use super::Situation;
use crate::glam::Vec3;
use crate::world::Collision;

/// A body that slips is through once it is this near its target, in sizes.
const CAUGHT_UP: f32 = 0.06;
/// A buried body is brought out within about this time (s), and no faster than this (m/s).
const EXTRACTION_TIME: f32 = 0.05;
const EXTRACTION_SPEED: f32 = 1.5;
/// The push on a body that does not come out grows by its first size in this time (s), for a limb that bears weight.
const INSISTENCE_TIME: f32 = 0.25;
/// The most that the push accelerates a body at first, m/s².
const EXTRACTION_ACCELERATION: f32 = 60.0;
/// A fallen body that is still buried after this time is left as it is, so that it can sleep, s.
const GIVE_UP_TIME: f32 = 4.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Phase {
    Solid,
    /// Not known to be on the right side of everything.
    #[default]
    Passing,
    /// Let through whatever held it back, until it has reached its target.
    Slipping,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Part {
    phase: Phase,
    items_solid: bool,
}

/// A force on a body for the coming step, in world space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Push {
    pub body: usize,
    pub point: Vec3,
    pub force: Vec3,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Solidity {
    parts: Vec<Part>,
    pub collisions: Vec<Collision>,
    /// For how long some part of a fallen body has been buried, s.
    buried: f32,
}

impl Solidity {
    pub fn new(bodies: usize) -> Self {
        Self { parts: vec![Part::default(); bodies], collisions: vec![Collision::None; bodies], buried: 0.0 }
    }

    /// Has every body checked before the next step.
    pub fn verify(&mut self) {
        for part in &mut self.parts {
            (part.phase, part.items_solid) =
                (if part.phase == Phase::Solid { Phase::Passing } else { part.phase }, false);
        }
    }

    /// Lets a body through everything until it has reached its target. Returns false if it is slipping already.
    pub fn slip(&mut self, body: usize) -> bool {
        std::mem::replace(&mut self.parts[body].phase, Phase::Slipping) != Phase::Slipping
    }

    /// Whether a fallen body is being pushed out of something.
    pub fn is_extracting(&self, pace: f32) -> bool {
        self.buried > 0.0 && self.buried < GIVE_UP_TIME * pace
    }

    /// Sets the collisions of a character on its feet, to those `wanted` as far as that is safe. `targets` are those
    /// of the coming step.
    pub fn update_standing(&mut self, at: &Situation<'_>, targets: &[Placement], wanted: impl Fn(usize) -> Collision) {
        let placement = |body: usize| at.physics.bodies[body].placement;
        self.buried = 0.0;
        for (body, target) in targets.iter().enumerate() {
            let (mut phase, wanted) = (self.parts[body].phase, wanted(body));
            if phase == Phase::Slipping {
                let target = target.position - at.physics.drive.target_velocity(body).0 * at.dt;
                let caught_up = target.distance(placement(body).position) < CAUGHT_UP * at.def.anatomy.size;
                phase = if caught_up || !at.physics.is_held_up(body) { Phase::Passing } else { phase };
            }
            let parent_solid = body == 0 || self.parts[at.def.parent(body)].phase == Phase::Solid;
            phase = match phase {
                Phase::Solid | Phase::Passing if wanted == Collision::MarkedProps => Phase::Passing,
                Phase::Passing if parent_solid && at.crossing(body, placement, at.solid()).is_none() => Phase::Solid,
                // With nothing to hold it up, a ghost would drop through the floor.
                Phase::Passing if body == 0 && !at.physics.is_held_up(0) => Phase::Solid,
                _ => phase,
            };
            self.parts[body] = Part { phase, items_solid: false };
            self.collisions[body] = match phase {
                Phase::Solid => wanted,
                Phase::Passing => Collision::MarkedProps,
                Phase::Slipping => Collision::None,
            };
        }
    }

    /// Sets the collisions of a character that is down, and reports the pushes that bring buried parts out.
    pub fn update_fallen(&mut self, at: &Situation<'_>, push: &mut impl FnMut(Push)) {
        let placement = |body: usize| at.physics.bodies[body].placement;
        let giving_up = self.buried >= GIVE_UP_TIME * at.def.anatomy.pace;
        let insistence = 1.0 + self.buried / (INSISTENCE_TIME * at.def.anatomy.pace);
        let mut buried = false;
        for body in 0..self.parts.len() {
            if self.parts[body].phase != Phase::Solid {
                // What lies beyond a buried body is behind the same surface.
                let chain = std::iter::successors(Some(body), |body| at.def.map.parents()[*body]);
                let passing = chain.take_while(|body| self.parts[*body].phase != Phase::Solid);
                let surface = passing.filter_map(|body| at.crossing(body, placement, at.solid())).last();
                let surface = surface.filter(|_| !giving_up);
                surface.and_then(|surface| at.extraction(body, surface, insistence)).into_iter().for_each(&mut *push);
                buried |= surface.is_some();
                // The pelvis has no parent to hold it, so it is solid whatever it lies across.
                self.parts[body].phase = if surface.is_some() && body != 0 { Phase::Passing } else { Phase::Solid };
            }
            let part = &mut self.parts[body];
            if part.phase == Phase::Solid && !part.items_solid && !giving_up {
                let stuck = at.item_extraction(body);
                (part.items_solid, buried) = (stuck.is_none(), buried || stuck.is_some());
                stuck.into_iter().for_each(&mut *push);
            }
            let solid = part.phase == Phase::Solid;
            self.collisions[body] = if solid { Collision::Fallen { items: part.items_solid } } else { Collision::None };
        }
        self.buried = if buried || giving_up { self.buried + at.dt } else { 0.0 };
    }
}

impl Situation<'_> {
    /// The first surface that cuts the way from the parent's axis to a body's, or that axis itself. Its normal faces
    /// the parent's side.
    pub(super) fn crossing(
        &self,
        body: usize,
        placement: impl Fn(usize) -> Placement,
        filter: Filter,
    ) -> Option<CastHit> {
        let [parent, own] = [self.def.parent(body), body].map(|i| self.def.bodies[i].shape.placed(placement(i)));
        let (from, nearest) = if body == 0 { (own.center(), own.center()) } else { parent.closest_points(own) };
        let legs = [(from, nearest), (nearest, own.a), (nearest, own.b)];
        let mut legs = legs.into_iter().enumerate().filter(|(i, (from, to))| *i == 0 || from != to);
        legs.find_map(|(_, (from, to))| self.cast_between(from, to, filter))
    }

    /// The push that takes a body back through `surface`.
    fn extraction(&self, body: usize, surface: CastHit, insistence: f32) -> Option<Push> {
        let state = &self.physics.bodies[body];
        let shape = self.def.bodies[body].shape.placed(state.placement);
        let depth = shape.radius
            - (shape.a - surface.point).dot(surface.normal).min((shape.b - surface.point).dot(surface.normal));
        let point = state.world_center();
        let acceleration = self.extraction_acceleration(state, point, surface.normal, depth, insistence);
        (depth > 0.0).then_some(Push { body, point, force: surface.normal * acceleration * state.mass })
    }

    /// The push on the first tip of a body's items that is buried.
    fn item_extraction(&self, body: usize) -> Option<Push> {
        let state = &self.physics.bodies[body];
        let (grip, center) = (state.placement * self.def.bodies[body].shape.center(), state.world_center());
        let mut tips = self.physics.items.iter().filter(|item| item.body == body).flat_map(|item| item.tips);
        tips.find_map(|tip| {
            let point = state.placement * tip;
            let surface = self.cast_between(grip, point, self.solid())?;
            let depth = (surface.point - point).dot(surface.normal) + CAUGHT_UP * self.def.anatomy.size;
            let lever = (point - center).cross(surface.normal);
            let mobility = 1.0 / state.mass + lever.dot(state.world_inertia().inverse() * lever);
            let force =
                surface.normal * self.extraction_acceleration(state, point, surface.normal, depth, f32::MAX) / mobility;
            Some(Push { body, point, force: if force.is_finite() { force } else { Vec3::ZERO } })
        })
    }

    /// What brings a point that is `depth` metres too deep up to the speed of extraction, m/s².
    fn extraction_acceleration(&self, state: &Body, point: Vec3, normal: Vec3, depth: f32, insistence: f32) -> f32 {
        let pace = self.def.anatomy.pace;
        let velocity = state.linear_velocity + state.angular_velocity.cross(point - state.world_center());
        let wanted = (depth / (EXTRACTION_TIME * pace)).min(EXTRACTION_SPEED * pace);
        let lacking = wanted - (velocity - self.ground.velocity_at(point)).dot(normal);
        (lacking / self.dt).clamp(0.0, EXTRACTION_ACCELERATION * insistence)
    }
}
