//! Fighter files.

use crate::stage::Stage;
use crate::{disguised, pack, unchanged};
use sinew_fighter::rig::mannequin;
use sinew_fighter::{Asset, Form, Kind, KindBuilder, Limb, Loadout, Use, Window};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// A folder with `models/hero.glb` and `models/pack.glb`, which the frozen sample names.
fn folder() -> TempDir {
    let folder: TempDir = TempDir::new().unwrap();
    let clips =
        [("slash", "Sword_Slash"), ("stroll", "Walk"), ("dodge", "Dodge"), ("thrust", "Take 7"), ("throw", "Throw")];
    fs::create_dir(folder.path().join("models")).unwrap();
    for (name, model) in
        [("hero", mannequin::model()), ("pack", pack(clips.map(|(clip, name)| disguised(clip, name, unchanged))))]
    {
        fs::write(folder.path().join(format!("models/{name}.glb")), model.to_glb().unwrap().bytes).unwrap();
    }
    folder
}

fn build(path: &Path) -> Result<Kind, sinew_fighter::Error> {
    KindBuilder::load(path)?.build()
}

fn saved(folder: &TempDir) -> (Kind, PathBuf) {
    let asset = |name: &str| Asset::load(folder.path().join("models").join(name)).unwrap();
    let kind: Kind = Kind::builder(asset("hero.glb"))
        .clips(asset("pack.glb"))
        .height(2.1)
        .loadout(Loadout::two_handed())
        .build()
        .unwrap();
    kind.save(folder.path().join("hero.ron")).unwrap();
    (kind, folder.path().join("hero.ron"))
}

#[test]
fn a_saved_kind_loads_as_the_same_fighter_wherever_its_folder_goes() {
    let (folder, elsewhere) = (folder(), TempDir::new().unwrap());
    let (kind, _) = saved(&folder);
    fs::rename(folder.path(), elsewhere.path().join("moved")).unwrap();
    let again: Kind = build(&elsewhere.path().join("moved/hero.ron")).unwrap();
    let [mut first, mut second] = [&kind, &again].map(|kind| Stage::duel(60.0, [kind; 2], 1));
    assert_eq!((first.run(5.0), first.fight.state_hash()), (second.run(5.0), second.fight.state_hash()));
}

#[test]
fn a_correction_in_the_file_takes_effect_however_the_file_is_saved() {
    let folder: TempDir = folder();
    let (kind, path) = saved(&folder);
    assert_eq!(kind.clips()[3].usage, Use::Unused);
    let text: String = fs::read_to_string(&path).unwrap().replace("\"Take 7\", use: Unused", "\"Take 7\", use: Attack");
    let windows: String = format!("\u{feff}{}", text.replace('\n', "\r\n").replace("models/", "models\\\\"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into_bytes(), windows.into_bytes(), utf16] {
        fs::write(&path, bytes).unwrap();
        assert!(build(&path).unwrap().attacks(0).iter().any(|attack| attack.name == "Take 7"));
    }
}

#[test]
fn the_frozen_sample_of_version_1_opens_whole() {
    let folder: TempDir = folder();
    let path: PathBuf = folder.path().join("fighter.ron");
    fs::write(&path, include_str!("frozen/fighter-v1.ron")).unwrap();
    let kind: Kind = build(&path).unwrap();
    assert_eq!((kind.height(), kind.mass(), kind.stats().health, kind.stats().aim.lunge), (2.0, 120.0, 150.0, 0.3));
    assert_eq!(kind.loadouts().map(|loadout| loadout.name.as_str()).collect::<Vec<_>>(), ["axe and buckler", "pots"]);
    assert!(matches!(kind.loadouts().next().unwrap().left.as_ref().unwrap().form, Form::Shield { radius: 0.2, .. }));
    let [slash, walk, dodge, stab, throw, ..] = kind.clips() else { panic!() };
    assert_eq!(
        (&slash.windows[..], slash.cancel, slash.is_heavy),
        (&[Window { limb: Limb::RightHand, from: 0.38, to: 0.52 }][..], 0.7, true)
    );
    assert_eq!(
        (walk.speed, walk.footfalls.len(), dodge.direction_deg, stab.usage, throw.cancel),
        (1.55, 2, 175.0, Use::Attack, 0.55)
    );
}

#[test]
fn a_bad_file_gets_one_message_with_the_file_and_the_name() {
    let folder: TempDir = folder();
    let (path, sample) = (folder.path().join("fighter.ron"), include_str!("frozen/fighter-v1.ron"));
    fs::write(folder.path().join("map.ron"), r#"(version: 1, target: {"head": "Skull"})"#).unwrap();
    let cases = [
        ("version: 1", "version: 2, novel: 1", "version 2"),
        ("mass: 120", "weight: 120", "line 5"),
        ("\"Walk\"", "\"Wander\"", "`Wander`"),
        ("\"Dodge\", use", "\"Walk\", use", "`Walk` is listed twice"),
        ("to: 0.52", "to: 52", "`Sword_Slash`"),
        ("radius: 0.2,", "radius: 0,", "`buckler`"),
        ("pack.glb", "gone.glb", "gone.glb"),
        ("mass: 120", "map: \"map.ron\"", "`Skull`"),
        ("height: 2", "height: 200", "height"),
    ];
    for (from, to, name) in cases {
        assert!(sample.contains(from));
        fs::write(&path, sample.replacen(from, to, 1)).unwrap();
        let message: String = build(&path).unwrap_err().to_string();
        assert!(message.contains("fighter.ron: ") && message.contains(name) && !message.contains('\n'), "{message}");
    }
}

#[test]
fn saving_loses_nothing() {
    let folder: TempDir = folder();
    let (model, (kind, path)) = (folder.path().join("models/pack.glb"), saved(&folder));
    let before = [&model, &path].map(|file| fs::read(file).unwrap());
    assert!(kind.save(&model).unwrap_err().to_string().contains("would be lost"));
    kind.save(&path).unwrap();
    let edited: PathBuf = folder.path().join("edited.ron");
    fs::write(
        &edited,
        fs::read_to_string(&path).unwrap().replace("\"Take 7\", use: Unused", "\"Take 7\", use: attack"),
    )
    .unwrap();
    assert!(kind.save(&edited).unwrap_err().to_string().contains("would be lost"));
    build(&edited).unwrap().save(&edited).unwrap();
    assert!(fs::read_to_string(&edited).unwrap().contains("\"Take 7\", use: Attack"));
    let unsaved: Kind =
        Kind::builder(mannequin::model()).clips(pack([disguised("idle", "Idle", unchanged)])).build().unwrap();
    assert!(unsaved.save(&path).unwrap_err().to_string().contains("came from no file"));
    assert_eq!([&model, &path].map(|file| fs::read(file).unwrap()), before);
}
