//! Morph targets, many weights, sockets and images, in and out.

use crate::{FBX, posed};
use sinew_rig::glam::{Mat4, Vec3};
use sinew_rig::*;

fn again(model: &Model) -> Model {
    Import::new().read(&model.to_glb().unwrap().bytes).unwrap()
}

/// A triangle with six weights on one corner, and two of three morph targets animated on another.
pub fn talking_face() -> Model {
    let mut model = Model::new(mannequin::skeleton());
    let skeleton = &model.skeleton;
    let skin: Vec<_> =
        skeleton.joints().take(6).map(|joint| SkinJoint { joint, inverse_bind: Mat4::IDENTITY }).collect();
    let mut vertex = Vertex::new(Vec3::ZERO, Vec3::Y);
    (vertex.joints, vertex.weights) = ([0, 1, 2, 3], [0.25; 4]);
    let mesh = SkinnedMesh::new(skeleton, "face", vec![vertex; 3], vec![[0, 1, 2]], skin, Material::default()).unwrap();
    let extra = [4, 5].map(|joint| Influence { vertex: 1, joint, weight: 0.1 });
    let offset = MorphOffset { vertex: 2, position: Vec3::X, normal: Vec3::ZERO };
    let targets = ["smile", "blink", "still"].map(|name| MorphTarget::new("face", name, vec![offset]));
    let talk = Clip::builder(skeleton, "talk", 2.0)
        .curve(&targets[0].curve, Track::linear([(0.0, 0.0), (2.0, 1.0)]))
        .curve(&targets[1].curve, Track::step([(0.0, 0.0), (0.5, 1.0)]));
    model.clips.push(talk.build().unwrap());
    assert!(mesh.clone().with_extra_influences(vec![Influence { joint: 6, ..extra[0] }]).is_err());
    model.meshes.push(mesh.with_extra_influences(extra.into()).unwrap().with_morph_targets(targets.into()).unwrap());
    model
}

#[test]
fn six_weights_morph_targets_their_curves_and_sockets_survive() {
    let (skeleton, read) = (mannequin::skeleton(), again(&talking_face()));
    let at = |i: usize| skeleton.rest_model().position(JointId::new(i));
    let wanted = (0..4).map(at).sum::<Vec3>() * 0.2 + (at(4) + at(5)) * 0.1;
    assert!(read.meshes[0].posed_positions(&posed(&read, None))[1].abs_diff_eq(wanted, 1e-5));
    let talking = read.meshes[0].morphed_vertices(|target| target.weight_at(&read.clips[0], 1.0));
    assert!(talking[2].position.abs_diff_eq(Vec3::X * 1.5, 1e-5) && talking[0].position == Vec3::ZERO);
    assert_eq!(read.meshes[0].morph_targets()[1].name, "blink");
    assert_eq!(read.skeleton.len(), skeleton.len());
    for socket in skeleton.sockets() {
        let own = read.skeleton.socket(&socket.name).unwrap();
        assert!(
            read.skeleton.name(own.joint) == skeleton.name(socket.joint) && own.offset.abs_diff_eq(socket.offset, 1e-6)
        );
    }
}

/// The sample with more objects and connections. Its geometry is 4 and its material 11.
fn extended(objects: &str, connections: &str) -> String {
    FBX.replace("Objects:  {", &format!("Objects:  {{\n{objects}"))
        .replace("Connections:  {", &format!("Connections:  {{\n{connections}"))
}

#[test]
fn an_fbx_blend_shape_arrives_in_metres_with_its_weight() {
    let objects = r#"Geometry: 90, "Geometry::Puff", "Shape" {
Indexes: *1 {
a: 0
}
Vertices: *3 {
a: 10,0,0
}
}
Deformer: 91, "Deformer::Shapes", "BlendShape" {
}
Deformer: 92, "SubDeformer::blendShape1.Puff", "BlendShapeChannel" {
DeformPercent: 50
FullWeights: *1 {
a: 100
}
}"#;
    let text = extended(objects, "C: \"OO\",91,4\nC: \"OO\",92,91\nC: \"OO\",90,92");
    let (plain, model) =
        (Import::new().read(FBX.as_bytes()).unwrap(), again(&Import::new().read(text.as_bytes()).unwrap()));
    let target = &model.meshes[0].morph_targets()[0];
    assert_eq!((&*target.name, target.weight), ("Puff", 0.5));
    let [before, after] = [&plain, &model].map(|m| m.meshes[0].posed_positions(&posed(m, None)).iter().sum::<Vec3>());
    assert!((after - before).abs_diff_eq(Vec3::X * 0.05, 1e-5), "{}", after - before);
}

#[test]
fn an_opacity_map_of_its_own_is_merged_and_a_tga_becomes_a_png() {
    let folder = tempfile::tempdir().unwrap();
    image::RgbImage::from_pixel(2, 1, [9, 8, 7].into()).save(folder.path().join("weave.tga")).unwrap();
    image::GrayImage::from_raw(2, 1, vec![0, 255]).unwrap().save(folder.path().join("holes.png")).unwrap();
    let holes = "Texture: 90, \"Texture::h\", \"\" {\nRelativeFilename: \"holes.png\"\n}";
    let cases = [
        (FBX.into(), AlphaMode::Opaque, 255),
        (extended(holes, "C: \"OP\",90,11,\"TransparentColor\""), AlphaMode::Mask(0.5), 0),
    ];
    for (text, mode, alpha) in cases {
        std::fs::write(folder.path().join("arm.fbx"), text.replace("weave.png", "weave.tga")).unwrap();
        let model = again(&Model::load(folder.path().join("arm.fbx")).unwrap());
        let material = model.meshes[0].material();
        let image = image::load_from_memory(&material.texture.as_ref().unwrap().bytes).unwrap().into_rgba8();
        assert_eq!((material.alpha_mode, &image.as_raw()[..]), (mode, &[9, 8, 7, alpha, 9, 8, 7, 255][..]));
    }
}
