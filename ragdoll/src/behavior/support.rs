//! The two supports that hold a character up with forces and not with pins.

use sinew_physanim::{Gain, Motor};

use super::solidity::Push;
use super::{Figure, Situation, flat};
use crate::def::{BodyPart, Checked};
use crate::glam::Vec3;
use crate::settings::Support;

/// The muscles of a puppet's limbs, of a balloon's, and of the trunk and neck of both.
const PUPPET_LIMBS: Motor = Motor::muscles(2.5, 0.8);
const BALLOON_LIMBS: Motor = Motor::muscles(4.0, 0.8);
const TRUNK: Motor = Motor::muscles(7.0, 0.8);
/// The pin that gives one body the animation's heading.
const HEADING: Gain = Gain::new(6.0, 1.0).with_max_acceleration(1000.0);
/// A puppet is hung this much too high, so that its feet swing and do not drag, in sizes.
const PUPPET_LIFT: f32 = 0.04;
/// The weight on each foot of a balloon, as a fraction of the character's; and the fraction of that which the balloon
/// lifts. It falls short of the whole load, so that the feet stay down.
const BALLAST: f32 = 0.2;
const BALLAST_LIFTED: f32 = 0.6;
const STRING: Spring = Spring { omega: 8.0, damping: 0.6 };
const BUOYANCY: Spring = Spring { omega: 4.0, damping: 0.3 };
const BREEZE: Spring = Spring { omega: 4.5, damping: 0.6 };
/// The most that a spring accelerates the character, m/s².
const MOST_ACCELERATION: f32 = 25.0;
/// The springs of a small body are no faster than for this pace, to stay stable at 30 Hz.
const LEAST_PACE: f32 = 0.5;

/// Its angular frequency for a person, rad/s, and its damping ratio.
struct Spring {
    omega: f32,
    damping: f32,
}

/// The motor that a support gives a body in place of the default one.
pub(crate) fn support_motor(support: Support, def: &Checked, body: usize) -> Option<Motor> {
    let (limbs, heading) = match support {
        Support::Puppet => (PUPPET_LIMBS, def.anatomy.chest),
        Support::Balloon => (BALLOON_LIMBS, def.anatomy.head.unwrap_or(0)),
        Support::Animated | Support::Stepping | Support::Balanced | Support::Reactive => return None,
    };
    let mut motor = if def.is_trunk(body) || def.bodies[body].part == BodyPart::Head { TRUNK } else { limbs };
    if body == heading {
        motor.rotation = HEADING;
    }
    Some(motor)
}

/// Reports the forces of a support, at the fraction `strength`, for targets as in `figure`.
///
/// They are sized for the whole character and act on one light body, so they are damped by the velocity of the centre
/// of mass: that body's own velocity would answer far too much, and shake.
pub(crate) fn hold_up(at: &Situation<'_>, strength: f32, figure: &Figure<'_>, push: &mut impl FnMut(Push)) {
    let (def, bodies, gravity) = (at.def, &at.physics.bodies, at.world.gravity());
    let center = at.physics.center_of_mass(def);
    let target_velocity = at.physics.drive.target_velocity(0).0;
    let mut pull = |body: usize, acceleration: Vec3, point: Vec3| {
        push(Push { body, point, force: acceleration * center.mass * strength });
    };
    let spring = |Spring { omega, damping }: Spring, error: Vec3| {
        let omega = omega / def.anatomy.pace.max(LEAST_PACE);
        // The targets are a step ahead, and the ground's part of that is no lag.
        let error = error - at.ground.velocity * at.dt;
        (error * omega * omega + (target_velocity - center.velocity) * 2.0 * damping * omega)
            .clamp_length_max(MOST_ACCELERATION)
    };
    match at.settings.support {
        Support::Puppet => {
            let chest = def.anatomy.chest;
            let hook = def.anatomy.head.map_or(figure.center(chest), |head| figure.at(head));
            let point = bodies[chest].placement * (figure.frames[chest].inverse() * hook);
            pull(chest, spring(STRING, hook + Vec3::Y * PUPPET_LIFT * def.anatomy.size - point) - gravity, point);
        }
        Support::Balloon => {
            let head = def.anatomy.head.unwrap_or(0);
            let point = bodies[head].world_center();
            let feet = def.anatomy.legs.iter().flatten().map(|leg| leg.end);
            let load = 1.0 + BALLAST_LIFTED * BALLAST * feet.clone().count() as f32;
            pull(head, Vec3::Y * spring(BUOYANCY, figure.center(head) - point).y - gravity * load, point);
            feet.for_each(|foot| pull(foot, gravity * BALLAST, bodies[foot].placement.position));
            let breeze = flat(spring(BREEZE, figure.center_of_mass() - center.position));
            for (i, body) in bodies.iter().enumerate() {
                pull(i, breeze * body.mass / center.mass, body.world_center());
            }
        }
        Support::Animated | Support::Stepping | Support::Balanced | Support::Reactive => {}
    }
}
