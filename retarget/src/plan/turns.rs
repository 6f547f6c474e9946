//! The rotations of a pose, as flat lists of steps over a table of turns on the stack.

use super::pairs::{Drive, Drives};
use crate::Error;
use crate::figure::Figure;
use crate::math::{arc, mirror, position, twist};
use glam::{Quat, Vec3, Vec4};
use sinew_rig::{JointId, Pose};
use std::collections::{BTreeMap, BTreeSet};

/// Table sizes: one that holds any ordinary figure and is quick to clear, and the limit.
const SMALL: usize = 256;
const LARGE: usize = 6144;
/// The slots that every table starts with: no turn, the source's space as the target sees it, and the root's yaw.
const STILL: usize = 0;
const FACING: usize = 1;
const YAW: usize = 2;

/// Fills the next two slots with a source joint's rotation in model space and, if anything uses that, its turn.
#[derive(Clone, Copy, Debug)]
struct Read {
    joint: JointId,
    parent: usize,
    mirror: Vec4,
    undo: Quat,
    turn_is_used: bool,
}

/// Each step fills the next slot, after those of the reads.
#[derive(Clone, Copy, Debug)]
enum Step {
    /// A turn, swung so that a `bone` of the reference pose runs between two joints of the source.
    Aim {
        turn: usize,
        bone: Vec3,
        from: JointId,
        to: JointId,
    },
    Between {
        from: usize,
        to: usize,
        share: f32,
    },
    Twist {
        bone: usize,
        other: usize,
        axis: Vec3,
        share: f32,
    },
}

/// Fills the next slot with a target joint's rotation in model space, `after` its `turn`, and sets its local one.
#[derive(Clone, Copy, Debug)]
struct Write {
    joint: JointId,
    turn: usize,
    after: Quat,
    /// Its parent's rotation in model space: this slot, and then `between` unless the parent is written too.
    above: usize,
    between: Option<Quat>,
    mirror: Vec4,
}

#[derive(Clone, Debug)]
pub struct Turns {
    facing: Quat,
    reads: Vec<Read>,
    steps: Vec<Step>,
    writes: Vec<Write>,
    hips: usize,
}

impl Turns {
    pub fn new(source: &Figure, target: &Figure, drives: &Drives, facing: Quat) -> Result<Self, Error> {
        let mut turns = Self { facing, reads: Vec::new(), steps: Vec::new(), writes: Vec::new(), hips: STILL };
        let read = turns.read(source, drives);
        let mut slots: BTreeMap<JointId, usize> = BTreeMap::new();
        let slot_at = |slots: &BTreeMap<JointId, usize>, joint: Option<JointId>| {
            let mut upward = std::iter::successors(joint, |&joint| target.skeleton.parent(joint));
            upward.find_map(|joint| slots.get(&joint).copied()).unwrap_or(STILL)
        };
        let (twists, plain): (Vec<_>, Vec<_>) =
            drives.iter().partition(|(_, drive)| matches!(drive, Drive::Twist { .. }));
        for (&joint, &drive) in plain.into_iter().chain(twists) {
            let slot = match drive {
                Drive::Root => YAW,
                Drive::Joint(from) => read[&from],
                Drive::Aimed(from, to) => turns.push(Step::Aim {
                    turn: read[&from],
                    bone: facing * (source.at(to) - source.at(from)),
                    from,
                    to,
                }),
                Drive::Between(from, to, share) => {
                    turns.push(Step::Between { from: read[&from], to: read[&to], share })
                }
                Drive::Twist { bone, other, axis, share } => {
                    let [bone, other] = [bone, other].map(|joint| slot_at(&slots, Some(joint)));
                    turns.push(Step::Twist { bone, other, axis, share })
                }
            };
            slots.insert(joint, slot);
        }
        if turns.last_slot() + slots.len() >= LARGE {
            return Err(Error::invalid("map", format!("it pairs too many joints; about {} fit", LARGE / 6)));
        }
        let written: BTreeMap<JointId, usize> = slots.keys().copied().zip(turns.last_slot() + 1..).collect();
        for (&joint, &turn) in &slots {
            let parent = target.skeleton.parent(joint);
            let (above, between) = match parent.and_then(|parent| written.get(&parent)) {
                Some(&slot) => (slot, None),
                None => (turns.use_slot(slot_at(&slots, parent)), Some(target.above(joint).rotation)),
            };
            // A source joint's turn is its rotation and a constant, which goes into ours.
            let (turn, undo) = turns.read_of(turn).map_or((turn, Quat::IDENTITY), |read| (turn - 1, read.undo));
            let (after, mirror) = ((undo * target.rotation(joint)).normalize(), mirror(&target.above(joint)));
            turns.writes.push(Write { joint, turn, after, above, between, mirror });
        }
        turns.hips = turns.use_slot(slot_at(&slots, Some(target.hips)));
        Ok(turns)
    }

    /// The read whose turn is in `slot`.
    fn read_of(&mut self, slot: usize) -> Option<&mut Read> {
        self.reads.get_mut(slot.checked_sub(YAW + 1)? / 2)
    }

    /// Sees that the turn in `slot` is worked out.
    fn use_slot(&mut self, slot: usize) -> usize {
        self.read_of(slot).into_iter().for_each(|read| read.turn_is_used = true);
        slot
    }

    /// Adds the reads of the source, and gives the slot of each joint's turn.
    fn read(&mut self, source: &Figure, drives: &Drives) -> BTreeMap<JointId, usize> {
        let wanted = drives.values().flat_map(|&drive| match drive {
            Drive::Joint(joint) | Drive::Aimed(joint, _) => vec![joint],
            Drive::Between(from, to, _) => vec![from, to],
            Drive::Root | Drive::Twist { .. } => vec![],
        });
        let wanted: BTreeSet<JointId> = wanted.collect();
        let above = wanted.iter().flat_map(|&joint| source.skeleton.ancestors(joint));
        let mut slots = BTreeMap::new();
        for joint in above.chain(wanted.iter().copied()).collect::<BTreeSet<_>>() {
            let parent = source.skeleton.parent(joint).map_or(FACING, |parent| slots[&parent] - 1);
            let undo = (self.facing * source.rotation(joint)).conjugate();
            self.reads.push(Read { joint, parent, mirror: mirror(&source.above(joint)), undo, turn_is_used: false });
            slots.insert(joint, self.last_slot());
        }
        slots
    }

    fn push(&mut self, step: Step) -> usize {
        let inputs = match step {
            Step::Aim { turn, .. } => [turn; 2],
            Step::Between { from, to, .. } => [from, to],
            Step::Twist { bone, other, .. } => [bone, other],
        };
        inputs.into_iter().for_each(|slot| _ = self.use_slot(slot));
        self.steps.push(step);
        self.last_slot()
    }

    fn last_slot(&self) -> usize {
        YAW + 2 * self.reads.len() + self.steps.len()
    }

    /// Writes the target's rotations, and gives the turn of its hips.
    pub fn pose(&self, source: &Figure, from: &Pose, onto: &mut Pose, yaw: Quat) -> Quat {
        if self.last_slot() + self.writes.len() < SMALL {
            self.run::<SMALL>(source, from, onto, yaw)
        } else {
            self.run::<LARGE>(source, from, onto, yaw)
        }
    }

    #[inline(never)]
    fn run<const N: usize>(&self, source: &Figure, from: &Pose, onto: &mut Pose, yaw: Quat) -> Quat {
        let mut table = [Quat::IDENTITY; N];
        (table[FACING], table[YAW]) = (self.facing, yaw);
        let mut slot = YAW;
        for read in &self.reads {
            let rotation = table[read.parent] * Quat::from_vec4(Vec4::from(from.rotation(read.joint)) * read.mirror);
            table[slot + 1] = rotation;
            if read.turn_is_used {
                table[slot + 2] = rotation * read.undo;
            }
            slot += 2;
        }
        for step in &self.steps {
            slot += 1;
            table[slot] = match *step {
                Step::Aim { turn, bone, from: start, to } => {
                    let posed = position(&source.skeleton, from, to) - position(&source.skeleton, from, start);
                    arc(table[turn] * bone, self.facing * posed) * table[turn]
                }
                Step::Between { from, to, share } => table[from].lerp(table[to], share),
                Step::Twist { bone, other, axis, share } => {
                    table[bone] * Quat::IDENTITY.lerp(twist(table[bone].conjugate() * table[other], axis), share)
                }
            };
        }
        for write in &self.writes {
            slot += 1;
            table[slot] = table[write.turn] * write.after;
            let local =
                write.between.map_or(table[write.above], |rest| table[write.above] * rest).conjugate() * table[slot];
            let _ = onto.set_rotation(write.joint, Quat::from_vec4(Vec4::from(local) * write.mirror));
        }
        table[self.hips]
    }
}
