//! The mass and inertia of a body with what it carries, for any back end.

use parry3d::mass_properties::MassProperties;
use parry3d::shape::SharedShape;
use sinew_physanim::Placement;

use crate::def::Checked;
use crate::error::Error;
use crate::glam::Vec3;
use crate::item::{Item, ItemShape};

/// No body of a person spins more easily than its mass would at this radius, m.
const LEAST_GYRATION_RADIUS: f32 = 0.09;
/// No moment of inertia is less than this fraction of the body's largest.
const LEAST_INERTIA_RATIO: f32 = 0.5;

/// An item's shape about its origin, and its mass in the frame of a body on which that origin is at `origin`.
pub(crate) fn of_item(item: &Item, origin: Placement) -> Result<(SharedShape, MassProperties), Error> {
    let no_volume = || Error::invalid("item shape", "must have a finite volume");
    let shape = match item.shape() {
        ItemShape::Capsule(capsule) => SharedShape::capsule(capsule.a, capsule.b, capsule.radius),
        ItemShape::Hull(points) => SharedShape::convex_hull(points).ok_or_else(no_volume)?,
    };
    let mut mass = shape.mass_properties(1.0);
    if !(mass.mass() > 0.0 && (mass.principal_inertia() + mass.local_com).is_finite()) {
        return Err(no_volume());
    }
    mass.set_mass(item.mass(), true);
    Ok((shape, mass.transform_by(&origin.into())))
}

/// A body's mass with that of its `items`.
///
/// Its moments of inertia are raised toward the largest. A thin limb spins about its length so easily that its limits
/// would need far shorter steps; nobody can see the difference.
pub(crate) fn of_body(def: &Checked, body: usize, items: impl Iterator<Item = MassProperties>) -> MassProperties {
    let shape = def.bodies[body].shape;
    let mut own = MassProperties::from_capsule(1.0 / shape.volume(), shape.a, shape.b, shape.radius);
    own.set_mass(def.bodies[body].mass, true);
    let whole = items.fold(own, |sum, item| sum + item);
    let (moments, radius) = (whole.principal_inertia(), LEAST_GYRATION_RADIUS * def.anatomy.size);
    let least = (LEAST_INERTIA_RATIO * moments.max_element()).max(whole.mass() * radius * radius);
    MassProperties::with_principal_inertia_frame(
        whole.local_com,
        whole.mass(),
        moments.max(Vec3::splat(least)),
        whole.principal_inertia_local_frame,
    )
}
