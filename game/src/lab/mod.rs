//! The lab: one station for each technique.

mod actor;
mod blade;
mod canvas;
mod creature;
mod dummy;
mod figure;
mod list;
mod screen;
mod sculpt;
mod set;
mod station;
mod stations;
#[cfg(test)]
mod tests;

use crate::app::Screen;
use crate::cli::Args;
use crate::{Character, Error};
use list::LIST;
use std::path::PathBuf;
use std::sync::Arc;

/// The stations' names.
pub const STATIONS: [&str; LIST.len()] = {
    let (mut names, mut index) = ([""; LIST.len()], 0);
    while index < names.len() {
        names[index] = LIST[index].name;
        index += 1;
    }
    names
};

/// What the flags give the stations.
#[derive(Clone)]
struct Setup {
    character: Arc<Character>,
    clips: Vec<PathBuf>,
    clip: Option<String>,
    fighters: Option<u32>,
    check_rollback: bool,
    seed: u64,
}

type Opened = Result<Box<dyn station::Station>, Error>;

/// The lab at the station that the flags name or need.
pub fn open(args: &Args, character: &Arc<Character>) -> Result<Box<dyn Screen>, Error> {
    let needs = [
        (!args.clips.is_empty(), "--clips", "viewer"),
        (args.clip.is_some(), "--clip", "viewer"),
        (args.fighters.is_some(), "--fighters", "crowd"),
        (args.check_rollback, "--check-rollback", "crowd"),
    ];
    let needs = || needs.into_iter().filter(|(given, ..)| *given);
    let usual = if args.character.is_some() { "viewer" } else { STATIONS[0] };
    let name = args.station.as_deref().or(needs().next().map(|need| need.2)).unwrap_or(usual);
    let index = STATIONS.iter().position(|&known| known == name);
    let index = index.ok_or_else(|| format!("there is no station `{name}`; there are {}", STATIONS.join(", ")))?;
    if let Some((_, flag, station)) = needs().find(|need| need.2 != name) {
        return Err(format!("{flag} is for the station `{station}`, not `{name}`").into());
    }
    if args.character.is_some() && !LIST[index].humanoid {
        return Err(format!("--character is not for the station `{name}`, which has no humanoid").into());
    }
    let (clips, clip) = (args.clips.clone(), args.clip.clone());
    let setup = Setup {
        character: character.clone(),
        clips,
        clip,
        fighters: args.fighters,
        check_rollback: args.check_rollback,
        seed: args.seed,
    };
    Ok(Box::new(screen::Lab::new(setup, index)?))
}
