//! One tree of links, between steps.

use super::aims::Aims;
use super::bounds::Bounds;
use super::build::has_weight;
use super::contact::{Contact, Memory, Touch};
use super::easing::Easing;
use super::link::{Collider, Kind};
use super::placed::{Placed, Speeds};
use super::scenery::Surroundings;
use super::state::{Limit, Motion, Servo, Springs, Velocity, Weight, Whole};
use crate::error::Status;
use crate::glam::{Mat3, Vec3};
use crate::host::BodyId;
use crate::lanes::BLOCK;
use crate::vector::in_range;
use crate::{Body, Placement};

/// A link as the solver keeps it.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)] // What every step reads comes first, to share cache lines.
pub(super) struct LinkState {
    pub motion: Motion,
    /// The body that it grips or is gripped by, and so does not collide with.
    pub partner: Option<BodyId>,
    /// The first link stands in for its own.
    pub parent: usize,
    /// Its place in the tree's `springs`.
    pub springs: u16,
    pub is_immovable: bool,
    pub kind: Kind,
    /// Its true mass and inertia. `weight` has far more while it is not simulated.
    pub mass: f32,
    pub weight: Weight,
    pub inertia: Mat3,
    pub limit: Limit,
    pub servo: Servo,
}

/// Whether a tree takes part in the steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Activity {
    #[default]
    Awake,
    Asleep,
    Disabled,
}

/// Rigid links that hang from one another by joints which cannot open. A [`Solver`](super::Solver) moves it.
///
/// Links are numbered as in the list that it was made from. All that goes in and out is in world space.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Tree {
    pub(super) links: Vec<LinkState>,
    /// One for each [`BLOCK`] of links.
    pub(super) aims: Vec<Aims>,
    /// The different motors that its links have.
    pub(super) springs: Vec<Springs>,
    /// Names the parents and the kinds of joint. Trees with the same can share a batch.
    pub(super) build: u64,
    /// Names the masses and the limits. A lane that last held the same need not take them again.
    pub(super) make: u64,
    /// The same for the motors.
    pub(super) tuning: u64,
    /// Whole metres, near the tree. Positions are from here, so a tree is as exact at 10 km as at 1 m.
    pub(super) origin: Vec3,
    pub(super) mass: f32,
    /// The mass that its contacts may have to bear: its own, or for a prop, also that of those who lie on it.
    pub(super) burden: f32,
    pub(super) whole: Whole,
    pub(super) is_pinned: bool,
    /// Whether pins carry the whole weight of every link.
    pub(super) is_carried: bool,
    pub(super) is_weakened: bool,
    pub(super) has_muscles: bool,
    pub(super) has_servos: bool,
    pub(super) spin_damping: f32,

    /// In the order of their links.
    pub(super) colliders: Vec<Collider>,
    /// The layers that any collider is in, and that any meets.
    pub(super) layers: (u8, u8),
    pub(super) groups: u32,
    pub(super) collides_with_itself: bool,
    /// Pairs of links, the lower first, that never collide; and those that overlapped, and do not until they have parted.
    pub(super) never: Vec<[u8; 2]>,
    pub(super) overlapping: Vec<[usize; 2]>,

    /// These follow from the links, unless `is_stale`.
    pub(super) placed: Vec<Placed>,
    pub(super) bounds: Bounds,
    pub(super) speeds: Speeds,
    pub(super) is_stale: bool,

    pub(super) activity: Activity,
    pub(super) may_sleep: bool,
    /// Whether it has been disturbed since the last step: it then stays awake, or is looked at though asleep.
    pub(super) is_roused: bool,
    pub(super) is_lost: bool,
    /// How many passes its last substep took. A batch takes as many as its slowest lane, so like is seated with like.
    pub(super) passes: u32,

    pub(super) memory: Memory,
    pub(super) easing: Easing,
    pub(super) touches: Vec<Touch>,
    pub(super) surroundings: Surroundings,
    /// Its job lends it this list for a step.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) contacts: Vec<Contact>,
    /// All that its couplings gave it in this substep, about the first link's joint, if its momentum is to be made just that.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) received: Option<Velocity>,
    /// While it balances: by how much the impulses between its own links are not equal and opposite in this substep, and
    /// were not in the earlier ones of this step, N·s. Friction takes that off a body that lies.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) leaking: Vec3,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) leaked: Vec3,
}

impl Tree {
    /// The most links that a tree can have.
    pub const MAX_LINKS: usize = 256;

    /// How many links it has.
    #[expect(clippy::len_without_is_empty, reason = "a tree always has a link")]
    pub fn len(&self) -> usize {
        self.links.len()
    }

    /// Each link's state. One that is not simulated has a mass of zero.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = Body> + Clone + '_ {
        self.links.iter().map(|link| link.body(self.origin))
    }

    /// Brings a copy of [`bodies`](Self::bodies) up to date. This is quicker than making a new one.
    pub fn read(&self, bodies: &mut [Body]) {
        for (body, link) in bodies.iter_mut().zip(&self.links) {
            if self.is_roused || body.mass != link.weight.mass {
                *body = link.body(self.origin);
            } else {
                body.placement = Placement::new(link.motion.position + self.origin, link.motion.rotation);
                (body.linear_velocity, body.angular_velocity) = (link.motion.linear, link.motion.angular);
            }
        }
    }

    /// One link's state.
    pub fn body(&self, link: usize) -> Option<Body> {
        self.links.get(link).map(|link| link.body(self.origin))
    }

    /// Gives each link the placement and the velocities of its body, and wakes the tree. The joints are then where those
    /// placements put them.
    pub fn set_bodies(&mut self, bodies: &[Body]) -> Status {
        if bodies.len() != self.links.len() {
            return Status::Mismatch;
        }
        if !bodies.iter().all(Body::is_valid) {
            return Status::BadNumber;
        }
        self.place(|i| &bodies[i]);
        self.find_overlaps();
        Status::Ok
    }

    /// Changes a link's mass (kg), its centre of mass (m) and its inertia about that (kg·m²), in its own frame.
    pub fn set_mass(&mut self, link: usize, mass: f32, center: Vec3, inertia: Mat3) -> Status {
        let (number, Some(link)) = (link, self.links.get_mut(link)) else { return Status::Mismatch };
        let body = Body::new(Placement::IDENTITY, mass, center, inertia);
        if !(body.is_valid() && has_weight(&body)) {
            return Status::BadNumber;
        }
        let moved = link.motion.rotation * (center - link.weight.center);
        link.motion.linear += link.motion.angular.cross(moved);
        self.aims[number / BLOCK].pace.shift(number, moved);
        self.aims[number / BLOCK].chord.shift(number, moved);
        (link.mass, link.weight.center, link.inertia) = (mass, center, inertia);
        self.weigh();
        self.measure_reach();
        self.wake();
        Status::Ok
    }

    /// Strikes a link at `point` with `impulse`, in N·s, and wakes the tree.
    pub fn apply_impulse(&mut self, link: usize, point: Vec3, impulse: Vec3) -> Status {
        let Some(state) = self.links.get(link) else { return Status::Mismatch };
        let (arm, rotation) = (point - self.origin - state.center(), state.motion.rotation);
        let spin = rotation * (state.inertia.inverse() * (rotation.conjugate() * arm.cross(impulse)));
        self.add_velocity(link, impulse / state.mass, spin)
    }

    /// Adds to a link's velocity at its centre of mass (m/s) and to its spin (rad/s), and wakes the tree.
    pub fn add_velocity(&mut self, link: usize, linear: Vec3, angular: Vec3) -> Status {
        let Some(link) = self.links.get_mut(link) else { return Status::Mismatch };
        if !in_range(linear.abs() + angular.abs()) {
            return Status::BadNumber;
        }
        if !link.is_immovable {
            (link.motion.linear, link.motion.angular) = (link.motion.linear + linear, link.motion.angular + angular);
        }
        self.wake();
        Status::Ok
    }

    /// Damps each link's spin while the tree touches something, in 1/s, so that round limbs stop rolling. Default 0.
    pub fn set_spin_damping(&mut self, damping: f32) -> Status {
        if !(0.0..1e6).contains(&damping) {
            return Status::BadNumber;
        }
        self.spin_damping = damping;
        Status::Ok
    }

    /// Gives each joint dry friction, as the angular acceleration of its branch that it holds back, in rad/s². A little
    /// stops the last swaying of a limb. Default 0.
    pub fn set_joint_friction(&mut self, friction: f32) -> Status {
        if !(0.0..1e6).contains(&friction) {
            return Status::BadNumber;
        }
        self.whole.joint_friction = friction;
        Status::Ok
    }

    /// Takes it out of the steps and the queries, or puts it back. It keeps its state meanwhile, and costs no time.
    pub fn set_enabled(&mut self, enabled: bool) {
        if enabled != self.is_enabled() {
            (self.activity, self.is_roused) = (if enabled { Activity::Awake } else { Activity::Disabled }, true);
            self.touches.clear();
            self.memory.clear();
        }
    }

    /// Whether it takes part in the steps.
    pub fn is_enabled(&self) -> bool {
        self.activity != Activity::Disabled
    }

    /// Says that it has come to rest, or that it no longer has. It falls asleep once all that it touches is at rest too,
    /// and wakes by itself when it is moved or loses its support. Asleep on something that moves, it rides along.
    pub fn allow_sleep(&mut self, allowed: bool) {
        if std::mem::replace(&mut self.may_sleep, allowed) && !allowed {
            self.wake();
        }
    }

    /// Whether it is asleep.
    pub fn is_asleep(&self) -> bool {
        self.activity == Activity::Asleep
    }

    /// Whether a step gave it a state that is not finite, or a speed over 20 km/s. It then keeps the one before, and stays still until
    /// [`set_bodies`](Self::set_bodies).
    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    /// What pushed on its links in the last step.
    pub fn touches(&self) -> &[Touch] {
        &self.touches
    }

    pub(super) fn wake(&mut self) {
        if self.is_asleep() {
            self.activity = Activity::Awake;
        }
        (self.is_roused, self.is_stale) = (true, true);
    }

    pub(super) fn is_stepped(&self) -> bool {
        self.is_enabled() && !self.is_lost
    }
}

impl LinkState {
    /// Its centre of mass, from the tree's origin.
    pub fn center(&self) -> Vec3 {
        self.motion.position + self.motion.rotation * self.weight.center
    }

    /// The velocity of the point that is `arm` from its joint.
    pub fn velocity_at(&self, arm: Vec3) -> Vec3 {
        self.motion.linear + self.motion.angular.cross(arm - self.motion.rotation * self.weight.center)
    }

    #[inline]
    pub fn body(&self, origin: Vec3) -> Body {
        let placement = Placement::new(self.motion.position + origin, self.motion.rotation);
        let (mass, inertia) = if self.is_immovable { (0.0, Mat3::ZERO) } else { (self.mass, self.inertia) };
        Body::new(placement, mass, self.weight.center, inertia).with_velocity(self.motion.linear, self.motion.angular)
    }
}
