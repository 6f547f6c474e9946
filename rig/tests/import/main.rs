//! Files in, and GLB out.

mod bvh;
mod corpus;
mod fbx;
mod files;
mod glb;
mod gltf;
mod mutation;
mod surfaces;

use sinew_rig::glam::Vec3;
use sinew_rig::{Import, Model, ModelPose, Pose};

// Both samples were written for these tests, with round numbers so that each expected pose follows from the text.
const BVH: &str = include_str!("samples/arm.bvh");
const FBX: &str = include_str!("samples/arm.fbx");

/// The pose of a clip at a time in seconds, or the rest pose.
fn posed(model: &Model, at: Option<(usize, f32)>) -> ModelPose {
    let (mut pose, mut posed) = (Pose::new(&model.skeleton), ModelPose::new(&model.skeleton));
    if let Some((clip, time)) = at {
        let _ = model.clips[clip].sample(time, &mut pose);
    }
    let _ = posed.update(&model.skeleton, &pose);
    posed
}

#[track_caller]
fn assert_at(model: &Model, joint: &str, at: Option<(usize, f32)>, wanted: [f32; 3]) {
    let found = posed(model, at).position(model.skeleton.joint(joint).unwrap());
    assert!(found.abs_diff_eq(Vec3::from(wanted), 5e-4), "{joint} is at {found}, not {wanted:?}");
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, cause: &str) {
    let error = Import::new().read(bytes.as_ref()).expect_err(cause).to_string();
    assert!(error.contains(cause), "`{error}` does not say `{cause}`");
}

#[test]
fn what_is_no_model_is_told_apart() {
    assert_refused(" \n", "empty");
    assert_refused("version https://git-lfs.github.com/spec/v1\n", "Git LFS");
    assert_refused(b"PK\x03\x04", "ZIP");
    assert_refused("v 0 0 0\n", "does not begin as");
    let folder = tempfile::tempdir().unwrap();
    for (path, cause) in [(folder.path().join("no such.glb"), "cannot read it"), (folder.path().into(), "not a file")] {
        let error = Model::load(&path).unwrap_err().to_string();
        assert!(error.starts_with(path.to_str().unwrap()) && error.contains(cause), "{error}");
    }
}

#[test]
fn an_error_in_a_text_file_knows_its_line() {
    let line = |text: &str| Import::new().read(text.as_bytes()).unwrap_err().line();
    assert_eq!(line(&BVH.replace("30 0 0", "30 x 0")), Some(8));
    assert_eq!(line(&FBX.replace("30,0,100,30", "30,0,{100,30")), Some(31));
    assert_eq!(line("{\n\n\"nodes\": 3}"), Some(3));
    assert_eq!(line("glTF"), None);
}
