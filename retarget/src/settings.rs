//! The choices in a retargeting.

use crate::Map;

/// The choices in a retargeting. By default roles are the models' own, the figure travels and there is no IK.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use = "settings do nothing until `Retargeter::with_settings`"]
pub struct Settings {
    pub(crate) map: Map,
    pub(crate) in_place: bool,
    pub(crate) ik: bool,
}

impl Settings {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Overrides roles, and pairs chains of joints that have none.
    pub fn with_map(self, map: Map) -> Self {
        Self { map, ..self }
    }

    /// Takes the travel over the ground out of the motion. Turns, bob and sway stay.
    pub fn with_in_place(self, in_place: bool) -> Self {
        Self { in_place, ..self }
    }

    /// Bends legs so that planted feet stay planted, and arms so that hands which meet in the source meet in the target.
    /// Limbs then no longer point exactly as the source's do. Both models must be humanoids.
    pub fn with_ik(self, ik: bool) -> Self {
        Self { ik, ..self }
    }
}
