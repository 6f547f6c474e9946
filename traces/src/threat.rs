//! Where a blow is going to arrive, so that a guard can be there first.

use std::iter::once;

use glam::Vec3;

use crate::narrow::{Mover, first_touch};
use crate::path::{Fit, follow};
use crate::placement::Checked;
use crate::shape::Rod;
use crate::status::check_span;
use crate::{Motion, Nearest, Placement, Projectile, Shape, Status, Threat, Touch, Weapon};

fn threat(time: f32, point: Vec3, normal: Vec3, velocity: Vec3) -> Threat {
    let mut threat = Threat::new(point, velocity);
    (threat.time, threat.normal) = (time, normal);
    threat
}

/// The space that a defender guards, such as a sphere of arm's length about the chest. It is taken to be still.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GuardVolume {
    shape: Shape,
    placement: Placement,
}

impl GuardVolume {
    /// A volume of any shape.
    pub const fn new(shape: Shape, placement: Placement) -> Self {
        Self { shape, placement }
    }

    /// A sphere in world space, in metres.
    pub const fn sphere(center: Vec3, radius: f32) -> Self {
        Self::new(Shape::sphere(Vec3::ZERO, radius), Placement::at(center))
    }

    /// Looks ahead along `path`, a function from seconds from now to the weapon's placement, over the seconds in
    /// `ahead`. Start those where the attack's window opens, so that a wind-up is no threat.
    ///
    /// The path is sampled at 60 Hz or more and followed to a few millimetres.
    ///
    /// # Errors
    /// Names the bad input.
    pub fn predict_swing(
        &self,
        weapon: &Weapon,
        mut path: impl FnMut(f32) -> Placement,
        ahead: std::ops::Range<f32>,
    ) -> Result<Option<Threat>, Status> {
        self.look_ahead(weapon.rods(), weapon.reach(), &mut path, (ahead.start, ahead.end))
    }

    /// Looks up to `seconds` ahead along a projectile's parabola.
    ///
    /// # Errors
    /// Names the bad input.
    pub fn predict_projectile(&self, projectile: &Projectile, seconds: f32) -> Result<Option<Threat>, Status> {
        let mut path = |t| Placement::at(projectile.position_after(t));
        let threat = self.look_ahead(once(projectile.rod()?), 0.0, &mut path, (0.0, seconds))?;
        Ok(threat.filter(|_| projectile.is_flying()))
    }

    /// For a weapon whose path is unknown: takes its nearest point to come straight at the volume at `speed` m/s.
    ///
    /// Its present velocity would be a worse guide, since a swing curves and its tangent passes the defender by.
    /// Call this in every step: the answer closes in on the real contact as the blow comes.
    ///
    /// # Errors
    /// Names the bad input. `speed` must be from 0.001 to a million.
    pub fn cast_from(&self, weapon: &Weapon, placement: Placement, speed: f32) -> Result<Threat, Status> {
        let placement = placement.checked()?;
        self.shape.checked()?;
        if !(1e-3..=1e6).contains(&speed) {
            return Err(Status::BadSetting);
        }
        let nearest = weapon.rods().filter_map(|rod| {
            let ends = [rod.a, rod.b].map(|end| placement.transform_point(end.into()));
            Some((Nearest::of_shape(&self.shape, self.placement, ends, rod.radius, 0)?, ends))
        });
        let (near, [a, b]) = nearest.min_by(|x, y| x.0.gap.total_cmp(&y.0.gap)).ok_or(Status::BadNumber)?;
        let time = near.gap.max(0.0) / speed;
        Ok(threat(time, near.point, near.normal, -near.normal * speed).blade((b - a).normalize_or_zero()))
    }

    fn look_ahead(
        &self,
        rods: impl Iterator<Item = Rod> + Clone,
        reach: f32,
        path: &mut dyn FnMut(f32) -> Placement,
        (start, end): (f32, f32),
    ) -> Result<Option<Threat>, Status> {
        let solid = self.shape.checked()?;
        let held = Mover::new(solid, Motion::still(self.placement.checked()?), (check_span(start)?, check_span(end)?));
        let bounds = held.bounds();
        let mut first: Option<Threat> = None;
        if start > end {
            return Ok(None);
        }
        follow(path, (start, end), reach, Fit::PREDICT, &mut |piece| {
            let near = rods.clone().filter(|rod| rod.bounds(&piece.motion).overlaps(&bounds));
            first = near.fold(None, |first: Option<Threat>, rod| {
                let span = (piece.start, first.map_or(piece.end, |first| first.time));
                let arriving = |Touch { time, point, normal, velocity, .. }| {
                    let blade = (piece.at(time).rotation * (rod.b - rod.a)).normalize_or_zero().into();
                    threat(time, point, normal, velocity).blade(blade)
                };
                first_touch(Mover::new(rod.into(), piece.motion, (piece.start, piece.end)), held, span)
                    .map(arriving)
                    .or(first)
            });
            first.is_none()
        })?;
        Ok(first)
    }
}
