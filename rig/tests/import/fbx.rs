//! FBX.

use crate::{FBX, assert_at, assert_refused, posed};
use sinew_rig::glam::vec3;
use sinew_rig::{Import, Model};

#[test]
fn a_z_up_file_in_centimetres_arrives_in_our_space_with_time_from_zero() {
    for text in [FBX.to_owned(), FBX.replace('\n', "\r"), format!("\u{feff}\r\n{}", FBX.replace('\n', "\r\n\r\n"))] {
        let model = Import::new().read(text.as_bytes()).unwrap();
        assert_eq!((model.clips[0].name(), model.clips[0].duration()), ("Swing", 2.0));
        assert_at(&model, "Elbow", None, [0.3, 1.0, 0.0]);
        assert_at(&model, "Elbow", Some((0, 1.0)), [0.21213, 1.0, -0.21213]);
        let corners = model.meshes[0].posed_positions(&posed(&model, Some((0, 2.0))));
        assert!(corners.len() == 4 && corners.iter().any(|corner| corner.abs_diff_eq(vec3(0.0, 1.1, -0.3), 1e-3)));
    }
}

#[test]
fn a_texture_is_found_beside_the_model_and_a_missing_one_is_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("modèle 1.FBX");
    std::fs::write(&path, FBX).unwrap();
    let model = Model::load(&path).unwrap();
    assert!(model.warnings.iter().any(|warning| warning.contains("weave.png")));
    assert_eq!(model.meshes[0].material().base_color, [1.0, 0.5, 0.0, 1.0]);
    std::fs::write(folder.path().join("Weave.PNG"), "image").unwrap();
    assert_eq!(*Model::load(&path).unwrap().meshes[0].material().texture.as_ref().unwrap().bytes, *b"image");
}

#[test]
fn damage_is_refused_with_its_place() {
    assert_refused(&FBX[..FBX.find("TransformLink").unwrap() + 30], "line 50");
    assert_refused(FBX.replace("30,0,100,30", "30,0,{100,30"), "line 31");
    assert_refused(b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0\xff\xff", "byte");
    assert!(Import::new().with_unit(0.01).read(FBX.as_bytes()).unwrap_err().message().contains("for BVH"));
}
