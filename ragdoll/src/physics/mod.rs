//! A ragdoll's bodies, colliders and joints in a rapier world.

mod contact;
mod grip;
mod item;
mod link;
mod sense;

pub(crate) use contact::Touch;
use grip::Grip;
use item::Held;
pub use item::{Item, ItemId};
use link::{Aim, Link};
use rapier3d::prelude::{
    ColliderBuilder, ColliderHandle, ImpulseJointHandle, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle, SharedShape,
};
pub(crate) use sense::{Ground, Senses};
use sinew_physanim::{Body, Placement, RapierDrive};

use crate::def::Checked;
use crate::error::Error;
use crate::glam::Vec3;
use crate::settings::Settings;

/// A body whose farthest point is slower than twice this may sleep, m/s. rapier's default keeps limbs twitching.
const SLEEP_SPEED: f32 = 0.15;
/// A person is calm once no body has been faster than this (m/s) for so long (s).
const CALM_SPEED: f32 = 0.8;
const CALM_TIME: f32 = 0.15;
/// A contact that stops a body turns its joints as if its speed acted on a lever of this length, m.
const LEVER: f32 = 0.15;
/// How far a joint of a body at rest may yet turn in a step, rad.
const STILL: f32 = 0.05;
/// How far ahead a fallen body looks for contacts, m: a step at 60 m/s. Contacts that are seen coming are solved
/// together with the joints, so a fast body stops at a thin wall in one piece.
const LOOK_AHEAD: f32 = 1.0;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Physics {
    pub drive: RapierDrive,
    colliders: Vec<ColliderHandle>,
    /// The joint above each body but the first.
    links: Vec<Link>,
    /// The joints that keep the definition's neighbours from colliding.
    apart: Vec<ImpulseJointHandle>,
    /// How each collider is set up now; `None` when that has to be done again.
    touch: Vec<Option<Touch>>,
    /// Pairs that overlapped when the character fell, and the joints that keep them from colliding until they part.
    overlaps: Vec<([usize; 2], ImpulseJointHandle)>,
    items: Vec<Held>,
    grips: Vec<Grip>,
    held: bool,
    enabled: bool,
    /// Whether the joints are in the world. rapier walks all joints at each step, those of disabled bodies too.
    joined: bool,
    /// Seconds until it counts as calm.
    restless: f32,
    /// How fast its fastest body strays from its pins, m/s; [`f32::MAX`] while something else may strike or pull it.
    speed: f32,
}

impl Physics {
    /// Puts the bodies into the world, disabled and not yet joined.
    pub fn spawn(world: &mut PhysicsWorld, def: &Checked, frames: &[Placement]) -> Result<Self, Error> {
        let insert = |(shapes, frame): (&[SharedShape; 2], &Placement)| {
            // Gyroscopic torque pulls a swung sword several centimetres off its path, and nobody misses it.
            let builder = RigidBodyBuilder::dynamic()
                .pose((*frame).into())
                .gyroscopic_forces_enabled(false)
                .allow_fast_rotation(true)
                .enabled(false);
            world.insert(builder, ColliderBuilder::new(shapes[0].clone()).density(0.0))
        };
        let (handles, colliders): (Vec<_>, Vec<_>) = def.shapes.iter().zip(frames).map(insert).unzip();
        let parents = def.map.parents();
        let mut physics = Self {
            drive: RapierDrive::new(handles.iter().copied().zip(parents.iter().copied()))?,
            touch: vec![None; colliders.len()],
            colliders,
            links: (1..handles.len()).map(|i| Link::new(def.local(frames, i))).collect(),
            apart: Vec::with_capacity(def.neighbours.len()),
            overlaps: Vec::new(),
            items: Vec::new(),
            grips: Vec::new(),
            held: false,
            enabled: false,
            joined: false,
            restless: CALM_TIME,
            speed: 0.0,
        };
        (0..handles.len()).for_each(|body| physics.weigh(world, def, body));
        physics.drive.read(world);
        Ok(physics)
    }

    pub fn despawn(mut self, world: &mut PhysicsWorld) {
        self.break_grips(world);
        for handle in self.handles() {
            world.remove_body(*handle);
        }
    }

    pub fn handles(&self) -> &[RigidBodyHandle] {
        self.drive.handles()
    }

    pub fn bodies(&self) -> &[Body] {
        self.drive.bodies()
    }

    /// Takes the bodies out of the simulation, or puts them back. They keep their state meanwhile.
    pub fn set_enabled(&mut self, world: &mut PhysicsWorld, enabled: bool) {
        if std::mem::replace(&mut self.enabled, enabled) != enabled {
            for handle in self.drive.handles() {
                if let Some(body) = world.bodies.get_mut(*handle) {
                    body.set_enabled(enabled);
                }
            }
        }
    }

    /// Puts the joints into the world, if they are not there.
    pub fn join(&mut self, world: &mut PhysicsWorld, def: &Checked) {
        let handles = self.drive.handles();
        if self.joined || !handles.iter().all(|handle| world.bodies.contains(*handle)) {
            return;
        }
        for (i, link) in (1..).zip(&mut self.links) {
            link.insert(world, [handles[def.map.parents()[i].unwrap_or(0)], handles[i]]);
        }
        self.apart.extend(def.neighbours.iter().map(|[a, b]| contact::keep_apart(world, handles[*a], handles[*b])));
        self.joined = true;
    }

    /// Takes the joints out of the world, if they are there.
    pub fn unjoin(&mut self, world: &mut PhysicsWorld) {
        if std::mem::take(&mut self.joined) {
            let links =
                self.links.iter_mut().map(|link| std::mem::replace(&mut link.handle, ImpulseJointHandle::invalid()));
            for joint in links.chain(self.apart.drain(..)).chain(self.overlaps.drain(..).map(|(_, joint)| joint)) {
                world.impulse_joints.remove(joint, false);
            }
        }
    }

    pub fn is_asleep(&self, world: &PhysicsWorld) -> bool {
        self.handles().iter().all(|handle| world.bodies.get(*handle).is_none_or(|body| body.is_sleeping()))
    }

    /// Whether every body, collider and joint is still in the world.
    pub fn is_whole(&self, world: &PhysicsWorld) -> bool {
        self.colliders.iter().all(|collider| world.colliders.contains(*collider))
            && (!self.joined || self.links.iter().all(|link| world.impulse_joints.contains(link.handle)))
    }

    /// Puts one body somewhere, with a linear and an angular velocity.
    pub fn place(&self, world: &mut PhysicsWorld, body: usize, frame: Placement, (linear, angular): (Vec3, Vec3)) {
        if let Some(body) = world.bodies.get_mut(self.handles()[body]) {
            body.set_position(Placement::new(frame.position, frame.rotation.normalize()).into(), false);
            body.set_linvel(linear, false);
            body.set_angvel(angular, false);
            body.wake_up(true);
        }
    }

    /// Puts every body at its frame, at rest.
    pub fn pose(&mut self, world: &mut PhysicsWorld, def: &Checked, frames: &[Placement]) {
        frames.iter().enumerate().for_each(|(i, frame)| self.place(world, i, *frame, (Vec3::ZERO, Vec3::ZERO)));
        self.reset_joints(world, def, frames);
    }

    pub fn reset_joints(&mut self, world: &mut PhysicsWorld, def: &Checked, frames: &[Placement]) {
        (1..).zip(&mut self.links).for_each(|(i, link)| link.reset(world, def.local(frames, i)));
    }

    /// Sets every joint up for the next step. `pinned` says for which bodies the limits make room for the target.
    pub fn aim_joints(
        &mut self,
        world: &mut PhysicsWorld,
        def: &Checked,
        targets: &[Placement],
        pinned: impl Fn(&RapierDrive, usize) -> bool,
        dt: f32,
    ) {
        let (bodies, reeling) = (self.drive.bodies(), self.drive.drive().is_reacting());
        let corrections = self.drive.drive().corrections();
        let thrown = self.speed / (LEVER * def.anatomy.size);
        for (i, link) in (1..).zip(&mut self.links) {
            let parent = def.map.parents()[i].unwrap_or(0);
            let now = bodies[parent].placement.rotation.conjugate() * bodies[i].placement.rotation;
            let target = def.local(targets, i);
            let spin = |i: usize| bodies[i].angular_velocity + corrections[i].add_angular_velocity;
            let reach = STILL + (thrown + spin(i).distance(spin(parent))) * dt;
            let aim = Aim { pinned: pinned(&self.drive, i), reeling, reach, dt };
            link.aim(world, &def.bodies[i].limit, def.parent_axes[i], now, target, aim);
        }
    }

    pub fn joint_gap(&self, def: &Checked, body: usize) -> f32 {
        let parent = &self.bodies()[def.map.parents()[body].unwrap_or(0)];
        (parent.placement * self.links[body - 1].anchor).distance(self.bodies()[body].placement.position)
    }

    /// Notes whether anything is throwing the body about: `disturbed`, or a body moving other than as it is pinned to.
    pub fn judge_calm(
        &mut self,
        def: &Checked,
        disturbed: bool,
        pinned: impl Fn(&RapierDrive, usize) -> bool,
        dt: f32,
    ) {
        let drive = self.drive.drive();
        let stray = |(i, body): (usize, &Body)| {
            // A pin is about to add the change in its target's velocity.
            let expected = || drive.target_velocity(i).0 - drive.corrections()[i].add_linear_velocity;
            body.linear_velocity.distance_squared(if pinned(&self.drive, i) { expected() } else { Vec3::ZERO })
        };
        let speed = self.bodies().iter().enumerate().map(stray).fold(0.0, f32::max).sqrt();
        self.speed = if disturbed || drive.is_reacting() { f32::MAX } else { speed };
        let calm = self.speed <= CALM_SPEED * def.anatomy.size.sqrt();
        self.restless = if calm { (self.restless - dt).max(0.0) } else { CALM_TIME };
    }

    /// Applies the settings that live on rapier's bodies, where they have changed. Extra substeps and the look-ahead for
    /// contacts are what make a ragdoll dear, and a calm one needs neither.
    pub fn tune(&self, world: &mut PhysicsWorld, settings: &Settings, fallen: bool) {
        let extra = (settings.substeps as usize).saturating_sub(world.integration_parameters.num_solver_iterations);
        let extra = if self.restless > 0.0 { extra } else { 0 };
        let ahead = if self.restless > 0.0 && fallen { LOOK_AHEAD } else { 0.0 };
        let sleep = if settings.can_sleep { SLEEP_SPEED } else { -1.0 };
        for handle in self.handles() {
            let Some(body) = world.bodies.get(*handle) else { continue };
            let threshold = body.activation().normalized_linear_threshold;
            if (body.additional_solver_iterations(), body.soft_ccd_prediction(), threshold) == (extra, ahead, sleep) {
                // All bodies are tuned together.
                return;
            }
            let body = &mut world.bodies[*handle];
            body.set_additional_solver_iterations(extra);
            body.set_soft_ccd_prediction(ahead);
            if threshold != sleep {
                body.activation_mut().normalized_linear_threshold = sleep;
                body.wake_up(true);
            }
        }
    }

    /// The velocity of the centre of mass going into the step, blows included.
    pub fn launch_velocity(&self, def: &Checked) -> Vec3 {
        let (mass, _, velocity) = self.center(def);
        let corrections = self.drive.drive().corrections().iter().zip(self.bodies());
        velocity + corrections.map(|(correction, body)| correction.add_linear_velocity * body.mass).sum::<Vec3>() / mass
    }

    /// The total mass, and the position and velocity of its centre. A kinematic body counts as the definition has it.
    pub fn center(&self, def: &Checked) -> (f32, Vec3, Vec3) {
        let origin = self.bodies()[0].placement.position;
        let (mut mass, mut position, mut velocity) = (0.0, Vec3::ZERO, Vec3::ZERO);
        for (body, def) in self.bodies().iter().zip(&def.bodies) {
            let m = body.mass.max(def.mass);
            mass += m;
            position += (body.world_center() - origin) * m;
            velocity += body.linear_velocity * m;
        }
        (mass, origin + position / mass, velocity / mass)
    }
}
