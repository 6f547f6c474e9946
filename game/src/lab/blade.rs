//! The sword and its attacks, for the stations that trace it.

use super::rig::Rig;
use crate::Error;
use sinew_rig::glam::Vec3;
use sinew_rig::{Clip, Pose};
use sinew_traces::{Placement, Section, Weapon};

/// The sizes of `Item::sword` and `Item::shield`, in metres. The blade runs along +Y from the fist.
pub const BLADE: std::ops::Range<f32> = 0.08..0.88;
const BLADE_RADIUS: f32 = 0.022;
pub const SHIELD_RADIUS: f32 = 0.29;
pub const SHIELD_THICKNESS: f32 = 0.036;

/// The sword in model space, `time` seconds into a clip.
pub fn sword_at(rig: &Rig, clip: &Clip, time: f32) -> Placement {
    let mut pose = Pose::new(&rig.model.skeleton);
    let _ = clip.sample(time, &mut pose);
    rig.grips.sword.model(&rig.model.skeleton, &pose).to_affine().into()
}

/// An attack's clip, and the times between which it cuts.
pub fn attack<'a>(rig: &'a Rig, name: &str) -> Result<(&'a Clip, [f32; 2]), Error> {
    let clip = rig.model.clip(name).ok_or_else(|| format!("there is no clip `{name}`"))?;
    let window =
        clip.events().iter().find(|event| event.name == "rightHand").and_then(|cut| Some([cut.time, cut.end?]));
    Ok((clip, window.ok_or_else(|| format!("`{name}` has no window"))?))
}

pub fn sword() -> Result<Weapon, Error> {
    Ok(Weapon::new([Section::capsule("edge", Vec3::Y * BLADE.start, Vec3::Y * BLADE.end, BLADE_RADIUS)])?)
}
