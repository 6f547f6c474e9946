//! Coats, hats and heads on armatures of their own.

use crate::lossless::File;
use crate::{WALK, folder, sample, succeed};
use serde_json::{Value, json};
use sinew_rig::glam::Vec3;
use sinew_rig::{Model, ModelPose};

/// In `hidden-coat.gltf`, the body's joints are these nodes, and the coat's come `COAT` nodes later.
const BODY: std::ops::Range<usize> = 1..18;
const COAT: usize = 19;

/// The file with a walk that lowers the left arm, and its pose 1.5 s into that.
fn walking(json: &Value) -> (Model, ModelPose) {
    let folder = folder();
    std::fs::write(folder.path().join("in.gltf"), json.to_string()).unwrap();
    succeed(folder.path(), &["convert", WALK, "--onto", "in.gltf", "-o", "out.glb"]);
    let model = Model::load(folder.path().join("out.glb")).unwrap();
    let (mut pose, mut posed) = (model.skeleton.rest_pose().clone(), ModelPose::new(&model.skeleton));
    let _ = model.clips.last().unwrap().sample(1.5, &mut pose);
    let _ = posed.update(&model.skeleton, &pose);
    (model, posed)
}

fn at(model: &Model, pose: &ModelPose, joint: &str) -> Vec3 {
    pose.position(model.skeleton.joint(joint).unwrap())
}

/// The largest distance between a joint of the coat and the body's.
fn worst_gap(json: &Value) -> f32 {
    let (model, pose) = walking(json);
    let node = |i: usize| at(&model, &pose, json["nodes"][i]["name"].as_str().unwrap());
    assert!(node(1).z > 1.0 && (node(8).y - node(6).y).abs() > 0.4, "the body walks, and turns its arm");
    BODY.map(|i| node(i).distance(node(i + COAT))).fold(0.0, f32::max)
}

/// `@` in each pattern stands for a joint's plain name.
fn shown_coat(body: &str, coat: &str) -> Value {
    let mut json = File::read(&sample("hidden-coat.gltf")).json;
    json["nodes"][37]["extensions"] = json!({});
    for i in BODY {
        let name = json["nodes"][i]["name"].as_str().unwrap().to_owned();
        json["nodes"][i]["name"] = body.replace('@', &name).into();
        json["nodes"][i + COAT]["name"] = coat.replace('@', &name).into();
    }
    json
}

#[test]
fn a_coat_that_is_3_cm_off_follows_under_any_name_beside_the_body_or_under_it() {
    for (body, coat) in [("@", "coat:@"), ("@", "@.001"), ("@", "Coat_@"), ("@", "@_coat"), ("Body_@", "Coat_@.002")] {
        for (node, place) in [(25, [0.21, 0.15, 0.0]), (20, [0.0, 0.98, 0.0])] {
            let mut json = shown_coat(body, coat);
            json["nodes"][node]["translation"] = json!(place);
            assert!((worst_gap(&json) - 0.03).abs() < 2e-3, "{coat} beside");
            json["scenes"][0]["nodes"] = json!([0]);
            json["nodes"][1]["children"].as_array_mut().unwrap().push(COAT.into());
            json["nodes"][COAT]["translation"] = json!([0.0, -0.95, 0.0]);
            assert!((worst_gap(&json) - 0.03).abs() < 2e-3, "{coat} under the hips");
        }
    }
}

#[test]
fn a_hidden_coat_follows() {
    assert!(worst_gap(&File::read(&sample("hidden-coat.gltf")).json) < 2e-3);
}

#[test]
fn a_coat_in_an_a_pose_is_laid_along_a_body_in_a_t_pose() {
    for coat in ["coat:@", "Coat_@"] {
        let mut json = shown_coat("@", coat);
        for (node, x) in [(26, 0.28_f32), (27, 0.25), (32, -0.28), (33, -0.25)] {
            json["nodes"][node]["translation"] = json!([0.8 * x, -0.6 * x.abs(), 0.0]);
        }
        assert!(worst_gap(&json) < 2e-3, "{coat}");
    }
}

#[test]
fn a_hat_that_is_skinned_to_one_bone_stays_on_the_head() {
    let (model, pose) = walking(&File::read(&sample("hat-on-one-bone.gltf")).json);
    let [head, hat] = ["Head", "HatBone"].map(|joint| at(&model, &pose, joint));
    assert!(head.z > 1.0 && (head.distance(hat) - 0.15).abs() < 2e-3, "{head} {hat}");
}

#[test]
fn one_root_carries_the_travel_of_both_skeletons_and_not_the_scenery() {
    let beside = File::read(&sample("head_on_own_skeleton.gltf")).json;
    let mut grouped = beside.clone();
    let added = [json!({ "name": "Backdrop", "mesh": 0 }), json!({ "name": "Set", "children": [0, 22, 30] })];
    grouped["nodes"].as_array_mut().unwrap().extend(added);
    grouped["scenes"][0]["nodes"] = json!([31, 28, 29]);
    for json in [beside, grouped] {
        let (model, pose) = walking(&json);
        let (skeleton, root) = (&model.skeleton, at(&model, &pose, "motion_root"));
        assert!(root.z > 1.0);
        assert!(skeleton.find("Backdrop").is_none_or(|joint| pose.position(joint) == Vec3::ZERO));
        // As an engine does that extracts the root's motion.
        let mut held = skeleton.rest_pose().clone();
        let _ = model.clips.last().unwrap().sample(1.5, &mut held);
        let _ = held.set_translation(skeleton.joint("motion_root").unwrap(), Vec3::ZERO);
        let heads = skeleton.joints().filter(|&joint| skeleton.name(joint).starts_with("Head"));
        let heads: Vec<Vec3> = heads.map(|joint| held.model_transform(skeleton, joint).translation).collect();
        assert!(heads.len() == 2 && heads[0].distance(heads[1]) < 2e-3 && heads[0].z.abs() < 0.2, "{heads:?}");
    }
}
