//! A hand on a railing or wall.

use glam::{Affine3A, Quat, Vec3};
use sinew_rig::{Pose, Skeleton};

use crate::error::{self, Error};
use crate::{Status, Surface, Target, TwoBone, math, path};

/// The seconds in which a hand comes to rest or lets go.
const FADE_TIME: f32 = 0.25;
/// The top speed of the resting place along the body, in arm lengths per second, and its top turn in radians per second.
const SLIDE_SPEED: f32 = 3.0;
const TURN_SPEED: f32 = 8.0;

/// Rests a palm on a surface that the caller finds, and lets go smoothly when there is none within reach.
#[derive(Clone, Debug, PartialEq)]
pub struct HandRest {
    arm: TwoBone,
    /// The middle of the palm and its normal, in the hand joint's space.
    palm: [Vec3; 2],
}

/// What a resting hand remembers between ticks. On its own it is [`HandRest`] on plain values.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct HandRestState {
    fade: f32,
    /// In model space, so that a hand that is letting go travels with the body.
    place: Option<Surface>,
}

impl HandRestState {
    /// How far the hand has come to rest, 0 to 1.
    pub fn weight(&self) -> f32 {
        math::smoothstep(0.0, 1.0, self.fade)
    }

    /// Advances by `dt` seconds toward resting on `surface`, for an arm of `length` metres from `shoulder`, all in
    /// model space. Gives the place for the palm, to be applied at [`HandRestState::weight`].
    ///
    /// With a position or length that is not finite, the surface counts as none. A bad `dt` counts as under
    /// [`Status::BadTime`].
    pub fn update(&mut self, shoulder: Vec3, length: f32, surface: Option<Surface>, dt: f32) -> Option<Surface> {
        let dt = math::step(dt);
        // A resting hand holds on a little further than it would reach for.
        let reach = length * if self.place.is_some() { 1.05 } else { 0.95 };
        let surface = surface
            .filter(|surface| length < 1e15 && surface.point.distance(shoulder) < reach)
            .and_then(|surface| Some(Surface::new(surface.point, surface.normal.try_normalize()?)));
        self.fade = math::toward(self.fade, if surface.is_some() { 1.0 } else { 0.0 }, dt / FADE_TIME);
        self.place = match (self.place, surface) {
            (Some(last), Some(next)) => Some(Surface::new(
                last.point.move_towards(next.point, SLIDE_SPEED * length * dt),
                (math::clamp_angle(math::arc(last.normal, next.normal), TURN_SPEED * dt) * last.normal).normalize(),
            )),
            (last, None) => last.filter(|_| self.fade > 0.0),
            (None, next) => next,
        };
        self.place
    }
}

impl HandRest {
    /// A rest for `arm`. In the skeleton's rest pose, the middle of the palm lies `palm` metres from the wrist and faces
    /// along `normal`, both in model axes.
    pub fn new(skeleton: &Skeleton, arm: TwoBone, palm: Vec3, normal: Vec3) -> Result<Self, Error> {
        let to_hand = skeleton.rest_model().affine(skeleton.joint(arm.joints()[2])?).matrix3.inverse();
        Ok(Self { arm, palm: [to_hand * error::point("palm", palm)?, to_hand * error::direction("normal", normal)?] })
    }

    /// Moves the hand of a freshly animated `pose` onto `surface` (world space), or with `None` back to the animation.
    /// Give the same point to hold on, or a moving one to slide along. `root` takes model space to world space.
    pub fn update(
        &self,
        state: &mut HandRestState,
        pose: &mut Pose,
        root: impl Into<Affine3A>,
        surface: Option<Surface>,
        dt: f32,
    ) -> Status {
        let joints = match self.arm.model(pose) {
            Ok(joints) => joints,
            Err(status) => return status,
        };
        let sound = surface.is_none_or(|s| math::sane(s.point) && s.normal.try_normalize().is_some());
        let Some(to_model) = path::invert(&root.into()).filter(|_| sound) else { return Status::BadNumber };
        let [shoulder, elbow, wrist] = joints.map(|joint| Vec3::from(joint.translation));
        let wanted =
            surface.map(|s| Surface::new(to_model.transform_point3(s.point), to_model.transform_vector3(s.normal)));
        let Some(place) = state.update(shoulder, shoulder.distance(elbow) + elbow.distance(wrist), wanted, dt) else {
            return Status::of_step(dt).and(if surface.is_some() { Status::OutOfReach } else { Status::Ok });
        };
        // The hand swings out with the arm first, so that the fingers point away from the shoulder.
        let [palm, normal] = self.palm.map(|vector| joints[2].transform_vector3(vector));
        let swing = math::arc(wrist - shoulder, place.point - shoulder);
        let turn: Quat = math::arc(swing * normal, -place.normal) * swing;
        let target = Target::at(place.point - turn * palm).rotation(turn * math::rotation_of(&joints[2].matrix3));
        let reach = self.arm.solve(pose, target.weight(state.weight())).and(Status::of_step(dt));
        let arrived = state.fade == 1.0 && wanted.is_some_and(|wanted| wanted.point == place.point);
        if arrived { reach } else { reach.and(Status::Limited) }
    }
}
