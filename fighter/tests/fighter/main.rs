//! The crate's tests. Those that read the corpus are ignored unless asked for.
#![cfg(all(feature = "rapier", feature = "starter"))]

mod aiming;
mod bad_input;
mod clips;
mod clutter;
#[cfg(all(feature = "fbx", feature = "bvh"))]
mod corpus;
#[cfg(feature = "ron")]
mod file;
mod known_faults;
mod levels;
mod loadouts;
mod moving;
mod own_feet;
mod properties;
#[cfg(feature = "gltf")]
mod rigs;
mod running;
mod stage;
mod venues;

use sinew_fighter::rig::{Clip, JointId, Model, Pose, Transform};
use sinew_fighter::{Kind, Loadout, starter};
use std::sync::{LazyLock, OnceLock};

/// The mannequin at 1.8 m with one of the named loadouts, built once.
fn man(loadout: &str) -> &'static Kind {
    static KINDS: LazyLock<[OnceLock<Kind>; 8]> = LazyLock::new(Default::default);
    let index: usize = Loadout::NAMES.iter().position(|name| *name == loadout).unwrap();
    KINDS[index].get_or_init(|| stage::man(1.8, Loadout::named(loadout).unwrap()))
}

/// A starter clip as a user's pack would have it: under another name, with no events, and with `edit` done to each pose.
fn disguised(clip: &str, name: &str, edit: impl Fn(f32, &mut Pose)) -> Clip {
    let (skeleton, clip) = (&starter::model().skeleton, starter::model().clip(clip).unwrap());
    let pose_at = |time: f32, pose: &mut Pose| {
        let _ = clip.sample(time, pose);
        edit(time, pose);
    };
    Clip::builder(skeleton, name, clip.duration()).poses(60.0, pose_at).build().unwrap()
}

fn unchanged(_: f32, _: &mut Pose) {}

fn in_place(_: f32, pose: &mut Pose) {
    let _ = pose.set(JointId::new(0), Transform::IDENTITY);
}

/// The mannequin's skeleton with these clips.
fn pack(clips: impl IntoIterator<Item = Clip>) -> Model {
    let mut model: Model = Model::new(starter::model().skeleton.clone());
    model.clips = clips.into_iter().collect();
    model
}
