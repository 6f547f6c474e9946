//! Stepping islands of trees side by side. This needs neither the host nor the other islands, so it can run on any thread.

use std::fmt;
use std::ops::Range;

use super::TreeId;
use super::collide::{self, Candidate, Horizon};
use super::contact::Contact;
use super::couple::Couplings;
use super::grip::Tie;
use super::lanes::{self, Kernel, Substep};
use super::prop::Prop;
use super::tree::{Activity, LinkState, Tree};
use crate::glam::{Vec3, Vec3A};
use crate::lanes::{Lane, MOST_LANES};

/// The most passes in a substep, for a tree alone and for an island with couplings.
const PASSES: u32 = 12;
const COUPLED_PASSES: u32 = 12;
/// A coupling is close enough if it would be off by this much after the substep, m for a person; or by this share of the
/// island's speed.
const COUPLING_TOLERANCE: f32 = 7e-4;
const SPEED_TOLERANCE: f32 = 0.05;
/// The first of those for an island with a prop, whose host would shake it with what is left.
const PROP_TOLERANCE: f32 = 5e-5;
/// Contacts are made this far ahead at the least, m for a person; and further by this share of the island's speed, which
/// an impact may give to any link.
pub(super) const SLACK: f32 = 0.012;
pub(super) const WHIP: f32 = 0.7;

/// Few trees have more contacts than this. Lists start with room for so many, so that a step seldom allocates.
pub(super) const USUAL_CONTACTS: usize = 128;

/// A tree that has been taken out of the solver for a step.
#[derive(Debug)]
pub(super) struct Member {
    pub id: TreeId,
    pub tree: Box<Tree>,
    /// If it stands in for a prop.
    pub prop: Option<Box<Prop>>,
    pub batch: usize,
    pub lane: Lane,
}

/// Trees that may touch, as ranges in a job's lists.
#[derive(Clone, Debug, Default)]
pub(super) struct Island {
    pub members: Range<usize>,
    pub pairs: Range<usize>,
    pub ties: Range<usize>,
    /// The fastest that anything in it closes on anything, m/s, and the size of its first tree.
    pub speed: f32,
    pub size: f32,
    /// In this substep.
    pub couplings: (usize, usize),
    pub is_settled: bool,
}

/// Islands that take the same substeps, and so can share batches.
#[derive(Clone, Debug)]
pub(super) struct Group {
    pub islands: Range<usize>,
    pub substeps: u32,
}

/// One kernel, and the members in its lanes.
struct Seats {
    kernel: Box<dyn Kernel>,
    lanes: Vec<Lane>,
    /// The lanes that need another pass, as bits.
    live: u32,
}

/// The batches in a substep, as the couplings see them.
pub(super) struct Bench<'a>(&'a mut [Seats]);

/// Where a contact is in the batches.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Seat {
    batch: usize,
    lane: Lane,
    slot: usize,
    /// The velocity that the kernel works relative to, for its link.
    drift: Vec3A,
}

impl Bench<'_> {
    pub fn seat(&self, member: &Member, contact: usize) -> Seat {
        let (batch, lane, contact) = (member.batch, member.lane, &member.tree.contacts[contact]);
        Seat { batch, lane, slot: contact.slot, drift: self.0[batch].kernel.drift(contact.link, lane) }
    }

    #[inline]
    pub fn velocity(&self, seat: &Seat) -> Vec3A {
        self.0[seat.batch].kernel.velocity(seat.slot, seat.lane) + seat.drift
    }

    pub fn impulse(&self, seat: &Seat) -> Vec3 {
        self.0[seat.batch].kernel.impulse(seat.slot, seat.lane)
    }

    #[inline]
    pub fn aim(&mut self, seat: &Seat, goal: Vec3A, weight: f32) {
        self.0[seat.batch].kernel.aim(seat.slot, seat.lane, goal - seat.drift, weight);
    }
}

/// A share of one step's work; see [`Solver::step_in_jobs`](super::Solver::step_in_jobs).
#[derive(Default)]
pub struct Job {
    pub(super) dt: f32,
    pub(super) most_lanes: usize,
    pub(super) members: Vec<Member>,
    pub(super) pairs: Vec<[usize; 2]>,
    pub(super) ties: Vec<Tie>,
    pub(super) islands: Vec<Island>,
    pub(super) groups: Vec<Group>,
    /// A guess at its time, for sharing the groups out.
    pub(super) load: usize,
    seats: Vec<Seats>,
    /// How many of the seats this group uses.
    batches: usize,
    couplings: Couplings,
    candidates: Vec<Candidate>,
    /// Lists that a group's trees borrow for their contacts, so that all groups use the same memory.
    contacts: Vec<Vec<Contact>>,
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("trees", &self.members.len()).finish_non_exhaustive()
    }
}

impl Job {
    /// Does its work. A second call does nothing.
    pub fn run(&mut self) {
        while let Some(group) = self.groups.pop() {
            self.step(&group);
        }
    }

    /// Drops the kernels, which were made for another width.
    pub(super) fn set_most_lanes(&mut self, most: usize) {
        if std::mem::replace(&mut self.most_lanes, most) != most {
            self.seats.clear();
        }
    }

    fn step(&mut self, group: &Group) {
        let members = self.islands[group.islands.start].members.start..self.islands[group.islands.end - 1].members.end;
        self.seat(members.clone());
        self.members[members.clone()].iter_mut().for_each(|member| member.tree.clear_touches());
        self.candidates.clear();
        self.candidates.reserve(USUAL_CONTACTS);
        self.swap_contact_lists(members.clone());
        for seats in &mut self.seats[..self.batches] {
            seats.kernel.load(&self.members, &seats.lanes);
        }
        for number in 0..group.substeps {
            let step = Substep { dt: self.dt / group.substeps as f32, number, count: group.substeps };
            self.couplings.clear();
            group.islands.clone().for_each(|island| self.find_contacts(island, step));
            for seats in &mut self.seats[..self.batches] {
                seats.kernel.begin(step, &mut self.members, &seats.lanes);
                seats.live = (1 << seats.lanes.len()) - 1;
            }
            self.couplings.seat(&self.members, &Bench(&mut self.seats));
            self.solve(group, step.dt);
            for island in &self.islands[group.islands.clone()] {
                let is_held = |member: &Member| member.tree.memory.is_grounded || member.tree.whole.hold >= 1.0;
                let is_free = !self.members[island.members.clone()].iter().any(is_held);
                self.couplings.settle(island.couplings, &mut self.members, &Bench(&mut self.seats), is_free);
            }
            for seats in &mut self.seats[..self.batches] {
                seats.kernel.end(&mut self.members, &seats.lanes);
            }
            for member in &mut self.members[members.clone()] {
                member.prop.iter_mut().for_each(|prop| prop.count_impulses(&member.tree));
                member.tree.record_contacts(step.dt);
                member.tree.refresh();
            }
        }
        self.swap_contact_lists(members.clone());
        for Member { tree, batch, lane, .. } in &mut self.members[members] {
            tree.conclude(&*self.seats[*batch].kernel, *lane, self.dt);
        }
    }

    /// Lends the members their lists of contacts, or takes them back.
    fn swap_contact_lists(&mut self, members: Range<usize>) {
        self.contacts.resize_with(members.len().max(self.contacts.len()), || Vec::with_capacity(USUAL_CONTACTS));
        for (member, list) in self.members[members].iter_mut().zip(&mut self.contacts) {
            std::mem::swap(&mut member.tree.contacts, list);
        }
    }

    /// Gives each member a lane in a batch of its build.
    fn seat(&mut self, members: Range<usize>) {
        self.batches = 0;
        for member in members {
            let tree = &self.members[member].tree;
            let fits = |seats: &Seats| {
                seats.lanes.len() < seats.kernel.width() && tree.is_built_like(&self.members[seats.lanes[0]].tree)
            };
            let batch = self.seats[..self.batches].iter().rposition(fits).unwrap_or_else(|| {
                if self.seats.len() == self.batches {
                    let (kernel, lanes) = (lanes::kernel(self.most_lanes), Vec::with_capacity(MOST_LANES));
                    self.seats.push(Seats { kernel, lanes, live: 0 });
                }
                self.seats[self.batches].lanes.clear();
                self.batches += 1;
                self.batches - 1
            });
            (self.members[member].batch, self.members[member].lane) = (batch, self.seats[batch].lanes.len());
            self.seats[batch].lanes.push(member);
        }
    }

    fn find_contacts(&mut self, island: usize, step: Substep) {
        let (island, dt) = (&mut self.islands[island], step.dt);
        let (members, first) = (&mut self.members[..], self.couplings.len());
        let lurch =
            members[island.members.clone()].iter().fold(0.0f32, |most, member| most.max(member.tree.speeds.lurch));
        let slack = SLACK * island.size + (WHIP * island.speed + lurch) * dt;
        let horizon = Horizon { dt, time: step.number as f32 * dt, slack };
        for Member { tree, prop, .. } in &mut members[island.members.clone()] {
            tree.contacts.clear();
            tree.whole.spin_damping = if tree.memory.is_supported { tree.spin_damping } else { 0.0 };
            prop.iter().for_each(|prop| prop.add_supports(tree, horizon));
        }
        for member in island.members.clone() {
            collide::with_scenery(members, member, horizon, (&mut self.candidates, &mut self.couplings));
            let tree = &members[member].tree;
            if tree.collides_with_itself && tree.layers.0 & tree.layers.1 != 0 {
                collide::between(members, [member; 2], horizon, &mut self.couplings);
            }
        }
        for pair in &self.pairs[island.pairs.clone()] {
            collide::between(members, *pair, horizon, &mut self.couplings);
        }
        for tie in &self.ties[island.ties.clone()] {
            tie.add(members, horizon, &mut self.couplings);
        }
        (island.couplings, island.is_settled) = ((first, self.couplings.len()), false);
    }

    /// Passes until every island has settled. An island's own progress alone decides when it stops.
    fn solve(&mut self, group: &Group, dt: f32) {
        let seats = &mut self.seats[..self.batches];
        for number in 0..COUPLED_PASSES {
            if seats.iter().all(|seats| seats.live == 0) {
                return;
            }
            for seats in seats.iter_mut().filter(|seats| seats.live != 0) {
                seats.live = seats.kernel.pass(number, seats.live);
            }
            for island in self.islands[group.islands.clone()].iter_mut().filter(|island| !island.is_settled) {
                let (members, is_coupled) =
                    (&mut self.members[island.members.clone()], island.couplings.1 > island.couplings.0);
                let care = if members.iter().any(|member| member.prop.is_some()) {
                    PROP_TOLERANCE
                } else {
                    COUPLING_TOLERANCE
                };
                let tolerance = care * island.size / dt + SPEED_TOLERANCE * island.speed;
                let agreed = self.couplings.exchange(island.couplings, &mut Bench(seats), number, tolerance);
                let is_solved = members.iter().all(|member| seats[member.batch].live & 1 << member.lane == 0);
                island.is_settled = (agreed && is_solved) || (!is_coupled && number + 1 >= PASSES);
                for member in members {
                    member.tree.passes = number + 1;
                    let live = &mut seats[member.batch].live;
                    *live = *live & !(1 << member.lane) | u32::from(!island.is_settled) << member.lane;
                }
            }
        }
    }
}

impl Tree {
    fn is_built_like(&self, other: &Self) -> bool {
        self.build == other.build && self.links.len() == other.links.len()
    }

    /// Ends a step of `dt` seconds. A sleeping tree was only tried: unless that moved it, it goes back to where it was.
    /// So does one that the step has ruined.
    fn conclude(&mut self, kernel: &dyn Kernel, lane: Lane, dt: f32) {
        self.end_easing();
        self.return_leak();
        let sum = self.links.iter().fold(Vec3A::ZERO, |sum, LinkState { motion, .. }| {
            let size = |vector: Vec3| Vec3A::from(vector).abs();
            sum + ((size(motion.position) + size(motion.linear)) + (size(motion.angular) + motion.rotation.w.abs()))
        });
        let is_sound = sum.element_sum() < 1e9;
        self.is_lost = !is_sound;
        if self.is_asleep() && self.is_woken(dt) {
            (self.activity, self.may_sleep) = (Activity::Awake, false);
        }
        if self.is_lost || self.is_asleep() {
            kernel.undo(self, lane);
            self.refresh();
        }
        if self.is_lost {
            self.touches.clear();
            self.memory.clear();
        }
        self.forget_parted();
    }
}
