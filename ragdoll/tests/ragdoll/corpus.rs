//! Real characters, from the folder that `SINEW_SHARED` names.

use std::path::PathBuf;

use sinew_ragdoll::RagdollDef;
use sinew_rig::{Model, Pose, Transform};

use crate::definition::{lives, misfit};
use crate::stage::{self, DT, Stage};

const CHARACTERS: [&str; 6] = [
    "gltf/characters/KayKit_Knight.glb",
    "gltf/characters/Quaternius_UAL/AnimationLibrary_Godot_Standard.gltf",
    "gltf/characters/Mesh2Motion_human_addon.glb",
    "gltf/khronos/CesiumMan.glb",
    "gltf/khronos/RiggedFigure.glb",
    "vrm/Godette_vrm0.vrm",
];

fn load(file: &str) -> Model {
    let beside = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared");
    Model::load(std::env::var_os("SINEW_SHARED").map_or_else(beside, PathBuf::from).join("corpus").join(file)).unwrap()
}

#[test]
#[ignore = "needs the corpus"]
fn real_characters_are_fitted_and_stand_fall_and_get_up() {
    for file in CHARACTERS {
        let model = load(file);
        let def = RagdollDef::from_model(&model, 70.0).unwrap();
        assert!(model.humanoid.is_some() && misfit(&def, &model) < 0.07, "{file}: {}", misfit(&def, &model));
        lives(&def);
    }
}

/// With no floor, since many clips lie or kneel on it. The figure is the mean over a clip of the worst joint's error.
#[test]
#[ignore = "needs the corpus"]
fn real_clips_are_followed() {
    for file in &CHARACTERS[..4] {
        let model = load(file);
        let def = RagdollDef::from_model(&model, 70.0).unwrap();
        for clip in model.clips.iter().filter(|clip| clip.duration() > 0.1) {
            let mut pose = Pose::new(&model.skeleton);
            let _ = clip.sample(0.0, &mut pose);
            let mut stage = Stage::of(&def, Default::default(), Transform::IDENTITY, pose);
            let ticks = (clip.duration().min(2.0) / DT) as u32;
            let error = |tick: u32| {
                let _ = clip.sample(tick as f32 * DT, &mut stage.pose);
                stage.tick();
                stage::farthest(&stage.shown(), &stage.animated())
            };
            let mean = (1..=ticks).map(error).sum::<f32>() / ticks as f32;
            assert!(mean < 0.02, "{file}, {}: {mean}", clip.name());
        }
    }
}
