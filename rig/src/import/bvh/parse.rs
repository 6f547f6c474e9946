//! The text of a BVH file, as numbers in the file's own units and axes.

use crate::Skeleton;
use crate::import::error::{Fault, fault};
use crate::import::limits;
use glam::Vec3;

#[derive(Clone, Copy)]
pub enum Channel {
    /// Along an axis.
    Position(usize),
    /// About an axis, in degrees.
    Rotation(usize),
    Scale(usize),
}

#[derive(Default)]
pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    pub offset: Vec3,
    pub end: Option<Vec3>,
    /// Each with its column in a row.
    pub channels: Vec<(Channel, usize)>,
}

#[derive(Default)]
pub struct File {
    pub joints: Vec<Joint>,
    /// Seconds.
    pub frame_time: f64,
    pub frames: usize,
    columns: usize,
    values: Vec<f32>,
    pub warnings: Vec<String>,
}

impl File {
    pub fn row(&self, frame: usize) -> &[f32] {
        &self.values[frame * self.columns..][..self.columns]
    }
}

pub fn parse(text: &str) -> Result<File, Fault> {
    let mut words = Words { rest: text.trim_end_matches(['\0', '\x1a']), line: 1 };
    let mut file = File::default();
    let parsed = hierarchy(&mut words, &mut file).and_then(|()| motion(&mut words, &mut file));
    parsed.map(|()| file).map_err(|fault| fault.within(format_args!("line {}", words.line)).on_line(words.line))
}

struct Words<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Words<'a> {
    fn skip_space(&mut self) {
        let (space, rest) = self.rest.split_at(self.rest.len() - self.rest.trim_start().len());
        if space != " " {
            self.line += space.matches(['\n', '\r']).count() - space.matches("\r\n").count();
        }
        self.rest = rest;
    }

    /// The text up to a character that `ends` it; empty at the end of the file.
    fn until(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// A brace or a colon is a word by itself.
    fn word(&mut self) -> &'a str {
        self.skip_space();
        let mark = |c: char| matches!(c, '{' | '}' | ':');
        match self.rest.split_at_checked(1).filter(|(first, _)| first.starts_with(mark)) {
            Some((first, rest)) => {
                self.rest = rest;
                first
            }
            None => self.until(|c| c.is_whitespace() || mark(c)),
        }
    }

    fn expect(&mut self, wanted: &str) -> Result<(), Fault> {
        let word = self.word();
        if word.eq_ignore_ascii_case(wanted) { Ok(()) } else { Err(unexpected(&format!("`{wanted}`"), word)) }
    }

    /// The word after a label such as `Frames:`.
    fn value(&mut self, label: &[&str]) -> Result<&'a str, Fault> {
        label.iter().try_for_each(|word| self.expect(word))?;
        Ok(Some(self.word()).filter(|&word| word != ":").unwrap_or_else(|| self.word()))
    }

    fn vector(&mut self) -> Result<Vec3, Fault> {
        Ok(Vec3::new(number(self.word())? as f32, number(self.word())? as f32, number(self.word())? as f32))
    }
}

fn unexpected(wanted: &str, word: &str) -> Fault {
    match word.chars().take(40).collect::<String>() {
        word if word.is_empty() => fault!("the file ends where {wanted} should be"),
        word => fault!("expected {wanted}, found `{}`", word.escape_debug()),
    }
}

/// Numbers are parted by spaces, so a comma within one can only be a decimal comma.
fn number(word: &str) -> Result<f64, Fault> {
    let value = word.parse().or_else(|_| word.replacen(',', ".", 1).parse());
    value.ok().filter(|value: &f64| value.abs() <= 1e9).ok_or_else(|| unexpected("a number within ±1e9", word))
}

/// Columns of a fixed width leave no space before a wide negative number: `0-3` is two numbers, and `1e-3` one.
fn numbers_in(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let next = word.as_bytes().windows(2).position(|pair| pair[1] == b'-' && matches!(pair[0], b'0'..=b'9' | b'.'));
        let number: &str;
        (number, word) = word.split_at(next.map_or(word.len(), |before| before + 1));
        Some(number).filter(|number| !number.is_empty())
    })
}

fn hierarchy(words: &mut Words, file: &mut File) -> Result<(), Fault> {
    // A title or a comment may stand above it.
    while !matches!(&*words.word().to_ascii_uppercase(), "HIERARCHY" | "") {
        words.until(|c| c == '\n' || c == '\r');
    }
    let mut open: Vec<usize> = Vec::new();
    loop {
        let word = words.word();
        match (&*word.to_ascii_uppercase(), open.last().copied()) {
            ("ROOT", parent @ None) | ("JOINT", parent @ Some(_)) => {
                limits::check("joints", file.joints.len() + 1, Skeleton::MAX_JOINTS)?;
                limits::check("levels of joints", open.len() + 1, limits::DEPTH)?;
                let name =
                    words.until(|c| matches!(c, '\n' | '\r' | '{')).split_whitespace().collect::<Vec<_>>().join(" ");
                let name = if name.is_empty() { format!("#{}", file.joints.len()) } else { name };
                words.expect("{")?;
                open.push(file.joints.len());
                file.joints.push(Joint { name, parent, ..Joint::default() });
            }
            ("OFFSET", Some(joint)) => file.joints[joint].offset = words.vector()?,
            ("CHANNELS", Some(joint)) if file.joints[joint].channels.is_empty() => {
                let word = words.word();
                let count = word.parse().ok().filter(|&count: &usize| count <= 9);
                for _ in 0..count.ok_or_else(|| unexpected("a number of channels from 0 to 9", word))? {
                    file.joints[joint].channels.push((channel(words.word())?, file.columns));
                    file.columns += 1;
                }
            }
            ("END" | "ENDSITE", Some(joint)) => {
                words.until(|c| matches!(c, '\n' | '\r' | '{'));
                words.expect("{").and_then(|()| words.expect("OFFSET"))?;
                file.joints[joint].end = Some(words.vector()?);
                words.expect("}")?;
            }
            ("}", Some(_)) => _ = open.pop(),
            ("MOTION", None) if !file.joints.is_empty() => return Ok(()),
            (_, None) => return Err(unexpected(if file.joints.is_empty() { "`ROOT`" } else { "`MOTION`" }, word)),
            (_, Some(joint)) => {
                return Err(unexpected(&format!("a part of joint `{}` or its `}}`", file.joints[joint].name), word));
            }
        }
    }
}

fn channel(word: &str) -> Result<Channel, Fault> {
    let lower = word.to_ascii_lowercase();
    let parts = ["x", "y", "z"].iter().enumerate().find_map(|(axis, letter)| Some((axis, lower.strip_prefix(letter)?)));
    match parts {
        Some((axis, "position")) => Ok(Channel::Position(axis)),
        Some((axis, "rotation")) => Ok(Channel::Rotation(axis)),
        Some((axis, "scale")) => Ok(Channel::Scale(axis)),
        _ => Err(unexpected("a channel such as `Xrotation`", word)),
    }
}

fn motion(words: &mut Words, file: &mut File) -> Result<(), Fault> {
    let word = words.value(&["Frames"])?;
    let stated: u64 = word.parse().map_err(|_| unexpected("a number of frames", word))?;
    file.frame_time = number(words.value(&["Frame", "Time"])?)?;
    let (line, mut rows) = (words.line, 0);
    loop {
        words.skip_space();
        let row = words.until(|c| c == '\n' || c == '\r');
        if row.is_empty() {
            break;
        }
        for word in row.split_whitespace().flat_map(numbers_in) {
            file.values.push(number(word)? as f32);
        }
        let found = file.values.len() - rows * file.columns;
        if found != file.columns {
            return Err(fault!("frame {rows} has {found} numbers, and the joints have {} channels", file.columns));
        }
        rows += 1;
    }
    file.frames = rows;
    if rows == 0 && stated > 0 && file.columns > 0 {
        return Err(fault!("the file ends before the first of its {stated} frames"));
    }
    if file.frames > 1 && !(1e-5..=1e3).contains(&file.frame_time) {
        words.line = line;
        return Err(fault!("a frame time of {} s is not between 0.00001 and 1,000", file.frame_time));
    }
    if rows as u64 != stated {
        file.warnings.push(format!("its header says {stated} frames but {rows} rows follow; all were read"));
    }
    Ok(())
}
