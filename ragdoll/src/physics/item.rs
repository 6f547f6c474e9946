//! Things that are carried as part of a body.

use rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, InteractionGroups, MassProperties, PhysicsWorld, SharedShape,
};
use sinew_physanim::Frame;
use sinew_rig::Transform;

use super::Physics;
use crate::def::{Checked, steady};
use crate::error::Error;
use crate::glam::{Quat, Vec3};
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
    frame: Frame,
    offset: Transform,
    mass: f32,
}

impl Item {
    /// Any rapier shape with a volume, in metres, of `mass` kg.
    pub fn new(shape: SharedShape, mass: f32) -> Self {
        Self { shape: Some(shape), frame: Frame::IDENTITY, offset: Transform::IDENTITY, mass }
    }

    /// A rod from `a` to `b`, in metres: a sword, a staff.
    pub fn rod(a: Vec3, b: Vec3, radius: f32, mass: f32) -> Self {
        Self::new(SharedShape::capsule(a, b, radius), mass).only_if(crate::Capsule::new(a, b, radius).is_valid())
    }

    /// A round plate about the origin that faces +Z, in metres: a shield.
    pub fn disc(radius: f32, thickness: f32, mass: f32) -> Self {
        let valid = [radius, thickness].iter().all(|size| (1e-4..1e3).contains(size));
        let shape = if valid { SharedShape::cylinder(0.5 * thickness, radius) } else { SharedShape::ball(1.0) };
        let frame = Frame::new(Vec3::ZERO, Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
        Self { frame, ..Self::new(shape, mass) }.only_if(valid)
    }

    fn only_if(self, valid: bool) -> Self {
        Self { shape: self.shape.filter(|_| valid), ..self }
    }

    /// Puts its origin at `offset` in the joint's space, as a [`Socket`](sinew_rig::Socket) gives it. The shape stays in
    /// metres, whatever the scale of the offset or of the joint.
    #[must_use]
    pub fn at(self, offset: Transform) -> Self {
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
        origin: Frame,
        item: &Item,
    ) -> Result<ItemId, Error> {
        Error::unless((1e-4..=1e4).contains(&item.mass), "item mass")?;
        Error::unless(origin.is_valid() && origin.position.length() < 1e3, "item offset")?;
        let shape = item.shape.clone().ok_or(Error::BadValue { field: "item shape" })?;
        let mut mass = shape.mass_properties(1.0);
        Error::unless(mass.mass() > 0.0 && (mass.principal_inertia() + mass.local_com).is_finite(), "item shape")?;
        mass.set_mass(item.mass, true);
        let handle =
            Some(self.handles()[body]).filter(|handle| world.bodies.contains(*handle)).ok_or(Error::LostBody)?;

        let pose = (origin * item.frame).into();
        let collider =
            ColliderBuilder::new(shape).position(pose).density(0.0).collision_groups(InteractionGroups::none());
        let collider = world.insert_collider(collider, Some(handle));
        self.items.push(Held { body, collider, mass: mass.transform_by(&pose) });
        self.touch[body] = None;
        self.weigh(world, def, body);
        Ok(ItemId(collider))
    }

    pub fn let_go(&mut self, world: &mut PhysicsWorld, def: &Checked, item: ItemId) -> bool {
        let Some(index) = self.items.iter().position(|held| held.collider == item.0) else { return false };
        let held = self.items.remove(index);
        world.remove_collider(held.collider);
        self.weigh(world, def, held.body);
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
