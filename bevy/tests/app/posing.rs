//! A character that Bevy loaded is posed as one that our own importer read.
//!
//! Both sides are compared by their skin: Bevy's as its vertex shader would place it, from the joints' global transforms.

use crate::stage::{Stage, repository, shared};
use bevy::gltf::GltfLoaderSettings;
use bevy::gltf::convert_coordinates::GltfConvertCoordinates;
use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use sinew_bevy::prelude::*;
use sinew_bevy::sinew::retarget::{Retargeter, Settings, with_standard_hierarchy};
use sinew_bevy::sinew::rig::{Model, ModelPose, Pose};
use sinew_bevy::sinew::{self, Asset, Fight, Kind};
use sinew_bevy::{ToBevy, ToSinew};
use std::path::Path;

const KNIGHT: &str = "corpus/gltf/characters/KayKit_Knight.glb";
const LIBRARY: &str = "corpus/gltf/characters/Quaternius_UAL/AnimationLibrary_Godot_Standard.gltf";
const CORPUS: [&str; 4] =
    [KNIGHT, LIBRARY, "corpus/gltf/characters/Mesh2Motion_human_addon.glb", "corpus/gltf/khronos/RiggedFigure.glb"];
/// Rigs that Sinew has to rearrange or complete.
const ODD_RIGS: [&str; 4] = [
    "retarget/tests/samples/limbs_under_root.gltf",
    "retarget/tests/samples/no_hand_joints.gltf",
    "retarget/tests/samples/head_on_own_skeleton.gltf",
    "retarget/tests/samples/hips_hang_from_one_trunk_bone.gltf",
];
const TOLERANCE: f32 = 1e-3;

/// The vertices of each mesh that is shown under an entity, in world space.
fn drawn(stage: &Stage, entity: Entity) -> Vec<Vec<Vec3>> {
    let world: &World = stage.world();
    if world.get::<Visibility>(entity) == Some(&Visibility::Hidden) {
        return Vec::new();
    }
    let below = world.get::<Children>(entity).into_iter().flatten().flat_map(|&child| drawn(stage, child));
    let own = world.get::<Mesh3d>(entity).map(|mesh| {
        let mesh: &Mesh = world.resource::<Assets<Mesh>>().get(mesh).unwrap();
        let points =
            mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap().iter().map(|&at| Vec3::from(at));
        let Some(skin) = world.get::<SkinnedMesh>(entity) else {
            return points.map(|point| stage.get::<GlobalTransform>(entity).transform_point(point)).collect();
        };
        let binds = world.resource::<Assets<SkinnedMeshInverseBindposes>>().get(&skin.inverse_bindposes).unwrap();
        let matrices: Vec<Mat4> = skin
            .joints
            .iter()
            .zip(binds.iter())
            .map(|(&joint, bind)| stage.get::<GlobalTransform>(joint).to_matrix() * *bind)
            .collect();
        let Some(VertexAttributeValues::Uint16x4(joints)) = mesh.attribute(Mesh::ATTRIBUTE_JOINT_INDEX) else {
            panic!()
        };
        let Some(VertexAttributeValues::Float32x4(weights)) = mesh.attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT) else {
            panic!()
        };
        let skinned = |(point, (joints, weights)): (Vec3, (&[u16; 4], &[f32; 4]))| {
            (0..4).map(|slot| matrices[usize::from(joints[slot])].transform_point3(point) * weights[slot]).sum::<Vec3>()
        };
        points.zip(joints.iter().zip(weights)).map(skinned).collect()
    });
    own.into_iter().chain(below).collect()
}

/// The furthest that a vertex of `model` in `pose` is from Bevy's, in metres.
fn difference(stage: &Stage, entity: Entity, model: &Model, root: sinew::Transform, pose: &ModelPose) -> f32 {
    let theirs: Vec<Vec<Vec3>> = drawn(stage, entity);
    assert_eq!(theirs.len(), model.meshes.len(), "Bevy shows other meshes");
    let of_mesh = |mesh: &sinew::rig::SkinnedMesh| {
        let ours: Vec<Vec3> =
            mesh.posed_positions(pose).into_iter().map(|at| root.transform_point(at).to_bevy()).collect();
        // Bevy gives each corner a vertex of its own where a file has no normals.
        let corners: Vec<Vec3> = mesh.triangles().iter().flatten().map(|&corner| ours[corner as usize]).collect();
        let pairs =
            theirs.iter().flat_map(|other| [(&ours, other), (&corners, other)]).filter(|(a, b)| a.len() == b.len());
        pairs.map(|(a, b)| a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)).fold(f32::MAX, f32::min)
    };
    model.meshes.iter().map(of_mesh).fold(0.0, f32::max)
}

/// Runs one fighter in Bevy and one that our importer read, through a walk and a blow.
fn fighter_difference(folder: &Path, file: &str, pack: Option<&str>, is_converted: bool) -> f32 {
    let mut stage: Stage = Stage::in_folder(folder, false);
    let place: Transform = Transform::from_xyz(3.0, 0.0, -2.0).with_rotation(Quat::from_rotation_y(0.7));
    let settings: Fighter =
        pack.into_iter().fold(Fighter::new(0).with_height(1.7), |own, pack| own.with_clips(stage.load(pack)));
    let conversion = GltfConvertCoordinates { rotate_scene_entity: is_converted, rotate_meshes: is_converted };
    let loading = stage.world().resource::<AssetServer>().load_builder();
    let loading = loading.with_settings(move |own: &mut GltfLoaderSettings| own.convert_coordinates = Some(conversion));
    let entity: Entity = stage.spawn((WorldAssetRoot(loading.load(format!("{file}#Scene0"))), settings, place));
    stage.wait_until_ready(entity);

    let load = |file: &str| Asset::load(folder.join(file)).unwrap();
    let kind: Kind = pack
        .into_iter()
        .fold(Kind::builder(load(file)).height(1.7), |own, pack| own.clips(load(pack)))
        .build()
        .unwrap();
    let (mut solver, mut host) = (sinew::ragdoll::Solver::default(), sinew::host::ShapeList::with_ground());
    let mut fight: Fight = Fight::new(1.0 / 64.0).unwrap();
    host.time_step = fight.time_step();
    let start: sinew::Transform = stage.characters().fighter(entity).unwrap().root();
    assert!(start.translation.distance(place.translation.to_sinew()) < 1e-5);
    let ahead: Dir3 = if is_converted { place.forward() } else { place.back() };
    assert!(start.to_bevy().back().distance(*ahead) < 1e-4);
    let id = fight.spawn(&kind, &mut solver.with(&mut host), start, 0).unwrap();

    let mut worst: f32 = 0.0;
    for tick in 0..100 {
        let (travel, attacks) = (Vec3::new(0.6, 0.0, 0.8), tick == 50);
        *stage.get_mut::<Intent>(entity) = Intent { travel, press: attacks.then_some(Action::Light), ..default() };
        fight.set_intent(id, sinew::Intent::walk(travel.to_sinew()).attack(attacks)).unwrap();
        // A frame that ends with a tick shows the tick before.
        stage.step(fight.time_step());
        if tick % 11 == 0 {
            worst = worst.max(difference(&stage, entity, kind.model(), fight[id].root(), fight[id].model_pose()));
        }
        fight.before_physics(&mut solver.with(&mut host)).unwrap();
        assert!(solver.step(&mut host).is_ok());
        fight.after_physics(&solver.with(&mut host)).unwrap();
    }
    assert!(fight[id].position().distance(start.translation) > 0.5);
    worst
}

/// Plays a retargeted clip with Bevy's player, under a part that reads and writes the pose.
fn clip_difference(folder: &Path, file: &str) -> f32 {
    let mut stage: Stage = Stage::in_folder(folder, false);
    let entity: Entity = stage.character(file, FootIk { weight: 0.0, ..default() });
    let pack = ClipPack { model: sinew::starter::model().clone(), file: None };
    let clip: AnimationClip = stage.get::<Rig>(entity).retarget(&pack, "heavy").unwrap();
    let clip: Handle<AnimationClip> = stage.world_mut().add_asset(clip);
    stage.play(entity, clip);

    let mut model: Model = Model::load(folder.join(file)).unwrap();
    model.clips.clear();
    let model: Model = with_standard_hierarchy(&model).unwrap();
    let retargeter = Retargeter::with_settings(&pack.model, &model, &Settings::new().with_ik(true).with_in_place(true));
    let baked = retargeter.unwrap().bake(pack.model.clip("heavy").unwrap()).unwrap();
    let (mut pose, mut in_model) = (Pose::new(&model.skeleton), ModelPose::new(&model.skeleton));
    let at_time = |step: u8| {
        stage.step(0.2);
        assert!(
            baked.sample(0.2 * f32::from(step), &mut pose).is_ok() && in_model.update(&model.skeleton, &pose).is_ok()
        );
        difference(&stage, entity, &model, sinew::Transform::IDENTITY, &in_model)
    };
    (1..6).map(at_time).fold(0.0, f32::max)
}

fn check(what: &str, metres: f32) {
    println!("{what}: {:.4} mm", 1e3 * metres);
    assert!(metres < TOLERANCE, "{what} is off by {metres} m");
}

#[test]
fn fighters_on_odd_rigs() {
    ODD_RIGS.iter().for_each(|file| check(file, fighter_difference(&repository(), file, None, false)));
}

#[test]
fn a_fighter_whose_scene_bevy_has_turned_to_face_forward() {
    check("turned", fighter_difference(&repository(), ODD_RIGS[0], None, true));
}

#[test]
fn retargeted_clips_on_odd_rigs() {
    ODD_RIGS.iter().for_each(|file| check(file, clip_difference(&repository(), file)));
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_fighters() {
    CORPUS.iter().for_each(|file| check(file, fighter_difference(&shared(), file, None, false)));
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_fighters_with_their_own_clips() {
    [KNIGHT, LIBRARY].iter().for_each(|file| check(file, fighter_difference(&shared(), file, Some(file), false)));
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_retargeted_clips() {
    CORPUS.iter().for_each(|file| check(file, clip_difference(&shared(), file)));
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_fox_in_centimetres_falls_and_gets_up() {
    let mut stage: Stage = Stage::in_folder(&shared(), false);
    let place: Transform = Transform::from_scale(Vec3::splat(0.01));
    let fox: Entity =
        stage.character("corpus/gltf/khronos/Fox.glb", (Ragdoll { mass: Some(10.0), ..default() }, place));
    let top = |stage: &Stage| drawn(stage, fox).concat().iter().map(|point| point.y).fold(0.0, f32::max);
    stage.record::<GotUp>();
    stage.run(0.3);
    let (standing, mut lowest) = (top(&stage), f32::MAX);
    let flank = stage.characters().cast_ray(Ray3d::new(Vec3::new(2.0, 0.42, 0.0), Dir3::NEG_X), 5.0).unwrap();
    stage.characters_mut().push(flank, Vec3::NEG_X * 30.0);
    assert!(stage.run_until(10.0, |stage| {
        lowest = lowest.min(top(stage));
        !stage.seen::<GotUp>().is_empty()
    }));
    stage.run(0.5);
    assert!(lowest < 0.6 * standing && (top(&stage) - standing).abs() < 0.03, "{standing} m, down to {lowest} m");
}
