//! Attacks land on what they are aimed at, within their limits.

use crate::man;
use crate::stage::{self, MELEE, Stage, is_hit_by, lands};
use sinew_fighter::glam::Vec3;
use sinew_fighter::rig::{Capsule, mannequin};
use sinew_fighter::{Action, Event, Intent, Kind, Limb, Loadout, State, Stats, Target};

#[test]
fn every_starter_attack_lands_from_near_and_from_its_stated_reach_and_not_from_far_beyond() {
    for kind in MELEE.map(man) {
        for attack in kind.attacks(0) {
            let from = |distance: f32, bearing: f32| lands(kind, man("unarmed"), attack.action, distance, bearing);
            assert_eq!([from(0.7, 0.35), from(attack.reach, -0.35)], [true; 2], "{kind:?} {}", attack.name);
            assert!(!from(attack.reach + 1.2, 0.0), "{kind:?} {}", attack.name);
        }
    }
}

#[test]
fn most_blows_get_past_a_shield_that_is_not_guarding() {
    let landed: Vec<(String, f32)> = stage::landed(man("sword"), man("sword-and-shield"));
    assert!(landed.iter().map(|(_, fraction)| fraction).sum::<f32>() > 0.75 * landed.len() as f32, "{landed:?}");
}

#[test]
fn a_blow_is_aimed_down_at_a_fallen_man() {
    let (mut stage, [hero, victim]) = Stage::pair(60.0, [man("sword"), man("unarmed")], 1.2);
    stage.fight.ragdoll_mut(victim).unwrap().kill();
    stage.run(2.5);
    assert!(stage.fight[victim].state() == State::Settling && stage.fight[victim].chest().y < 0.3);
    for attack in man("sword").attacks(0) {
        let mut stage: Stage = stage.clone();
        stage.fight.set_intent(hero, Intent::default().target(Target::Fighter(victim)).press(attack.action)).unwrap();
        assert!(stage.run(1.0).iter().any(|event| is_hit_by(event, hero)), "{}", attack.name);
    }
}

#[test]
fn a_thrust_passes_through_the_point_that_it_is_aimed_at() {
    let thrust: Action = man("sword").attacks(0).iter().find(|attack| attack.name == "thrust").unwrap().action;
    for point in [Vec3::new(0.6, 0.5, 1.5), Vec3::new(-0.8, 1.9, 1.4), Vec3::new(0.0, 1.2, 1.0)] {
        let mut stage: Stage = Stage::new(240.0);
        let hero = stage.spawn(man("sword"), Vec3::ZERO, 0.0, 0);
        stage.fight.set_intent(hero, Intent::default().target(Target::Point(point)).press(thrust)).unwrap();
        let mut nearest: f32 = f32::MAX;
        for _ in 0..stage.ticks(0.7) {
            stage.tick();
            if stage.fight[hero].traced_tip(Limb::RightHand).is_some() {
                nearest = nearest.min(stage::blades(&stage.fight[hero])[0].gap(Capsule::new(point, point, 0.0)));
            }
        }
        assert!(nearest < 0.02, "{point}: {nearest}");
    }
}

#[test]
fn aiming_keeps_to_its_limits() {
    let mut stats: Stats = Stats::default();
    (stats.aim.lunge, stats.aim.turn) = (0.2, 0.1);
    let kind: Kind =
        Kind::builder(mannequin::model()).height(1.8).loadout(Loadout::sword()).stats(stats).build().unwrap();
    let end = |target: Target| {
        let mut stage: Stage = Stage::new(60.0);
        let hero = stage.spawn(&kind, Vec3::ZERO, 0.0, 0);
        stage.fight.set_intent(hero, Intent::default().target(target).attack(true)).unwrap();
        stage.run(0.8);
        stage.fight[hero].root()
    };
    let (plain, aimed) = (end(Target::None), end(Target::Point(Vec3::new(1.5, 1.2, 2.4))));
    let (further, turned) =
        (aimed.translation.length() - plain.translation.length(), aimed.rotation.angle_between(plain.rotation));
    assert!((0.17..0.205).contains(&further) && (0.09..0.105).contains(&turned), "{further} m and {turned} rad");
}

#[test]
fn a_dodge_beats_an_aimed_attack_by_getting_out_of_its_way() {
    for way in [Vec3::Z, Vec3::X, Vec3::NEG_X] {
        let (mut stage, [hero, victim]) = Stage::pair(60.0, [man("spear"), man("unarmed")], 2.2);
        stage.fight.set_intent(hero, Intent::default().attack(true)).unwrap();
        stage.run(0.15);
        let mut still: Stage = stage.clone();
        stage.fight.set_intent(victim, Intent::walk(way).press(Action::Dodge)).unwrap();
        assert!(stage.run(0.6).contains(&Event::Missed(hero)), "{way}");
        assert!((stage.fight[victim].position() - Vec3::Z * 2.2).dot(way) > 0.9, "{way}");
        assert!(still.run(0.6).iter().any(|event| is_hit_by(event, hero)));
    }
}

#[test]
fn the_smallest_and_the_largest_hit_each_other() {
    let [small, large] = [0.3, 5.0].map(|height| stage::man(height, Loadout::sword()));
    assert!(stage::chosen_landed(&small, &large) >= 0.8);
    // From under its own knees the giant cannot step back far enough.
    assert!(stage::chosen_landed(&large, &small) >= 0.7);
}

/// The dwarf reaches only the giant's feet, which are not on the way to its root; and only a low kick reaches the dwarf.
#[test]
fn the_smallest_and_the_largest_hit_each_other_with_bare_hands_and_feet() {
    let [small, large] = [0.3, 5.0].map(|height| stage::man(height, Loadout::unarmed()));
    for kinds in [[&small, &large], [&large, &small]] {
        let (mut swings, mut hits) = (0, 0);
        for seed in 0..4 {
            let mut stage: Stage = Stage::duel(60.0, kinds, seed);
            let (victim, _) = stage.bots.pop().unwrap();
            for _ in 0..stage.ticks(15.0) {
                let events: Vec<Event> = stage.tick().to_vec();
                swings += events.iter().filter(|event| matches!(event, Event::Swung(_))).count();
                hits += events.iter().filter(|event| is_hit_by(event, stage.bots[0].0)).count();
                if !stage.fight[victim].is_on_feet() {
                    break;
                }
            }
        }
        assert!(hits >= 4 && 10 * hits >= 8 * swings, "{} m: {hits} of {swings}", kinds[0].height());
    }
    assert!(stage::chosen_landed(&large, &small) >= 0.7);
}

/// The dodger's shield took the blow, so a dodge in good time ended as a block.
#[test]
fn a_late_dodge_slips_a_blow_with_shield_and_all() {
    let (mut stage, [hero, victim]) = Stage::pair(60.0, [man("sword"), man("sword-and-shield")], 1.3);
    stage.fight.set_intent(hero, Intent::default().attack(true)).unwrap();
    stage.run(0.3);
    stage.fight.set_intent(victim, Intent::walk(Vec3::NEG_Z).press(Action::Dodge)).unwrap();
    let outcome = |event: &Event| if let Event::Blow(blow) = event { Some(blow.outcome) } else { None };
    let outcomes: Vec<_> = stage.run(0.35).iter().filter_map(outcome).collect();
    assert_eq!(outcomes, [sinew_fighter::Outcome::Dodged]);
}

#[test]
fn a_bot_that_has_a_sword_throws_no_grenade_at_its_own_feet() {
    let loadouts = [Loadout::grenades(), Loadout::sword()];
    let kind = sinew_fighter::Kind::builder(sinew_fighter::rig::mannequin::model()).loadouts(loadouts).build().unwrap();
    let mut throws: u32 = 0;
    for seed in 0..6 {
        let (mut stage, ids) = Stage::pair(60.0, [&kind, man("sword")], 5.0 + 2.0 * seed as f32);
        stage.bots = ids.into_iter().map(|id| (id, sinew_fighter::Bot::new(seed))).collect();
        for _ in 0..240 {
            if stage.tick().contains(&Event::Threw(ids[0])) {
                throws += 1;
                assert!(stage.fight[ids[0]].position().distance(stage.fight[ids[1]].position()) > 2.9, "seed {seed}");
            }
        }
    }
    assert!(throws > 0);
}
