//! The flags.

use clap::{CommandFactory, Parser, ValueEnum, error::ErrorKind};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum Mode {
    /// Sword and shield, one against one
    #[default]
    Duel,
    /// Crash-test dummies, gravity guns and traps, against the clock
    Arena,
    /// One technique at a time
    Lab,
}

/// Sinew's reference game: characters that fight and fall physically.
#[derive(Debug, Parser)]
#[command(name = "sinew", version, group = clap::ArgGroup::new("reel").multiple(true))]
pub struct Args {
    /// [default: duel, or the mode that the other flags are for]
    #[arg(value_enum, value_name = "MODE")]
    named: Option<Mode>,
    #[arg(skip)]
    pub mode: Mode,
    /// Let bots play every character
    #[arg(long)]
    pub bots: bool,
    /// Open no window: play as fast as possible and print the result
    #[arg(long)]
    pub headless: bool,
    /// Stop after this much game time [default: 60 without a window, 10 for pictures]
    #[arg(long, value_name = "N", value_parser = seconds)]
    pub seconds: Option<f64>,
    /// The same seed gives the same bot match
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// The duel's first opponent; the others follow round by round [default: knight]
    #[arg(long, value_enum, value_name = "TYPE")]
    pub opponent: Option<crate::Opponent>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    /// How many people play in the arena, in split screen; with --bots, how many bots are watched [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=4))]
    pub players: Option<u8>,
    /// How many fight in the lab's crowd
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=crate::Game::MAX_FIGHTERS as i64))]
    pub fighters: Option<u32>,
    /// Files of motion for the lab's viewer; may be repeated
    #[arg(long, value_name = "FILE")]
    pub clips: Vec<PathBuf>,
    /// A rigged humanoid to use instead of the mannequin
    #[arg(long, value_name = "FILE")]
    pub character: Option<PathBuf>,
    /// The lab's station; `list` prints their names
    #[arg(long, value_name = "NAME")]
    pub station: Option<String>,
    /// The clip that the lab's viewer starts with
    #[arg(long, value_name = "NAME")]
    pub clip: Option<String>,
    /// Save the last frame, with no window
    #[arg(long, value_name = "FILE.png")]
    pub screenshot: Option<PathBuf>,
    /// Save a sheet of frames over the run, with no window
    #[arg(long, value_name = "FILE.png", group = "reel")]
    pub filmstrip: Option<PathBuf>,
    /// Save those frames as an animation, with no window
    #[arg(long, value_name = "FILE.gif", group = "reel")]
    pub animation: Option<PathBuf>,
    /// How many frames the filmstrip or animation has
    #[arg(long, value_name = "N", default_value_t = 24, requires = "reel", value_parser = clap::value_parser!(u32).range(1..=240))]
    pub frames: u32,
    /// The time of its first frame
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, requires = "reel", value_parser = seconds)]
    pub from: f64,
    /// Of the window, the screenshot, or each frame of the filmstrip
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Restore and replay the match every few ticks, and count the states that differ
    #[arg(long)]
    pub check_rollback: bool,
}

impl Args {
    /// Reads the command line. A flag that the mode cannot honour ends the program with exit code 2.
    pub fn read() -> Self {
        let mut args = Self::parse();
        let for_lab =
            args.station.is_some() || args.clip.is_some() || !args.clips.is_empty() || args.fighters.is_some();
        let implied = if for_lab { Some(Mode::Lab) } else { (args.players > Some(1)).then_some(Mode::Arena) };
        args.mode = args.named.or(implied).unwrap_or_default();
        let lab = args.mode == Mode::Lab;
        let misplaced = [
            (!lab && args.station.is_some(), "--station is for `sinew lab`"),
            (!lab && args.clip.is_some(), "--clip is for `sinew lab`"),
            (args.mode != Mode::Duel && args.opponent.is_some(), "--opponent is for `sinew duel`"),
            (!lab && !args.clips.is_empty(), "--clips is for `sinew lab`; a match plays the game's own clips"),
            (!lab && args.fighters.is_some(), "--fighters is for `sinew lab`"),
            (args.mode != Mode::Arena && args.players > Some(1), "--players above 1 is for `sinew arena`"),
            (
                args.size.is_some_and(|[w, h]| u64::from(w * h) * u64::from(args.frames) > 1 << 28)
                    && args.filmstrip.is_some() | args.animation.is_some(),
                "that many frames of that size are too large; lower --frames or --size",
            ),
            (args.from > args.length(), "--from is after the end of the run; raise --seconds"),
        ];
        if let Some((_, why)) = misplaced.into_iter().find(|(wrong, _)| *wrong) {
            Self::command().error(ErrorKind::ArgumentConflict, why).exit();
        }
        args
    }

    /// How many people play in a mode.
    pub fn humans(&self, mode: Mode) -> usize {
        if self.bots { 0 } else { self.players.filter(|_| mode == Mode::Arena).map_or(1, usize::from) }
    }

    pub fn wants_pictures(&self) -> bool {
        self.screenshot.is_some() || self.filmstrip.is_some() || self.animation.is_some()
    }

    /// The seconds that a run without a window lasts.
    pub fn length(&self) -> f64 {
        self.seconds.unwrap_or(if self.wants_pictures() { 10.0 } else { 60.0 })
    }
}

pub fn ticks(seconds: f64) -> u64 {
    (seconds / f64::from(crate::TICK)).round() as u64
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|seconds| (0.0..=1e6).contains(seconds))
        .ok_or("give a number of seconds from 0 to 1000000")
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|pixels| (16..=4096).contains(pixels));
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("give a size such as 1280x720, each side from 16 to 4096")
}
