//! The bodies of an animated pose, worked out once for both the targets and the shown pose.

use sinew_rig::{ModelPose, Pose, Transform};

use super::BodyMap;
use crate::Placement;
use crate::error::Status;
use crate::glam::{Quat, Vec3, Vec3A};

/// Where an animation has the bodies of a [`BodyMap`], in model space.
///
/// With these, [`show_frames`](BodyMap::show_frames) takes a third of the time of [`show`](BodyMap::show).
#[derive(Clone, Debug, Default)]
pub struct Frames {
    placements: Vec<Placement>,
    /// Whether every scale is uniform and positive, so that rotations alone say how the joints turn.
    is_rigid: bool,
}

impl Frames {
    /// Takes the bodies from the local pose `pose`, whose model-space form is `model`.
    pub fn update(&mut self, map: &BodyMap, pose: &Pose, model: &ModelPose) {
        self.placements.clear();
        self.placements.extend(map.sites.iter().map(|site| Placement::from(model.affine(site.joint))));
        self.is_rigid = pose.has_uniform_scales();
    }

    /// Each body's placement in world space, for a character at `root`, whose scale must be uniform and positive.
    pub fn placed(&self, root: Transform) -> impl ExactSizeIterator<Item = Placement> + Clone + '_ {
        let to_world = root.to_affine();
        let place =
            move |at: &Placement| Placement::new(to_world.transform_point3(at.position), root.rotation * at.rotation);
        self.placements.iter().map(place)
    }
}

impl BodyMap {
    /// The same as [`show`](Self::show), with the `frames` of the same animation.
    pub fn show_frames(
        &self,
        root: Transform,
        (model, frames): (&ModelPose, &Frames),
        placements: &mut [Placement],
        weight: impl Fn(usize) -> f32,
        pose: &mut Pose,
    ) -> Status {
        let (count, scale) = (self.sites.len(), root.scale.x);
        let fits = [placements.len(), frames.placements.len()] == [count; 2] && pose.len() == self.carriers.len();
        let is_uniform = (1e-6..1e6).contains(&scale) && root.scale.abs_diff_eq(Vec3::splat(scale), 1e-4 * scale);
        if !(fits && is_uniform && frames.is_rigid && self.is_nested && Placement::from(root).is_valid()) {
            return self.show(root, model, placements, weight, pose);
        }
        let mut status = Status::Ok;
        // The bodies that are not where the animation has them, as bits. Positions are from the root's until the end.
        let mut moved = 0u128;
        for (i, (site, animated)) in self.sites.iter().zip(&frames.placements).enumerate() {
            let (mut share, simulated) = (weight(i).clamp(0.0, 1.0), placements[i]);
            if !simulated.is_valid() || share.is_nan() {
                (status, share) = (Status::BadNumber, 0.0);
            }
            let rotation = match share {
                1.0 => simulated.rotation,
                0.0 => root.rotation * animated.rotation,
                _ => (root.rotation * animated.rotation).slerp(simulated.rotation, share).normalize(),
            };
            // The turn from model space to the world that the body above has been given.
            let carry = site.carrier.map_or(root.rotation, |above| {
                placements[above].rotation * frames.placements[above].rotation.conjugate()
            });
            let position = match site.carrier {
                Some(above) => {
                    let bone = Vec3A::from(animated.position - frames.placements[above].position) * scale;
                    placements[above].position + Vec3::from(carry * bone)
                }
                None => (carry * (animated.position * scale)).lerp(simulated.position - root.translation, share),
            };
            placements[i] = Placement::new(position, rotation);
            moved |= u128::from(share != 0.0) << i;
            if share != 0.0 || site.carrier.is_some_and(|above| moved >> above & 1 != 0) {
                let local: Quat = match site.carrier {
                    // No joint lies between the two bodies.
                    Some(above) if site.above == Some(self.sites[above].joint) => {
                        placements[above].rotation.conjugate() * rotation
                    }
                    _ => pose.rotation(site.joint) * ((carry * animated.rotation).conjugate() * rotation),
                };
                let _ = pose.set_rotation(site.joint, local);
            }
        }
        if moved & 1 != 0 {
            let (site, animated) = (self.sites[0], frames.placements[0].position);
            let shift = root.rotation.conjugate() * placements[0].position / scale - animated;
            let shift = site.above.map_or(shift, |above| model.affine(above).matrix3.inverse() * shift);
            let _ = pose.set_translation(site.joint, pose.translation(site.joint) + shift);
        }
        placements.iter_mut().for_each(|placement| placement.position += root.translation);
        status
    }
}
