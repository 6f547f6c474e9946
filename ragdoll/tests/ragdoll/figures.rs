//! The mannequin, rebuilt the ways that real rigs differ.

use sinew_ragdoll::glam::{Quat, Vec3};
use sinew_rig::{Humanoid, JointId, Model, ModelPose, Pose, Skeleton, SkinJoint, SkinnedMesh, Transform};

use crate::stage::{Dice, MODEL};

pub struct Variant {
    /// The rest pose, as a pose of the mannequin, and a turn of the whole figure.
    pub rest: Pose,
    pub turn: Quat,
    /// A seed for random bone axes.
    pub axes: Option<u32>,
    /// The scale of the topmost joint. The figure keeps its size.
    pub armature: f32,
    /// Joints to leave out.
    pub without: &'static [&'static str],
    /// Joints that hang from another than their own parent.
    pub moved: &'static [(&'static str, &'static str)],
    /// A factor on the offset of each joint from its parent.
    pub stretch: Box<dyn Fn(&str) -> f32>,
}

impl Default for Variant {
    fn default() -> Self {
        let (rest, stretch) = (Pose::new(&MODEL.skeleton), Box::new(|_: &str| 1.0));
        Self { rest, turn: Quat::IDENTITY, axes: None, armature: 1.0, without: &[], moved: &[], stretch }
    }
}

impl Variant {
    pub fn build(&self) -> Model {
        let source = &MODEL.skeleton;
        let mut pose = self.rest.clone();
        for joint in source.joints() {
            let _ = pose.set_translation(joint, pose.translation(joint) * (self.stretch)(source.name(joint)));
        }
        let _ = pose.set_rotation(JointId::new(0), self.turn);
        let mut posed = ModelPose::new(source);
        let _ = posed.update(source, &pose);

        let (mut builder, mut dice) = (Skeleton::builder(), self.axes.map(Dice::new));
        let mut made: Vec<(JointId, Transform)> = Vec::new();
        for joint in source.joints() {
            let name = source.name(joint);
            let moved = self.moved.iter().find(|(moved, _)| *moved == name).and_then(|(_, to)| source.find(to));
            let parent = moved.or(source.parent(joint)).map(|parent| made[parent.index()]);
            if self.without.contains(&name) {
                made.push(parent.unwrap());
                continue;
            }
            let rotation = dice.as_mut().map_or(posed.rotation(joint), Dice::rotation);
            let model = Transform::new(posed.position(joint), rotation).with_scale(Vec3::splat(self.armature));
            let local = parent.map_or(model, |(_, parent)| parent.inverse() * model);
            made.push((builder.joint(name, parent.map(|(id, _)| id), local), model));
        }
        let skeleton = builder.build().unwrap();
        let roles = MODEL.humanoid.as_ref().unwrap().iter().map(|(role, joint)| (role, source.name(joint)));
        let humanoid = Humanoid::new(&skeleton, roles.filter(|(_, name)| !self.without.contains(name))).unwrap();

        let rebind = |mesh: &SkinnedMesh| {
            let skin = mesh.skin().iter().map(|skin| {
                let (joint, model) = made[skin.joint.index()];
                SkinJoint {
                    joint,
                    inverse_bind: model.to_mat4().inverse() * posed.matrix(skin.joint) * skin.inverse_bind,
                }
            });
            let (vertices, triangles) = (mesh.vertices().to_vec(), mesh.triangles().to_vec());
            SkinnedMesh::new(&skeleton, mesh.name(), vertices, triangles, skin.collect(), mesh.material().clone())
                .unwrap()
        };
        let meshes = MODEL.meshes.iter().map(rebind).collect();
        let mut model = Model::new(skeleton);
        (model.meshes, model.humanoid) = (meshes, Some(humanoid));
        model
    }
}

/// Short limbs, no neck or clavicles, one spine joint fewer, and a head three times the size.
pub fn chibi() -> Model {
    let mut rest = Pose::new(&MODEL.skeleton);
    for (joint, scale) in
        [("head", 3.0), ("thigh_l", 0.45), ("thigh_r", 0.45), ("upperarm_l", 0.6), ("upperarm_r", 0.6)]
    {
        let _ = rest.set_scale(MODEL.skeleton.find(joint).unwrap(), Vec3::splat(scale));
    }
    let stretch = |name: &str| if name == "pelvis" { 0.48 } else { 1.0 };
    let without = &["neck_01", "clavicle_l", "clavicle_r", "spine_02"];
    Variant { rest, without, armature: 0.01, axes: Some(5), stretch: Box::new(stretch), ..Variant::default() }.build()
}

/// A four-legged animal with a tail, under a root on the ground.
pub fn dog() -> Skeleton {
    let mut builder = Skeleton::builder();
    let root = builder.joint("root", None, Transform::IDENTITY);
    let mut chain = |name: &str, mut parent: JointId, offsets: &[[f32; 3]]| {
        for (i, offset) in offsets.iter().enumerate() {
            parent = builder.joint(format!("{name}{i}"), Some(parent), Transform::from_translation((*offset).into()));
        }
        parent
    };
    let hips = chain("hips", root, &[[0.0, 0.6, -0.3]]);
    let chest = chain("spine", hips, &[[0.0, 0.0, 0.2]; 3]);
    chain("neck", chest, &[[0.0, 0.1, 0.1], [0.0, 0.12, 0.1], [0.0, 0.0, 0.22]]);
    chain("tail", hips, &[[0.0, 0.01, -0.05]; 8]);
    for (name, parent, x) in
        [("hind_l", hips, 0.1), ("hind_r", hips, -0.1), ("fore_l", chest, 0.1), ("fore_r", chest, -0.1)]
    {
        chain(name, parent, &[[x, -0.05, 0.0], [0.0, -0.27, 0.04], [0.0, -0.26, -0.04], [0.0, 0.0, 0.03]]);
    }
    builder.build().unwrap()
}
