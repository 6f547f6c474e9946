//! Fighter files.

use crate::stage::Stage;
use crate::{disguised, pack, unchanged};
use sinew_fighter::glam::{Mat4, Quat, Vec3, vec3};
use sinew_fighter::rig::{Material, Model, Role, SkinJoint, SkinnedMesh, Vertex, mannequin};
use sinew_fighter::{
    Action, Asset, ClipInfo, FighterFile, Footfall, Form, Item, ItemMesh, Kind, KindBuilder, Limb, Loadout, Part,
    Section, Side, Stats, Style, Transform, Use, Window,
};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const VERSION_1: &str = include_str!("frozen/fighter-v1.ron");
const HAND_MADE_VERSION_1: &str = include_str!("frozen/fighter-hand-made-v1.ron");

/// The mannequin with a pole of a metre, called `Oak`, in its right hand.
fn hero() -> Model {
    let mut model: Model = mannequin::model();
    let grip = model.skeleton.socket("grip_r").unwrap();
    let corners: [Vec3; 4] = [vec3(-0.02, 0.0, 0.0), vec3(0.02, 0.0, 0.0), vec3(0.0, 0.0, 0.02), Vec3::Y];
    let vertices = corners.map(|corner| Vertex::new(grip.offset.transform_point(corner), Vec3::ZERO));
    let triangles: Vec<[u32; 3]> = vec![[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]];
    let skin: Vec<SkinJoint> = vec![SkinJoint { joint: grip.joint, inverse_bind: Mat4::IDENTITY }];
    let pole = SkinnedMesh::new(&model.skeleton, "Oak", vertices.into(), triangles, skin, Material::default());
    model.meshes.push(pole.unwrap());
    model
}

/// A folder with the models that the frozen samples name.
fn folder() -> TempDir {
    let folder: TempDir = TempDir::new().unwrap();
    let renamed = |clips: &[(&str, &str)]| pack(clips.iter().map(|(clip, name)| disguised(clip, name, unchanged)));
    let clips =
        [("slash", "Sword_Slash"), ("stroll", "Walk"), ("dodge", "Dodge"), ("thrust", "Take 7"), ("throw", "Throw")];
    let more = [
        ("slash", "Take 1"),
        ("idle", "Take 2"),
        ("idle", "Take 2"),
        ("idle", "Take 3"),
        ("throw", "Take 4"),
        ("dodge", "Take 5"),
        ("dodge", "Take 6"),
        ("get_up_front", "Take 8"),
        ("get_up_back", "Take 9"),
        ("kick", "Kick"),
    ];
    fs::create_dir(folder.path().join("models")).unwrap();
    for (name, model) in [("hero", hero()), ("pack", renamed(&clips)), ("more", renamed(&more))] {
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

/// The kind that a fighter file gives, and the one that it gives once that has been saved.
fn opened_and_saved(folder: &TempDir, text: &str) -> [Kind; 2] {
    let [path, again] = ["fighter.ron", "again.ron"].map(|name| folder.path().join(name));
    fs::write(&path, text).unwrap();
    let kind: Kind = build(&path).unwrap();
    kind.save(&again).unwrap();
    [kind, build(&again).unwrap()]
}

fn stats_of_version_1() -> Stats {
    let mut stats: Stats = Stats::default();
    (stats.health, stats.stamina, stats.poise, stats.poise_regain) = (150.0, 80.0, 200.0, 20.0);
    (stats.poise_release, stats.fall_speed, stats.speeds) = (0.5, 3.0, Some([1.3, 3.5, 5.5]));
    let aim = &mut stats.aim;
    (aim.lunge, aim.retreat, aim.turn, aim.trunk, aim.limb, aim.crouch) = (0.3, 0.2, 1.1, 0.5, 0.7, 0.25);
    stats
}

fn loadouts_of_version_1() -> [Loadout; 4] {
    let parts: Vec<Part> = vec![
        Part::along(Section::Haft, -0.1, 0.6, 0.015),
        Part { section: Section::Edge, from: vec3(0.0, 0.48, 0.1), to: vec3(0.0, 0.66, 0.1), radius: 0.03 },
        Part { section: Section::Blunt, from: vec3(0.0, 0.55, -0.06), to: vec3(0.0, 0.55, -0.06), radius: 0.04 },
        Part::along(Section::Tip, 0.7, 0.7, 0.01),
    ];
    let grip: Transform = Transform::new(Vec3::Z * 0.01, Quat::from_xyzw(0.28, 0.0, 0.0, 0.96));
    let axe: Item = Item::new("axe", 1.8, Form::Weapon { parts, second_hand: None }).with_grip(grip);
    let buckler: Item =
        Item::new("buckler", 1.0, Form::Shield { radius: 0.2, thickness: 0.03 }).with_mesh(ItemMesh::Separate);
    let pot = Form::Grenade { speed: 8.0, blast_radius: 2.0, damage: 20.0, impulse: 200.0, fire_seconds: 3.0 };
    let bow: Item = Item::new("yew", 0.9, Form::Bow { arrow_speed: 40.0, arrow_mass: 0.06 });
    [
        Loadout::new("axe and buckler", Some(buckler), Some(axe)),
        Loadout::new("pots", None, Some(Item::new("pot", 0.5, pot))),
        Loadout::new("longbow", Some(bow), None),
        Loadout::spear(),
    ]
}

#[test]
fn the_frozen_sample_of_version_1_opens_whole_and_is_saved_whole() {
    use Use::*;
    let [kind, saved] = opened_and_saved(&folder(), VERSION_1);
    let styles = [0, 1, 3, 4, 5, 6, 7, 8, 9].map(|clip: usize| kind.clips()[clip].style);
    let expected = {
        use Style::*;
        [OneHanded, Any, Spear, Thrown, Unarmed, TwoHanded, Dual, Shield, Bow]
    };
    assert_eq!(styles, expected);
    for kind in [kind, saved] {
        assert_eq!((kind.height(), kind.mass(), *kind.stats()), (2.0, 120.0, stats_of_version_1()));
        assert_eq!(kind.loadouts().cloned().collect::<Vec<Loadout>>(), loadouts_of_version_1());
        let clips: Vec<&ClipInfo> = kind.clips().iter().filter(|info| !info.is_starter).collect();
        assert_eq!(
            clips.iter().map(|info| info.usage).collect::<Vec<Use>>(),
            [
                Attack, Gait, Dodge, Attack, Throw, Attack, Idle, Idle, Block, Shoot, Hit, Death, GetUpFront,
                GetUpBack, Unused
            ]
        );
        let [slash, walk, dodge, stab, throw, flurry, _, _, _, shot, ..] = clips[..] else { panic!() };
        let window = |limb: Limb, from: f32, to: f32| Window { limb, from, to };
        assert_eq!(slash.windows, [window(Limb::RightHand, 0.38, 0.52)]);
        assert_eq!(
            flurry.windows,
            [window(Limb::LeftHand, 0.1, 0.2), window(Limb::LeftFoot, 0.3, 0.4), window(Limb::RightFoot, 0.5, 0.6)]
        );
        assert_eq!((slash.is_heavy, stab.is_heavy), (true, false));
        assert_eq!((slash.cancel, throw.cancel, shot.cancel), (0.7, 0.55, 0.25));
        // The speed is given for half the height.
        assert_eq!((walk.speed, walk.direction_deg, dodge.direction_deg), (1.5, 0.0, 175.0));
        assert_eq!(
            walk.footfalls,
            [Footfall { foot: Side::Left, down: 0.0, up: 0.55 }, Footfall { foot: Side::Right, down: 0.46, up: 1.01 }]
        );
    }
}

#[test]
fn the_frozen_hand_made_sample_of_version_1_opens_whole_and_is_saved_whole() {
    let folder: TempDir = folder();
    let files = [
        ("map.ron", r#"(version: 1, target: {"leftToes": None})"#),
        (
            "graph.ron",
            r#"(version: 1, output: Slot(name: "all", base: Rest), montages: [(name: "Sword_Slash", slot: "all")])"#,
        ),
        (
            "moves.ron",
            r#"(version: 1, moves: [(name: "Sword_Slash", action: Heavy, wind_up: 0.35, active: 0.2, recovery: 0.3)],
                cancels: [(from: "idle", to: "any")])"#,
        ),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let form = Form::Weapon { parts: vec![Part::along(Section::Haft, -0.2, 1.0, 0.02)], second_hand: Some([0.1, 0.4]) };
    let staff =
        Loadout::new("staff", None, Some(Item::new("staff", 2.0, form).with_mesh(ItemMesh::Named("Oak".into()))));
    for kind in opened_and_saved(&folder, HAND_MADE_VERSION_1) {
        assert_eq!(kind.loadouts().collect::<Vec<&Loadout>>(), [&staff]);
        assert!(kind.model().meshes.iter().any(|mesh| mesh.name() == "Oak"));
        assert!(kind.humanoid().get(Role::LeftToes).is_none() && kind.humanoid().get(Role::RightToes).is_some());
        assert!(kind.graph().slot("all").is_ok());
        let moves = kind.move_set(0).unwrap().moves().iter().map(|own| (own.name(), own.action()));
        assert_eq!(moves.collect::<Vec<(&str, Action)>>(), [("Sword_Slash", Action::Heavy)]);
        assert_eq!((kind.clips()[1].usage, kind.clips()[1].speed), (Use::Gait, 1.25));
    }
}

#[test]
fn the_readmes_sample_is_a_fighter_file() {
    let text: &str = include_str!("../../README.md").split("```ron").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(FighterFile::from_ron(text).unwrap().character(), Some("hero.glb"));
}

#[test]
fn a_saved_gait_keeps_its_true_speed_when_the_height_is_edited() {
    let folder: TempDir = folder();
    let (_, path) = saved(&folder);
    fs::write(&path, fs::read_to_string(&path).unwrap().replace(" height: 2.1", " height: 1.2")).unwrap();
    let asset = |name: &str| Asset::load(folder.path().join("models").join(name)).unwrap();
    let found: Kind = Kind::builder(asset("hero.glb")).clips(asset("pack.glb")).height(1.2).build().unwrap();
    let [edited, found] = [build(&path).unwrap(), found].map(|kind| kind.clips()[1].speed);
    assert!(found > 0.5 && (edited - found).abs() < 0.02, "{edited} m/s, and {found} m/s when it is measured");
}

#[test]
fn a_bad_file_gets_one_message_with_the_file_and_the_name() {
    let folder: TempDir = folder();
    let (path, sample) = (folder.path().join("fighter.ron"), VERSION_1);
    fs::write(folder.path().join("map.ron"), r#"(version: 1, target: {"head": "Skull"})"#).unwrap();
    let cases = [
        ("version: 1", "version: 2, novel: 1", "version 2"),
        ("mass: 120", "weight: 120", "line 6"),
        ("\"Walk\"", "\"Wander\"", "`Wander`"),
        ("\"Dodge\", use", "\"Walk\", use", "`Walk` is listed twice"),
        ("to: 0.52", "to: 52", "`Sword_Slash`"),
        ("radius: 0.2,", "radius: 0,", "`buckler`"),
        ("pack.glb", "gone.glb", "gone.glb"),
        ("mass: 120", "map: \"map.ron\"", "`Skull`"),
        ("height: 2", "height: 200", "height"),
        ("measured_height: 1", "measured_height: 0", "`measured_height`"),
        ("use: Attack, style: OneHanded", "use: Throw", "`Sword_Slash` is a shot or a throw"),
        ("use: Throw", "use: Attack", "`Throw` is an attack"),
        ("use: Throw", "cancel: 0.6", "`Throw` has both"),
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
