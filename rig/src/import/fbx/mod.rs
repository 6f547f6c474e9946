//! FBX, binary and ASCII, through ufbx.

#[cfg(feature = "gltf")]
mod finish;
mod material;
mod mesh;
mod morph;
mod names;
mod unread;

use super::clips::Clips;
use super::error::{Fault, fault};
use super::folder::Folder;
use super::limits;
use super::nodes::{self, Node, Nodes};
use crate::{Clip, Model, Track, Transform};
use glam::{DQuat, DVec3, Mat4, Quat, Vec3};
use material::Materials;
use morph::Morphs;
use names::Names;

/// What ufbx may allocate: this much, and `MEMORY_PER_BYTE` for each byte of the file.
const MEMORY: usize = 64 << 20;
const MEMORY_PER_BYTE: usize = 128;

pub(super) fn read(bytes: &[u8], folder: &Folder) -> Result<Model, Fault> {
    // ufbx ends a comment only at a line feed, so it would read a file with the old Mac's line ends as empty.
    let mended: Option<Vec<u8>> = (!bytes.starts_with(b"Kaydara") && !bytes.contains(&b'\n'))
        .then(|| bytes.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect());
    let bytes = mended.as_deref().unwrap_or(bytes);
    let mut scene = ufbx::load_memory(bytes, options(bytes)).map_err(|error| placed(refusal(&error), bytes))?;
    let is_unicode = |warning: &ufbx::Warning| warning.type_ == ufbx::WarningType::BadUnicode;
    if scene.metadata.warnings.iter().any(is_unicode) {
        // Only the file's own tree has the bytes of such names, and it is too large to keep for every file.
        scene = ufbx::load_memory(bytes, ufbx::LoadOpts { retain_dom: true, ..options(bytes) }).unwrap_or(scene);
    }
    let names = Names::new(&scene);
    let unexplained = scene.metadata.warnings.iter().filter(|w| !(is_unicode(w) && names.warning.is_some()));
    let mut warnings: Vec<String> =
        unexplained.take(32).map(|w| format!("FBX: {}", w.description)).chain(names.warning.clone()).collect();

    // Curves are sampled on the file's own frames, and at least 30 times a second.
    let frames_per_second =
        Some(scene.settings.frames_per_second).filter(|rate| (1.0..=240.0).contains(rate)).unwrap_or(30.0);
    let mut keys = limits::Budget::new("keys", 1 << 20, 16, bytes.len());
    let mut takes = Vec::new();
    for stack in &scene.anim_stacks {
        let options = ufbx::BakeOpts {
            temp_allocator: allocator(bytes),
            result_allocator: allocator(bytes),
            resample_rate: frames_per_second * (30.0 / frames_per_second).ceil(),
            max_keyframe_segments: 256,
            ..Default::default()
        };
        let in_take = |fault: Fault| fault.within(format_args!("take `{}`", names.of(&stack.element)));
        let baked = ufbx::bake_anim(&scene, &stack.anim, options).map_err(|error| in_take(refusal(&error)))?;
        let counts = baked.nodes.iter().map(|n| n.translation_keys.len() + n.rotation_keys.len() + n.scale_keys.len());
        keys.spend(scene.nodes.len() + counts.sum::<usize>()).map_err(in_take)?;
        takes.push((stack, baked));
    }

    let nodes = nodes::build(&tree(&scene, &names, takes.iter().map(|take| &*take.1)))?;
    let morphs = Morphs::new(&scene, &names);
    let mut clips = Clips::new(&nodes.skeleton, bytes.len());
    let clips = takes
        .iter()
        .map(|(stack, baked)| clip(stack, baked, &names, &nodes, &morphs, &mut clips))
        .collect::<Result<_, _>>()?;
    let (mut model, mut materials) = (Model::new(nodes.skeleton.clone()), Materials::new(folder, &names));
    mesh::read_all(&scene, &nodes, &morphs, &mut materials, bytes.len(), &mut model)?;
    warnings.extend(materials.warnings);
    let mut left_out = unread::all(bytes, &scene, &takes, &nodes, &names);
    left_out.extend(materials.left_out);
    if !left_out.is_empty() {
        warnings.push(format!("these are left out: {}", left_out.join("; ")));
    }
    let skins: Vec<_> = scene.skin_deformers.iter().map(|skin| mesh::skin(skin, &nodes)).collect();
    let bind_pose = super::bind::pose(&nodes.skeleton, skins.iter().map(|skin| &skin[..]));
    Ok(Model { clips, bind_pose, warnings, ..model })
}

fn allocator(bytes: &[u8]) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts {
        memory_limit: bytes.len().saturating_mul(MEMORY_PER_BYTE).saturating_add(MEMORY),
        ..Default::default()
    }
}

fn options<'a>(bytes: &[u8]) -> ufbx::LoadOpts<'a> {
    ufbx::LoadOpts {
        temp_allocator: allocator(bytes),
        result_allocator: allocator(bytes),
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: limits::DEPTH as u32,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        target_unit_meters: 1.0,
        space_conversion: ufbx::SpaceConversion::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        scale_helper_name: "scale_helper".into(),
        use_blender_pbr_material: true,
        ..Default::default()
    }
}

fn refusal(error: &ufbx::Error) -> Fault {
    let cause = format!("{} {}", error.description.to_lowercase(), error.info().escape_debug());
    fault!("the FBX data is damaged or beyond a limit ({})", cause.trim_end())
}

/// ufbx does not say where it gave up, so the file is read again with an eye on its progress.
fn placed(fault: Fault, bytes: &[u8]) -> Fault {
    let mut reached = 0;
    let mut watch = |progress: &ufbx::Progress| {
        reached = bytes.len().min(progress.bytes_read as usize);
        ufbx::ProgressResult::Continue
    };
    let progress_cb = ufbx::ProgressCb::Mut(&mut watch);
    drop(ufbx::load_memory(bytes, ufbx::LoadOpts { progress_cb, progress_interval_hint: 1, ..options(bytes) }));
    if bytes.starts_with(b"Kaydara") {
        return fault.within(format_args!("near byte {reached}"));
    }
    let line = 1 + bytes[..reached].iter().filter(|&&byte| byte == b'\n').count();
    fault.within(format_args!("near line {line}")).on_line(line)
}

/// Node 0 is ufbx's own, above the file's. It becomes a joint only if it has to carry something.
fn tree<'a>(scene: &ufbx::Scene, names: &Names, takes: impl Iterator<Item = &'a ufbx::BakedAnim>) -> Vec<Node> {
    let bare_root = transform(&scene.root_node.local_transform).abs_diff_eq(Transform::IDENTITY, 1e-9);
    let node = |node: &ufbx::Ref<ufbx::Node>| Node {
        name: if node.is_root { "scene".into() } else { names.of(&node.element).into() },
        parent: node.parent.as_ref().filter(|parent| !(parent.is_root && bare_root)).map(|parent| index(parent)),
        local: transform(&node.local_transform),
        joint: node.bone.is_some(),
        animated: false,
        socket: false,
        rigid_mesh: node.mesh.as_ref().is_some_and(|mesh| mesh.skin_deformers.is_empty()),
        skinned_mesh: node.mesh.as_ref().is_some_and(|mesh| !mesh.skin_deformers.is_empty()),
    };
    let mut nodes: Vec<Node> = scene.nodes.iter().map(node).collect();
    for bone in scene.skin_clusters.iter().filter_map(|cluster| cluster.bone_node.as_ref()) {
        nodes[index(bone)].joint = true;
    }
    for take in takes {
        for baked in &take.nodes {
            let node = &mut nodes[baked.typed_id as usize];
            let moves = !(baked.constant_translation && baked.constant_rotation && baked.constant_scale);
            node.animated |= moves || !node.skinned_mesh;
        }
    }
    nodes
}

fn clip(
    stack: &ufbx::AnimStack,
    baked: &ufbx::BakedAnim,
    names: &Names,
    nodes: &Nodes,
    morphs: &Morphs,
    clips: &mut Clips,
) -> Result<Clip, Fault> {
    let (start, end) = match stack.time_end > stack.time_begin || baked.key_time_max <= baked.key_time_min {
        true => (stack.time_begin, stack.time_end.max(stack.time_begin)),
        false => (baked.key_time_min, baked.key_time_max),
    };
    let mut clip = clips.start(names.of(&stack.element), (end - start) as f32, 2)?;
    let vectors =
        |keys: &[ufbx::BakedVec3]| Track::linear(keys.iter().map(|key| ((key.time - start) as f32, vector(key.value))));
    for node in &baked.nodes {
        let Some(joint) = nodes.joints[node.typed_id as usize] else { continue };
        let rotations = node.rotation_keys.iter().map(|key| ((key.time - start) as f32, rotation(key.value)));
        clip = clip
            .translation(joint, vectors(&node.translation_keys))
            .rotation(joint, Track::linear(rotations))
            .scale(joint, vectors(&node.scale_keys));
    }
    clips.finish(morphs.animate(clip, baked, start))
}

fn index(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

fn vector(v: ufbx::Vec3) -> Vec3 {
    DVec3::new(v.x, v.y, v.z).as_vec3()
}

fn rotation(q: ufbx::Quat) -> Quat {
    DQuat::from_xyzw(q.x, q.y, q.z, q.w).as_quat()
}

fn transform(t: &ufbx::Transform) -> Transform {
    Transform { translation: vector(t.translation), rotation: rotation(t.rotation), scale: vector(t.scale) }
}

fn matrix(m: &ufbx::Matrix) -> Mat4 {
    let columns =
        [m.m00, m.m10, m.m20, 0.0, m.m01, m.m11, m.m21, 0.0, m.m02, m.m12, m.m22, 0.0, m.m03, m.m13, m.m23, 1.0];
    Mat4::from_cols_array(&columns.map(|number| number as f32))
}
