//! One fighter's state in every crate. Each step of the tick has its own file.

mod animate;
mod arms;
mod body;
mod strike;

pub(crate) use strike::{body_part, contact};

use super::crowd::Detail;
use super::kind::Kind;
use super::mover::Mover;
use super::{Arms, Intent};
use crate::Error;
use crate::gear::Grip;
use rapier3d::prelude::PhysicsWorld;
use sinew_anim_graph::GraphState;
use sinew_combat::{Contact, FighterId};
use sinew_ik::{FeetState, GuardState};
use sinew_ragdoll::{ItemId, Ragdoll};
use sinew_rig::glam::Vec3;
use sinew_rig::{ModelPose, Pose, Transform};
use sinew_traces::{Hits, Placement, Threat, Tracer};
use std::sync::Arc;

/// Fighters' roots stay twice this far apart, in metres, so that their bodies never press deep into each other.
pub(super) const RADIUS: f32 = 0.42;

#[derive(Clone, Debug)]
pub(crate) struct Fighter {
    pub kind: Arc<Kind>,
    /// In the rules. Its number is also the owner of its hurt shapes and its ragdoll.
    pub id: FighterId,
    /// The bit of its team among the layers of hurt shapes.
    layer: u32,
    pub detail: Detail,
    /// Whether it is too far from the camera for its feet, its gaze or the jolt of a block to be seen.
    pub far: bool,
    pub intent: Intent,
    pub foe: Option<Foe>,
    /// What its guard is to meet, in world space.
    pub threat: Option<Threat>,
    /// The arms that are ready for use, and those that it is to take up.
    pub arms: Arms,
    wanted: Arms,
    /// Whether it gets up again, healed, after it has been killed.
    pub undying: bool,
    /// The mass of the shield and of the sword, while the ragdoll holds them.
    loads: [Option<ItemId>; 2],
    pub mover: Mover,
    pub ragdoll: Ragdoll,
    pub graph: GraphState,
    pub feet: FeetState,
    /// The swing whose montage was last started.
    swing: u32,
    /// With the shield, and with the sword.
    guards: [GuardState; 2],
    /// How far the head follows the opponent, from 0 to 1.
    attention: f32,
    tracer: Tracer,
    /// The way out for a blade that was already inside what stopped it when its window opened, in world space.
    way_out: Vec3,
    /// The animation with IK: what the ragdoll is pulled toward.
    pub target: Pose,
    /// How the shown pose differed from the target in the last tick, as an additive pose.
    physics_offset: Pose,
    /// Where each of the ragdoll's bodies is expected at the end of this tick.
    expected: Vec<Placement>,
    /// What its blade touched in this tick, until the rules are told.
    pub contacts: Vec<Contact>,
    /// After the last step: the widest gap in its ragdoll in metres, and whether all that it shows is finite.
    pub joint_gap: f32,
    pub finite: bool,
    /// What the ragdoll reported of the last step.
    pub felt: Vec<sinew_ragdoll::Event>,
    /// The shield and the sword in world space: as last shown, and where they are expected at the end of this tick.
    pub gear: [[Transform; 2]; 2],
}

/// What a fighter knows of its opponent, in world space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Foe {
    pub index: usize,
    /// On the ground.
    pub position: Vec3,
    pub chest: Vec3,
    pub head: Vec3,
}

impl Foe {
    pub fn of(index: usize, foe: &Fighter) -> Self {
        let [chest, head] = foe.kind.heights;
        Self { index, position: foe.position(), chest: foe.chest(), head: foe.chest() + Vec3::Y * (head - chest) }
    }
}

/// Working memory, shared by all fighters. It never affects a result.
#[derive(Debug)]
pub(crate) struct Scratch {
    graph: sinew_anim_graph::Scratch,
    pose: Pose,
    model: Option<ModelPose>,
    hits: Hits,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { graph: Default::default(), pose: Pose::identity(0), model: None, hits: Hits::new() }
    }
}

const SHIELD: usize = 0;
const SWORD: usize = 1;

impl Fighter {
    /// A fighter with the first of its arms already in hand, and its ragdoll in `world`.
    pub fn spawn(
        kind: &Arc<Kind>,
        id: FighterId,
        team: u32,
        world: &mut PhysicsWorld,
        mover: Mover,
    ) -> Result<Self, Error> {
        let root = mover.root;
        let (target, layer) = (Pose::new(&kind.character.model.skeleton), 1 << (team % 32));
        let mut fighter = Self {
            kind: kind.clone(),
            id,
            layer,
            detail: Detail::Full,
            far: false,
            intent: Intent::default(),
            foe: None,
            threat: None,
            arms: Arms::Nothing,
            wanted: kind.traits.arms[0],
            undying: false,
            loads: [None; 2],
            mover,
            ragdoll: kind.ragdoll.spawn(world, id.0, root, &target)?,
            graph: GraphState::new(&kind.graph),
            feet: FeetState::default(),
            swing: 0,
            guards: Default::default(),
            attention: 0.0,
            tracer: Tracer::new(id.0).with_layers(!layer),
            way_out: Vec3::ZERO,
            physics_offset: Pose::identity(target.len()),
            expected: Vec::new(),
            contacts: Vec::with_capacity(4),
            joint_gap: 0.0,
            finite: true,
            felt: Vec::with_capacity(8),
            target,
            gear: Default::default(),
        };
        fighter.select(fighter.wanted);
        // Each starts at another point of its idle, so that a crowd does not sway as one.
        kind.graph.update(&mut fighter.graph, 2.0 + (id.0 % 8) as f32 * 0.37);
        kind.graph.pose(&fighter.graph, &mut Default::default(), &mut fighter.target);
        fighter.ragdoll.reset(world, root, &fighter.target);
        fighter.note_shown();
        Ok(fighter)
    }

    /// About the middle of its chest, standing or lying, in world space.
    pub fn chest(&self) -> Vec3 {
        self.position() + Vec3::Y * if self.ragdoll.state().is_down() { 0.2 } else { self.kind.heights[0] }
    }

    /// On the ground under it, in world space.
    pub fn position(&self) -> Vec3 {
        self.mover.root.translation
    }

    /// Its root and every joint that it shows.
    pub fn vectors(&self) -> impl Iterator<Item = Vec3> {
        self.ragdoll.pose().iter().chain([self.mover.root]).flat_map(|joint| [joint.translation, joint.rotation.xyz()])
    }

    fn grips(&self) -> [Grip; 2] {
        [self.kind.character.grips.shield, self.kind.character.grips.sword]
    }

    /// Where a pose at a root holds the shield and the sword, in world space.
    fn held(&self, root: Transform, pose: &Pose) -> [Transform; 2] {
        self.grips().map(|grip| root * grip.model(&self.kind.character.model.skeleton, pose))
    }
}
