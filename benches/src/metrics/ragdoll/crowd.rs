//! The ragdoll workloads on Sinew.

use sinew_ragdoll::glam::Vec3;
use sinew_ragdoll::rapier3d::prelude::{ColliderBuilder, PhysicsWorld};
use sinew_ragdoll::{BodyDef, Capsule, Limit, Motor, Ragdoll, RagdollDef};
use sinew_rig::{JointId, Pose, Skeleton, Transform};

use super::figure::{self, Start, Tie, Workload};
use super::physics::{self, Physics};
use super::quality::Frame;
use super::stage;

/// Characters in one world, all driven toward one pose.
pub struct Crowd {
    /// Their world.
    pub world: Physics,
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
    /// The first `count` ragdolls of a workload. The settings are the defaults, except that nothing sleeps and a ragdoll
    /// does not collide with itself, as the workload says.
    pub fn workload(workload: Workload, count: usize) -> Self {
        let (def, mut level) = (definition(), stage::floor());
        if workload == Workload::Mesh {
            let (points, triangles) = figure::mesh();
            level = PhysicsWorld::new();
            level
                .insert_collider(ColliderBuilder::trimesh(points, triangles).unwrap().friction(figure::FRICTION), None);
        }
        let mut crowd = Self::of(level, &def, Pose::new(def.skeleton()), (0..count).map(|i| workload.start(i)));
        for (i, (ragdoll, _)) in crowd.ragdolls.iter_mut().enumerate() {
            let mut settings = *ragdoll.settings();
            (settings.can_sleep, settings.self_collide, settings.friction) = (false, false, figure::FRICTION);
            // The muscles are to hold the pose on the floor too, with no fall taking them over.
            settings.thresholds.collapse = f32::INFINITY;
            ragdoll.set_settings(settings).unwrap();
            if workload.is_powered() {
                let _ = ragdoll
                    .set_motors(&vec![Motor::muscles(figure::MOTOR.0, figure::MOTOR.1); def.bodies().len()], 0.0);
            } else {
                ragdoll.kill();
            }
            let _ = ragdoll.set_velocity(&mut crowd.world, workload.start(i).velocity, Vec3::ZERO);
        }
        crowd
    }

    /// `count` mannequins that stand still, a second after they were spawned.
    pub fn standing(count: usize, dormant: bool) -> Self {
        let starts =
            (0..count).map(|i| Workload::Limp.start(i)).map(|at| Start { position: at.position.with_y(0.0), ..at });
        let mut crowd = Self::of(stage::floor(), &stage::DEF, stage::STANDING.pose(), starts);
        for (ragdoll, _) in &mut crowd.ragdolls {
            let mut settings = *ragdoll.settings();
            settings.dormant_after = dormant.then_some(0.5);
            ragdoll.set_settings(settings).unwrap();
        }
        (0..60).for_each(|_| crowd.tick());
        crowd
    }

    fn of(level: PhysicsWorld, def: &RagdollDef, pose: Pose, starts: impl Iterator<Item = Start>) -> Self {
        let mut world = physics::around(level);
        let spawn = |(start, owner): (Start, u32)| {
            let root = Transform::new(start.position, start.rotation);
            (def.spawn(&mut world, owner, root, &pose).unwrap(), root)
        };
        Self { ragdolls: starts.zip(0..).map(spawn).collect(), world, pose }
    }

    /// Each ragdoll's bodies as the simulation has them.
    pub fn frames(&self) -> Vec<Vec<Frame>> {
        let frames = |ragdoll: &Ragdoll| ragdoll.body_placements().map(|at| (at.position, at.rotation)).collect();
        self.ragdolls.iter().map(|(ragdoll, _)| frames(ragdoll)).collect()
    }

    /// A whole tick as a game has it: drive, the step, and the update with its shown pose.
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

    /// The solver's step, and rapier's.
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
