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
    #[inline]
    fn lap(mut self, duration: f64, each: &mut impl FnMut(&Span)) {
        if duration <= 0.0 {
            return each(&Self { from: 0.0, to: 0.0, ..self });
        }
        // Play that has reached an end of the loop is already at the other.
        let (edge, lap, nudge) = if self.forward { (duration, duration, INSTANT) } else { (0.0, -duration, -INSTANT) };
        if !(0.0..duration).contains(&(self.from + nudge)) {
            let laps = floor((self.from + nudge) / duration) as f64 * duration;
            (self.from, self.to) = (self.from - laps, self.to - laps);
        }
        while (self.to + nudge - edge) * lap >= 0.0 {
            let time = self.time_of(edge);
            each(&Self { to: edge, end: time, ..self });
            self = Self { from: edge - lap, to: self.to - lap, start: time, entering: true, ..self };
        }
        each(&self);
    }
}

/// `f64::floor` for the sizes that clocks reach. On plain x86-64 the standard one is a library call.
#[inline]
fn floor(x: f64) -> i64 {
    let whole = x as i64;
    whole - i64::from(whole as f64 > x)
}

/// The quotient rounded down and the remainder. The usual counts of markers need no division.
#[inline]
fn laps_and_rest(beat: i64, count: usize) -> (i64, usize) {
    let laps = if count.is_power_of_two() { beat >> count.trailing_zeros() } else { beat.div_euclid(count as i64) };
    (laps, (beat - laps * count as i64) as usize)
}

#[inline]
fn wrap(time: f64, duration: f64) -> f64 {
    if (0.0..duration).contains(&time) {
        time
    } else if duration > 0.0 {
        (time - floor(time / duration) as f64 * duration).clamp(0.0, duration)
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
    #[inline]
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
    pub fn new(track: usize, duration: f64, markers: Vec<f64>) -> Self {
        let mean_beat =
            if let [first, .., last] = markers[..] { (last - first) / (markers.len() - 1) as f64 } else { 0.0 };
        Self { track, markers, mean_beat, duration }
    }

    /// The clip's time at `phase`, counting on through its laps.
    #[inline(always)]
    fn time(&self, phase: f64) -> f64 {
        let beat = floor(phase);
        let (lap, index) = laps_and_rest(beat, self.markers.len() - 1);
        let (from, to) = (self.markers[index], self.markers[index + 1]);
        lap as f64 * self.lap() + from + (to - from) * (phase - beat as f64)
    }

    fn lap(&self) -> f64 {
        self.markers[self.markers.len() - 1] - self.markers[0]
    }

    /// The seconds from marker `beat` to the next.
    #[inline]
    fn beat(&self, beat: i64) -> f64 {
        let index = laps_and_rest(beat, self.markers.len() - 1).1;
        self.markers[index + 1] - self.markers[index]
    }
}

/// A blend space with its clock and weights.
#[derive(Clone, Copy)]
pub(crate) struct Synced<'a> {
    pub space: &'a Space,
    pub player: &'a Player,
    pub weights: &'a [[f32; 2]],
}

/// The numbers of the set bits, from the lowest.
#[inline]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

impl Synced<'_> {
    /// The samples that have weight at the end of the step, by index and with that weight. There are at most three.
    #[inline]
    pub fn weighted(&self) -> impl Iterator<Item = (usize, f32)> + Clone {
        bits(self.player.weighted).map(|index| (index, self.weights[index][1])).filter(|sample| sample.1 > 0.0)
    }

    /// The weighted mean of `seconds` over the samples that are in step; `None` if they have no weight.
    #[inline]
    pub fn mean(&self, seconds: impl Fn(&Sample) -> f64) -> Option<f64> {
        let (sum, total) = self.sum(seconds);
        (total > 0.0).then(|| sum / total)
    }

    /// The weighted sum of `seconds` over the samples that are in step, and the sum of their weights.
    #[inline]
    fn sum(&self, seconds: impl Fn(&Sample) -> f64) -> (f64, f64) {
        let (mut sum, mut total) = (0.0, 0.0);
        for (index, weight) in self.weighted() {
            let sample = &self.space.samples[index];
            if !sample.markers.is_empty() {
                sum += seconds(sample) * f64::from(weight);
                total += f64::from(weight);
            }
        }
        (sum, total)
    }

    /// Walks the phase on by `seconds` (back if negative) or by `beats`, whichever comes first, and gives the phase and
    /// seconds reached. `each` gets the phases and seconds at the two ends of every stretch between markers.
    fn walk(&self, seconds: f64, beats: f64, mut each: impl FnMut([f64; 2], [f64; 2])) -> (f64, f64) {
        let (mut phase, mut time) = (self.player.at, 0.0);
        let (sign, rate) = ((self.player.rate * seconds).signum(), self.player.rate.abs());
        let (seconds, goal) = (seconds.abs(), phase + sign * beats);
        loop {
            let beat = if sign > 0.0 { floor(phase) } else { -floor(-phase) - 1 };
            let (length, total) = self.sum(|sample| sample.beat(beat));
            if total * rate <= 0.0 {
                return (phase, seconds);
            }
            let beats_a_second = (total * rate / length).min(MAX_LAPS);
            let edge = if sign > 0.0 { ((beat + 1) as f64).min(goal) } else { (beat as f64).max(goal) };
            let (room, reach) = ((edge - phase).abs(), (seconds - time) * beats_a_second);
            let next = match room > reach {
                true => (phase + sign * reach, seconds),
                false => (edge, (time + room / beats_a_second).min(seconds)),
            };
            each([phase, next.0], [time, next.1]);
            (phase, time) = next;
            if time >= seconds || phase == goal {
                return next;
            }
        }
    }

    /// The phase `offset` seconds from now.
    #[inline]
    pub fn phase(&self, offset: f64) -> f64 {
        if offset == 0.0 { self.player.at } else { self.walk(offset, f64::INFINITY, |_, _| ()).0 }
    }

    /// The seconds until it has played `beats` more markers, or `horizon` if that is sooner.
    pub fn until(&self, beats: f64, horizon: f64) -> f64 {
        self.walk(horizon, beats, |_, _| ()).1
    }

    /// A sample's time at `phase`, which is `offset` seconds from now.
    #[inline]
    pub fn time(&self, sample: &Sample, phase: f64, offset: f64) -> f64 {
        let time = if sample.markers.is_empty() {
            self.player.free + self.player.free_rate * offset
        } else {
            sample.time(phase)
        };
        wrap(time, sample.duration)
    }

    /// Gives `each` what the samples at `indices` play in the next `seconds`, with each one's rank among them, and
    /// returns the phase at the end.
    #[inline]
    pub fn spans(&self, indices: &[usize], seconds: f64, mut each: impl FnMut(usize, &Span)) -> f64 {
        let mut entering = self.player.fresh;
        let own = |sample: &Sample| self.player.span(sample.track, self.player.free, self.player.free_rate, seconds);
        for (rank, &index) in indices.iter().enumerate() {
            let sample = &self.space.samples[index];
            if sample.markers.is_empty() {
                own(sample).lap(sample.duration, &mut |span| each(rank, span));
            }
        }
        let stretch = |phases: [f64; 2], [start, end]: [f64; 2]| {
            for (rank, &index) in indices.iter().enumerate() {
                let sample = &self.space.samples[index];
                if !sample.markers.is_empty() {
                    let (from, to) = (sample.time(phases[0]), sample.time(phases[1]));
                    let span = Span { from, to, start, end, entering, ..own(sample) };
                    span.lap(sample.duration, &mut |span| each(rank, span));
                }
            }
            entering = false;
        };
        self.walk(seconds, f64::INFINITY, stretch).0
    }
}
