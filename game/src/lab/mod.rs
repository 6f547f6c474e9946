//! The lab: one station for each technique.

mod viewer;

use crate::app::Screen;
use crate::cli::Args;
use crate::{Character, Error};
use std::sync::Arc;

/// The stations' names.
pub const STATIONS: &[&str] = &["viewer"];

/// The lab at the station that the flags name.
pub fn open(args: &Args, character: &Arc<Character>) -> Result<Box<dyn Screen>, Error> {
    match args.station.as_deref().unwrap_or("viewer") {
        "viewer" => Ok(Box::new(viewer::Viewer::new(character.clone(), args.clip.as_deref())?)),
        other => Err(format!("there is no station `{other}`; `--station list` names them").into()),
    }
}
