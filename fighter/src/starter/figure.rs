//! A pose as an animator would give it, by hips, chest, hands and feet, and how that becomes joint rotations.

use crate::{Error, Item};
use serde::Deserialize;
use sinew_ik::{Target, TwoBone};
use sinew_rig::glam::{EulerRot, Mat3, Quat, Vec3, vec3};
use sinew_rig::{Finger, Humanoid, JointId, Model, Pose, Role, Side, Skeleton, math};
use std::ops::{Index, IndexMut};

/// Up to six numbers, in centimetres and degrees. `data/starter.ron` says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum Channel {
    Root,
    Hips,
    Chest,
    Head,
    FootL,
    FootR,
    ArmL,
    ArmR,
    ElbowL,
    ElbowR,
    WristL,
    WristR,
    PlantL,
    PlantR,
}

use Channel::*;

impl Channel {
    pub const ALL: [Self; 14] =
        [Root, Hips, Chest, Head, FootL, FootR, ArmL, ArmR, ElbowL, ElbowR, WristL, WristR, PlantL, PlantR];

    /// For a channel of the left side, the one on `side`.
    pub fn on(self, side: Side) -> Self {
        Self::ALL[self as usize + side as usize]
    }
}

#[derive(Clone, Copy, Default)]
pub struct Figure([[f32; 6]; Channel::ALL.len()]);

impl Index<Channel> for Figure {
    type Output = [f32; 6];

    fn index(&self, channel: Channel) -> &[f32; 6] {
        &self.0[channel as usize]
    }
}

impl IndexMut<Channel> for Figure {
    fn index_mut(&mut self, channel: Channel) -> &mut [f32; 6] {
        &mut self.0[channel as usize]
    }
}

/// From the ball of the foot to the back of the heel, in metres.
const HEEL: Vec3 = vec3(0.0, 0.0, -0.18);

pub struct Poser<'a> {
    skeleton: &'a Skeleton,
    humanoid: &'a Humanoid,
    /// How the right hand holds a sword, and the left a shield and a bow.
    sword: Quat,
    shield: Quat,
    bow: Quat,
    arms: [TwoBone; 2],
    legs: [TwoBone; 2],
}

impl<'a> Poser<'a> {
    pub fn new(mannequin: &'a Model) -> Result<Self, Error> {
        let (skeleton, humanoid) =
            (&mannequin.skeleton, mannequin.humanoid.as_ref().ok_or_else(|| Error::new("the mannequin has no roles"))?);
        let (left, right) = (skeleton.socket("grip_l")?.offset.rotation, skeleton.socket("grip_r")?.offset.rotation);
        Ok(Self {
            sword: right * Item::sword().grip.rotation,
            shield: left * Item::shield().grip.rotation,
            bow: left,
            arms: [TwoBone::arm(skeleton, humanoid, Side::Left)?, TwoBone::arm(skeleton, humanoid, Side::Right)?],
            legs: [TwoBone::leg(skeleton, humanoid, Side::Left)?, TwoBone::leg(skeleton, humanoid, Side::Right)?],
            skeleton,
            humanoid,
        })
    }

    /// Bends the rest pose into `figure`.
    pub fn pose(&self, figure: &Figure, pose: &mut Pose) {
        let [x, z, ..] = figure[Root];
        let _ = pose.set_translation(JointId::new(0), metres(x, 0.0, z));
        let [x, y, z, yaw, pitch, roll] = figure[Hips];
        let hips = turn(yaw, pitch, roll);
        let _ = pose.set_translation(self.humanoid.joint(Role::Hips), metres(x, y, z));
        let _ = pose.set_rotation(self.humanoid.joint(Role::Hips), hips);
        let [chest, head] =
            [Chest, Head].map(|channel| turn(figure[channel][0], figure[channel][1], figure[channel][2]));
        let back = [(Role::Spine, 0.3), (Role::Chest, 0.68), (Role::UpperChest, 1.0)]
            .map(|(role, t)| (role, hips.slerp(chest, t)));
        for (role, rotation) in back.into_iter().chain([(Role::Neck, chest.slerp(head, 0.5)), (Role::Head, head)]) {
            let _ = pose.set_model_rotation(self.skeleton, self.humanoid.joint(role), rotation);
        }
        for side in Side::BOTH {
            self.leg(figure, side, pose);
            self.arm(figure, side, chest, pose);
            let [loose, _, clenched, ..] = figure[WristL.on(side)];
            self.fist(side, 1.0 - 0.65 * loose * (1.0 - clenched), pose);
        }
    }

    fn position(&self, pose: &Pose, joint: JointId) -> Vec3 {
        pose.model_transform(self.skeleton, joint).translation
    }

    fn leg(&self, figure: &Figure, side: Side, pose: &mut Pose) {
        let [x, lift, z, yaw, pitch, _] = figure[FootL.on(side)];
        let [thigh, _, foot] = self.humanoid.leg(side);
        let toes = self.humanoid.joint(Role::LeftToes.on(side));
        let rest = self.skeleton.rest_model();
        let under_ball = rest.position(toes).with_y(0.0);
        // A foot rolls up onto its ball, or back onto its heel.
        let pivot = if pitch > 0.0 { rest.position(toes) - under_ball } else { HEEL };
        let rotation = turn(yaw, pitch, 0.0);
        let ankle =
            metres(x, lift, z) + turn(yaw, 0.0, 0.0) * pivot + rotation * (rest.position(foot) - under_ball - pivot);
        let hinge = turn(0.7 * yaw + 0.3 * figure[Hips][3], 0.0, 0.0) * Vec3::X;
        let knee = (ankle - self.position(pose, thigh)).cross(hinge);
        let _ = self.legs[side as usize].solve(pose, Target::at(ankle).pole(knee).rotation(rotation));
        let pressed = (1.0 - lift / 14.0).max(0.0);
        let _ = pose.set_rotation(toes, turn(0.0, -pitch.clamp(0.0, 70.0) * pressed, 0.0));
    }

    fn arm(&self, figure: &Figure, side: Side, chest: Quat, pose: &mut Pose) {
        let [yaw, pitch, reach, aim_yaw, aim_pitch, _] = figure[ArmL.on(side)];
        let [upper, lower, hand] = self.humanoid.arm(side);
        let toward = direction(yaw, pitch);
        // The shoulder follows an arm that goes forward or up.
        let local = chest.conjugate() * toward;
        let shrug = turn(-side.sign() * 16.0 * local.z, 0.0, side.sign() * (16.0 * local.y).max(-4.0));
        let _ = pose.set_rotation(self.humanoid.joint(Role::LeftShoulder.on(side)), shrug);

        let [x, y, z, planted, ..] = figure[PlantL.on(side)];
        let wrist = (self.position(pose, upper) + toward * reach / 100.0).lerp(metres(x, y, z), planted);
        let pole = Vec3::from_slice(&figure[ElbowL.on(side)]).normalize();
        let _ = self.arms[side as usize].solve(pose, Target::at(wrist).pole(pole));

        // What the hand holds points as keyed, and rolls to keep the wrist as straight as it can.
        let forearm = (self.position(pose, hand) - self.position(pose, lower)).normalize();
        let aim = direction(aim_yaw, aim_pitch);
        let [loose, upright, ..] = figure[WristL.on(side)];
        let holding =
            |grip: Quat, y: Vec3, z: Vec3| Quat::from_mat3(&Mat3::from_cols(y.cross(z), y, z)) * grip.conjugate();
        let rod = |grip: Quat| holding(grip, aim, (forearm + pole * 0.4).reject_from(aim).normalize());
        let rotation = match side {
            Side::Right => rod(self.sword),
            Side::Left => {
                let inward = (forearm - chest * Vec3::X * 0.4).reject_from(aim).normalize();
                holding(self.shield, inward.cross(aim), aim).slerp(rod(self.bow), upright)
            }
        };
        let _ = pose.set_model_rotation(self.skeleton, hand, rotation);
        // The forearm takes half of the wrist's twist.
        let wrist = pose.rotation(hand).slerp(Quat::IDENTITY, loose);
        let twist = Quat::from_rotation_x(math::atan2(wrist.x * wrist.w.signum(), wrist.w.abs()));
        let _ = pose.set_rotation(lower, pose.rotation(lower) * twist);
        let _ = pose.set_rotation(hand, twist.conjugate() * wrist);
    }

    fn fist(&self, side: Side, grip: f32, pose: &mut Pose) {
        let s = side.sign();
        for finger in Finger::ALL {
            let curls = match finger {
                Finger::Thumb => {
                    [turn(10.0 * s, 50.0, -10.0 * s), turn(15.0 * s, 15.0, -15.0 * s), turn(30.0 * s, 10.0, -20.0 * s)]
                }
                _ => [62.0, 82.0, 60.0].map(|curl| turn(0.0, 0.0, -curl * s)),
            };
            for (role, curl) in finger.roles(side).into_iter().zip(curls) {
                let _ = pose.set_rotation(self.humanoid.joint(role), Quat::IDENTITY.slerp(curl, grip));
            }
        }
    }
}

fn metres(x: f32, y: f32, z: f32) -> Vec3 {
    vec3(x, y, z) / 100.0
}

/// To the left, then leaning forward, then leaning right, in degrees.
fn turn(yaw: f32, pitch: f32, roll: f32) -> Quat {
    Quat::from_euler(EulerRot::YXZ, yaw.to_radians(), pitch.to_radians(), roll.to_radians())
}

/// To the left of straight ahead, and above the level, in degrees.
fn direction(yaw: f32, pitch: f32) -> Vec3 {
    turn(yaw, -pitch, 0.0) * Vec3::Z
}
