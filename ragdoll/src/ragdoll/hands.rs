//! Holding items, and holding on to things.

use sinew_physanim::Placement;
use sinew_rig::{JointKey, Transform};

use super::Ragdoll;
use crate::error::Error;
use crate::glam::Vec3;
use crate::item::{Item, ItemId};
use crate::physics::HeldItem;
use crate::world::{BodyId, Grip, World};

const NO_BODY: &str = "is not the index of a body";

impl Ragdoll {
    /// Attaches an item at a joint, to the body that the joint moves with. For a socket, pass its joint and give the
    /// item its offset with [`Item::with_offset`]. An arm that carries an item does not leave its animation for a reflex.
    ///
    /// # Errors
    /// If the joint is unknown or moves with no body, or the item's mass, shape or offset is not a sensible number.
    pub fn hold(&mut self, world: &mut dyn World, joint: impl JointKey, item: &Item) -> Result<ItemId, Error> {
        let (def, skeleton) = (&self.def.0, self.def.skeleton());
        let joint = skeleton.joint(joint).map_err(sinew_physanim::Error::from)?;
        let body = def
            .map
            .body_of(joint)
            .ok_or_else(|| Error::body(skeleton.name(joint), "does not exist, nor one above it"))?;
        item.check()?;
        let origin = Transform::from_affine(skeleton.rest_model().affine(joint) * item.offset().to_affine());
        let origin = def.rest[body].inverse() * Placement::new(origin.translation * def.scale, origin.rotation);
        Error::unless(
            origin.is_valid() && origin.position.length() < 1e3,
            "item offset",
            "must be finite and within 1 km",
        )?;
        let id = world.attach_item(&mut self.physics.set, &self.def, body, origin, item)?;
        self.physics.items.reserve_exact(1);
        self.physics.items.push(HeldItem { id, body, tips: item.tips().map(|tip| origin * tip) });
        self.solidity.verify();
        let _ = self.physics.read(world);
        Ok(id)
    }

    /// Takes an item off, mass and all. Returns false if it does not hold that item.
    pub fn let_go(&mut self, world: &mut dyn World, item: ItemId) -> bool {
        let Some(index) = self.physics.items.iter().position(|held| held.id == item) else { return false };
        self.physics.items.remove(index);
        world.detach_item(&mut self.physics.set, &self.def, item);
        let _ = self.physics.read(world);
        true
    }

    /// Takes hold of a rigid body at `world_point`, with the middle of body `hand`, in place of whatever that held. The
    /// two are pulled together, so reach for the point first. A limp character can hang from the grip.
    ///
    /// # Errors
    /// If there is no such hand, the point is not finite, or `object` is not in the world or is its own.
    pub fn grab(
        &mut self,
        world: &mut dyn World,
        hand: usize,
        object: impl Into<BodyId>,
        world_point: Vec3,
    ) -> Result<(), Error> {
        self.grip(world, hand, Grip::Object { id: object.into(), point: world_point })
    }

    /// Takes hold of the middle of one of another character's bodies. If that is a hand, the other can hang from it.
    ///
    /// # Errors
    /// If either body does not exist or is not in the world.
    pub fn grab_character(
        &mut self,
        world: &mut dyn World,
        hand: usize,
        other: &mut Ragdoll,
        body: usize,
    ) -> Result<(), Error> {
        Error::unless(body < other.targets.len(), "body", NO_BODY)?;
        if !world.bodies_exist(&other.physics.set) {
            return Err(Error::LostBody);
        }
        self.grip(world, hand, Grip::Character { set: &other.physics.set, def: &other.def, body })?;
        other.wake(world);
        other.physics.tied = true;
        other.rest.reset();
        Ok(())
    }

    fn grip(&mut self, world: &mut dyn World, hand: usize, target: Grip<'_>) -> Result<(), Error> {
        Error::unless(hand < self.targets.len(), "hand", NO_BODY)?;
        if !world.bodies_exist(&self.physics.set) {
            return Err(Error::LostBody);
        }
        self.physics.flush(world, &self.def);
        world.add_grip(&mut self.physics.set, &self.def, hand, target)?;
        self.wake(world);
        self.rest.reset();
        if !self.is_grabbing(hand) {
            self.physics.gripping.push(hand);
        }
        self.physics.tied = true;
        Ok(())
    }

    /// Opens a hand. Returns false if it was not holding on to anything.
    pub fn release(&mut self, world: &mut dyn World, hand: usize) -> bool {
        let held = self.is_grabbing(hand);
        world.remove_grip(&mut self.physics.set, Some(hand));
        self.physics.check_grips(world, false);
        self.physics.flush(world, &self.def);
        held
    }

    /// Whether a hand holds on to something. A grip ends by itself when what it holds teleports or leaves the world.
    pub fn is_grabbing(&self, hand: usize) -> bool {
        self.physics.gripping.contains(&hand)
    }
}
