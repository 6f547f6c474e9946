//! Getting up: where the root goes, and the blend from the heap into the animation.

use sinew_physanim::{Body, Placement};
use sinew_rig::{Pose, math};

use super::figure::arc;
use super::{Figure, ease, flat};
use crate::def::Checked;
use crate::glam::{Quat, Vec3};
use crate::physics::Ground;
use crate::state::Lying;

/// The targets start on the bodies and move to the animation, no limb faster than about this, m/s. Only raising the
/// strength, with the targets already at the animation, throws limbs about at five times as much.
const LIMB_SPEED: f32 = 2.2;
/// How fast a limb is turned to keep it out of the ground, rad/s.
const LIFT_RATE: f32 = 2.5;

/// The way from the heap to the animation.
///
/// Mixing the heap with the playing animation would flip a joint over whenever the two came to differ by half a turn.
/// So the heap is mixed with the animation's first pose, which stays put, and what the animation has done since is added.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Blend {
    heap: Pose,
    first: Pose,
    since: Pose,
}

impl Blend {
    pub fn new(heap: &Pose, first: &Pose) -> Self {
        Self { heap: heap.clone(), first: first.clone(), since: first.clone() }
    }

    /// Writes the pose in which `playing` has this share.
    pub fn at(&mut self, share: f32, playing: &Pose, out: &mut Pose) {
        if share >= 1.0 {
            return out.clone_from(playing);
        }
        self.since.clone_from(playing);
        out.clone_from(&self.heap);
        // All are of one skeleton, so none of these can fail.
        let _ = (self.since.subtract(&self.first), out.mix(&self.first, share), out.add(&self.since, share));
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Rise {
    ground: Ground,
    poses: Blend,
    /// The length of the blend, and of the whole get-up, in seconds.
    blend: f32,
    pub seconds: f32,
    /// The turn that keeps each body out of the ground, as a rotation vector.
    lifts: Vec<Vec3>,
}

impl Rise {
    /// The side that is down. It changes from `before` only once the body is well past lying on its side.
    pub fn lying(def: &Checked, bodies: &[Body], before: Option<Lying>) -> Lying {
        let upward = [0, def.anatomy.chest].map(|i| (def.axes_of(i, bodies[i].placement) * Vec3::Z).y);
        let bias = before.map_or(0.0, |lying| if lying == Lying::Back { 0.5 } else { -0.5 });
        if upward[0] + upward[1] + bias > 0.0 { Lying::Back } else { Lying::Front }
    }

    /// The root that puts the pose `first` (frames about a root at the origin) most nearly on the bodies: pelvis over
    /// pelvis, and the heading that leaves the least mass to be moved.
    pub fn root(def: &Checked, bodies: &[Body], first: &[Placement], ground: Ground) -> Placement {
        let (mut sin, mut cos) = (0.0, 0.0);
        for ((def, body), frame) in def.bodies.iter().zip(bodies).zip(first) {
            let posed = flat(*frame * def.shape.center() - first[0].position);
            let actual = flat(body.placement * def.shape.center() - bodies[0].placement.position);
            sin += def.mass * posed.cross(actual).y;
            cos += def.mass * posed.dot(actual);
        }
        let rotation = Quat::from_rotation_y(math::atan2(sin, cos));
        Placement::new((bodies[0].placement.position - rotation * first[0].position).with_y(ground.point.y), rotation)
    }

    /// A get-up of `seconds`, or as long as the blend needs. `pace` is the top speed of a limb in an even blend of 1 s.
    pub fn new(def: &Checked, ground: Ground, poses: Blend, pace: f32, seconds: f32) -> Self {
        // Easing makes the middle of the blend half as fast again.
        let blend = (1.5 * pace / (LIMB_SPEED * def.anatomy.size.sqrt())).clamp(0.4, 2.0);
        Self { ground, poses, blend, seconds: seconds.max(blend), lifts: vec![Vec3::ZERO; def.bodies.len()] }
    }

    /// Follows a teleport.
    pub fn carry(&mut self, carry: impl Fn(Placement) -> Placement) {
        let moved = carry(Placement::new(self.ground.point, Quat::IDENTITY));
        self.ground = Ground { point: moved.position, normal: moved.rotation * self.ground.normal };
    }

    /// Writes the pose `clock` seconds in, when the animation is at `playing`.
    pub fn pose_at(&mut self, clock: f32, playing: &Pose, out: &mut Pose) {
        self.poses.at(ease(clock / self.blend), playing, out);
    }

    /// Joints blend each by its own shortest way, which can take a limb through the ground. This lifts it back.
    pub fn clear_ground(&mut self, figure: &mut Figure<'_>, clock: f32, dt: f32) {
        let normal = self.ground.normal;
        for (body, lift) in self.lifts.iter_mut().enumerate().filter(|(body, _)| !figure.def.is_trunk(*body)) {
            let (joint, shape) = (figure.at(body), figure.def.bodies[body].shape.placed(figure.frames[body]));
            let bone = if shape.a.distance(joint) > shape.b.distance(joint) { shape.a } else { shape.b } - joint;
            let depth = 0.7 * shape.radius - (joint + bone - self.ground.point).dot(normal);
            let depth = depth.clamp(0.0, bone.length()) * ease(5.0 * (1.0 - clock / self.blend));
            // A limb that passes straight down would be lifted first to one side and then to the other, hence the rate.
            *lift = lift.move_towards(arc(bone, bone + normal * depth), LIFT_RATE * dt);
            if *lift != Vec3::ZERO {
                figure.turn(body, *lift);
            }
        }
    }
}
