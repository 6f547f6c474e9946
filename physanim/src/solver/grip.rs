//! A link that holds on to a rigid body of the host's, or to a link of another tree.

use super::collide::Horizon;
use super::contact::{Meeting, mix};
use super::couple::Couplings;
use super::group::Member;
use super::{Solver, TreeId};
use crate::error::Status;
use crate::glam::Vec3;
use crate::host::{BodyId, Host};

/// The two points are drawn together by this share of the way in a substep, and no faster than this, m/s.
const CORRECTION: f32 = 0.5;
const CLOSING: f32 = 4.0;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Grip {
    pub tree: TreeId,
    pub link: usize,
    /// In the link's frame.
    pub anchor: Vec3,
    pub held: BodyId,
    /// In the held body's frame.
    pub point: Vec3,
}

/// A grip within a job.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tie {
    /// The slot of the tree that grips; in a job, its member.
    pub tree: usize,
    pub link: usize,
    pub anchor: Vec3,
    pub end: End,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum End {
    /// A point of the level, in world space at the start of the step, and its velocity over the step.
    Level { point: Vec3, velocity: Vec3 },
    /// A point of a link, in that link's frame.
    Link { tree: usize, link: usize, point: Vec3 },
}

impl Tie {
    /// Adds it to a substep.
    pub fn add(&self, members: &mut [Member], horizon: Horizon, couplings: &mut Couplings) {
        let tree = &members[self.tree].tree;
        let point = tree.links[self.link].motion.placement() * self.anchor;
        let own = Meeting {
            link: self.link,
            key: mix(3, self.link as u32),
            other: None,
            point,
            normal: Vec3::Y,
            gap: 0.0,
            friction: -1.0,
        };
        let closing = |to: Vec3| ((to - point) * (CORRECTION / horizon.dt)).clamp_length_max(CLOSING);
        match self.end {
            End::Level { point, velocity } => {
                let velocity = velocity + closing((point - tree.origin) + velocity * horizon.time);
                members[self.tree].tree.add_contact(&own, velocity, horizon.dt);
            }
            End::Link { tree: other, link, point } => {
                let held = &members[other].tree;
                let point = held.links[link].motion.placement() * point;
                let parting = closing(point + (held.origin - tree.origin));
                let theirs = Meeting { link, key: mix(5, link as u32), point, normal: Vec3::NEG_Y, ..own };
                couplings.add_between(members, [self.tree, other], [&own, &theirs], parting, horizon.dt);
            }
        }
    }
}

impl Solver {
    /// Ties the point `anchor` of a link to the point `point` of the body `held`, in place of whatever that link held.
    /// Each point is in its own body's frame, m. The two are drawn together, and no longer collide.
    ///
    /// `held` is one of the host's bodies, or a link of another tree. The grip ends when either leaves the world.
    pub fn grip(&mut self, link: BodyId, anchor: Vec3, held: BodyId, point: Vec3) -> Status {
        let Some((tree, number)) = self.link_of(link) else { return Status::Mismatch };
        if TreeId::of(held).is_some() && self.link_of(held).is_none_or(|(other, _)| other == tree) {
            return Status::Mismatch;
        }
        if !(anchor.length() < 1e6 && point.length() < 1e6) {
            return Status::BadNumber;
        }
        self.release(link);
        self.grips.push(Grip { tree, link: number, anchor, held, point });
        self.set_partners(link, held, true);
        Status::Ok
    }

    /// Ends a link's grip. Returns false if it had none.
    pub fn release(&mut self, link: BodyId) -> bool {
        self.end_grips(|grip| grip.tree.body(grip.link) == link)
    }

    /// Ends every grip by a tree, and on it. Returns false if there was none.
    pub fn release_all(&mut self, tree: TreeId) -> bool {
        self.end_grips(|grip| grip.involves(tree))
    }

    /// The body that a link holds on to.
    pub fn held_by(&self, link: BodyId) -> Option<BodyId> {
        self.grips.iter().find(|grip| grip.tree.body(grip.link) == link).map(|grip| grip.held)
    }

    /// Whether a tree holds on to anything, or is held.
    pub fn is_tied(&self, tree: TreeId) -> bool {
        self.grips.iter().any(|grip| grip.involves(tree))
    }

    /// Ends the grips on bodies that have left the host.
    pub(super) fn drop_lost_grips(&mut self, host: &dyn Host) {
        self.end_grips(|grip| {
            TreeId::of(grip.held).is_none() && !host.body(grip.held).is_some_and(|state| state.is_valid())
        });
    }

    fn end_grips(&mut self, ends: impl Fn(&Grip) -> bool) -> bool {
        let count = self.grips.len();
        while let Some(index) = self.grips.iter().position(&ends) {
            let grip = self.grips.remove(index);
            self.set_partners(grip.tree.body(grip.link), grip.held, false);
        }
        self.grips.len() < count
    }

    fn set_partners(&mut self, a: BodyId, b: BodyId, are_tied: bool) {
        for (own, other) in [(a, b), (b, a)] {
            if let Some((tree, link)) = self.link_of(own).and_then(|(tree, link)| Some((self.get_mut(tree)?, link))) {
                tree.links[link].partner = are_tied.then_some(other);
                tree.wake();
            }
        }
    }
}

impl Grip {
    fn involves(&self, tree: TreeId) -> bool {
        self.tree == tree || TreeId::of(self.held).is_some_and(|(held, _)| held == tree)
    }
}
