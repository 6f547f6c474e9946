//! Sweepers and pistons. Traces find whom they strike; as kinematic bodies they also push props and fallen dummies.

use super::Arena;
use crate::sim::Level;
use crate::{Error, TICK};
use rapier3d::prelude::{ColliderBuilder, InteractionGroups, PhysicsWorld, Pose, RigidBodyBuilder, RigidBodyHandle};
use sinew_fighter::{Cause, Fighter, FighterId, Harm};
use sinew_rig::glam::{Quat, Vec3, vec3};
use sinew_traces::{Motion, Placement, Repeat, Section, Struck, Tracer, Weapon};
use std::f32::consts::TAU;
use std::sync::Arc;

/// The radius of a sweeper's bar, and half the size of a piston's head, in metres.
pub(super) const BAR: f32 = 0.12;
pub(super) const HEAD: Vec3 = vec3(0.75, 0.5, 0.15);
/// Seconds that a piston takes to shoot out.
const PUSH: f32 = 0.4;
/// The kilograms behind a trap's blow, and the least speed that makes one, in m/s.
const MASS: f32 = 200.0;
const SLOWEST_BLOW: f32 = 2.5;
/// The impulse with which a sweeper flings its victim outward and up, in N·s.
const FLING: [f32; 2] = [260.0, 140.0];

/// An entry of `traps` in `arena.things.ron`.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
pub(super) enum Movement {
    Sweeper { at: [f32; 3], reach: f32, period: f32 },
    Piston { at: [f32; 3], yaw: f32, stroke: f32, period: f32 },
}

impl Movement {
    /// Where the bar or the head is at a time in seconds. A bar lies along X, and a head faces +Z.
    pub fn at(self, time: f32) -> Placement {
        match self {
            Self::Sweeper { at, period, .. } => Placement::new(at.into(), Quat::from_rotation_y(TAU * time / period)),
            Self::Piston { at, yaw, stroke, period } => {
                let (turn, since) = (Quat::from_rotation_y(yaw.to_radians()), (time + 2.5) % period);
                let out = (since / PUSH).min((2.4 - since) / 1.6).clamp(0.0, 1.0);
                Placement::new(Vec3::from(at) + turn * Vec3::Z * stroke * out, turn)
            }
        }
    }

    /// The centre and the radius of a level circle within which it can strike a dummy, in metres.
    pub fn danger(self) -> (Vec3, f32) {
        match self {
            Self::Sweeper { at, reach, .. } => (at.into(), reach + 0.6),
            Self::Piston { at, yaw, stroke, .. } => {
                (Vec3::from(at) + Quat::from_rotation_y(yaw.to_radians()) * Vec3::Z * stroke / 2.0, stroke / 2.0 + 0.6)
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Trap {
    pub movement: Movement,
    body: RigidBodyHandle,
    face: Arc<Weapon>,
    tracer: Tracer,
}

impl Trap {
    pub fn spawn(world: &mut PhysicsWorld, movement: Movement) -> Result<Self, Error> {
        // The traced shape is a little larger than the solid one, so that the blow is judged before physics delivers it.
        let across = |half: f32, y: f32, radius: f32| {
            Section::capsule("face", vec3(-half, y, 0.0), vec3(half, y, 0.0), radius + 0.04)
        };
        let (collider, face) = match movement {
            Movement::Sweeper { reach, .. } => {
                // As an obstacle, the bar would carry a dummy round on its feet.
                let groups = InteractionGroups::all().with_memberships(Level::NO_OBSTACLE);
                (
                    ColliderBuilder::capsule_x(reach, BAR).collision_groups(groups),
                    Weapon::new([across(reach, 0.0, BAR)])?,
                )
            }
            Movement::Piston { stroke, .. } => {
                let rows = [-0.7, 0.0, 0.7].map(|row| across(HEAD.x - HEAD.z, row * HEAD.y, HEAD.z));
                // It is solid back to the wall. Behind a bare head, a dummy would be crushed as the head crept back.
                let ram = ColliderBuilder::cuboid(HEAD.x, HEAD.y, HEAD.z + stroke / 2.0);
                (ram.translation(Vec3::NEG_Z * stroke / 2.0), Weapon::new(rows)?)
            }
        };
        let (body, _) =
            world.insert(RigidBodyBuilder::kinematic_position_based().pose(pose(movement.at(0.0))), collider);
        let mut tracer = Tracer::new(u32::MAX).with_repeat(Repeat::Every(0.8));
        let _ = tracer.open(0.0);
        Ok(Self { movement, body, face: face.into(), tracer })
    }
}

fn pose(placement: Placement) -> Pose {
    Pose::from_parts(placement.position, placement.rotation)
}

impl Arena {
    /// Seconds since the match began, at the end of the last tick.
    pub(super) fn clock(&self) -> f32 {
        self.ticks as f32 * TICK
    }

    /// Moves the traps through this tick, and reports whom they strike.
    pub(super) fn spring_traps(&mut self) {
        let (start, game) = (self.clock(), &mut self.game);
        self.ticks += 1;
        let _ = self.scene.begin(TICK);
        for (hurt, place) in game.fight.fighters().flat_map(Fighter::hurt_shapes).map(|shape| shape.to_traces()) {
            let _ = self.scene.add(hurt, Motion::still(place));
        }
        for trap in &mut self.traps {
            let movement: Movement = trap.movement;
            game.world.bodies[trap.body].set_next_kinematic_position(pose(movement.at(start + TICK)));
            let _ = trap.tracer.sweep(&trap.face, |time| movement.at(start + time), &self.scene, &(), &mut self.hits);
            for hit in self.hits.iter().filter(|hit| hit.velocity.length() > SLOWEST_BLOW) {
                let Struck::Body { owner, part } = hit.struck else { continue };
                let (victim, body): (FighterId, usize) = (game.fighter(owner as usize).id(), part as usize);
                let harm = Harm { cause: Cause::Trap(MASS), by: None, body, point: hit.point, velocity: hit.velocity };
                let _ = game.fight.hurt(victim, harm);
                // A victim is flung clear, or the next bar would catch it as it gets up, again and again.
                if let (Movement::Sweeper { at, .. }, Ok(ragdoll)) = (movement, game.fight.ragdoll_mut(victim)) {
                    let outward: Vec3 = (hit.point - Vec3::from(at)).with_y(0.0).normalize_or_zero();
                    let _ = ragdoll.hit(0, ragdoll.bodies()[0].world_center(), outward * FLING[0] + Vec3::Y * FLING[1]);
                }
            }
        }
    }
}
