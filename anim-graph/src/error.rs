//! Why a graph was refused, or a name not found.

use std::fmt;

use crate::def::Name;

/// Why a graph could not be read or built, or a name not found in it. Its text names the cause, and the line for a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    line: Option<u32>,
    graph: Option<String>,
}

/// The sort of mistake that an [`Error`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not a graph file.
    Syntax,
    /// The file's version is not one that this build reads.
    Version,
    /// No clip, joint, parameter, state or the like has the name.
    Unknown,
    /// A name is declared twice.
    Duplicate,
    /// A node or linked graph contains itself.
    Cycle,
    /// A value is out of range, or parts do not fit together.
    Invalid,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, line: Option<u32>, message: String) -> Self {
        Self { kind, message, line, graph: None }
    }

    /// `name` is not among the `known` ones of its sort.
    pub(crate) fn unknown<'a>(what: &str, name: &Name, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let hint =
            if (1..=16).contains(&known.len()) { format!(" (there is: {})", known.join(", ")) } else { String::new() };
        Self::new(ErrorKind::Unknown, name.line, format!("unknown {what} `{name}`{hint}"))
    }

    pub(crate) fn duplicate(what: &str, name: &Name) -> Self {
        Self::new(ErrorKind::Duplicate, name.line, format!("{what} `{name}` is declared twice"))
    }

    pub(crate) fn invalid(what: &str, name: &Name, why: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, name.line, format!("{what} `{name}`: {why}"))
    }

    /// Says which linked graph the line belongs to, unless one further in has.
    pub(crate) fn within(mut self, graph: &Name) -> Self {
        self.graph.get_or_insert_with(|| graph.text.clone());
        self
    }

    /// The sort of mistake.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The line in the file, from 1.
    pub fn line(&self) -> Option<u32> {
        self.line
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(graph) = &self.graph {
            write!(f, "linked graph `{graph}`: ")?;
        }
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
