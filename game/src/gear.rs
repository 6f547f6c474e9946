//! The sword, the shield and the bow: their sizes, and where a hand holds them.

use sinew_rig::glam::{Affine3A, Quat, Vec3, vec3};
use sinew_rig::{Error, JointId, Pose, Skeleton, Transform};
use std::ops::Range;

/// From the cross-guard to the point, along +Y from the middle of the fist, in metres. The edge faces +Z.
pub const BLADE: Range<f32> = 0.08..0.88;
/// Half the blade's width, in metres.
pub const BLADE_RADIUS: f32 = 0.022;
/// How far the blade leans from the thumb toward the knuckles, in radians.
pub(crate) const HILT_SLANT: f32 = 0.5;
/// The shield is a disc that faces +Z.
pub const SHIELD_RADIUS: f32 = 0.29;
/// Half its thickness, in metres.
pub const SHIELD_DEPTH: f32 = 0.018;

/// Something held in a hand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grip {
    /// The hand.
    pub joint: JointId,
    /// The thing in the hand's space. Its scale undoes the armature's.
    pub offset: Transform,
}

/// How one character holds its gear.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grips {
    /// In the right hand.
    pub sword: Grip,
    /// In the left hand.
    pub shield: Grip,
    /// In the left hand, with its limbs along Y, shooting toward +Z.
    pub bow: Grip,
}

impl Grips {
    /// The mannequin's. A hilt lies slantwise across the palm, and a shield's handle is behind its boss.
    pub(crate) fn mannequin(skeleton: &Skeleton) -> Result<Self, Error> {
        let grip = |socket: &str, turn: Quat, shift: Vec3| {
            let socket = skeleton.socket(socket)?;
            Ok(Grip { joint: socket.joint, offset: socket.offset * Transform::new(turn * shift, turn) })
        };
        Ok(Self {
            sword: grip("grip_r", Quat::from_rotation_x(HILT_SLANT), Vec3::ZERO)?,
            bow: grip("grip_l", Quat::IDENTITY, Vec3::ZERO)?,
            shield: grip("grip_l", Quat::from_rotation_y(0.75), vec3(0.0, 0.0, 0.07))?,
        })
    }
}

impl Grip {
    /// The held thing in model space, at unit scale.
    pub fn model(&self, skeleton: &Skeleton, pose: &Pose) -> Transform {
        self.in_hand(pose.model_affine(skeleton, self.joint))
    }

    /// The same, given the hand's matrix.
    pub fn in_hand(&self, hand: Affine3A) -> Transform {
        Transform::from_affine(hand * self.offset.to_affine()).with_scale(Vec3::ONE)
    }
}

/// Whether the game's clip of this name is made for holding the sword, the shield and the bow throughout.
#[cfg(any(test, feature = "render"))]
pub(crate) fn held_in(clip: &str) -> [bool; 3] {
    match clip {
        "ready_sword" | "ready_fencer" | "parry" => [true, false, false],
        "ready_bow" | "shoot" => [false, false, true],
        "ready_both" | "ready_shouldered" | "guard" | "slash" | "backhand" | "thrust" | "heavy" | "recoil"
        | "stagger" | "dodge" | "get_up_back" | "get_up_front" | "run" | "sprint" => [true, true, false],
        _ => [false; 3],
    }
}
