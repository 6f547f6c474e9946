//! A transform for every joint, local to its parent.

use crate::kernel::{Block, LANES};
use crate::transform::{checked_rotation, in_range, mirrored};
use crate::{JointId, Skeleton, Status, Transform};
use glam::{Affine3A, Quat, Vec3};
use std::fmt;

/// A transform for every joint of a skeleton, each local to its parent.
///
/// A pose holds only finite numbers and unit rotations: a setter refuses anything else and says so. Reading a joint
/// that the pose does not have gives the identity. Only making a pose allocates; `clone_from` reuses the memory.
#[derive(PartialEq)]
pub struct Pose {
    pub(crate) blocks: Vec<Block>,
    len: usize,
}

impl Pose {
    /// The skeleton's rest pose.
    pub fn new(skeleton: &Skeleton) -> Self {
        skeleton.rest_pose().clone()
    }

    /// A pose of `joints` identity transforms, which as an additive layer changes nothing.
    pub fn identity(joints: usize) -> Self {
        Self { blocks: vec![Block::IDENTITY; joints.div_ceil(LANES)], len: joints }
    }

    /// The number of joints.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no joints.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Asks for its joints, as [`prefetch`](crate::prefetch) does.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch(&self) {
        crate::prefetch(&self.blocks[..]);
    }

    /// Takes over another pose of the same size.
    #[inline]
    pub fn copy_from(&mut self, other: &Pose) -> Status {
        if self.len != other.len {
            return Status::Mismatch;
        }
        self.blocks.copy_from_slice(&other.blocks);
        Status::Ok
    }

    /// The joint's local transform.
    #[inline(always)]
    pub fn get(&self, joint: JointId) -> Transform {
        let (block, lane) = self.lane(joint);
        block.get(lane)
    }

    /// The joint's local translation.
    #[inline]
    pub fn translation(&self, joint: JointId) -> Vec3 {
        let (block, lane) = self.lane(joint);
        block.vector(Block::TRANSLATION, lane)
    }

    /// The joint's local rotation.
    #[inline]
    pub fn rotation(&self, joint: JointId) -> Quat {
        let (block, lane) = self.lane(joint);
        block.rotation(lane)
    }

    /// The joint's local scale.
    #[inline]
    pub fn scale(&self, joint: JointId) -> Vec3 {
        let (block, lane) = self.lane(joint);
        block.vector(Block::SCALE, lane)
    }

    /// Whether every joint's scale is positive, and the same along its three axes to within a hundredth of a percent.
    pub fn has_uniform_scales(&self) -> bool {
        self.blocks.iter().all(|block| {
            let [x, y, z] = [0, 1, 2].map(|axis| &block.0[Block::SCALE + axis].0);
            (0..LANES).fold(true, |all, i| all & ((y[i] - x[i]).abs() + (z[i] - x[i]).abs() < 1e-4 * x[i]))
        })
    }

    /// Every local transform, in joint order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Transform> + '_ {
        (0..self.len).map(|index| self.blocks[index / LANES].get(index % LANES))
    }

    /// Sets the joint's local transform, normalising its rotation.
    #[inline]
    pub fn set(&mut self, joint: JointId, local: Transform) -> Status {
        self.write(joint, local.checked(), Block::set)
    }

    /// Sets the joint's local translation.
    #[inline]
    pub fn set_translation(&mut self, joint: JointId, local: Vec3) -> Status {
        self.write(joint, in_range(local).then_some(local), |b, lane, v| b.set_vector(Block::TRANSLATION, lane, v))
    }

    /// Sets the joint's local rotation, normalising it.
    #[inline]
    pub fn set_rotation(&mut self, joint: JointId, local: Quat) -> Status {
        self.write(joint, checked_rotation(local), Block::set_rotation)
    }

    /// Sets the joint's local scale.
    #[inline]
    pub fn set_scale(&mut self, joint: JointId, local: Vec3) -> Status {
        self.write(joint, in_range(local).then_some(local), |b, lane, v| b.set_vector(Block::SCALE, lane, v))
    }

    /// One joint in model space, found by walking up its parents; exact for any scales.
    /// For more than a few joints, [`ModelPose`](crate::ModelPose) is faster.
    pub fn model_affine(&self, skeleton: &Skeleton, joint: JointId) -> Affine3A {
        skeleton.ancestors(joint).fold(self.get(joint).to_affine(), |below, j| self.get(j).to_affine() * below)
    }

    /// As [`Pose::model_affine`], in separate parts; exact unless an ancestor's scale is non-uniform.
    pub fn model_transform(&self, skeleton: &Skeleton, joint: JointId) -> Transform {
        skeleton.ancestors(joint).fold(self.get(joint), |below, j| self.get(j) * below)
    }

    /// Turns one joint to a rotation given in model space. Its children follow.
    pub fn set_model_rotation(&mut self, skeleton: &Skeleton, joint: JointId, model: Quat) -> Status {
        let parent = skeleton.parent(joint).map_or(Transform::IDENTITY, |p| self.model_transform(skeleton, p));
        self.set_rotation(joint, mirrored(parent.rotation.conjugate() * model, parent.scale))
    }

    /// Moves one joint to a position given in model space, in metres. Its children follow.
    pub fn set_model_position(&mut self, skeleton: &Skeleton, joint: JointId, model: Vec3) -> Status {
        let parent = skeleton.parent(joint).map_or(Affine3A::IDENTITY, |p| self.model_affine(skeleton, p));
        self.set_translation(joint, parent.inverse().transform_point3(model))
    }

    /// Padding lanes hold the identity, so they need no check of their own.
    #[inline(always)]
    fn lane(&self, joint: JointId) -> (&Block, usize) {
        (self.blocks.get(joint.index() / LANES).unwrap_or(&Block::IDENTITY), joint.index() % LANES)
    }

    #[inline(always)]
    fn write<T>(&mut self, joint: JointId, value: Option<T>, put: impl FnOnce(&mut Block, usize, T)) -> Status {
        if joint.index() >= self.len {
            return Status::Mismatch;
        }
        let Some(value) = value else { return Status::BadNumber };
        put(&mut self.blocks[joint.index() / LANES], joint.index() % LANES, value);
        Status::Ok
    }
}

impl Clone for Pose {
    fn clone(&self) -> Self {
        Self { blocks: self.blocks.clone(), len: self.len }
    }

    fn clone_from(&mut self, source: &Self) {
        self.blocks.clone_from(&source.blocks);
        self.len = source.len;
    }
}

impl fmt::Debug for Pose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Pose {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Pose {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let transforms = Vec::<Transform>::deserialize(deserializer)?;
        let mut pose = Self::identity(transforms.len());
        for (index, transform) in transforms.into_iter().enumerate() {
            if transform.checked().is_none() {
                return Err(serde::de::Error::custom(format_args!("joint {index} of a pose is not finite")));
            }
            // A rotation that is only a little off keeps its bits, so that a replay does.
            let near_unit = transform.rotation.is_normalized();
            let transform = if near_unit { transform } else { transform.checked().unwrap_or_default() };
            pose.blocks[index / LANES].set(index % LANES, transform);
        }
        Ok(pose)
    }
}
