//! Following the targets from step to step, with one body in each lane.

use fearless_simd::Simd;

use crate::Placement;
use crate::body::Body;
use crate::error::Status;
use crate::glam::Vec3;
use crate::lanes::{self, BLOCK, Mask, Real, Rotation, Rotations, Vector, Vectors, Wide, Work};

/// A target that moves faster than this (m/s), or turns faster than this (rad/s), was cut to and did not travel.
const JUMP_SPEED: f32 = 60.0;
const JUMP_SPIN: f32 = 90.0;

/// The targets of a block of bodies in the last step, in world space. Spare lanes repeat the last body.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct TargetBlock {
    pub start_position: Vectors,
    pub start_rotation: Rotations,
    pub end_position: Vectors,
    pub end_rotation: Rotations,
    /// The velocity at the centre of mass over that step, and over the one before.
    pub linear: Vectors,
    pub angular: Vectors,
    pub earlier_linear: Vectors,
    pub earlier_angular: Vectors,
}

/// The same for one body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub start: Placement,
    pub end: Placement,
    pub linear: Vec3,
    pub angular: Vec3,
    pub earlier_linear: Vec3,
    pub earlier_angular: Vec3,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Targets {
    pub blocks: Vec<TargetBlock>,
    /// The velocity of whatever the character rides on.
    pub frame_velocity: Vec3,
    /// Whether there have been any since the start or a restart.
    is_known: bool,
    /// Whether none has moved in the last two steps.
    is_still: bool,
    /// Set whenever any target or its velocity changes.
    pub has_changed: bool,
}

impl Targets {
    pub fn new(bodies: usize) -> Self {
        let blocks: Vec<TargetBlock> = vec![TargetBlock::default(); bodies.div_ceil(BLOCK)];
        Self { blocks, frame_velocity: Vec3::ZERO, is_known: false, is_still: false, has_changed: true }
    }

    #[inline]
    pub fn get(&self, body: usize) -> Target {
        let block: &TargetBlock = &self.blocks[body / BLOCK];
        Target {
            start: Placement::new(block.start_position.get(body), block.start_rotation.get(body)),
            end: Placement::new(block.end_position.get(body), block.end_rotation.get(body)),
            linear: block.linear.get(body),
            angular: block.angular.get(body),
            earlier_linear: block.earlier_linear.get(body),
            earlier_angular: block.earlier_angular.get(body),
        }
    }

    pub fn restart(&mut self) {
        (self.is_known, self.is_still) = (false, false);
        for block in &mut self.blocks {
            (block.linear, block.angular) = (Vectors::splat(self.frame_velocity), Vectors::default());
        }
    }

    /// Takes the `ends` of a step of `dt` seconds, one for each of `bodies`.
    pub fn advance(&mut self, bodies: &[Body], ends: &[Placement], dt: f32) -> Status {
        lanes::run(Advance { targets: self, bodies, ends, dt })
    }
}

struct Advance<'a> {
    targets: &'a mut Targets,
    bodies: &'a [Body],
    ends: &'a [Placement],
    dt: f32,
}

impl Work for Advance<'_> {
    type Output = Status;

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) -> Status {
        let may_stand: bool = self.targets.frame_velocity.length_squared() < JUMP_SPEED * JUMP_SPEED;
        let (was_still, mut status) = (std::mem::replace(&mut self.targets.is_still, true) && may_stand, Status::Ok);
        // Narrow vectors fill the spare lanes too, so that the state is the same on every processor.
        for first in (0..self.targets.blocks.len() * BLOCK).step_by(Real::<S>::LANES) {
            let (position, rotation) = self.end(simd, first, &mut status);
            let block: &TargetBlock = &self.targets.blocks[first / BLOCK];
            let (moved, turned) =
                (position - block.end_position.load(simd, first), rotation - block.end_rotation.load(simd, first));
            let has_moved: bool = (moved.dot(moved) + turned.dot(turned)).is_positive().any();
            if has_moved || !was_still {
                self.targets.has_changed = true;
                self.targets.is_still &= !has_moved && self.targets.is_known;
                status = status.max(self.travel(simd, first, position, rotation));
            }
        }
        self.targets.is_known = true;
        status
    }
}

impl Advance<'_> {
    /// The new targets of the lanes from `first` on. One that is invalid is replaced by the last good one.
    #[inline(always)]
    fn end<S: Simd>(&self, simd: S, first: usize, status: &mut Status) -> (Vector<S>, Rotation<S>) {
        let (position, rotation) = lanes::placements(simd, self.ends, first);
        let off: Real<S> = (rotation.dot(rotation) - 1.0).abs();
        let (is_near, is_unit) = (position.dot(position).below(1e12), off.below(1e-6));
        if !(!(is_near & is_unit)).any() {
            return (position, rotation);
        }
        // A unit quaternion keeps its bits, so that a target which stays is seen to.
        let (rotation, is_valid) = (rotation.or(is_unit, rotation.normalized()), is_near & off.below(0.02));
        *status = (*status).max(if (!is_valid).any() { Status::BadNumber } else { Status::Ok });
        let last = |lane: usize| {
            let body: usize = (first + lane).min(self.bodies.len() - 1);
            if self.targets.is_known { self.targets.get(body).end } else { self.bodies[body].placement }
        };
        (
            position.or(is_valid, Vector::gather(simd, |lane| last(lane).position)),
            rotation.or(is_valid, Rotation::gather(simd, |lane| last(lane).rotation)),
        )
    }

    /// Moves the lanes from `first` on to their new targets, and works out their velocities.
    #[inline(always)]
    fn travel<S: Simd>(&mut self, simd: S, first: usize, position: Vector<S>, rotation: Rotation<S>) -> Status {
        let (last, is_known) = (self.bodies.len() - 1, self.targets.is_known);
        let bodies: [&Body; BLOCK] = std::array::from_fn(|lane| &self.bodies[(first + lane).min(last)]);
        let center: Vector<S> = Vector::gather(simd, |lane| bodies[lane].local_center);
        let (frame, dt) = (Vector::all(simd, self.targets.frame_velocity), Real::splat(simd, self.dt));
        let block: &mut TargetBlock = &mut self.targets.blocks[first / BLOCK];
        let (from, turned_from) = (block.end_position.load(simd, first), block.end_rotation.load(simd, first));
        let linear: Vector<S> = ((position - from) + (rotation.apply(center) - turned_from.apply(center))) * dt.recip();
        let angular: Vector<S> = rotation.after(turned_from.inverse()).exact_rotation_vector() * dt.recip();
        let travelled: Mask<S> = (linear - frame).dot(linear - frame).below(JUMP_SPEED * JUMP_SPEED)
            & angular.dot(angular).below(JUMP_SPIN * JUMP_SPIN)
            & Mask::from_bits(simd, if is_known { u32::MAX } else { 0 });
        let (linear, angular) = (linear.or(travelled, frame), angular.only(travelled));
        let (earlier_linear, earlier_angular) = (block.linear.load(simd, first), block.angular.load(simd, first));
        block.start_position.store(first, from.or(travelled, position - frame * dt));
        block.start_rotation.store(first, turned_from.or(travelled, rotation));
        block.end_position.store(first, position);
        block.end_rotation.store(first, rotation);
        block.linear.store(first, linear);
        block.angular.store(first, angular);
        block.earlier_linear.store(first, earlier_linear);
        block.earlier_angular.store(first, earlier_angular);
        let speeds: Real<S> =
            linear.dot(linear) + earlier_linear.dot(earlier_linear) + earlier_angular.dot(earlier_angular);
        self.targets.is_still &= !speeds.is_positive().any();
        if is_known && (!travelled).any() { Status::Jumped } else { Status::Ok }
    }
}
