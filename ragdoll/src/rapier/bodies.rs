//! A ragdoll's rigid bodies and joints in a rapier world, and how hard rapier works on them.

use rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, ImpulseJointHandle, PhysicsWorld, RigidBodyActivation, RigidBodyBuilder,
    RigidBodyHandle,
};
use sinew_physanim::{Body, Drive, Placement, RapierBodies, Status};

use super::collision::{self, FreshSlots, Material};
use super::grip::GripJoints;
use super::item::AttachedItem;
use super::joint::{Joint, JointStep};
use super::ride::{READY_TO_RIDE, Rider, carrier};
use crate::def::Checked;
use crate::glam::Vec3;
use crate::physics::added_velocity;
use crate::world::{Activity, BodyStep, Collision};

/// A person is calm once no body has been faster than this (m/s) for so long (s).
const CALM_SPEED: f32 = 0.8;
const CALM_TIME: f32 = 0.15;
/// A contact that stops a person's body turns its joints as if its speed acted on a lever of this length, m.
const LEVER: f32 = 0.15;
/// How far a joint of a body at rest may yet turn in a step, rad.
const RESTING_TURN: f32 = 0.05;
/// A fallen body looks for contacts as far ahead as it would go in a step at this speed, m/s. Contacts that are seen
/// coming are solved together with the joints, so a fast body stops at a thin wall in one piece.
const LOOK_AHEAD_SPEED: f32 = 60.0;
/// A change of velocity over this makes the bounds that rapier took for the look-ahead useless, m/s.
const LAUNCH_SPEED: f32 = 1.0;
/// [`Settings::substeps`](crate::Settings::substeps) counts for a step of this length, s.
const REFERENCE_STEP: f32 = 1.0 / 60.0;
/// A body on its own feet gets this many times the substeps: its whole weight has to pass through two light feet.
const BALANCING_SUBSTEPS: f32 = 2.0;
/// Damping on the spin of a fallen body, without which round limbs rock for a long time, and of one at rest, 1/s.
const FALLEN_SPIN_DAMPING: f32 = 1.0;
const RESTING_SPIN_DAMPING: f32 = 30.0;
/// rapier's speed limit for sleep, m/s, once the ragdoll has judged itself to be at rest. Before that it has none that
/// can be met: one twitching finger keeps a whole pile awake by rapier's rule, and a slow slide is frozen.
const RESTING_SLEEP_SPEED: f32 = 1.0;
const NEVER_SLEEP: f32 = -1.0;
/// rapier also wants every spin to be low at one moment, which never comes in a pile. A ragdoll that has rested awake
/// for this long (s) is let off that, unless an impulse has just made its pelvis faster than this (m/s).
const PILE_TIME: f32 = 0.5;
const PILE_SPEED: f32 = 0.5;

/// The settings that live on each of rapier's bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Tuning {
    extra_substeps: usize,
    look_ahead: f32,
    spin_damping: f32,
    sleep_speed: f32,
    sleep_delay: f32,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Bodies {
    rigid: RapierBodies,
    pub(super) colliders: Vec<ColliderHandle>,
    /// The joint above each body but the first.
    pub(super) joints: Vec<Joint>,
    /// The joints that keep the definition's neighbours from colliding.
    neighbours: Vec<ImpulseJointHandle>,
    /// Pairs that overlapped when they became solid, and the joints that keep them from colliding until they part.
    pub(super) disabled_pairs: Vec<([usize; 2], ImpulseJointHandle)>,
    /// The joints that keep all of its bodies from each other while it stands in company.
    pub(super) own_pairs: Vec<ImpulseJointHandle>,
    /// How each collider is set up now; `None` when that has to be done again.
    pub(super) collisions: Vec<Option<Collision>>,
    pub(super) material: Option<Material>,
    /// What is left, from 1 to 0, until the level around it is checked again.
    pub(super) checked_for: f32,
    tuning: Option<Tuning>,
    pub(super) items: Vec<AttachedItem>,
    pub(super) grips: Vec<GripJoints>,
    enabled: bool,
    /// Whether its joints have rapier's motors on, and its feet their soles.
    pub(super) balancing: bool,
    /// Whether the joints are in the world. rapier walks all joints at each step, those of disabled bodies too.
    joined: bool,
    /// Seconds until it counts as calm.
    restless: f32,
    /// Seconds for which it has been at rest and awake.
    pub(super) resting: f32,
    pub(super) rider: Rider,
    /// What stands in for it while it is dormant, once it has been.
    pub(super) marker: Option<ColliderHandle>,
    /// The velocity of the first body going into the last step, m/s.
    launch_velocity: Vec3,
}

impl Bodies {
    /// Puts the bodies into the world, disabled and not yet joined.
    pub(super) fn insert(world: &mut PhysicsWorld, def: &Checked, placements: &[Placement]) -> Self {
        let mut slots = FreshSlots::default();
        let insert = |(body, placement): (usize, &Placement)| {
            // Gyroscopic torque pulls a swung sword several centimetres off its path, and nobody misses it.
            let builder = RigidBodyBuilder::dynamic()
                .pose((*placement).into())
                .gyroscopic_forces_enabled(false)
                .allow_fast_rotation(true)
                .enabled(false);
            let handle = world.insert_body(builder);
            let collider = ColliderBuilder::new(collision::shape(def, body, Collision::Standing)).density(0.0);
            (handle, slots.insert(world, collider, handle))
        };
        let (handles, colliders): (Vec<_>, Vec<_>) = placements.iter().enumerate().map(insert).unzip();
        slots.finish(world);
        let bodies = Self {
            joints: (1..handles.len()).map(|i| Joint::new(def.local(placements, i))).collect(),
            rigid: RapierBodies::new(handles),
            collisions: vec![None; colliders.len()],
            colliders,
            neighbours: Vec::with_capacity(def.neighbours.len()),
            disabled_pairs: Vec::new(),
            own_pairs: Vec::new(),
            material: None,
            checked_for: 0.0,
            tuning: None,
            items: Vec::new(),
            grips: Vec::new(),
            enabled: false,
            balancing: false,
            joined: false,
            restless: CALM_TIME,
            resting: 0.0,
            rider: Rider::default(),
            marker: None,
            launch_velocity: Vec3::ZERO,
        };
        (0..placements.len()).for_each(|body| bodies.update_mass(world, def, body));
        bodies
    }

    pub(super) fn remove(&mut self, world: &mut PhysicsWorld) {
        self.break_grips(world);
        self.marker.take().and_then(|marker| world.remove_collider(marker));
        for handle in self.handles() {
            world.remove_body(*handle);
        }
    }

    pub fn handles(&self) -> &[RigidBodyHandle] {
        self.rigid.handles()
    }

    pub(super) fn exist(&self, world: &PhysicsWorld) -> bool {
        self.colliders.iter().all(|collider| world.colliders.contains(*collider))
            && (!self.joined || self.joints.iter().all(|joint| world.impulse_joints.contains(joint.handle)))
    }

    pub(super) fn are_asleep(&self, world: &PhysicsWorld) -> bool {
        self.rider.is_riding()
            || self.handles().iter().all(|handle| world.bodies.get(*handle).is_none_or(|body| body.is_sleeping()))
    }

    /// Whether it has been at rest for longer than rapier would take to put it to sleep on still ground.
    pub(super) fn has_rested(&self) -> bool {
        self.resting > PILE_TIME
    }

    pub(super) fn set_activity(&mut self, world: &mut PhysicsWorld, def: &Checked, activity: Activity) {
        if activity != Activity::Simulated {
            self.end_ride(world);
        }
        match activity {
            Activity::Simulated => self.insert_joints(world, def),
            Activity::Dormant => self.remove_joints(world),
            Activity::Paused => {}
        }
        let enabled = activity == Activity::Simulated;
        if std::mem::replace(&mut self.enabled, enabled) != enabled {
            for handle in self.rigid.handles() {
                if let Some(body) = world.bodies.get_mut(*handle) {
                    body.set_enabled(enabled);
                }
            }
        }
    }

    fn insert_joints(&mut self, world: &mut PhysicsWorld, def: &Checked) {
        let handles = self.rigid.handles();
        if self.joined || !handles.iter().all(|handle| world.bodies.contains(*handle)) {
            return;
        }
        for (i, joint) in (1..).zip(&mut self.joints) {
            joint.insert(world, [handles[def.parent(i)], handles[i]]);
        }
        self.neighbours
            .extend(def.neighbours.iter().map(|pair| collision::disable_pair(world, pair.map(|i| handles[i]))));
        self.joined = true;
    }

    fn remove_joints(&mut self, world: &mut PhysicsWorld) {
        if std::mem::take(&mut self.joined) {
            self.end_company(world);
            let joints =
                self.joints.iter_mut().map(|joint| std::mem::replace(&mut joint.handle, ImpulseJointHandle::invalid()));
            let pairs = self.disabled_pairs.drain(..).map(|(_, joint)| joint);
            for joint in joints.chain(self.neighbours.drain(..)).chain(pairs) {
                world.impulse_joints.remove(joint, false);
            }
        }
    }

    pub(super) fn read(&mut self, world: &PhysicsWorld, states: &mut [Body]) -> Status {
        self.rigid.read(world, states)
    }

    pub(super) fn write(&mut self, world: &mut PhysicsWorld, def: &Checked, states: &[Body]) {
        self.end_ride(world);
        self.checked_for = 0.0;
        for (handle, state) in self.rigid.handles().iter().zip(states) {
            let Some(body) = world.bodies.get_mut(*handle) else { continue };
            body.set_position(
                Placement::new(state.placement.position, state.placement.rotation.normalize()).into(),
                false,
            );
            body.set_linvel(state.linear_velocity, false);
            body.set_angvel(state.angular_velocity, false);
            body.wake_up(true);
        }
        for (i, joint) in (1..).zip(&mut self.joints) {
            joint.reset(world, states[def.parent(i)].placement.inverse() * states[i].placement);
        }
    }

    pub(super) fn drive(&mut self, world: &mut PhysicsWorld, step: BodyStep<'_>) -> Status {
        let (def, dt) = (&*step.def.0, world.integration_parameters.dt);
        let was_balancing = std::mem::replace(&mut self.balancing, !step.joint_motors.is_empty());
        if was_balancing != self.balancing {
            self.collisions.fill(None);
        }
        self.update_company(world, &step);
        self.set_collisions(world, &step);
        if self.ride(world, &step) {
            return step.drive.follow(step.bodies, step.targets, dt);
        }
        let status = self.rigid.step(world, step.drive, step.bodies, step.targets);
        let speed = if step.disturbed || step.drive.is_reacting() { f32::MAX } else { stray_speed(&step) };
        let calm = speed <= CALM_SPEED * def.anatomy.pace;
        self.restless = if calm { (self.restless - dt).max(0.0) } else { CALM_TIME };
        let asleep = step.fallen && self.are_asleep(world);
        self.resting = if step.at_rest && !asleep { self.resting + dt } else { 0.0 };
        self.tune(world, self.tuning_for(world, &step));
        if asleep {
            return status;
        }
        self.aim_joints(world, &step, speed, dt);
        for (i, joint) in (1..).zip(&self.joints).filter(|_| was_balancing || self.balancing) {
            let rotations = [def.parent(i), i].map(|body| step.bodies[body].placement.rotation);
            joint.power(world, step.joint_motors.get(i), rotations, dt);
        }
        self.restore_pairs(world, def, step.bodies);
        self.check_level(world, &step);
        let velocity = step.bodies[0].linear_velocity + added_velocity(step.drive, step.bodies);
        if velocity.distance(std::mem::replace(&mut self.launch_velocity, velocity)) > LAUNCH_SPEED && step.fallen {
            self.refresh_bounds(world);
        }
        status
    }

    /// Sets every joint up for the next step. `speed` is how fast a body may be thrown in it, m/s.
    fn aim_joints(&mut self, world: &mut PhysicsWorld, step: &BodyStep<'_>, speed: f32, dt: f32) {
        let (def, bodies, reeling) = (&*step.def.0, &*step.bodies, step.drive.is_reacting());
        let spin = |i: usize| bodies[i].angular_velocity + step.drive.corrections()[i].add_angular_velocity;
        let thrown = speed / (LEVER * def.anatomy.size);
        for (i, joint) in (1..).zip(&mut self.joints) {
            let parent = def.parent(i);
            let now = bodies[parent].placement.rotation.conjugate() * bodies[i].placement.rotation;
            let reach = RESTING_TURN + (thrown + spin(i).distance(spin(parent))) * dt;
            let aim = JointStep { pinned: is_pinned(step.drive, i), reeling, reach, dt };
            joint.aim(world, &def.bodies[i].limit, def.parent_axes[i], now, def.local(step.targets, i), aim);
        }
    }

    /// Extra substeps and the look-ahead for contacts are what make a ragdoll dear, and a calm one needs neither.
    fn tuning_for(&self, world: &PhysicsWorld, step: &BodyStep<'_>) -> Tuning {
        let (dt, own) = (world.integration_parameters.dt, world.integration_parameters.num_solver_iterations);
        let (restless, sleeps) = (self.restless > 0.0, step.at_rest && step.settings.can_sleep);
        let substeps = if restless { step.settings.substeps as f32 } else { own as f32 };
        let substeps = if self.balancing { BALANCING_SUBSTEPS * step.settings.substeps as f32 } else { substeps };
        // A small body lives faster, so a step is longer to it.
        let length = dt / (REFERENCE_STEP * step.def.0.anatomy.pace.min(1.0));
        let look_ahead = (LOOK_AHEAD_SPEED + step.ground_velocity.length().round()) * dt;
        // rapier's own sleep would stop it dead on a deck or a conveyor.
        let is_carried = sleeps && carrier(world, step).is_some();
        let rest: Vec3 = if is_carried { step.ground_velocity } else { Vec3::ZERO };
        let in_pile = self.has_rested() && step.bodies[0].linear_velocity.distance(rest) < PILE_SPEED;
        Tuning {
            extra_substeps: ((substeps * length).round() as usize).saturating_sub(own),
            look_ahead: if restless && step.fallen { look_ahead } else { 0.0 },
            spin_damping: match (step.fallen, sleeps) {
                (false, _) => 0.0,
                (true, false) => FALLEN_SPIN_DAMPING / step.def.0.anatomy.pace,
                (true, true) => RESTING_SPIN_DAMPING,
            },
            sleep_speed: if sleeps && !is_carried { RESTING_SLEEP_SPEED } else { NEVER_SLEEP },
            sleep_delay: match (sleeps, in_pile) {
                (false, _) => RigidBodyActivation::default_time_until_sleep(),
                // Two steps, so that an impulse from the game is not slept through.
                (true, false) => 1.5 * dt,
                (true, true) if is_carried => READY_TO_RIDE,
                (true, true) => 0.0,
            },
        }
    }

    fn tune(&mut self, world: &mut PhysicsWorld, tuning: Tuning) {
        let Some(before) = Some(self.tuning.replace(tuning)).filter(|before| *before != Some(tuning)) else { return };
        for handle in self.handles() {
            let Some(body) = world.bodies.get_mut(*handle) else { continue };
            body.set_additional_solver_iterations(tuning.extra_substeps);
            body.set_soft_ccd_prediction(tuning.look_ahead);
            body.set_angular_damping(tuning.spin_damping);
            body.activation_mut().normalized_linear_threshold = tuning.sleep_speed;
            body.activation_mut().time_until_sleep = tuning.sleep_delay;
            if before.is_none_or(|before| tuning.sleep_speed < before.sleep_speed) {
                body.wake_up(true);
            }
        }
    }
}

/// How fast the fastest body strays from its pins or, if it has none, moves over the ground, m/s.
fn stray_speed(step: &BodyStep<'_>) -> f32 {
    let stray = |(i, body): (usize, &Body)| {
        // A pin is about to add the change in its target's velocity.
        let pinned = || step.drive.target_velocity(i).0 - step.drive.corrections()[i].add_linear_velocity;
        body.linear_velocity.distance_squared(if is_pinned(step.drive, i) { pinned() } else { step.ground_velocity })
    };
    step.bodies.iter().enumerate().map(stray).fold(0.0, f32::max).sqrt()
}

/// Whether a body follows the animation in world space, by a pin or because it is not simulated.
fn is_pinned(drive: &Drive, body: usize) -> bool {
    drive.motor(body).is_some_and(|motor| {
        !motor.simulated || (drive.strength() > 0.0 && !(motor.position.is_off() && motor.rotation.is_off()))
    })
}
