//! The duel's camera: over the player's shoulder, or from the side when bots play.
//!
//! Lengths are in metres for two men, and grow with the fighters.

use super::controls::{is_aiming, is_locked_on};
use crate::app::Controls;
use crate::sim::{Game, MAN_HEIGHT};
use crate::view::{Orbit, Stage};
use sinew_fighter::Intent;
use sinew_rig::glam::{Quat, Vec3, vec3};

/// Behind a player: the distance, the pitch in radians, and the height of the focus.
const DISTANCE: f32 = 4.2;
const PITCH: f32 = 0.26;
const EYE_LEVEL: f32 = 1.3;
/// Locked on, the focus leads toward the opponent by this fraction of the way, up to this far.
const LEAD: f32 = 0.3;
const MOST_LEAD: f32 = 0.8;
/// It looks past the player at this angle in radians, and at less once the two are further apart than this.
const PAST: f32 = 0.5;
const CLOSE: f32 = 2.5;
/// From the player's chest to the line of sight, while aiming.
const SHOULDER: Vec3 = vec3(-0.55, 0.25, 0.0);
/// Looking up, it sinks by at most this fraction of the height of its focus. Walls need no such care: they turn to glass.
const DIP: f32 = 0.7;
/// A player's camera is made for at least this fraction of the opponent's size, so that a giant fits in.
const FOE_SIZE: f32 = 0.7;
/// Watching bots: the angle to the line between them in radians, and the height of the focus.
const SIDE: f32 = 1.35;
const WAIST: f32 = 0.95;
/// Its distance is this, and so much for each metre between them, of which there count at least the last.
const NEAREST: f32 = 2.2;
const BACKING: f32 = 0.8;
const LEAST_APART: f32 = 1.6;
/// It looks down by this many radians for each metre of that distance, up to the next.
const RISE: f32 = 0.06;
const STEEPEST: f32 = 0.45;
/// How quickly it turns and zooms by itself, per second.
const RATE: f32 = 2.5;
/// Seconds for which it keeps still after it has been turned faster than this many pixels a second.
const HANDS_ON: f32 = 1.5;
const DELIBERATE: f32 = 60.0;
/// Seconds in which it comes to rest.
const SETTLED: f32 = 10.0;

pub struct Camera {
    pub orbit: Orbit,
    /// Seconds until it may turn by itself again.
    hands_on: f32,
}

impl Camera {
    pub fn new(game: &Game, stage: &Stage, player: Option<&Intent>) -> Self {
        let [own, foe] = [0, 1].map(|index| game.fighter(index).kind().height() / MAN_HEIGHT);
        let size: f32 = own.max(foe * if player.is_some() { FOE_SIZE } else { 1.0 });
        let mut camera = Self { orbit: Orbit::new(Vec3::ZERO, 0.0, PITCH, DISTANCE).scaled(size), hands_on: 0.0 };
        camera.follow(game, [0, 1].map(|index| stage.position(index, 1.0)), player, SETTLED);
        camera
    }

    pub fn steer(&mut self, controls: &Controls, seconds: f32) {
        let look = controls.look(seconds);
        self.orbit.steer(look, controls.zoom);
        let is_turned: bool = look.length() > DELIBERATE * seconds || controls.zoom != 0.0;
        self.hands_on = if is_turned { HANDS_ON } else { self.hands_on - seconds };
    }

    /// Follows the two, who stand at these points, for `seconds`.
    pub fn follow(&mut self, game: &Game, [own, foe]: [Vec3; 2], player: Option<&Intent>, seconds: f32) {
        let (orbit, is_free) = (&mut self.orbit, self.hands_on <= 0.0);
        let (size, to_foe) = (orbit.size(), foe - own);
        let (heading, apart) = (to_foe.x.atan2(to_foe.z), to_foe.length() / size);
        let Some(intent) = player else {
            orbit.follow(own.midpoint(foe) + Vec3::Y * WAIST * size, seconds);
            if is_free {
                // Of the two sides it takes the nearer, so that it does not swing round when they change places.
                let side: f32 = if (orbit.yaw - heading).sin() < 0.0 { -SIDE } else { SIDE };
                orbit.turn_to(heading + side, RATE, seconds);
                let wanted: f32 = (NEAREST + BACKING * apart.max(LEAST_APART)) * size;
                orbit.distance += (wanted - orbit.distance) * (RATE * seconds).min(1.0);
                orbit.pitch = (RISE * orbit.distance / size).min(STEEPEST);
            }
            return;
        };
        let lead: Vec3 = (to_foe * LEAD).clamp_length_max(MOST_LEAD * size) * f32::from(is_locked_on(intent));
        let shoulder: Vec3 = Quat::from_rotation_y(orbit.yaw) * SHOULDER * f32::from(is_aiming(intent));
        let own_size: f32 = game.fighter(0).kind().height() / MAN_HEIGHT;
        let height: f32 = EYE_LEVEL * own_size.midpoint(size);
        orbit.follow(own + lead + Vec3::Y * height + shoulder * own_size, seconds);
        if is_free && is_locked_on(intent) {
            orbit.turn_to(heading + PAST * (CLOSE / apart).min(1.0), RATE, seconds);
        }
        orbit.pitch = orbit.pitch.max(-(DIP * height / orbit.distance).min(1.0).asin());
    }
}
