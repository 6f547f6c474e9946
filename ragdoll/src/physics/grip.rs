//! A hand that holds on to another rigid body.

use rapier3d::prelude::{
    GenericJoint, ImpulseJointHandle, PhysicsWorld, RigidBodyHandle, RopeJointBuilder, SphericalJointBuilder,
};
use smallvec::SmallVec;

use super::Physics;
use crate::def::Checked;
use crate::glam::Vec3;

/// Marks the joints of a grip, so that the one who is held can find them too.
const GRIP_MARK: u128 = u128::from_be_bytes(*b"sinew-ragdoll-gr");
/// The length of a tether over that of the straight arm. A little short, so that it takes the load first.
const TETHER: f32 = 0.97;

/// A point on a rigid body, in that body's frame.
pub(crate) type Anchor = (RigidBodyHandle, Vec3);

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Grip {
    hand: usize,
    joints: SmallVec<[ImpulseJointHandle; 3]>,
}

impl Physics {
    /// If `body` is a hand: its arm's shoulder, and how far its palm may be from there.
    ///
    /// A whole body that hangs from one light hand pulls wrist, elbow and shoulder open by centimetres, because the
    /// solver passes a load poorly through light bodies. A rope from the grip straight to the chest carries it instead.
    pub fn tether(&self, def: &Checked, body: usize) -> Option<(Anchor, f32)> {
        let arm = def.anatomy.arms.iter().flatten().find(|arm| arm.end == body)?;
        let shoulder = (self.handles()[def.map.parents()[arm.upper]?], self.links[arm.upper - 1].anchor);
        Some((shoulder, TETHER * (arm.length + def.bodies[body].shape.center().length())))
    }

    /// Ties the middle of body `hand` to `held`. `other_arm` is the [`tether`](Self::tether) of a hand that is held.
    pub fn grip(
        &mut self,
        world: &mut PhysicsWorld,
        def: &Checked,
        hand: usize,
        held: Anchor,
        other_arm: Option<(Anchor, f32)>,
    ) {
        self.release(world, hand);
        let palm = (self.handles()[hand], def.bodies[hand].shape.center());
        let mut tie = |a: Anchor, b: Anchor, mut joint: GenericJoint| {
            joint.set_local_anchor1(a.1).set_local_anchor2(b.1).user_data = GRIP_MARK;
            world.insert_impulse_joint(a.0, b.0, joint)
        };
        let rope = |length: f32| GenericJoint::from(RopeJointBuilder::new(length));
        let mut joints = SmallVec::new();
        joints.push(tie(palm, held, SphericalJointBuilder::new().contacts_enabled(false).into()));
        match (self.tether(def, hand), other_arm) {
            // Hand in hand, the load goes from one chest to the other.
            (Some((own, a)), Some((other, b))) => joints.push(tie(own, other, rope(a + b))),
            (Some((own, length)), None) => joints.push(tie(own, held, rope(length))),
            (None, Some((other, length))) => joints.push(tie(palm, other, rope(length))),
            (None, None) => {}
        }
        self.grips.push(Grip { hand, joints });
    }

    pub fn release(&mut self, world: &mut PhysicsWorld, hand: usize) -> bool {
        let Some(index) = self.grips.iter().position(|grip| grip.hand == hand) else { return false };
        for joint in self.grips.remove(index).joints {
            world.remove_impulse_joint(joint);
        }
        true
    }

    pub fn is_gripping(&self, hand: usize) -> bool {
        self.grips.iter().any(|grip| grip.hand == hand)
    }

    /// Lets go of whatever has left the world or broken free. Walking every body's joints for the grips of others is
    /// dear, so a calm character skips that; a pull ends the calm.
    pub fn check_grips(&mut self, world: &mut PhysicsWorld) {
        for i in (0..self.grips.len()).rev() {
            if !self.grips[i].joints.iter().all(|joint| world.impulse_joints.contains(*joint)) {
                self.release(world, self.grips[i].hand);
            }
        }
        if self.held || self.restless > 0.0 {
            self.notice_grips(world);
        }
    }

    fn grip_joint(&self, world: &PhysicsWorld) -> Option<ImpulseJointHandle> {
        let mut joints = self.handles().iter().flat_map(|handle| world.impulse_joints_with(*handle));
        joints.find(|(.., joint)| joint.data.user_data == GRIP_MARK).map(|(_, _, handle, _)| handle)
    }

    /// Looks whether another has hold of it.
    pub fn notice_grips(&mut self, world: &PhysicsWorld) {
        self.held = self.grip_joint(world).is_some();
    }

    /// Whether it holds anything, or was held when it last looked.
    pub fn is_tied(&self) -> bool {
        self.held || !self.grips.is_empty()
    }

    /// Ends its own grips, and those of others on it.
    pub fn break_grips(&mut self, world: &mut PhysicsWorld) {
        while let Some(joint) = self.grip_joint(world) {
            world.remove_impulse_joint(joint);
        }
        self.check_grips(world);
    }
}
