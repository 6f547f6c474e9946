//! The arena, scripted or played by bots.

use crate::MANNEQUIN;
use crate::program::{json, sinew};
use sinew_combat::PowerUp;
use sinew_fighter::{Blow, Cause, Event, Fighter};
use sinew_game::{Arena, ArenaInput, Match};
use sinew_rig::glam::{Vec3, vec3};

fn input(change: impl FnOnce(&mut ArenaInput)) -> ArenaInput {
    let mut input = ArenaInput::default();
    change(&mut input);
    input
}

fn dummy(arena: &Arena, index: usize) -> &Fighter {
    arena.game().fighter(index)
}

fn place(arena: &Arena, index: usize) -> Vec3 {
    dummy(arena, index).root().translation
}

/// Four players, who stand still unless told otherwise. The positions below are those of the arena's data files.
fn arena() -> Arena {
    Arena::new(&MANNEQUIN, 4, 0).unwrap()
}

/// Plays one dummy for `seconds` with an input whose presses count once, and returns the blows.
fn play(arena: &mut Arena, who: usize, seconds: f32, mut own: ArenaInput) -> Vec<Blow> {
    let mut blows = Vec::new();
    for _ in 0..(seconds * 60.0).ceil() as u32 {
        arena.tick(&std::array::from_fn::<_, 4, _>(|index| if index == who { own } else { ArenaInput::default() }));
        (own.fire, own.shove) = (false, false);
        blows.extend(
            arena
                .game()
                .events()
                .iter()
                .filter_map(|event| if let Event::Blow(blow) = event { Some(*blow) } else { None }),
        );
    }
    blows
}

/// Goes to each point on the ground in turn, for as long as it stays on its feet.
fn go(arena: &mut Arena, who: usize, points: &[(f32, f32)]) -> Vec<Blow> {
    let mut blows = Vec::new();
    for &(x, z) in points {
        for _ in 0..600 {
            let way = (vec3(x, 0.0, z) - place(arena, who)).with_y(0.0);
            if way.length() < 0.2 || dummy(arena, who).state().is_down() {
                break;
            }
            blows.extend(play(arena, who, 0.01, input(|input| input.travel = way.clamp_length(0.3, 1.0))));
        }
    }
    blows
}

/// Turns to a point and pulls the trigger.
fn fire(arena: &mut Arena, who: usize, at: Vec3) -> Vec<Blow> {
    play(arena, who, 0.8, input(|input| input.aim = Some(at)));
    play(arena, who, 1.5, input(|input| (input.aim, input.fire) = (Some(at), true)))
}

#[test]
fn a_lifted_prop_is_thrown_and_its_thrower_scores() {
    let mut arena = arena();
    assert!(fire(&mut arena, 0, vec3(-4.5, 0.27, -3.5)).is_empty());
    let (before, target) = (place(&arena, 0), place(&arena, 2) + Vec3::Y * 1.2);
    let blows = fire(&mut arena, 0, target);
    assert!(matches!(blows[0].cause, Cause::Thrown(_)), "{blows:?}");
    let [thrower, victim] = [0, 2].map(|index| dummy(&arena, index).rules().score());
    assert!(thrower > 0.0 && thrower == -victim);
    assert!(place(&arena, 0).z < before.z - 0.1, "there was no recoil");
}

#[test]
fn a_thrown_barrel_goes_off_and_fells_its_target() {
    let mut arena = arena();
    fire(&mut arena, 0, vec3(-7.5, 0.38, -2.0));
    assert_eq!(arena.summary().events.explosion, 0);
    let target = place(&arena, 2) + Vec3::Y;
    fire(&mut arena, 0, target);
    assert_eq!(arena.summary().events.explosion, 1);
    assert!(dummy(&arena, 2).state().is_down() && dummy(&arena, 2).rules().is_alive());
}

#[test]
fn a_shove_pushes_and_a_grab_drags() {
    let mut start = arena();
    go(&mut start, 0, &[(-6.0, 0.55)]);
    let (victim, aim) = (place(&start, 2), Some(place(&start, 2) + Vec3::Y));
    let mut arena = start.clone();
    play(&mut arena, 0, 1.5, input(|input| (input.aim, input.shove) = (aim, true)));
    assert!(place(&arena, 2).z > victim.z + 0.25, "{} from {victim}", place(&arena, 2));
    assert_eq!(dummy(&arena, 2).rules().received(), 0.0);

    let mut arena = start;
    play(&mut arena, 0, 0.5, input(|input| (input.aim, input.grab) = (aim, true)));
    play(&mut arena, 0, 2.0, input(|input| (input.aim, input.grab, input.travel) = (aim, true, Vec3::NEG_Z)));
    assert!(place(&arena, 2).z < victim.z - 0.8, "{} from {victim}", place(&arena, 2));
}

#[test]
fn sweepers_pistons_and_ledges_hurt() {
    let ways: [&[(f32, f32)]; 3] =
        [&[(-2.3, 2.5)], &[(-6.0, -4.5), (-9.0, -4.5)], &[(-9.4, 2.0), (-9.4, 8.0), (-3.6, 7.8), (-3.6, 5.0)]];
    for (way, who) in ways.into_iter().zip([2, 0, 2]) {
        let mut arena = arena();
        let mut blows = go(&mut arena, who, way);
        blows.extend(play(&mut arena, who, 5.0, ArenaInput::default()));
        assert!(blows.iter().any(|blow| matches!(blow.cause, Cause::Trap(_)) && blow.damage > 0.0), "{way:?}");
        assert!(arena.summary().events.knockdown > 0, "{way:?}");
    }
}

#[test]
fn a_power_up_is_taken_and_runs_out() {
    let mut arena = arena();
    go(&mut arena, 0, &[(-5.5, -1.5), (-2.5, -1.5)]);
    assert_eq!((dummy(&arena, 0).rules().power(PowerUp::Speed), arena.summary().events.pickup), (1.6, 1));
    go(&mut arena, 0, &[(-5.5, -1.5)]);
    play(&mut arena, 0, 10.0, ArenaInput::default());
    assert_eq!(dummy(&arena, 0).rules().power(PowerUp::Speed), 1.0);
}

#[test]
fn a_bot_match_has_every_event_of_its_kind_and_replays() {
    let result = json(sinew("arena --bots --headless --seconds 100 --json").output().unwrap());
    for event in ["hit", "knockdown", "get_up", "throw", "explosion", "trap_hit", "pickup"] {
        assert!(result["events"][event].as_u64().unwrap() > 0, "no {event} in {result}");
    }
    let wins: u64 =
        result["fighters"].as_array().unwrap().iter().map(|fighter| fighter["wins"].as_u64().unwrap()).sum();
    assert_eq!((wins, result["non_finite"].as_u64()), (1, Some(0)), "{result}");
    let checked =
        json(sinew("arena --bots --headless --seconds 20 --seed 2 --check-rollback --json").output().unwrap());
    assert_eq!(checked["rollback_mismatches"], 0);
}

/// A bare head left room behind it, where its way back crushed a dummy against the wall.
#[test]
fn nobody_gets_behind_a_piston() {
    let mut arena = arena();
    // The piston at (-10.1, -4.5) shoots out at 2 s and every 4.5 s, and then takes 2 s to creep back.
    go(&mut arena, 0, &[(-9.4, -6.4)]);
    while arena.summary().ticks < 150 {
        play(&mut arena, 0, 0.01, ArenaInput::default());
    }
    let mut furthest = f32::MIN;
    for _ in 0..110 {
        let way = (vec3(-9.4, 0.0, -4.5) - place(&arena, 0)).clamp_length_max(0.5) * 2.0;
        play(&mut arena, 0, 0.01, input(|input| input.travel = way));
        furthest = furthest.max(place(&arena, 0).z);
    }
    let gap = arena.summary().max_joint_gap_m;
    assert!(furthest < -5.2 && gap < 0.03, "it got to z = {furthest}, and a joint opened by {gap} m");
}

#[test]
fn bots_keep_their_feet_for_most_of_a_match_and_climb_the_ledge() {
    // Whether a bot gets to the top in any one match is luck, since the others throw things at it.
    let (mut standing, mut on_the_ledge) = (0, 0);
    for seed in 1..=4 {
        let mut arena = Arena::new(&MANNEQUIN, 0, seed).unwrap();
        for _ in 0..2400 {
            arena.tick(&[]);
            for seen in arena.game().fight().fighters().filter(|seen| seen.state() == sinew_ragdoll::State::Upright) {
                standing += 1;
                on_the_ledge += u32::from(seen.root().translation.y > 1.95);
            }
        }
    }
    assert!(standing > 4 * 2400 * 4 * 55 / 100 && on_the_ledge > 30, "{standing} {on_the_ledge}");
}
