//! Ticks, phases, jobs, snapshots, spawning and debug lines.

use crate::man;
use crate::stage::{self, Stage};
use sinew_fighter::glam::Vec3;
use sinew_fighter::{Bot, Detail, Event, Fight, Intent, Kind, Line, Loadout, Refusal, Transform};
use std::collections::HashSet;

/// Two teams of bots with three loadouts.
fn melee(count: usize) -> Stage {
    let mut stage: Stage = Stage::new(60.0);
    for index in 0..count {
        let (kind, team) = (man(["sword-and-shield", "spear", "unarmed"][index % 3]), index as u32 % 2);
        let id =
            stage.spawn(kind, Vec3::new((index / 2) as f32 * 1.5, 0.0, team as f32 * 2.5), team as f32 * 3.0, team);
        stage.bots.push((id, Bot::new(index as u64)));
    }
    stage
}

#[test]
fn a_clone_replays_to_the_same_bits() {
    let mut stage: Stage = melee(4);
    let mut blows: usize = 0;
    for _ in 0..8 {
        let mut copy: Stage = stage.clone();
        let events: Vec<Event> = stage.run(1.0);
        blows += events.iter().filter(|event| matches!(event, Event::Blow(_))).count();
        assert_eq!((events, stage.fight.state_hash()), (copy.run(1.0), copy.fight.state_hash()));
    }
    assert!(blows > 3);
}

#[test]
fn phases_and_jobs_on_other_threads_give_the_same_bits() {
    let (mut whole, mut phased, mut swept) = (melee(6), melee(6), 0);
    let spread = |stage: &mut Stage, size: usize| {
        let world = &stage.world;
        // Every other job is left to the next phase.
        std::thread::scope(|scope| {
            stage.fight.jobs(size).step_by(2).for_each(|job| _ = scope.spawn(move || job.run(world)))
        });
    };
    for tick in 0..240 {
        phased.think();
        whole.think();
        phased.fight.decide(&phased.world).unwrap();
        spread(&mut phased, 1 + tick % 3);
        let (world, first) = (&phased.world, phased.bots[0].0);
        std::thread::scope(|scope| {
            for job in phased.fight.sweep_jobs(world, 1 + tick % 4).step_by(2) {
                scope.spawn(move || job.run(world));
                swept += 1;
            }
        });
        // A call that could change a fighter has the sweeps made again.
        if tick % 5 == 0 {
            phased.fight.adjust_pose(first, world, |_, _| ()).unwrap();
            whole.fight.decide(&whole.world).unwrap();
            whole.fight.adjust_pose(first, &whole.world, |_, _| ()).unwrap();
        }
        phased.fight.strike(&phased.world).unwrap();
        phased.fight.drive(&mut phased.world).unwrap();
        phased.world.step();
        spread(&mut phased, 2);
        assert_eq!(phased.fight.after_physics(&phased.world).unwrap(), whole.step());
    }
    assert!(swept > 20, "{swept}");
    assert_eq!(phased.fight.state_hash(), whole.fight.state_hash());
}

#[test]
fn fighters_come_and_go_at_any_time_and_a_stale_id_is_refused() {
    let mut stage: Stage = melee(2);
    stage.run(2.0);
    let bodies: usize = stage.world.bodies.len();
    for phase in 0..4 {
        let (old, bot) = stage.bots.pop().unwrap();
        let mut new = old;
        for step in 0..4 {
            if step == phase {
                stage.fight.despawn(old, &mut stage.world).unwrap();
                new = stage.spawn(man("spear"), Vec3::Z * 3.0, 3.0, 1);
            }
            match step {
                0 => stage.fight.decide(&stage.world).unwrap(),
                1 => stage.fight.strike(&stage.world).unwrap(),
                2 => stage.fight.drive(&mut stage.world).unwrap(),
                _ => stage.world.step(),
            }
        }
        stage.fight.after_physics(&stage.world).unwrap();
        assert!(new.index() == old.index() && stage.fight.get(old).is_none() && stage.world.bodies.len() == bodies);
        assert_eq!(stage.fight.set_intent(old, Intent::default()), Err(Refusal::StaleId(old)));
        assert_eq!(stage.fight.despawn(old, &mut stage.world), Err(Refusal::StaleId(old)));
        stage.bots.push((new, bot));
        stage.run(1.0);
    }
}

#[test]
fn blows_count_on_after_one_side_has_been_wiped_out() {
    let (mut stage, [hero, victim]) = Stage::pair(60.0, [man("sword"), man("unarmed")], 1.6);
    stage.fight.explode(&stage.world, None, stage.fight[victim].chest(), 0.5, 1e3, 0.0).unwrap();
    assert!(stage.run(2.0).contains(&Event::Died(victim, None)));
    stage.fight.respawn(victim, &mut stage.world, Transform::from_translation(Vec3::Z * 1.6)).unwrap();
    assert!(stage.fight[victim].is_alive() && stage.fight[victim].is_on_feet());
    stage.fight.set_intent(hero, Intent::default().attack(true)).unwrap();
    stage.run(1.0);
    assert!((50.0..99.0).contains(&stage.fight[victim].rules().health()));
}

#[test]
fn low_detail_fighters_still_hit_and_fall() {
    let mut stage: Stage = melee(4);
    for (id, _) in stage.bots.clone() {
        stage.fight.set_detail(id, Detail::Low).unwrap();
    }
    let (mut held, mut falls) = (0, 0);
    for _ in 0..1200 {
        let before = stage.fight.fighters().next().unwrap().pose().iter().collect::<Vec<_>>();
        falls += stage.tick().iter().filter(|event| matches!(event, Event::Fell(_))).count();
        held += usize::from(stage.fight.fighters().next().unwrap().pose().iter().eq(before));
    }
    assert!(held > 60 && falls > 0, "{held} ticks without a pose, {falls} falls");
}

#[test]
fn a_tick_allocates_only_to_grow_a_buffer_or_to_start_a_get_up() {
    let other: Kind = stage::man(2.2, Loadout::two_handed());
    let mut stage: Stage = Stage::duel(60.0, [man("sword-and-shield"), &other], 1);
    for _ in 0..600 {
        stage.tick();
        stage.heal();
    }
    let (mut allocating, mut blows) = (0, 0);
    for _ in 0..1500 {
        let before = allocation_counter::measure(|| {
            for (id, bot) in &mut stage.bots {
                stage.fight.set_intent(*id, bot.think(&stage.fight, *id, &stage.world)).unwrap();
            }
            stage.fight.decide(&stage.world).unwrap();
            stage.fight.strike(&stage.world).unwrap();
        });
        // The physics engine's own allocations are in these two.
        stage.fight.drive(&mut stage.world).unwrap();
        stage.world.step();
        let after = allocation_counter::measure(|| _ = stage.fight.after_physics(&stage.world).unwrap());
        allocating += usize::from(before.count_total + after.count_total > 0);
        blows += stage.fight.events().iter().filter(|event| matches!(event, Event::Blow(_))).count();
        stage.heal();
    }
    assert!(allocating < 8 && blows > 4, "{allocating} ticks allocated, with {blows} blows");
}

#[test]
fn one_call_gives_every_kind_of_debug_line() {
    let (mut stage, [hero, _]) = Stage::pair(60.0, [man("sword-and-shield"); 2], 1.9);
    stage.fight.set_intent(hero, Intent::default().attack(true)).unwrap();
    stage.run(0.35);
    stage.fight.ragdoll_mut(hero).unwrap().keep_awake();
    stage.run(0.05);
    let mut kinds: HashSet<Line> = HashSet::new();
    stage.fight.debug_lines(|from, to, kind| {
        assert!([from, to].into_iter().all(|end| end.distance(Vec3::new(0.0, 1.0, 1.0)) < 3.0), "{kind:?} {from} {to}");
        kinds.insert(kind);
    });
    let all =
        [Line::Skeleton, Line::Body, Line::Limit, Line::HurtShape, Line::Sweep, Line::IkTarget, Line::CenterOfMass];
    assert_eq!(kinds, HashSet::from(all));
}

#[test]
fn a_fight_and_its_kinds_can_be_shared_between_threads() {
    fn shared<T: Send + Sync + Clone + std::fmt::Debug>(value: &T) -> String {
        format!("{value:?}")
    }
    assert!(
        shared(man("dual")).contains("dual")
            && shared(&Fight::new(0.01).unwrap()).contains("Fight")
            && shared(&Bot::new(1)).contains("Bot")
    );
}

#[test]
fn a_teleport_and_a_new_time_step_keep_a_fighter_as_it_is() {
    let mut stage: Stage = Stage::new(60.0);
    let id = stage.spawn(man("sword"), Vec3::ZERO, 0.0, 0);
    let walked = |stage: &mut Stage| {
        stage.fight.set_intent(id, Intent::walk(Vec3::Z)).unwrap();
        stage.run(1.0);
        let start: Vec3 = stage.fight[id].position();
        stage.run(0.5);
        stage.fight[id].position().distance(start)
    };
    let at_60: f32 = walked(&mut stage);
    stage.fight.teleport(id, &mut stage.world, Transform::from_translation(Vec3::X * 20.0)).unwrap();
    assert!(stage.fight[id].root().translation.distance(Vec3::X * 20.0) < 1e-3);
    assert!(stage.fight.set_time_step(0.1).is_err());
    stage.world.integration_parameters.dt = 1.0 / 120.0;
    stage.fight.set_time_step(1.0 / 120.0).unwrap();
    assert!((walked(&mut stage) - at_60).abs() < 0.01 && stage.fight[id].is_on_feet());

    stage.fight.ragdoll_mut(id).unwrap().kill();
    stage.run(1.5);
    stage.fight.teleport(id, &mut stage.world, Transform::from_translation(Vec3::NEG_X * 20.0)).unwrap();
    stage.run(0.5);
    assert!(stage.fight[id].state().is_down() && stage.fight[id].chest().distance(Vec3::NEG_X * 20.0) < 1.0);
}
