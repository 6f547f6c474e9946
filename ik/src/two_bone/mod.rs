//! Arms and legs on a pose.

mod even;
mod limb;
mod twist;

pub use limb::{Bend, Limb};

use glam::{Affine3A, Quat, Vec3};
use sinew_rig::{Humanoid, JointId, JointKey, Pose, Side, Skeleton};

use crate::error::{self, Error};
use crate::path::{self, Path};
use crate::{Status, Target, math};
use twist::Twist;

/// An arm or leg of one skeleton, solved in closed form.
///
/// Other joints may lie between the three; they are carried rigidly. Twist joints of the lower bone take their share
/// of the roll that a target's rotation adds. Any scale above the limb is allowed, and any even scale within it.
#[derive(Clone, Debug, PartialEq)]
pub struct TwoBone {
    joints: [JointId; 3],
    above: Path,
    /// The joints between upper and lower, and between lower and end.
    between: [Path; 2],
    /// The ancestors of an end joint that does not hang from the limb.
    detached: Option<Path>,
    /// In the upper joint's space; zero if unknown.
    hinge: Vec3,
    twists: Vec<Twist>,
    joint_count: usize,
}

/// The limb's joints, and their parents, in the space of the upper joint's parent.
struct Placed {
    joints: [Affine3A; 3],
    parents: [Affine3A; 2],
}

impl TwoBone {
    /// The limb through three joints, each below the one before.
    ///
    /// If the rest pose is clearly bent, that sets the hinge. Otherwise the limb bends in the plane in which the pose
    /// has it bent, until [`TwoBone::with_hinge`] says better.
    pub fn new(
        skeleton: &Skeleton,
        upper: impl JointKey,
        lower: impl JointKey,
        end: impl JointKey,
    ) -> Result<Self, Error> {
        let joints = [skeleton.joint(upper)?, skeleton.joint(lower)?, skeleton.joint(end)?];
        Path::between(skeleton, joints[1], joints[2])?;
        Self::build(skeleton, joints, Vec3::ZERO)
    }

    /// A humanoid's arm, whose elbow bends the forearm forward.
    pub fn arm(skeleton: &Skeleton, humanoid: &Humanoid, side: Side) -> Result<Self, Error> {
        Self::build(skeleton, humanoid.arm(side), humanoid.facing(skeleton) * Vec3::Z)
    }

    /// A humanoid's leg, whose knee bends the shin back. A foot that hangs from the root is moved with the shin.
    pub fn leg(skeleton: &Skeleton, humanoid: &Humanoid, side: Side) -> Result<Self, Error> {
        Self::build(skeleton, humanoid.leg(side), humanoid.facing(skeleton) * Vec3::NEG_Z)
    }

    fn build(skeleton: &Skeleton, joints: [JointId; 3], bends_toward: Vec3) -> Result<Self, Error> {
        let [upper, lower, end] = joints;
        let to_end = Path::between(skeleton, lower, end).ok();
        if to_end.is_none() && (skeleton.is_within(end, upper) || skeleton.is_within(upper, end)) {
            Path::between(skeleton, lower, end)?;
        }
        let [a, b, c] = joints.map(|joint| skeleton.rest_model().position(joint));
        let limb = Self {
            joints,
            above: Path::above(skeleton, upper),
            detached: to_end.is_none().then(|| Path::above(skeleton, end)),
            between: [Path::between(skeleton, upper, lower)?, to_end.unwrap_or_default()],
            hinge: Vec3::ZERO,
            twists: Twist::find(skeleton, lower, end),
            joint_count: skeleton.len(),
        };
        let hinge = rest_hinge(b - a, c - b, bends_toward);
        if hinge == Vec3::ZERO { Ok(limb) } else { limb.with_hinge(skeleton, hinge) }
    }

    /// Sets the hinge: the model-space axis, in the rest pose, about which a positive turn bends the middle joint.
    pub fn with_hinge(mut self, skeleton: &Skeleton, axis: Vec3) -> Result<Self, Error> {
        let frame = skeleton.rest_model().affine(self.joints[0]).matrix3;
        let local = frame.inverse() * error::direction("hinge", axis)? * frame.determinant().signum();
        self.hinge = local.normalize_or_zero();
        Ok(self)
    }

    /// The upper, lower and end joints.
    pub fn joints(&self) -> [JointId; 3] {
        self.joints
    }

    /// Bends the limb so that its end is on `target`, in model space.
    pub fn solve(&self, pose: &mut Pose, target: impl Into<Target>) -> Status {
        let target = target.into();
        if pose.len() != self.joint_count {
            return Status::Mismatch;
        }
        match self.solve_even(pose, &target) {
            Some(status) => status,
            None => self.solve_uneven(pose, &target),
        }
    }

    /// The solve on matrices, which hold any scale.
    fn solve_uneven(&self, pose: &mut Pose, target: &Target) -> Status {
        let above = self.above.affine(pose);
        let Some(inverse) = path::invert(&above) else { return Status::BadNumber };
        // Solving in the parent's space makes every scale above the limb harmless.
        let inner = target.transformed(&inverse);
        let placed = self.place(pose, &inverse);
        let [root, mid, tip] = placed.joints.map(|joint| Vec3::from(joint.translation));
        let frame = placed.joints[0].matrix3;
        let hinge = (frame * self.hinge).normalize_or_zero() * frame.determinant().signum();
        let bend = Limb::new(root, mid, tip).hinge(hinge).solve(inner);
        if bend.status.is_refusal() || target.weight == 0.0 {
            return bend.status;
        }

        let [upper, lower, end] = self.joints;
        let _ = pose.set_rotation(upper, bend.upper * pose.rotation(upper));
        path::turn_joint(pose, lower, &placed.parents[0], bend.lower);
        if bend.stretch != 1.0 {
            self.lengthen(pose, bend.stretch);
        }
        if self.detached.is_some() {
            let _ = path::shift_joint(pose, end, &placed.parents[1], bend.tip - tip);
            path::turn_joint(pose, end, &placed.parents[1], bend.upper * bend.lower);
        }
        let placed = self.place(pose, &inverse);
        if let Some(rotation) = target.rotation {
            self.turn_end_to(pose, &above, &placed, rotation, target.weight);
        }
        // An uneven scale inside the limb changes its lengths as it turns.
        let miss = bend.tip.distance(placed.joints[2].translation.into());
        let slack = 5e-5 * (root.distance(mid) + mid.distance(tip)) + 1e-6 * root.length();
        if bend.status.is_reached() && miss > slack { Status::Limited } else { bend.status }
    }

    /// The three joints of `pose` in model space.
    pub(crate) fn model(&self, pose: &Pose) -> Result<[Affine3A; 3], Status> {
        if pose.len() != self.joint_count {
            return Err(Status::Mismatch);
        }
        let above = self.above.affine(pose);
        if !above.matrix3.determinant().recip().is_finite() {
            return Err(Status::BadNumber);
        }
        let upper = above * pose.get(self.joints[0]).to_affine();
        let lower = self.between[0].from(upper, pose) * pose.get(self.joints[1]).to_affine();
        let parent = self.detached.as_ref().map_or_else(|| self.between[1].from(lower, pose), |path| path.affine(pose));
        Ok([upper, lower, parent * pose.get(self.joints[2]).to_affine()])
    }

    /// Turns the three joints to model-space `rotations`.
    pub(crate) fn set_rotations(&self, pose: &mut Pose, rotations: [Quat; 3]) {
        if self.set_rotations_even(pose, rotations).is_some() {
            return;
        }
        let mut parent = self.above.affine(pose);
        let mut placed = parent;
        for ((joint, rotation), between) in self.joints.into_iter().zip(rotations).zip(&self.between) {
            let turn = path::turn_to(&(parent * pose.get(joint).to_affine()), rotation);
            path::turn_joint(pose, joint, &parent, turn);
            placed = parent * pose.get(joint).to_affine();
            parent = between.from(placed, pose);
        }
        let turn = path::turn_to(&(parent * pose.get(self.joints[2]).to_affine()), rotations[2]);
        self.turn_end(pose, &placed, &parent, turn);
    }

    /// Whether the end joint hangs from the limb.
    pub(crate) fn is_attached(&self) -> bool {
        self.detached.is_none()
    }

    #[inline]
    fn place(&self, pose: &Pose, from_model: &Affine3A) -> Placed {
        let upper = pose.get(self.joints[0]).to_affine();
        let first = self.between[0].from(upper, pose);
        let lower = first * pose.get(self.joints[1]).to_affine();
        let second = match &self.detached {
            Some(path) => path.from(*from_model, pose),
            None => self.between[1].from(lower, pose),
        };
        Placed { joints: [upper, lower, second * pose.get(self.joints[2]).to_affine()], parents: [first, second] }
    }

    /// Turns the end joint `weight` of the way to a model-space `rotation`.
    fn turn_end_to(&self, pose: &mut Pose, above: &Affine3A, placed: &Placed, rotation: Quat, weight: f32) {
        let turn = math::part(path::turn_to(&(*above * placed.joints[2]), rotation), weight);
        self.turn_end(pose, &(*above * placed.joints[1]), &(*above * placed.parents[1]), turn);
    }

    /// Turns the end joint by `turn` and shares its roll out. All three arguments are in model space.
    fn turn_end(&self, pose: &mut Pose, lower: &Affine3A, parent: &Affine3A, turn: Quat) {
        let end = self.joints[2];
        if self.twists.is_empty() {
            return path::turn_joint(pose, end, parent, turn);
        }
        let placed = *parent * pose.get(end).to_affine();
        let axis = Vec3::from(placed.translation - lower.translation).normalize_or_zero();
        let roll = math::swing_twist(turn, axis).1;
        for twist in &self.twists {
            twist.roll(pose, lower, axis, roll);
        }
        let parent = self.between[1].from(*lower, pose);
        let wanted = turn * math::rotation_of(&placed.matrix3);
        path::turn_joint(pose, end, &parent, path::turn_to(&(parent * pose.get(end).to_affine()), wanted));
    }

    fn lengthen(&self, pose: &mut Pose, factor: f32) {
        let beside = self.twists.iter().map(|twist| &twist.joint).filter(|joint| !self.between[1].0.contains(joint));
        let ends = &self.joints[1..if self.is_attached() { 3 } else { 2 }];
        for &joint in self.between.iter().flat_map(|path| &path.0).chain(ends).chain(beside) {
            let _ = pose.set_translation(joint, pose.translation(joint) * factor);
        }
    }
}

/// The hinge of a limb whose bones rest along `upper` and `lower`: that of the rest pose if it is clearly bent, else the
/// one that bends the lower bone `toward` the given direction, else zero.
pub(crate) fn rest_hinge(upper: Vec3, lower: Vec3, toward: Vec3) -> Vec3 {
    let upper = upper.normalize_or_zero();
    let bent = upper.cross(lower.normalize_or_zero());
    let anatomical = upper.cross(toward);
    if bent.length() > 0.3 {
        bent.normalize()
    } else if anatomical.length() > 0.3 || toward == Vec3::ZERO {
        anatomical.normalize_or_zero()
    } else {
        // A limb that rests along its bending direction was raised there, which turned that direction too.
        upper.cross(Vec3::Y * upper.dot(toward)).normalize_or_zero()
    }
}
