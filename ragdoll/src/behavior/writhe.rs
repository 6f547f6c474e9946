//! A wounded body that writhes on the ground, by its muscles alone.

use std::f32::consts::TAU;

use sinew_physanim::Placement;
use sinew_rig::math;

use super::{Figure, ease};
use crate::def::BodyPart;
use crate::glam::{Vec3, vec3};

/// How long it takes to start, and to die away, s.
const START_TIME: f32 = 0.4;
const END_TIME: f32 = 1.0;
/// The periods of the legs, of the trunk's curl and of its twist, s. They share no multiple, so that nothing repeats.
const LEG_PERIOD: f32 = 2.3;
const CURL_PERIOD: f32 = 1.7;
const TWIST_PERIOD: f32 = 2.9;
/// The least and the most that these bend, rad.
const HIP: [f32; 2] = [0.25, 1.35];
const KNEE: [f32; 2] = [0.4, 1.9];
const CURL: [f32; 2] = [-0.05, 0.35];
const TWIST: f32 = 0.3;
/// How far each joint of a creature turns either way, rad.
const CREATURE_BEND: f32 = 0.35;
/// The hands hold the belly this way from it, in the chest's axes (out to the hand's side, up, front) and its radii.
const HAND: Vec3 = vec3(0.7, 0.0, 1.2);
const ELBOW: Vec3 = vec3(1.0, -0.5, 0.0);
/// The fraction of a falling body's muscles that it uses.
const EFFORT: f32 = 0.45;

/// Times are in a person's seconds.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Writhe {
    pub left: f32,
    seconds: f32,
}

impl Writhe {
    pub fn advance(&mut self, felt_dt: f32) {
        self.left = (self.left - felt_dt).max(0.0);
        self.seconds = if self.left > 0.0 { self.seconds + felt_dt } else { 0.0 };
    }

    /// How hard its muscles work, 0 to 1.
    pub fn effort(&self) -> f32 {
        EFFORT * ease(self.seconds / START_TIME) * ease(self.left / END_TIME)
    }

    /// From -1 to 1.
    fn wave(&self, period: f32, shift: f32) -> f32 {
        math::sin(TAU * (self.seconds / period + shift))
    }

    /// Gives the figure the pose of the moment. Only its shape counts.
    pub fn pose(&self, figure: &mut Figure<'_>) {
        let (def, between) = (figure.def, |[low, high]: [f32; 2], wave: f32| low + (high - low) * (0.5 + 0.5 * wave));
        figure.frames.copy_from_slice(&def.rest);
        let axes = figure.axes(0);
        for (i, body) in def.bodies.iter().enumerate().skip(1) {
            let turn = match body.part {
                BodyPart::Abdomen | BodyPart::Chest | BodyPart::Head => {
                    vec3(between(CURL, self.wave(CURL_PERIOD, 0.0)), TWIST * self.wave(TWIST_PERIOD, 0.0), 0.0)
                }
                BodyPart::Other => Vec3::X * CREATURE_BEND * self.wave(CURL_PERIOD, 0.37 * i as f32),
                _ => continue,
            };
            figure.turn(i, axes * turn);
        }
        for leg in def.anatomy.legs.into_iter().flatten() {
            let drawn = self.wave(LEG_PERIOD, 0.2 * leg.side.sign());
            let (sin, cos) = math::sin_cos(between(HIP, drawn));
            let thigh = axes * vec3(0.1 * leg.side.sign() - 0.4 * sin * self.wave(TWIST_PERIOD, 0.0), -cos, sin);
            figure.aim(leg.upper, figure.at(leg.lower) - figure.at(leg.upper), thigh, 1.0);
            figure.bend(leg, between(KNEE, drawn), 1.0);
        }
        let (belly, axes) = (def.parent(def.anatomy.chest), figure.axes(def.anatomy.chest));
        for arm in def.anatomy.arms.into_iter().flatten() {
            let on_side = |direction: Vec3| axes * direction.with_x(direction.x * arm.side.sign());
            let goal = figure.center(belly) + on_side(HAND) * def.bodies[belly].shape.radius;
            figure.reach(arm, goal, Some(on_side(ELBOW)), 1.0);
        }
        figure.align(0, Placement::IDENTITY);
    }
}
