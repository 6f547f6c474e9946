//! The joints that a fight needs in model space: those of the bodies, the limbs and what they hold.
//!
//! They are a third of a skeleton that has fingers. Unless one is mirrored or unevenly scaled, no matrix is made.

use super::body::Mount;
use sinew_rig::glam::{Affine3A, Vec3, Vec3A};
use sinew_rig::{JointId, Placement, Pose, Similarity, Skeleton};
use smallvec::SmallVec;

/// Frames for this many joints need no allocation.
const INLINE: usize = 64;

/// Some joints of a skeleton, with all their ancestors.
#[derive(Debug)]
pub struct Outline {
    /// Parents come before their children.
    links: Vec<Link>,
    /// For each joint of the skeleton, its place in a list of frames. Place 0 is model space itself.
    places: Vec<u16>,
}

#[derive(Clone, Copy, Debug)]
struct Link {
    joint: JointId,
    /// Its parent's place.
    parent: u16,
}

impl Outline {
    pub fn new(skeleton: &Skeleton, joints: impl IntoIterator<Item = JointId>) -> Self {
        let mut kept: Vec<JointId> =
            joints.into_iter().flat_map(|joint| skeleton.ancestors(joint).chain([joint])).collect();
        kept.sort_unstable();
        kept.dedup();
        let mut places: Vec<u16> = vec![0; skeleton.len()];
        (1..).zip(&kept).for_each(|(place, joint)| places[joint.index()] = place);
        let link =
            |joint: JointId| Link { joint, parent: skeleton.parent(joint).map_or(0, |parent| places[parent.index()]) };
        Self { links: kept.into_iter().map(link).collect(), places }
    }
}

/// The joints of an [`Outline`] in the model space of one pose. It is working memory.
pub struct Frames<'a> {
    outline: &'a Outline,
    even: SmallVec<[Similarity; INLINE]>,
    /// Empty while the pose is even.
    matrices: SmallVec<[Affine3A; INLINE]>,
}

impl<'a> Frames<'a> {
    /// To be [updated](Self::update) before it is read.
    #[inline(always)]
    pub fn new(outline: &'a Outline) -> Self {
        Self { outline, even: SmallVec::new(), matrices: SmallVec::new() }
    }

    pub fn update(&mut self, pose: &Pose) {
        self.even.resize(self.outline.links.len() + 1, Similarity::IDENTITY);
        self.matrices.clear();
        let even: &mut [Similarity] = &mut self.even;
        for (place, link) in (1..).zip(&self.outline.links) {
            let Some(local) = Similarity::of_joint(pose, link.joint) else { return self.update_matrices(pose) };
            even[place] = even[usize::from(link.parent)] * local;
        }
    }

    /// The same after a change that only turned and moved the joints of `limb`, and others below them.
    pub fn update_below(&mut self, pose: &Pose, limb: [JointId; 3]) {
        if !self.matrices.is_empty() || self.even.len() > u64::BITS as usize {
            return self.update(pose);
        }
        let mut moved: u64 = limb.into_iter().fold(0, |moved, joint| moved | 1 << self.place(joint));
        let (first, even) = (moved.trailing_zeros() as usize, &mut self.even[..]);
        for (place, link) in (1..).zip(&self.outline.links).skip(first.saturating_sub(1)) {
            if moved & (1 << place | 1 << link.parent) != 0 {
                moved |= 1 << place;
                let Some(local) = Similarity::of_joint(pose, link.joint) else { return self.update_matrices(pose) };
                even[place] = even[usize::from(link.parent)] * local;
            }
        }
    }

    #[cold]
    fn update_matrices(&mut self, pose: &Pose) {
        self.matrices.push(Affine3A::IDENTITY);
        for link in &self.outline.links {
            let placed: Affine3A = self.matrices[usize::from(link.parent)] * pose.get(link.joint).to_affine();
            self.matrices.push(placed);
        }
    }

    #[inline(always)]
    fn place(&self, joint: JointId) -> usize {
        let place: u16 = self.outline.places[joint.index()];
        debug_assert!(place > 0, "the joint is not in the outline");
        place.into()
    }

    #[inline(always)]
    pub fn position(&self, joint: JointId) -> Vec3 {
        let place: usize = self.place(joint);
        self.matrices.get(place).map_or_else(|| self.even[place].position, |matrix| matrix.translation).into()
    }

    /// A point of a joint's space.
    #[inline(always)]
    pub fn point(&self, joint: JointId, local: Vec3) -> Vec3A {
        let place: usize = self.place(joint);
        match self.matrices.get(place) {
            None => self.even[place].transform_point(local.into()),
            Some(matrix) => matrix.transform_point3a(local.into()),
        }
    }

    /// A joint, without its scale.
    #[inline(always)]
    pub fn placement(&self, joint: JointId) -> Placement {
        let place: usize = self.place(joint);
        self.matrices.get(place).map_or_else(|| self.even[place].into(), without_scale)
    }

    /// Each of `joints` without its scale, taken into the space that `root` is in.
    #[inline]
    pub fn each(&self, root: Placement, joints: impl Iterator<Item = JointId>) -> impl Iterator<Item = Placement> {
        let (root, even, is_even) = (Similarity::from(root), &self.even[..], self.matrices.is_empty());
        joints.map(move |joint| {
            let own: Similarity = if is_even { even[self.place(joint)] } else { self.placement(joint).into() };
            (root * own).into()
        })
    }

    /// A mount, without its scale.
    #[inline]
    pub fn mount(&self, mount: &Mount) -> Placement {
        let place: usize = self.place(mount.joint);
        self.matrices.get(place).map_or_else(|| mount.on_even(self.even[place]), |&matrix| mount.on(matrix).into())
    }
}

#[cold]
fn without_scale(matrix: &Affine3A) -> Placement {
    (*matrix).into()
}

#[test]
fn frames_match_the_model_pose_whatever_the_scales() {
    use sinew_rig::{ModelPose, Side, glam::Quat, mannequin};
    let (skeleton, humanoid, mut random) = (mannequin::skeleton(), mannequin::humanoid(), crate::Random(5));
    let limbs = [humanoid.arm(Side::Left), humanoid.arm(Side::Right), humanoid.leg(Side::Left)];
    let outline: Outline = Outline::new(&skeleton, limbs.into_iter().flatten());
    for scale in [Vec3::ONE, Vec3::splat(0.4), Vec3::new(1.0, 2.0, 0.7), Vec3::new(-1.0, 1.0, 1.0)] {
        let (mut pose, mut model, mut frames) =
            (Pose::new(&skeleton), ModelPose::new(&skeleton), Frames::new(&outline));
        let _ = pose.set_scale(humanoid.joint(sinew_rig::Role::Chest), scale);
        frames.update(&pose);
        for limb in limbs {
            for joint in limb {
                let _ =
                    pose.set_rotation(joint, Quat::from_scaled_axis([(); 3].map(|()| random.range(-1.0, 1.0)).into()));
            }
            frames.update_below(&pose, limb);
            let _ = model.update(&skeleton, &pose);
            for joint in limbs.into_iter().flatten() {
                assert!(
                    model.affine(joint).transform_point3(Vec3::ONE).distance(frames.point(joint, Vec3::ONE).into())
                        < 1e-5
                );
                assert!(model.transform(joint).with_scale(Vec3::ONE).abs_diff_eq(frames.placement(joint).into(), 1e-5));
            }
        }
    }
}
