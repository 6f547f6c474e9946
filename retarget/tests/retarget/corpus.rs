//! Real files onto each other. They are in `$SINEW_SHARED/corpus`, by default `../shared/corpus`.

use crate::figures::worst_angle;
use crate::sampled;
use sinew_retarget::glam::{Quat, Vec3};
use sinew_retarget::{Retargeter, Settings};
use sinew_rig::{Model, Pose, Role, Side, mannequin};
use std::path::Path;

/// Each file, a clip of it in which the figure stays on its feet, and whether it faces -Z.
const HUMANOIDS: [(&str, usize, bool); 16] = [
    ("bvh/cmu_02_01_walk.bvh", 0, false),
    ("bvh/cmu_02_07_swordplay.bvh", 0, false),
    ("bvh/makehuman_benchmark.bvh", 0, false),
    ("bvh/pybvh_test1.bvh", 0, true),
    ("bvh/pybvh_test2.bvh", 0, false),
    ("bvh/walk01.bvh", 0, false),
    ("fbx/Quaternius_AnimatedHuman.fbx", 6, false),
    ("fbx/Quaternius_Knight.fbx", 1, false),
    ("fbx/Rocketbox_Male_Adult_01.fbx", 0, false),
    ("fbx/ufbx/maya_kenney_character_7700_binary.fbx", 0, false),
    ("gltf/characters/KayKit_Knight.glb", 0, false),
    ("gltf/characters/Mesh2Motion_human_addon.glb", 0, false),
    ("gltf/characters/Quaternius_UAL/AnimationLibrary_Godot_Standard.gltf", 38, false),
    ("gltf/khronos/CesiumMan.glb", 0, false),
    ("vrm/Godette_vrm0.vrm", 0, true),
    ("vrm/test.vrma", 0, false),
];

fn load(file: &str) -> Model {
    let shared = std::env::var_os("SINEW_SHARED").unwrap_or("../shared".into());
    Model::load(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(shared).join("corpus").join(file)).unwrap()
}

fn directions(model: &Model, pose: &Pose, turned: bool) -> Vec<Vec3> {
    let roles = model.humanoid.as_ref().unwrap();
    let limbs = Side::BOTH.into_iter().flat_map(|side| [roles.arm(side), roles.leg(side)]);
    let limbs = limbs.map(|limb| limb.map(|joint| Vec3::from(pose.model_affine(&model.skeleton, joint).translation)));
    let back = Quat::from_rotation_y(if turned { std::f32::consts::PI } else { 0.0 });
    limbs.flat_map(|[a, b, c]| [back * (b - a), back * (c - b)]).collect()
}

#[test]
#[ignore = "needs the corpus"]
fn every_humanoid_moves_every_other() {
    let models = HUMANOIDS.map(|(file, clip, turned)| (load(file), file, clip, turned));
    for (source, from, clip, source_turned) in &models {
        let Some(clip) = source.clips.get(*clip) else { continue };
        for (target, onto, _, target_turned) in &models {
            let (retargeter, mut result) = (Retargeter::new(source, target).unwrap(), Pose::new(&target.skeleton));
            for pose in [0.1, 0.45, 0.8].map(|share| sampled(clip, share * clip.duration())) {
                let _ = retargeter.pose(&pose, &mut result);
                let error = worst_angle(
                    &directions(source, &pose, *source_turned),
                    &directions(target, &result, *target_turned),
                );
                assert!(error < 0.3, "{from} onto {onto}: {error}°");
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_clip_comes_down_on_the_ground() {
    let (target, roles) = (mannequin::model(), mannequin::humanoid());
    for (file, clip, _) in HUMANOIDS {
        let source = load(file);
        let Some(clip) = source.clips.get(clip) else { continue };
        let baked =
            Retargeter::with_settings(&source, &target, &Settings::new().with_ik(true)).unwrap().bake(clip).unwrap();
        let lowest = |step: u8| {
            let pose = sampled(&baked, baked.duration() * f32::from(step) / 50.0);
            let height = |role| pose.model_transform(&target.skeleton, roles.joint(role)).translation.y;
            let soles = Side::BOTH
                .map(|side| (height(Role::LeftFoot.on(side)) - 0.085).min(height(Role::LeftToes.on(side)) - 0.025));
            soles[0].min(soles[1])
        };
        let mut heights: Vec<f32> = (0..=50).map(lowest).collect();
        heights.sort_by(f32::total_cmp);
        assert!(heights[10].abs() < 0.04, "{file}: the soles are at {} m", heights[10]);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn cmu_s_opening_pose_is_found_and_nothing_is_cut_from_an_animator_s_clips() {
    for (file, frames) in
        [("../motion/cmu_16_15_walk.bvh", 2.0), ("../motion/cmu_16_35_jog.bvh", 1.0), ("bvh/cmu_09_01_run.bvh", 0.5)]
    {
        let source = load(file);
        let start = sinew_retarget::motion_span(&source, &source.clips[0]).unwrap().start;
        assert!((start * 60.0 - frames).abs() < 1e-3, "{file}: {start} s");
    }
    for (file, ..) in HUMANOIDS.iter().filter(|(file, ..)| file.starts_with("gltf") || file.contains("Quaternius")) {
        let source = load(file);
        for clip in &source.clips {
            let is_leftover = clip.name().contains("ArmatureAction") && clip.duration() < 0.05;
            assert_eq!(
                sinew_retarget::motion_span(&source, clip),
                (!is_leftover).then(|| 0.0..clip.duration()),
                "{file}: {clip:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_dead_lie_on_the_floor_whatever_their_build() {
    let target = mannequin::model();
    for (file, clip) in [(HUMANOIDS[10].0, "Death_A"), (HUMANOIDS[10].0, "Death_B"), (HUMANOIDS[12].0, "Death01")] {
        let source = load(file);
        let baked = Retargeter::new(&source, &target).unwrap().bake(source.clip(clip).unwrap()).unwrap();
        let pose = sampled(&baked, baked.duration());
        for (role, joint) in mannequin::humanoid().iter().filter(|&(role, _)| role <= Role::RightFoot) {
            let height = pose.model_transform(&target.skeleton, joint).translation.y;
            let highest = if role == Role::Hips { 0.25 } else { 0.7 };
            assert!((-0.01..highest).contains(&height), "{clip}: {role} is at {height} m");
        }
    }
}
