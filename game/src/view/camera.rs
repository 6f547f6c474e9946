//! A camera that orbits a point, stays out of walls, and shakes.

use super::Viewpoint;
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::{Ball, Collider, PhysicsWorld, Pose, QueryFilter};
use sinew_rig::glam::{EulerRot, Quat, Vec2, Vec3, vec3};
use std::f32::consts::{PI, TAU};

#[derive(Clone, Debug)]
pub struct Orbit {
    pub focus: Vec3,
    /// The way that it looks, about +Y from +Z, in radians.
    pub yaw: f32,
    /// How far it looks down, in radians.
    pub pitch: f32,
    /// In metres.
    pub distance: f32,
    /// The size of what it watches, over that of a man.
    size: f32,
    /// The fraction of that distance that walls leave.
    room: f32,
    shake: f32,
    clock: f32,
}

impl Orbit {
    pub fn new(focus: Vec3, yaw: f32, pitch: f32, distance: f32) -> Self {
        Self { focus, yaw, pitch, distance, size: 1.0, room: 1.0, shake: 0.0, clock: 0.0 }
    }

    /// The same for something `size` times as large: its distance, the limits of its zoom and its shake.
    pub fn scaled(self, size: f32) -> Self {
        Self { distance: self.distance * size, size: self.size * size, ..self }
    }

    pub fn size(&self) -> f32 {
        self.size
    }

    /// Turns by pixels of mouse travel, and zooms by notches of the wheel.
    pub fn steer(&mut self, look: Vec2, zoom: f32) {
        self.yaw -= look.x * 0.0035;
        self.pitch = (self.pitch + look.y * 0.003).clamp(-0.3, 1.3);
        self.distance = (self.distance * 0.9_f32.powf(zoom)).clamp(1.5 * self.size, 60.0 * self.size);
    }

    /// Eases toward a focus over `seconds` of real time, and lets a shake die down.
    pub fn follow(&mut self, focus: Vec3, seconds: f32) {
        self.focus = self.focus.lerp(focus, approach(7.0, seconds));
        self.shake *= 1.0 - approach(9.0, seconds);
        self.clock = (self.clock + seconds) % 100.0;
    }

    /// Eases toward a yaw, at `rate` per second.
    pub fn turn_to(&mut self, yaw: f32, rate: f32, seconds: f32) {
        self.yaw += ((yaw - self.yaw + PI).rem_euclid(TAU) - PI) * approach(rate, seconds);
    }

    /// Comes in front of a wall at once, and backs out again slowly. A post or a pillar is not worth the jump.
    pub fn avoid(&mut self, world: &PhysicsWorld, seconds: f32) {
        let (from, back) = (Pose::from_translation(self.focus), self.rotation() * Vec3::NEG_Z * self.distance);
        let options = ShapeCastOptions { max_time_of_impact: 1.0, stop_at_penetration: false, ..Default::default() };
        let wide = |_, collider: &Collider| collider.compute_aabb().extents().with_y(0.0).max_element() > self.size;
        let free = world.cast_shape(
            &from,
            back,
            &Ball::new(0.2 * self.size.max(0.6)),
            options,
            QueryFilter::only_fixed().predicate(&wide),
        );
        let free = free.map_or(1.0, |(_, hit)| hit.time_of_impact.max(0.05));
        self.room = free.min(self.room + (1.0 - self.room) * approach(3.0, seconds));
    }

    /// Starts a shake, of a strength from 0 to 1.
    pub fn jolt(&mut self, strength: f32) {
        self.shake = self.shake.max(strength);
    }

    pub fn viewpoint(&self) -> Viewpoint {
        let tremor = (vec3(61.0, 47.0, 53.0) * self.clock).map(f32::sin) * self.shake * 0.03 * self.size;
        Viewpoint::new(
            self.focus - self.rotation() * Vec3::Z * self.distance * self.room + tremor,
            self.focus + tremor * 1.5,
        )
    }

    fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }
}

/// The share of a gap that closes in `seconds`, whatever the frame rate.
fn approach(rate: f32, seconds: f32) -> f32 {
    1.0 - (-rate * seconds).exp()
}
