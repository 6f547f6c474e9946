//! The `sinew-retarget` tool, run as a user runs it.

mod lossless;
mod meaning;
mod outfits;
mod validator;

use serde_json::{Value, json};
use sinew_rig::glam::{Quat, Vec3};
use sinew_rig::{Clip, JointId, Model, Skeleton, Track, mannequin};
use std::path::Path;
use std::process::Command;

/// The exit code, standard output and standard error.
fn run(folder: &Path, args: &[&str]) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_sinew-retarget")).args(args).current_dir(folder).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[track_caller]
fn succeed(folder: &Path, args: &[&str]) -> String {
    let (code, out, errors) = run(folder, args);
    assert_eq!(code, 0, "{errors}");
    out
}

#[track_caller]
fn query(folder: &Path, args: &[&str]) -> Value {
    serde_json::from_str(&succeed(folder, &[args, &["--json"]].concat())).unwrap()
}

/// The mannequin's bones with the pelvis on top, `size` times as large, walking 2 m in a clip named as Mixamo's are.
fn walker(size: f32) -> Model {
    let (dummy, mut builder) = (mannequin::skeleton(), Skeleton::builder());
    for joint in dummy.joints().skip(1) {
        let mut rest = dummy.rest_pose().get(joint);
        rest.translation *= size;
        builder.joint(dummy.name(joint), dummy.parent(joint).unwrap().index().checked_sub(1).map(JointId::new), rest);
    }
    let mut model = Model::new(builder.build().unwrap());
    let hips = Vec3::Y * 0.98 * size;
    let walk = Clip::builder(&model.skeleton, "mixamo.com", 2.0)
        .translation("pelvis", Track::linear([(0.0, hips), (2.0, hips + Vec3::Z * 2.0)]))
        .rotation("upperarm_l", Track::constant(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2)))
        .event("step", 1.0);
    model.clips.push(walk.build().unwrap());
    model
}

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    write("marche lente é.GLB", &walker(1.0).to_glb().unwrap().bytes);
    write("small.glb", &walker(0.5).to_glb().unwrap().bytes);
    write("stick.bvh", b"HIERARCHY\nROOT a\n{\nOFFSET 0 0 2\nCHANNELS 0\n}\nMOTION\nFrames: 0\nFrame Time: 1\n");
    write("cut.glb", &walker(1.0).to_glb().unwrap().bytes[..999]);
    folder
}

/// One of the small files beside the tests.
fn sample(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)
}

const WALK: &str = "marche lente é.GLB";

fn position(pose: &Value, joint: &str) -> Vec3 {
    Vec3::from_array(serde_json::from_value(pose["joints"][joint].clone()).unwrap())
}

#[test]
fn inspect_and_pose_describe_a_file() {
    let folder = folder();
    let (at, found) = (folder.path(), query(folder.path(), &["inspect", WALK]));
    assert_eq!(
        found["joints"].as_array().unwrap()[..2],
        [json!({ "name": "pelvis", "parent": null }), json!({ "name": "spine_01", "parent": "pelvis" })]
    );
    assert_eq!(
        (&found["clips"], &found["warnings"]),
        (&json!([{ "name": "mixamo.com", "duration": 2.0 }]), &json!([]))
    );
    assert_eq!(found["humanoid"]["leftUpperArm"], "upperarm_l");
    assert!(succeed(at, &["inspect", "mannequin"]).contains("calf_r  [rightLowerLeg]"));
    assert!(query(at, &["inspect", "stick.bvh"])["humanoid"].is_null());
    assert!(
        position(&query(at, &["pose", WALK, "--clip", "0", "--time", "0.5"]), "pelvis")
            .abs_diff_eq(Vec3::new(0.0, 0.98, 0.5), 1e-3)
    );
    assert!(
        position(&query(at, &["pose", "stick.bvh", "--unit", "cm", "--up", "Z"]), "a")
            .abs_diff_eq(Vec3::Y * 0.02, 1e-6)
    );
}

#[test]
fn convert_adds_a_root_and_puts_new_clips_last() {
    let folder = folder();
    let at = folder.path();
    succeed(at, &["convert", WALK, WALK, "--onto", "small.glb", "-o", "out.glb"]);
    let model = Model::load(at.join("out.glb")).unwrap();
    assert_eq!(
        model.clips.iter().map(Clip::name).collect::<Vec<_>>(),
        ["mixamo.com", "marche lente é", "marche lente é_2"]
    );
    assert_eq!(model.clips[1].events()[0].name, "step");
    let pose = query(at, &["pose", "out.glb", "--clip", "marche lente é", "--time", "2"]);
    for (joint, wanted) in [("root", [0.0, 0.0, 1.0]), ("pelvis", [0.0, 0.49, 1.0]), ("hand_l", [0.0975, 1.0, 0.995])] {
        assert!(position(&pose, joint).abs_diff_eq(wanted.into(), 2e-3), "{joint}: {}", position(&pose, joint));
    }

    succeed(
        at,
        &[
            "convert",
            WALK,
            "--onto",
            "mannequin",
            "-o",
            "out.glb",
            "--in-place",
            "--ik",
            "--clip",
            "0",
            "--from",
            "0.5",
        ],
    );
    let model = Model::load(at.join("out.glb")).unwrap();
    assert_eq!((model.meshes.len(), model.clips[0].duration(), model.clips[0].events()[0].time), (3, 1.5, 0.5));
    assert!(
        position(&query(at, &["pose", "out.glb", "--clip", "0", "--time", "1"]), "pelvis")
            .abs_diff_eq(Vec3::Y * 0.98, 2e-3)
    );
}

#[test]
fn a_map_file_changes_the_result() {
    let folder = folder();
    let swap = r#"(version: 1, chains: [(source: ["upperarm_r", "lowerarm_r", "hand_r"], target: ["upperarm_l", "lowerarm_l", "hand_l"])])"#;
    // As Notepad's "Unicode" saves it.
    let wide: Vec<u8> = format!("\u{feff}{swap}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(folder.path().join("map.ron"), wide).unwrap();
    succeed(folder.path(), &["convert", WALK, "--onto", "mannequin", "-o", "out.glb", "--map", "map.ron"]);
    assert!((position(&query(folder.path(), &["pose", "out.glb", "--clip", "0"]), "hand_l").y - 1.45).abs() < 2e-3);
}

#[test]
fn a_failure_gives_one_message_and_touches_no_file() {
    let folder = folder();
    let at = folder.path();
    std::fs::write(at.join("old.glb"), "precious").unwrap();
    let contents = || {
        at.read_dir()
            .unwrap()
            .map(|entry| std::fs::read(entry.unwrap().path()).unwrap())
            .collect::<std::collections::BTreeSet<_>>()
    };
    let before = contents();
    let cases: [(&[&str], &str); 9] = [
        (&[WALK, "cut.glb", "--onto", "mannequin", "-o", "old.glb"], "cut.glb: byte 12: the file is cut short"),
        (&[WALK, "--onto", "small.glb", "-o", "./small.glb"], "one of the inputs"),
        (&[WALK, "--onto", "small.glb", "-o", WALK], "one of the inputs"),
        (&[WALK, "--onto", "small.glb", "-o", "out.fbx"], "must end in .glb"),
        (&[WALK, "--onto", "small.glb", "-o", "nowhere/out.glb"], "nowhere/out.glb: cannot write it"),
        (
            &[WALK, "--onto", "stick.bvh", "-o", "old.glb"],
            r#"--map FILE, such as (version: 1, target: {"hips": "JOINT""#,
        ),
        (&[WALK, "--onto", "small.glb", "-o", "old.glb", "--clip", "run"], "no clip `run`; it has 0 `mixamo.com`"),
        (&[WALK, "--onto", "small.glb", "-o", "old.glb", "--map", "stick.bvh"], "stick.bvh: line 1: "),
        (&["mannequin", "--onto", "small.glb", "-o", "old.glb"], "no clips"),
    ];
    for (args, cause) in cases {
        let (code, out, errors) = run(at, &[&["convert"], args].concat());
        assert!(
            code == 1 && out.is_empty() && errors.lines().count() == 1 && errors.contains(cause),
            "{code} {errors}"
        );
    }
    assert!(contents() == before);
    for args in
        [&["convert", WALK][..], &["pose", WALK, "--time", "1"], &["pose", WALK, "--clip", "0", "--time", "nan"]]
    {
        assert_eq!(run(at, args).0, 2);
    }
}
