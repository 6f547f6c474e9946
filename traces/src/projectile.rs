//! Arrows and other things in free flight.

use std::iter::once;

use glam::Vec3;

use crate::path::{Fit, Path, follow};
use crate::placement::in_range;
use crate::search::{Filter, Memory, Search};
use crate::shape::Rod;
use crate::status::check_span;
use crate::{Hit, Hits, Level, Placement, Scene, Shape, Status};

/// A sphere on a parabola, which stops at the first thing that it touches. This is state: clone it to roll back.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Projectile {
    position: Vec3,
    velocity: Vec3,
    gravity: Vec3,
    radius: f32,
    filter: Filter,
    flying: bool,
}

impl Projectile {
    /// Launches one that ignores the shapes of `owner`. World space, in metres and m/s.
    pub fn new(owner: u32, position: Vec3, velocity: Vec3, radius: f32) -> Self {
        let gravity = Vec3::new(0.0, -9.81, 0.0);
        Self { position, velocity, gravity, radius, filter: Filter::ignoring(owner), flying: true }
    }

    /// Sets its acceleration in m/s². The default is 9.81 toward −Y.
    pub fn with_gravity(mut self, gravity: Vec3) -> Self {
        self.gravity = gravity;
        self
    }

    /// Hits only shapes on one of these layers. The level is on all of them.
    pub fn with_layers(mut self, layers: u32) -> Self {
        self.filter.layers = layers;
        self
    }

    /// Ignores the shapes of this owner too. With [`resume`](Self::resume), it passes through a target.
    pub fn ignore(&mut self, owner: u32) {
        self.filter.ignored.push(owner);
    }

    /// Sends it on after `hit`, at `velocity` in m/s, from a millimetre clear of the surface.
    pub fn resume(&mut self, velocity: Vec3, hit: &Hit) {
        self.position += hit.normal * (hit.depth + 1e-3);
        (self.velocity, self.flying) = (velocity, true);
    }

    /// Its centre in world space, in metres.
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// Its velocity in m/s. Once it has stopped, the velocity with which it arrived.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// False once it has hit something.
    pub fn is_flying(&self) -> bool {
        self.flying
    }

    /// Where it will be in `seconds` if nothing is in the way.
    pub fn position_after(&self, seconds: f32) -> Vec3 {
        let seconds = if self.flying { seconds } else { 0.0 };
        self.position + (self.velocity + self.gravity * (0.5 * seconds)) * seconds
    }

    /// Flies for the scene's step, and replaces the contents of `hits` with the first hit, if there is one.
    /// On bad input it stays where it is.
    pub fn step(&mut self, scene: &Scene, level: &(impl Level + ?Sized), hits: &mut Hits) -> Status {
        hits.clear();
        if !self.flying {
            return Status::Ok;
        }
        self.fly(scene, level, hits).unwrap_or_else(|status| status)
    }

    fn fly(&mut self, scene: &Scene, level: &(impl Level + ?Sized), hits: &mut Hits) -> Result<Status, Status> {
        let (span, rod) = ((0.0, check_span(scene.dt())?), self.rod()?);
        let jumps = follow(&mut |t| Placement::at(self.position_after(t)), span, 0.0, Fit::TRACE, &mut |piece| {
            hits.pieces.push(piece);
            true
        })?;
        let path = Path::new(&hits.pieces, 0.0, jumps);
        let mut search = Search { rods: once(rod), path, span, status: Status::Ok };
        search.gather(scene, level, (&self.filter, &Memory::default()), &mut hits.work, &mut hits.pending);
        let first = hits.pending.iter().map(|(hit, _)| *hit).min_by(Hit::order);
        let flown = first.map_or(span.1, |hit| hit.time);
        self.position = self.position_after(flown);
        self.velocity += self.gravity * flown;
        self.flying = first.is_none();
        hits.found.extend(first);
        search.place(&mut hits.found);
        Ok(search.status)
    }

    pub(crate) fn rod(&self) -> Result<Rod, Status> {
        Shape::sphere(Vec3::ZERO, self.radius).checked()?;
        if in_range(self.velocity) && in_range(self.gravity) {
            Ok(Rod::ball(self.radius))
        } else {
            Err(Status::BadNumber)
        }
    }
}
