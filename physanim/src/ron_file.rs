//! Reads a versioned RON file. `sinew-ragdoll` calls this too, so its signature must stay.

use serde::Deserialize;
use serde::de::DeserializeOwned;

/// Read first and alone, so that a newer file is refused for its version and not for its first new field.
#[derive(Deserialize)]
struct Header {
    version: u32,
}

/// The file in `text`, if it is of version `known`; else what is wrong, and on which line.
pub fn read<T: DeserializeOwned>(options: &ron::Options, text: &str, known: u32) -> Result<T, (String, Option<u32>)> {
    let text = text.trim_start_matches('\u{feff}');
    let refuse = |error: ron::error::SpannedError| (error.code.to_string(), error.span.end.line.try_into().ok());
    let Header { version } = options.from_str(text).map_err(refuse)?;
    if version == known {
        return options.from_str(text).map_err(refuse);
    }
    let problem = if version > known { "newer than" } else { "not known to" };
    let line =
        (1..).zip(text.lines()).find(|(_, line)| line.split("//").next().is_some_and(|code| code.contains("version")));
    Err((format!("version {version} is {problem} this build, which reads {known}"), line.map(|(number, _)| number)))
}
