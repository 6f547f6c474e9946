//! Whole fights, scripted or played by bots.

use crate::{MANNEQUIN, duel};
use sinew_combat::{Action, Blow, BodyPart, Event, Outcome, Phase, Source, Struck};
use sinew_game::{Arms, Game, Intent, Opponent, Pace, RollbackCheck, Seen};
use sinew_ragdoll::State;
use sinew_rig::glam::Vec3;

fn intent(change: impl FnOnce(&mut Intent)) -> Intent {
    let mut intent = Intent::default();
    intent.lock_on = true;
    change(&mut intent);
    intent
}

fn fighter(game: &Game, index: usize) -> Seen<'_> {
    game.fighters().nth(index).unwrap()
}

fn joint(seen: &Seen<'_>, name: &str) -> Vec3 {
    seen.root
        .transform_point(seen.pose.model_affine(seen.skeleton, seen.skeleton.joint(name).unwrap()).translation.into())
}

/// Plays `seconds` with these intents, of which a press counts once, and returns the events.
fn play(game: &mut Game, seconds: f32, mut intents: [Intent; 2]) -> Vec<Event> {
    let mut events = Vec::new();
    for _ in 0..(seconds * 60.0).round() as u32 {
        game.tick(&intents);
        events.extend_from_slice(game.events());
        intents.iter_mut().for_each(|intent| intent.press = None);
    }
    events
}

fn blows(events: &[Event]) -> Vec<Blow> {
    events.iter().filter_map(|event| if let Event::Blow(blow) = event { Some(*blow) } else { None }).collect()
}

fn still() -> Intent {
    intent(|_| {})
}

fn press(action: Action) -> Intent {
    intent(|intent| intent.press = Some(action))
}

fn guard() -> Intent {
    intent(|intent| intent.guard = true)
}

/// Two players on level ground, `gap` metres apart, with these arms ready.
fn face_off(arms: [Arms; 2], gap: f32) -> Game {
    let mut game =
        Game::duel(&MANNEQUIN, if arms[1] == Arms::Sword { Opponent::Duellist } else { Opponent::Knight }, 2, 0)
            .unwrap();
    play(&mut game, 2.0, arms.map(|arms| intent(|intent| intent.arms = Some(arms))));
    for _ in 0..900 {
        let way = (fighter(&game, 0).root.translation - fighter(&game, 1).root.translation).with_y(0.0);
        game.tick(&[still(), intent(|intent| intent.travel = way.normalize() * ((way.length() - gap) * 2.0).min(1.0))]);
    }
    assert_eq!([0, 1].map(|index| fighter(&game, index).arms), arms);
    game
}

const BOTH: Arms = Arms::SwordAndShield;

#[test]
fn an_unguarded_cut_lands_and_one_from_afar_misses() {
    let mut game = face_off([BOTH, BOTH], 1.8);
    let landed = blows(&play(&mut game, 1.5, [press(Action::Heavy), still()]));
    assert_eq!(landed[0].outcome, Outcome::Hit);
    assert_eq!(fighter(&game, 1).rules.health(), 200.0 - landed[0].damage);

    let events = play(&mut face_off([BOTH, BOTH], 4.0), 1.5, [press(Action::Light), still()]);
    assert!(blows(&events).is_empty() && events.iter().any(|event| matches!(event, Event::Missed(..))));
}

#[test]
fn the_guard_moves_shield_or_blade_to_meet_each_opening_attack() {
    for (arms, action) in
        [(BOTH, Action::Light), (BOTH, Action::Heavy), (Arms::Sword, Action::Light), (Arms::Sword, Action::Heavy)]
    {
        let mut game = face_off([BOTH, arms], 1.8);
        play(&mut game, 0.5, [still(), guard()]);
        let met = blows(&play(&mut game, 1.2, [press(action), guard()]));
        let with_shield = matches!(met[0].contact.struck, Struck::Shield(_));
        assert_eq!((met[0].outcome, with_shield), (Outcome::Block, arms == BOTH), "{action:?} on {arms:?}");
        assert_eq!(fighter(&game, 1).rules.health(), fighter(&game, 1).rules.def().health);
    }
}

#[test]
fn a_guard_raised_just_in_time_parries() {
    let mut game = face_off([BOTH, BOTH], 1.8);
    play(&mut game, 0.25, [press(Action::Light), still()]);
    let met = blows(&play(&mut game, 0.4, [still(), guard()]));
    assert_eq!(met[0].outcome, Outcome::Parry);
    assert!(fighter(&game, 0).rules.is_open());
}

#[test]
fn a_cut_from_behind_lands_although_the_guard_is_up() {
    let mut game = face_off([BOTH, BOTH], 1.6);
    let turned_away = intent(|intent| (intent.guard, intent.lock_on, intent.aim) = (true, false, Some(Vec3::Z * 50.0)));
    play(&mut game, 1.0, [still(), turned_away]);
    assert_eq!(blows(&play(&mut game, 1.0, [press(Action::Light), turned_away]))[0].outcome, Outcome::Hit);
}

#[test]
fn three_presses_chain_and_an_attack_can_be_left() {
    let mut game = face_off([BOTH, BOTH], 5.0);
    let mut names = Vec::new();
    for _ in 0..3 {
        play(&mut game, 0.55, [press(Action::Light), still()]);
        names.push(fighter(&game, 0).rules.current_move().unwrap().name().to_owned());
    }
    assert_eq!((names, fighter(&game, 0).rules.combo()), (["slash", "backhand", "thrust"].map(String::from).into(), 3));

    let start = face_off([BOTH, BOTH], 5.0);
    for (after, cancel, expected) in
        [(0.2, press(Action::Feint), None), (0.6, press(Action::Dodge), Some("dodge")), (0.62, guard(), None)]
    {
        let mut game = start.clone();
        play(&mut game, after, [press(Action::Light), still()]);
        play(&mut game, 0.1, [cancel, still()]);
        assert_eq!(fighter(&game, 0).rules.current_move().map(|own| own.name()), expected);
    }
}

#[test]
fn a_wall_stops_a_swing() {
    let mut game = duel(2, 0);
    let to_wall = intent(|intent| (intent.lock_on, intent.travel) = (false, Vec3::NEG_Z));
    play(&mut game, 4.0, [to_wall, still()]);
    let swing = intent(|intent| (intent.lock_on, intent.press) = (false, Some(Action::Light)));
    assert_eq!(blows(&play(&mut game, 0.7, [swing, still()]))[0].outcome, Outcome::World);
    assert_eq!(fighter(&game, 0).rules.phase(), Phase::Recoil);
}

#[test]
fn the_shield_stops_an_arrow_at_the_chest_but_not_one_in_the_leg() {
    let start = face_off([Arms::Bow, BOTH], 4.5);
    let shoot = |action| blows(&play(&mut start.clone(), 1.3, [press(action), guard()]))[0];
    assert!(matches!(shoot(Action::Light).contact.struck, Struck::Shield(_)));
    assert!(matches!(shoot(Action::Heavy).contact.struck, Struck::Body(_, BodyPart::Leg)));
}

#[test]
fn a_grenade_fells_and_burns_and_its_victim_gets_up() {
    let mut game = face_off([Arms::Grenades, BOTH], 4.5);
    let events = play(&mut game, 1.6, [press(Action::Light), still()]);
    assert!(blows(&events).iter().any(|blow| matches!(blow.contact.source, Source::Hazard { .. })));
    assert!(fighter(&game, 1).state.is_down());
    play(&mut game, 7.0, [still(); 2]);
    let (counts, victim) = (game.summary().events, fighter(&game, 1));
    assert_eq!((counts.throw, counts.explosion, counts.get_up, victim.state), (1, 1, 1, State::Upright));
    assert!(joint(&victim, "head").y - victim.root.translation.y > 1.25);
}

#[test]
fn each_pace_has_its_speed_and_arms_change_on_the_move() {
    for (pace, speed) in [(Pace::Walk, 1.6), (Pace::Run, 3.8), (Pace::Sprint, 6.0)] {
        let mut game = duel(2, 0);
        let going = intent(|intent| (intent.travel, intent.pace, intent.arms) = (Vec3::Z, pace, Some(Arms::Nothing)));
        play(&mut game, 0.8, [going, still()]);
        let before = fighter(&game, 0).root.translation;
        play(&mut game, 0.2, [going, still()]);
        assert!((fighter(&game, 0).root.translation.distance(before) / 0.2 - speed).abs() < 0.1, "{pace:?}");
        assert!(fighter(&game, 0).sword.is_none() && fighter(&game, 0).shield.is_none());
    }
}

#[test]
fn feet_stand_on_the_steps_under_them() {
    let mut game = duel(2, 0);
    while fighter(&game, 0).root.translation.z < 2.7 {
        game.tick(&[intent(|intent| intent.travel = Vec3::Z * 0.7), still()]);
    }
    play(&mut game, 2.0, [still(); 2]);
    // The steps of courtyard.ron rise by 15 cm every 45 cm from z = 2.25, and the ball of a flat foot is 25 mm up.
    let heights = ["ball_l", "ball_r"].map(|name| {
        let ball = joint(&fighter(&game, 0), name);
        let tread = |z: f32| 0.15 * ((z - 2.25) / 0.45).ceil();
        let error = [0.0, 0.08].map(|toe| (ball.y - 0.025 - tread(ball.z + toe)).abs());
        assert!(error[0].min(error[1]) < 0.01, "{name} is at {ball}");
        ball.y
    });
    assert!(heights[0] - heights[1] > 0.1, "the feet are on one step: {heights:?}");
}

#[test]
fn a_restored_copy_replays_to_the_same_state() {
    let (mut checked, mut plain, mut check) = (duel(0, 3), duel(0, 3), RollbackCheck::default());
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
        let wild = intent(|intent| {
            (intent.travel, intent.aim, intent.lock_on) = (Vec3::splat(bad), Some(Vec3::splat(bad)), false)
        });
        play(&mut game, 0.2, [wild; 2]);
    }
    assert_eq!(game.summary().non_finite, 0);
}
