//! A weight for every joint.

use crate::kernel::{LANES, Row};
use crate::{Error, JointId, JointKey, Region, Skeleton, Status};

/// A weight from 0 to 1 for every joint, which limits a blend to part of the body.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    pub(crate) rows: Vec<Row>,
    pub(crate) len: usize,
    reached: Region,
    covered: Region,
}

impl Mask {
    /// Weight 0 on every joint.
    pub fn none(skeleton: &Skeleton) -> Self {
        Self::zero(skeleton.len())
    }

    pub(crate) fn zero(len: usize) -> Self {
        Self { rows: vec![Row([0.0; LANES]); len.div_ceil(LANES)], len, reached: Region::NONE, covered: Region::NONE }
    }

    /// Weight 1 on every joint.
    pub fn all(skeleton: &Skeleton) -> Self {
        Self::none(skeleton).inverted()
    }

    /// Weight on `top` and all that hangs from it, and none elsewhere.
    ///
    /// The weight rises in even steps over `soft_edge` joints before it is 1: with 2, `top` has ⅓ and its children ⅔.
    pub fn below(skeleton: &Skeleton, top: impl JointKey, soft_edge: usize) -> Result<Self, Error> {
        let top = skeleton.joint(top)?;
        let mut mask = Self::none(skeleton);
        let mut depths: Vec<Option<usize>> = vec![None; skeleton.len()];
        for joint in skeleton.joints() {
            let above = if joint == top { Some(0) } else { skeleton.parent(joint).and_then(|p| depths[p.index()]) };
            if let Some(above) = above {
                depths[joint.index()] = Some(above + 1);
                let _ = mask.set(joint, (above + 1) as f32 / (soft_edge as f32 + 1.0));
            }
        }
        Ok(mask)
    }

    /// The mask with one minus each weight.
    #[must_use]
    pub fn inverted(mut self) -> Self {
        for joint in (0..self.len).map(JointId::new) {
            let _ = self.set(joint, 1.0 - self.get(joint));
        }
        self
    }

    /// The joint's weight; 0 for a joint that is not in the skeleton.
    #[inline]
    pub fn get(&self, joint: JointId) -> f32 {
        self.rows.get(joint.index() / LANES).map_or(0.0, |row| row.0[joint.index() % LANES])
    }

    /// A region outside which every joint has weight 0.
    #[inline]
    pub fn reached(&self) -> Region {
        self.reached
    }

    /// A region inside which every joint has weight 1.
    #[inline]
    pub fn covered(&self) -> Region {
        self.covered
    }

    /// Sets one joint's weight, clamped to 0..=1.
    pub fn set(&mut self, joint: JointId, weight: f32) -> Status {
        if joint.index() >= self.len {
            return Status::Mismatch;
        }
        if !weight.is_finite() {
            return Status::BadNumber;
        }
        let block = joint.index() / LANES;
        self.rows[block].0[joint.index() % LANES] = weight.clamp(0.0, 1.0);
        let group = (block % Region::BITS..self.rows.len()).step_by(Region::BITS);
        let mut weights = group.flat_map(|block| self.rows[block].0.iter().take(self.len - block * LANES));
        self.reached = self.reached.with_block(block, weights.clone().any(|&weight| weight > 0.0));
        self.covered = self.covered.with_block(block, weights.all(|&weight| weight == 1.0));
        Status::Ok
    }
}
