//! The real window, driven by real key presses.

use crate::program::{json, sinew};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

fn xdotool(args: &str) -> String {
    let output =
        Command::new("timeout").args(["60", "xdotool"]).args(args.split(' ')).output().expect("xdotool is installed");
    assert!(output.status.success(), "xdotool {args}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

#[test]
#[ignore = "needs a display of its own, a GPU adapter and xdotool"]
fn keys_move_the_fighter_and_strike() {
    let display = std::env::var("DISPLAY").expect("DISPLAY is set");
    // The archer keeps its distance, so there is room to walk.
    let mut game = sinew("--opponent archer --seconds 16 --size 320x200 --json")
        .env("DISPLAY", display)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let window = xdotool(&format!("search --sync --onlyvisible --pid {}", game.id()));
    xdotool(&format!("windowfocus --sync {window}"));
    xdotool(&format!("windowsize {window} 360 220"));
    for _ in 0..600 {
        if game.try_wait().unwrap().is_some() {
            break;
        }
        xdotool("keydown w key j");
        sleep(Duration::from_millis(400));
    }
    xdotool("keyup w");
    let _ = game.kill();
    let result = json(game.wait_with_output().unwrap());
    let player = &result["fighters"][0];
    assert!(player["walked_m"].as_f64().unwrap() > 2.0, "the fighter did not move: {result}");
    assert!(player["strikes"].as_u64().unwrap() > 2, "the fighter did not strike: {result}");
}
