//! Handles and IK for a skeleton that has no set-up.

use glam::{Quat, Vec3};
use sinew_rig::{JointId, JointKey, ModelPose, Pose, Skeleton};

use crate::error::{self, Error};
use crate::path::{self, Path};
use crate::{Chain, Status, Target, TwoBone, math};

/// The solver that suits a run of joints.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Solver {
    TwoBone(TwoBone),
    Chain(Chain),
}

impl Solver {
    /// `joints` are at least two, each below the one before.
    pub fn new(skeleton: &Skeleton, joints: &[JointId]) -> Result<Self, Error> {
        let (upper, end) = (joints[0], joints[joints.len() - 1]);
        let at = |joint| skeleton.rest_model().position(joint);
        let bend =
            |[a, b, c]: [JointId; 3]| (at(b) - at(a)).normalize_or_zero().cross((at(c) - at(b)).normalize_or_zero());
        // Joints on the straight stretches either side of a single bend are helpers, not knees.
        let mut knees = joints.array_windows().filter(|&&three| bend(three).length() > 0.01).map(|three| three[1]);
        match (knees.next(), knees.next(), joints) {
            // With no animation to lead it, even a slight bend in the rest pose is the best guide.
            (Some(knee), None, _) => TwoBone::new(skeleton, upper, knee, end)?
                .with_hinge(skeleton, bend([upper, knee, end]))
                .map(Self::TwoBone),
            (_, _, &[_, knee, _]) => TwoBone::new(skeleton, upper, knee, end).map(Self::TwoBone),
            _ => Chain::new(skeleton, upper, end).map(Self::Chain),
        }
    }

    pub fn solve(&self, pose: &mut Pose, target: Target) -> Status {
        match self {
            Self::TwoBone(limb) => limb.solve(pose, target),
            Self::Chain(chain) => chain.solve(pose, target),
        }
    }
}

/// Whether the last of three bones is a foot or clavicle: clearly shorter than the other two together, and at an angle
/// to them where they are nearly in line. A zigzag, such as a dog's hind leg, is all limb.
fn is_appendage([a, b, c, d]: [Vec3; 4]) -> bool {
    let bend = |from: Vec3, to: Vec3| math::angle(math::arc(from, to));
    bend(b - a, c - b) < 0.35 && bend(c - b, d - c) > 0.5 && c.distance(d) < 0.65 * a.distance(c)
}

/// A ball on a joint, to draw, pick and drag.
#[derive(Clone, Debug, PartialEq)]
pub struct Control {
    joint: JointId,
    radius: f32,
    above: Path,
    limb: Option<(Vec<JointId>, Solver)>,
}

impl Control {
    /// The joint that it moves.
    pub fn joint(&self) -> JointId {
        self.joint
    }

    /// Its radius in model-space metres; at first a quarter of the longest bone that meets the joint.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// The joints of the limb that ends here, from the top down. Empty if dragging this control moves only its joint.
    pub fn limb(&self) -> &[JointId] {
        self.limb.as_ref().map_or(&[], |limb| &limb.0)
    }
}

/// One [`Control`] for each joint of any skeleton, with IK on the limbs that it finds.
///
/// A limb is an unbranched run of at least two bones. Twist joints and the like do not count as branches. A clavicle
/// or a foot is left out of it: a short bone at either end, or one set at an angle to two that are nearly in line.
#[derive(Clone, Debug, PartialEq)]
pub struct Controls {
    controls: Vec<Control>,
}

impl Controls {
    /// Finds the controls and limbs of `skeleton` from its rest pose.
    pub fn new(skeleton: &Skeleton) -> Self {
        let at = |joint| skeleton.rest_model().position(joint);
        let bone = |joint| skeleton.parent(joint).map_or(0.0, |parent| at(joint).distance(at(parent)));
        let mut children = vec![Vec::new(); skeleton.len()];
        // The longest way from each joint down to a leaf.
        let mut depth = vec![0.0_f32; skeleton.len()];
        for joint in skeleton.joints().rev() {
            if let Some(parent) = skeleton.parent(joint) {
                children[parent.index()].push(joint);
                depth[parent.index()] = depth[parent.index()].max(depth[joint.index()] + bone(joint));
            }
        }
        let least = (0.01 * depth.iter().copied().fold(0.0, f32::max)).max(0.001);
        let mut controls: Vec<Control> = skeleton
            .joints()
            .map(|joint| {
                let longest = children[joint.index()].iter().map(|&child| bone(child)).fold(bone(joint), f32::max);
                Control { joint, radius: (0.25 * longest).max(least), above: Path::above(skeleton, joint), limb: None }
            })
            .collect();

        // A leaf beside a deeper branch is a helper, not a fork.
        let next = |joint: JointId| {
            let all = &children[joint.index()];
            let mut main = all.iter().copied().filter(|child| all.len() == 1 || !children[child.index()].is_empty());
            main.next().filter(|_| main.next().is_none())
        };
        for start in skeleton.joints().filter(|&joint| skeleton.parent(joint).is_none_or(|p| next(p) != Some(joint))) {
            let mut run: Vec<JointId> = std::iter::successors(Some(start), |&joint| next(joint)).collect();
            let longest = run[1..].iter().map(|&joint| bone(joint)).fold(0.0, f32::max);
            let long = |joint: &JointId| bone(*joint) > 0.65 * longest;
            let (Some(first), Some(last)) = (run[1..].iter().position(long), run[1..].iter().rposition(long)) else {
                continue;
            };
            run = run[first..=(last + 1).min(first + Chain::MAX_BONES)].to_vec();
            if let [a, b, c, d] = run[..] {
                if is_appendage([a, b, c, d].map(at)) {
                    run.pop();
                } else if is_appendage([d, c, b, a].map(at)) {
                    run.remove(0);
                }
            }
            if let (3.., Ok(solver)) = (run.len(), Solver::new(skeleton, &run)) {
                let end = run[run.len() - 1];
                controls[end.index()].limb = Some((run, solver));
            }
        }
        Self { controls }
    }

    /// Every control, in joint order.
    pub fn controls(&self) -> &[Control] {
        &self.controls
    }

    /// Sets one control's radius, in model-space metres.
    pub fn set_radius(&mut self, skeleton: &Skeleton, joint: impl JointKey, radius: f32) -> Result<(), Error> {
        let joint = skeleton.joint(joint)?;
        let control = self.controls.get_mut(joint.index());
        control.ok_or_else(|| Error::NotInSolver { joint: skeleton.name(joint).into() })?.radius =
            error::within("radius", radius, 0.0..=f32::MAX)?;
        Ok(())
    }

    /// The joint of the first control on a ray from `origin` along `direction`, in model space.
    pub fn pick(&self, model: &ModelPose, origin: Vec3, direction: Vec3) -> Option<JointId> {
        let direction = direction.try_normalize()?;
        let entry = |control: &Control| {
            let to = model.position(control.joint) - origin;
            let along = to.dot(direction);
            let half = (control.radius * control.radius - to.distance_squared(direction * along)).sqrt();
            (along + half >= 0.0).then_some((along - half, control.joint))
        };
        self.controls.iter().filter_map(entry).min_by(|a, b| a.0.total_cmp(&b.0)).map(|hit| hit.1)
    }

    /// Takes a control to `target`, in model space: by IK if a limb ends there, else by moving the joint itself.
    pub fn drag(&self, pose: &mut Pose, joint: JointId, target: impl Into<Target>) -> Status {
        let target = target.into();
        let Some(control) = self.control(pose, joint) else { return Status::Mismatch };
        if let Some((_, solver)) = &control.limb {
            return solver.solve(pose, target);
        }
        let parent = control.above.affine(pose);
        if !target.is_valid() || path::invert(&parent).is_none() {
            return Status::BadNumber;
        }
        if target.weight > 0.0 {
            let placed = parent * pose.get(joint).to_affine();
            let shift = (target.position - Vec3::from(placed.translation)) * target.weight;
            if !path::shift_joint(pose, joint, &parent, shift).is_ok() {
                return Status::BadNumber;
            }
            if let Some(rotation) = target.rotation {
                path::turn_joint(pose, joint, &parent, math::part(path::turn_to(&placed, rotation), target.weight));
            }
        }
        Status::Ok
    }

    /// Turns a control's joint about itself by `turn`, in model axes.
    pub fn turn(&self, pose: &mut Pose, joint: JointId, turn: Quat) -> Status {
        let Some(control) = self.control(pose, joint) else { return Status::Mismatch };
        let Some(turn) = math::unit(turn) else { return Status::BadNumber };
        path::turn_joint(pose, joint, &control.above.affine(pose), turn);
        Status::Ok
    }

    fn control(&self, pose: &Pose, joint: JointId) -> Option<&Control> {
        self.controls.get(joint.index()).filter(|_| pose.len() == self.controls.len())
    }
}
