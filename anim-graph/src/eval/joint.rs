//! One joint at a time, for paths.

use glam::Affine3A;
use sinew_rig::{JointId, Mask, Pose, Transform};

use super::{Canvas, Moment, added, difference};
use crate::tree::ClipData;
use crate::{Graph, GraphState};

impl Graph {
    /// A joint in model space at `time` seconds after the start of the last step. Only that joint and its ancestors are
    /// sampled, and the state does not change. Root motion is not in it.
    ///
    /// From 0 to [`GraphState::last_step`] this is the path that the joint took. Beyond, for up to 10 s, clips, fades and
    /// montages go on at their present rates, while parameters hold and no new transition is taken.
    pub fn joint_at(&self, state: &GraphState, joint: JointId, time: f32) -> Affine3A {
        if !self.owns(state) || joint.index() >= self.skeleton.len() {
            return Affine3A::IDENTITY;
        }
        let moment = Moment::at(self, state, time);
        let local = |joint| moment.shown(joint).to_affine();
        self.skeleton.ancestors(joint).fold(local(joint), |below, above| local(above) * below)
    }
}

impl Moment<'_> {
    /// A joint's local transform as the nodes give it.
    pub(super) fn joint(&self, joint: JointId) -> Transform {
        self.output(&mut OneJoint { graph: self.graph, joint })
    }

    /// The same with inertia.
    pub(super) fn shown(&self, joint: JointId) -> Transform {
        self.state.inertia.apply_to_joint(joint, self.joint(joint), self.offset)
    }
}

struct OneJoint<'a> {
    graph: &'a Graph,
    joint: JointId,
}

impl OneJoint<'_> {
    fn masked(&self, weight: f32, mask: Option<&Mask>) -> f32 {
        mask.map_or(weight, |mask| weight * mask.get(self.joint))
    }
}

impl Canvas for OneJoint<'_> {
    type Value = Transform;

    fn fixed(&mut self, pose: &Pose) -> Transform {
        pose.get(self.joint)
    }

    fn clip(&mut self, clip: &ClipData, time: f32) -> Transform {
        let local = clip.clip.sample_joint(self.joint, time);
        match (&self.graph.root, &clip.root) {
            (Some(root), Some(track)) if root.joint == self.joint => root.strip(local, track.at(time)),
            _ => local,
        }
    }

    fn copy(&mut self, value: Transform) -> Transform {
        value
    }

    fn mix(&mut self, base: Transform, over: Transform, weight: f32, mask: Option<&Mask>) -> Transform {
        base.lerp(over, self.masked(weight, mask))
    }

    fn add(&mut self, base: Transform, add: Transform, from: &Pose, weight: f32, mask: Option<&Mask>) -> Transform {
        added(base, difference(add, from.get(self.joint)), self.masked(weight, mask))
    }

    fn mirror(&mut self, inner: impl FnOnce(&mut Self) -> Transform) -> Transform {
        let joint = self.joint;
        self.joint = self.graph.mirror.partner(joint);
        let value = inner(self);
        self.joint = joint;
        self.graph.mirror.joint(joint, value)
    }

    fn modify(&mut self, value: Transform, joint: JointId, change: &Transform) -> Transform {
        if joint == self.joint { added(value, *change, 1.0) } else { value }
    }

    fn range(&self, mask: &Mask) -> [f32; 2] {
        [mask.get(self.joint); 2]
    }
}
