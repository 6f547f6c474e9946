//! The fight's part in a fixed step.

use super::Fighting;
use crate::events::send;
use crate::hierarchy::Hierarchy;
use crate::physics::{HostOf, Physics};
use crate::problems::report;
use crate::{
    Blast, Blocked, Blow, Bot, Characters, Died, Fell, FighterEvent, GotUp, Hit, Posture, Rig, ToBevy, ToSinew, Vitals,
};
use bevy::prelude::*;
use bevy::tasks::ComputeTaskPool;
use sinew_fighter::{Event, Fight, FighterId, Outcome, Struck, World};
use sinew_ragdoll::Status;
use sinew_rig::Placement;

/// A job has at least this many fighters, since handing it to a thread takes as long as posing one.
const SMALLEST_JOB: usize = 4;
/// The solver steps up to this many ragdolls at once, one to a vector lane.
const SMALLEST_BATCH: usize = 16;
/// Several jobs for each thread even out those who cost more.
const JOBS_PER_THREAD: usize = 4;

fn run_jobs(fight: &mut Fight, count: usize, world: &(dyn World + Sync)) {
    let pool: &ComputeTaskPool = ComputeTaskPool::get();
    // The next phase does what is left undone.
    if count > SMALLEST_JOB {
        let size: usize = count.div_ceil(pool.thread_num().max(1) * JOBS_PER_THREAD).max(SMALLEST_JOB);
        pool.scope(|scope| fight.jobs(size).for_each(|job| scope.spawn(async move { job.run(world) })));
    }
}

fn run_sweeps(fight: &mut Fight, world: &(dyn World + Sync)) {
    let pool: &ComputeTaskPool = ComputeTaskPool::get();
    let jobs = fight.sweep_jobs(world, pool.thread_num());
    if jobs.len() > 1 {
        pool.scope(|scope| jobs.for_each(|job| scope.spawn(async move { job.run(world) })));
    }
}

pub(crate) fn decide<P: Physics>(
    mut characters: ResMut<Characters>,
    mut host: HostOf<P>,
    mut fighters: Query<(Entity, &Rig, &mut Fighting, Option<Ref<Bot>>)>,
    mut hierarchy: Hierarchy,
    mut commands: Commands,
) {
    if !characters.is_ticking {
        return fighters.iter_mut().for_each(|(_, _, mut fighting, _)| fighting.ticks.cut());
    }
    let Characters { fight, solver, fighters: ids, ragdolls, respawns, blasts, .. } = &mut *characters;
    let mut world = solver.with(P::host(&mut host));
    for (entity, rig, mut fighting, bot) in &mut fighters {
        let Some(&id) = ids.get(&entity) else { continue };
        let moved = match respawns.remove(&entity) {
            Some(place) => {
                Some(fight.respawn(id, &mut world, (Placement::from(place.to_sinew()) * fighting.facing).into()))
            }
            None if fighting.was_moved(entity, &hierarchy) => {
                Some(fight.teleport(id, &mut world, (hierarchy.placement(rig.scene) * fighting.facing).into()))
            }
            None => None,
        };
        if let Some(result) = moved {
            result.unwrap_or_else(|why| report(&mut commands, entity, format!("it cannot be put there: {why}")));
            fighting.ticks.latest.set(fight[id].root().into(), fight[id].pose());
            fighting.ticks.cut();
            fighting.place(entity, rig, 1.0, &mut hierarchy);
        }
        fighting.bot.take_if(|_| bot.as_ref().is_none_or(Ref::is_changed));
        if let Some(bot) = bot {
            let intent = fighting.bot.get_or_insert_with(|| bot.to_sinew()).think(fight, id, &world);
            let _ = fight.set_intent(id, intent);
        }
    }
    for blast @ Blast { center, radius, damage, impulse, by } in blasts.drain(..) {
        ragdolls.values_mut().for_each(|ragdoll| blast.throw(ragdoll, &world));
        let by: Option<FighterId> = by.and_then(|by| ids.get(&by).copied());
        let result = fight.explode(&world, by, center.to_sinew(), radius, damage, impulse);
        result.unwrap_or_else(|refusal| error!("a blast is refused: {refusal}"));
    }
    match fight.decide(&world) {
        Ok(()) => run_jobs(fight, ids.len(), &world),
        Err(refusal) => error_once!("the fight cannot begin its tick: {refusal}"),
    }
}

/// Sweeps the strikes, and steps the bodies of fighters and ragdolls together.
pub(crate) fn drive<P: Physics>(mut characters: ResMut<Characters>, mut host: HostOf<P>) {
    if characters.is_ticking {
        let (Characters { fight, solver, fighters: ids, .. }, mut host) = (&mut *characters, P::host(&mut host));
        let world = solver.with(&mut host);
        run_sweeps(fight, &world);
        if fight.strike(&world).is_ok() {
            run_jobs(fight, ids.len(), &world);
        }
        let result = fight.before_physics(&mut solver.with(&mut host));
        result.unwrap_or_else(|refusal| error_once!("the fight cannot drive its bodies: {refusal}"));
        let pool: &ComputeTaskPool = ComputeTaskPool::get();
        let count: usize = solver.trees().count().div_ceil(SMALLEST_BATCH).min(pool.thread_num());
        // The solver runs whatever is left undone.
        let status: Status = solver.step_in_jobs(&mut host, count, |jobs| {
            if jobs.len() > 1 {
                pool.scope(|scope| jobs.iter_mut().for_each(|job| scope.spawn(async move { job.run() })));
            }
        });
        if !status.is_ok() {
            error_once!("the bodies' step has failed: {status}");
        }
    }
}

pub(crate) fn settle<P: Physics>(
    mut characters: ResMut<Characters>,
    mut host: HostOf<P>,
    mut fighters: Query<(Entity, &mut Fighting, Option<&mut Vitals>, Option<&mut Posture>)>,
    mut commands: Commands,
) {
    if !characters.is_ticking {
        return;
    }
    let Characters { fight, solver, fighters: ids, .. } = &mut *characters;
    let world = solver.with(P::host(&mut host));
    run_jobs(fight, ids.len(), &world);
    if let Err(refusal) = fight.after_physics(&world) {
        return error_once!("the fight cannot end its tick: {refusal}");
    }
    for (entity, mut fighting, vitals, posture) in &mut fighters {
        let Some(fighter) = characters.fighter(entity) else { continue };
        fighting.ticks.push(fighter.root().into(), fighter.pose());
        vitals.map(|mut vitals| vitals.set_if_neq(Vitals::of(fighter)));
        let now: Posture = fighter.state().into();
        // A get-up moves the root under a body that stays where it is.
        if posture.and_then(|mut posture| posture.replace_if_neq(now)).is_some() && now == Posture::GettingUp {
            fighting.ticks.cut();
        }
    }
    characters.fight.events().iter().for_each(|&event| announce(event, &characters, &mut commands));
}

/// Whose event it is.
fn subject(event: Event) -> Option<FighterId> {
    match event {
        Event::Blow(blow) => blow.target.or(blow.attacker),
        Event::Swung(id) | Event::Missed(id) | Event::Feinted(id) | Event::Exhausted(id) | Event::Shot(id) => Some(id),
        Event::Threw(id) | Event::Fell(id) | Event::GotUp(id) | Event::Died(id, _) | Event::Body(id, _) => Some(id),
        Event::Played(id, _) | Event::Stepped(id, _) => Some(id),
        _ => None,
    }
}

fn announce(event: Event, characters: &Characters, commands: &mut Commands) {
    let entity_of = |id: Option<FighterId>| characters.entity(id?);
    let Some(entity) = entity_of(subject(event)) else { return };
    match event {
        Event::Blow(own) => {
            let blow = Blow {
                attacker: entity_of(own.attacker),
                cause: own.cause,
                struck: own.struck,
                outcome: own.outcome,
                point: own.point.to_bevy(),
                normal: own.normal.to_bevy(),
                impulse: own.impulse.to_bevy(),
                damage: own.damage,
                severity: own.severity,
            };
            match (own.outcome, own.struck) {
                (Outcome::Hit, Struck::Body(_, part)) => send(commands, Hit { entity, part, blow }),
                (Outcome::Block | Outcome::Parry | Outcome::Clash, _) => send(commands, Blocked { entity, blow }),
                _ => {}
            }
        }
        Event::Fell(_) => send(commands, Fell { entity }),
        Event::GotUp(_) => send(commands, GotUp { entity }),
        Event::Died(_, killer) => send(commands, Died { entity, killer: entity_of(killer) }),
        _ => {}
    }
    send(commands, FighterEvent { entity, event });
}
