//! The fight and the bodies, and what a game can ask of them.

use crate::{ToBevy, ToSinew};
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use sinew_fighter::{BodyPart, Cause, Fight, FighterId, Harm, Rules};
use sinew_physanim::host::{Filter, Host};
use sinew_ragdoll::{HurtShape, Ragdoll, Solver};
use sinew_rig::glam;
use sinew_traces::{Motion, Shape};

/// Surfaces within this many metres of a blast are no cover.
const COVER_GAP: f32 = 0.05;

/// Every fighter and ragdoll, by entity. A call about an entity that is neither, or is not ready yet, gives `None` or
/// `false`. Vectors are in world space.
#[derive(Resource, Debug)]
pub struct Characters {
    pub(crate) fight: Fight,
    pub(crate) solver: Solver,
    pub(crate) fighters: EntityHashMap<FighterId>,
    /// By a fighter's index.
    pub(crate) entities: Vec<Entity>,
    /// Those that are no fighters.
    pub(crate) ragdolls: EntityHashMap<Ragdoll>,
    /// What needs the physics world, and so waits for the next tick.
    pub(crate) respawns: EntityHashMap<Transform>,
    pub(crate) blasts: Vec<Blast>,
    /// Whether the present tick runs: not while physics is paused.
    pub(crate) is_ticking: bool,
}

/// An explosion, for [`Characters::explode`]. It weakens to nothing at its radius, and spares whoever is behind cover.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct Blast {
    /// In world space.
    pub center: Vec3,
    /// In metres.
    pub radius: f32,
    /// The health that it takes at its centre.
    pub damage: f32,
    /// At its centre, in N·s.
    pub impulse: f32,
    /// The fighter who is credited with it.
    pub by: Option<Entity>,
}

impl Blast {
    /// Throws a ragdoll that is no fighter, by the body that is nearest to the blast and not behind cover.
    pub(crate) fn throw(&self, ragdoll: &mut Ragdoll, host: &dyn Host) {
        let center: glam::Vec3 = self.center.to_sinew();
        let exposed = ragdoll.hurt_shapes().filter_map(|shape| {
            let (direction, distance) = (shape.world().center() - center).normalize_and_length();
            let is_covered = || {
                host.cast_ray(center + direction * COVER_GAP, direction, distance - COVER_GAP, Filter::LEVEL).is_some()
            };
            (distance < self.radius && !is_covered()).then_some((shape.body, shape.world().center(), distance))
        });
        if let Some((body, point, distance)) = exposed.min_by(|a, b| a.2.total_cmp(&b.2)) {
            let direction: glam::Vec3 = (ragdoll.center_of_mass() - center).normalize_or(glam::Vec3::Y);
            let _ = ragdoll.hit(body, point, direction * self.impulse * (1.0 - distance / self.radius));
        }
    }
}

/// A point on one of a character's bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyPoint {
    /// The character.
    pub entity: Entity,
    /// The index of the body in its ragdoll.
    pub body: usize,
    /// What that body is.
    pub part: BodyPart,
    /// In world space.
    pub point: Vec3,
}

impl Default for Characters {
    fn default() -> Self {
        Self::with_rules(Fight::default_rules()).expect("the default rules are in range")
    }
}

impl Characters {
    /// With other rules than the default. Insert it before the first fighter is spawned.
    ///
    /// # Errors
    /// Names the rule that is out of range.
    pub fn with_rules(rules: Rules) -> Result<Self, sinew_fighter::Error> {
        Ok(Self {
            fight: Fight::with_rules(1.0 / 64.0, rules)?,
            solver: Solver::default(),
            fighters: EntityHashMap::default(),
            entities: Vec::new(),
            ragdolls: EntityHashMap::default(),
            respawns: EntityHashMap::default(),
            blasts: Vec::new(),
            is_ticking: false,
        })
    }

    /// The fight, for its scores, fires and all else that is not here.
    pub fn fight(&self) -> &Fight {
        &self.fight
    }

    /// The same, to heal, stun or hurt a fighter, or to set the mover. Leave spawning and ticks to the plug-in.
    pub fn fight_mut(&mut self) -> &mut Fight {
        &mut self.fight
    }

    /// How many characters have bodies in the simulation.
    pub fn simulated_count(&self) -> usize {
        self.solver.count()
    }

    /// A fighter's id in the [`fight`](Self::fight).
    pub fn id(&self, entity: Entity) -> Option<FighterId> {
        self.fighters.get(&entity).copied()
    }

    /// The entity of a fighter who is still in the fight.
    pub fn entity(&self, id: FighterId) -> Option<Entity> {
        self.entities.get(id.index()).copied().filter(|&entity| self.id(entity) == Some(id))
    }

    /// A fighter as it is after the last tick.
    pub fn fighter(&self, entity: Entity) -> Option<&sinew_fighter::Fighter> {
        self.fight.get(self.id(entity)?)
    }

    /// The bodies of a fighter or a ragdoll.
    pub fn ragdoll(&self, entity: Entity) -> Option<&Ragdoll> {
        self.fighter(entity).map(sinew_fighter::Fighter::ragdoll).or_else(|| self.ragdolls.get(&entity))
    }

    /// The same, to knock it down, stagger it, or set its motors and settings.
    pub fn ragdoll_mut(&mut self, entity: Entity) -> Option<&mut Ragdoll> {
        match self.id(entity) {
            Some(id) => self.fight.ragdoll_mut(id).ok(),
            None => self.ragdolls.get_mut(&entity),
        }
    }

    /// The middle of one part of a character.
    pub fn part(&self, entity: Entity, part: BodyPart) -> Option<BodyPoint> {
        let shape: HurtShape = self.ragdoll(entity)?.hurt_shapes().find(|shape| shape.part == part)?;
        Some(BodyPoint { entity, body: shape.body, part, point: shape.world().center().to_bevy() })
    }

    /// The first body along a ray, within `range` metres. Your physics engine's own rays do not find bodies, and this
    /// one does not find walls.
    pub fn cast_ray(&self, ray: Ray3d, range: f32) -> Option<BodyPoint> {
        /// The longest ray, and the radius of the ball that stands for it, in metres.
        const LONGEST: f32 = 5000.0;
        const RADIUS: f32 = 1e-3;
        let ends = [0.0, range.clamp(0.0, LONGEST)].map(|at| sinew_rig::Placement::at(ray.get_point(at).to_sinew()));
        let entities = self.fighters.keys().chain(self.ragdolls.keys());
        let shapes =
            entities.filter_map(|&entity| Some(self.ragdoll(entity)?.hurt_shapes().map(move |own| (entity, own))));
        let hits = shapes.flatten().filter_map(|(entity, shape)| {
            let body: Shape = Shape::capsule(shape.local.a, shape.local.b, shape.local.radius);
            let (ball, path) = (Shape::sphere(Default::default(), RADIUS), Motion::straight(ends[0], ends[1]));
            let hit = sinew_traces::sweep(&ball, &path, &body, &Motion::still(shape.placement), 1.0).ok()??;
            Some((hit.time, BodyPoint { entity, body: shape.body, part: shape.part, point: hit.point.to_bevy() }))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point)
    }

    /// Strikes a body with `impulse`, in N·s, and takes no health. On 75 kg, 30 N·s is a light hit, 100 a stagger and 250
    /// a knock-down.
    pub fn push(&mut self, at: BodyPoint, impulse: Vec3) -> bool {
        let ragdoll: Option<&mut Ragdoll> = self.ragdoll_mut(at.entity);
        ragdoll.is_some_and(|ragdoll| ragdoll.hit(at.body, at.point.to_sinew(), impulse.to_sinew()).is_ok())
    }

    /// Strikes a body with an object of `mass` kg at `velocity` m/s. A fighter takes damage and sends a [`Hit`](crate::Hit),
    /// and a ragdoll takes the momentum.
    pub fn strike(&mut self, at: BodyPoint, mass: f32, velocity: Vec3, by: Option<Entity>) -> bool {
        let Some(id) = self.id(at.entity) else { return mass >= 0.0 && self.push(at, velocity * mass) };
        let (by, point, velocity) = (by.and_then(|by| self.id(by)), at.point.to_sinew(), velocity.to_sinew());
        self.fight.hurt(id, Harm { cause: Cause::Trap(mass), by, body: at.body, point, velocity }).is_ok()
    }

    /// Sets off a blast in the next tick. Props are yours to push.
    pub fn explode(&mut self, blast: Blast) {
        self.blasts.push(blast);
    }

    /// Makes a fighter or a ragdoll whole and upright in the next tick, with its scene's entity at `place` in world space.
    pub fn respawn(&mut self, entity: Entity, place: Transform) -> bool {
        self.ragdoll(entity).is_some().then(|| self.respawns.insert(entity, place)).is_some()
    }

    /// Takes out the bodies of those whom `is_fighter` or `is_ragdoll` no longer knows.
    pub(crate) fn remove_departed(
        &mut self,
        host: &mut dyn Host,
        is_fighter: impl Fn(Entity) -> bool,
        is_ragdoll: impl Fn(Entity) -> bool,
    ) {
        let mut world = self.solver.with(host);
        for (_, id) in self.fighters.extract_if(|&entity, _| !is_fighter(entity)) {
            let _ = self.fight.despawn(id, &mut world);
        }
        for (_, ragdoll) in self.ragdolls.extract_if(|&entity, _| !is_ragdoll(entity)) {
            ragdoll.despawn(&mut world);
        }
        self.respawns.retain(|entity, _| self.fighters.contains_key(entity) || self.ragdolls.contains_key(entity));
    }
}

/// Where a fighter or a ragdoll is between standing and lying. The plug-in writes it after each tick.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[reflect(Component)]
pub enum Posture {
    /// It follows its animation. Only then should a player be in control.
    #[default]
    Upright,
    /// It steps to regain its balance.
    Staggering,
    /// It is falling or lying.
    Down,
    /// It is on its way up.
    GettingUp,
}

impl From<sinew_ragdoll::State> for Posture {
    fn from(state: sinew_ragdoll::State) -> Self {
        match state {
            sinew_ragdoll::State::Upright => Self::Upright,
            sinew_ragdoll::State::GettingUp => Self::GettingUp,
            _ if state.is_down() => Self::Down,
            _ => Self::Staggering,
        }
    }
}
