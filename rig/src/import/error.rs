//! Why a file could not be read.

use std::fmt;
use std::path::{Path, PathBuf};

/// Why a file could not be read. It prints as the file, the place in it and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportError {
    path: Option<PathBuf>,
    message: String,
    line: Option<u32>,
}

impl ImportError {
    pub(super) fn new(path: Option<&Path>, fault: Fault) -> Self {
        Self { path: path.map(Path::to_owned), message: fault.why, line: fault.line }
    }

    /// The file, unless it was read from memory.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The line, from 1, where the text of a BVH, glTF or ASCII FBX file could not be parsed. For FBX it is approximate.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    /// The place and the cause, without the file.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{}: {}", path.display(), self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for ImportError {}

/// A cause, which gathers its places on the way out.
#[derive(Debug)]
pub(super) struct Fault {
    pub why: String,
    line: Option<u32>,
}

impl Fault {
    pub fn new(why: String) -> Self {
        Self { why, line: None }
    }

    pub fn within(self, place: impl fmt::Display) -> Self {
        Self { why: format!("{place}: {}", self.why), ..self }
    }

    /// Adds a warning that may explain it.
    pub fn noting(self, warning: Option<&String>) -> Self {
        match warning {
            Some(warning) => Self { why: format!("{}; {warning}", self.why), ..self },
            None => self,
        }
    }

    /// Records the line that the message names.
    pub fn on_line(self, line: usize) -> Self {
        Self { line: line.try_into().ok(), ..self }
    }
}

impl From<crate::Error> for Fault {
    fn from(error: crate::Error) -> Self {
        Self::new(error.to_string())
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::new(error.to_string())
    }
}

macro_rules! fault {
    ($($format:tt)*) => { $crate::import::error::Fault::new(format!($($format)*)) };
}
pub(super) use fault;
