//! What a character notices, and does of its own accord. Each behaviour bends the drive's targets, or adds a force.
//!
//! Constants are for a person. Lengths "in sizes" are multiplied by `Anatomy::size`, and speeds and times by
//! `Anatomy::pace`.

mod balance;
mod crawl;
mod figure;
mod get_up;
mod ground;
mod hand_back;
mod handhold;
mod reeling;
mod reflex;
mod rest;
mod room;
mod senses;
mod solidity;
mod stepping;
mod support;
mod tracking;
mod writhe;

pub(crate) use balance::{Balancer, Condition, Footing, JointMotors, tame, unbury};
pub(crate) use crawl::Crawl;
pub(crate) use figure::Figure;
pub(crate) use get_up::{Blend, GetUp};
pub(crate) use ground::Ground;
pub(crate) use hand_back::HandBack;
pub(crate) use handhold::Handhold;
pub(crate) use reeling::Reeling;
pub(crate) use reflex::Reflex;
pub(crate) use rest::Rest;
pub(crate) use room::{Survey, Trunk};
pub(crate) use senses::{CROWDING_TIME, Jolts, STILL, Senses};
use sinew_physanim::host::{CastHit, Filter};
pub(crate) use solidity::{Push, Solidity};
pub(crate) use stepping::{Outcome, RootPlace, Stepper};
pub(crate) use support::{hold_up, support_motor};
pub(crate) use tracking::{Tracking, Verdict};
pub(crate) use writhe::Writhe;

use crate::def::Checked;
use crate::glam::Vec3;
use crate::physics::Physics;
use crate::settings::Settings;
use crate::world::World;

/// A character and its surroundings, as behaviours read them.
#[derive(Clone, Copy)]
pub(crate) struct Situation<'a> {
    pub world: &'a dyn World,
    pub def: &'a Checked,
    pub physics: &'a Physics,
    pub senses: &'a Senses,
    pub ground: &'a Ground,
    pub settings: &'a Settings,
    pub dt: f32,
}

impl Situation<'_> {
    /// The step as a person would feel it, s.
    pub fn felt_dt(&self) -> f32 {
        self.dt / self.def.anatomy.pace
    }

    pub fn filter(&self, filter: Filter) -> Filter {
        filter.with_groups(self.settings.collides_with)
    }

    /// What it cannot shove aside: the level, and props that outweigh it.
    pub fn solid(&self) -> Filter {
        Filter::heavier_than(self.def.mass)
    }

    /// The first scenery or prop along the unit vector `direction`, within `range` metres.
    pub fn cast(&self, origin: Vec3, direction: Vec3, range: f32) -> Option<CastHit> {
        self.world.cast_ray(origin, direction, range, self.filter(Filter::LEVEL_AND_PROPS))
    }

    /// The first thing on the line between two points.
    pub fn cast_between(&self, from: Vec3, to: Vec3, filter: Filter) -> Option<CastHit> {
        self.world.cast_ray(from, (to - from).normalize_or(Vec3::Y), from.distance(to), self.filter(filter))
    }
}

/// The level part of a vector.
pub(crate) fn flat(v: Vec3) -> Vec3 {
    v.with_y(0.0)
}

/// 0 up to 0, 1 from 1, and smooth between.
pub(crate) fn ease(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A weight that goes linearly to 1 or back to 0, and the seconds that each takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ramp {
    pub on: f32,
    pub off: f32,
}

impl Ramp {
    pub fn advance(self, weight: &mut f32, on: bool, dt: f32) {
        *weight = if on { (*weight + dt / self.on).min(1.0) } else { (*weight - dt / self.off).max(0.0) };
    }
}
