//! Carries poses between a scene's entities and a skeleton that was made from it.
//!
//! That skeleton has the scene's joints by name, but may have more, and may have hung some under other parents.

use super::read::Source;
use bevy::platform::collections::HashMap;
use sinew_rig::glam::Affine3A;
use sinew_rig::{JointId, Pose, Skeleton, Transform};

#[derive(Clone, Copy, Debug)]
struct Link {
    /// The skeleton's joints for one of the scene's, and for its parent there.
    joint: JointId,
    parent: Option<JointId>,
    /// Whether the skeleton has kept that parent, so that the local transform is the same on both sides.
    is_direct: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Binding {
    /// In the order of the scene's joints.
    links: Vec<Link>,
    base: Affine3A,
}

impl Binding {
    pub fn new(source: &Source, skeleton: &Skeleton) -> Result<Self, String> {
        let mut by_name: HashMap<&str, Vec<JointId>> = HashMap::new();
        skeleton.joints().rev().for_each(|joint| by_name.entry(skeleton.name(joint)).or_default().push(joint));
        let (scene, mut links) = (&source.model.skeleton, Vec::<Link>::new());
        for own in scene.joints().take(source.joint_nodes.len()) {
            let joint: Option<JointId> = by_name.get_mut(scene.name(own)).and_then(Vec::pop);
            let joint: JointId = joint.ok_or_else(|| format!("its joint `{}` has been lost", scene.name(own)))?;
            let parent: Option<JointId> = scene.parent(own).map(|parent| links[parent.index()].joint);
            links.push(Link { joint, parent, is_direct: parent.is_some() && parent == skeleton.parent(joint) });
        }
        Ok(Self { links, base: source.base })
    }

    /// The place among the scene's joints of one of the skeleton's.
    pub fn index_of(&self, joint: JointId) -> Option<usize> {
        self.links.iter().position(|link| link.joint == joint)
    }

    /// The local transform of each of the scene's joints that shows `pose`. `frame` takes the pose's model space to the
    /// scene's.
    pub fn locals<'a>(
        &'a self,
        skeleton: &'a Skeleton,
        pose: &'a Pose,
        frame: Affine3A,
    ) -> impl Iterator<Item = Transform> + 'a {
        self.links.iter().map(move |link| {
            if link.is_direct {
                return pose.get(link.joint);
            }
            let to_parent: Affine3A = match link.parent {
                Some(parent) => pose.model_affine(skeleton, parent).inverse(),
                None => self.base.inverse() * frame,
            };
            Transform::from_affine(to_parent * pose.model_affine(skeleton, link.joint))
        })
    }

    /// Writes the pose that the scene's joints show with these `locals`. `scene` is their own skeleton.
    pub fn read(&self, scene: &Skeleton, locals: &[Transform], skeleton: &Skeleton, pose: &mut Pose) {
        let in_model = |own: JointId| {
            let upward = std::iter::once(own).chain(scene.ancestors(own));
            self.base * upward.fold(Affine3A::IDENTITY, |below, joint| locals[joint.index()].to_affine() * below)
        };
        let direct = self.links.iter().zip(locals).filter(|(link, _)| link.is_direct);
        direct.for_each(|(link, &local)| _ = pose.set(link.joint, local));
        let mut moved: Vec<(JointId, JointId)> = self
            .links
            .iter()
            .zip(scene.joints())
            .filter(|(link, _)| !link.is_direct)
            .map(|(l, own)| (l.joint, own))
            .collect();
        // Parents first, in the skeleton's own order.
        moved.sort_unstable();
        for (joint, own) in moved {
            let parent: Affine3A =
                skeleton.parent(joint).map_or(Affine3A::IDENTITY, |up| pose.model_affine(skeleton, up));
            let _ = pose.set(joint, Transform::from_affine(parent.inverse() * in_model(own)));
        }
    }
}
