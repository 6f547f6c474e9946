//! What a move set is written in.

use std::ops::Range;

use crate::Action;

/// Stands for a fighter who is in no move, in [`Cancel`] rules.
pub(crate) const IDLE: &str = "idle";
/// Stands for every move, and for the whole of a move.
pub(crate) const ANY: &str = "any";
pub(crate) const BUILT_IN_WINDOWS: [&str; 4] = [ANY, "wind_up", "active", "recovery"];

/// What happens in a move's active phase.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum MoveKind {
    /// The weapon can hit. The weapon's weight and the stance change the move's speed and cost.
    #[default]
    Strike,
    /// Something is shot or thrown as the phase starts: see [`Event::Released`](crate::Event::Released).
    Release,
    /// The fighter cannot be hurt.
    Dodge,
    /// Nothing.
    Plain,
}

/// One move: a wind-up, an active phase and a recovery. Its times are in seconds on the move's own clock.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct Move {
    pub(crate) name: String,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) kind: MoveKind,
    pub(crate) action: Action,
    pub(crate) wind_up: f32,
    pub(crate) active: f32,
    pub(crate) recovery: f32,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) tags: Vec<String>,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) windows: Vec<Window>,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) stamina: f32,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) priority: u8,
    #[cfg_attr(feature = "serde", serde(default = "any"))]
    pub(crate) lock: String,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) mobility: f32,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) stance: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub(crate) struct Window {
    pub name: String,
    pub from: f32,
    pub to: f32,
}

fn any() -> String {
    ANY.into()
}

impl Move {
    /// A move that `action` starts, with the lengths of its wind-up, active phase and recovery.
    /// It is free, has priority 0, and locks movement throughout.
    pub fn new(name: impl Into<String>, kind: MoveKind, action: Action, [wind_up, active, recovery]: [f32; 3]) -> Self {
        Self {
            name: name.into(),
            kind,
            action,
            wind_up,
            active,
            recovery,
            tags: Vec::new(),
            windows: Vec::new(),
            stamina: 0.0,
            priority: 0,
            lock: any(),
            mobility: 0.0,
            stance: None,
        }
    }

    /// A [`MoveKind::Strike`].
    pub fn strike(name: impl Into<String>, action: Action, phases: [f32; 3]) -> Self {
        Self::new(name, MoveKind::Strike, action, phases)
    }

    /// Adds tags, by which [`Cancel`] rules pick moves.
    #[must_use]
    pub fn with_tags<T: Into<String>>(mut self, tags: impl IntoIterator<Item = T>) -> Self {
        self.tags.extend(tags.into_iter().map(Into::into));
        self
    }

    /// Names a part of the move. Every move has `wind_up`, `active`, `recovery` and `any` already.
    #[must_use]
    pub fn with_window(mut self, name: impl Into<String>, seconds: Range<f32>) -> Self {
        self.windows.push(Window { name: name.into(), from: seconds.start, to: seconds.end });
        self
    }

    /// Sets the stamina that it takes to start.
    #[must_use]
    pub fn with_stamina(mut self, stamina: f32) -> Self {
        self.stamina = stamina;
        self
    }

    /// Sets its priority. The higher one wins a clash, and until its recovery is not interrupted by a lower one.
    #[must_use]
    pub fn with_priority(mut self, priority: u8) -> Self {
        self.priority = priority;
        self
    }

    /// Locks movement during the named window only, leaving `mobility` of the walking speed, from 0 to 1.
    #[must_use]
    pub fn with_lock(mut self, window: impl Into<String>, mobility: f32) -> Self {
        (self.lock, self.mobility) = (window.into(), mobility);
        self
    }

    /// Allows it only in the named stance.
    #[must_use]
    pub fn with_stance(mut self, stance: impl Into<String>) -> Self {
        self.stance = Some(stance.into());
        self
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What its active phase does.
    pub fn kind(&self) -> MoveKind {
        self.kind
    }

    /// The action that starts it.
    pub fn action(&self) -> Action {
        self.action
    }

    /// Its priority.
    pub fn priority(&self) -> u8 {
        self.priority
    }

    /// Its cost in stamina, before weapon and stance.
    pub fn stamina(&self) -> f32 {
        self.stamina
    }

    /// Its whole length.
    pub fn duration(&self) -> f32 {
        self.wind_up + self.active + self.recovery
    }

    /// Its active phase.
    pub fn active(&self) -> Range<f32> {
        self.wind_up..self.wind_up + self.active
    }

    /// The window of that name, built in or its own.
    pub fn window(&self, name: &str) -> Option<Range<f32>> {
        match name {
            ANY => Some(0.0..self.duration()),
            "wind_up" => Some(0.0..self.wind_up),
            "active" => Some(self.active()),
            "recovery" => Some(self.active().end..self.duration()),
            _ => self.windows.iter().find(|window| window.name == name).map(|window| window.from..window.to),
        }
    }

    /// Whether it has this tag.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own == tag)
    }

    pub(crate) fn answers_to(&self, word: &str) -> bool {
        word == ANY || self.name == word || self.has_tag(word)
    }
}

/// A rule that lets some moves lead into others. Where two rules answer the same press, the earlier one wins.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct Cancel {
    pub(crate) from: String,
    #[cfg_attr(feature = "serde", serde(default = "any"))]
    pub(crate) during: String,
    pub(crate) to: String,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) on: Option<Action>,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) stamina: f32,
}

impl Cancel {
    /// From each move that `from` names into each that `to` names, at any time, on the action of the second.
    ///
    /// Each is a move's name, a tag, `any` for every move, or `idle` for none. A rule into `idle` needs
    /// [`with_action`](Self::with_action).
    pub fn new(from: impl Into<String>, to: impl Into<String>) -> Self {
        Self { from: from.into(), during: any(), to: to.into(), on: None, stamina: 0.0 }
    }

    /// Applies only during the named window. Moves that lack it are left out.
    #[must_use]
    pub fn with_window(mut self, window: impl Into<String>) -> Self {
        self.during = window.into();
        self
    }

    /// Fires on this action instead.
    #[must_use]
    pub fn with_action(mut self, action: Action) -> Self {
        self.on = Some(action);
        self
    }

    /// Costs this much stamina on top of the next move's own.
    #[must_use]
    pub fn with_stamina(mut self, stamina: f32) -> Self {
        self.stamina = stamina;
        self
    }
}

/// A way of holding the weapon, which scales the speed and the cost of strikes.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct Stance {
    pub(crate) name: String,
    #[cfg_attr(feature = "serde", serde(default = "one"))]
    pub(crate) speed: f32,
    #[cfg_attr(feature = "serde", serde(default = "one"))]
    pub(crate) stamina: f32,
}

#[cfg(feature = "serde")]
fn one() -> f32 {
    1.0
}

impl Stance {
    /// A stance with its factors on speed (0.01 to 100) and on stamina cost.
    pub fn new(name: impl Into<String>, speed: f32, stamina: f32) -> Self {
        Self { name: name.into(), speed, stamina }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }
}
