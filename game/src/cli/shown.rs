//! The runs that draw: in a window, or into pictures.

use super::Shown;
use super::args::{Args, Mode, ticks};
use super::modes::Modes;
use crate::Error;
use crate::app::Screen;
use crate::app::capture::{self, Shoot};
use crate::app::window::Display;
use crate::terminal::print;

pub fn run(args: &Args) -> Result<Shown, Error> {
    if args.station.as_deref() == Some("list") {
        return print(&crate::lab::STATIONS.join("\n")).map(|()| Shown::Ended(None));
    }
    let mut screen: Modes<'_> = Modes::open(args.mode, args)?;
    let dt: f32 = screen.time_step();
    let ticks = |seconds: f64| ticks(seconds, dt);
    if args.wants_pictures() {
        let (screenshot, filmstrip) = (args.screenshot.as_deref(), args.filmstrip.as_deref());
        let (frames, size) = (args.frames, args.size);
        capture::run(
            &mut screen,
            &Shoot {
                ticks: ticks(args.length()),
                screenshot,
                filmstrip,
                animation: args.animation.as_deref(),
                frames,
                from: ticks(args.from),
                size,
            },
        )?;
    } else if args.headless && args.mode == Mode::Lab {
        (0..ticks(args.length())).try_for_each(|_| crate::app::step(&mut screen))?;
    } else {
        let Some(display) = Display::connect() else { return Ok(Shown::NoDisplay) };
        display.run(&mut screen, args.size.unwrap_or([1280, 720]), args.seconds.map(ticks))?;
    }
    Ok(Shown::Ended(Some(screen.summary())))
}
