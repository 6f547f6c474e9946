//! The command line of the `sinew` program.

mod args;
mod inspect;
#[cfg(feature = "render")]
mod modes;
#[cfg(feature = "render")]
mod shown;

use crate::Error;
use crate::arena::Arena;
use crate::duel::{Duel, DuelSetup};
use crate::sim::{Character, Match, RollbackCheck, Sources, Summary};
use crate::terminal::{print, print_json, remark};
use args::{Args, Mode};
use std::process::ExitCode;
use std::sync::Arc;

/// Runs the program. Bad input gives exit code 1 and one message; bad flags give 2.
pub fn main() -> ExitCode {
    match run(&Args::read()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            remark(format_args!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

/// How a run that draws went.
#[allow(clippy::large_enum_variant, reason = "there is one in a run")]
enum Shown {
    #[cfg_attr(not(feature = "render"), expect(dead_code, reason = "nothing is drawn"))]
    Ended(Option<Summary>),
    NoDisplay,
}

fn run(args: &Args) -> Result<(), Error> {
    if args.mode == Mode::Inspect {
        return inspect::run(args);
    }
    let summary: Option<Summary> = if args.headless && !args.wants_pictures() && args.mode != Mode::Lab {
        Some(unseen(args, args.humans(args.mode))?)
    } else {
        match shown::run(args)? {
            Shown::Ended(summary) => summary,
            Shown::NoDisplay if args.mode == Mode::Lab => {
                return Err(
                    "there is no display for the lab; ask for --headless, a --screenshot or a --filmstrip".into()
                );
            }
            Shown::NoDisplay => {
                let seconds: f64 = args.length();
                remark(format_args!("There is no display to open a window on, so bots play {seconds} s without one."));
                Some(unseen(args, 0)?)
            }
        }
    };
    match summary {
        Some(summary) if args.json => print_json(&summary),
        Some(summary) => print(&summary.to_string()),
        None => Ok(()),
    }
}

/// The duel that the flags ask for.
fn duel(args: &Args, players: usize) -> Result<Duel, Error> {
    let (own, other): (Sources, Sources) = (args.player(), args.rival());
    let player: Arc<Character> = Character::load(&own)?.into();
    let opponent: Arc<Character> = if other == own { player.clone() } else { Character::load(&other)?.into() };
    let (first, rotates) = (args.opponent.unwrap_or_default(), !args.describes_opponent());
    let time_step: f32 = args.rate.map_or(crate::TICK, f32::recip);
    Duel::new(DuelSetup { player, opponent, first, rotates, players, seed: args.seed, time_step })
}

fn arena(args: &Args, players: usize) -> Result<Arena, Error> {
    Arena::new(&Character::load(&args.player().figure_alone())?, players, args.seed)
}

/// Plays a match as fast as it will go. Players stand still.
fn unseen(args: &Args, players: usize) -> Result<Summary, Error> {
    fn play<M: Match>(mut game: M, args: &Args) -> Summary {
        let mut check: RollbackCheck<M> = RollbackCheck::new(args.check_rollback);
        (0..args::ticks(args.length(), game.game().fight.time_step())).for_each(|_| check.tick(&mut game, &[]));
        check.summary(&game)
    }
    Ok(match args.mode {
        Mode::Arena => play(arena(args, players)?, args),
        _ => play(duel(args, players)?, args),
    })
}

#[cfg(not(feature = "render"))]
mod shown {
    use super::*;

    pub fn run(args: &Args) -> Result<Shown, Error> {
        if args.wants_pictures() || args.mode == Mode::Lab {
            return Err("this build cannot draw; build it with the `render` feature".into());
        }
        Ok(Shown::NoDisplay)
    }
}
