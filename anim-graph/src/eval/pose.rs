//! Whole poses, through the vector kernels.

use sinew_rig::{JointId, Mask, Pose, Status, Transform};

use super::{Canvas, Moment, added};
use crate::root::RootJoint;
use crate::tree::ClipData;
use crate::{Graph, GraphState};

/// Working memory for making poses. It never affects a result, so one for each thread serves any number of characters.
/// It allocates only when it meets a deeper graph or a skeleton of another size.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    /// A stack of poses for each size of skeleton.
    stacks: Vec<Vec<Pose>>,
}

impl Scratch {
    /// Working memory that is ready for `graph`. It can serve others too.
    pub fn new(graph: &Graph) -> Self {
        let mut scratch = Self::default();
        scratch.stack(graph);
        scratch
    }

    fn stack(&mut self, graph: &Graph) -> &mut [Pose] {
        let joints = graph.skeleton.len();
        let index = self.stacks.iter().position(|stack| stack[0].len() == joints).unwrap_or_else(|| {
            self.stacks.push(Vec::new());
            self.stacks.len() - 1
        });
        let stack = &mut self.stacks[index];
        if stack.len() < graph.depth {
            stack.resize(graph.depth, Pose::identity(joints));
        }
        stack
    }
}

impl Graph {
    /// Writes the character's local pose, without its root motion.
    pub fn pose(&self, state: &GraphState, scratch: &mut Scratch, pose: &mut Pose) -> Status {
        self.pose_at(state, state.last_step(), scratch, pose)
    }

    /// Writes the pose at `time` seconds after the start of the last step, as [`Graph::joint_at`] describes.
    pub fn pose_at(&self, state: &GraphState, time: f32, scratch: &mut Scratch, pose: &mut Pose) -> Status {
        if !self.owns(state) || pose.len() != self.skeleton.len() {
            return Status::Mismatch;
        }
        if !time.is_finite() {
            return Status::BadTime;
        }
        let (moment, stack) = (Moment::at(self, state, time), scratch.stack(self));
        // The result is made at the bottom of the stack, so the caller's pose stands in there.
        std::mem::swap(pose, &mut stack[0]);
        moment.output(&mut Poses { graph: self, stack, used: 0, root: self.root.as_ref() });
        std::mem::swap(pose, &mut stack[0]);
        moment.state.inertia.apply(pose, moment.offset);
        Status::Ok
    }
}

struct Poses<'a> {
    graph: &'a Graph,
    stack: &'a mut [Pose],
    used: usize,
    /// The joint to take root motion from; `None` also where a mask will drop that joint anyway.
    root: Option<&'a RootJoint>,
}

impl Poses<'_> {
    fn push(&mut self) -> usize {
        self.used += 1;
        self.used - 1
    }

    /// Pops `top`, and lends it together with `lower`.
    fn pop(&mut self, lower: usize, top: usize) -> (&mut Pose, &mut Pose) {
        self.used = top;
        let (below, above) = self.stack.split_at_mut(top);
        (&mut below[lower], &mut above[0])
    }
}

impl Canvas for Poses<'_> {
    type Value = usize;

    fn fixed(&mut self, pose: &Pose) -> usize {
        let top = self.push();
        let _ = self.stack[top].copy_from(pose);
        top
    }

    fn clip(&mut self, clip: &ClipData, time: f32) -> usize {
        let top = self.push();
        let pose = &mut self.stack[top];
        let taken = self.root.zip(clip.root.as_ref()).map(|(root, track)| (root, track.at(time)));
        let _ = clip.clip.sample(time, pose);
        if let Some((root, motion)) = taken {
            let local = root.strip(Transform::new(pose.translation(root.joint), pose.rotation(root.joint)), motion);
            let _ = pose.set_translation(root.joint, local.translation);
            let _ = pose.set_rotation(root.joint, local.rotation);
        }
        top
    }

    fn copy(&mut self, value: usize) -> usize {
        let (source, copy) = self.pop(value, self.used);
        let _ = copy.copy_from(source);
        self.push()
    }

    fn mix(&mut self, base: usize, over: usize, weight: f32, mask: Option<&Mask>) -> usize {
        let (pose, over) = self.pop(base, over);
        let _ = match mask {
            Some(mask) => pose.mix_masked(over, weight, mask),
            None => pose.mix(over, weight),
        };
        base
    }

    fn add(&mut self, base: usize, add: usize, from: &Pose, weight: f32, mask: Option<&Mask>) -> usize {
        let (pose, add) = self.pop(base, add);
        let _ = add.subtract(from);
        let _ = match mask {
            Some(mask) => pose.add_masked(add, weight, mask),
            None => pose.add(add, weight),
        };
        base
    }

    fn through<T>(&mut self, mask: Option<&Mask>, inner: impl FnOnce(&mut Self) -> T) -> T {
        let root = self.root;
        self.root = root.filter(|root| mask.is_none_or(|mask| mask.get(root.joint) > 0.0));
        let value = inner(self);
        self.root = root;
        value
    }

    fn mirror(&mut self, inner: impl FnOnce(&mut Self) -> usize) -> usize {
        let value = inner(self);
        self.graph.mirror.pose(&mut self.stack[value]);
        value
    }

    fn modify(&mut self, value: usize, joint: JointId, change: &Transform) -> usize {
        let pose = &mut self.stack[value];
        let _ = pose.set(joint, added(pose.get(joint), *change, 1.0));
        value
    }
}
