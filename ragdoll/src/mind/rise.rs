//! Getting up: where the root goes, and the blend from the heap into the animation.

use sinew_physanim::{Body, Frame};

use super::{Figure, ease, flat};
use crate::def::Checked;
use crate::glam::{Quat, Vec3};
use crate::physics::Ground;
use crate::state::Lying;

/// The targets start on the bodies and move to the animation, no limb faster than about this, m/s. Only raising the
/// strength, with the targets already at the animation, throws limbs about at ten times as much.
const LIMB_SPEED: f32 = 1.1;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Rise {
    ground: Ground,
    /// The length of the blend, and of the whole get-up, in seconds.
    blend: f32,
    pub seconds: f32,
}

impl Rise {
    /// The side that is down. It changes from `before` only once the body is well past lying on its side.
    pub fn lying(def: &Checked, bodies: &[Body], before: Option<Lying>) -> Lying {
        let upward = [0, def.anatomy.chest].map(|i| (def.axes_of(i, bodies[i].frame) * Vec3::Z).y);
        let bias = before.map_or(0.0, |lying| if lying == Lying::Back { 0.5 } else { -0.5 });
        if upward[0] + upward[1] + bias > 0.0 { Lying::Back } else { Lying::Front }
    }

    /// The root that puts the pose `first` (frames about a root at the origin) most nearly on the bodies: pelvis over
    /// pelvis, and the heading that leaves the least mass to be moved.
    pub fn plan(def: &Checked, bodies: &[Body], first: &[Frame], ground: Ground, seconds: f32) -> (Self, Frame) {
        let centers =
            || {
                def.bodies.iter().zip(bodies).zip(first).map(|((def, body), frame)| {
                    (def.mass, *frame * def.shape.center(), body.frame * def.shape.center())
                })
            };
        let (mut sin, mut cos) = (0.0, 0.0);
        for (mass, posed, actual) in centers() {
            let (posed, actual) = (flat(posed - first[0].position), flat(actual - bodies[0].frame.position));
            sin += mass * posed.cross(actual).y;
            cos += mass * posed.dot(actual);
        }
        let rotation = Quat::from_rotation_y(f32::atan2(sin, cos));
        let root =
            Frame::new((bodies[0].frame.position - rotation * first[0].position).with_y(ground.point.y), rotation);
        let farthest = centers().map(|(_, posed, actual)| (root * posed).distance(actual)).fold(0.0, f32::max);
        let blend = (farthest / (LIMB_SPEED * def.anatomy.size.sqrt())).clamp(0.4, 1.1);
        (Self { ground, blend, seconds: seconds.max(blend) }, root)
    }

    /// Follows a teleport.
    pub fn carry(&mut self, carry: impl Fn(Frame) -> Frame) {
        let moved = carry(Frame::new(self.ground.point, Quat::IDENTITY));
        self.ground = Ground { point: moved.position, normal: moved.rotation * self.ground.normal };
    }

    /// The animation's share of the pose, `clock` seconds in.
    pub fn share(&self, clock: f32) -> f32 {
        ease(clock / self.blend)
    }

    /// Joints blend each by its own shortest way, which can take a limb through the ground. This lifts it back.
    pub fn clear_ground(&self, figure: &mut Figure<'_>, clock: f32) {
        let t = (clock / self.blend).min(1.0);
        let (weight, normal) = (ease(5.0 * t.min(1.0 - t)), self.ground.normal);
        for body in (1..figure.frames.len()).filter(|_| weight > 0.0) {
            let (joint, shape) = (figure.at(body), figure.def.bodies[body].shape.placed(figure.frames[body]));
            let tip = if shape.a.distance(joint) > shape.b.distance(joint) { shape.a } else { shape.b };
            let depth = 0.7 * shape.radius - (tip - self.ground.point).dot(normal);
            if depth > 0.0 && !figure.def.is_trunk(body) {
                // Lifting past level would flip a limb that points straight down from one side to the other.
                let bone = tip - joint;
                let level = bone.reject_from_normalized(normal).length() / bone.length().max(1e-6);
                figure.aim(body, bone, bone + normal * depth.min(bone.length()), weight * ease(2.0 * level));
            }
        }
    }
}
