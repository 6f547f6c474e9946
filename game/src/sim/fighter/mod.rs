//! One fighter's state in every crate. Each step of the tick has its own file.

mod animate;
mod body;
mod strike;

pub(crate) use animate::Foe;

use super::Intent;
use super::kind::Kind;
use super::mover::Mover;
use crate::Error;
use crate::gear::{BLADE, BLADE_RADIUS, Grip, SHIELD_DEPTH, SHIELD_RADIUS};
use rapier3d::prelude::PhysicsWorld;
use sinew_anim_graph::GraphState;
use sinew_combat::FighterId;
use sinew_ik::{FeetState, GuardState};
use sinew_ragdoll::{Item, Ragdoll};
use sinew_rig::glam::Vec3;
use sinew_rig::{ModelPose, Pose, Transform};
use sinew_traces::Tracer;
use std::sync::Arc;

/// Fighters' roots stay twice this far apart, in metres, so that their bodies never press deep into each other.
const RADIUS: f32 = 0.42;

#[derive(Clone, Debug)]
pub(crate) struct Fighter {
    pub kind: Arc<Kind>,
    /// In the rules. Its number is also the owner of its hurt shapes and its ragdoll.
    pub id: FighterId,
    pub intent: Intent,
    pub mover: Mover,
    pub ragdoll: Ragdoll,
    pub graph: GraphState,
    pub feet: FeetState,
    /// The swing whose montage was last started.
    swing: u32,
    guard: GuardState,
    /// How far the head follows the opponent, from 0 to 1.
    attention: f32,
    tracer: Tracer,
    /// The animation with IK: what the ragdoll is pulled toward.
    pub target: Pose,
    /// How the shown pose differed from the target in the last tick, as an additive pose.
    physics_offset: Pose,
    /// The shield and the sword in world space: as last shown, and where they are expected at the end of this tick.
    pub gear: [[Transform; 2]; 2],
}

/// Working memory, shared by all fighters. It never affects a result.
#[derive(Debug)]
pub(crate) struct Scratch {
    graph: sinew_anim_graph::Scratch,
    pose: Pose,
    model: ModelPose,
}

impl Scratch {
    pub fn new(kind: &Kind) -> Self {
        let skeleton = &kind.character.model.skeleton;
        Self {
            graph: sinew_anim_graph::Scratch::new(&kind.graph),
            pose: Pose::new(skeleton),
            model: ModelPose::new(skeleton),
        }
    }
}

const SHIELD: usize = 0;
const SWORD: usize = 1;

impl Fighter {
    pub fn spawn(kind: &Arc<Kind>, id: FighterId, world: &mut PhysicsWorld, root: Transform) -> Result<Self, Error> {
        let (graph, grips) = (GraphState::new(&kind.graph), kind.character.grips);
        let mut scratch = Scratch::new(kind);
        kind.graph.pose(&graph, &mut scratch.graph, &mut scratch.pose);
        let target = scratch.pose;
        let mut ragdoll = kind.ragdoll.spawn(world, id.0, root, &target)?;
        let sword = Item::rod(Vec3::ZERO, Vec3::Y * BLADE.end, BLADE_RADIUS, kind.rules.weapon_mass);
        ragdoll.hold(world, grips.sword.joint, &sword.at(grips.sword.offset))?;
        ragdoll.hold(
            world,
            grips.shield.joint,
            &Item::disc(SHIELD_RADIUS, 2.0 * SHIELD_DEPTH, 2.0).at(grips.shield.offset),
        )?;
        let mut fighter = Self {
            kind: kind.clone(),
            id,
            intent: Intent::default(),
            mover: Mover::spawn(world, root, RADIUS),
            ragdoll,
            graph,
            feet: FeetState::default(),
            swing: 0,
            guard: GuardState::default(),
            attention: 0.0,
            tracer: Tracer::new(id.0),
            physics_offset: Pose::identity(target.len()),
            target,
            gear: Default::default(),
        };
        fighter.note_shown();
        Ok(fighter)
    }

    /// Takes it out of the world.
    pub fn despawn(self, world: &mut PhysicsWorld) {
        self.mover.despawn(world);
        self.ragdoll.despawn(world);
    }

    /// On the ground under it, in world space.
    pub fn position(&self) -> Vec3 {
        self.mover.root.translation
    }

    fn grips(&self) -> [Grip; 2] {
        [self.kind.character.grips.shield, self.kind.character.grips.sword]
    }

    /// Where a pose at a root holds the shield and the sword, in world space.
    fn held(&self, root: Transform, pose: &Pose) -> [Transform; 2] {
        self.grips().map(|grip| root * grip.model(&self.kind.character.model.skeleton, pose))
    }
}
