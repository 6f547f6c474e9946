//! The rules driven by real sweeps.

use sinew_combat::glam::{Quat, Vec3};
use sinew_combat::{Action, Blow, Contact, Input, Outcome, Section, Source, Struck};
use sinew_traces::{Hits, Hurt, Motion, Placement, Scene, Shape, Tracer, Weapon};

use crate::{A, B, Ring, torso};

/// The sword of the standard slash at a time on its clock: 120° about the origin in the active phase.
fn slash(clock: f32) -> Placement {
    Placement::new(Vec3::ZERO, Quat::from_rotation_y((800.0 * (clock - 0.375)).to_radians()))
}

/// A slashes at B, who guards with a shield at `shield`. Gives the blows, and the sword as posed after each.
fn fight(dt: f32, shield: Vec3) -> Vec<(Blow, Placement)> {
    let sword = Weapon::new([sinew_traces::Section::capsule("edge", Vec3::ZERO, Vec3::Z, 0.01)]).unwrap();
    let (mut scene, mut tracer, mut hits) = (Scene::new(dt), Tracer::new(A.0), Hits::new());
    let _ = scene.add(Hurt::body(B.0, 0, Shape::capsule_y(0.5, 0.15)), Motion::still(Placement::at(Vec3::Z * 0.9)));
    let _ = scene.add(Hurt::shield(B.0, 0, Shape::disc(0.25, 0.02)), Motion::still(Placement::at(shield)));
    let mut combat = Ring::new().input(A, Action::Light).input(B, Input::GUARD).combat.clone();
    let mut blows = Vec::new();
    while combat.time() < 1.0 {
        let _ = combat.advance(dt);
        let _ = tracer.set_window(combat[A].swing(), combat[A].window());
        let _ = tracer.sweep(&sword, |t| slash(combat[A].clock_at(t)), &scene, &(), &mut hits);
        for hit in &hits {
            let source = Source::Weapon(A, Section::from_name(sword.sections()[hit.section].name()).unwrap());
            let target =
                if matches!(hit.struck, sinew_traces::Struck::Shield { .. }) { Struck::Shield(B) } else { torso(B) };
            let _ = combat.report(Contact::new(source, target, hit.velocity).at(hit.time, hit.point, hit.normal));
        }
        let new = combat.resolve().to_vec();
        blows.extend(new.into_iter().map(|blow| (blow, slash(combat[A].clock()))));
    }
    blows
}

#[test]
fn a_blocked_sword_is_posed_on_the_shield_in_the_same_tick() {
    for dt in [0.1, 1.0 / 60.0, 0.004] {
        let blows = fight(dt, Vec3::new(-0.1, 0.0, 0.6));
        let [(blow, posed)] = blows[..] else { panic!("{blows:?}") };
        assert_eq!(blow.outcome, Outcome::Block);
        let from_axis = posed.inverse_transform_point(blow.contact.point).truncate().length();
        assert!((from_axis - 0.01).abs() < 2e-4, "{from_axis}");
    }
}

#[test]
fn a_cut_from_the_unshielded_side_does_the_same_damage_at_any_tick_length() {
    for dt in [0.1, 1.0 / 60.0, 0.004] {
        let blows = fight(dt, Vec3::new(0.3, 0.0, 0.6));
        let speed = 800f32.to_radians() * (0.9f32 * 0.9 - 0.16 * 0.16).sqrt();
        assert!(blows.len() == 1 && blows[0].0.outcome == Outcome::Hit, "{blows:?}");
        assert!((blows[0].0.damage - 1.5f32.sqrt() * (speed - 2.0)).abs() < 0.01, "{blows:?}");
    }
}
