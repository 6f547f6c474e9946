//! glTF and VRM.

use crate::{assert_at, assert_refused, posed};
use base64::Engine;
use serde_json::{Value, json};
use sinew_rig::glam::{Vec3, vec3};
use sinew_rig::{Import, Model, Role, mannequin};

/// Times, two rotations as shorts, a triangle as bytes with a stride, and one sparse change to it.
fn buffer() -> Vec<u8> {
    let rotations = [0, 0, 0, 32767, 0, 0, 23170, 23170_i16].map(i16::to_le_bytes);
    [
        [0.0, 2.0_f32].map(f32::to_le_bytes).as_flattened(),
        rotations.as_flattened(),
        &[0, 0, 0, 9, 1, 0, 0, 9, 0, 1, 0, 9],
        &[2, 0, 5, 0],
    ]
    .concat()
}

/// An arm under a scaled node, holding a rigid triangle.
pub fn sample() -> Value {
    let uri =
        format!("data:application/octet-stream;base64,{}", base64::engine::general_purpose::STANDARD.encode(buffer()));
    let view = |offset: u32, length: u32| json!({ "buffer": 0, "byteOffset": offset, "byteLength": length });
    json!({
        "asset": { "version": "2.0" },
        "extensionsRequired": ["KHR_mesh_quantization"],
        "nodes": [
            { "name": "arm", "children": [2], "scale": [0.1, 0.1, 0.1] },
            { "translation": [3, 0, 0], "children": [3] },
            { "name": "arm", "children": [1], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 10, 0, 1] },
            { "name": "blade", "mesh": 0, "translation": [1, 0, 0] },
            { "name": "lamp" },
        ],
        "skins": [{ "joints": [2, 1] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 2 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1], "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "peau%20bris%C3%A9e.png" }],
        "animations": [
            { "name": "empty" },
            {
                "channels": [{ "sampler": 0, "target": { "node": 2, "path": "rotation" } }, { "sampler": 0, "target": { "path": "pointer" } }],
                "samplers": [{ "input": 0, "output": 1 }],
            },
        ],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR" },
            { "bufferView": 1, "componentType": 5122, "normalized": true, "count": 2, "type": "VEC4" },
            {
                "bufferView": 2, "componentType": 5121, "count": 3, "type": "VEC3",
                "sparse": { "count": 1, "indices": { "bufferView": 3, "componentType": 5121 }, "values": { "bufferView": 3, "byteOffset": 1 } },
            },
        ],
        "bufferViews": [view(0, 8), view(8, 16), { "buffer": 0, "byteOffset": 24, "byteLength": 12, "byteStride": 4 }, view(36, 4)],
        "buffers": [{ "uri": uri, "byteLength": 40 }],
    })
}

fn changed(pointer: &str, value: Value) -> String {
    let mut file = sample();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    file.pointer_mut(parent).unwrap()[key] = value;
    file.to_string()
}

#[test]
fn nodes_keys_and_quantised_sparse_data_arrive() {
    let model = Import::new().read(format!("\u{feff}{:#}", sample()).replace('\n', "\r\n").as_bytes()).unwrap();
    let names: Vec<&str> = model.skeleton.joints().map(|joint| model.skeleton.name(joint)).collect();
    assert_eq!(names, ["arm#0", "arm", "#1"]);
    assert_eq!(
        model.clips.iter().map(|clip| (clip.name(), clip.duration())).collect::<Vec<_>>(),
        [("empty", 0.0), ("", 2.0)]
    );
    assert_at(&model, "#1", Some((1, 1.0)), [0.21213, 1.21213, 0.0]);
    let corners = model.meshes[0].posed_positions(&posed(&model, Some((1, 2.0))));
    let wanted = [vec3(0.0, 1.4, 0.0), vec3(0.0, 1.5, 0.0), vec3(-0.5, 1.4, 0.0)];
    assert!(
        corners.iter().zip(wanted).all(|(corner, wanted): (&Vec3, _)| corner.abs_diff_eq(wanted, 1e-3)),
        "{corners:?}"
    );
    assert!(model.humanoid.is_none() && model.warnings[0].contains("image 0 is left out"));
}

#[test]
fn integers_may_have_a_decimal_point() {
    let text = changed("/nodes/2/children", json!([1.0])).replace("\"count\":2", "\"count\":2e0");
    assert_at(&Import::new().read(text.as_bytes()).unwrap(), "#1", Some((1, 2.0)), [0.0, 1.3, 0.0]);
}

#[test]
fn a_draco_mesh_is_named_and_the_rest_loads() {
    let mut file = sample();
    file["meshes"][0]["primitives"][0]["extensions"] = json!({ "KHR_draco_mesh_compression": {} });
    file["accessors"][2] = json!({ "componentType": 5126, "count": 3, "type": "VEC3" });
    let model = Import::new().read(file.to_string().as_bytes()).unwrap();
    assert_eq!((model.meshes.len(), model.clips.len()), (0, 2));
    assert_eq!(model.warnings, ["mesh `blade` is left out: it is compressed with Draco"]);
}

/// The sample with its rotations compressed.
pub fn meshopt_sample() -> Value {
    let rotations =
        meshopt::encoding::encode_filter_quat(&[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.5_f32.sqrt(), 0.5_f32.sqrt()]], 16);
    let (encoded, mut file) = (meshopt::encode_vertex_buffer(&rotations).unwrap(), sample());
    let uri = format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(&encoded));
    file["buffers"].as_array_mut().unwrap().extend([json!({ "uri": uri }), json!({})]);
    let settings = json!({ "buffer": 1, "byteLength": encoded.len(), "byteStride": 8, "count": 2, "mode": "ATTRIBUTES", "filter": "QUATERNION" });
    file["bufferViews"][1] =
        json!({ "buffer": 2, "byteLength": 16, "extensions": { "EXT_meshopt_compression": settings } });
    file
}

#[test]
fn meshopt_keys_are_decoded() {
    assert_at(
        &Import::new().read(meshopt_sample().to_string().as_bytes()).unwrap(),
        "#1",
        Some((1, 2.0)),
        [0.0, 1.3, 0.0],
    );
}

#[test]
fn a_vrm_map_overrules_names() {
    let glb = mannequin::model().to_glb().unwrap().bytes;
    let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let nodes = serde_json::from_slice::<Value>(&glb[20..20 + length]).unwrap()["nodes"].as_array().unwrap()
        [..53 + mannequin::skeleton().sockets().len()]
        .to_vec();
    let roles: Vec<_> =
        mannequin::humanoid().iter().map(|(role, joint)| (role.mirrored().name(), joint.index())).collect();
    let new: Value = roles.iter().map(|&(name, node)| (name, json!({ "node": node }))).collect();
    let old_name =
        |name: &str| name.replace("ThumbProximal", "ThumbIntermediate").replace("ThumbMetacarpal", "ThumbProximal");
    let old: Value = roles.iter().map(|&(name, node)| json!({ "bone": old_name(name), "node": node })).collect();
    for (extension, bones) in [("VRMC_vrm", &new), ("VRMC_vrm_animation", &new), ("VRM", &old)] {
        let file = json!({ "asset": { "version": "2.0" }, "nodes": nodes, "extensions": { extension: { "humanoid": { "humanBones": bones } } } });
        let model = Import::new().read(file.to_string().as_bytes()).unwrap();
        let name = |role| model.skeleton.name(model.humanoid.as_ref().unwrap().joint(role));
        assert_eq!(
            [Role::LeftHand, Role::RightThumbMetacarpal, Role::RightThumbProximal].map(name),
            ["hand_r", "thumb_01_l", "thumb_02_l"]
        );
        let warnings = model.to_glb().unwrap().warnings;
        assert!(matches!(&warnings[..], [one] if one.contains(&format!("VRM data in {extension} "))), "{warnings:?}");
    }
}

#[test]
fn references_stay_in_the_models_folder_unless_allowed() {
    let top = tempfile::tempdir().unwrap();
    let folder = top.path().join("mes modèles");
    std::fs::create_dir_all(folder.join("Data")).unwrap();
    for file in [top.path().join("outside.bin"), folder.join("Data/Keys.BIN"), folder.join("peau brisée.png")] {
        std::fs::write(file, buffer()).unwrap();
    }
    let load = |uri: &str, outside: bool| {
        std::fs::write(folder.join("arm.GLTF"), changed("/buffers/0/uri", uri.into())).unwrap();
        Import::new().with_outside_folder(outside).load(folder.join("arm.GLTF"))
    };
    let model = load("data\\keys.bin", false).unwrap();
    assert!(model.warnings.is_empty() && *model.meshes[0].material().texture.as_ref().unwrap().bytes == buffer());
    let mut escapes = vec![
        "../outside.bin".into(),
        "Data/%2E%2E/..%2Foutside.bin".into(),
        top.path().join("outside.bin").display().to_string(),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(top.path().join("outside.bin"), folder.join("link.bin")).unwrap();
        escapes.push("link.bin".into());
    }
    for uri in escapes {
        assert!(load(&uri, false).unwrap_err().message().contains("outside the model's folder"), "{uri}");
        load(&uri, true).unwrap();
    }
    assert!(load("https://models.invalid/keys.bin", true).unwrap_err().message().contains("network"));
    assert!(Model::load(folder.join("arm.GLTF")).unwrap_err().to_string().contains("arm.GLTF: buffer 0"));
}

#[test]
fn damage_is_refused_with_its_place() {
    assert_refused(&sample().to_string()[..200], "line 1 column 200");
    assert_refused(&mannequin::model().to_glb().unwrap().bytes[..50_000], "cut short");
    assert_refused(changed("/asset/version", "1.0".into()), "only glTF 2");
    assert_refused(changed("/nodes/3/children", json!([0])), "form a loop");
    assert_refused(changed("/nodes/4/children", json!([1])), "node 1: it is a child of both");
    assert_refused(changed("/skins/0/joints", json!([9])), "skin 0: there is no node 9");
    assert_refused(changed("/nodes/1/rotation", json!([0, 0, 0, 0])), "joint `#1`");
    assert_refused(
        changed("/accessors/0/count", u64::MAX.into()),
        "animation 1: accessor 0: its 18446744073709551615 elements",
    );
    assert_refused(changed("/accessors/1/count", 1.into()), "accessor 1: it has 1 values for 2 times");
    assert_refused(
        changed("/bufferViews/2/byteOffset", 39.into()),
        "mesh 0, primitive 0: POSITION: accessor 2: buffer view 2",
    );
}

#[test]
fn a_small_file_cannot_ask_for_much() {
    let mut file = sample();
    file["accessors"][2] = json!({ "componentType": 5126, "count": 1_u64 << 40, "type": "VEC3" });
    assert_refused(file.to_string(), "for a file of this size");
    let chain: Vec<Value> = (1..5000).map(|child| json!({ "children": [child] })).chain([json!({})]).collect();
    assert_refused(changed("/nodes", chain.into()), "limit of 1024");
    let wide = |nodes: usize, clips: usize| json!({ "asset": { "version": "2.0" }, "nodes": vec![json!({}); nodes], "animations": vec![json!({}); clips] });
    assert_refused(wide(20_000, 0).to_string(), "limit of 16384");
    assert_refused(wide(16_000, 10_000).to_string(), "frames times joints");
}
