//! Timing, chains, the buffer, stamina and movement.

use sinew_combat::{Action, Cancel, Combat, Event, FighterDef, Input, Move, MoveSet, Phase, PowerUp, Rules, Stance};

use crate::{A, B, DT, Ring, assert_near, changed, cut, standard, torso};

#[test]
fn a_move_runs_through_its_phases_on_time_and_says_so() {
    let mut ring = Ring::new();
    ring.input(A, Action::Light);
    assert_eq!([Phase::Active, Phase::Recovery, Phase::Idle].map(|phase| ring.until(A, phase)), [18, 9, 22]);
    let id = MoveSet::standard().find("slash").unwrap();
    let story = [Event::MoveStarted, Event::WindowOpened, Event::WindowClosed, Event::Missed, Event::MoveFinished];
    assert_eq!(ring.events, story.map(|event| event(A, id)));
}

#[test]
fn the_window_is_open_at_the_same_times_whatever_the_tick() {
    for dt in [0.5, 0.11, DT, 0.007] {
        let mut combat = Combat::default();
        combat.add(&standard(), 0).unwrap();
        let _ = combat.set_input(A, Action::Light);
        let (mut first, mut total) = (None, 0.0);
        for tick in 0..(1.0 / dt) as u32 {
            let _ = combat.advance(dt);
            if let Some(window) = combat[A].window() {
                first.get_or_insert(tick as f32 * dt + window.start);
                assert_near(combat[A].clock_at(window.start), 0.3 + total);
                total += window.end - window.start;
            }
        }
        assert_near(first.unwrap(), 0.3);
        assert_near(total, 0.15);
    }
}

#[test]
fn a_defender_can_see_the_window_coming() {
    let mut ring = Ring::new();
    let window = ring.input(A, Action::Light).wait(6)[A].coming_window().unwrap();
    assert_near(window.start, 0.2);
    assert_near(window.end, 0.35);
    assert_near(ring[A].clock_at(DT + window.start), 0.3);
    assert_eq!(ring.wait(25)[A].coming_window(), None);
}

#[test]
fn presses_made_early_chain_a_combo_after_a_hit_or_a_miss() {
    let mut ring = Ring::new();
    ring.swing(A).tick(&[cut(A, torso(B))]);
    for (name, combo) in [("backhand", 2), ("thrust", 3)] {
        ring.input(A, Action::Light).until(A, Phase::WindUp);
        assert_eq!((ring.playing(A), ring[A].combo()), (Some(name), combo));
        ring.until(A, Phase::Active);
    }
    ring.until(A, Phase::Idle);
    assert_eq!((ring[A].combo(), ring.events.last()), (0, Some(&Event::ComboEnded(A, 3))));
    assert_eq!(ring.count(|event| matches!(event, Event::Missed(..))), 2);
}

#[test]
fn a_press_waits_only_as_long_as_the_buffer() {
    // The recovery can be cancelled from tick 27, and the buffer lasts 15.
    for (pressed_on, playing) in [(11, "slash"), (12, "backhand")] {
        let mut ring = Ring::new();
        ring.input(A, Action::Light).wait(pressed_on).input(A, Action::Light).wait(30 - pressed_on);
        assert_eq!(ring.playing(A), Some(playing));
    }
}

#[test]
fn a_press_survives_the_frames_before_the_next_tick() {
    assert_eq!(Ring::new().input(A, Action::Heavy).input(A, Input::NONE).wait(1).playing(A), Some("heavy"));
}

#[test]
fn a_feint_works_in_the_wind_up_only() {
    let mut ring = Ring::new();
    ring.input(A, Action::Heavy).wait(10).input(A, Action::Feint).wait(1);
    assert_eq!((ring[A].phase(), ring[A].stamina()), (Phase::Idle, 70.0));
    ring.swing(A).input(A, Action::Feint).wait(60);
    assert_eq!(ring.count(|event| matches!(event, Event::Feinted(..))), 1);
    assert_eq!(ring.count(|event| matches!(event, Event::WindowOpened(..))), 1);
}

#[test]
fn a_held_guard_cancels_the_recovery() {
    assert_eq!(Ring::new().swing(A).input(A, Input::GUARD).until(A, Phase::Guard), 10);
}

#[test]
fn a_cancel_window_shorter_than_a_tick_is_not_skipped() {
    let moves = MoveSet::builder()
        .moves([
            Move::strike("a", Action::Light, [0.1, 0.1, 0.3]).with_window("just", 0.203..0.206),
            Move::strike("b", Action::Heavy, [0.1, 0.1, 0.3]),
        ])
        .cancels([Cancel::new("idle", "a"), Cancel::new("a", "b").with_window("just")]);
    let ring = || Ring::with(Rules::default(), &FighterDef::new(moves.clone().build().unwrap()));
    assert_eq!(ring().input(A, Action::Light).wait(10).input(A, Action::Heavy).wait(5).playing(A), Some("b"));
    assert_eq!(ring().input(A, Action::Light).wait(14).input(A, Action::Heavy).wait(5).playing(A), Some("a"));
}

#[test]
fn a_shot_is_released_once() {
    let mut ring = Ring::new();
    let released = |ring: &Ring| ring.count(|event| matches!(event, Event::Released(A, _)));
    assert_eq!(released(ring.input(A, Action::Shoot).wait(35)), 0);
    assert_eq!(released(ring.wait(1)), 1);
    assert_eq!(released(ring.wait(60)), 1);
}

#[test]
fn weight_stance_and_speed_change_timing_and_cost() {
    let moves = MoveSet::standard()
        .to_builder()
        .stances([Stance::new("usual", 1.0, 1.0)])
        .stances([Stance::new("quick", 1.5, 2.0)]);
    let def = FighterDef::new(moves.build().unwrap());
    let swing = |prepare: &dyn Fn(&mut Combat) -> sinew_combat::Status| {
        let mut ring = Ring::with(Rules::default(), &def);
        assert!(prepare(&mut ring.combat).is_ok());
        (ring.input(A, Action::Light).until(A, Phase::Active), 100.0 - ring[A].stamina())
    };
    assert_eq!(swing(&|combat| combat.set_stance(A, "usual")), (18, 12.0));
    assert_eq!(swing(&|combat| combat.set_stance(A, "quick")), (12, 24.0));
    assert_eq!(swing(&|combat| combat.equip(A, &def.moves, 24.0)), (36, 48.0));
    assert_eq!(swing(&|combat| combat.grant(A, PowerUp::Speed, 2.0, 5.0)), (9, 12.0));
}

#[test]
fn a_stance_picks_its_own_move() {
    let moves = MoveSet::builder()
        .stances([Stance::new("low", 1.0, 1.0)])
        .stances([Stance::new("high", 1.0, 1.0)])
        .moves([
            Move::strike("cut", Action::Light, [0.1; 3]),
            Move::strike("chop", Action::Light, [0.1; 3]).with_stance("high"),
        ])
        .cancels([Cancel::new("idle", "any")]);
    let mut ring = Ring::with(Rules::default(), &FighterDef::new(moves.build().unwrap()));
    let _ = ring.combat.set_stance(B, "high");
    ring.input(A, Action::Light).input(B, Action::Light).wait(1);
    assert_eq!([ring.playing(A), ring.playing(B)], [Some("cut"), Some("chop")]);
}

#[test]
fn without_stamina_a_press_is_dropped_until_it_comes_back() {
    let mut ring = Ring::with(Rules::default(), &changed(standard(), |def| def.stamina_regain = 30.0));
    let _ = ring.combat.spend_stamina(A, 95.0);
    ring.input(A, Action::Light).wait(48);
    assert_eq!((ring.events.as_slice(), ring[A].stamina()), ([Event::Exhausted(A, Action::Light)].as_slice(), 5.0));
    assert_near(ring.wait(20)[A].stamina(), 15.0);
    assert_eq!(ring.input(A, Action::Light).wait(1).playing(A), Some("slash"));
}

#[test]
fn movement_is_locked_in_the_lock_window_and_slowed_by_the_guard() {
    let moves = MoveSet::builder().moves([Move::strike("a", Action::Light, [0.1; 3]).with_lock("active", 0.25)]);
    let mut ring =
        Ring::with(Rules::default(), &FighterDef::new(moves.cancels([Cancel::new("idle", "a")]).build().unwrap()));
    ring.input(A, Action::Light);
    let speeds: Vec<f32> = (0..6).map(|_| ring.wait(3)[A].movement()).collect();
    assert_eq!(speeds, [1.0, 1.0, 0.25, 0.25, 1.0, 1.0]);
    assert_eq!(ring.input(A, Input::GUARD).wait(2)[A].movement(), 0.6);
    let _ = ring.combat.set_down(A, true);
    assert_eq!(ring[A].movement(), 0.0);
}

#[test]
fn a_fighter_who_is_down_cannot_act_until_set_up() {
    let mut ring = Ring::new();
    (0..2).for_each(|_| assert!(ring.combat.set_down(A, true).is_ok()));
    assert_eq!(ring.input(A, Action::Light).wait(300)[A].phase(), Phase::Down);
    (0..2).for_each(|_| assert!(ring.combat.set_down(A, false).is_ok()));
    assert_eq!(ring.wait(1).events, [Event::Down(A), Event::Up(A)]);
}
