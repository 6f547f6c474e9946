//! A step that is under way, and the path of each foot through the air.

use crate::behavior::balance::feet::Surface;
use crate::behavior::{ease, flat};
use crate::def::MAX_LEGS;
use crate::glam::Vec3;
use sinew_rig::math;
use smallvec::SmallVec;
use std::f32::consts::PI;

/// A foot has come over its goal at this phase.
const ARRIVAL: f32 = 0.95;
/// Going up a stair, it sets out only at the first phase, and is up at the second. Going down, it starts at the third.
const CLIMBING_WAIT: f32 = 0.15;
const CLIMBED: f32 = 0.48;
const DESCENDS: f32 = 0.21;
/// A rise counts as a stair from this on, in lengths of the leg.
const LEAST_STAIR: f32 = 0.15;
/// A late foot goes on down by this many lengths of the leg for each whole step that it is late.
const DESCENT: f32 = 0.7;

/// One foot's way through the air, in world space.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Path {
    pub leg: usize,
    pub from: Vec3,
    pub to: Surface,
    /// Whether there is no ground there.
    pub is_void: bool,
    /// How far it is lifted, and bowed round the other foot, in the middle, m.
    pub bow: Vec3,
}

impl Path {
    /// Where the middle of the sole is at a phase, which may be over 1. `leg` is the leg's length.
    pub fn at(&self, phase: f32, leg: f32) -> Vec3 {
        let (way, within) = (self.to.point - self.from, phase.clamp(0.0, 1.0));
        // It goes up a stair before it goes forward, and down one after.
        let climbed = if way.y > 0.0 { ease(within / CLIMBED) } else { ease((within - DESCENDS) / (1.0 - DESCENDS)) };
        let wait = CLIMBING_WAIT * (way.y / (LEAST_STAIR * leg)).clamp(0.0, 1.0);
        let arc = math::sin(PI * within);
        self.from + flat(way) * ease((within - wait) / (ARRIVAL - wait)) + Vec3::Y * way.y * climbed + self.bow * arc
            - Vec3::Y * (DESCENT * leg * (phase - 1.0).max(0.0))
    }
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Swing {
    pub group: usize,
    /// 0 at lift-off, and 1 at the planned landing.
    pub phase: f32,
    pub duration: f32,
    /// Whether it is only to tidy the stance.
    pub tidy: bool,
    /// In world space: the middle of the feet where they left and where they will land, and how far the body goes first.
    pub from: Vec3,
    pub goal: Vec3,
    pub travel: Vec3,
    /// 1 once it has set out to cross in front of the other foot, and -1 behind.
    pub round: f32,
    pub paths: SmallVec<[Path; MAX_LEGS / 2]>,
}
