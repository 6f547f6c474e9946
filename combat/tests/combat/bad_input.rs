//! Bad ids, numbers and settings.

use sinew_combat::glam::Vec3;
use sinew_combat::{
    Action, Combat, Contact, Error, Explosion, FighterId, Mode, MoveSet, PowerUp, Rules, Source, Status,
};

use crate::{A, B, Ring, changed, cut, fire, standard, torso};

#[test]
fn a_refused_call_names_its_cause_and_changes_nothing() {
    let before = Ring::new().swing(A).combat.clone();
    let (mut combat, nobody) = (before.clone(), FighterId(99));
    for bad in [f32::NAN, f32::INFINITY, -1e30, f32::MAX] {
        let statuses = [
            combat.report(changed(cut(A, torso(B)), |contact| contact.velocity.x = bad)),
            combat.report(cut(A, torso(B)).at(0.0, Vec3::splat(bad), Vec3::X)),
            combat.report(cut(A, torso(B)).at(0.0, Vec3::X, Vec3::splat(bad))),
            combat.report(fire(B, bad)),
            combat.report(Contact::new(Source::Trap { mass: bad }, torso(B), Vec3::X)),
            combat.explode(Explosion::new(None, Vec3::ZERO, bad, 1.0, 1.0), [(B, Vec3::X)]),
            combat.grant(A, PowerUp::Speed, bad, 1.0),
            combat.grant(A, PowerUp::Speed, 2.0, bad),
            combat.heal(A, bad),
            combat.spend_stamina(A, bad),
            combat.interrupt(A, bad),
            combat.equip(A, &MoveSet::default(), bad),
        ];
        assert_eq!(statuses, [Status::BadNumber; 12]);
        assert_eq!(combat.advance(bad), Status::BadTime);
        assert!(bad.is_finite() || combat.report(cut(A, torso(B)).at(bad, Vec3::X, Vec3::X)) == Status::BadTime);
    }
    let statuses = [
        combat.set_input(nobody, Action::Light),
        combat.report(cut(nobody, torso(B))),
        combat.report(cut(A, torso(nobody))),
        combat.set_down(nobody, true),
        combat.remove(nobody),
    ];
    assert_eq!(statuses, [Status::UnknownFighter; 5]);
    assert_eq!(combat.set_stance(A, "crane"), Status::UnknownStance);
    assert_eq!(combat, before);
}

#[test]
fn an_arrow_outlives_its_archer() {
    let arrow = Contact::new(Source::Projectile { by: Some(FighterId(99)), mass: 0.04 }, torso(B), Vec3::X * 50.0);
    let blow = Ring::new().tick(&[arrow])[0];
    assert!(blow.damage > 0.0 && blow.credit.is_none());
}

#[test]
fn bad_settings_are_refused_by_field() {
    let error = Combat::new(changed(Rules::default(), |rules| rules.glancing = 2.0)).unwrap_err();
    assert_eq!(error.to_string(), "`glancing` is 2, but must be from 0 to 1");
    for (error, field) in [
        (Combat::new(changed(Rules::default(), |rules| rules.stone.mass = f32::NAN)).err(), "stone.mass"),
        (Combat::new(Rules::new(Mode::Timed(0.0))).err(), "mode"),
        (Combat::default().add(&changed(standard(), |def| def.health = 0.0), 0).err(), "health"),
    ] {
        assert!(matches!(&error, Some(Error::Invalid { what, .. }) if what == field), "{error:?}");
    }
}

#[test]
fn zeros_are_taken_and_leave_every_number_finite() {
    let mut combat = Ring::new().swing(A).combat.clone();
    let statuses = [
        combat.advance(0.0),
        combat.report(changed(cut(A, torso(B)), |contact| contact.velocity = Vec3::ZERO)),
        combat.report(fire(B, 0.0)),
        combat.explode(Explosion::new(None, Vec3::ZERO, 1.0, 0.0, 0.0), [(B, Vec3::ZERO)]),
        combat.heal(B, 0.0),
        combat.spend_stamina(B, 0.0),
        combat.interrupt(B, 0.0),
    ];
    assert_eq!(statuses, [Status::Ok; 7]);
    assert!(combat.resolve().iter().all(|blow| (blow.damage, blow.impulse, blow.severity) == (0.0, Vec3::ZERO, 0.0)));
    assert_eq!(combat[B].health(), 100.0);
    assert!(combat[A].clock().is_finite() && combat[B].stun_progress().is_none_or(f32::is_finite));
}

#[cfg(feature = "serde")]
#[test]
fn a_snapshot_whose_move_is_not_in_its_set_is_refused() {
    let text = serde_json::to_string(&Ring::new().swing(A).combat).unwrap().replace("\"current\":0", "\"current\":70");
    assert!(serde_json::from_str::<Combat>(&text).unwrap_err().to_string().contains("fighter 0"));
}
