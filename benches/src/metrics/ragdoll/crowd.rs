//! The ragdoll workload on Sinew.

use sinew_ragdoll::glam::Vec3;
use sinew_ragdoll::rapier3d::prelude::PhysicsWorld;
use sinew_ragdoll::{BodyDef, Capsule, Limit, Motor, Ragdoll, RagdollDef};
use sinew_rig::{JointId, Pose, Skeleton, Transform};

use super::figure::{self, Tie};
use super::stage;

/// Characters in one world, all driven toward one pose.
pub struct Crowd {
    pub(super) world: PhysicsWorld,
    /// Each character, and its root.
    pub ragdolls: Vec<(Ragdoll, Transform)>,
    pose: Pose,
}

impl std::fmt::Debug for Crowd {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Crowd").field("ragdolls", &self.ragdolls.len()).finish_non_exhaustive()
    }
}

impl Crowd {
    /// `count` of the workload's ragdolls, limp or with muscles that hold the bind pose. The settings are the defaults,
    /// except that nothing sleeps and a ragdoll does not collide with itself, as the workload says.
    pub fn workload(count: usize, powered: bool) -> Self {
        let def = definition();
        let mut crowd = Self::of(&def, count, Pose::new(def.skeleton()), 0.5);
        for (i, (ragdoll, _)) in crowd.ragdolls.iter_mut().enumerate() {
            let mut settings = *ragdoll.settings();
            (settings.can_sleep, settings.fallen_collide, settings.friction) = (false, false, figure::FRICTION);
            // The muscles are to hold the pose on the floor too, with no fall taking them over.
            settings.thresholds.collapse = f32::INFINITY;
            ragdoll.set_settings(settings).unwrap();
            if powered {
                let _ = ragdoll
                    .set_motors(&vec![Motor::muscles(figure::MOTOR.0, figure::MOTOR.1); def.bodies().len()], 0.0);
            } else {
                ragdoll.kill();
            }
            for handle in ragdoll.rigid_bodies() {
                crowd.world.bodies[*handle].set_linvel(figure::start(i).1.into(), true);
            }
        }
        crowd
    }

    /// With other than the default substeps: `calm` for the whole world, and `thrown` for a body that is thrown about.
    pub fn with_substeps(mut self, calm: usize, thrown: u32) -> Self {
        self.world.integration_parameters.num_solver_iterations = calm;
        for (ragdoll, _) in &mut self.ragdolls {
            let mut settings = *ragdoll.settings();
            settings.substeps = thrown;
            ragdoll.set_settings(settings).unwrap();
        }
        self
    }

    /// `count` mannequins that stand still, a second after they were spawned.
    pub fn standing(count: usize, dormant: bool) -> Self {
        let mut crowd = Self::of(&stage::DEF, count, stage::STANDING.pose(), 0.0);
        for (ragdoll, _) in &mut crowd.ragdolls {
            let mut settings = *ragdoll.settings();
            settings.dormant_after = dormant.then_some(0.5);
            ragdoll.set_settings(settings).unwrap();
        }
        (0..60).for_each(|_| crowd.tick());
        crowd
    }

    fn of(def: &RagdollDef, count: usize, pose: Pose, height: f32) -> Self {
        let mut world = stage::floor();
        let spawn = |i: usize| {
            let root = Transform::from_translation(Vec3::from(figure::start(i).0).with_y(height));
            (def.spawn(&mut world, i as u32, root, &pose).unwrap(), root)
        };
        Self { ragdolls: (0..count).map(spawn).collect(), world, pose }
    }

    /// A whole tick as a game has it: drive, rapier's step, and the update with its shown pose.
    pub fn tick(&mut self) {
        self.drive();
        self.step();
        self.update();
    }

    /// Sinew's part before the step.
    pub fn drive(&mut self) {
        for (ragdoll, root) in &mut self.ragdolls {
            let _ = ragdoll.drive(&mut self.world, *root, &self.pose);
        }
    }

    /// rapier's part.
    pub fn step(&mut self) {
        self.world.step();
    }

    /// Sinew's part after the step.
    pub fn update(&mut self) {
        for (ragdoll, _) in &mut self.ragdolls {
            let _ = ragdoll.update(&self.world);
        }
    }
}

fn definition() -> RagdollDef {
    let (parts, mut skeleton, mut bodies) = (figure::parts(), Skeleton::builder(), Vec::new());
    for (i, part) in parts.iter().enumerate() {
        let offset = Vec3::from(part.joint) - part.parent().map_or(Vec3::ZERO, |parent| parts[parent].joint.into());
        skeleton.joint(i.to_string(), part.parent().map(JointId::new), Transform::from_translation(offset));
        let bone = Vec3::from(part.direction) * part.length;
        let limit = match part.tie {
            Tie::Root => Limit::FREE,
            Tie::Cone(_, swing, twist) => Limit::cone(bone, swing, twist),
            Tie::Hinge(_, axis) => Limit::hinge(axis.into(), 0.0, figure::HINGE),
        };
        bodies.push(BodyDef::new(i.to_string(), Capsule::reaching(bone, part.radius), part.mass).with_limit(limit));
    }
    RagdollDef::new(&skeleton.build().unwrap(), bodies).unwrap()
}
