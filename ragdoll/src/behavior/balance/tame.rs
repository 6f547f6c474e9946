//! Pins can whirl a body as no muscles could, and as no feet could stop. They take that back as they let go.

use crate::behavior::Situation;
use crate::glam::Vec3;
use crate::physanim::Body;

/// The most kinetic energy that a person takes over from his animation, beside that of his travel, J/kg. A runner's
/// limbs have about that.
const MOST_ENERGY: f32 = 1.2;

/// If the animation is livelier than a body can be, gives what slows each body to match. It keeps the velocity of a
/// walk or a run, but not the lunge of one that `is_acting` a move.
pub(crate) fn tame(at: &Situation<'_>, is_acting: bool) -> Option<impl Fn(Body) -> Body + use<>> {
    let (bodies, drive, center) = (&at.physics.bodies, &at.physics.drive, at.physics.center_of_mass(at.def));
    let momentum: Vec3 = bodies.iter().enumerate().map(|(i, body)| drive.target_velocity(i).0 * body.mass).sum();
    let kept_of = |velocity: Vec3| if is_acting { at.ground.velocity } else { velocity.with_y(at.ground.velocity.y) };
    let travel = kept_of(momentum / center.mass);
    let energy = |(i, body): (usize, &Body)| {
        let (linear, angular) = drive.target_velocity(i);
        let angular = angular - at.ground.angular_velocity;
        0.5 * (body.mass * linear.distance_squared(travel) + angular.dot(body.world_inertia() * angular))
    };
    let kept =
        (MOST_ENERGY * at.def.anatomy.size * center.mass / bodies.iter().enumerate().map(energy).sum::<f32>()).sqrt();
    let (linear, angular) = (kept_of(center.velocity), at.ground.angular_velocity);
    (kept < 1.0).then_some(move |body: Body| {
        body.with_velocity(linear.lerp(body.linear_velocity, kept), angular.lerp(body.angular_velocity, kept))
    })
}
