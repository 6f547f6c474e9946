//! Contacts: what the kernel is given, what is remembered of them, and what is reported.
//!
//! A contact is a heavy weight that draws its point toward the velocity that closes the gap. Its last impulse is added to
//! that, so a load that lasts sinks in no further: the augmented Lagrangian method, with one update in each substep.

use super::state::Constraint;
use super::tree::Tree;
use crate::glam::Vec3;
use crate::host::{BodyId, ColliderId};

/// A contact weighs this many times as much as its tree, along its normal and across it; but no more than this many times
/// as much as its link, which is what `f32` can bear.
const PRESSING: f32 = 12.0;
const RUBBING: f32 = 1.0;
const LINK_RATIO: f32 = 3000.0;
/// An overlap is taken out at this rate (1/s), no faster than this (m/s for a person), and but for this much (m).
const CORRECTION: f32 = 20.0;
const PUSH_OUT: f32 = 0.6;
const SLOP: f32 = 3e-4;
/// A remembered force is no more than this many times the one before it, plus what gives the tree this acceleration
/// (m/s²), so that an impact is not delivered twice; and never gives it more than this, so that a crush does not wind up.
const GROWTH: f32 = 1.5;
const FIRST_ACCELERATION: f32 = 10.0;
const MOST_ACCELERATION: f32 = 200.0;

/// What pushed on one link in the last step, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Touch {
    /// The link that was pushed.
    pub link: usize,
    /// What pushed it.
    pub other: Other,
    /// Where, m: the mean of the points of contact, weighted by their impulses.
    pub point: Vec3,
    /// What the link received along the contacts' normals, N·s.
    pub impulse: Vec3,
    /// What it received from friction, N·s.
    pub friction: Vec3,
}

/// The other side of a [`Touch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Other {
    /// One of the host's colliders.
    Collider(ColliderId),
    /// A link of another tree; see [`Solver::link_of`](super::Solver::link_of).
    Link(BodyId),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub link: usize,
    /// Names it from one substep to the next.
    pub key: u32,
    /// `None` for one that is not reported: a grip, or a contact within the tree.
    pub other: Option<Other>,
    pub constraint: Constraint,
    /// Whether the other side is solved too. Its impulse then comes from its coupling, and not from the kernel.
    pub is_coupled: bool,
    pub slot: usize,
    /// The force that it started from, N, and the impulse that it ended with.
    pub remembered: f32,
    /// The work that it does by easing the link out of the scenery, if that counts, in J for each N·s.
    pub easing: f32,
    pub impulse: Vec3,
}

/// Where a link meets something, from its tree's origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Meeting {
    pub link: usize,
    pub key: u32,
    pub other: Option<Other>,
    pub point: Vec3,
    /// The direction in which the link is pushed.
    pub normal: Vec3,
    pub gap: f32,
    /// Negative for a grip.
    pub friction: f32,
}

impl Meeting {
    /// The least speed at which the two sides must part in a substep of `dt` seconds. Negative while there is a gap.
    pub fn parting_speed(&self, size: f32, dt: f32) -> f32 {
        if self.gap > 0.0 {
            return -self.gap / dt;
        }
        ((-self.gap - SLOP * size).max(0.0) * CORRECTION).min(PUSH_OUT * size.sqrt())
    }
}

/// Mixes one more number into a key.
pub(super) fn mix(key: u32, value: u32) -> u32 {
    (key.rotate_left(13) ^ value).wrapping_mul(0x9e37_79b1)
}

pub(super) fn key_of(id: u64) -> u32 {
    mix(mix(1, id as u32), (id >> 32) as u32)
}

/// The forces of the last substep's contacts, by their keys.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Memory {
    forces: Vec<(u32, Vec3)>,
    /// A bit for the top of each key, so that most misses need no search.
    present: [u64; 4],
    /// Where the last one was found. Contacts come in much the same order each time.
    next: usize,
    /// Whether anything else bore on the tree, and whether something did that does not give way.
    pub is_supported: bool,
    pub is_grounded: bool,
}

impl Memory {
    pub fn clear(&mut self) {
        self.forces.clear();
        (self.present, self.next, self.is_supported, self.is_grounded) = ([0; 4], 0, false, false);
    }

    fn insert(&mut self, key: u32, force: Vec3) {
        self.forces.push((key, force));
        self.present[key as usize >> 30] |= 1 << (key >> 24 & 63);
    }

    #[inline]
    pub fn force(&mut self, key: u32) -> Vec3 {
        if self.present[key as usize >> 30] & 1 << (key >> 24 & 63) == 0 {
            return Vec3::ZERO;
        }
        let Some(found) = (self.next..self.forces.len()).chain(0..self.next).find(|i| self.forces[*i].0 == key) else {
            return Vec3::ZERO;
        };
        self.next = found + 1;
        self.forces[found].1
    }
}

impl Tree {
    /// Forgets the last step's touches, and makes room for those of a body that lies on the ground.
    pub(super) fn clear_touches(&mut self) {
        let count: usize = if self.colliders.is_empty() { 0 } else { self.links.len() };
        self.touches.clear();
        self.touches.reserve_exact(count + count / 2);
        self.memory.forces.reserve_exact((4 * count).saturating_sub(self.memory.forces.len()));
    }

    /// The weight of a contact between a link and something that does not give way, kg.
    pub(super) fn contact_weight(&self, link: usize) -> f32 {
        (PRESSING * self.burden).min(LINK_RATIO * self.links[link].mass)
    }

    /// Adds a contact with something that moves at `velocity` whatever the tree does.
    #[inline(always)]
    pub(super) fn add_contact(&mut self, meeting: &Meeting, velocity: Vec3, dt: f32) {
        let (normal, force) = (meeting.normal, self.memory.force(meeting.key));
        let weight = self.contact_weight(meeting.link);
        let friction_weight = if meeting.friction < 0.0 { weight } else { weight.min(RUBBING * self.burden) };
        let load = force.dot(normal) * dt;
        let parting: f32 = meeting.parting_speed(self.whole.size, dt);
        let goal =
            velocity + normal * (parting + load / weight) + (force * dt - normal * load) * friction_weight.recip();
        let arm = meeting.point - self.links[meeting.link].motion.position;
        let constraint =
            Constraint { arm, normal, goal, weight, friction_weight, friction: meeting.friction, load: load.max(0.0) };
        self.push_contact(meeting, constraint, force, false);
        if self.is_eased(meeting.gap)
            && let Some(contact) = self.contacts.last_mut()
        {
            // The rest of the impulse stops the link, as any contact's does.
            let approach: f32 = (velocity - self.links[meeting.link].velocity_at(arm)).dot(normal).max(0.0);
            (contact.easing, self.easing.velocity) = (parting * parting / (parting + approach).max(1e-9), velocity);
        }
    }

    #[inline]
    pub(super) fn push_contact(&mut self, meeting: &Meeting, constraint: Constraint, force: Vec3, is_coupled: bool) {
        let Meeting { link, key, other, .. } = *meeting;
        let remembered = force.abs().element_sum();
        self.contacts.push(Contact {
            link,
            key,
            other,
            constraint,
            is_coupled,
            slot: 0,
            remembered,
            easing: 0.0,
            impulse: Vec3::ZERO,
        });
    }

    /// Remembers the impulses of a substep of `dt` seconds, and adds them to the step's touches.
    pub(super) fn record_contacts(&mut self, dt: f32) {
        let (rate, is_first) = (dt.recip(), self.touches.is_empty());
        self.memory.clear();
        for contact in &self.contacts {
            let (normal, is_grip) = (contact.constraint.normal, contact.constraint.friction < 0.0);
            let pressed = contact.impulse.dot(normal);
            if pressed <= 0.0 && !is_grip {
                continue;
            }
            self.easing.work += pressed * contact.easing;
            let most =
                (GROWTH * contact.remembered + FIRST_ACCELERATION * self.burden).min(MOST_ACCELERATION * self.burden);
            self.memory.insert(contact.key, (contact.impulse * rate).clamp_length_max(most));
            self.memory.is_supported |= contact.other.is_some() || is_grip || self.links.len() == 1;
            self.memory.is_grounded |= !contact.is_coupled;
            let Some(other) = contact.other else { continue };
            // The link has moved on since, so this is where the point of contact is now, or nearly.
            let point = self.origin + self.links[contact.link].motion.position + contact.constraint.arm;
            let (impulse, friction) = (normal * pressed, contact.impulse - normal * pressed);
            // In the first substep, a link's contacts with the scenery come one after another.
            let earlier = self.touches.iter_mut().rev();
            let mut earlier = earlier.take_while(|touch| !is_first || contact.is_coupled || touch.link == contact.link);
            match earlier.find(|touch| touch.link == contact.link && touch.other == other) {
                Some(touch) => {
                    touch.point = touch.point.lerp(point, pressed / (pressed + touch.impulse.length()));
                    (touch.impulse, touch.friction) = (touch.impulse + impulse, touch.friction + friction);
                }
                None => self.touches.push(Touch { link: contact.link, other, point, impulse, friction }),
            }
        }
    }
}
