//! Arrows and grenades in flight, and the fires that grenades leave.

use super::Fight;
use crate::fighter::{Incoming, Touch, contact};
use crate::{Event, Fighter, FighterId, Form, Limb};
use sinew_combat::{Combat, Contact, Explosion, Source, Status};
use sinew_ragdoll::host::{ColliderId, Filter, Host};
use sinew_ragdoll::{BodyPart, HostLevel};
use sinew_rig::glam::Vec3;
use sinew_rig::{Placement, Side};
use sinew_traces::{Hit, Projectile};

/// The radii of a man's arrow and grenade, in metres, and the most seconds of flight that each is aimed for.
const ARROW_RADIUS: f32 = 0.012;
const GRENADE_RADIUS: f32 = 0.06;
const ARROW_FLIGHT: f32 = 1.0;
const GRENADE_FLIGHT: f32 = 1.4;
/// Seconds for which a missile is kept, in the air or where it stuck.
const LIFE: f32 = 6.0;
/// A blast goes off this fraction of its radius off the surface, and its fire has this fraction of its radius.
const BLAST_OFFSET: f32 = 0.033;
const FIRE_RADIUS: f32 = 0.37;
/// In each second, fire does this fraction of the damage of its blast.
const FIRE_DAMAGE: f32 = 0.47;

/// A point and a direction that stay on a collider of the level, in that collider's space.
#[derive(Clone, Copy, Debug)]
struct Anchor {
    collider: ColliderId,
    point: Vec3,
    direction: Vec3,
}

impl Anchor {
    /// At `point` and along `direction` in world space, with the world as it is before its step.
    fn new(host: &dyn Host, collider: ColliderId, point: Vec3, direction: Vec3) -> Option<Self> {
        let at: Placement = host.collider(collider)?.placement;
        Some(Self {
            collider,
            point: at.inverse_transform_point(point),
            direction: at.rotation.conjugate() * direction,
        })
    }

    /// The point and the direction in world space, after a step of `dt` seconds.
    fn after(&self, host: &dyn Host, dt: f32) -> Option<(Vec3, Vec3)> {
        let at: Placement = host.collider(self.collider)?.placement_after(dt);
        Some((at * self.point, at.rotation * self.direction))
    }
}

/// An arrow or a grenade.
#[derive(Clone, Debug)]
pub struct Missile {
    flight: Projectile,
    pub(super) by: FighterId,
    /// What it came from: a bow or grenades, at the fighter's size.
    form: Form,
    position: Vec3,
    heading: Vec3,
    age: f32,
    /// Its radius in metres, and gravity in m/s².
    radius: f32,
    gravity: Vec3,
    /// What its owner stood on when it was loosed, as that moved, in m/s; and what its owner could not shove aside.
    ground_velocity: Vec3,
    filter: Filter,
    stuck: Option<Anchor>,
}

impl Missile {
    /// Who shot or threw it.
    pub fn owner(&self) -> FighterId {
        self.by
    }

    /// Its point, in world space.
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// The way that it last flew over the ground, as a unit vector in world space.
    pub fn heading(&self) -> Vec3 {
        self.heading
    }

    /// In m/s and world space.
    pub fn velocity(&self) -> Vec3 {
        self.flight.velocity()
    }

    /// False once it is stuck in the level.
    pub fn is_flying(&self) -> bool {
        self.flight.is_flying()
    }

    /// Its flight over the ground that `fighter` stands on.
    pub(super) fn seen_by(&self, fighter: &Fighter) -> Projectile {
        let velocity: Vec3 = self.velocity() - fighter.ragdoll.ground_velocity();
        Projectile::new(u32::MAX, self.position, velocity, self.radius).with_gravity(self.gravity)
    }

    /// False for an arrow.
    pub fn is_grenade(&self) -> bool {
        matches!(self.form, Form::Grenade { .. })
    }
}

/// Burning ground.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Fire {
    /// On the ground, in world space.
    pub center: Vec3,
    /// In metres.
    pub radius: f32,
    /// Seconds for which it has burned.
    pub age: f32,
    /// Seconds for which it burns in all.
    pub life: f32,
    /// In each second.
    damage: f32,
    by: FighterId,
    anchor: Option<Anchor>,
}

#[derive(Clone, Debug, Default)]
pub struct Missiles {
    pub loosed: Vec<Missile>,
    pub fires: Vec<Fire>,
}

impl Missiles {
    /// Sends what a fighter holds on the arc that takes it to its target, from the end of this tick of `dt` seconds.
    pub fn launch(&mut self, by: &Fighter, gravity: Vec3, dt: f32) -> Option<Event> {
        let held = by.arms().hands.gear.iter().flatten();
        let (gear, speed, radius, longest, event) = held.into_iter().find_map(|gear| match gear.item.form {
            Form::Bow { arrow_speed, .. } => Some((gear, arrow_speed, ARROW_RADIUS, ARROW_FLIGHT, Event::Shot(by.id))),
            Form::Grenade { speed, .. } => Some((gear, speed, GRENADE_RADIUS, GRENADE_FLIGHT, Event::Threw(by.id))),
            _ => None,
        })?;
        let from: Vec3 = by.striker_transform(Limb::hand(gear.side)).translation;
        let way: Vec3 = (by.missile_target() - from).clamp_length_max(speed * longest * by.body().pace);
        let seconds: f32 = (way.length() / speed).max(0.02);
        let velocity: Vec3 = way / seconds - gravity * seconds / 2.0;
        let (ground_velocity, radius) = (by.ragdoll.ground_velocity(), radius * by.body().size);
        let position: Vec3 = from + ground_velocity * dt;
        self.loosed.push(Missile {
            flight: Projectile::new(u32::MAX, position, velocity + ground_velocity, radius).with_gravity(gravity),
            position,
            radius,
            gravity,
            ground_velocity,
            filter: Filter::heavier_than(by.body().mass),
            stuck: None,
            by: by.id,
            form: gear.item.form.clone(),
            heading: velocity.normalize_or(Vec3::Z),
            age: 0.0,
        });
        Some(event)
    }
}

/// Reports a blast to the rules, for every fighter whose chest it can see.
pub fn explode(blast: Explosion, fighters: &[Option<Fighter>], combat: &mut Combat, host: &dyn Host) -> Status {
    let chests = fighters.iter().flatten().map(|fighter| (fighter.id.in_rules(), fighter.chest()));
    let is_exposed = |&(_, chest): &(_, Vec3)| {
        let (way, distance) = (chest - blast.center).normalize_and_length();
        distance < blast.radius && host.cast_ray(blast.center, way, distance, Filter::LEVEL).is_none()
    };
    combat.explode(blast, chests.filter(is_exposed))
}

impl Fight {
    /// Flies every missile through this tick, burns whoever stands in a fire, and reports it all to the rules.
    pub(super) fn fly_missiles(&mut self, host: &dyn Host) {
        let mut loosed: Vec<Missile> = std::mem::take(&mut self.missiles.loosed);
        loosed.retain_mut(|missile| {
            missile.age += self.dt;
            let is_there: bool = missile.age < LIFE && (!missile.is_flying() || self.fly(missile, host));
            let stuck: Option<(Vec3, Vec3)> = missile.stuck.and_then(|anchor| anchor.after(host, self.dt));
            (missile.position, missile.heading) = stuck.unwrap_or((missile.position, missile.heading));
            is_there
        });
        self.missiles.loosed = loosed;
        self.missiles.fires.retain_mut(|fire| {
            fire.age += self.dt;
            fire.center = fire.anchor.and_then(|anchor| anchor.after(host, self.dt)).map_or(fire.center, |at| at.0);
            fire.age < fire.life
        });
        for fire in &self.missiles.fires {
            let heat = Source::Hazard { by: self.in_rules(Some(fire.by)), damage: fire.damage * self.dt };
            for fighter in
                self.fighters.iter().flatten().filter(|fighter| fighter.position().distance(fire.center) < fire.radius)
            {
                let shin: usize = fighter.body().ragdoll.body(BodyPart::Shin(Side::Left)).unwrap_or(0);
                let burn = |struck| Contact::new(heat, struck, Vec3::ZERO).at(0.0, fighter.position(), Vec3::Y);
                fighter
                    .struck(shin)
                    .map(|struck| self.combat.report(burn(struck).user_data(Touch::body(shin).to_bits())));
            }
        }
    }

    /// Returns whether the missile is still there.
    fn fly(&mut self, missile: &mut Missile, host: &dyn Host) -> bool {
        missile.heading = (missile.velocity() - missile.ground_velocity).normalize_or(missile.heading);
        self.find_near(missile.by, missile.position(), missile.velocity().length() * self.dt);
        self.scratch.sweeper.fill_scene(&self.fighters, &self.scratch.near, Incoming::Missile, self.dt);
        let level: HostLevel<'_> = HostLevel::new(host, missile.filter).with_velocity(missile.ground_velocity);
        let _ = missile.flight.step(&self.scratch.sweeper.scene, &level, &mut self.scratch.sweeper.hits);
        missile.position = missile.flight.position();
        let Some(&hit): Option<&Hit> = self.scratch.sweeper.hits.first() else { return true };
        let by = self.in_rules(Some(missile.by));
        // The world and the fighters are still where they were at the start of the tick.
        let rewind: Vec3 = missile.ground_velocity * -hit.time;
        match missile.form {
            Form::Grenade { blast_radius, damage, impulse, fire_seconds, .. } => {
                let center: Vec3 = hit.point + rewind + hit.normal * BLAST_OFFSET * blast_radius;
                let _ = explode(
                    Explosion::new(by, center, blast_radius, damage, impulse),
                    &self.fighters,
                    &mut self.combat,
                    host,
                );
                let ground = host.cast_ray(center, Vec3::NEG_Y, blast_radius, missile.filter);
                let (radius, damage) = (FIRE_RADIUS * blast_radius, FIRE_DAMAGE * damage);
                self.missiles.fires.extend(ground.map(|ground| Fire {
                    center: ground.point,
                    radius,
                    age: 0.0,
                    life: fire_seconds,
                    damage,
                    by: missile.by,
                    anchor: Anchor::new(host, ground.collider, ground.point, Vec3::Y),
                }));
                false
            }
            Form::Bow { arrow_mass, .. } => {
                let part = |index: usize, body: usize| Self::part(&self.fighters, index, body);
                let contact: Contact = contact(Source::Projectile { by, mass: arrow_mass }, Limb::LeftHand, &hit, part);
                let _ = self.combat.report(contact);
                if let sinew_traces::Struck::Level { id } = hit.struck {
                    missile.stuck = Anchor::new(host, ColliderId(id), missile.position + rewind, missile.heading);
                }
                contact.struck == sinew_combat::Struck::World
            }
            _ => false,
        }
    }
}
