//! The output, less the new clips and the root, is the user's own document.

use crate::{WALK, folder, position, query, sample, succeed};
use base64::Engine;
use serde_json::{Value, json};
use sinew_rig::glam::{Mat4, Quat, Vec3};
use sinew_rig::{Import, Model};
use std::path::Path;

/// A file's JSON, and the bytes of each buffer and of each image that has an address.
pub struct File {
    pub json: Value,
    buffers: Vec<Vec<u8>>,
    images: Vec<Vec<u8>>,
}

pub fn list<'a>(json: &'a Value, key: &str) -> &'a [Value] {
    json[key].as_array().map_or(&[], Vec::as_slice)
}

pub fn index(value: &Value) -> usize {
    value.as_f64().unwrap_or(0.0) as usize
}

impl File {
    pub fn read(path: &Path) -> Self {
        let bytes = std::fs::read(path).unwrap();
        let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
        let (text, chunk) = match bytes.starts_with(b"glTF") {
            true => (&bytes[20..20 + word(12)], bytes.get(28 + word(12)..).unwrap_or_default()),
            false => (&bytes[..], &[][..]),
        };
        let json: Value = serde_json::from_slice(text).unwrap();
        let fetch = |(i, item): (usize, &Value)| match item["uri"].as_str().map(|uri| (uri, uri.split_once("base64,")))
        {
            Some((_, Some((_, data)))) => base64::engine::general_purpose::STANDARD.decode(data).unwrap(),
            Some((uri, None)) => std::fs::read(path.with_file_name(uri)).unwrap_or_default(),
            None => if i == 0 { chunk } else { &[] }.to_vec(),
        };
        let [buffers, images] =
            ["buffers", "images"].map(|key| list(&json, key).iter().enumerate().map(fetch).collect());
        Self { json, buffers, images }
    }

    pub fn view(&self, view: &Value) -> &[u8] {
        let view = &self.json["bufferViews"][index(view)];
        &self.buffers[index(&view["buffer"])][index(&view["byteOffset"])..][..index(&view["byteLength"])]
    }

    /// The numbers of a packed accessor of floats.
    pub fn floats(&self, accessor: &Value) -> Vec<f32> {
        let bytes = self.view(&self.json["accessors"][index(accessor)]["bufferView"]);
        bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
    }
}

fn without(item: &mut Value, keys: &[&str]) {
    keys.iter().for_each(|key| _ = item.as_object_mut().unwrap().remove(*key));
}

/// Puts the children of each added node in its place.
fn unwrapped(nodes: &Value, all: &[Value], own: usize) -> Vec<Value> {
    let each = |node: &Value| match index(node) < own {
        true => vec![node.clone()],
        false => unwrapped(&all[index(node)]["children"], all, own),
    };
    nodes.as_array().unwrap().iter().flat_map(each).collect()
}

#[track_caller]
pub fn assert_only_added_to(input: &Path, output: &Path, clips: usize) {
    let (mut old, mut new) = (File::read(input), File::read(output));
    let (nodes, own) = (list(&new.json, "nodes").to_vec(), list(&old.json, "nodes").len());
    assert!(
        nodes.len() <= own + 2 && list(&new.json, "animations").len() == list(&old.json, "animations").len() + clips
    );
    for (i, bytes) in old.buffers.iter().enumerate() {
        assert!(new.buffers[i].starts_with(bytes), "{input:?}: buffer {i}");
    }
    for i in 0..old.images.len() {
        if old.json["images"][i]["uri"] != new.json["images"][i]["uri"] {
            assert!(new.view(&new.json["images"][i]["bufferView"]) == old.images[i], "{input:?}: image {i}");
            without(&mut old.json["images"][i], &["uri", "mimeType"]);
            without(&mut new.json["images"][i], &["bufferView", "mimeType"]);
        }
    }
    let (old, new) = (&mut old.json, &mut new.json);
    for key in ["nodes", "animations", "accessors", "bufferViews", "buffers"] {
        match list(old, key).len() {
            0 => without(new, &[key]),
            count => new[key].as_array_mut().unwrap().truncate(count),
        }
    }
    for i in 0..list(old, "buffers").len() {
        [&mut *old, &mut *new].into_iter().for_each(|json| without(&mut json["buffers"][i], &["uri", "byteLength"]));
    }
    for (key, field) in [("nodes", "children"), ("scenes", "nodes")] {
        for i in (0..list(old, key).len()).filter(|&i| old[key][i].get(field).is_some()).collect::<Vec<_>>() {
            new[key][i][field] = unwrapped(&new[key][i][field], &nodes, own).into();
            // The order of siblings says nothing.
            [&mut *old, &mut *new]
                .into_iter()
                .for_each(|j| j[key][i][field].as_array_mut().unwrap().sort_by_key(index));
        }
    }
    for i in (0..own)
        .filter(|&i| old["nodes"][i].get("matrix").is_some() && nodes[i].get("matrix").is_none())
        .collect::<Vec<_>>()
    {
        let part = |key: &str| serde_json::from_value::<Vec<f32>>(nodes[i][key].clone()).ok();
        let split = Mat4::from_scale_rotation_translation(
            part("scale").map_or(Vec3::ONE, |v| Vec3::from_slice(&v)),
            part("rotation").map_or(Quat::IDENTITY, |v| Quat::from_slice(&v)),
            part("translation").map_or(Vec3::ZERO, |v| Vec3::from_slice(&v)),
        );
        let matrix: Vec<f32> = serde_json::from_value(old["nodes"][i]["matrix"].clone()).unwrap();
        assert!(split.abs_diff_eq(Mat4::from_cols_slice(&matrix), 1e-4), "{input:?}: node {i}");
        without(&mut old["nodes"][i], &["matrix"]);
        without(&mut new["nodes"][i], &["translation", "rotation", "scale"]);
    }
    for key in old.as_object().unwrap().keys().chain(new.as_object().unwrap().keys()) {
        assert!(old[key] == new[key], "{input:?}: `{key}` differs");
    }
}

pub fn samples(extension: &str) -> Vec<std::path::PathBuf> {
    let all = sample("").read_dir().unwrap().map(|entry| entry.unwrap().path());
    all.filter(|path| path.extension().unwrap() == extension).collect()
}

#[test]
fn every_sample_comes_back_whole_and_walks() {
    let folder = folder();
    let (at, out) = (folder.path(), folder.path().join("out.glb"));
    for path in samples("gltf") {
        succeed(at, &["convert", WALK, "--onto", path.to_str().unwrap(), "-o", "out.glb"]);
        assert_only_added_to(&path, &out, 1);
        let model = Model::load(&out).unwrap();
        let (clip, mut pose) = (model.clips.last().unwrap(), model.skeleton.rest_pose().clone());
        let _ = clip.sample(2.0, &mut pose);
        let mut posed = model.skeleton.rest_model().clone();
        let _ = posed.update(&model.skeleton, &pose);
        for mesh in &model.meshes {
            let (before, after) = (mesh.posed_positions(model.skeleton.rest_model()), mesh.posed_positions(&posed));
            let travels = before.iter().zip(after).map(|(before, after)| (after - *before).with_y(0.0).length());
            let range = if mesh.name() == "Backdrop" { 0.0..1e-6 } else { 1.2..2.6 };
            assert!(travels.clone().all(|travel| range.contains(&travel)), "{path:?}: {}", mesh.name());
        }
    }
}

#[test]
fn only_the_scene_that_is_shown_gets_the_motion() {
    let (folder, wave) = (folder(), sample("wave.gltf"));
    let onto = sample("two-scenes.gltf");
    succeed(folder.path(), &["convert", wave.to_str().unwrap(), "--onto", onto.to_str().unwrap(), "-o", "out.glb"]);
    let pose = query(folder.path(), &["pose", "out.glb", "--clip", "0", "--time", "1"]);
    assert!(position(&pose, "hero:LeftHand").abs_diff_eq(Vec3::new(0.18, 1.98, 0.0), 2e-3));
    assert!(position(&pose, "old:LeftHand").abs_diff_eq(Vec3::new(0.71, 1.45, 0.0), 1e-5));
}

#[test]
fn a_vrm_stays_a_vrm_and_a_figure_far_away_gets_its_root_below_it() {
    let folder = folder();
    let (at, mut vrm) = (folder.path(), File::read(&sample("wave.gltf")).json);
    let roles = Model::load(sample("wave.gltf")).unwrap();
    let node = |name: &str| list(&vrm, "nodes").iter().position(|node| node["name"] == name);
    let bone = |(role, joint): (sinew_rig::Role, _)| (role.name(), json!({ "node": node(roles.skeleton.name(joint)) }));
    let bones: Value = roles.humanoid.as_ref().unwrap().iter().map(bone).collect();
    let armature = node("Armature").unwrap();
    vrm["extensions"] = json!({ "VRMC_vrm": { "humanoid": { "humanBones": bones } }, "ACME_unknown": [0.1, 1e-40] });
    vrm["nodes"][armature]["matrix"] = json!(Mat4::from_translation(Vec3::X * 13.0).to_cols_array());
    std::fs::write(at.join("hero.vrm"), vrm.to_string()).unwrap();
    let (code, _, errors) = crate::run(at, &["convert", WALK, "--onto", "hero.vrm", "-o", "out.vrm"]);
    assert_eq!((code, &*errors), (0, ""));
    assert_only_added_to(&at.join("hero.vrm"), &at.join("out.vrm"), 1);
    assert!(position(&query(at, &["pose", "out.vrm"]), "root").abs_diff_eq(Vec3::X * 13.0, 1e-4));
    assert!(crate::run(at, &["convert", WALK, "--onto", "small.glb", "-o", "out.vrm"]).2.contains("no VRM file"));
}

/// Adds a root and a clip as `convert` does, to a file that need not be a humanoid's.
pub fn add_to(input: &Path, output: &Path) {
    let mut document = Import::new().open(input).unwrap();
    document.add_root().unwrap();
    let skeleton = &document.model().skeleton;
    let turn = sinew_rig::Track::linear([(0.0, Quat::IDENTITY), (1.0, Quat::from_rotation_y(1.0))]);
    let clip =
        sinew_rig::Clip::builder(skeleton, "turn", 1.0).rotation(skeleton.joints().last().unwrap(), turn).build();
    document.add_clip(clip.unwrap()).unwrap();
    std::fs::write(output, document.to_glb().unwrap().bytes).unwrap();
}
