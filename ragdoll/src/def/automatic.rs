//! Bodies for a creature of any shape.

use sinew_physanim::Placement;
use sinew_rig::{JointId, Skeleton};

use super::{BodyDef, Capsule, Limit, RagdollDef, label, mass};
use crate::error::Error;
use crate::glam::Vec3;

/// Bones are merged until they are this share of the creature's size.
const SHORTEST: f32 = 0.075;

impl RagdollDef {
    /// A ragdoll of `mass` kg for any skeleton: a dog, a snake, a lamp. Runs of short bones share one body, and fingers
    /// and end markers get none. Every joint is a cone of 40° about its rest pose; edit the [`bodies`](Self::bodies) for
    /// better. It has no reflexes until its bodies are given parts, and steps if it has four to eight legs.
    ///
    /// # Errors
    /// If the mass is not between 0.1 and 1,000,000 kg, or all joints are in one place.
    pub fn automatic(skeleton: &Skeleton, mass: f32) -> Result<Self, Error> {
        let tree = Tree::new(skeleton);
        let top = tree.top();
        let at = |joint: JointId| skeleton.rest_model().position(joint);
        let points = || skeleton.joints().filter(|joint| skeleton.is_within(*joint, top)).map(at);
        let size = points().fold(Vec3::MIN, Vec3::max).distance(points().fold(Vec3::MAX, Vec3::min));
        if !(1e-3..1e3).contains(&size) {
            return Err(Error::body(skeleton.name(top), "and the joints below it span under 1 mm or over 1 km"));
        }
        let shortest = SHORTEST * size;

        let (mut bodies, mut parents, mut origins) = (Vec::new(), Vec::new(), Vec::<Vec3>::new());
        let mut open = vec![(top, None)];
        while let Some((joint, carrier)) = open.pop() {
            let apart = carrier.is_none_or(|body: usize| at(joint).distance(origins[body]) >= shortest);
            let starts_limb = skeleton
                .parent(joint)
                .is_some_and(|parent| tree.main_child(parent) != Some(joint) || tree.has_twin(joint, parent));
            let worth_it = carrier.is_none() || tree.length[joint.index()] >= shortest;
            let mut carrier = carrier;
            if (apart || starts_limb) && worth_it && bodies.len() < Self::MAX_BODIES {
                // The bone runs down the longest branch, as far as the next body or the branch's end.
                let run = std::iter::successors(Some(joint), |joint| tree.main_child(*joint));
                let ends =
                    |end: &JointId| at(*end).distance(at(joint)) >= shortest && tree.length[end.index()] >= shortest;
                let tip = run.clone().find(ends).or(run.last()).map_or(at(joint), at);
                let bone = Placement::new(at(joint), skeleton.rest_model().rotation(joint)).inverse() * tip;
                let radius = (0.25 * bone.length()).clamp(0.02 * size, 0.06 * size);
                let limit = carrier.map_or(Limit::FREE, |_| Limit::cone(bone.normalize_or(Vec3::X), 0.7, 0.35));
                bodies
                    .push(BodyDef::new(label(skeleton, joint), Capsule::reaching(bone, radius), 1.0).with_limit(limit));
                parents.push(carrier.replace(origins.len()));
                origins.push(at(joint));
            }
            open.extend(tree.children[joint.index()].iter().rev().map(|child| (*child, carrier)));
        }
        mass::share_out(&mut bodies, &parents, mass)?;
        Self::new(skeleton, bodies)
    }
}

struct Tree<'a> {
    skeleton: &'a Skeleton,
    children: Vec<Vec<JointId>>,
    /// For each joint, the length of the longest run of bones below it, and the number of joints in its branch.
    length: Vec<f32>,
    count: Vec<usize>,
}

impl<'a> Tree<'a> {
    fn new(skeleton: &'a Skeleton) -> Self {
        let joints = skeleton.len();
        let mut tree =
            Self { skeleton, children: vec![vec![]; joints], length: vec![0.0; joints], count: vec![1; joints] };
        for (joint, parent) in
            skeleton.joints().rev().filter_map(|joint| Some((joint, skeleton.parent(joint)?.index())))
        {
            tree.children[parent].push(joint);
            tree.length[parent] = tree.length[parent].max(tree.bone(joint) + tree.length[joint.index()]);
            tree.count[parent] += tree.count[joint.index()];
        }
        tree.children.iter_mut().for_each(|children| children.reverse());
        tree
    }

    /// The distance from a joint to its parent.
    fn bone(&self, joint: JointId) -> f32 {
        let rest = self.skeleton.rest_model();
        self.skeleton.parent(joint).map_or(0.0, |parent| rest.position(joint).distance(rest.position(parent)))
    }

    /// Whether another child of `parent` has a branch of the same build, as one of a pair of limbs has.
    fn has_twin(&self, joint: JointId, parent: JointId) -> bool {
        let (count, length) = (self.count[joint.index()], self.length[joint.index()]);
        let is_alike = |other: usize| self.count[other] == count && (self.length[other] - length).abs() < 0.05 * length;
        self.children[parent.index()].iter().any(|other| *other != joint && is_alike(other.index()))
    }

    /// The child with the most joints below it. A neck or a spine goes before a pair of limbs.
    fn main_child(&self, joint: JointId) -> Option<JointId> {
        self.children[joint.index()].iter().rev().copied().max_by_key(|child| {
            (self.count[child.index()] > 2 && !self.has_twin(*child, joint), self.count[child.index()])
        })
    }

    /// The joint for the first body. Armature nodes and a root bone on the ground are passed over: they sit at the
    /// origin with nearly the whole creature under one child, which is either in the same place or straight above.
    fn top(&self) -> JointId {
        let tops = self.skeleton.joints().rev().filter(|joint| self.skeleton.parent(*joint).is_none());
        let mut top = tops.max_by_key(|joint| self.count[joint.index()]).unwrap_or(JointId::new(0));
        let at = |joint: JointId| self.skeleton.rest_model().position(joint);
        while let Some(child) = self.main_child(top) {
            let most = 4 * self.count[child.index()] >= 3 * (self.count[top.index()] - 1);
            let forks = self.children[child.index()].len() > 1;
            let marker = at(top).length() < 1e-4 && (self.bone(child) < 1e-4 || (forks && at(child).y > 0.0));
            if !(most && marker) {
                break;
            }
            top = child;
        }
        top
    }
}
