//! A solver for trees of rigid links, such as ragdolls. It is no physics engine: the level and its props stay the
//! [`Host`]'s.
//!
//! ```
//! use sinew_physanim::glam::{Mat3, Vec3};
//! use sinew_physanim::host::{Capsule, ShapeList};
//! use sinew_physanim::solver::{Collider, Joint, Link, Solver, Tree};
//! use sinew_physanim::{Body, Placement};
//!
//! // Two rods with a hinge between them, a metre above the ground.
//! let rod = |x: f32| Body::new(Placement::at(Vec3::new(x, 1.0, 0.0)), 2.0, Vec3::X * 0.25, Mat3::IDENTITY * 0.04);
//! let mut tree = Tree::new(&[Link::new(None, rod(0.0)), Link::new(Some(0), rod(0.5)).with_joint(Joint::hinge(-1.0, 1.0))])?;
//! let shape = Capsule::reaching(Vec3::X * 0.5, 0.05);
//! assert!(tree.set_colliders(&[Collider::new(0, shape), Collider::new(1, shape)]).is_ok());
//!
//! let (mut solver, mut level) = (Solver::default(), ShapeList::with_ground());
//! let id = solver.insert(tree);
//! for _ in 0..120 {
//!     assert!(solver.step(&mut level).is_ok());
//! }
//! assert!(solver[id].bodies().all(|body| (body.world_center().y - 0.05).abs() < 1e-3));
//! # Ok::<(), sinew_physanim::Error>(())
//! ```
//!
//! `docs/solver.md` in the repository describes the method.

mod aims;
mod bounds;
mod broad;
mod build;
mod collide;
mod colliders;
mod contact;
mod control;
mod couple;
mod easing;
mod grip;
mod group;
mod lanes;
mod link;
mod narrow;
mod park;
mod placed;
mod prop;
#[cfg(feature = "rapier")]
mod proxies;
mod query;
mod scenery;
mod schedule;
mod sleep;
mod state;
mod tree;
mod world;

use std::ops::{Index, IndexMut};

pub use contact::{Other, Touch};
pub use group::Job;
pub use link::{Collider, Joint, JointMotor, Link, Scenery};
use prop::Prop;
#[cfg(feature = "rapier")]
pub use proxies::RapierProxies;
pub use query::LinkHit;
pub use tree::Tree;
pub use world::SolverWorld;

use crate::Drive;
use crate::error::Status;
use crate::glam::Vec3;
use crate::host::{BodyId, ColliderState, Host, ShapeList};
use crate::vector::in_range;

/// Marks the [`BodyId`] of a link. Below it are 31 bits of generation, 24 of slot and 8 of link.
const LINK_MARK: u64 = 1 << 63;

/// Names a tree in a [`Solver`]. It is not used again once the tree has been removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TreeId(u64);

impl TreeId {
    /// Names one of its links.
    pub const fn body(self, link: usize) -> BodyId {
        BodyId(self.0 | link as u64 & 0xff)
    }

    /// The tree and the link that a body is, unless it is one of the host's.
    pub const fn of(body: BodyId) -> Option<(Self, usize)> {
        if body.0 & LINK_MARK == 0 { None } else { Some((Self(body.0 & !0xff), (body.0 & 0xff) as usize)) }
    }

    fn slot(self) -> usize {
        (self.0 >> 8 & 0xff_ffff) as usize
    }
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Slot {
    generation: u32,
    tree: Option<Box<Tree>>,
    /// If the tree stands in for one of the host's props, or did and is spare.
    prop: Option<Box<Prop>>,
    marker: Option<bounds::Bounds>,
    /// While its tree is parked, that one's size.
    parked: Option<f32>,
}

impl Slot {
    /// Whether it has a tree that was inserted, and is not empty or a prop's.
    fn is_users(&self) -> bool {
        self.prop.is_none() && (self.tree.is_some() || self.parked.is_some())
    }
}

/// What a step needs and the next does not. A clone starts without it.
#[derive(Debug, Default)]
struct Scratch {
    survey: broad::Survey,
    plans: Vec<schedule::Plan>,
    jobs: Vec<Job>,
    /// The memory of parked trees.
    #[expect(clippy::vec_box, reason = "a tree goes into a slot, and into a job, by its box")]
    spare_trees: Vec<Box<Tree>>,
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Moves [`Tree`]s, with one in each vector lane. A clone is a snapshot, which replays to the same bits.
///
/// A tree's result does not depend on the processor, on its lane, on the jobs, or on trees that it does not touch.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Solver {
    slots: Vec<Slot>,
    free: Vec<usize>,
    /// The slots of the props that trees are near, by their bodies; and those that are spare.
    props: Vec<(BodyId, usize)>,
    spare_props: Vec<usize>,
    grips: Vec<grip::Grip>,
    /// The slots of the trees that sleep on something that moves, in order.
    riders: Vec<usize>,
    index: bounds::Index,
    /// The slots' markers, and whether any has changed since they were indexed.
    markers: bounds::Index,
    markers_changed: bool,
    most_lanes: usize,
    #[cfg_attr(feature = "serde", serde(skip))]
    scratch: Scratch,
}

impl Default for Solver {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            free: Vec::new(),
            props: Vec::new(),
            spare_props: Vec::new(),
            grips: Vec::new(),
            riders: Vec::new(),
            index: bounds::Index::default(),
            markers: bounds::Index::default(),
            markers_changed: false,
            most_lanes: crate::lanes::MOST_LANES,
            scratch: Scratch::default(),
        }
    }
}

impl Solver {
    /// Adds a tree.
    pub fn insert(&mut self, tree: Tree) -> TreeId {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.slots.len() - 1
        });
        self.slots[slot].tree = Some(Box::new(tree));
        self.id(slot)
    }

    /// Takes a tree out, and ends the grips by it and on it. One that is [parked](Self::park) goes too, but gives `None`.
    pub fn remove(&mut self, id: TreeId) -> Option<Tree> {
        self.contains(id).then_some(())?;
        self.release_all(id);
        self.set_marker(id, None);
        self.rouse_around(id);
        let slot = &mut self.slots[id.slot()];
        (slot.generation, slot.parked) = ((slot.generation + 1) & 0x7fff_ffff, None);
        self.free.push(id.slot());
        slot.tree.take().map(|tree| *tree)
    }

    /// Has the sleeping trees around one check that they are still borne. Call it before you move or disable that one.
    pub fn rouse_around(&mut self, id: TreeId) {
        let Some(near) = self.get(id).filter(|tree| tree.is_enabled()).map(Tree::world_bounds) else { return };
        for slot in self.index.near(near) {
            self.slots[slot].tree.iter_mut().filter(|tree| tree.is_asleep()).for_each(|tree| tree.is_roused = true);
        }
    }

    /// Whether a tree is here, parked or not.
    #[inline]
    pub fn contains(&self, id: TreeId) -> bool {
        self.slots.get(id.slot()).is_some_and(|slot| slot.is_users() && self.id(id.slot()) == id)
    }

    /// How many trees are here, parked or not.
    pub fn count(&self) -> usize {
        self.slots.iter().filter(|slot| slot.is_users()).count()
    }

    /// A tree, unless it has been removed or is parked.
    #[inline]
    pub fn get(&self, id: TreeId) -> Option<&Tree> {
        self.user_tree(id.slot()).filter(|_| self.id(id.slot()) == id)
    }

    /// A tree to change, unless it has been removed or is parked.
    #[inline]
    pub fn get_mut(&mut self, id: TreeId) -> Option<&mut Tree> {
        self.get(id)?;
        self.slots[id.slot()].tree.as_deref_mut()
    }

    /// Every tree that is not parked.
    pub fn trees(&self) -> impl Iterator<Item = (TreeId, &Tree)> + Clone {
        (0..self.slots.len()).filter_map(|slot| Some((self.id(slot), self.user_tree(slot)?)))
    }

    /// The tree and the link that a body is, if it is one of this solver's.
    pub fn link_of(&self, body: BodyId) -> Option<(TreeId, usize)> {
        TreeId::of(body).filter(|(tree, link)| self.get(*tree).is_some_and(|tree| *link < tree.len()))
    }

    /// Holds the kernel to vectors of no more than `lanes` numbers: 16 for AVX-512, 8 for AVX2, and 4 for the rest. By
    /// default it uses the widest that the processor has. The results are the same.
    pub fn set_most_lanes(&mut self, lanes: usize) {
        self.most_lanes = lanes;
    }

    /// Moves every tree on by the host's time step, and pushes the host's props. Call it just **before** the host steps.
    ///
    /// A step that is negative, not finite or over 0.1 s gives `BadTime`, and gravity that is not finite `BadNumber`.
    /// Nothing then moves.
    pub fn step(&mut self, host: &mut dyn Host) -> Status {
        self.step_in_jobs(host, 1, |_| {})
    }

    /// The same with no level at all, for bodies that touch nothing: `gravity` is in m/s², and `dt` in seconds.
    pub fn step_alone(&mut self, gravity: Vec3, dt: f32) -> Status {
        let mut nothing = ShapeList::default();
        (nothing.gravity, nothing.time_step) = (gravity, dt);
        self.step(&mut nothing)
    }

    /// The same as [`step`](Self::step), with the work shared between `count` jobs of about equal length. `spread` may
    /// [run](Job::run) them on any threads. Those that it leaves are run here.
    pub fn step_in_jobs(&mut self, host: &mut dyn Host, count: usize, spread: impl FnOnce(&mut [Job])) -> Status {
        let (dt, count) = (host.time_step(), count.clamp(1, 1024));
        let status = Status::of_step(dt, Drive::MAX_STEP);
        if status != Status::Ok || !in_range(host.gravity()) {
            return if status == Status::Ok { Status::BadNumber } else { status };
        }
        self.index_markers();
        self.survey(host, dt);
        self.schedule(host, count, dt);
        spread(&mut self.scratch.jobs[..count]);
        self.scratch.jobs.iter_mut().for_each(Job::run);
        self.conclude(host, dt)
    }

    /// Takes the trees back from the jobs, and hands the host what its props received.
    fn conclude(&mut self, host: &mut dyn Host, dt: f32) -> Status {
        let mut status = Status::Ok;
        for job in &mut self.scratch.jobs {
            for mut member in job.members.drain(..) {
                status = status.max(if member.tree.is_lost { Status::LostBody } else { Status::Ok });
                member.tree.recenter();
                member.tree.is_roused = false;
                let slot = &mut self.slots[member.id.slot()];
                (slot.tree, slot.prop) = (Some(member.tree), member.prop);
            }
            job.pairs.clear();
            job.ties.clear();
            job.islands.clear();
        }
        self.props.retain(|(body, number)| {
            let Slot { tree: Some(tree), prop: Some(prop), .. } = &mut self.slots[*number] else { return false };
            let is_used = std::mem::take(&mut prop.is_used);
            if is_used {
                prop.end(tree, dt).into_iter().for_each(|push| host.push(*body, push));
            } else {
                prop.forget(tree);
                self.spare_props.push(*number);
            }
            is_used
        });
        self.carry_riders(host, dt);
        status
    }

    fn id(&self, slot: usize) -> TreeId {
        TreeId(LINK_MARK | u64::from(self.slots[slot].generation) << 32 | (slot as u64) << 8)
    }

    #[inline]
    fn user_tree(&self, slot: usize) -> Option<&Tree> {
        self.slots.get(slot).filter(|slot| slot.prop.is_none())?.tree.as_deref()
    }

    fn prop(&self, body: BodyId) -> Option<(usize, &Prop)> {
        let slot = self.props[self.props.binary_search_by_key(&body, |(id, _)| *id).ok()?].1;
        Some((slot, self.slots[slot].prop.as_deref()?))
    }

    /// The slot of the tree that stands in for a prop in this step.
    fn use_prop(&mut self, host: &dyn Host, body: BodyId, state: &ColliderState, dt: f32) -> usize {
        let place = self.props.binary_search_by_key(&body, |(id, _)| *id).unwrap_or_else(|place| {
            let slot = self.spare_props.pop().unwrap_or_else(|| {
                self.slots.push(Slot { tree: Some(Box::default()), prop: Some(Box::default()), ..Slot::default() });
                self.slots.len() - 1
            });
            self.props.insert(place, (body, slot));
            place
        });
        let slot = self.props[place].1;
        if let Slot { tree: Some(tree), prop: Some(prop), .. } = &mut self.slots[slot]
            && !prop.is_used
        {
            prop.begin(tree, host, (body, state), dt);
        }
        slot
    }
}

impl Index<TreeId> for Solver {
    type Output = Tree;

    /// # Panics
    /// If the tree has been removed, or is parked.
    fn index(&self, id: TreeId) -> &Tree {
        self.get(id).expect("the tree has been removed, or is parked")
    }
}

impl IndexMut<TreeId> for Solver {
    fn index_mut(&mut self, id: TreeId) -> &mut Tree {
        self.get_mut(id).expect("the tree has been removed, or is parked")
    }
}
