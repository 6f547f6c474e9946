//! Samples all the tracks of a clip that is being built.

use super::fit::JointTracks;
use super::{Track, TrackValue};
use crate::{JointId, Pose, Skeleton, Status};
use glam::{Quat, Vec3};

/// A track with several keys, and the index of its times.
type Moving<'a, T> = (JointId, &'a Track<T>, usize);

/// Most tracks share their times, so those are searched once. With thousands of joints, that keeps the work in the cache.
pub(super) struct Source<'a> {
    /// The rest pose with the constant tracks applied.
    still: Pose,
    timelines: Vec<&'a [f32]>,
    translations: Vec<Moving<'a, Vec3>>,
    rotations: Vec<Moving<'a, Quat>>,
    scales: Vec<Moving<'a, Vec3>>,
}

impl<'a> Source<'a> {
    pub fn new(skeleton: &Skeleton, tracks: &'a [JointTracks]) -> Self {
        let (timelines, translations, rotations, scales) = Default::default();
        let mut source = Self { still: Pose::new(skeleton), timelines, translations, rotations, scales };
        source.translations = source.gather(tracks.iter().map(|joint| &joint.translation), Pose::set_translation);
        source.rotations = source.gather(tracks.iter().map(|joint| &joint.rotation), Pose::set_rotation);
        source.scales = source.gather(tracks.iter().map(|joint| &joint.scale), Pose::set_scale);
        source
    }

    fn gather<T: TrackValue>(
        &mut self,
        tracks: impl Iterator<Item = &'a Option<Track<T>>>,
        set: impl Fn(&mut Pose, JointId, T) -> Status,
    ) -> Vec<Moving<'a, T>> {
        let mut moving = Vec::new();
        for (joint, track) in tracks.enumerate().filter_map(|(i, track)| Some((JointId::new(i), track.as_ref()?))) {
            if track.times().len() > 1 {
                if self.timelines.last() != Some(&track.times()) {
                    self.timelines.push(track.times());
                }
                moving.push((joint, track, self.timelines.len() - 1));
            } else if let Some(value) = track.sample(0.0) {
                let _ = set(&mut self.still, joint, value);
            }
        }
        moving
    }

    /// The pose at `time` seconds, or just `before` it, which differs at a jump.
    pub fn pose(&self, time: f32, before: bool) -> Pose {
        let next = |times: &&[f32]| times.partition_point(|&t| t < time || (t == time && !before));
        let (nexts, mut pose): (Vec<usize>, Pose) = (self.timelines.iter().map(next).collect(), self.still.clone());
        self.apply(&self.translations, &nexts, time, |joint, value| pose.set_translation(joint, value));
        self.apply(&self.rotations, &nexts, time, |joint, value| pose.set_rotation(joint, value));
        self.apply(&self.scales, &nexts, time, |joint, value| pose.set_scale(joint, value));
        pose
    }

    fn apply<T: TrackValue>(
        &self,
        tracks: &[Moving<T>],
        nexts: &[usize],
        time: f32,
        mut set: impl FnMut(JointId, T) -> Status,
    ) {
        for &(joint, track, timeline) in tracks {
            if let Some(value) = track.between_keys(self.timelines[timeline], nexts[timeline], time) {
                let _ = set(joint, value);
            }
        }
    }
}
