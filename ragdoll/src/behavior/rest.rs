//! Telling when a fallen body has come to rest.
//!
//! A physics engine goes by speed, so one twitching hand keeps a whole pile awake. This goes by distance: the body is
//! at rest once no part of it has got anywhere for a while.

use sinew_physanim::Body;

use super::Ground;
use crate::def::Checked;
use crate::glam::Vec3;

/// It is at rest when no end of any body has moved this far over the ground (in sizes) in this time (s).
const DISTANCE: f32 = 0.03;
const TIME: f32 = 0.5;
/// A body that goes on rocking is allowed that distance again for each so many seconds.
const PATIENCE: f32 = 2.0;
/// A centre of mass that moves this far in that time is sliding, however long it has lain, in sizes.
const SLIDE: f32 = 0.02;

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
        let allowed = DISTANCE * size * (1.0 + lain / (PATIENCE * pace));
        let ends = |i: usize| [def.bodies[i].shape.a, def.bodies[i].shape.b].map(|end| bodies[i].placement * end);
        self.center = ground.carry(self.center);
        let mut moved = self.seconds == 0.0 || self.center.distance(center) > SLIDE * size;
        for (i, anchors) in self.anchors.iter_mut().enumerate() {
            *anchors = anchors.map(|anchor| ground.carry(anchor));
            moved |= anchors.iter().zip(ends(i)).any(|(anchor, end)| anchor.distance(end) > allowed);
        }
        self.seconds += dt;
        if moved || self.seconds >= TIME * pace {
            self.anchors.iter_mut().enumerate().for_each(|(i, anchors)| *anchors = ends(i));
            (self.center, self.seconds, self.at_rest) = (center, f32::MIN_POSITIVE, !moved);
        }
    }
}
