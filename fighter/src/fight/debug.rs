//! Lines that show what the fight is working with, for any renderer.

use super::Fight;
use crate::math::placement;
use crate::{Fighter, Limb};
use sinew_ragdoll::{HurtShape, Range};
use sinew_rig::glam::{Quat, Vec2, Vec3, vec3};
use sinew_rig::{Capsule, Placement, Side};
use sinew_traces::Shape;
use std::f32::consts::TAU;

/// A man's limits are drawn this many metres long, with this many segments, and his points as crosses this wide.
const LIMIT_LENGTH: f32 = 0.12;
const LIMIT_SEGMENTS: u8 = 16;
const CROSS: f32 = 0.1;
/// A sweep is drawn by the paths of this many points along its weapon.
const SWEEP_POINTS: u8 = 5;

/// What a debug line shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Line {
    /// A bone of the drawn pose.
    Skeleton,
    /// A body, where physics has it.
    Body,
    /// The range of a joint.
    Limit,
    /// What can be struck: a body as it is drawn, a shield or a weapon.
    HurtShape,
    /// What a strike swept in the last tick.
    Sweep,
    /// Where a foot, the gaze, the guard or a strike is aimed.
    IkTarget,
    /// The centre of mass, and the way down to the root.
    CenterOfMass,
}

impl Fight {
    /// Calls `line` with both ends, in world space, of every debug line of every fighter.
    pub fn debug_lines(&self, mut line: impl FnMut(Vec3, Vec3, Line)) {
        self.fighters().for_each(|fighter| fighter.debug_lines(&mut line));
    }
}

fn capsule(Capsule { a, b, radius }: Capsule, kind: Line, line: &mut impl FnMut(Vec3, Vec3, Line)) {
    Shape::capsule(a, b, radius).debug_lines(Placement::IDENTITY, |from, to| line(from, to, kind));
}

impl Fighter {
    /// As [`Fight::debug_lines`], for this fighter alone.
    pub fn debug_lines(&self, mut line: impl FnMut(Vec3, Vec3, Line)) {
        self.skeleton_lines(&mut line);
        self.weapon_lines(&mut line);
        let (def, size) = (&self.body().ragdoll, self.body().size);
        let mut weighted: Vec3 = Vec3::ZERO;
        for ((shape, simulated), body) in self.hurt_shapes().zip(self.ragdoll.bodies()).zip(def.bodies()) {
            capsule(shape.world(), Line::HurtShape, &mut line);
            if !self.ragdoll.is_dormant() {
                capsule(shape.local.placed(simulated.placement), Line::Body, &mut line);
            }
            weighted += shape.world().center() * body.mass;
        }
        self.limit_lines(&mut line);
        let centre: Vec3 = weighted / def.mass();
        line(centre, centre.with_y(self.position().y), Line::CenterOfMass);
        for (point, kind) in
            self.ik_targets().map(|point| (point, Line::IkTarget)).chain([(centre, Line::CenterOfMass)])
        {
            Vec3::AXES
                .into_iter()
                .map(|axis| axis * 0.5 * CROSS * size)
                .for_each(|arm| line(point - arm, point + arm, kind));
        }
    }

    /// Every bone below the hips.
    fn skeleton_lines(&self, line: &mut impl FnMut(Vec3, Vec3, Line)) {
        let (skeleton, hips) = (self.body().skeleton(), self.body().humanoid.joint(sinew_rig::Role::Hips));
        let at = |joint| self.root().transform_point(self.model_pose().position(joint));
        for joint in skeleton.joints() {
            skeleton
                .parent(joint)
                .filter(|&parent| skeleton.is_within(parent, hips))
                .inspect(|&parent| line(at(parent), at(joint), Line::Skeleton));
        }
    }

    fn weapon_lines(&self, line: &mut impl FnMut(Vec3, Vec3, Line)) {
        let hands = &self.arms().hands;
        for limb in Side::BOTH.map(Limb::hand).into_iter().filter(|_| self.holding().items) {
            let (place, draw) = (placement(self.striker_transform(limb)), |from, to| line(from, to, Line::HurtShape));
            match hands.shield(limb.side()) {
                Some(shield) => shield.debug_lines(place, draw),
                None if hands.striker(limb).is_weapon => hands.striker(limb).weapon.debug_lines(place, draw),
                None => {}
            }
        }
        for (limb, [start, end]) in self.sweeps() {
            let striker = hands.striker(limb);
            striker.weapon.debug_lines(placement(end), |from, to| line(from, to, Line::Sweep));
            for step in 1..=SWEEP_POINTS {
                let point: Vec3 = striker.span[0].lerp(striker.span[1], f32::from(step) / f32::from(SWEEP_POINTS));
                line(start.transform_point(point), end.transform_point(point), Line::Sweep);
            }
        }
    }

    /// Each hinge's arc and each cone's rim.
    fn limit_lines(&self, line: &mut impl FnMut(Vec3, Vec3, Line)) {
        let (def, rest) = (&self.body().ragdoll, &self.body().shapes);
        let shapes: smallvec::SmallVec<[HurtShape; 16]> = self.hurt_shapes().collect();
        for (index, (shape, body)) in shapes.iter().zip(def.bodies()).enumerate() {
            let Some(parent) = def.map().parents()[index] else { continue };
            let axes: Quat = shapes[parent].placement.rotation
                * rest[parent].placement.rotation.conjugate()
                * rest[index].placement.rotation
                * body.limit.axes
                * body.limit.center;
            let bone: Vec3 = body.limit.axes.conjugate() * body.shape.center().normalize_or(Vec3::X);
            let rim = |step: u8| {
                let fraction: f32 = f32::from(step) / f32::from(LIMIT_SEGMENTS);
                let direction: Vec3 = match body.limit.range {
                    Range::Hinge { min, max } => Quat::from_rotation_x(min + (max - min) * fraction) * bone,
                    Range::Cone { swing_y, swing_z, .. } => {
                        let swing: Vec2 = Vec2::from_angle(TAU * fraction) * Vec2::new(swing_y, swing_z);
                        Quat::from_scaled_axis(vec3(0.0, swing.x, swing.y)) * Vec3::X
                    }
                    _ => Vec3::ZERO,
                };
                shape.placement.position + axes * direction * LIMIT_LENGTH * self.body().size
            };
            (0..LIMIT_SEGMENTS).for_each(|step| line(rim(step), rim(step + 1), Line::Limit));
            (0..=LIMIT_SEGMENTS).step_by(4).for_each(|step| line(shape.placement.position, rim(step), Line::Limit));
        }
    }
}
