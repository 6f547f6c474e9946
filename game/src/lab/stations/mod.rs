//! The stations, and the names that most of them use.

pub mod balance;
pub mod controls;
pub mod creatures;
pub mod crowd;
pub mod graph;
pub mod grip;
pub mod guards;
pub mod ledge;
pub mod legless;
pub mod pile;
pub mod profiles;
pub mod ship;
pub mod snake;
pub mod stairs;
pub mod stances;
pub mod sweep;
pub mod viewer;

use super::actor::Actor;
use super::canvas::{CYAN, Canvas, GREEN, RED, WHITE};
use super::rig::Rig;
use super::station::{Knob, Overlay, Station};
use super::{Opened, Setup};
use crate::sim::Summary;
use crate::view::{Color, Figure, FigureLook, Orbit, TEAM_COLORS};
use crate::{Error, TICK};
use sinew_anim_graph::Scratch;
use sinew_rig::glam::{Quat, Vec3, vec3};
use sinew_rig::{JointId, Pose, Role, Transform};
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

/// Counts ticks, for stations that follow a script.
#[derive(Clone, Copy, Default)]
struct Clock(u32);

impl Clock {
    fn advance(&mut self) {
        self.0 = self.0.wrapping_add(1);
    }

    fn seconds(self) -> f32 {
        self.0 as f32 * TICK
    }

    /// The number of whole laps of `period` seconds, and the seconds into this one.
    fn lap(self, period: f32) -> (usize, f32) {
        let ticks = (period / TICK).round() as u32;
        ((self.0 / ticks) as usize, (self.0 % ticks) as f32 * TICK)
    }

    /// Whether this is the tick `time` seconds into a lap.
    fn strikes(self, period: f32, time: f32) -> bool {
        (self.lap(period).1 - time).abs() < 0.5 * TICK
    }
}

/// Rises smoothly from 0 to 1 as `time` goes from `start` to `end`.
fn ease(start: f32, end: f32, time: f32) -> f32 {
    let share = ((time - start) / (end - start)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The root of something that has gone `angle` radians round the origin, turning left, and faces its way.
fn circling(radius: f32, angle: f32) -> Transform {
    let turn = Quat::from_rotation_y(angle);
    Transform::new(turn * Vec3::NEG_X * radius, turn)
}
