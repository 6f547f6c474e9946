//! Reading and writing map files.

use super::Map;
use crate::Error;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sinew_rig::Role;
use std::collections::BTreeMap;
use std::fmt;

#[derive(Deserialize)]
#[serde(rename = "Map")]
struct Header {
    version: u32,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(rename = "Map", default, deny_unknown_fields)]
struct File {
    version: u32,
    source: Roles,
    target: Roles,
    chains: Vec<Chain>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Chain {
    source: Vec<String>,
    target: Vec<String>,
}

#[derive(Default)]
struct Roles(BTreeMap<Role, Option<String>>);

fn options() -> ron::Options {
    ron::Options::default().with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME)
}

impl Map {
    /// The newest file version that this build reads.
    pub const VERSION: u32 = 1;

    /// Reads a map file, as the README describes it. Any line ends and a byte-order mark are fine.
    pub fn from_ron(text: &str) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let refuse = |error: ron::error::SpannedError| Error::File {
            message: error.code.to_string(),
            line: error.span.end.line.try_into().ok(),
        };
        // The version comes first: a newer file's unknown fields are no mistake of its author's.
        let Header { version } = options().from_str(&text).map_err(refuse)?;
        if version != Self::VERSION {
            let message = format!("the map has version {version}, and this build reads version {}", Self::VERSION);
            return Err(Error::File { message, line: None });
        }
        let file: File = options().from_str(&text).map_err(refuse)?;
        let chains = file.chains.into_iter().map(|chain| [chain.source, chain.target]).collect();
        Ok(Self { roles: [file.source.0, file.target.0], chains })
    }

    /// The text of a map file that reads back as this map.
    pub fn to_ron(&self) -> String {
        let [source, target] = self.roles.clone().map(Roles);
        let chains = self.chains.iter().cloned().map(|[source, target]| Chain { source, target }).collect();
        let style = ron::ser::PrettyConfig::new().new_line("\n").depth_limit(2);
        let text = options().to_string_pretty(&File { version: Self::VERSION, source, target, chains }, style);
        text.expect("names can always be written") + "\n"
    }
}

impl Serialize for Roles {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(role, joint)| (role.name(), joint)))
    }
}

impl<'de> Deserialize<'de> for Roles {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

/// Each role is checked as it is read, so that an error has its line.
impl<'de> Visitor<'de> for Roles {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("roles with their joints, such as {\"hips\": \"Body\"}")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(name) = entries.next_key::<String>()? {
            let why = match Role::ALL.iter().find(|role| role.name().eq_ignore_ascii_case(&name)) {
                None => format!("there is no role `{name}`; roles are named as in VRM 1.0, such as `leftUpperArm`"),
                Some(role) if self.0.contains_key(role) => format!("the role `{role}` is stated twice"),
                Some(&role) => {
                    self.0.insert(role, entries.next_value()?);
                    continue;
                }
            };
            return Err(de::Error::custom(why));
        }
        Ok(self)
    }
}
