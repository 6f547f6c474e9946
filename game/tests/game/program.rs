//! The `sinew` program, run as a script would run it.

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// The program, with no display.
pub fn sinew(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sinew"));
    // It needs no files beside it or under the folder that it runs in.
    command
        .current_dir(env!("CARGO_TARGET_TMPDIR"))
        .args(args.split_whitespace())
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("WAYLAND_SOCKET");
    command
}

#[track_caller]
pub fn json(output: Output) -> Value {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The one line that a failure with this exit code printed.
#[track_caller]
pub fn refusal(command: &mut Command, code: i32) -> String {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(code), 0), "{message}");
    let errors: Vec<&str> =
        message.lines().filter(|line| line.starts_with("error: ") && !line.contains("XDG_")).collect();
    assert_eq!(errors.len(), 1, "{message}");
    errors[0].to_owned()
}

pub fn scratch(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = std::fs::remove_file(&path);
    path
}

#[track_caller]
pub fn assert_a_whole_fight(result: &Value) {
    assert_eq!((result["ticks"].as_u64(), result["non_finite"].as_u64()), (Some(7200), Some(0)), "{result}");
    for event in ["hit", "miss", "block", "knockdown", "get_up"] {
        assert!(result["events"][event].as_u64().unwrap() > 0, "no {event} in {result}");
    }
}

#[test]
fn a_bot_duel_has_every_event_of_its_kind_and_depends_on_its_seed_alone() {
    let run = |flags| json(sinew(&format!("duel --bots --headless --json {flags}")).output().unwrap());
    let result = run("--seconds 120");
    // Whether a swing meets a post is luck. A scripted fight shows that the level stops one.
    for event in ["hit", "miss", "parry", "block", "knockdown", "get_up", "throw", "explosion"] {
        assert!(result["events"][event].as_u64().unwrap() > 0, "no {event} in {result}");
    }
    assert_eq!((result["ticks"].as_u64(), result["non_finite"].as_u64()), (Some(7200), Some(0)));
    let [first, again, other] = ["--seconds 15 --seed 1", "--seconds 15", "--seconds 15 --seed 2"].map(run);
    assert_eq!(first, again);
    assert!(first["state_hash"] != other["state_hash"] && first["fighters"] != other["fighters"]);
}

#[test]
fn closed_output_changes_no_exit_code() {
    let closed = || std::io::pipe().unwrap().1;
    // The first also says that there is no display, where that can be arranged.
    let plays = if cfg!(target_os = "linux") { "--seconds 1" } else { "--seconds 1 --headless" };
    for (args, code) in [(plays, 0), ("--character missing.glb", 1), ("--brawl", 2), ("--help", 0)] {
        assert_eq!(sinew(args).stdout(closed()).stderr(closed()).status().unwrap().code(), Some(code), "{args}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_bots_play_and_the_result_is_printed() {
    let output = sinew("--seconds 10").output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("no display"));
    let result = String::from_utf8_lossy(&output.stdout);
    assert!(result.starts_with("10.0 s played") && result.contains("hits: "), "{result}");
}

#[test]
fn bad_flags_exit_with_2() {
    for (args, cause) in [
        ("--seconds nan", "--seconds"),
        ("--size 0x0", "--size"),
        ("duel --station viewer", "--station"),
        ("--rate 29", "30 to 240"),
        ("--rate nan", "30 to 240"),
        ("arena --rate 120", "--rate"),
        ("--height 5.1", "0.3 to 5"),
        ("--opponent-height 0", "0.3 to 5"),
        ("--loadout flail", "--loadout"),
        ("--physics jolt", "--physics"),
        ("arena --opponent-loadout spear", "--opponent-"),
        ("duel --save a.ron", "--save"),
        ("inspect --seconds 3", "inspect"),
        ("arena --clips walk.bvh", "--clips"),
        ("duel --players 2", "--players"),
        ("brawl", "brawl"),
    ] {
        assert!(refusal(&mut sinew(args), 2).contains(cause), "{args}");
    }
}

#[test]
#[cfg(feature = "render")]
fn with_no_adapter_a_screenshot_says_what_to_install() {
    let path = scratch("no adapter.png");
    // This build has no such backend, so no adapter is found on any machine.
    let message = refusal(sinew("--screenshot").arg(&path).env("WGPU_BACKEND", "webgpu"), 1);
    assert!(message.contains("mesa-vulkan-drivers") && !path.exists(), "{message}");
}

#[test]
#[cfg(feature = "render")]
#[ignore = "needs a GPU adapter"]
fn pictures_show_both_fighters_and_do_not_change_the_fight() {
    let (shot, strip) = (scratch("shot.png"), scratch("strip.png"));
    let flags = "--bots --seconds 3 --json";
    let drawn = json(
        sinew(flags)
            .args(["--size", "320x240", "--frames", "8", "--screenshot"])
            .arg(&shot)
            .arg("--filmstrip")
            .arg(&strip)
            .output()
            .unwrap(),
    );
    assert_eq!(drawn, json(sinew(flags).arg("--headless").output().unwrap()));
    let strip = image::open(strip).unwrap().into_rgb8();
    assert_eq!((image::image_dimensions(shot).unwrap(), strip.dimensions()), ((320, 240), (1920, 480)));
    let last = image::imageops::crop_imm(&strip, 320, 240, 320, 240).to_image();
    let count = |is: fn([i32; 3]) -> bool| last.pixels().filter(|pixel| is(pixel.0.map(i32::from))).count();
    assert!(
        count(|[r, _, b]| r > b + 100) > 300 && count(|[r, _, b]| b > r + 70) > 300,
        "a fighter is not in the picture"
    );

    let nowhere = scratch("no such folder").join("shot.png");
    assert!(refusal(sinew("--seconds 0 --size 16x16 --screenshot").arg(&nowhere), 1).contains("no such folder"));
}
