//! Points for drawing the ribbon behind a weapon.

use std::collections::VecDeque;

use glam::Vec3;

use crate::placement::{Checked, in_range};
use crate::status::check_span;
use crate::{Placement, Status};

/// Points a second. At 240, a swing of 600° a second gets one for each 2.5°.
const RATE: f32 = 240.0;
/// Points kept at most, however short the steps are.
const MOST_POINTS: usize = 4096;

/// One rung of a [`Trail`], in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct TrailPoint {
    /// The ribbon's inner edge, in metres.
    pub base: Vec3,
    /// Its outer edge.
    pub tip: Vec3,
    /// Seconds since the weapon was here, as of the end of the last step.
    pub age: f32,
    /// Whether the ribbon joins this rung to the one before. False at the start of each stroke.
    pub joined: bool,
}

/// The recent path of two points on a weapon, finely enough sampled to look round at any frame rate.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Trail {
    base: Vec3,
    tip: Vec3,
    lifetime: f32,
    drawing: bool,
    points: VecDeque<TrailPoint>,
}

impl Trail {
    /// A ribbon between two points in the weapon's local space, which lasts for `lifetime` seconds, from 0 to 10.
    pub fn new(base: Vec3, tip: Vec3, lifetime: f32) -> Self {
        let room = (check_span(lifetime).unwrap_or(0.0) * RATE * 1.5) as usize + 8;
        Self { base, tip, lifetime, drawing: false, points: VecDeque::with_capacity(room) }
    }

    /// Ages the trail by a step of `dt` seconds and extends it along `path`, a function from seconds into the step
    /// to the weapon's placement.
    pub fn record(&mut self, dt: f32, mut path: impl FnMut(f32) -> Placement) -> Status {
        let mut joined = self.drawing;
        let status = self.fade(dt);
        if !status.is_ok() {
            return status;
        }
        let count = (dt * RATE - 1e-3).ceil().max(1.0) as u32;
        for i in u32::from(joined)..=count {
            let time = dt * (i as f32 / count as f32);
            let Ok(placement) = path(time).checked() else { return Status::BadNumber };
            let [base, tip] = [self.base, self.tip].map(|local| placement.transform_point(local));
            if self.points.len() == MOST_POINTS {
                self.points.pop_front();
            }
            if dt - time <= self.lifetime {
                self.points.push_back(TrailPoint { base, tip, age: dt - time, joined });
                joined = true;
            }
        }
        self.drawing = true;
        Status::Ok
    }

    /// Ages the trail by `dt` seconds and ends the stroke. Call it in the steps in which nothing is recorded.
    pub fn fade(&mut self, dt: f32) -> Status {
        self.drawing = false;
        if check_span(dt).is_err() {
            return Status::BadTime;
        }
        if check_span(self.lifetime).is_err() || !in_range(self.base) || !in_range(self.tip) {
            return Status::BadSetting;
        }
        self.points.retain_mut(|point| {
            point.age += dt;
            point.age <= self.lifetime
        });
        Status::Ok
    }

    /// Moves the ribbon by a rigid world-space `motion`: that of the deck on which the fight is, in each step.
    pub fn carry(&mut self, motion: Placement) -> Status {
        let Ok(motion) = motion.checked() else { return Status::BadNumber };
        for point in &mut self.points {
            (point.base, point.tip) = (motion.transform_point(point.base), motion.transform_point(point.tip));
        }
        Status::Ok
    }

    /// The rungs from oldest to newest.
    pub fn points(&self) -> impl ExactSizeIterator<Item = TrailPoint> + DoubleEndedIterator + Clone + '_ {
        self.points.iter().enumerate().map(|(i, point)| TrailPoint { joined: point.joined && i > 0, ..*point })
    }
}
