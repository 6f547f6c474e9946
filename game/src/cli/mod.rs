//! The command line of the `sinew` program. Results go to standard output, and warnings to standard error.

mod args;
#[cfg(feature = "render")]
mod shown;

use crate::{Character, Error, Game, RollbackCheck};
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
    let start = |bots: bool| Game::duel(character.clone(), usize::from(!bots), args.seed);
    let game = if args.headless && !args.wants_pictures() {
        play_unseen(start(args.bots)?, args)
    } else if let Some(game) = shown::play(args, start(args.bots)?)? {
        game
    } else {
        eprintln!("There is no display to open a window on, so two bots play {} s without one.", args.length());
        play_unseen(start(true)?, args)
    };
    let summary = game.summary();
    print(&if args.json { serde_json::to_string(&summary)? } else { summary.to_string() })
}

fn play_unseen(mut game: Game, args: &Args) -> Game {
    let mut check = RollbackCheck::default();
    for _ in 0..ticks(args.length()) {
        if args.check_rollback { check.tick(&mut game, &[]) } else { game.tick(&[]) }
    }
    game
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

    pub fn play(args: &Args, _: Game) -> Result<Option<Game>, Error> {
        if args.wants_pictures() { Err(NO_RENDERER.into()) } else { Ok(None) }
    }

    pub fn lab(_: &Args, _: &Arc<Character>) -> Result<(), Error> {
        Err(NO_RENDERER.into())
    }
}
