//! A hand that holds on to another rigid body.

use rapier3d::prelude::{
    GenericJoint, ImpulseJointHandle, PhysicsWorld, RigidBodyHandle, RopeJointBuilder, SphericalJointBuilder,
};
use smallvec::SmallVec;

use super::Bodies;
use crate::def::Checked;
use crate::error::Error;
use crate::glam::Vec3;
use crate::world::Grip;

/// Marks the joints of a grip, so that the one who is held can find them too.
const GRIP_MARK: u128 = u128::from_be_bytes(*b"sinew-ragdoll-gr");
/// The length of a tether over that of the straight arm. A little short, so that it takes the load first.
const TETHER_LENGTH: f32 = 0.97;

/// A point on a rigid body, in that body's frame.
#[derive(Clone, Copy)]
struct Anchor {
    body: RigidBodyHandle,
    point: Vec3,
}

/// A whole body that hangs from one light hand pulls wrist, elbow and shoulder open by centimetres, because the solver
/// passes a load poorly through light bodies. A rope from the grip straight to the chest carries it instead.
#[derive(Clone, Copy)]
struct Tether {
    shoulder: Anchor,
    length: f32,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct GripJoints {
    hand: usize,
    joints: SmallVec<[ImpulseJointHandle; 2]>,
}

impl Bodies {
    /// `None` unless `body` is a hand.
    fn tether(&self, def: &Checked, body: usize) -> Option<Tether> {
        let arm = def.anatomy.arms.iter().flatten().find(|arm| arm.end == body)?;
        Some(Tether {
            shoulder: Anchor { body: self.handles()[def.parent(arm.upper)], point: self.joints[arm.upper - 1].anchor },
            length: TETHER_LENGTH * (arm.length + def.bodies[body].shape.center().length()),
        })
    }

    fn middle(&self, def: &Checked, body: usize) -> Anchor {
        Anchor { body: self.handles()[body], point: def.bodies[body].shape.center() }
    }

    /// The point that is to be held, and the tether of its arm if it is a hand.
    fn resolve(&self, world: &PhysicsWorld, target: Grip<'_>) -> Result<(Anchor, Option<Tether>), Error> {
        match target {
            Grip::Object { id, point } => {
                let point =
                    world.bodies.get(id.into()).ok_or(Error::LostBody)?.position().inverse_transform_point(point);
                Error::unless(point.length() < 1e6, "world_point", "must be finite and within 1000 km of the object")?;
                Error::unless(!self.handles().contains(&id.into()), "object", "is one of its own bodies")?;
                Ok((Anchor { body: id.into(), point }, None))
            }
            Grip::Character { set, def, body } => {
                let other = set.rapier().ok_or(Error::LostBody)?;
                Error::unless(other.handles() != self.handles(), "object", "is one of its own bodies")?;
                Ok((other.middle(&def.0, body), other.tether(&def.0, body)))
            }
        }
    }

    pub(super) fn grip(
        &mut self,
        world: &mut PhysicsWorld,
        def: &Checked,
        hand: usize,
        target: Grip<'_>,
    ) -> Result<(), Error> {
        let (held, other_arm) = self.resolve(world, target)?;
        self.release(world, hand);
        let palm = self.middle(def, hand);
        let mut tie = |a: Anchor, b: Anchor, mut joint: GenericJoint| {
            joint.set_local_anchor1(a.point).set_local_anchor2(b.point).user_data = GRIP_MARK;
            world.insert_impulse_joint(a.body, b.body, joint)
        };
        let rope = |length: f32| GenericJoint::from(RopeJointBuilder::new(length));
        let mut joints = SmallVec::new();
        joints.push(tie(palm, held, SphericalJointBuilder::new().contacts_enabled(false).into()));
        match (self.tether(def, hand), other_arm) {
            // Hand in hand, the load goes from one chest to the other.
            (Some(own), Some(other)) => joints.push(tie(own.shoulder, other.shoulder, rope(own.length + other.length))),
            (Some(own), None) => joints.push(tie(own.shoulder, held, rope(own.length))),
            (None, Some(other)) => joints.push(tie(palm, other.shoulder, rope(other.length))),
            (None, None) => {}
        }
        self.grips.push(GripJoints { hand, joints });
        Ok(())
    }

    pub(super) fn release(&mut self, world: &mut PhysicsWorld, hand: usize) {
        for joint in self.grips.extract_if(.., |grip| grip.hand == hand).flat_map(|grip| grip.joints) {
            world.remove_impulse_joint(joint);
        }
    }

    pub(super) fn is_gripping(&self, world: &PhysicsWorld, hand: usize) -> bool {
        let holds = |grip: &GripJoints| grip.joints.iter().all(|joint| world.impulse_joints.contains(*joint));
        self.grips.iter().any(|grip| grip.hand == hand && holds(grip))
    }

    /// A joint of any grip by it or on it.
    pub(super) fn any_grip(&self, world: &PhysicsWorld) -> Option<ImpulseJointHandle> {
        let mut joints = self.handles().iter().flat_map(|handle| world.impulse_joints_with(*handle));
        joints.find(|(.., joint)| joint.data.user_data == GRIP_MARK).map(|(_, _, handle, _)| handle)
    }

    /// Ends its own grips, and those of others on it.
    pub(super) fn break_grips(&mut self, world: &mut PhysicsWorld) {
        while let Some(joint) = self.any_grip(world) {
            world.remove_impulse_joint(joint);
        }
        self.grips.clear();
    }
}
