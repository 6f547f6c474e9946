//! A skeleton as the search sees it: by index, with children, reach and the meaning of names.

use super::name::{Name, Part};
use crate::{JointId, Model, Skeleton};
use glam::Vec3;

/// What a model does with a joint.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// It is in the skin of a mesh, with weights or without.
    pub listed: bool,
    pub skinned: bool,
    pub animated: bool,
}

pub fn usage(model: &Model) -> Vec<Usage> {
    let mut usage = vec![Usage::default(); model.skeleton.len()];
    for mesh in &model.meshes {
        for (entry, weight) in mesh.skin().iter().zip(mesh.skin_weights()) {
            // Being listed says little, but tells a shown skeleton from a hidden one whose weights are on the hips alone.
            if let Some(usage) = usage.get_mut(entry.joint.index()) {
                (usage.listed, usage.skinned) = (true, usage.skinned || weight > 0.0);
            }
        }
    }
    let mut pose = crate::Pose::new(&model.skeleton);
    for clip in model.clips.iter().take(8) {
        for fraction in [0.3, 0.7] {
            let _ = clip.sample(fraction * clip.duration(), &mut pose);
            for ((usage, posed), rest) in usage.iter_mut().zip(pose.iter()).zip(model.skeleton.rest_pose().iter()) {
                usage.animated |= posed.rotation.dot(rest.rotation).abs() < 0.9999;
            }
        }
    }
    usage
}

pub(super) struct Tree<'a> {
    pub skeleton: &'a Skeleton,
    pub names: Vec<Name>,
    pub usage: Vec<Usage>,
    /// Rest positions in model space.
    pub at: Vec<Vec3>,
    pub children: Vec<Vec<usize>>,
    /// The length of the longest path down from each joint.
    pub reach: Vec<f32>,
    /// The child that this path goes through.
    longest: Vec<Option<usize>>,
}

impl<'a> Tree<'a> {
    pub fn new(skeleton: &'a Skeleton, usage: &[Usage]) -> Self {
        let mut names: Vec<Name> = skeleton.joints().map(|j| Name::read(skeleton.name(j))).collect();
        // In a Rigify rig only the `DEF-` bones move the mesh.
        let deforms = |j: JointId| skeleton.name(j).starts_with("DEF-");
        if skeleton.joints().filter(|&j| deforms(j)).count() >= 15 {
            skeleton.joints().for_each(|j| names[j.index()].helper |= !deforms(j));
        }
        let at: Vec<Vec3> = skeleton.joints().map(|j| skeleton.rest_model().position(j)).collect();
        let count = skeleton.len();
        let (mut children, mut reach, mut longest) = (vec![vec![]; count], vec![0.0; count], vec![None; count]);
        for joint in skeleton.joints() {
            skeleton.parent(joint).inspect(|parent| children[parent.index()].push(joint.index()));
        }
        for joint in (0..count).rev() {
            let through = |&child: &usize| reach[child] + at[joint].distance(at[child]);
            let body = children[joint].iter().copied().filter(|&child| names[child].part != Some(Part::Other));
            longest[joint] = best(body, through);
            reach[joint] = longest[joint].as_ref().map_or(0.0, through);
        }
        let usage = (0..count).map(|joint| usage.get(joint).copied().unwrap_or_default()).collect();
        Self { skeleton, names, usage, at, children, reach, longest }
    }

    pub fn all(&self) -> std::ops::Range<usize> {
        0..self.at.len()
    }

    /// How much speaks for these joints being the ones that are seen to move, from 0 to 7.
    pub fn use_of(&self, joints: impl Iterator<Item = usize>) -> f32 {
        let bits = |u: Usage| 4 * u8::from(u.skinned) + 2 * u8::from(u.listed) + u8::from(u.animated);
        f32::from(joints.fold(0, |all, joint| all | bits(self.usage[joint])))
    }

    pub fn distance(&self, a: usize, b: usize) -> f32 {
        self.at[a].distance(self.at[b])
    }

    /// The joint, then its ancestors.
    pub fn upward(&self, joint: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::once(joint).chain(self.skeleton.ancestors(JointId::new(joint)).map(JointId::index))
    }

    /// The joint, then the longest path down from it.
    pub fn downward(&self, joint: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(joint), |&j| self.longest[j])
    }

    /// All that hangs from the joint, nearest first.
    pub fn below(&self, joint: usize) -> Vec<usize> {
        let mut found = self.children[joint].clone();
        let mut next = 0;
        while let Some(&joint) = found.get(next) {
            found.extend(&self.children[joint]);
            next += 1;
        }
        found
    }

    pub fn is_within(&self, joint: usize, top: usize) -> bool {
        self.skeleton.is_within(JointId::new(joint), JointId::new(top))
    }

    /// The lowest joint that both are within.
    pub fn fork(&self, mut a: usize, mut b: usize) -> Option<usize> {
        while a != b {
            (a, b) = (a.min(b), self.upward(a.max(b)).nth(1)?);
        }
        Some(a)
    }

    /// From just below `top` down to `joint`; from the top of the skeleton if `top` is not above it.
    pub fn path(&self, top: Option<usize>, joint: usize) -> Vec<usize> {
        let mut path: Vec<usize> = self.upward(joint).take_while(|&j| Some(j) != top).collect();
        path.reverse();
        path
    }
}

/// The first item with the highest score.
pub(super) fn best<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f32) -> Option<T> {
    let scored = items.into_iter().map(|item| (score(&item), item)).filter(|(score, _)| !score.is_nan());
    scored.reduce(|a, b| if b.0 > a.0 { b } else { a }).map(|(_, item)| item)
}
