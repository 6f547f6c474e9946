//! Lays the limbs of a second armature along the body's, as a coat in an A-pose needs on a body in a T-pose.

use crate::math::{arc, position};
use sinew_rig::{JointId, Pose, Skeleton};
use std::collections::BTreeMap;

/// A bone is turned if its end is off by more than this share of its length, which is about 17°. Less is the cut of a
/// garment that fits as it is.
const ASKEW: f32 = 0.3;
/// Nor is it turned for less than this, in leg lengths.
const LEAST_GAP: f32 = 0.06;

/// The pose with the bone of each copy pointing as its leader's does. `leaders` has the joint that each copy follows.
pub fn aligned(skeleton: &Skeleton, pose: &Pose, leaders: &BTreeMap<JointId, JointId>, leg: f32) -> Pose {
    let mut ends: BTreeMap<JointId, Vec<JointId>> = BTreeMap::new();
    for (&copy, &leader) in leaders {
        let start = skeleton.ancestors(copy).find(|above| leaders.contains_key(above));
        if let Some(start) = start.filter(|start| leaders[start] != leader) {
            ends.entry(start).or_default().push(copy);
        }
    }
    let mut pose = pose.clone();
    for (start, ends) in ends {
        // Where the skeleton forks, as at the chest, no one bone tells which way the joint points.
        let [end] = ends[..] else { continue };
        let bone = |start, end| position(skeleton, &pose, end) - position(skeleton, &pose, start);
        let (own, wanted) = (bone(start, end), bone(leaders[&start], leaders[&end]));
        let turn = arc(own, wanted);
        if own.distance(turn * own) > (ASKEW * own.length()).max(LEAST_GAP * leg) {
            let rotation = turn * pose.model_transform(skeleton, start).rotation;
            let _ = pose.set_model_rotation(skeleton, start, rotation);
        }
    }
    pose
}
