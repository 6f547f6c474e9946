//! Fighters in a level: the physics world, the fight, the bots, and one tick of them all.

use super::tally::Tally;
use super::{BackEnd, FighterType, Level, Physics, Summary};
use crate::Error;
use rapier3d::prelude::PhysicsWorld;
use rayon::prelude::*;
use sinew_fighter::host::Host;
use sinew_fighter::{Bot, Event, Fight, Fighter, FighterId, Intent, Kind, Limb, Rules, Transform, Work};
use sinew_rig::glam::Vec3;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

/// Fewer fighters than this are not worth waking a thread for.
const BATCH: usize = 16;
const JOBS_FOR_A_THREAD: usize = 12;
const SWEEP_JOBS_FOR_A_THREAD: usize = 4;
const IN_ORDER: &str = "the phases run in order, on a world with the fight's time step and all of its bodies";

/// What the game knows of a fighter beside what the fight does.
#[derive(Clone, Debug)]
pub struct Member {
    pub id: FighterId,
    pub name: String,
    /// Linear RGB.
    #[cfg_attr(not(feature = "render"), expect(dead_code, reason = "only drawing reads it"))]
    pub color: [f32; 3],
    /// Whoever has none is a player.
    bot: Option<Bot>,
    intent: Intent,
}

/// Fighters in a level. This is the whole state: a clone plays on to the same bits.
#[derive(Clone)]
pub struct Game {
    pub(crate) level: Arc<Level>,
    pub(crate) world: Physics,
    pub(crate) fight: Fight,
    /// In the order of their ids' indices.
    pub(crate) members: Vec<Member>,
    pub(crate) tally: Tally,
}

impl Game {
    /// A level with nobody in it yet, in ticks of `dt` seconds.
    pub(crate) fn new(level: Arc<Level>, rules: Rules, dt: f32, back_end: BackEnd) -> Result<Self, Error> {
        let fight: Fight = Fight::with_rules(dt, rules)?;
        Ok(Self {
            world: Physics::new(level.world(dt), back_end),
            level,
            fight,
            members: Vec::new(),
            tally: Tally::default(),
        })
    }

    /// Adds a fighter, played by a bot with the seed `bot` or else by the next of the players, who must come first.
    pub(crate) fn add(
        &mut self,
        kind: &Kind,
        own: &FighterType,
        team: u32,
        root: Transform,
        bot: Option<u64>,
    ) -> Result<FighterId, Error> {
        let id: FighterId = self.fight.spawn(kind, &mut self.world, root, team)?;
        let bot = bot.map(|seed| Bot::new(seed).with_habits(own.habits).with_home(Vec3::ZERO, self.level.open_radius));
        self.members.push(Member { id, name: own.name.clone(), color: own.color, bot, intent: Intent::default() });
        self.tally.add(kind);
        Ok(id)
    }

    /// Plays one tick, with an intent for each player in order. A player without one stands still.
    pub fn tick(&mut self, players: &[Intent]) {
        self.decide(players);
        self.strike();
        self.step_bodies();
        self.step_level();
        self.finish();
    }

    /// The first step of a tick: takes every fighter's intent, and poses them all.
    pub fn decide(&mut self, players: &[Intent]) {
        self.think(players);
        self.fight.decide(&self.world).expect(IN_ORDER);
        self.run_jobs();
    }

    fn think(&mut self, players: &[Intent]) {
        let (fight, world) = (&self.fight, &self.world);
        self.members.par_iter_mut().enumerate().with_min_len(2 * BATCH).for_each(|(index, member)| {
            let pressed: Intent = players.get(index).copied().unwrap_or_default();
            member.intent = member.bot.as_mut().map_or(pressed, |bot| bot.think(fight, member.id, world));
        });
        for Member { id, intent, .. } in &self.members {
            if self.fight.set_intent(*id, *intent).is_err() {
                self.fight.set_intent(*id, Intent::default()).expect("a member is in the fight");
            }
        }
    }

    /// The second: sweeps and blows.
    pub fn strike(&mut self) {
        if let Some(threads) = self.threads() {
            let world: &Physics = &self.world;
            self.fight.sweep_jobs(world, SWEEP_JOBS_FOR_A_THREAD * threads).par_bridge().for_each(|job| job.run(world));
        }
        self.fight.strike(&self.world).expect(IN_ORDER);
    }

    /// The third: the pull on every body, and the solver's step.
    pub fn step_bodies(&mut self) {
        self.run_jobs();
        self.fight.drive(&mut self.world).expect(IN_ORDER);
        self.world.step_solver();
    }

    /// The fourth: rapier's step.
    pub fn step_level(&mut self) {
        PhysicsWorld::step(&mut self.world);
    }

    /// The last: reads the bodies, and counts what happened.
    pub fn finish(&mut self) {
        self.run_jobs();
        self.fight.after_physics(&self.world).expect(IN_ORDER);
        self.count();
    }

    /// Plays one tick with its jobs on this thread, and calls `done` with the name of each stretch of work as it ends.
    pub fn tick_profiled(&mut self, done: &mut dyn FnMut(&'static str)) {
        self.think(&[]);
        done("bots");
        self.fight.decide(&self.world).expect(IN_ORDER);
        done("rules_and_senses");
        self.profile_jobs(done);
        self.strike();
        done("sweeps");
        self.profile_jobs(done);
        self.fight.drive(&mut self.world).expect(IN_ORDER);
        done("drive");
        self.world.step();
        done("physics_step");
        self.profile_jobs(done);
        self.fight.after_physics(&self.world).expect(IN_ORDER);
        self.count();
        done("events");
    }

    fn profile_jobs(&mut self, done: &mut dyn FnMut(&'static str)) {
        let name = |work: Work| match work {
            Work::Graph => "graph",
            Work::Mover => "mover",
            Work::Feet => "feet",
            Work::Arms => "arms",
            Work::Sweeps => "sweeps",
            Work::Behavior => "behavior",
            Work::Bodies => "read_bodies",
            _ => "shown_pose",
        };
        self.fight.jobs(usize::MAX).for_each(|job| job.run_profiled(&self.world, &mut |work| done(name(work))));
    }

    fn count(&mut self) {
        self.tally.note(&self.fight);
        let health = |member: &Member| health(&self.fight[member.id]);
        let all = self.members.par_iter().with_min_len(2 * BATCH).map(health);
        let (gap, is_finite) = all.reduce(|| (0.0, true), |a, b| (a.0.max(b.0), a.1 && b.1));
        self.tally.note_health(gap, is_finite && self.world.quarantine().is_empty());
    }

    /// How many threads rayon has, if it has several and the fighters are enough to share.
    fn threads(&self) -> Option<usize> {
        Some(rayon::current_num_threads()).filter(|&threads| threads > 1 && self.members.len() > 2 * BATCH)
    }

    /// Spreads a crowd over rayon's threads. The state is the same on any number of them.
    fn run_jobs(&mut self) {
        // Each job has working memory of its own, so there are no more than it takes to keep the threads busy.
        let share = |threads: usize| self.members.len().div_ceil(JOBS_FOR_A_THREAD * threads).max(BATCH);
        let size: usize = self.threads().map_or(usize::MAX, share);
        let (jobs, world) = (self.fight.jobs(size), &self.world);
        match jobs.len() {
            0..=1 => jobs.for_each(|job| job.run(world)),
            _ => jobs.par_bridge().for_each(|job| job.run(world)),
        }
    }

    /// The fighters, the rules and the missiles.
    pub fn fight(&self) -> &Fight {
        &self.fight
    }

    /// The fighter who was added as this one, counting from 0.
    pub fn fighter(&self, index: usize) -> &Fighter {
        &self.fight[self.members[index].id]
    }

    /// What happened in the last tick.
    pub fn events(&self) -> &[Event] {
        self.fight.events()
    }

    /// The first point of the level on the way from `from` to `from + way`.
    pub(crate) fn ray(&self, from: Vec3, way: Vec3) -> Option<Vec3> {
        let (direction, range) = way.normalize_and_length();
        Host::cast_ray(&self.world, from, direction, range, Level::OBSTACLES).map(|hit| hit.point)
    }

    /// A hash of the fight and of every rigid body.
    pub fn state_hash(&self) -> u64 {
        let mut hasher: DefaultHasher = DefaultHasher::new();
        hasher.write_u64(self.fight.state_hash());
        for (_, body) in self.world.rigid_bodies() {
            let vectors: [Vec3; 4] = [body.translation(), body.rotation().xyz(), body.linvel(), body.angvel()];
            vectors.iter().flat_map(Vec3::to_array).for_each(|number| hasher.write_u32(number.to_bits()));
        }
        hasher.finish()
    }

    /// All that has happened so far.
    pub fn summary(&self) -> Summary {
        let names = self.members.iter().map(|member| member.name.as_str());
        Summary { state_hash: format!("{:016x}", self.state_hash()), ..self.tally.summary(&self.fight, names) }
    }
}

/// The widest gap in a fighter's joints in metres, and whether the ends of its limbs and its bodies are finite.
fn health(fighter: &Fighter) -> (f32, bool) {
    let is_finite: bool = Limb::ALL.into_iter().all(|limb| fighter.tip(limb).is_finite());
    if fighter.ragdoll().is_dormant() {
        return (0.0, is_finite);
    }
    let bodies =
        fighter.ragdoll().bodies().iter().all(|body| body.placement.is_valid() && body.linear_velocity.is_finite());
    (fighter.ragdoll().joint_gap(), is_finite && bodies)
}

impl std::fmt::Debug for Game {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Game").field("summary", &self.summary()).finish_non_exhaustive()
    }
}
