//! A procedural gait on a pose.

mod steps;

pub use steps::{Gait, GaitState};

use glam::{Affine3A, Quat, Vec3};
use sinew_rig::{JointId, JointKey, Pose, Skeleton};

use crate::controls::Solver;
use crate::path::{self, Path};
use crate::{Error, Ray, Status, Surface, Target, math};

/// Walks a skeleton with any number of legs by a [`Gait`], with no clip.
///
/// The rest pose is taken to stand on y = 0. The body is lowered as far as the stride needs.
#[derive(Clone, Debug, PartialEq)]
pub struct Walker {
    gait: Gait,
    body: JointId,
    above: Path,
    legs: Vec<Leg>,
    joint_count: usize,
}

#[derive(Clone, Debug, PartialEq)]
struct Leg {
    solver: Solver,
    hip: Path,
    length: f32,
    /// The foot joint's rest height and model rotation.
    height: f32,
    rotation: Quat,
}

impl Walker {
    /// A walker whose `legs`, each given as its first and last joint, hang from `body`.
    /// A leg with one knee is solved in closed form, and any other as a chain.
    pub fn new<K: JointKey>(
        skeleton: &Skeleton,
        body: impl JointKey,
        legs: impl IntoIterator<Item = (K, K)>,
    ) -> Result<Self, Error> {
        let (body, rest) = (skeleton.joint(body)?, skeleton.rest_model());
        let (mut homes, mut built, mut height) = (Vec::new(), Vec::new(), 0.0_f32);
        for (hip, foot) in legs {
            let (hip, foot) = (skeleton.joint(hip)?, skeleton.joint(foot)?);
            Path::between(skeleton, body, hip)?;
            let joints = [vec![hip], Path::between(skeleton, hip, foot)?.0, vec![foot]].concat();
            let length: f32 =
                joints.windows(2).map(|bone| rest.position(bone[0]).distance(rest.position(bone[1]))).sum();
            height = height.max(rest.position(hip).y).max(0.5 * length);
            homes.push(rest.position(foot).with_y(0.0));
            built.push(Leg {
                solver: Solver::new(skeleton, &joints)?,
                hip: Path::to(skeleton, hip),
                length,
                height: rest.position(foot).y,
                rotation: math::rotation_of(&rest.affine(foot).matrix3),
            });
        }
        let above = Path::above(skeleton, body);
        Ok(Self { gait: Gait::new(&homes, height)?, body, above, legs: built, joint_count: skeleton.len() })
    }

    /// Sets [`Gait::with_stride`].
    pub fn with_stride(self, metres: f32) -> Result<Self, Error> {
        Ok(Self { gait: self.gait.with_stride(metres)?, ..self })
    }

    /// Sets [`Gait::with_hop`].
    pub fn with_hop(self, metres: f32) -> Result<Self, Error> {
        Ok(Self { gait: self.gait.with_hop(metres)?, ..self })
    }

    /// Sets [`Gait::with_sway`].
    pub fn with_sway(self, metres: f32) -> Result<Self, Error> {
        Ok(Self { gait: self.gait.with_sway(metres)?, ..self })
    }

    /// Advances the gait as [`Gait::update`] does, and moves the body and legs of a fresh rest or idle `pose`.
    pub fn update(
        &self,
        state: &mut GaitState,
        pose: &mut Pose,
        root: impl Into<Affine3A>,
        velocity: Vec3,
        dt: f32,
        ground: impl FnMut(Ray) -> Option<Surface>,
    ) -> Status {
        let root = root.into();
        if pose.len() != self.joint_count {
            return Status::Mismatch;
        }
        let Some(to_model) = path::invert(&root) else { return Status::BadNumber };
        let stepped = self.gait.update(state, root, velocity, dt, ground);
        if stepped.is_refusal() {
            return stepped;
        }
        let targets = || {
            self.legs.iter().enumerate().filter_map(|(index, leg)| {
                let foot = state.foot(index)?;
                let tilt = math::arc(Vec3::Y, to_model.transform_vector3(foot.normal));
                let position = to_model.transform_point3(foot.point) + tilt * Vec3::Y * leg.height;
                Some((leg, Target::at(position).rotation(tilt * leg.rotation)))
            })
        };
        let mut offset = to_model.transform_vector3(state.body_offset());
        let drop = targets().fold(0.0_f32, |drop, (leg, target)| {
            let span = Vec3::from(leg.hip.affine(pose).translation) + offset - target.position;
            let room = (leg.length * leg.length * 0.999 - span.with_y(0.0).length_squared()).max(0.0).sqrt();
            drop.max((span.y - room).min(0.5 * leg.length))
        });
        offset.y -= drop;
        let _ = path::shift_joint(pose, self.body, &self.above.affine(pose), offset);
        targets().fold(stepped, |reach, (leg, target)| reach.and(leg.solver.solve(pose, target)))
    }
}
