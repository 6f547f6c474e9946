//! A tree's colliders, and which of them may touch each other.

use super::link::Collider;
use super::placed::Placed;
use super::tree::Tree;
use crate::error::Status;
use crate::lanes::{BLOCK, Reals};

/// There is room for so many more colliders than links: the soles and the held items that a ragdoll gains later.
const SPARE_COLLIDERS: usize = 9;

impl Tree {
    /// The most colliders that a tree can have.
    pub const MAX_COLLIDERS: usize = 1024;

    /// Replaces its colliders. Two of its own that overlap are left alone until they have parted, since pushing them
    /// apart would look like an explosion. If any is refused, none changes.
    pub fn set_colliders(&mut self, colliders: &[Collider]) -> Status {
        if colliders.len() > Self::MAX_COLLIDERS || colliders.iter().any(|collider| collider.link >= self.links.len()) {
            return Status::Mismatch;
        }
        if !colliders.iter().all(Collider::is_valid) {
            return Status::BadNumber;
        }
        self.colliders.clear();
        if self.placed.capacity() < colliders.len() {
            let room: usize = colliders.len().max(self.links.len() + SPARE_COLLIDERS);
            self.colliders.reserve_exact(room);
            self.placed.reserve_exact(room - self.placed.len());
        }
        for link in 0..self.links.len() {
            self.colliders.extend(colliders.iter().filter(|collider| collider.link == link));
        }
        self.placed.resize(colliders.len(), Placed::default());
        self.layers = colliders.iter().fold((0, 0), |(layers, meets), own| (layers | own.layers, meets | own.meets));
        self.measure_reach();
        self.find_overlaps();
        self.is_roused = true;
        Status::Ok
    }

    /// Its colliders, in the order of their links.
    pub fn colliders(&self) -> &[Collider] {
        &self.colliders
    }

    /// Says which of the host's collision groups it meets, as bits. Default all.
    pub fn set_groups(&mut self, groups: u32) {
        self.is_roused |= std::mem::replace(&mut self.groups, groups) != groups;
    }

    /// Says whether its own colliders meet each other. Default true. Those of a link and its parent never do.
    pub fn set_self_collision(&mut self, collides: bool) {
        if std::mem::replace(&mut self.collides_with_itself, collides) != collides {
            self.find_overlaps();
        }
    }

    /// Keeps two of its links from ever colliding, as two that are close at rest must be.
    pub fn never_collide(&mut self, a: usize, b: usize) -> Status {
        if a.max(b) >= self.links.len() {
            return Status::Mismatch;
        }
        self.never.push([a.min(b) as u8, a.max(b) as u8]);
        Status::Ok
    }

    pub(super) fn measure_reach(&mut self) {
        self.aims.iter_mut().for_each(|aims| aims.reach = Reals::default());
        for Collider { link, shape, .. } in &self.colliders {
            let (reach, center) = (&mut self.aims[link / BLOCK].reach, self.links[*link].weight.center);
            reach.set(*link, reach.get(*link).max(shape.a.distance(center)).max(shape.b.distance(center)));
        }
        self.is_stale = true;
    }

    /// Whether two of its own colliders, the earlier first, may touch.
    pub(super) fn may_touch(&self, first: usize, second: usize) -> bool {
        let (a, b) = (&self.colliders[first], &self.colliders[second]);
        let (links, is_jointed) = ([a.link, b.link], a.link == b.link || self.links[b.link].parent == a.link);
        !is_jointed
            && a.can_meet(b)
            && !self.never.contains(&links.map(|link| link as u8))
            && !self.overlapping.contains(&links)
    }

    pub(super) fn find_overlaps(&mut self) {
        /// Colliders that only rest on each other go on colliding, m for a person.
        const RESTING_DEPTH: f32 = 0.005;

        self.overlapping.clear();
        if !self.collides_with_itself {
            return;
        }
        self.refresh();
        for second in 0..self.placed.len() {
            for first in 0..second {
                let (a, b) = (&self.placed[first], &self.placed[second]);
                let is_deep = || a.capsule().gap(b.capsule()) < -RESTING_DEPTH * self.whole.size;
                if a.bounds.overlaps(b.bounds) && self.may_touch(first, second) && is_deep() {
                    self.overlapping.push([self.colliders[first].link, self.colliders[second].link]);
                }
            }
        }
    }

    /// Lets the links that overlapped collide again, once they have parted.
    pub(super) fn forget_parted(&mut self) {
        let (colliders, placed) = (&self.colliders, &self.placed);
        let of = |link: usize| colliders.iter().zip(placed).filter(move |(own, _)| own.link == link && own.meets != 0);
        self.overlapping.retain(|[a, b]| of(*a).any(|(_, a)| of(*b).any(|(_, b)| a.capsule().gap(b.capsule()) < 0.0)));
    }
}
