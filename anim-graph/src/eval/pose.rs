//! Whole poses, through the vector kernels.

use sinew_rig::{JointId, Mask, Pose, Region, Status, Transform};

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
        self.pose_in(Region::ALL, state, time, scratch, pose)
    }

    /// As [`Graph::pose_at`] for the joints in `region`, such as a hand and its ancestors. The others get any transform.
    pub fn pose_in(
        &self,
        region: Region,
        state: &GraphState,
        time: f32,
        scratch: &mut Scratch,
        pose: &mut Pose,
    ) -> Status {
        if !self.owns(state) || pose.len() != self.skeleton.len() {
            return Status::Mismatch;
        }
        if !time.is_finite() {
            return Status::BadTime;
        }
        let (moment, stack) = (Moment::at(self, state, time), scratch.stack(self));
        // The result is made at the bottom of the stack, so the caller's pose stands in there.
        std::mem::swap(pose, &mut stack[0]);
        moment.output(&mut Poses { graph: self, stack, used: 0, region, root: self.root.as_ref() });
        std::mem::swap(pose, &mut stack[0]);
        moment.state.inertia.apply(pose, moment.offset);
        Status::Ok
    }
}

struct Poses<'a> {
    graph: &'a Graph,
    stack: &'a mut [Pose],
    used: usize,
    /// What will show of the pose that is being made. Outside it, the stack holds leftovers.
    region: Region,
    /// The joint to take root motion from; `None` also where a mask will drop that joint anyway.
    root: Option<&'a RootJoint>,
}

impl Poses<'_> {
    fn push(&mut self) -> usize {
        self.used += 1;
        self.used - 1
    }

    fn within<T>(&mut self, region: Region, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.region, region);
        let value = inner(self);
        self.region = outer;
        value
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
        let _ = self.stack[top].mix_in(self.region, pose, 1.0, None);
        top
    }

    fn clip(&mut self, clip: &ClipData, time: f32) -> usize {
        let top = self.push();
        let pose = &mut self.stack[top];
        let root = self.root.filter(|root| self.region.contains(root.joint));
        let taken = root.zip(clip.root.as_ref()).map(|(root, track)| (root, track.at(time)));
        let _ = clip.clip.sample_in(self.region, time, pose);
        if let Some((root, motion)) = taken {
            let local = root.strip(Transform::new(pose.translation(root.joint), pose.rotation(root.joint)), motion);
            let _ = pose.set_translation(root.joint, local.translation);
            let _ = pose.set_rotation(root.joint, local.rotation);
        }
        top
    }

    fn copy(&mut self, value: usize) -> usize {
        let (region, (source, copy)) = (self.region, self.pop(value, self.used));
        let _ = copy.mix_in(region, source, 1.0, None);
        self.push()
    }

    fn mix(&mut self, base: usize, over: usize, weight: f32, mask: Option<&Mask>) -> usize {
        let (region, (pose, over)) = (self.region, self.pop(base, over));
        let _ = pose.mix_in(region, over, weight, mask);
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
        let value = self.within(self.region & mask.map_or(Region::ALL, Mask::reached), inner);
        self.root = root;
        value
    }

    fn beneath<T>(&mut self, mask: Option<&Mask>, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.within(self.region - mask.map_or(Region::NONE, Mask::covered), inner)
    }

    fn mirror(&mut self, inner: impl FnOnce(&mut Self) -> usize) -> usize {
        let value = self.within(Region::ALL, inner);
        self.graph.mirror.pose(&mut self.stack[value]);
        value
    }

    fn modify(&mut self, value: usize, joint: JointId, change: &Transform) -> usize {
        let pose = &mut self.stack[value];
        let _ = pose.set(joint, added(pose.get(joint), *change, 1.0));
        value
    }
}
