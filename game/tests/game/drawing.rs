//! The game draws what a file means, on whatever can draw.

use crate::program::sinew;
use image::RgbImage;
use std::path::Path;

/// A picture of the duel's first tick, with one of retarget's sample rigs changed by `edit` as the player.
fn picture(name: &str, sample: &str, edit: impl Fn(&mut serde_json::Value), backend: &str) -> RgbImage {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../retarget/tests/samples").join(sample);
    let mut file: serde_json::Value = serde_json::from_slice(&std::fs::read(sample).unwrap()).unwrap();
    edit(&mut file);
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(path.with_extension("gltf"), file.to_string()).unwrap();
    let args = format!("duel --character {name}.gltf --seconds 0.02 --size 480x360 --screenshot {name}.png");
    let output = sinew(&args).env("WGPU_BACKEND", backend).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !said.contains("without its texture"), "{said}");
    image::open(path.with_extension("png")).unwrap().into_rgb8()
}

fn differing(a: &RgbImage, b: &RgbImage) -> usize {
    a.pixels().zip(b.pixels()).filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > 12)).count()
}

#[test]
#[ignore = "needs a GPU adapter"]
fn alpha_counts_only_where_the_material_says_so_and_webp_is_drawn() {
    let with = |mode: &str, alpha: f32| {
        let edit = |file: &mut serde_json::Value| {
            file["materials"][0]["alphaMode"] = mode.into();
            file["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = serde_json::json!([1, 1, 1, alpha]);
        };
        picture("alpha", "webp_texture.gltf", edit, "vulkan")
    };
    let (solid, absent) = (with("OPAQUE", 1.0), with("BLEND", 0.0));
    assert!(differing(&solid, &absent) > 50);
    assert_eq!([differing(&solid, &with("OPAQUE", 0.0)), differing(&absent, &with("MASK", 0.4))], [0, 0]);
    let half = with("BLEND", 0.45);
    assert!(differing(&half, &solid) > 20 && differing(&half, &absent) > 20);
}

#[test]
#[ignore = "needs a GPU adapter for Vulkan and one for OpenGL ES"]
fn opengl_draws_what_vulkan_does() {
    let [vulkan, gl] = ["vulkan", "gl"].map(|backend| picture("backend", "webp_texture.gltf", |_| (), backend));
    assert!(differing(&vulkan, &gl) < vulkan.pixels().len() / 50, "{}", differing(&vulkan, &gl));
}
