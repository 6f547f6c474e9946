//! What the tool writes passes Khronos's validator.
//!
//! These need `node`, and npm's `gltf-validator` where `NODE_PATH` leads to it.

use crate::{WALK, folder, succeed};
use serde_json::Value;
use std::path::Path;
use std::process::Command;

/// The codes of the errors in a file.
fn errors(path: &Path) -> Vec<String> {
    let script = "require('gltf-validator').validateBytes(new Uint8Array(require('fs').readFileSync(process.argv[1])))
        .then(report => console.log(JSON.stringify(report.issues.messages.filter(m => m.severity == 0).map(m => m.code))))";
    let output = Command::new("node").args(["-e", script]).arg(path).output().expect("node is installed");
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

/// The mannequin with weights that do not sum to 1, a joint twice in a vertex, long normals and wild material factors.
fn faulty_target() -> Vec<u8> {
    let mut bytes = sinew_rig::mannequin::model().to_glb().unwrap().bytes;
    let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let text =
        String::from_utf8(bytes[20..end].to_vec()).unwrap().replace("\"metallicFactor\":0.0", "\"metallicFactor\":7.0");
    let json: Value = serde_json::from_str(&text).unwrap();
    bytes[20..end].copy_from_slice(text.as_bytes());
    let weights = [0.5_f32, 0.7, 0.0, 0.1].map(f32::to_le_bytes);
    for (attribute, data) in [
        ("WEIGHTS_0", weights.as_flattened()),
        ("NORMAL", &weights.as_flattened()[..12]),
        ("JOINTS_0", &[1, 0, 1, 0, 2, 0, 3, 0]),
    ] {
        let accessor =
            &json["accessors"][json["meshes"][0]["primitives"][0]["attributes"][attribute].as_u64().unwrap() as usize];
        let offset =
            json["bufferViews"][accessor["bufferView"].as_u64().unwrap() as usize]["byteOffset"].as_u64().unwrap();
        bytes[end + 8 + offset as usize..][..data.len()].copy_from_slice(data);
    }
    bytes
}

#[test]
#[ignore = "needs npm's gltf-validator"]
fn the_output_is_valid_even_where_the_target_was_not() {
    let folder = folder();
    std::fs::write(folder.path().join("faulty.glb"), faulty_target()).unwrap();
    assert!(errors(&folder.path().join("faulty.glb")).len() >= 4);
    for target in ["faulty.glb", "small.glb", "mannequin"] {
        succeed(folder.path(), &["convert", WALK, "--onto", target, "-o", "out.glb"]);
        assert_eq!(errors(&folder.path().join("out.glb")), [""; 0], "{target}");
    }
}

#[test]
#[ignore = "needs npm's gltf-validator and the corpus"]
fn corpus_characters_come_out_valid() {
    let shared = std::env::var_os("SINEW_SHARED").unwrap_or("../shared".into());
    let (corpus, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(shared).join("corpus"), folder());
    let out = folder.path().join("out.glb");
    let targets = [
        "gltf/characters/KayKit_Knight.glb",
        "gltf/characters/KayKit_Med_CombatMelee.glb",
        "gltf/characters/Mesh2Motion_human_addon.glb",
        "gltf/characters/Quaternius_UAL/AnimationLibrary_Godot_Standard.gltf",
        "gltf/khronos/CesiumMan.glb",
        "gltf/khronos/RiggedFigure-Draco/RiggedFigure.gltf",
        "fbx/Quaternius_AnimatedHuman.fbx",
        "fbx/Quaternius_Knight.fbx",
        "fbx/Rocketbox_Male_Adult_01.fbx",
        "fbx/ufbx/maya_kenney_character_7700_binary.fbx",
        "vrm/Godette_vrm0.vrm",
        "vrm/mtoon_uv_test_vrm1.vrm",
        "bvh/makehuman_benchmark.bvh",
    ];
    for target in targets {
        succeed(
            &corpus,
            &[
                "convert",
                "bvh/cmu_09_01_run.bvh",
                "vrm/test.vrma",
                "--ik",
                "--onto",
                target,
                "-o",
                out.to_str().unwrap(),
            ],
        );
        assert_eq!(errors(&out), [""; 0], "{target}");
    }
}
