//! Damage and impulse against their formulas.

use sinew_combat::glam::Vec3;
use sinew_combat::{Blow, BodyPart, Contact, Event, Explosion, Material, Phase, PowerUp, Section, Source, Struck};

use crate::{A, B, C, CUT_DAMAGE, Ring, assert_near, cut, fire, torso};

fn blow(contact: Contact) -> Blow {
    Ring::new().swing(A).tick(&[contact])[0]
}

#[test]
fn damage_follows_speed_section_and_part() {
    let strike = |section, part, speed| {
        blow(Contact::new(Source::Weapon(A, section), Struck::Body(B, part), Vec3::Z * speed)).damage
    };
    assert_near(strike(Section::Edge, BodyPart::Torso, 15.0), CUT_DAMAGE);
    assert_near(strike(Section::Edge, BodyPart::Torso, 28.0), 2.0 * CUT_DAMAGE);
    assert_near(strike(Section::Tip, BodyPart::Head, 15.0), 1.4 * 1.8 * CUT_DAMAGE);
    assert_near(strike(Section::Haft, BodyPart::Arm, 15.0), 0.3 * 0.6 * CUT_DAMAGE);
    assert_near(strike(Section::Blunt, BodyPart::Leg, 15.0), 0.7 * 0.7 * CUT_DAMAGE);
    assert_eq!(strike(Section::Tip, BodyPart::Head, 1.9), 0.0);
    assert_eq!(strike(Section::Edge, BodyPart::Leg, 5000.0), strike(Section::Edge, BodyPart::Leg, 60.0));
}

#[test]
fn a_glancing_blow_counts_half_its_speed() {
    assert_near(blow(cut(A, torso(B)).at(0.0, Vec3::ZERO, Vec3::Y)).damage, 1.5f32.sqrt() * 5.5);
}

#[test]
fn a_heavier_weapon_does_more_and_the_impulse_leaves_both_at_one_speed() {
    let mut ring = Ring::new();
    let _ = ring.combat.equip(A, &sinew_combat::MoveSet::standard(), 6.0);
    let blow = ring.swing(A).tick(&[cut(A, torso(B))])[0];
    assert_near(blow.damage, 2.0 * CUT_DAMAGE);
    assert_near(blow.impulse.x / 75.0, 15.0 - blow.impulse.x / 8.0);
}

#[test]
fn thrown_objects_rise_from_wood_to_stone() {
    let thrown = |material| blow(Contact::new(Source::Thrown { by: Some(C), material }, torso(B), Vec3::X * 12.0));
    let blows = [Material::Wood, Material::Metal, Material::Stone].map(thrown);
    assert!(blows.is_sorted_by(|a, b| a.damage < b.damage && a.impulse.x < b.impulse.x && a.severity < b.severity));
    assert_near(blows[2].damage, 35.0);
}

#[test]
fn an_explosion_falls_off_and_spares_nobody_in_range() {
    let mut ring = Ring::new();
    let blast = Explosion::new(Some(A), Vec3::ZERO, 4.0, 80.0, 400.0);
    let _ = ring.combat.explode(blast, [(A, Vec3::Z * -3.0), (B, Vec3::X), (C, Vec3::X * 4.1)]);
    let blows = ring.tick(&[]);
    assert_eq!(blows.iter().map(|blow| blow.impulse).collect::<Vec<_>>(), [Vec3::Z * -100.0, Vec3::X * 300.0]);
    assert_eq!([A, B, C].map(|id| ring[id].health()), [80.0, 40.0, 100.0]);
    assert_eq!((ring[A].dealt(), ring.events[0]), (60.0, Event::Exploded(blast)));
}

#[test]
fn fire_hurts_without_interrupting_and_healing_stops_at_full() {
    let mut ring = Ring::new();
    ring.swing(A).tick(&[fire(A, 7.0)]);
    assert_eq!((ring[A].health(), ring[A].phase()), (93.0, Phase::Active));
    let _ = ring.combat.heal(A, 50.0);
    assert_eq!((ring[A].health(), ring.combat.poll_event()), (100.0, Some(Event::Healed(A, 7.0))));
}

#[test]
fn power_ups_scale_their_own_quantity_and_run_out() {
    let plain = blow(cut(A, torso(B)));
    for (kind, damage, impulse) in [(PowerUp::Damage, 2.0, 1.0), (PowerUp::Strength, 1.0, 2.0)] {
        let mut ring = Ring::new();
        let _ = ring.combat.grant(A, kind, 2.0, 1.0);
        let blow = ring.swing(A).tick(&[cut(A, torso(B))])[0];
        assert_eq!((blow.damage, blow.impulse), (plain.damage * damage, plain.impulse * impulse));
        assert_eq!([ring.wait(40)[A].power(kind), ring.wait(1)[A].power(kind)], [2.0, 1.0]);
        assert_eq!(ring.events.last(), Some(&Event::PowerUpEnded(A, kind)));
    }
}
