//! Moves a fighter's root through the level.

use crate::math::level;
use sinew_ragdoll::host::{ColliderId, Filter, Host};
use sinew_rig::Capsule;
use sinew_rig::glam::Vec3;
use std::fmt::Debug;

/// A character controller. Give your own to [`Fight::set_mover`](crate::Fight::set_mover) to replace [`CapsuleMover`].
///
/// It keeps no state, so that a clone of a fight is a snapshot. The fight itself keeps fighters apart, and carries them
/// along with whatever they stand on.
pub trait Mover: Debug + Send + Sync {
    /// Moves one fighter for one tick.
    fn step(&self, host: &dyn Host, request: &MoveRequest) -> Moved;
}

/// What a fighter asks of its [`Mover`], in world space.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MoveRequest {
    /// On the ground between its feet, in metres.
    pub position: Vec3,
    /// How far it wants to go, in metres. The vertical part is how far it falls if nothing is under it.
    pub shift: Vec3,
    /// Whether it stood on something after the last move.
    pub grounded: bool,
    /// Its radius in metres.
    pub radius: f32,
    /// Its height in metres.
    pub height: f32,
    /// Its mass in kilograms.
    pub mass: f32,
    /// The tick's length in seconds.
    pub dt: f32,
}

/// Where a [`Mover`] got to.
#[derive(Clone, Copy, Debug)]
pub struct Moved {
    /// On the ground between its feet, in world space.
    pub position: Vec3,
    /// What it stands on, or `None` in the air.
    pub ground: Option<ColliderId>,
}

/// The default mover: a capsule that floats a step's height above the ground, and slides along walls.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CapsuleMover {
    /// The highest step that it walks up or down, as a fraction of the fighter's height. Default 0.17.
    pub step: f32,
    /// The least upward part of the normal of ground that it can stand on. Default 0.55, a slope of 57°.
    pub least_level: f32,
    /// What it meets, beside props that outweigh the fighter, such as a boat. Default the level, so that it walks into
    /// lighter props and its ragdoll kicks them.
    pub filter: Filter,
}

impl Default for CapsuleMover {
    fn default() -> Self {
        Self { step: 0.17, least_level: 0.55, filter: Filter::LEVEL }
    }
}

/// The most walls that one move slides along.
const SLIDES: usize = 3;
/// The gap that it keeps to a wall, as a fraction of its radius.
const SKIN: f32 = 0.03;
/// How fast it comes out of something that it is inside, in radii a second.
const EASING: f32 = 5.0;
/// The radius of the ball that finds the ground, as a fraction of its own.
const PROBE: f32 = 0.5;

impl Mover for CapsuleMover {
    fn step(&self, host: &dyn Host, request: &MoveRequest) -> Moved {
        let mut own: Self = *self;
        own.filter.least_mass = own.filter.least_mass.min(request.mass);
        own.slide(host, request)
    }
}

impl CapsuleMover {
    fn slide(&self, host: &dyn Host, request: &MoveRequest) -> Moved {
        let (radius, step) = (request.radius, self.step * request.height);
        let [low, high] = [step + radius, (request.height - radius).max(step + radius)];
        let capsule = |position: Vec3| Capsule::new(position + Vec3::Y * low, position + Vec3::Y * high, radius);

        let (mut position, mut left) = (request.position, level(request.shift));
        let (mut way_out, mut is_near_wall) = (Vec3::ZERO, false);
        host.contacts(capsule(position), left.length() + SKIN * radius, self.filter, &mut |contact| {
            let out: Vec3 = level(contact.normal).normalize_or_zero();
            way_out += out
                * (contact.depth - way_out.dot(out)).max(0.0)
                * f32::from(contact.depth > 0.0 && contact.normal.y.abs() < 0.9);
            is_near_wall = true;
        });
        left += way_out.clamp_length_max(EASING * radius * request.dt);
        for _ in 0..SLIDES {
            let Some((way, distance)) = Some(left.normalize_and_length()).filter(|(_, distance)| *distance > 1e-6)
            else {
                break;
            };
            let wall =
                is_near_wall.then(|| host.cast_capsule(capsule(position), way, distance + SKIN * radius, self.filter));
            let Some(wall) = wall.flatten() else {
                position += left;
                break;
            };
            let gone: f32 = (wall.distance - SKIN * radius).clamp(0.0, distance);
            position += way * gone;
            left = (way * (distance - gone)).reject_from_normalized(level(wall.normal).normalize_or(-way));
        }
        self.find_ground(host, request, position, low)
    }

    /// Lowers a ball from `from` metres above `position`.
    fn find_ground(&self, host: &dyn Host, request: &MoveRequest, position: Vec3, from: f32) -> Moved {
        let (radius, fall) = (PROBE * request.radius, -request.shift.y);
        let (centre, clearance) = (position + Vec3::Y * from, from - radius);
        let range: f32 = clearance + if request.grounded { fall.max(self.step * request.height) } else { fall };
        match host.cast_capsule(Capsule::new(centre, centre, radius), Vec3::NEG_Y, range.max(0.0), self.filter) {
            // Steep ground is slid down, and so is an edge that is only just touched.
            Some(hit) if hit.normal.y < self.least_level && hit.distance > clearance - self.step * request.height => {
                let slide: Vec3 = level(hit.normal) * EASING * request.radius * request.dt;
                let height: f32 = (clearance - hit.distance).clamp(-fall.max(0.0), 0.0);
                let is_step: bool =
                    request.grounded && self.is_walkable(host, hit.point - level(hit.normal) * 0.1 * radius, radius);
                match is_step {
                    true => {
                        Moved { position: position + Vec3::Y * (clearance - hit.distance), ground: Some(hit.collider) }
                    }
                    false => Moved { position: position + slide + Vec3::Y * height, ground: None },
                }
            }
            Some(hit) => {
                Moved { position: position + Vec3::Y * (clearance - hit.distance), ground: Some(hit.collider) }
            }
            None => Moved { position: position - Vec3::Y * fall, ground: None },
        }
    }

    /// Whether the surface at `point` is level enough, as the tread behind the edge of a step is.
    fn is_walkable(&self, host: &dyn Host, point: Vec3, within: f32) -> bool {
        let hit = host.cast_ray(point + Vec3::Y * within, Vec3::NEG_Y, 2.0 * within, self.filter);
        hit.is_some_and(|hit| hit.normal.y >= self.least_level)
    }
}
