//! The way from one model to another.

use crate::plan::{Lift, Plan};
use crate::{End, Error, Settings};
use glam::Vec3;
use sinew_rig::{Clip, JointId, JointKey, Model, Pose, Role, Side, Status, Transform};

/// Carries poses and clips from one skeleton onto another: a definition, immutable and shared.
///
/// Limbs point as the source's do, relative to the way that each figure faces at rest. Travel scales with leg length.
#[derive(Clone, Debug)]
pub struct Retargeter {
    plan: Plan,
}

impl Retargeter {
    /// Between two humanoids, with the default [`Settings`]. Roles that a model does not state are detected.
    ///
    /// A bare skeleton will do, as [`Model::new`]. Meshes, clips and a bind pose are only clues: to where the ground is,
    /// which joint is the root, and how a figure stands whose rest pose is posed.
    pub fn new(source: &Model, target: &Model) -> Result<Self, Error> {
        Self::with_settings(source, target, &Settings::new())
    }

    /// As [`Retargeter::new`], with a map, in place, or with more or less IK.
    pub fn with_settings(source: &Model, target: &Model, settings: &Settings) -> Result<Self, Error> {
        Ok(Self { plan: Plan::new(source, target, settings)? })
    }

    /// Writes every joint of `target` from a pose of the source. It keeps no state and does not allocate.
    ///
    /// One pose does not tell sway from travel, so for a source without a root, the target's root is right below the
    /// pelvis. [`Retargeter::bake`] gives it a smooth path.
    pub fn pose(&self, source: &Pose, target: &mut Pose) -> Status {
        let plan = &self.plan;
        if source.len() != plan.source.skeleton.len() || target.len() != plan.target.skeleton.len() {
            return Status::Mismatch;
        }
        let place = plan.travel.place(&plan.source, source);
        if !(place.position.is_finite() && place.yaw.is_finite()) {
            return Status::BadNumber;
        }
        let holds = plan.limbs.as_ref().filter(|limbs| limbs.full).map(|_| [Vec3::ZERO; 2]);
        plan.pose(source, target, place, holds, Lift::default());
        Status::Ok
    }

    /// A clip of the source as a clip of the target, with the same name, duration, events and curves.
    ///
    /// Planted feet stay planted, and a lying figure rests on the floor.
    pub fn bake(&self, clip: &Clip) -> Result<Clip, Error> {
        crate::bake::clip(&self.plan, clip, 0.0, clip.duration())
    }

    /// As [`Retargeter::bake`], for the part of a clip from `start` to `end` seconds. Events and curves move with it.
    pub fn bake_part(&self, clip: &Clip, start: f32, end: f32) -> Result<Clip, Error> {
        crate::bake::clip(&self.plan, clip, start, end)
    }

    /// Where something held or worn at `offset` from a `joint` of the source sits on the target: the joint of the same
    /// role, and an offset local to it.
    ///
    /// The thing points the same way and keeps its size in model space, whatever the scale of the target's joints. In a
    /// hand, its distance from the wrist goes by the size of the hand.
    pub fn socket(&self, joint: impl JointKey, offset: Transform) -> Result<(JointId, Transform), Error> {
        let Plan { source, target, travel, .. } = &self.plan;
        let joint = source.skeleton.joint(joint).map_err(|error| Error::Model { end: End::Source, error })?;
        let refuse = |why: &str| Error::invalid(format!("socket on `{}`", source.skeleton.name(joint)), why);
        let (from, onto) =
            source.humanoid.as_ref().zip(target.humanoid.as_ref()).ok_or_else(|| refuse("it needs humanoids"))?;
        let role = [joint].into_iter().chain(source.skeleton.ancestors(joint)).find_map(|joint| from.role(joint));
        let shared = |role: &Role| from.get(*role).and(onto.get(*role)).is_some();
        let role = std::iter::successors(role, |role| role.parent())
            .find(shared)
            .ok_or_else(|| refuse("it is not on the body"))?;
        let span = |a: Role, b: Role| {
            target.at(onto.joint(a)).distance(target.at(onto.joint(b)))
                / source.at(from.joint(a)).distance(source.at(from.joint(b)))
        };
        let scale = match role.on(Side::Left) {
            Role::LeftUpperArm | Role::LeftLowerArm => span(Role::LeftUpperArm, Role::LeftHand),
            Role::LeftUpperLeg | Role::LeftLowerLeg | Role::LeftFoot | Role::LeftToes => travel.scale,
            left if left >= Role::LeftHand => target.palm / source.palm,
            _ => span(Role::Hips, Role::Head),
        };
        let (held, carrier) = (source.model[joint.index()] * offset, onto.joint(role));
        let translation = target.at(carrier) + travel.facing * (held.translation - source.at(from.joint(role))) * scale;
        let local = target.model[carrier.index()].inverse()
            * Transform { translation, rotation: travel.facing * held.rotation, ..held };
        if local.is_finite() {
            Ok((self.plan.target_joint(carrier), local))
        } else {
            Err(refuse("its offset is not finite"))
        }
    }

    /// The length of the target's legs over the source's: the factor on travel, and so on speed.
    pub fn scale(&self) -> f32 {
        self.plan.travel.scale
    }

    /// The joint of the target that gets the travel and yaw. Without one the hips get them; see [`with_root`](crate::with_root).
    pub fn root(&self) -> Option<JointId> {
        self.plan.target.root.map(|root| self.plan.target_joint(root))
    }

    /// Whether some of the travel is keyed outside a root: the target has none, or a second skeleton lies beside it.
    /// [`with_root`](crate::with_root) gives it one that carries all of it.
    pub fn needs_root(&self) -> bool {
        self.root().is_none_or(|root| !self.plan.holds_followers(root))
    }
}
