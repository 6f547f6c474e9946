//! What a spectator and a player see.

use super::{Duel, DuelScreen, DuelSetup};
use crate::app::{Controls, Screen};
use crate::sim::{Character, MANNEQUIN, Match, Sources};
use crate::view::{Finish, Scene};
use sinew_fighter::{BodyPart, Event, Fighter, Intent};
use sinew_rig::glam::{Mat3, Vec3};
use winit::keyboard::KeyCode;

fn drawn(screen: &mut DuelScreen) -> Scene {
    let mut scene: Scene = Scene::default();
    screen.draw(&mut scene, 1.0);
    scene
}

/// Whether a triangle of stone that is drawn lies between the eye and a point.
fn is_hidden(scene: &Scene, point: Vec3) -> bool {
    let eye: Vec3 = scene.viewpoints[0].eye;
    let mut stone = scene.batches.iter().filter(|(_, instances)| instances[0].finish == Finish::Stone as u32);
    stone.any(|(mesh, _)| {
        mesh.triangles.iter().any(|triangle| {
            let [a, b, c] = triangle.map(|corner| Vec3::from(mesh.vertices[corner as usize].position));
            let at: Vec3 = Mat3::from_cols(b - a, c - a, eye - point).inverse() * (eye - a);
            at.min_element() >= 0.0 && at.x + at.y <= 1.0 && at.z <= 1.0
        })
    })
}

/// The middles of its head and its trunk.
fn trunk(fighter: &Fighter) -> impl Iterator<Item = Vec3> {
    let is_trunk = |part: BodyPart| matches!(part, BodyPart::Head | BodyPart::Chest | BodyPart::Pelvis);
    fighter.hurt_shapes().filter(move |shape| is_trunk(shape.part)).map(|shape| shape.world().center())
}

/// With seed 3, posts covered a fighter in half the frames from 4 to 10 s, and Yellow swung at the air with its back turned.
#[test]
fn nothing_hides_a_fighter_and_bots_swing_at_each_other() {
    let mut screen = DuelScreen::new(Duel::new(DuelSetup::new(&MANNEQUIN, 0, 3)).unwrap(), false);
    let (mut in_the_way, mut swings) = (0, 0);
    for tick in 0..1800 {
        crate::app::step(&mut screen).unwrap();
        let (scene, game) = (drawn(&mut screen), &screen.duel.game);
        for point in game.fight.fighters().filter(|fighter| fighter.is_on_feet()).flat_map(trunk) {
            assert!(!is_hidden(&scene, point), "{point} is hidden in tick {tick}");
            in_the_way += u32::from(game.ray(scene.viewpoints[0].eye, point - scene.viewpoints[0].eye).is_some());
        }
        for event in game.events() {
            let Event::Swung(id) = *event else { continue };
            let (own, foe) = (&game.fight[id], game.fighter(1 - id.index()));
            let way: Vec3 = own.root().inverse_transform_point(foe.position());
            assert!(way.z > 0.0 && way.length() < 3.5, "in tick {tick} it swings at one who is at {way}");
            swings += 1;
        }
    }
    assert!(in_the_way > 0 && swings > 5, "{in_the_way} {swings}");
}

#[test]
fn both_fighters_stay_in_the_picture_at_any_size() {
    let sized = |height: f32| {
        Character::load(&Sources {
            height: Some(height),
            loadout: sinew_fighter::Loadout::named("sword"),
            ..Sources::default()
        })
    };
    let [dwarf, giant] = [0.3, 5.0].map(|height| std::sync::Arc::new(sized(height).unwrap()));
    for (player, opponent) in [(&dwarf, &dwarf), (&*MANNEQUIN, &giant), (&giant, &dwarf)] {
        for players in 0..2 {
            let setup = DuelSetup { opponent: opponent.clone(), rotates: false, ..DuelSetup::new(player, players, 1) };
            let (mut screen, mut outside) = (DuelScreen::new(Duel::new(setup).unwrap(), false), 0);
            for _ in 0..600 {
                crate::app::step(&mut screen).unwrap();
                let to_clip = drawn(&mut screen).viewpoints[0].matrix(16.0 / 9.0);
                let is_seen = |fighter: &Fighter| to_clip.project_point3(fighter.chest()).abs().max_element() < 1.0;
                outside += u32::from(!screen.duel.game.fight.fighters().all(is_seen));
            }
            // One who is flung, or starts a new round, may be ahead of the camera for a moment.
            let heights = [0, 1].map(|index| screen.duel.game.fighter(index).kind().height());
            assert!(outside < 30, "{heights:?} with {players} players: {outside} ticks");
        }
    }
}

#[test]
fn keys_change_the_loadout_and_the_lock() {
    let mut screen = DuelScreen::new(Duel::new(DuelSetup::new(&MANNEQUIN, 2, 1)).unwrap(), false);
    let mut press = |key: KeyCode| {
        let mut controls: Controls = Controls::default();
        controls.set(key, true);
        screen.frame(0.0, &controls);
        (0..120).for_each(|_| crate::app::step(&mut screen).unwrap());
        let own: &Fighter = screen.duel.game.fighter(0);
        (own.loadout().name.clone(), super::controls::is_aiming(own.intent()))
    };
    let keys = [KeyCode::Digit2, KeyCode::Digit3, KeyCode::KeyQ, KeyCode::Digit4, KeyCode::KeyX, KeyCode::Digit1];
    let expected = [
        ("sword", false),
        ("bow", false),
        ("bow", true),
        ("grenades", true),
        ("unarmed", false),
        ("sword-and-shield", false),
    ];
    assert_eq!(keys.map(&mut press), expected.map(|(name, aiming)| (name.to_owned(), aiming)));
}

/// The player starts outside the open ground that the bot keeps to.
#[test]
fn the_bot_comes_for_a_player_who_stands_still() {
    for seed in 1..=3 {
        let mut duel: Duel = Duel::new(DuelSetup::new(&MANNEQUIN, 1, seed)).unwrap();
        (0..1200).for_each(|_| duel.tick(&[Intent::default()]));
        assert!(duel.game.summary().events.hit > 0, "seed {seed}");
    }
}
