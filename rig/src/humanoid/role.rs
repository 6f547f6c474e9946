//! The parts of a human body, named as in VRM 1.0.

use std::fmt;

/// A character's own left or right. Facing +Z, its left is +X.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Side {
    /// Toward +X.
    Left,
    /// Toward -X.
    Right,
}

impl Side {
    /// Left, then right.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The other side.
    pub const fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }

    /// The sign of X on this side: 1 for left, -1 for right.
    pub const fn sign(self) -> f32 {
        match self {
            Self::Left => 1.0,
            Self::Right => -1.0,
        }
    }
}

/// One digit of a hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Finger {
    Thumb,
    Index,
    Middle,
    Ring,
    Little,
}

impl Finger {
    /// From the thumb to the little finger.
    pub const ALL: [Self; 5] = [Self::Thumb, Self::Index, Self::Middle, Self::Ring, Self::Little];

    /// The roles of its three joints, from the palm outward.
    pub const fn roles(self, side: Side) -> [Role; 3] {
        let first = Role::LeftThumbMetacarpal as usize + self as usize * 6 + side as usize;
        [Role::ALL[first], Role::ALL[first + 2], Role::ALL[first + 4]]
    }
}

macro_rules! roles {
    ($($centre:ident $name:literal),*; $($left:ident $left_name:literal $right:ident $right_name:literal),*) => {
        /// What a joint is in a human body. The joint sits at the inner end of the part: `LeftLowerArm` is at the elbow.
        /// `LeftShoulder` is the clavicle.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "camelCase"))]
        #[non_exhaustive]
        pub enum Role {
            $(#[doc = concat!("VRM's `", $name, "`.")] $centre,)*
            $(
                #[doc = concat!("VRM's `", $left_name, "`.")] $left,
                #[doc = concat!("VRM's `", $right_name, "`.")] $right,
            )*
        }

        impl Role {
            /// Every role, each after those that it hangs from.
            pub const ALL: &'static [Self] = &[$(Self::$centre,)* $(Self::$left, Self::$right,)*];

            /// The name in VRM 1.0, such as `leftUpperArm`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$centre => $name,)*
                    $(Self::$left => $left_name, Self::$right => $right_name,)*
                }
            }

            /// The side that it is on; `None` along the middle.
            pub const fn side(self) -> Option<Side> {
                match self {
                    $(Self::$centre)|* => None,
                    $(Self::$left)|* => Some(Side::Left),
                    $(Self::$right)|* => Some(Side::Right),
                }
            }

            /// The same part on `side`. A role along the middle stays as it is.
            #[inline(always)]
            pub const fn on(self, side: Side) -> Self {
                match (self, side) {
                    $((Self::$left, Side::Right) => Self::$right, (Self::$right, Side::Left) => Self::$left,)*
                    _ => self,
                }
            }
        }
    };
}

roles! {
    Hips "hips",
    Spine "spine",
    Chest "chest",
    UpperChest "upperChest",
    Neck "neck",
    Head "head",
    Jaw "jaw";
    LeftEye "leftEye" RightEye "rightEye",
    LeftShoulder "leftShoulder" RightShoulder "rightShoulder",
    LeftUpperArm "leftUpperArm" RightUpperArm "rightUpperArm",
    LeftLowerArm "leftLowerArm" RightLowerArm "rightLowerArm",
    LeftHand "leftHand" RightHand "rightHand",
    LeftUpperLeg "leftUpperLeg" RightUpperLeg "rightUpperLeg",
    LeftLowerLeg "leftLowerLeg" RightLowerLeg "rightLowerLeg",
    LeftFoot "leftFoot" RightFoot "rightFoot",
    LeftToes "leftToes" RightToes "rightToes",
    LeftThumbMetacarpal "leftThumbMetacarpal" RightThumbMetacarpal "rightThumbMetacarpal",
    LeftThumbProximal "leftThumbProximal" RightThumbProximal "rightThumbProximal",
    LeftThumbDistal "leftThumbDistal" RightThumbDistal "rightThumbDistal",
    LeftIndexProximal "leftIndexProximal" RightIndexProximal "rightIndexProximal",
    LeftIndexIntermediate "leftIndexIntermediate" RightIndexIntermediate "rightIndexIntermediate",
    LeftIndexDistal "leftIndexDistal" RightIndexDistal "rightIndexDistal",
    LeftMiddleProximal "leftMiddleProximal" RightMiddleProximal "rightMiddleProximal",
    LeftMiddleIntermediate "leftMiddleIntermediate" RightMiddleIntermediate "rightMiddleIntermediate",
    LeftMiddleDistal "leftMiddleDistal" RightMiddleDistal "rightMiddleDistal",
    LeftRingProximal "leftRingProximal" RightRingProximal "rightRingProximal",
    LeftRingIntermediate "leftRingIntermediate" RightRingIntermediate "rightRingIntermediate",
    LeftRingDistal "leftRingDistal" RightRingDistal "rightRingDistal",
    LeftLittleProximal "leftLittleProximal" RightLittleProximal "rightLittleProximal",
    LeftLittleIntermediate "leftLittleIntermediate" RightLittleIntermediate "rightLittleIntermediate",
    LeftLittleDistal "leftLittleDistal" RightLittleDistal "rightLittleDistal"
}

impl Role {
    /// The role with this VRM 1.0 name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|role| role.name() == name)
    }

    /// The same part on the other side.
    pub const fn mirrored(self) -> Self {
        match self.side() {
            Some(side) => self.on(side.opposite()),
            None => self,
        }
    }

    /// Whether every humanoid has it: hips, spine, head, and three joints in each limb.
    pub const fn is_required(self) -> bool {
        use Role::*;
        matches!(
            self.on(Side::Left),
            Hips | Spine | Head | LeftUpperArm | LeftLowerArm | LeftHand | LeftUpperLeg | LeftLowerLeg | LeftFoot
        )
    }

    /// The role that it hangs from in a body that has them all; `None` for the hips.
    pub const fn parent(self) -> Option<Self> {
        use Role::*;
        let left = self.on(Side::Left);
        let parent = match left {
            Hips => return None,
            Spine | LeftUpperLeg => Hips,
            Chest => Spine,
            UpperChest => Chest,
            Neck | LeftShoulder => UpperChest,
            Head => Neck,
            Jaw | LeftEye => Head,
            LeftThumbMetacarpal | LeftIndexProximal | LeftMiddleProximal | LeftRingProximal | LeftLittleProximal => {
                LeftHand
            }
            // The rest continue a limb or finger, whose roles are listed in order, left and right by turns.
            _ => Self::ALL[left as usize - 2],
        };
        Some(match self.side() {
            Some(side) => parent.on(side),
            None => parent,
        })
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
