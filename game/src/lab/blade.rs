//! The sword and its attacks, for the stations that trace it.

use crate::gear::{BLADE, BLADE_RADIUS};
use crate::{Character, Error};
use sinew_rig::glam::Vec3;
use sinew_rig::{Clip, Pose};
use sinew_traces::{Placement, Section, Weapon};

/// The sword in model space, `time` seconds into a clip.
pub fn sword_at(character: &Character, clip: &Clip, time: f32) -> Placement {
    let mut pose = Pose::new(&character.model.skeleton);
    clip.sample(time, &mut pose);
    character.grips.sword.model(&character.model.skeleton, &pose).to_affine().into()
}

/// An attack's clip, and the times between which it cuts.
pub fn attack<'a>(character: &'a Character, name: &str) -> Result<(&'a Clip, [f32; 2]), Error> {
    let clip = character.model.clip(name).ok_or_else(|| format!("there is no clip `{name}`"))?;
    let window = clip.events().iter().find(|event| event.name == "cut").and_then(|cut| Some([cut.time, cut.end?]));
    Ok((clip, window.ok_or_else(|| format!("`{name}` has no window `cut`"))?))
}

pub fn sword() -> Result<Weapon, Error> {
    Ok(Weapon::new([Section::capsule("edge", Vec3::Y * BLADE.start, Vec3::Y * BLADE.end, BLADE_RADIUS)])?)
}
