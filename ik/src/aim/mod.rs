//! Aim and look-at on a pose.

mod sight;

pub use sight::{AimLimit, Pivot, Sight};

use glam::{Affine3A, Quat, Vec3};
use sinew_rig::{Humanoid, JointId, JointKey, Pose, Role, Similarity, Skeleton};
use smallvec::SmallVec;

use crate::Status;
use crate::error::{self, Error};
use crate::path::{self, Path};

const MAX_JOINTS: usize = 16;

/// Turns a run of joints so that a ray, fixed to the last of them or below, passes through a target.
#[derive(Clone, Debug, PartialEq)]
pub struct Aim {
    /// From the top of the skeleton to the joint that carries the ray, with the share of each joint that turns.
    path: Vec<(JointId, Option<f32>)>,
    origin: Vec3,
    forward: Vec3,
    limit: AimLimit,
    joint_count: usize,
}

impl Aim {
    /// An aim over up to 16 `joints`, each below the one before, with their shares of the turn.
    ///
    /// The ray starts at `origin` and runs along `forward`, both in the space of `carrier`, which is the last of the
    /// joints or hangs from it.
    pub fn new<K: JointKey>(
        skeleton: &Skeleton,
        joints: impl IntoIterator<Item = (K, f32)>,
        carrier: impl JointKey,
        origin: Vec3,
        forward: Vec3,
    ) -> Result<Self, Error> {
        let carrier = skeleton.joint(carrier)?;
        let mut shares: Vec<(JointId, f32)> = Vec::new();
        for (joint, share) in joints {
            let joint = skeleton.joint(joint)?;
            if let Some(&(above, _)) = shares.last() {
                Path::between(skeleton, above, joint)?;
            }
            shares.push((joint, error::within("share", share, 0.0..=1e6)?));
        }
        error::within("number of joints", shares.len() as f32, 1.0..=MAX_JOINTS as f32)?;
        error::within("sum of shares", shares.iter().map(|pair| pair.1).sum(), 1e-6..=f32::MAX)?;
        if let Some(&(last, _)) = shares.last().filter(|last| last.0 != carrier) {
            Path::between(skeleton, last, carrier)?;
        }
        let share = |joint| shares.iter().find(|pair| pair.0 == joint).map(|pair| pair.1);
        Ok(Self {
            path: Path::to(skeleton, carrier).0.into_iter().map(|joint| (joint, share(joint))).collect(),
            origin: error::point("origin", origin)?,
            forward: error::direction("forward", forward)?,
            limit: AimLimit::FREE,
            joint_count: skeleton.len(),
        })
    }

    /// A humanoid's gaze from between its eyes, spread over chest, neck and head, within 100° of yaw and 60° of pitch.
    pub fn look(skeleton: &Skeleton, humanoid: &Humanoid) -> Result<Self, Error> {
        let (rest, head) = (skeleton.rest_model(), humanoid.joint(Role::Head));
        let mut joints: Vec<(JointId, f32)> = [(Role::Chest, 0.1), (Role::UpperChest, 0.15), (Role::Neck, 0.3)]
            .into_iter()
            .filter_map(|(role, share)| Some((humanoid.get(role)?, share)))
            .filter(|&(joint, _)| skeleton.is_within(head, joint))
            .collect();
        joints.push((head, 0.45));
        let forward = humanoid.facing(skeleton) * Vec3::Z;
        let size = 0.12 * rest.position(head).distance(rest.position(humanoid.joint(Role::Hips)));
        let eyes = match (humanoid.get(Role::LeftEye), humanoid.get(Role::RightEye)) {
            (Some(left), Some(right)) => rest.position(left).midpoint(rest.position(right)),
            _ => rest.position(head) + (Vec3::Y + forward) * size,
        };
        let to_head = rest.affine(head).inverse();
        let aim =
            Self::new(skeleton, joints, head, to_head.transform_point3(eyes), to_head.transform_vector3(forward))?;
        Ok(aim.with_limit(AimLimit::upright(Vec3::Y, 100_f32.to_radians(), 60_f32.to_radians())?))
    }

    /// Limits the whole turn, from the animated direction. Its up axis is in model space.
    #[must_use]
    pub fn with_limit(mut self, limit: AimLimit) -> Self {
        self.limit = limit;
        self
    }

    /// The ray's origin and unit direction in model space.
    pub fn ray(&self, pose: &Pose) -> (Vec3, Vec3) {
        self.ray_on(&self.path.iter().fold(Affine3A::IDENTITY, |above, step| above * pose.get(step.0).to_affine()))
    }

    /// Aims at `target`, in model space. `weight` is 0 to 1.
    pub fn solve(&self, pose: &mut Pose, target: Vec3, weight: f32) -> Status {
        if pose.len() != self.joint_count {
            return Status::Mismatch;
        }
        self.solve_even(pose, target, weight).unwrap_or_else(|| self.solve_uneven(pose, target, weight))
    }

    /// `None`, with the pose as it was, if a joint is mirrored or unevenly scaled.
    fn solve_even(&self, pose: &mut Pose, target: Vec3, weight: f32) -> Option<Status> {
        let mut pivots: SmallVec<[Pivot; MAX_JOINTS]> = SmallVec::new();
        let mut parents: SmallVec<[(JointId, Quat); MAX_JOINTS]> = SmallVec::new();
        let mut placed = Similarity::IDENTITY;
        for &(joint, share) in &self.path {
            let parent = placed.rotation;
            placed = placed * Similarity::of_joint(pose, joint)?;
            if let Some(share) = share {
                pivots.push(Pivot::new(placed.position.into(), share));
                parents.push((joint, parent));
            }
        }
        let sight =
            Sight::new(placed.transform_point(self.origin.into()).into(), placed.rotate(self.forward.into()).into());
        let reach = sight.limit(self.limit).aim(&mut pivots, target, weight);
        if !reach.is_refusal() && weight > 0.0 {
            for (pivot, &(joint, parent)) in pivots.iter().zip(&parents) {
                path::turn_even_joint(pose, joint, parent, pivot.turn);
            }
        }
        Some(reach)
    }

    fn solve_uneven(&self, pose: &mut Pose, target: Vec3, weight: f32) -> Status {
        let mut pivots: SmallVec<[Pivot; MAX_JOINTS]> = SmallVec::new();
        let mut parents: SmallVec<[(JointId, Affine3A); MAX_JOINTS]> = SmallVec::new();
        let mut placed = Affine3A::IDENTITY;
        for &(joint, share) in &self.path {
            let parent = placed;
            placed = parent * pose.get(joint).to_affine();
            if let Some(share) = share {
                pivots.push(Pivot::new(placed.translation.into(), share));
                parents.push((joint, parent));
            }
        }
        let (origin, forward) = self.ray_on(&placed);
        let reach = Sight::new(origin, forward).limit(self.limit).aim(&mut pivots, target, weight);
        if reach.is_refusal() || weight <= 0.0 {
            return reach;
        }
        for (pivot, (joint, parent)) in pivots.iter().zip(&parents) {
            path::turn_joint(pose, *joint, parent, pivot.turn);
        }
        // Under an uneven scale a turn is not quite the turn that was asked for.
        let misses = |(origin, forward): (Vec3, Vec3)| !sight::is_on_target(origin, forward, target);
        if weight >= 1.0 && misses(self.ray(pose)) { reach.and(Status::Limited) } else { reach }
    }

    fn ray_on(&self, carrier: &Affine3A) -> (Vec3, Vec3) {
        (carrier.transform_point3(self.origin), carrier.transform_vector3(self.forward).normalize_or_zero())
    }
}
