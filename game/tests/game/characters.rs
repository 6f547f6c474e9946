//! Fights with a user's own character.

use crate::program::{assert_a_whole_fight, json, refusal, scratch, sinew};
use sinew_game::{Character, Duel, DuelSetup, Match, Sources};
use sinew_rig::glam::{Quat, Vec3};
use sinew_rig::{JointId, Model, Role, Skeleton, SkinJoint, SkinnedMesh, Transform, mannequin};
use std::path::{Path, PathBuf};

pub fn corpus(file: &str) -> PathBuf {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared");
    let shared = std::env::var_os("SINEW_SHARED").map_or_else(beside, PathBuf::from);
    std::path::absolute(shared).unwrap().join("corpus").join(file)
}

/// The mannequin as Mixamo would export it: no root bone, in centimetres under an armature of scale 0.01, facing -Z, with
/// rolled bones and its arms hanging down at rest.
fn awkward_mannequin() -> Model {
    let (source, roles) = (mannequin::model(), mannequin::humanoid());
    let names = [
        ("hips", "Hips"),
        ("spine", "Spine"),
        ("chest", "Spine1"),
        ("upperChest", "Spine2"),
        ("neck", "Neck"),
        ("head", "Head"),
        ("UpperArm", "Arm"),
        ("LowerArm", "ForeArm"),
        ("UpperLeg", "UpLeg"),
        ("LowerLeg", "Leg"),
        ("Toes", "ToeBase"),
        ("left", "Left"),
        ("right", "Right"),
    ];
    let roll = |joint: JointId| Quat::from_scaled_axis(Vec3::new(0.9, -0.4, 0.6) * joint.index() as f32);
    let mut builder = Skeleton::builder();
    builder.joint(
        "Armature",
        None,
        Transform::from_rotation(Quat::from_rotation_y(180_f32.to_radians())).with_scale(Vec3::splat(0.01)),
    );
    for joint in source.skeleton.joints().skip(1) {
        let (role, parent) = (roles.role(joint).unwrap(), source.skeleton.parent(joint).unwrap());
        let name = names.iter().fold(role.name().to_owned(), |name, (from, to)| name.replace(from, to));
        let hang =
            role.side().filter(|&side| role == Role::LeftUpperArm.on(side)).map_or(0.0, |side| -1.2 * side.sign());
        let offset = roll(parent).conjugate() * source.skeleton.rest_pose().translation(joint) * 100.0;
        let rest = Transform::new(offset, roll(parent).conjugate() * Quat::from_rotation_z(hang) * roll(joint));
        builder.joint(format!("mixamorig:{name}"), Some(parent), rest);
    }
    let mut model = Model::new(builder.build().unwrap());
    for mesh in &source.meshes {
        let into_joint =
            |joint| Transform::from_rotation(roll(joint).conjugate()).with_scale(Vec3::splat(100.0)).to_mat4();
        let skin = mesh
            .skin()
            .iter()
            .map(|s| SkinJoint { joint: s.joint, inverse_bind: into_joint(s.joint) * s.inverse_bind });
        let (vertices, triangles) = (mesh.vertices().to_vec(), mesh.triangles().to_vec());
        let mesh = SkinnedMesh::new(
            &model.skeleton,
            mesh.name(),
            vertices,
            triangles,
            skin.collect(),
            mesh.material().clone(),
        );
        model.meshes.push(mesh.unwrap());
    }
    model
}

#[test]
fn an_awkward_export_of_the_mannequin_stands_and_holds_its_gear_as_the_mannequin_does() {
    let character = Character::from_model(awkward_mannequin()).into();
    let mut games =
        [&character, &*crate::MANNEQUIN].map(|character| Duel::new(DuelSetup::new(character, 2, 1)).unwrap());
    (0..30).for_each(|_| games.iter_mut().for_each(|game| game.tick(&[])));
    let [theirs, ours] =
        games.each_ref().map(|duel| duel.game().fighter(0).items().filter(|held| held.in_hand).collect::<Vec<_>>());
    assert_eq!((theirs.len(), ours.len()), (2, 2));
    for (theirs, ours) in theirs.iter().zip(ours) {
        assert!(theirs.transform.abs_diff_eq(ours.transform, 0.06), "{theirs:?} is not {ours:?}");
    }
    let mut game = Duel::new(DuelSetup::new(&character, 0, 1)).unwrap();
    (0..3600).for_each(|_| game.tick(&[]));
    let result = game.summary();
    assert!(result.non_finite == 0 && result.events.hit > 0 && result.events.block > 0, "{result}");
}

#[test]
fn a_missing_or_damaged_file_gets_one_message() {
    let (missing, damaged, plank) = (scratch("nobody.glb"), scratch("damaged.glb"), scratch("plank.gltf"));
    std::fs::write(&damaged, b"glTF\x02\0\0\0\xff\xff\0\0 and no more").unwrap();
    std::fs::write(
        &plank,
        r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "plank"}]}"#,
    )
    .unwrap();
    for path in [&missing, &damaged, &plank] {
        let message = refusal(sinew("--headless --character").arg(path), 1);
        assert!(message.contains(path.file_name().unwrap().to_str().unwrap()), "{message}");
        assert_eq!(message.contains("humanoid"), path == &plank, "{message}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_characters_fight_a_whole_duel() {
    for file in ["KayKit_Knight.glb", "Quaternius_UAL/AnimationLibrary_Godot_Standard.gltf"] {
        let run = sinew("--bots --headless --seconds 120 --seed 1 --json --character")
            .arg(corpus("gltf/characters").join(file))
            .output();
        assert_a_whole_fight(&json(run.unwrap()));
    }
    assert!(refusal(sinew("--headless --character").arg(corpus("gltf/khronos/Fox.glb")), 1).contains("not a humanoid"));
}

/// A backdrop counted as the figure's height, so the fighter was tiny.
#[test]
fn scenery_beside_a_figure_is_no_part_of_it() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/scenery_beside_figure.gltf");
    let character = Character::load(&Sources { character: Some(file), ..Sources::default() }).unwrap().into();
    let duel = Duel::new(DuelSetup::new(&character, 2, 1)).unwrap();
    let (kind, model) = (duel.game().fighter(0).kind(), duel.game().fighter(0).kind().model());
    let points = model.meshes.iter().flat_map(|mesh| mesh.posed_positions(model.skeleton.rest_model()));
    let (top, head) = (points.map(|point| point.y).fold(0.0, f32::max), kind.humanoid().joint(Role::Head));
    let head: f32 = model.skeleton.rest_model().position(head).y;
    assert!(top < 1.81 && head > 1.45, "the top is at {top} m and the head at {head} m");
}
