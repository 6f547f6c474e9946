//! Feet on uneven ground, on a pose.

mod foot;
mod planter;
mod support;

pub use foot::Foot;
pub use planter::{FeetSettings, FeetState, FootPlanter};

use glam::{Affine3A, Quat, Vec3, Vec3A};
use sinew_rig::{Humanoid, JointId, JointKey, Pose, Role, Side, Skeleton};
use smallvec::SmallVec;

use crate::error::{self, Error};
use crate::path::{self, Path};
use crate::{Ray, Status, Surface, Target, TwoBone, math};

const MAX_LEGS: usize = 8;

/// Plants the feet of an animated pose on stairs and slopes.
///
/// The animation is taken to walk on level ground at y = 0 in model space, and the rest pose to stand flat on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Feet {
    /// The joints that are lowered, with their ancestors: the pelvis, and any thigh that does not hang from it.
    carriers: Vec<(JointId, Path)>,
    legs: Vec<Leg>,
    planter: FootPlanter,
}

#[derive(Clone, Debug, PartialEq)]
struct Leg {
    limb: TwoBone,
    /// Heel and ball, in the foot joint's space.
    sole: [Vec3; 2],
}

impl Feet {
    /// Up to 8 legs under a `pelvis`. Each comes with the model-space vector, in the rest pose, from the ground under
    /// its ankle to the ground under the ball of its foot; zero for a hoof or peg.
    pub fn new(
        skeleton: &Skeleton,
        pelvis: impl JointKey,
        legs: impl IntoIterator<Item = (TwoBone, Vec3)>,
    ) -> Result<Self, Error> {
        let (pelvis, rest) = (skeleton.joint(pelvis)?, skeleton.rest_model());
        let legs: Vec<(TwoBone, Vec3)> = legs.into_iter().collect();
        error::within("number of legs", legs.len() as f32, 1.0..=MAX_LEGS as f32)?;
        let mut feet = Self { carriers: Vec::new(), legs: Vec::new(), planter: FootPlanter::default() };
        feet.carriers.push((pelvis, Path::above(skeleton, pelvis)));
        for (limb, toward_ball) in legs {
            let [hip, _, foot] = limb.joints();
            skeleton.joint(foot)?;
            if !limb.is_attached() && !skeleton.is_within(foot, pelvis) {
                feet.carriers.push((foot, Path::above(skeleton, foot)));
            }
            if !skeleton.is_within(hip, pelvis) {
                feet.carriers.push((hip, Path::above(skeleton, hip)));
            }
            let [hip, ankle] = [hip, foot].map(|joint| rest.position(joint));
            // A rest pose that does not stand on y = 0 says nothing of the ankle's height, so a usual one is taken.
            let length = hip.distance(ankle);
            let height = if (0.0..0.5 * length).contains(&ankle.y) { ankle.y } else { 0.1 * length };
            let heel = ankle - Vec3::Y * height;
            let sole = [heel, heel + error::point("ball of the foot", toward_ball)?.with_y(0.0)];
            let to_foot = rest.affine(foot).inverse();
            feet.legs.push(Leg { limb, sole: sole.map(|point| to_foot.transform_point3(point)) });
        }
        Ok(feet)
    }

    /// A humanoid's left and right foot.
    pub fn humanoid(skeleton: &Skeleton, humanoid: &Humanoid) -> Result<Self, Error> {
        let at = |role: Role| skeleton.rest_model().position(humanoid.joint(role));
        let leg = |side: Side| {
            let ankle = at(Role::LeftFoot.on(side));
            let length = ankle.distance(at(Role::LeftUpperLeg.on(side)));
            let toes = (at(Role::LeftToes.on(side)) - ankle).with_y(0.0);
            let usual = humanoid.facing(skeleton) * Vec3::Z * 0.15 * length;
            TwoBone::leg(skeleton, humanoid, side)
                .map(|limb| (limb, if toes.length() > 0.03 * length { toes } else { usual }))
        };
        Self::new(skeleton, humanoid.joint(Role::Hips), [leg(Side::Left)?, leg(Side::Right)?])
    }

    /// The settings in use.
    pub fn settings(&self) -> FeetSettings {
        self.planter.settings()
    }

    /// Replaces the settings.
    pub fn with_settings(mut self, settings: FeetSettings) -> Result<Self, Error> {
        self.planter = FootPlanter::new(settings)?;
        Ok(self)
    }

    /// The heel and ball of `foot`'s sole in model space.
    pub fn sole(&self, pose: &Pose, foot: usize) -> Option<[Vec3; 2]> {
        let leg = self.legs.get(foot)?;
        let [.., placed] = leg.limb.model(pose).ok()?;
        Some(leg.sole.map(|point| placed.transform_point3(point)))
    }

    /// Places the feet and pelvis of a freshly animated `pose`. `root` takes model space to world space, and `ground`
    /// casts a ray there: one for a planted foot, and five to thirteen for one in the air.
    pub fn update(
        &self,
        state: &mut FeetState,
        pose: &mut Pose,
        root: impl Into<Affine3A>,
        dt: f32,
        ground: impl FnMut(Ray) -> Option<Surface>,
    ) -> Status {
        self.update_shifted(state, pose, root, dt, &[], ground)
    }

    /// As [`Feet::update`], with the animated feet first moved by `shifts` in model space, as far as their legs reach.
    /// Lift a foot or keep it from a wall this way, and its leg is bent once and not twice.
    pub fn update_shifted(
        &self,
        state: &mut FeetState,
        pose: &mut Pose,
        root: impl Into<Affine3A>,
        dt: f32,
        shifts: &[Vec3],
        ground: impl FnMut(Ray) -> Option<Surface>,
    ) -> Status {
        let root = root.into();
        // Offsets from the root keep their precision far from the world's origin.
        let Some(to_model) = path::invert(&Affine3A { translation: Vec3A::ZERO, ..root }) else {
            return Status::BadNumber;
        };
        if shifts.len() > self.legs.len() {
            return Status::Mismatch;
        }
        let origin = Vec3::from(root.translation);
        let (mut feet, mut rotations) = (SmallVec::<[Foot; MAX_LEGS]>::new(), [Quat::IDENTITY; MAX_LEGS]);
        for (index, (leg, rotation)) in self.legs.iter().zip(&mut rotations).enumerate() {
            let mut own = match leg.stance(pose) {
                Ok(own) => own,
                Err(status) => return status,
            };
            shifts.get(index).filter(|shift| **shift != Vec3::ZERO).inspect(|&&shift| own.shift(shift.into()));
            let world = |point: Vec3A| Vec3::from(root.transform_point3a(point));
            let length = own.bones.iter().map(|&bone| (root.matrix3 * bone).length()).sum();
            feet.push(Foot::new(world(own.hip), world(own.ankle), [world(own.sole[0]), world(own.sole[1])], length));
            *rotation = own.rotation;
        }
        let up = root.transform_vector3(Vec3::Y).normalize_or_zero();
        let mut reach = self.planter.update(state, &mut feet, origin, up, dt, ground);
        if reach.is_refusal() || (state.is_off() && shifts.iter().all(|shift| *shift == Vec3::ZERO)) {
            return reach;
        }
        let rise = to_model.transform_vector3(up * state.pelvis_offset());
        for (joint, above) in &self.carriers {
            let _ = match above.even(pose) {
                Some(parent) => {
                    let local = parent.rotation.conjugate() * rise / parent.scale;
                    pose.set_translation(*joint, pose.translation(*joint) + local)
                }
                None => path::shift_joint(pose, *joint, &above.affine(pose), rise),
            };
        }
        for ((leg, foot), rotation) in self.legs.iter().zip(&feet).zip(rotations) {
            let target = Target::at(to_model.transform_vector3(foot.ankle - origin));
            let rotation = math::into_frame(&root.matrix3, foot.turn) * rotation;
            reach = reach.and(leg.limb.solve(pose, target.rotation(rotation)));
        }
        reach
    }
}

/// A leg of one pose, in model space.
struct Stance {
    hip: Vec3A,
    ankle: Vec3A,
    /// From hip to knee, and from knee to ankle.
    bones: [Vec3A; 2],
    sole: [Vec3A; 2],
    /// The foot's.
    rotation: Quat,
}

impl Leg {
    #[inline]
    fn stance(&self, pose: &Pose) -> Result<Stance, Status> {
        let [heel, ball] = [Vec3A::from(self.sole[0]), Vec3A::from(self.sole[1])];
        let ([hip, knee, ankle], sole, rotation) = match self.limb.model_even(pose) {
            Some([hip, knee, foot]) => (
                [hip.position, knee.position, foot.position],
                [foot.transform_point(heel), foot.transform_point(ball)],
                foot.rotation,
            ),
            None => {
                let joints @ [.., foot] = self.limb.model(pose)?;
                let sole = [heel, ball].map(|point| foot.transform_point3a(point));
                (joints.map(|joint| joint.translation), sole, math::rotation_of(&foot.matrix3))
            }
        };
        Ok(Stance { hip, ankle, bones: [knee - hip, ankle - knee], sole, rotation })
    }
}

impl Stance {
    /// Moves the foot, as far as the leg reaches.
    #[inline]
    fn shift(&mut self, shift: Vec3A) {
        let length = self.bones[0].length() + self.bones[1].length();
        let shift = self.hip + (self.ankle + shift - self.hip).clamp_length_max(length) - self.ankle;
        (self.ankle, self.sole) = (self.ankle + shift, [self.sole[0] + shift, self.sole[1] + shift]);
    }
}
