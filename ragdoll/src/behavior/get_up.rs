//! Getting up: where the root goes, and the blend from the heap into the animation.

use sinew_physanim::{Body, Placement};
use sinew_rig::{Pose, math};

use super::figure::arc;
use super::{Figure, Ground, Situation, Trunk, ease, flat};
use crate::def::Checked;
use crate::glam::{Quat, Vec3};
use crate::state::Lying;

/// The targets start on the bodies and move to the animation, no limb faster than about this, m/s. Only raising the
/// strength, with the targets already at the animation, throws limbs about at five times as much.
const LIMB_SPEED: f32 = 2.2;
/// Easing makes the middle of the blend this much faster than its mean.
const EASE_PEAK: f32 = 1.5;
/// The blend lasts from this to that, s. A get-up that is shorter than its blend hurries it, by up to this factor.
const BLEND_TIME: [f32; 2] = [0.4, 2.0];
const MOST_HURRY: f32 = 2.0;
/// A body must have rolled this far past its side to count as lying on the other, as the sum of two sines.
const LYING_HYSTERESIS: f32 = 0.5;
/// How fast a limb is turned to keep it out of the ground, rad/s, and the fraction of its radius that is kept out.
const LIFT_RATE: f32 = 2.5;
const LIFT_CLEARANCE: f32 = 0.7;
/// That stops over this last fraction of the blend.
const LIFT_FADE: f32 = 0.2;
/// The pose leaves the slope and turns upright while the pelvis rises between these heights, in sizes.
const UPRIGHT_BETWEEN: [f32; 2] = [0.3, 0.85];
/// How far (in sizes) and how fast (m/s) a hand or foot is raised onto ground that is higher than the root.
const MOST_RAISE: f32 = 0.45;
const RAISE_SPEED: f32 = 1.5;
/// All fitting to the ground fades over this time before the end, s.
const FADE_TIME: f32 = 0.3;

/// The way from the heap to the animation.
///
/// Mixing the heap with the playing animation would flip a joint over whenever the two came to differ by half a turn.
/// So the heap is mixed with the animation's first pose, which stays put, and what the animation has done since is added.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Blend {
    heap: Pose,
    first: Pose,
    /// Scratch.
    since: Pose,
    mixed: Pose,
}

impl Blend {
    pub fn new(heap: &Pose, first: &Pose) -> Self {
        Self { heap: heap.clone(), first: first.clone(), since: first.clone(), mixed: heap.clone() }
    }

    /// The pose in which `playing` has this weight.
    pub fn at<'a>(&'a mut self, weight: f32, playing: &'a Pose) -> &'a Pose {
        if weight >= 1.0 {
            return playing;
        }
        let out: &mut Pose = &mut self.mixed;
        self.since.clone_from(playing);
        out.clone_from(&self.heap);
        // All are of one skeleton, so none of these can fail.
        let _ = (self.since.subtract(&self.first), out.mix(&self.first, weight), out.add(&self.since, weight));
        out
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct GetUp {
    /// The normal of the ground under the root, in world space.
    up: Vec3,
    poses: Blend,
    /// How far the blend has got, 0 to 1; how much of it goes by in a second, and the most that can.
    progress: f32,
    rate: f32,
    fastest: f32,
    pub seconds_left: f32,
    /// The rotation that keeps each body out of the ground, as a rotation vector.
    lifts: Vec<Vec3>,
    /// How far each hand and then each foot is raised, m.
    raises: [f32; 4],
}

impl GetUp {
    /// The side that is down. It changes from `before` only once the body is well past lying on its side.
    pub fn lying(def: &Checked, bodies: &[Body], before: Option<Lying>) -> Lying {
        let upward = [0, def.anatomy.chest].map(|i| (def.axes_of(i, bodies[i].placement) * Vec3::Z).y);
        let bias = before.map_or(0.0, |lying| if lying == Lying::Back { LYING_HYSTERESIS } else { -LYING_HYSTERESIS });
        if upward[0] + upward[1] + bias > 0.0 { Lying::Back } else { Lying::Front }
    }

    /// The root for the pose `first` (placements about a root at the origin). It puts that pose most nearly on the
    /// bodies, pelvis over pelvis and with the heading that leaves the least mass to be moved, and is then turned and
    /// shifted as far as is needed for room.
    pub fn root(at: &Situation<'_>, first: &[Placement]) -> Placement {
        let (def, bodies) = (at.def, &at.physics.bodies);
        let pelvis = bodies[0].placement.position;
        let posed = |body: usize| flat(first[body] * def.bodies[body].shape.center() - first[0].position);
        let (mut sin, mut cos) = (0.0, 0.0);
        for (i, (def, body)) in def.bodies.iter().zip(bodies).enumerate() {
            let actual = flat(body.placement * def.shape.center() - pelvis);
            sin += def.mass * posed(i).cross(actual).y;
            cos += def.mass * posed(i).dot(actual);
        }
        let heading = math::atan2(sin, cos);
        let rotation = Quat::from_rotation_y(heading);
        let to_head = rotation * posed(def.anatomy.head.unwrap_or(def.anatomy.chest));
        let spot = at.spot(Trunk { pelvis, to_head, to_stand: rotation * -flat(first[0].position) });
        Placement::new(spot.stand, Quat::from_rotation_y(heading + spot.turn))
    }

    /// A get-up of `seconds` on ground whose normal is `up`. `speed` is the top speed of a limb in an even blend of 1 s.
    pub fn new(def: &Checked, up: Vec3, poses: Blend, speed: f32, seconds: f32) -> Self {
        let [shortest, longest] = BLEND_TIME.map(|time| time * def.anatomy.pace);
        let rate = 1.0 / (EASE_PEAK * speed / (LIMB_SPEED * def.anatomy.pace)).clamp(shortest, longest);
        let (lifts, raises) = (vec![Vec3::ZERO; def.bodies.len()], [0.0; 4]);
        let mut get_up =
            Self { up, poses, progress: 0.0, rate, fastest: MOST_HURRY * rate, seconds_left: f32::MAX, lifts, raises };
        get_up.end_within(seconds);
        get_up
    }

    /// Has it end within `seconds`, or as soon after as the blend can.
    pub fn end_within(&mut self, seconds: f32) {
        self.rate = ((1.0 - self.progress) / seconds.max(f32::MIN_POSITIVE)).clamp(self.rate, self.fastest);
        self.seconds_left = self.seconds_left.min(seconds.max((1.0 - self.progress) / self.rate));
    }

    /// Follows a teleport.
    pub fn rotate(&mut self, rotation: Quat) {
        self.up = rotation * self.up;
    }

    /// Moves on by a step.
    pub fn advance(&mut self, ground: &Ground, dt: f32) {
        (self.progress, self.seconds_left) = ((self.progress + self.rate * dt).min(1.0), self.seconds_left - dt);
        self.rotate(ground.rotation);
    }

    /// The pose of the moment, when the animation is at `playing`.
    pub fn pose<'a>(&'a mut self, playing: &'a Pose) -> &'a Pose {
        self.poses.at(ease(self.progress), playing)
    }

    /// Fits a figure at `root`, which was animated on a level floor, to the real ground.
    pub fn fit_to_ground(&mut self, figure: &mut Figure<'_>, at: &Situation<'_>, root: Vec3) {
        let (size, pace) = (at.def.anatomy.size, at.def.anatomy.pace);
        let fade = ease(self.seconds_left / (FADE_TIME * pace));
        let [low, high] = UPRIGHT_BETWEEN.map(|height| height * size);
        let upright = ease((figure.at(0).y - root.y - low) / (high - low));
        if self.up != Vec3::Y {
            // The heap lies on the slope already, so only the animation's part of the blend is tilted.
            let tilt = Quat::from_scaled_axis(arc(Vec3::Y, self.up) * ease(self.progress) * (1.0 - upright) * fade);
            figure.align(0, Placement::new(root + tilt * (figure.at(0) - root), tilt * figure.frames[0].rotation));
        }
        self.lift_limbs(figure, root, at.dt / pace);
        self.raise_ends(figure, at, root, fade);
    }

    /// Joints blend each by its own shortest way, which can take a limb through the ground. This lifts it back.
    fn lift_limbs(&mut self, figure: &mut Figure<'_>, root: Vec3, dt: f32) {
        let weight = ease((1.0 - self.progress) / LIFT_FADE);
        for (body, lift) in self.lifts.iter_mut().enumerate().filter(|(body, _)| !figure.def.is_trunk(*body)) {
            let (joint, shape) = (figure.at(body), figure.def.bodies[body].shape.placed(figure.frames[body]));
            let bone = if shape.a.distance(joint) > shape.b.distance(joint) { shape.a } else { shape.b } - joint;
            let depth = LIFT_CLEARANCE * shape.radius - (joint + bone - root).dot(self.up);
            let depth = depth.clamp(0.0, bone.length()) * weight;
            // A limb that passes straight down would be lifted first to one side and then to the other, hence the rate.
            *lift = lift.move_towards(arc(bone, bone + self.up * depth), LIFT_RATE * dt);
            if *lift != Vec3::ZERO {
                figure.turn(body, *lift);
            }
        }
    }

    /// Puts hands and feet on top of steps and slopes that they would be in.
    fn raise_ends(&mut self, figure: &mut Figure<'_>, at: &Situation<'_>, root: Vec3, fade: f32) {
        let (anatomy, most) = (&at.def.anatomy, MOST_RAISE * at.def.anatomy.size);
        let limbs = anatomy.arms.into_iter().chain([0, 1].map(|side| anatomy.legs.map(|legs| legs[side])));
        for (limb, raise) in limbs.zip(&mut self.raises) {
            let Some(limb) = limb else { continue };
            let shape = at.def.bodies[limb.end].shape.placed(figure.frames[limb.end]);
            // The world is still as it was a step ago.
            let behind = at.ground.carry(root) - root;
            let floor = at.floor_under(shape.center() - behind + Vec3::Y * most, most + shape.radius);
            let wanted = floor.map_or(0.0, |floor| floor.point.y + behind.y - shape.bottom().max(root.y - most));
            let wanted = wanted.min(floor.map_or(0.0, |floor| 2.0 * (floor.point.y + behind.y - root.y).abs()));
            let step = RAISE_SPEED * anatomy.pace * at.dt;
            *raise += (wanted.max(0.0) * fade * ease(self.progress) - *raise).clamp(-step, step);
            if *raise > 1e-3 * anatomy.size {
                figure.plant(limb, figure.at(limb.end) + Vec3::Y * *raise);
            }
        }
    }
}
