//! Weapons, shields, bows and grenades.

use crate::man;
use crate::stage::{self, Stage, Watch, is_hit_by};
use sinew_fighter::glam::Vec3;
use sinew_fighter::rapier3d::prelude::ColliderBuilder;
use sinew_fighter::rig::mannequin;
use sinew_fighter::{
    Action, Cause, Event, Form, Intent, Item, Kind, Limb, Loadout, Outcome, Part, Section, Side, Struck, Target,
};

#[test]
fn every_loadout_fights_with_planted_feet_and_no_blade_in_its_owner() {
    for loadout in stage::MELEE {
        let mut watch: Watch = Watch::default();
        watch.duel(Stage::duel(60.0, [man(loadout); 2], 3), 20.0);
        assert!(
            watch.hits >= 2 && watch.in_owner * 1000 <= watch.standing,
            "{loadout}: {} hits, {} ticks",
            watch.hits,
            watch.in_owner
        );
        assert!(watch.slides.len() > 50 && watch.slide() < 0.01, "{loadout}: {} m", watch.slide());
    }
}

#[test]
fn a_guard_meets_most_blows_with_what_the_loadout_has() {
    let cases = [
        ("sword", "sword-and-shield", Some(Struck::Shield(Side::Left))),
        ("sword", "two-handed", Some(Struck::Weapon(Side::Right))),
        ("sword", "unarmed", None),
    ];
    for (attacker, defender, guard) in cases {
        let met = man(attacker).attacks(0).iter().filter(|attack| {
            let (mut stage, [hero, other]) = Stage::pair(60.0, [man(attacker), man(defender)], 1.8);
            stage.fight.set_intent(other, Intent::default().guard(true)).unwrap();
            stage.run(0.5);
            stage.fight.set_intent(hero, Intent::default().press(attack.action)).unwrap();
            let is_met = |event: &Event| matches!(event, Event::Blow(blow) if blow.outcome == Outcome::Block && guard.is_none_or(|guard| guard == blow.struck));
            stage.run(1.0).iter().any(is_met)
        });
        let count: usize = met.count();
        assert!(if guard.is_some() { count >= 3 } else { count == 0 }, "{defender} met {count}");
    }
}

#[test]
fn a_weapon_that_does_not_guard_is_beaten_aside() {
    let (mut stage, [hero, other]) = Stage::pair(60.0, [man("two-handed"), man("dual")], 1.7);
    stage.run(0.3);
    let mut calm: Stage = stage.clone();
    let blade: Vec3 = stage::blades(&stage.fight[other])[0].b;
    stage.fight.set_intent(hero, Intent::default().target(Target::Point(blade)).attack(true)).unwrap();
    let mut moved: f32 = 0.0;
    for _ in 0..50 {
        assert!(!stage.tick().iter().any(|event| matches!(event, Event::Blow(blow) if blow.outcome != Outcome::Hit)));
        calm.tick();
        moved = moved.max(stage.fight[other].tip(Limb::LeftHand).distance(calm.fight[other].tip(Limb::LeftHand)));
    }
    assert!(moved > 0.1 && stage.fight[other].is_on_feet(), "{moved} m");
}

#[test]
fn a_wall_stops_a_swing() {
    let (mut stage, [hero, _]) = Stage::pair(60.0, [man("sword"), man("unarmed")], 1.9);
    stage.world.insert_collider(ColliderBuilder::cuboid(3.0, 3.0, 0.05).translation(Vec3::Z * 1.3), None);
    stage.run(0.1);
    stage.fight.set_intent(hero, Intent::default().attack(true)).unwrap();
    let events: Vec<Event> = stage.run(1.0);
    assert!(events.iter().any(|event| matches!(event, Event::Blow(blow) if blow.struck == Struck::Level)));
    assert!(!events.iter().any(|event| is_hit_by(event, hero)));
}

#[test]
fn a_weapon_of_your_own_has_its_shapes_mass_and_limb() {
    let mace = |mass: f32| {
        let parts = vec![Part::along(Section::Haft, 0.0, 0.45, 0.015), Part::along(Section::Blunt, 0.55, 0.55, 0.1)];
        Loadout::new("mace", None, Some(Item::new("mace", mass, Form::Weapon { parts, second_hand: None })))
    };
    let [light, heavy] = [1.0, 4.0].map(|mass| {
        let kind: Kind = stage::man(1.8, mace(mass));
        assert!(kind.attacks(0)[0].reach < man("sword").attacks(0)[0].reach - 0.15);
        let (mut stage, [hero, _]) = Stage::pair(60.0, [&kind, man("grenades")], 1.6);
        stage.fight.set_intent(hero, Intent::default().attack(true)).unwrap();
        stage
            .run(1.2)
            .into_iter()
            .find_map(|event| if let Event::Blow(blow) = event { Some(blow) } else { None })
            .unwrap()
    });
    assert_eq!(light.cause, Cause::Strike(Limb::RightHand));
    assert!(heavy.velocity.length() < light.velocity.length() && heavy.impulse.length() > 1.2 * light.impulse.length());
}

#[test]
fn an_arrow_and_a_grenade_reach_their_target() {
    for (loadout, distance) in [("bow", 11.0), ("grenades", 7.0)] {
        let (mut stage, [hero, victim]) = Stage::pair(60.0, [man(loadout), man("unarmed")], distance);
        stage.fight.set_intent(hero, Intent::default().attack(true)).unwrap();
        let events: Vec<Event> = stage.run(2.5);
        assert!(events.contains(&if loadout == "bow" { Event::Shot(hero) } else { Event::Threw(hero) }));
        assert!(
            events.iter().any(|event| is_hit_by(event, hero)) && stage.fight[victim].rules().health() < 95.0,
            "{loadout}"
        );
        assert_eq!(stage.fight.fires().len(), usize::from(loadout == "grenades"));
    }
}

#[test]
fn a_loadout_is_put_away_and_another_drawn_without_a_jump() {
    let loadouts = [Loadout::sword_and_shield(), Loadout::sword(), Loadout::bow()];
    let kind: Kind = Kind::builder(mannequin::model()).loadouts(loadouts).build().unwrap();
    let mut stage: Stage = Stage::new(60.0);
    let hero = stage.spawn(&kind, Vec3::ZERO, 0.0, 0);
    let places = |stage: &Stage| {
        let places =
            stage.fight[hero].items().map(|held| (held.item.name.clone(), (held.in_hand, held.transform.translation)));
        places.collect::<std::collections::BTreeMap<_, _>>()
    };
    stage.fight.set_intent(hero, Intent::default().loadout(2)).unwrap();
    for _ in 0..105 {
        let before = places(&stage);
        assert!(stage.fight[hero].attack().is_none() && before.len() == 3);
        stage.tick();
        assert!(
            places(&stage).iter().all(|(name, (_, place))| place.distance(before[name].1) < 0.16),
            "{before:?} {:?}",
            places(&stage)
        );
        stage.fight.set_intent(hero, Intent::default().attack(!stage.fight[hero].is_armed())).unwrap();
    }
    let in_hand: Vec<String> =
        places(&stage).into_iter().filter(|(_, (in_hand, _))| *in_hand).map(|(name, _)| name).collect();
    assert_eq!((stage.fight[hero].loadout_index(), in_hand), (2, vec!["bow".to_owned()]));
    stage.fight.set_intent(hero, Intent::default().press(Action::Light)).unwrap();
    assert!(stage.run(1.0).contains(&Event::Shot(hero)));
}
