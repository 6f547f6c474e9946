//! Faults that users of other systems have reported.

use sinew_combat::glam::Vec3;
use sinew_combat::{
    Action, Cancel, Combat, Contact, Event, FighterDef, Input, MatchResult, Move, MoveKind, MoveSet, Outcome, Phase,
    Rules, Source, Status, Struck,
};

use crate::{A, B, C, CUT_DAMAGE, DT, Ring, assert_near, changed, cut, fire, standard, torso};

#[test]
fn events_that_are_never_read_do_not_pile_up() {
    let mut combat = Ring::new().combat;
    let mut play = |ticks: u32| {
        for _ in 0..ticks {
            let _ = combat.set_input(A, Action::Light);
            let _ = combat.advance(DT);
            let _ = combat.report(fire(B, 0.0));
            assert_eq!(combat.resolve().len(), 1);
        }
    };
    play(30_000);
    assert!((1024..1100).contains(&std::iter::from_fn(|| combat.poll_event()).count()));
}

#[test]
fn a_fighter_of_half_the_size_fights_to_scale() {
    let size = 0.5_f32;
    let (volume, pace) = (size.powi(3), size.sqrt());
    let def = changed(standard(), |def| (def.size, def.mass) = (size, 75.0 * volume));
    let (mut small, mut usual) = (Ring::with(Rules::default(), &def), Ring::new());
    let ticks = [&mut small, &mut usual].map(|ring| ring.input(A, Action::Heavy).until(A, Phase::Active) as f32);
    assert!((ticks[0] - ticks[1] * pace).abs() <= 1.0, "{ticks:?}");
    let masses = sinew_combat::Masses { striking: 1.5 * volume, behind: 2.0 * volume };
    let contact = changed(cut(A, torso(B)).masses(masses), |contact| {
        (contact.velocity, contact.time) = (contact.velocity * pace, DT)
    });
    let (blow, own) = (small.tick(&[contact])[0], usual.tick(&[cut(A, torso(B))])[0]);
    assert_near(blow.damage, CUT_DAMAGE * size * size);
    assert_near(blow.impulse.length(), own.impulse.length() * volume * pace);
}

/// A window on ticks 10 to 20 is cut short on tick 12, and a contact comes on tick 15 all the same.
#[test]
fn a_cancelled_attack_does_not_hurt_and_closes_its_window_once() {
    let moves = MoveSet::builder()
        .moves([
            Move::strike("cut", Action::Light, [10.0 * DT, 10.0 * DT, 0.3]),
            Move::new("roll", MoveKind::Dodge, Action::Dodge, [0.0, 0.2, 0.2]),
        ])
        .cancels([
            Cancel::new("idle", "cut"),
            Cancel::new("cut", "roll"),
            Cancel::new("cut", "idle").with_action(Action::Feint),
            Cancel::new("cut", "idle").with_action(Action::Guard),
        ])
        .build()
        .unwrap();
    type Interruption = fn(&mut Combat) -> Status;
    let interruptions: [(&str, Interruption); 15] = [
        ("nothing", |_| Status::Ok),
        ("dodge", |combat| combat.set_input(A, Action::Dodge)),
        ("feint", |combat| combat.set_input(A, Action::Feint)),
        ("guard", |combat| combat.set_input(A, Input::GUARD)),
        ("fall", |combat| combat.set_down(A, true)),
        ("grab", |combat| combat.interrupt(A, 0.0)),
        ("revival", |combat| combat.revive(A)),
        ("new weapon", |combat| combat.equip(A, &MoveSet::standard(), 2.0)),
        ("flinch", |combat| combat.report(cut(C, torso(A)))),
        ("stagger", |combat| combat.report(Contact::new(Source::Shove(C), torso(A), Vec3::X * 9.0))),
        ("death", |combat| combat.report(fire(A, 100.0))),
        ("block", |combat| combat.report(cut(A, Struck::Shield(B)))),
        ("parry", |combat| {
            let _ = combat.set_input(B, Input::GUARD);
            combat.report(cut(A, Struck::Shield(B)))
        }),
        ("clash", |combat| combat.report(cut(A, Struck::Blade(C)))),
        ("wall", |combat| combat.report(cut(A, Struck::World))),
    ];
    for (name, interrupt) in interruptions {
        let mut ring = Ring::with(Rules::default(), &FighterDef::new(moves.clone()));
        ring.input(A, Action::Light).input(C, Action::Light).wait(12);
        assert!(interrupt(&mut ring.combat).is_ok());
        ring.wait(3).tick(&[cut(A, torso(B))]);
        ring.wait(120);
        assert_near(ring[B].received(), if name == "nothing" { CUT_DAMAGE } else { 0.0 });
        assert_eq!(ring.count(|event| matches!(event, Event::WindowOpened(A, _))), 1, "{name}");
        assert_eq!(ring.count(|event| matches!(event, Event::WindowClosed(A, _))), 1, "{name}");
    }
}

#[test]
fn player_one_does_not_win_ties() {
    for contacts in [[cut(A, torso(B)), cut(B, torso(A))], [cut(B, torso(A)), cut(A, torso(B))]] {
        let mut ring = Ring::new();
        let blows = ring.input(A, Action::Light).swing(B).tick(&contacts);
        assert!(blows.len() == 2 && blows.iter().all(|blow| blow.outcome == Outcome::Hit));
        assert_eq!((ring[A].health(), ring[A].phase()), (ring[B].health(), ring[B].phase()));
    }
}

#[test]
fn equal_lethal_attacks_fell_both() {
    let mut ring = Ring::with(Rules::default(), &changed(standard(), |def| def.health = 10.0));
    let _ = ring.combat.remove(C);
    let blows = ring.input(A, Action::Light).swing(B).tick(&[cut(A, torso(B)), cut(B, torso(A))]);
    assert!(blows.iter().all(|blow| blow.lethal));
    assert_eq!([ring[A].phase(), ring[B].phase()], [Phase::Dead; 2]);
    assert!(ring.events.contains(&Event::Died(A, Some(B))) && ring.events.contains(&Event::Died(B, Some(A))));
    assert_eq!(ring.combat.result(), Some(MatchResult::Draw));
}

#[test]
fn a_raised_guard_does_not_stop_what_reaches_the_body() {
    let arrow = Contact::new(
        Source::Projectile { by: Some(C), mass: 0.04 },
        Struck::Body(B, sinew_combat::BodyPart::Leg),
        Vec3::Z * 52.0,
    );
    for (contact, damage) in [(arrow, 0.2 * 50.0 * 1.4 * 0.7), (cut(A, torso(B)), CUT_DAMAGE)] {
        let mut ring = Ring::new();
        assert_eq!(ring.input(B, Input::GUARD).swing(A)[B].phase(), Phase::Guard);
        assert_eq!(ring.tick(&[contact])[0].outcome, Outcome::Hit);
        assert_near(ring[B].received(), damage);
    }
}
