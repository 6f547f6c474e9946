//! A ragdoll's part in a fixed step.

use super::{Ragdoll, Rising, Simulated};
use crate::events::send;
use crate::hierarchy::Hierarchy;
use crate::physics::{HostOf, Physics};
use crate::problems::report;
use crate::rig::{History, MAN_MASS, RigData};
use crate::{Characters, Fell, GotUp, Posture, RagdollEvent, Rig, ToSinew};
use bevy::prelude::*;
use bevy::tasks::AsyncComputeTaskPool;
use sinew_physanim::host::{Capsule, Filter, Host};
use sinew_ragdoll::{BodyDef, Event, Lying, RagdollDef, State, World};
use sinew_rig::{Placement, glam};
use std::sync::Arc;

/// An entity has been teleported if it moves further than this in a frame, in metres, and faster than this, in m/s.
const JUMP_DISTANCE: f32 = 1.0;
const JUMP_SPEED: f32 = 60.0;
/// For a man: the seconds of a get-up without a clip, and those at the end of one in which the animation takes over.
const GET_UP_TIME: f32 = 1.5;
const HAND_BACK: f32 = 0.35;
/// For a man, in metres: the capsule that walls stop in a stagger. It clears a step.
const RADIUS: f32 = 0.25;
const HEIGHTS: [f32; 2] = [0.7, 1.4];
/// The owner in a ragdoll's hurt shapes is its entity's index with this bit, which no fighter's has.
const LONE_OWNER: u32 = 1 << 31;

/// The rig's bodies at a mass of their own.
fn definition(rig: &Rig, mass: Option<f32>) -> Result<RagdollDef, String> {
    let def: &RagdollDef = rig.data.ragdoll()?;
    let factor: f32 = mass.map_or(def.size().powi(3), |mass| mass / MAN_MASS);
    let mut bodies: Vec<BodyDef> = def.bodies().to_vec();
    bodies.iter_mut().for_each(|body| body.mass *= factor);
    RagdollDef::new(def.skeleton(), bodies).map_err(|error| error.to_string())
}

pub(crate) fn drive_ragdolls<P: Physics>(
    mut characters: ResMut<Characters>,
    mut host: HostOf<P>,
    mut entities: Query<(Entity, &Rig, Ref<Ragdoll>, &mut Simulated)>,
    (frame, fixed): (Res<Time<Virtual>>, Res<Time<Fixed>>),
    mut hierarchy: Hierarchy,
    mut commands: Commands,
) {
    let Characters { solver, ragdolls, respawns, is_ticking, .. } = &mut *characters;
    let mut world = solver.with(P::host(&mut host));
    // How far through this frame the tick ends.
    let fraction: f32 = (1.0 - fixed.overstep().as_secs_f32() / frame.delta_secs().max(1e-6)).clamp(0.0, 1.0);
    for (entity, rig, settings, mut simulated) in &mut entities {
        let mass: Option<u32> = settings.mass.map(f32::to_bits);
        let is_new: bool =
            ragdolls.get(&entity).is_none_or(|own| simulated.mass != mass && own.state() == State::Upright);
        if is_new {
            simulated.mass = mass;
            let (owner, start) = (LONE_OWNER | entity.index_u32(), &simulated.frames.latest);
            let mut spawn = |def: RagdollDef| def.spawn(&mut world, owner, start.root.into(), &start.pose);
            match definition(rig, settings.mass).and_then(|def| spawn(def).map_err(|error| error.to_string())) {
                Ok(ragdoll) => {
                    ragdolls.insert(entity, ragdoll).into_iter().for_each(|former| former.despawn(&mut world));
                    // Baked now, the get-ups do not hold up the frame in which they are first needed.
                    let data: Arc<RigData> = rig.data.clone();
                    AsyncComputeTaskPool::get().spawn(async move { _ = data.get_ups() }).detach();
                }
                Err(why) => report(&mut commands, entity, format!("it gets no new bodies: {why}")),
            }
        }
        let Some(ragdoll) = ragdolls.get_mut(&entity) else { continue };
        if is_new || settings.is_changed() {
            let result: Result<(), String> = settings.apply(ragdoll);
            result
                .unwrap_or_else(|why| report(&mut commands, entity, format!("its ragdoll keeps its settings: {why}")));
        }
        if !*is_ticking {
            simulated.targets.cut();
            simulated.results.cut();
            continue;
        }
        let jump: Option<Placement> = simulated.jump(hierarchy.placement(rig.scene));
        if let Some(root) = respawns.remove(&entity).map(|place| Placement::from(place.to_sinew())) {
            if ragdoll.reset(&mut world, root.into(), &simulated.frames.latest.pose).is_ok() {
                hierarchy.move_to(entity, rig.scene, root);
                simulated.restart(ragdoll);
                (simulated.get_up, simulated.request, simulated.live_weight) = (None, None, 1.0);
            }
        } else if let Some(root) = jump {
            let _ = ragdoll.teleport(&mut world, root.into());
            simulated.restart(ragdoll);
        }
        if settings.moves_entity {
            let shift: glam::Vec3 = unblocked(ragdoll.take_root_motion(), ragdoll, &world);
            if shift != glam::Vec3::ZERO {
                hierarchy.move_to(entity, rig.scene, Placement::at(shift) * hierarchy.placement(rig.scene));
                simulated.frames.previous.root.position += shift;
                simulated.frames.latest.root.position += shift;
            }
        }
        simulated.aim(rig, ragdoll, fraction, frame.delta_secs(), world.time_step());
        let _ = ragdoll.drive(&mut world, simulated.targets.latest.root.into(), &simulated.targets.latest.pose);
    }
}

/// The part of a stagger's `shift` that no wall stops, bent to follow the ground.
fn unblocked(shift: glam::Vec3, ragdoll: &sinew_ragdoll::Ragdoll, host: &dyn Host) -> glam::Vec3 {
    let Some(direction) = shift.try_normalize() else { return glam::Vec3::ZERO };
    let (size, root) = (ragdoll.def().size(), ragdoll.root().translation);
    let filter: Filter = Filter::heavier_than(ragdoll.def().mass()).with_groups(ragdoll.settings().collides_with);
    let [low, high] = HEIGHTS.map(|height| root + glam::Vec3::Y * height * size);
    let wall = host.cast_capsule(Capsule::new(low, high, RADIUS * size), direction, shift.length(), filter);
    let shift: glam::Vec3 = wall.map_or(shift, |hit| direction * hit.distance);
    let step: f32 = (HEIGHTS[0] - RADIUS) * size;
    let depth = |at: glam::Vec3| host.cast_ray(at + glam::Vec3::Y * step, glam::Vec3::NEG_Y, 2.0 * step, filter);
    let rise: f32 = depth(root).zip(depth(root + shift)).map_or(0.0, |(from, to)| from.distance - to.distance);
    shift + glam::Vec3::Y * rise
}

impl Simulated {
    /// `scene`, if the game has put a fallen character far from where the plug-in left it.
    pub(super) fn jump(&self, scene: Placement) -> Option<Placement> {
        let placed: Placement = self.placed?;
        Some(scene).filter(|scene| scene.is_valid() && scene.position.distance(placed.position) > JUMP_DISTANCE)
    }

    /// Starts every history again from where the ragdoll is now.
    fn restart(&mut self, ragdoll: &sinew_ragdoll::Ragdoll) {
        let root: Placement = ragdoll.root().into();
        self.results = History::new(root, ragdoll.pose());
        self.targets = History::new(root, &self.targets.latest.pose);
        (self.frames.previous.root, self.frames.latest.root) = (root, root);
        (self.lead, self.placed) = (Placement::IDENTITY, None);
        self.get_up.iter_mut().for_each(|rising| rising.root = root);
    }

    /// Adds the target of a tick of `dt` seconds, which ends at `fraction` of a frame of `frame` seconds.
    fn aim(&mut self, rig: &Rig, ragdoll: &sinew_ragdoll::Ragdoll, fraction: f32, frame: f32, dt: f32) {
        let travel: f32 = self.frames.latest.root.position.distance(self.frames.previous.root.position);
        let fraction: f32 = if travel > JUMP_DISTANCE.max(JUMP_SPEED * frame) { 1.0 } else { fraction };
        self.target.root = self.frames.root_at(fraction);
        self.frames.pose_at(fraction, &mut self.target.pose);
        if let Some(rising) = &mut self.get_up {
            let pace: f32 = ragdoll.def().size().sqrt();
            rising.root.position += ragdoll.ground_velocity() * dt;
            (self.target.root, rising.time) = (rising.root, rising.time + dt / pace);
            if let Some((index, clips)) = rising.clip.zip(rig.data.get_ups()) {
                let left: f32 = (ragdoll.get_up_time_left().unwrap_or(0.0) / (HAND_BACK * pace)).min(1.0);
                let _ = clips[index].sample(rising.time, &mut self.scratch);
                let _ = self.target.pose.mix(&self.scratch, left * left * (3.0 - 2.0 * left));
            }
        }
        self.targets.push(self.target.root, &self.target.pose);
    }

    /// Starts a get-up, if the ragdoll is ready and one is wanted.
    fn try_get_up(&mut self, rig: &Rig, ragdoll: &mut sinew_ragdoll::Ragdoll, gets_up: bool, world: &dyn World) {
        let Some(lying) = ragdoll.ready_to_get_up() else { return };
        let (pace, index) = (ragdoll.def().size().sqrt(), usize::from(lying == Lying::Back));
        self.scratch.clone_from(&self.frames.latest.pose);
        let (clip, seconds): (Option<usize>, f32) = match self.request {
            Some((seconds, true)) => (None, seconds),
            None if gets_up => rig.data.get_ups().map_or((None, GET_UP_TIME * pace), |clips| {
                let _ = clips[index].sample(0.0, &mut self.scratch);
                (Some(index), clips[index].duration() * pace)
            }),
            _ => return,
        };
        if let Some(root) = ragdoll.get_up(world, &self.scratch, seconds) {
            (self.get_up, self.request) = (Some(Rising { root: root.into(), clip, time: 0.0 }), None);
            let placed: Option<Placement> = self.placed;
            self.restart(ragdoll);
            self.placed = placed;
        }
    }
}

pub(crate) fn settle_ragdolls<P: Physics>(
    mut characters: ResMut<Characters>,
    mut host: HostOf<P>,
    mut entities: Query<(Entity, &Rig, &Ragdoll, &mut Simulated, &mut Posture)>,
    mut commands: Commands,
) {
    if !characters.is_ticking {
        return;
    }
    let Characters { solver, ragdolls, .. } = &mut *characters;
    let world = solver.with(P::host(&mut host));
    for (entity, rig, settings, mut simulated, mut posture) in &mut entities {
        let Some(ragdoll) = ragdolls.get_mut(&entity) else { continue };
        for event in ragdoll.update(&world) {
            match event {
                Event::Changed { from, to } if to.is_down() && !from.is_down() => send(&mut commands, Fell { entity }),
                Event::Changed { from: State::GettingUp, .. } => send(&mut commands, GotUp { entity }),
                _ => {}
            }
            send(&mut commands, RagdollEvent { entity, event });
        }
        simulated.results.push(ragdoll.root().into(), ragdoll.pose());
        simulated.get_up.take_if(|_| ragdoll.state() != State::GettingUp);
        simulated.try_get_up(rig, ragdoll, settings.gets_up, &world);
        posture.set_if_neq(ragdoll.state().into());
    }
}
