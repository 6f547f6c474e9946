//! A skeleton as the search sees it: by index, with children, reach and the meaning of names.

use super::name::{Name, Part};
use crate::{JointId, Skeleton};
use glam::Vec3;

pub(super) struct Tree<'a> {
    pub skeleton: &'a Skeleton,
    pub names: Vec<Name>,
    /// Rest positions in model space.
    pub at: Vec<Vec3>,
    pub children: Vec<Vec<usize>>,
    /// The length of the longest path down from each joint.
    pub reach: Vec<f32>,
    /// The child that this path goes through.
    longest: Vec<Option<usize>>,
}

impl<'a> Tree<'a> {
    pub fn new(skeleton: &'a Skeleton) -> Self {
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
        Self { skeleton, names, at, children, reach, longest }
    }

    pub fn all(&self) -> std::ops::Range<usize> {
        0..self.at.len()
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
