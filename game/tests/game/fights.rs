//! Whole fights, scripted or played by bots.

use crate::{MANNEQUIN, duel};
use sinew_fighter::{
    Action, Blow, BodyPart, Cause, Event, Fighter, Intent, Outcome, Pace, Phase, State, Struck, Target,
};
use sinew_game::{Duel, DuelSetup, Match, Opponent, RollbackCheck};
use sinew_rig::glam::Vec3;

fn fighter(duel: &Duel, index: usize) -> &Fighter {
    duel.game().fighter(index)
}

fn joint(fighter: &Fighter, name: &str) -> Vec3 {
    fighter.root().transform_point(fighter.model_pose().position(fighter.kind().model().skeleton.joint(name).unwrap()))
}

/// Plays `seconds` with these intents, of which a press counts once, and returns the events.
fn play(duel: &mut Duel, seconds: f32, mut intents: [Intent; 2]) -> Vec<Event> {
    let mut events = Vec::new();
    for _ in 0..(seconds * 60.0).round() as u32 {
        duel.tick(&intents);
        events.extend_from_slice(duel.game().events());
        intents.iter_mut().for_each(|intent| intent.press = None);
    }
    events
}

fn blows(events: &[Event]) -> Vec<Blow> {
    events.iter().filter_map(|event| if let Event::Blow(blow) = event { Some(*blow) } else { None }).collect()
}

fn still() -> Intent {
    Intent::default()
}

fn press(action: Action) -> Intent {
    still().press(action)
}

fn guard() -> Intent {
    still().guard(true)
}

/// Two players on level ground, `gap` metres apart, with the loadouts of these names ready.
fn face_off(loadouts: [&str; 2], gap: f32) -> Duel {
    let first = if loadouts[1] == "sword" { Opponent::Duellist } else { Opponent::Knight };
    let mut game = Duel::new(DuelSetup { first, ..DuelSetup::new(&MANNEQUIN, 2, 0) }).unwrap();
    let wanted = fighter(&game, 0).kind().loadouts().position(|loadout| loadout.name == loadouts[0]).unwrap();
    play(&mut game, 2.0, [still().loadout(wanted), still()]);
    for _ in 0..900 {
        let way = (fighter(&game, 0).position() - fighter(&game, 1).position()).with_y(0.0);
        game.tick(&[still(), Intent::walk(way.normalize() * ((way.length() - gap) * 2.0).min(1.0))]);
    }
    assert_eq!([0, 1].map(|index| fighter(&game, index).loadout().name.as_str()), loadouts);
    game
}

const BOTH: &str = "sword-and-shield";

#[test]
fn an_unguarded_cut_lands_and_one_from_afar_misses() {
    let mut game = face_off([BOTH, BOTH], 1.8);
    let landed = blows(&play(&mut game, 1.5, [press(Action::Heavy), still()]));
    assert_eq!(landed[0].outcome, Outcome::Hit);
    assert_eq!(fighter(&game, 1).rules().health(), 200.0 - landed[0].damage);

    let events = play(&mut face_off([BOTH, BOTH], 4.0), 1.5, [press(Action::Light), still()]);
    assert!(blows(&events).is_empty() && events.iter().any(|event| matches!(event, Event::Missed(..))));
}

#[test]
fn the_guard_moves_shield_or_blade_to_meet_each_opening_attack() {
    for (arms, action) in
        [(BOTH, Action::Light), (BOTH, Action::Heavy), ("sword", Action::Light), ("sword", Action::Heavy)]
    {
        let mut game = face_off([BOTH, arms], 1.8);
        play(&mut game, 0.5, [still(), guard()]);
        let met = blows(&play(&mut game, 1.2, [press(action), guard()]));
        let with_shield = matches!(met[0].struck, Struck::Shield(_));
        assert_eq!((met[0].outcome, with_shield), (Outcome::Block, arms == BOTH), "{action:?} on {arms:?}");
        assert_eq!(fighter(&game, 1).rules().health(), fighter(&game, 1).rules().def().health);
    }
}

#[test]
fn a_guard_raised_just_in_time_parries() {
    let mut game = face_off([BOTH, BOTH], 1.8);
    play(&mut game, 0.25, [press(Action::Light), still()]);
    let met = blows(&play(&mut game, 0.4, [still(), guard()]));
    assert_eq!(met[0].outcome, Outcome::Parry);
    assert!(fighter(&game, 0).rules().is_open());
}

#[test]
fn a_cut_from_behind_lands_although_the_guard_is_up() {
    let mut game = face_off([BOTH, BOTH], 1.6);
    let turned_away = guard().target(Target::Point(Vec3::Z * 50.0));
    play(&mut game, 1.0, [still(), turned_away]);
    assert_eq!(blows(&play(&mut game, 1.0, [press(Action::Light), turned_away]))[0].outcome, Outcome::Hit);
}

#[test]
fn three_presses_chain_and_an_attack_can_be_left() {
    let mut game = face_off([BOTH, BOTH], 5.0);
    let mut names = Vec::new();
    for _ in 0..3 {
        play(&mut game, 0.55, [press(Action::Light), still()]);
        names.push(fighter(&game, 0).rules().current_move().unwrap().name().to_owned());
    }
    assert_eq!(
        (names, fighter(&game, 0).rules().combo()),
        (["slash", "backhand", "thrust"].map(String::from).into(), 3)
    );

    let start = face_off([BOTH, BOTH], 5.0);
    for (after, cancel, expected) in
        [(0.2, press(Action::Feint), None), (0.6, press(Action::Dodge), Some("dodge")), (0.62, guard(), None)]
    {
        let mut game = start.clone();
        play(&mut game, after, [press(Action::Light), still()]);
        play(&mut game, 0.1, [cancel, still()]);
        assert_eq!(fighter(&game, 0).rules().current_move().map(|own| own.name()), expected);
    }
}

#[test]
fn a_wall_stops_a_swing() {
    let mut game = duel(2, 0);
    let to_wall = Intent::walk(Vec3::NEG_Z).target(Target::None);
    play(&mut game, 4.0, [to_wall, still()]);
    let swing = press(Action::Light).target(Target::None);
    assert_eq!(blows(&play(&mut game, 0.7, [swing, still()]))[0].outcome, Outcome::World);
    assert_eq!(fighter(&game, 0).rules().phase(), Phase::Recoil);
}

#[test]
fn the_shield_stops_an_arrow_at_the_chest_but_not_one_in_the_leg() {
    let start = face_off(["bow", BOTH], 4.5);
    let shoot = |action| blows(&play(&mut start.clone(), 1.3, [press(action), guard()]))[0];
    assert!(matches!(shoot(Action::Light).struck, Struck::Shield(_)));
    assert!(matches!(shoot(Action::Heavy).struck, Struck::Body(_, BodyPart::Thigh(_) | BodyPart::Shin(_))));
}

#[test]
fn a_grenade_fells_and_burns_and_its_victim_gets_up() {
    let mut game = face_off(["grenades", BOTH], 4.5);
    let events = play(&mut game, 1.6, [press(Action::Light), still()]);
    assert!(blows(&events).iter().any(|blow| matches!(blow.cause, Cause::Hazard(_))));
    assert!(fighter(&game, 1).state().is_down());
    play(&mut game, 7.0, [still(); 2]);
    let (counts, victim) = (game.summary().events, fighter(&game, 1));
    assert_eq!((counts.throw, counts.explosion, counts.get_up, victim.state()), (1, 1, 1, State::Upright));
    assert!(joint(victim, "head").y - victim.root().translation.y > 1.25);
}

#[test]
fn each_pace_has_its_speed_and_arms_change_on_the_move() {
    for (pace, speed) in [(Pace::Walk, 1.4), (Pace::Run, 3.8), (Pace::Sprint, 6.0)] {
        let mut game = duel(2, 0);
        let mut going = Intent::walk(Vec3::Z).loadout(4);
        going.pace = pace;
        play(&mut game, 0.8, [going, still()]);
        let before = fighter(&game, 0).root().translation;
        play(&mut game, 0.2, [going, still()]);
        let measured = fighter(&game, 0).root().translation.distance(before) / 0.2;
        assert!((measured / speed - 1.0).abs() < 0.04, "{pace:?}: {measured} m/s");
        assert!(fighter(&game, 0).items().all(|held| !held.in_hand));
    }
}

#[test]
fn feet_stand_on_the_steps_under_them() {
    let mut game = duel(2, 0);
    while fighter(&game, 0).root().translation.z < 2.7 {
        game.tick(&[Intent::walk(Vec3::Z * 0.7), still()]);
    }
    play(&mut game, 2.0, [still(); 2]);
    // The steps of courtyard.ron rise by 15 cm every 45 cm from z = 2.25, and the ball of a flat foot is 25 mm up.
    let heights = ["ball_l", "ball_r"].map(|name| {
        let ball = joint(fighter(&game, 0), name);
        let tread = |z: f32| 0.15 * ((z - 2.25) / 0.45).ceil();
        let error = [0.0, 0.08].map(|toe| (ball.y - 0.025 - tread(ball.z + toe)).abs());
        assert!(error[0].min(error[1]) < 0.01, "{name} is at {ball}");
        ball.y
    });
    assert!(heights[0] - heights[1] > 0.1, "the feet are on one step: {heights:?}");
}

#[test]
fn a_restored_copy_replays_to_the_same_state() {
    let (mut checked, mut plain, mut check) = (duel(0, 3), duel(0, 3), RollbackCheck::new(true));
    for _ in 0..1500 {
        check.tick(&mut checked, &[]);
        plain.tick(&[]);
    }
    assert_eq!(check.summary(&checked), plain.summary());
    assert!(plain.summary().events.hit > 0);
}

#[test]
fn wild_input_leaves_the_game_finite() {
    let mut game = duel(2, 0);
    for bad in [f32::NAN, f32::INFINITY, f32::MAX] {
        let wild = Intent::walk(Vec3::splat(bad)).target(Target::Point(Vec3::splat(bad)));
        play(&mut game, 0.2, [wild; 2]);
    }
    assert_eq!(game.summary().non_finite, 0);
}
