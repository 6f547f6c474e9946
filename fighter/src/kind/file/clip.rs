//! A clip's entry in the fighter file.

use crate::{ClipInfo, Correction, Error, Footfall, Style, Use, Window};
use serde::{Deserialize, Serialize};

/// A [`Correction`] as it is stored. An attack's `cancel` and the `release` of a shot or a throw are separate fields here,
/// so that one is not taken for the other when only the use is edited.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename = "Clip", deny_unknown_fields)]
pub struct ClipEntry {
    pub name: String,
    #[serde(rename = "use", default, skip_serializing_if = "Option::is_none")]
    usage: Option<Use>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    style: Option<Style>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    speed: Option<f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    direction_deg: Option<f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    footfalls: Option<Vec<Footfall>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    windows: Option<Vec<Window>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    heavy: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cancel: Option<f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    release: Option<f32>,
}

impl ClipEntry {
    /// Refuses a time that its use would read with another meaning.
    pub fn check(&self) -> Result<(), Error> {
        let why: &str = match (self.usage, self.cancel, self.release) {
            (Some(Use::Shoot | Use::Throw), Some(_), _) => {
                "is a shot or a throw, which has a `release` and no `cancel`"
            }
            (Some(Use::Attack), _, Some(_)) => "is an attack, which has a `cancel` and no `release`",
            (_, Some(_), Some(_)) => "has both a `cancel` and a `release`",
            _ => return Ok(()),
        };
        Err(Error::new(format!("clip `{}` {why}", self.name)))
    }
}

impl From<ClipEntry> for Correction {
    fn from(entry: ClipEntry) -> Self {
        let ClipEntry { name, usage, style, speed, direction_deg, footfalls, windows, heavy, cancel, release } = entry;
        Self { name, usage, style, speed, direction_deg, footfalls, windows, heavy, cancel: cancel.or(release) }
    }
}

impl From<&ClipInfo> for ClipEntry {
    /// All that was found in a clip and that its use reads.
    fn from(info: &ClipInfo) -> Self {
        let (is_gait, is_attack) = (info.usage == Use::Gait, info.usage == Use::Attack);
        Self {
            name: info.name.clone(),
            usage: Some(info.usage),
            style: matches!(info.usage, Use::Idle | Use::Gait | Use::Attack | Use::Block).then_some(info.style),
            speed: is_gait.then_some(info.speed),
            direction_deg: (is_gait || info.usage == Use::Dodge).then_some(info.direction_deg),
            footfalls: is_gait.then(|| info.footfalls.clone()),
            windows: is_attack.then(|| info.windows.clone()),
            heavy: is_attack.then_some(info.is_heavy),
            cancel: is_attack.then_some(info.cancel),
            release: matches!(info.usage, Use::Shoot | Use::Throw).then_some(info.cancel),
        }
    }
}
