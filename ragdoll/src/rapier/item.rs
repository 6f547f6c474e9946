//! Items as second colliders, and the masses of the bodies that carry them.

use rapier3d::prelude::{ColliderBuilder, ColliderHandle, InteractionGroups, MassProperties, PhysicsWorld};
use sinew_physanim::Placement;
use sinew_physanim::host::ColliderId;

use super::Bodies;
use super::collision::FreshSlots;
use crate::def::Checked;
use crate::error::Error;
use crate::inertia;
use crate::item::{Item, ItemId};

/// The contact skin of a person's item, m. It keeps ordinary landings from rapier's swept test, as for the bodies.
const ITEM_SKIN: f32 = 0.015;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct AttachedItem {
    id: ItemId,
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
        let (shape, mass) = inertia::of_item(item, origin)?;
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
        let id = ItemId(ColliderId::from(collider).0);
        self.items.push(AttachedItem { id, body, collider, mass });
        self.collisions[body] = None;
        self.update_mass(world, def, body);
        Ok(id)
    }

    pub(super) fn detach(&mut self, world: &mut PhysicsWorld, def: &Checked, item: ItemId) {
        let Some(index) = self.items.iter().position(|own| own.id == item) else { return };
        let AttachedItem { body, collider, .. } = self.items.remove(index);
        world.remove_collider(collider);
        self.update_mass(world, def, body);
    }

    /// Gives a body its mass, items included. Colliders have none of their own, since rapier leaves out the mass of
    /// a disabled body's colliders until it has stepped again.
    pub(super) fn update_mass(&self, world: &mut PhysicsWorld, def: &Checked, body: usize) {
        let items = self.items.iter().filter(|item| item.body == body);
        let mass = inertia::of_body(def, body, items.map(|item| item.mass));
        if let Some(body) = world.bodies.get_mut(self.handles()[body]) {
            body.set_additional_mass_properties(mass, true);
            body.recompute_mass_properties_from_colliders(&world.colliders);
        }
    }
}
