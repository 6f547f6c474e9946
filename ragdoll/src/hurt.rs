//! The shapes that weapons strike: the same capsules as the bodies.

use sinew_physanim::Placement;
use sinew_rig::{ModelPose, Transform};

use crate::def::{BodyPart, Capsule, RagdollDef};

/// One body's capsule at one moment, and whose it is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HurtShape {
    /// The number that the ragdoll was spawned with.
    pub owner: u32,
    /// The body, as [`Ragdoll::hit`](crate::Ragdoll::hit) takes it.
    pub body: usize,
    /// What the body is.
    pub part: BodyPart,
    /// Where the body is, in world space.
    pub placement: Placement,
    /// The capsule in the body's own space.
    pub local: Capsule,
}

impl HurtShape {
    /// The capsule in world space.
    pub fn world(&self) -> Capsule {
        self.local.placed(self.placement)
    }
}

impl RagdollDef {
    /// The hurt shapes of a character at `root` in the pose `model`, with no physics. They grow with the root's scale.
    pub fn hurt_shapes<'a>(
        &'a self,
        owner: u32,
        root: Transform,
        model: &'a ModelPose,
    ) -> impl ExactSizeIterator<Item = HurtShape> + Clone + 'a {
        self.hurt_shapes_at(owner, root.scale.x.abs() / self.0.scale, self.map().placements(root, model))
    }

    pub(crate) fn hurt_shapes_at<'a>(
        &'a self,
        owner: u32,
        scale: f32,
        frames: impl ExactSizeIterator<Item = Placement> + Clone + 'a,
    ) -> impl ExactSizeIterator<Item = HurtShape> + Clone + 'a {
        frames.zip(self.bodies()).enumerate().map(move |(body, (placement, def))| HurtShape {
            owner,
            body,
            part: def.part,
            placement,
            local: def.shape.scaled(scale),
        })
    }
}

#[cfg(feature = "traces")]
impl HurtShape {
    /// The shape and where it is, for a [`Scene`](sinew_traces::Scene). A hit on it reports the owner, and the body as
    /// its part. Two placements from consecutive ticks make its [`Motion`](sinew_traces::Motion).
    pub fn to_traces(&self) -> (sinew_traces::Hurt, Placement) {
        let shape = sinew_traces::Shape::capsule(self.local.a, self.local.b, self.local.radius);
        (sinew_traces::Hurt::body(self.owner, self.body as u32, shape), self.placement)
    }
}
