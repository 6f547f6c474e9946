//! Chains of any length on a pose.

mod link;
mod methods;
mod solver;
mod state;

pub use link::{Limit, Link};
pub use solver::{ChainSolver, Method};
pub use state::ChainState;

use glam::{Affine3A, Mat4, Quat, Vec3};
use sinew_rig::{JointId, JointKey, Pose, Skeleton};

use crate::error::{self, Error};
use crate::path::{self, Path};
use crate::{Status, Target, math};

/// A run of joints of one skeleton, solved by iteration: a spine, tail, tentacle or stretchy arm.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    /// From the anchor to the tip.
    joints: Vec<JointId>,
    /// The rest rotation and limit of each joint but the tip.
    limits: Vec<(Quat, Limit)>,
    /// The rest translation, in its parent's space, of the lower joint of each bone.
    rest_bones: Vec<Vec3>,
    /// Whether the tip is the anchor's ancestor.
    reversed: bool,
    above: Path,
    solver: ChainSolver,
    joint_count: usize,
}

impl Chain {
    /// The most bones that a chain on a pose can have. [`ChainSolver`] takes any number.
    pub const MAX_BONES: usize = 128;

    /// The chain whose `anchor` stays in place while its `tip` goes to the target.
    ///
    /// Either may be the other's ancestor. If the tip is, as when a snake's skeleton starts at its head, everything
    /// below the anchor lies still and whatever else hangs from the chain follows it.
    pub fn new(skeleton: &Skeleton, anchor: impl JointKey, tip: impl JointKey) -> Result<Self, Error> {
        let (anchor, tip) = (skeleton.joint(anchor)?, skeleton.joint(tip)?);
        let reversed = anchor != tip && skeleton.is_within(anchor, tip);
        let (top, bottom) = if reversed { (tip, anchor) } else { (anchor, tip) };
        let mut joints = [vec![top], Path::between(skeleton, top, bottom)?.0, vec![bottom]].concat();
        error::within("number of bones", (joints.len() - 1) as f32, 1.0..=Self::MAX_BONES as f32)?;
        if reversed {
            joints.reverse();
        }
        let rest = skeleton.rest_pose();
        Ok(Self {
            limits: joints[..joints.len() - 1].iter().map(|&joint| (rest.rotation(joint), Limit::FREE)).collect(),
            rest_bones: joints.windows(2).map(|bone| rest.translation(bone[0].max(bone[1]))).collect(),
            joints,
            reversed,
            above: Path::above(skeleton, top),
            solver: ChainSolver::default(),
            joint_count: skeleton.len(),
        })
    }

    /// Limits one joint, which may be any but the tip.
    pub fn with_limit(mut self, skeleton: &Skeleton, joint: impl JointKey, limit: Limit) -> Result<Self, Error> {
        let joint = skeleton.joint(joint)?;
        let slot = self.joints.iter().zip(&mut self.limits).find(|(j, _)| **j == joint);
        slot.ok_or_else(|| Error::NotInSolver { joint: skeleton.name(joint).into() })?.1.1 = limit;
        Ok(self)
    }

    /// Gives every joint the same limit.
    #[must_use]
    pub fn with_limit_all(mut self, limit: Limit) -> Self {
        self.limits.iter_mut().for_each(|slot| slot.1 = limit);
        self
    }

    /// Sets the method, tolerance and iteration cap.
    #[must_use]
    pub fn with_solver(mut self, solver: ChainSolver) -> Self {
        self.solver = solver;
        self
    }

    /// The joints, from the anchor to the tip.
    pub fn joints(&self) -> &[JointId] {
        &self.joints
    }

    /// Bends the chain so that its tip is on `target`, in model space. In a tick, use [`Chain::update`].
    ///
    /// Stretch moves the joints apart and leaves their scales alone; see [`Chain::stretch_skin`].
    pub fn solve(&self, pose: &mut Pose, target: impl Into<Target>) -> Status {
        self.solve_after(pose, &target.into(), None)
    }

    /// As [`Chain::solve`], on a freshly animated `pose`, `dt` seconds after the last call with this `state`.
    ///
    /// Hinges can give a chain two families of shapes, such as an elbow up or down. It keeps to the one that it has for
    /// as long as that reaches, and then moves to the other at a limited speed, which gives [`Status::Limited`].
    pub fn update(&self, state: &mut ChainState, pose: &mut Pose, target: impl Into<Target>, dt: f32) -> Status {
        self.solve_after(pose, &target.into(), Some((state, dt)))
    }

    fn solve_after(&self, pose: &mut Pose, target: &Target, past: Option<(&mut ChainState, f32)>) -> Status {
        const BLANK: Link = Link::new(Quat::IDENTITY, Vec3::ZERO);
        match self.limits.len() {
            bones @ ..=16 => self.solve_with(pose, target, past, &mut [BLANK; 16][..bones]),
            bones => self.solve_with(pose, target, past, &mut [BLANK; Self::MAX_BONES][..bones]),
        }
    }

    /// Scales each of the chain's bones along its own axis by its length over its rest length, in the model-space
    /// `matrices` (one for each joint) that go to skinning. The tip and everything else keep their size.
    ///
    /// A local scale cannot do this: the joints below would inherit it as a shear.
    pub fn stretch_skin(&self, pose: &Pose, matrices: &mut [Mat4]) {
        for (bone, rest) in self.joints.windows(2).zip(&self.rest_bones) {
            let (upper, lower) = (bone[0].min(bone[1]), bone[0].max(bone[1]));
            let factor = pose.translation(lower).length() / rest.length();
            if let (Some(matrix), Some(axis), true) =
                (matrices.get_mut(upper.index()), rest.try_normalize(), factor.is_finite())
            {
                let [x, y, z] = Vec3::AXES.map(|unit| unit + axis * axis.dot(unit) * (factor - 1.0));
                *matrix *= Mat4::from_mat3(glam::Mat3::from_cols(x, y, z));
            }
        }
    }

    fn solve_with(
        &self,
        pose: &mut Pose,
        target: &Target,
        past: Option<(&mut ChainState, f32)>,
        links: &mut [Link],
    ) -> Status {
        if pose.len() != self.joint_count {
            return Status::Mismatch;
        }
        let above = self.above.affine(pose);
        let space = self.space(pose, above);
        let unit = math::cbrt(space.matrix3.determinant().abs());
        let Some(inverse) = path::invert(&space) else { return Status::BadNumber };
        self.read(pose, links, unit);
        let inner = target.transformed(&(Affine3A::from_scale(Vec3::splat(unit)) * inverse));
        let (reach, stretch) = self.solver.solve_stretched(links, &inner, past);
        if reach.is_refusal() || target.weight == 0.0 {
            return reach;
        }

        let placed = self.write(pose, links, stretch, above, &space);
        if let Some(rotation) = target.rotation {
            self.turn_tip(pose, &placed, math::part(path::turn_to(&placed, rotation), target.weight));
        }
        let miss = target.position.distance(placed.translation.into());
        let slack = 1.5 * self.solver.tolerance + 4e-6 * target.position.length();
        if reach.is_reached() && target.weight == 1.0 && miss > slack { Status::Limited } else { reach }
    }

    /// Turns each joint of `pose` to the legal rotation that its `shares` stand for, with the anchor held in place.
    #[cfg(feature = "proptest")]
    pub(crate) fn set_shares(&self, pose: &mut Pose, shares: &[Vec3]) {
        let above = self.above.affine(pose);
        let (space, mut links) =
            (self.space(pose, above), vec![Link::new(Quat::IDENTITY, Vec3::ZERO); self.limits.len()]);
        self.read(pose, &mut links, 1.0);
        links.iter_mut().zip(shares).for_each(|(link, &shares)| link.set_shares(shares));
        self.write(pose, &links, 1.0, above, &space);
    }

    /// The chain's space, which has the anchor at its origin and the axes that the first link turns in.
    #[inline]
    fn space(&self, pose: &Pose, above: Affine3A) -> Affine3A {
        if self.reversed {
            self.bottom(pose, above)
        } else {
            above * Affine3A::from_translation(pose.translation(self.joints[0]))
        }
    }

    /// Puts `links` into the pose, and gives the tip in model space.
    #[inline]
    fn write(&self, pose: &mut Pose, links: &[Link], stretch: f32, above: Affine3A, space: &Affine3A) -> Affine3A {
        for (bone, link) in self.joints.windows(2).zip(links) {
            let _ = pose.set_rotation(bone[0], if self.reversed { link.rotation.conjugate() } else { link.rotation });
            let lower = bone[0].max(bone[1]);
            let _ = pose.set_translation(lower, pose.translation(lower) * stretch);
        }
        let tip = self.joints[links.len()];
        let mut placed = self.bottom(pose, above);
        if self.reversed {
            // Carry the whole chain back, by its top joint, to where the anchor was.
            path::turn_joint(pose, tip, &above, path::turn_to(&placed, math::rotation_of(&space.matrix3)));
            let _ =
                path::shift_joint(pose, tip, &above, (space.translation - self.bottom(pose, above).translation).into());
            placed = above * pose.get(tip).to_affine();
        }
        placed
    }

    /// Fills `links` from the pose, in metres.
    fn read(&self, pose: &Pose, links: &mut [Link], mut unit: f32) {
        for ((bone, &(rest, limit)), link) in self.joints.windows(2).zip(&self.limits).zip(links) {
            let (joint, scale) = (pose.get(bone[0]), pose.scale(bone[0]).x);
            *link = if self.reversed {
                unit /= scale;
                Link::new(joint.rotation.conjugate(), -joint.translation * unit)
                    .limit(rest.conjugate(), limit.reversed(rest))
            } else {
                unit *= scale;
                Link::new(joint.rotation, pose.translation(bone[1]) * unit).limit(rest, limit)
            };
        }
    }

    /// The chain's lowest joint in model space.
    fn bottom(&self, pose: &Pose, above: Affine3A) -> Affine3A {
        let step = |above: Affine3A, &joint: &JointId| above * pose.get(joint).to_affine();
        if self.reversed { self.joints.iter().rev().fold(above, step) } else { self.joints.iter().fold(above, step) }
    }

    /// Turns the tip, which `placed` places in model space, and leaves the rest of the chain where it is.
    fn turn_tip(&self, pose: &mut Pose, placed: &Affine3A, turn: Quat) {
        let [.., next, tip] = self.joints[..] else { return };
        let local = math::into_frame(&placed.matrix3, turn);
        let _ = pose.set_rotation(tip, pose.rotation(tip) * local);
        if self.reversed {
            let _ = pose.set_translation(next, local.conjugate() * pose.translation(next));
            let _ = pose.set_rotation(next, local.conjugate() * pose.rotation(next));
        }
    }
}
