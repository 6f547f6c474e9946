//! Arrows and grenades in flight, and the fires that grenades leave.

use super::Fighter;
use crate::TICK;
use rapier3d::prelude::PhysicsWorld;
use sinew_combat::{BodyPart, Combat, Contact, Explosion, FighterId, Source, Struck};
use sinew_rig::glam::Vec3;
use sinew_traces::{Hits, Projectile, RapierLevel, Scene};

/// In m/s, and in kilograms. It is slow and heavy for an arrow, so that it can be seen, guarded against and felt.
const ARROW_SPEED: f32 = 26.0;
const ARROW_MASS: f32 = 0.35;
const GRENADE_SPEED: f32 = 9.0;
/// In metres, seconds, and damage a second.
pub(crate) const FIRE_RADIUS: f32 = 1.1;
pub(crate) const FIRE_LIFE: f32 = 4.0;
const FIRE_DAMAGE: f32 = 14.0;
/// Seconds for which an arrow is kept, in the air or where it stuck.
const ARROW_LIFE: f32 = 6.0;

#[derive(Clone, Debug)]
pub(crate) struct Missile {
    pub flight: Projectile,
    /// The way that it last flew.
    pub heading: Vec3,
    pub is_grenade: bool,
    pub by: FighterId,
    age: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fire {
    /// On the ground, in world space.
    pub centre: Vec3,
    pub age: f32,
    by: FighterId,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Missiles {
    pub loosed: Vec<Missile>,
    pub fires: Vec<Fire>,
}

impl Missiles {
    /// Sends an arrow or a grenade on the arc that takes it from `from` to `to`.
    pub fn launch(&mut self, by: FighterId, from: Vec3, to: Vec3, is_grenade: bool, gravity: Vec3) {
        let (speed, radius, longest) = if is_grenade { (GRENADE_SPEED, 0.06, 1.4) } else { (ARROW_SPEED, 0.012, 1.0) };
        let way = (to - from).clamp_length_max(speed * longest);
        let seconds = (way.length() / speed).max(0.02);
        let velocity = way / seconds - gravity * seconds / 2.0;
        let flight = Projectile::new(by.0, from, velocity, radius).with_gravity(gravity);
        self.loosed.push(Missile { flight, heading: velocity.normalize_or(Vec3::Z), is_grenade, by, age: 0.0 });
    }

    /// Flies every missile through this tick's scene, burns whoever stands in a fire, and reports it all to the rules.
    pub fn advance(
        &mut self,
        fighters: &[Fighter],
        combat: &mut Combat,
        scene: &Scene,
        world: &PhysicsWorld,
        hits: &mut Hits,
    ) {
        let Self { loosed, fires } = self;
        loosed.retain_mut(|missile| {
            missile.age += TICK;
            if !missile.flight.is_flying() {
                return missile.age < ARROW_LIFE;
            }
            missile.heading = missile.flight.velocity().normalize_or(missile.heading);
            missile.flight.step(scene, &RapierLevel::fixed(world), hits);
            let Some(hit) = hits.first() else { return missile.age < ARROW_LIFE };
            let by = Some(missile.by);
            if missile.is_grenade {
                let centre = hit.point + hit.normal * 0.1;
                let in_view = |(_, chest): &(FighterId, Vec3)| super::ray(world, centre, *chest - centre).is_none();
                let exposed = fighters.iter().map(|fighter| (fighter.id, fighter.chest())).filter(in_view);
                combat.explode(Explosion::new(by, centre, 3.0, 30.0, 300.0), exposed);
                fires.extend(super::ray(world, centre, Vec3::NEG_Y * 4.0).map(|centre| Fire {
                    centre,
                    age: 0.0,
                    by: missile.by,
                }));
                return false;
            }
            let contact = super::fighter::contact(Source::Projectile { by, mass: ARROW_MASS }, hit, &fighters[0].kind);
            combat.report(contact);
            contact.struck == Struck::World
        });
        fires.retain_mut(|fire| {
            fire.age += TICK;
            for fighter in fighters.iter().filter(|fighter| fighter.position().distance(fire.centre) < FIRE_RADIUS) {
                let heat = Source::Hazard { by: Some(fire.by), damage: FIRE_DAMAGE * TICK };
                combat.report(Contact::new(heat, Struck::Body(fighter.id, BodyPart::Leg), Vec3::ZERO).at(
                    0.0,
                    fighter.position(),
                    Vec3::Y,
                ));
            }
            fire.age < FIRE_LIFE
        });
    }
}
