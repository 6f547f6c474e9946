//! Turns a pose of one skeleton into the same pose of another that has the same joints under other parents.

use sinew_rig::{JointId, Pose, Skeleton};

#[derive(Clone, Debug)]
pub struct Reparent {
    from: Skeleton,
    pub onto: Skeleton,
    /// Each joint's id in `onto`.
    ids: Vec<JointId>,
    /// The joints whose parent differs, in rising order of their ids in `from` and in `onto`.
    moved: Vec<JointId>,
    arrived: Vec<JointId>,
    /// The exchanges that put the joints in the order of `onto`.
    swaps: Vec<[JointId; 2]>,
}

impl Reparent {
    pub fn new(from: &Skeleton, onto: &Skeleton, ids: Vec<JointId>) -> Self {
        let id = |joint: JointId| ids[joint.index()];
        let moved: Vec<JointId> =
            from.joints().filter(|&joint| from.parent(joint).map(id) != onto.parent(id(joint))).collect();
        let mut arrived: Vec<JointId> = moved.iter().copied().map(id).collect();
        arrived.sort();
        let (mut destinations, mut swaps) = (ids.clone(), Vec::new());
        for joint in from.joints() {
            while destinations[joint.index()] != joint {
                let other = destinations[joint.index()];
                destinations.swap(joint.index(), other.index());
                swaps.push([joint, other]);
            }
        }
        Self { from: from.clone(), onto: onto.clone(), ids, moved, arrived, swaps }
    }

    pub fn reversed(&self) -> Self {
        let mut ids = self.ids.clone();
        self.from.joints().for_each(|joint| ids[self.joint(joint).index()] = joint);
        Self::new(&self.onto, &self.from, ids)
    }

    pub fn joint(&self, joint: JointId) -> JointId {
        self.ids[joint.index()]
    }

    /// Whether every joint that changes its parent is under `top` in `onto`.
    pub fn stays_within(&self, top: JointId) -> bool {
        self.arrived.iter().all(|&joint| self.onto.is_within(joint, top))
    }

    /// Works in place, so that it does not allocate: a moved joint holds its model-space transform in between.
    pub fn apply(&self, pose: &mut Pose) {
        for &joint in self.moved.iter().rev() {
            let _ = pose.set(joint, pose.model_transform(&self.from, joint));
        }
        for &[a, b] in &self.swaps {
            let (first, second) = (pose.get(a), pose.get(b));
            let _ = pose.set(a, second);
            let _ = pose.set(b, first);
        }
        for &joint in &self.arrived {
            if let Some(parent) = self.onto.parent(joint) {
                let _ = pose.set(joint, pose.model_transform(&self.onto, parent).inverse() * pose.get(joint));
            }
        }
    }
}
