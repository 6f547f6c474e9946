//! Where clips and blend spaces are at a given time, and which stretches they play on the way. Nothing here changes state.

use crate::state::Player;
use crate::tree::{ClipNode, INSTANT, MAX_LAPS, Sample, Space, Track};

/// An unbroken stretch of one clip, played at a steady speed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub track: usize,
    /// In the clip's seconds.
    pub from: f64,
    pub to: f64,
    /// In seconds from the start of the pass.
    pub start: f64,
    pub end: f64,
    pub forward: bool,
    /// Whether play jumped to `from`, so that events right there are due.
    pub entering: bool,
    /// Whether `to` is the end of a section that the clip outlasts, so that events right there are not.
    pub leaving: bool,
}

impl Span {
    /// When, in the pass, the clip is at `time`.
    pub fn time_of(&self, time: f64) -> f64 {
        let share = if self.to == self.from { 0.0 } else { (time - self.from) / (self.to - self.from) };
        self.start + (self.end - self.start) * share.clamp(0.0, 1.0)
    }

    /// Cuts a span that may run past the ends of a loop of `duration` into spans that do not.
    fn lap(mut self, duration: f64, each: &mut impl FnMut(&Span)) {
        if duration <= 0.0 {
            return each(&Self { from: 0.0, to: 0.0, ..self });
        }
        // Play that has reached an end of the loop is already at the other.
        let (edge, lap, nudge) = if self.forward { (duration, duration, INSTANT) } else { (0.0, -duration, -INSTANT) };
        let laps = ((self.from + nudge) / duration).floor() * duration;
        (self.from, self.to) = (self.from - laps, self.to - laps);
        while (self.to + nudge - edge) * lap >= 0.0 {
            let time = self.time_of(edge);
            each(&Self { to: edge, end: time, ..self });
            self = Self { from: edge - lap, to: self.to - lap, start: time, entering: true, ..self };
        }
        each(&self);
    }
}

fn wrap(time: f64, duration: f64) -> f64 {
    if (0.0..duration).contains(&time) {
        time
    } else if duration > 0.0 {
        time.rem_euclid(duration)
    } else {
        0.0
    }
}

impl Player {
    fn span(&self, track: usize, from: f64, rate: f64, seconds: f64) -> Span {
        let (to, forward) = (from + rate * seconds, rate >= 0.0);
        Span { track, from, to, start: 0.0, end: seconds, forward, entering: self.fresh, leaving: false }
    }
}

impl ClipNode {
    /// The clip's time, `offset` seconds from now.
    pub fn time(&self, player: &Player, track: &Track, offset: f64) -> f64 {
        let time = player.at + player.rate * offset;
        if self.looping { wrap(time, track.duration) } else { time.clamp(0.0, track.duration) }
    }

    /// What it plays in the next `seconds`.
    pub fn spans(&self, player: &Player, track: &Track, seconds: f64, mut each: impl FnMut(&Span)) {
        let span = player.span(self.track, player.at, player.rate, seconds);
        if self.looping {
            return span.lap(track.duration, &mut each);
        }
        let [from, to] = [span.from, span.to].map(|time| time.clamp(0.0, track.duration));
        each(&Span { from, to, end: span.time_of(to), ..span });
    }
}

impl Sample {
    /// The clip's time at `phase`, counting on through its laps.
    fn time(&self, phase: f64) -> f64 {
        let (count, beat) = (self.markers.len() - 1, phase.floor());
        let (lap, index) = ((beat as i64).div_euclid(count as i64), (beat as i64).rem_euclid(count as i64) as usize);
        let (from, to) = (self.markers[index], self.markers[index + 1]);
        lap as f64 * self.lap() + from + (to - from) * (phase - beat)
    }

    fn lap(&self) -> f64 {
        self.markers[self.markers.len() - 1] - self.markers[0]
    }

    /// The seconds from marker `beat` to the next.
    fn beat(&self, beat: f64) -> f64 {
        let index = (beat as i64).rem_euclid(self.markers.len() as i64 - 1) as usize;
        self.markers[index + 1] - self.markers[index]
    }

    /// The mean seconds between markers; zero if it has none.
    pub fn mean_beat(&self) -> f64 {
        if self.markers.is_empty() { 0.0 } else { self.lap() / (self.markers.len() - 1) as f64 }
    }
}

/// A blend space with its clock and weights.
#[derive(Clone, Copy)]
pub(crate) struct Synced<'a> {
    pub space: &'a Space,
    pub player: &'a Player,
    pub weights: &'a [[f32; 2]],
    pub tracks: &'a [Track],
}

impl Synced<'_> {
    /// The weighted mean of `seconds` over the samples that are in step; `None` if they have no weight.
    pub fn mean(&self, seconds: impl Fn(&Sample) -> f64) -> Option<f64> {
        let (mut sum, mut total) = (0.0, 0.0);
        for (sample, weight) in self.space.samples.iter().zip(self.weights) {
            if weight[1] > 0.0 && !sample.markers.is_empty() {
                sum += seconds(sample) * f64::from(weight[1]);
                total += f64::from(weight[1]);
            }
        }
        (total > 0.0).then(|| sum / total)
    }

    /// Walks the phase on by `seconds` (back if negative) or by `beats`, whichever comes first, and gives the phase and
    /// seconds reached. `each` gets the phases and seconds at the two ends of every stretch between markers.
    fn walk(&self, seconds: f64, beats: f64, mut each: impl FnMut([f64; 2], [f64; 2])) -> (f64, f64) {
        let (mut phase, mut time) = (self.player.at, 0.0);
        let (sign, rate) = ((self.player.rate * seconds).signum(), self.player.rate.abs());
        let (seconds, goal) = (seconds.abs(), phase + sign * beats);
        loop {
            let beat = if sign > 0.0 { phase.floor() } else { phase.ceil() - 1.0 };
            let Some(length) = self.mean(|sample| sample.beat(beat)).filter(|_| rate > 0.0) else {
                return (phase, seconds);
            };
            let length = (length / rate).max(1.0 / MAX_LAPS);
            let edge = if sign > 0.0 { (beat + 1.0).min(goal) } else { beat.max(goal) };
            let arrival = time + (edge - phase).abs() * length;
            let next =
                if arrival > seconds { (phase + sign * (seconds - time) / length, seconds) } else { (edge, arrival) };
            each([phase, next.0], [time, next.1]);
            (phase, time) = next;
            if arrival >= seconds || phase == goal {
                return next;
            }
        }
    }

    /// The phase `offset` seconds from now.
    pub fn phase(&self, offset: f64) -> f64 {
        if offset == 0.0 { self.player.at } else { self.walk(offset, f64::INFINITY, |_, _| ()).0 }
    }

    /// The seconds until it has played `beats` more markers, or `horizon` if that is sooner.
    pub fn until(&self, beats: f64, horizon: f64) -> f64 {
        self.walk(horizon, beats, |_, _| ()).1
    }

    /// A sample's time at `phase`, which is `offset` seconds from now.
    pub fn time(&self, sample: &Sample, phase: f64, offset: f64) -> f64 {
        let time = if sample.markers.is_empty() {
            self.player.free + self.player.free_rate * offset
        } else {
            sample.time(phase)
        };
        wrap(time, self.tracks[sample.track].duration)
    }

    /// What a sample plays in the next `seconds`.
    pub fn spans(&self, sample: &Sample, seconds: f64, mut each: impl FnMut(&Span)) {
        let duration = self.tracks[sample.track].duration;
        let mut span = self.player.span(sample.track, self.player.free, self.player.free_rate, seconds);
        if sample.markers.is_empty() {
            return span.lap(duration, &mut each);
        }
        self.walk(seconds, f64::INFINITY, |phases, [start, end]| {
            let [from, to] = phases.map(|phase| sample.time(phase));
            Span { from, to, start, end, ..span }.lap(duration, &mut each);
            span.entering = false;
        });
    }
}
