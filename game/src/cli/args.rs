//! The flags.

use crate::battle::Battle;
use crate::duel::Opponent;
use crate::sim::{BackEnd, BalanceFlags, Sources};
use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, Parser, ValueEnum, error::ErrorKind};
use sinew_fighter::Loadout;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum Mode {
    /// One against one
    #[default]
    Duel,
    /// Crash-test dummies, gravity guns and traps, against the clock
    Arena,
    /// One technique at a time
    Lab,
    /// Print what is found in your clips
    Inspect,
}

const BALANCE: &str = "The lab's station `balance`";
const PLAYER: &str = "Your fighter";
const OPPONENT: &str = "The same for the duel's opponent, who is then the same in every round";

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
    pub opponent: Option<Opponent>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    /// How many people play in the arena, in split screen; with --bots, how many bots are watched [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=4))]
    pub players: Option<u8>,
    /// How many fight in the lab's crowd
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=Battle::MAX_FIGHTERS as i64))]
    pub fighters: Option<u32>,
    /// A rigged humanoid to use instead of the mannequin
    #[arg(long, value_name = "FILE", help_heading = PLAYER)]
    character: Option<PathBuf>,
    /// A pack of clips, on any humanoid rig; may be repeated. A character's own clips count only if it is given here too
    #[arg(long, value_name = "FILE", help_heading = PLAYER)]
    clips: Vec<PathBuf>,
    /// What it holds [default: sword-and-shield]
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(Loadout::NAMES), help_heading = PLAYER)]
    loadout: Option<String>,
    /// From 0.3 to 5 [default: the fighter file's, or 1.8]
    #[arg(long, value_name = "METRES", value_parser = height, help_heading = PLAYER)]
    height: Option<f32>,
    /// A bone map, for roles that are not found or are found wrongly
    #[arg(long, value_name = "FILE", help_heading = PLAYER)]
    map: Option<PathBuf>,
    /// A fighter file, as `sinew inspect --save` writes it; the flags above overrule it
    #[arg(long, value_name = "FILE.ron", help_heading = PLAYER)]
    fighter: Option<PathBuf>,
    /// [default: that of --character]
    #[arg(long, value_name = "FILE", help_heading = OPPONENT)]
    opponent_character: Option<PathBuf>,
    /// May be repeated
    #[arg(long, value_name = "FILE", help_heading = OPPONENT)]
    opponent_clips: Vec<PathBuf>,
    /// [default: that of its type]
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(Loadout::NAMES), help_heading = OPPONENT)]
    opponent_loadout: Option<String>,
    /// [default: the fighter file's, or 1.8]
    #[arg(long, value_name = "METRES", value_parser = height, help_heading = OPPONENT)]
    opponent_height: Option<f32>,
    /// [default: that of --map, if the character is the same]
    #[arg(long, value_name = "FILE", help_heading = OPPONENT)]
    opponent_map: Option<PathBuf>,
    /// The flags above overrule it
    #[arg(long, value_name = "FILE.ron", help_heading = OPPONENT)]
    opponent_fighter: Option<PathBuf>,
    /// The duel's ticks a second, from 30 to 240 [default: 60]
    #[arg(long, value_name = "HZ", value_parser = rate)]
    pub rate: Option<f32>,
    /// What simulates the ragdolls
    #[arg(long, value_enum, value_name = "NAME", default_value_t)]
    physics: BackEnd,
    /// Write what `sinew inspect` finds to a fighter file
    #[arg(long, value_name = "FILE.ron")]
    pub save: Option<PathBuf>,
    /// The lab's station; `list` prints their names
    #[arg(long, value_name = "NAME")]
    pub station: Option<String>,
    /// The clip that the lab's viewer starts with
    #[arg(long, value_name = "NAME")]
    pub clip: Option<String>,
    /// One push on the chest, from 1 s to 1.1 s, as the change of the whole body's velocity
    #[arg(long, value_name = "M_PER_S", value_parser = push, help_heading = BALANCE)]
    push: Option<f32>,
    /// Its direction: 0 is forward, and 90 to the character's left
    #[arg(long, value_name = "DEGREES", value_parser = degrees, allow_negative_numbers = true, help_heading = BALANCE)]
    push_toward: Option<f32>,
    /// How much a force from outside helps it to stay up [default: 0]
    #[arg(long, value_name = "0..1", value_parser = assist, help_heading = BALANCE)]
    assist: Option<f32>,
    /// floor, stairs, missing-stair, slope, ice, kerb, sweep, deck, wall, rail, pelt, queue or death [default: floor]
    #[arg(long, value_name = "NAME", help_heading = BALANCE)]
    scene: Option<String>,
    /// dog, beetle or soft, in place of the character
    #[arg(long, value_name = "NAME", conflicts_with_all = ["character", "height"], help_heading = BALANCE)]
    creature: Option<String>,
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
        let for_duel: bool = args.describes_opponent() || args.opponent.is_some() || args.rate.is_some();
        let balances: bool = args.balance() != BalanceFlags::default();
        let for_lab: bool = balances || args.station.is_some() || args.clip.is_some() || args.fighters.is_some();
        let implied = [
            (args.save.is_some(), Mode::Inspect),
            (for_lab, Mode::Lab),
            (for_duel || args.fighter.is_some(), Mode::Duel),
            (!args.clips.is_empty(), Mode::Lab),
            (args.players > Some(1), Mode::Arena),
        ];
        args.mode =
            args.named.or(implied.into_iter().find(|(given, _)| *given).map(|(_, mode)| mode)).unwrap_or_default();
        let [duel, arena, lab, inspect] =
            [Mode::Duel, Mode::Arena, Mode::Lab, Mode::Inspect].map(|mode| args.mode == mode);
        let plays: bool = args.bots || args.check_rollback || args.seconds.is_some() || args.size.is_some();
        let misplaced = [
            (!lab && args.station.is_some(), "--station is for `sinew lab`"),
            (!lab && balances, "--push, --push-toward, --assist, --scene and --creature are for `sinew lab`"),
            (!lab && args.clip.is_some(), "--clip is for `sinew lab`"),
            (!lab && args.fighters.is_some(), "--fighters is for `sinew lab`"),
            (!duel && args.opponent.is_some(), "--opponent is for `sinew duel`"),
            (!duel && args.describes_opponent(), "the --opponent- flags are for `sinew duel`"),
            (!duel && args.rate.is_some(), "--rate is for `sinew duel`"),
            (!inspect && args.save.is_some(), "--save is for `sinew inspect`"),
            ((arena || lab) && args.fighter.is_some(), "--fighter is for `sinew duel` and `sinew inspect`"),
            (arena && !args.clips.is_empty(), "--clips is not for `sinew arena`"),
            (arena && args.loadout.is_some(), "--loadout is not for `sinew arena`"),
            (arena && args.height.is_some(), "--height is not for `sinew arena`"),
            (
                inspect && (plays || args.wants_pictures()),
                "`sinew inspect` plays and draws nothing; to watch a clip, use `sinew lab`",
            ),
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

    /// What the flags say of the player.
    pub fn player(&self) -> Sources {
        Sources {
            character: self.character.clone(),
            clips: self.clips.clone(),
            loadout: self.loadout.as_deref().and_then(Loadout::named),
            height: self.height,
            map: self.map.clone(),
            fighter: self.fighter.clone(),
            physics: self.physics,
        }
    }

    /// What the flags say to the lab's station `balance`.
    pub fn balance(&self) -> BalanceFlags {
        let (scene, creature) = (self.scene.clone(), self.creature.clone());
        BalanceFlags { push: self.push, toward: self.push_toward, assist: self.assist, scene, creature }
    }

    /// What the `--opponent-` flags say.
    fn opponent_flags(&self) -> Sources {
        Sources {
            character: self.opponent_character.clone(),
            clips: self.opponent_clips.clone(),
            loadout: self.opponent_loadout.as_deref().and_then(Loadout::named),
            height: self.opponent_height,
            map: self.opponent_map.clone(),
            fighter: self.opponent_fighter.clone(),
            physics: BackEnd::default(),
        }
    }

    pub fn describes_opponent(&self) -> bool {
        self.opponent_flags() != Sources::default()
    }

    /// The duel's opponent. Unless it is given a figure, it has that of `--character`.
    pub fn rival(&self) -> Sources {
        let own: Sources = self.opponent_flags();
        if own.character.is_some() || own.fighter.is_some() {
            return own;
        }
        let figure: Sources = self.player().figure_alone();
        Sources { character: figure.character, map: own.map.clone().or(figure.map), physics: self.physics, ..own }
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

/// How many ticks of `dt` seconds make `seconds`.
pub fn ticks(seconds: f64, dt: f32) -> u64 {
    (seconds / f64::from(dt)).round() as u64
}

fn height(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|metres| (0.3..=5.0).contains(metres)).ok_or("give a height in metres from 0.3 to 5")
}

fn push(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|speed| (0.0..=20.0).contains(speed)).ok_or("give a speed in m/s from 0 to 20")
}

fn degrees(text: &str) -> Result<f32, &'static str> {
    let degrees: Option<f32> = text.parse().ok().filter(|degrees| (-360.0..=360.0).contains(degrees));
    degrees.map(|degrees| degrees.rem_euclid(360.0)).ok_or("give an angle in degrees from -360 to 360")
}

fn assist(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|amount| (0.0..=1.0).contains(amount)).ok_or("give a number from 0 to 1")
}

fn rate(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|hertz| (30.0..=240.0).contains(hertz))
        .ok_or("give a number of ticks a second from 30 to 240")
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
