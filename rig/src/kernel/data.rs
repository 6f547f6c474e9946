//! How joints lie in memory.

use crate::Transform;
use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

/// Joints in one block.
pub(crate) const LANES: usize = 8;

/// One component of eight joints.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Row(pub [f32; LANES]);

/// One component of eight joints, in 16 bits each.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(16))]
pub(crate) struct Shorts(pub [i16; LANES]);

/// A column-major 4×4 matrix on one cache line, two columns to a row.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Matrix(pub [Row; 2]);

/// The transforms of eight joints: four rows of rotation, three of translation and three of scale.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Block(pub [Row; Block::ROWS]);

impl Block {
    pub const ROWS: usize = 10;
    pub const TRANSLATION: usize = 4;
    pub const SCALE: usize = 7;
    pub const IDENTITY: Self = {
        let (zero, one) = (Row([0.0; LANES]), Row([1.0; LANES]));
        Self([zero, zero, zero, one, zero, zero, zero, one, one, one])
    };

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Transform {
        Transform {
            translation: self.vector(Self::TRANSLATION, lane),
            rotation: self.rotation(lane),
            scale: self.vector(Self::SCALE, lane),
        }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, transform: Transform) {
        self.set_vector(Self::TRANSLATION, lane, transform.translation);
        self.set_rotation(lane, transform.rotation);
        self.set_vector(Self::SCALE, lane, transform.scale);
    }

    #[inline(always)]
    pub fn rotation(&self, lane: usize) -> Quat {
        Quat::from_xyzw(self.0[0].0[lane], self.0[1].0[lane], self.0[2].0[lane], self.0[3].0[lane])
    }

    #[inline(always)]
    pub fn set_rotation(&mut self, lane: usize, rotation: Quat) {
        [self.0[0].0[lane], self.0[1].0[lane], self.0[2].0[lane], self.0[3].0[lane]] = rotation.to_array();
    }

    #[inline(always)]
    pub fn vector(&self, first: usize, lane: usize) -> Vec3 {
        Vec3::new(self.0[first].0[lane], self.0[first + 1].0[lane], self.0[first + 2].0[lane])
    }

    #[inline(always)]
    pub fn set_vector(&mut self, first: usize, lane: usize, vector: Vec3) {
        [self.0[first].0[lane], self.0[first + 1].0[lane], self.0[first + 2].0[lane]] = vector.to_array();
    }
}
