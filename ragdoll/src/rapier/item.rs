//! Items as second colliders, and the masses of the bodies that carry them.

use rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, InteractionGroups, MassProperties, PhysicsWorld, SharedShape,
};
use sinew_physanim::Placement;
use sinew_physanim::host::ColliderId;

use super::Bodies;
use super::collision::FreshSlots;
use crate::def::{BodyDef, Checked};
use crate::error::Error;
use crate::glam::Vec3;
use crate::item::{Item, ItemId, ItemShape};

/// The contact skin of a person's item, m. It keeps ordinary landings from rapier's swept test, as for the bodies.
const ITEM_SKIN: f32 = 0.015;
/// No body of a person spins more easily than its mass would at this radius, m.
const LEAST_GYRATION_RADIUS: f32 = 0.09;
/// No moment of inertia is less than this fraction of the body's largest.
const LEAST_INERTIA_RATIO: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct AttachedItem {
    pub body: usize,
    pub collider: ColliderHandle,
    mass: MassProperties,
}

impl Bodies {
    pub(super) fn attach(
        &mut self,
        world: &mut PhysicsWorld,
        def: &Checked,
        body: usize,
        origin: Placement,
        item: &Item,
    ) -> Result<ItemId, Error> {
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
        let handle =
            Some(self.handles()[body]).filter(|handle| world.bodies.contains(*handle)).ok_or(Error::LostBody)?;

        let builder = ColliderBuilder::new(shape)
            .position(origin.into())
            .density(0.0)
            .collision_groups(InteractionGroups::none())
            .contact_skin(ITEM_SKIN * def.anatomy.size);
        let mut slots = FreshSlots::default();
        let collider = slots.insert(world, builder, handle);
        slots.finish(world);
        self.items.push(AttachedItem { body, collider, mass: mass.transform_by(&origin.into()) });
        self.collisions[body] = None;
        self.update_mass(world, def, body);
        Ok(ItemId(ColliderId::from(collider).0))
    }

    pub(super) fn detach(&mut self, world: &mut PhysicsWorld, def: &Checked, item: ItemId) {
        let collider = ColliderHandle::from(ColliderId(item.0));
        let Some(index) = self.items.iter().position(|item| item.collider == collider) else { return };
        let body = self.items.remove(index).body;
        world.remove_collider(collider);
        self.update_mass(world, def, body);
    }

    /// Gives a body its mass, items included. Colliders have none of their own, since rapier leaves out the mass of
    /// a disabled body's colliders until it has stepped again.
    pub(super) fn update_mass(&self, world: &mut PhysicsWorld, def: &Checked, body: usize) {
        let items = self.items.iter().filter(|item| item.body == body);
        let mass = items.fold(mass_properties(&def.bodies[body]), |sum, item| sum + item.mass);
        if let Some(body) = world.bodies.get_mut(self.handles()[body]) {
            body.set_additional_mass_properties(stabilised(mass, LEAST_GYRATION_RADIUS * def.anatomy.size), true);
            body.recompute_mass_properties_from_colliders(&world.colliders);
        }
    }
}

fn mass_properties(body: &BodyDef) -> MassProperties {
    let shape = body.shape;
    let mut properties = MassProperties::from_capsule(1.0 / shape.volume(), shape.a, shape.b, shape.radius);
    properties.set_mass(body.mass, true);
    properties
}

/// Raises a body's moments of inertia toward its largest, and to that of its mass at `radius` metres. A thin limb
/// spins about its length so easily that the solver cannot hold its limits; nobody can see the difference.
fn stabilised(properties: MassProperties, radius: f32) -> MassProperties {
    let moments = properties.principal_inertia();
    let least = (LEAST_INERTIA_RATIO * moments.max_element()).max(properties.mass() * radius * radius);
    MassProperties::with_principal_inertia_frame(
        properties.local_com,
        properties.mass(),
        moments.max(Vec3::splat(least)),
        properties.principal_inertia_local_frame,
    )
}
