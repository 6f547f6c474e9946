//! A character's file, to add clips to.

use super::gltf::{Glb, Original};
use super::{Import, ImportError};
use crate::{Clip, Error, JointId, Model, Pose, Skeleton, Transform};
use glam::Vec3;
use std::path::Path;

/// A new root stands at its parent's origin if that is within this many metres of the ground below the hips.
const ROOT_REACH: Vec3 = Vec3::new(1.0, 0.05, 1.0);

/// A character's file, to add clips to and write as a GLB.
///
/// Of a glTF, GLB or VRM file, everything stays as it was, whether Sinew reads it or not: extensions, `extras`,
/// compressed data and its own clips. Only the files that it refers to are embedded, and a node that a new clip moves has
/// its `matrix` split into parts, as glTF demands. Any other file is written as [`Model::to_glb`] writes it.
#[derive(Clone)]
pub struct Document {
    model: Model,
    original: Option<Original>,
    clips: Vec<Clip>,
}

impl Import {
    /// Reads the file at `path` as [`Import::load`] does, and keeps all of it for writing.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Document, ImportError> {
        let (path, mut original) = (path.as_ref(), None);
        let model = super::read_file(path).and_then(|bytes| self.model(&bytes, Some(path), Some(&mut original)));
        let mut model = model.map_err(|fault| ImportError::new(Some(path), fault))?;
        if original.is_some() {
            // What the model lacks is still in the document.
            model.warnings.retain(|warning| !warning.contains(" left out") && !warning.ends_with("is not read"));
        }
        Ok(Document { model, original, clips: Vec::new() })
    }
}

impl From<Model> for Document {
    fn from(model: Model) -> Self {
        Self { model, original: None, clips: Vec::new() }
    }
}

impl std::fmt::Debug for Document {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Document").field("model", &self.model).field("clips", &self.clips).finish_non_exhaustive()
    }
}

impl Document {
    /// What the file holds, with any root that was added and without the added clips.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Whether the result is a VRM file too.
    pub fn is_vrm(&self) -> bool {
        self.original.as_ref().is_some_and(Original::is_vrm)
    }

    /// Adds a clip of [`Document::model`]'s skeleton after the file's own.
    pub fn add_clip(&mut self, clip: Clip) -> Result<(), Error> {
        if clip.joint_count() != self.model.skeleton.len() {
            return Err(Error::invalid(format!("clip `{}`", clip.name()), "it is for another skeleton"));
        }
        self.clips.push(clip);
        Ok(())
    }

    /// Puts the figure, without its scenery, under a new joint called `root`, or `motion_root` if that is taken.
    ///
    /// Nothing moves. For a figure far from the origin the root stands below it, and a second joint keeps the old
    /// coordinates. Joint ids change, so this fails once a clip has been added.
    pub fn add_root(&mut self) -> Result<(), Error> {
        if !self.clips.is_empty() {
            return Err(Error::invalid("root", "it must be added before any clip"));
        }
        let old = &self.model.skeleton;
        let tops = self.figure_tops();
        let (first, parent) = (tops[0], old.parent(tops[0]));
        let hips = self.model.humanoid.as_ref().map_or(first, |humanoid| humanoid.joint(crate::Role::Hips));
        let above = parent.map_or(glam::Affine3A::IDENTITY, |parent| old.rest_model().affine(parent));
        let ground = old.rest_model().position(hips).with_y(0.0);
        let name = free_name(old);
        let mut added = vec![(name.clone(), Transform::IDENTITY)];
        if (ground - Vec3::from(above.translation)).abs().cmpgt(ROOT_REACH).any() {
            added[0].1.translation = above.inverse().transform_point3(ground);
            added.push((name.replace("root", "origin"), added[0].1.inverse()));
        }

        let earliest = tops.iter().min().map_or(0, |top| top.index());
        let id = |joint: JointId| JointId::new(joint.index() + if joint.index() < earliest { 0 } else { added.len() });
        let (mut builder, mut inner) = (Skeleton::builder(), parent);
        for joint in old.joints() {
            for (name, local) in added.iter().filter(|_| joint.index() == earliest) {
                inner = Some(builder.joint(name, inner, *local));
            }
            let parent = if tops.contains(&joint) { inner } else { old.parent(joint).map(id) };
            builder.joint(old.name(joint), parent, old.rest_pose().get(joint));
        }
        old.sockets().iter().for_each(|socket| builder.socket(&socket.name, id(socket.joint), socket.offset));
        let carry = |from: &Pose, onto: &mut Pose| old.joints().for_each(|j| _ = onto.set(id(j), from.get(j)));
        self.model = self.model.with_skeleton(builder.build()?, id, carry)?;

        if let Some(original) = &mut self.original {
            let node = |joint: JointId| original.nodes.get(joint.index()).copied().flatten();
            let (parent, mut children) = (parent.and_then(node), tops.into_iter().filter_map(node).collect::<Vec<_>>());
            for (name, local) in added.iter().rev() {
                children = vec![original.insert_parent(name, *local, parent, &children)];
                original.nodes.insert(earliest, Some(children[0]));
            }
        }
        Ok(())
    }

    /// The sibling joints that hold the whole figure, as high up as they hold no scenery. The first holds the hips.
    fn figure_tops(&self) -> Vec<JointId> {
        let Model { skeleton, humanoid, .. } = &self.model;
        let roles = humanoid.iter().flat_map(|humanoid| humanoid.iter().map(|(_, joint)| joint));
        let skins = self.model.meshes_in_scene().filter(|mesh| !mesh.is_rigid()).map(|mesh| mesh.skin());
        let mut figure: Vec<JointId> = roles.chain(skins.flatten().map(|entry| entry.joint)).collect();
        if figure.is_empty() {
            figure.extend(skeleton.joints());
        }
        let mut tops: Vec<JointId> = Vec::new();
        for top in figure.iter().map(|&joint| skeleton.ancestors(joint).last().unwrap_or(joint)) {
            // A node has one parent in every scene, so only those that are shown together can share it.
            let scenes = |top: JointId| {
                let original = self.original.as_ref()?;
                Some(original.scenes_of((*original.nodes.get(top.index())?)?))
            };
            if !tops.contains(&top) && tops.first().is_none_or(|&first| scenes(first) == scenes(top)) {
                tops.push(top);
            }
        }
        if let [top] = tops[..] {
            figure.retain(|&joint| skeleton.is_within(joint, top));
            let holds_all = |&above: &JointId| figure.iter().all(|&joint| skeleton.is_within(joint, above));
            let fork = [figure[0]].into_iter().chain(skeleton.ancestors(figure[0])).find(holds_all).unwrap_or(top);
            let rigid = self.model.meshes_in_scene().filter(|mesh| mesh.is_rigid()).flat_map(|mesh| mesh.skin());
            let rigid: Vec<JointId> = rigid.map(|entry| entry.joint).collect();
            if !figure.contains(&fork) {
                // Two armatures may share their parent with scenery.
                let mut branches: Vec<JointId> = Vec::new();
                for &joint in &figure {
                    let mut upward = [joint].into_iter().chain(skeleton.ancestors(joint));
                    let branch = upward.find(|&above| skeleton.parent(above) == Some(fork));
                    branches.extend(branch.filter(|branch| !branches.contains(branch)));
                }
                let is_beside = |&joint: &JointId| {
                    skeleton.is_within(joint, fork) && branches.iter().all(|&top| !skeleton.is_within(joint, top))
                };
                if !branches.is_empty() && rigid.iter().any(is_beside) {
                    return branches;
                }
            }
            let scenery: Vec<JointId> = rigid.into_iter().filter(|&joint| !skeleton.is_within(joint, fork)).collect();
            let is_clear = |&above: &JointId| scenery.iter().all(|&joint| !skeleton.is_within(joint, above));
            tops[0] = skeleton.ancestors(fork).take_while(is_clear).last().unwrap_or(fork);
        }
        tops
    }

    /// The file with the added clips last. Fails beyond GLB's 4 GiB.
    pub fn to_glb(&self) -> Result<Glb, Error> {
        match &self.original {
            Some(original) => original.to_glb(&self.model, &self.clips),
            None => Model { clips: [&self.model.clips[..], &self.clips].concat(), ..self.model.clone() }.to_glb(),
        }
    }
}

fn free_name(skeleton: &Skeleton) -> String {
    let mut names = ["root".into(), "motion_root".into()].into_iter().chain((2..).map(|n| format!("motion_root_{n}")));
    let is_free = |name: &String| skeleton.joints().all(|joint| !skeleton.name(joint).eq_ignore_ascii_case(name));
    names.find(is_free).unwrap_or_default()
}
