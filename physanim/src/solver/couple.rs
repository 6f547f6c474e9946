//! Contacts and grips with something that is solved too: another tree, a prop, or another link of the same tree.
//!
//! They close loops, so no pass can solve them at once. Each side sees a contact of a moderate weight, and between the
//! passes the two agree on an impulse and aim each other anew: the alternating direction method of multipliers. Where an
//! overlap will not close, the weight is raised, so what is left unsolved shows as a little drag and not as sinking.

use super::contact::{Meeting, Other, mix};
use super::group::{Bench, Member, Seat, USUAL_CONTACTS};
use super::state::Constraint;
use super::tree::Tree;
use crate::glam::{Vec3, Vec3A};

/// A coupling starts with this many times the geometric mean of its links' masses, but no more than this many times the
/// lighter one's.
const WEIGHT: f32 = 5.0;
const LIGHTER_RATIO: f32 = 20.0;
/// The links of a grip count as this heavy for its force, kg/N, up to this share of their trees.
const CARRIED: f32 = 0.003;
const CARRIED_SHARE: f32 = 0.3;
/// From this pass on, a weight may change by this factor in each.
const ADAPT_FROM: u32 = 1;
const ADAPT: f32 = 1.6;

/// One of the two links.
#[derive(Clone, Copy, Debug)]
struct Side {
    member: usize,
    /// Its place among its tree's contacts.
    contact: usize,
    seat: Seat,
    /// The velocity of its point when the two last agreed, and the goal that it was then given.
    velocity: Vec3A,
    goal: Vec3A,
}

#[derive(Clone, Copy, Debug)]
struct Coupling {
    sides: [Side; 2],
    /// The direction in which the first side is pushed.
    normal: Vec3A,
    /// The least velocity of the first side relative to the second.
    parting: Vec3A,
    friction: f32,
    /// The weight that each side sees, and the most that it may grow to.
    weight: f32,
    heaviest: f32,
    /// The impulse on the first side that the two have agreed on.
    impulse: Vec3A,
    /// Whether that is none, and was none before. Nothing then needs doing until a side has used up its half of the gap.
    is_idle: bool,
}

impl Coupling {
    /// Agrees on the impulse for the sides' present velocities, and gives each its next goal. Returns by how much the
    /// velocities miss the contact, m/s.
    #[inline]
    fn agree(&mut self) -> f32 {
        let (first, second, give) = (self.sides[0].velocity, self.sides[1].velocity, self.weight.recip());
        let (before, excess) = (self.impulse, first - second - self.parting);
        let wanted = before - excess * (0.5 * self.weight);
        let pressed = wanted.dot(self.normal);
        let mut spare = Vec3A::ZERO;
        self.impulse = if self.friction < 0.0 {
            wanted
        } else if pressed > 0.0 {
            self.normal * pressed + (wanted - self.normal * pressed).clamp_length_max(self.friction * pressed)
        } else {
            // Each side may close half of what is left.
            spare = self.normal * (pressed * give);
            Vec3A::ZERO
        };
        let lead = (2.0 * self.impulse - before) * give + spare;
        (self.sides[0].goal, self.sides[1].goal) = (first + lead, second - lead);
        self.is_idle = self.friction >= 0.0 && (self.impulse, before) == (Vec3A::ZERO, Vec3A::ZERO);
        self.impulse.distance(before) * 2.0 * give
    }
}

impl Tree {
    /// Takes back the momentum that it has [leaked](Self::leaked), which would be a force from outside.
    pub(super) fn return_leak(&mut self) {
        if self.leaked != Vec3::ZERO {
            let velocity: Vec3 = std::mem::take(&mut self.leaked) / self.mass;
            self.links.iter_mut().for_each(|link| link.motion.linear -= velocity);
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Couplings(Vec<Coupling>);

impl Couplings {
    pub fn clear(&mut self) {
        self.0.clear();
        self.0.reserve(USUAL_CONTACTS);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Couples the link of `meeting`, which is as the first member sees it, to a link of the second. That one reports the
    /// first as `seen_as`.
    pub fn add(
        &mut self,
        members: &mut [Member],
        pair: [usize; 2],
        meeting: &Meeting,
        (link, seen_as): (usize, Option<Other>),
        dt: f32,
    ) {
        let point = meeting.point + (members[pair[0]].tree.origin - members[pair[1]].tree.origin);
        let mirrored =
            Meeting { link, key: mix(meeting.key, 1), other: seen_as, point, normal: -meeting.normal, ..*meeting };
        let parting = meeting.normal * meeting.parting_speed(members[pair[0]].tree.whole.size, dt);
        self.add_between(members, pair, [meeting, &mirrored], parting, dt);
    }

    /// The same for a meeting as each member sees it, with the velocity at which the two must part.
    pub fn add_between(
        &mut self,
        members: &mut [Member],
        pair: [usize; 2],
        meetings: [&Meeting; 2],
        parting: Vec3,
        dt: f32,
    ) {
        let force = members[pair[0]].tree.memory.force(meetings[0].key);
        let trees = pair.map(|member| &*members[member].tree);
        let links = [0, 1].map(|i| &trees[i].links[meetings[i].link]);
        let arms = [0, 1].map(|i| meetings[i].point - links[i].motion.position);
        let (normal, friction) = (meetings[0].normal, meetings[0].friction);
        // A grip may have to carry a whole tree. So much weight on one that carries nothing would fling both links on.
        let carried = if friction < 0.0 { force.length() * CARRIED } else { 0.0 };
        let [a, b] = [0, 1].map(|i| links[i].weight.mass.max(carried.min(CARRIED_SHARE * trees[i].mass)));
        let weight = (WEIGHT * (a * b).sqrt()).min(LIGHTER_RATIO * a.min(b));
        let heaviest = trees[0].contact_weight(meetings[0].link).min(trees[1].contact_weight(meetings[1].link));
        let side = |i: usize| {
            let is_falling = !trees[i].memory.is_supported && !trees[i].is_pinned;
            let fall = if is_falling { trees[i].whole.gravity * dt } else { Vec3::ZERO };
            let contact = trees[i].contacts.len() + usize::from(i == 1 && pair[0] == pair[1]);
            let velocity = (links[i].velocity_at(arms[i]) + fall).into();
            Side { member: pair[i], contact, seat: Seat::default(), velocity, goal: velocity }
        };
        let (sides, impulse, heaviest) = ([side(0), side(1)], (force * dt).into(), heaviest.max(weight));
        let (normal, parting) = (normal.into(), parting.into());
        let mut coupling = Coupling { sides, normal, parting, friction, weight, heaviest, impulse, is_idle: false };
        coupling.agree();
        let load = coupling.impulse.dot(normal).max(0.0);
        for i in 0..2 {
            let (arm, normal, goal) = (arms[i], meetings[i].normal, coupling.sides[i].goal.into());
            let constraint = Constraint { arm, normal, goal, weight, friction_weight: weight, friction, load };
            members[pair[i]].tree.push_contact(meetings[i], constraint, force, true);
        }
        self.0.push(coupling);
    }

    /// Finds each side's place in the batches.
    pub fn seat(&mut self, members: &[Member], bench: &Bench<'_>) {
        for side in self.0.iter_mut().flat_map(|coupling| &mut coupling.sides) {
            side.seat = bench.seat(&members[side.member], side.contact);
        }
    }

    /// Has the couplings in `range` agree after pass `number`. Returns whether all are within `tolerance` m/s.
    pub fn exchange(&mut self, range: (usize, usize), bench: &mut Bench<'_>, number: u32, tolerance: f32) -> bool {
        let mut is_settled = true;
        for coupling in &mut self.0[range.0..range.1] {
            let [first, second] = &mut coupling.sides;
            let now = [bench.velocity(&first.seat), bench.velocity(&second.seat)];
            let is_clear =
                (now[0] - first.goal).dot(coupling.normal).min((second.goal - now[1]).dot(coupling.normal)) > 0.0;
            if coupling.is_idle && is_clear {
                continue;
            }
            let moved = now[0].distance_squared(first.velocity).max(now[1].distance_squared(second.velocity)).sqrt();
            (first.velocity, second.velocity) = (now[0], now[1]);
            let missed = coupling.agree();
            is_settled &= missed.max(moved) <= tolerance;
            if number >= ADAPT_FROM && missed > tolerance.max(moved) && coupling.weight < coupling.heaviest {
                coupling.weight *= ADAPT;
                coupling.sides.iter_mut().for_each(|side| side.goal = side.velocity.lerp(side.goal, 1.0 / ADAPT));
            }
            for side in &coupling.sides {
                bench.aim(&side.seat, side.goal, coupling.weight);
            }
        }
        is_settled
    }

    /// Makes the impulses in `range` equal and opposite. In an island that `is_free` of the level, each tree is then
    /// given just that momentum, mostly by correcting the heavier, so none is lost however few the passes were.
    pub fn settle(&self, range: (usize, usize), members: &mut [Member], bench: &Bench<'_>, is_free: bool) {
        for Coupling { sides: [first, second], is_idle, .. } in &self.0[range.0..range.1] {
            let balances: bool = first.member == second.member && members[first.member].tree.has_servos;
            if *is_idle && !is_free && !balances {
                continue;
            }
            let received = [bench.impulse(&first.seat), bench.impulse(&second.seat)];
            if received == [Vec3::ZERO; 2] && !is_free {
                continue;
            }
            if balances {
                members[first.member].tree.leaking += received[0] + received[1];
            }
            let [a, b] = [first, second].map(|side| members[side.member].tree.mass);
            // The host is to move a prop just as it moved here.
            let is_prop = members[second.member].prop.is_some();
            let impulse = if is_prop { -received[1] } else { (received[0] * b - received[1] * a) / (a + b) };
            for (side, impulse) in [(first, impulse), (second, -impulse)] {
                let tree = &mut *members[side.member].tree;
                let contact = &mut tree.contacts[side.contact];
                let arm =
                    tree.links[contact.link].motion.position - tree.links[0].motion.position + contact.constraint.arm;
                contact.impulse = impulse;
                if is_free {
                    let sum = tree.received.get_or_insert_default();
                    (sum.linear, sum.angular) = (sum.linear + impulse, sum.angular + arm.cross(impulse));
                }
            }
        }
    }
}
