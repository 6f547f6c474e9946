//! Chooses the pose to start the reference pose from, and finds which way a figure faces.

use crate::math::{frame, position};
use glam::{Mat3, Quat, Vec3};
use sinew_rig::{Humanoid, Model, Pose, Role, Skeleton};
use std::f32::consts::FRAC_PI_2;

pub struct Stance {
    pub pose: Pose,
    /// Whether it is symmetric and erect, so that its trunk, head and feet can be taken as they are.
    pub neutral: bool,
    /// The turn from standing along +Y and facing +Z to how the body lies in `pose`.
    pub lie: Quat,
    /// The turn from +Z to the way that the figure faces in its own space.
    pub facing: Quat,
    /// Whether the rest pose stands along +Y.
    pub stands_at_rest: bool,
}

struct Posture {
    lie: Quat,
    /// Legs below and head above; some skeletons rest with every bone along one axis.
    human: bool,
    neutral: bool,
    /// Symmetric as only a modeller makes it, and no pose by chance.
    exact: bool,
}

impl Posture {
    fn of(skeleton: &Skeleton, humanoid: &Humanoid, pose: &Pose) -> Self {
        use Role::*;
        let at = |role: Role| position(skeleton, pose, humanoid.joint(role));
        let (middle, across) = (|r: Role| at(r).midpoint(at(r.mirrored())), |r: Role| at(r) - at(r.mirrored()));
        let (trunk, leg) = (middle(LeftUpperArm) - middle(LeftUpperLeg), middle(LeftUpperLeg) - middle(LeftFoot));
        let (thigh, shin) = (at(LeftLowerLeg) - at(LeftUpperLeg), at(LeftFoot) - at(LeftLowerLeg));
        let left = across(LeftUpperLeg).normalize_or(across(LeftUpperArm).normalize_or(Vec3::X));
        let slack = 0.04 * (thigh.length() + shin.length());
        let even = |role: Role, strictness: f32| {
            across(role).reject_from_normalized(left).length() * strictness < slack + 0.02 * across(role).length()
                && (middle(role) - middle(LeftUpperLeg)).dot(left).abs() * strictness < slack
        };
        let symmetric = [Head, LeftUpperArm, LeftLowerLeg, LeftFoot].into_iter().all(|role| even(role, 1.0));
        let exact = [LeftUpperArm, LeftLowerArm, LeftLowerLeg, LeftFoot].into_iter().all(|role| even(role, 5.0));
        let neutral = symmetric && trunk.angle_between(leg) < 0.4 && thigh.angle_between(shin) < 0.8;
        let lie = frame(left, trunk + leg);
        Self { lie, human: trunk.angle_between(leg) < 2.0, neutral, exact }
    }

    fn stands(&self) -> bool {
        self.human && (self.lie * Vec3::Y).y > 0.6
    }

    /// A figure in a pose is taken to face along the nearest axis, since hips and shoulders twist.
    fn facing(&self) -> Quat {
        let left = self.lie * Vec3::X;
        let yaw = crate::math::atan2(-left.z, left.x);
        let square = (yaw / FRAC_PI_2).round() * FRAC_PI_2;
        Quat::from_rotation_y(if self.exact && (yaw - square).abs() > 0.01 { yaw } else { square })
    }

    /// How the body lies, given that a modeller stands it along an axis even if it leans a little.
    fn squared(&self) -> Quat {
        let up = self.lie * Vec3::Y;
        let axis = |way: Vec3| Mat3::IDENTITY.col(way.abs().max_position()) * way.signum();
        let left = self.lie * Vec3::X;
        frame(
            if axis(left).dot(left) > 0.998 { axis(left) } else { left },
            if axis(up).dot(up) > 0.96 { axis(up) } else { up },
        )
    }
}

/// The rest pose if it is neutral; otherwise the bind pose or the start of a clip, if one of those is better.
pub fn choose(model: &Model, humanoid: &Humanoid) -> Stance {
    let skeleton = &model.skeleton;
    let judged = |pose: Pose| (Posture::of(skeleton, humanoid, &pose), pose);
    let start = model.clips.iter().find(|clip| clip.duration() > 0.0).or(model.clips.first()).map(|clip| {
        let mut pose = Pose::new(skeleton);
        let _ = clip.sample(0.0, &mut pose);
        pose
    });
    let others = model.bind_pose.clone().into_iter().chain(start).filter(|pose| pose.len() == skeleton.len());
    let mut poses: Vec<(Posture, Pose)> = [Pose::new(skeleton)].into_iter().chain(others).map(judged).collect();
    let stands_at_rest = poses[0].0.stands();
    let facing = if stands_at_rest { poses[0].0.facing() } else { Quat::IDENTITY };
    let chosen = poses.iter().position(|p| p.0.neutral).or(poses.iter().position(|p| p.0.human)).unwrap_or(0);
    let (posture, pose) = poses.swap_remove(chosen);
    let lie = if chosen == 0 && stands_at_rest { facing } else { posture.squared() };
    Stance { pose, neutral: posture.neutral, lie, facing, stands_at_rest }
}
