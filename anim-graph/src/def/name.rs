//! Names that remember where they were written, and values that may be parameters.

use std::fmt;

/// The name of a clip, joint, parameter, state or the like. One that was read from a file knows its line.
///
/// A joint may also be named by its humanoid role (`spine`, `leftUpperArm`), which goes before a joint of that name.
#[derive(Clone, Debug, Default)]
pub struct Name {
    pub(crate) text: String,
    pub(crate) line: Option<u32>,
}

impl Name {
    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Name {}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self { text, line: None }
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// A speed or weight: a number, or the name of the parameter that gives it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A constant.
    Number(f32),
    /// A parameter.
    Parameter(Name),
}

impl From<f32> for Value {
    fn from(number: f32) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Value {
    fn from(parameter: &str) -> Self {
        Self::Parameter(parameter.into())
    }
}
