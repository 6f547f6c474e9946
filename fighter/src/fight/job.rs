//! The work of a tick that can be spread over threads.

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
    /// The [`Mover`] and its casts.
    Mover,
    /// The bend of the trunk, ground queries and the IK of the legs.
    Feet,
    /// The gaze, the guard, the hold of the hands, and the shapes on the pose.
    Arms,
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

/// Work on some fighters that touches no others, and only reads the world. Run it on any thread.
///
/// The result is the same however the jobs are cut and ordered. The next phase does the work of any that is not run.
#[derive(Debug)]
pub struct Job<'a> {
    pub(super) fighters: &'a mut [Option<Fighter>],
    pub(super) scratch: &'a mut Scratch,
    pub(super) mover: &'a dyn Mover,
    pub(super) dt: f32,
    pub(super) stage: Stage,
}

impl Job<'_> {
    /// Does the work.
    pub fn run(self, world: &dyn World) {
        self.run_profiled(world, &mut |_| ());
    }

    /// Does the work, and calls `done` each time that it has done one kind of it for a few fighters.
    pub fn run_profiled(self, world: &dyn World, done: &mut dyn FnMut(Work)) {
        let mut rest: &mut [Option<Fighter>] = self.fighters;
        while !rest.is_empty() {
            let batch: &mut [Option<Fighter>];
            (batch, rest) = rest.split_at_mut(BATCH.min(rest.len()));
            let next: &[Option<Fighter>] = &rest[..BATCH.min(rest.len())];
            match self.stage {
                Stage::Decided => animate(batch, next, world, self.mover, self.dt, self.scratch, done),
                Stage::Struck => prepare(batch, next, world, done),
                Stage::Driven | Stage::Between => show(batch, next, world, done),
            }
        }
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
    mover: &dyn Mover,
    dt: f32,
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
        posed.iter_mut().for_each(|(fighter, _, around)| fighter.advance(host, mover, dt, around));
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
}

fn prepare(batch: &mut [Option<Fighter>], next: &[Option<Fighter>], world: &dyn World, done: &mut dyn FnMut(Work)) {
    if !batch.iter().flatten().any(|fighter| fighter.progress.to_prepare) {
        return;
    }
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
