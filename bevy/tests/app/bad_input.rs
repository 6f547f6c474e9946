//! What a game can get wrong: it gets a log line or a wait, no panic, and nothing is left behind.

use crate::stage::{Stage, facing, logged, repository};
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use sinew_bevy::prelude::*;
use sinew_bevy::sinew::rig::{self, Model, Skeleton};

#[test]
fn a_scene_that_is_no_humanoid_is_logged_once_and_left_alone() {
    let mut builder = Skeleton::builder();
    let step: rig::Transform = rig::Transform::from_translation(rig::glam::Vec3::Y * 0.3);
    (0..5).fold(None, |parent, index| Some(builder.joint(format!("link{index}"), parent, step)));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("lamp.glb"), Model::new(builder.build().unwrap()).to_glb().unwrap().bytes)
        .unwrap();
    let mut stage: Stage = Stage::in_folder(folder.path(), false);
    let place: Transform = Transform::from_xyz(1.0, 2.0, 3.0);
    let fighter: Entity = stage.spawn((Name::new("Lamp\u{1b}[2J"), stage.scene("lamp.glb"), Fighter::new(0), place));
    let parts: Entity =
        stage.spawn((Name::new("Streetlight"), stage.scene("lamp.glb"), FootIk::default(), LookAt::point(Vec3::X)));
    stage.wait(|stage| !stage.problems(fighter).is_empty() && !stage.problems(parts).is_empty());
    stage.run(0.5);
    assert_eq!(logged(&["Lamp\\u001b[2J", "cannot be a fighter"]).len(), 1);
    assert_eq!(logged(&["Streetlight", "not a humanoid"]).len(), 2);
    assert!(*stage.get::<Transform>(fighter) == place && stage.characters().fight().fighters().count() == 0);
}

#[test]
fn a_fighter_waits_for_its_scene_and_its_files() {
    let mut stage: Stage = Stage::new();
    let late: Entity = stage.spawn((Fighter::new(0), Intent { press: Some(Action::Light), ..default() }));
    let lost: Entity = stage.spawn((Fighter::new(0), Ragdoll::default(), stage.scene("no-such-scene.glb")));
    let unpacked: Entity = stage.spawn((Fighter::new(0).with_clips(stage.load("README.md")), stage.scene(MANNEQUIN)));
    stage.wait(|_| {
        !logged(&["no-such-scene.glb"]).is_empty() && !logged(&["README.md", "does not begin as"]).is_empty()
    });
    stage.run(0.2);
    assert_eq!(stage.characters().fight().fighters().count(), 0);
    let scene: WorldAssetRoot = stage.scene(MANNEQUIN);
    stage.world_mut().entity_mut(late).insert(scene);
    stage.wait_until_ready(late);
    assert!(!stage.has::<Vitals>(lost) && !stage.has::<Vitals>(unpacked));
}

#[test]
fn an_uneven_scale_is_logged_and_an_even_one_sets_the_size() {
    let mut stage: Stage = Stage::new();
    let turned: Transform = facing(Vec3::new(5.0, 0.0, 0.0), Vec3::X);
    let parent: Entity = stage.spawn(turned.with_scale(Vec3::new(1.0, 2.0, 1.0)));
    let fighter: Entity =
        stage.spawn((Name::new("Stretched"), stage.scene(MANNEQUIN), Fighter::new(0), ChildOf(parent)));
    let ragdoll: Entity =
        stage.spawn((stage.scene(MANNEQUIN), Ragdoll::default(), Transform::from_xyz(2.0, 0.0, 0.0), ChildOf(parent)));
    stage.wait(|stage| stage.problems(fighter).contains("one positive scale"));
    for scale in [Vec3::ZERO, Vec3::new(-1.0, 1.0, 1.0), Vec3::NAN] {
        stage.get_mut::<Transform>(parent).scale = scale;
        stage.run(0.1);
    }
    assert!(logged(&["Stretched"]).len() == 1 && stage.characters().ragdoll(ragdoll).is_none());

    for scale in [2.0, 0.5] {
        stage.get_mut::<Transform>(parent).scale = Vec3::splat(scale);
        let is_sized = |own: &sinew_bevy::sinew::Fighter| (own.kind().height() / scale - 1.8).abs() < 0.05;
        stage.wait(|stage| stage.characters().fighter(fighter).is_some_and(is_sized));
        stage.run(0.3);
        for entity in [fighter, ragdoll] {
            let head = stage.characters().part(entity, BodyPart::Head).unwrap().point;
            assert!(
                (1.45..1.8).contains(&(head.y / scale)) && stage.joint(entity, Role::Head).distance(head) < 0.2 * scale
            );
        }
    }
    // A scale that goes bad later leaves the bodies as they were.
    stage.get_mut::<Transform>(parent).scale = Vec3::ZERO;
    stage.run(0.2);
    stage.get_mut::<Transform>(parent).scale = Vec3::splat(0.5);
    stage.run(0.3);
    assert!([fighter, ragdoll].iter().all(|&own| (0.7..0.9).contains(&stage.joint(own, Role::Head).y)));
}

#[test]
fn a_despawn_in_mid_fall_leaves_nothing_behind() {
    let mut stage: Stage = Stage::new();
    let count = |stage: &mut Stage| (stage.all::<Transform>().len(), stage.characters().fight().fighters().count());
    let mut sizes: Vec<usize> = Vec::new();
    for round in 0..3 {
        let pair: [Entity; 2] = [
            stage.mannequin(Fighter::new(0)),
            stage.mannequin((Ragdoll::default(), Transform::from_xyz(2.0, 0.0, 0.0))),
        ];
        stage.run(0.1);
        pair.iter().for_each(|&own| stage.shove(own, Vec3::NEG_Z * 280.0));
        for own in pair {
            if round == 0 {
                // In the midst of a tick's events.
                stage
                    .world_mut()
                    .entity_mut(own)
                    .observe(|fell: On<Fell>, mut commands: Commands| commands.entity(fell.entity).despawn());
            }
        }
        stage.run(0.4);
        pair.iter().for_each(|&own| assert_eq!(stage.world_mut().try_despawn(own).is_ok(), round > 0));
        stage.step(0.0);
        assert_eq!(count(&mut stage), (0, 0));
        assert!(pair.iter().all(|&own| stage.characters().ragdoll(own).is_none()));
        stage.run(0.1);
        sizes.push(stage.characters().simulated_count());
    }
    assert_eq!(sizes, [0; 3]);
}

#[test]
fn a_disabled_character_leaves_and_comes_back() {
    let mut stage: Stage = Stage::new();
    let pair: [Entity; 2] =
        [stage.mannequin(Fighter::new(0)), stage.mannequin((Ragdoll::default(), Transform::from_xyz(2.0, 0.0, 0.0)))];
    stage.run(0.1);
    pair.iter().for_each(|&own| _ = stage.world_mut().entity_mut(own).insert_recursive::<Children>(Disabled));
    stage.run(0.1);
    assert!(pair.iter().all(|&own| stage.characters().ragdoll(own).is_none()));
    pair.iter().for_each(|&own| _ = stage.world_mut().entity_mut(own).remove_recursive::<Children, Disabled>());
    stage.wait(|stage| stage.characters().fighter(pair[0]).is_some());
    stage.run(0.1);
    assert!(stage.characters().ragdoll(pair[1]).is_some() && stage.all::<HeldItem>().len() == 2);
}

#[test]
fn numbers_that_are_not_finite_are_logged_and_do_not_spread() {
    let mut stage: Stage = Stage::new();
    let fighter: Entity = stage.mannequin(Fighter::new(0));
    let parts = (Ragdoll::default(), FootIk::default(), LookAt::point(Vec3::X), Transform::from_xyz(2.0, 0.0, 0.0));
    let ragdoll: Entity = stage.mannequin(parts);
    let weapon: Entity = stage.spawn(TracedWeapon { is_open: true, ..TracedWeapon::blade(Vec3::NAN, Vec3::Y, 0.1) });
    let tall: Entity = stage.spawn((stage.scene(MANNEQUIN), Fighter::new(0).with_height(f32::NAN)));
    stage.run(0.1);
    stage.get_mut::<Intent>(fighter).travel = Vec3::NAN;
    stage.get_mut::<Transform>(fighter).translation = Vec3::INFINITY;
    stage.get_mut::<Ragdoll>(ragdoll).fall = f32::NAN;
    *stage.get_mut::<FootIk>(ragdoll) = FootIk { weight: f32::NAN, max_step: -1.0, ..default() };
    *stage.get_mut::<LookAt>(ragdoll) = LookAt { rate: f32::NAN, weight: f32::INFINITY, ..LookAt::point(Vec3::NAN) };
    let chest = stage.characters().part(ragdoll, BodyPart::Chest).unwrap();
    assert!(!stage.characters_mut().push(chest, Vec3::NAN));
    stage.run(0.3);
    stage.wait(|stage| stage.problems(tall).contains("height"));
    assert!(stage.problems(fighter).contains("intent") && stage.problems(fighter).contains("cannot be put there"));
    assert!(stage.problems(ragdoll).contains("keeps its settings") && stage.problems(ragdoll).contains("no foot IK"));
    assert!(stage.problems(weapon).contains("not traced"));
    assert!(stage.all::<Transform>().iter().all(|&own| stage.position(own).length() < 5.0));
}

#[test]
fn a_rate_out_of_range_is_logged_and_a_new_one_is_taken() {
    let mut stage: Stage = Stage::new();
    let hero: Entity = stage.mannequin((Fighter::new(0), Intent { travel: Vec3::Z, ..default() }));
    stage.insert_resource(Time::<Fixed>::from_hz(8.0));
    stage.run(1.0);
    assert!(logged(&["stand still", "0.125 s"]).len() == 1 && stage.position(hero) == Vec3::ZERO);
    stage.insert_resource(Time::<Fixed>::from_hz(120.0));
    stage.run(1.0);
    assert!((0.8..2.0).contains(&stage.position(hero).z));
}

#[cfg(feature = "avian")]
#[test]
fn a_missing_physics_plug_in_is_logged() {
    let plugin = SinewPlugin::<sinew_bevy::physics::Avian>::default();
    let mut stage: Stage = Stage::with(&repository(), false, |app| _ = app.add_plugins(plugin));
    stage.spawn((stage.scene(MANNEQUIN), Fighter::new(0)));
    stage.run(0.1);
    assert_eq!(logged(&["lacks the plug-in of its physics engine"]).len(), 1);
}
