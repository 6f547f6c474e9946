//! Sinew's clips as Bevy's.

use super::Rig;
use crate::{ClipPack, ToBevy};
use bevy::animation::animation_curves::{AnimatableCurve, AnimatableKeyframeCurve, AnimatableProperty};
use bevy::animation::prelude::Animatable;
use bevy::animation::{AnimationEvent, AnimationTargetId, animated_field};
use bevy::prelude::*;
use bevy::reflect::Reflectable;
use sinew_retarget::{Retargeter, Settings};
use sinew_rig::glam::Affine3A;
use sinew_rig::{Clip, Pose};
use std::fmt::{self, Debug};

/// The longest time between two keys, in seconds, since Bevy and Sinew turn differently between them.
const LONGEST_STEP: f32 = 1.0 / 30.0;

/// An event of a Sinew clip, triggered as Bevy plays it. Its trigger's `target` is the [`AnimationPlayer`]'s entity.
#[derive(AnimationEvent, Clone, Debug, PartialEq, Eq)]
pub struct ClipMark {
    /// The event's name.
    pub name: String,
    /// Whether this is the end of a window. A window comes twice, and a moment once.
    pub is_end: bool,
}

/// Why a clip could not be put on a character.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RetargetError(String);

impl fmt::Display for RetargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&sinew_rig::files::printable(&self.0))
    }
}

impl std::error::Error for RetargetError {}

impl Rig {
    /// The clip of this name from a pack on any humanoid rig, as a Bevy clip for this character's [`player`](Self::player).
    /// It plays in place, and suits every instance of the same scene.
    ///
    /// # Errors
    /// If the pack has no such clip, or either side is no humanoid.
    pub fn retarget(&self, pack: &ClipPack, name: &str) -> Result<AnimationClip, RetargetError> {
        self.retarget_with(pack, name, &Settings::new().with_ik(true).with_in_place(true))
    }

    /// As [`retarget`](Self::retarget), with root motion, a bone map or less IK.
    ///
    /// # Errors
    /// The same.
    pub fn retarget_with(
        &self,
        pack: &ClipPack,
        name: &str,
        settings: &Settings,
    ) -> Result<AnimationClip, RetargetError> {
        let clip: &Clip = pack.model.clip(name).ok_or_else(|| {
            let names: Vec<&str> = pack.model.clips.iter().map(Clip::name).collect();
            RetargetError(format!("the pack has no clip `{name}`; it has `{}`", names.join("`, `")))
        })?;
        let baked = Retargeter::with_settings(&pack.model, self.model(), settings).and_then(|onto| onto.bake(clip));
        self.bevy_clip(&baked.map_err(|error| RetargetError(format!("clip `{name}`: {error}")))?)
    }

    /// A clip for the skeleton of [`model`](Self::model) as a Bevy clip. Its events become [`ClipMark`]s.
    ///
    /// # Errors
    /// If it is for another skeleton.
    pub fn bevy_clip(&self, clip: &Clip) -> Result<AnimationClip, RetargetError> {
        let (skeleton, times) = (&self.model().skeleton, key_times(clip));
        if clip.joint_count() != skeleton.len() {
            return Err(RetargetError(format!("clip `{}` is for another skeleton", clip.name())));
        }
        let mut pose: Pose = Pose::new(skeleton);
        let frame = |&time: &f32| {
            let _ = clip.sample(time, &mut pose);
            self.data.binding.locals(skeleton, &pose, Affine3A::IDENTITY).map(ToBevy::to_bevy).collect()
        };
        let frames: Vec<Vec<Transform>> = times.iter().map(frame).collect();
        let mut result: AnimationClip = AnimationClip::default();
        for (joint, target) in self.targets.iter().enumerate().filter_map(|(joint, id)| Some((joint, (*id)?))) {
            let keys = || times.iter().zip(&frames).map(|(&time, frame)| (time, frame[joint]));
            add(
                &mut result,
                target,
                animated_field!(Transform::translation),
                keys().map(|(at, key)| (at, key.translation)),
            );
            add(&mut result, target, animated_field!(Transform::rotation), keys().map(|(at, key)| (at, key.rotation)));
            add(&mut result, target, animated_field!(Transform::scale), keys().map(|(at, key)| (at, key.scale)));
        }
        for event in clip.events() {
            let ends = [(event.time, false)].into_iter().chain(event.end.map(|end| (end, true)));
            ends.for_each(|(time, is_end)| result.add_event(time, ClipMark { name: event.name.clone(), is_end }));
        }
        Ok(result)
    }
}

/// The clip's own frame times, with more between sparse ones. There are at least two.
fn key_times(clip: &Clip) -> Vec<f32> {
    let between = clip.frame_times().windows(2).flat_map(|span| {
        let parts: f32 = ((span[1] - span[0]) / LONGEST_STEP - 0.01).ceil().max(1.0);
        (0..parts as u32).map(move |part| span[0] + (span[1] - span[0]) * part as f32 / parts)
    });
    let end: f32 = if clip.duration() > 0.0 { clip.duration() } else { LONGEST_STEP };
    let mut times: Vec<f32> = [0.0].into_iter().chain(between).chain([end]).collect();
    times.dedup();
    times
}

/// A curve that never changes keeps only its ends.
fn add<P, T>(clip: &mut AnimationClip, target: AnimationTargetId, property: P, keys: impl Iterator<Item = (f32, T)>)
where
    P: AnimatableProperty<Property = T> + Clone,
    T: Animatable + Clone + Debug + PartialEq + Reflectable + FromReflect,
{
    let mut keys: Vec<(f32, T)> = keys.collect();
    if keys.iter().all(|key| key.1 == keys[0].1) {
        keys.drain(1..keys.len() - 1);
    }
    if let Ok(curve) = AnimatableKeyframeCurve::new(keys) {
        clip.add_curve_to_target(target, AnimatableCurve::new(property, curve));
    }
}
