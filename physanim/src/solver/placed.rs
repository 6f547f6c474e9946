//! What follows from a tree's motion: where its colliders are, its bounds and its speeds.

use super::bounds::Bounds;
use super::state::{Motion, Velocity};
use super::tree::Tree;
use crate::glam::Vec3A;
use crate::host::Capsule;
use crate::lanes::BLOCK;

/// The origin moves to the tree once that is this far from it, m.
const ORIGIN_RANGE: f32 = 4.0;

/// A collider where it is now, from the tree's origin.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Placed {
    pub a: Vec3A,
    pub b: Vec3A,
    pub bounds: Bounds,
    /// The velocity of its link's centre of mass, and the most that any point of it differs from that, m/s.
    pub velocity: Vec3A,
    pub sweep: f32,
    pub radius: f32,
}

/// How fast a tree moves, in m/s and rad/s.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Speeds {
    /// The fastest point, relative to the centre of mass.
    pub inner: f32,
    /// The fastest point and the fastest spin that are not the animation's: relative to its target for a pinned link.
    pub stray: f32,
    pub spin: f32,
    /// The most that a pin is about to add to a link's speed.
    pub lurch: f32,
}

impl Placed {
    pub fn capsule(&self) -> Capsule {
        Capsule::new(self.a.into(), self.b.into(), self.radius)
    }
}

impl Tree {
    /// Keeps the origin near the tree.
    pub(super) fn recenter(&mut self) {
        let position = self.links[0].motion.position;
        if position.abs().max_element() > ORIGIN_RANGE {
            let shift = position.round();
            self.origin += shift;
            self.links.iter_mut().for_each(|link| link.motion.position -= shift);
            self.is_stale = true;
        }
    }

    /// Places the colliders, and works out the bounds and the speeds.
    pub(super) fn refresh(&mut self) {
        let (mut momentum, mut mass) = (Vec3A::ZERO, 0.0);
        for link in &self.links {
            momentum += Vec3A::from(link.motion.linear) * link.weight.mass;
            mass += link.weight.mass;
        }
        let velocity = momentum / mass;
        let (mut inner, mut stray, mut spin, mut bounds) = (0.0f32, 0.0f32, 0.0f32, Bounds::EMPTY);
        let mut colliders = self.colliders.iter().zip(&mut self.placed).peekable();
        for (i, link) in self.links.iter().enumerate() {
            let Motion { position, rotation, linear, angular, .. } = link.motion;
            let (position, linear, own_spin) = (Vec3A::from(position), Vec3A::from(linear), angular.length());
            let (aims, hold) = (&self.aims[i / BLOCK], self.springs[usize::from(link.springs)].pins.position_hold);
            let reach: f32 = aims.reach.get(i);
            let speed = linear.distance(velocity) + own_spin * reach;
            inner = larger(inner, speed);
            if hold >= 1.0 {
                let pace: Velocity = aims.pace.get(i);
                let own_spin = angular.distance(pace.angular);
                stray = larger(stray, linear.distance(pace.linear.into()) + own_spin * reach);
                spin = larger(spin, own_spin);
            } else {
                (stray, spin) = (larger(stray, speed), larger(spin, own_spin));
            }
            while let Some((collider, placed)) = colliders.next_if(|(collider, _)| collider.link == i) {
                let Capsule { a, b, radius } = collider.shape;
                let (a, b) = (position + rotation * Vec3A::from(a), position + rotation * Vec3A::from(b));
                let own = Bounds { min: a.min(b) - radius, max: a.max(b) + radius };
                *placed = Placed { a, b, bounds: own, velocity: linear, sweep: own_spin * reach, radius };
                bounds = bounds.union(own);
            }
        }
        (self.whole.velocity, self.bounds, self.is_stale) = (velocity.into(), bounds, false);
        self.speeds = Speeds { inner, stray, spin, ..self.speeds };
    }

    /// Its bounds in world space.
    pub(super) fn world_bounds(&self) -> Bounds {
        self.bounds.translated(self.origin.into())
    }
}

/// As `f32::max` if `most` is a number, in one instruction.
#[inline]
fn larger(most: f32, other: f32) -> f32 {
    if other > most { other } else { most }
}
