//! Trees of one build side by side, and their way into the lanes and out again.

use fearless_simd::Simd;

use super::algebra::{Matrix, Symmetric};
use super::pass::{Branch, Elimination};
use super::{Kernel, Substep};
use crate::glam::{Vec3, Vec3A};
use crate::lanes::{BLOCK, Lane, MOST_LANES, Mask, Real, Rotation, Vector, Wide, own_frame, wide};
use crate::solver::group::{Member, USUAL_CONTACTS};
use crate::solver::link::Kind;
use crate::solver::state;
use crate::solver::tree::Tree;

wide!(pub(super) Weight of state::Weight { mass: Real, center: Vector, inertia: Symmetric });
wide!(pub(super) Limit of state::Limit { parent_axes: Rotation, axes: Rotation, range: Vector, weight: Real });
wide!(pub(super) Motion of state::Motion { position: Vector, rotation: Rotation, linear: Vector, angular: Vector, anchor: Vector });
wide!(pub(super) Velocity of state::Velocity { linear: Vector, angular: Vector });
wide!(pub(super) Spring of state::Spring { stiffness: Real, damping: Real, max_acceleration: Real, max_force: Real });
wide!(pub(super) Pins of state::Pins { position: Spring, rotation: Spring, position_hold: Real, rotation_hold: Real });
wide!(pub(super) Target of state::Target { from_position: Vector, from_rotation: Rotation, to_position: Vector, to_rotation: Rotation });
wide!(pub(super) Servo of state::Servo { target: Rotation, torque: Vector, stiffness: Real, damping: Real, max_torque: Real });
wide!(pub(super) Whole of state::Whole { gravity: Vector, velocity: Vector, spin_damping: Real, joint_friction: Real, follows: Real, hold: Real, size: Real });
wide!(pub(super) Constraint of state::Constraint { arm: Vector, normal: Vector, goal: Vector, weight: Real, friction_weight: Real, friction: Real, load: Real });

impl<S: Simd> Velocity<S> {
    /// The velocity of the point that is `arm` from the one whose velocity this is.
    #[inline(always)]
    pub fn at(&self, arm: Vector<S>) -> Vector<S> {
        self.linear + self.angular.cross(arm)
    }
}

/// One link as it was loaded, and its pose in this substep.
#[derive(Clone, Copy)]
pub(super) struct Link<S: Simd> {
    pub weight: Weight<S>,
    pub limit: Limit<S>,
    pub motion: Motion<S>,
    pub muscle: Spring<S>,
    /// From the joint to the centre of mass, and the inertia about that, along the world's axes.
    pub lever: Vector<S>,
    pub inertia: Symmetric<S>,
    /// The velocity that the link has if no joint turns: the tree's, and that of the anchors above it. The passes work
    /// relative to it.
    pub drift: Vector<S>,
}

/// What only a link with a target needs.
#[derive(Clone, Copy)]
pub(super) struct Aim<S: Simd> {
    pub target: Target<S>,
    pub pins: Pins<S>,
    pub servo: Servo<S>,
    /// The share of its strength that blows have left it, if any lane is weakened.
    pub vigour: Real<S>,
    /// The target's velocity at the centre of mass in the last substep.
    pub pace: Velocity<S>,
    /// The target over this substep, with all positions from the first link's.
    pub now: Target<S>,
    /// The target's turn in this substep, and the velocity at its joint that takes a link along with it.
    pub turn: Rotation<S>,
    pub velocity: Velocity<S>,
    /// The turn from the link's rotation on its parent to its target's, and the target's spin on its parent.
    pub error: Vector<S>,
    pub spin: Vector<S>,
}

/// One axis of a joint, about which its spin has to stay from `low` to `high`.
#[derive(Clone, Copy)]
pub(super) struct Row<S: Simd> {
    pub axis: Vector<S>,
    pub low: Real<S>,
    pub high: Real<S>,
    /// The spin so far.
    pub rate: Real<S>,
    /// In this pass: the spin that it is drawn toward, and how hard. No weight unless the limit acts.
    pub goal: Real<S>,
    pub weight: Real<S>,
}

/// A joint's motor, whose impulse is `share · (push − damper · spin)`.
#[derive(Clone, Copy)]
pub(super) struct Torque<S: Simd> {
    pub push: Vector<S>,
    pub damper: Real<S>,
    /// The largest impulse, and the factor that keeps it within that.
    pub cap: Real<S>,
    pub share: Real<S>,
    /// What the impulse that it asks for would grow by, for each N·m·s that it lacked, if its branch were alone.
    pub urgency: Real<S>,
}

/// What the passes read and write of one link.
#[derive(Clone, Copy)]
pub(super) struct Node<S: Simd> {
    /// From the parent's joint to this one.
    pub arm: Vector<S>,
    /// The link's mass, its first moment and its inertia, about its joint; and its momentum there if it were free.
    pub mass: Real<S>,
    pub moment: Vector<S>,
    pub inertia: Symmetric<S>,
    pub momentum: Velocity<S>,
    pub torque: Torque<S>,
    pub rows: [Row<S>; 3],
    /// The weight of a limit that acts.
    pub limit_weight: Real<S>,
    /// Its velocity at its joint so far, and as the last pass would have it.
    pub solved: Velocity<S>,
    pub trial: Velocity<S>,
    pub elimination: Elimination<S>,
    /// What its children have handed up, if `has_children`.
    pub children: Branch<S>,
    pub has_children: bool,
}

/// One contact of a link in each lane. A lane with fewer has no weight in the rest.
#[derive(Clone, Copy)]
pub(super) struct Slot<S: Simd> {
    pub constraint: Constraint<S>,
    /// The velocity of the point so far, and the impulse on it.
    pub velocity: Vector<S>,
    pub impulse: Vector<S>,
    /// The weights in this pass, along the normal and across it.
    pub pressing: Real<S>,
    pub rubbing: Real<S>,
    /// For the line search: how far the normal velocity is short of its goal, and what a whole step adds to it.
    pub short: Real<S>,
    pub change: Real<S>,
}

/// The place of one link in the tree, which all lanes share.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub parent: usize,
    pub kind: Kind,
    /// Its first slot, and the one after its last.
    pub slots: (usize, usize),
}

/// What any lane needs. Whether the work is done or skipped makes no difference to a lane that does not need it.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    pub targets: bool,
    pub pins: bool,
    pub servos: bool,
    pub weakness: bool,
    /// Angular momentum restored.
    pub tumbling: bool,
}

pub(super) struct Batch<S: Simd> {
    pub simd: S,
    pub needs: Needs,
    pub whole: Whole<S>,
    /// In the lanes whose bits are set in `exact`, all that the tree received in this substep, about the first link's joint.
    pub received: Velocity<S>,
    pub exact: u32,
    pub step: Substep,
    pub places: Vec<Place>,
    pub links: Vec<Link<S>>,
    pub aims: Vec<Aim<S>>,
    pub nodes: Vec<Node<S>>,
    pub slots: Vec<Slot<S>>,
    /// Each link's motion before the step.
    pub before: Vec<Motion<S>>,
    /// The masses and limits that each lane holds, and the motors.
    pub makes: [Option<u64>; MOST_LANES],
    pub tunings: [Option<u64>; MOST_LANES],
    /// Scratch: a count for each link.
    counts: Vec<usize>,
}

impl<S: Simd> Batch<S> {
    pub fn new(simd: S) -> Self {
        Self {
            simd,
            needs: Needs::default(),
            whole: Wide::zero(simd),
            received: Wide::zero(simd),
            exact: 0,
            step: Substep::default(),
            places: Vec::new(),
            links: Vec::new(),
            aims: Vec::new(),
            nodes: Vec::new(),
            slots: Vec::with_capacity(USUAL_CONTACTS),
            before: Vec::new(),
            makes: [None; MOST_LANES],
            tunings: [None; MOST_LANES],
            counts: Vec::new(),
        }
    }

    fn grow(&mut self, count: usize) {
        if self.links.len() >= count {
            return;
        }
        let simd = self.simd;
        let (real, vector, velocity) = (Real::zero(simd), Vector::zero(simd), Velocity::zero(simd));
        let (spring, tensor, target) = (Spring::zero(simd), Symmetric::zero(simd), Target::zero(simd));
        let (weight, limit, motion) = (Wide::zero(simd), Wide::zero(simd), Wide::zero(simd));
        self.links.resize(
            count,
            Link { weight, limit, motion, muscle: spring, lever: vector, inertia: tensor, drift: vector },
        );
        self.before.resize(count, motion);
        let (pins, servo, turn) = (Wide::zero(simd), Wide::zero(simd), Wide::zero(simd));
        self.aims.resize(
            count,
            Aim {
                target,
                pins,
                servo,
                vigour: real,
                pace: velocity,
                now: target,
                turn,
                velocity,
                error: vector,
                spin: vector,
            },
        );
        let matrix = Matrix::zero(simd);
        let node = Node {
            arm: vector,
            mass: real,
            moment: vector,
            inertia: tensor,
            momentum: velocity,
            torque: Torque { push: vector, damper: real, cap: real, share: real, urgency: real },
            rows: [Row { axis: vector, low: real, high: real, rate: real, goal: real, weight: real }; 3],
            limit_weight: real,
            solved: velocity,
            trial: velocity,
            elimination: Elimination { lower: vector, free: vector, by_spin: matrix, by_velocity: matrix },
            children: Branch { angular: tensor, mixed: matrix, linear: tensor, impulse: velocity },
            has_children: false,
        };
        self.nodes.resize(count, node);
    }

    /// Gives each link as many slots as its busiest lane needs, and each contact its slot.
    fn load_contacts(&mut self, members: &mut [Member], lanes: &[Lane]) {
        self.places.iter_mut().for_each(|place| place.slots = (0, 0));
        for lane in lanes {
            self.counts.fill(0);
            for contact in &mut members[*lane].tree.contacts {
                let (count, most) = (&mut self.counts[contact.link], &mut self.places[contact.link].slots.1);
                contact.slot = *count;
                *count += 1;
                *most = (*most).max(*count);
            }
        }
        let mut total = 0;
        for place in &mut self.places {
            place.slots = (total, total + place.slots.1);
            total = place.slots.1;
        }
        let (constraint, vector, real) = (Wide::zero(self.simd), Vector::zero(self.simd), Real::zero(self.simd));
        let empty = Slot {
            constraint,
            velocity: vector,
            impulse: vector,
            pressing: real,
            rubbing: real,
            short: real,
            change: real,
        };
        if total > self.slots.capacity() {
            self.slots.reserve_exact(total + total / 4 - self.slots.len());
        }
        self.slots.resize(total.max(self.slots.len()), empty);
        own_frame!(self.simd, {
            for slot in &mut self.slots[..total] {
                slot.constraint = constraint;
            }
        });
        for (lane, member) in lanes.iter().enumerate() {
            let tree = &mut members[*member].tree;
            self.whole.spin_damping.set(lane, &tree.whole.spin_damping);
            for contact in &mut tree.contacts {
                contact.slot += self.places[contact.link].slots.0;
                self.slots[contact.slot].constraint.set(lane, &contact.constraint);
            }
        }
    }
}

impl<S: Simd> Kernel for Batch<S> {
    fn width(&self) -> usize {
        Real::<S>::LANES
    }

    fn load(&mut self, members: &[Member], lanes: &[Lane]) {
        let first = &members[lanes[0]].tree;
        self.grow(first.aims.len() * BLOCK);
        self.places.clear();
        self.places.extend(first.links.iter().map(|link| Place {
            parent: link.parent,
            kind: link.kind,
            slots: (0, 0),
        }));
        self.counts.resize(self.places.len(), 0);
        self.needs = Needs::default();
        let mut trees: [&Tree; MOST_LANES] = [first; MOST_LANES];
        for (lane, member) in lanes.iter().enumerate() {
            let tree = &members[*member].tree;
            self.whole.set(lane, &tree.whole);
            self.load_settings(tree, lane);
            trees[lane] = tree;
            self.needs.weakness |= tree.is_weakened;
            self.needs.targets |= tree.whole.follows > 0.0;
            self.needs.pins |= tree.is_pinned;
            self.needs.servos |= tree.has_servos;
            self.needs.tumbling |= tree.whole.hold < 1.0;
        }
        own_frame!(self.simd, self.load_links(&trees, lanes.len()));
    }

    fn begin(&mut self, step: Substep, members: &mut [Member], lanes: &[Lane]) {
        self.step = step;
        self.load_contacts(members, lanes);
        own_frame!(self.simd, self.prepare());
    }

    fn pass(&mut self, number: u32, live: u32) -> u32 {
        own_frame!(self.simd, self.run_pass(number, Mask::from_bits(self.simd, live))) & live
    }

    fn drift(&self, link: usize, lane: Lane) -> Vec3A {
        self.links[link].drift.get(lane).into()
    }

    fn velocity(&self, slot: usize, lane: Lane) -> Vec3A {
        self.slots[slot].velocity.get(lane).into()
    }

    fn impulse(&self, slot: usize, lane: Lane) -> Vec3 {
        self.slots[slot].impulse.get(lane)
    }

    fn aim(&mut self, slot: usize, lane: Lane, goal: Vec3A, weight: f32) {
        let constraint = &mut self.slots[slot].constraint;
        constraint.goal.set(lane, &goal.into());
        constraint.weight.set(lane, &weight);
        constraint.friction_weight.set(lane, &weight);
    }

    fn end(&mut self, members: &mut [Member], lanes: &[Lane]) {
        self.exact = 0;
        for (lane, member) in lanes.iter().enumerate() {
            let tree = &mut members[*member].tree;
            let mut received = tree.received.take();
            for contact in tree.contacts.iter_mut().filter(|contact| !contact.is_coupled) {
                contact.impulse = self.slots[contact.slot].impulse.get(lane);
                received = received.filter(|_| contact.impulse == Vec3::ZERO);
            }
            let leaking: Vec3 = std::mem::take(&mut tree.leaking);
            if let Some(received) = received {
                self.received.set(lane, &received);
                self.exact |= 1 << lane;
            } else {
                tree.leaked += leaking;
            }
        }
        own_frame!(self.simd, self.integrate());
        own_frame!(self.simd, self.store_links(members, lanes));
    }

    fn undo(&self, tree: &mut Tree, lane: Lane) {
        for (link, before) in tree.links.iter_mut().zip(&self.before) {
            link.motion = state::Motion { linear: Vec3::ZERO, angular: Vec3::ZERO, ..before.get(lane) };
        }
    }
}
