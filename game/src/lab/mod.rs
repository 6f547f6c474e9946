//! The lab: one station for each technique.

mod actor;
mod blade;
mod canvas;
mod creature;
mod dummy;
mod list;
mod rig;
mod screen;
mod sculpt;
mod set;
mod station;
mod stations;
#[cfg(test)]
mod tests;

use crate::Error;
use crate::app::Screen;
use crate::sim::BalanceFlags;
use crate::sim::{Character, Sources};
use list::LIST;
use rig::Rig;
use std::sync::{Arc, OnceLock};

/// The stations' names.
pub const STATIONS: [&str; LIST.len()] = {
    let (mut names, mut index) = ([""; LIST.len()], 0);
    while index < names.len() {
        names[index] = LIST[index].name;
        index += 1;
    }
    names
};

/// What the command line says to the lab.
#[derive(Clone, Debug, Default)]
pub struct Flags {
    pub sources: Sources,
    pub station: Option<String>,
    pub clip: Option<String>,
    pub fighters: Option<u32>,
    pub check_rollback: bool,
    pub seed: u64,
    pub balance: BalanceFlags,
}

/// What a station is opened with.
#[derive(Clone)]
struct Setup {
    flags: Flags,
    /// The figure of the flags at a man's height, with the starter clips.
    character: Arc<Character>,
    rig: Arc<OnceLock<Arc<Rig>>>,
}

impl Setup {
    /// It is made when a station first asks for it.
    fn rig(&self) -> Result<&Arc<Rig>, Error> {
        if let Some(rig) = self.rig.get() {
            return Ok(rig);
        }
        let rig: Rig = Rig::new(&self.character)?;
        Ok(self.rig.get_or_init(|| rig.into()))
    }
}

type Opened = Result<Box<dyn station::Station>, Error>;

/// The lab at the station that the flags name or need.
pub fn open(flags: Flags) -> Result<Box<dyn Screen>, Error> {
    let sources: &Sources = &flags.sources;
    let balances: bool = flags.balance != BalanceFlags::default() || flags.station.as_deref() == Some("balance");
    let needs = [
        (
            flags.balance != BalanceFlags::default(),
            "each of --push, --push-toward, --assist, --scene and --creature",
            "balance",
        ),
        (!sources.clips.is_empty(), "--clips", "viewer"),
        (flags.clip.is_some(), "--clip", "viewer"),
        (sources.loadout.is_some(), "--loadout", "viewer"),
        (sources.height.is_some() && !balances, "--height", "viewer"),
        (flags.fighters.is_some(), "--fighters", "crowd"),
        (flags.check_rollback, "--check-rollback", "crowd"),
    ];
    let needs = || needs.into_iter().filter(|(given, ..)| *given);
    let usual: &str = if sources.character.is_some() { "viewer" } else { STATIONS[0] };
    let name: &str = flags.station.as_deref().or(needs().next().map(|(.., station)| station)).unwrap_or(usual);
    let index = STATIONS.iter().position(|&known| known == name);
    let index: usize =
        index.ok_or_else(|| format!("there is no station `{name}`; there are {}", STATIONS.join(", ")))?;
    if let Some((_, flag, station)) = needs().find(|(.., station)| *station != name) {
        return Err(format!("{flag} is for the station `{station}`, not `{name}`").into());
    }
    if sources.character.is_some() && !LIST[index].humanoid {
        return Err(format!("--character is not for the station `{name}`, which has no humanoid").into());
    }
    let character: Arc<Character> = Character::load(&sources.figure_alone())?.into();
    Ok(Box::new(screen::Lab::new(Setup { flags, character, rig: Arc::default() }, index)?))
}
