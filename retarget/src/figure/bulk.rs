//! How thick a figure's trunk and head are, which decides how it lies on the floor.

use super::Figure;
use super::ground::vertices_where;
use glam::Vec3;
use sinew_rig::{Humanoid, JointId, Model, Pose, Role};

/// The radius of the pelvis, chest and head of a figure without a mesh, in leg lengths.
pub const RADIUS: f32 = 0.125;
/// A part with fewer vertices says nothing about its shape.
const FEWEST_VERTICES: usize = 16;

/// A ball as thick as a part of the body is from front to back.
#[derive(Clone, Copy, Debug)]
pub struct Ball {
    joint: JointId,
    /// Local to `joint`.
    centre: Vec3,
    radius: f32,
}

pub fn measure(model: &Model, figure: &Figure, humanoid: &Humanoid) -> Vec<Ball> {
    let skeleton = &model.skeleton;
    let parts = [Role::Hips, Role::UpperChest, Role::Head].map(|role| humanoid.joint(role));
    let mut owners: Vec<Option<JointId>> = vec![None; skeleton.len()];
    humanoid.iter().for_each(|(_, joint)| owners[joint.index()] = Some(joint));
    // The pelvis may be a joint of its own. Hair and capes, which hang from the other parts, are not solid.
    owners[figure.pelvis_joint.index()] = Some(parts[0]);
    let ball = |joint: JointId| {
        let points = vertices_where(model, &figure.reference, |j| owners[j.index()] == Some(joint));
        let spans = [Vec3::Y, figure.facing * Vec3::Z].map(|axis| {
            let mut along: Vec<f32> = points.iter().map(|point| (*point - figure.at(joint)).dot(axis)).collect();
            along.sort_by(f32::total_cmp);
            let tail = along.len() / 50;
            (along.len() >= FEWEST_VERTICES).then(|| (along[tail], along[along.len() - 1 - tail]))
        });
        let (offset, radius) = match spans {
            [Some((low, high)), Some((back, front))] => {
                (figure.facing * Vec3::new(0.0, low + high, back + front) / 2.0, (front - back) / 2.0)
            }
            _ => (Vec3::ZERO, RADIUS * figure.leg),
        };
        Ball { joint, centre: figure.model[joint.index()].inverse_transform_point(figure.at(joint) + offset), radius }
    };
    parts.into_iter().map(ball).collect()
}

impl Figure {
    /// The gap between the floor and the lowest of pelvis, chest and head, in metres; `None` for a creature.
    pub fn clearance(&self, pose: &Pose) -> Option<f32> {
        let gap = |ball: &Ball| {
            pose.model_transform(&self.skeleton, ball.joint).transform_point(ball.centre).y
                - ball.radius
                - self.origin.y
        };
        self.bulk.iter().map(gap).reduce(f32::min)
    }
}
