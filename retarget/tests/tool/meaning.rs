//! Files are read for what they mean, and FBX arrives in glTF with all of it.

use crate::lossless::{File, index, list};
use crate::{WALK, folder, position, query, run, sample, succeed};
use serde_json::{Value, json};
use sinew_rig::glam::Vec3;
use sinew_rig::{AlphaMode, Model};

fn converted(name: &str) -> (File, Model) {
    let folder = folder();
    let (code, _, errors) =
        run(folder.path(), &["convert", WALK, "--onto", sample(name).to_str().unwrap(), "-o", "o.glb"]);
    assert_eq!((code, &*errors), (0, ""), "{name}");
    (File::read(&folder.path().join("o.glb")), Model::load(folder.path().join("o.glb")).unwrap())
}

fn image<'a>(file: &'a File, info: &Value) -> &'a [u8] {
    file.view(&file.json["images"][index(&file.json["textures"][index(&info["index"])]["source"])]["bufferView"])
}

#[test]
fn fbx_materials_keep_their_maps_opacity_glow_colours_and_tiling() {
    let (file, model) = converted("material.fbx");
    let (material, mesh) = (&file.json["materials"][0], &model.meshes[0]);
    assert_eq!(image(&file, &material["normalTexture"]), std::fs::read(sample("n.png")).unwrap());
    assert_eq!((&material["emissiveFactor"], &material["alphaMode"]), (&json!([0.0, 1.0, 0.0]), &json!("BLEND")));
    assert!((mesh.material().base_color[3] - 0.3).abs() < 1e-6);
    assert_eq!(mesh.vertices()[1].color, [0.0, 1.0, 0.0, 1.0]);
    let uvs: Vec<[f32; 2]> = mesh.vertices().iter().map(|vertex| vertex.uv.into()).collect();
    assert_eq!(uvs, [[0.0, 1.0], [4.0, 1.0], [0.0, -3.0]]);

    let (file, model) = converted("cutout.fbx");
    assert!(
        model.meshes[0].material().alpha_mode != AlphaMode::Opaque && file.json["materials"][0]["doubleSided"] == true
    );

    let (file, model) = converted("uv-set.fbx");
    let attributes = &file.json["meshes"][0]["primitives"][0]["attributes"];
    assert_eq!((file.floats(&attributes["TEXCOORD_0"])[2], model.meshes[0].vertices()[1].uv.x), (0.1, 1.0));

    let texture = converted("absolute-texture.fbx").1.meshes[0].material().texture.clone().unwrap();
    assert_eq!(*texture.bytes, std::fs::read(sample("d.png")).unwrap());
}

/// `material.fbx` with each of `additions` put before its landmark.
fn fbx_with(additions: &[(&str, &str)]) -> Model {
    let add = |text: String, (landmark, added): &(&str, &str)| {
        assert!(text.contains(landmark), "{landmark}");
        text.replacen(landmark, &format!("{added}\n{landmark}"), 1)
    };
    let text = additions.iter().fold(std::fs::read_to_string(sample("material.fbx")).unwrap(), add);
    sinew_rig::Import::new().read(text.as_bytes()).unwrap()
}

const OBJECTS: &str = "Material: 11,";
const CONNECTIONS: &str = "C: \"OO\",4,3";

#[test]
fn an_fbx_material_keeps_its_specular_colour_and_strength() {
    let added =
        "P: \"SpecularColor\", \"Color\", \"\", \"A\",1,0,0\nP: \"SpecularFactor\", \"Number\", \"\", \"A\",0.25";
    let folder = folder();
    let path = folder.path().join("out.glb");
    std::fs::write(&path, fbx_with(&[("P: \"EmissiveFactor\"", added)]).to_glb().unwrap().bytes).unwrap();
    assert_eq!(
        File::read(&path).json["materials"][0]["extensions"]["KHR_materials_specular"],
        json!({ "specularColorFactor": [1.0, 0.0, 0.0], "specularFactor": 0.25 })
    );
}

#[test]
fn one_warning_names_the_tangents_user_properties_and_empty_nodes_of_an_fbx() {
    let tangents = r#"LayerElementTangent: 0 {
        MappingInformationType: "ByPolygonVertex"
        ReferenceInformationType: "Direct"
        Tangents: *9 { a: 1,0,0,1,0,0,1,0,0 }
    }"#;
    let empty = r#"Model: 50, "Model::SpawnPoint", "Null" {
        Properties70: {
            P: "slot", "KString", "", "U","helmet"
        }
    }"#;
    let model = fbx_with(&[("LayerElementUV: 0 {", tangents), (OBJECTS, empty), (CONNECTIONS, "C: \"OO\",50,0")]);
    let wanted = "these are left out: tangents; the user properties `slot`; the empty nodes `SpawnPoint`";
    assert!(model.warnings.iter().any(|warning| warning.starts_with(wanted)), "{:?}", model.warnings);
}

#[test]
fn an_fbx_blend_shape_is_whole_at_its_full_weight() {
    let objects = r#"Deformer: 70, "Deformer::b", "BlendShape" { }
    Deformer: 71, "SubDeformer::Smile", "BlendShapeChannel" {
        DeformPercent: 50
        FullWeights: *1 { a: 50 }
    }
    Geometry: 72, "Geometry::Smile", "Shape" {
        Indexes: *1 { a: 0 }
        Vertices: *3 { a: 0,0,10 }
    }
    AnimationStack: 80, "AnimStack::smile", "" { }
    AnimationLayer: 81, "AnimLayer::base", "" { }
    AnimationCurveNode: 82, "AnimCurveNode::DeformPercent", "" { }
    AnimationCurve: 83, "AnimCurve::", "" {
        KeyTime: *2 { a: 0,46186158000 }
        KeyValueFloat: *2 { a: 0,25 }
        KeyAttrFlags: *1 { a: 4 }
        KeyAttrDataFloat: *4 { a: 0,0,0,0 }
        KeyAttrRefCount: *1 { a: 2 }
    }"#;
    let links = r#"C: "OO",70,4
    C: "OO",71,70
    C: "OO",72,71
    C: "OO",81,80
    C: "OO",82,81
    C: "OP",82,71,"DeformPercent"
    C: "OP",83,82,"d|DeformPercent""#;
    let model = fbx_with(&[(OBJECTS, objects), (CONNECTIONS, links)]);
    assert_eq!(model.meshes[0].morph_targets()[0].weight, 1.0);
    assert!((model.clip("smile").unwrap().curves()[0].sample(1.0) - 0.5).abs() < 1e-5);
}

#[test]
fn only_what_a_file_shows_is_shown_and_the_rest_is_kept() {
    for (name, shown, hidden) in [("hidden.gltf", 1, 2), ("hidden.fbx", 0, 1), ("lod.fbx", 2, 1)] {
        let (file, model) = converted(name);
        assert_eq!((model.meshes.len(), model.hidden_meshes.len()), (shown, hidden), "{name}");
        assert_eq!(list(&file.json, "meshes").len(), shown + hidden);
    }
    assert_eq!(converted("lod.fbx").1.hidden_meshes[0].name(), "LOD1");
}

#[test]
fn default_morph_weights_and_alpha_modes_are_read() {
    let model = converted("morph-default.gltf").1;
    let top = model.meshes[0].posed_positions(model.skeleton.rest_model()).iter().map(|p| p.y).fold(0.0, f32::max);
    assert!((top - 2.3).abs() < 1e-5, "{top}");
    for (name, mode) in [("opaque-alpha0.gltf", AlphaMode::Opaque), ("blend-alpha0.gltf", AlphaMode::Blend)] {
        assert_eq!(Model::load(sample(name)).unwrap().meshes[0].material().alpha_mode, mode);
    }
}

#[test]
fn poses_are_those_that_the_files_mean() {
    let at = sample("");
    let cases: [(&[&str], &str, [f32; 3]); 7] = [
        (&["left-handed.fbx"], "Head", [0.0, 1.6, 0.0]),
        (&["left-handed.fbx"], "LeftHand", [0.71, 1.45, 0.0]),
        (&["pointer.gltf", "--clip", "0", "--time", "1"], "LeftHand", [0.18, 1.98, 0.0]),
        (&["lying-replace.bvh", "--clip", "0"], "Hips", [0.0, 0.12, 0.0]),
        (&["crouch-add.bvh", "--clip", "0"], "Hips", [0.0, 0.6, 0.0]),
        (&["crouch-add.bvh", "--clip", "0", "--positions", "replace"], "Hips", [0.0, -0.35, 0.0]),
        (&["minus_without_space.bvh", "--clip", "0", "--time", "0.125"], "Hips", [0.0, 0.96, 0.125]),
    ];
    for (args, joint, wanted) in cases {
        let found = position(&query(&at, &[&["pose"], args].concat()), joint);
        assert!(found.abs_diff_eq(Vec3::from(wanted), 1e-3), "{args:?}: {found}");
    }
    assert!(run(&at, &["inspect", "crouch-add.bvh"]).2.contains("with --positions"));
}

#[test]
fn an_opening_t_pose_and_an_empty_take_are_left_out_with_a_line() {
    let (folder, mut source) = (folder(), crate::walker(1.0));
    let (skeleton, bent) = (&source.skeleton, sinew_rig::glam::Quat::from_rotation_y(0.5));
    let opens = sinew_rig::Clip::builder(skeleton, "bow", 1.0).poses(30.0, |time, pose| {
        skeleton.joints().filter(|_| time > 0.0).for_each(|joint| _ = pose.set_rotation(joint, bent));
    });
    source.clips =
        [sinew_rig::Clip::builder(skeleton, "Take 001", 3.0), opens].map(|clip| clip.build().unwrap()).into();
    std::fs::write(folder.path().join("takes.glb"), source.to_glb().unwrap().bytes).unwrap();
    let said = succeed(folder.path(), &["convert", "takes.glb", "--onto", "mannequin", "-o", "out.glb"]);
    assert!(said.contains("empty take `Take 001` is left out") && said.contains("T-pose that opens `bow`"), "{said}");
    let clips = Model::load(folder.path().join("out.glb")).unwrap().clips;
    assert!(clips.len() == 1 && (clips[0].duration() - 29.0 / 30.0).abs() < 1e-4, "{clips:?}");
}

#[test]
fn control_characters_in_names_never_reach_the_terminal() {
    let folder = folder();
    let text = std::fs::read_to_string(sample("wave.gltf")).unwrap();
    let text = text.replace("\"Neck\"", r#""Neck\u001b[2J\u009b""#).replace("\"wave\"", r#""wa\rve""#);
    std::fs::write(folder.path().join("odd.gltf"), text).unwrap();
    let commands: [&[&str]; 5] = [
        &["inspect", "odd.gltf"],
        &["inspect", "odd.gltf", "--json"],
        &["pose", "odd.gltf"],
        &["pose", "odd.gltf", "--clip", "none"],
        &["convert", "odd.gltf", "--onto", "mannequin", "-o", "out.glb"],
    ];
    for args in commands {
        let (_, out, errors) = run(folder.path(), args);
        let all = out + &errors;
        assert!(all.contains("\\u00") && !all.contains(|c: char| c.is_control() && c != '\n'), "{all:?}");
    }
    assert_eq!(query(folder.path(), &["inspect", "odd.gltf"])["humanoid"]["neck"], "Neck\u{1b}[2J\u{9b}");
}
