//! How the time to import and convert grows with the joints.

use crate::Report;
use sinew_retarget::Retargeter;
use sinew_rig::glam::Vec3;
use sinew_rig::{Import, JointId, Material, Model, Skeleton, SkinJoint, SkinnedMesh, Vertex, files, mannequin};
use std::fmt::Write;
use std::path::Path;

const JOINTS: [usize; 2] = [300, 3000];
const FRAMES: usize = 30;

pub(super) fn measure(report: &mut Report) {
    if !report.is_timed() {
        return;
    }
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let inputs = JOINTS.map(|joints| {
        let [source, target] = ["bvh", "glb"].map(|kind| folder.path().join(format!("{joints}.{kind}")));
        let written = files::write(&source, motion(&skeleton(joints, 1.0)))
            .and_then(|()| files::write(&target, character(skeleton(joints, 1.2))));
        written.map(|()| [source, target]).expect("the inputs can be written")
    });
    let names = ["speed.import.300_joints", "speed.import.3000_joints"];
    if let Some([few, many]) = report.time_pair(names, 1, |size| convert(&inputs[size][0], &inputs[size][1])) {
        report.add("speed.import.joints_growth", many / few, "x");
    }
}

/// What `sinew-retarget convert` does, short of writing to the disk.
fn convert(source: &Path, target: &Path) {
    let run = || -> Result<_, Box<dyn std::error::Error>> {
        let (source, mut target) = (Model::load(source)?, Import::new().open(target)?);
        if Retargeter::new(&source, target.model())?.root().is_none() {
            target.add_root()?;
        }
        let span = sinew_retarget::motion_span(&source, &source.clips[0]).ok_or("the clip is empty")?;
        target.add_clip(Retargeter::new(&source, target.model())?.bake_part(
            &source.clips[0],
            span.start,
            span.end,
        )?)?;
        Ok(target.to_glb()?)
    };
    std::hint::black_box(run().expect("both are humanoids"));
}

/// The mannequin without its root, and strands of up to four joints all over it, as a face, hair and cloth have them.
fn skeleton(joints: usize, size: f32) -> Skeleton {
    let (body, mut builder) = (mannequin::skeleton(), Skeleton::builder());
    for joint in body.joints().skip(1) {
        let parent = body.parent(joint).and_then(|parent| parent.index().checked_sub(1)).map(JointId::new);
        let mut rest = body.rest_pose().get(joint);
        rest.translation *= size;
        builder.joint(body.name(joint), parent, rest);
    }
    let own = body.len() - 1;
    for extra in 0..joints - own {
        let parent = if extra % 4 == 0 { extra / 4 % 6 } else { own + extra - 1 };
        let offset = Vec3::new((extra % 7) as f32 - 3.0, -2.0, (extra % 5) as f32 - 2.0) * 0.004 * size;
        builder.joint(
            format!("strand{extra}"),
            Some(JointId::new(parent)),
            sinew_rig::Transform::from_translation(offset),
        );
    }
    builder.build().expect("it is valid")
}

/// A BVH file in which every joint sways.
fn motion(skeleton: &Skeleton) -> String {
    fn joint(skeleton: &Skeleton, id: JointId, text: &mut String) {
        let (kind, at) = (if id.index() == 0 { "ROOT" } else { "JOINT" }, skeleton.rest_pose().translation(id));
        _ = writeln!(text, "{kind} {}\n{{\nOFFSET {} {} {}", skeleton.name(id), at.x, at.y, at.z);
        text.push_str("CHANNELS 3 Zrotation Xrotation Yrotation\n");
        skeleton.children(id).for_each(|child| joint(skeleton, child, text));
        text.push_str("}\n");
    }
    let mut text = String::from("HIERARCHY\n");
    joint(skeleton, JointId::new(0), &mut text);
    _ = writeln!(text, "MOTION\nFrames: {FRAMES}\nFrame Time: 0.033333");
    for frame in 0..FRAMES {
        let angle = |channel: usize| format!("{:.3}", 5.0 * (0.2 * frame as f32 + channel as f32).sin());
        _ = writeln!(text, "{}", (0..3 * skeleton.len()).map(angle).collect::<Vec<_>>().join(" "));
    }
    text
}

/// A GLB file with a triangle on every joint.
fn character(skeleton: Skeleton) -> Vec<u8> {
    let rest = skeleton.rest_model();
    let skin = skeleton.joints().map(|joint| SkinJoint { joint, inverse_bind: rest.matrix(joint).inverse() }).collect();
    let corners = |joint: JointId| {
        Vec3::AXES.map(|axis| {
            let mut vertex = Vertex::new(rest.position(joint) + axis * 0.01, axis);
            vertex.joints[0] = joint.index() as u16;
            vertex
        })
    };
    let triangles = (0..skeleton.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    let vertices = skeleton.joints().flat_map(corners).collect();
    let mesh = SkinnedMesh::new(&skeleton, "body", vertices, triangles, skin, Material::default());
    let mut model = Model::new(skeleton);
    model.meshes.push(mesh.expect("it is valid"));
    model.to_glb().expect("it is small").bytes
}
