//! Collects and checks what goes into a clip.

use super::fit::{self, JointTracks};
use super::{Clip, ClipEvent, Curve, Track, TrackValue};
use crate::{Error, JointId, JointKey, Pose, Skeleton};
use glam::{Quat, Vec3};

/// Collects tracks, events and curves; [`ClipBuilder::build`] checks and compresses them.
///
/// Keys are local to each joint's parent, at times in seconds from the start of the clip. A second track for the same
/// part of a joint replaces the first.
#[derive(Clone, Debug)]
#[must_use = "a builder does nothing until `build`"]
pub struct ClipBuilder<'a> {
    skeleton: &'a Skeleton,
    name: String,
    duration: f32,
    tolerance: f32,
    joint_frames: usize,
    joints: Vec<JointTracks>,
    events: Vec<ClipEvent>,
    curves: Vec<Curve>,
    /// The first mistake, kept for `build`.
    error: Option<Error>,
}

impl<'a> ClipBuilder<'a> {
    pub(super) fn new(skeleton: &'a Skeleton, name: String, duration: f32) -> Self {
        let joints = vec![JointTracks::default(); skeleton.len()];
        let mut builder = Self {
            skeleton,
            name,
            duration,
            tolerance: 1e-3,
            joint_frames: fit::MAX_JOINT_FRAMES,
            joints,
            events: vec![],
            curves: vec![],
            error: None,
        };
        if !(0.0..=1e6).contains(&duration) {
            builder.refuse("duration", format!("{duration} s is not between 0 and 1,000,000"));
        }
        builder
    }

    /// How far the stored clip may stray from the keys, in model-space metres; 1 mm by default.
    ///
    /// It holds for every joint, and for points 10 cm from it along its axes, so that the turn of a hand or head counts
    /// too; in a skeleton over 2 m in size, those points move out in proportion. The rounding of `f32`, 4 parts in a
    /// million of the distance from the origin, is allowed on top.
    pub fn tolerance(mut self, metres: f32) -> Self {
        if !(metres > 0.0 && metres.is_finite()) {
            self.refuse("tolerance", format!("{metres} m is not a positive number"));
        }
        Self { tolerance: metres, ..self }
    }

    /// Lowers the limit on frames times joints.
    #[cfg(any(feature = "gltf", feature = "fbx", feature = "bvh"))]
    pub(crate) fn joint_frames(self, limit: usize) -> Self {
        Self { joint_frames: limit.min(self.joint_frames), ..self }
    }

    /// Animates a joint's translation.
    pub fn translation(self, joint: impl JointKey, track: Track<Vec3>) -> Self {
        self.track(joint, "translation", track, |tracks| &mut tracks.translation)
    }

    /// Animates a joint's rotation.
    pub fn rotation(self, joint: impl JointKey, track: Track<Quat>) -> Self {
        self.track(joint, "rotation", track, |tracks| &mut tracks.rotation)
    }

    /// Animates a joint's scale.
    pub fn scale(self, joint: impl JointKey, track: Track<Vec3>) -> Self {
        self.track(joint, "scale", track, |tracks| &mut tracks.scale)
    }

    /// Animates every joint with linear keys from a function of time, called in order at about `rate` evenly spaced
    /// times a second from 0 to the duration. Each call is handed the rest pose to change.
    pub fn poses(mut self, rate: f32, pose_at: impl FnMut(f32, &mut Pose)) -> Self {
        let steps = (self.duration * rate).round().max(1.0);
        if !(rate > 0.0 && steps * self.skeleton.len() as f32 <= fit::MAX_JOINT_FRAMES as f32) {
            self.refuse("rate", format!("{rate} poses a second is not positive, or gives too many frames"));
            return self;
        }
        let duration = f64::from(self.duration);
        self.poses_at((0..=steps as u32).map(|i| (duration * f64::from(i) / f64::from(steps)) as f32), pose_at)
    }

    /// As [`ClipBuilder::poses`], at the given times in seconds.
    pub fn poses_at(mut self, times: impl IntoIterator<Item = f32>, mut pose_at: impl FnMut(f32, &mut Pose)) -> Self {
        if self.error.is_some() {
            return self;
        }
        let skeleton = self.skeleton;
        let sample = |time| {
            let mut pose = Pose::new(skeleton);
            pose_at(time, &mut pose);
            (time, pose)
        };
        let keys: Vec<(f32, Pose)> = times.into_iter().map(sample).collect();
        for joint in skeleton.joints() {
            self = self
                .translation(joint, Track::linear(keys.iter().map(|(time, pose)| (*time, pose.translation(joint)))))
                .rotation(joint, Track::linear(keys.iter().map(|(time, pose)| (*time, pose.rotation(joint)))))
                .scale(joint, Track::linear(keys.iter().map(|(time, pose)| (*time, pose.scale(joint)))));
        }
        self
    }

    /// Marks a moment, at `time` seconds.
    pub fn event(self, name: impl Into<String>, time: f32) -> Self {
        self.mark(ClipEvent { name: name.into(), time, end: None })
    }

    /// Marks a stretch, from `start` to `end` seconds.
    pub fn window(self, name: impl Into<String>, start: f32, end: f32) -> Self {
        self.mark(ClipEvent { name: name.into(), time: start, end: Some(end) })
    }

    /// Adds a named number that changes over the clip.
    pub fn curve(mut self, name: impl Into<String>, track: Track<f32>) -> Self {
        let name = name.into();
        let repeated = self.curves.iter().any(|curve| curve.name == name);
        if let Some(why) = track.fault().or(repeated.then(|| "another curve has this name".into())) {
            self.refuse(&format!("curve `{name}`"), why);
        }
        self.curves.push(Curve { name, track });
        self
    }

    /// Adds all the events and curves of another clip, which may belong to another skeleton.
    pub fn events_and_curves_of(self, clip: &Clip) -> Self {
        let marked = clip.events.iter().cloned().fold(self, Self::mark);
        clip.curves.iter().cloned().fold(marked, |builder, curve| builder.curve(curve.name, curve.track))
    }

    /// The clip, or an error that names the first joint, key, event or curve at fault.
    ///
    /// Frames times joints may come to at most 2²⁴. A tolerance that cannot be met is refused.
    pub fn build(mut self) -> Result<Clip, Error> {
        if let Some(error) = self.error {
            return Err(error);
        }
        let (timeline, frames, error) =
            fit::fit(self.skeleton, &self.joints, self.duration, self.tolerance, self.joint_frames)
                .map_err(|why| Error::invalid(format!("clip `{}`", self.name), why))?;
        self.events.sort_by(|a, b| a.time.total_cmp(&b.time));
        let Self { name, events, curves, skeleton, .. } = self;
        Ok(Clip { name, joints: skeleton.len(), timeline, frames, error, events, curves })
    }

    fn mark(mut self, event: ClipEvent) -> Self {
        let (start, end) = (event.time, event.end.unwrap_or(event.time));
        if !(0.0 <= start && start <= end && end <= self.duration) {
            let when = if event.end.is_some() { format!("{start} to {end} s") } else { format!("{start} s") };
            self.refuse(&format!("event `{}`", event.name), format!("{when} is not within 0 to {} s", self.duration));
        }
        self.events.push(event);
        self
    }

    fn track<T: TrackValue>(
        mut self,
        joint: impl JointKey,
        part: &str,
        track: Track<T>,
        slot: impl FnOnce(&mut JointTracks) -> &mut Option<Track<T>>,
    ) -> Self {
        match self.skeleton.joint(joint).map(|joint: JointId| (joint, track.fault())) {
            Ok((joint, None)) => {
                let track = if track.is_constant() { Track::constant(track.values()[0]) } else { track };
                *slot(&mut self.joints[joint.index()]) = Some(track);
            }
            Ok((joint, Some(why))) => self.refuse(&format!("{part} of `{}`", self.skeleton.name(joint)), why),
            Err(error) => _ = self.error.get_or_insert(error),
        }
        self
    }

    fn refuse(&mut self, what: &str, why: String) {
        self.error.get_or_insert_with(|| Error::invalid(format!("clip `{}`, {what}", self.name), why));
    }
}
