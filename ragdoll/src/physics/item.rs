//! Things that are carried as part of a body.

use rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, InteractionGroups, MassProperties, PhysicsWorld, SharedShape,
};
use sinew_physanim::Placement;
use sinew_rig::{Transform, math};

use super::Physics;
use crate::def::{Checked, steady};
use crate::error::Error;
use crate::glam::Vec3;
use crate::groups::{ITEM, OTHERS, both_agree};
use crate::settings::Settings;

/// A sword, a shield or a pack: mass on a body, and a shape that meets the ground once the character is down.
///
/// It is a second collider and not a jointed body, because a heavy thing on a light hand wobbles on a joint. It never
/// touches characters or other items; leave those contacts to a weapon trace.
#[derive(Clone, Debug)]
pub struct Item {
    /// `None` for a size that is not a positive number, which is refused when the item is taken up.
    shape: Option<SharedShape>,
    offset: Transform,
    mass: f32,
}

impl Item {
    /// Any rapier shape with a volume, in metres, of `mass` kg.
    pub fn new(shape: SharedShape, mass: f32) -> Self {
        Self { shape: Some(shape), offset: Transform::IDENTITY, mass }
    }

    /// A rod from `a` to `b`, in metres: a sword, a staff.
    pub fn rod(a: Vec3, b: Vec3, radius: f32, mass: f32) -> Self {
        let shape =
            crate::def::is_valid_shape(crate::Capsule::new(a, b, radius)).then(|| SharedShape::capsule(a, b, radius));
        Self { shape, offset: Transform::IDENTITY, mass }
    }

    /// A round plate about the origin that faces +Z, in metres: a shield.
    pub fn disc(radius: f32, thickness: f32, mass: f32) -> Self {
        let valid = [radius, thickness].iter().all(|size| (1e-4..1e3).contains(size));
        // rapier's swept test stops a cylinder that only slides along the floor, so the plate is a 16-sided prism.
        let corner = |i: u8| {
            let (sin, cos) = math::sin_cos(f32::from(i / 2) * std::f32::consts::TAU / 16.0);
            Vec3::new(radius * cos, radius * sin, thickness * (f32::from(i % 2) - 0.5))
        };
        let shape = valid.then(|| SharedShape::convex_hull(&(0..32).map(corner).collect::<Vec<_>>())).flatten();
        Self { shape, offset: Transform::IDENTITY, mass }
    }

    /// Puts its origin at `offset` in the joint's space, as a [`Socket`](sinew_rig::Socket) gives it. The shape stays in
    /// metres, whatever the scale of the offset or of the joint.
    #[must_use]
    pub fn with_offset(self, offset: Transform) -> Self {
        Self { offset, ..self }
    }

    pub(crate) fn offset(&self) -> Transform {
        self.offset
    }
}

/// Names an [`Item`] that a ragdoll holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ItemId(ColliderHandle);

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Held {
    pub body: usize,
    collider: ColliderHandle,
    mass: MassProperties,
}

impl Held {
    pub fn set_touch(&self, world: &mut PhysicsWorld, settings: &Settings, fallen: bool) {
        if let Some(collider) = world.colliders.get_mut(self.collider) {
            let solid = both_agree(ITEM, OTHERS & settings.collides_with);
            collider.set_collision_groups(if fallen { solid } else { InteractionGroups::none() });
            collider.set_friction(settings.friction);
        }
    }
}

impl Physics {
    /// `origin` is the item's origin in the body's frame.
    pub fn hold(
        &mut self,
        world: &mut PhysicsWorld,
        def: &Checked,
        body: usize,
        origin: Placement,
        item: &Item,
    ) -> Result<ItemId, Error> {
        Error::unless((1e-4..=1e4).contains(&item.mass), "item mass", "must be from 0.0001 to 10000 kg")?;
        Error::unless(
            origin.is_valid() && origin.position.length() < 1e3,
            "item offset",
            "must be finite and within 1 km",
        )?;
        let shape =
            item.shape.clone().ok_or_else(|| Error::invalid("item shape", "must measure from 0.1 mm to 1 km"))?;
        let mut mass = shape.mass_properties(1.0);
        Error::unless(
            mass.mass() > 0.0 && (mass.principal_inertia() + mass.local_com).is_finite(),
            "item shape",
            "must have a finite volume",
        )?;
        mass.set_mass(item.mass, true);
        let handle =
            Some(self.handles()[body]).filter(|handle| world.bodies.contains(*handle)).ok_or(Error::LostBody)?;

        let pose = origin.into();
        let collider =
            ColliderBuilder::new(shape).position(pose).density(0.0).collision_groups(InteractionGroups::none());
        // The skin keeps ordinary landings from rapier's swept test, as it does for the bodies.
        let collider = world.insert_collider(collider.contact_skin(0.015 * def.anatomy.size), Some(handle));
        self.items.push(Held { body, collider, mass: mass.transform_by(&pose) });
        self.touch[body] = None;
        self.weigh(world, def, body);
        self.drive.read(world);
        Ok(ItemId(collider))
    }

    pub fn let_go(&mut self, world: &mut PhysicsWorld, def: &Checked, item: ItemId) -> bool {
        let Some(index) = self.items.iter().position(|held| held.collider == item.0) else { return false };
        let held = self.items.remove(index);
        world.remove_collider(held.collider);
        self.weigh(world, def, held.body);
        self.drive.read(world);
        true
    }

    pub fn carries(&self, body: usize) -> bool {
        self.items.iter().any(|held| held.body == body)
    }

    /// Gives a body its mass, items included. Colliders have none of their own, since rapier leaves out the mass of
    /// a disabled body's colliders until it has stepped again.
    pub(super) fn weigh(&self, world: &mut PhysicsWorld, def: &Checked, body: usize) {
        let items = self.items.iter().filter(|held| held.body == body);
        let mass = items.fold(def.bodies[body].mass_properties(), |sum, held| sum + held.mass);
        if let Some(body) = world.bodies.get_mut(self.handles()[body]) {
            body.set_additional_mass_properties(steady(mass, 0.09 * def.anatomy.size), true);
            body.recompute_mass_properties_from_colliders(&world.colliders);
        }
    }
}
