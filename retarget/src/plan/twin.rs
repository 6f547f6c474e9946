//! Two copies of one rig: every joint is copied, those without a role too, and nothing needs correcting.

use super::{Place, Plan};
use crate::figure::Figure;
use glam::Vec3;
use sinew_rig::{JointId, Pose};
use std::collections::BTreeMap;

#[derive(Clone, Debug)]
pub struct Twin {
    /// Joints of the source and of the target.
    pairs: Vec<[JointId; 2]>,
    /// The target's root, if the source's motion has to be moved onto it.
    new_root: Option<JointId>,
    /// What hangs from that root, or else the top joints.
    tops: Vec<JointId>,
}

impl Twin {
    /// Joints are the same if their names, parents and rest transforms are. The target may have a root added on top.
    pub fn find(source: &Figure, target: &Figure) -> Option<Self> {
        let (from, onto) = (&source.skeleton, &target.skeleton);
        let mut by_name: BTreeMap<_, Vec<JointId>> = BTreeMap::new();
        from.joints()
            .rev()
            .for_each(|joint| by_name.entry((from.parent(joint), from.name(joint))).or_default().push(joint));
        let mut twins: Vec<Option<JointId>> = Vec::with_capacity(onto.len());
        for joint in onto.joints() {
            let parent = onto.parent(joint).and_then(|parent| twins[parent.index()]);
            let rest = onto.rest_pose().get(joint);
            let same = |&twin: &JointId| {
                from.rest_pose().get(twin).abs_diff_eq(rest, 1e-5 * rest.translation.length().max(1.0))
                    && from.rest_model().position(twin).distance(onto.rest_model().position(joint)) < 1e-4 * target.leg
            };
            twins.push(by_name.get_mut(&(parent, onto.name(joint))).and_then(Vec::pop).filter(same));
        }
        let roles = source.humanoid.as_ref()?;
        target
            .humanoid
            .as_ref()?
            .iter()
            .all(|(role, joint)| twins[joint.index()] == roles.get(role) && roles.get(role).is_some())
            .then_some(())?;
        let new_root = target.root.filter(|root| source.root.is_none() || twins[root.index()] != source.root);
        let tops = onto
            .joints()
            .filter(|&joint| onto.parent(joint) == new_root.or(target.root.and_then(|root| onto.parent(root))));
        let pairs = onto.joints().zip(twins).filter_map(|(joint, twin)| Some([twin?, joint]));
        Some(Self { pairs: pairs.collect(), new_root, tops: tops.collect() })
    }

    pub fn pose(&self, plan: &Plan, from: &Pose, onto: &mut Pose, place: Place) {
        let (target, skeleton, shift) = (&plan.target, &plan.target.skeleton, plan.travel.shift(place));
        let _ = onto.copy_from(skeleton.rest_pose());
        for &[twin, joint] in &self.pairs {
            let _ = onto.set(joint, from.get(twin));
        }
        if let Some(root) = self.new_root {
            let mut before = onto.model_transform(skeleton, root);
            before.translation += shift;
            let _ = onto.set_model_position(skeleton, root, place.position + shift);
            let _ = onto.set_model_rotation(skeleton, root, place.yaw * target.rotation(root));
            let change = onto.model_transform(skeleton, root).inverse() * before;
            for &joint in &self.tops {
                let _ = onto.set(joint, change * onto.get(joint));
            }
        } else if shift != Vec3::ZERO {
            for &joint in &self.tops {
                let _ = onto.set_model_position(skeleton, joint, crate::math::position(skeleton, onto, joint) + shift);
            }
        }
    }
}
