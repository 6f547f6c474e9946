//! Things to throw, barrels that go off, and what physics finds that the rules must judge: impacts and hard landings.

use super::Arena;
use crate::TICK;
use crate::sim::Game;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};
use sinew_combat::{Explosion, Material, Rules};
use sinew_fighter::{Cause, Event, Fighter, FighterId, Harm};
use sinew_ragdoll::groups;
use sinew_rig::glam::Vec3;

/// Half the side of a box, or the radius of a ball or barrel, in metres.
pub(super) const SIZE: f32 = 0.27;
/// Half the height of a barrel, in metres.
pub(super) const BARREL: f32 = 0.38;
/// Seconds for which the thrower answers for a prop, and for which a barrel is gone.
const CREDIT: f32 = 2.5;
const BARREL_GONE: f32 = 20.0;
/// A change of velocity that sets off a thrown barrel, and a fall that hurts, in m/s.
const HARD: f32 = 4.5;
/// A barrel's blast: its radius in metres, and at its centre its damage and its impulse in N·s. Props get this fraction.
const BLAST_RADIUS: f32 = 4.5;
const BLAST_DAMAGE: f32 = 70.0;
const BLAST_IMPULSE: f32 = 650.0;
const BLAST_ON_PROPS: f32 = 0.15;
/// The kilograms that take part when a dummy hits the ground.
const LANDING_MASS: f32 = 25.0;

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
pub(super) enum Stuff {
    Wood,
    Metal,
    Stone,
    Barrel,
}

#[derive(Clone, Debug)]
pub(super) struct Prop {
    pub stuff: Stuff,
    pub body: RigidBodyHandle,
    home: Vec3,
    /// Who threw it, and for how many more seconds that counts.
    thrown: Option<(FighterId, f32)>,
    /// Its velocity before the last step.
    velocity: Vec3,
    /// Seconds until it can hurt again, so that one impact counts once.
    spent_for: f32,
    /// Seconds until a barrel is back.
    pub gone_for: f32,
}

impl Prop {
    pub fn spawn(world: &mut PhysicsWorld, stuff: Stuff, home: Vec3, rules: &Rules) -> Self {
        let (shape, mass) = match stuff {
            Stuff::Wood => (ColliderBuilder::cuboid(SIZE, SIZE, SIZE), rules.wood.mass),
            Stuff::Metal => (ColliderBuilder::cuboid(SIZE, 0.7 * SIZE, 0.7 * SIZE), rules.metal.mass),
            Stuff::Stone => (ColliderBuilder::ball(SIZE), rules.stone.mass),
            Stuff::Barrel => (ColliderBuilder::cylinder(BARREL, SIZE), rules.metal.mass),
        };
        let body = RigidBodyBuilder::dynamic().translation(home).angular_damping(1.5).soft_ccd_prediction(0.5);
        let (body, _) =
            world.insert(body, shape.mass(mass).friction(0.7).restitution(0.2).collision_groups(groups::PROP));
        Self { stuff, body, home, thrown: None, velocity: Vec3::ZERO, spent_for: 0.0, gone_for: 0.0 }
    }

    pub fn throw(&mut self, world: &mut PhysicsWorld, by: FighterId, velocity: Vec3) {
        world.bodies[self.body].set_linvel(velocity, true);
        world.bodies[self.body].set_angvel(Vec3::Y.cross(velocity) * 0.4, true);
        (self.thrown, self.velocity) = (Some((by, CREDIT)), velocity);
    }

    /// Takes it out of the air, so that it is nobody's throw.
    pub fn catch(&mut self) {
        self.thrown = None;
    }

    fn material(&self) -> Material {
        match self.stuff {
            Stuff::Wood => Material::Wood,
            Stuff::Stone => Material::Stone,
            Stuff::Metal | Stuff::Barrel => Material::Metal,
        }
    }

    /// The body of a dummy that it struck in the last step.
    fn struck(&self, game: &Game, fighter: &Fighter) -> Option<usize> {
        let felt = game.events().iter().find_map(|event| match *event {
            Event::Body(id, sinew_ragdoll::Event::Impact { body, other, .. })
                if id == fighter.id() && other == self.body =>
            {
                Some(body)
            }
            _ => None,
        });
        // A body that is down reports no impacts, so there it is the prop's sudden stop beside it that tells.
        let own = &game.world.bodies[self.body];
        let beside = || {
            fighter
                .ragdoll()
                .bodies()
                .iter()
                .position(|body| body.world_center().distance(own.translation()) < SIZE + 0.22)
        };
        felt.or_else(|| beside().filter(|_| own.linvel().distance(self.velocity) > 2.0))
    }

    fn go_home(&mut self, world: &mut PhysicsWorld) {
        let body = &mut world.bodies[self.body];
        body.set_enabled(true);
        body.set_translation(self.home + Vec3::Y * 2.5, true);
        body.set_linvel(Vec3::ZERO, true);
        self.thrown = None;
    }
}

impl Arena {
    /// Blows up each thrown barrel that has struck something, and brings back props that are gone.
    pub(super) fn set_off_barrels(&mut self) {
        let game = &mut self.game;
        for index in 0..self.props.len() {
            let prop = &mut self.props[index];
            let body = &game.world.bodies[prop.body];
            let (centre, jolt) =
                (body.translation(), body.linvel().distance(std::mem::replace(&mut prop.velocity, body.linvel())));
            prop.spent_for -= TICK;
            prop.thrown = prop.thrown.map(|(by, left)| (by, left - TICK)).filter(|thrown| thrown.1 > 0.0);
            if prop.gone_for > 0.0 {
                prop.gone_for -= TICK;
                if prop.gone_for <= 0.0 {
                    prop.go_home(&mut game.world);
                }
            } else if let (Stuff::Barrel, Some((by, _)), true) = (prop.stuff, prop.thrown, jolt > HARD) {
                game.world.bodies[prop.body].set_enabled(false);
                prop.gone_for = BARREL_GONE;
                let _ = game.fight.explode(&game.world, Some(by), centre, BLAST_RADIUS, BLAST_DAMAGE, BLAST_IMPULSE);
                let blast = Explosion::new(None, centre, BLAST_RADIUS, BLAST_DAMAGE, BLAST_IMPULSE);
                for other in self.props.iter_mut().filter(|other| other.gone_for <= 0.0) {
                    let body = &mut game.world.bodies[other.body];
                    let push = blast.impulse_at(body.translation()) * BLAST_ON_PROPS;
                    if push != Vec3::ZERO {
                        body.apply_impulse(push, true);
                        other.thrown = Some((by, CREDIT));
                    }
                }
            } else if centre.y < 0.0 {
                // It has gone over the wall.
                prop.go_home(&mut game.world);
            }
        }
    }

    /// Has the next tick judge props that struck a dummy in the last step, and dummies that hit the ground.
    pub(super) fn find_impacts(&mut self) {
        let game: &mut Game = &mut self.game;
        for (index, hands) in self.hands.iter_mut().enumerate() {
            let id: FighterId = game.fighter(index).id();
            for prop in self.props.iter_mut().filter(|prop| prop.spent_for <= 0.0 && prop.velocity.length() > HARD) {
                let by: Option<FighterId> = prop.thrown.map(|(by, _)| by).filter(|&by| by != id);
                if let Some(body) = by.and_then(|_| prop.struck(game, &game.fight[id])) {
                    let point: Vec3 = game.fight[id].ragdoll().bodies()[body].world_center();
                    let harm = Harm { cause: Cause::Thrown(prop.material()), by, body, point, velocity: prop.velocity };
                    let _ = game.fight.hurt(id, harm);
                    prop.spent_for = 0.5;
                }
            }
            let pelvis = game.fight[id].ragdoll().bodies()[0];
            let sinking: f32 = -pelvis.linear_velocity.y;
            let (landed_at, drop) = if sinking < 1.0 { std::mem::take(&mut hands.fall) } else { (0.0, 0.0) };
            // A step down is as fast for one tick.
            if landed_at > HARD + 1.0 && drop > 1.0 {
                let (point, velocity) = (pelvis.world_center(), Vec3::Y * landed_at);
                let _ =
                    game.fight.hurt(id, Harm { cause: Cause::Trap(LANDING_MASS), by: None, body: 0, point, velocity });
            }
            hands.fall = (hands.fall.0.max(sinking), hands.fall.1 + sinking.max(0.0) * TICK);
        }
    }
}
