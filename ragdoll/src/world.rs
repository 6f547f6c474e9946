//! The seam between a ragdoll's behaviour and whatever simulates its bodies.
//!
//! A game needs only the name [`World`], and passes a [`SolverWorld`](crate::SolverWorld) or a rapier `PhysicsWorld`
//! wherever one is asked for. The rest of this module is for those who write a back end.

pub use sinew_physanim::host::BodyId;
use sinew_physanim::host::{ColliderId, Host};
pub use sinew_physanim::solver::JointMotor;
use sinew_physanim::{Body, Drive, Placement, Status};

use crate::behavior::{CROWDING_TIME, STILL};
use crate::def::{Capsule, RagdollDef};
use crate::error::Error;
use crate::glam::Vec3;
use crate::item::{Item, ItemId};
use crate::settings::Settings;

/// A [`Host`] that also simulates ragdolls' bodies. Each call is about one whole ragdoll, and bodies are numbered as in
/// its definition. Everything is in world space.
///
/// Only [`Ragdoll`](crate::Ragdoll) calls these. A [`BodySet`] from another back end counts as lost.
pub trait World: Host {
    /// Adds bodies at rest at `placements`. They are [`Activity::Paused`] at first.
    ///
    /// # Errors
    /// If this back end cannot simulate the definition.
    fn insert_bodies(&mut self, def: &RagdollDef, placements: &[Placement]) -> Result<BodySet, Error>;

    /// Removes the bodies, with their joints, items and grips.
    fn remove_bodies(&mut self, set: BodySet);

    /// Whether every body and joint is still there.
    fn bodies_exist(&self, set: &BodySet) -> bool;

    /// Puts the bodies into the simulation, or takes them out.
    fn set_activity(&mut self, set: &mut BodySet, def: &RagdollDef, activity: Activity);

    /// Gives each body the placement and velocities in `bodies`, and wakes it.
    fn write_bodies(&mut self, set: &mut BodySet, def: &RagdollDef, bodies: &[Body]);

    /// Copies the bodies' state into `bodies`. One that is gone or not finite is left alone, and gives `LostBody`.
    fn read_bodies(&self, set: &mut BodySet, bodies: &mut [Body]) -> Status;

    /// Sets the bodies up for the world's next step, and moves the drive on by that step.
    fn drive_bodies(&mut self, set: &mut BodySet, step: BodyStep<'_>) -> Status;

    /// Adds `force` newtons at `point` of a body, for the step that [`drive_bodies`](Self::drive_bodies) has set up.
    fn add_body_force(&mut self, set: &BodySet, body: usize, point: Vec3, force: Vec3);

    /// Adds to a body's velocity at its centre of mass (m/s) and to its spin (rad/s), at once, and wakes it.
    fn add_body_velocity(&mut self, set: &BodySet, body: usize, linear: Vec3, angular: Vec3);

    /// Whether the bodies are asleep.
    fn bodies_asleep(&self, set: &BodySet) -> bool;

    /// Reports each contact of the last step in which something else pushed on one of the bodies.
    fn body_contacts(&self, set: &BodySet, report: &mut dyn FnMut(BodyContact));

    /// Reports each collider in a box that can move and that these bodies could touch: props and kinematic parts of the
    /// level, fallen characters, and standing ones that are solid.
    fn nearby_bodies(&self, set: &BodySet, search: &Search, report: &mut dyn FnMut(NearbyBody));

    /// Notes where the trunk of a dormant character is, or with `None` that it no longer needs to be found.
    fn mark_dormant(&mut self, _set: &mut BodySet, _trunk: Option<Capsule>) {}

    /// Whether the bounds of another character's trunk, as they were marked before the last step, reach into a box.
    fn finds_dormant(&self, _set: &BodySet, _min: Vec3, _max: Vec3) -> bool {
        false
    }

    /// Adds an item's mass and shape to a body, with the item's origin at `origin` in the body's frame.
    ///
    /// # Errors
    /// If the body is lost, or the shape has no volume.
    fn attach_item(
        &mut self,
        set: &mut BodySet,
        def: &RagdollDef,
        body: usize,
        origin: Placement,
        item: &Item,
    ) -> Result<ItemId, Error>;

    /// Takes an item off again.
    fn detach_item(&mut self, set: &mut BodySet, def: &RagdollDef, item: ItemId);

    /// Ties the middle of body `hand` to `target`, in place of whatever it held.
    ///
    /// # Errors
    /// If the target is not in the world, is out of all reach, or is one of these bodies.
    fn add_grip(&mut self, set: &mut BodySet, def: &RagdollDef, hand: usize, target: Grip<'_>) -> Result<(), Error>;

    /// Ends the grip of one hand; or with `None`, every grip by these bodies and on them.
    fn remove_grip(&mut self, set: &mut BodySet, hand: Option<usize>);

    /// Whether a hand's grip still holds; or with `None`, whether there is any grip by these bodies or on them.
    fn has_grip(&self, set: &BodySet, hand: Option<usize>) -> bool;
}

/// What a back end needs to find one ragdoll's bodies. The ragdoll keeps it, so it is part of a snapshot.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BodySet(pub(crate) Stored);

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Stored {
    Key(u64),
    Solver(crate::solver::Bodies),
    /// rapier's world has no place for what goes with the bodies, so that travels here.
    #[cfg(feature = "rapier")]
    Rapier(Box<crate::rapier::Bodies>),
}

impl BodySet {
    /// For a back end that keeps the bodies' state itself, under `key`.
    pub const fn new(key: u64) -> Self {
        Self(Stored::Key(key))
    }

    /// The key that it was made with. `None` for bodies in rapier or in the solver.
    pub fn key(&self) -> Option<u64> {
        match self.0 {
            Stored::Key(key) => Some(key),
            _ => None,
        }
    }
}

/// Where [`World::nearby_bodies`] looks, in world space.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Search {
    /// The lowest corner of the box.
    pub min: Vec3,
    /// The highest.
    pub max: Vec3,
    /// The host's collision groups that count, as bits.
    pub groups: u32,
    /// The velocity of the character who looks, m/s.
    pub velocity: Vec3,
    /// The corners of a box around it.
    pub(crate) personal_space: [Vec3; 2],
}

impl Search {
    /// Whether anything within these corners, and of this top speed relative to [`velocity`](Self::velocity), could be about
    /// to touch the character who looks. If not, a standing character there may be left out.
    pub fn is_threatened(&self, [min, max]: [Vec3; 2], speed: f32) -> bool {
        let gap: Vec3 = (min - self.personal_space[1]).max(self.personal_space[0] - max);
        speed > STILL && gap.max_element() < CROWDING_TIME * speed
    }
}

/// How far a ragdoll's bodies take part in the simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Activity {
    /// Fully.
    Simulated,
    /// They sit out a step, and keep their state.
    Paused,
    /// They are out for long, and should cost nothing. They may forget their placements and velocities, which are written
    /// when they come back.
    Dormant,
}

/// What one body collides with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Collision {
    /// Nothing: it is passing through scenery.
    None,
    /// Only props that are marked to be kicked: a pinned shin or foot.
    MarkedProps,
    /// Scenery, props and fallen characters.
    Standing,
    /// Those, and other standing characters.
    StandingSolid,
    /// Scenery and props; and if [`Settings::fallen_collide`], all characters, its own too.
    Fallen {
        /// Whether the items that it carries meet scenery and props.
        items: bool,
    },
}

/// All that a back end needs to set one ragdoll up for a step.
#[derive(Debug)]
#[non_exhaustive]
pub struct BodyStep<'a> {
    /// Shapes, masses and limits.
    pub def: &'a RagdollDef,
    /// Friction, groups, substeps and the like.
    pub settings: &'a Settings,
    /// The motors, and the blows that wait.
    pub drive: &'a mut Drive,
    /// The bodies' state when it was last read. Bring it up to date.
    pub bodies: &'a mut [Body],
    /// Where the bodies should be after the step. Their distances from each other are the joints' anchors.
    pub targets: &'a [Placement],
    /// What each body collides with.
    pub collisions: &'a [Collision],
    /// What carries the character.
    pub ground: Option<ColliderId>,
    /// The velocity of that, m/s.
    pub ground_velocity: Vec3,
    /// Whether the character is down.
    pub fallen: bool,
    /// Whether something may strike, pull or throw it in this step, so that it needs the solver's full effort.
    pub disturbed: bool,
    /// Whether it has come to rest on what carries it. It should then not creep, and should sleep if it may.
    pub at_rest: bool,
    /// While it balances, the motor in the joint above each body; the first body's is unused. Empty otherwise.
    ///
    /// The drive's own motors are limp meanwhile, so it only delivers blows. Gravity and joint limits act in full.
    pub joint_motors: &'a [JointMotor],
    /// While it balances, the flat soles that stand in for the capsules of its feet, and of shins that would
    /// reach the ground. Empty otherwise.
    pub soles: &'a [Sole],
}

/// The flat underside of a foot: the convex hull of four balls.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Sole {
    /// The foot.
    pub body: usize,
    /// The balls' centres, in order around the sole, in the body's frame, m. The middle of a sole can rest on the edge
    /// of a stair, so test the capsules between them and not the balls alone.
    pub corners: [Vec3; 4],
    /// In metres.
    pub radius: f32,
    /// Its coefficient of friction. A contact also goes by the ground's, so that ice is slippery.
    pub friction: f32,
}

/// What kind of thing a body touches or is near.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum BodyKind {
    /// Fixed or kinematic.
    Level,
    /// A loose object.
    Prop,
    /// Part of a character on its feet.
    Standing,
    /// Part of a character that is down.
    Fallen,
}

/// A push on one of a ragdoll's bodies in the last step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyContact {
    /// The body that was pushed.
    pub body: usize,
    /// The collider that pushed.
    pub collider: ColliderId,
    /// That collider's rigid body, if it has one.
    pub other: Option<BodyId>,
    /// What that is.
    pub kind: BodyKind,
    /// Where it pushed, m: the mean of the points of contact, weighted by their impulses.
    pub point: Vec3,
    /// What the body received along the contact's normal, N·s.
    pub impulse: Vec3,
    /// How fast the collider's surface runs over the collider, as on a conveyor, m/s.
    pub surface_velocity: Vec3,
}

/// A collider that can move, near a ragdoll.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NearbyBody {
    /// Its rigid body.
    pub id: BodyId,
    /// What that is.
    pub kind: BodyKind,
    /// The lowest corner of the collider's bounds, m.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
    /// The body's centre of mass, m.
    pub center: Vec3,
    /// The velocity of that, m/s.
    pub linear_velocity: Vec3,
    /// In rad/s.
    pub angular_velocity: Vec3,
}

impl NearbyBody {
    /// The velocity of the point of it that is at `point`, m/s.
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.linear_velocity + self.angular_velocity.cross(point - self.center)
    }
}

/// What a hand takes hold of.
#[derive(Clone, Copy, Debug)]
pub enum Grip<'a> {
    /// Any rigid body.
    Object {
        /// Which one.
        id: BodyId,
        /// Where on it, in world space.
        point: Vec3,
    },
    /// The middle of a body of another ragdoll.
    Character {
        /// That ragdoll's bodies.
        set: &'a BodySet,
        /// Its definition.
        def: &'a RagdollDef,
        /// The body that is held.
        body: usize,
    },
}
