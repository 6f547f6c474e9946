//! Real characters and packs, from the folder that `SINEW_SHARED` names.

use crate::man;
use crate::stage::{self, KNIGHT, LIBRARY, ROCKETBOX, Stage, Watch, kind, landed, load};
use sinew_fighter::rig::mannequin;
use sinew_fighter::{Asset, ClipInfo, Event, Form, Kind, Limb, Loadout, Style, Use};

const HUMANOIDS: [&str; 11] = [
    KNIGHT,
    LIBRARY,
    ROCKETBOX,
    "corpus/gltf/characters/KayKit_Med_CombatMelee.glb",
    "corpus/gltf/characters/Mesh2Motion_human_addon.glb",
    "corpus/gltf/khronos/CesiumMan.glb",
    "corpus/gltf/khronos/RiggedFigure.glb",
    "corpus/vrm/Godette_vrm0.vrm",
    "corpus/fbx/Quaternius_Knight.fbx",
    "corpus/fbx/Quaternius_AnimatedHuman.fbx",
    "corpus/fbx/ufbx/maya_kenney_character_7700_binary.fbx",
];

fn info<'a>(kind: &'a Kind, name: &str) -> &'a ClipInfo {
    kind.clips().iter().find(|info| info.name == name).unwrap()
}

/// A 3ds Max biped's thighs hang from its first spine joint, so leaning after a stopped blade swung its planted feet 8 cm.
/// The Knight's short legs took some ticks at 120 Hz to lift a foot, which slid up to 9 cm meanwhile.
#[test]
#[ignore = "needs the corpus"]
fn planted_feet_stay_when_a_biped_leans_and_when_short_legs_set_off() {
    for (body, pack, rate) in [(stage::ROCKETBOX, None, 30.0), (stage::KNIGHT, Some(stage::LIBRARY), 120.0)] {
        let kind = stage::kind(&stage::load(body), pack.map(stage::load).as_ref(), "sword-and-shield");
        let mut watch = stage::Watch::default();
        watch.duel(Stage::duel(rate, [&kind; 2], 1), 20.0);
        let worst: f32 = watch.slides.iter().copied().fold(0.0, f32::max);
        assert!(worst < 0.03, "{body}: {worst}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_humanoid_fights_with_each_pack() {
    let packs: [Option<Asset>; 3] = [None, Some(load(KNIGHT)), Some(load(LIBRARY))];
    let mut loadouts = stage::MELEE.into_iter().chain(["sword"]).cycle();
    for (file, body) in HUMANOIDS.map(|file| (file, load(file))) {
        for (pack, loadout) in packs.iter().zip(&mut loadouts) {
            let (kind, mut watch) = (kind(&body, pack.as_ref(), loadout), Watch::default());
            watch.duel(Stage::duel(60.0, [&kind, man("unarmed")], 1), 15.0);
            let what: String =
                format!("{file} with {loadout}: {} hits, {} m, {} in owner", watch.hits, watch.slide(), watch.in_owner);
            assert!(
                watch.traced > 3 && watch.slide() < 0.02 && watch.in_owner <= 4 && watch.drawn_off < 0.02,
                "{what}"
            );
            assert!(
                stage::lands(&kind, man("unarmed"), kind.attacks(0)[0].action, 0.9 * kind.attacks(0)[0].reach, 0.2),
                "{what}"
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn pack_attacks_that_pass_to_the_side_as_they_were_made_land() {
    let (body, knight, library) = (mannequin::model().into(), load(KNIGHT), load(LIBRARY));
    let cases: [(&Asset, &str, &[&str]); 4] = [
        (&knight, "sword", &["1H_Melee_Attack_Chop", "1H_Melee_Attack_Stab"]),
        (&knight, "two-handed", &["2H_Melee_Attack_Stab"]),
        (&knight, "unarmed", &["Unarmed_Melee_Attack_Punch_A"]),
        (&library, "unarmed", &["Punch_Cross"]),
    ];
    for (pack, loadout, names) in cases {
        let landed: Vec<(String, f32)> = landed(&kind(&body, Some(pack), loadout), man("unarmed"));
        assert!(names.iter().all(|name| landed.contains(&(name.to_string(), 1.0))), "{landed:?}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_fast_swing_is_drawn_where_it_hits_and_a_rough_gait_is_planted() {
    for (file, rate) in [(LIBRARY, 30.0), (LIBRARY, 60.0), (KNIGHT, 60.0)] {
        let (pack, mut watch) = (load(file), Watch::default());
        watch.duel(Stage::duel(rate, [&kind(&pack, Some(&pack), "sword"); 2], 1), 30.0);
        assert!(
            watch.traced > 3 && watch.drawn_off < 0.02 && watch.slide() < 0.01,
            "{file}: {} m, {} m",
            watch.drawn_off,
            watch.slide()
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn what_is_found_in_the_packs_agrees_with_their_names_and_their_root_motion() {
    let knight: Kind = kind(&load(KNIGHT), Some(&load(KNIGHT)), "dual");
    let uses = [
        ("Idle", Use::Idle),
        ("Blocking", Use::Block),
        ("Hit_A", Use::Hit),
        ("Death_B", Use::Death),
        ("Lie_StandUp", Use::GetUpBack),
        ("Lie_Down", Use::Unused),
        ("Cheer", Use::Unused),
        ("Spellcast_Shoot", Use::Unused),
        ("2H_Melee_Attack_Spinning", Use::Unused),
    ];
    uses.into_iter().for_each(|(name, usage)| assert_eq!(info(&knight, name).usage, usage, "{name}"));
    for (name, degrees) in
        [("Walking_A", 0.0), ("Walking_Backwards", 180.0), ("Running_Strafe_Left", 60.0), ("Dodge_Right", -90.0)]
    {
        assert!((info(&knight, name).direction_deg - degrees).abs() <= 5.0, "{:?}", info(&knight, name));
    }
    let limbs =
        |kind: &Kind, name: &str| info(kind, name).windows.iter().map(|window| window.limb).collect::<Vec<Limb>>();
    assert_eq!(limbs(&knight, "Dualwield_Melee_Attack_Chop"), [Limb::RightHand, Limb::LeftHand]);
    assert_eq!(limbs(&knight, "Unarmed_Melee_Attack_Kick"), [Limb::RightFoot]);

    let library: Kind = kind(&load(LIBRARY), Some(&load(LIBRARY)), "sword");
    assert_eq!([limbs(&library, "Punch_Jab"), limbs(&library, "Punch_Cross")], [[Limb::LeftHand], [Limb::RightHand]]);
    assert_eq!(info(&library, "Sword_Attack").windows, info(&library, "Sword_Attack_RM").windows);
    assert_eq!(
        (info(&library, "Sword_Idle").style, info(&library, "Punch_Enter").usage),
        (Style::OneHanded, Use::Unused)
    );
}

#[test]
#[ignore = "needs the corpus"]
fn attacks_with_plain_names_strike_with_what_the_loadout_holds() {
    let knight: Asset = load(KNIGHT);
    for (prefix, loadout) in
        [("2H_Melee_Attack_", "two-handed"), ("Dualwield_Melee_Attack_", "dual"), ("1H_Melee_Attack_", "sword")]
    {
        let mut named = knight.model().clone();
        named.clips.retain(|clip| clip.name().starts_with(prefix) && !clip.name().ends_with("Spinning"));
        let mut plain = named.clone();
        plain.clips =
            (0..).zip(plain.clips).map(|(index, clip): (u32, _)| clip.with_name(format!("Attack_{index}"))).collect();
        let [named, plain] = [named, plain].map(|pack| kind(&knight, Some(&pack.into()), loadout));
        for (named, plain) in named.clips().iter().zip(plain.clips()).filter(|(info, _)| !info.is_starter) {
            assert!(plain.is_played && plain.windows == named.windows, "{named:?} {plain:?}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_weapon_is_the_one_that_the_file_holds() {
    let kind: Kind = kind(&load(KNIGHT), None, "two-handed");
    let held: Vec<&str> =
        kind.model().meshes.iter().map(|mesh| mesh.name()).filter(|name| !name.starts_with("Knight")).collect();
    assert_eq!(held, ["2H_Sword"]);
    let mut stage: Stage = Stage::duel(60.0, [&kind; 2], 1);
    for _ in 0..20 {
        stage.run(0.2);
        let fighter = stage.fight.fighters().next().unwrap();
        let (item, mesh) = (fighter.items().next().unwrap(), kind.model().meshes.last().unwrap());
        let drawn =
            mesh.posed_positions(fighter.model_pose()).into_iter().map(|point| fighter.root().transform_point(point));
        let point = drawn
            .max_by(|a, b| a.distance(item.transform.translation).total_cmp(&b.distance(item.transform.translation)))
            .unwrap();
        let Form::Weapon { parts, .. } = &item.item.form else { panic!() };
        assert!(item.is_in_model && (point.distance(fighter.tip(Limb::RightHand)) - parts[1].radius).abs() < 0.02);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn motion_capture_makes_a_boxer() {
    let takes = ["cmu_17_10_boxing", "cmu_16_15_walk", "cmu_16_35_jog", "cmu_16_17_walk_turn_left"];
    let builder = takes
        .iter()
        .fold(Kind::builder(mannequin::model()), |builder, take| builder.clips(load(&format!("motion/{take}.bvh"))));
    let kind: Kind = builder.loadout(Loadout::unarmed()).build().unwrap();
    assert_eq!(takes.map(|take| info(&kind, take).usage), [Use::Attack, Use::Gait, Use::Gait, Use::Unused]);
    assert!(kind.attacks(0).iter().filter(|attack| attack.clip == 0).count() >= 3);
    assert!(
        landed(&kind, man("unarmed")).iter().all(|(_, fraction)| *fraction >= 0.9),
        "{:?}",
        landed(&kind, man("unarmed"))
    );
    assert!(Stage::duel(60.0, [&kind; 2], 1).run(10.0).iter().any(|event| matches!(event, Event::Played(_, 1))));
}
