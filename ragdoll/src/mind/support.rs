//! The two supports that hold a character up with forces and not with pins.

use rapier3d::prelude::PhysicsWorld;
use sinew_physanim::{Gain, Motor};

use super::{Figure, flat};
use crate::def::{BodyPart, Checked};
use crate::glam::Vec3;
use crate::physics::Physics;
use crate::settings::Support;

/// The weight on each foot of a balloon, as a share of the character's.
const BALLAST: f32 = 0.2;

/// The motor that a support gives a body in place of the profile's.
pub(crate) fn support_motor(support: Support, def: &Checked, body: usize) -> Option<Motor> {
    let (frequency, heading) = match support {
        Support::Puppet => (2.5, def.anatomy.chest),
        Support::Balloon => (4.0, def.anatomy.head.unwrap_or(0)),
        Support::Animated | Support::Stepping => return None,
    };
    let carries = def.is_trunk(body) || def.bodies[body].part == BodyPart::Head;
    let mut motor = Motor::muscles(if carries { 7.0 } else { frequency }, 0.8);
    if body == heading {
        motor.rotation = Gain::new(6.0, 1.0).with_max_acceleration(1000.0);
    }
    Some(motor)
}

/// Adds the forces of a support, at `share` of their strength, for targets as in `figure`.
///
/// They are sized for the whole character and act on one light body, so they are damped by the velocity of the centre
/// of mass: that body's own velocity would answer far too much, and shake.
pub(crate) fn hold_up(support: Support, share: f32, figure: &Figure<'_>, physics: &Physics, world: &mut PhysicsWorld) {
    let (def, bodies) = (figure.def, physics.bodies());
    let (mass, center, velocity) = physics.center(def);
    let lag = physics.drive.drive().target_velocity(0).0 - velocity;
    let (gravity, size) = (world.gravity, def.anatomy.size);
    let mut pull = |body: usize, acceleration: Vec3, point: Vec3| {
        if let Some(body) = world.bodies.get_mut(physics.handles()[body]) {
            body.add_force_at_point(acceleration * mass * share, point, true);
        }
    };
    let spring = |omega: f32, damping: f32, error: Vec3| {
        let omega = omega / size.sqrt().max(0.5);
        (error * omega * omega + lag * 2.0 * damping * omega).clamp_length_max(25.0)
    };
    match support {
        Support::Puppet => {
            let chest = def.anatomy.chest;
            let hook = def.anatomy.head.map_or(figure.center(chest), |head| figure.at(head));
            let point = bodies[chest].placement * (figure.frames[chest].inverse() * hook);
            // Hung a little high, so that the feet swing and do not drag.
            pull(chest, spring(8.0, 0.6, hook + Vec3::Y * 0.04 * size - point) - gravity, point);
        }
        Support::Balloon => {
            let head = def.anatomy.head.unwrap_or(0);
            let point = bodies[head].world_center();
            let feet = def.anatomy.legs.iter().flatten().map(|leg| leg.end);
            // The lift falls short of the whole load, so the feet stay down, and it weakens with height.
            let load = 1.0 + 0.6 * BALLAST * feet.clone().count() as f32;
            let buoyancy = spring(4.0, 0.3, figure.center(head) - point).y;
            pull(head, Vec3::Y * buoyancy - gravity * load, point);
            feet.for_each(|foot| pull(foot, gravity * BALLAST, bodies[foot].placement.position));
            let breeze = flat(spring(4.5, 0.6, figure.center_of_mass() - center));
            for (i, body) in bodies.iter().enumerate() {
                pull(i, breeze * body.mass / mass, body.world_center());
            }
        }
        Support::Animated | Support::Stepping => {}
    }
}
