//! The kernel: one tree to a vector lane.
//!
//! A lane's result depends on nothing but its own input. Lanes that are done, or empty, are masked; work that only some
//! lanes need adds exact zeros to the others.

mod algebra;
mod batch;
mod converge;
mod integrate;
mod joints;
mod pass;
mod pins;
mod prepare;
mod transfer;

use batch::Batch;

use super::group::Member;
use super::tree::Tree;
use crate::glam::{Vec3, Vec3A};
use crate::lanes::Lane;

/// One of the equal parts of a step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Substep {
    /// Its length, s.
    pub dt: f32,
    pub number: u32,
    pub count: u32,
}

impl Substep {
    /// The share of the step that is done at its start, and at its end.
    #[inline(always)]
    pub fn shares(self) -> (f32, f32) {
        (self.number as f32 / self.count as f32, (self.number + 1) as f32 / self.count as f32)
    }
}

/// A batch of trees that have the same parents and kinds of joint, for one instruction set.
pub(super) trait Kernel: Send + Sync {
    /// How many trees it has room for.
    fn width(&self) -> usize;

    /// Takes the trees in for a step. `lanes` has the member that is in each lane.
    fn load(&mut self, members: &[Member], lanes: &[Lane]);

    /// Takes their contacts in for a substep, and gives each its slot.
    fn begin(&mut self, step: Substep, members: &mut [Member], lanes: &[Lane]);

    /// Improves the lanes whose bits are set in `live`, and returns those that need another pass.
    fn pass(&mut self, number: u32, live: u32) -> u32;

    /// The velocity that a link's contacts are relative to in this substep.
    fn drift(&self, link: usize, lane: Lane) -> Vec3A;

    /// The velocity of a contact's point after the last pass.
    fn velocity(&self, slot: usize, lane: Lane) -> Vec3A;

    /// The impulse on it.
    fn impulse(&self, slot: usize, lane: Lane) -> Vec3;

    /// Changes a contact's goal and weight for the next pass.
    fn aim(&mut self, slot: usize, lane: Lane, goal: Vec3A, weight: f32);

    /// Moves the trees on by the substep, and hands them their motion and their contacts' impulses.
    fn end(&mut self, members: &mut [Member], lanes: &[Lane]);

    /// Puts the tree of a lane back where it was before the step, at rest.
    fn undo(&self, tree: &mut Tree, lane: Lane);
}

/// How many lanes [`kernel`] gives.
pub(super) fn width(most: usize) -> usize {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    match crate::lanes::level() {
        level if level.as_avx512().is_some() && most >= 16 => return 16,
        level if level.as_avx2().is_some() && most >= 8 => return 8,
        _ => {}
    }
    let _ = most;
    4
}

/// The widest kernel that the processor has, of no more than `most` lanes. The narrowest has 4.
pub(super) fn kernel(most: usize) -> Box<dyn Kernel> {
    let level: fearless_simd::Level = crate::lanes::level();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        if let Some(simd) = level.as_avx512().filter(|_| most >= 16) {
            return Box::new(Batch::new(simd));
        }
        if let Some(simd) = level.as_avx2().filter(|_| most >= 8) {
            return Box::new(Batch::new(simd));
        }
        if let Some(simd) = level.as_sse2() {
            return Box::new(Batch::new(simd));
        }
    }
    #[cfg(target_arch = "x86_64")]
    unreachable!("every x86-64 processor has SSE2");
    #[cfg(not(target_arch = "x86_64"))]
    {
        let _ = most;
        fearless_simd::dispatch!(level, simd => Box::new(Batch::new(simd)) as Box<dyn Kernel>)
    }
}
