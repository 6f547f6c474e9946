//! Roles and chains that the user states.

#[cfg(feature = "ron")]
mod file;

use crate::{End, Error};
use sinew_rig::{Humanoid, Model, Role};
use std::collections::BTreeMap;

/// Overrides the roles of either model, and pairs chains of joints that have no role: a tail, or all of an animal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use = "a map does nothing until `Settings::with_map`"]
pub struct Map {
    /// The source's, then the target's.
    roles: [BTreeMap<Role, Option<String>>; 2],
    pub(crate) chains: Vec<[Vec<String>; 2]>,
}

impl Map {
    /// A map that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a role to the joint of this name. The other roles are detected around it.
    pub fn with_role(self, end: End, role: Role, joint: impl Into<String>) -> Self {
        self.set(end, role, Some(joint.into()))
    }

    /// Leaves an optional role unfilled, so that its joint is not read or not moved.
    pub fn without_role(self, end: End, role: Role) -> Self {
        self.set(end, role, None)
    }

    /// Makes the `target` joints bend as the `source` joints do, each relative to its rest pose. Both run from the body
    /// outward, and may differ in number.
    ///
    /// Between figures that are not humanoids, the first joint of the first chain also carries the travel.
    pub fn with_chain(
        mut self,
        source: impl IntoIterator<Item = impl Into<String>>,
        target: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.chains.push([source.into_iter().map(Into::into).collect(), target.into_iter().map(Into::into).collect()]);
        self
    }

    /// The roles of `model` with this map's overrides for that `end`.
    pub fn humanoid(&self, end: End, model: &Model) -> Result<Humanoid, Error> {
        self.overridden(end, model).map_err(|error| Error::Model { end, error })
    }

    /// [`Map::humanoid`], with an error that speaks of no source or target.
    pub(crate) fn overridden(&self, end: End, model: &Model) -> Result<Humanoid, sinew_rig::Error> {
        let (skeleton, mut stated) = (&model.skeleton, Vec::new());
        for (role, name) in &self.roles[end as usize] {
            stated.push((*role, name.as_ref().map(|name| skeleton.joint(name)).transpose()?));
        }
        let known = || stated.iter().filter_map(|&(role, joint)| Some((role, joint?)));
        let free = |&(role, joint): &(Role, _)| stated.iter().all(|s| s.0 != role && s.1 != Some(joint));
        let around = |base: &Humanoid| Humanoid::new(skeleton, base.iter().filter(free).chain(known()));
        match model.humanoid.as_ref().map(around) {
            Some(Ok(humanoid)) => Ok(humanoid),
            _ => around(&Humanoid::detect_in(model, known())?),
        }
    }

    /// Whether it speaks of chains alone.
    pub(crate) fn is_for_creatures(&self) -> bool {
        self.roles.iter().all(BTreeMap::is_empty) && !self.chains.is_empty()
    }

    fn set(mut self, end: End, role: Role, joint: Option<String>) -> Self {
        self.roles[end as usize].insert(role, joint);
        self
    }
}
