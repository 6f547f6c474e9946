//! Roles and chains that the user states.

use crate::End;
use sinew_rig::{Humanoid, Model, Role};

/// Overrides the roles of either model, and pairs chains of joints that have no role: a tail, or all of an animal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use = "a map does nothing until `Settings::map`"]
pub struct Map {
    roles: Vec<(End, Role, Option<String>)>,
    pub(crate) chains: Vec<[Vec<String>; 2]>,
}

impl Map {
    /// A map that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a role to the joint of this name. The other roles are detected around it.
    pub fn role(self, end: End, role: Role, joint: impl Into<String>) -> Self {
        self.set(end, role, Some(joint.into()))
    }

    /// Leaves an optional role unfilled, so that its joint is not read or not moved.
    pub fn without(self, end: End, role: Role) -> Self {
        self.set(end, role, None)
    }

    /// Makes the `target` joints bend as the `source` joints do, each relative to its rest pose. Both run from the body
    /// outward, and may differ in number.
    ///
    /// Between figures that are not humanoids, the first joint of the first chain also carries the travel.
    pub fn chain<S: Into<String>>(
        mut self,
        source: impl IntoIterator<Item = S>,
        target: impl IntoIterator<Item = S>,
    ) -> Self {
        self.chains.push([source.into_iter().map(Into::into).collect(), target.into_iter().map(Into::into).collect()]);
        self
    }

    /// The roles of `model` with this map's overrides for that `end`.
    pub fn humanoid(&self, end: End, model: &Model) -> Result<Humanoid, sinew_rig::Error> {
        let (skeleton, mut stated) = (&model.skeleton, Vec::new());
        for (_, role, name) in self.roles.iter().filter(|entry| entry.0 == end) {
            stated.push((*role, name.as_ref().map(|name| skeleton.joint(name)).transpose()?));
        }
        let known = || stated.iter().filter_map(|&(role, joint)| Some((role, joint?)));
        let free = |&(role, joint): &(Role, _)| stated.iter().all(|s| s.0 != role && s.1 != Some(joint));
        let around = |base: &Humanoid| Humanoid::new(skeleton, base.iter().filter(free).chain(known()));
        match model.humanoid.as_ref().map(around) {
            Some(Ok(humanoid)) => Ok(humanoid),
            _ => around(&Humanoid::detect_with(skeleton, known())?),
        }
    }

    /// Whether it speaks of chains alone.
    pub(crate) fn is_for_creatures(&self) -> bool {
        self.roles.is_empty() && !self.chains.is_empty()
    }

    fn set(mut self, end: End, role: Role, joint: Option<String>) -> Self {
        self.roles.retain(|entry| (entry.0, entry.1) != (end, role));
        self.roles.push((end, role, joint));
        self
    }
}

#[cfg(feature = "ron")]
mod file {
    use super::Map;
    use crate::{End, Error};
    use serde::Deserialize;
    use sinew_rig::Role;
    use std::collections::BTreeMap;

    #[derive(Deserialize)]
    #[serde(rename = "Map")]
    struct Header {
        version: u32,
    }

    #[derive(Default, Deserialize)]
    #[serde(rename = "Map", default, deny_unknown_fields)]
    struct File {
        version: u32,
        source: BTreeMap<String, Option<String>>,
        target: BTreeMap<String, Option<String>>,
        chains: Vec<Chain>,
    }

    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Chain {
        source: Vec<String>,
        target: Vec<String>,
    }

    impl Map {
        /// Reads a map file, as the README describes it. An error gives the line and column, or the role.
        pub fn from_ron(text: &str) -> Result<Self, Error> {
            let text = text.trim_start_matches('\u{feff}');
            let options = ron::Options::default().with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME);
            let refuse = |error: ron::error::SpannedError| Error::invalid("map", error.to_string());
            let Header { version } = options.from_str(text).map_err(refuse)?;
            if version != 1 {
                return Err(Error::invalid("map", format!("its version is {version}, and only 1 is read")));
            }
            let file: File = options.from_str(text).map_err(refuse)?;
            let mut map = file.chains.into_iter().fold(Self::new(), |map, chain| map.chain(chain.source, chain.target));
            for (end, roles) in [(End::Source, file.source), (End::Target, file.target)] {
                for (name, joint) in roles {
                    let role = Role::ALL.iter().find(|role| role.name().eq_ignore_ascii_case(&name));
                    let why =
                        || format!("there is no role `{name}`; roles are named as in VRM 1.0, such as `leftUpperArm`");
                    map = map.set(end, *role.ok_or_else(|| Error::invalid("map", why()))?, joint);
                }
            }
            Ok(map)
        }
    }
}
