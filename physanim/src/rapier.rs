//! The drive on the bodies of a rapier world.

use rapier3d::prelude::{MassProperties, PhysicsWorld, RigidBody, RigidBodyHandle, RigidBodyType};

use crate::Placement;
use crate::body::Body;
use crate::drive::Drive;
use crate::error::{Error, Status};
use crate::glam::{Mat3, Mat3A};

impl From<&RigidBody> for Body {
    #[inline]
    fn from(body: &RigidBody) -> Self {
        let mass = &body.mass_properties().local_mprops;
        let mut state = Self::new((*body.position()).into(), 0.0, mass.local_com, Mat3::ZERO);
        (state.linear_velocity, state.angular_velocity) = (body.linvel(), body.angvel());
        if body.is_dynamic() {
            let axes = Mat3A::from_quat(mass.principal_inertia_local_frame);
            let inertia = axes.mul_diagonal_scale(mass.principal_inertia()) * axes.transpose();
            (state.mass, state.local_inertia) = (mass.mass(), inertia.into());
        }
        state
    }
}

/// A [`Drive`] that reads and writes the bodies of a rapier world.
///
/// It owns those bodies' user force, user torque and gravity scale, and switches them between dynamic and kinematic as
/// their motors say (a fixed body stays fixed). To push one from outside, use an impulse.
///
/// rapier's own joint motors are not used: they measure each axis apart, so they lose their way on wide swings, and
/// they lag a moving target. For close tracking give the bodies 8 substeps and turn their gyroscopic forces off.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RapierDrive {
    drive: Drive,
    rigid: RapierBodies,
    bodies: Vec<Body>,
}

impl RapierDrive {
    /// A drive for the given bodies, each with the index of its parent in the same list.
    /// Each body's origin must be at the joint with its parent.
    ///
    /// # Errors
    /// As [`Drive::new`].
    pub fn new(bodies: impl IntoIterator<Item = (RigidBodyHandle, Option<usize>)>) -> Result<Self, Error> {
        let (handles, parents): (Vec<_>, Vec<_>) = bodies.into_iter().unzip();
        Ok(Self {
            drive: Drive::new(&parents)?,
            bodies: vec![Body::fixed(Placement::IDENTITY); handles.len()],
            rigid: RapierBodies::new(handles),
        })
    }

    /// The drive inside, for weights and motors.
    pub fn drive(&self) -> &Drive {
        &self.drive
    }

    /// The drive inside, to set motors and to strike.
    pub fn drive_mut(&mut self) -> &mut Drive {
        &mut self.drive
    }

    /// The rigid bodies, in order.
    pub fn handles(&self) -> &[RigidBodyHandle] {
        self.rigid.handles()
    }

    /// The bodies as [`read`](Self::read) or [`step`](Self::step) last found them.
    pub fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// Copies the bodies' state from the world, as is wanted after it has stepped. One that is gone or not finite
    /// keeps its last good state, and gives `LostBody`.
    pub fn read(&mut self, world: &PhysicsWorld) -> Status {
        self.rigid.read(world, &mut self.bodies)
    }

    /// As [`Drive::follow`], for bodies that are disabled. It leaves the world alone.
    pub fn follow(&mut self, targets: &[Placement], dt: f32) -> Status {
        self.drive.follow(&self.bodies, targets, dt)
    }

    /// Pulls the bodies toward `targets` (world space) during the world's next step, whose length it takes from the
    /// world. Call it once before each step. If a body is lost, the others are let go.
    ///
    /// Bodies are kept awake while a pin or a muscle's spring is on; with drag alone they may sleep.
    pub fn step(&mut self, world: &mut PhysicsWorld, targets: &[Placement]) -> Status {
        self.rigid.step(world, &mut self.drive, &mut self.bodies, targets)
    }
}

/// The half of a [`RapierDrive`] that knows rapier. Shared with `sinew-ragdoll`, and no part of the API.
#[doc(hidden)]
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RapierBodies {
    handles: Vec<RigidBodyHandle>,
    /// What each body's mass and inertia were last worked out from, and whether it was dynamic then.
    weighed: Vec<Option<(MassProperties, bool)>>,
}

impl RapierBodies {
    pub fn new(handles: Vec<RigidBodyHandle>) -> Self {
        Self { weighed: vec![None; handles.len()], handles }
    }

    pub fn handles(&self) -> &[RigidBodyHandle] {
        &self.handles
    }

    /// `bodies` must be the same slice at every call, since masses are written only when they change.
    pub fn read(&mut self, world: &PhysicsWorld, bodies: &mut [Body]) -> Status {
        let mut status = Status::Ok;
        for ((state, weighed), handle) in bodies.iter_mut().zip(&mut self.weighed).zip(&self.handles) {
            let Some(body) = world.bodies.get(*handle) else {
                status = Status::LostBody;
                continue;
            };
            let (placement, linear, angular) = ((*body.position()).into(), body.linvel(), body.angvel());
            let mass = Some((body.mass_properties().local_mprops, body.is_dynamic()));
            if *weighed == mass && Placement::is_valid(placement) && (linear.abs() + angular.abs()).element_sum() < 1e6
            {
                (state.placement, state.linear_velocity, state.angular_velocity) = (placement, linear, angular);
            } else if let Some(body) = Some(Body::from(body)).filter(Body::is_valid) {
                (*state, *weighed) = (body, mass);
            } else {
                status = Status::LostBody;
            }
        }
        status
    }

    pub fn step(
        &mut self,
        world: &mut PhysicsWorld,
        drive: &mut Drive,
        bodies: &mut [Body],
        targets: &[Placement],
    ) -> Status {
        for (i, handle) in self.handles.iter().enumerate() {
            let simulated = drive.motor(i).is_some_and(|motor| motor.simulated);
            if world.bodies.get(*handle).is_some_and(|body| !body.is_fixed() && body.is_dynamic() != simulated) {
                let kind = if simulated { RigidBodyType::Dynamic } else { RigidBodyType::KinematicPositionBased };
                world.bodies[*handle].set_body_type(kind, true);
            }
        }
        let first = self.handles.first().and_then(|handle| world.bodies.get(*handle));
        let extra = first.map_or(0, RigidBody::additional_solver_iterations);
        drive.set_substeps((world.integration_parameters.num_solver_iterations + extra) as u32);
        let status = match self.read(world, bodies) {
            Status::Ok => drive.step_valid(bodies, targets, world.integration_parameters.dt),
            lost => lost.max(drive.follow(bodies, targets, world.integration_parameters.dt)),
        };
        for (i, (handle, correction)) in self.handles.iter().zip(drive.corrections()).enumerate() {
            let (Some(body), Some(motor)) = (world.bodies.get(*handle), drive.motor(i)) else { continue };
            let springs = !motor.position.is_off() || !motor.rotation.is_off() || motor.muscle.frequency > 0.0;
            let wake = (springs && drive.strength() > 0.0) || drive.is_reacting();
            if body.is_sleeping() && body.is_dynamic() && !wake {
                continue;
            }
            let body = &mut world.bodies[*handle];
            if body.is_kinematic() {
                if let Some(target) = targets.get(i).filter(|target| target.is_valid()) {
                    // rapier takes the long way to a quaternion of the other sign, which would whirl whatever hangs from it.
                    let rotation = target.rotation.normalize() * target.rotation.dot(*body.rotation()).signum();
                    body.set_next_kinematic_position(Placement::new(target.position, rotation).into());
                }
                continue;
            }
            if wake {
                body.wake_up(true);
            }
            body.set_linvel(body.linvel() + correction.add_linear_velocity, false);
            body.set_angvel(body.angvel() + correction.add_angular_velocity, false);
            body.set_gravity_scale(correction.gravity_scale, false);
            body.reset_forces(false);
            body.reset_torques(false);
            body.add_force(correction.force, false);
            body.add_torque(correction.torque, false);
        }
        status
    }
}
