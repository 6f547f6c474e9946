//! The figures of `sinew-rig`: the pose pipeline beside ozz, and the size and error of a stored clip.

use crate::Report;
use crate::workload::{self, DURATION, Random};
use sinew_rig::glam::DAffine3;
use sinew_rig::{Clip, JointId, Layer, ModelPose, Pose, Skeleton};
use std::hint::black_box;

/// Samples two clips, blends them and goes to model space. The local poses are scratch, shared between characters.
#[derive(Debug)]
pub struct Pipeline {
    /// The workload's skeleton.
    pub skeleton: Skeleton,
    /// Its four clips.
    pub clips: [Clip; 4],
    scratch: [Pose; 3],
}

impl Default for Pipeline {
    fn default() -> Self {
        let skeleton = workload::skeleton();
        let clips = [0, 1, 2, 3].map(|index| workload::clip(&skeleton, index));
        Self { clips, scratch: [(); 3].map(|()| Pose::new(&skeleton)), skeleton }
    }
}

impl Pipeline {
    /// Poses one character at one of the 120 frames of its loop.
    pub fn run(&mut self, character: usize, frame: usize, out: &mut ModelPose) {
        let time = ((frame + 37 * character) % 120) as f32 / 120.0 * DURATION;
        let [a, b, blended] = &mut self.scratch;
        assert!(self.clips[character % 4].sample(time, a).is_ok());
        assert!(self.clips[(character + 1) % 4].sample(time, b).is_ok());
        assert!(blended.blend(black_box(&[Layer::new(a, 0.6), Layer::new(b, 0.4)])).is_ok());
        assert!(out.update(&self.skeleton, blended).is_ok());
        black_box(out);
    }
}

pub(super) fn measure(report: &mut Report) {
    let mut pipeline = Pipeline::default();
    let mut out = ModelPose::new(&pipeline.skeleton);
    report
        .race("rig.pipeline", "ozz", "pipeline", 4800, || (0..4800).for_each(|frame| pipeline.run(0, frame, &mut out)));

    let mut crowd = vec![out.clone(); 1000];
    let mut frames = 0..;
    report.race("rig.crowd", "ozz", "crowd", 10 * crowd.len(), || {
        for frame in frames.by_ref().take(10) {
            crowd.iter_mut().enumerate().for_each(|(character, out)| pipeline.run(character, frame, out));
        }
    });

    let mut random = Random(7);
    let times: Vec<f32> = (0..4096).map(|_| random.unit() * DURATION).collect();
    let mut pose = Pose::new(&pipeline.skeleton);
    report.race("rig.seek", "ozz", "seek", times.len(), || {
        for &time in &times {
            assert!(pipeline.clips[0].sample(time, black_box(&mut pose)).is_ok());
        }
    });

    report.add("rig.clip.bytes", pipeline.clips[0].size_in_bytes() as f64, "bytes");
    report.add("rig.clip.error_mm", clip_error(&pipeline.skeleton, &pipeline.clips[0]) * 1e3, "mm");
    report.allocations("rig.tick", || pipeline.run(0, 1, &mut out));
}

/// The farthest that any joint of stored clip 0 is from its source keys, in metres, at and between the keys.
/// The source is slerped and taken to model space in `f64`, without the crate's help.
fn clip_error(skeleton: &Skeleton, clip: &Clip) -> f64 {
    let keys = workload::keys(0);
    let (mut pose, mut model) = (Pose::new(skeleton), ModelPose::new(skeleton));
    let mut worst = 0.0_f64;
    for step in 0..=1200_usize {
        let key = (step / 20).min(59);
        let t = step as f64 / 20.0 - key as f64;
        let _ = clip.sample(step as f32 / 600.0, &mut pose);
        let _ = model.update(skeleton, &pose);
        let mut source: Vec<DAffine3> = Vec::new();
        for (joint, track) in skeleton.joints().zip(&keys.rotations) {
            let rotation = track.values()[key].as_dquat().slerp(track.values()[key + 1].as_dquat(), t).normalize();
            let translation = if joint == JointId::new(0) {
                keys.travel.values()[key].as_dvec3().lerp(keys.travel.values()[key + 1].as_dvec3(), t)
            } else {
                skeleton.rest_pose().translation(joint).as_dvec3()
            };
            let parent = skeleton.parent(joint).map_or(DAffine3::IDENTITY, |parent| source[parent.index()]);
            source.push(parent * DAffine3::from_rotation_translation(rotation, translation));
            worst = worst.max(source[joint.index()].translation.distance(model.position(joint).as_dvec3()));
        }
    }
    worst
}
