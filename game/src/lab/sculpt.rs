//! Bodies made in code, from simple shapes that follow a skeleton's joints.

use super::canvas::Canvas;
use crate::view::{Color, Finish, Mesh};
use sinew_rig::glam::{Affine3A, Mat4, Quat, Vec3};
use sinew_rig::{JointId, Skeleton, SkeletonBuilder, Transform};
use std::sync::Arc;

/// Adds a run of unturned joints, each `step` metres on from the one before, and returns them.
pub fn limb<const N: usize>(
    builder: &mut SkeletonBuilder,
    parent: JointId,
    joints: [(String, Vec3); N],
) -> [JointId; N] {
    let mut last = parent;
    joints.map(|(name, step)| {
        last = builder.joint(name, Some(last), Transform::from_translation(step));
        last
    })
}

/// A mesh in the rest pose's model space, whose vertices name joints directly.
pub struct Sculpt<'a> {
    skeleton: &'a Skeleton,
    mesh: Mesh,
}

impl<'a> Sculpt<'a> {
    pub fn new(skeleton: &'a Skeleton) -> Self {
        Self { skeleton, mesh: Mesh::default() }
    }

    /// Adds a part. `bind` gives each point two joints, and the share of the second.
    pub fn add(&mut self, part: Mesh, place: Affine3A, color: Color, bind: impl Fn(Vec3) -> (JointId, JointId, f32)) {
        let first = self.mesh.vertices.len();
        self.mesh = std::mem::take(&mut self.mesh).with(part, place, color);
        for vertex in &mut self.mesh.vertices[first..] {
            let (a, b, share) = bind(vertex.position.into());
            (vertex.joints, vertex.weights) =
                ([a.index() as u16, b.index() as u16, 0, 0], [1.0 - share, share, 0.0, 0.0]);
        }
    }

    /// An ellipsoid at `offset` from a joint.
    pub fn blob(&mut self, joint: JointId, offset: Vec3, radii: Vec3, color: Color) {
        let centre = self.skeleton.rest_model().position(joint) + offset;
        let place = Affine3A::from_scale_rotation_translation(radii, Quat::IDENTITY, centre);
        self.add(Mesh::capsule(0.0, 1.0), place, color, |_| (joint, joint, 0.0));
    }

    /// A capsule over each bone of a run of joints.
    pub fn bones(&mut self, joints: &[JointId], radius: f32, color: Color) {
        for &[joint, next] in joints.array_windows() {
            let [from, to] = [joint, next].map(|end| self.skeleton.rest_model().position(end));
            let turn = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize());
            let place = Affine3A::from_rotation_translation(turn, from.midpoint(to));
            // The two outer caps go with the joints beyond them, which keep their size when the bones are stretched.
            let above = self.skeleton.parent(joint).filter(|_| joints[0] == joint);
            let bind = |at: Vec3| match above {
                Some(above) if (at - from).dot(to - from) < -1e-5 => (above, above, 0.0),
                _ => (joint, next, f32::from(joints.last() == Some(&next) && (at - to).dot(to - from) > 0.0)),
            };
            self.add(Mesh::capsule(from.distance(to) / 2.0, radius), place, color, bind);
        }
    }

    pub fn finish(self) -> Arc<Mesh> {
        self.mesh.into()
    }
}

impl Canvas<'_> {
    /// Draws a [`Sculpt`], given every joint's matrix in model space.
    pub fn sculpt(&mut self, mesh: &Arc<Mesh>, skeleton: &Skeleton, root: Transform, joints: &[Mat4], tint: Color) {
        let (root, rest) = (root.to_mat4(), skeleton.rest_model().matrices());
        let skin = joints.iter().zip(rest).map(|(joint, rest)| root * *joint * rest.inverse());
        self.scene.add_skinned(mesh, skin, tint, Finish::Plastic);
    }
}
