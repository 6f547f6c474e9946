//! Telling when a fallen body has come to rest.
//!
//! A physics engine goes by speed, so one twitching hand keeps a whole pile awake. This goes by distance: the body is
//! at rest once no part of it has got anywhere for a while.

use sinew_physanim::Body;

use super::Ground;
use crate::def::Checked;
use crate::glam::{Vec3, Vec3A};

/// It is at rest when no end of any body has moved this far over the ground (in sizes) in this time (s).
const DISTANCE: f32 = 0.03;
const TIME: f32 = 0.5;
/// A body that goes on rocking is allowed that distance again for each so many seconds.
const PATIENCE: f32 = 2.0;
/// A centre of mass that moves this far in that time is sliding, however long it has lain, in sizes.
const SLIDE: f32 = 0.02;
/// On ground that moves, an engine's friction lets it creep. That distance then grows likewise, up to this many times.
const MOST_CREEP: f32 = 4.0;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Rest {
    /// Where the ends of each body's capsule were, and the centre of mass, `seconds` ago.
    anchors: Vec<[Vec3; 2]>,
    center: Vec3,
    seconds: f32,
    pub at_rest: bool,
}

impl Rest {
    pub fn new(bodies: usize) -> Self {
        Self { anchors: vec![[Vec3::ZERO; 2]; bodies], ..Self::default() }
    }

    pub fn reset(&mut self) {
        (self.seconds, self.at_rest) = (0.0, false);
    }

    /// Takes in a step of `dt` seconds, for a body that has lain for `lain` seconds.
    pub fn update(&mut self, def: &Checked, bodies: &[Body], center: Vec3, ground: &Ground, lain: f32, dt: f32) {
        let (size, pace) = (def.anatomy.size, def.anatomy.pace);
        let patience = 1.0 + lain / (PATIENCE * pace);
        let allowed = DISTANCE * size * patience;
        let slide = SLIDE * size * if ground.is_still() { 1.0 } else { patience.min(MOST_CREEP) };
        let ends = |i: usize| {
            let (shape, at) = (&def.bodies[i].shape, &bodies[i].placement);
            let position = Vec3A::from(at.position);
            [position + at.rotation * Vec3A::from(shape.a), position + at.rotation * Vec3A::from(shape.b)]
        };
        self.center = ground.carry(self.center);
        let mut moved = self.seconds == 0.0 || self.center.distance(center) > slide;
        if !ground.is_still() {
            self.anchors.as_flattened_mut().iter_mut().for_each(|anchor| *anchor = ground.carry(*anchor));
        }
        let has_strayed = |(i, [a, b]): (usize, &[Vec3; 2])| {
            let now = ends(i);
            now[0].distance_squared((*a).into()).max(now[1].distance_squared((*b).into())) > allowed * allowed
        };
        moved = moved || self.anchors.iter().enumerate().any(has_strayed);
        self.seconds += dt;
        if moved || self.seconds >= TIME * pace {
            self.anchors.iter_mut().enumerate().for_each(|(i, anchors)| *anchors = ends(i).map(Vec3::from));
            (self.center, self.seconds, self.at_rest) = (center, f32::MIN_POSITIVE, !moved);
        }
    }
}
