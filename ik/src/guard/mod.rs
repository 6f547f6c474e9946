//! Meeting a blow with shield or sword, on a pose.

mod arm;
mod goal;
mod motion;

pub use arm::Arm;
pub use motion::{ArmGuard, GuardSettings, GuardState, Held};
pub use sinew_rig::Threat;

use glam::{Affine3A, Quat, Vec3};
use sinew_rig::{Humanoid, JointId, JointKey, Pose, Role, Side, Skeleton, Transform};

use crate::path::{self, Path};
use crate::{Error, Status, TwoBone, math};

/// How fast the torso leans into a guard and out of it, in radians per second.
const LEAN_SPEED: [f32; 2] = [2.5, 0.75];

/// Moves one arm of a humanoid, with some help from chest and clavicle, so that its shield or sword meets a [`Threat`].
///
/// It works in model space, so the answer is the same wherever the character stands and whichever way it faces.
#[derive(Clone, Debug, PartialEq)]
pub struct Guard {
    limb: TwoBone,
    guard: ArmGuard,
    /// The chest and clavicle, as far as the arm hangs from them.
    torso: Vec<(JointId, Path)>,
    max_lean: f32,
    /// The turn about +Y that brings this shoulder forward is negative on the left.
    side: Side,
}

impl Guard {
    /// A round shield of `radius` metres on `joint`: a forearm, a hand, or a joint that hangs from one.
    /// `offset` places the shield in that joint's space, with its centre at the origin and its face toward +Z.
    pub fn shield(
        skeleton: &Skeleton,
        humanoid: &Humanoid,
        joint: impl JointKey,
        offset: Transform,
        radius: f32,
    ) -> Result<Self, Error> {
        Self::build(skeleton, humanoid, skeleton.joint(joint)?, offset, true, |in_hand, centre, axes| Held::Shield {
            in_hand,
            centre,
            normal: axes[1],
            radius,
        })
    }

    /// A sword on `joint`: a hand, or a joint that hangs from one. `offset` places the grip in that joint's space,
    /// and the blade spans `blade` metres along its +Y.
    pub fn sword(
        skeleton: &Skeleton,
        humanoid: &Humanoid,
        joint: impl JointKey,
        offset: Transform,
        blade: std::ops::Range<f32>,
    ) -> Result<Self, Error> {
        Self::build(skeleton, humanoid, skeleton.joint(joint)?, offset, false, |_, grip, axes| Held::Sword {
            base: grip + axes[0] * blade.start,
            tip: grip + axes[0] * blade.end,
        })
    }

    /// `held` gets whether the hand carries the thing, then its origin and unit Y and Z in the carrier's frame.
    fn build(
        skeleton: &Skeleton,
        humanoid: &Humanoid,
        joint: JointId,
        offset: Transform,
        may_be_strapped: bool,
        held: impl FnOnce(bool, Vec3, [Vec3; 2]) -> Held,
    ) -> Result<Self, Error> {
        let lowest = if may_be_strapped { 1 } else { 2 };
        let side = Side::BOTH.into_iter().find(|&side| skeleton.is_within(joint, humanoid.arm(side)[lowest]));
        let side = side.ok_or_else(|| Error::NotInSolver { joint: skeleton.name(joint).into() })?;
        let joints = humanoid.arm(side);
        Path::between(skeleton, joints[1], joints[2])?;
        let rest = arm_of(joints.map(|joint| skeleton.rest_model().affine(joint)));

        let in_hand = skeleton.is_within(joint, joints[2]);
        let carrier = if in_hand { 2 } else { 1 };
        let (placed, inward) =
            (skeleton.rest_model().affine(joint) * offset.to_affine(), rest.rotations[carrier].conjugate());
        let origin = inward * (Vec3::from(placed.translation) - rest.positions[carrier]);
        let axes = [Vec3::Y, Vec3::Z].map(|axis| inward * placed.transform_vector3(axis).normalize_or_zero());
        let facing = humanoid.facing(skeleton);
        let guard =
            ArmGuard::new(&rest, facing * Vec3::Z, facing * Vec3::X * side.sign(), held(in_hand, origin, axes))?;
        let torso =
            [Some(humanoid.joint(Role::UpperChest)), humanoid.get(Role::LeftShoulder.on(side))].into_iter().flatten();
        let torso = torso.filter(|&joint| skeleton.is_within(joints[0], joint));
        let torso = torso.map(|joint| (joint, Path::above(skeleton, joint))).collect();
        Ok(Self { limb: TwoBone::arm(skeleton, humanoid, side)?, guard, torso, max_lean: 0.45, side })
    }

    /// Sets how far the chest and the clavicle each turn to bring the shoulder toward a threat that is hard to reach,
    /// 0 to 1 radian. Default 0.45; at 0 only the arm moves.
    pub fn with_lean(mut self, radians: f32) -> Result<Self, Error> {
        self.max_lean = crate::error::within("lean", radians, 0.0..=1.0)?;
        Ok(self)
    }

    /// The settings in use.
    pub fn settings(&self) -> GuardSettings {
        self.guard.settings()
    }

    /// Replaces the settings.
    pub fn with_settings(mut self, settings: GuardSettings) -> Result<Self, Error> {
        self.guard = self.guard.with_settings(settings)?;
        Ok(self)
    }

    /// Moves the arm of a freshly animated `pose` toward meeting `threat` for `dt` seconds, or with `None` back to
    /// the animation. Call it every tick; a lowered guard costs next to nothing.
    ///
    /// Gives [`Status::Ok`] when it is in place, [`Status::Limited`] while it is on its way, and
    /// [`Status::OutOfReach`] if it never will be.
    pub fn update(&self, state: &mut GuardState, pose: &mut Pose, threat: Option<Threat>, dt: f32) -> Status {
        if threat.is_none() && !state.is_active() {
            return Status::of_step(dt);
        }
        let mut arm = match self.arm(pose) {
            Ok(arm) => arm,
            Err(status) => return status,
        };
        if !arm.is_sound() || threat.is_some_and(|threat| !goal::is_sound(&threat)) {
            return Status::BadNumber;
        }
        self.ease_lean(state, pose, &arm, threat, math::step(dt));
        if state.lean != 0.0 {
            let lean = Quat::from_rotation_y(-self.side.sign() * state.lean);
            for (joint, above) in &self.torso {
                match above.even(pose) {
                    Some(parent) => path::turn_even_joint(pose, *joint, parent.rotation, lean),
                    None => path::turn_joint(pose, *joint, &above.affine(pose), lean),
                }
            }
            arm = self.arm(pose).unwrap_or(arm);
        }
        let before = arm;
        let reach = self.guard.update(state, &mut arm, threat, dt);
        if arm != before {
            self.limb.set_rotations(pose, arm.rotations);
        }
        reach
    }

    fn arm(&self, pose: &Pose) -> Result<Arm, Status> {
        let Some(joints) = self.limb.model_even(pose) else { return self.limb.model(pose).map(arm_of) };
        Ok(Arm {
            positions: joints.map(|joint| joint.position.into()),
            rotations: joints.map(|joint| joint.rotation.normalize()),
        })
    }

    fn ease_lean(&self, state: &mut GuardState, pose: &Pose, arm: &Arm, threat: Option<Threat>, dt: f32) {
        let (Some(threat), Some((chest, above))) = (threat, self.torso.first()) else {
            state.lean = math::toward(state.lean, 0.0, LEAN_SPEED[1] * dt);
            return;
        };
        let [shoulder, elbow, wrist] = arm.positions;
        let chest = above.affine(pose).transform_point3(pose.translation(*chest));
        let stretch = threat.point.distance(shoulder) / (shoulder.distance(elbow) + elbow.distance(wrist));
        let way = -self.side.sign() * math::angle_about(Vec3::Y, shoulder - chest, threat.point - chest);
        let wanted = (0.5 * way).clamp(0.0, self.max_lean) * math::smoothstep(0.7, 1.1, stretch);
        state.lean = math::toward(state.lean, wanted * state.weight(), LEAN_SPEED[0] * state.weight() * dt);
    }
}

fn arm_of(joints: [Affine3A; 3]) -> Arm {
    Arm {
        positions: joints.map(|joint| joint.translation.into()),
        rotations: joints.map(|joint| math::rotation_of(&joint.matrix3)),
    }
}
