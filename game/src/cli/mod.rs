//! The command line of the `sinew` program. Results go to standard output, and warnings to standard error.

mod args;
#[cfg(feature = "render")]
mod shown;

pub(crate) use args::{Args, Mode};

use crate::{Arena, Character, Error, Game, Match, RollbackCheck, Summary};
use std::fmt::Display;
use std::io::Write;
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
enum Shown {
    #[cfg_attr(not(feature = "render"), expect(dead_code, reason = "nothing is drawn"))]
    Ended(Option<Summary>),
    NoDisplay,
}

fn run(args: &Args) -> Result<(), Error> {
    let character = Arc::new(match &args.character {
        Some(path) => Character::load(path)?,
        None => Character::mannequin()?,
    });
    character.model.warnings.iter().for_each(warn);
    let summary = if args.headless && !args.wants_pictures() && args.mode != Mode::Lab {
        Some(unseen(args, &character, args.humans(args.mode))?)
    } else {
        match shown::run(args, &character)? {
            Shown::Ended(summary) => summary,
            Shown::NoDisplay if args.mode == Mode::Lab => {
                return Err(
                    "there is no display for the lab; ask for --headless, a --screenshot or a --filmstrip".into()
                );
            }
            Shown::NoDisplay => {
                let seconds = args.length();
                remark(format_args!("There is no display to open a window on, so bots play {seconds} s without one."));
                Some(unseen(args, &character, 0)?)
            }
        }
    };
    match summary {
        Some(summary) if args.json => print(&serde_json::to_string(&summary)?),
        Some(summary) => print(&summary.to_string()),
        None => Ok(()),
    }
}

/// Plays a match as fast as it will go. Players stand still.
fn unseen(args: &Args, character: &Arc<Character>, players: usize) -> Result<Summary, Error> {
    fn play<M: Match>(mut game: M, args: &Args) -> Summary {
        let mut check = RollbackCheck::default();
        for _ in 0..args::ticks(args.length()) {
            if args.check_rollback { check.tick(&mut game, &[]) } else { game.tick(&[]) }
        }
        check.summary(&game)
    }
    Ok(match args.mode {
        Mode::Arena => play(Arena::new(character, players, args.seed)?, args),
        _ => play(Game::duel(character, args.opponent.unwrap_or_default(), players, args.seed)?, args),
    })
}

/// Prints a result. A reader that has gone away, such as `head`, is no error.
fn print(text: &str) -> Result<(), Error> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(format!("standard output: {error}").into()),
        _ => Ok(()),
    }
}

/// Tells the user of something that does not stop the run.
pub(crate) fn warn(message: impl Display) {
    remark(format_args!("warning: {message}"));
}

/// Writes a line to standard error. If that is closed there is nobody to tell, and the run goes on.
fn remark(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

#[cfg(not(feature = "render"))]
mod shown {
    use super::*;

    pub fn run(args: &Args, _: &Arc<Character>) -> Result<Shown, Error> {
        if args.wants_pictures() || args.mode == Mode::Lab {
            return Err("this build cannot draw; build it with the `render` feature".into());
        }
        Ok(Shown::NoDisplay)
    }
}
