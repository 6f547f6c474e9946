//! The lab from the command line. What each station must achieve is tested beside its source.

use crate::characters::corpus;
use crate::program::{json, refusal, scratch, sinew};
use std::process::Command;

#[track_caller]
fn succeeds(command: &mut Command) -> (String, String) {
    let output = command.output().unwrap();
    let [out, warnings] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{command:?}: {warnings}");
    (out, warnings)
}

fn stations() -> Vec<String> {
    let names: Vec<String> = succeeds(&mut sinew("lab --station list")).0.lines().map(String::from).collect();
    assert!(names.len() >= 12 && names.iter().all(|name| name.chars().all(char::is_alphabetic)), "{names:?}");
    names
}

#[test]
fn every_listed_station_runs_without_a_window_or_a_warning() {
    for name in stations() {
        let (result, warnings) = succeeds(&mut sinew(&format!("lab --station {name} --headless --seconds 1")));
        assert!(result.starts_with("1.0 s played") && result.contains(&format!("\n{name}: ")), "{result}");
        assert_eq!(warnings, "");
    }
}

#[test]
fn json_tells_what_happened_at_a_station() {
    let run = |flags: &str| json(sinew(&format!("--headless --json {flags}")).output().unwrap());
    let ledge = run("--station ledge --seconds 5");
    assert!(
        ledge["events"]["knockdown"].as_u64() > Some(0) && ledge["max_joint_gap_m"].as_f64() > Some(0.0),
        "{ledge}"
    );
    let crowd = run("--fighters 6 --seconds 4 --check-rollback");
    assert_eq!((crowd["fighters"].as_array().unwrap().len(), crowd["ticks"].as_u64()), (6, Some(240)));
    assert_eq!(crowd, run("--fighters 6 --seconds 4"));
}

#[test]
fn a_flag_that_a_station_cannot_honour_is_refused() {
    let cases = [
        ("--station moon", "no station `moon`"),
        ("--station snake --fighters 8", "--fighters is for the station `crowd`"),
        ("--station crowd --clip slash", "--clip is for the station `viewer`"),
        ("--clips a.bvh --fighters 8", "--fighters is for the station `crowd`"),
        ("--station snake --check-rollback", "--check-rollback is for the station `crowd`"),
        ("--clip waltz", "no clip `waltz`"),
        ("--clips missing.bvh", "missing.bvh"),
    ];
    for (flags, cause) in cases {
        let message = refusal(&mut sinew(&format!("lab --headless --seconds 0 {flags}")), 1);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn stations_take_corpus_files_or_say_why_not() {
    let knight = corpus("fbx/Quaternius_Knight.fbx");
    for name in stations() {
        let mut command = sinew(&format!("lab --station {name} --headless --seconds 1 --character"));
        if ["creatures", "legless", "snake", "controls"].contains(&&*name) {
            assert!(refusal(command.arg(&knight), 1).contains("--character is not for"));
        } else {
            succeeds(command.arg(&knight));
        }
    }
    let mut viewer = sinew("lab --headless --seconds 8 --clip cmu_09_01_run --clips");
    succeeds(viewer.arg(&knight).arg("--clips").arg(corpus("bvh/cmu_09_01_run.bvh")));
    let still = refusal(sinew("lab --headless --clips").arg(corpus("vrm/Godette_vrm0.vrm")), 1);
    assert!(still.contains("Godette_vrm0.vrm: it has no clips"), "{still}");
}

#[test]
#[ignore = "needs a GPU adapter"]
fn every_station_renders_something_coloured_that_moves() {
    for name in stations() {
        let path = scratch(&format!("lab_{name}.png"));
        let flags = format!("lab --station {name} --from 1 --seconds 3.5 --frames 2 --size 320x240 --filmstrip");
        succeeds(sinew(&flags).arg(&path));
        let strip = image::open(path).unwrap().into_rgb8();
        // Below the captions. Floor and sky are close to grey, and what stands on the floor is not.
        let frame = |x: u32| image::imageops::crop_imm(&strip, x, 24, 320, 216).to_image();
        let vivid = |pixel: &image::Rgb<u8>| pixel.0.iter().max().unwrap() - pixel.0.iter().min().unwrap() > 75;
        let (first, last) = (frame(0), frame(320));
        let coloured = last.pixels().filter(|pixel| vivid(pixel)).count();
        let moved = first.pixels().zip(last.pixels()).filter(|(a, b)| vivid(a) != vivid(b)).count();
        assert!(coloured > 150 && moved > 40, "{name}: {coloured} pixels are coloured and {moved} moved");
    }
}
