//! Profiles in RON files.

use ron::extensions::Extensions;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::motor::{Motor, Unreal};
use crate::profile::{Profile, Rule};
use crate::ron_file;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u32,
    profiles: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    #[serde(default = "one")]
    strength: f32,
    all: Kind,
    #[serde(default)]
    below: Vec<(String, Kind)>,
    #[serde(default)]
    bodies: Vec<(String, Kind)>,
}

fn one() -> f32 {
    1.0
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Kind {
    Stiff,
    Loose,
    Limp,
    Animated,
    Motor(Motor),
    Unreal(Unreal),
}

impl Kind {
    fn of(motor: Motor) -> Self {
        let named = [Self::Stiff, Self::Loose, Self::Limp, Self::Animated];
        named.into_iter().find(|kind| kind.motor() == motor).unwrap_or(Self::Motor(motor))
    }

    fn motor(self) -> Motor {
        match self {
            Self::Stiff => Motor::STIFF,
            Self::Loose => Motor::LOOSE,
            Self::Limp => Motor::LIMP,
            Self::Animated => Motor::ANIMATED,
            Self::Motor(motor) => motor,
            Self::Unreal(data) => Motor::from_unreal(data),
        }
    }
}

fn options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

fn refuse(message: impl ToString) -> Error {
    Error::File { message: message.to_string(), line: None }
}

fn check(profiles: &[Profile]) -> Result<(), Error> {
    for (i, profile) in profiles.iter().enumerate() {
        profile.check()?;
        if profiles[..i].iter().any(|earlier| earlier.name == profile.name) {
            return Err(refuse(format_args!("two profiles are named `{}`", profile.name)));
        }
    }
    Ok(())
}

impl Profile {
    /// Reads every profile in the text of a RON file. The crate's guide describes the format.
    ///
    /// # Errors
    /// If the text is malformed or of another version, a field is unknown, a name repeats or a number is out of range.
    pub fn from_ron(text: &str) -> Result<Vec<Self>, Error> {
        let file: File =
            ron_file::read(&options(), text, VERSION).map_err(|(message, line)| Error::File { message, line })?;
        let profile = |entry: Entry| {
            let rule = |below| move |(joint, kind): (String, Kind)| Rule { joint, below, motor: kind.motor() };
            let rules = entry.below.into_iter().map(rule(true)).chain(entry.bodies.into_iter().map(rule(false)));
            Self { name: entry.name, all: entry.all.motor(), rules: rules.collect(), strength: entry.strength }
        };
        let profiles: Vec<_> = file.profiles.into_iter().map(profile).collect();
        check(&profiles)?;
        Ok(profiles)
    }

    /// The text of a RON file that holds `profiles`.
    ///
    /// # Errors
    /// If a name repeats or a number is out of range, since such a file could not be read back.
    pub fn to_ron(profiles: &[Self]) -> Result<String, Error> {
        check(profiles)?;
        let entry = |profile: &Self| {
            let rules = |below| {
                let rules = profile.rules.iter().filter(|rule| rule.below == below);
                rules.map(|rule| (rule.joint.clone(), Kind::of(rule.motor))).collect()
            };
            let (name, strength, all) = (profile.name.clone(), profile.strength, Kind::of(profile.all));
            Entry { name, strength, all, below: rules(true), bodies: rules(false) }
        };
        let file = File { version: VERSION, profiles: profiles.iter().map(entry).collect() };
        options().to_string_pretty(&file, ron::ser::PrettyConfig::new().depth_limit(5).new_line("\n")).map_err(refuse)
    }
}
