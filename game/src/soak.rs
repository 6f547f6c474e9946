//! Long runs with random input, which must end with no panic, NaN, stuck fighter or growing memory.
//!
//! `SINEW_SOAK_SECONDS` is the game time of each mode, and `SINEW_SOAK_SEED` picks the input. The lab's soak is among
//! its own tests.

use crate::TICK;
use crate::app::{Controls, Screen};
use crate::arena::{Arena, ArenaScreen};
use crate::duel::{Duel, DuelScreen, DuelSetup};
use crate::sim::{FighterType, Game, Level, MANNEQUIN, Match};
use crate::view::Scene;
use sinew_fighter::{Fight, Fighter, Random};
use sinew_ragdoll::{Ragdoll, State};
use sinew_rig::Transform;
use sinew_rig::glam::{Quat, Vec2, Vec3, vec3};
use winit::keyboard::KeyCode::{self, *};

/// A fighter is stuck after this many seconds without getting to its feet, or without moving half a metre.
const STUCK: f32 = 30.0;

fn variable(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} is no whole number")))
}

/// How long each mode is played.
pub fn ticks() -> u64 {
    60 * variable("SINEW_SOAK_SECONDS", 40)
}

/// One fighter in one tick.
pub struct Sighting {
    position: Vec3,
    on_its_feet: bool,
    may_stand_still: bool,
}

impl Sighting {
    pub fn of(ragdoll: &Ragdoll, may_stand_still: bool) -> Self {
        Self { position: ragdoll.root().translation, on_its_feet: ragdoll.state() == State::Upright, may_stand_still }
    }

    /// Every fighter of a game, in a level whose walls are `half_width` metres from its middle.
    fn all(game: &Game, half_width: f32) -> Vec<Self> {
        let sighting = |fighter: &Fighter| {
            let at = fighter.position();
            assert!(at.y > -0.4 && at.with_y(0.0).abs().max_element() < half_width, "a fighter left the level: {at}");
            let mut sighting = Self::of(fighter.ragdoll(), false);
            sighting.on_its_feet &= fighter.rules().phase().is_free();
            sighting
        };
        game.fight.fighters().map(sighting).collect()
    }
}

/// Runs `step` `count` times. The heap's highest mark in the second half must be within `slack` bytes of that in the first.
fn without_growth(name: &str, count: u64, slack: i64, mut step: impl FnMut(u64)) -> [i64; 2] {
    let (mut held, mut peaks) = (0, [0; 2]);
    for index in 0..count {
        held += allocation_counter::measure(|| step(index)).bytes_current;
        let peak = &mut peaks[(2 * index / count) as usize];
        *peak = held.max(*peak);
    }
    assert!(peaks[1] <= peaks[0] + slack, "{name}: the heap grew from {} to {} bytes", peaks[0], peaks[1]);
    peaks
}

/// Plays a screen while `keys` go down and up at random. After each tick, `look` may meddle, and tells of the fighters.
pub fn play<S: Screen>(
    name: &str,
    screen: &mut S,
    ticks: u64,
    fighters: usize,
    keys: &[KeyCode],
    mut look: impl FnMut(&mut S, &mut Random) -> Vec<Sighting>,
) {
    let (mut random, mut controls) = (Random(variable("SINEW_SOAK_SEED", 1)), Controls::default());
    // For each fighter: when it was last on its feet, and when and where it last moved.
    let (mut records, mut longest) = ([(0, 0, Vec3::ZERO); 4], 0.0_f32);
    // A first fall alone makes the buffers of physics this much larger, and in a pile so does each body's.
    let slack: i64 = (1 << 19).max(fighters as i64 * (1 << 16));
    let peaks = without_growth(name, ticks, slack, |tick| {
        for &key in keys {
            // Each is down for about half a second in two.
            controls.set(key, if controls.held(key) { !random.chance(0.035) } else { random.chance(0.012) });
        }
        controls.mouse = Vec2::new(random.range(-30.0, 30.0), random.range(-10.0, 10.0));
        screen.frame(TICK, &controls);
        controls.end_frame();
        screen.tick();
        assert_eq!(screen.error(), None, "{name}, tick {tick}");
        if tick % 20 == 0 {
            let mut scene = Scene::default();
            screen.draw(&mut scene, random.range(0.0, 1.0));
            let views = scene.viewpoints.iter().map(|view| view.matrix(1.0));
            assert!(scene.matrices.iter().copied().chain(views).all(|m| m.is_finite()), "{name}, tick {tick}");
        }
        for (index, (seen, (stood, moved, place))) in look(screen, &mut random).iter().zip(&mut records).enumerate() {
            *stood = if seen.on_its_feet { tick } else { *stood };
            if seen.may_stand_still || seen.position.distance(*place) > 0.5 {
                (*moved, *place) = (tick, seen.position);
            }
            let [down, still] = [*stood, *moved].map(|since| (tick - since) as f32 * TICK);
            longest = longest.max(down).max(still);
            assert!(longest < STUCK, "{name}, tick {tick}: fighter {index} at {place}, down {down} s, still {still} s");
        }
    });
    let summary = screen.summary();
    assert_eq!((summary.ticks, summary.non_finite), (ticks, 0), "{name}");
    let gap = summary.max_joint_gap_m;
    println!(
        "{name}: {ticks} ticks, heap {peaks:?} bytes, held up {longest:.1} s, gap {gap:.3} m, {:?}",
        summary.events
    );
}

#[test]
#[ignore = "a soak; SINEW_SOAK_SECONDS sets its length"]
fn soak_duel() {
    let mut duel = DuelScreen::new(Duel::new(DuelSetup::new(&MANNEQUIN, 1, 1)).unwrap(), false);
    duel.meet_every_opponent();
    // Changes of arms are kept rare, or it would never have one ready.
    let keys = [KeyW, KeyA, KeyS, KeyD, ShiftLeft, KeyJ, KeyK, KeyL, Space, KeyF, KeyQ, ArrowLeft, ArrowRight];
    play("duel", &mut duel, ticks(), 2, &keys, |duel, random| {
        if random.chance(0.003) {
            let mut controls = Controls::default();
            controls.set([KeyX, Digit1, Digit2, Digit3, Digit4][random.bits() as usize % 5], true);
            duel.frame(0.0, &controls);
        }
        Sighting::all(duel.duel.game(), 7.6)
    });
}

#[test]
#[ignore = "a soak; SINEW_SOAK_SECONDS sets its length"]
fn soak_arena() {
    let mut screen = ArenaScreen::new(Arena::new(&MANNEQUIN, 2, 1).unwrap(), 2, false);
    let first = [KeyW, KeyA, KeyS, KeyD, KeyF, KeyQ, KeyE, Space];
    let second = [KeyI, KeyJ, KeyK, KeyL, Enter, ShiftRight, KeyO, KeyU, ArrowLeft, ArrowRight, ArrowUp, ArrowDown];
    play("arena", &mut screen, ticks(), 4, &[&first[..], &second].concat(), |screen, _| {
        Sighting::all(screen.arena.game(), 10.6)
    });
}

/// Fighters join a fight that goes on, and leave it in any state: 10,000 for each hour of the others' length.
#[test]
#[ignore = "a soak; SINEW_SOAK_SECONDS sets its length"]
fn soak_spawns() {
    let level = Level::parse(include_str!("../data/courtyard.ron")).unwrap();
    let (mut game, mut random) = (
        Game::new(level.into(), Fight::default_rules(), TICK, MANNEQUIN.back_end()).unwrap(),
        Random(variable("SINEW_SOAK_SEED", 1)),
    );
    let types = ["knight", "brute", "duellist", "archer"]
        .map(|key| (MANNEQUIN.kind(key).unwrap(), FighterType::named(key).unwrap()));
    for team in 0..2 {
        game.add(&types[0].0, &types[0].1, team, game.level.spawns[team as usize], Some(random.bits())).unwrap();
    }
    let parts = |game: &Game| game.world.counts();
    game.tick(&[]);
    let (before, count) = (parts(&game), ticks() * 10_000 / 216_000);
    let peaks = without_growth("spawns", count, 1 << 19, |index| {
        let facing = Quat::from_rotation_y(random.range(0.0, 6.3));
        let middle = game.fighter(0).position().midpoint(game.fighter(1).position()).with_y(0.0);
        let root = Transform::new(middle + facing * vec3(0.0, 0.0, -random.range(2.0, 3.0)), facing);
        let (kind, own) = &types[index as usize % types.len()];
        let id = game.add(kind, own, 2, root, Some(random.bits())).unwrap();
        if random.chance(0.5) {
            let impulse = facing * Vec3::Z * random.range(0.0, 700.0);
            let _ = game.fight.ragdoll_mut(id).unwrap().hit(0, root.translation + Vec3::Y, impulse);
        }
        (0..1 + random.bits() % 4).for_each(|_| game.tick(&[]));
        game.fight.despawn(id, &mut game.world).unwrap();
        game.members.pop();
        game.tally.remove_last();
        game.members.iter().for_each(|member| game.fight.heal(member.id, 1e3).unwrap());
        // The two who stay started with all their gear in hand, and each piece is a collider.
        let [bodies, colliders, trees] = parts(&game);
        let is_as_before: bool = bodies == before[0] && colliders <= before[1] && trees == before[2];
        assert!(is_as_before, "{bodies} bodies, {colliders} colliders and {trees} trees after {index}");
    });
    let summary = game.summary();
    assert_eq!(summary.non_finite, 0);
    println!("spawns: {count} in {} ticks, heap {peaks:?} bytes, {:?}", summary.ticks, summary.events);
}
