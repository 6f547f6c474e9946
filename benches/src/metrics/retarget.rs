//! The figures of `sinew-retarget`: limb directions, foot slide, and the time of one pose beside ozz.

#[path = "../../../retarget/tests/retarget/figures/mod.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod figures;

use crate::{Report, workload};
use figures::{Build, FIVE, MIXAMO, UNREAL, random_turn, worst_angle};
use sinew_retarget::{Retargeter, Settings};
use sinew_rig::glam::{Quat, Vec3};
use sinew_rig::{Model, Pose, Skeleton, Transform};
use std::hint::black_box;

/// The workload's 64 joints onto 64 others: larger, in an A-pose, with random axes, and with twist bones to drive.
#[derive(Debug)]
pub struct Pair {
    /// The workload's skeleton with its first clip.
    pub source: Model,
    /// The other figure.
    pub target: Model,
    /// The 120 poses of the clip's loop.
    pub poses: Vec<Pose>,
}

impl Default for Pair {
    fn default() -> Self {
        let mut source = Model::new(workload::skeleton());
        let skeleton = &source.skeleton;
        source.clips.push(workload::clip(skeleton, 0));
        let (mut state, mut builder) = (5, Skeleton::builder());
        let axes: Vec<Quat> = skeleton.joints().map(|_| random_turn(&mut state, 3.0)).collect();
        for joint in skeleton.joints() {
            let (name, droop) = match joint.index() {
                0 => ("root".into(), 0.0),
                index @ (29 | 49 | 55 | 56 | 62 | 63) => (format!("twist{index}"), 0.0),
                index => (format!("bone{index}"), 0.8 * (f32::from(index == 31) - f32::from(index == 11))),
            };
            let above = skeleton.parent(joint).map_or(Quat::IDENTITY, |parent| axes[parent.index()].conjugate());
            let offset: Vec3 = above * skeleton.rest_pose().translation(joint) * 1.2;
            builder.joint(
                name,
                skeleton.parent(joint),
                Transform::new(offset, above * Quat::from_rotation_z(droop) * axes[joint.index()]),
            );
        }
        let pose = |frame: u8| {
            let mut pose = Pose::new(skeleton);
            let _ = source.clips[0].sample(f32::from(frame) / 120.0 * workload::DURATION, &mut pose);
            pose
        };
        Self { poses: (0..120).map(pose).collect(), target: Model::new(builder.build().expect("it is valid")), source }
    }
}

impl Pair {
    /// The way from one to the other.
    pub fn retargeter(&self, ik: bool) -> Retargeter {
        Retargeter::with_settings(&self.source, &self.target, &Settings::new().with_ik(ik)).expect("both are humanoids")
    }
}

pub(super) fn measure(report: &mut Report) {
    report.add("retarget.limb.error_deg", limb_error(), "deg");
    report.add("retarget.foot.slide_mm", slide(&Settings::new()) * 1e3, "mm");
    report.add("retarget.foot.slide_without_ik_mm", slide(&Settings::new().with_ik(false)) * 1e3, "mm");

    let pair = Pair::default();
    // Each call is measured with its defaults. `bake` plants the feet: its slide is `foot.slide_mm`, and its time `bake`.
    // `pose` does not: its time is `pose`, and `foot.slide_without_ik_mm` is what that costs.
    let plain = Retargeter::new(&pair.source, &pair.target).expect("both are humanoids");
    report.time("retarget.bake", 1, || _ = black_box(plain.bake(&pair.source.clips[0])));
    let (with_ik, mut out) = (pair.retargeter(true), Pose::new(&pair.target.skeleton));
    let mut run = |retargeter: &Retargeter, count: usize| {
        pair.poses
            .iter()
            .cycle()
            .take(count)
            .for_each(|pose| assert!(retargeter.pose(pose, black_box(&mut out)).is_ok()));
    };
    report.race("retarget.pose", "ozz", "pipeline", 2400, || run(&plain, 2400));
    report.race("retarget.pose_with_ik", "ozz", "pipeline", 1200, || run(&with_ik, 1200));
    report.allocations("retarget.tick", || [&plain, &with_ik].into_iter().for_each(|retargeter| run(retargeter, 120)));
    let driven = out.iter().zip(pair.target.skeleton.rest_pose().iter()).filter(|(a, b)| !a.abs_diff_eq(*b, 1e-4));
    report.add("retarget.pose.joints_moved", driven.count() as f64, "count");
}

/// The worst angle between a limb bone and its counterpart, over 200 random poses for each ordered pair of five rigs.
/// Roles are detected, and directions come from forward kinematics.
fn limb_error() -> f32 {
    let (rigs, mut state, mut worst) = (FIVE.map(|build| build.figure()), 1, 0.0_f32);
    for (source, target) in rigs.iter().flat_map(|source| rigs.iter().map(move |target| (source, target))) {
        let retargeter = Retargeter::new(&source.model, &target.model).expect("the rigs are humanoids");
        let mut result = Pose::new(&target.model.skeleton);
        for _ in 0..200 {
            let pose = source.random_pose(&mut state);
            let _ = retargeter.pose(&pose, &mut result);
            worst = worst.max(worst_angle(&source.limb_directions(&pose), &target.limb_directions(&result)));
        }
    }
    worst
}

/// The farthest that the ball of a planted foot moves in a baked walk, straight and turning, with rolling and pivoting
/// feet. The legs become 0.6 and 1.4 times as long, with the knee at the same place along them and at another; hips and
/// feet keep their size. The source's own slide, which is rounding, is not taken off.
fn slide(settings: &Settings) -> f32 {
    let (source, mut worst) = (Build::of(MIXAMO).figure(), 0.0_f32);
    let [thigh, shin, upper_arm, forearm] = source.build.bones;
    for walk in [0.0, 0.6].map(|turning| source.walk(turning)) {
        for (scale, knee) in [(0.6, 0.0), (0.6, 0.05), (1.4, 0.0), (1.4, -0.05)] {
            let bones = [(thigh + knee) * scale, (shin - knee) * scale, upper_arm, forearm];
            let target = Build { bones, droop: 0.8, seed: 3, ..Build::of(UNREAL) }.figure();
            let baked =
                Retargeter::with_settings(&source.model, &target.model, settings).and_then(|way| way.bake(&walk));
            worst = worst.max(target.slide(&baked.expect("the walk can be baked")));
        }
    }
    worst
}
