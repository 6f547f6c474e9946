//! A character made ready to fight: upright at its size, with its limbs, bulk and ragdoll.

use super::bulk::Bulk;
use super::choice::Parts;
use super::frames::{Frames, Outline};
use super::props::{self, Prop};
use crate::Error;
use crate::math::{heading, level};
use crate::stats::{MAN_HEIGHT, MAN_MASS};
use sinew_ik::{Aim, AimLimit, Feet, FeetSettings, TwoBone};
use sinew_ragdoll::{BodyPart, HurtShape, RagdollDef};
use sinew_retarget::{Retargeter, standard_form, with_standard_hierarchy};
use sinew_rig::glam::{Affine3A, Quat, Vec3};
use sinew_rig::{
    Capsule, Humanoid, JointId, Model, Placement, Pose, Role, Side, Similarity, Skeleton, SkinnedMesh, Transform,
    mannequin,
};
use std::ops::RangeInclusive;

/// The joint that carries root motion. [`standard_form`] adds it.
pub const ROOT: JointId = JointId::new(0);
/// In metres and in kilograms.
const HEIGHTS: RangeInclusive<f32> = 0.3..=5.0;
const MASSES: RangeInclusive<f32> = 0.1..=20_000.0;
/// The top of a head over the height of its joint, for a skeleton with no mesh.
const CROWN: f32 = 1.12;
/// Others keep at least this far from a man's root, in metres.
const PERSONAL_SPACE: f32 = 0.34;
/// How far the head turns to watch, in radians.
const GAZE_CONE: f32 = 0.7;
/// Seconds that a man takes for a small step.
const STEP_TIME: f32 = 0.18;

/// Where something sits on a joint.
#[derive(Clone, Copy, Debug)]
pub struct Mount {
    pub joint: JointId,
    /// In the joint's space. Its scale undoes the armature's.
    pub offset: Transform,
}

impl Mount {
    /// The mount on `joint` that is at `place` in the rest pose's model space.
    pub fn at_rest(skeleton: &Skeleton, joint: JointId, place: Transform) -> Self {
        Self::placed(joint, skeleton.rest_model().affine(joint), place)
    }

    /// The mount that is at `place` when `joint` has the matrix `model`.
    pub fn placed(joint: JointId, model: Affine3A, place: Transform) -> Self {
        Self { joint, offset: Transform::from_affine(model.inverse() * place.to_affine()) }
    }

    /// In model space, at unit scale.
    pub fn model(&self, body: &Body, pose: &Pose) -> Transform {
        match body.even_joint(pose, self.joint) {
            Some(joint) => self.on_even(joint).into(),
            None => self.on(pose.model_affine(body.skeleton(), self.joint)),
        }
    }

    /// The same, given a joint that is neither mirrored nor unevenly scaled.
    #[inline(always)]
    pub fn on_even(&self, joint: Similarity) -> Placement {
        if self.offset.scale.is_negative_bitmask() != 0 {
            return self.on(Transform::from(Placement::from(joint)).with_scale(Vec3::splat(joint.scale)).into()).into();
        }
        (joint * Similarity::from(Placement::from(self.offset))).into()
    }

    /// The same, given the joint's matrix.
    pub fn on(&self, joint: Affine3A) -> Transform {
        Placement::from(joint * self.offset.to_affine()).into()
    }
}

#[derive(Debug)]
pub struct Body {
    /// In a T-pose on y = 0, facing +Z, with no clips.
    pub model: Model,
    pub humanoid: Humanoid,
    /// In metres and kilograms.
    pub height: f32,
    pub mass: f32,
    /// Its height over a man's, and the square root of that: the factor on its times and speeds.
    pub size: f32,
    pub pace: f32,
    /// From hip to ankle, and from shoulder to wrist, in metres.
    pub leg: f32,
    pub arm: f32,
    /// Of the circle on the ground that others keep out of, in metres.
    pub radius: f32,
    /// The lowest joint of the back that the legs do not hang from. A 3ds Max biped's hang from its first.
    pub waist: JointId,
    pub arms: [TwoBone; 2],
    pub legs: [TwoBone; 2],
    pub feet: Feet,
    pub gaze: Aim,
    /// The middle of each fist, with +Y past the thumb and +Z past the knuckles.
    pub fists: [Mount; 2],
    /// The weapons and shields that the file puts in its hands.
    pub props: Vec<Prop>,
    pub ragdoll: RagdollDef,
    /// Its hurt shapes in the rest pose, in model space.
    pub shapes: Vec<HurtShape>,
    /// The bodies that strikes are aimed at.
    pub parts: Parts,
    /// The joints of its bodies and limbs, and those that hold things.
    outline: Outline,
    /// The bodies of the chest and the head, each with its middle in its own space.
    pub landmarks: [(usize, Vec3); 2],
    /// The head and the trunk, each in its joint's space.
    bulk: Vec<(JointId, Capsule)>,
    /// Heel and ball, each in its foot's space.
    soles: [[Vec3; 2]; 2],
    /// Model +X at rest, in the space of the hips.
    hips_left: Vec3,
    /// Whether a joint has a negative scale. Without one, scales have no part in rotations.
    has_mirrors: bool,
}

impl Body {
    /// Without a height it keeps its own, and without a mass it is built like a man.
    pub fn new(model: &Model, height: Option<f32>, mass: Option<f32>) -> Result<Self, Error> {
        let mut model: Model = upright(model, height)?;
        let humanoid: Humanoid = model.humanoid.clone().ok_or_else(|| Error::new("it is no humanoid"))?;
        let height: f32 = height.unwrap_or_else(|| figure_height(&model));
        let size: f32 = height / MAN_HEIGHT;
        let mass: f32 = Error::check("the mass", mass.unwrap_or(MAN_MASS * size * size * size), MASSES)?;
        let mut fists: [Mount; 2] = fists(&model)?;
        let props: Vec<Prop> = props::take(&mut model, &mut fists);

        let (skeleton, rest) = (&model.skeleton, model.skeleton.rest_model());
        let length = |[a, b, c]: [JointId; 3]| {
            rest.position(a).distance(rest.position(b)) + rest.position(b).distance(rest.position(c))
        };
        let ragdoll: RagdollDef = RagdollDef::from_model(&model, mass)?;
        let bulk: Vec<(JointId, Capsule)> = bulk(&ragdoll);
        let head: JointId = humanoid.joint(Role::Head);
        let gaze: Aim = Aim::new(skeleton, [(head, 1.0)], head, Vec3::ZERO, rest.rotation(head).conjugate() * Vec3::Z)?;
        let feet: Feet = Feet::humanoid(skeleton, &humanoid)?;
        // Footwork steps long before these limits, which only catch what it cannot.
        let mut settings: FeetSettings = feet.settings();
        (settings.max_drift, settings.max_twist, settings.release_time) = (0.6, 1.6, STEP_TIME * size.sqrt());
        let has_mirrors: bool = skeleton.rest_pose().iter().any(|local| local.scale.min_element() < 0.0);
        let sole = |side: Side| {
            let to_foot: Affine3A = rest.affine(humanoid.leg(side)[2]).inverse();
            feet.sole(skeleton.rest_pose(), side as usize).unwrap_or_default().map(|end| to_foot.transform_point3(end))
        };
        let back = [Role::Spine, Role::Chest, Role::UpperChest].map(|role| humanoid.joint(role));
        let is_above_legs = |joint: &JointId| !skeleton.is_within(humanoid.leg(Side::Left)[0], *joint);
        let limbs = Side::BOTH.into_iter().flat_map(|side| [humanoid.arm(side), humanoid.leg(side)]).flatten();
        let mounts = fists.iter().chain(props.iter().map(|prop| &prop.mount)).map(|mount| mount.joint);
        let shapes: Vec<HurtShape> = ragdoll.hurt_shapes(0, Transform::IDENTITY, rest).collect();
        let landmarks = [BodyPart::Chest, BodyPart::Head].map(|part| ragdoll.body(part).unwrap_or(0));
        Ok(Self {
            outline: Outline::new(skeleton, ragdoll.map().joints().chain(limbs).chain(mounts)),
            landmarks: landmarks.map(|body| (body, shapes[body].local.center())),
            waist: back.into_iter().find(is_above_legs).unwrap_or(back[0]),
            has_mirrors,
            parts: Parts::new(&shapes),
            soles: Side::BOTH.map(sole),
            hips_left: rest.rotation(humanoid.joint(Role::Hips)).conjugate() * Vec3::X,
            height,
            mass,
            size,
            pace: size.sqrt(),
            leg: length(humanoid.leg(Side::Left)),
            arm: length(humanoid.arm(Side::Right)),
            radius: bulk.iter().map(|(_, capsule)| capsule.radius).fold(PERSONAL_SPACE * size, f32::max),
            arms: [TwoBone::arm(skeleton, &humanoid, Side::Left)?, TwoBone::arm(skeleton, &humanoid, Side::Right)?],
            legs: [TwoBone::leg(skeleton, &humanoid, Side::Left)?, TwoBone::leg(skeleton, &humanoid, Side::Right)?],
            feet: feet.with_settings(settings)?,
            gaze: gaze.with_limit(AimLimit::cone(GAZE_CONE)?),
            fists,
            props,
            ragdoll,
            shapes,
            bulk,
            humanoid,
            model,
        })
    }

    pub fn skeleton(&self) -> &Skeleton {
        &self.model.skeleton
    }

    /// Room for the joints that a fight needs in model space.
    #[inline(always)]
    pub fn frames(&self) -> Frames<'_> {
        Frames::new(&self.outline)
    }

    /// A joint in model space, unless it or an ancestor is mirrored or unevenly scaled.
    #[inline]
    fn even_joint(&self, pose: &Pose, joint: JointId) -> Option<Similarity> {
        let mut placed: Similarity = Similarity::of_joint(pose, joint)?;
        for above in self.skeleton().ancestors(joint) {
            placed = Similarity::of_joint(pose, above)? * placed;
        }
        Some(placed)
    }

    /// A joint in model space.
    pub fn placement(&self, pose: &Pose, joint: JointId) -> Transform {
        pose.model_transform(self.skeleton(), joint)
    }

    pub fn position(&self, pose: &Pose, joint: JointId) -> Vec3 {
        let uneven = || pose.model_affine(self.skeleton(), joint).translation;
        self.even_joint(pose, joint).map_or_else(uneven, |joint| joint.position).into()
    }

    /// A joint's rotation in model space.
    fn rotation(&self, pose: &Pose, joint: JointId) -> Quat {
        if self.has_mirrors {
            return self.placement(pose, joint).rotation;
        }
        self.skeleton().ancestors(joint).fold(pose.rotation(joint), |below, above| pose.rotation(above) * below)
    }

    /// How far a joint has turned from its rest rotation, in model space.
    pub fn turn(&self, pose: &Pose, joint: JointId) -> Quat {
        self.placement(pose, joint).rotation * self.skeleton().rest_model().rotation(joint).conjugate()
    }

    /// Turns a joint, with all that hangs from it, by a rotation in model space.
    pub fn rotate(&self, pose: &mut Pose, joint: JointId, rotation: Quat) {
        if self.has_mirrors {
            let _ = pose.set_model_rotation(self.skeleton(), joint, rotation * self.rotation(pose, joint));
            return;
        }
        let above: Quat = self.skeleton().parent(joint).map_or(Quat::IDENTITY, |parent| self.rotation(pose, parent));
        let inside: Quat = Quat::from_vec4((above.conjugate() * rotation.xyz()).extend(rotation.w));
        let _ = pose.set_rotation(joint, inside * pose.rotation(joint));
    }

    /// Moves the whole figure, over a root at rest, by a rigid motion in model space.
    pub fn transform(&self, pose: &mut Pose, motion: Transform) {
        for joint in self.skeleton().children(ROOT) {
            let _ = pose.set(joint, motion * pose.get(joint));
        }
    }

    /// The way that the hips face, in radians to the left.
    pub fn hips_heading(&self, pose: &Pose) -> f32 {
        heading(level(self.rotation(pose, self.humanoid.joint(Role::Hips)) * self.hips_left).cross(Vec3::Y))
    }

    /// Heel and ball, in model space.
    pub fn sole(&self, pose: &Pose, side: Side) -> [Vec3; 2] {
        let (foot, [heel, ball]) = (self.humanoid.leg(side)[2], self.soles[side as usize]);
        if let Some(foot) = self.even_joint(pose, foot) {
            return [foot.transform_point(heel.into()).into(), foot.transform_point(ball.into()).into()];
        }
        let foot: Affine3A = pose.model_affine(self.skeleton(), foot);
        [heel, ball].map(|end| foot.transform_point3(end))
    }

    /// The same, given the pose's frames.
    #[inline]
    pub fn sole_in(&self, frames: &Frames<'_>, side: Side) -> [Vec3; 2] {
        let (foot, [heel, ball]) = (self.humanoid.leg(side)[2], self.soles[side as usize]);
        [frames.point(foot, heel).into(), frames.point(foot, ball).into()]
    }

    pub fn sole_height(&self, pose: &Pose, side: Side) -> f32 {
        let [heel, ball] = self.sole(pose, side);
        heel.y.min(ball.y)
    }

    /// The head and the trunk, in model space.
    #[inline]
    pub fn bulk(&self, frames: &Frames<'_>) -> Bulk {
        let placed = |&(joint, Capsule { a, b, radius })| ([frames.point(joint, a), frames.point(joint, b)], radius);
        Bulk::new(self.bulk.iter().map(placed))
    }

    /// A part's capsule in the rest pose, in model space.
    pub fn rest_shape(&self, part: BodyPart) -> Option<Capsule> {
        self.shapes.iter().find(|shape| shape.part == part).map(HurtShape::world)
    }
}

/// The figure alone in standard form, `height` metres tall.
fn upright(model: &Model, height: Option<f32>) -> Result<Model, Error> {
    height.map(|height| Error::check("the height", height, HEIGHTS)).transpose()?;
    let mut figure: Model = model.clone();
    figure.clips.clear();
    let model: &Model = &with_standard_hierarchy(&figure)?;
    let mut figure: Model = model.clone();
    let on_body = |mesh: &SkinnedMesh| {
        let is_role = |joint: JointId| model.humanoid.as_ref().is_some_and(|humanoid| humanoid.role(joint).is_some());
        mesh.skin().iter().any(|entry| is_role(entry.joint) || model.skeleton.ancestors(entry.joint).any(is_role))
    };
    figure.meshes.retain(on_body);
    let unscaled: Model = standard_form(&figure, 1.0)?;
    let own: f32 = figure_height(&unscaled);
    let height: f32 = height.unwrap_or(if HEIGHTS.contains(&own) { own } else { MAN_HEIGHT });
    Ok(standard_form(&figure, height / own)?)
}

/// From the ground to the top of the figure, without what it holds, in metres.
fn figure_height(model: &Model) -> f32 {
    let rest = model.skeleton.rest_model();
    let head: f32 = model.humanoid.as_ref().map_or(0.0, |humanoid| rest.position(humanoid.joint(Role::Head)).y);
    let meshes = model.meshes.iter().filter(|mesh| props::holder(model, mesh).is_none());
    let top: f32 = meshes.flat_map(|mesh| mesh.posed_positions(rest)).map(|point| point.y).fold(0.0, f32::max);
    if top > head { top } else { head * CROWN }
}

/// The mannequin's grips, carried over.
fn fists(model: &Model) -> Result<[Mount; 2], Error> {
    let ours: Model = Model::new(mannequin::skeleton());
    let retargeter: Retargeter = Retargeter::new(&ours, model)?;
    let carry = |name: &str| -> Result<Mount, Error> {
        let socket = ours.skeleton.socket(name)?;
        let (joint, offset) = retargeter.socket(socket.joint, socket.offset)?;
        Ok(Mount { joint, offset })
    };
    Ok([carry("grip_l")?, carry("grip_r")?])
}

fn bulk(ragdoll: &RagdollDef) -> Vec<(JointId, Capsule)> {
    let rest = ragdoll.skeleton().rest_model();
    let shapes = ragdoll.hurt_shapes(0, Transform::IDENTITY, rest).zip(ragdoll.map().joints());
    let trunk = shapes.filter(|(shape, _)| {
        matches!(shape.part, BodyPart::Pelvis | BodyPart::Abdomen | BodyPart::Chest | BodyPart::Head)
    });
    let local = |(shape, joint): (HurtShape, JointId)| {
        let (to_joint, Capsule { a, b, radius }) = (rest.affine(joint).inverse(), shape.world());
        (joint, Capsule::new(to_joint.transform_point3(a), to_joint.transform_point3(b), radius))
    };
    trunk.map(local).collect()
}
