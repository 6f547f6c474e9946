//! What went wrong when the crates were joined by hand. Those that need the corpus are in `corpus.rs`.

use crate::stage::{self, Stage, Watch, chosen_landed, is_hit_by};
use crate::{disguised, man, pack, unchanged};
use sinew_fighter::glam::{Quat, Vec3};
use sinew_fighter::rig::{Material, Model, Role, Skeleton, SkinJoint, SkinnedMesh, Vertex, mannequin};
use sinew_fighter::{
    Action, BodyPart, Cause, Event, Fight, FighterId, Harm, Intent, Kind, Limb, Loadout, Outcome, Side, State, Struck,
    Target,
};

fn blow(events: &[Event]) -> sinew_fighter::Blow {
    events.iter().find_map(|event| if let Event::Blow(blow) = event { Some(*blow) } else { None }).expect("a blow")
}

fn harm(stage: &mut Stage, id: FighterId, cause: Cause, velocity: Vec3) {
    let (body, point) = (stage.fight[id].kind().ragdoll().body(BodyPart::Chest).unwrap(), stage.fight[id].chest());
    stage.fight.hurt(id, Harm { cause, by: None, body, point, velocity }).unwrap();
}

/// The mannequin's shield swung up to 7 cm into its head and trunk, and that of a stout figure 30 cm.
#[test]
fn a_shield_stays_out_of_its_owner() {
    let broad = sinew_fighter::Item::new("pavise", 4.0, sinew_fighter::Form::Shield { radius: 0.5, thickness: 0.04 });
    for shield in [sinew_fighter::Item::shield(), broad.with_grip(sinew_fighter::Item::shield().grip)] {
        let kind = stage::man(1.8, Loadout::new("shielded", Some(shield), Some(sinew_fighter::Item::sword())));
        let mut stage: Stage = Stage::duel(60.0, [&kind; 2], 1);
        for tick in 0..900 {
            stage.tick();
            stage.heal();
            let depths = stage.fight.fighters().filter(|own| own.is_on_feet()).map(stage::shield_depth);
            let deepest: f32 = depths.fold(0.0, f32::max);
            assert!(deepest < 0.02, "{deepest} m in tick {tick}");
        }
    }
}

#[test]
fn a_giant_hits_a_man_and_a_dwarf_and_they_hit_back() {
    let [giant, dwarf] = [4.5, 0.9].map(|height| stage::man(height, Loadout::sword()));
    for pair in [[&giant, man("unarmed")], [&giant, &dwarf], [&dwarf, &giant]] {
        assert!(chosen_landed(pair[0], pair[1]) >= 0.8, "{pair:?}");
    }
}

#[test]
fn what_is_drawn_is_what_hits_at_every_rate() {
    for rate in [30.0, 60.0, 240.0] {
        let mut watch: Watch = Watch::default();
        watch.duel(Stage::duel(rate, [man("two-handed"), man("dual")], 1), 12.0);
        assert!(watch.traced > 10 && watch.drawn_off < 0.002 && watch.hits > 0, "{rate} Hz: {} m", watch.drawn_off);
    }
}

#[test]
fn a_fist_fight_ends_and_a_kick_does_more_than_a_jab() {
    let mut stage: Stage = Stage::duel(60.0, [man("unarmed"); 2], 2);
    let mut events: Vec<Event> = Vec::new();
    while stage.fight.fighters().all(|fighter| fighter.is_alive()) && stage.fight.combat().time() < 120.0 {
        events.extend(stage.run(1.0));
    }
    assert!(events.iter().any(|event| matches!(event, Event::Died(..))));
    assert!(events.iter().any(|event| matches!(event, Event::Blow(blow) if blow.poise_broken)));

    let [jab, kick] = ["jab", "kick"].map(|name| {
        let (mut stage, [hero, _]) = Stage::pair(60.0, [man("unarmed"), man("grenades")], 1.1);
        let attack = man("unarmed").attacks(0).iter().find(|attack| attack.name == name).unwrap();
        stage.fight.set_intent(hero, Intent::default().press(attack.action)).unwrap();
        blow(&stage.run(1.0))
    });
    assert!(kick.damage > 1.5 * jab.damage && kick.impulse.length() > 2.0 * jab.impulse.length(), "{jab:?} {kick:?}");
}

#[test]
fn dwarfs_and_giants_take_as_many_blows_to_fall_as_men_do() {
    let blows_to_fall = |height: f32| {
        let (kind, size) = (stage::man(height, Loadout::sword()), height / 1.8);
        let (mut stage, [hero, victim]) =
            Stage::pair(60.0, [&kind, &stage::man(height, Loadout::grenades())], 1.5 * size);
        let mut hits: i32 = 0;
        while !stage.fight[victim].state().is_down() && hits < 20 && stage.fight.combat().time() < 60.0 {
            let way: Vec3 = stage.fight[victim].position() - stage.fight[hero].position();
            let is_near: bool = way.length() < 1.7 * size;
            let press = Intent::default().press(kind.attacks(0)[0].action);
            stage.fight.set_intent(hero, if is_near { press } else { Intent::walk(way / size) }).unwrap();
            stage.fight.heal(victim, 1e5).unwrap();
            hits += stage.tick().iter().filter(|event| is_hit_by(event, hero)).count() as i32;
        }
        hits
    };
    let [dwarfs, men, giants] = [0.9, 1.8, 4.5].map(blows_to_fall);
    assert!(
        (2..10).contains(&men) && (dwarfs - men).abs() <= 1 && (giants - men).abs() <= 1,
        "{dwarfs}, {men} and {giants}"
    );
}

#[test]
fn a_second_hand_stays_on_its_hilt_through_a_hard_blow() {
    for way in [Vec3::NEG_Z, Vec3::X, Vec3::NEG_X] {
        let mut stage: Stage = Stage::new(60.0);
        let hero: FighterId = stage.spawn(man("two-handed"), Vec3::ZERO, 0.0, 0);
        stage.run(0.3);
        let (fighter, forearm) =
            (&stage.fight[hero], man("two-handed").ragdoll().body(BodyPart::Forearm(Side::Left)).unwrap());
        let point: Vec3 = fighter.hurt_shape(forearm).unwrap().world().center();
        let _ = stage.fight.ragdoll_mut(hero).unwrap().hit(forearm, point, way * 100.0);
        let mut staggered: bool = false;
        for _ in 0..90 {
            stage.tick();
            let fighter = &stage.fight[hero];
            let hilt: Vec3 = fighter.items().next().unwrap().transform.transform_point(Vec3::Y * -0.12);
            staggered |= fighter.state() == State::Staggering;
            assert!(
                fighter.is_on_feet() && fighter.tip(Limb::LeftHand).distance(hilt) < 0.02,
                "{way}: {}",
                fighter.tip(Limb::LeftHand).distance(hilt)
            );
        }
        assert!(staggered);
    }
}

#[test]
fn no_attack_starts_in_a_fall_or_a_get_up() {
    let mut stage: Stage = Stage::new(60.0);
    let hero: FighterId = stage.spawn(man("sword"), Vec3::ZERO, 0.0, 0);
    harm(&mut stage, hero, Cause::Trap(40.0), Vec3::NEG_Z * 8.0);
    let mut events: Vec<Event> = stage.run(0.1);
    while !events.contains(&Event::GotUp(hero)) {
        assert!(stage.fight[hero].attack().is_none() && stage.fight.combat().time() < 10.0);
        stage.fight.set_intent(hero, Intent::default().attack(true)).unwrap();
        events.extend(stage.tick());
    }
    assert!(events.contains(&Event::Fell(hero)) && stage.run(1.0).contains(&Event::Swung(hero)));
}

#[test]
fn the_dead_go_down_with_or_without_a_death_clip() {
    let sink = |time: f32, pose: &mut sinew_fighter::rig::Pose| {
        let hips = mannequin::humanoid().joint(Role::Hips);
        let _ = pose.set_rotation(hips, Quat::from_rotation_x(-1.6 * time / 0.9));
    };
    let dying: Kind =
        Kind::builder(mannequin::model()).clips(pack([disguised("stagger", "Death", sink)])).build().unwrap();
    for (kind, has_clip) in [(man("sword"), false), (&dying, true)] {
        let mut stage: Stage = Stage::new(60.0);
        let hero: FighterId = stage.spawn(kind, Vec3::ZERO, 0.0, 0);
        harm(&mut stage, hero, Cause::Hazard(1e3), Vec3::ZERO);
        let events: Vec<Event> = stage.run(6.0);
        assert!(events.contains(&Event::Died(hero, None)) && events.contains(&Event::Fell(hero)));
        assert_eq!(
            events.iter().any(|event| matches!(event, Event::Played(_, clip) if kind.clips()[*clip].name == "Death")),
            has_clip
        );
        assert!(stage.fight[hero].state().is_down() && stage.fight[hero].chest().y < 0.4);
    }
}

/// The mannequin with one joint in its back, so that its ragdoll has other bodies at other indices.
fn short_backed() -> Model {
    let (old, mut builder) = (mannequin::skeleton(), Skeleton::builder());
    let mut kept = std::collections::BTreeMap::new();
    for joint in old.joints().filter(|&joint| !["spine_02", "spine_03"].contains(&old.name(joint))) {
        let parent = old.ancestors(joint).find(|parent| kept.contains_key(parent));
        let offset: Vec3 =
            old.rest_model().position(joint) - parent.map_or(Vec3::ZERO, |parent| old.rest_model().position(parent));
        let new = builder.joint(
            old.name(joint),
            parent.map(|parent| kept[&parent]),
            sinew_fighter::Transform::from_translation(offset),
        );
        kept.insert(joint, new);
    }
    Model::new(builder.build().unwrap())
}

#[test]
fn a_blow_names_the_victims_own_body() {
    let other: Kind = Kind::builder(short_backed()).loadout(Loadout::grenades()).build().unwrap();
    assert_ne!(other.ragdoll().body(BodyPart::Head), man("sword").ragdoll().body(BodyPart::Head));
    for height in [0.6, 1.2, 1.7] {
        let (mut stage, [hero, victim]) = Stage::pair(60.0, [man("sword"), &other], 1.6);
        let aim: Intent = Intent::default().target(Target::Point(Vec3::new(0.0, height, 1.6)));
        stage.fight.set_intent(hero, aim.press(man("sword").attacks(0)[1].action)).unwrap();
        let before: Vec<_> = stage.fight[victim].hurt_shapes().collect();
        let blow = blow(&stage.run(0.6));
        let Struck::Body(index, part) = blow.struck else { panic!("{blow:?}") };
        assert_eq!(other.ragdoll().bodies()[index].part, part);
        assert!(
            before[index].world().gap(sinew_fighter::rig::Capsule::new(blow.point, blow.point, 0.0)) < 0.1,
            "{blow:?}"
        );
    }
}

#[test]
fn a_team_mates_shield_stops_a_blow_only_where_the_rules_count_it() {
    // Teams whose numbers share their low bits must not be taken for one.
    for (friendly_fire, team, counts) in [(false, 0, false), (true, 0, true), (false, 32, true)] {
        let (mut stage, mut rules) = (Stage::new(60.0), Fight::default_rules());
        rules.friendly_fire = friendly_fire;
        stage.fight = Fight::with_rules(1.0 / 60.0, rules).unwrap();
        let hero: FighterId = stage.spawn(man("spear"), Vec3::ZERO, 0.0, 0);
        let other: FighterId = stage.spawn(man("sword-and-shield"), Vec3::Z * 2.2, std::f32::consts::PI, team);
        stage.fight.set_intent(other, Intent::default().target(Target::None).guard(true)).unwrap();
        stage.run(0.5);
        let shield: Vec3 = stage.fight[other].items().next().unwrap().transform.translation;
        stage.fight.set_intent(hero, Intent::default().target(Target::Point(shield)).attack(true)).unwrap();
        let (mut events, mut furthest): (Vec<Event>, f32) = Default::default();
        for _ in 0..40 {
            events.extend(stage.tick());
            furthest = furthest.max(stage.fight[hero].traced_tip(Limb::RightHand).map_or(0.0, |tip| tip.z));
        }
        if counts {
            assert_eq!((blow(&events).target, blow(&events).outcome), (Some(other), Outcome::Block));
        } else {
            assert!(events.contains(&Event::Missed(hero)) && furthest > shield.z + 0.2, "{furthest} {shield}");
        }
    }
}

#[test]
fn scenery_in_a_characters_file_is_no_part_of_its_height() {
    let mut model: Model = mannequin::model();
    let corners = [Vec3::new(-9.0, 0.0, -3.0), Vec3::new(9.0, 0.0, -3.0), Vec3::new(0.0, 12.0, -3.0)]
        .map(|corner| Vertex::new(corner, Vec3::Z));
    let skin = vec![SkinJoint { joint: model.skeleton.joint("root").unwrap(), inverse_bind: Default::default() }];
    let backdrop = SkinnedMesh::new(
        &model.skeleton,
        "backdrop",
        corners.to_vec(),
        vec![[0, 1, 2]],
        skin,
        Material::new("grey", [0.5; 4]),
    );
    model.meshes.push(backdrop.unwrap());
    let kind: Kind =
        Kind::builder(model).clips(pack([disguised("idle", "Idle", unchanged)])).height(1.8).build().unwrap();
    let head: f32 = kind.model().skeleton.rest_model().position(kind.humanoid().joint(Role::Head)).y;
    assert!((head - 1.61).abs() < 0.02 && kind.model().meshes.len() == 3, "{head}");
}

#[test]
fn how_hard_it_reels_follows_from_mass_and_poise() {
    let after = |mass: f32, poise: f32| {
        let mut stats = sinew_fighter::Stats::default();
        (stats.poise, stats.health) = (poise, 1e3);
        let kind: Kind =
            Kind::builder(mannequin::model()).loadout(Loadout::unarmed()).mass(mass).stats(stats).build().unwrap();
        let (mut stage, [hero, victim]) = Stage::pair(60.0, [man("two-handed"), &kind], 1.9);
        stage.fight.set_intent(hero, Intent::default().press(Action::Heavy)).unwrap();
        let events: Vec<Event> = stage.run(1.6);
        (blow(&events).poise_broken, events.contains(&Event::Fell(victim)))
    };
    assert_eq!(
        [after(20.0, 150.0), after(300.0, 150.0), after(300.0, 10.0)],
        [(true, true), (false, false), (true, false)]
    );
}
