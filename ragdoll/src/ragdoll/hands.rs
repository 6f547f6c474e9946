//! Holding items, and holding on to things.

use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};
use sinew_physanim::Placement;
use sinew_rig::{JointKey, Transform};

use super::Ragdoll;
use crate::error::Error;
use crate::glam::Vec3;
use crate::physics::{Item, ItemId};

const NO_BODY: &str = "is not the index of a body";

impl Ragdoll {
    /// Attaches an item at a joint, to the body that the joint moves with. For a socket, pass its joint and give the
    /// item its offset with [`Item::with_offset`]. An arm that carries an item does not leave its animation for a reflex.
    ///
    /// # Errors
    /// If the joint is unknown or moves with no body, or the item's mass, shape or offset is not a sensible number.
    pub fn hold(&mut self, world: &mut PhysicsWorld, joint: impl JointKey, item: &Item) -> Result<ItemId, Error> {
        let (def, skeleton) = (&self.def.0, self.def.skeleton());
        let joint = skeleton.joint(joint).map_err(sinew_physanim::Error::from)?;
        let body = def
            .map
            .body_of(joint)
            .ok_or_else(|| Error::body(skeleton.name(joint), "does not exist, nor one above it"))?;
        Error::unless(item.offset().is_finite(), "item offset", "must be finite")?;
        let origin = Transform::from_affine(skeleton.rest_model().affine(joint) * item.offset().to_affine());
        let origin = def.rest[body].inverse() * Placement::new(origin.translation * def.scale, origin.rotation);
        self.set_up = None;
        self.physics.hold(world, def, body, origin, item)
    }

    /// Takes an item off, mass and all. Returns false if it does not hold that item.
    pub fn let_go(&mut self, world: &mut PhysicsWorld, item: ItemId) -> bool {
        self.physics.let_go(world, &self.def.0, item)
    }

    /// Takes hold of a rigid body at `world_point`, with the middle of body `hand`, in place of whatever that held. The
    /// two are pulled together, so reach for the point first. A limp character can hang from the grip.
    ///
    /// # Errors
    /// If there is no such hand, the point is not finite, or `object` is not in the world or is its own.
    pub fn grab(
        &mut self,
        world: &mut PhysicsWorld,
        hand: usize,
        object: RigidBodyHandle,
        world_point: Vec3,
    ) -> Result<(), Error> {
        let frame = Placement::from(*world.bodies.get(object).ok_or(Error::LostBody)?.position());
        let point = frame.inverse() * world_point;
        Error::unless(point.length() < 1e6, "world_point", "must be finite and within 1000 km of the object")?;
        self.prepare_grab(world, hand, object)?;
        self.physics.grip(world, &self.def.0, hand, (object, point), None);
        Ok(())
    }

    /// Takes hold of the middle of one of another character's bodies. If that is a hand, the other can hang from it.
    ///
    /// # Errors
    /// If either body does not exist or is not in the world.
    pub fn grab_character(
        &mut self,
        world: &mut PhysicsWorld,
        hand: usize,
        other: &mut Ragdoll,
        body: usize,
    ) -> Result<(), Error> {
        let object = *other.rigid_bodies().get(body).ok_or_else(|| Error::invalid("body", NO_BODY))?;
        if !other.physics.is_whole(world) {
            return Err(Error::LostBody);
        }
        self.prepare_grab(world, hand, object)?;
        other.wake(world);
        let held = (object, other.def.bodies()[body].shape.center());
        self.physics.grip(world, &self.def.0, hand, held, other.physics.tether(&other.def.0, body));
        other.physics.notice_grips(world);
        Ok(())
    }

    fn prepare_grab(&mut self, world: &mut PhysicsWorld, hand: usize, object: RigidBodyHandle) -> Result<(), Error> {
        Error::unless(hand < self.targets.len(), "hand", NO_BODY)?;
        Error::unless(!self.rigid_bodies().contains(&object), "object", "is one of its own bodies")?;
        if !self.physics.is_whole(world) {
            return Err(Error::LostBody);
        }
        self.wake(world);
        Ok(())
    }

    /// Opens a hand. Returns false if it was not holding on to anything.
    pub fn release(&mut self, world: &mut PhysicsWorld, hand: usize) -> bool {
        self.physics.release(world, hand)
    }

    /// Whether a hand holds on to something. A grip ends by itself when what it holds teleports or leaves the world.
    pub fn is_grabbing(&self, hand: usize) -> bool {
        self.physics.is_gripping(hand)
    }
}
