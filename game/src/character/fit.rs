//! Fits the game to a user's rigged model, with no hand work: its size, our clips and our gear.

use super::Character;
use crate::Error;
use crate::gear::{Grip, Grips};
use sinew_retarget::{Retargeter, Settings, standard_form};
use sinew_rig::glam::Vec3;
use sinew_rig::{Humanoid, Model, Role, Side, SkinnedMesh};
use std::path::Path;

impl Character {
    /// A humanoid from a glTF, GLB, VRM or FBX file. An error names the file and the cause.
    pub(crate) fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::from_model(Model::load(path)?).map_err(|error| format!("{}: {error}", path.display()).into())
    }

    /// Any humanoid with a mesh, whatever its size, facing, bone names and rest pose. Its own clips are not used.
    pub fn from_model(mut model: Model) -> Result<Self, Error> {
        let ours = Self::mannequin()?;
        let humanoid = model.humanoid.take().map_or_else(|| Humanoid::detect(&model.skeleton), Ok)?;
        model.humanoid = Some(humanoid);
        model.clips.clear();
        let warnings = std::mem::take(&mut model.warnings);
        let mut upright = standard_form(&model, 1.0)?;
        let props: Vec<bool> = upright.meshes.iter().map(|mesh| is_held_prop(&upright, mesh)).collect();
        let mut held = props.iter();
        upright.meshes.retain(|_| held.next() != Some(&true));
        if upright.meshes.is_empty() {
            return Err("it has a skeleton, but no mesh to draw".into());
        }
        let mut model = standard_form(&upright, height(&ours.model) / height(&upright))?;
        model.warnings = warnings;

        let retargeter = Retargeter::with_settings(&ours.model, &model, &Settings::new().with_ik(true))?;
        model.clips = ours.model.clips.iter().map(|clip| retargeter.bake(clip)).collect::<Result<_, _>>()?;
        let carry =
            |grip: Grip| retargeter.socket(grip.joint, grip.offset).map(|(joint, offset)| Grip { joint, offset });
        let grips =
            Grips { sword: carry(ours.grips.sword)?, shield: carry(ours.grips.shield)?, bow: carry(ours.grips.bow)? };
        let humanoid = model.humanoid.clone().ok_or("it lost its roles")?;
        Self { stride: retargeter.scale(), grips, humanoid, model }.with_sockets()
    }
}

/// From the ground to the top of the meshes, or to the head joint if that is higher, in metres.
fn height(model: &Model) -> f32 {
    let rest = model.skeleton.rest_model();
    let head = model.humanoid.as_ref().map_or(0.0, |humanoid| rest.position(humanoid.joint(Role::Head)).y);
    model.meshes.iter().flat_map(|mesh| mesh.posed_positions(rest)).map(|point| point.y).fold(head, f32::max)
}

/// Whether a mesh is the file's own weapon or shield, which ours replace: rigid, in a hand, and longer than the arm.
fn is_held_prop(model: &Model, mesh: &SkinnedMesh) -> bool {
    let (Some(humanoid), [only]) = (&model.humanoid, mesh.skin()) else { return false };
    let rest = model.skeleton.rest_model();
    let points = mesh.posed_positions(rest);
    let (low, high) =
        points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &point| (low.min(point), high.max(point)));
    Side::BOTH.into_iter().map(|side| humanoid.arm(side)).any(|[shoulder, _, hand]| {
        model.skeleton.is_within(only.joint, hand)
            && low.distance(high) > rest.position(shoulder).distance(rest.position(hand))
    })
}
