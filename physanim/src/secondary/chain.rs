//! A chain of points that keeps its lengths and stays out of simple shapes.

use sinew_rig::Capsule;

use super::{Jiggle, Plan};
use crate::error::{Error, Status};
use crate::glam::Vec3;
use crate::vector::in_range;

/// This first fraction of a link is left to the point above it: swinging the link could not clear it.
const NEAR_START: f32 = 0.25;

/// A shape that a [`VerletChain`] stays out of. World space, metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Obstacle {
    /// A ball.
    Sphere {
        /// Its centre.
        center: Vec3,
        /// Its radius.
        radius: f32,
    },
    /// All points within `radius` of the segment from `a` to `b`.
    Capsule {
        /// One end of the segment.
        a: Vec3,
        /// The other end.
        b: Vec3,
        /// Its radius.
        radius: f32,
    },
    /// Everything behind a plane, such as the ground.
    Plane {
        /// Any point of the plane.
        point: Vec3,
        /// The direction of the free side; any length but zero.
        normal: Vec3,
    },
}

impl Obstacle {
    fn is_valid(&self) -> bool {
        match *self {
            Self::Sphere { center, radius } => in_range(center) && (0.0..1e6).contains(&radius),
            Self::Capsule { a, b, radius } => in_range(a) && in_range(b) && (0.0..1e6).contains(&radius),
            Self::Plane { point, normal } => in_range(point) && normal.try_normalize().is_some(),
        }
    }

    /// The move of `end` that takes a link of radius `margin`, from `start` to there, outside.
    fn escape(&self, start: Vec3, end: Vec3, margin: f32) -> Vec3 {
        let around = |obstacle: Capsule| {
            let (on_link, on_axis) = Capsule::new(start.lerp(end, NEAR_START), end, 0.0).closest_points(obstacle);
            let depth = (obstacle.radius + margin - on_link.distance(on_axis)).max(0.0);
            // The link swings about its start, so its end goes further than the point that touches.
            let leverage = (start.distance(end) / start.distance(on_link).max(1e-9)).max(1.0);
            (on_link - on_axis).normalize_or(Vec3::Y) * depth * leverage
        };
        match *self {
            Self::Sphere { center, radius } => around(Capsule::new(center, center, radius)),
            Self::Capsule { a, b, radius } => around(Capsule::new(a, b, radius)),
            Self::Plane { point, normal } => {
                let normal = normal.normalize();
                normal * (margin - (end - point).dot(normal)).max(0.0)
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Link {
    /// The animated place at the last update, the simulated one and its value a substep ago. All are relative to the
    /// chain's base at the last update: far from the origin, a substep's travel is below the precision of a world position.
    animated: Vec3,
    position: Vec3,
    previous: Vec3,
    velocity: Vec3,
}

/// A chain of Verlet points: a tail, a braid, a strap. The first point follows the animation; the others spring toward
/// it, keep the animated distances between them, and stay out of [`Obstacle`]s.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct VerletChain {
    jiggle: Jiggle,
    radius: f32,
    base: Option<Vec3>,
    links: Vec<Link>,
    points: Vec<Vec3>,
}

impl VerletChain {
    /// A chain of `count` points, whose links are `radius` metres thick to obstacles.
    ///
    /// # Errors
    /// If there are fewer than 2 or more than 1024 points, or a number is outside its range.
    pub fn new(jiggle: Jiggle, count: usize, radius: f32) -> Result<Self, Error> {
        jiggle.check()?;
        Error::check("`radius`", radius, 0.0..=1e6)?;
        Error::check("`count`", count as f32, 2.0..=1024.0)?;
        Ok(Self { jiggle, radius, base: None, links: vec![Link::default(); count], points: vec![Vec3::ZERO; count] })
    }

    /// Moves on by `dt` seconds, at whose end the animation has the points at `animated` (world space, base first).
    pub fn update(&mut self, animated: &[Vec3], obstacles: &[Obstacle], dt: f32) -> Status {
        if animated.len() != self.links.len() {
            return Status::Mismatch;
        }
        if !animated.iter().copied().all(in_range) || !obstacles.iter().all(Obstacle::is_valid) {
            return Status::BadNumber;
        }
        let base = animated[0];
        let (steps, status) = match self.jiggle.plan(self.base, base, dt) {
            Plan::Skip(status) => return status,
            Plan::Rest(status) => (0, status),
            Plan::Run(steps) => (steps, Status::Ok),
        };
        let origin = self.base.replace(base).filter(|_| steps > 0).unwrap_or(base);
        if steps == 0 {
            for (link, point) in self.links.iter_mut().zip(animated) {
                *link = Link { animated: point - base, position: point - base, ..Link::default() };
            }
        }
        for step in 0..steps {
            self.substep(animated, obstacles, origin, dt, step, steps);
        }
        for ((link, point), animated) in self.links.iter_mut().zip(&mut self.points).zip(animated) {
            link.position -= base - origin;
            link.animated = animated - base;
            *point = base + link.position;
        }
        status
    }

    fn substep(&mut self, animated: &[Vec3], obstacles: &[Obstacle], origin: Vec3, dt: f32, step: u32, steps: u32) {
        let (h, start, end) = (dt / steps as f32, step as f32 / steps as f32, (step + 1) as f32 / steps as f32);
        let place = |links: &[Link], i: usize, t: f32| links[i].animated.lerp(animated[i] - origin, t);
        self.links[0].position = place(&self.links, 0, end);
        for (i, goal) in animated.iter().enumerate().skip(1) {
            let offset = self.links[i].position - place(&self.links, i, start);
            let link = &mut self.links[i];
            let carried = (goal - origin - link.animated) / dt;
            link.previous = link.position;
            link.position += self.jiggle.accelerate(link.velocity, offset, carried, self.jiggle.gravity, h) * h;
        }
        // Sharing each error between both ends lets a link pull on the one above it, as a real chain does.
        for i in (1..self.links.len()).chain((1..self.links.len()).rev()) {
            let length = place(&self.links, i, end).distance(place(&self.links, i - 1, end));
            let span = self.links[i].position - self.links[i - 1].position;
            let error = span - span.normalize_or_zero() * length;
            let share = if i == 1 { 0.0 } else { 0.5 };
            self.links[i - 1].position += error * share;
            self.links[i].position -= error * (1.0 - share);
        }
        // A last pass from the base makes the lengths exact.
        for i in 1..self.links.len() {
            let rest = place(&self.links, i, end) - place(&self.links, i - 1, end);
            let above = self.links[i - 1].position;
            let at_length = |p: Vec3| above + (p - above).try_normalize().map_or(rest, |way| way * rest.length());
            let link = &mut self.links[i];
            link.position = at_length(link.position);
            link.velocity = (link.position - link.previous) / h;
            for obstacle in obstacles.iter().chain(obstacles) {
                let escape = obstacle.escape(origin + above, origin + link.position, self.radius);
                if let Some(normal) = escape.try_normalize() {
                    // Being pushed out stops the point and adds no speed, or an obstacle that jumps would fling it.
                    link.position = at_length(link.position + escape);
                    link.velocity -= normal * link.velocity.dot(normal).min(0.0);
                }
            }
        }
    }

    /// The simulated points in world space, base first.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// Puts it at rest wherever the next update finds the animation.
    pub fn reset(&mut self) {
        self.base = None;
    }
}
