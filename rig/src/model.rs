//! A skeleton with all that belongs to it.

use crate::{Clip, Error, Humanoid, JointId, Pose, Skeleton, SkinnedMesh};
use std::collections::BTreeSet;

/// A skeleton with its meshes and clips, as a file or the [mannequin](crate::mannequin) gives them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// What the meshes follow and the clips move.
    pub skeleton: Skeleton,
    /// Empty in a file of motion alone.
    pub meshes: Vec<SkinnedMesh>,
    /// What the file has and does not show: hidden parts, lower levels of detail and other scenes.
    pub hidden_meshes: Vec<SkinnedMesh>,
    /// In the file's order, empty ones too.
    pub clips: Vec<Clip>,
    /// The roles of the joints, if the figure is a humanoid.
    pub humanoid: Option<Humanoid>,
    /// The pose in which the skin was bound, where a file gives one. The figure as a whole may be turned or moved in it.
    pub bind_pose: Option<Pose>,
    /// The names of a glTF file's top-level extensions, such as `VRMC_vrm`. Their data is not kept, humanoid roles
    /// apart, so `to_glb` warns of each; a `Document` keeps them.
    pub extensions: Vec<String>,
    /// What an import assumed or left out, one sentence each.
    pub warnings: Vec<String>,
}

impl Model {
    /// A bare skeleton.
    pub fn new(skeleton: Skeleton) -> Self {
        Self {
            skeleton,
            meshes: Vec::new(),
            hidden_meshes: Vec::new(),
            clips: Vec::new(),
            humanoid: None,
            bind_pose: None,
            extensions: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The same model on a skeleton that has all its joints, perhaps in another order, under other parents or with more.
    ///
    /// `id` gives each joint's id in `skeleton`. `carry` writes a pose of the old skeleton into the rest pose of the new
    /// one; the clips and the bind pose go through it.
    pub fn with_skeleton(
        &self,
        skeleton: Skeleton,
        id: impl Fn(JointId) -> JointId,
        carry: impl Fn(&Pose, &mut Pose),
    ) -> Result<Self, Error> {
        self.check()?;
        self.skeleton.joints().try_for_each(|joint| skeleton.joint(id(joint)).map(drop))?;
        let mut sampled = Pose::new(&self.skeleton);
        let kept: BTreeSet<JointId> = self.skeleton.joints().map(&id).collect();
        let is_moved = |joint: JointId| {
            skeleton.ancestors(id(joint)).find(|above| kept.contains(above)) != self.skeleton.parent(joint).map(&id)
        };
        let reparented = self.skeleton.joints().any(is_moved);
        let clip = |clip: &Clip| {
            let (times, mut frame) = (if reparented { dense_times(clip) } else { clip.frame_times().to_vec() }, 0);
            let builder = Clip::builder(&skeleton, clip.name(), clip.duration()).tolerance(skeleton.clip_tolerance());
            let builder = builder.poses_at(times.iter().copied(), |time, pose| {
                let before_jump = times.get(frame + 1) == Some(&time);
                let _ = clip.sample(if before_jump { time * (1.0 - 1e-6) } else { time }, &mut sampled);
                carry(&sampled, pose);
                frame += 1;
            });
            builder.events_and_curves_of(clip).build()
        };
        let roles = self.humanoid.as_ref().map(|humanoid| humanoid.iter().map(|(role, joint)| (role, id(joint))));
        Ok(Self {
            meshes: self.meshes.iter().map(|mesh| mesh.with_joints(&id)).collect(),
            hidden_meshes: self.hidden_meshes.iter().map(|mesh| mesh.with_joints(&id)).collect(),
            clips: self.clips.iter().map(clip).collect::<Result<_, _>>()?,
            humanoid: roles.map(|roles| Humanoid::new(&skeleton, roles)).transpose()?,
            bind_pose: self.bind_pose.as_ref().filter(|bound| bound.len() == self.skeleton.len()).map(|bound| {
                let mut pose = Pose::new(&skeleton);
                carry(bound, &mut pose);
                pose
            }),
            extensions: self.extensions.clone(),
            warnings: self.warnings.clone(),
            skeleton,
        })
    }

    /// Refuses a clip or mesh that belongs to another skeleton.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let joints = self.skeleton.len();
        let clip = self.clips.iter().find(|clip| clip.joint_count() != joints);
        let mesh = self
            .meshes
            .iter()
            .chain(&self.hidden_meshes)
            .find(|mesh| mesh.skin().iter().any(|entry| entry.joint.index() >= joints));
        let stray = clip.map(|clip| format!("clip `{}`", clip.name())).or(mesh.map(|m| format!("mesh `{}`", m.name())));
        stray.map_or(Ok(()), |what| Err(Error::invalid(what, "it is for another skeleton")))
    }

    /// The meshes that are shown, then the hidden ones whose joints are in the same scene, such as a spare outfit.
    pub fn meshes_in_scene(&self) -> impl Iterator<Item = &SkinnedMesh> {
        self.meshes.iter().chain(self.hidden_meshes.iter().filter(|mesh| !mesh.in_other_scene))
    }

    /// The first clip with this name.
    pub fn clip(&self, name: &str) -> Option<&Clip> {
        self.clips.iter().find(|clip| clip.name() == name)
    }
}

/// The clip's frame times, with more between sparse ones: a joint under a new parent no longer moves in a straight line.
fn dense_times(clip: &Clip) -> Vec<f32> {
    /// The longest time between frames in seconds, and the most frames that are put between two.
    const STEP: f32 = 0.034;
    const MAX_PARTS: f32 = 64.0;
    let between = clip.frame_times().windows(2).flat_map(|span| {
        let parts = ((span[1] - span[0]) / STEP).ceil().clamp(1.0, MAX_PARTS);
        (0..parts as u32).map(move |i| (span[0] + (span[1] - span[0]) * (i as f32 / parts)).min(span[1]))
    });
    between.chain([clip.duration()]).collect()
}
