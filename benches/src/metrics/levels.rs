//! The figures of `sinew-fighter` in a real level: bot duels in clutter, on one triangle mesh that moves and turns.

#[path = "../../../fighter/tests/fighter/clutter.rs"]
mod clutter;

use super::fighter::stage;
use crate::Report;
use clutter::{Fared, cluttered_duel};
use sinew_fighter::{Kind, Loadout};

const DUELS: u64 = 100;

/// Adds the figures.
pub fn measure(report: &mut Report) {
    let kinds: [Kind; 6] = stage::MELEE.map(|name| stage::man(1.8, Loadout::named(name).unwrap()));
    let duel = |seed: u64| cluttered_duel([seed, seed / 6].map(|pick| &kinds[pick as usize % kinds.len()]), seed);
    let fared: Vec<Fared> = (0..DUELS).map(duel).collect();
    report.add("fighter.stuck", fared.iter().map(|duel| duel.stuck).sum::<u32>(), "count");
    report.add("fighter.stuck.falls", fared.iter().map(|duel| duel.falls).sum::<u32>(), "count");
    report.add("fighter.stuck.longest_helpless_s", fared.iter().map(|duel| duel.helpless).fold(0.0, f32::max), "s");
    report.add("fighter.stuck.longest_astray_s", fared.iter().map(|duel| duel.astray).fold(0.0, f32::max), "s");
}
