//! `inspect` and `pose`.

use crate::{args, input, output};
use serde_json::{Map, Value, json};
use sinew_rig::{Humanoid, Model, ModelPose, Pose};

pub fn inspect(args: &args::Inspect) -> Result<Vec<String>, String> {
    let model = input::model(&args.file, args.reading)?;
    if args.json {
        return Ok(vec![as_json(&model).to_string()]);
    }
    output::warn(&args.file, &model.warnings);
    let (skeleton, mut lines) = (&model.skeleton, vec![format!("{} joints", model.skeleton.len())]);
    for joint in skeleton.joints() {
        let role = model.humanoid.as_ref().and_then(|humanoid| humanoid.role(joint)).map(|role| format!("  [{role}]"));
        let indent = "  ".repeat(1 + skeleton.ancestors(joint).take(40).count());
        lines.push(format!("{indent}{}{}", skeleton.name(joint), role.unwrap_or_default()));
    }
    let triangles: usize = model.meshes.iter().map(|mesh| mesh.triangles().len()).sum();
    lines.push(format!("{} meshes with {triangles} triangles", model.meshes.len()));
    lines.push(format!("{} clips", model.clips.len()));
    lines.extend(
        model.clips.iter().enumerate().map(|(i, clip)| format!("{i:>4}  {:>8.3} s  {}", clip.duration(), clip.name())),
    );
    lines.extend(Humanoid::detect(skeleton).err().filter(|_| model.humanoid.is_none()).map(|why| why.to_string()));
    Ok(lines)
}

fn as_json(model: &Model) -> Value {
    let skeleton = &model.skeleton;
    let joint =
        |joint| json!({ "name": skeleton.name(joint), "parent": skeleton.parent(joint).map(|p| skeleton.name(p)) });
    let roles = |humanoid: &Humanoid| {
        humanoid.iter().map(|(role, joint)| (role.name(), skeleton.name(joint))).collect::<Value>()
    };
    json!({
        "joints": skeleton.joints().map(joint).collect::<Value>(),
        "clips": model.clips.iter().map(|clip| json!({ "name": clip.name(), "duration": short(clip.duration()) })).collect::<Value>(),
        "humanoid": model.humanoid.as_ref().map(roles),
        "warnings": model.warnings,
    })
}

pub fn pose(args: &args::Pose) -> Result<Vec<String>, String> {
    let model = input::model(&args.file, args.reading)?;
    let skeleton = &model.skeleton;
    let (mut pose, mut posed) = (Pose::new(skeleton), ModelPose::new(skeleton));
    if let Some(key) = &args.clip {
        let _ = input::clip(&model, &args.file, key)?.sample(args.time.unwrap_or(0.0), &mut pose);
    }
    output::warn(&args.file, &model.warnings);
    let _ = posed.update(skeleton, &pose);
    let joints = skeleton.joints().map(|joint| (skeleton.name(joint), posed.position(joint)));
    if args.json {
        let mut named = Map::new();
        for (index, (name, at)) in joints.enumerate() {
            let key = if named.contains_key(name) { format!("{name}#{index}") } else { name.into() };
            named.insert(key, json!(at.to_array().map(short)));
        }
        return Ok(vec![json!({ "joints": named }).to_string()]);
    }
    Ok(joints.map(|(name, at)| format!("{:>10.4} {:>10.4} {:>10.4}  {name}", at.x, at.y, at.z)).collect())
}

/// The number with the digits that an `f32` has, and no more.
fn short(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(f64::from(number))
}
