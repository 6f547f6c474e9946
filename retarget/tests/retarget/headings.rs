//! Like clips get like headings and floors.

use crate::figures::*;
use crate::{degrees, sample, sampled};
use sinew_retarget::glam::{Quat, Vec3};
use sinew_retarget::{Retargeter, motion_span};
use sinew_rig::{Clip, JointId, Model, ModelPose, Pose, Role, Track, mannequin};

const ROOT: JointId = JointId::new(0);

fn on_mannequin(source: &Model, clip: &Clip) -> Clip {
    Retargeter::new(source, &mannequin::model()).unwrap().bake(clip).unwrap()
}

/// The height of the mannequin's lowest vertex.
fn lowest(clip: &Clip, time: f32) -> f32 {
    let model = mannequin::model();
    let mut posed = ModelPose::new(&model.skeleton);
    let _ = posed.update(&model.skeleton, &sampled(clip, time));
    model.meshes.iter().flat_map(|mesh| mesh.posed_positions(&posed)).map(|point| point.y).fold(f32::MAX, f32::min)
}

#[test]
fn a_side_on_fighter_faces_forward_and_steps_to_his_right() {
    for (file, travel) in [("side_on_stance.bvh", 0.0), ("side_on_step_right.bvh", 0.8)] {
        let source = sample(file);
        let baked = on_mannequin(&source, &source.clips[0]);
        let scale = Retargeter::new(&source, &mannequin::model()).unwrap().scale();
        for time in [0.0, 0.5, 1.0] {
            let root = baked.sample_joint(ROOT, time);
            assert!(degrees(root.rotation, Quat::IDENTITY) < 0.1, "{file}: {root:?}");
            assert!(root.translation.abs_diff_eq(Vec3::NEG_X * travel * scale * time, 2e-3), "{file}: {root:?}");
        }
    }
}

#[test]
fn no_stance_or_starting_place_changes_the_heading() {
    let source = Build::of(MIXAMO).figure();
    for (stance, start) in (-6..=6).flat_map(|i| [0.0, 0.45, 3.0].map(|start| (i as f32 * 0.3, start))) {
        let clip = Clip::builder(&source.model.skeleton, "guard", 1.0).poses(4.0, |time, pose| {
            // The hips twist into a blow, and stay there.
            source.set_turn(pose, Role::Hips, Quat::from_rotation_y(stance * (1.0 - time)));
            source.set_turn(pose, Role::Head, Quat::IDENTITY);
            let _ = pose.set_translation(source.roles.joint(Role::Hips), Vec3::new(start, 1.0, 0.0));
        });
        let baked = on_mannequin(&source.model, &clip.build().unwrap());
        for time in [0.0, 0.5, 1.0] {
            let yaw = degrees(baked.sample_joint(ROOT, time).rotation, Quat::IDENTITY);
            assert!(yaw < 0.5, "{yaw}° for a stance of {stance} at {start} m");
        }
    }
}

#[test]
fn a_walk_is_headed_the_way_it_goes_at_any_angle() {
    let source = Build::of(MIXAMO).figure();
    let (walk, hips) = (source.walk(0.0), source.roles.joint(Role::Hips));
    for angle in [0.3, 1.0, 1.1, 2.0, -3.0] {
        let turn = sinew_rig::Transform::from_rotation(Quat::from_rotation_y(angle));
        let turned = Clip::builder(&source.model.skeleton, "walk", 2.0).poses(30.0, |time, pose| {
            let _ = walk.sample(time, pose);
            let _ = pose.set(hips, turn * pose.get(hips));
        });
        let root = on_mannequin(&source.model, &turned.build().unwrap()).sample_joint(ROOT, 1.0);
        assert!(degrees(root.rotation, turn.rotation) < 1.0, "{angle}: {root:?}");
    }
}

#[test]
fn the_floor_is_under_a_hop_and_under_feet_that_rest_level() {
    let hop = sample("mostly_in_the_air.bvh");
    let baked = on_mannequin(&hop, &hop.clips[0]);
    assert!(lowest(&baked, 0.0).abs() < 0.03 && (lowest(&baked, 1.0) - 0.18).abs() < 0.03, "{}", lowest(&baked, 0.0));

    let level = sample("feet_level_at_rest.bvh");
    let (baked, skeleton) = (on_mannequin(&level, &level.clips[0]), mannequin::skeleton());
    assert!(lowest(&baked, 0.0).abs() < 0.01, "{}", lowest(&baked, 0.0));
    for joint in ["foot_l", "ball_r"].map(|name| skeleton.joint(name).unwrap()) {
        let rotation = |pose: &Pose| pose.model_transform(&skeleton, joint).rotation;
        assert!(degrees(rotation(&sampled(&baked, 0.0)), rotation(skeleton.rest_pose())) < 1.0);
    }
}

#[test]
fn a_lying_figure_rests_on_the_floor_wherever_its_skeleton_rests() {
    let text =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/lying-replace.bvh")).unwrap();
    for text in [text.replace("OFFSET 0 95 0", "OFFSET 0 0 0"), text] {
        let source = sinew_rig::Import::new().read(text.as_bytes()).unwrap();
        assert!((source.clips[0].sample_joint(ROOT, 0.0).translation.y - 0.12).abs() < 1e-3);
        let baked = on_mannequin(&source, &source.clips[0]);
        assert!(lowest(&baked, 0.0).abs() < 0.03, "{}", lowest(&baked, 0.0));
        assert!(degrees(baked.sample_joint(ROOT, 0.0).rotation, Quat::IDENTITY) < 0.1);
    }
}

#[test]
fn a_pelvis_that_turns_below_the_hips_turns_the_thighs() {
    let (source, target) = (sample("pelvis_turns_below_hips.gltf"), mannequin::model());
    let baked = on_mannequin(&source, &source.clips[0]);
    let across = |model: &Model, clip: &Clip, time: f32| {
        let (pose, roles) = (sampled(clip, time), model.humanoid.as_ref().unwrap());
        let at = |role| pose.model_transform(&model.skeleton, roles.joint(role)).translation;
        at(Role::LeftUpperLeg) - at(Role::RightUpperLeg)
    };
    let times = (0..=8).map(|i| baked.duration() * i as f32 / 8.0);
    let lines: Vec<Vec3> = times.clone().map(|time| across(&source, &source.clips[0], time)).collect();
    assert!(worst_angle(&lines, &[Vec3::X; 9]) > 35.0);
    assert!(worst_angle(&lines, &times.map(|time| across(&target, &baked, time)).collect::<Vec<_>>()) < 0.5);
}

#[test]
fn an_opening_t_pose_and_an_empty_take_are_no_motion() {
    let mut source = Build::of(MIXAMO).figure();
    source.model.humanoid = Some(source.roles.clone());
    let (model, posed) = (&source.model, source.random_pose(&mut 3));
    let clip = |name: &str| Clip::builder(&model.skeleton, name, 1.0);
    let opens = clip("opens").poses(30.0, |time, pose| _ = (time > 0.0).then(|| pose.copy_from(&posed)));
    assert_eq!(motion_span(model, &opens.build().unwrap()), Some(1.0 / 30.0..1.0));
    assert_eq!(motion_span(model, &source.walk(0.0)), Some(0.0..4.0));
    assert_eq!(motion_span(model, &clip("Take 001").build().unwrap()), None);
    let nod = clip("nod").rotation("mixamorig:Head", Track::constant(Quat::from_rotation_x(0.3)));
    for still in [clip("T-Pose"), nod] {
        assert_eq!(motion_span(model, &still.build().unwrap()), Some(0.0..1.0));
    }
}
