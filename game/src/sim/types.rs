//! The types of fighter in `data/fighters.ron`.

use crate::Error;
use sinew_fighter::{Correction, Form, Habits, Loadout, Model, Stats, starter};
use std::collections::BTreeMap;

/// One entry of that file, whose head explains the fields.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FighterType {
    pub name: String,
    /// Linear RGB.
    pub color: [f32; 3],
    loadouts: Vec<String>,
    #[serde(default)]
    sword_mass: Option<f32>,
    pub stats: Stats,
    #[serde(default)]
    pub habits: Habits,
    #[serde(default)]
    pub clips: Vec<Correction>,
}

impl FighterType {
    pub fn named(key: &str) -> Result<Self, Error> {
        let mut types: BTreeMap<String, Self> = ron::from_str(include_str!("../../data/fighters.ron"))?;
        Ok(types.remove(key).ok_or_else(|| format!("there is no type of fighter `{key}`"))?)
    }

    pub fn loadouts(&self) -> Result<Vec<Loadout>, Error> {
        let loadout = |name: &String| {
            let mut loadout: Loadout = Loadout::named(name).ok_or_else(|| format!("there is no loadout `{name}`"))?;
            if let Some(sword) = loadout.right.as_mut().filter(|item| matches!(item.form, Form::Weapon { .. })) {
                sword.mass = self.sword_mass.unwrap_or(sword.mass);
            }
            Ok(loadout)
        };
        self.loadouts.iter().map(loadout).collect()
    }

    /// The starter clips that it prefers, as a pack.
    pub fn pack(&self) -> Option<Model> {
        let mut pack: Model = starter::model().clone();
        pack.clips.retain(|clip| self.clips.iter().any(|own| own.name == clip.name()));
        (!pack.clips.is_empty()).then_some(pack)
    }
}
