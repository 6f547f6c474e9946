//! Animation clips: editable tracks go through a builder and become compact frames.

mod builder;
mod fit;
mod frames;
mod source;
mod timeline;
mod track;

pub use builder::ClipBuilder;
pub use track::{Interpolation, Track, TrackValue};

use crate::{JointId, Pose, Region, Skeleton, Status, Transform};
use frames::Frames;
use std::fmt;
use timeline::Timeline;

/// A named moment or stretch of a clip: a footfall, a sync marker, the part of a swing that cuts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipEvent {
    /// Names may repeat.
    pub name: String,
    /// When it happens or opens, in seconds from the start of the clip.
    pub time: f32,
    /// When a window closes, in seconds from the start of the clip; `None` for a moment.
    pub end: Option<f32>,
}

/// A named number that changes over a clip, such as a physics weight or the frame of a face.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    name: String,
    track: Track<f32>,
}

impl Curve {
    /// Unique within its clip.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The keys, as they were given.
    pub fn track(&self) -> &Track<f32> {
        &self.track
    }

    /// The value at `time` seconds; the first and last keys hold beyond their times.
    #[inline]
    pub fn sample(&self, time: f32) -> f32 {
        self.track.sample(time).unwrap_or(0.0)
    }
}

/// The motion of one skeleton over time, with its events and curves: a definition, immutable and shared.
///
/// Sampling needs no cursor and costs the same at any time, in any order. Make one with [`Clip::builder`].
#[derive(Clone, PartialEq)]
pub struct Clip {
    name: String,
    joints: usize,
    timeline: Timeline,
    frames: Frames,
    error: f32,
    events: Vec<ClipEvent>,
    curves: Vec<Curve>,
}

impl Clip {
    /// Starts a clip of `duration` seconds in which every joint of `skeleton` rests. The duration may be zero.
    pub fn builder(skeleton: &Skeleton, name: impl Into<String>, duration: f32) -> ClipBuilder<'_> {
        ClipBuilder::new(skeleton, name.into(), duration)
    }

    /// The name that it was built with.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same clip under another name.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The length in seconds.
    #[inline]
    pub fn duration(&self) -> f32 {
        self.timeline.duration()
    }

    /// The number of joints in the skeleton that it was built for.
    #[inline]
    pub fn joint_count(&self) -> usize {
        self.joints
    }

    /// Writes every joint of `pose` at `time` seconds, clamped to the clip. Joints without keys get their rest transform.
    #[inline]
    pub fn sample(&self, time: f32, pose: &mut Pose) -> Status {
        self.sample_in(Region::ALL, time, pose)
    }

    /// As [`Clip::sample`] for the joints in `region`. The others stay as they are.
    #[inline]
    pub fn sample_in(&self, region: Region, time: f32, pose: &mut Pose) -> Status {
        if pose.len() != self.joints {
            return Status::Mismatch;
        }
        if !time.is_finite() {
            return Status::BadTime;
        }
        let (frame, t) = self.timeline.locate(time);
        self.frames.sample(region, frame, t, &mut pose.blocks);
        Status::Ok
    }

    /// One joint's local transform, with the same bits as [`Clip::sample`] gives it.
    ///
    /// A NaN time counts as 0, and a joint that is not in the skeleton gives the identity.
    pub fn sample_joint(&self, joint: JointId, time: f32) -> Transform {
        let (frame, t) = self.timeline.locate(time);
        self.frames.sample_joint(frame, t, joint.index())
    }

    /// The events, in order of time; those at one time keep the order in which they were added.
    pub fn events(&self) -> &[ClipEvent] {
        &self.events
    }

    /// Every curve.
    #[inline]
    pub fn curves(&self) -> &[Curve] {
        &self.curves
    }

    /// The curve with this name.
    pub fn curve(&self, name: &str) -> Option<&Curve> {
        self.curves.iter().find(|curve| curve.name == name)
    }

    /// The times of the stored frames in seconds, between which sampling interpolates. A time that stands twice is a jump.
    pub fn frame_times(&self) -> &[f32] {
        self.timeline.times()
    }

    /// The largest error that the builder measured against the source keys, in model-space metres.
    /// See [`ClipBuilder::tolerance`].
    pub fn error(&self) -> f32 {
        self.error
    }

    /// The memory that the clip takes, in bytes, its own struct included.
    pub fn size_in_bytes(&self) -> usize {
        let events: usize = self.events.iter().map(|e| size_of::<ClipEvent>() + e.name.len()).sum();
        let curves: usize = self.curves.iter().map(|c| size_of::<Curve>() + c.name.len() + c.track.heap_bytes()).sum();
        size_of::<Self>()
            + self.name.len()
            + size_of_val(self.frame_times())
            + self.frames.heap_bytes()
            + events
            + curves
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Clip")
            .field("name", &self.name)
            .field("duration", &self.duration())
            .field("joints", &self.joints)
            .field("events", &self.events)
            .finish_non_exhaustive()
    }
}
