//! Builds a file's clips, to a precision that suits the figure and within the file's budget.

use super::error::Fault;
use super::limits::Budget;
use crate::{Clip, ClipBuilder, Skeleton};

pub struct Clips<'a> {
    skeleton: &'a Skeleton,
    tolerance: f32,
    budget: Budget,
}

impl<'a> Clips<'a> {
    pub fn new(skeleton: &'a Skeleton, file_bytes: usize) -> Self {
        let tolerance = skeleton.clip_tolerance();
        Self { skeleton, tolerance, budget: Budget::new("frames times joints", 1 << 22, 32, file_bytes) }
    }

    /// Refuses at once a clip whose `frames` could not be stored.
    pub fn start(&mut self, name: &str, duration: f32, frames: usize) -> Result<ClipBuilder<'a>, Fault> {
        let (left, cost) = (self.budget.left(), self.cost(frames));
        if cost > left {
            self.budget.spend(cost).map_err(|fault| fault.within(format_args!("clip `{name}`")))?;
        }
        Ok(Clip::builder(self.skeleton, name, duration).tolerance(self.tolerance).joint_frames(left))
    }

    pub fn finish(&mut self, builder: ClipBuilder) -> Result<Clip, Fault> {
        let clip = builder.build()?;
        self.budget.spend(self.cost(clip.frame_times().len()))?;
        Ok(clip)
    }

    fn cost(&self, frames: usize) -> usize {
        frames.max(2).saturating_mul(self.skeleton.len().max(8))
    }
}
