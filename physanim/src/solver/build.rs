//! Making a tree from its links, and what follows from their masses.

use super::aims::Aims;
use super::link::{Kind, Link};
use super::state::{Limit, Motion, Springs, Tensor, Weight, name};
use super::tree::{LinkState, Tree};
use crate::Body;
use crate::drive::misplaced;
use crate::error::Error;
use crate::glam::{Mat3, Vec3};
use crate::lanes::BLOCK;

/// The radius of gyration of a standing person about his centre of mass, m.
const PERSON_RADIUS: f32 = 0.45;
/// A limit resists with the inertia of the tree's mass at this radius, for a person, m; but with no more than this many
/// times its link's inertia, which is what `f32` can bear.
const LIMIT_RADIUS: f32 = 0.65;
const LIMIT_RATIO: f32 = 2e4;
/// A link that is not simulated weighs this many times as much as the whole tree.
const IMMOVABLE: f32 = 3000.0;

impl Tree {
    /// A limp tree with no colliders.
    ///
    /// # Errors
    /// If there are no links or too many, if a parent does not come before its child, if a link has no mass or inertia
    /// or a number that is not finite, or if a joint's range is impossible.
    pub fn new(links: &[Link]) -> Result<Self, Error> {
        Self::check(links)?;
        let mut tree: Self = Self::empty();
        tree.rebuild(links);
        Ok(tree)
    }

    /// One with no links yet, and the default settings.
    pub(super) fn empty() -> Self {
        Self { groups: u32::MAX, collides_with_itself: true, ..Self::default() }
    }

    pub(super) fn check(links: &[Link]) -> Result<(), Error> {
        if links.is_empty() {
            return Err(Error::NoBodies);
        }
        Error::check("the number of links", links.len() as f32, 1.0..=Self::MAX_LINKS as f32)?;
        if let Some(body) = misplaced(links.iter().map(|link| link.parent)) {
            return Err(Error::BadParent { body: body.to_string() });
        }
        for (i, link) in links.iter().enumerate() {
            link.joint.check(i)?;
            if !(link.body.is_valid() && has_weight(&link.body)) {
                let why = "must be finite, with a unit rotation, and a mass and an inertia above zero".to_owned();
                return Err(Error::Invalid { what: format!("the body of link {i}"), why });
            }
        }
        Ok(())
    }

    /// Makes it the tree of `links`, which are valid.
    pub(super) fn rebuild(&mut self, links: &[Link]) {
        self.links.clear();
        self.links.extend(links.iter().enumerate().map(|(i, link)| {
            let (joint, body) = (link.joint, &link.body);
            let (parent_axes, axes) = (joint.parent_axes.normalize(), joint.axes.normalize());
            LinkState {
                parent: link.parent.unwrap_or(0),
                kind: if i == 0 { Kind::Free } else { joint.kind },
                limit: Limit { parent_axes, axes, range: joint.range, weight: 0.0 },
                weight: Weight { center: body.local_center, ..Weight::default() },
                mass: body.mass,
                inertia: body.local_inertia,
                ..LinkState::default()
            }
        }));
        self.aims.reserve_exact(links.len().div_ceil(BLOCK).saturating_sub(self.aims.len()));
        self.aims.resize(links.len().div_ceil(BLOCK), Aims::default());
        self.springs.resize(1, Springs::default());
        self.build = name(0, self.links.iter().map(|link| link.parent as u64 * 4 + link.kind as u64));
        self.place(|i| &links[i].body);
        self.mass = self.links.iter().map(|link| link.mass).sum();
        let center = self.links.iter().map(|link| link.center() * link.mass).sum::<Vec3>() / self.mass;
        let second = |link: &LinkState| link.mass * link.center().distance_squared(center) + 0.5 * trace(link.inertia);
        let size: f32 = (self.links.iter().map(second).sum::<f32>() / self.mass).sqrt() / PERSON_RADIUS;
        // Rounded to five binary places, so that trees of one make have the same numbers wherever they were built.
        self.whole.size = f32::from_bits((size.to_bits() + (1 << 17)) >> 18 << 18);
        self.weigh();
    }

    /// Works out what follows from the masses.
    pub(super) fn weigh(&mut self) {
        self.mass = self.links.iter().map(|link| link.mass).sum();
        self.burden = self.mass;
        let radius = LIMIT_RADIUS * self.whole.size;
        let inertia = self.mass * radius * radius;
        for link in &mut self.links {
            (link.weight.mass, link.weight.inertia) = if link.is_immovable {
                (IMMOVABLE * self.mass, (Mat3::IDENTITY * (IMMOVABLE * inertia)).into())
            } else {
                (link.mass, link.inertia.into())
            };
            link.limit.weight = inertia.min(LIMIT_RATIO * trace(link.inertia) / 3.0);
        }
        self.make = 0;
        for LinkState { weight, limit, .. } in &self.links {
            let Tensor { xx, yy, zz, xy, xz, yz } = weight.inertia;
            let (center, range) = (weight.center.extend(weight.mass), limit.range.extend(limit.weight));
            let rows = [
                center.into(),
                range.into(),
                limit.parent_axes.into(),
                limit.axes.into(),
                [xx, yy, zz, xy],
                [xz, yz, 0.0, 0.0],
            ];
            self.make = name(self.make, rows.as_flattened().iter().map(|number: &f32| number.to_bits().into()));
        }
        self.is_stale = true;
    }

    pub(super) fn place<'a>(&mut self, body: impl Fn(usize) -> &'a Body) {
        self.origin = body(0).placement.position.round();
        for i in 0..self.links.len() {
            let (own, parent) = (body(i), body(self.links[i].parent).placement);
            let (position, rotation) = (own.placement.position - self.origin, own.placement.rotation.normalize());
            let anchor = parent.rotation.normalize().conjugate() * (own.placement.position - parent.position);
            let link = &mut self.links[i];
            link.motion =
                Motion { position, rotation, linear: own.linear_velocity, angular: own.angular_velocity, anchor };
        }
        self.aims.iter_mut().for_each(|aims| aims.pace = aims.chord);
        self.memory.clear();
        self.is_lost = false;
        self.wake();
    }
}

fn trace(inertia: Mat3) -> f32 {
    inertia.x_axis.x + inertia.y_axis.y + inertia.z_axis.z
}

pub(super) fn has_weight(body: &Body) -> bool {
    let (inertia, minor) =
        (body.local_inertia / trace(body.local_inertia), |m: Mat3| m.x_axis.x * m.y_axis.y - m.x_axis.y * m.y_axis.x);
    let is_positive = inertia.x_axis.x > 0.0 && minor(inertia) > 0.0 && inertia.determinant() > 0.0;
    body.mass >= 1e-6 && trace(body.local_inertia) > 1e-15 && is_positive
}
