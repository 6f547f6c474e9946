//! What happened in a step.

use crate::{Graph, GraphState, MontageId};

/// The sort of an [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum EventKind {
    /// A clip passed a point event.
    Point,
    /// A clip entered a window. A [`EventKind::Close`] always follows.
    Open,
    /// A clip left a window, or was interrupted in it.
    Close,
    /// A transition led to the named state.
    Entered,
    /// The named montage reached its end.
    Finished,
    /// The named montage was stopped or replaced before its end.
    Interrupted,
}

/// Something that happened in the last update.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event<'a> {
    /// The name of the event, window, state or montage.
    pub name: &'a str,
    /// What happened.
    pub kind: EventKind,
    /// When, in seconds from the start of the step.
    pub time: f32,
    /// How much of its clip showed, 0 to 1. Footsteps under a full-body montage still come, with weight 0.
    pub weight: f32,
    /// The montage that it came from.
    pub montage: Option<MontageId>,
}

impl Graph {
    /// The events of the last update, in order of time.
    ///
    /// They come from each machine's current state, each blend space's heaviest clip, each layer that has weight and
    /// each slot's playing montage. What is only fading out is silent.
    pub fn events<'a>(&'a self, state: &'a GraphState) -> impl ExactSizeIterator<Item = Event<'a>> {
        state.ledger.events.iter().map(|event| Event {
            name: self.names.get(event.name).map_or("", String::as_str),
            kind: event.kind,
            time: event.time as f32,
            weight: event.weight,
            montage: event.montage,
        })
    }

    /// Whether a window of this name is open.
    pub fn is_open(&self, state: &GraphState, window: &str) -> bool {
        state.ledger.open.iter().any(|open| self.names.get(open.name).is_some_and(|name| name == window))
    }
}
