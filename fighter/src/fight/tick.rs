//! One tick, phase by phase: where the crates are put together.

use super::Fight;
use super::job::{self, Job, Scratch, Shared, Task};
use crate::fighter::Progress;
use crate::{Event, Refusal};
use sinew_ragdoll::World;
use sinew_ragdoll::host::Host;

/// The world's step may differ from the fight's by this fraction.
const STEP_TOLERANCE: f32 = 1e-3;

/// A pass over all fighters asks for the memory of the one this many places on.
pub const AHEAD: usize = 6;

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
        let dt: f32 = self.dt;
        self.collect_events(world, |fighter, combat| fighter.settle(world, combat, dt));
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
            self.crowd.note(fighter);
        }
        self.update_senses();
        Ok(())
    }

    /// The work that can be spread over your threads, in jobs of up to `size` fighters: after [`decide`](Self::decide) it
    /// is moving and posing them, after [`strike`](Self::strike) it is their ragdolls' behaviour, and after the world's step
    /// it is reading their bodies.
    pub fn jobs(&mut self, size: usize) -> impl ExactSizeIterator<Item = Job<'_>> + Send {
        let (size, stage) = (size.max(1), self.stage);
        let shared = Shared { crowd: &self.crowd, mover: &*self.mover, dt: self.dt };
        let count: usize = self.fighters.len().div_ceil(size).max(self.scratch.jobs.len());
        self.scratch.jobs.resize_with(count, Scratch::default);
        let shares = self.fighters.chunks_mut(size).zip(&mut self.scratch.jobs);
        shares.map(move |(fighters, scratch)| Job(Task::Fighters { fighters, scratch, shared, stage }))
    }

    /// The sweeps of this tick's strikes, in up to `count` jobs. Call it just before [`strike`](Self::strike), once the
    /// [`jobs`](Self::jobs) have posed the fighters. At any other point in a tick there are none.
    pub fn sweep_jobs<'a>(
        &'a mut self,
        host: &dyn Host,
        count: usize,
    ) -> impl ExactSizeIterator<Item = Job<'a>> + Send + use<'a> {
        if self.stage == Stage::Decided {
            self.gather_strikes(host);
        }
        let (strikes, sweepers) = (self.scratch.strikes.gathered(), &mut self.scratch.sweepers);
        let (size, fighters, dt) = (strikes.len().div_ceil(count.max(1)).max(1), &self.fighters[..], self.dt);
        sweepers.resize_with(strikes.len().div_ceil(size).max(sweepers.len()), Default::default);
        let shares = strikes.chunks_mut(size).zip(sweepers);
        shares.map(move |(strikes, sweeper)| Job(Task::Sweeps { strikes, sweeper, fighters, dt }))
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
        self.fighter_mut(id)?;
        let shared = Shared { crowd: &self.crowd, mover: &*self.mover, dt: self.dt };
        let alone = &mut self.fighters[id.index()..=id.index()];
        job::animate(alone, &[], host, shared, &mut self.scratch.sweeper.scratch, &mut |_| ());
        if let [Some(fighter)] = alone {
            fighter.adjust_pose(adjust);
        }
        Ok(())
    }

    /// The second phase: poses every fighter, sweeps each strike and missile, and turns what they touched into blows.
    pub fn strike(&mut self, world: &dyn World) -> Result<(), Refusal> {
        self.enter(Stage::Decided, Stage::Struck)?;
        self.report_strikes(world);
        self.fly_missiles(world);
        self.combat.resolve();
        self.collect_events(world, |fighter, _| fighter.progress.to_prepare = !fighter.progress.is_skipped);
        Ok(())
    }

    /// The third phase: has every fighter's bodies pulled toward its pose in the world's next step.
    pub fn drive(&mut self, world: &mut dyn World) -> Result<(), Refusal> {
        self.enter(Stage::Struck, Stage::Driven)?;
        self.finish_jobs(Stage::Struck, world);
        let mut result: Result<(), Refusal> = Ok(());
        for index in 0..self.fighters.len() {
            self.at(index + AHEAD).inspect(|fighter| fighter.prefetch_to_drive());
            if let Some(fighter) = &mut self.fighters[index]
                && !fighter.drive(world)
            {
                result = Err(Refusal::BodiesRemoved(fighter.id));
            }
        }
        result
    }

    fn enter(&mut self, from: Stage, to: Stage) -> Result<(), Refusal> {
        if self.stage != from {
            return Err(Refusal::OutOfOrder);
        }
        self.stage = to;
        Ok(())
    }

    fn finish_jobs(&mut self, stage: Stage, world: &dyn World) {
        let shared = Shared { crowd: &self.crowd, mover: &*self.mover, dt: self.dt };
        let (fighters, scratch) = (&mut self.fighters[..], &mut self.scratch.sweeper.scratch);
        Job(Task::Fighters { fighters, scratch, shared, stage }).run(world);
    }

    pub(super) fn finish_posing(&mut self, host: &dyn Host) {
        let shared = Shared { crowd: &self.crowd, mover: &*self.mover, dt: self.dt };
        let scratch: &mut Scratch = &mut self.scratch.sweeper.scratch;
        job::in_batches(&mut self.fighters, |batch, next| {
            job::animate(batch, next, host, shared, scratch, &mut |_| ())
        });
    }
}
