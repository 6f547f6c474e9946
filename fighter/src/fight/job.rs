//! The work of a tick that can be spread over threads.

use super::crowd::Crowd;
use super::strikes::{Strike, Sweeper};
use super::tick::Stage;
use crate::fighter::{Curves, Surroundings};
use crate::{Fighter, Mover};
use sinew_ragdoll::World;
use sinew_ragdoll::host::Host;
use sinew_rig::Pose;

/// This many fighters go through each kind of work together, which keeps its code and their data in the cache.
const BATCH: usize = 8;

/// A kind of work in a [`Job`], for a profiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Work {
    /// Aiming, steering, and the animation graph with its pose.
    Graph,
    /// Finding who is in the way, and the [`Mover`] with its casts.
    Mover,
    /// The bend of the trunk, ground queries and the IK of the legs.
    Feet,
    /// The gaze, the guard, the hold of the hands, and the shapes on the pose.
    Arms,
    /// Where those near a strike are about to be, and the sweeps of strikes.
    Sweeps,
    /// The ragdoll's senses, balance and targets.
    Behavior,
    /// Reading the ragdoll after the world's step.
    Bodies,
    /// The pose to draw, and its hurt shapes.
    Show,
}

/// Working memory. It never affects a result.
#[derive(Debug)]
pub struct Scratch {
    pub graph: sinew_anim_graph::Scratch,
    surroundings: [Surroundings; BATCH],
    pub pose: Pose,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { graph: Default::default(), surroundings: Default::default(), pose: Pose::identity(0) }
    }
}

/// Work on some fighters that changes no others, and only reads the world. Run it on any thread.
///
/// The result is the same however the jobs are cut and ordered. The next phase does the work of any that is not run.
#[derive(Debug)]
pub struct Job<'a>(pub(super) Task<'a>);

#[derive(Debug)]
pub(super) enum Task<'a> {
    /// The work that follows the phase `stage`.
    Fighters {
        fighters: &'a mut [Option<Fighter>],
        scratch: &'a mut Scratch,
        shared: Shared<'a>,
        stage: Stage,
    },
    Sweeps {
        strikes: &'a mut [Strike],
        sweeper: &'a mut Sweeper,
        fighters: &'a [Option<Fighter>],
        dt: f32,
    },
}

/// What moving a fighter reads of its fight.
#[derive(Clone, Copy, Debug)]
pub struct Shared<'a> {
    pub crowd: &'a Crowd,
    pub mover: &'a dyn Mover,
    pub dt: f32,
}

impl Job<'_> {
    /// Does the work.
    pub fn run(self, world: &dyn World) {
        self.run_profiled(world, &mut |_| ());
    }

    /// Does the work, and calls `done` each time that it has done one kind of it for a few fighters.
    pub fn run_profiled(self, world: &dyn World, done: &mut dyn FnMut(Work)) {
        match self.0 {
            Task::Fighters { fighters, scratch, shared, stage } => in_batches(fighters, |batch, next| match stage {
                Stage::Decided => animate(batch, next, world, shared, scratch, done),
                Stage::Struck => prepare(batch, next, world, done),
                Stage::Driven | Stage::Between => show(batch, next, world, done),
            }),
            Task::Sweeps { strikes, sweeper, fighters, dt } => {
                sweeper.sweep(strikes, fighters, world, dt);
                done(Work::Sweeps);
            }
        }
    }
}

/// Calls `work` with each batch, and with the one after it.
pub fn in_batches(mut rest: &mut [Option<Fighter>], mut work: impl FnMut(&mut [Option<Fighter>], &[Option<Fighter>])) {
    while !rest.is_empty() {
        let batch: &mut [Option<Fighter>];
        (batch, rest) = rest.split_at_mut(BATCH.min(rest.len()));
        work(batch, &rest[..BATCH.min(rest.len())]);
    }
}

/// The fighter at this place in the `next` batch, whose memory is asked for a share at a time while this one is worked on.
#[inline(always)]
fn ahead(next: &[Option<Fighter>], place: usize) -> Option<&Fighter> {
    next.get(place)?.as_ref()
}

/// Moves and poses those of a batch that have not been yet.
pub fn animate(
    batch: &mut [Option<Fighter>],
    next: &[Option<Fighter>],
    host: &dyn Host,
    Shared { crowd, mover, dt }: Shared<'_>,
    scratch: &mut Scratch,
    done: &mut dyn FnMut(Work),
) {
    if !batch.iter().flatten().any(|fighter| fighter.progress.to_animate) {
        return;
    }
    let prefetch = |place: usize, share: usize| _ = ahead(next, place).inspect(|own| own.prefetch_to_animate(share));
    let mut posed: [Option<(&mut Fighter, Curves, &mut Surroundings)>; BATCH] = Default::default();
    for (place, (fighter, around)) in batch.iter_mut().zip(&mut scratch.surroundings).enumerate() {
        prefetch(place, 0);
        if let Some(fighter) = fighter
            && std::mem::take(&mut fighter.progress.to_animate)
        {
            posed[place] = fighter.play(dt, &mut scratch.graph).map(|curves| (fighter, curves, around));
        }
    }
    done(Work::Graph);
    for (place, posed) in posed.iter_mut().enumerate() {
        prefetch(place, 1);
        if let Some((fighter, _, around)) = posed {
            fighter.advance(host, mover, &crowd.neighbours(fighter.id), dt, around);
        }
    }
    done(Work::Mover);
    for (place, posed) in posed.iter_mut().enumerate() {
        prefetch(place, 2);
        if let Some((fighter, curves, around)) = posed {
            fighter.stand(&around.over(host), *curves, dt, &mut scratch.pose);
        }
    }
    done(Work::Feet);
    for (place, posed) in posed.iter_mut().enumerate() {
        prefetch(place, 3);
        posed.iter_mut().for_each(|(fighter, ..)| fighter.reach_out(host, dt));
    }
    done(Work::Arms);
    for fighter in batch.iter_mut().flatten().filter(|fighter| fighter.progress.to_predict) {
        fighter.predict(scratch, dt);
        done(Work::Sweeps);
    }
}

fn prepare(batch: &mut [Option<Fighter>], next: &[Option<Fighter>], world: &dyn World, done: &mut dyn FnMut(Work)) {
    if !batch.iter().flatten().any(|fighter| fighter.progress.to_prepare) {
        return;
    }
    next.iter().flatten().for_each(Fighter::prefetch_flags);
    for (place, fighter) in batch.iter_mut().enumerate() {
        ahead(next, place).inspect(|own| own.prefetch_to_prepare());
        if let Some(fighter) = fighter
            && std::mem::take(&mut fighter.progress.to_prepare)
        {
            fighter.prepare_bodies(world);
        }
    }
    done(Work::Behavior);
}

fn show(batch: &mut [Option<Fighter>], next: &[Option<Fighter>], world: &dyn World, done: &mut dyn FnMut(Work)) {
    if !batch.iter().flatten().any(|fighter| fighter.progress.to_show) {
        return;
    }
    next.iter().flatten().for_each(Fighter::prefetch_flags);
    for (place, fighter) in batch.iter_mut().enumerate() {
        ahead(next, place).inspect(|own| own.prefetch_to_show(0));
        fighter.iter_mut().filter(|own| own.progress.to_show).for_each(|own| own.read_bodies(world));
    }
    done(Work::Bodies);
    for (place, fighter) in batch.iter_mut().enumerate() {
        ahead(next, place).inspect(|own| own.prefetch_to_show(1));
        if let Some(fighter) = fighter
            && std::mem::take(&mut fighter.progress.to_show)
        {
            fighter.note_shown();
        }
    }
    done(Work::Show);
}
