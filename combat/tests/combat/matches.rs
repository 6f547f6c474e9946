//! Teams, credit and results.

use sinew_combat::glam::Vec3;
use sinew_combat::{Combat, Contact, Event, MatchResult, Material, Mode, Phase, Rules, Source};

use crate::{A, B, C, CUT_DAMAGE, Ring, assert_near, changed, cut, fire, standard, torso};

fn timed(seconds: f32) -> Ring {
    Ring::with(Rules::new(Mode::Timed(seconds)), &standard())
}

#[test]
fn the_last_team_standing_wins_once() {
    let mut ring = Ring::new();
    ring.tick(&[fire(A, 100.0)]);
    assert_eq!(ring.combat.result(), None);
    ring.tick(&[fire(C, 100.0)]);
    ring.tick(&[fire(B, 100.0)]);
    assert_eq!((ring.combat.result(), ring[B].health()), (Some(MatchResult::Winner(1)), 100.0));
    assert_eq!(ring.count(|event| matches!(event, Event::MatchEnded(_))), 1);
}

#[test]
fn one_team_alone_has_not_won() {
    let mut combat = Combat::default();
    combat.add(&standard(), 0).unwrap();
    combat.resolve();
    assert_eq!(combat.result(), None);
}

#[test]
fn in_a_timed_match_nobody_dies_and_points_decide() {
    let mut ring = timed(1.0);
    let _ = ring.combat.set_down(B, true);
    let stone = Contact::new(Source::Thrown { by: Some(C), material: Material::Stone }, torso(B), Vec3::X * 42.0);
    ring.swing(A).tick(&[stone, cut(A, torso(C))]);
    assert_eq!((ring[B].health(), ring[B].phase()), (100.0, Phase::Down));
    for (id, score) in [(A, CUT_DAMAGE), (B, -140.0), (C, 140.0 - CUT_DAMAGE)] {
        assert_near(ring[id].score(), score);
        assert_near(ring.combat.team_score(id.0), score);
    }
    let mut ranking = Vec::new();
    ring.combat.rank(&mut ranking);
    assert_eq!(ranking, [C, A, B]);
    assert_eq!(ring.wait(40).combat.result(), None);
    assert_eq!(ring.wait(1).combat.result(), Some(MatchResult::Winner(2)));
    assert_eq!(timed(1.0).wait(60).combat.result(), Some(MatchResult::Draw));
}

#[test]
fn whoever_shoved_the_victim_into_a_trap_gets_the_credit_for_a_while() {
    let shove = |by| Contact::new(Source::Shove(by), torso(B), Vec3::X * 3.0);
    let piston = Contact::new(Source::Trap { mass: 100.0 }, torso(B), Vec3::X * 7.0);
    let mut ring = timed(60.0);
    assert_eq!(ring.tick(&[piston])[0].credit, None);
    ring.tick(&[shove(C)]);
    ring.tick(&[shove(A)]);
    assert_eq!(ring.wait(200).tick(&[piston])[0].credit, Some(A));
    assert_eq!(ring.wait(60).tick(&[piston])[0].credit, None);
    assert_near(ring[A].dealt(), 35.0);
    assert_near(ring[B].received(), 105.0);
    ring.tick(&[shove(A), shove(C)]);
    assert_eq!(ring.tick(&[piston])[0].credit, None, "two equal shoves favour neither");
}

#[test]
fn team_mates_are_safe_unless_friendly_fire_is_on_and_never_score() {
    for friendly_fire in [false, true] {
        let mut ring = Ring::with(changed(Rules::default(), |rules| rules.friendly_fire = friendly_fire), &standard());
        let friend = ring.combat.add(&standard(), 0).unwrap();
        assert_eq!(ring.swing(A).tick(&[cut(A, torso(friend))]).len(), usize::from(friendly_fire));
        assert_eq!((ring[friend].health() < 100.0, ring[A].dealt()), (friendly_fire, 0.0));
    }
}

#[test]
fn a_corpse_is_pushed_but_not_hurt_and_can_be_revived() {
    let mut ring = Ring::new();
    ring.tick(&[fire(B, 100.0)]);
    let blow = ring.swing(A).tick(&[cut(A, torso(B))])[0];
    assert!(blow.damage == 0.0 && blow.impulse.x > 0.0 && !blow.lethal);
    let _ = ring.combat.revive(B);
    assert_eq!((ring[B].phase(), ring[B].health(), ring[B].received()), (Phase::Idle, 100.0, 100.0));
}

#[test]
fn a_removed_fighter_hands_its_id_on_but_not_its_credit() {
    let mut ring = Ring::new();
    ring.tick(&[Contact::new(Source::Shove(A), torso(B), Vec3::X)]);
    let _ = ring.combat.remove(A);
    assert!(ring.combat.fighter(A).is_none());
    assert_eq!(ring.combat.add(&standard(), 7), Ok(A));
    assert_eq!(ring.tick(&[fire(B, 5.0)])[0].credit, None);
}
