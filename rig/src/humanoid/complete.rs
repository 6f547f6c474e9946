//! Adds the joints that a simple rig does without, so that it has every required role.

use super::detect;
use crate::{Error, Humanoid, JointId, Model, Pose, Role, Side, Skeleton, Transform};
use glam::Vec3;

/// Where the wrist or ankle lies along the skin of a lower bone that carries the hand or foot too.
const END_FRACTION: f32 = 0.8;
/// The lower bone over the upper one, where neither skin nor an end marker shows it.
const LOWER_BONE_RATIO: f32 = 0.9;

/// A joint to add, named after its role.
struct Added {
    role: Role,
    parent: JointId,
    /// At rest, in model space.
    position: Vec3,
}

impl Model {
    /// The model with [`Model::humanoid`] filled in, as [`Model::load`] does it.
    ///
    /// Limbs that end at the elbow or knee get a hand or foot joint, and a trunk of one bone gets hips. These carry no
    /// skin, are named after their roles and come last, so every other joint keeps its id.
    pub fn with_humanoid(&self) -> Result<Self, Error> {
        let found = self.humanoid.clone().map_or_else(|| Humanoid::detect_in::<JointId>(self, []), Ok);
        match found {
            Ok(humanoid) => Ok(Self { humanoid: Some(humanoid), ..self.clone() }),
            Err(error) => self.completed().ok_or(error),
        }
    }

    /// The model with joints added, if that makes a humanoid of it.
    pub(crate) fn completed(&self) -> Option<Self> {
        let mut known: Vec<(Role, JointId)> = Vec::new();
        let mut added = limb_ends(self, &detect::roles(&self.skeleton, &detect::usage(self), &[]).ok()?);
        let mut skeleton = extended(&self.skeleton, &added)?;
        let usage = detect::usage(self);
        let found = detect::roles(&skeleton, &usage, &[]).ok()?;
        if joint_of(&found, Role::Spine).is_none() {
            // The skin of the one bone is the chest's, so it turns with the arms and not with the legs.
            let trunk = joint_of(&found, Role::Hips)?;
            let at = |role: Role| Some(skeleton.rest_model().position(joint_of(&found, role)?));
            let position = at(Role::LeftUpperLeg)?.midpoint(at(Role::RightUpperLeg)?);
            known = vec![(Role::Spine, trunk), (Role::Hips, JointId::new(skeleton.len()))];
            added.push(Added { role: Role::Hips, parent: trunk, position });
            skeleton = extended(&self.skeleton, &added)?;
        }
        let humanoid = Humanoid::new(&skeleton, detect::roles(&skeleton, &usage, &known).ok()?).ok()?;
        let carry = |from: &Pose, onto: &mut Pose| self.skeleton.joints().for_each(|j| _ = onto.set(j, from.get(j)));
        let mut model = self.with_skeleton(skeleton, |joint| joint, carry).ok()?;
        model.humanoid = Some(humanoid);
        let names: Vec<&str> = added.iter().map(|joint| joint.role.name()).collect();
        model.warnings.push(format!("it lacks joints that a humanoid has, so these were added: {}", names.join(", ")));
        Some(model)
    }
}

fn joint_of(found: &[(Role, JointId)], role: Role) -> Option<JointId> {
    found.iter().find(|found| found.0 == role).map(|found| found.1)
}

fn limb_ends(model: &Model, found: &[(Role, JointId)]) -> Vec<Added> {
    let ends = Side::BOTH.into_iter().flat_map(|side| [Role::LeftHand.on(side), Role::LeftFoot.on(side)]);
    let add = |role: Role| {
        let (upper, lower) = (joint_of(found, role.parent()?.parent()?)?, joint_of(found, role.parent()?)?);
        Some(Added { role, parent: lower, position: limb_end(model, upper, lower) })
    };
    ends.filter(|&role| joint_of(found, role).is_none()).filter_map(add).collect()
}

/// The end of the lower bone in model space: at its end marker, along its skin, or in line with the upper bone.
fn limb_end(model: &Model, upper: JointId, lower: JointId) -> Vec3 {
    let rest = model.skeleton.rest_model();
    let (start, bone) = (rest.position(lower), rest.position(lower) - rest.position(upper));
    let marker = model.skeleton.sockets().iter().find(|socket| socket.joint == lower && socket.name.ends_with("_end"));
    let mut skin: Vec<Vec3> = Vec::new();
    for mesh in &model.meshes {
        for (vertex, point) in mesh.vertices().iter().zip(mesh.posed_positions(rest)) {
            let follows = |i: usize| vertex.weights[i] > 0.5 && mesh.skin()[vertex.joints[i] as usize].joint == lower;
            skin.extend((0..4).any(follows).then_some(point - start));
        }
    }
    let direction = skin.iter().sum::<Vec3>().normalize_or_zero();
    let along_skin = direction * END_FRACTION * skin.iter().map(|point| point.dot(direction)).fold(0.0, f32::max);
    let clues = marker.map(|socket| rest.socket(socket).translation - start).into_iter().chain([along_skin]);
    let mut likely = clues.filter(|offset| offset.length() > 0.4 * bone.length());
    start + likely.next().unwrap_or(bone * LOWER_BONE_RATIO).clamp_length_max(2.0 * bone.length())
}

fn extended(skeleton: &Skeleton, added: &[Added]) -> Option<Skeleton> {
    let mut builder = skeleton.to_builder();
    for Added { role, parent, position } in added {
        let local = skeleton.rest_model().affine(*parent).inverse().transform_point3(*position);
        builder.joint(role.name(), Some(*parent), Transform::from_translation(local));
    }
    builder.build().ok()
}
