//! Real files against the poses that other programs read from them.
//!
//! They are in `$SINEW_SHARED/corpus`, by default `../shared/corpus`.

use crate::posed;
use serde_json::Value;
use sinew_rig::glam::{Mat3, Vec3};
use sinew_rig::{Humanoid, JointId, Model, Role};
use std::path::{Path, PathBuf};

fn corpus() -> PathBuf {
    let shared = std::env::var_os("SINEW_SHARED").unwrap_or("../shared".into());
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(shared).join("corpus")
}

fn files() -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), vec![corpus()]);
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let is_model = path
                .extension()
                .is_some_and(|e| ["gltf", "glb", "vrm", "vrma", "fbx", "bvh"].iter().any(|known| e == *known));
            if path.is_dir() {
                folders.push(path);
            } else if is_model {
                files.push(path);
            }
        }
    }
    assert!(files.len() > 70);
    files.sort();
    files
}

fn number(value: &Value) -> f32 {
    value.as_f64().unwrap() as f32
}

fn vector(value: &Value, first: usize) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|i| number(&value[first + i])))
}

/// From a file's own units and axes to ours. For BVH these are what a person would infer.
fn space(path: &Path, expected: &Value) -> Mat3 {
    let (unit, z_up) = match path.file_name().unwrap().to_str().unwrap() {
        name if name.starts_with("cmu_") => (0.0254 / 0.45, false),
        "pybvh_test1.bvh" => (0.0254, true),
        "makehuman_benchmark.bvh" => (0.1, true),
        name if name.ends_with(".bvh") => (0.01, false),
        _ => (expected.get("metres_per_unit").map_or(1.0, number), expected["up_axis"] == "Z"),
    };
    (if z_up { Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y) } else { Mat3::IDENTITY }) * unit
}

#[test]
#[ignore = "needs the corpus"]
fn every_file_matches_its_reference_poses() {
    let (mut faults, mut checked) = (Vec::new(), 0);
    for path in files() {
        let model = Model::load(&path).unwrap();
        let Ok(text) = std::fs::read_to_string(format!("{}.expected.json", path.display())) else { continue };
        let expected: Value = serde_json::from_str(&text).unwrap();
        let (space, skeleton) = (space(&path, &expected), &model.skeleton);
        let tolerance = number(&expected["tolerance"]) * space.x_axis.length();
        let mut check = |joints: &Value, axes: &Value, at: Option<(usize, f32)>| {
            let pose = posed(&model, at);
            for (name, position) in joints.as_object().into_iter().flatten() {
                // The references call a joint whose name repeats by its node's number.
                let nearness = |&joint: &JointId| pose.position(joint).distance(space * vector(position, 0)).to_bits();
                let repeated = || skeleton.joints().min_by_key(nearness).filter(|_| name.starts_with('#'));
                let matrix = pose.matrix(
                    skeleton.find(name).or_else(repeated).unwrap_or_else(|| panic!("{path:?} has no `{name}`")),
                );
                let miss = matrix.w_axis.truncate().distance(space * vector(position, 0));
                let turned = |i: usize| {
                    matrix
                        .col(i)
                        .truncate()
                        .normalize_or_zero()
                        .distance((space * vector(&axes[name], 3 * i)).normalize_or_zero())
                };
                let turn = if axes[name].is_null() { 0.0 } else { (0..3).map(turned).fold(0.0, f32::max) };
                faults.extend(
                    (miss > tolerance || turn > 0.01).then(|| format!("{path:?} {name} {at:?}: {miss} m, {turn}")),
                );
                checked += 1;
            }
        };
        check(&expected["rest"], &Value::Null, None);
        for clip in expected["clips"].as_array().unwrap() {
            let index = number(&clip["index"]) as usize;
            // The reference stops at the frames that this file's header counts, and one more of 0.01 s follows.
            let duration = number(&clip["duration"]) + if path.ends_with("Boxing_Toes.bvh") { 0.01 } else { 0.0 };
            assert!((model.clips[index].duration() - duration).abs() < 1e-3, "{path:?}, clip {index}");
            assert!(
                clip["name"] == model.clips[index].name() || path.extension().unwrap() == "bvh",
                "{path:?}, clip {index}"
            );
            for sample in clip["samples"].as_array().unwrap() {
                check(&sample["joints"], &sample["axes"], Some((index, number(&sample["time"]))));
            }
        }
        for (role, name) in
            expected["humanoid"].as_object().into_iter().flatten().filter(|(role, _)| !role.contains("Thumb"))
        {
            assert_eq!(name, skeleton.name(model.humanoid.as_ref().unwrap().joint(Role::from_name(role).unwrap())));
        }
    }
    assert!(
        faults.is_empty() && checked > 10_000,
        "{} of {checked}: {:#?}",
        faults.len(),
        &faults[..faults.len().min(20)]
    );
}

#[test]
#[ignore = "needs the corpus"]
fn fbx_meshes_deform_as_in_the_program_that_made_them() {
    // The file, its take, the time from the start of the take, the reference mesh, and its unit.
    let cases = [
        ("maya_kenney_character_7700_binary", "", 4.0 / 24.0, "maya_kenney_character_4", 0.01),
        ("maya_kenney_character_7700_binary", "", 9.0 / 24.0, "maya_kenney_character_9", 0.01),
        ("maya_game_sausage_7500_binary_combined", "wiggle", 10.0 / 24.0, "maya_game_sausage_wiggle_10", 0.01),
        ("maya_game_sausage_7500_binary_combined", "spin", 27.0 / 24.0, "maya_game_sausage_spin_7", 0.01),
        ("maya_game_sausage_7500_binary_combined", "deform", 48.0 / 24.0, "maya_game_sausage_deform_8", 0.01),
        ("blender_279_sausage_7400_binary", "Spin", 15.0 / 24.0, "blender_279_sausage_spin_15", 1.0),
        ("max_transformed_skin_7500_binary", "", 5.0 / 30.0, "max_transformed_skin_5", 0.01),
        ("max_transformed_skin_7500_binary", "", 15.0 / 30.0, "max_transformed_skin_15", 0.01),
        ("motionbuilder_sausage_rrss_7700_binary", "", 1.0, "motionbuilder_sausage_rrss_24", 0.01),
    ];
    for (file, take, time, frame, unit) in cases {
        let path = corpus().join(format!("fbx/ufbx/{file}.fbx"));
        let model = Model::load(&path).unwrap();
        let expected = std::fs::read_to_string(format!("{}.expected.json", path.display()));
        let expected = expected
            .map_or(serde_json::json!({ "metres_per_unit": unit }), |text| serde_json::from_str(&text).unwrap());
        let clip = model.clips.iter().position(|clip| clip.name().ends_with(take)).unwrap();
        let pose = posed(&model, Some((clip, time - expected["clips"][clip].get("start").map_or(0.0, number))));
        let text = std::fs::read_to_string(corpus().join(format!("fbx/ufbx/frames/{frame}.obj"))).unwrap();
        let point =
            |line: &str| Vec3::from_slice(&line.split_whitespace().map(|n| n.parse().unwrap()).collect::<Vec<f32>>());
        let points =
            text.lines().filter_map(|line| line.strip_prefix("v ")).map(|line| space(&path, &expected) * point(line));
        let points: Vec<Vec3> = points.collect();
        let size = points.iter().map(|point| point.distance(points[0])).fold(0.0, f32::max);
        let miss = |ours: Vec3| points.iter().map(|point| point.distance(ours)).fold(f32::MAX, f32::min);
        let worst =
            model.meshes.iter().flat_map(|mesh| mesh.posed_positions(&pose)).map(miss).reduce(f32::max).unwrap();
        assert!(worst < 2e-3 * size, "{frame}: {worst} m of {size}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn humanoids_are_found_with_their_names_and_without() {
    let main = |humanoid: &Humanoid| {
        humanoid.iter().filter(|found| found.0.is_required() && found.0 > Role::Head).collect::<Vec<_>>()
    };
    let mut humanoids = 0;
    for path in files() {
        let (model, name) = (Model::load(&path).unwrap(), path.to_str().unwrap());
        let human = [
            "/bvh/",
            "/vrm/",
            "Quaternius",
            "KayKit",
            "Mesh2Motion",
            "Rocketbox",
            "maya_kenney",
            "CesiumMan",
            "RiggedFigure",
        ];
        assert_eq!(model.humanoid.is_some(), human.iter().any(|part| name.contains(part)), "{name}");
        let (skeleton, mut nameless) = (&model.skeleton, sinew_rig::Skeleton::builder());
        skeleton
            .joints()
            .for_each(|joint| _ = nameless.joint("", skeleton.parent(joint), skeleton.rest_pose().get(joint)));
        skeleton.sockets().iter().for_each(|socket| nameless.socket(&socket.name, socket.joint, socket.offset));
        let by_shape = Humanoid::detect(&nameless.build().unwrap()).ok();
        assert_eq!(by_shape.as_ref().map(main), model.humanoid.as_ref().map(main), "{name}");
        if let Some(humanoid) = &model.humanoid {
            assert_eq!(main(&Humanoid::detect(skeleton).unwrap()), main(humanoid), "{name}");
            humanoids += 1;
        }
    }
    assert!(humanoids >= 23, "{humanoids}");
}

#[test]
#[ignore = "needs the corpus"]
fn every_file_survives_being_written() {
    for path in files() {
        let model = Model::load(&path).unwrap();
        let size = model
            .meshes
            .iter()
            .flat_map(|mesh| mesh.posed_positions(model.skeleton.rest_model()))
            .map(Vec3::length)
            .fold(0.0, f32::max);
        crate::glb::assert_survives(&model, 3e-3 * size);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn small_files_withstand_mutation() {
    for path in files() {
        let bytes = std::fs::read(&path).unwrap();
        if bytes.len() < 200_000 {
            crate::mutation::batter(path.to_str().unwrap(), &bytes, 60);
        }
    }
}
