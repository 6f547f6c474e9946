//! Blocks, parries, clashes, trades and dodges.

use sinew_combat::glam::Vec3;
use sinew_combat::{Action, Contact, Event, Input, Outcome, Phase, Rules, Source, Struck};

use crate::{A, B, C, CUT_DAMAGE, DT, Ring, assert_near, changed, cut, standard, torso};

fn at(contact: Contact, time: f32) -> Contact {
    contact.at(time, contact.point, contact.normal)
}

#[test]
fn recoil_is_shortest_from_a_block_and_longest_from_the_world() {
    let recoil = |target, guard_for: u32| {
        let mut ring = Ring::new();
        ring.input(A, Action::Light).wait(20 - guard_for).input(B, Input::GUARD).wait(guard_for);
        let blow = ring.tick(&[cut(A, target)])[0];
        assert_eq!((blow.damage, ring[A].phase(), ring[A].combo()), (0.0, Phase::Recoil, 0));
        (blow.outcome, ring[A].is_open(), ring.until(A, Phase::Idle) - 1)
    };
    assert_eq!(recoil(Struck::Shield(B), 9), (Outcome::Block, false, 15));
    assert_eq!(recoil(Struck::Blade(B), 9), (Outcome::Block, false, 15));
    assert_eq!(recoil(Struck::Shield(B), 8), (Outcome::Parry, true, 30));
    assert_eq!(recoil(Struck::World, 0), (Outcome::World, false, 45));
}

#[test]
fn a_stopped_blow_holds_its_clock_at_the_contact_and_hits_nothing_after() {
    let mut ring = Ring::new();
    let blows = ring.swing(A).tick(&[at(cut(A, torso(C)), 0.009), cut(A, torso(B)), cut(A, Struck::Shield(B))]);
    assert_eq!(blows.len(), 1);
    assert_near(blows[0].stopped_at.unwrap(), 0.305);
    for _ in 0..3 {
        assert_eq!(
            (ring.playing(A), ring[A].clock(), ring[A].window()),
            (Some("slash"), blows[0].stopped_at.unwrap(), None)
        );
        assert_eq!(ring[A].clock_at(DT), ring[A].clock());
        ring.wait(1);
    }
    assert_near(ring[A].stun_progress().unwrap(), 0.2);
}

#[test]
fn a_parry_ends_the_combo_and_leaves_an_opening() {
    let mut ring = Ring::new();
    ring.swing(A).input(A, Action::Light).until(A, Phase::WindUp);
    ring.until(A, Phase::Active);
    ring.input(B, Input::GUARD).tick(&[cut(A, Struck::Shield(B))]);
    assert!(ring.events.contains(&Event::ComboEnded(A, 2)));
    assert_eq!(ring[B].stamina(), 100.0);
    assert_eq!(ring.clone().input(A, Input::GUARD).until(A, Phase::Guard), 55);
    assert_near(ring.swing(B).tick(&[cut(B, torso(A))])[0].damage, 1.5 * CUT_DAMAGE);
}

#[test]
fn tapping_the_guard_does_not_parry() {
    let mut ring = Ring::new();
    ring.input(B, Input::GUARD).swing(A).input(B, Input::NONE).wait(2).input(B, Input::GUARD);
    assert_eq!(ring.tick(&[cut(A, Struck::Shield(B))])[0].outcome, Outcome::Block);
}

#[test]
fn blocks_drain_stamina_until_the_guard_breaks() {
    let mut ring = Ring::with(Rules::default(), &changed(standard(), |def| def.stamina_regain = 0.0));
    let _ = ring.combat.spend_stamina(B, 70.0);
    ring.input(B, Input::GUARD);
    assert!(!ring.swing(A).tick(&[cut(A, Struck::Shield(B))])[0].guard_broken);
    assert_near(ring[B].stamina(), 30.0 - 0.35 * 15.0 * 3.5 * 75.0 / 78.5);
    assert!(ring.swing(C).tick(&[cut(C, Struck::Shield(B))])[0].guard_broken);
    assert_eq!((ring[B].phase(), ring[B].health()), (Phase::GuardBroken, 100.0));
    assert_eq!(ring.until(B, Phase::Guard), 73);
}

#[test]
fn an_arrow_is_blocked_and_never_parried() {
    let arrow = Contact::new(Source::Projectile { by: Some(A), mass: 0.04 }, Struck::Shield(B), Vec3::X * 50.0);
    let mut ring = Ring::new();
    let blow = ring.input(B, Input::GUARD).tick(&[arrow])[0];
    assert_eq!((blow.outcome, blow.stopped_at, ring[A].phase()), (Outcome::Block, None, Phase::Idle));
}

#[test]
fn equal_strikes_clash_once_however_often_it_is_reported() {
    let (ours, theirs) = (cut(A, Struck::Blade(B)), cut(B, Struck::Blade(A)));
    for reports in [&[ours][..], &[theirs], &[ours, theirs], &[ours, at(theirs, 0.00501)]] {
        let mut ring = Ring::new();
        let blows = ring.input(A, Action::Light).swing(B).tick(reports);
        assert_eq!(blows.iter().map(|blow| blow.outcome).collect::<Vec<_>>(), [Outcome::Clash; 2]);
        assert_eq!([ring[A].phase(), ring[B].phase()], [Phase::Recoil; 2]);
    }
}

/// A is in the active phase of a heavy attack, and B in that of a light one.
fn heavy_against_light() -> Ring {
    let mut ring = Ring::new();
    ring.input(A, Action::Heavy).wait(15).swing(B);
    ring
}

#[test]
fn the_higher_priority_wins_a_clash_whoever_reports_it() {
    for report in [cut(A, Struck::Blade(B)), cut(B, Struck::Blade(A))] {
        let mut ring = heavy_against_light();
        ring.tick(&[report]);
        assert_eq!((ring[A].phase(), ring[B].phase(), ring[B].is_open()), (Phase::Recovery, Phase::Recoil, true));
        assert_eq!(ring.tick(&[cut(A, torso(B))]), []);
    }
}

#[test]
fn the_earlier_hit_interrupts_the_later_unless_they_are_close() {
    for (later, landed) in [(0.008, 2), (0.010, 1)] {
        let mut ring = Ring::new();
        let blows = ring.input(A, Action::Light).swing(B).tick(&[at(cut(A, torso(B)), later), cut(B, torso(A))]);
        assert_eq!((blows.len(), blows[0].credit), (landed, Some(B)));
    }
}

#[test]
fn a_heavy_attack_goes_through_a_light_hit() {
    let mut ring = heavy_against_light();
    assert_eq!(ring.tick(&[cut(B, torso(A)), at(cut(A, torso(B)), 0.015)]).len(), 2);
    assert_eq!([ring[A].phase(), ring[B].phase()], [Phase::Active, Phase::Flinch]);
}

#[test]
fn a_dodge_is_invulnerable_in_its_active_phase_only() {
    for (dodged_for, outcome) in [(2, Outcome::Hit), (3, Outcome::Dodged), (17, Outcome::Dodged), (18, Outcome::Hit)] {
        let mut ring = Ring::new();
        ring.input(A, Action::Light).wait(20 - dodged_for).input(B, Action::Dodge).wait(dodged_for);
        assert_eq!(ring.tick(&[cut(A, torso(B))])[0].outcome, outcome, "{dodged_for}");
        assert_eq!(ring[B].health() == 100.0, outcome == Outcome::Dodged);
        assert_eq!(
            ring.wait(10).count(|event| matches!(event, Event::Missed(..))),
            usize::from(outcome == Outcome::Dodged)
        );
    }
}

#[test]
fn poise_breaks_under_enough_impulse_and_comes_back() {
    let shove = Contact::new(Source::Shove(A), torso(B), Vec3::X * 2.0);
    let mut ring = Ring::new();
    assert!(!ring.tick(&[shove])[0].poise_broken);
    assert_near(ring[B].poise(), 120.0 - 75.0);
    assert!(!ring.clone().wait(120).tick(&[shove])[0].poise_broken);
    assert!(ring.tick(&[shove])[0].poise_broken && ring.events.contains(&Event::PoiseBroken(B)));
    assert_eq!((ring[B].phase(), ring[B].health()), (Phase::Stagger, 100.0));
}
