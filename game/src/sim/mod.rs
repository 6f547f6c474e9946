//! The simulation: input goes in, state and events come out. It knows nothing of windows or drawing.
//!
//! `tick.rs` is where the crates meet.

mod battle;
mod bot;
mod crowd;
mod fighter;
mod intent;
mod kind;
pub(crate) mod level;
pub(crate) mod missiles;
pub(crate) mod mover;
mod random;
mod rollback;
mod rounds;
mod seen;
mod senses;
mod strips;
mod summary;
mod threads;
mod tick;

pub use intent::{Arms, Intent, Pace};
pub use rollback::{Match, RollbackCheck};
pub use rounds::Opponent;
pub use seen::Seen;
pub use summary::{Counts, Score, Summary};

pub(crate) use fighter::{body_part, contact};
#[cfg(test)]
pub(crate) use kind::MOVE_FILES;
pub(crate) use mover::NO_OBSTACLE;
pub(crate) use {fighter::Fighter, kind::Kind, level::Level, random::Random};

use crate::Error;
use bot::Bot;
use missiles::Missiles;
use rapier3d::prelude::{PhysicsWorld, QueryFilter, Ray};
use sinew_combat::{Combat, Event, Rules};
use sinew_rig::Transform;
use sinew_rig::glam::Vec3;
use sinew_traces::{Hits, Scene, Threat};
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

/// Fighters in a level. This is the whole state: a clone plays on to the same bits.
#[derive(Clone)]
pub struct Game {
    pub(crate) level: Arc<Level>,
    pub(crate) world: World,
    /// In a battle the ragdolls are here, and not in `world`.
    crowd: Option<crowd::Crowd>,
    pub(crate) combat: Combat,
    /// In the order of their ids. All have the same skeleton and ragdoll.
    pub(crate) fighters: Vec<Fighter>,
    pub(crate) missiles: Missiles,
    /// Whoever has no bot is a player.
    bots: Vec<Option<Bot>>,
    /// A duel goes on round after round.
    pub(crate) rounds: Option<rounds::Rounds>,
    /// The counts so far, and the scores of the rounds that have ended.
    pub(crate) summary: Summary,
    events: Vec<Event>,
    scratch: Scratch,
}

/// A rapier world that can be cloned.
pub(crate) struct World(PhysicsWorld);

impl World {
    /// The state of every rigid body.
    fn vectors(&self) -> impl Iterator<Item = Vec3> {
        self.rigid_bodies()
            .flat_map(|(_, body)| [body.translation(), body.rotation().xyz(), body.linvel(), body.angvel()])
    }
}

impl Clone for World {
    fn clone(&self) -> Self {
        Self(sinew_ragdoll::clone_world(self))
    }
}

impl std::ops::Deref for World {
    type Target = PhysicsWorld;

    fn deref(&self) -> &PhysicsWorld {
        &self.0
    }
}

impl std::ops::DerefMut for World {
    fn deref_mut(&mut self) -> &mut PhysicsWorld {
        &mut self.0
    }
}

/// Working memory. It never affects a result, so a clone starts with none.
#[derive(Default)]
struct Scratch {
    scene: Scene,
    hits: Hits,
    strips: strips::Strips,
    details: Vec<crowd::Detail>,
    intents: Vec<Intent>,
    threats: Vec<Option<Threat>>,
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Game {
    /// A level with nobody in it yet.
    pub(crate) fn new(level: Arc<Level>, rules: Rules) -> Result<Self, Error> {
        Ok(Self {
            world: World(level.world()),
            crowd: None,
            combat: Combat::new(rules)?,
            level,
            fighters: Vec::new(),
            missiles: Missiles::default(),
            bots: Vec::new(),
            rounds: None,
            summary: Summary::default(),
            events: Vec::new(),
            scratch: Scratch::default(),
        })
    }

    /// Adds a fighter, played by a bot with this seed or else by the next of the players, who must come first.
    pub(crate) fn add(&mut self, kind: &Arc<Kind>, team: u32, root: Transform, bot: Option<u64>) -> Result<(), Error> {
        let id = self.combat.add(&kind.rules, team)?;
        let mover = mover::Mover::spawn(&mut self.world, root, fighter::RADIUS);
        let world = self.crowd.as_mut().map_or(&mut self.world, |crowd| crowd.admit(self.fighters.len()));
        self.fighters.push(Fighter::spawn(kind, id, team, world, mover)?);
        self.bots.push(bot.map(Bot::new));
        self.summary.fighters.push(Score { name: kind.traits.name.clone(), ..Score::default() });
        Ok(())
    }

    /// What can be struck in this tick, once [`Game::trace`] has run.
    pub(crate) fn scene(&self) -> &Scene {
        &self.scratch.scene
    }

    /// What happened in the last tick, for effects and the HUD.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// A hash of the rules' state, every rigid body and missile, and every shown pose.
    pub fn state_hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        hasher.write_u64(self.combat.state_hash());
        let bodies = self.worlds().flat_map(World::vectors);
        let vectors = bodies.chain(self.fighters.iter().flat_map(Fighter::vectors)).chain(self.missile_places());
        vectors.flat_map(|vector| vector.to_array()).for_each(|number| hasher.write_u32(number.to_bits()));
        hasher.finish()
    }

    /// Counts the tick, and notes stretched joints and numbers that are not finite.
    fn check_health(&mut self) {
        let gap = self.fighters.iter().map(|fighter| fighter.joint_gap).fold(0.0, f32::max);
        self.summary.max_joint_gap_m = self.summary.max_joint_gap_m.max(gap);
        let finite = self.world.vectors().chain(self.missile_places()).all(Vec3::is_finite)
            && self.fighters.iter().all(|fighter| fighter.finite)
            && self.worlds().all(|world| world.quarantine().is_empty());
        self.summary.non_finite += u64::from(!finite);
        self.summary.ticks += 1;
    }

    fn worlds(&self) -> impl Iterator<Item = &World> {
        [&self.world].into_iter().chain(self.crowd.iter().flat_map(|crowd| &crowd.wards))
    }

    fn missile_places(&self) -> impl Iterator<Item = Vec3> {
        self.missiles.loosed.iter().map(|missile| missile.flight.position())
    }
}

/// The first point of the fixed level on the way from `from` to `from + way`.
pub(crate) fn ray(world: &PhysicsWorld, from: Vec3, way: Vec3) -> Option<Vec3> {
    world.cast_ray(&Ray::new(from, way), 1.0, true, QueryFilter::only_fixed()).map(|(_, share)| from + way * share)
}

impl std::fmt::Debug for Game {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Game").field("summary", &self.summary()).finish_non_exhaustive()
    }
}
