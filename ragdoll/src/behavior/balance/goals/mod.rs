//! What each part of a balancing body should do, as accelerations with weights.
//!
//! Weights are on accelerations in m/s². An angular one is multiplied by the square of the body's size.

mod feet;
mod hips;
mod joints;
mod spring;

use super::gait::{Path, Swing};
use super::tree::Link;
use super::wrench::{all_round, along};
use super::{Animated, Balancer, Standing};
use crate::behavior::Situation;
use crate::glam::Vec3;
use crate::physanim::Placement;
use spring::Spring;

/// Writes one tick's goals into the links.
pub(super) struct Goals<'a> {
    pub at: &'a Situation<'a>,
    pub now: &'a Standing<'a>,
    /// The pose whose joints it should follow.
    pub frames: &'a [Placement],
    pub animated: &'a Animated,
    pub balancer: &'a Balancer,
    pub links: &'a mut [Link],
}

impl<'a> Goals<'a> {
    pub fn set(&mut self) {
        (1..self.links.len()).for_each(|body| self.joint(body));
        self.hips();
        for (index, leg) in self.now.stance.legs.iter().enumerate() {
            match self.path(index) {
                Some((swing, path)) => self.swinging_foot(leg, swing, &path),
                None => self.planted_foot(leg, &self.now.feet[index]),
            }
            self.hip_height(index);
        }
        if let Some(swing) = self.balancer.gait.swing.as_ref().filter(|_| self.now.stance.is_biped()) {
            self.swerve(&self.now.stance.legs[swing.group], &self.now.stance.legs[1 - swing.group]);
        }
    }

    fn path(&self, leg: usize) -> Option<(&'a Swing, Path)> {
        let swing = self.balancer.gait.swing.as_ref()?;
        swing.paths.iter().find(|path| path.leg == leg).map(|path| (swing, *path))
    }

    fn area(&self) -> f32 {
        self.at.def.anatomy.size * self.at.def.anatomy.size
    }

    fn spin(&self, body: usize) -> Vec3 {
        self.at.physics.bodies[body].angular_velocity - self.at.ground.angular_velocity
    }

    fn want_at(&mut self, body: usize, point: Vec3, acceleration: Vec3, weight: crate::glam::Mat3A) {
        let lever = point - self.at.physics.bodies[body].placement.position;
        self.links[body].want_linear(lever.into(), acceleration.into(), weight);
    }

    /// Turns a body by `error`, with one weight for tilting and one for turning about `up`.
    fn want_turn(&mut self, body: usize, error: Vec3, rate: f32, up: Vec3, [tilt, heading]: [f32; 2]) {
        let pull = Spring::new(rate, 1.0, self.at).pull(error, -self.spin(body));
        let weight = (all_round(tilt) + along(up.into(), heading - tilt)) * self.area();
        self.links[body].want_angular(pull.into(), weight);
    }
}
