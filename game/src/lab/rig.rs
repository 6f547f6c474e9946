//! The character with the starter clips on its skeleton, for the stations that use the lower crates directly.

use crate::Error;
use crate::sim::Character;
use crate::view::ItemLook;
use sinew_fighter::{Item, Kind, starter};
use sinew_retarget::{Retargeter, Settings};
use sinew_rig::glam::{Affine3A, Vec3};
use sinew_rig::{Humanoid, JointId, Model, Pose, Side, Skeleton, Transform};

/// The clips that those stations play.
const CLIPS: &str = "idle idle_easy ready_sword guard parry stroll walk walk_back walk_left walk_right run sprint \
    slash backhand thrust heavy stagger";

/// Something held in a hand.
#[derive(Clone, Copy, Debug)]
pub struct Grip {
    pub joint: JointId,
    /// The thing in that joint's space. Its scale undoes the armature's.
    pub offset: Transform,
}

impl Grip {
    fn new(kind: &Kind, side: Side, in_fist: Transform) -> Self {
        let (joint, fist) = kind.fist(side);
        Self { joint, offset: fist * in_fist }
    }

    /// The held thing in model space, at unit scale.
    pub fn model(&self, skeleton: &Skeleton, pose: &Pose) -> Transform {
        self.in_hand(pose.model_affine(skeleton, self.joint))
    }

    /// The same, given the joint's matrix.
    pub fn in_hand(&self, hand: Affine3A) -> Transform {
        Transform::from_affine(hand * self.offset.to_affine()).with_scale(Vec3::ONE)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Grips {
    pub sword: Grip,
    pub shield: Grip,
    pub left_fist: Grip,
}

/// A humanoid of a man's height that faces +Z and stands on y = 0.
#[derive(Debug)]
pub struct Rig {
    pub model: Model,
    pub humanoid: Humanoid,
    pub grips: Grips,
    pub sword: ItemLook,
    pub shield: ItemLook,
    /// The length of its legs over the mannequin's, by which its steps are shorter.
    pub stride: f32,
}

impl Rig {
    pub fn new(character: &Character) -> Result<Self, Error> {
        let (kind, sword, shield) = (character.kind("dummy")?, Item::sword(), Item::shield());
        let retargeter = Retargeter::with_settings(starter::model(), kind.model(), &Settings::new().with_ik(true))?;
        let played =
            starter::model().clips.iter().filter(|clip| CLIPS.split_whitespace().any(|name| name == clip.name()));
        let mut model: Model = kind.model().clone();
        model.clips = played.map(|clip| retargeter.bake(clip)).collect::<Result<_, _>>()?;
        Ok(Self {
            model,
            humanoid: kind.humanoid().clone(),
            grips: Grips {
                sword: Grip::new(&kind, Side::Right, sword.grip),
                shield: Grip::new(&kind, Side::Left, shield.grip),
                left_fist: Grip::new(&kind, Side::Left, Transform::IDENTITY),
            },
            sword: ItemLook::new(&sword, 1.0),
            shield: ItemLook::new(&shield, 1.0),
            stride: retargeter.scale(),
        })
    }
}
