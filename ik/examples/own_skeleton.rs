//! IK for an engine with its own skeleton type, in two ways: the solvers on plain glam values, and a round trip through
//! a `sinew-rig` pose, which opens every other Sinew crate to it too. It leaves out scales.

use sinew_ik::glam::{Affine3A, Quat, Vec3, vec3};
use sinew_ik::rig::{JointId, Pose, Skeleton, Transform};
use sinew_ik::{ChainSolver, Error, Limb, Limit, Link, Pivot, Sight, Target, TwoBone};

/// The engine's own skeleton and pose, which know nothing of Sinew. Parents come before their children.
#[derive(Clone)]
struct Bones {
    parents: Vec<Option<usize>>,
    /// Local to the parent.
    locals: Vec<(Vec3, Quat)>,
}

const CHEST: usize = 2;
const HEAD: usize = 3;
const ARM: [usize; 3] = [4, 5, 6];

impl Bones {
    /// Hips, waist, chest and head, and a left arm.
    fn figure() -> Self {
        let spine = [1.0, 0.2, 0.2, 0.25].map(|height| Vec3::Y * height);
        let arm = [0.2, 0.3, 0.25].map(|length| Vec3::X * length);
        Self {
            parents: vec![None, Some(0), Some(1), Some(CHEST), Some(CHEST), Some(4), Some(5)],
            locals: spine.into_iter().chain(arm).map(|offset| (offset, Quat::IDENTITY)).collect(),
        }
    }

    fn model(&self, bone: usize) -> Affine3A {
        let (translation, rotation) = self.locals[bone];
        let parent = self.parents[bone].map_or(Affine3A::IDENTITY, |parent| self.model(parent));
        parent * Affine3A::from_rotation_translation(rotation, translation)
    }

    fn position(&self, bone: usize) -> Vec3 {
        self.model(bone).translation.into()
    }
}

/// A chain is local rotations, each with the offset of the next joint. Its space is that of the first joint's parent,
/// moved to the first joint; the hips have no parent, so here that is model space, moved.
fn lean(bones: &mut Bones, head_at: Vec3) -> Result<(), Error> {
    let limit = Limit::cone(0.5, 0.2)?;
    let link = |bone: usize| Link::new(bones.locals[bone].1, bones.locals[bone + 1].0).limit(Quat::IDENTITY, limit);
    let mut links = [0, 1, CHEST].map(link);
    assert!(ChainSolver::default().solve(&mut links, head_at - bones.position(0)).is_ok());
    for (local, link) in bones.locals.iter_mut().zip(links) {
        local.1 = link.rotation;
    }
    Ok(())
}

/// An aim is model-space points going in, and model-space turns coming out.
fn look(bones: &mut Bones, at: Vec3) {
    let head = bones.model(HEAD);
    let mut pivots = [Pivot::new(head.translation.into(), 1.0)];
    assert!(Sight::new(head.translation.into(), head.transform_vector3(Vec3::Z)).aim(&mut pivots, at, 1.0).is_ok());
    bones.locals[HEAD].1 *= pivots[0].local(&head);
}

/// So is a limb.
fn reach(bones: &mut Bones, target: Target) {
    let [shoulder, elbow, wrist] = ARM.map(|bone| bones.position(bone));
    let [upper, lower] = [bones.model(ARM[0]), bones.model(ARM[1])];
    let bend = Limb::new(shoulder, elbow, wrist).hinge(upper.transform_vector3(Vec3::NEG_Y)).solve(target);
    for (bone, correction) in ARM.into_iter().zip(bend.local(&upper, &lower)) {
        bones.locals[bone].1 *= correction;
    }
}

/// Once, from the rest pose. Bone `i` becomes `JointId::new(i)`.
fn to_skeleton(rest: &Bones) -> Result<Skeleton, Error> {
    let mut builder = Skeleton::builder();
    for (bone, (parent, &(translation, rotation))) in rest.parents.iter().zip(&rest.locals).enumerate() {
        builder.joint(format!("bone {bone}"), parent.map(JointId::new), Transform::new(translation, rotation));
    }
    Ok(builder.build()?)
}

/// Each tick, going in.
fn to_pose(bones: &Bones, pose: &mut Pose) {
    for (bone, &(translation, rotation)) in bones.locals.iter().enumerate() {
        assert!(pose.set(JointId::new(bone), Transform::new(translation, rotation)).is_ok());
    }
}

/// Each tick, coming out.
fn from_pose(pose: &Pose, bones: &mut Bones) {
    for (own, local) in bones.locals.iter_mut().zip(pose.iter()) {
        *own = (local.translation, local.rotation);
    }
}

fn main() -> Result<(), Error> {
    let (head_at, cup) = (vec3(0.05, 1.58, 0.25), vec3(0.3, 1.2, 0.5));
    let target = Target::at(cup).pole(Vec3::NEG_Y);

    let mut leaning = Bones::figure();
    lean(&mut leaning, head_at)?;
    look(&mut leaning, cup);
    let gaze = leaning.model(HEAD).transform_vector3(Vec3::Z);
    assert!(leaning.position(HEAD).distance(head_at) < 1e-3 && gaze.distance((cup - head_at).normalize()) < 1e-3);

    let mut plain = leaning.clone();
    reach(&mut plain, target);

    let skeleton = to_skeleton(&Bones::figure())?;
    let [upper, lower, end] = ARM.map(JointId::new);
    let arm = TwoBone::new(&skeleton, upper, lower, end)?.with_hinge(&skeleton, Vec3::NEG_Y)?;
    let (mut posed, mut pose) = (leaning, Pose::new(&skeleton));
    to_pose(&posed, &mut pose);
    assert!(arm.solve(&mut pose, target).is_ok());
    from_pose(&pose, &mut posed);

    for (way, bones) in [("on plain values", plain), ("through a pose", posed)] {
        println!("{way}: elbow at {:.3}, wrist at {:.3}", bones.position(ARM[1]), bones.position(ARM[2]));
        assert!(bones.position(ARM[2]).distance(cup) < 1e-4);
    }
    Ok(())
}
