//! Fights on moving decks and in clutter.

use crate::clutter::{cluttered_duel, deck, duel_on};
use crate::properties::config;
use crate::stage::{MELEE, Stage, is_hit_by};
use crate::{disguised, man, pack};
use proptest::prelude::*;
use sinew_fighter::glam::{Vec3, vec3};
use sinew_fighter::rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder, RigidBodyHandle};
use sinew_fighter::rig::mannequin;
use sinew_fighter::{Action, Event, Intent, Kind, Random, Side, Struck, Target, starter};
use std::f32::consts::PI;

const DECKS: [Vec3; 4] = [Vec3::ZERO, vec3(9.0, 0.0, 12.0), vec3(0.0, 0.0, -15.0), vec3(1.0, -6.0, 0.0)];

fn aboard(stage: &Stage, deck: RigidBodyHandle, point: Vec3) -> Vec3 {
    stage.world.bodies[deck].position().inverse_transform_point(point)
}

/// What happened, without where.
fn gist(event: &Event) -> Option<String> {
    match event {
        Event::Blow(blow) => Some(format!("{:?} {:?} {:?}", blow.attacker, blow.outcome, blow.struck)),
        Event::Swung(_) | Event::Missed(_) | Event::Fell(_) | Event::GotUp(_) => Some(format!("{event:?}")),
        _ => None,
    }
}

#[test]
fn nobody_is_stuck_in_a_cluttered_duel() {
    let count: u64 = std::env::var("SINEW_SOAK").map_or(6, |count| count.parse().unwrap());
    let duel = |seed: u64| (seed, cluttered_duel([seed, seed / 6].map(|pick| man(MELEE[pick as usize % 6])), seed));
    let fared: Vec<_> = (0..count).map(duel).collect();
    assert!(fared.iter().all(|(_, fared)| fared.falls > 0));
    assert!(
        fared.iter().all(|(_, fared)| fared.stuck == 0),
        "{:?}",
        fared.iter().filter(|(_, fared)| fared.stuck > 0).collect::<Vec<_>>()
    );
}

#[test]
fn a_blade_meets_the_wall_of_a_moving_deck_when_it_would_at_rest() {
    for from_wall in [0.7, 1.0, 1.2, 1.4, 1.6, 1.8] {
        let strike = |velocity: Vec3| {
            let (mut stage, _) = deck(60.0, velocity, 0.0, None);
            let hero = stage.spawn(man("sword"), Vec3::Z * (5.0 - from_wall), 0.0, 0);
            stage.run(0.2);
            stage.fight.set_intent(hero, Intent::default().target(Target::None).press(Action::Light)).unwrap();
            (0..90).find(|_| {
                stage.tick().iter().any(|event| matches!(event, Event::Blow(blow) if blow.struck == Struck::Level))
            })
        };
        assert_eq!(DECKS.map(strike), [strike(Vec3::ZERO); 4], "{from_wall} m from the wall");
    }
}

#[test]
fn arrows_and_grenades_find_their_mark_on_a_moving_deck_and_stay_where_they_land() {
    for (velocity, loadout) in DECKS.into_iter().flat_map(|velocity| [(velocity, "bow"), (velocity, "grenades")]) {
        let (mut stage, deck) = deck(60.0, velocity, 0.0, None);
        let hero = stage.spawn(man(loadout), vec3(-3.0, 0.0, 0.0), 0.5 * PI, 0);
        let other = stage.spawn(man("unarmed"), vec3(3.0, 0.0, 0.0), 0.0, 1);
        stage.fight.set_intent(other, Intent::default().target(Target::None)).unwrap();
        stage.run(0.3);
        stage.fight.set_intent(hero, Intent::default().press(Action::Light)).unwrap();
        assert!(stage.run(2.5).iter().any(|event| is_hit_by(event, hero)), "{loadout} at {velocity}");

        stage.fight.despawn(other, &mut stage.world).unwrap();
        let mark = |stage: &Stage| stage.world.bodies[deck].position().transform_point(vec3(3.0, 0.0, 2.0));
        for tick in 0..180 {
            let intent: Intent = Intent::default().target(Target::Point(mark(&stage)));
            stage.fight.set_intent(hero, if tick == 40 { intent.press(Action::Light) } else { intent }).unwrap();
            stage.tick();
        }
        let left = stage
            .fight
            .missiles()
            .iter()
            .map(|missile| missile.position())
            .chain(stage.fight.fires().iter().map(|fire| fire.center));
        assert!(left.last().is_some_and(|at| at.distance(mark(&stage)) < 0.4), "{loadout} at {velocity}");
    }
}

#[test]
fn it_stands_and_falls_on_a_boat_that_outweighs_it() {
    let mut stage: Stage = Stage::new(60.0);
    let boat = ColliderBuilder::cuboid(4.0, 0.3, 4.0).mass(3000.0).friction(0.8);
    stage.world.insert(RigidBodyBuilder::dynamic().translation(Vec3::Y * 0.3), boat);
    stage.world.step();
    let hero = stage.spawn(man("sword"), Vec3::Y * 0.6, 0.0, 0);
    stage.run(1.0);
    assert!(stage.fight[hero].is_planted(Side::Left) && (stage.fight[hero].position().y - 0.6).abs() < 0.01);
    stage.fight.ragdoll_mut(hero).unwrap().knock_down();
    assert!(stage.run(8.0).contains(&Event::GotUp(hero)) && (stage.fight[hero].position().y - 0.6).abs() < 0.01);
}

#[test]
fn one_who_is_spawned_above_a_moving_deck_comes_down_where_it_would_at_rest() {
    for velocity in DECKS {
        let (mut stage, deck) = deck(60.0, velocity, 0.0, None);
        let hero = stage.spawn(man("sword"), Vec3::Y * 0.4, 0.0, 0);
        stage.run(1.0);
        assert!(aboard(&stage, deck, stage.fight[hero].position()).length() < 0.02, "{velocity}");
    }
}

#[test]
fn an_intent_to_move_cuts_the_end_of_a_get_up_short() {
    // These stand after two thirds of their length, and linger.
    let lingering = ["get_up_front", "get_up_back"].map(|name| {
        let clip = starter::model().clip(name).unwrap();
        disguised(name, name, |time, pose| _ = clip.sample((1.5 * time).min(clip.duration()), pose))
    });
    let kind: Kind = Kind::builder(mannequin::model()).clips(pack(lingering)).build().unwrap();
    let get_up = |travel: Vec3| {
        let mut stage: Stage = Stage::new(60.0);
        let hero = stage.spawn(&kind, Vec3::ZERO, 0.0, 0);
        stage.fight.ragdoll_mut(hero).unwrap().knock_down();
        // Both fall alike.
        stage.run(1.0);
        stage.fight.set_intent(hero, Intent::walk(travel)).unwrap();
        let ticks: usize = (0..600).find(|_| stage.tick().contains(&Event::GotUp(hero))).unwrap();
        assert!(stage.fight[hero].chest().y > 1.1, "{}", stage.fight[hero].chest());
        ticks
    };
    let (eager, idle) = (get_up(Vec3::Z), get_up(Vec3::ZERO));
    assert!(eager + 20 < idle, "{eager} {idle}");
}

/// How a fight on a deck at `velocity` differs from the same fight at rest, where one starts `nudge` metres off its place.
/// For each tick it gives the furthest that any body is from its twin, in metres, until somebody falls or staggers on its
/// own feet, which are chaotic. With `acted`, staggers are acted instead, and are compared too.
/// `None` if the two part before: in an event, in which feet are planted, or by 5 cm.
fn offsets_on_a_deck(velocity: Vec3, nudge: Vec3, loadouts: [usize; 2], seed: u64, acted: bool) -> Option<Vec<f32>> {
    let mut fights = [(Vec3::ZERO, nudge), (velocity, Vec3::ZERO)].map(|(velocity, nudge)| {
        let (mut stage, deck) = deck(60.0, velocity, 0.0, None);
        duel_on(&mut stage, loadouts.map(|pick| man(MELEE[pick])), seed, nudge);
        for (id, _) in stage.bots.iter().filter(|_| acted) {
            let ragdoll = stage.fight.ragdoll_mut(*id).unwrap();
            let mut settings = *ragdoll.settings();
            settings.support = sinew_ragdoll::Support::Animated;
            ragdoll.set_settings(settings).unwrap();
        }
        (stage, deck)
    });
    // Both get the input of the bots at rest. Their own would press a tick apart over a millimetre's difference.
    let mut bots = std::mem::take(&mut fights[0].0.bots);
    fights[1].0.bots.clear();
    let mut offsets: Vec<f32> = Vec::new();
    let is_chaotic = |own: &sinew_fighter::Fighter| own.state().is_down() || own.ragdoll().balance().is_some();
    while offsets.len() < 360 && !fights[0].0.fight.fighters().any(is_chaotic) {
        for (id, bot) in &mut bots {
            let intent: Intent = bot.think(&fights[0].0.fight, *id, &fights[0].0.world);
            fights.iter_mut().for_each(|(stage, _)| stage.fight.set_intent(*id, intent).unwrap());
        }
        let mut gists = fights.each_mut().map(|(stage, _)| stage.tick().iter().filter_map(gist).collect::<Vec<_>>());
        // Rounding orders two blows that land at the same moment.
        gists.iter_mut().for_each(|gists| gists.sort());
        let [still, moving] = fights.each_ref().map(|(stage, deck)| {
            let shapes = stage.fight.fighters().flat_map(|own| own.hurt_shapes());
            let feet = stage.fight.fighters().map(|own| Side::BOTH.map(|side| own.is_planted(side)));
            (
                shapes.map(|shape| aboard(stage, *deck, shape.world().center())).collect::<Vec<_>>(),
                feet.collect::<Vec<_>>(),
            )
        });
        let offset: f32 = still.0.iter().zip(&moving.0).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
        offsets.push(offset);
        if gists[0] != gists[1] || still.1 != moving.1 || offset > 0.05 {
            return None;
        }
    }
    Some(offsets)
}

proptest! {
    #![proptest_config(config(8))]

    /// A struck limb is solved to a fraction of a millimetre, and that can decide whether a foot lifts in this tick or the
    /// next. So the fight at rest can go several ways when it starts up to 2 mm apart. The moving one goes one of them.
    #[test]
    fn a_fight_on_a_steady_deck_matches_the_same_fight_at_rest(
        velocity in prop::array::uniform3(-9f32..9.0).prop_map(Vec3::from),
        loadouts in [0..6usize, 0..6usize],
        seed in 0..1000u64,
        acted in any::<bool>(),
    ) {
        let mut random: Random = Random(seed);
        let nudge = |_| vec3(random.range(-1.0, 1.0), 0.0, random.range(-1.0, 1.0)).clamp_length_max(1.0) * 0.002;
        let mut nudges = std::iter::once(Vec3::ZERO).chain((0..40).map(nudge));
        let offsets = nudges.find_map(|nudge| offsets_on_a_deck(velocity, nudge, loadouts, seed, acted));
        let mut offsets: Vec<f32> = offsets.ok_or(TestCaseError::fail("it parts from every fight at rest"))?;
        offsets.sort_by(f32::total_cmp);
        prop_assert!(offsets[offsets.len() / 2] < 0.005, "{} m in most ticks", offsets[offsets.len() / 2]);
    }
}
