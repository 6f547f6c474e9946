//! One bone of a chain, and the limit on its joint.

use std::f32::consts::{PI, TAU};
use std::fmt;

use glam::{Quat, Vec3};

use crate::error::{self, Error};
use crate::math;

/// How far a joint may turn from its rest rotation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limit(pub(super) Kind);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Free,
    Hinge {
        axis: Vec3,
        min: f32,
        max: f32,
    },
    Cone {
        swing: f32,
        twist: f32,
    },
}

impl Limit {
    /// No limit.
    pub const FREE: Self = Self(Kind::Free);

    /// Turns only about `axis`, given in the joint's own frame, from `min` to `max` radians (within ±π).
    pub fn hinge(axis: Vec3, min: f32, max: f32) -> Result<Self, Error> {
        let min = error::within("hinge min", min, -PI..=PI)?;
        let max = error::within("hinge max", max, min..=PI)?;
        Ok(Self(Kind::Hinge { axis: error::direction("hinge axis", axis)?, min, max }))
    }

    /// The bone leaves its rest direction by at most `swing` and rolls about itself by at most `twist` radians.
    pub fn cone(swing: f32, twist: f32) -> Result<Self, Error> {
        let swing = error::within("cone swing", swing, 0.0..=PI)?;
        Ok(Self(Kind::Cone { swing, twist: error::within("cone twist", twist, 0.0..=PI)? }))
    }

    /// The same limit for the joint walked from child to parent, whose rest rotation is `rest`.
    pub(super) fn reversed(self, rest: Quat) -> Self {
        match self.0 {
            Kind::Hinge { axis, min, max } => Self(Kind::Hinge { axis: -(rest * axis), min, max }),
            _ => self,
        }
    }
}

/// A joint and the bone that it turns, for solving a chain on plain values.
#[derive(Clone, Copy)]
pub struct Link {
    /// The joint's rotation in the frame of the link before it. The solver reads and writes it.
    pub rotation: Quat,
    /// From this joint to the next, in this joint's own frame, in metres. Stretch lengthens it.
    pub bone: Vec3,
    pub(super) rest: Quat,
    pub(super) limit: Limit,
    // The rest is the solver's scratch: each field is written before it is read.
    pub(super) position: Vec3,
    pub(super) frame: Quat,
    pub(super) start: Quat,
    pub(super) best: Quat,
    pub(super) wanted: Vec3,
}

impl Link {
    /// A free joint with the local `rotation`, and its `bone`.
    pub const fn new(rotation: Quat, bone: Vec3) -> Self {
        let (zero, one) = (Vec3::ZERO, Quat::IDENTITY);
        Self {
            rotation,
            bone,
            rest: one,
            limit: Limit::FREE,
            position: zero,
            frame: one,
            start: one,
            best: one,
            wanted: zero,
        }
    }

    /// Limits the joint, measured from its local `rest` rotation.
    #[must_use]
    pub const fn limit(mut self, rest: Quat, limit: Limit) -> Self {
        self.rest = rest;
        self.limit = limit;
        self
    }

    pub(super) fn axis(&self) -> Vec3 {
        self.bone.normalize_or(Vec3::Y)
    }

    /// The joint's turn away from rest, in its own frame.
    pub(super) fn turned(&self) -> Quat {
        self.rest.conjugate() * self.rotation
    }

    /// Takes the legal rotation nearest to `rotation`.
    pub(super) fn set(&mut self, rotation: Quat) {
        self.rotation = rotation;
        self.rotation = match self.limit.0 {
            Kind::Free => rotation,
            Kind::Hinge { axis, min, max } => {
                self.rest * Quat::from_axis_angle(axis, self.hinge_angle(axis, min, max).clamp(min, max))
            }
            Kind::Cone { swing, twist } => self.rest * math::clamp_cone(self.turned(), self.axis(), swing, twist),
        }
        .normalize();
    }

    /// Takes the legal rotation that `shares`, each from -1 to 1, stand for. Zero stands for the one nearest to rest.
    #[cfg(feature = "proptest")]
    pub(crate) fn set_shares(&mut self, shares: Vec3) {
        let cone = |swing: f32, twist: f32| {
            let (axis, (first, second)) = (self.axis(), self.axis().any_orthonormal_pair());
            let tilt = (first * shares.x + second * shares.y).normalize_or_zero() * shares.x.abs().max(shares.y.abs());
            Quat::from_scaled_axis(tilt * swing) * Quat::from_axis_angle(axis, shares.z * twist)
        };
        let turn = match self.limit.0 {
            Kind::Free => cone(PI, PI),
            Kind::Cone { swing, twist } => cone(swing, twist),
            Kind::Hinge { axis, min, max } => {
                // A range that lies to one side of rest is covered by both signs.
                let (home, upward) = (0_f32.clamp(min, max), min >= 0.0 || (max > 0.0 && shares.x > 0.0));
                Quat::from_axis_angle(axis, home + (if upward { max } else { min } - home) * shares.x.abs())
            }
        };
        self.rotation = (self.rest * turn).normalize();
    }

    /// The angle about the hinge, within a half turn of the middle of its range.
    pub(super) fn hinge_angle(&self, axis: Vec3, min: f32, max: f32) -> f32 {
        let turned = self.turned();
        let middle = 0.5 * (min + max);
        middle + (2.0 * math::atan2(turned.xyz().dot(axis), turned.w) - middle + PI).rem_euclid(TAU) - PI
    }

    /// Turns the joint by `turn`, given in the chain's space, as far as its limit allows.
    pub(super) fn turn(&mut self, turn: Quat) {
        self.set(self.rotation * self.frame.conjugate() * turn * self.frame);
    }

    /// Turns the joint so that `from` points along `to`, both in the chain's space, as far as its limit allows.
    pub(super) fn point(&mut self, from: Vec3, to: Vec3) {
        self.turn(match self.limit.0 {
            Kind::Hinge { axis, .. } => {
                let axis = self.frame * axis;
                Quat::from_axis_angle(axis, math::angle_about(axis, from, to))
            }
            _ => math::arc(from, to),
        });
    }
}

impl PartialEq for Link {
    fn eq(&self, other: &Self) -> bool {
        (self.rotation, self.bone, self.rest, self.limit) == (other.rotation, other.bone, other.rest, other.limit)
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rotation, bone, rest, limit, .. } = self;
        f.debug_struct("Link")
            .field("rotation", rotation)
            .field("bone", bone)
            .field("rest", rest)
            .field("limit", limit)
            .finish()
    }
}

/// Places every link from the chain's origin and gives the tip.
pub(super) fn place(links: &mut [Link]) -> Vec3 {
    let (mut position, mut frame) = (Vec3::ZERO, Quat::IDENTITY);
    for link in links {
        frame *= link.rotation;
        (link.position, link.frame) = (position, frame);
        position += frame * link.bone;
    }
    position
}
