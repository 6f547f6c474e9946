//! Real characters, from the folder that `SINEW_SHARED` names.

use std::path::PathBuf;

use sinew_ik::Controls;
use sinew_ik::rig::{Model, Side};

#[test]
#[ignore = "needs the corpus"]
fn the_limbs_of_real_characters_are_their_arms_and_legs() {
    let beside = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared");
    let corpus = std::env::var_os("SINEW_SHARED").map_or_else(beside, PathBuf::from).join("corpus/gltf");
    for file in [
        "characters/KayKit_Knight.glb",
        "characters/Quaternius_UAL/AnimationLibrary_Godot_Standard.gltf",
        "characters/Mesh2Motion_human_addon.glb",
        "khronos/CesiumMan.glb",
        "khronos/RiggedFigure.glb",
    ] {
        let model = Model::load(corpus.join(file)).unwrap();
        let (controls, humanoid) = (Controls::new(&model.skeleton), model.humanoid.as_ref().unwrap());
        for limb in Side::BOTH.into_iter().flat_map(|side| [humanoid.arm(side), humanoid.leg(side)]) {
            assert_eq!(controls.controls()[limb[2].index()].limb(), limb, "{file}: {}", model.skeleton.name(limb[2]));
        }
    }
}
