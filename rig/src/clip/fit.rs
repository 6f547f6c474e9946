//! Chooses the frames and the precision that keep a clip within its tolerance.
//!
//! Every source key gets a frame and every jump two. A span is halved until straight interpolation across it stays near the
//! source. Keys then go into 16 bits if the result, measured in model space, is still within the tolerance.

use super::frames::{Frames, Precision};
use super::source::Source;
use super::timeline::Timeline;
use super::{Track, TrackValue};
use crate::{Layer, ModelPose, Pose, Skeleton};
use glam::{Quat, Vec3};

/// The most frames times joints in a clip.
pub(super) const MAX_JOINT_FRAMES: usize = 1 << 24;
/// How far from each joint the error is measured: this many metres, or a twentieth of a skeleton that is over 2 m in size.
const SHELL: f32 = 0.1;
/// Where in a span the error is measured. That of a cubic, or of a normalised lerp, peaks at or between these.
const PROBES: [f32; 3] = [0.21, 0.5, 0.79];
/// The share of the tolerance that interpolation may use; the rest is for rounding keys to 16 bits.
const SPAN_SHARE: f32 = 0.65;
/// The share of the tolerance that the probes may show, since they can miss the peak by a little.
const TOTAL_SHARE: f32 = 0.9;
const MAX_HALVINGS: u32 = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct JointTracks {
    pub translation: Option<Track<Vec3>>,
    pub rotation: Option<Track<Quat>>,
    pub scale: Option<Track<Vec3>>,
}

/// The stored clip and its measured error, or why there is none.
pub(super) fn fit(
    skeleton: &Skeleton,
    tracks: &[JointTracks],
    duration: f32,
    tolerance: f32,
    limit: usize,
) -> Result<(Timeline, Frames, f32), String> {
    let mut fitter = Fitter::new(skeleton, tracks, limit);
    let keys = key_times(tracks, duration);
    fitter.check_size(keys.len())?;
    for (time, before) in keys {
        let pose = fitter.source.pose(time, before);
        fitter.extend_to(time, pose, tolerance * SPAN_SHARE, 0)?;
    }
    let timeline = Timeline::new(std::mem::take(&mut fitter.times));
    let mut error = f32::INFINITY;
    use Precision::{Full, Short};
    for (rotations, vectors) in [(Short, Short), (Short, Full), (Full, Full)] {
        let frames = Frames::pack(&fitter.poses, rotations, vectors);
        error = fitter.stored_error(&timeline, &frames, tolerance * TOTAL_SHARE);
        if error <= tolerance * TOTAL_SHARE {
            return Ok((timeline, frames, error));
        }
    }
    Err(format!("it cannot be stored to {tolerance} m (it strays by {error} m); raise the tolerance"))
}

/// Every time that needs a frame, in order, and whether that frame is the one just before a jump.
fn key_times(tracks: &[JointTracks], duration: f32) -> Vec<(f32, bool)> {
    fn gather<'a, T: TrackValue>(track: &'a Option<Track<T>>, last: &mut &'a [f32], keys: &mut Vec<(f32, bool)>) {
        let Some(track) = track.as_ref().filter(|track| track.times().len() > 1) else { return };
        if std::mem::replace(last, track.times()) != track.times() {
            keys.extend(track.times().iter().map(|&time| (time, false)));
        }
        keys.extend(track.jumps().map(|time| (time, true)));
    }
    let (mut keys, mut last) = (Vec::new(), &[][..]);
    for joint in tracks {
        gather(&joint.translation, &mut last, &mut keys);
        gather(&joint.rotation, &mut last, &mut keys);
        gather(&joint.scale, &mut last, &mut keys);
    }
    keys.retain(|&(time, _)| time > 0.0 && time <= duration);
    keys.push((duration, false));
    keys.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
    keys.dedup();
    keys.insert(0, (0.0, false));
    keys
}

struct Fitter<'a> {
    skeleton: &'a Skeleton,
    source: Source<'a>,
    /// The most frames times joints.
    limit: usize,
    shell: f32,
    times: Vec<f32>,
    poses: Vec<Pose>,
    models: [ModelPose; 2],
}

impl<'a> Fitter<'a> {
    fn new(skeleton: &'a Skeleton, tracks: &'a [JointTracks], limit: usize) -> Self {
        Self {
            skeleton,
            source: Source::new(skeleton, tracks),
            limit,
            shell: SHELL.max(0.05 * skeleton.size()),
            times: vec![],
            poses: vec![],
            models: [(); 2].map(|()| ModelPose::new(skeleton)),
        }
    }

    fn check_size(&self, frames: usize) -> Result<(), String> {
        let (joints, limit) = (self.skeleton.len(), self.limit);
        if frames.saturating_mul(joints.max(8)) > limit {
            return Err(format!("{frames} frames of {joints} joints are beyond the limit of {limit} in all"));
        }
        Ok(())
    }

    /// Adds a frame, after as many others as it takes to get there within `allowed`.
    fn extend_to(&mut self, time: f32, pose: Pose, allowed: f32, halvings: u32) -> Result<(), String> {
        self.check_size(self.times.len() + 1)?;
        if let Some(&start) = self.times.last() {
            let middle = start + (time - start) * 0.5;
            if start < middle && middle < time && halvings < MAX_HALVINGS && self.strays(start, time, &pose, allowed) {
                let halfway = self.source.pose(middle, false);
                self.extend_to(middle, halfway, allowed, halvings + 1)?;
                return self.extend_to(time, pose, allowed, halvings + 1);
            }
        }
        self.times.push(time);
        self.poses.push(pose);
        Ok(())
    }

    fn strays(&mut self, start: f32, end: f32, end_pose: &Pose, allowed: f32) -> bool {
        let mut between = Pose::new(self.skeleton);
        PROBES.into_iter().any(|probe| {
            let time = start + (end - start) * probe;
            let t = (time - start) / (end - start);
            let _ = between.blend(&[Layer::new(&self.poses[self.poses.len() - 1], 1.0 - t), Layer::new(end_pose, t)]);
            time < end && self.error_at(time, &between) > allowed
        })
    }

    /// The largest error of the stored frames, or the first found above `allowed`.
    fn stored_error(&mut self, timeline: &Timeline, frames: &Frames, allowed: f32) -> f32 {
        let spans = timeline.times().windows(2);
        let probes = spans.flat_map(|span| PROBES.map(|probe| span[0] + (span[1] - span[0]) * probe));
        let mut stored = Pose::new(self.skeleton);
        let mut worst = 0.0_f32;
        for time in timeline.times().iter().copied().chain(probes) {
            let (frame, t) = timeline.locate(time);
            frames.sample(crate::Region::ALL, frame, t, &mut stored.blocks);
            worst = worst.max(self.error_at(time, &stored));
            if worst > allowed {
                break;
            }
        }
        worst
    }

    /// How far any joint of `pose`, or a point near one, is from the source at `time`.
    fn error_at(&mut self, time: f32, pose: &Pose) -> f32 {
        let source = self.source.pose(time, false);
        let _ = self.models[0].update(self.skeleton, &source);
        let _ = self.models[1].update(self.skeleton, pose);
        let mut worst = 0.0_f32;
        let matrices = self.models[0].matrices().iter().zip(self.models[1].matrices());
        for ((wanted, got), rest) in matrices.zip(self.skeleton.rest_model().matrices()) {
            if !(wanted.is_finite() && got.is_finite()) {
                return f32::INFINITY;
            }
            let shift = got.w_axis - wanted.w_axis;
            let mut squared = shift.length_squared();
            for axis in 0..3 {
                let length = wanted.col(axis).length_squared().max(rest.col(axis).length_squared()).sqrt().max(1e-12);
                let turn = (got.col(axis) - wanted.col(axis)) * (self.shell / length);
                squared = squared.max((shift + turn).length_squared()).max((shift - turn).length_squared());
            }
            worst = worst.max(squared.sqrt() - 4e-6 * wanted.w_axis.length());
        }
        worst
    }
}
