//! Spines, twist bones, control bones, mirrors, events and curves.

use crate::figures::*;
use crate::{degrees, retargeted, sampled};
use sinew_retarget::glam::{Quat, Vec3};
use sinew_retarget::{Retargeter, Settings};
use sinew_rig::{Clip, Model, Pose, Role, Skeleton, Track};

#[test]
fn a_bend_is_spread_over_a_longer_spine() {
    let (source, target) = (Build::of(BLENDER).figure(), FIVE[1].figure());
    let mut pose = Pose::new(&source.model.skeleton);
    source.set_turn(&mut pose, Role::Spine, Quat::from_rotation_x(0.4));
    source.set_turn(&mut pose, Role::Chest, Quat::from_rotation_x(0.8));
    source.set_turn(&mut pose, Role::Head, Quat::from_rotation_x(1.2));
    let result = retargeted(&source, &pose, &target, &Settings::new());
    let names = ["pelvis", "spine_01", "spine_02", "spine_03", "spine_04", "spine_05", "neck_01", "neck_02", "head"];
    let bends = names.map(|name| target.turn(&result, target.model.skeleton.find(name).unwrap()).to_scaled_axis().x);
    assert!(bends.windows(2).all(|pair| (0.05..0.3).contains(&(pair[1] - pair[0]))), "{bends:?}");
    assert!((bends[5] - 0.8).abs() < 1e-3 && (bends[8] - 1.2).abs() < 1e-3);
}

#[test]
fn thighs_that_hang_from_the_spine_stay_with_the_pelvis() {
    let (source, target) = (Build::of(MIXAMO).figure(), FIVE[3].figure());
    let mut pose = Pose::new(&source.model.skeleton);
    source.set_turn(&mut pose, Role::Spine, Quat::from_rotation_z(0.6));
    let at = target.positions(&retargeted(&source, &pose, &target, &Settings::new()));
    assert!(at(Role::LeftFoot).abs_diff_eq(Vec3::new(0.1, 0.08, 0.0), 1e-3), "{}", at(Role::LeftFoot));
}

#[test]
fn twist_bones_share_the_twist() {
    let (source, target) = (Build::of(MIXAMO).figure(), FIVE[1].figure());
    let mut pose = Pose::new(&source.model.skeleton);
    source.set_turn(&mut pose, Role::LeftHand, Quat::from_rotation_x(1.0) * Quat::from_rotation_z(0.5));
    source.set_turn(&mut pose, Role::RightUpperArm, Quat::from_rotation_x(0.9));
    let result = retargeted(&source, &pose, &target, &Settings::new());
    for (name, angle) in [("lowerarm_twist_01_l", 0.5), ("upperarm_twist_01_r", 0.3), ("upperarm_twist_01_l", 0.0)] {
        let turn = target.turn(&result, target.model.skeleton.find(name).unwrap());
        assert!(degrees(turn, Quat::from_rotation_x(angle)) < 0.5, "{name}: {turn}");
    }
}

#[test]
fn unreal_ik_bones_follow_their_limbs() {
    let (source, target) = (FIVE[0].figure(), FIVE[1].figure());
    for ik in [false, true] {
        let result = retargeted(&source, &source.random_pose(&mut 1), &target, &Settings::new().with_ik(ik));
        for limb in ["foot_l", "foot_r", "hand_l", "hand_r"] {
            let skeleton = &target.model.skeleton;
            let [limb, control] = [limb, &format!("ik_{limb}")].map(|name| skeleton.find(name).unwrap());
            let [a, b] = [limb, control].map(|joint| result.model_transform(skeleton, joint).translation);
            assert!(a.distance(b) < 1e-4 && degrees(target.turn(&result, limb), target.turn(&result, control)) < 0.01);
        }
    }
}

/// Some rigs make the right arm by scaling a copy of the left by -1.
#[test]
fn a_mirrored_limb_works_as_source_and_as_target() {
    let (plain, mut mirrored) = (FIVE[1].figure(), Build { seed: 6, ..Build::of(MIXAMO) }.figure());
    let (old, mut builder) = (&mirrored.model.skeleton, Skeleton::builder());
    let flip = sinew_rig::Transform::IDENTITY.with_scale(Vec3::new(-1.0, 1.0, 1.0));
    let flipped = |joint| old.is_within(joint, mirrored.roles.joint(Role::RightShoulder));
    for joint in old.joints() {
        let mut local = old.rest_pose().get(joint);
        local = if flipped(joint) { local * flip } else { local };
        builder.joint(
            old.name(joint),
            old.parent(joint),
            if old.parent(joint).is_some_and(flipped) { flip * local } else { local },
        );
    }
    mirrored.model = Model::new(builder.build().unwrap());
    for (source, target) in [(&plain, &mirrored), (&mirrored, &plain)] {
        let pose = source.random_pose(&mut 5);
        let result = retargeted(source, &pose, target, &Settings::new());
        assert!(worst_angle(&source.limb_directions(&pose), &target.limb_directions(&result)) < 0.05);
    }
}

#[test]
fn a_baked_clip_follows_its_source_between_keys_and_keeps_jumps_events_and_curves() {
    let (source, target) = (Build::of(BLENDER).figure(), FIVE[3].figure());
    let clip = Clip::builder(&source.model.skeleton, "wave", 2.0)
        .rotation(
            "upper_arm.L",
            Track::smooth([
                (0.0, Quat::IDENTITY),
                (1.0, Quat::from_rotation_z(1.5)),
                (2.0, Quat::from_rotation_y(-1.0)),
            ]),
        )
        .rotation("thigh.R", Track::step([(0.0, Quat::IDENTITY), (0.8, Quat::from_rotation_x(-1.0))]))
        .event("start", 0.0)
        .window("cut", 0.25, 1.5)
        .event("end", 2.0)
        .curve("grip", Track::smooth([(0.0, 0.0), (1.0, 1.0), (2.0, 0.5)]));
    let (clip, retargeter) = (clip.build().unwrap(), Retargeter::new(&source.model, &target.model).unwrap());
    let (whole, part) = (retargeter.bake(&clip).unwrap(), retargeter.bake_part(&clip, 0.5, 2.0).unwrap());
    assert_eq!(
        (whole.name(), whole.duration(), whole.events(), whole.curves()),
        ("wave", 2.0, clip.events(), clip.curves())
    );
    let events: Vec<_> = part.events().iter().map(|event| (&*event.name, event.time, event.end)).collect();
    assert_eq!(events, [("cut", 0.0, Some(1.0)), ("end", 1.5, None)]);
    for time in (0..200).map(|step| 0.5 + step as f32 * 0.0073).chain([0.799, 0.801]) {
        let wanted = source.limb_directions(&sampled(&clip, time));
        for pose in [sampled(&whole, time), sampled(&part, time - 0.5)] {
            assert!(worst_angle(&wanted, &target.limb_directions(&pose)) < 0.1, "at {time} s");
        }
        assert!((part.curves()[0].sample(time - 0.5) - clip.curves()[0].sample(time)).abs() < 1e-5);
    }
}
