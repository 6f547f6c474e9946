//! Finds each character's scene once it has spawned, and notices when it goes or changes its size.

use super::read::{self, Node};
use super::{Character, Rig, RigData};
use crate::events::send;
use crate::hierarchy::world_affine;
use crate::problems::report;
use crate::{Problems, RigReady};
use bevy::animation::{AnimatedBy, AnimationTargetId};
use bevy::ecs::entity::EntityHashMap;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::world_serialization::WorldInstance;
use sinew_rig::glam::Mat3A;
use std::sync::Arc;

/// Scales that differ by less than this fraction are the same.
const SCALE_TOLERANCE: f32 = 2e-3;
/// A scene is read again once it has kept a new scale for this many frames. Until then it is only drawn larger or smaller.
const STEADY_FRAMES: u32 = 10;
const BAD_SCALE: &str = "it or a parent is mirrored, flat, or scaled more along one axis than another, or its transform \
    is not finite; a character needs one positive scale";

/// A scene that has been read at one scale.
struct Known {
    id: AssetId<WorldAsset>,
    scale: f32,
    data: Result<Arc<RigData>, String>,
    /// Whether Bevy has loaded it again since.
    is_stale: bool,
}

#[derive(Default)]
pub(crate) struct Cache {
    scenes: Vec<Known>,
    /// For each character whose scale is changing: that scale, and for how many frames it has held.
    rescaling: EntityHashMap<(f32, u32)>,
}

pub(crate) fn bind_rigs(
    world: &World,
    characters: Query<(Entity, Option<&Rig>), With<Character>>,
    former: Query<Entity, (With<Rig>, Without<Character>)>,
    mut changes: MessageReader<AssetEvent<WorldAsset>>,
    mut cache: Local<Cache>,
    mut commands: Commands,
) {
    for change in changes.read() {
        cache.scenes.retain(|own| !change.is_removed(own.id));
        cache.scenes.iter_mut().for_each(|own| own.is_stale |= change.is_modified(own.id));
    }
    cache.rescaling.retain(|&entity, _| characters.contains(entity));
    former.iter().for_each(|entity| _ = commands.entity(entity).try_remove::<Rig>());
    for (entity, rig) in &characters {
        let result: Result<(), String> = update(world, entity, rig, &mut cache, &mut commands);
        result.unwrap_or_else(|problem| report(&mut commands, entity, problem));
    }
}

fn update(
    world: &World,
    entity: Entity,
    old: Option<&Rig>,
    cache: &mut Cache,
    commands: &mut Commands,
) -> Result<(), String> {
    if !old.map_or(Ok(true), |old| cache.is_outdated(world, entity, old))? {
        return Ok(());
    }
    let new: Result<Option<Rig>, String> = bind(world, entity, cache, commands);
    // Bevy spawns a scene again whenever it loads another part of its file. If it is the same, the character carries on.
    // Otherwise it goes without a rig for a frame, in which all that was made for the old one is taken down.
    let is_same = |new: &Rig| old.is_none_or(|old| Arc::ptr_eq(&old.data, &new.data));
    match new {
        Ok(Some(rig)) if is_same(&rig) => {
            commands.entity(entity).try_remove::<Problems>().try_insert(rig);
            send(commands, RigReady { entity });
        }
        _ if old.is_some() => _ = commands.entity(entity).try_remove::<Rig>(),
        other => _ = other?,
    }
    Ok(())
}

fn is_same_scale(a: f32, b: f32) -> bool {
    (a / b - 1.0).abs() < SCALE_TOLERANCE
}

fn uniform_scale(world: &World, scene: Entity) -> Result<f32, String> {
    let node =
        |entity: Entity| Some((*world.get::<Transform>(entity)?, world.get::<ChildOf>(entity).map(ChildOf::parent)));
    let affine = world_affine(scene, node);
    let scale: f32 = affine.matrix3.x_axis.length();
    let rotation: Mat3A = affine.matrix3 / scale;
    let is_rigid: bool = (rotation.transpose() * rotation).abs_diff_eq(Mat3A::IDENTITY, 2.0 * SCALE_TOLERANCE);
    (is_rigid && rotation.determinant() > 0.0 && affine.is_finite()).then_some(scale).ok_or_else(|| BAD_SCALE.into())
}

impl Cache {
    fn is_outdated(&mut self, world: &World, entity: Entity, rig: &Rig) -> Result<bool, String> {
        if rig.joints.iter().flatten().all(|&joint| world.get_entity(joint).is_err()) {
            return Ok(true);
        }
        let scale: f32 = uniform_scale(world, rig.scene)?;
        let rescaling: Option<(f32, u32)> = self.rescaling.remove(&entity);
        if is_same_scale(scale, rig.scale) {
            return Ok(false);
        }
        let (held, frames) = rescaling.filter(|&(held, _)| is_same_scale(scale, held)).unwrap_or((scale, 0));
        self.rescaling.insert(entity, (held, frames + 1));
        Ok(frames >= STEADY_FRAMES)
    }

    /// `None` while a mesh is loading.
    fn data(
        &mut self,
        world: &World,
        scene: Entity,
        live: &[Node],
        scale: f32,
    ) -> Option<Result<Arc<RigData>, String>> {
        let read =
            |from: &World, nodes: Vec<Node>| RigData::new(read::source(from, nodes, scale, world)?).map(Arc::new);
        let is_loading = |mesh: &Mesh3d| world.resource::<AssetServer>().load_state(mesh.id()).is_loading();
        if live.iter().filter_map(|node| world.get::<Mesh3d>(node.entity)).any(is_loading) {
            return None;
        }
        let Some(id) = world.get::<WorldAssetRoot>(scene).map(|root| root.id()) else {
            return Some(read(world, live.to_vec()));
        };
        let index: Option<usize> = self.scenes.iter().position(|own| own.id == id && is_same_scale(own.scale, scale));
        if let Some(known) = index.map(|index| &self.scenes[index]).filter(|known| !known.is_stale) {
            return Some(known.data.clone());
        }
        // The asset has the rest pose, which an instance that is being animated has left.
        let asset: &World = &world.resource::<Assets<WorldAsset>>().get(id)?.world;
        let tops = asset.iter_entities().filter(|entity| !entity.contains::<ChildOf>());
        let mut tops: Vec<Entity> = tops.map(|entity| entity.id()).collect();
        tops.sort_by_key(|entity| entity.index_u32());
        let former: Option<Arc<RigData>> = index.and_then(|index| self.scenes.swap_remove(index).data.ok());
        let data: Result<Arc<RigData>, String> = read(asset, read::nodes(asset, &tops))
            .map(|new| former.filter(|former| former.source.is_same(&new.source)).unwrap_or(new));
        // Other scales of it are kept only while they are in use.
        self.scenes.retain(|own| own.id != id || own.data.as_ref().is_ok_and(|data| Arc::strong_count(data) > 1));
        self.scenes.push(Known { id, scale, data: data.clone(), is_stale: false });
        Some(data)
    }
}

/// The entity whose children are the character, once they are there.
fn find_scene(world: &World, entity: Entity) -> Option<Entity> {
    let has_skin = |scene: Entity| {
        let nodes: Vec<Node> = read::nodes(world, read::children(world, scene));
        nodes.iter().any(|node| world.get::<SkinnedMesh>(node.entity).is_some())
    };
    let is_root = |entity: &Entity| world.get::<WorldAssetRoot>(*entity).is_some();
    let has_spawned = |&root: &Entity| {
        let instance = world.get::<WorldInstance>(root).zip(world.get_resource::<WorldInstanceSpawner>());
        instance.is_some_and(|(instance, spawner)| spawner.instance_is_ready(**instance))
    };
    if is_root(&entity) {
        return Some(entity).filter(has_spawned);
    }
    if has_skin(entity) {
        return Some(entity);
    }
    let below: Vec<Node> = read::nodes(world, &[entity]);
    let roots: Vec<Entity> =
        below.iter().flat_map(|node| read::children(world, node.entity)).copied().filter(is_root).collect();
    roots.iter().all(has_spawned).then_some(())?;
    roots.iter().copied().find(|&root| has_skin(root)).or(roots.first().copied())
}

/// `None` while the scene is on its way.
fn bind(world: &World, entity: Entity, cache: &mut Cache, commands: &mut Commands) -> Result<Option<Rig>, String> {
    let Some(scene) = find_scene(world, entity) else { return Ok(None) };
    let scale: f32 = uniform_scale(world, scene)?;
    let live: Vec<Node> = read::nodes(world, read::children(world, scene));
    let Some(data) = cache.data(world, scene, &live, scale) else { return Ok(None) };
    let data: Arc<RigData> = data.map_err(|why| format!("its scene has no skeleton that can be used: {why}"))?;

    let by_path: HashMap<(Option<usize>, &str, usize), usize> =
        live.iter().enumerate().map(|(index, node)| ((node.parent, &*node.name, node.namesakes), index)).collect();
    let mut found: Vec<Option<usize>> = Vec::new();
    for node in &data.source.nodes {
        let parent: Option<Option<usize>> = node.parent.map_or(Some(None), |parent| found[parent].map(Some));
        found.push(parent.and_then(|parent| by_path.get(&(parent, &*node.name, node.namesakes)).copied()));
    }
    let entities = |nodes: &[usize]| -> Vec<Option<Entity>> {
        nodes.iter().map(|&node| found[node].map(|index| live[index].entity)).collect()
    };
    let (joints, meshes) = (entities(&data.source.joint_nodes), entities(&data.source.mesh_nodes));
    let top: Entity = *joints.iter().flatten().next().ok_or("none of its scene's joints are under it")?;
    let player: Option<Entity> = joints.iter().flatten().find_map(|&joint| Some(world.get::<AnimatedBy>(joint)?.0));
    let player: Entity =
        player.unwrap_or_else(|| commands.entity(top).try_insert_if_new(AnimationPlayer::default()).id());
    let targets: Vec<Option<AnimationTargetId>> = animation_targets(world, &data, &joints, player, commands);
    Ok(Some(Rig { data, scene, joints, meshes, targets, player, scale }))
}

/// The id by which a clip moves each joint. Bevy's loader gives none to a file without animations, so they are added
/// here, by its rule.
fn animation_targets(
    world: &World,
    data: &RigData,
    joints: &[Option<Entity>],
    player: Entity,
    commands: &mut Commands,
) -> Vec<Option<AnimationTargetId>> {
    let skeleton: &sinew_rig::Skeleton = &data.source.model.skeleton;
    let target = |(entity, joint): (&Option<Entity>, sinew_rig::JointId)| {
        let entity: Entity = (*entity)?;
        Some(world.get::<AnimationTargetId>(entity).copied().unwrap_or_else(|| {
            let path: Vec<&str> =
                [joint].into_iter().chain(skeleton.ancestors(joint)).map(|up| skeleton.name(up)).collect();
            let id: AnimationTargetId = path.into_iter().rev().collect();
            commands.entity(entity).try_insert((id, AnimatedBy(player)));
            id
        }))
    };
    joints.iter().zip(skeleton.joints()).map(target).collect()
}
