//! A matrix for every joint, in model space.

use crate::kernel::{self, LANES, Link, Matrix};
use crate::{JointId, Pose, Skeleton, Socket, Status, Transform};
use glam::{Affine3A, Mat4, Quat, Vec3};
use std::fmt;

/// Every joint of a pose in model space, as column-major matrices that are exact for any scales.
///
/// Reading a joint that it does not have gives the identity. `clone_from` reuses the memory.
#[derive(PartialEq)]
pub struct ModelPose {
    /// Slot 0 is the identity, which stands in as the parent of top joints; joint `j` is in slot `j + 1`.
    /// Those that fill up the last block mean nothing.
    slots: Vec<Matrix>,
    len: usize,
}

impl ModelPose {
    /// The skeleton's rest pose.
    pub fn new(skeleton: &Skeleton) -> Self {
        skeleton.rest_model().clone()
    }

    pub(crate) fn from_links(links: &[Link], pose: &Pose) -> Self {
        let mut slots = vec![bytemuck::cast(Mat4::IDENTITY); pose.blocks.len() * LANES + 1];
        kernel::run(kernel::ToModel { links, local: &pose.blocks, slots: &mut slots });
        Self { slots, len: pose.len() }
    }

    /// Takes `pose` from local to model space.
    #[inline]
    pub fn update(&mut self, skeleton: &Skeleton, pose: &Pose) -> Status {
        if self.len != skeleton.len() || self.len != pose.len() {
            return Status::Mismatch;
        }
        kernel::run(kernel::ToModel { links: skeleton.links(), local: &pose.blocks, slots: &mut self.slots });
        Status::Ok
    }

    /// Every joint's matrix, in joint order.
    #[inline]
    pub fn matrices(&self) -> &[Mat4] {
        bytemuck::cast_slice(&self.slots[1..=self.len])
    }

    /// The matrix that takes the joint's space to model space.
    #[inline]
    pub fn matrix(&self, joint: JointId) -> Mat4 {
        self.slots
            .get(joint.index() + 1)
            .filter(|_| joint.index() < self.len)
            .map_or(Mat4::IDENTITY, |&m| bytemuck::cast(m))
    }

    /// The same as a 3×4 matrix.
    #[inline]
    pub fn affine(&self, joint: JointId) -> Affine3A {
        Affine3A::from_mat4(self.matrix(joint))
    }

    /// The joint's position in model space, in metres.
    #[inline]
    pub fn position(&self, joint: JointId) -> Vec3 {
        self.matrix(joint).w_axis.truncate()
    }

    /// The joint's rotation in model space, with its scale taken out.
    #[inline]
    pub fn rotation(&self, joint: JointId) -> Quat {
        self.transform(joint).rotation
    }

    /// The joint in model space, split as by [`Transform::from_affine`].
    #[inline]
    pub fn transform(&self, joint: JointId) -> Transform {
        Transform::from_affine(self.affine(joint))
    }

    /// A socket in model space, split as by [`Transform::from_affine`].
    pub fn socket(&self, socket: &Socket) -> Transform {
        Transform::from_affine(self.affine(socket.joint) * socket.offset.to_affine())
    }
}

impl Clone for ModelPose {
    fn clone(&self) -> Self {
        Self { slots: self.slots.clone(), len: self.len }
    }

    fn clone_from(&mut self, source: &Self) {
        self.slots.clone_from(&source.slots);
        self.len = source.len;
    }
}

impl fmt::Debug for ModelPose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.matrices()).finish()
    }
}
