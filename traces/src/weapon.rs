//! The shape of a weapon.

use glam::Vec3;

use crate::shape::Rod;
use crate::{Error, Shape};

/// A named part of a weapon, such as its tip, edge or haft. Sizes are in metres, in the weapon's local space.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    name: String,
    pub(crate) rod: Rod,
}

impl Section {
    /// A capsule whose axis runs from `a` to `b`.
    pub fn capsule(name: impl Into<String>, a: Vec3, b: Vec3, radius: f32) -> Self {
        Self { name: name.into(), rod: Rod { a: a.into(), b: b.into(), radius } }
    }

    /// A sphere about `center`.
    pub fn sphere(name: impl Into<String>, center: Vec3, radius: f32) -> Self {
        Self::capsule(name, center, center, radius)
    }

    /// The name it was given. Several sections may share one.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its shape in the weapon's local space.
    pub fn shape(&self) -> Shape {
        Shape::capsule(self.rod.a.into(), self.rod.b.into(), self.rod.radius)
    }
}

/// A rigid weapon made of capsules and spheres. It is checked once and can be shared by any number of tracers.
#[derive(Clone, Debug, PartialEq)]
pub struct Weapon {
    sections: Vec<Section>,
    reach: f32,
}

impl Weapon {
    /// A weapon from its sections. [`Hit::section`](crate::Hit::section) is an index into them.
    ///
    /// # Errors
    /// If there is no section, or one is degenerate.
    pub fn new(sections: impl IntoIterator<Item = Section>) -> Result<Self, Error> {
        let sections: Vec<Section> = sections.into_iter().collect();
        if sections.is_empty() {
            return Err(Error::invalid("weapon", "it needs at least one section"));
        }
        if let Some(bad) = sections.iter().find(|section| section.shape().checked().is_err()) {
            return Err(Error::invalid(
                format!("section `{}`", bad.name),
                "it needs finite ends and a positive radius, within 10 km",
            ));
        }
        let reach = sections.iter().map(|section| section.rod.reach() + section.rod.radius).fold(0.0, f32::max);
        Ok(Self { reach, sections })
    }

    /// The sections, in the order given.
    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    /// Distance from the local origin to the farthest point of the surface, in metres.
    pub fn reach(&self) -> f32 {
        self.reach
    }

    pub(crate) fn rods(&self) -> impl Iterator<Item = Rod> + Clone {
        self.sections.iter().map(|section| section.rod)
    }
}
