//! The part of a pose that is worth working on.

use crate::JointId;
use crate::kernel::LANES;
use std::ops::{BitAnd, BitOr, Sub};

/// A coarse set of joints, to which [`Clip::sample_in`](crate::Clip::sample_in) and [`Pose::mix_in`](crate::Pose::mix_in)
/// limit their work. With it, code that stacks layers need not sample what a mask leaves out or a higher layer hides.
///
/// Joints are in it or out of it in fixed groups, of eight on all but the largest skeletons. Get one from
/// [`Mask::reached`](crate::Mask::reached) or [`Mask::covered`](crate::Mask::covered), and combine them with `&`, `|` and `-`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region(u64);

impl Region {
    /// Every joint.
    pub const ALL: Self = Self(u64::MAX);
    /// No joint.
    pub const NONE: Self = Self(0);
    /// Blocks that lie this far apart share a bit.
    pub(crate) const BITS: usize = u64::BITS as usize;

    /// The least region that holds all of `joints`.
    #[inline]
    pub fn around(joints: impl IntoIterator<Item = JointId>) -> Self {
        joints.into_iter().fold(Self::NONE, |region, joint| region.with_block(joint.index() / LANES, true))
    }

    /// Whether the joint is in it.
    #[inline]
    pub fn contains(self, joint: JointId) -> bool {
        self.has_block(joint.index() / LANES)
    }

    #[inline(always)]
    pub(crate) fn has_block(self, block: usize) -> bool {
        self.0 >> (block % Self::BITS) & 1 == 1
    }

    /// The same region, with a block put in or taken out.
    #[inline]
    pub(crate) fn with_block(self, block: usize, is_in: bool) -> Self {
        let bit = block % Self::BITS;
        Self(self.0 & !(1 << bit) | u64::from(is_in) << bit)
    }
}

impl BitAnd for Region {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Region {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for Region {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
