//! `sinew inspect`, and duels with a user's own clips, loadouts, sizes and rate.

use crate::characters::corpus;
use crate::program::{json, refusal, scratch, sinew};
use serde_json::Value;
use std::path::PathBuf;

/// A pack of starter clips under other names. The last name would clear a terminal.
fn pack(file: &str) -> PathBuf {
    let (mut model, path) = (sinew_fighter::starter::model().clone(), scratch(file));
    let names = [("walk_left", "Strafe"), ("slash", "Sword_Slash"), ("jab", "Punch"), ("idle", "Dance\u{1b}[2J")];
    model.clips = names.map(|(own, name)| model.clip(own).unwrap().clone().with_name(name)).into();
    std::fs::write(&path, model.to_glb().unwrap().bytes).unwrap();
    path
}

fn duel(flags: &str) -> std::process::Command {
    sinew(&format!("duel --bots --headless --json {flags}"))
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[test]
fn inspect_lists_the_users_clips_with_what_was_found_in_them() {
    let path = pack("inspected.glb");
    let report = json(sinew("inspect --json --clips").arg(&path).output().unwrap());
    let [strafe, slash, punch, dance] = &report["clips"].as_array().unwrap()[..] else { panic!("{report}") };
    // The clips were made with these numbers.
    assert_eq!((&strafe["use"], &strafe["file"]), (&"gait".into(), &path.to_str().unwrap().into()));
    assert!(
        (number(&strafe["speed"]) - 1.4).abs() < 0.1 && (number(&strafe["direction_deg"]) - 90.0).abs() < 5.0,
        "{strafe}"
    );
    assert_eq!(
        (&slash["use"], &slash["limb"], &slash["played"]),
        (&"attack".into(), &"rightHand".into(), &true.into())
    );
    assert!(number(&slash["windows"][0][0]) < 0.45 && 0.45 < number(&slash["windows"][0][1]), "{slash}");
    assert!((1.5..2.6).contains(&number(&slash["reach_m"])), "{slash}");
    assert_eq!(
        (&punch["use"], &punch["limb"], &punch["played"]),
        (&"attack".into(), &"leftHand".into(), &false.into())
    );
    assert!(punch["reason"].as_str().unwrap().contains("unarmed"), "{punch}");
    assert_eq!((&dance["use"], &dance["name"]), (&"unused".into(), &"Dance\u{1b}[2J".into()));

    let text = String::from_utf8(sinew("inspect --clips").arg(&path).output().unwrap().stdout).unwrap();
    assert!(text.contains("Dance\\u001b[2J") && text.contains("`dance`") && !text.contains('\u{1b}'), "{text}");
}

#[test]
fn a_saved_fighter_fights_as_its_flags_do_and_can_be_corrected() {
    let (path, saved) = (pack("saved.glb"), scratch("saved.ron"));
    json(
        sinew("inspect --json --height 1.5 --loadout sword --clips")
            .arg(&path)
            .arg("--save")
            .arg(&saved)
            .output()
            .unwrap(),
    );
    let from_file = || json(duel("--seconds 20 --fighter").arg(&saved).output().unwrap());
    let result = json(duel("--seconds 20 --height 1.5 --loadout sword --clips").arg(&path).output().unwrap());
    assert_eq!(from_file(), result);
    assert!(number(&result["fighters"][0]["played"]["Sword_Slash"]) > 0.0, "{result}");
    assert!(result["fighters"][1]["played"].get("Sword_Slash").is_none(), "{result}");

    let text = std::fs::read_to_string(&saved).unwrap();
    std::fs::write(&saved, text.replace("Sword_Slash", "Sword_Smash")).unwrap();
    let message = refusal(duel("--opponent-fighter").arg(&saved), 1);
    assert!(message.contains("saved.ron") && message.contains("Sword_Smash"), "{message}");

    std::fs::write(&saved, r#"(version: 1, packs: ["saved.glb"], clips: [(name: "Sword_Slash", use: Unused)])"#)
        .unwrap();
    let player = &from_file()["fighters"][0];
    assert!(
        player["height_m"] == 1.8 && player["played"].get("Sword_Slash").is_none() && number(&player["strikes"]) > 0.0
    );

    let before = std::fs::read(&path).unwrap();
    assert!(refusal(sinew("inspect --clips").arg(&path).arg("--save").arg(&path), 1).contains("saved.glb"));
    assert_eq!(std::fs::read(&path).unwrap(), before);
}

#[test]
fn any_two_sizes_and_loadouts_meet_at_any_rate() {
    let cases = [
        (30, 0.3, "spear", 0.3, "dual"),
        (240, 1.8, "unarmed", 1.2, "sword"),
        (100, 5.0, "two-handed", 3.0, "sword-and-shield"),
    ];
    for (rate, height, loadout, other_height, other_loadout) in cases {
        let own = format!("--rate {rate} --seconds 30 --height {height} --loadout {loadout}");
        let result = json(
            duel(&format!("{own} --opponent-height {other_height} --opponent-loadout {other_loadout}"))
                .output()
                .unwrap(),
        );
        let [player, opponent] = [0, 1].map(|index| &result["fighters"][index]);
        assert_eq!(
            (number(&result["ticks"]), number(&result["non_finite"])),
            (30.0 * f64::from(rate), 0.0),
            "{result}"
        );
        assert_eq!([player, opponent].map(|fighter| number(&fighter["height_m"])), [height, other_height]);
        let hits: f64 = number(&player["hits"]) + number(&opponent["hits"]);
        assert!(hits > 0.0 && hits == number(&result["events"]["hit"]), "{result}");
    }
}

#[test]
fn a_bad_file_in_any_flag_gets_one_message_that_names_it() {
    let path = scratch("nonsense.ron");
    std::fs::write(&path, "nonsense").unwrap();
    for flag in ["character", "clips", "map", "fighter"] {
        for command in
            [format!("inspect --{flag}"), format!("duel --headless --{flag}"), format!("--headless --opponent-{flag}")]
        {
            assert!(refusal(sinew(&command).arg(&path), 1).contains("nonsense.ron"), "{command}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_man_with_one_pack_fights_a_giant_with_another() {
    let library = corpus("gltf/characters/Quaternius_UAL/AnimationLibrary_Godot_Standard.gltf");
    let knight = corpus("gltf/characters/KayKit_Knight.glb");
    let play = |seed: u8| {
        let mut command = duel(&format!("--opponent-loadout two-handed --opponent-height 3 --seed {seed}"));
        command.arg("--character").arg(&library).arg("--clips").arg(&library);
        command.arg("--opponent-character").arg(&knight).arg("--opponent-clips").arg(&knight);
        json(command.output().unwrap())
    };
    // The man is on the floor for much of a match, and strikes only a few times in it.
    let results: [Value; 3] = [1, 2, 3].map(play);
    for (side, attack) in ["Sword_Attack", "2H_Melee_Attack_Slice"].into_iter().enumerate() {
        let lands = |own: &Value| number(&own["hits"]) > 0.0 && own["played"][attack].as_f64() > Some(0.0);
        assert!(results.iter().any(|result| lands(&result["fighters"][side])), "{results:?}");
    }
}
