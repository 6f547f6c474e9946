//! Checks a move set's data.

use std::collections::BTreeSet;

use super::data::{ANY, BUILT_IN_WINDOWS, IDLE};
use crate::error::{FACTOR, FRACTION, ZERO_OR_MORE, check_fields};
use crate::{Action, Cancel, Error, Move, MoveKind, MoveSet, Stance};

/// A window may pass the end of its move by this much, in seconds, since the end is a rounded sum.
const ROUNDING: f32 = 1e-5;

/// The moves, rules and stances of a [`MoveSet`], not yet checked.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MoveSetBuilder {
    pub(crate) stances: Vec<Stance>,
    pub(crate) moves: Vec<Move>,
    pub(crate) cancels: Vec<Cancel>,
}

impl MoveSetBuilder {
    /// Adds moves. A move's [`MoveId`](crate::MoveId) is its place in the order of adding.
    #[must_use]
    pub fn moves(mut self, moves: impl IntoIterator<Item = Move>) -> Self {
        self.moves.extend(moves);
        self
    }

    /// Adds rules. A move can only be started through one, so begin with `Cancel::new("idle", …)`.
    #[must_use]
    pub fn cancels(mut self, cancels: impl IntoIterator<Item = Cancel>) -> Self {
        self.cancels.extend(cancels);
        self
    }

    /// Adds stances. Fighters start in the first.
    #[must_use]
    pub fn stances(mut self, stances: impl IntoIterator<Item = Stance>) -> Self {
        self.stances.extend(stances);
        self
    }

    /// Checks everything and expands the rules.
    ///
    /// # Errors
    /// On the first unknown or repeated name, window outside its move, or number out of range.
    pub fn build(self) -> Result<MoveSet, Error> {
        self.check().map_err(|fault| fault.on_line(None))?;
        Ok(MoveSet::expand(self))
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        let mut names = BTreeSet::new();
        for (index, stance) in self.stances.iter().enumerate() {
            let fault = |flaw: Flaw| flaw.at(Place::Stance(index), format!("stance `{}`", stance.name));
            check_stance(stance, names.insert(&stance.name)).map_err(fault)?;
        }
        names.clear();
        for (index, own) in self.moves.iter().enumerate() {
            let fault = |flaw: Flaw| flaw.at(Place::Move(index), format!("move `{}`", own.name));
            self.check_move(own, names.insert(&own.name)).map_err(fault)?;
        }
        for (index, cancel) in self.cancels.iter().enumerate() {
            let what = || format!("cancel from `{}` to `{}`", cancel.from, cancel.to);
            self.check_cancel(cancel).map_err(|flaw| flaw.at(Place::Cancel(index), what()))?;
        }
        Ok(())
    }

    fn check_move(&self, own: &Move, is_new: bool) -> Result<(), Flaw> {
        require(is_new, &own.name, || "the name is used twice".into())?;
        for word in own.tags.iter().chain([&own.name]) {
            require(!["", IDLE, ANY].contains(&word.as_str()), word, || format!("`{word}` cannot be a name or a tag"))?;
        }
        for tag in &own.tags {
            let taken = self.moves.iter().any(|other| other.name == *tag && !other.has_tag(tag));
            require(!taken, tag, || format!("tag `{tag}` is also the name of another move"))?;
        }
        check_fields!(own, 0.0..=600.0, wind_up, active, recovery);
        check_fields!(own, ZERO_OR_MORE, stamina);
        check_fields!(own, FRACTION, mobility);
        require(own.duration() > 0.0, "wind_up", || "its three phases have no length".into())?;
        let idle_active = matches!(own.kind, MoveKind::Strike | MoveKind::Dodge) && own.active().is_empty();
        require(!idle_active, "active", || format!("a {:?} needs an `active` time above 0", own.kind))?;
        for (index, window) in own.windows.iter().enumerate() {
            let (name, from, to, end) = (&window.name, window.from, window.to, own.duration());
            let taken =
                BUILT_IN_WINDOWS.contains(&name.as_str()) || own.windows[..index].iter().any(|w| w.name == *name);
            require(!taken, name, || format!("it has a window `{name}` already"))?;
            require(from < to, name, || format!("window `{name}` must start ({from} s) before it ends ({to} s)"))?;
            require(from >= 0.0 && to <= end + ROUNDING, name, || {
                format!("window `{name}` ({from} to {to} s) is outside the move (0 to {end:.3} s)")
            })?;
        }
        require(own.window(&own.lock).is_some(), &own.lock, || format!("`lock` names unknown window `{}`", own.lock))?;
        own.stance.iter().try_for_each(|name| {
            require(self.stances.iter().any(|stance| stance.name == *name), name, || format!("unknown stance `{name}`"))
        })
    }

    fn check_cancel(&self, cancel: &Cancel) -> Result<(), Flaw> {
        let Cancel { from, during, to, on, .. } = cancel;
        for word in [from, to] {
            let known = word == IDLE || self.moves.iter().any(|own| own.answers_to(word));
            require(known, word, || format!("no move or tag is called `{word}`"))?;
        }
        check_fields!(cancel, ZERO_OR_MORE, stamina);
        require(from != IDLE || to != IDLE, to, || "it leads nowhere".into())?;
        require(to != IDLE || on.is_some(), to, || {
            format!("a cancel into `idle` needs an action, such as `on: {:?}`", Action::Feint)
        })?;
        let has_window = |own: &Move| own.answers_to(from) && own.window(during).is_some();
        let found = if from == IDLE { during == ANY } else { self.moves.iter().any(has_window) };
        require(found, during, || format!("`{from}` has no window `{during}`"))
    }
}

fn check_stance(stance: &Stance, is_new: bool) -> Result<(), Flaw> {
    require(is_new, &stance.name, || "the name is used twice".into())?;
    check_fields!(stance, 0.01..=100.0, speed);
    check_fields!(stance, FACTOR, stamina);
    Ok(())
}

fn require(holds: bool, word: &str, problem: impl FnOnce() -> String) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(Flaw { word: word.into(), problem: problem() }) }
}

/// What is wrong with one entry, and the name or field at fault.
struct Flaw {
    word: String,
    problem: String,
}

impl Flaw {
    fn at(self, place: Place, what: String) -> Fault {
        Fault { place, word: self.word, message: format!("{what}: {}", self.problem) }
    }
}

impl From<Error> for Flaw {
    fn from(error: Error) -> Self {
        let problem = error.to_string();
        Self { word: if let Error::Invalid { what, .. } = error { what } else { String::new() }, problem }
    }
}

/// A flaw and the entry that it is in, from which a file's reader finds the line.
pub(crate) struct Fault {
    #[cfg_attr(not(feature = "ron"), expect(dead_code))]
    pub place: Place,
    pub word: String,
    message: String,
}

impl Fault {
    pub fn on_line(self, line: Option<u32>) -> Error {
        Error::MoveSet { name: self.word, message: self.message, line }
    }
}

#[cfg_attr(not(feature = "ron"), expect(dead_code))]
pub(crate) enum Place {
    Stance(usize),
    Move(usize),
    Cancel(usize),
}
