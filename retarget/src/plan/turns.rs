//! The rotations of a pose, as flat lists of steps over a table of turns on the stack.

use super::pairs::{Drive, Drives};
use crate::Error;
use crate::figure::Figure;
use crate::math::{arc, mirror, position, twist};
use glam::{Quat, Vec3, Vec4};
use sinew_rig::{JointId, Pose};
use std::collections::{BTreeMap, BTreeSet};

/// Table sizes: one that holds any ordinary figure and is quick to clear, and the limit.
const SMALL: usize = 192;
const LARGE: usize = 4096;
/// The slots that every table starts with: no turn, the source's space as the target sees it, and the root's yaw.
const STILL: usize = 0;
const FACING: usize = 1;
const YAW: usize = 2;

/// Fills the next two slots with a source joint's rotation in model space and its turn.
#[derive(Clone, Copy, Debug)]
struct Read {
    joint: JointId,
    parent: usize,
    mirror: Vec4,
    undo: Quat,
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

/// Sets one local rotation of the target from its own turn and that of the nearest joint above that has one.
#[derive(Clone, Copy, Debug)]
struct Write {
    joint: JointId,
    turn: usize,
    above: usize,
    before: Quat,
    after: Quat,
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
        if turns.last_slot() >= LARGE {
            return Err(Error::invalid("map", format!("it pairs too many joints; about {} fit", LARGE / 4)));
        }
        let write = |(&joint, &turn): (&JointId, &usize)| Write {
            joint,
            turn,
            above: slot_at(&slots, target.skeleton.parent(joint)),
            before: target.above(joint).rotation.conjugate(),
            after: target.rotation(joint),
            mirror: mirror(&target.above(joint)),
        };
        Ok(Self { writes: slots.iter().map(write).collect(), hips: slot_at(&slots, Some(target.hips)), ..turns })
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
            self.reads.push(Read { joint, parent, mirror: mirror(&source.above(joint)), undo });
            slots.insert(joint, self.last_slot());
        }
        slots
    }

    fn push(&mut self, step: Step) -> usize {
        self.steps.push(step);
        self.last_slot()
    }

    fn last_slot(&self) -> usize {
        YAW + 2 * self.reads.len() + self.steps.len()
    }

    /// Writes the target's rotations, and gives the turn of its hips.
    pub fn pose(&self, source: &Figure, from: &Pose, onto: &mut Pose, yaw: Quat) -> Quat {
        if self.last_slot() < SMALL {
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
            (table[slot + 1], table[slot + 2]) = (rotation, rotation * read.undo);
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
            let local = (write.before * table[write.above].conjugate()) * (table[write.turn] * write.after);
            let _ = onto.set_rotation(write.joint, Quat::from_vec4(Vec4::from(local) * write.mirror));
        }
        table[self.hips]
    }
}
