//! Reads what the command line names.

use crate::args::{Positions, Reading, Up};
use sinew_retarget::Map;
use sinew_rig::{Clip, Document, Import, ImportError, Model, UpAxis, files, mannequin};
use std::path::Path;

/// The largest map file, in bytes.
const MAP_BYTES: usize = 1 << 20;

pub fn model(path: &Path, reading: Reading) -> Result<Model, String> {
    if path == Path::new("mannequin") && reading.unit.is_none() && reading.up.is_none() {
        return Ok(mannequin::model());
    }
    import(reading).load(path).map_err(hinted)
}

/// The flags for BVH sources do not apply to the target.
pub fn document(path: &Path, reading: Reading) -> Result<Document, String> {
    if path == Path::new("mannequin") {
        return Ok(mannequin::model().into());
    }
    Import::new().with_outside_folder(reading.allow_outside).open(path).map_err(hinted)
}

fn hinted(error: ImportError) -> String {
    let message = error.to_string();
    if message.ends_with("allow outside files") { message + " with --allow-outside" } else { message }
}

fn import(reading: Reading) -> Import {
    let mut import = Import::new().with_outside_folder(reading.allow_outside);
    if let Some(unit) = reading.unit {
        import = import.with_unit(unit);
    }
    if let Some(up) = reading.up {
        import = import.with_up(if matches!(up, Up::Y) { UpAxis::Y } else { UpAxis::Z });
    }
    if let Some(positions) = reading.positions {
        import = import.with_positions(match positions {
            Positions::Replace => sinew_rig::Positions::Replace,
            Positions::Add => sinew_rig::Positions::Add,
        });
    }
    import
}

pub fn map(path: &Path) -> Result<Map, String> {
    let refuse = |why: &dyn std::fmt::Display| format!("{}: {why}", path.display());
    let text = files::read_text(path, MAP_BYTES).map_err(|error| refuse(&error))?;
    crate::output::warn(path, &text.warning);
    Map::from_ron(&text.content).map_err(|error| refuse(&error))
}

/// By name, then by index, then by the part of a name after the `|` that FBX exporters put in.
pub fn clip<'a>(model: &'a Model, path: &Path, key: &str) -> Result<&'a Clip, String> {
    let by_index = || model.clips.get(key.parse::<usize>().ok()?);
    let by_ending = || model.clips.iter().find(|clip| clip.name().rsplit('|').next() == Some(key));
    model.clip(key).or_else(by_index).or_else(by_ending).ok_or_else(|| {
        let names: Vec<String> =
            model.clips.iter().enumerate().map(|(i, clip)| format!("{i} `{}`", clip.name())).collect();
        format!(
            "{}: there is no clip `{key}`; it has {}",
            path.display(),
            if names.is_empty() { "none".into() } else { names.join(", ") }
        )
    })
}
