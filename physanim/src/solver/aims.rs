//! Where a tree's links are pulled to in a step, with one link in each lane.

use fearless_simd::Simd;

use super::state::Velocity;
use crate::drive::TargetBlock;
use crate::glam::Vec3;
use crate::lanes::{BLOCK, Real, Reals, Rotation, Rotations, Vector, Vectors, Wide, Work};

/// A [`Velocity`] for each link of a block.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Velocities {
    pub linear: Vectors,
    pub angular: Vectors,
}

impl Velocities {
    #[inline(always)]
    pub fn get(&self, link: usize) -> Velocity {
        Velocity { linear: self.linear.get(link), angular: self.angular.get(link) }
    }

    /// Makes a link's velocity that of a point which is `moved` from its centre of mass.
    pub fn shift(&mut self, link: usize, moved: Vec3) {
        self.linear.set(link, self.linear.get(link) + self.angular.get(link).cross(moved));
    }
}

/// The aims of a block of links.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Aims {
    /// A [`Target`](super::state::Target) for each.
    pub from_position: Vectors,
    pub from_rotation: Rotations,
    pub to_position: Vectors,
    pub to_rotation: Rotations,
    /// The target's velocity as the kernel last took it, and as the drive did, which is along the chord.
    pub pace: Velocities,
    pub chord: Velocities,
    /// The share of its strength that blows have left it.
    pub vigour: Reals,
    /// How far its colliders' axes reach from its centre of mass, m.
    pub reach: Reals,
}

impl Default for Aims {
    fn default() -> Self {
        Self {
            from_position: Vectors::default(),
            from_rotation: Rotations::IDENTITY,
            to_position: Vectors::default(),
            to_rotation: Rotations::IDENTITY,
            pace: Velocities::default(),
            chord: Velocities::default(),
            vigour: Reals([1.0; BLOCK]),
            reach: Reals::default(),
        }
    }
}

/// Takes a drive's targets in. It gives the most that a pin is about to add to a link's speed, m/s.
pub(super) struct TakeTargets<'a> {
    pub aims: &'a mut [Aims],
    pub targets: &'a [TargetBlock],
    /// The tree's.
    pub origin: Vec3,
    pub is_pinned: bool,
    pub was_pinned: bool,
}

impl Work for TakeTargets<'_> {
    type Output = f32;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> f32 {
        let (start, end) = (self.targets[0].start_position.get(0), self.targets[0].end_position.get(0));
        let mut lurch: Real<S> = Real::zero(simd);
        for (aims, targets) in self.aims.iter_mut().zip(self.targets) {
            for first in (0..BLOCK).step_by(Real::<S>::LANES) {
                let from: Rotation<S> = targets.start_rotation.load(simd, first);
                let to: Rotation<S> = targets.end_rotation.load(simd, first);
                aims.from_position.store(first, targets.start_position.load(simd, first) - Vector::all(simd, start));
                aims.from_rotation.store(first, from);
                aims.to_position.store(first, targets.end_position.load(simd, first) - Vector::all(simd, end));
                aims.to_rotation.store(first, (-to).or(from.dot(to).is_negative(), to));
                if self.is_pinned {
                    lurch = lurch.max(take_velocities(simd, first, aims, targets, self.was_pinned));
                }
            }
        }
        self.aims[0].from_position.set(0, start - self.origin);
        self.aims[0].to_position.set(0, end - self.origin);
        (2.0 * (0..Real::<S>::LANES).fold(0.0, |most: f32, lane| most.max(lurch.get(lane)))).sqrt()
    }
}

/// Returns the square of how much the speed of each target's points has changed.
#[inline(always)]
fn take_velocities<S: Simd>(
    simd: S,
    first: usize,
    aims: &mut Aims,
    targets: &TargetBlock,
    was_pinned: bool,
) -> Real<S> {
    let mut changes: [Real<S>; 2] = [Real::zero(simd); 2];
    let linear = (&mut aims.pace.linear, &mut aims.chord.linear, &targets.linear, &targets.earlier_linear);
    let angular = (&mut aims.pace.angular, &mut aims.chord.angular, &targets.angular, &targets.earlier_angular);
    for ((pace, chord, now, earlier), change) in [linear, angular].into_iter().zip(&mut changes) {
        let (now, earlier) = (now.load(simd, first), earlier.load(simd, first));
        // The drive may have followed the targets alone meanwhile, or started afresh.
        let own: Vector<S> =
            if was_pinned { earlier + (pace.load(simd, first) - chord.load(simd, first)) } else { earlier };
        pace.store(first, own);
        chord.store(first, now);
        *change = (now - earlier).dot(now - earlier);
    }
    let reach: Real<S> = aims.reach.load(simd, first);
    changes[0] + changes[1] * reach * reach
}
