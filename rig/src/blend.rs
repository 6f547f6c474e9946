//! Weighted, masked and additive blends of poses.

use crate::{Mask, Pose, Region, Status, kernel};

/// One input of [`Pose::blend`].
#[derive(Clone, Copy, Debug)]
pub struct Layer<'a> {
    pub(crate) pose: &'a Pose,
    pub(crate) weight: f32,
    pub(crate) mask: Option<&'a Mask>,
}

impl<'a> Layer<'a> {
    /// `pose` at a weight that is relative to the other layers'. A negative weight counts as 0.
    #[inline]
    pub fn new(pose: &'a Pose, weight: f32) -> Self {
        Self { pose, weight, mask: None }
    }

    /// The same layer with its weight multiplied, joint by joint, by `mask`.
    #[inline]
    #[must_use]
    pub fn mask(self, mask: &'a Mask) -> Self {
        Self { mask: Some(mask), ..self }
    }
}

impl Pose {
    /// Becomes the weighted mean of `layers`. A joint on which no layer has weight keeps its transform.
    ///
    /// Rotations go the short way. Beyond rounding, neither the order of the layers nor the sign of a quaternion matters.
    #[inline]
    pub fn blend(&mut self, layers: &[Layer<'_>]) -> Status {
        let mut heaviest = 0.0_f32;
        for layer in layers {
            let status = self.check(layer.pose, layer.weight, layer.mask);
            if !status.is_ok() {
                return status;
            }
            heaviest = heaviest.max(layer.weight);
        }
        let mut active = layers.iter().filter(|layer| layer.weight > 0.0);
        match (active.next(), active.next(), active.next()) {
            (None, ..) => {}
            (Some(a), None, _) if a.mask.is_none() => self.blocks.copy_from_slice(&a.pose.blocks),
            (Some(a), Some(b), None) if a.mask.is_none() && b.mask.is_none() => {
                let t = 1.0 / (1.0 + a.weight / b.weight);
                kernel::run(kernel::Between { a: &a.pose.blocks, b: &b.pose.blocks, t, out: &mut self.blocks });
            }
            _ => kernel::run(kernel::Mean { layers, heaviest, out: &mut self.blocks }),
        }
        Status::Ok
    }

    /// Moves toward `other`: a `weight` of 0 changes nothing and 1 gives `other`. The weight is clamped to 0..=1.
    #[inline]
    pub fn mix(&mut self, other: &Pose, weight: f32) -> Status {
        self.mix_in(Region::ALL, other, weight, None)
    }

    /// As [`Pose::mix`], with the weight multiplied, joint by joint, by `mask`.
    #[inline]
    pub fn mix_masked(&mut self, other: &Pose, weight: f32, mask: &Mask) -> Status {
        self.mix_in(Region::ALL, other, weight, Some(mask))
    }

    /// As [`Pose::mix`] or [`Pose::mix_masked`] for the joints in `region`. The others stay as they are.
    ///
    /// What `other` holds outside [`Mask::reached`] does not matter. At a `weight` of 1, nor does what this pose holds
    /// inside [`Mask::covered`].
    #[inline]
    pub fn mix_in(&mut self, region: Region, other: &Pose, weight: f32, mask: Option<&Mask>) -> Status {
        let status = self.check(other, weight, mask);
        if status.is_ok() && weight > 0.0 {
            let layer = Layer { pose: other, weight: weight.min(1.0), mask };
            kernel::run(kernel::Mix { region, layer, out: &mut self.blocks });
        }
        status
    }

    /// Becomes the additive pose that takes `reference` to what this pose was.
    ///
    /// On an axis where the reference's scale is zero, the additive scale is 1.
    pub fn subtract(&mut self, reference: &Pose) -> Status {
        let status = self.check(reference, 1.0, None);
        if status.is_ok() {
            kernel::run(kernel::Subtract { reference: &reference.blocks, out: &mut self.blocks });
        }
        status
    }

    /// Applies an additive pose made by [`Pose::subtract`]: each joint keeps its own turn and then makes the additive
    /// one about its own axes. Translations add and scales multiply. The weight is clamped to 0..=1.
    pub fn add(&mut self, additive: &Pose, weight: f32) -> Status {
        self.add_with(additive, weight, None)
    }

    /// As [`Pose::add`], with the weight multiplied, joint by joint, by `mask`.
    pub fn add_masked(&mut self, additive: &Pose, weight: f32, mask: &Mask) -> Status {
        self.add_with(additive, weight, Some(mask))
    }

    fn add_with(&mut self, pose: &Pose, weight: f32, mask: Option<&Mask>) -> Status {
        let status = self.check(pose, weight, mask);
        if status.is_ok() && weight > 0.0 {
            kernel::run(kernel::Add { layer: Layer { pose, weight: weight.min(1.0), mask }, out: &mut self.blocks });
        }
        status
    }

    #[inline]
    fn check(&self, other: &Pose, weight: f32, mask: Option<&Mask>) -> Status {
        if other.len() != self.len() || mask.is_some_and(|mask| mask.len != self.len()) {
            Status::Mismatch
        } else if weight.is_finite() {
            Status::Ok
        } else {
            Status::BadNumber
        }
    }
}
