//! What a ragdoll knows of its simulated bodies, whichever back end has them.

use sinew_physanim::{Body, Drive, Placement, Status};
use smallvec::SmallVec;

use crate::def::{Checked, RagdollDef};
use crate::error::Error;
use crate::glam::{Vec3, Vec3A};
use crate::item::ItemId;
use crate::world::{Activity, BodySet, World};

/// Pins hold a body up if they have at least this strength, and this frequency in Hz.
const HOLDING_STRENGTH: f32 = 0.9;
pub(crate) const HOLDING_FREQUENCY: f32 = 1.0;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct HeldItem {
    pub id: ItemId,
    pub body: usize,
    /// Its outermost points, in the body's frame.
    pub tips: [Vec3; 6],
}

/// The whole character as one mass, in world space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CenterOfMass {
    pub mass: f32,
    pub position: Vec3,
    pub velocity: Vec3,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Physics {
    pub set: BodySet,
    pub drive: Drive,
    /// As they were last read.
    pub bodies: Vec<Body>,
    pub items: Vec<HeldItem>,
    /// The hands that hold on to something.
    pub gripping: SmallVec<[usize; 2]>,
    /// Whether it held anything or was held, when it last looked.
    pub tied: bool,
    /// How the bodies are to take part in the next step.
    pub activity: Activity,
    pending: Pending,
}

/// What the world has yet to be told. A tick is worked out while it can only be read.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Pending {
    /// The activity that it was last given.
    known_activity: Activity,
    has_new_bodies: bool,
    /// The hands whose grips have ended; `None` for every grip by it or on it.
    released: SmallVec<[Option<usize>; 1]>,
}

impl Physics {
    pub fn spawn(world: &mut dyn World, def: &RagdollDef, placements: &[Placement]) -> Result<Self, Error> {
        let (set, parents) = (world.insert_bodies(def, placements)?, def.map().parents());
        let mut physics = Self {
            drive: if set.solver().is_some() { Drive::for_solver(parents) } else { Drive::new(parents) }?,
            set,
            bodies: placements.iter().copied().map(Body::fixed).collect(),
            items: Vec::new(),
            gripping: SmallVec::new(),
            tied: false,
            activity: Activity::Paused,
            pending: Pending { known_activity: Activity::Paused, has_new_bodies: false, released: SmallVec::new() },
        };
        let _ = physics.read(world);
        Ok(physics)
    }

    pub fn read(&mut self, world: &dyn World) -> Status {
        if self.pending.has_new_bodies { Status::Ok } else { world.read_bodies(&mut self.set, &mut self.bodies) }
    }

    /// Changes each body's placement and velocities here, and in the world at the next [`flush`](Self::flush).
    pub fn rewrite(&mut self, change: impl Fn(usize, Body) -> Body) {
        self.bodies.iter_mut().enumerate().for_each(|(i, body)| *body = change(i, *body));
        self.pending.has_new_bodies = true;
    }

    /// The same, to `placements` and the velocities of the drive's targets.
    pub fn start_on(&mut self, placements: &[Placement]) {
        for (i, (body, placement)) in self.bodies.iter_mut().zip(placements).enumerate() {
            let (linear, angular) = self.drive.target_velocity(i);
            (body.placement, body.linear_velocity, body.angular_velocity) = (*placement, linear, angular);
        }
        self.pending.has_new_bodies = true;
    }

    /// Ends every grip by it or on it, likewise.
    pub fn release_all(&mut self) {
        self.gripping.clear();
        self.pending.released.push(None);
        self.tied = false;
    }

    /// Asks for the memory that a [`flush`](Self::flush) with nothing to tell reads.
    #[inline]
    pub fn prefetch_pending(&self) {
        sinew_rig::prefetch(&self.pending);
        sinew_rig::prefetch(&self.activity);
    }

    /// Tells the world what has changed here.
    #[inline]
    pub fn flush(&mut self, world: &mut dyn World, def: &RagdollDef) {
        while let Some(hand) = self.pending.released.pop() {
            world.remove_grip(&mut self.set, hand);
        }
        if std::mem::replace(&mut self.pending.known_activity, self.activity) != self.activity {
            world.set_activity(&mut self.set, def, self.activity);
        }
        if std::mem::take(&mut self.pending.has_new_bodies) {
            world.write_bodies(&mut self.set, def, &self.bodies);
        }
    }

    /// What the drive has added to a body's velocity since that was read, m/s.
    pub fn added_velocity_of(&self, body: usize) -> Vec3 {
        self.drive.corrections().get(body).map_or(Vec3::ZERO, |change| change.add_linear_velocity)
    }

    pub fn carries(&self, body: usize) -> bool {
        self.items.iter().any(|item| item.body == body)
    }

    /// Lets go of whatever has left the world or broken free. Finding the grips of others means walking every joint,
    /// so that is left out unless it is `suspected`.
    pub fn check_grips(&mut self, world: &dyn World, suspected: bool) {
        self.gripping.retain(|hand| {
            let holds = world.has_grip(&self.set, Some(*hand));
            if !holds {
                self.pending.released.push(Some(*hand));
            }
            holds
        });
        self.tied = !self.gripping.is_empty() || ((self.tied || suspected) && world.has_grip(&self.set, None));
    }

    /// Whether a body needs no ground to stay up.
    #[inline]
    pub fn is_held_up(&self, body: usize) -> bool {
        let strong = self.drive.strength() >= HOLDING_STRENGTH;
        self.drive
            .motor(body)
            .is_some_and(|motor| !motor.simulated || (strong && motor.position.frequency >= HOLDING_FREQUENCY))
    }

    /// The height of its lowest point, m.
    pub fn lowest(&self, def: &Checked) -> f32 {
        def.bodies.iter().zip(&self.bodies).fold(f32::MAX, |lowest, (def, body)| {
            // The world's up in the body's frame.
            let [x, y, z, w] = body.placement.rotation.to_array();
            let up = Vec3::new(2.0 * (x * y + w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z - w * x));
            lowest.min(body.placement.position.y + up.dot(def.shape.a).min(up.dot(def.shape.b)) - def.shape.radius)
        })
    }

    /// A kinematic body counts with the mass that the definition gives it.
    pub fn center_of_mass(&self, def: &Checked) -> CenterOfMass {
        let origin = self.bodies[0].placement.position;
        let (mut mass, mut moment, mut momentum) = (0.0, Vec3A::ZERO, Vec3A::ZERO);
        for (body, def) in self.bodies.iter().zip(&def.bodies) {
            let (own, at) = (body.mass.max(def.mass), &body.placement);
            mass += own;
            moment += (Vec3A::from(at.position - origin) + at.rotation * Vec3A::from(body.local_center)) * own;
            momentum += Vec3A::from(body.linear_velocity) * own;
        }
        CenterOfMass { mass, position: origin + Vec3::from(moment / mass), velocity: (momentum / mass).into() }
    }
}

/// What the drive adds to the velocity of the centre of mass at the start of the step: mostly blows. In m/s.
#[cfg(feature = "rapier")]
pub(crate) fn added_velocity(drive: &Drive, bodies: &[Body]) -> Vec3 {
    let momentum = drive.corrections().iter().zip(bodies).map(|(change, body)| change.add_linear_velocity * body.mass);
    momentum.sum::<Vec3>() / bodies.iter().map(|body| body.mass).sum::<f32>().max(f32::MIN_POSITIVE)
}
