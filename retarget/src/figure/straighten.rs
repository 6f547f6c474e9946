//! Bends a figure into a T-pose: legs straight down, feet forward, arms level, palms down.
//!
//! Only joint positions are consulted, so bone axes and roll play no part.

use super::stance::Stance;
use crate::math::{arc, frame, position, roll};
use glam::{Quat, Vec3, vec3};
use sinew_rig::{Finger, Humanoid, JointId, Pose, Role, Side, Skeleton};

/// Each joint that does not hang from the one that it should, with that one: a foot under the root, and its shin.
fn detached<'a>(skeleton: &'a Skeleton, humanoid: &'a Humanoid) -> impl Iterator<Item = [JointId; 2]> + 'a {
    let pairs = humanoid.iter().filter_map(|(role, joint)| Some([joint, humanoid.joint(role.parent()?)]));
    pairs.filter(|&[joint, anchor]| !skeleton.is_within(joint, anchor) && !skeleton.is_within(anchor, joint))
}

/// Makes a change to the joint `changed`, and lets detached joints follow as if they were attached.
pub fn keeping_detached(
    skeleton: &Skeleton,
    humanoid: &Humanoid,
    pose: &mut Pose,
    changed: JointId,
    change: impl FnOnce(&mut Pose),
) {
    let model = |pose: &Pose, joint| pose.model_transform(skeleton, joint);
    let held = |[joint, anchor]: [JointId; 2]| (joint, anchor, model(pose, anchor).inverse() * model(pose, joint));
    let held: Vec<_> = detached(skeleton, humanoid).filter(|pair| pair[0] != changed).map(held).collect();
    change(pose);
    for (joint, anchor, offset) in held {
        let place = model(pose, anchor) * offset;
        let _ = pose.set_model_position(skeleton, joint, place.translation);
        let _ = pose.set_model_rotation(skeleton, joint, place.rotation);
    }
}

pub fn t_pose(skeleton: &Skeleton, humanoid: &Humanoid, stance: &Stance) -> Pose {
    let mut body = Body { skeleton, humanoid, pose: stance.pose.clone(), facing: stance.facing };
    let hips = humanoid.joint(Role::Hips);
    let upright = stance.facing * stance.lie.conjugate() * body.pose.model_transform(skeleton, hips).rotation;
    keeping_detached(skeleton, humanoid, &mut body.pose, hips, |pose| {
        for joint in skeleton.ancestors(hips) {
            let _ = pose.set(joint, skeleton.rest_pose().get(joint));
        }
        let _ = pose.set_model_rotation(skeleton, hips, upright);
    });
    let feet = Side::BOTH.map(|side| body.rotation(Role::LeftFoot.on(side)));
    if !stance.neutral {
        body.trunk();
    }
    for side in Side::BOTH {
        body.leg(side, feet[side as usize], stance.neutral);
        body.arm(side);
        body.hand(side);
    }
    body.pose
}

/// Its directions and rotations are those of a figure that faces +Z.
struct Body<'a> {
    skeleton: &'a Skeleton,
    humanoid: &'a Humanoid,
    pose: Pose,
    facing: Quat,
}

impl Body<'_> {
    fn at(&self, role: Role) -> Vec3 {
        self.facing.conjugate() * position(self.skeleton, &self.pose, self.humanoid.joint(role))
    }

    fn bone(&self, from: Role, to: Role) -> Vec3 {
        self.at(to) - self.at(from)
    }

    fn rotation(&self, role: Role) -> Quat {
        self.facing.conjugate() * self.pose.model_transform(self.skeleton, self.humanoid.joint(role)).rotation
    }

    fn has(&self, role: Role) -> bool {
        self.humanoid.get(role).is_some()
    }

    /// From a joint to the next one out or, at a tip, to the end that the file marks.
    fn onward(&self, role: Role) -> Option<Vec3> {
        let (skeleton, joint) = (self.skeleton, self.humanoid.get(role)?);
        let mut children = skeleton.children(joint);
        let end = || skeleton.sockets().iter().find(|socket| socket.joint == joint && socket.name.ends_with("_end"));
        let local = match (children.next(), children.next()) {
            (Some(only), None) => self.pose.translation(only),
            _ => end()?.offset.translation,
        };
        (self.facing.conjugate() * self.pose.model_transform(skeleton, joint).transform_vector(local)).try_normalize()
    }

    fn turn(&mut self, role: Role, by: Quat) {
        let Some(joint) = self.humanoid.get(role) else { return };
        let rotation = self.facing * by * self.rotation(role);
        keeping_detached(self.skeleton, self.humanoid, &mut self.pose, joint, |pose| {
            let _ = pose.set_model_rotation(self.skeleton, joint, rotation);
        });
    }

    fn aim(&mut self, from: Role, to: Role, way: Vec3) {
        self.turn(from, arc(self.bone(from, to), way));
    }

    fn trunk(&mut self) {
        use Role::*;
        let spine: Vec<Role> =
            [Spine, Chest, UpperChest, Neck, Head].into_iter().filter(|&role| self.has(role)).collect();
        let pelvis = self.at(LeftUpperLeg).midpoint(self.at(RightUpperLeg));
        let across = self.bone(RightUpperLeg, LeftUpperLeg);
        let tall = 0.1 * self.at(Head).distance(pelvis);
        let mut rises = spine.iter().map(|&role| (self.at(role) - pelvis).reject_from(across));
        let up = rises.find(|rise| rise.length() > tall).unwrap_or(Vec3::Y);
        self.turn(Hips, frame(across, up).conjugate());
        for pair in spine.windows(2) {
            self.aim(pair[0], pair[1], Vec3::Y);
        }
        let (clavicles, arms) = (self.bone(RightShoulder, LeftShoulder), self.bone(RightUpperArm, LeftUpperArm));
        let shoulders = if clavicles.length() > 0.05 * arms.length() { clavicles } else { arms };
        let chest = spine.iter().copied().rfind(|&role| role <= UpperChest).unwrap_or(Spine);
        self.turn(chest, roll(Vec3::Y, shoulders, Vec3::X));
        if self.has(LeftEye) && self.has(RightEye) {
            self.turn(Head, arc(self.bone(RightEye, LeftEye), Vec3::X));
        } else if let Some(crown) = self.onward(Head).filter(|crown| crown.y > 0.5) {
            self.turn(Head, arc(crown, Vec3::Y));
        }
        for side in Side::BOTH {
            self.aim(LeftShoulder.on(side), LeftUpperArm.on(side), Vec3::X * side.sign());
        }
    }

    /// Straightens a limb along `way`. A clear bend shows where the hinge is, which then bends `toward` that side.
    fn limb(&mut self, [upper, lower, end]: [Role; 3], way: Vec3, toward: Vec3) {
        self.aim(upper, lower, way);
        let bent = self.bone(lower, end);
        let sure = ((bent.angle_between(way) - 0.3) / 0.2).clamp(0.0, 1.0);
        if sure > 0.0 {
            self.turn(upper, Quat::IDENTITY.slerp(roll(way, bent, toward), sure));
        }
        self.aim(lower, end, way);
    }

    fn leg(&mut self, side: Side, foot_before: Quat, neutral: bool) {
        let [thigh, shin, foot, toes] =
            [Role::LeftUpperLeg, Role::LeftLowerLeg, Role::LeftFoot, Role::LeftToes].map(|r| r.on(side));
        let leg = self.bone(thigh, foot);
        let planted = self.at(foot).y < self.at(foot.mirrored()).y + 0.05 * leg.length();
        self.limb([thigh, shin, foot], Vec3::NEG_Y, Vec3::NEG_Z);
        if neutral || planted {
            // A foot that stood flat stays flat. Legs as wide apart as those of CMU's skeleton were swung out whole.
            let swung = neutral && leg.x.abs() > 0.25 * leg.length();
            let back = if swung { arc(leg.with_z(0.0), Vec3::NEG_Y) } else { Quat::IDENTITY };
            self.turn(foot, back * foot_before * self.rotation(foot).conjugate());
        }
        let ahead = if self.has(toes) { self.bone(foot, toes).try_normalize() } else { self.onward(foot) };
        if let Some(ahead) = ahead.filter(|ahead| ahead.y.abs() < 0.95 && ahead.z > 0.0) {
            self.turn(foot, roll(Vec3::Y, ahead, Vec3::Z));
        }
    }

    fn arm(&mut self, side: Side) {
        let roles = [Role::LeftUpperArm, Role::LeftLowerArm, Role::LeftHand].map(|role| role.on(side));
        self.limb(roles, Vec3::X * side.sign(), Vec3::Z);
    }

    fn hand(&mut self, side: Side) {
        let (hand, out) = (Role::LeftHand.on(side), Vec3::X * side.sign());
        let mut knuckles: Vec<Role> = Finger::ALL[1..].iter().map(|finger| finger.roles(side)[0]).collect();
        knuckles.retain(|&role| self.has(role));
        if let [first, .., last] = knuckles[..] {
            self.turn(hand, arc(knuckles.iter().map(|&knuckle| self.bone(hand, knuckle)).sum(), out));
            self.turn(hand, roll(out, self.bone(last, first), Vec3::Z));
        }
        for finger in Finger::ALL {
            let way = if finger == Finger::Thumb { out + vec3(0.0, -0.15, 1.0) } else { out };
            let roles = finger.roles(side);
            for pair in roles.windows(2) {
                if self.has(pair[1]) {
                    self.aim(pair[0], pair[1], way);
                }
            }
            if let Some(tip) = self.onward(roles[2]) {
                self.turn(roles[2], arc(tip, way));
            }
        }
    }
}
