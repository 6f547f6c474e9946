//! Files that are saved while the game runs.

use crate::stage::{Stage, logged};
use bevy::prelude::*;
use sinew_bevy::prelude::*;
use sinew_bevy::sinew::rig::mannequin;
use sinew_bevy::sinew::{self, Kind};
use std::path::Path;

/// Saves a file as an editor does that never leaves half of one.
fn save(folder: &Path, name: &str, text: impl AsRef<[u8]>) {
    sinew::rig::files::write(folder.join(name), text).unwrap();
}

fn kind(stage: &Stage, entity: Entity) -> &Kind {
    stage.characters().fighter(entity).unwrap().kind()
}

#[test]
fn a_fighter_file_reloads_and_a_bad_edit_keeps_the_last_good_one() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("fighters")).unwrap();
    save(folder.path(), "body.glb", mannequin::model().to_glb().unwrap().bytes);
    let edit = |line: &str| {
        save(
            folder.path(),
            "fighters/hero.ron",
            format!("(\n  version: 1,\n  character: \"../body.glb\",\n  {line}\n)"),
        );
    };
    edit("stats: (health: 150),");
    let mut stage: Stage = Stage::in_folder(folder.path(), true);
    let fighter: Fighter = Fighter::new(0).with_file(stage.load("fighters/hero.ron"));
    let hero: Entity = stage.spawn((fighter.clone(), Transform::from_xyz(2.0, 0.0, 0.0)));
    stage.wait_until_ready(hero);
    let health = |stage: &Stage, entity: Entity| kind(stage, entity).stats().health;
    assert_eq!(health(&stage, hero), 150.0);

    edit("stats: (health: 70),");
    stage.wait(|stage| health(stage, hero) == 70.0);
    stage.run(0.1);
    assert!(stage.position(hero).distance(Vec3::X * 2.0) < 1e-3 && stage.all::<HeldItem>().len() == 2);

    edit("stats: (helth: 20),");
    stage.wait(|_| !logged(&["fighters/hero.ron", "line 4", "helth"]).is_empty());
    for times in [1, 2] {
        edit("clips: [(name: \"Nope\")],");
        stage.wait(|_| logged(&["fighters/hero.ron", "stays as it was", "`Nope`"]).len() >= times);
    }
    let late: Entity = stage.spawn(fighter);
    stage.wait_until_ready(late);
    assert_eq!([health(&stage, hero), health(&stage, late)], [70.0; 2]);

    // As Notepad saves it. With no character it is the mannequin.
    let text: &str = "\u{feff}(\r\n version: 1,\r\n stats: (health: 30),\r\n)";
    save(folder.path(), "fighters/hero.ron", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    let mannequin: WorldAssetRoot = stage.scene(MANNEQUIN);
    let is_new = |stage: &Stage, own: Entity| stage.characters().fighter(own).is_some() && health(stage, own) == 30.0;
    stage.wait(|stage| is_new(stage, hero) && is_new(stage, late) && *stage.get::<WorldAssetRoot>(hero) == mannequin);
    assert_eq!(stage.characters().fight().fighters().count(), 2);
}

#[test]
fn a_graph_and_a_move_set_reload() {
    let generated: Kind = Kind::builder(mannequin::model()).loadout(sinew::Loadout::unarmed()).build().unwrap();
    let (graph, moves) = (generated.graph_def().clone(), generated.move_set(0).unwrap().clone());
    let folder = tempfile::tempdir().unwrap();
    save(folder.path(), "boxer.graph.ron", graph.to_ron());
    save(folder.path(), "boxer.moves.ron", moves.to_ron());
    save(folder.path(), "boxer.ron", r#"(version: 1, graph: "boxer.graph.ron")"#);
    let mut stage: Stage = Stage::in_folder(folder.path(), true);
    let mut fighter: Fighter = Fighter::new(0).with_file(stage.load("boxer.ron")).with_loadout(Loadout::Unarmed);
    fighter.move_sets.push(("unarmed".into(), stage.load("boxer.moves.ron")));
    let boxer: Entity = stage.mannequin(fighter);

    save(folder.path(), "boxer.moves.ron", moves.to_ron().replace("action: Custom(2)", "action: Heavy"));
    stage.wait(|stage| kind(stage, boxer).move_set(0).unwrap().moves()[2].action() == sinew::Action::Heavy);
    let edited = graph.parameter(sinew::anim_graph::def::Parameter::Float("mood".into(), 0.5));
    save(folder.path(), "boxer.graph.ron", edited.to_ron());
    stage.wait(|stage| *kind(stage, boxer).graph_def() == edited);

    for (name, text) in [("boxer.graph.ron", edited.to_ron()), ("boxer.moves.ron", moves.to_ron())] {
        let mut lines: Vec<&str> = text.lines().collect();
        lines.insert(2, "?");
        save(folder.path(), name, lines.join("\n"));
        stage.wait(|_| !logged(&[name, "line 3"]).is_empty());
    }
    stage.get_mut::<Intent>(boxer).press = Some(Action::Heavy);
    stage.run(0.2);
    assert_eq!(stage.characters().fighter(boxer).unwrap().attack().unwrap().name, moves.moves()[2].name());
    assert!(*kind(&stage, boxer).graph_def() == edited);
}

#[test]
fn a_scene_that_is_also_a_pack_reloads() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str| {
        let mut model = mannequin::model();
        let clip = |own: &str| sinew::starter::model().clip(own).unwrap().clone();
        model.clips = vec![clip("idle"), clip("thrust").with_name(name)];
        save(folder.path(), "hero.glb", model.to_glb().unwrap().bytes);
    };
    write("Sword_Stab");
    let mut stage: Stage = Stage::in_folder(folder.path(), true);
    let hero: Entity = stage.character("hero.glb", Fighter::new(0).with_clips(stage.load("hero.glb")));
    let attack = |stage: &Stage| stage.characters().fighter(hero).map(|own| own.kind().attacks(0)[0].name.clone());
    assert_eq!(attack(&stage).unwrap(), "Sword_Stab");
    let old_head: Entity = stage.get::<Rig>(hero).role(Role::Head).unwrap();

    (0..5).for_each(|_| stage.step(0.0));
    write("Sword_Lunge_Attack");
    stage.wait(|stage| attack(stage).as_deref() == Some("Sword_Lunge_Attack") && !stage.has::<Name>(old_head));
    stage.wait_until_ready(hero);
    stage.get_mut::<Intent>(hero).travel = Vec3::Z;
    stage.run(1.0);
    assert!(stage.joint(hero, Role::Head).z > 0.5 && stage.all::<HeldItem>().len() == 2);
}

#[test]
fn a_fighter_carries_on_when_bevy_spawns_the_same_scene_again() {
    let mut stage: Stage = Stage::new();
    let hero: Entity = stage.mannequin(Fighter::new(0));
    stage.run(0.1);
    let chest = stage.characters().part(hero, BodyPart::Chest).unwrap();
    assert!(stage.characters_mut().strike(chest, 2.0, Vec3::NEG_Z * 8.0, None));
    stage.run(0.1);
    let (health, old_head) = (stage.get::<Vitals>(hero).health, stage.get::<Rig>(hero).role(Role::Head).unwrap());
    // Loading one more part of a file loads all of it.
    let _clip: Handle<AnimationClip> = stage.load(&format!("{MANNEQUIN}#Animation1"));
    stage.wait(|stage| !stage.has::<Name>(old_head));
    stage.get_mut::<Intent>(hero).travel = Vec3::Z;
    stage.run(1.0);
    assert!(health < 99.0 && stage.get::<Vitals>(hero).health == health && stage.joint(hero, Role::Head).z > 0.3);
}

#[cfg(all(feature = "fbx", feature = "bvh"))]
#[test]
#[ignore = "needs the corpus"]
fn corpus_packs_in_fbx_and_bvh() {
    let mut stage: Stage = Stage::in_folder(&crate::stage::shared(), false);
    let packs = ["corpus/fbx/Quaternius_Knight.fbx", "corpus/bvh/cmu_02_01_walk.bvh"].map(|file| stage.load(file));
    let hero: Entity = stage.mannequin(Fighter { packs: packs.into(), ..default() });
    let own: Vec<&sinew::ClipInfo> = kind(&stage, hero).clips().iter().filter(|clip| !clip.is_starter).collect();
    assert!(own.iter().any(|clip| clip.usage == sinew::Use::Attack));
    assert!(own.iter().any(|clip| clip.name == "cmu_02_01_walk" && clip.usage == sinew::Use::Gait));
}
