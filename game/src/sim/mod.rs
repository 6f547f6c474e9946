//! The simulation: input goes in, state and events come out. It knows nothing of windows or drawing.
//!
//! [`Game::tick`] is where the crates meet.

mod bot;
mod fighter;
mod intent;
mod kind;
mod level;
mod mover;
mod random;
mod rollback;
mod rounds;
mod summary;

pub use intent::{Intent, Pace};
pub use rollback::RollbackCheck;
pub use summary::{Counts, Score, Summary};

pub(crate) use {fighter::Fighter, level::Level, random::Random};

use crate::{Character, Error, TICK};
use bot::{Bot, Sight};
use fighter::{Foe, Scratch};
use kind::Kind;
use rapier3d::prelude::PhysicsWorld;
use sinew_combat::{Blow, Combat, Event, Outcome, Phase, Source, Target};
use sinew_rig::glam::Vec3;
use sinew_traces::{Hits, Scene};
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

/// A duel, round after round. This is the whole state: a clone plays on to the same bits.
pub struct Game {
    pub(crate) level: Arc<Level>,
    pub(crate) world: PhysicsWorld,
    pub(crate) combat: Combat,
    pub(crate) fighters: Vec<Fighter>,
    /// Whoever has no bot is a player.
    bots: Vec<Option<Bot>>,
    /// Seconds since the round was decided.
    pub(crate) over_for: f32,
    /// The counts so far, and the scores of the rounds that have ended.
    summary: Summary,
    events: Vec<Event>,
    scratch: (Scratch, Scene, Hits),
}

impl Game {
    /// A duel between two copies of `character`. The first `players` take [`Intent`]s; bots play the rest.
    pub fn duel(character: Arc<Character>, players: usize, seed: u64) -> Result<Self, Error> {
        let level = Arc::new(Level::parse(include_str!("../../data/courtyard.ron"))?);
        let kind = Arc::new(Kind::new(character)?);
        let mut world = level.world();
        let (combat, fighters) = rounds::line_up(&kind, &level, &mut world)?;
        let mut random = Random(seed);
        let bots =
            (0..fighters.len()).map(|index| Some(Bot::new(random.bits())).filter(|_| index >= players)).collect();
        let names = ["Yellow", "Blue"].map(|name| Score { name: name.into(), ..Score::default() });
        let summary = Summary { fighters: names.into(), ..Summary::default() };
        let scratch = (Scratch::new(&kind), Scene::default(), Hits::new());
        Ok(Self { level, world, combat, fighters, bots, over_for: 0.0, summary, events: Vec::new(), scratch })
    }

    /// Plays 1/60 s, with an intent for each player in order. A player without one stands still.
    pub fn tick(&mut self, players: &[Intent]) {
        // 1. The rules turn input into moves. They own each move's clock and windows.
        for i in 0..self.fighters.len() {
            let intent = self.intent(i, players);
            self.fighters[i].intent = intent;
            self.combat.set_input(self.fighters[i].id, sinew_combat::Input::new(intent.press, intent.guard));
        }
        self.combat.advance(TICK);
        // 2. The graph gives the pose and root motion; the character controller moves the root.
        for i in 0..self.fighters.len() {
            let (foe, fighter) = (self.foe(i), &mut self.fighters[i]);
            fighter.animate(&self.combat[fighter.id], foe, &self.world, &mut self.scratch.0);
        }
        // 3. IK plants the feet, aims the head and places the guard.
        for i in 0..self.fighters.len() {
            let (foe, threat) = (self.foe(i), self.threat(i));
            self.fighters[i].adjust(foe, threat, &self.world);
        }
        // 4. Traces sweep each blade over the tick.
        let (scratch, scene, hits) = &mut self.scratch;
        scene.begin(TICK);
        self.fighters.iter_mut().for_each(|fighter| fighter.offer(scene, scratch));
        self.fighters.iter_mut().for_each(|fighter| fighter.sweep(&mut self.combat, scene, &self.world, hits));
        // 5. The rules turn contacts into outcomes. A stopped blow is posed at its contact.
        self.combat.resolve();
        self.events.clear();
        while let Some(event) = self.combat.poll_event() {
            self.summary.events.note(&event);
            if let Event::Blow(blow) = &event {
                self.land(blow);
            }
            self.events.push(event);
        }
        // 6. Motors pull the bodies toward the pose, rapier steps, and each ragdoll gives the pose to show.
        self.fighters.iter_mut().for_each(|fighter| fighter.drive(&mut self.world));
        self.world.step();
        self.fighters
            .iter_mut()
            .for_each(|fighter| fighter.settle(&self.world, &mut self.combat, &mut self.summary.events));
        self.end_tick();
    }

    /// What happened in the last tick, for effects and the HUD.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// A hash of the rules' state, every rigid body and every shown pose.
    pub fn state_hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        hasher.write_u64(self.combat.state_hash());
        self.numbers().for_each(|number| hasher.write_u32(number.to_bits()));
        hasher.finish()
    }

    /// The nearest living opponent.
    pub(crate) fn foe(&self, of: usize) -> Option<Foe> {
        let here = self.fighters[of].position();
        let others = self.fighters.iter().enumerate().filter(|&(index, _)| index != of);
        let (index, foe) =
            others.min_by(|a, b| a.1.position().distance(here).total_cmp(&b.1.position().distance(here)))?;
        let head = foe.position() + Vec3::Y * if foe.ragdoll.state().is_down() { 0.2 } else { foe.kind.heights[1] };
        Some(Foe { index, position: foe.position(), head })
    }

    fn intent(&mut self, index: usize, players: &[Intent]) -> Intent {
        let (foe, fighter) = (self.foe(index), &self.fighters[index]);
        let (Some(bot), Some(foe)) = (&mut self.bots[index], foe) else {
            return players.get(index).copied().unwrap_or_default();
        };
        bot.think(&Sight {
            own: &self.combat[fighter.id],
            foe: &self.combat[self.fighters[foe.index].id],
            to_foe: (foe.position - fighter.position()).with_y(0.0),
            range: fighter.kind.range(),
            to_open: -fighter.position().with_y(0.0) * (fighter.position().length() - 4.0).max(0.0) * 0.1,
            blocked: fighter.mover.blocked,
        })
    }

    /// The blow that a guarding fighter sees coming.
    fn threat(&self, index: usize) -> Option<sinew_traces::Threat> {
        let defender = Some(&self.fighters[index]).filter(|fighter| self.combat[fighter.id].phase() == Phase::Guard)?;
        let attacker = &self.fighters[self.foe(index)?.index];
        attacker.threat_to(&self.combat[attacker.id], defender)
    }

    /// Hands a blow's result to both bodies.
    fn land(&mut self, blow: &Blow) {
        let (time, target) = (blow.contact.time, blow.contact.target);
        let defender = target.fighter().map(|id| id.index());
        if let (Source::Weapon(attacker, _), Some(_)) = (blow.contact.source, blow.stopped_at) {
            // In a clash both blades stop where they met; otherwise the blade goes with what stopped it.
            let moves_on = defender.filter(|_| blow.outcome != Outcome::Clash && target != Target::World);
            let carry = moves_on.map_or_else(Default::default, |index| self.fighters[index].carry_from(target, time));
            self.fighters[attacker.index()].stop_blade(time, carry, &mut self.scratch.0);
        }
        if let Some(index) = defender {
            self.fighters[index].feel(blow);
        }
    }

    fn end_tick(&mut self) {
        let gap = self.fighters.iter().map(|fighter| fighter.ragdoll.joint_gap()).fold(0.0, f32::max);
        self.summary.max_joint_gap_m = self.summary.max_joint_gap_m.max(gap);
        self.summary.non_finite +=
            u64::from(!self.numbers().all(f32::is_finite) || !self.world.quarantine().is_empty());
        self.summary.ticks += 1;
        self.over_for += if self.combat.result().is_some() { TICK } else { 0.0 };
        if self.over_for >= rounds::PAUSE {
            self.next_round();
        }
    }

    /// Every number of the rigid bodies and the shown poses.
    fn numbers(&self) -> impl Iterator<Item = f32> + '_ {
        let bodies = self
            .world
            .rigid_bodies()
            .flat_map(|(_, body)| [body.translation(), body.rotation().xyz(), body.linvel(), body.angvel()]);
        let joints = self.fighters.iter().flat_map(|fighter| fighter.ragdoll.pose().iter().chain([fighter.mover.root]));
        bodies
            .chain(joints.flat_map(|joint| [joint.translation, joint.rotation.xyz()]))
            .flat_map(|vector| vector.to_array())
    }
}

impl Clone for Game {
    fn clone(&self) -> Self {
        Self {
            level: self.level.clone(),
            world: sinew_ragdoll::clone_world(&self.world),
            combat: self.combat.clone(),
            fighters: self.fighters.clone(),
            bots: self.bots.clone(),
            over_for: self.over_for,
            summary: self.summary.clone(),
            events: self.events.clone(),
            scratch: (Scratch::new(&self.fighters[0].kind), Scene::default(), Hits::new()),
        }
    }
}

impl std::fmt::Debug for Game {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Game").field("summary", &self.summary()).finish_non_exhaustive()
    }
}
