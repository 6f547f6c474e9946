//! Poses and clips for a figure, and measures of them.

use super::{Figure, random_turn};
use sinew_rig::glam::{Quat, Vec3, vec3};
use sinew_rig::{Clip, JointId, ModelPose, Pose, Role, Side};
use std::f32::consts::{PI, TAU};

impl Figure {
    /// Every joint in model space, turned to face +Z.
    pub fn positions(&self, pose: &Pose) -> impl Fn(Role) -> Vec3 + use<> {
        let mut posed = ModelPose::new(&self.model.skeleton);
        let _ = posed.update(&self.model.skeleton, pose);
        let (roles, back) = (self.roles.clone(), Quat::from_rotation_y(-self.build.facing));
        move |role| back * posed.position(roles.joint(role))
    }

    /// The directions of the eight limb bones, for a figure that faces +Z.
    pub fn limb_directions(&self, pose: &Pose) -> Vec<Vec3> {
        let at = self.positions(pose);
        let ends = [Role::LeftLowerArm, Role::LeftHand, Role::LeftLowerLeg, Role::LeftFoot];
        ends.iter()
            .flat_map(|&end| [end, end.mirrored()])
            .map(|end| (at(end) - at(end.parent().unwrap())).normalize())
            .collect()
    }

    /// How a joint is turned from the T-pose, for a figure that faces +Z.
    pub fn turn(&self, pose: &Pose, joint: JointId) -> Quat {
        let rotation = pose.model_transform(&self.model.skeleton, joint).rotation;
        Quat::from_rotation_y(-self.build.facing) * rotation * self.axes[joint.index()].conjugate()
    }

    /// Sets what [`Figure::turn`] gives.
    pub fn set_turn(&self, pose: &mut Pose, role: Role, turn: Quat) {
        let joint = self.roles.joint(role);
        let _ = pose.set_model_rotation(
            &self.model.skeleton,
            joint,
            Quat::from_rotation_y(self.build.facing) * turn * self.axes[joint.index()],
        );
    }

    /// Every joint with a role turned at random. Loose feet keep to their shins.
    pub fn random_pose(&self, state: &mut u32) -> Pose {
        let skeleton = &self.model.skeleton;
        let mut pose = Pose::new(skeleton);
        for (_, joint) in self.roles.iter() {
            let _ = pose.set_rotation(joint, pose.rotation(joint) * random_turn(state, 1.2));
        }
        for [_, shin, foot] in Side::BOTH.map(|side| self.roles.leg(side)) {
            let ankle =
                skeleton.rest_model().transform(shin).inverse_transform_point(skeleton.rest_model().position(foot));
            let _ =
                pose.set_model_position(skeleton, foot, pose.model_transform(skeleton, shin).transform_point(ankle));
        }
        pose
    }

    /// Four seconds of walking at half a leg length a step, along a path that turns by `turning` radians a second.
    ///
    /// The pelvis sways 3 cm, bobs and twists. Each foot is planted for 0.6 s of a 1 s stride, flat at first, and
    /// then on its ball, about which it rolls and pivots.
    pub fn walk(&self, turning: f32) -> Clip {
        let (skeleton, size) = (&self.model.skeleton, self.build.size);
        let (thigh, shin) = (self.build.bones[0] * size, self.build.bones[1] * size);
        let (leg, facing) = (thigh + shin, Quat::from_rotation_y(self.build.facing));
        let heading = |t: f32| Quat::from_rotation_y(turning * t);
        let path = |t: f32| match turning {
            0.0 => Vec3::Z * t * leg,
            _ => vec3(1.0 - (turning * t).cos(), 0.0, (turning * t).sin()) * leg / turning,
        };
        let walk = |t: f32, pose: &mut Pose| {
            let sway =
                vec3(0.03 * size * (TAU * t).sin(), 0.08 * size + leg * (0.9 - 0.01 * (2.0 * TAU * t).cos()), 0.0);
            let (pelvis, twist) =
                (path(t) + heading(t) * sway, heading(t) * Quat::from_rotation_y(-0.12 * (TAU * t).cos()));
            self.set_turn(pose, Role::Hips, twist);
            let _ = pose.set_model_position(
                skeleton,
                self.roles.joint(Role::Hips),
                facing * (pelvis + Vec3::Y * 0.06 * size),
            );
            for side in Side::BOTH {
                let clock = t + 0.5 * side as usize as f32;
                let (phase, landed) = (clock.fract(), t - clock.fract());
                let print = |t: f32| path(t + 0.3) + heading(t + 0.3) * vec3(0.1 * side.sign(), 0.02, 0.13) * size;
                let (heel, swing) = (((phase - 0.35) / 0.25).clamp(0.0, 1.0), ((phase - 0.6) / 0.4).max(0.0));
                let ease = swing * swing * (3.0 - 2.0 * swing);
                let ball = print(landed).lerp(print(landed + 1.0), ease) + Vec3::Y * 0.08 * leg * (PI * swing).sin();
                let foot =
                    heading(landed + 0.3 + 0.4 * heel + 0.6 * ease) * Quat::from_rotation_x(0.7 * heel * (1.0 - ease));
                let (hip, ankle) =
                    (pelvis + twist * Vec3::X * 0.1 * side.sign() * size, ball - foot * vec3(0.0, -0.06, 0.13) * size);
                let (down, reach) = (ankle - hip).normalize_and_length();
                let along = (reach * reach + thigh * thigh - shin * shin) / (2.0 * reach);
                let knee = hip
                    + down * along
                    + (twist * Vec3::Z).reject_from(down).normalize() * (thigh * thigh - along * along).sqrt();
                for (role, bone) in [(Role::LeftUpperLeg, knee - hip), (Role::LeftLowerLeg, ankle - knee)] {
                    self.set_turn(pose, role.on(side), Quat::from_rotation_arc(Vec3::NEG_Y, bone.normalize()) * twist);
                }
                self.set_turn(pose, Role::LeftFoot.on(side), foot);
                assert!(along < thigh, "the walk keeps its knees bent");
            }
        };
        Clip::builder(skeleton, "walk", 4.0).tolerance(5e-5 * size).poses(240.0, walk).build().unwrap()
    }

    /// The farthest that the ball of a planted foot gets from where it landed, in metres, in a clip of [`Figure::walk`].
    pub fn slide(&self, walk: &Clip) -> f32 {
        let (mut pose, mut worst) = (Pose::new(&self.model.skeleton), 0.0_f32);
        for side in Side::BOTH {
            let mut landed = None;
            for time in (0..1000).map(|step| step as f32 * 0.004) {
                let _ = walk.sample(time, &mut pose);
                let ball = self.positions(&pose)(Role::LeftToes.on(side));
                landed = planted(side, time).then(|| landed.unwrap_or(ball));
                worst = worst.max(landed.map_or(0.0, |landed| landed.distance(ball)));
            }
        }
        worst
    }
}

fn planted(side: Side, time: f32) -> bool {
    (time + 0.5 * side as usize as f32).fract() < 0.6
}

/// The largest angle between like directions, in degrees.
pub fn worst_angle(a: &[Vec3], b: &[Vec3]) -> f32 {
    let angles = a.iter().zip(b).map(|(a, b)| a.cross(*b).length().atan2(a.dot(*b)).to_degrees());
    angles.max_by(f32::total_cmp).unwrap()
}
