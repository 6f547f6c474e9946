//! One tree of links, between steps.

use super::aims::Aims;
use super::bounds::Bounds;
use super::contact::{Contact, Memory, Touch};
use super::easing::Easing;
use super::link::{Collider, Kind, Link};
use super::scenery::Surroundings;
use super::state::{Limit, Motion, Servo, Springs, Tensor, Velocity, Weight, Whole, name};
use crate::drive::misplaced;
use crate::error::{Error, Status};
use crate::glam::{Mat3, Vec3, Vec3A};
use crate::host::{BodyId, Capsule};
use crate::lanes::BLOCK;
use crate::vector::in_range;
use crate::{Body, Placement};

/// The radius of gyration of a standing person about his centre of mass, m.
const PERSON_RADIUS: f32 = 0.45;
/// A limit resists with the inertia of the tree's mass at this radius, for a person, m; but with no more than this many
/// times its link's inertia, which is what `f32` can bear.
const LIMIT_RADIUS: f32 = 0.65;
const LIMIT_RATIO: f32 = 2e4;
/// A link that is not simulated weighs this many times as much as the whole tree.
const IMMOVABLE: f32 = 3000.0;
/// The origin moves to the tree once that is this far from it, m.
const ORIGIN_RANGE: f32 = 4.0;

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

/// A collider where it is now, from the tree's origin.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Placed {
    pub a: Vec3A,
    pub b: Vec3A,
    pub bounds: Bounds,
    /// The velocity of its link's centre of mass, and the most that any point of it differs from that, m/s.
    pub velocity: Vec3A,
    pub sweep: f32,
    pub radius: f32,
}

/// How fast a tree moves, in m/s and rad/s.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Speeds {
    /// The fastest point, relative to the centre of mass.
    pub inner: f32,
    /// The fastest point and the fastest spin that are not the animation's: relative to its target for a pinned link.
    pub stray: f32,
    pub spin: f32,
    /// The most that a pin is about to add to a link's speed.
    pub lurch: f32,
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
    pub(super) never: Vec<[usize; 2]>,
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
}

impl Tree {
    /// The most links that a tree can have.
    pub const MAX_LINKS: usize = 256;

    /// A limp tree with no colliders.
    ///
    /// # Errors
    /// If there are no links or too many, if a parent does not come before its child, if a link has no mass or inertia
    /// or a number that is not finite, or if a joint's range is impossible.
    pub fn new(links: &[Link]) -> Result<Self, Error> {
        Self::check(links)?;
        let mut tree: Self = Self::empty();
        tree.rebuild(links);
        Ok(tree)
    }

    /// One with no links yet, and the default settings.
    pub(super) fn empty() -> Self {
        Self { groups: u32::MAX, collides_with_itself: true, ..Self::default() }
    }

    pub(super) fn check(links: &[Link]) -> Result<(), Error> {
        if links.is_empty() {
            return Err(Error::NoBodies);
        }
        Error::check("the number of links", links.len() as f32, 1.0..=Self::MAX_LINKS as f32)?;
        if let Some(body) = misplaced(links.iter().map(|link| link.parent)) {
            return Err(Error::BadParent { body: body.to_string() });
        }
        for (i, link) in links.iter().enumerate() {
            link.joint.check(i)?;
            if !(link.body.is_valid() && has_weight(&link.body)) {
                let why = "must be finite, with a unit rotation, and a mass and an inertia above zero".to_owned();
                return Err(Error::Invalid { what: format!("the body of link {i}"), why });
            }
        }
        Ok(())
    }

    /// Makes it the tree of `links`, which are valid.
    pub(super) fn rebuild(&mut self, links: &[Link]) {
        self.links.clear();
        self.links.extend(links.iter().enumerate().map(|(i, link)| {
            let (joint, body) = (link.joint, &link.body);
            let (parent_axes, axes) = (joint.parent_axes.normalize(), joint.axes.normalize());
            LinkState {
                parent: link.parent.unwrap_or(0),
                kind: if i == 0 { Kind::Free } else { joint.kind },
                limit: Limit { parent_axes, axes, range: joint.range, weight: 0.0 },
                weight: Weight { center: body.local_center, ..Weight::default() },
                mass: body.mass,
                inertia: body.local_inertia,
                ..LinkState::default()
            }
        }));
        self.aims.reserve_exact(links.len().div_ceil(BLOCK).saturating_sub(self.aims.len()));
        self.aims.resize(links.len().div_ceil(BLOCK), Aims::default());
        self.springs.resize(1, Springs::default());
        self.build = name(0, self.links.iter().map(|link| link.parent as u64 * 4 + link.kind as u64));
        self.place(|i| &links[i].body);
        self.mass = self.links.iter().map(|link| link.mass).sum();
        let center = self.links.iter().map(|link| link.center() * link.mass).sum::<Vec3>() / self.mass;
        let second = |link: &LinkState| link.mass * link.center().distance_squared(center) + 0.5 * trace(link.inertia);
        let size: f32 = (self.links.iter().map(second).sum::<f32>() / self.mass).sqrt() / PERSON_RADIUS;
        // Rounded to five binary places, so that trees of one make have the same numbers wherever they were built.
        self.whole.size = f32::from_bits((size.to_bits() + (1 << 17)) >> 18 << 18);
        self.weigh();
    }

    /// Works out what follows from the masses.
    pub(super) fn weigh(&mut self) {
        self.mass = self.links.iter().map(|link| link.mass).sum();
        self.burden = self.mass;
        let radius = LIMIT_RADIUS * self.whole.size;
        let inertia = self.mass * radius * radius;
        for link in &mut self.links {
            (link.weight.mass, link.weight.inertia) = if link.is_immovable {
                (IMMOVABLE * self.mass, (Mat3::IDENTITY * (IMMOVABLE * inertia)).into())
            } else {
                (link.mass, link.inertia.into())
            };
            link.limit.weight = inertia.min(LIMIT_RATIO * trace(link.inertia) / 3.0);
        }
        self.make = 0;
        for LinkState { weight, limit, .. } in &self.links {
            let Tensor { xx, yy, zz, xy, xz, yz } = weight.inertia;
            let (center, range) = (weight.center.extend(weight.mass), limit.range.extend(limit.weight));
            let rows = [
                center.into(),
                range.into(),
                limit.parent_axes.into(),
                limit.axes.into(),
                [xx, yy, zz, xy],
                [xz, yz, 0.0, 0.0],
            ];
            self.make = name(self.make, rows.as_flattened().iter().map(|number: &f32| number.to_bits().into()));
        }
        self.is_stale = true;
    }

    fn place<'a>(&mut self, body: impl Fn(usize) -> &'a Body) {
        self.origin = body(0).placement.position.round();
        for i in 0..self.links.len() {
            let (own, parent) = (body(i), body(self.links[i].parent).placement);
            let (position, rotation) = (own.placement.position - self.origin, own.placement.rotation.normalize());
            let anchor = parent.rotation.normalize().conjugate() * (own.placement.position - parent.position);
            let link = &mut self.links[i];
            link.motion =
                Motion { position, rotation, linear: own.linear_velocity, angular: own.angular_velocity, anchor };
        }
        self.aims.iter_mut().for_each(|aims| aims.pace = aims.chord);
        self.memory.clear();
        self.is_lost = false;
        self.wake();
    }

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

    /// Keeps the origin near the tree.
    pub(super) fn recenter(&mut self) {
        let position = self.links[0].motion.position;
        if position.abs().max_element() > ORIGIN_RANGE {
            let shift = position.round();
            self.origin += shift;
            self.links.iter_mut().for_each(|link| link.motion.position -= shift);
            self.is_stale = true;
        }
    }

    /// Places the colliders, and works out the bounds and the speeds.
    pub(super) fn refresh(&mut self) {
        let (mut momentum, mut mass) = (Vec3A::ZERO, 0.0);
        for link in &self.links {
            momentum += Vec3A::from(link.motion.linear) * link.weight.mass;
            mass += link.weight.mass;
        }
        let velocity = momentum / mass;
        let (mut inner, mut stray, mut spin, mut bounds) = (0.0f32, 0.0f32, 0.0f32, Bounds::EMPTY);
        let mut colliders = self.colliders.iter().zip(&mut self.placed).peekable();
        for (i, link) in self.links.iter().enumerate() {
            let Motion { position, rotation, linear, angular, .. } = link.motion;
            let (position, linear, own_spin) = (Vec3A::from(position), Vec3A::from(linear), angular.length());
            let (aims, hold) = (&self.aims[i / BLOCK], self.springs[usize::from(link.springs)].pins.position_hold);
            let reach: f32 = aims.reach.get(i);
            let speed = linear.distance(velocity) + own_spin * reach;
            inner = larger(inner, speed);
            if hold >= 1.0 {
                let pace: Velocity = aims.pace.get(i);
                let own_spin = angular.distance(pace.angular);
                stray = larger(stray, linear.distance(pace.linear.into()) + own_spin * reach);
                spin = larger(spin, own_spin);
            } else {
                (stray, spin) = (larger(stray, speed), larger(spin, own_spin));
            }
            while let Some((collider, placed)) = colliders.next_if(|(collider, _)| collider.link == i) {
                let Capsule { a, b, radius } = collider.shape;
                let (a, b) = (position + rotation * Vec3A::from(a), position + rotation * Vec3A::from(b));
                let own = Bounds { min: a.min(b) - radius, max: a.max(b) + radius };
                *placed = Placed { a, b, bounds: own, velocity: linear, sweep: own_spin * reach, radius };
                bounds = bounds.union(own);
            }
        }
        (self.whole.velocity, self.bounds, self.is_stale) = (velocity.into(), bounds, false);
        self.speeds = Speeds { inner, stray, spin, ..self.speeds };
    }

    /// Its bounds in world space.
    pub(super) fn world_bounds(&self) -> Bounds {
        self.bounds.translated(self.origin.into())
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

/// As `f32::max` if `most` is a number, in one instruction.
#[inline]
fn larger(most: f32, other: f32) -> f32 {
    if other > most { other } else { most }
}

fn trace(inertia: Mat3) -> f32 {
    inertia.x_axis.x + inertia.y_axis.y + inertia.z_axis.z
}

fn has_weight(body: &Body) -> bool {
    let (inertia, minor) =
        (body.local_inertia / trace(body.local_inertia), |m: Mat3| m.x_axis.x * m.y_axis.y - m.x_axis.y * m.y_axis.x);
    let is_positive = inertia.x_axis.x > 0.0 && minor(inertia) > 0.0 && inertia.determinant() > 0.0;
    body.mass >= 1e-6 && trace(body.local_inertia) > 1e-15 && is_positive
}
