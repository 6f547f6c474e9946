//! What must be known of one model to read motion from it or give motion to it.

mod bulk;
mod floor;
mod ground;
mod stance;
mod straighten;

use crate::math::{model_transforms, position};
use crate::{End, Error};
use glam::{Quat, Vec3};
use sinew_rig::{Finger, Humanoid, JointId, Model, Pose, Role, Side, Skeleton, Transform};

#[derive(Clone, Debug)]
pub struct Figure {
    pub skeleton: Skeleton,
    pub humanoid: Option<Humanoid>,
    /// The pose that stands for the same posture in every figure: a T for a humanoid, the rest pose for a creature.
    pub reference: Pose,
    /// The reference pose in model space.
    pub model: Vec<Transform>,
    /// The turn from +Z to the way that it faces.
    pub facing: Quat,
    /// The point of the ground below the pelvis in the reference pose.
    pub origin: Vec3,
    /// Thigh and shin together, or the height of a creature's first joint.
    pub leg: f32,
    /// The ankle above the ground.
    pub ankle: f32,
    /// From the wrist to the middle of the fist.
    pub palm: f32,
    pub hips: JointId,
    /// The joint that turns the pelvis: the hips, or in Daz's and MMD's rigs one below them that carries only the legs.
    pub pelvis_joint: JointId,
    /// The tops of the legs. The point between them is what is carried over, since the hips joint sits anywhere.
    pub thighs: [JointId; 2],
    /// The joint that carries travel.
    pub root: Option<JointId>,
    /// The elbows, wrists, knees and ankles that its clips move off the line of their bone.
    pub sliding: Vec<JointId>,
    bulk: Vec<bulk::Ball>,
}

impl Figure {
    pub fn humanoid(model: &Model, humanoid: Humanoid, end: End) -> Result<Self, Error> {
        let skeleton = &model.skeleton;
        let stance = stance::choose(model, &humanoid);
        let mut reference = straighten::t_pose(skeleton, &humanoid, &stance);
        let legs = Side::BOTH.map(|side| humanoid.leg(side));
        let at = |pose: &Pose, joint| position(skeleton, pose, joint);
        let leg = legs.iter().map(|leg| at(&reference, leg[0]).distance(at(&reference, leg[2]))).sum::<f32>() / 2.0;
        if !(1e-6..1e6).contains(&leg) {
            return Err(Error::invalid(end.to_string(), format!("its legs are {leg} m long")));
        }
        if model.meshes.is_empty() {
            floor::tip_level_feet(model, &humanoid, &mut reference, stance.facing, leg);
        }
        let (origin, ankle) = ground::find(model, &humanoid, &stance, &reference, leg);
        let (hips, thighs) = (humanoid.joint(Role::Hips), legs.map(|leg| leg[0]));
        let pelvis = at(&reference, thighs[0]).midpoint(at(&reference, thighs[1]));
        let place = at(&reference, hips) + origin + Vec3::Y * (ankle + leg) - pelvis;
        straighten::keeping_detached(skeleton, &humanoid, &mut reference, hips, |pose| {
            let _ = pose.set_model_position(skeleton, hips, place);
        });
        let mut figure =
            Self { facing: stance.facing, origin, leg, ankle, thighs, ..Self::new(model, reference, hips) };
        let fork = skeleton.ancestors(thighs[0]).find(|&joint| skeleton.is_within(thighs[1], joint));
        let only_legs = |&joint: &JointId| {
            skeleton.is_within(joint, hips) && !skeleton.is_within(humanoid.joint(Role::Head), joint)
        };
        figure.pelvis_joint = fork.filter(only_legs).unwrap_or(hips);
        figure.bulk = bulk::measure(model, &figure, &humanoid);
        figure.palm = figure.measure_palm(model, &humanoid);
        let limbs = Side::BOTH.into_iter().flat_map(|side| [humanoid.arm(side), humanoid.leg(side)]);
        figure.sliding =
            limbs.flat_map(|limb| [limb[1], limb[2]]).filter(|&joint| figure.slides(model, joint)).collect();
        figure.humanoid = Some(humanoid);
        figure.root = ground::root(model, &figure, end);
        Ok(figure)
    }

    pub fn creature(model: &Model, hips: JointId, end: End) -> Self {
        let mut figure = Self::new(model, Pose::new(&model.skeleton), hips);
        let at = figure.at(hips);
        let size = figure.model.iter().map(|joint| joint.translation.distance(at)).fold(1e-6, f32::max);
        (figure.origin, figure.leg) = (at.with_y(0.0), if at.y > 0.1 * size { at.y } else { size });
        figure.ankle = at.y - figure.leg;
        figure.root = ground::root(model, &figure, end);
        figure
    }

    fn new(model: &Model, reference: Pose, hips: JointId) -> Self {
        Self {
            skeleton: model.skeleton.clone(),
            humanoid: None,
            model: model_transforms(&model.skeleton, &reference),
            reference,
            facing: Quat::IDENTITY,
            origin: Vec3::ZERO,
            leg: 1.0,
            ankle: 0.0,
            palm: 1.0,
            hips,
            pelvis_joint: hips,
            thighs: [hips; 2],
            root: None,
            sliding: Vec::new(),
            bulk: Vec::new(),
        }
    }

    /// A joint's position in the reference pose.
    pub fn at(&self, joint: JointId) -> Vec3 {
        self.model[joint.index()].translation
    }

    pub fn rotation(&self, joint: JointId) -> Quat {
        self.model[joint.index()].rotation
    }

    /// A joint's parent in the reference pose, in model space.
    pub fn above(&self, joint: JointId) -> Transform {
        self.skeleton.parent(joint).map_or(Transform::IDENTITY, |parent| self.model[parent.index()])
    }

    /// How a joint is turned from the reference pose, in model space.
    pub fn turn(&self, pose: &Pose, joint: JointId) -> Quat {
        pose.model_transform(&self.skeleton, joint).rotation * self.rotation(joint).conjugate()
    }

    /// The point between the tops of the legs.
    pub fn pelvis(&self, pose: &Pose) -> Vec3 {
        position(&self.skeleton, pose, self.thighs[0]).midpoint(position(&self.skeleton, pose, self.thighs[1]))
    }

    fn slides(&self, model: &Model, joint: JointId) -> bool {
        let along = self.reference.translation(joint).normalize_or_zero();
        model.clips.iter().any(|clip| {
            let offsets =
                (0..=16).map(|step| clip.sample_joint(joint, clip.duration() * step as f32 / 16.0).translation);
            offsets.map(Vec3::normalize_or_zero).any(|way| way.distance(along) > 2e-3)
        })
    }

    /// To the knuckles; for a hand without fingers, to the middle of its part of the mesh.
    fn measure_palm(&self, model: &Model, humanoid: &Humanoid) -> f32 {
        let [_, elbow, wrist] = humanoid.arm(Side::Left);
        let knuckle = humanoid.get(Finger::Middle.roles(Side::Left)[0]).map(|knuckle| self.at(knuckle));
        let middle = || {
            let points = ground::vertices_of(model, &self.reference, wrist);
            let (low, high) = (points.iter().copied().reduce(Vec3::min)?, points.iter().copied().reduce(Vec3::max)?);
            Some(low.midpoint(high))
        };
        let palm = knuckle.or_else(middle).map(|point| point.distance(self.at(wrist)));
        palm.filter(|&palm| palm > 0.01 * self.leg).unwrap_or(0.37 * self.at(elbow).distance(self.at(wrist)))
    }
}
