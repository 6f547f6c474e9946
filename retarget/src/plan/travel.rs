//! Carries positions from the source's space to the target's, and places the root.

use crate::figure::Figure;
use crate::math::{position, twist};
use glam::{Quat, Vec3};
use sinew_rig::Pose;

/// Where the target's root is in model space, and how it has turned about +Y.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub position: Vec3,
    pub yaw: Quat,
}

#[derive(Clone, Debug)]
pub struct Travel {
    /// From the way that the source faces to the way that the target does.
    pub facing: Quat,
    /// The target's legs over the source's.
    pub scale: f32,
    /// From the target's pelvis to its hips joint, in the reference pose.
    pub hips_offset: Vec3,
    /// Between the ankles of each figure. Heights scale from there, so thick soles do not lift the feet.
    ankles: [Vec3; 2],
    /// The target's root in the reference pose.
    home: Vec3,
    in_place: bool,
}

impl Travel {
    pub fn new(source: &Figure, target: &Figure, in_place: bool) -> Self {
        Self {
            facing: target.facing * source.facing.conjugate(),
            scale: target.leg / source.leg,
            hips_offset: target.at(target.hips) - target.pelvis(&target.reference),
            ankles: [source, target].map(|figure| figure.origin + Vec3::Y * figure.ankle),
            home: target.root.map_or(target.origin, |root| target.at(root)),
            in_place,
        }
    }

    #[inline]
    pub fn vector(&self, in_source: Vec3) -> Vec3 {
        self.facing * in_source * self.scale
    }

    #[inline]
    pub fn point(&self, in_source: Vec3) -> Vec3 {
        self.ankles[1] + self.vector(in_source - self.ankles[0])
    }

    #[inline]
    pub fn turn(&self, in_source: Quat) -> Quat {
        self.facing * in_source * self.facing.conjugate()
    }

    /// The root that one pose implies: the source's own, or else the ground below the pelvis.
    pub fn place(&self, source: &Figure, pose: &Pose) -> Place {
        let yaw = twist(source.turn(pose, source.root.unwrap_or(source.pelvis_joint)), Vec3::Y);
        let travel = match source.root {
            Some(root) => self.vector(position(&source.skeleton, pose, root) - source.at(root)),
            None => (self.point(source.pelvis(pose)) - self.ankles[1]).with_y(0.0),
        };
        Place { position: self.home + travel, yaw }
    }

    /// What is added to every position so that the figure stays in place, if it should.
    #[inline]
    pub fn shift(&self, place: Place) -> Vec3 {
        if self.in_place { (self.home - place.position).with_y(0.0) } else { Vec3::ZERO }
    }
}
