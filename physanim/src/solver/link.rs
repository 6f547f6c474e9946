//! What a tree is built from: links, joints, colliders and motors.

use std::f32::consts::PI;

use crate::Body;
use crate::error::Error;
use crate::glam::{Quat, Vec3};
use crate::host::Capsule;

/// One rigid link of a [`Tree`](super::Tree), as it starts out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// The link that it hangs from, which comes before it. Only the first has none.
    pub parent: Option<usize>,
    /// Its placement, velocity and mass. Its origin is its joint with the parent.
    pub body: Body,
    /// That joint.
    pub joint: Joint,
}

impl Link {
    /// A link on a ball joint with no limit.
    pub const fn new(parent: Option<usize>, body: Body) -> Self {
        Self { parent, body, joint: Joint::FREE }
    }

    /// Sets [`joint`](Self::joint).
    #[must_use]
    pub const fn with_joint(self, joint: Joint) -> Self {
        Self { joint, ..self }
    }
}

/// How a link may turn on its parent. The angles are zero where the joint's axes in the two frames coincide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    pub(super) kind: Kind,
    pub(super) parent_axes: Quat,
    pub(super) axes: Quat,
    pub(super) range: Vec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Kind {
    #[default]
    Free,
    Hinge,
    Cone,
}

impl Joint {
    /// A ball joint with no limit.
    pub const FREE: Self =
        Self { kind: Kind::Free, parent_axes: Quat::IDENTITY, axes: Quat::IDENTITY, range: Vec3::ZERO };

    /// Turns about the joint's X only, from `min` to `max` radians, within ±π.
    pub const fn hinge(min: f32, max: f32) -> Self {
        Self { kind: Kind::Hinge, range: Vec3::new(min, max, 0.0), ..Self::FREE }
    }

    /// The joint's X swings within an elliptical cone, by up to `swing_y` radians about Y and `swing_z` about Z (0.01 to
    /// 3), and the link twists about it by up to `twist` either way (0 to 3).
    pub const fn cone(swing_y: f32, swing_z: f32, twist: f32) -> Self {
        Self { kind: Kind::Cone, range: Vec3::new(swing_y, swing_z, twist), ..Self::FREE }
    }

    /// Sets the joint's axes in the parent's frame and in the link's. By default they are those frames' own.
    #[must_use]
    pub const fn with_axes(self, in_parent: Quat, in_link: Quat) -> Self {
        Self { parent_axes: in_parent, axes: in_link, ..self }
    }

    pub(super) fn check(&self, link: usize) -> Result<(), Error> {
        let check =
            |what: &str, value: f32, allowed| Error::check(format_args!("{what} of link {link}"), value, allowed);
        for axes in [self.parent_axes, self.axes] {
            check("the length of the joint's axes", axes.length(), 0.99..=1.01)?;
        }
        match self.kind {
            Kind::Free => Ok(()),
            Kind::Hinge => {
                check("the least angle", self.range.x, -PI..=PI)?;
                check("the greatest angle", self.range.y, self.range.x..=PI)
            }
            Kind::Cone => {
                check("the swing about Y", self.range.x, 0.01..=3.0)?;
                check("the swing about Z", self.range.y, 0.01..=3.0)?;
                check("the twist", self.range.z, 0.0..=3.0)
            }
        }
    }
}

/// A capsule on a link, and what it collides with.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Collider {
    /// The link that carries it.
    pub link: usize,
    /// In the link's frame, m.
    pub shape: Capsule,
    /// Its coefficient of friction. A contact has the geometric mean of its two sides', up to twice the lesser.
    /// Default 0.8.
    pub friction: f32,
    /// Which of the host's colliders it meets. Default all.
    pub scenery: Scenery,
    /// The layers that it is in, and those that it meets, as bits. Two colliders of trees meet if each is in a layer
    /// that the other meets. Default all.
    pub layers: u8,
    /// See [`layers`](Self::layers).
    pub meets: u8,
}

impl Collider {
    /// A collider that meets everything.
    pub const fn new(link: usize, shape: Capsule) -> Self {
        Self { link, shape, friction: 0.8, scenery: Scenery::All, layers: u8::MAX, meets: u8::MAX }
    }

    /// Sets [`friction`](Self::friction).
    #[must_use]
    pub const fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets [`scenery`](Self::scenery), [`layers`](Self::layers) and [`meets`](Self::meets).
    #[must_use]
    pub const fn with_filter(self, scenery: Scenery, layers: u8, meets: u8) -> Self {
        Self { scenery, layers, meets, ..self }
    }

    pub(super) fn can_meet(&self, other: &Self) -> bool {
        self.layers & other.meets != 0 && other.layers & self.meets != 0
    }

    pub(super) fn is_valid(&self) -> bool {
        let Capsule { a, b, radius } = self.shape;
        a.length() < 1e3 && b.length() < 1e3 && (1e-5..1e3).contains(&radius) && (0.0..1e6).contains(&self.friction)
    }
}

/// Which of the host's colliders a [`Collider`] meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Scenery {
    /// None of them.
    None,
    /// Only props that are [`kicked`](crate::host::ColliderState::kicked).
    Kicked,
    /// The level and all props.
    All,
}

/// A motor that acts on a body and, equal and opposite, on its parent. Its torque on the body is
///
/// `torque + stiffness · error + damping · (velocity − the relative angular velocity)`,
///
/// cut down to `max_torque`, where `error` is the rotation vector from the body's rotation to `target`. The error and
/// the relative angular velocity are those at the **end** of the step, so that any gain is stable. A hinge feels only
/// the part along its axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct JointMotor {
    /// The body's rotation in its parent's frame.
    pub target: Quat,
    /// The body's angular velocity less its parent's, in world space, rad/s.
    pub velocity: Vec3,
    /// In N·m/rad.
    pub stiffness: f32,
    /// In N·m·s/rad. Never zero.
    pub damping: f32,
    /// The feed-forward torque, in world space, N·m.
    pub torque: Vec3,
    /// The most that the whole torque may be, N·m.
    pub max_torque: f32,
}
