//! Montages as they play in a slot.

use glam::Vec3;

use super::clock::Span;
use super::ledger::{Ledger, Voice};
use crate::root::{RootMotion, wrapped};
use crate::state::{Fade, smooth};
use crate::tree::{INSTANT, Montage};
use crate::{EventKind, Graph, MontageId};

/// The most montages that can show in a slot at once.
pub(crate) const ENTRIES: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub(crate) struct SlotState {
    /// All entries from this one on are empty, and need not be brought into the cache.
    used: usize,
    /// The entry that is fading in; with none, all are fading out.
    pub target: Option<usize>,
    pub fade: Fade,
    /// The playing montage's root motion in the last pass.
    pub moved: Option<RootMotion>,
    entries: [Option<Entry>; ENTRIES],
}

/// One playing of a montage.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Entry {
    pub montage: MontageId,
    pub run: u32,
    /// Its weight when the slot's fade began.
    pub from: f32,
    pub section: usize,
    /// In the section's clip. After the last section it runs on.
    pub time: f64,
    /// A section that is to follow in place of the usual.
    pub queued: Option<u32>,
    pub rate: f64,
    /// Where it was at the start of the step, from which any time since can be found.
    pub origin: Origin,
    /// On the caller's clock, how far it has still to go in the coming or present update.
    pub driven: Option<f64>,
    /// Whether it still gives events and root motion.
    pub playing: bool,
    pub fresh: bool,
    pub warp: Option<Warp>,
    /// The metres that warping may still add.
    pub warp_left: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Origin {
    section: usize,
    time: f64,
    queued: Option<u32>,
    rate: f64,
    /// The seconds since.
    age: f64,
}

impl Origin {
    pub fn new(section: usize, time: f64) -> Self {
        Self { section, time, queued: None, rate: 0.0, age: 0.0 }
    }
}

/// An [`Entry`] as it shows at some moment.
#[derive(Clone, Copy)]
pub(crate) struct Shown {
    pub montage: MontageId,
    pub section: usize,
    pub time: f64,
    pub weight: f32,
}

/// Where the character should be when the warp window closes, in its present model space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Warp {
    pub position: Vec3,
    pub yaw: Option<f32>,
}

impl Entry {
    /// Its place on the montage's time line.
    pub fn position(&self, montage: &Montage) -> f64 {
        montage.position(self.section, self.time)
    }

    fn following(&self, montage: &Montage, forward: bool) -> Option<usize> {
        match (self.driven, forward) {
            (None, true) => self.queued.map(|next| next as usize).or(montage.sections[self.section].next),
            (None, false) => None,
            (Some(_), true) => Some(self.section + 1).filter(|&next| next < montage.sections.len()),
            (Some(_), false) => self.section.checked_sub(1),
        }
    }

    /// Plays `delta` seconds of the montage over `seconds` of the pass.
    fn walk(&mut self, graph: &Graph, delta: f64, seconds: f64, mut each: impl FnMut(&mut Self, &Span)) {
        let (montage, forward) = (&graph.montages[self.montage.index()], delta >= 0.0);
        let (mut left, mut start) = (delta.abs(), 0.0);
        loop {
            let section = &montage.sections[self.section];
            let (edge, sign) = if forward { (section.to, 1.0) } else { (section.from, -1.0) };
            let (room, next) = ((edge - self.time) * sign, self.following(montage, forward));
            // Going back, the start of a section is still within it.
            let reaches = left + INSTANT * sign >= room;
            let length = if reaches { room.max(0.0) } else { left };
            let end = if delta == 0.0 { start } else { (start + seconds * length / delta.abs()).min(seconds) };
            let [from, to] = [self.time, self.time + length * sign].map(|time| time.clamp(section.from, section.to));
            let leaving = forward && reaches && next.is_some() && edge < graph.tracks[section.track].duration - INSTANT;
            let entering = std::mem::take(&mut self.fresh);
            each(self, &Span { track: section.track, from, to, start, end, forward, entering, leaving });
            let Some(next) = next.filter(|_| reaches) else {
                self.time += left * sign;
                return;
            };
            let entered = &montage.sections[next];
            self.time = if forward { entered.from } else { entered.to };
            self.fresh = forward || entered.track != section.track;
            (self.section, self.queued) = (next, None);
            (left, start) = ((left - length).max(0.0), end);
        }
    }

    /// The entry `offset` seconds from now.
    #[inline]
    pub fn at(mut self, graph: &Graph, mut offset: f64) -> Self {
        if offset < 0.0 {
            let Origin { section, time, queued, rate, age } = self.origin;
            (self, offset) = (Self { section, time, queued, rate, ..self }, (age + offset).max(0.0));
        }
        if offset != 0.0 {
            self.walk(graph, self.rate * offset, 0.0, |_, _| ());
        }
        self
    }

    /// The seconds until it ends by itself, or `horizon` if that is sooner.
    #[inline]
    pub fn remaining(&self, montage: &Montage, horizon: f64) -> f64 {
        self.remaining_at(self.rate, montage, horizon)
    }

    /// The same, were it to play at `rate`.
    #[inline]
    fn remaining_at(&self, rate: f64, montage: &Montage, horizon: f64) -> f64 {
        let (mut section, mut time, mut queued, mut left) =
            (&montage.sections[self.section], self.time, self.queued.map(|next| next as usize), 0.0);
        while self.driven.is_none() && rate > 0.0 && left < horizon * rate {
            left += section.to - time;
            let Some(next) = queued.take().or(section.next) else {
                return if left < horizon * rate { (left / rate).min(horizon) } else { horizon };
            };
            section = &montage.sections[next];
            time = section.from;
        }
        horizon
    }

    /// The factor by which it gives way as it nears its end.
    #[inline]
    pub fn tail(&self, montage: &Montage) -> f32 {
        let blend = f64::from(montage.blend_out).max(INSTANT);
        if self.driven.is_some() || montage.sections[self.section].to - self.time >= blend {
            return 1.0;
        }
        // Measured on the montage's time line, so that a change of speed does not change the weight.
        let left = self.remaining_at(1.0, montage, blend);
        if montage.blend_out == 0.0 { (left > -INSTANT).into() } else { smooth((left.max(0.0) / blend) as f32) }
    }

    /// Its root motion over the next `seconds`.
    pub fn motion_ahead(mut self, graph: &Graph, seconds: f64) -> RootMotion {
        let mut motion = RootMotion::ZERO;
        self.walk(graph, self.rate * seconds, seconds, |entry, span| motion = motion.then(entry.travel(graph, span)));
        motion
    }

    /// The root motion of `span`, warped where that lies in the warp window.
    fn travel(&mut self, graph: &Graph, span: &Span) -> RootMotion {
        let (montage, track) = (&graph.montages[self.montage.index()], &graph.tracks[span.track]);
        let clip = &graph.clips[track.clip];
        let (mut motion, mut time) = (RootMotion::ZERO, span.from);
        if !montage.moves_root {
            return motion;
        }
        let Some(warp) = self.warp else { return clip.motion(span.from, span.to) };
        let goal = RootMotion { translation: warp.position, yaw: warp.yaw.unwrap_or(0.0) };
        for mark in track.marks.iter().filter(|mark| Some(mark.name) == montage.warp) {
            let close = mark.end.unwrap_or(mark.start);
            let (from, to) = (mark.start.max(time), close.min(span.to));
            if from >= to {
                continue;
            }
            motion = motion.then(clip.motion(time, from));
            // The correction follows the clip's own travel, so that a foot which stands still is not dragged.
            let distance = |time: f64| clip.root.as_ref().map_or(0.0, |root| root.distance(time as f32));
            let (by_time, way) = (((to - from) / (close - from)) as f32, distance(close) - distance(from));
            let share = if way > 1e-3 { (distance(to) - distance(from)) / way } else { by_time };
            let (wanted, own) = (motion.to(goal), clip.motion(from, close));
            let shift = (wanted.translation - own.translation).clamp_length_max(self.warp_left) * share;
            self.warp_left = (self.warp_left - shift.length()).max(0.0);
            let yaw = if warp.yaw.is_some() { wrapped(wanted.yaw - own.yaw) * by_time } else { 0.0 };
            motion = motion.then(clip.motion(from, to).plus(RootMotion { translation: shift, yaw }, 1.0));
            time = to;
        }
        motion = motion.then(clip.motion(time, span.to));
        let left = motion.to(goal);
        self.warp = Some(Warp { position: left.translation, yaw: warp.yaw.map(|_| left.yaw) });
        motion
    }

    pub fn voice(&self, weight: f32) -> Voice {
        Voice { run: self.run, weight, montage: Some(self.montage) }
    }
}

impl SlotState {
    /// Asks for all but the entries that are seldom used.
    #[inline]
    pub fn prefetch(&self) {
        sinew_rig::prefetch(&self.used);
        sinew_rig::prefetch(&self.entries[0]);
    }

    pub fn is_empty(&self) -> bool {
        self.used == 0
    }

    /// The montage that gives events and root motion.
    pub fn playing(&self) -> Option<&Entry> {
        self.entries[..self.used].get(self.target?)?.as_ref().filter(|entry| entry.playing)
    }

    pub fn playing_mut(&mut self) -> Option<&mut Entry> {
        self.entries[..self.used].get_mut(self.target?)?.as_mut().filter(|entry| entry.playing)
    }

    /// Each montage that shows `offset` seconds from now.
    #[inline]
    pub fn shown<'a>(&'a self, graph: &'a Graph, offset: f64) -> impl Iterator<Item = Shown> + 'a {
        self.entries[..self.used].iter().enumerate().filter_map(move |(index, entry)| {
            let entry = entry.as_ref()?;
            let weight = self.fade.weight(entry.from, self.target == Some(index), offset);
            let later: Entry;
            let entry = if offset == 0.0 || weight <= 0.0 {
                entry
            } else {
                later = entry.at(graph, offset);
                &later
            };
            let Entry { montage, section, time, .. } = *entry;
            let weight = weight * entry.tail(&graph.montages[montage.index()]);
            (weight > 0.0).then_some(Shown { montage, section, time, weight })
        })
    }

    pub fn weight(&self, graph: &Graph, offset: f64) -> f32 {
        self.shown(graph, offset).map(|shown| shown.weight).sum::<f32>().min(1.0)
    }

    /// Whether the montage that is fading in shows yet.
    pub fn shows_target(&self) -> bool {
        self.playing().is_some_and(|entry| self.fade.weight(entry.from, true, 0.0) > 0.0)
    }

    /// The place for a new entry, and the weight of what it would push out.
    pub fn vacancy(&self) -> (usize, f32) {
        let weight = |index: usize| {
            self.entries[index].map_or(-1.0, |entry| self.fade.weight(entry.from, self.target == Some(index), 0.0))
        };
        (0..ENTRIES)
            .map(|index| (index, weight(index)))
            .fold((0, 2.0), |best, next| if next.1 < best.1 { next } else { best })
    }

    /// Starts a fade of `seconds` from the present weights to `next`, or to nothing.
    pub fn fade_to(&mut self, next: Option<Entry>, seconds: f32) {
        let place = self.vacancy().0;
        for (index, entry) in self.entries[..self.used].iter_mut().enumerate() {
            if let Some(entry) = entry {
                entry.from = self.fade.weight(entry.from, self.target == Some(index), 0.0);
                entry.playing = false;
            }
        }
        (self.target, self.fade) = (next.map(|_| place), Fade::new(seconds));
        if next.is_some() {
            (self.entries[place], self.used) = (next, self.used.max(place + 1));
        }
    }

    /// Forgets what no longer shows, and sets the caller's clock going for a step of `seconds`.
    pub fn begin(&mut self, graph: &Graph, seconds: f64) {
        for (index, place) in self.entries[..self.used].iter_mut().enumerate() {
            let Some(entry) = place else { continue };
            let (is_target, montage) = (self.target == Some(index), &graph.montages[entry.montage.index()]);
            if !entry.playing && ((self.fade.is_over() && !is_target) || entry.remaining(montage, 1.0) <= INSTANT) {
                *place = None;
                continue;
            }
            if let (Some(delta), true) = (entry.driven, entry.playing) {
                entry.rate = if seconds > 0.0 { (delta / seconds).clamp(-1e6, 1e6) } else { 0.0 };
            }
            entry.origin = Origin { queued: entry.queued, rate: entry.rate, ..Origin::new(entry.section, entry.time) };
        }
        self.used = self.entries[..self.used].iter().rposition(Option::is_some).map_or(0, |last| last + 1);
    }

    /// Plays a pass of `seconds`, which is `share` of what is left of the step.
    pub fn advance(&mut self, graph: &Graph, ledger: &mut Ledger, seconds: f64, share: f64) {
        self.moved = None;
        self.fade.elapsed += seconds;
        for entry in self.entries[..self.used].iter_mut().flatten() {
            entry.origin.age += seconds;
            if !entry.playing {
                *entry = entry.at(graph, seconds);
                continue;
            }
            let delta = entry.driven.map_or(entry.rate * seconds, |left| left * share);
            let (voice, mut motion) = (entry.voice(self.fade.weight(entry.from, true, 0.0)), RootMotion::ZERO);
            if delta == 0.0 && (seconds == 0.0 || !entry.fresh) {
                ledger.hold(entry.run);
            } else {
                entry.walk(graph, delta, seconds, |entry, span| {
                    ledger.hear(voice, &graph.tracks[span.track], span);
                    motion = motion.then(entry.travel(graph, span));
                });
            }
            entry.driven = entry.driven.map(|left| left - delta);
            self.moved = Some(motion);
            let montage = &graph.montages[entry.montage.index()];
            if !entry.fresh && entry.remaining(montage, 1.0) <= INSTANT {
                entry.playing = false;
                ledger.end(entry.run, seconds);
                ledger.tell(montage.name, EventKind::Finished, seconds, voice);
            }
        }
    }
}
