//! The runs that draw: in a window, or into pictures.

use super::args::{Args, ticks};
use crate::app::capture::{self, Shoot};
use crate::app::window::Display;
use crate::app::{Controls, Screen};
use crate::screens::{Duel, Viewer};
use crate::{Character, Error, Game, Summary, TICK};
use std::sync::Arc;

/// Plays a duel on screen, and returns its result; `None` if that needs a window and there is no display.
pub fn duel(args: &Args, game: Game) -> Result<Option<Summary>, Error> {
    let mut duel = Duel::new(game, !args.bots, args.check_rollback);
    Ok(show(args, &mut duel)?.then(|| duel.summary()))
}

pub fn lab(args: &Args, character: &Arc<Character>) -> Result<(), Error> {
    match args.station.as_deref().unwrap_or("viewer") {
        "list" => super::print("viewer"),
        "viewer" if show(args, &mut Viewer::new(character.clone(), args.clip.as_deref())?)? => Ok(()),
        "viewer" => Err("there is no display to open the lab on; ask for a --screenshot or a --filmstrip".into()),
        other => Err(format!("there is no station `{other}`; `--station list` names them").into()),
    }
}

/// Returns false if there is no display for the window that was asked for.
fn show(args: &Args, screen: &mut dyn Screen) -> Result<bool, Error> {
    if args.wants_pictures() {
        let (screenshot, filmstrip) = (args.screenshot.as_deref(), args.filmstrip.as_deref());
        let (frames, size) = (args.frames, args.size);
        capture::run(
            screen,
            &Shoot { ticks: ticks(args.length()), screenshot, filmstrip, frames, from: ticks(args.from), size },
        )?;
    } else if args.headless {
        for _ in 0..ticks(args.length()) {
            screen.frame(TICK, &Controls::default());
            screen.tick();
        }
    } else {
        let Some(display) = Display::connect() else { return Ok(false) };
        display.run(screen, args.size.unwrap_or([1280, 720]), args.seconds.map(ticks))?;
    }
    Ok(true)
}
