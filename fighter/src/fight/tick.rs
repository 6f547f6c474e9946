//! One tick, phase by phase: where the crates are put together.

use super::Fight;
use super::job::{self, Job, Scratch};
use crate::fighter::Progress;
use crate::{Event, Refusal};
use sinew_ragdoll::World;
use sinew_ragdoll::host::Host;

/// The world's step may differ from the fight's by this fraction.
const STEP_TOLERANCE: f32 = 1e-3;

/// A pass over all fighters asks for the memory of the one this many places on.
const AHEAD: usize = 6;

/// The last phase that was run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Between,
    Decided,
    Struck,
    Driven,
}

impl Fight {
    /// The first half of a tick: moves, poses, sweeps and blows, and the pull on every body. Step the world after it.
    ///
    /// It runs [`decide`](Self::decide), [`strike`](Self::strike) and [`drive`](Self::drive), or those of them that are left.
    pub fn before_physics(&mut self, world: &mut dyn World) -> Result<(), Refusal> {
        if self.stage == Stage::Between {
            self.decide(world)?;
        }
        if self.stage == Stage::Decided {
            self.strike(world)?;
        }
        self.drive(world)
    }

    /// The second half, after the world's step: the poses to draw, falls and get-ups. Gives what happened in the tick.
    pub fn after_physics(&mut self, world: &dyn World) -> Result<&[Event], Refusal> {
        self.enter(Stage::Driven, Stage::Between)?;
        self.finish_jobs(Stage::Driven, world);
        for fighter in self.fighters.iter_mut().flatten() {
            fighter.settle(world, &mut self.combat, self.dt);
        }
        self.collect_events(world);
        self.ticks += 1;
        Ok(&self.events)
    }

    /// The first phase: turns intents into moves, and tells each fighter of the others.
    pub fn decide(&mut self, host: &dyn Host) -> Result<(), Refusal> {
        let step: f32 = host.time_step();
        if !(-STEP_TOLERANCE..=STEP_TOLERANCE).contains(&(step / self.dt - 1.0)) {
            return Err(Refusal::WrongStep(step));
        }
        self.enter(Stage::Between, Stage::Decided)?;
        self.events.clear();
        for index in 0..self.fighters.len() {
            self.at(index + AHEAD).inspect(|fighter| fighter.prefetch_core());
            let Some(fighter) = &mut self.fighters[index] else { continue };
            fighter.progress = Progress { to_animate: true, ..Progress::default() };
            fighter.catch_up_with_support(host);
            fighter.update_loadout(&mut self.combat, self.dt);
        }
        self.find_opponents();
        for index in 0..self.fighters.len() {
            let press = self.at(index).and_then(|fighter| fighter.action(self.target_of(fighter)));
            let Some(fighter) = &mut self.fighters[index] else { continue };
            let _ = self.combat.set_input(fighter.id.in_rules(), fighter.input(press));
        }
        let _ = self.combat.advance(self.dt);
        for fighter in self.fighters.iter_mut().flatten() {
            fighter.rules.clone_from(&self.combat[fighter.id.in_rules()]);
            fighter.weigh_animation(self.dt);
        }
        self.update_senses();
        Ok(())
    }

    /// The work that can be spread over your threads, in jobs of up to `size` fighters: after [`decide`](Self::decide) it
    /// is moving and posing them, after [`strike`](Self::strike) it is their ragdolls' behaviour, and after the world's step
    /// it is reading their bodies.
    pub fn jobs(&mut self, size: usize) -> impl ExactSizeIterator<Item = Job<'_>> + Send {
        let (size, mover, dt, stage) = (size.max(1), &*self.mover, self.dt, self.stage);
        let count: usize = self.fighters.len().div_ceil(size).max(self.scratch.jobs.len());
        self.scratch.jobs.resize_with(count, Scratch::default);
        self.fighters.chunks_mut(size).zip(&mut self.scratch.jobs).map(move |(fighters, scratch)| Job {
            fighters,
            scratch,
            mover,
            dt,
            stage,
        })
    }

    /// Bends a fighter's pose with IK of your own, between [`decide`](Self::decide) and [`strike`](Self::strike).
    ///
    /// `adjust` gets the [animated pose](crate::Fighter::animated_pose) and its root in world space. It is not called for a
    /// fighter of [low detail](crate::Detail::Low) in a tick that does not pose it.
    pub fn adjust_pose(
        &mut self,
        id: crate::FighterId,
        host: &dyn Host,
        adjust: impl FnOnce(&mut sinew_rig::Pose, sinew_rig::Transform),
    ) -> Result<(), Refusal> {
        self.enter(Stage::Decided, Stage::Decided)?;
        self.get(id).ok_or(Refusal::StaleId(id))?;
        let alone = &mut self.fighters[id.index()..=id.index()];
        job::animate(alone, &[], host, &*self.mover, self.dt, &mut self.scratch.own, &mut |_| ());
        if let [Some(fighter)] = alone {
            fighter.adjust_pose(adjust);
        }
        Ok(())
    }

    /// The second phase: poses every fighter, sweeps each strike and missile, and turns what they touched into blows.
    pub fn strike(&mut self, world: &dyn World) -> Result<(), Refusal> {
        self.enter(Stage::Decided, Stage::Struck)?;
        self.finish_jobs(Stage::Decided, world);
        self.sweep_strikes(world);
        self.fly_missiles(world);
        self.combat.resolve();
        self.collect_events(world);
        self.fighters
            .iter_mut()
            .flatten()
            .for_each(|fighter| fighter.progress.to_prepare = !fighter.progress.is_skipped);
        Ok(())
    }

    /// The third phase: has every fighter's bodies pulled toward its pose in the world's next step.
    pub fn drive(&mut self, world: &mut dyn World) -> Result<(), Refusal> {
        self.enter(Stage::Struck, Stage::Driven)?;
        self.finish_jobs(Stage::Struck, world);
        let lost =
            self.fighters.iter_mut().flatten().filter_map(|fighter| (!fighter.drive(world)).then_some(fighter.id));
        lost.last().map_or(Ok(()), |id| Err(Refusal::BodiesRemoved(id)))
    }

    fn enter(&mut self, from: Stage, to: Stage) -> Result<(), Refusal> {
        if self.stage != from {
            return Err(Refusal::OutOfOrder);
        }
        self.stage = to;
        Ok(())
    }

    fn finish_jobs(&mut self, stage: Stage, world: &dyn World) {
        Job { fighters: &mut self.fighters, scratch: &mut self.scratch.own, mover: &*self.mover, dt: self.dt, stage }
            .run(world);
    }
}
