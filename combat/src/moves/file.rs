//! The RON file of a move set.

use ron::extensions::Extensions;
use ron::value::RawValue;
use serde::{Deserialize, Serialize};

use super::build::{Fault, Place};
use crate::{Cancel, Error, Move, MoveSet, MoveSetBuilder, Stance};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename = "MoveSet", deny_unknown_fields)]
struct File {
    version: u32,
    #[serde(default)]
    stances: Vec<Stance>,
    moves: Vec<Move>,
    #[serde(default)]
    cancels: Vec<Cancel>,
}

/// Read first, so that a newer file is refused for its version and not for what that version added.
#[derive(Deserialize)]
#[serde(rename = "MoveSet")]
struct Header<'a> {
    #[serde(borrow)]
    version: &'a RawValue,
}

/// The text of each entry, from which its line is known.
#[derive(Deserialize)]
#[serde(rename = "MoveSet")]
struct Entries<'a> {
    #[serde(borrow, default)]
    stances: Vec<&'a RawValue>,
    #[serde(borrow)]
    moves: Vec<&'a RawValue>,
    #[serde(borrow, default)]
    cancels: Vec<&'a RawValue>,
}

impl MoveSet {
    /// Reads the text of a move set file.
    ///
    /// # Errors
    /// With the line: bad syntax, an unknown field, a newer version, and all that [`MoveSetBuilder::build`] refuses.
    pub fn from_ron(text: &str) -> Result<Self, Error> {
        let text = &text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        if text.trim().is_empty() {
            return Err(Error::File { line: Some(1), message: "the file is empty".into() });
        }
        let version = parse::<Header>(text)?.version.trim().get_ron();
        let problem = match version.parse::<u64>() {
            Ok(number) if number == u64::from(VERSION) => None,
            Ok(number) if number > u64::from(VERSION) => {
                Some(format!("is newer than this build, which reads {VERSION}"))
            }
            _ => Some(format!("is not known: write `version: {VERSION}`")),
        };
        if let Some(problem) = problem {
            let message = format!("version {version} {problem}");
            return Err(Error::File { line: Some(line_of(text, version)), message });
        }
        let File { stances, moves, cancels, .. } = parse(text)?;
        let data = MoveSetBuilder { stances, moves, cancels };
        if let Err(fault) = data.check() {
            let line = locate(text, &fault);
            return Err(fault.on_line(line));
        }
        Ok(Self::expand(data))
    }

    /// The text of a file that [`from_ron`](Self::from_ron) reads back as the same set.
    pub fn to_ron(&self) -> String {
        let MoveSetBuilder { stances, moves, cancels } = self.to_builder();
        let style = ron::ser::PrettyConfig::new().depth_limit(2).new_line("\n");
        // Strings, numbers and lists always serialise.
        options().to_string_pretty(&File { version: VERSION, stances, moves, cancels }, style).unwrap_or_default()
            + "\n"
    }
}

fn options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Error> {
    options()
        .from_str(text)
        .map_err(|error| Error::File { line: error.span.end.line.try_into().ok(), message: error.code.to_string() })
}

/// The line of the word at fault, or failing that of the entry which holds it.
fn locate(text: &str, fault: &Fault) -> Option<u32> {
    let entries: Entries = parse(text).ok()?;
    let entry = match fault.place {
        Place::Stance(index) => entries.stances.get(index),
        Place::Move(index) => entries.moves.get(index),
        Place::Cancel(index) => entries.cancels.get(index),
    };
    let (entry, word) = (entry?.trim().get_ron(), &fault.word);
    let find = |pattern: String| {
        entry.lines().find(|line| line.split("//").next().is_some_and(|code| code.contains(&pattern)))
    };
    Some(line_of(text, find(format!("\"{word}\"")).or_else(|| find(format!("{word}:"))).unwrap_or(entry)))
}

/// `part` must be a slice of `text`.
fn line_of(text: &str, part: &str) -> u32 {
    let offset = part.as_ptr().addr().saturating_sub(text.as_ptr().addr());
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count() as u32
}
