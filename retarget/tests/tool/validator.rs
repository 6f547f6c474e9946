//! What the tool writes passes Khronos's validator.
//!
//! These need `node`, and npm's `gltf-validator` where `NODE_PATH` leads to it.

use crate::lossless::{add_to, assert_only_added_to, samples};
use crate::{WALK, folder, succeed};
use serde_json::Value;
use sinew_rig::{Import, Model};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The codes of the errors in each file.
fn errors(paths: &[PathBuf]) -> Vec<Vec<String>> {
    let script = "const [fs, path, validator] = ['fs', 'path', 'gltf-validator'].map(require);
        const bytes = file => new Uint8Array(fs.readFileSync(file));
        const codes = file => validator.validateBytes(bytes(file), {
            maxIssues: 0, externalResourceFunction: async uri => bytes(path.resolve(path.dirname(file), decodeURIComponent(uri))),
        }).then(report => report.issues.messages.filter(m => m.severity == 0).map(m => m.code));
        Promise.all(process.argv.slice(1).map(codes)).then(all => console.log(JSON.stringify(all)))";
    let output = Command::new("node").args(["-e", script]).args(paths).output().expect("node is installed");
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
fn a_model_is_written_valid_even_where_its_file_was_not() {
    let folder = folder();
    let paths = ["faulty.glb", "again.glb"].map(|name| folder.path().join(name));
    std::fs::write(&paths[0], faulty_target()).unwrap();
    std::fs::write(&paths[1], Import::new().read(&faulty_target()).unwrap().to_glb().unwrap().bytes).unwrap();
    let found = errors(&paths);
    assert!(found[0].len() >= 4 && found[1].is_empty(), "{found:?}");
}

/// Adds `source` to each humanoid with the tool, and a clip to anything else as the tool would. Each glTF file must come
/// back whole, and no output may have an error more often than its input.
fn assert_no_new_errors(source: &Path, targets: &[PathBuf]) {
    let folder = folder();
    let is_gltf = |path: &&PathBuf| !["fbx", "bvh"].iter().any(|other| path.extension().unwrap() == *other);
    let outputs: Vec<PathBuf> = (0..targets.len()).map(|i| folder.path().join(format!("{i}.glb"))).collect();
    for (target, output) in targets.iter().zip(&outputs) {
        let [from, onto, out] = [source, target, output].map(|path| path.to_str().unwrap());
        match Model::load(target).unwrap().humanoid {
            Some(_) => _ = succeed(folder.path(), &["convert", from, "--onto", onto, "-o", out]),
            None => add_to(target, output),
        }
        if is_gltf(&target) {
            assert_only_added_to(target, output, 1);
        }
    }
    let mut before = errors(&targets.iter().filter(is_gltf).cloned().collect::<Vec<_>>()).into_iter();
    for (target, mut found) in targets.iter().zip(errors(&outputs)) {
        for old in is_gltf(&target).then(|| before.next()).flatten().unwrap_or_default() {
            found.iter().position(|code| *code == old).map(|i| found.remove(i));
        }
        assert_eq!(found, [""; 0], "{target:?}");
    }
}

#[test]
#[ignore = "needs npm's gltf-validator"]
fn the_samples_gain_no_error() {
    assert_no_new_errors(Path::new(WALK), &["gltf", "fbx", "bvh"].map(samples).concat());
}

#[test]
#[ignore = "needs npm's gltf-validator and the corpus"]
fn every_file_of_the_corpus_comes_back_whole_and_gains_no_error() {
    fn models(folder: &Path) -> Vec<PathBuf> {
        let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
        let is_model =
            |path: &PathBuf| ["gltf", "glb", "vrm", "vrma", "fbx"].iter().any(|e| path.extension().unwrap() == *e);
        entries.flat_map(|path| if path.is_dir() { models(&path) } else { vec![path] }).filter(is_model).collect()
    }
    let shared = std::env::var_os("SINEW_SHARED").unwrap_or("../shared".into());
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(shared).join("corpus");
    let targets = models(&corpus);
    assert!(targets.len() > 60);
    assert_no_new_errors(&corpus.join("bvh/cmu_09_01_run.bvh"), &targets);
}
