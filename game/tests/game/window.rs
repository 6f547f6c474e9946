//! The real window, driven by real key presses.

use crate::program::{json, sinew};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::thread::sleep;
use std::time::Duration;

/// There is one keyboard, so the tests take turns.
static DISPLAY: Mutex<()> = Mutex::new(());

fn xdotool(args: &str) -> String {
    let output =
        Command::new("timeout").args(["60", "xdotool"]).args(args.split(' ')).output().expect("xdotool is installed");
    assert!(output.status.success(), "xdotool {args}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

/// Starts the game, and gives its window the focus.
fn open(args: &str) -> (Child, String) {
    let display = std::env::var("DISPLAY").expect("DISPLAY is set");
    let game = sinew(args).env("DISPLAY", display).stdout(Stdio::piped()).spawn().unwrap();
    let window = xdotool(&format!("search --sync --onlyvisible --pid {}", game.id()));
    xdotool(&format!("windowfocus --sync {window}"));
    (game, window)
}

#[test]
#[ignore = "needs a display of its own, a GPU adapter and xdotool"]
fn keys_move_the_fighter_and_strike() {
    let _turn = DISPLAY.lock();
    // A swing locks the feet, so each key has a match of its own. The archer keeps its distance, which leaves room to walk.
    let player_after = |keys: &str| {
        let (mut game, window) = open("--opponent archer --seconds 8 --size 320x200 --json");
        xdotool(&format!("windowsize {window} 360 220"));
        for _ in 0..1200 {
            if game.try_wait().unwrap().is_some() {
                break;
            }
            xdotool(keys);
            sleep(Duration::from_millis(200));
        }
        xdotool("keyup w");
        let _ = game.kill();
        json(game.wait_with_output().unwrap())["fighters"][0].clone()
    };
    let (walker, striker) = (player_after("keydown w"), player_after("key j"));
    assert!(walker["walked_m"].as_f64().unwrap() > 2.0 && walker["strikes"] == 0, "{walker}");
    assert!(striker["strikes"].as_u64().unwrap() > 2, "{striker}");
}

#[test]
#[ignore = "needs a display of its own, a GPU adapter and xdotool"]
fn the_window_survives_hiding_a_stall_and_every_mode() {
    let _turn = DISPLAY.lock();
    let (mut game, window) = open("--players 1 --size 320x200 --json");
    for step in ["key F3", "key F1", &format!("windowunmap --sync {window}"), &format!("windowmap --sync {window}")] {
        xdotool(step);
        sleep(Duration::from_millis(700));
    }
    for signal in ["-STOP", "-CONT"] {
        assert!(Command::new("kill").args([signal, &game.id().to_string()]).status().unwrap().success());
        sleep(Duration::from_secs(2));
    }
    xdotool(&format!("windowfocus --sync {window}"));
    xdotool("key F2");
    for _ in 0..10 {
        sleep(Duration::from_millis(500));
        xdotool("keydown w");
    }
    xdotool("keyup w key Escape");
    for _ in 0..600 {
        if game.try_wait().unwrap().is_none() {
            sleep(Duration::from_millis(100));
        }
    }
    let _ = game.kill();
    let result = json(game.wait_with_output().unwrap());
    assert_eq!(result["fighters"].as_array().unwrap().len(), 4, "it did not end in the arena: {result}");
    assert!(result["fighters"][0]["walked_m"].as_f64().unwrap() > 0.0, "{result}");
}

#[test]
#[ignore = "needs a display of its own and a GPU adapter for OpenGL ES"]
fn opengl_opens_a_window_when_asked_for_or_when_there_is_no_vulkan() {
    let _turn = DISPLAY.lock();
    let display = std::env::var("DISPLAY").expect("DISPLAY is set");
    for (name, value) in [("WGPU_BACKEND", "gl"), ("VK_ICD_FILENAMES", "none.json")] {
        let mut game = sinew("--seconds 0.5 --size 320x200 --json");
        assert_eq!(json(game.env("DISPLAY", &display).env(name, value).output().unwrap())["ticks"], 30);
    }
}
