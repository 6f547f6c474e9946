//! Root motion.

use crate::figures::*;
use crate::{degrees, sampled};
use sinew_retarget::glam::{Quat, Vec3};
use sinew_retarget::{Retargeter, Settings, with_root};
use sinew_rig::{Clip, JointId, Pose, Role, Track};

#[test]
fn the_root_takes_travel_and_yaw_and_the_pelvis_keeps_bob_and_sway() {
    let source = Build { armature: Some(0.01), seed: 2, ..Build::of(MIXAMO) }.figure();
    let other = Build { size: 2.0, ..Build::of(MIXAMO) }.figure();
    for (target, size, turning) in [(&source, 1.0, 0.0), (&other, 2.0, 0.0), (&other, 2.0, 0.3)] {
        assert_eq!(Retargeter::new(&source.model, &target.model).unwrap().root(), None);
        let rooted = with_root(&target.model).unwrap();
        let retargeter = Retargeter::new(&source.model, &rooted).unwrap();
        assert_eq!(retargeter.root(), rooted.skeleton.find("root"));
        let baked = retargeter.bake(&source.walk(turning)).unwrap();
        let (mut low, mut high) = (Vec3::MAX, Vec3::MIN);
        for time in (0..=80).map(|step| step as f32 * 0.05) {
            let (pose, angle) = (sampled(&baked, time), turning * time);
            let root = pose.get(JointId::new(0));
            let path =
                if turning == 0.0 { Vec3::Z * time } else { Vec3::new(1.0 - angle.cos(), 0.0, angle.sin()) / turning };
            assert!(
                root.translation.y == 0.0
                    && root.translation.distance(path * 0.86 * size) < (0.003 + 0.07 * turning) * size
            );
            assert!(degrees(root.rotation, Quat::from_rotation_y(angle)) < 1.0, "{time} s: {}", root.rotation);
            let hips = pose.model_transform(&rooted.skeleton, rooted.skeleton.find("mixamorig:Hips").unwrap());
            let local = root.inverse_transform_point(hips.translation) / size;
            (low, high) = (low.min(local), high.max(local));
        }
        assert!(high.x - low.x > 0.054 && high.y - low.y > 0.015, "from {low} to {high}");
    }
}

#[test]
fn in_place_removes_the_travel_and_nothing_else() {
    let source = Build::of(MIXAMO).figure();
    for target in [FIVE[0], FIVE[1], FIVE[2], source.build].map(|build| build.figure()) {
        let bake = |in_place| {
            Retargeter::with_settings(&source.model, &target.model, &Settings::new().with_in_place(in_place))
                .unwrap()
                .bake(&source.walk(0.0))
        };
        let (moving, still) = (bake(false).unwrap(), bake(true).unwrap());
        for time in [0.0, 1.3, 2.25, 4.0] {
            let [moving, still] = [&moving, &still].map(|clip| target.positions(&sampled(clip, time)));
            let travel = Vec3::Z * time * (target.build.bones[0] + target.build.bones[1]) * target.build.size;
            for role in [Role::Hips, Role::LeftHand, Role::RightFoot] {
                assert!(
                    (moving(role) - still(role)).abs_diff_eq(travel, 0.004 * target.build.size),
                    "{role} at {time} s"
                );
            }
        }
    }
}

/// A lunge that the animator left on the pelvis must not become travel.
#[test]
fn a_source_that_has_a_root_keeps_its_own_root_motion() {
    let (mut source, target) = (Build::of(BLENDER).figure(), Build { size: 0.5, ..Build::of(UNREAL) }.figure());
    let clip = Clip::builder(&source.model.skeleton, "lunge", 1.0)
        .translation("root", Track::linear([(0.0, Vec3::ZERO), (1.0, Vec3::new(1.0, 0.4, 2.0))]))
        .rotation("root", Track::linear([(0.0, Quat::IDENTITY), (1.0, Quat::from_rotation_y(1.0))]))
        .translation("hips", Track::linear([(0.0, Vec3::Y), (1.0, Vec3::Y + Vec3::Z)]));
    source.model.clips.push(clip.build().unwrap());
    let pose =
        sampled(&Retargeter::new(&source.model, &target.model).unwrap().bake(&source.model.clips[0]).unwrap(), 1.0);
    let root = pose.get(JointId::new(0));
    assert!(
        root.translation.abs_diff_eq(Vec3::new(0.5, 0.2, 1.0), 1e-3)
            && degrees(root.rotation, Quat::from_rotation_y(1.0)) < 0.1
    );
    assert!(pose.translation(JointId::new(1)).abs_diff_eq(Vec3::new(0.0, 0.5, 0.5), 1e-3));
}

#[test]
fn a_root_that_the_hips_walk_away_from_is_no_root() {
    let (mut source, target) = (Build::of(BLENDER).figure(), Build::of(UNREAL).figure());
    source.model.clips.push(source.walk(0.0));
    let baked = Retargeter::new(&source.model, &target.model).unwrap().bake(&source.model.clips[0]).unwrap();
    assert!(baked.sample_joint(JointId::new(0), 4.0).translation.abs_diff_eq(Vec3::Z * 4.0 * 0.86, 1e-2));
}

#[test]
fn a_backflip_does_not_spin_the_root() {
    let (source, target) = (Build::of(MIXAMO).figure(), Build::of(UNREAL).figure());
    let flip = |time: f32, pose: &mut Pose| {
        source.set_turn(
            pose,
            Role::Hips,
            Quat::from_rotation_x(-time * std::f32::consts::TAU) * Quat::from_rotation_z(0.05),
        )
    };
    let clip = Clip::builder(&source.model.skeleton, "flip", 1.0).poses(30.0, flip).build().unwrap();
    let baked = Retargeter::new(&source.model, &target.model).unwrap().bake(&clip).unwrap();
    assert!(
        (0..=20).all(|i| degrees(baked.sample_joint(JointId::new(0), i as f32 / 20.0).rotation, Quat::IDENTITY) < 5.0)
    );
}

/// If the root took the stance for its heading, a game would steer the strafe 40° off.
#[test]
fn a_sideways_stance_stays_on_the_pelvis_and_the_root_ends_where_the_clip_does() {
    let (source, target) = (Build::of(MIXAMO).figure(), Build::of(UNREAL).figure());
    let clip = Clip::builder(&source.model.skeleton, "strafe", 1.0)
        .rotation("mixamorig:Hips", Track::constant(Quat::from_rotation_y(0.7)))
        .translation("mixamorig:Hips", Track::smooth([(0.0, Vec3::Y), (1.0, Vec3::Y + Vec3::X)]))
        .rotation("mixamorig:Head", Track::linear([(0.0, Quat::IDENTITY), (1.0, Quat::from_rotation_y(1.0))]));
    let baked = Retargeter::new(&source.model, &target.model).unwrap().bake(&clip.build().unwrap()).unwrap();
    for time in [0.0, 0.5, 1.0] {
        let root = baked.sample_joint(JointId::new(0), time);
        assert!(root.translation.abs_diff_eq(Vec3::X * time, 1e-3) && degrees(root.rotation, Quat::IDENTITY) < 0.1);
    }
}
