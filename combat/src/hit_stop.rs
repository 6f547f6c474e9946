//! The slow-down that follows a blow.

use crate::Error;
use crate::error::{FRACTION, check};

/// Real seconds of slow-down that come back in each real second. So a storm of blows slows at most a quarter of it.
const REFILL: f32 = 0.25;

/// A deep slow-down of the game that eases back to full speed.
///
/// It runs on real time and only decides how many ticks a frame gets, so it is no part of a [`Combat`] and never
/// changes a fight. Keep the tick's length fixed, and interpolate between ticks when drawing.
///
/// [`Combat`]: crate::Combat
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct HitStop {
    slowest: f32,
    longest: f32,
    /// The slow-down in progress: how far below full speed it starts, its length, and how much of it is left.
    depth: f32,
    length: f32,
    left: f32,
    /// Real seconds that new blows may still add.
    budget: f32,
}

impl Default for HitStop {
    /// The hardest blow slows the game to 0.03 of its speed, for 0.3 s.
    fn default() -> Self {
        Self::at_rest(0.03, 0.3)
    }
}

impl HitStop {
    /// The hardest blow slows the game to `slowest` of its speed (0 to 1), for `longest` real seconds (0 to 10).
    ///
    /// # Errors
    /// Names the number that is out of range.
    pub fn new(slowest: f32, longest: f32) -> Result<Self, Error> {
        check("slowest", slowest, FRACTION)?;
        check("longest", longest, 0.0..=10.0)?;
        Ok(Self::at_rest(slowest, longest))
    }

    fn at_rest(slowest: f32, longest: f32) -> Self {
        Self { slowest, longest, depth: 0.0, length: 0.0, left: 0.0, budget: 2.0 * longest }
    }

    /// Slows down for a blow of this [`severity`](crate::Blow::severity), from 0 to 1. NaN counts as 0.
    ///
    /// Blows do not add up: one restarts the slow-down only if it is longer than what is left. They also share a
    /// budget, so that under any storm of them the game keeps about three quarters of its speed.
    pub fn add(&mut self, severity: f32) {
        let severity = if severity > 0.0 { severity.min(1.0) } else { 0.0 };
        let length = self.longest * severity;
        if length > self.left && length - self.left <= self.budget {
            self.budget -= length - self.left;
            // All but the lightest touches go nearly to the full depth: it is the length that tells them apart.
            let rest = (1.0 - severity) * (1.0 - severity);
            self.depth = ((1.0 - self.slowest) * (1.0 - rest * rest)).max(1.0 - self.scale());
            (self.length, self.left) = (length, length);
        }
    }

    /// The game's speed now, from the slowest to 1.
    pub fn scale(&self) -> f32 {
        if self.left > 0.0 { 1.0 - self.depth * (1.0 - cube(self.progress())) } else { 1.0 }
    }

    /// Lets `real_dt` seconds pass, and gives the game time that passes in them. A bad `real_dt` gives 0.
    ///
    /// The answer is the exact integral of the scale, so it does not depend on the frame rate.
    pub fn advance(&mut self, real_dt: f32) -> f32 {
        if !(0.0..=f32::MAX).contains(&real_dt) {
            return 0.0;
        }
        self.budget = (self.budget + REFILL * real_dt).min(2.0 * self.longest);
        if self.left <= 0.0 {
            return real_dt;
        }
        let lost_by = |stop: &Self| stop.depth * stop.length * stop.progress() * (1.0 - 0.25 * cube(stop.progress()));
        let before = lost_by(self);
        self.left = (self.left - real_dt).max(0.0);
        (real_dt - (lost_by(self) - before)).clamp(0.0, real_dt)
    }

    fn progress(&self) -> f32 {
        1.0 - self.left / self.length
    }
}

fn cube(x: f32) -> f32 {
    x * x * x
}
