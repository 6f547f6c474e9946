//! The figures of the game: how a block is drawn, rollback, and what a battle costs.

use crate::Report;
use sinew_fighter::{Cause, Event, FighterId, Form, Held, Side, State, Struck};
use sinew_game::{Arena, Battle, Character, Duel, DuelSetup, Game, Match, RollbackCheck};
use sinew_rig::glam::{Vec2, Vec3};
use std::sync::Arc;
use std::time::Instant;

/// Ticks that a battle plays before it is timed, by which time blows are landing and the first fighters are down.
const WARM_UP: usize = 300;

/// The mannequin.
pub fn character() -> Arc<Character> {
    Character::mannequin().into()
}

/// Bots who meet each type of opponent in turn.
fn duel(character: &Arc<Character>) -> Duel {
    Duel::new(DuelSetup::new(character, 0, 1)).expect("the duel is valid")
}

/// A battle that is in full swing, with everyone at full detail.
pub fn battle(character: &Arc<Character>, fighters: usize) -> Battle {
    let mut game = Battle::new(character, fighters, 1).expect("the battle is valid");
    game.set_focus(Vec3::ZERO, f32::INFINITY);
    (0..WARM_UP).for_each(|_| game.tick(&[]));
    game
}

pub(super) fn measure(report: &mut Report) {
    let character = character();
    report.add("game.block.overlap_cm", block_overlap(&character) * 100.0, "cm");
    let arena = Arena::new(&character, 0, 1).expect("the arena is valid");
    let crowd = Battle::new(&character, 6, 1).expect("the battle is valid");
    report.add(
        "game.rollback.mismatches",
        (mismatches(duel(&character)) + mismatches(arena) + mismatches(crowd)) as f64,
        "count",
    );
    report.add("game.tick.allocations", allocations(&character) as f64, "count");

    // The rest are costs, of memory and time.
    if !report.is_timed() {
        return;
    }
    // Allocations are counted for one thread, so all the work must be on it.
    let mut heaps: Vec<f64> = Vec::new();
    let [few, many] = [(50, 300), (500, 30)].map(|(fighters, ticks)| {
        let mut start: Option<Battle> = None;
        let heap = pool(1).install(|| allocation_counter::measure(|| start = Some(battle(&character, fighters))));
        heaps.push(heap.bytes_current as f64);
        time_on_threads(
            report,
            &format!("game.tick.{fighters}"),
            &start.expect("it has been made"),
            |game| game.tick(&[]),
            ticks,
            5,
        )
    });
    report.add("game.tick.bytes_per_fighter", (heaps[1] - heaps[0]) / 450.0, "bytes");
    report.add("game.tick.growth", many[0] / few[0], "x");
    report.add("game.tick.two_threads", many[0] / many[1], "x");
}

pub(super) fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("a thread starts")
}

/// Adds and returns `NAME.ns` and `NAME.two_threads.ns`: the wall time of a tick, as the best of some `rounds` of
/// `ticks` from `start`. `tick` plays one.
pub(super) fn time_on_threads(
    report: &mut Report,
    name: &str,
    start: &Battle,
    tick: fn(&mut Battle),
    ticks: u32,
    rounds: usize,
) -> [f64; 2] {
    let (pools, mut alone, mut paired) = ([1, 2].map(pool), Vec::new(), Vec::new());
    for _ in 0..rounds {
        let [(one, one_hash), (two, two_hash)] = pools.each_ref().map(|pool| pool.install(|| time(start, tick, ticks)));
        assert_eq!(one_hash, two_hash, "the state depends on the number of threads");
        alone.push(one);
        paired.push(two);
    }
    [report.add_timing(name, alone), report.add_timing(&format!("{name}.two_threads"), paired)]
}

/// The wall time of a tick in nanoseconds, over `ticks` of a copy of `start`, and the state's hash after them.
fn time(start: &Battle, tick: fn(&mut Battle), ticks: u32) -> (f64, u64) {
    let mut game = start.clone();
    // A copy's working memory is empty.
    tick(&mut game);
    let clock = Instant::now();
    (0..ticks).for_each(|_| tick(&mut game));
    (clock.elapsed().as_secs_f64() * 1e9 / f64::from(ticks), game.state_hash())
}

/// Replayed ticks that differ, in 60 s of a match that is restored every 8 ticks.
fn mismatches<M: Match>(mut game: M) -> u64 {
    let mut check = RollbackCheck::new(true);
    (0..3600).for_each(|_| check.tick(&mut game, &[]));
    check.summary(&game).rollback_mismatches
}

/// Allocations in a minute of a fight that has run for half a minute: in bots, poses, blows, the solver and falls.
///
/// rapier's step is left out. So is the end of the tick in which a get-up starts, which is no steady one: it copies the poses to blend from.
fn allocations(character: &Arc<Character>) -> u64 {
    let mut game: Game = Battle::new(character, 2, 1).expect("the battle is valid").game().clone();
    (0..1800).for_each(|_| game.tick(&[]));
    let tick = |_| {
        let before = allocation_counter::measure(|| {
            game.decide(&[]);
            game.strike();
            game.step_bodies();
        });
        game.step_level();
        let rising = |game: &Game| game.fight().fighters().filter(|own| own.state() == State::GettingUp).count();
        let (were_rising, after) = (rising(&game), allocation_counter::measure(|| game.finish()));
        before.count_total + if rising(&game) > were_rising { 0 } else { after.count_total }
    };
    (0..3600).map(tick).sum()
}

/// The deepest that a blade is shown inside the shield that stopped it, over the first 200 such blocks of bot duels.
fn block_overlap(character: &Arc<Character>) -> f32 {
    let (mut duel, mut depths) = (duel(character), Vec::new());
    while depths.len() < 200 {
        duel.tick(&[]);
        let fight = duel.game().fight();
        let held =
            |id: Option<FighterId>, side: Side| fight[id?].items().find(|held| held.in_hand && held.side == side);
        for event in fight.events() {
            if let Event::Blow(blow) = event
                && let (Cause::Strike(limb), Struck::Shield(side)) = (blow.cause, blow.struck)
                && let (Some(weapon), Some(shield)) = (held(blow.attacker, limb.side()), held(blow.target, side))
            {
                depths.extend(depth(weapon, shield));
            }
        }
    }
    depths.into_iter().fold(0.0, f32::max)
}

/// How far a weapon's capsules are inside a shield's disc, in metres, by dense sampling.
fn depth(weapon: Held<'_>, shield: Held<'_>) -> Option<f32> {
    let (Form::Weapon { parts, .. }, &Form::Shield { radius, thickness }) = (&weapon.item.form, &shield.item.form)
    else {
        return None;
    };
    let in_shield = shield.transform.inverse() * weapon.transform;
    let depths = parts.iter().flat_map(|part| {
        (0..=800).map(move |step: u16| {
            let point: Vec3 = in_shield.transform_point(part.from.lerp(part.to, f32::from(step) / 800.0));
            let out = Vec2::new(point.truncate().length() - radius, point.z.abs() - 0.5 * thickness);
            part.radius - out.max(Vec2::ZERO).length() - out.max_element().min(0.0)
        })
    });
    depths.reduce(f32::max)
}
