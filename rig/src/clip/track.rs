//! Editable keys of one value over time.

use crate::math;
use crate::transform::{checked_rotation, in_range};
use glam::{Quat, Vec3};
use std::ops::{Add, Mul, Sub};

/// How a [`Track`] gets from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// Each value holds until the next key.
    Step,
    /// At a steady speed; rotations go the short way round.
    Linear,
    /// A cubic Hermite spline, as in glTF; rotations are splined by component and normalised.
    Cubic,
}

mod sealed {
    pub trait Value: Sized {
        /// The key as it is used, or `None` if it cannot be.
        fn checked(self) -> Option<Self>;
        fn is_tame(&self) -> bool;
        fn between(self, other: Self, t: f32) -> Self;
        /// The same value, written as near to `other` as it can be.
        fn beside(self, _other: Self) -> Self {
            self
        }
    }
}

/// What a [`Track`] can hold: `f32`, `Vec3` or `Quat`.
pub trait TrackValue:
    sealed::Value + Copy + PartialEq + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self>
{
}

impl TrackValue for f32 {}
impl TrackValue for Vec3 {}
impl TrackValue for Quat {}

impl sealed::Value for f32 {
    #[inline]
    fn checked(self) -> Option<Self> {
        self.is_tame().then_some(self)
    }

    #[inline]
    fn is_tame(&self) -> bool {
        in_range(Vec3::splat(*self))
    }

    #[inline]
    fn between(self, other: Self, t: f32) -> Self {
        self + (other - self) * t
    }
}

impl sealed::Value for Vec3 {
    fn checked(self) -> Option<Self> {
        self.is_tame().then_some(self)
    }

    fn is_tame(&self) -> bool {
        in_range(*self)
    }

    fn between(self, other: Self, t: f32) -> Self {
        self + (other - self) * t
    }
}

impl sealed::Value for Quat {
    fn checked(self) -> Option<Self> {
        checked_rotation(self)
    }

    fn is_tame(&self) -> bool {
        in_range(self.xyz()) && self.w.is_tame()
    }

    fn between(self, other: Self, t: f32) -> Self {
        let other = other.beside(self);
        let cos = self.dot(other);
        if cos > 0.9999 {
            return self + (other - self) * t;
        }
        let angle = math::acos(cos);
        self * math::sin((1.0 - t) * angle) + other * math::sin(t * angle)
    }

    fn beside(self, other: Self) -> Self {
        if self.dot(other) < 0.0 { -self } else { self }
    }
}

/// The keys of one value, at times in seconds that never fall. Two keys at one time make a jump.
///
/// The first and last values hold beyond their times. Keys are checked when a clip is built from them.
#[derive(Clone, Debug, PartialEq)]
pub struct Track<T> {
    interpolation: Interpolation,
    times: Vec<f32>,
    values: Vec<T>,
    tangents: Vec<[T; 2]>,
}

impl<T: TrackValue> Track<T> {
    /// One value at all times.
    pub fn constant(value: T) -> Self {
        Self::step([(0.0, value)])
    }

    /// Keys of `(time, value)` that each hold until the next.
    pub fn step(keys: impl IntoIterator<Item = (f32, T)>) -> Self {
        Self { interpolation: Interpolation::Step, ..Self::linear(keys) }
    }

    /// Keys of `(time, value)` joined at a steady speed.
    pub fn linear(keys: impl IntoIterator<Item = (f32, T)>) -> Self {
        let (times, values) = keys.into_iter().map(|(time, value)| (time, value.checked().unwrap_or(value))).unzip();
        Self { interpolation: Interpolation::Linear, times, values, tangents: Vec::new() }
    }

    /// Keys of `(time, in tangent, value, out tangent)`, with tangents in units a second.
    pub fn cubic(keys: impl IntoIterator<Item = (f32, T, T, T)>) -> Self {
        let (times, values, tangents) =
            keys.into_iter().map(|(time, into, value, out)| (time, value, [into, out])).collect();
        Self { interpolation: Interpolation::Cubic, times, values, tangents }
    }

    /// A cubic track through keys of `(time, value)` that starts and ends at rest, with Catmull-Rom tangents between.
    pub fn smooth(keys: impl IntoIterator<Item = (f32, T)>) -> Self {
        let Self { times, mut values, .. } = Self::linear(keys);
        for i in 1..values.len() {
            values[i] = values[i].beside(values[i - 1]);
        }
        let tangent = |i: usize| {
            let inner = i > 0 && i + 1 < times.len() && times[i + 1] > times[i - 1];
            if inner {
                (values[i + 1] - values[i - 1]) * (times[i + 1] - times[i - 1]).recip()
            } else {
                values[i] * 0.0
            }
        };
        let tangents = (0..times.len()).map(|i| [tangent(i); 2]).collect();
        Self { interpolation: Interpolation::Cubic, times, values, tangents }
    }

    /// How the keys are joined.
    pub fn interpolation(&self) -> Interpolation {
        self.interpolation
    }

    /// The time of each key, in seconds.
    pub fn times(&self) -> &[f32] {
        &self.times
    }

    /// The value of each key.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The in and out tangents of each key, in units a second; empty unless the track is cubic.
    pub fn tangents(&self) -> &[[T; 2]] {
        &self.tangents
    }

    /// The value at `time` seconds; NaN counts as before the first key. `None` without keys or where they are unusable.
    pub fn sample(&self, time: f32) -> Option<T> {
        self.between_keys(&self.times, self.next_key(time), time)
    }

    /// The first key after `time`. Most keys are evenly spaced from 0, and then a guess spares the search.
    #[inline]
    fn next_key(&self, time: f32) -> usize {
        let spans = self.times.len().saturating_sub(1);
        let guess = self.times.last().map_or(0, |last| (time / last * spans as f32) as u16 as usize);
        match self.times.get(guess..guess + 2) {
            Some(&[before, after]) if before <= time && time < after => guess + 1,
            _ => self.times.partition_point(|&t| t <= time),
        }
    }

    /// The value before key `next`. `times` are the track's own, or a copy that other tracks share.
    #[inline]
    pub(super) fn between_keys(&self, times: &[f32], next: usize, time: f32) -> Option<T> {
        if next == 0 || next == times.len() || self.interpolation == Interpolation::Step {
            return self.values.get(next.saturating_sub(1))?.checked();
        }
        let (a, b) = (self.values[next - 1], self.values[next]);
        let span = times[next] - times[next - 1];
        let t = (time - times[next - 1]) / span;
        if t <= 0.0 || t >= 1.0 {
            return if t <= 0.0 { a.checked() } else { b.checked() };
        }
        if self.interpolation == Interpolation::Linear {
            return a.between(b, t).checked();
        }
        let (out, into, rest) = (self.tangents[next - 1][1], self.tangents[next][0], 1.0 - t);
        let value = a + (b - a) * (t * t * (3.0 - 2.0 * t)) + (out * rest - into * t) * (span * t * rest);
        // A spline between `q` and `-q` passes through zero, which is no rotation at all.
        value.checked().or(a.checked())
    }

    /// The times at which the value jumps.
    pub(super) fn jumps(&self) -> impl Iterator<Item = f32> + '_ {
        let step = self.interpolation == Interpolation::Step;
        (1..self.times.len())
            .filter(move |&i| (step || self.times[i] == self.times[i - 1]) && self.values[i] != self.values[i - 1])
            .map(|i| self.times[i])
    }

    pub(super) fn is_constant(&self) -> bool {
        self.values.windows(2).all(|pair| pair[0] == pair[1]) && self.tangents.iter().flatten().all(|&t| t == t * 0.0)
    }

    /// What is wrong with the keys, if anything.
    pub(crate) fn fault(&self) -> Option<String> {
        if self.times.is_empty() {
            return Some("it has no keys".into());
        }
        (0..self.times.len()).find_map(|i| {
            let time = self.times[i];
            if !time.is_finite() {
                Some(format!("the time of key {i} is {time}"))
            } else if i > 0 && time < self.times[i - 1] {
                Some(format!("key {i} at {time} s comes before key {} at {} s", i - 1, self.times[i - 1]))
            } else if self.values[i].checked().is_none() {
                Some(format!("the value of key {i} is not finite, beyond 1e12 or a zero rotation"))
            } else if self.tangents.get(i).is_some_and(|pair| !pair.iter().all(|t| t.is_tame())) {
                Some(format!("a tangent of key {i} is not finite or beyond 1e12"))
            } else {
                None
            }
        })
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&self.times[..]) + size_of_val(&self.values[..]) + size_of_val(&self.tangents[..])
    }
}
