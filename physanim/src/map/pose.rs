//! One pose that is both the animation and what is shown, with the bodies worked out once for both.

use sinew_rig::{ModelPose, Pose, Skeleton, Transform};

use super::BodyMap;
use super::shown::Show;
use crate::Placement;
use crate::error::Status;
use crate::glam::{Quat, Vec3, Vec3A};
use crate::lanes;

/// An animated pose with the bodies of a [`BodyMap`] on it, into which a simulation can be written.
///
/// It gives the results of [`BodyMap::placements`] and [`BodyMap::show`] in a fraction of their time and memory, since
/// it visits only the joints that lead to bodies. Every call takes the map and the skeleton that it was made with.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MappedPose {
    pose: Pose,
    /// Where the animation has each body, in model space.
    bodies: Vec<Placement>,
    /// In the frame of the body above, or in model space for the first: where each body is, and how the parent of its
    /// joint is turned.
    mounts: Vec<Placement>,
    /// Whether every scale is uniform and positive, and each body hangs from its parent, so that rotations alone say
    /// how the joints turn.
    is_rigid: bool,
    /// The animation of each body's joint, while `pose` has the simulation there. Otherwise empty.
    locals: Vec<Placement>,
    /// Scratch, for a pose that is not rigid.
    #[cfg_attr(feature = "serde", serde(skip))]
    model: Option<ModelPose>,
}

impl MappedPose {
    /// The skeleton's rest pose.
    pub fn new(map: &BodyMap, skeleton: &Skeleton) -> Self {
        let (pose, count) = (Pose::new(skeleton), map.sites.len());
        let (bodies, locals) = (vec![Placement::IDENTITY; count], Vec::with_capacity(count));
        let mut mapped = Self { pose, mounts: bodies.clone(), bodies, is_rigid: false, locals, model: None };
        mapped.place_bodies(map, skeleton, None);
        mapped
    }

    /// The animation, with the last simulation that was [shown](Self::show) since it was set.
    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    /// The same, to be bent further until the next animation is set.
    #[doc(hidden)]
    pub fn pose_mut(&mut self) -> &mut Pose {
        &mut self.pose
    }

    /// Takes the local pose `pose` as the animation. One that puts a body over `reach` metres from the origin of model
    /// space gives `BadNumber`, and the last animation stays.
    pub fn animate(&mut self, map: &BodyMap, skeleton: &Skeleton, pose: &Pose, reach: f32) -> Status {
        if pose.len() != self.pose.len() || !self.fits(map, skeleton) {
            return Status::Mismatch;
        }
        self.place_bodies(map, skeleton, Some(pose));
        if self.bodies.iter().all(|body| body.is_valid() && body.position.length_squared() < reach * reach) {
            self.locals.clear();
            self.pose.clone_from(pose);
            return Status::Ok;
        }
        self.show_animation(map);
        self.place_bodies(map, skeleton, None);
        Status::BadNumber
    }

    /// Where the animation has each body in world space, for a character at `root`, whose scale must be uniform and positive.
    pub fn placements(&self, root: Transform) -> impl ExactSizeIterator<Item = Placement> + Clone + '_ {
        let to_world = root.to_affine();
        let place =
            move |at: &Placement| Placement::new(to_world.transform_point3(at.position), root.rotation * at.rotation);
        self.bodies.iter().map(place)
    }

    /// Writes the simulation into the pose, in place of any that was shown before; see [`BodyMap::show`].
    pub fn show(
        &mut self,
        map: &BodyMap,
        skeleton: &Skeleton,
        root: Transform,
        placements: &mut [Placement],
        weight: impl Fn(usize) -> f32,
    ) -> Status {
        if placements.len() != self.bodies.len() || !self.fits(map, skeleton) {
            return Status::Mismatch;
        }
        let scale: f32 = root.scale.x;
        let is_uniform: bool = (1e-6..1e6).contains(&scale) && root.scale.abs_diff_eq(Vec3::splat(scale), 1e-4 * scale);
        if self.is_rigid && is_uniform && Placement::from(root).is_valid() {
            self.keep_animation(map);
            let (animated, mounts, locals, pose) =
                (&self.bodies[..], &self.mounts[..], &self.locals[..], &mut self.pose);
            return lanes::run(Show { map, root, animated, mounts, locals, placements, weight, pose });
        }
        self.show_animation(map);
        self.keep_animation(map);
        let model: &mut ModelPose = self.model.get_or_insert_with(|| ModelPose::new(skeleton));
        let _ = model.update(skeleton, &self.pose);
        map.show(root, model, placements, weight, &mut self.pose)
    }

    /// Takes the simulation out of the pose again.
    pub fn show_animation(&mut self, map: &BodyMap) {
        for (site, local) in map.sites.iter().zip(self.locals.drain(..)) {
            let _ = self.pose.set_translation(site.joint, local.position);
            let _ = self.pose.set_rotation(site.joint, local.rotation);
        }
    }

    fn keep_animation(&mut self, map: &BodyMap) {
        if self.locals.is_empty() {
            let local = |joint| Placement::new(self.pose.translation(joint), self.pose.rotation(joint));
            self.locals.extend(map.joints().map(local));
        }
    }

    fn fits(&self, map: &BodyMap, skeleton: &Skeleton) -> bool {
        map.sites.len() == self.bodies.len() && [map.carriers.len(), skeleton.len()] == [self.pose.len(); 2]
    }

    /// Takes the bodies from `pose`, or else from its own.
    fn place_bodies(&mut self, map: &BodyMap, skeleton: &Skeleton, pose: Option<&Pose>) {
        let pose: &Pose = pose.unwrap_or(&self.pose);
        self.is_rigid = map.is_nested && pose.has_uniform_scales();
        if !self.is_rigid {
            let model: &mut ModelPose = self.model.get_or_insert_with(|| ModelPose::new(skeleton));
            let _ = model.update(skeleton, pose);
            return self
                .bodies
                .iter_mut()
                .zip(map.joints())
                .for_each(|(body, joint)| *body = model.affine(joint).into());
        }
        let (mut chains, mut scales) = (map.chains.iter(), [1.0f32; BodyMap::MOST_NESTED]);
        for (i, site) in map.sites.iter().enumerate() {
            let (parent, mut scale) =
                site.carrier.map_or((Placement::IDENTITY, 1.0), |above| (self.bodies[above], scales[above]));
            let (mut position, mut turn, mut local) = (Vec3A::ZERO, None::<Quat>, Quat::IDENTITY);
            for &joint in chains.by_ref() {
                let step: Vec3A = Vec3A::from(pose.translation(joint)) * scale;
                position += turn.map_or(step, |turn| turn * step);
                local = turn.map_or(pose.rotation(joint), |turn| turn * pose.rotation(joint));
                scale *= pose.scale(joint).x;
                if joint == site.joint {
                    break;
                }
                turn = Some(local);
            }
            self.mounts[i] = Placement::new(position.into(), turn.unwrap_or_default());
            let position: Vec3 = parent.position + Vec3::from(parent.rotation * position);
            (self.bodies[i], scales[i]) = (Placement::new(position, parent.rotation * local), scale);
        }
    }
}
