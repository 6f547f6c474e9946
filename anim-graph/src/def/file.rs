//! Reading and writing graph files.

use std::cell::RefCell;
use std::fmt;

use ron::extensions::Extensions;
use serde::Serializer;
use serde::de::{self, Deserializer, Visitor};
pub(super) use serde::{Deserialize, Serialize};

use super::{GraphDef, Name, Value};
use crate::build::version_error;
use crate::{Error, ErrorKind};

thread_local! {
    /// The addresses at which the lines of the text being read start, and at which it ends. serde gives no positions,
    /// but it lends strings out of that text, so a name's address tells its line.
    static LINES: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// In ron's own levels, of which a machine within a machine takes the most. It admits the deepest graph that builds.
const MAX_DEPTH: usize = 512;

fn options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

impl GraphDef {
    /// Reads a graph file. Any line ends and a byte-order mark are fine.
    pub fn from_ron(text: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        #[serde(rename = "GraphDef")]
        struct Header {
            version: u32,
        }

        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        if text.trim().is_empty() {
            return Err(Error::new(ErrorKind::Syntax, None, "the file is empty".into()));
        }
        // The version comes first: a newer file's unknown fields are no mistake of its author's.
        if let Ok(Header { version }) = ron::from_str(&text)
            && !(1..=Self::VERSION).contains(&version)
        {
            let line =
                text.lines().position(|line| line.split("//").next().is_some_and(|code| code.contains("version")));
            return Err(version_error(version, line.map(|index| index as u32 + 1)));
        }
        let start = text.as_ptr().addr();
        let starts = text.match_indices('\n').map(|(offset, _)| start + offset + 1);
        LINES.set([start].into_iter().chain(starts).chain([start + text.len()]).collect());
        let read = options().with_recursion_limit(MAX_DEPTH).from_str::<Self>(&text);
        LINES.take();
        read.map_err(|error| {
            Error::new(ErrorKind::Syntax, u32::try_from(error.span.end.line).ok(), error.code.to_string())
        })
    }

    /// The text of a graph file that reads back as this definition. Fields at their defaults are mostly left out.
    pub fn to_ron(&self) -> String {
        let text =
            options().without_recursion_limit().to_string_pretty(self, ron::ser::PrettyConfig::new().new_line("\n"));
        text.expect("names and numbers can always be written") + "\n"
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(super) fn one() -> Value {
    Value::Number(1.0)
}

pub(super) fn is_one(value: &Value) -> bool {
    *value == one()
}

pub(super) fn fade() -> f32 {
    super::FADE
}

pub(super) fn is_fade(seconds: &f32) -> bool {
    *seconds == fade()
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(number) => serializer.serialize_f32(*number),
            Self::Parameter(name) => name.serialize(serializer),
        }
    }
}

struct ValueVisitor(&'static str);

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Number(number as f32))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Number(number as f32))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Number(number as f32))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        let line = LINES.with_borrow(|lines| {
            let line = lines.partition_point(|&start| start <= text.as_ptr().addr());
            (1..lines.len()).contains(&line).then_some(line as u32)
        });
        Ok(Value::Parameter(Name { text: text.into(), line }))
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor("a number or a parameter's name in quotes"))
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.deserialize_str(ValueVisitor("a name in quotes"))? {
            Value::Parameter(name) => Ok(name),
            Value::Number(_) => Err(de::Error::custom("expected a name in quotes")),
        }
    }
}
