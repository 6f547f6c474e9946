//! Which joint of a skeleton is which part of a human body.

mod complete;
mod detect;
mod role;

pub use role::{Finger, Role, Side};

use crate::{Error, JointId, JointKey, Model, Skeleton, math};
use glam::{Quat, Vec3};

/// The joint of one skeleton for each [`Role`] that it has. Every [required](Role::is_required) role is present.
///
/// The hierarchy need not be the usual one: feet may hang from the root, thighs from the spine, clavicles from the neck.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Humanoid {
    joints: [Option<JointId>; Role::ALL.len()],
}

impl Humanoid {
    /// A humanoid from explicit pairs; a later pair replaces an earlier one for the same role.
    ///
    /// Fails on an unknown joint, a joint with two roles, or missing required roles, which the error lists.
    pub fn new<K: JointKey>(skeleton: &Skeleton, roles: impl IntoIterator<Item = (Role, K)>) -> Result<Self, Error> {
        let mut humanoid = Self { joints: [None; Role::ALL.len()] };
        for (role, joint) in roles {
            humanoid.joints[role as usize] = Some(skeleton.joint(joint)?);
        }
        let missing: Vec<Role> =
            Role::ALL.iter().copied().filter(|&r| r.is_required() && humanoid.get(r).is_none()).collect();
        if !missing.is_empty() {
            return Err(Error::MissingRoles { roles: missing });
        }
        for (role, joint) in humanoid.iter() {
            if let Some(first) = humanoid.role(joint).filter(|&first| first != role) {
                let what = format!("joint `{}`", skeleton.name(joint));
                return Err(Error::invalid(what, format!("it cannot be both {first} and {role}")));
            }
        }
        Ok(humanoid)
    }

    /// Finds the roles from names, hierarchy and the rest pose together. Names need not follow any convention, but a
    /// figure whose names say nothing must stand along +Y.
    ///
    /// Fails with [`Error::MissingRoles`], or says that the figure is an animal.
    pub fn detect(skeleton: &Skeleton) -> Result<Self, Error> {
        Self::new(skeleton, detect::roles(skeleton, &[], &[])?)
    }

    /// As [`Humanoid::detect`], but takes the `known` roles as given and finds the rest around them.
    pub fn detect_with<K: JointKey>(
        skeleton: &Skeleton,
        known: impl IntoIterator<Item = (Role, K)>,
    ) -> Result<Self, Error> {
        Self::search(skeleton, &[], known)
    }

    /// As [`Humanoid::detect_with`], and where a model has two chains for a limb, takes the one that its skin follows
    /// or, failing that, its clips move.
    pub fn detect_in<K: JointKey>(model: &Model, known: impl IntoIterator<Item = (Role, K)>) -> Result<Self, Error> {
        Self::search(&model.skeleton, &detect::usage(model), known)
    }

    fn search<K: JointKey>(
        skeleton: &Skeleton,
        usage: &[detect::Usage],
        known: impl IntoIterator<Item = (Role, K)>,
    ) -> Result<Self, Error> {
        let known = known.into_iter().map(|(role, joint)| Ok((role, skeleton.joint(joint)?)));
        Self::new(skeleton, detect::roles(skeleton, usage, &known.collect::<Result<Vec<_>, Error>>()?)?)
    }

    /// The joint for a role, if this skeleton has one.
    #[inline]
    pub fn get(&self, role: Role) -> Option<JointId> {
        self.joints[role as usize]
    }

    /// The joint for a role or, where there is none, for the nearest role above it: the chest stands in for a missing
    /// upper chest, and the foot for missing toes.
    #[inline]
    pub fn joint(&self, role: Role) -> JointId {
        self.get(role).unwrap_or_else(|| self.stand_in(role))
    }

    #[cold]
    fn stand_in(&self, role: Role) -> JointId {
        role.parent().map_or(JointId::new(0), |parent| self.joint(parent))
    }

    /// The role of a joint, if it has one.
    pub fn role(&self, joint: JointId) -> Option<Role> {
        self.iter().find_map(|(role, j)| (j == joint).then_some(role))
    }

    /// Every role that is present, in the order of [`Role::ALL`].
    pub fn iter(&self) -> impl Iterator<Item = (Role, JointId)> + '_ {
        Role::ALL.iter().filter_map(|&role| Some((role, self.get(role)?)))
    }

    /// Upper arm, lower arm and hand.
    #[inline]
    pub fn arm(&self, side: Side) -> [JointId; 3] {
        self.limb([Role::LeftUpperArm, Role::LeftLowerArm, Role::LeftHand], side)
    }

    /// Upper leg, lower leg and foot.
    #[inline]
    pub fn leg(&self, side: Side) -> [JointId; 3] {
        self.limb([Role::LeftUpperLeg, Role::LeftLowerLeg, Role::LeftFoot], side)
    }

    #[inline(always)]
    fn limb(&self, [upper, lower, end]: [Role; 3], side: Side) -> [JointId; 3] {
        [self.joint(upper.on(side)), self.joint(lower.on(side)), self.joint(end.on(side))]
    }

    /// The turn about +Y from facing +Z to the way that the rest pose faces, judged by its hips and shoulders.
    pub fn facing(&self, skeleton: &Skeleton) -> Quat {
        let at = |role: Role| skeleton.rest_model().position(self.joint(role));
        let left: Vec3 = [Role::LeftUpperLeg, Role::LeftUpperArm].into_iter().map(|r| at(r) - at(r.mirrored())).sum();
        Quat::from_rotation_y(math::atan2(-left.z, left.x))
    }
}
