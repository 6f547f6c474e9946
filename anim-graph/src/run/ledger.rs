//! Turns the stretches of clips that were played into events, and sees that every window that opened closes.

use super::clock::Span;
use crate::state::Roomy;
use crate::tree::{Edge, INSTANT, Track};
use crate::{EventKind, Graph, MontageId};

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Record {
    pub name: usize,
    pub kind: EventKind,
    pub time: f64,
    pub weight: f32,
    pub montage: Option<MontageId>,
    /// Orders events of one instant: the pass, then interruptions before all else, then the order of arrival.
    order: (u32, bool, u32),
}

/// One playing of a node or montage, as a source of events.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Voice {
    pub run: u32,
    pub weight: f32,
    pub montage: Option<MontageId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Listening {
    run: u32,
    track: usize,
    forward: bool,
    /// Whether it has played in this pass.
    heard: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Window {
    pub name: usize,
    voice: Voice,
    track: usize,
    mark: usize,
}

#[derive(Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Ledger {
    pub events: Roomy<Record>,
    pub open: Roomy<Window>,
    /// What happened between updates, to be told at the start of the next.
    pending: Roomy<Record>,
    listening: Roomy<Listening>,
    runs: u32,
    /// The pass over the graph within this update, and the time at which it started.
    pass: u32,
    start: f64,
}

impl Clone for Ledger {
    fn clone(&self) -> Self {
        let (events, open, pending) = (self.events.clone(), self.open.clone(), self.pending.clone());
        Self { events, open, pending, listening: self.listening.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.events.clone_from(&source.events);
        self.open.clone_from(&source.open);
        self.pending.clone_from(&source.pending);
        self.listening.clone_from(&source.listening);
        (self.runs, self.pass, self.start) = (source.runs, source.pass, source.start);
    }
}

impl Ledger {
    pub fn new(graph: &Graph) -> Self {
        let most = graph.tracks.iter().map(|track| track.edges.len()).max().unwrap_or(0);
        Self {
            events: Roomy(Vec::with_capacity(12 + 2 * most)),
            open: Roomy(Vec::with_capacity(4 + most)),
            pending: Roomy(Vec::with_capacity(2 * graph.slots.len())),
            listening: Roomy(Vec::with_capacity(graph.players + 2 * graph.slots.len() + 2)),
            runs: 0,
            pass: 0,
            start: 0.0,
        }
    }

    #[inline]
    pub fn prefetch(&self) {
        sinew_rig::prefetch(&self.listening[..]);
        sinew_rig::prefetch(&self.open[..]);
    }

    pub fn new_run(&mut self) -> u32 {
        self.runs = self.runs.wrapping_add(1);
        self.runs
    }

    pub fn begin(&mut self) {
        (self.pass, self.start) = (0, 0.0);
        self.events.clear();
        self.events.append(&mut self.pending);
    }

    /// Records an event `time` seconds into the pass.
    pub fn tell(&mut self, name: usize, kind: EventKind, time: f64, voice: Voice) {
        let order = (self.pass, true, self.events.len() as u32);
        self.events.push(Record {
            name,
            kind,
            time: self.start + time,
            weight: voice.weight,
            montage: voice.montage,
            order,
        });
    }

    /// Records an event for the start of the next update.
    pub fn tell_later(&mut self, name: usize, kind: EventKind, voice: Voice) {
        let order = (0, true, self.pending.len() as u32);
        self.pending.push(Record { name, kind, time: 0.0, weight: voice.weight, montage: voice.montage, order });
    }

    /// Keeps a voice's windows open through a pass in which it does not move.
    pub fn hold(&mut self, run: u32) {
        self.listening.iter_mut().filter(|entry| entry.run == run).for_each(|entry| entry.heard = true);
    }

    /// Records the events that `voice` passes on `span`.
    pub fn hear(&mut self, voice: Voice, track: &Track, span: &Span) {
        let now = Listening { run: voice.run, track: span.track, forward: span.forward, heard: true };
        let unbroken = match self.listening.iter_mut().find(|entry| entry.run == voice.run) {
            Some(entry) => Listening { heard: true, ..std::mem::replace(entry, now) } == now,
            None => {
                self.listening.push(now);
                false
            }
        };
        if span.entering || !unbroken {
            self.arrive(voice, track, span);
        }
        let sign = if span.forward { 1.0 } else { -1.0 };
        let (from, to) = (span.from * sign + if span.entering { -INSTANT } else { INSTANT }, span.to * sign);
        let pass = |edge: &Edge| {
            let at = edge.time * sign;
            if at <= from || at > to + INSTANT {
                return;
            }
            let mark = &track.marks[edge.mark];
            let closes = mark.end.is_some() && edge.is_end == span.forward;
            let time = span.time_of(edge.time);
            if closes {
                self.close(time, true, |window| window.voice.run == voice.run && window.mark == edge.mark);
            } else if span.leaving && at >= to - INSTANT {
                // It belongs to the section that starts here.
            } else if mark.end.is_some() {
                self.open(voice, track, span.track, edge.mark, time);
            } else {
                self.tell(mark.name, EventKind::Point, time, voice);
            }
        };
        if span.forward { track.edges.iter().for_each(pass) } else { track.edges.iter().rev().for_each(pass) }
    }

    /// Makes the voice's open windows those that it finds itself in at the start of `span`.
    fn arrive(&mut self, voice: Voice, track: &Track, span: &Span) {
        let inside = |mark: usize| {
            let mark = &track.marks[mark];
            let at = span.from + if span.forward { INSTANT } else { -INSTANT };
            mark.end.is_some_and(|end| mark.start <= at && at < end)
        };
        self.close(span.start, true, |w| w.voice.run == voice.run && !(w.track == span.track && inside(w.mark)));
        for mark in (0..track.marks.len()).filter(|&mark| inside(mark)) {
            self.open(voice, track, span.track, mark, span.start);
        }
    }

    fn open(&mut self, voice: Voice, track: &Track, index: usize, mark: usize, time: f64) {
        if !self.open.iter().any(|window| window.voice.run == voice.run && window.mark == mark) {
            let name = track.marks[mark].name;
            self.open.push(Window { name, voice, track: index, mark });
            self.tell(name, EventKind::Open, time, voice);
        }
    }

    /// Closes the windows of a voice that ends `time` seconds into the pass.
    pub fn end(&mut self, run: u32, time: f64) {
        self.close(time, true, |window| window.voice.run == run);
    }

    fn close(&mut self, time: f64, in_turn: bool, which: impl Fn(&Window) -> bool) {
        while let Some(index) = self.open.iter().position(&which) {
            let window = self.open.remove(index);
            self.tell(window.name, EventKind::Close, time, window.voice);
            if let Some(record) = self.events.last_mut() {
                record.order.1 = in_turn;
            }
        }
    }

    /// Ends a pass of `seconds`. The voices that were not heard in it were cut off at its start.
    pub fn end_pass(&mut self, seconds: f64) {
        while let Some(index) = self.listening.iter().position(|entry| !entry.heard) {
            let run = self.listening.remove(index).run;
            self.close(0.0, false, |window| window.voice.run == run);
        }
        self.listening.iter_mut().for_each(|entry| entry.heard = false);
        self.pass += 1;
        self.start += seconds;
    }

    /// Puts the update's events in order.
    pub fn finish(&mut self) {
        self.events.sort_unstable_by(|a, b| a.time.total_cmp(&b.time).then(a.order.cmp(&b.order)));
        for instant in self.events.chunk_by_mut(|a, b| b.time - a.time <= 4.0 * INSTANT) {
            let time = instant[0].time;
            instant.sort_unstable_by_key(|event| event.order);
            instant.iter_mut().for_each(|event| event.time = time);
        }
    }
}
