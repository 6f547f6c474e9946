//! Between a skeleton's pose and the placements of its bodies.

mod pose;
mod shown;

pub use pose::MappedPose;
use sinew_rig::{JointId, JointKey, ModelPose, Pose, Skeleton, Transform};

use crate::Placement;
use crate::drive::misplaced;
use crate::error::{Error, Status};
use crate::glam::{Mat3A, Quat, Vec3, Vec3A};
use crate::lanes::BLOCK;
use crate::vector::in_range;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Site {
    joint: JointId,
    /// The joint's parent in the skeleton, and the body which that moves with.
    above: Option<JointId>,
    carrier: Option<usize>,
}

/// Which joints of a skeleton have bodies: a definition, shared between characters.
///
/// A body's placement is its joint's position and rotation, without scale. Joints between and below bodies keep their
/// animation and move with the body above them, so few bodies drive many joints.
#[derive(Clone, Debug, PartialEq)]
pub struct BodyMap {
    sites: Vec<Site>,
    parents: Vec<Option<usize>>,
    /// For each joint of the skeleton, the body that it moves with.
    carriers: Vec<Option<usize>>,
    /// For each body in turn, the joints from below the body above it, or from the top, down to its own.
    chains: Vec<JointId>,
    /// Each body's parent in a nested map, with the last repeated to the end of its block. The first is its own.
    above: Vec<[u8; BLOCK]>,
    /// Whether each body hangs from its parent in the skeleton too, and they are not too many.
    is_nested: bool,
}

impl BodyMap {
    /// The most bodies of a map that counts as nested.
    const MOST_NESTED: usize = 128;

    /// A body on each of `joints`, tied to the nearest body above it in the skeleton.
    ///
    /// # Errors
    /// If a joint is unknown or repeated, does not hang from the first, or comes before the body above it.
    pub fn new<K: JointKey>(skeleton: &Skeleton, joints: impl IntoIterator<Item = K>) -> Result<Self, Error> {
        let joints = joints.into_iter().map(|key| find(skeleton, key)).collect::<Result<Vec<_>, _>>()?;
        let parent = |joint| skeleton.ancestors(joint).find_map(|above| joints.iter().position(|j| *j == above));
        Self::with_parents(skeleton, joints.iter().map(|&joint| (joint, parent(joint))))
    }

    /// As [`new`](Self::new), with each body's parent given as an index into the same list. That suits rigs whose
    /// hierarchy is not their anatomy, such as feet that hang from the root.
    ///
    /// # Errors
    /// If a joint is unknown or repeated, if any body but the first has no parent, or if a parent comes after its child.
    pub fn with_parents<K: JointKey>(
        skeleton: &Skeleton,
        bodies: impl IntoIterator<Item = (K, Option<usize>)>,
    ) -> Result<Self, Error> {
        let (keys, parents): (Vec<_>, Vec<_>) = bodies.into_iter().unzip();
        let joints = keys.into_iter().map(|key| find(skeleton, key)).collect::<Result<Vec<_>, _>>()?;
        if joints.is_empty() {
            return Err(Error::NoBodies);
        }
        let mut carriers = vec![None; skeleton.len()];
        for (body, joint) in joints.iter().enumerate() {
            if carriers[joint.index()].replace(body).is_some() {
                return Err(Error::DuplicateJoint { joint: skeleton.name(*joint).to_owned() });
            }
        }
        if let Some(body) = misplaced(parents.iter().copied()) {
            return Err(Error::BadParent { body: skeleton.name(joints[body]).to_owned() });
        }
        for joint in skeleton.joints() {
            carriers[joint.index()] =
                carriers[joint.index()].or(skeleton.parent(joint).and_then(|p| carriers[p.index()]));
        }
        let site = |joint| {
            let above = skeleton.parent(joint);
            Site { joint, above, carrier: above.and_then(|above| carriers[above.index()]) }
        };
        let sites: Vec<Site> = joints.into_iter().map(site).collect();
        let is_nested =
            sites.len() <= Self::MOST_NESTED && sites.iter().map(|site| site.carrier).eq(parents.iter().copied());
        let mut chains: Vec<JointId> = Vec::new();
        for site in &sites {
            let (start, top) = (chains.len(), site.carrier.map(|carrier| sites[carrier].joint));
            chains.push(site.joint);
            chains.extend(skeleton.ancestors(site.joint).take_while(|joint| Some(*joint) != top));
            chains[start..].reverse();
        }
        let parent = |body: usize| parents[body.min(parents.len() - 1)].unwrap_or(0) as u8;
        let above: Vec<[u8; BLOCK]> =
            (0..parents.len()).step_by(BLOCK).map(|first| std::array::from_fn(|lane| parent(first + lane))).collect();
        Ok(Self { sites, parents, carriers, chains, above, is_nested })
    }

    /// Each body's parent, as [`Drive::new`](crate::Drive::new) takes them.
    pub fn parents(&self) -> &[Option<usize>] {
        &self.parents
    }

    /// Each body's joint.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = JointId> + Clone + '_ {
        self.sites.iter().map(|site| site.joint)
    }

    /// The body that a joint moves with: its own, or else the nearest above it.
    pub fn body_of(&self, joint: JointId) -> Option<usize> {
        self.carriers.get(joint.index()).copied().flatten()
    }

    /// Whether `body` is `top` or hangs from it at any depth.
    pub fn is_within(&self, body: usize, top: usize) -> bool {
        let mut at = Some(body).filter(|body| *body < self.parents.len());
        while let Some(body) = at.filter(|body| *body > top) {
            at = self.parents[body];
        }
        at == Some(top)
    }

    /// Each body's placement in world space, for a character at `root` in the pose `model`: the targets of a drive.
    pub fn placements<'a>(
        &'a self,
        root: Transform,
        model: &'a ModelPose,
    ) -> impl ExactSizeIterator<Item = Placement> + Clone + 'a {
        let root = root.to_affine();
        self.sites.iter().map(move |site| Placement::from(root * model.affine(site.joint)))
    }

    /// Writes the simulation into a pose.
    ///
    /// `pose` comes in as the animation, whose model-space form is `model`, and goes out as the pose to show at `root`.
    /// `placements` come in as the simulated bodies (world space) and go out as the shown ones. `weight` gives each body's
    /// share of physics, 0 to 1, in its world rotation.
    ///
    /// Only the first body's position is taken from physics. The others follow from rotations and the animation's bone
    /// lengths, so however far the engine's joints have opened, the shown pose never stretches. Scales are not touched.
    /// A body is shown exactly at its animated place when it and all bodies above it have weight 0.
    pub fn show(
        &self,
        root: Transform,
        model: &ModelPose,
        placements: &mut [Placement],
        weight: impl Fn(usize) -> f32,
        pose: &mut Pose,
    ) -> Status {
        let joints = self.carriers.len();
        if placements.len() != self.sites.len() || pose.len() != joints || model.matrices().len() != joints {
            return Status::Mismatch;
        }
        if !Placement::from(root).is_valid()
            || !(1e-6..1e6).contains(&root.scale.abs().min_element())
            || !in_range(root.scale)
        {
            return Status::BadNumber;
        }
        // First each frame is replaced by the rigid move from its animated to its shown place. The moves are taken
        // about the root's position, where numbers are small.
        let mut status = Status::Ok;
        let centred = Transform { translation: Vec3::ZERO, ..root };
        let mut remembered = [Placement::IDENTITY; 32];
        for (i, animated) in self.placements(centred, model).enumerate() {
            if let Some(slot) = remembered.get_mut(i) {
                *slot = animated;
            }
            let mut share = weight(i).clamp(0.0, 1.0);
            if !placements[i].is_valid() || share.is_nan() {
                (status, share) = (Status::BadNumber, 0.0);
            }
            let simulated = Placement::new(placements[i].position - root.translation, placements[i].rotation);
            let mut shown = if share == 0.0 {
                animated
            } else if share == 1.0 {
                simulated
            } else {
                animated.lerp(simulated, share)
            };
            if let Some(parent) = self.parents[i] {
                shown.position = placements[parent] * animated.position;
            }
            placements[i] = if shown == animated { Placement::IDENTITY } else { shown * animated.inverse() };
        }
        let to_world = centred.to_affine();
        for (i, site) in self.sites.iter().enumerate() {
            let carried = site.carrier.map_or(Placement::IDENTITY, |carrier| placements[carrier]);
            if carried == placements[i] {
                continue;
            }
            let above = site.above.map_or(Mat3A::IDENTITY, |above| model.affine(above).matrix3);
            let own = carried.rotation.conjugate() * placements[i].rotation;
            let axis = Vec3A::from(own.xyz());
            let local = axis_within(above, axis_within(to_world.matrix3, axis).normalize_or_zero());
            let turn = Quat::from_vec4((local.normalize_or_zero() * axis.length()).extend(own.w));
            let _ = pose.set_rotation(site.joint, turn * pose.rotation(site.joint));
            if site.carrier.is_none() || site.carrier != self.parents[i] {
                let animated = to_world.transform_point3(model.position(site.joint));
                let shift = carried.inverse() * placements[i] * animated - animated;
                let shift = (to_world.matrix3 * above).inverse() * shift;
                let _ = pose.set_translation(site.joint, pose.translation(site.joint) + shift);
            }
        }
        for (i, (frame, site)) in placements.iter_mut().zip(&self.sites).enumerate() {
            *frame = *frame
                * remembered.get(i).copied().unwrap_or_else(|| Placement::from(to_world * model.affine(site.joint)));
            frame.position += root.translation;
        }
        status
    }
}

/// The direction, in the space that `matrix` maps from, of an axis of rotation. That is a pseudovector, which a mirror
/// reverses, so it takes the adjugate and not the inverse.
#[inline]
fn axis_within(matrix: Mat3A, axis: Vec3A) -> Vec3A {
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = matrix;
    Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)).transpose() * axis
}

pub(crate) fn find(skeleton: &Skeleton, key: impl JointKey) -> Result<JointId, Error> {
    skeleton.joint(key).map_err(Error::from)
}
