//! The choices in a retargeting.

use crate::Map;

/// The choices in a retargeting. By default roles are the models' own, the figure travels, and baked clips keep their feet planted.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use = "settings do nothing until `Retargeter::with_settings`"]
pub struct Settings {
    pub(crate) map: Map,
    pub(crate) in_place: bool,
    pub(crate) ik: Option<bool>,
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

    /// Turns all IK on or off. Without this call, baking plants the feet of a humanoid and nothing else is bent.
    ///
    /// On, single poses get IK too, feet in the air go where the source's are, and hands that meet in the source meet in
    /// the target; both models must be humanoids. Off, every limb points exactly as the source's does, and feet may slide.
    pub fn with_ik(self, ik: bool) -> Self {
        Self { ik: Some(ik), ..self }
    }
}
