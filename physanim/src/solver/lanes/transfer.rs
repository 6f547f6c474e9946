//! The links' way into the lanes, and out again.

use fearless_simd::Simd;

use super::batch::{Aim, Batch, Motion};
use crate::glam::{Quat, Vec3};
use crate::lanes::{self, BLOCK, Lane, MOST_LANES, Real, Reals, Rotation, Vector, Wide, own_frame};
use crate::solver::aims::Aims;
use crate::solver::group::Member;
use crate::solver::state;
use crate::solver::tree::{LinkState, Tree};

impl<S: Simd> Batch<S> {
    /// Takes in a tree's masses, limits and motors, unless the lane holds the same already.
    pub fn load_settings(&mut self, tree: &Tree, lane: Lane) {
        if self.makes[lane].replace(tree.make) != Some(tree.make) {
            for (link, own) in self.links.iter_mut().zip(&tree.links) {
                link.weight.set(lane, &own.weight);
                link.limit.set(lane, &own.limit);
            }
        }
        // Trees that were never driven have the same tuning, however many links they have.
        let tuning: u64 = tree.tuning ^ tree.links.len() as u64;
        if self.tunings[lane].replace(tuning) != Some(tuning) {
            for ((link, aim), own) in self.links.iter_mut().zip(&mut self.aims).zip(&tree.links) {
                let springs: &state::Springs = &tree.springs[usize::from(own.springs)];
                link.muscle.set(lane, &springs.muscle);
                aim.pins.set(lane, &springs.pins);
            }
        }
    }

    /// Takes in what changes from step to step, of `count` trees. The rest of the list repeats the first.
    #[inline(always)]
    pub fn load_links(&mut self, trees: &[&Tree; MOST_LANES], count: usize) {
        let (simd, length) = (self.simd, self.places.len());
        let links: [&[LinkState]; MOST_LANES] = std::array::from_fn(|lane| &trees[lane].links[..length]);
        for (i, link) in self.links[..length].iter_mut().enumerate() {
            link.motion = own_frame!(simd, load_motion(simd, count, |lane| &links[lane][i].motion));
        }
        for (lane, links) in links[..count].iter().enumerate().filter(|_| self.needs.servos) {
            self.aims.iter_mut().zip(*links).for_each(|(aim, own)| aim.servo.set(lane, &own.servo));
        }
        for number in 0..length.div_ceil(BLOCK) {
            let blocks: [&Aims; MOST_LANES] = std::array::from_fn(|lane| &trees[lane].aims[number]);
            let aims: &mut [Aim<S>] = &mut self.aims[number * BLOCK..][..BLOCK];
            macro_rules! load {
                ($($from:ident).+ => $($to:ident).+) => {
                    own_frame!(simd, load_block(simd, count, aims, |lane| &blocks[lane].$($from).+, |aim| &mut aim.$($to).+))
                };
            }
            macro_rules! load_target {
                ($($part:ident: $($axis:ident)+;)+) => { $($(load!($part.$axis => target.$part.$axis);)+)+ };
            }
            macro_rules! load_pace {
                ($($part:ident: $($axis:ident)+;)+) => { $($(load!(pace.$part.$axis => pace.$part.$axis);)+)+ };
            }
            if self.needs.targets {
                load_target!(from_rotation: x y z w; to_position: x y z; to_rotation: x y z w;);
            }
            if self.needs.pins {
                load_target!(from_position: x y z;);
                load_pace!(linear: x y z; angular: x y z;);
            }
            if self.needs.weakness {
                load!(vigour => vigour);
            }
        }
    }

    /// Hands the trees their motion, and those that are pinned their targets' pace.
    #[inline(always)]
    pub fn store_links(&self, members: &mut [Member], lanes: &[Lane]) {
        for (i, link) in self.links[..self.places.len()].iter().enumerate() {
            own_frame!(self.simd, store_motion(&link.motion, members, lanes, i));
        }
        for number in (0..self.places.len().div_ceil(BLOCK)).filter(|_| self.needs.pins) {
            let aims: &[Aim<S>] = &self.aims[number * BLOCK..][..BLOCK];
            macro_rules! store {
                ($($part:ident: $($axis:ident)+;)+) => {$($(
                    own_frame!(self.simd, {
                        lanes::rows(std::array::from_fn(|i| aims[i].pace.$part.$axis), lanes.len(), |lane, row| {
                            let tree: &mut Tree = &mut members[lanes[lane]].tree;
                            // The spare numbers of a block may be another build's.
                            let count: usize = if tree.is_pinned { tree.links.len() - number * BLOCK } else { 0 };
                            let own: &mut Reals = &mut tree.aims[number].pace.$part.$axis;
                            own.0 = std::array::from_fn(|i| if i < count { row[i] } else { own.0[i] });
                        });
                    });
                )+)+};
            }
            store!(linear: x y z; angular: x y z;);
        }
    }
}

/// Takes one number of each link of a block from each lane's tree.
#[inline(always)]
fn load_block<'a, S: Simd>(
    simd: S,
    count: usize,
    aims: &mut [Aim<S>],
    from: impl Fn(Lane) -> &'a Reals,
    to: impl Fn(&mut Aim<S>) -> &mut Real<S>,
) {
    for (aim, column) in aims.iter_mut().zip(lanes::columns(simd, count, |lane| from(lane).0)) {
        *to(aim) = column;
    }
}

#[inline(always)]
fn load_motion<'a, S: Simd>(simd: S, count: usize, own: impl Fn(Lane) -> &'a state::Motion) -> Motion<S> {
    let [x, y, z, w, px, py, pz, lx] = lanes::columns(simd, count, |lane| {
        let state::Motion { rotation, position, linear, .. } = own(lane);
        [rotation.x, rotation.y, rotation.z, rotation.w, position.x, position.y, position.z, linear.x]
    });
    let [ly, lz, wx, wy, wz, ax, ay, az] = lanes::columns(simd, count, |lane| {
        let state::Motion { linear, angular, anchor, .. } = own(lane);
        [linear.y, linear.z, angular.x, angular.y, angular.z, anchor.x, anchor.y, anchor.z]
    });
    Motion {
        rotation: Rotation { x, y, z, w },
        position: Vector::new(px, py, pz),
        linear: Vector::new(lx, ly, lz),
        angular: Vector::new(wx, wy, wz),
        anchor: Vector::new(ax, ay, az),
    }
}

#[inline(always)]
fn store_motion<S: Simd>(motion: &Motion<S>, members: &mut [Member], lanes: &[Lane], link: usize) {
    let Motion { rotation, position, linear, angular, anchor } = *motion;
    let first = [rotation.x, rotation.y, rotation.z, rotation.w, position.x, position.y, position.z, linear.x];
    let mut firsts: [[f32; BLOCK]; MOST_LANES] = [[0.0; BLOCK]; MOST_LANES];
    lanes::rows(first, lanes.len(), |lane, row| firsts[lane] = *row);
    let second = [linear.y, linear.z, angular.x, angular.y, angular.z, anchor.x, anchor.y, anchor.z];
    lanes::rows(second, lanes.len(), |lane, second| {
        let first: &[f32; BLOCK] = &firsts[lane];
        members[lanes[lane]].tree.links[link].motion = state::Motion {
            rotation: Quat::from_slice(first),
            position: Vec3::from_slice(&first[4..]),
            linear: Vec3::new(first[7], second[0], second[1]),
            angular: Vec3::from_slice(&second[2..]),
            anchor: Vec3::from_slice(&second[5..]),
        };
    });
}
