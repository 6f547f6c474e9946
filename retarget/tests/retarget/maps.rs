//! Stated roles and chains.

use crate::figures::*;
use crate::{degrees, retargeted};
use sinew_retarget::glam::{Quat, Vec3};
use sinew_retarget::{End, Map, Retargeter, Settings};
use sinew_rig::{JointId, Model, Pose, Role, Skeleton, Transform};

#[test]
fn a_map_overrides_and_removes_roles() {
    let (source, target) = (Build::of(MIXAMO).figure(), Build::of(UNREAL).figure());
    let mut pose = Pose::new(&source.model.skeleton);
    source.set_turn(&mut pose, Role::Head, Quat::from_rotation_y(1.0));
    source.set_turn(&mut pose, Role::LeftToes, Quat::from_rotation_x(-0.5));
    let map = Map::new().with_role(End::Target, Role::Head, "neck_02").without_role(End::Source, Role::LeftToes);
    let result = retargeted(&source, &pose, &target, &Settings::new().with_map(map));
    let turn = |name| target.turn(&result, target.model.skeleton.find(name).unwrap());
    assert!(
        degrees(turn("neck_02"), Quat::from_rotation_y(1.0)) < 0.01 && degrees(turn("ball_l"), Quat::IDENTITY) < 0.01
    );
}

#[test]
fn stated_roles_complete_a_figure_that_detection_cannot_read() {
    let figure = Build { nameless: true, loose_feet: true, ..Build::of(BLENDER) }.figure();
    assert!(Map::new().humanoid(End::Source, &figure.model).is_err());
    let legs = figure.roles.iter().filter(|(role, _)| (Role::LeftUpperLeg..=Role::RightFoot).contains(role));
    let map =
        legs.fold(Map::new(), |map, (role, joint)| map.with_role(End::Source, role, figure.model.skeleton.name(joint)));
    assert_eq!(map.humanoid(End::Source, &figure.model).unwrap(), figure.roles);
}

fn snake(joints: usize, bone: f32, height: f32) -> (Model, Vec<String>) {
    let (mut builder, names): (_, Vec<String>) = (Skeleton::builder(), (0..joints).map(|i| format!("s{i}")).collect());
    for (i, name) in names.iter().enumerate() {
        let offset = if i == 0 { Vec3::Y * height } else { Vec3::Z * bone };
        builder.joint(name, i.checked_sub(1).map(JointId::new), Transform::from_translation(offset));
    }
    (Model::new(builder.build().unwrap()), names)
}

#[test]
fn chains_carry_a_creature_over() {
    let ((source, from), (target, onto)) = (snake(4, 0.3, 0.5), snake(8, 0.3, 1.0));
    let settings = Settings::new().with_map(Map::new().with_chain(from, onto));
    let (mut pose, mut result) = (Pose::new(&source.skeleton), Pose::new(&target.skeleton));
    source.skeleton.joints().skip(1).for_each(|joint| _ = pose.set_rotation(joint, Quat::from_rotation_y(0.4)));
    let _ = pose.set_translation(JointId::new(0), Vec3::new(1.0, 0.5, 0.0));
    let _ = Retargeter::with_settings(&source, &target, &settings).unwrap().pose(&pose, &mut result);
    assert!(result.translation(JointId::new(0)).abs_diff_eq(Vec3::new(2.0, 1.0, 0.0), 1e-5));
    let bends: Vec<f32> = result.iter().map(|local| local.rotation.to_scaled_axis().y).collect();
    assert!(
        bends[1..].iter().all(|bend| (0.09..0.21).contains(bend)) && (bends.iter().sum::<f32>() - 1.2).abs() < 1e-3,
        "{bends:?}"
    );
    assert!(
        Retargeter::with_settings(&source, &target, &settings.with_ik(true))
            .unwrap_err()
            .to_string()
            .contains("humanoid")
    );
}

#[cfg(feature = "ron")]
#[test]
fn a_map_file_is_read_and_its_mistakes_are_named() {
    let file = "\u{feff}(\r\n\tversion: 1, source: {\"Hips\": \"Body\", \"leftToes\": None},\r\n chains: [(source: [\"a\"], target: [\"b\", \"c\"])])";
    let map = Map::new()
        .with_chain(vec!["a"], vec!["b", "c"])
        .with_role(End::Source, Role::Hips, "Body")
        .without_role(End::Source, Role::LeftToes);
    assert_eq!(Map::from_ron(file), Ok(map));
    let mistakes = [
        ("(source: {})", Some(1), "version"),
        ("(version: 2, future: 1)", None, "has version 2"),
        ("(version: 1, sorce: {})", Some(1), "sorce"),
        ("(version: 1,\n target: {\"hips\" 3})", Some(2), "line 2: "),
        ("(version: 1, // Old line ends.\r target: {\"tail\": \"x\",\r})", Some(2), "no role `tail`"),
        ("(version: 1, target: {\"hips\": \"a\",\n\n\"Hips\": \"b\"\n})", Some(3), "`hips` is stated twice"),
    ];
    for (file, line, cause) in mistakes {
        let error = Map::from_ron(file).unwrap_err();
        assert!(error.line() == line && error.to_string().contains(cause), "{error}");
    }
}

#[cfg(feature = "ron")]
#[test]
fn the_frozen_sample_loads_whole_and_what_is_written_reads_back() {
    let map = Map::new()
        .without_role(End::Target, Role::Jaw)
        .with_role(End::Target, Role::RightThumbMetacarpal, "thumb.R")
        .with_role(End::Target, Role::Head, "Bip01 Skull")
        .with_role(End::Source, Role::Hips, "Body")
        .without_role(End::Source, Role::LeftToes)
        .with_chain(["Tail1", "Tail2"], ["tail_01", "tail_02", "tail_03"])
        .with_chain(["Ear"], ["oreille é"]);
    assert_eq!(Map::from_ron(include_str!("frozen/map-v1.ron")).as_ref(), Ok(&map));
    for map in [Map::new(), map.with_role(End::Source, Role::Neck, "\"None\"\r\n\\")] {
        assert_eq!(Map::from_ron(&map.to_ron()), Ok(map));
    }
}
