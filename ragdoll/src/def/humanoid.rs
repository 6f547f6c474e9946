//! Bodies and limits for a humanoid.
//!
//! Everything is laid out in model space from joint positions alone, and only then put into each joint's own axes. So
//! the result does not depend on bone axes or armature scale, and limits are centred on the anatomy, not the rest pose.

use sinew_physanim::Placement;
use sinew_rig::{Humanoid, JointId, Role, Side, Skeleton, math};

use super::anatomy::upright_axes;
use super::fit::{close_gaps, trunk_capsule};
use super::{BodyDef, BodyPart, Capsule, Limit, RagdollDef, Range, label, mass};
use crate::error::Error;
use crate::glam::{Mat3, Quat, Vec3, vec3};

impl RagdollDef {
    /// A ragdoll of `mass` kg for a humanoid in any rest pose, with any bone axes and scale: 16 bodies, or one or two
    /// fewer where the spine is short. Its shapes have a person's proportions; see [`fitted`](Self::fitted).
    ///
    /// # Errors
    /// If the mass is not between 0.1 and 1,000,000 kg, `humanoid` is not of this skeleton, or a limb has no length.
    pub fn humanoid(skeleton: &Skeleton, humanoid: &Humanoid, mass: f32) -> Result<Self, Error> {
        Error::unless(
            humanoid.iter().all(|(_, joint)| joint.index() < skeleton.len()),
            "humanoid",
            "is of another skeleton",
        )?;
        let mut plan = Plan::new(skeleton, humanoid)?;
        let chest = plan.trunk();
        plan.head(chest);
        Side::BOTH.into_iter().for_each(|side| plan.arm(side, chest));
        Side::BOTH.into_iter().for_each(|side| plan.leg(side));
        close_gaps(&mut plan.bodies, &plan.parents, |body| plan.frames[body]);
        mass::share_out(&mut plan.bodies, &plan.parents, mass)?;
        Self::new(skeleton, plan.bodies)
    }
}

/// A joint in model space: its axes as they are at rest, and as they are when its angles are zero.
struct Joint {
    range: Range,
    rest: Quat,
    zero: Quat,
}

struct Plan<'a> {
    skeleton: &'a Skeleton,
    humanoid: &'a Humanoid,
    /// Left, up and front, at the hips and at the shoulders. They differ in a posed rest.
    hip_axes: Quat,
    shoulder_axes: Quat,
    /// Midway between the hip joints, and between the shoulder joints.
    hips: Vec3,
    shoulders: Vec3,
    /// The figure's size over that of a person of 1.8 m.
    size: f32,
    bodies: Vec<BodyDef>,
    parents: Vec<Option<usize>>,
    frames: Vec<Placement>,
}

impl<'a> Plan<'a> {
    fn new(skeleton: &'a Skeleton, humanoid: &'a Humanoid) -> Result<Self, Error> {
        let at = |joint: JointId| skeleton.rest_model().position(joint);
        let (arms, legs) = (Side::BOTH.map(|side| humanoid.arm(side)), Side::BOTH.map(|side| humanoid.leg(side)));
        for bone in arms.iter().chain(&legs).flat_map(|limb| limb.windows(2)) {
            if !(1e-4..1e3).contains(&at(bone[0]).distance(at(bone[1]))) {
                return Err(Error::body(skeleton.name(bone[0]), "is under 0.1 mm or over 1 km long"));
            }
        }
        let [hips, shoulders] = [legs, arms].map(|pair| at(pair[0][0]).midpoint(at(pair[1][0])));
        let up = at(humanoid.joint(Role::Head)) - hips;
        let [hip_axes, shoulder_axes] = [legs, arms].map(|pair| upright_axes(at(pair[0][0]) - at(pair[1][0]), up));
        let [hip, knee, ankle] = legs[0].map(at);
        let size = (hip.distance(knee) + knee.distance(ankle) + hips.distance(shoulders)) / 1.37;
        Ok(Self {
            skeleton,
            humanoid,
            hip_axes,
            shoulder_axes,
            hips,
            shoulders,
            size,
            bodies: vec![],
            parents: vec![],
            frames: vec![],
        })
    }

    fn at(&self, joint: JointId) -> Vec3 {
        self.skeleton.rest_model().position(joint)
    }

    /// How far the joints below `joint` reach from it along `direction`.
    fn reach(&self, joint: JointId, direction: Vec3) -> f32 {
        let below = self.skeleton.joints().filter(|other| self.skeleton.is_within(*other, joint));
        below.map(|other| (self.at(other) - self.at(joint)).dot(direction)).fold(0.0, f32::max)
    }

    fn add(&mut self, joint: JointId, part: BodyPart, shape: Capsule, link: Option<(usize, Joint)>) -> usize {
        let frame = Placement::new(self.at(joint), self.skeleton.rest_model().rotation(joint));
        self.frames.push(frame);
        let to_body = frame.inverse();
        let mut body = BodyDef::new(label(self.skeleton, joint), shape.placed(to_body), 1.0).with_part(part);
        self.parents.push(link.as_ref().map(|link| link.0));
        if let Some((parent, Joint { range, rest, zero })) = link {
            body.parent = Some(self.bodies[parent].joint.clone());
            body.limit = Limit { range, axes: to_body.rotation * rest, center: rest.conjugate() * zero };
        }
        self.bodies.push(body);
        self.bodies.len() - 1
    }

    /// Adds the pelvis, and up to two bodies on the spine. Returns the topmost.
    fn trunk(&mut self) -> usize {
        let (pelvis, up) = (self.humanoid.joint(Role::Hips), self.hip_axes * Vec3::Y);
        let height = (self.shoulders - self.hips).dot(up).max(0.1 * self.size);
        let level = |joint: JointId| (self.at(joint) - self.hips).dot(up) / height;
        // A spine joint that the legs hang from has to move with the pelvis.
        let thigh = self.humanoid.joint(Role::LeftUpperLeg);
        let spine: Vec<JointId> = (self.skeleton.ancestors(self.humanoid.joint(Role::Head)))
            .take_while(|joint| *joint != pelvis && !self.skeleton.is_within(thigh, *joint))
            .filter(|joint| (0.1..0.88).contains(&level(*joint)))
            .collect();
        let nearest = |wanted: f32, below: f32| {
            let choices = spine.iter().copied().filter(|joint| level(*joint) < below);
            choices.min_by(|a, b| (level(*a) - wanted).abs().total_cmp(&(level(*b) - wanted).abs()))
        };
        let chest = nearest(0.7, 1.0);
        let abdomen = chest.and_then(|chest| nearest(0.3, level(chest) - 0.12));
        let joints = [(Some(pelvis), BodyPart::Pelvis), (abdomen, BodyPart::Abdomen), (chest, BodyPart::Chest)];
        let joints: Vec<_> =
            joints.into_iter().filter_map(|(joint, part)| Some((joint?, part, level(joint?)))).collect();

        let span = |role: Role| {
            self.at(self.humanoid.joint(role)).distance(self.at(self.humanoid.joint(role.on(Side::Right))))
        };
        let widths = [0.5 * span(Role::LeftUpperLeg) + 0.07 * self.size, 0.45 * span(Role::LeftUpperArm)];
        // The spine's whole range is shared among its joints.
        let share = 1.0 / (joints.len() - 1).max(1) as f32;
        for (i, &(joint, part, level)) in joints.iter().enumerate() {
            let (bottom, top) = (if i == 0 { -0.15 } else { level }, joints.get(i + 1).map_or(1.12, |next| next.2));
            let middle = 0.5 * (bottom + top);
            let axes = self.hip_axes.slerp(self.shoulder_axes, middle.clamp(0.0, 1.0));
            let half =
                vec3(widths[0] + (widths[1] - widths[0]) * middle, 0.5 * (top - bottom) * height, 0.105 * self.size);
            let shape = trunk_capsule(part, Placement::new(self.hips.lerp(self.shoulders, middle), axes), half);
            let link = i.checked_sub(1).map(|parent| {
                let rest = frame_of(up, axes * Vec3::X);
                let range = Range::Cone { swing_y: 0.85 * share, swing_z: 0.6 * share, twist: 0.7 * share };
                (parent, Joint { range, rest, zero: rest * Quat::from_rotation_y(0.35 * share) })
            });
            self.add(joint, part, shape, link);
        }
        joints.len() - 1
    }

    fn head(&mut self, chest: usize) {
        let (joint, axes) = (self.humanoid.joint(Role::Head), self.shoulder_axes);
        let up = axes * Vec3::Y;
        let height = self.reach(joint, up).max(0.19 * self.size);
        let (radius, base) = (0.48 * height, self.at(joint) + axes * Vec3::Z * 0.05 * height);
        let shape = Capsule::new(base + up * 0.15 * height, base + up * (height - radius), radius);
        let rest = frame_of(up, axes * Vec3::X);
        let range = Range::Cone { swing_y: 0.8, swing_z: 0.6, twist: 1.15 };
        self.add(joint, BodyPart::Head, shape, Some((chest, Joint { range, rest, zero: rest })));
    }

    fn arm(&mut self, side: Side, chest: usize) {
        let joints @ [_, elbow, hand] = self.humanoid.arm(side);
        let (axes, out) = (self.shoulder_axes, side.sign());
        // With the arm held out level, the forearm folds toward the front.
        let pose = Pose { bone: axes * Vec3::X * out, hinge: axes * Vec3::NEG_Y * out };
        let range = Range::Cone { swing_y: 1.75, swing_z: 1.8, twist: 1.35 };
        let center = axes * vec3(0.75 * out, -0.4, 0.5);
        let parts = [BodyPart::UpperArm(side), BodyPart::Forearm(side)];
        let (forearm, hinge) = self.limb(chest, joints, parts, [0.048, 0.04], pose, center, range);

        let bone = (self.at(hand) - self.at(elbow)).normalize();
        let length = (1.1 * self.reach(hand, bone)).clamp(0.15 * self.size, 0.3 * self.size);
        let shape =
            Capsule::reaching(bone * length, 0.036 * self.size).placed(Placement::new(self.at(hand), Quat::IDENTITY));
        let rest = frame_of(bone, hinge);
        // The wrist's twist stands in for the forearm's.
        let range = Range::Cone { swing_y: 0.7, swing_z: 1.0, twist: 1.2 };
        self.add(hand, BodyPart::Hand(side), shape, Some((forearm, Joint { range, rest, zero: rest })));
    }

    fn leg(&mut self, side: Side) {
        let joints @ [_, knee, foot] = self.humanoid.leg(side);
        let axes = self.hip_axes;
        let pose = Pose { bone: axes * Vec3::NEG_Y, hinge: axes * Vec3::X };
        let range = Range::Cone { swing_y: 1.25, swing_z: 0.7, twist: 0.6 };
        let center = axes * vec3(0.2 * side.sign(), -0.7, 0.7);
        let parts = [BodyPart::Thigh(side), BodyPart::Shin(side)];
        let (shin, hinge) = self.limb(0, joints, parts, [0.075, 0.052], pose, center, range);

        let (ankle, down) = (self.at(foot), (self.at(foot) - self.at(knee)).normalize());
        let toes = self.humanoid.get(Role::LeftToes.on(side)).map(|toes| (self.at(toes) - ankle).reject_from(down));
        let ahead = toes.and_then(Vec3::try_normalize).unwrap_or(down.cross(hinge));
        let length = (1.5 * toes.map_or(0.0, Vec3::length)).clamp(0.15 * self.size, 0.3 * self.size);
        let radius = 0.04 * self.size;
        let sole = ankle + down * 0.04 * self.size;
        let shape = Capsule::new(sole - ahead * 0.02 * self.size, sole + ahead * (length - radius), radius);
        let rest = frame_of(down, hinge);
        // An ankle that bears weight bends 38° toward the shin, which a step backward or down a stair needs.
        let range = Range::Cone { swing_y: 0.73, swing_z: 0.45, twist: 0.35 };
        let joint = Joint { range, rest, zero: rest * Quat::from_rotation_y(0.07) };
        self.add(foot, BodyPart::Foot(side), shape, Some((shin, joint)));
    }

    /// Adds the two long bones of a limb, the first in a cone about `center`. Returns the second and its hinge's axis.
    #[expect(clippy::too_many_arguments)]
    fn limb(
        &mut self,
        parent: usize,
        joints: [JointId; 3],
        parts: [BodyPart; 2],
        radii: [f32; 2],
        reference: Pose,
        center: Vec3,
        range: Range,
    ) -> (usize, Vec3) {
        let [a, b, c] = joints.map(|joint| self.at(joint));
        let (upper, lower) = ((b - a).normalize(), (c - b).normalize());
        // A clear bend shows the hinge. A slight one may be a knock knee or an elbow's carrying angle.
        let (bend, guess) = (upper.cross(lower), reference.hinge_when(upper));
        let clear = bend.length() > 0.45 || bend.dot(guess) > 0.15;
        let hinge = if clear { bend.normalize() } else { guess };

        let capsule = |from: Vec3, to: Vec3, radius: f32| {
            let radius = (radius * self.size).min(0.4 * from.distance(to));
            let inset = (to - from).normalize() * 0.5 * radius;
            Capsule::new(from + inset, to - inset, radius)
        };
        let shapes = [capsule(a, b, radii[0]), capsule(b, c, radii[1])];
        let center = center.normalize();
        let ball = Joint { range, rest: frame_of(upper, hinge), zero: frame_of(center, reference.hinge_when(center)) };
        let first = self.add(joints[0], parts[0], shapes[0], Some((parent, ball)));

        let angle = math::atan2(bend.dot(hinge), upper.dot(lower));
        let range = Range::Hinge { min: angle.min(0.0), max: angle.max(150f32.to_radians()) };
        let rest = frame_of(hinge, upper);
        let joint = Joint { range, rest, zero: rest * Quat::from_rotation_x(-angle) };
        (self.add(joints[1], parts[1], shapes[1], Some((first, joint))), hinge)
    }
}

/// A pose of a limb in which the direction of its hinge is known.
#[derive(Clone, Copy)]
struct Pose {
    bone: Vec3,
    hinge: Vec3,
}

impl Pose {
    /// The hinge once the bone has swung, without twisting, to `bone`.
    fn hinge_when(self, bone: Vec3) -> Vec3 {
        Quat::from_rotation_arc(self.bone, bone) * self.hinge
    }
}

/// The rotation whose X is the unit vector `x`, and whose Y is as near to `y` as that allows.
fn frame_of(x: Vec3, y: Vec3) -> Quat {
    let z = x.cross(y).try_normalize().unwrap_or_else(|| x.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)).normalize()
}
