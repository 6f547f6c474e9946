//! Writing a simulation into a pose whose scales are uniform, with one body in each lane.

use fearless_simd::Simd;
use sinew_rig::{Pose, Transform};

use super::BodyMap;
use crate::Placement;
use crate::error::Status;
use crate::glam::{Quat, Vec3};
use crate::lanes::{self, BLOCK, Mask, Real, Rotation, Vector, Wide, Work};

/// The arguments of [`BodyMap::show`], for a nested map and a root of one scale.
pub(super) struct Show<'a, W> {
    pub map: &'a BodyMap,
    pub root: Transform,
    /// As in a [`MappedPose`](super::MappedPose).
    pub animated: &'a [Placement],
    pub mounts: &'a [Placement],
    pub locals: &'a [Placement],
    pub placements: &'a mut [Placement],
    pub weight: W,
    pub pose: &'a mut Pose,
}

impl<W: Fn(usize) -> f32> Work for Show<'_, W> {
    type Output = Status;

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) -> Status {
        let (count, mut status) = (self.placements.len(), Status::Ok);
        let mut shares: [f32; BodyMap::MOST_NESTED] = [1.0; BodyMap::MOST_NESTED];
        for (body, share) in shares[..count].iter_mut().enumerate() {
            *share = (self.weight)(body);
        }
        for first in (0..count).step_by(Real::<S>::LANES) {
            let lanes: usize = Real::<S>::LANES.min(count - first);
            let (rotation, share) = self.blend(simd, first, Real::load(simd, &shares[first..]), &mut status);
            let (bone, local) = self.hang(simd, first, rotation);
            let columns: [Real<S>; BLOCK] = [local.x, local.y, local.z, local.w, bone.x, bone.y, bone.z, share];
            lanes::rows(
                columns,
                lanes,
                #[inline(always)]
                |lane, row| {
                    let (body, bone, share) = (first + lane, Vec3::from_slice(&row[4..]), row[7]);
                    let site = &self.map.sites[body];
                    // Positions are from the root's until the end.
                    self.placements[body].position = match site.carrier {
                        Some(above) => self.placements[above].position + bone,
                        None => self.shift_first(bone, share),
                    };
                    shares[body] = share;
                    if share + shares[site.carrier.unwrap_or(0)] > 0.0 {
                        let _ = self.pose.set_rotation(site.joint, Quat::from_slice(row));
                    } else if self.pose.rotation(site.joint) != self.locals[body].rotation {
                        let _ = self.pose.set_rotation(site.joint, self.locals[body].rotation);
                    }
                },
            );
        }
        self.placements.iter_mut().for_each(|placement| placement.position += self.root.translation);
        status
    }
}

impl<W: Fn(usize) -> f32> Show<'_, W> {
    /// Gives the lanes from `first` on their shown rotations in world space. Returns those, and their shares of physics.
    #[inline(always)]
    fn blend<S: Simd>(&mut self, simd: S, first: usize, share: Real<S>, status: &mut Status) -> (Rotation<S>, Real<S>) {
        let (position, simulated) = lanes::placements(simd, self.placements, first);
        let is_valid: Mask<S> = position.dot(position).below(1e12)
            & (simulated.dot(simulated) - 1.0).abs().below(0.02)
            & (share.is_positive() | share.below(1.0));
        let share: Real<S> = share.only(is_valid).at_least(0.0).at_most(1.0);
        let is_partial: Mask<S> = share.below(1.0);
        if !is_partial.any() {
            return (simulated, share);
        }
        *status = (*status).max(if (!is_valid).any() { Status::BadNumber } else { Status::Ok });
        let animated = Rotation::all(simd, self.root.rotation).after(lanes::placements(simd, self.animated, first).1);
        let shown: Rotation<S> =
            animated.slerp(simulated, share).or(share.is_positive(), animated).or(is_partial, simulated);
        for (lane, placement) in self.placements[first..].iter_mut().take(Real::<S>::LANES).enumerate() {
            if is_partial.bits() >> lane & 1 != 0 {
                placement.rotation = shown.get(lane);
            }
        }
        (shown, share)
    }

    /// For the lanes from `first` on: the way from the body above, in world space, and the joint's local rotation.
    #[inline(always)]
    fn hang<S: Simd>(&self, simd: S, first: usize, rotation: Rotation<S>) -> (Vector<S>, Rotation<S>) {
        let parents: &[u8] = &self.map.above[first / BLOCK][first % BLOCK..][..Real::<S>::LANES];
        let (_, parent) = lanes::gather_placements(simd, |lane| &self.placements[usize::from(parents[lane])]);
        let parent: Rotation<S> =
            Rotation::all(simd, self.root.rotation).or(Mask::from_bits(simd, u32::from(first == 0)), parent);
        let (anchor, turn) = lanes::placements(simd, self.mounts, first);
        (parent.apply(anchor * Real::splat(simd, self.root.scale.x)), parent.after(turn).inverse().after(rotation))
    }

    /// Moves the first body's joint by its `share` of the way from `animated` to the simulation, and returns where it
    /// then is. Both are from the root, along the world's axes.
    fn shift_first(&mut self, animated: Vec3, share: f32) -> Vec3 {
        let (joint, simulated) = (self.map.sites[0].joint, self.placements[0].position - self.root.translation);
        let shift: Vec3 = if share > 0.0 { (simulated - animated) * share } else { Vec3::ZERO };
        let above = self.map.chains.iter().take_while(|above| **above != joint);
        let scale: f32 = above.fold(self.root.scale.x, |scale, above| scale * self.pose.scale(*above).x);
        let into_parent: Quat = (self.root.rotation * self.mounts[0].rotation).conjugate();
        let _ = self.pose.set_translation(joint, self.locals[0].position + into_parent * shift / scale);
        animated + shift
    }
}
