//! The command line of the `sinew` program. Results go to standard output, and warnings to standard error.

mod args;
#[cfg(feature = "render")]
mod shown;

use crate::{Character, Error, Game, Match, RollbackCheck, Summary};
use args::{Args, Mode, ticks};
use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

/// Runs the program. Bad input gives exit code 1 and one message; bad flags give 2.
pub fn main() -> ExitCode {
    match run(&Args::read()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &Args) -> Result<(), Error> {
    let character = Arc::new(match &args.character {
        Some(_path) => Character::mannequin()?,
        None => Character::mannequin()?,
    });
    character.model.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    if args.mode == Mode::Lab {
        return shown::lab(args, &character);
    }
    let start = |bots: bool| Game::duel(&character, args.opponent.unwrap_or_default(), usize::from(!bots), args.seed);
    play(args, start, shown::duel)
}

/// Plays a match as the flags ask, and prints its result. `show` gives `None` where there is no display.
fn play<M: Match>(
    args: &Args,
    start: impl Fn(bool) -> Result<M, Error>,
    show: impl FnOnce(&Args, M) -> Result<Option<Summary>, Error>,
) -> Result<(), Error> {
    let summary = if args.headless && !args.wants_pictures() {
        play_unseen(start(args.bots)?, args)
    } else if let Some(summary) = show(args, start(args.bots)?)? {
        summary
    } else {
        eprintln!("There is no display to open a window on, so bots play {} s without one.", args.length());
        play_unseen(start(true)?, args)
    };
    print(&if args.json { serde_json::to_string(&summary)? } else { summary.to_string() })
}

fn play_unseen<M: Match>(mut game: M, args: &Args) -> Summary {
    let mut check = RollbackCheck::default();
    for _ in 0..ticks(args.length()) {
        if args.check_rollback { check.tick(&mut game, &[]) } else { game.tick(&[]) }
    }
    check.summary(&game)
}

/// Prints a result. A reader that has gone away, such as `head`, is no error.
fn print(text: &str) -> Result<(), Error> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(format!("standard output: {error}").into()),
        _ => Ok(()),
    }
}

#[cfg(not(feature = "render"))]
mod shown {
    use super::*;

    const NO_RENDERER: &str = "this build cannot draw; build it with the `render` feature";

    pub fn duel(args: &Args, _: Game) -> Result<Option<Summary>, Error> {
        if args.wants_pictures() { Err(NO_RENDERER.into()) } else { Ok(None) }
    }

    pub fn lab(_: &Args, _: &Arc<Character>) -> Result<(), Error> {
        Err(NO_RENDERER.into())
    }
}
