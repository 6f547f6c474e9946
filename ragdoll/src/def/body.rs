//! The editable description of one body.

use std::f32::consts::PI;

use sinew_physanim::Placement;
use sinew_rig::{Capsule, Side};

use crate::error::Error;
use crate::glam::{Quat, Vec3};

/// What a body is, for damage and for reflexes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(any(feature = "serde", feature = "ron"), derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum BodyPart {
    /// The hips: a humanoid's first body.
    Pelvis,
    /// Between pelvis and chest. A rig with a short spine has none.
    Abdomen,
    /// What the arms and the head hang from. A rig with no spine has none.
    Chest,
    /// The head.
    Head,
    /// Shoulder to elbow.
    UpperArm(Side),
    /// Elbow to wrist.
    Forearm(Side),
    /// The hand with its fingers.
    Hand(Side),
    /// Hip to knee.
    Thigh(Side),
    /// Knee to ankle.
    Shin(Side),
    /// The foot with its toes.
    Foot(Side),
    /// Anything else. The only part that may occur more than once.
    #[default]
    Other,
}

/// Whether a capsule can be the shape of a body or an item.
pub(crate) fn is_valid_shape(capsule: Capsule) -> bool {
    capsule.a.length() < 1e3 && capsule.b.length() < 1e3 && (1e-4..1e3).contains(&capsule.radius)
}

/// How far a joint can turn, in radians, about the axes of its [`Limit`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(any(feature = "serde", feature = "ron"), derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(any(feature = "serde", feature = "ron"), serde(deny_unknown_fields))]
#[non_exhaustive]
pub enum Range {
    /// A ball joint with no limit.
    #[default]
    Free,
    /// Turns about X only.
    Hinge {
        /// The least angle, from -π.
        min: f32,
        /// The greatest angle, up to π.
        max: f32,
    },
    /// X swings within an elliptical cone, and the body twists about it.
    Cone {
        /// The largest swing about Y, either way: 0.01 to 3.
        swing_y: f32,
        /// The largest swing about Z, either way: 0.01 to 3.
        swing_z: f32,
        /// The largest twist, either way: 0 to 3.
        twist: f32,
    },
}

/// The joint between a body and its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(any(feature = "serde", feature = "ron"), derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(any(feature = "serde", feature = "ron"), serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Limit {
    /// How far it turns.
    pub range: Range,
    /// The joint's X, Y and Z in the body's frame. X is a hinge's axis, or the direction of the bone for a cone.
    pub axes: Quat,
    /// The turn, in those axes, from the rest pose to where the angles of `range` are zero.
    pub center: Quat,
}

impl Limit {
    /// A ball joint with no limit.
    pub const FREE: Self = Self { range: Range::Free, axes: Quat::IDENTITY, center: Quat::IDENTITY };

    /// A hinge about `axis` (in the body's frame), from `min` to `max` radians away from the rest pose.
    pub fn hinge(axis: Vec3, min: f32, max: f32) -> Self {
        Self { range: Range::Hinge { min, max }, axes: x_onto(axis), ..Self::FREE }
    }

    /// A round cone of `swing` radians about where the `bone` (a direction in the body's frame) points at rest.
    pub fn cone(bone: Vec3, swing: f32, twist: f32) -> Self {
        Self { range: Range::Cone { swing_y: swing, swing_z: swing, twist }, axes: x_onto(bone), ..Self::FREE }
    }

    fn problem(&self) -> Option<&'static str> {
        match self.range {
            _ if ![self.axes, self.center].iter().all(|q| Placement::new(Vec3::ZERO, *q).is_valid()) => {
                Some("has limit axes that are zero, not finite or not a unit quaternion")
            }
            Range::Hinge { min, max } if !(-PI <= min && min <= max && max <= PI) => {
                Some("has a hinge whose range is reversed or beyond ±π")
            }
            Range::Cone { swing_y, swing_z, .. } if ![swing_y, swing_z].iter().all(|s| (0.01..=3.0).contains(s)) => {
                Some("has a swing limit outside 0.01 to 3 radians")
            }
            Range::Cone { twist, .. } if !(0.0..=3.0).contains(&twist) => {
                Some("has a twist limit outside 0 to 3 radians")
            }
            _ => None,
        }
    }
}

/// Not a rotation if `axis` has no direction, so that the definition is refused.
fn x_onto(axis: Vec3) -> Quat {
    axis.try_normalize().map_or(Quat::NAN, |axis| Quat::from_rotation_arc(Vec3::X, axis))
}

/// One body of a [`RagdollDef`](crate::RagdollDef).
///
/// Its frame is its joint's position and axes, **in metres** whatever scale the skeleton has there.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(any(feature = "serde", feature = "ron"), derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(any(feature = "serde", feature = "ron"), serde(deny_unknown_fields))]
#[non_exhaustive]
pub struct BodyDef {
    /// The name of its joint. Where names repeat, `name#2` is the second joint of that name.
    pub joint: String,
    /// The joint of the body that it is tied to; `None` for the nearest body above it in the skeleton.
    #[cfg_attr(any(feature = "serde", feature = "ron"), serde(default))]
    pub parent: Option<String>,
    /// What it is.
    #[cfg_attr(any(feature = "serde", feature = "ron"), serde(default))]
    pub part: BodyPart,
    /// In kg.
    pub mass: f32,
    /// Its collider and its hurt shape, in its frame.
    pub shape: Capsule,
    /// Its joint with the parent. The first body has none, so its limit must be free.
    #[cfg_attr(any(feature = "serde", feature = "ron"), serde(default))]
    pub limit: Limit,
}

impl BodyDef {
    /// A body on a free ball joint, tied to the nearest body above it.
    pub fn new(joint: impl Into<String>, shape: Capsule, mass: f32) -> Self {
        Self { joint: joint.into(), parent: None, part: BodyPart::Other, mass, shape, limit: Limit::FREE }
    }

    /// Sets [`limit`](Self::limit).
    #[must_use]
    pub fn with_limit(self, limit: Limit) -> Self {
        Self { limit, ..self }
    }

    /// Sets [`part`](Self::part).
    #[must_use]
    pub fn with_part(self, part: BodyPart) -> Self {
        Self { part, ..self }
    }

    /// Sets [`parent`](Self::parent).
    #[must_use]
    pub fn with_parent(self, joint: impl Into<String>) -> Self {
        Self { parent: Some(joint.into()), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if !(1e-4..=1e6).contains(&self.mass) {
            return Err(Error::body(&self.joint, format!("has a mass of {} kg, outside 0.0001 to 1000000", self.mass)));
        }
        if !is_valid_shape(self.shape) {
            return Err(Error::body(
                &self.joint,
                "has a shape that is not finite, under 0.1 mm thick or over 1 km long",
            ));
        }
        self.limit.problem().map_or(Ok(()), |problem| Err(Error::body(&self.joint, problem)))
    }
}
