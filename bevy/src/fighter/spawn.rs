//! Puts fighters into the fight, and leaves their entities as they were when they go.

use super::kinds::{KindKey, KindVersion, Kinds};
use crate::hierarchy::Hierarchy;
use crate::physics::{HostOf, Physics};
use crate::problems::report;
use crate::rig::{Binding, History, Shown};
use crate::{Characters, Fighter, Posture, Rig, Vitals};
use bevy::prelude::*;
use sinew_fighter::{FighterId, Kind};
use sinew_rig::{Placement, glam};
use std::f32::consts::FRAC_PI_2;

/// What it takes to show a fighter who is in the fight.
#[derive(Component)]
pub(crate) struct Fighting {
    pub(super) kind: Kind,
    version: KindVersion,
    team: u32,
    pub(super) binding: Binding,
    /// The turn from +Z to the way that its scene faces.
    pub(super) facing: Placement,
    /// The end of the last two ticks.
    pub(super) ticks: History,
    /// The entity's transform as the plug-in left it. Any other is the game's, and a teleport.
    pub(super) written: Transform,
    pub(super) bot: Option<sinew_fighter::Bot>,
    /// An entity for each item that is not a mesh of the scene.
    pub(super) items: Vec<Entity>,
    /// The scene's meshes that it does not carry, with the visibility that each had.
    hidden: Vec<(Entity, Visibility)>,
}

impl Fighting {
    /// Undoes what was done to the scene.
    fn release(&self, commands: &mut Commands) {
        self.items.iter().for_each(|&item| commands.entity(item).try_despawn());
        for &(mesh, visibility) in &self.hidden {
            commands.entity(mesh).try_insert(visibility);
        }
    }
}

pub(crate) fn release_fighters(
    former: Query<(Entity, &Fighting), Or<(Without<Fighter>, Without<Rig>)>>,
    mut commands: Commands,
) {
    for (entity, fighting) in &former {
        fighting.release(&mut commands);
        commands.entity(entity).try_remove::<(Fighting, KindKey, Shown, Vitals, Posture)>();
    }
}

/// The quarter turn that is nearest to the way that a scene faces.
fn facing(rig: &Rig) -> Placement {
    let model: &sinew_rig::Model = rig.model();
    let turn = model.humanoid.as_ref().map_or(glam::Quat::IDENTITY, |humanoid| humanoid.facing(&model.skeleton));
    let ahead: glam::Vec3 = turn * glam::Vec3::Z;
    let angle: f32 = (ahead.x.atan2(ahead.z) / FRAC_PI_2).round() * FRAC_PI_2;
    Placement::new(glam::Vec3::ZERO, glam::Quat::from_rotation_y(angle))
}

/// Hides the scene's meshes that the kind has left out: the weapons that its loadout does not use.
pub(crate) fn hide_unused_meshes(
    mut fighters: Query<(&Rig, &mut Fighting), Or<(Added<Fighting>, Changed<Rig>)>>,
    visibilities: Query<&Visibility>,
    mut commands: Commands,
) {
    for (rig, mut fighting) in &mut fighters {
        let Fighting { kind, hidden, .. } = &mut *fighting;
        let is_used = |own: &sinew_rig::SkinnedMesh| kind.model().meshes.iter().any(|mesh| mesh.name() == own.name());
        let unused = rig.data.source.model.meshes.iter().zip(&rig.meshes).filter(|(mesh, _)| !is_used(mesh));
        let with_visibility = |mesh: Entity| (mesh, visibilities.get(mesh).copied().unwrap_or_default());
        *hidden = unused.filter_map(|(_, entity)| *entity).map(with_visibility).collect();
        hidden.iter().for_each(|&(mesh, _)| _ = commands.entity(mesh).try_insert(Visibility::Hidden));
    }
}

pub(crate) fn spawn_fighters<P: Physics>(
    mut characters: ResMut<Characters>,
    kinds: Res<Kinds>,
    mut host: HostOf<P>,
    fighters: Query<(Entity, &Fighter, &Rig, &KindKey, Option<&Fighting>)>,
    hierarchy: Hierarchy,
    mut commands: Commands,
) {
    let Characters { fight, solver, fighters: ids, entities, .. } = &mut *characters;
    let mut world = solver.with(P::host(&mut host));
    for (entity, fighter, rig, &key, old) in &fighters {
        let Some((kind, version)) = kinds.get(key, rig) else { continue };
        if ids.contains_key(&entity) && old.is_some_and(|old| (old.version, old.team) == (version, fighter.team)) {
            continue;
        }
        let facing: Placement = facing(rig);
        let spawned = Binding::new(&rig.data.source, &kind.model().skeleton).and_then(|binding| {
            let root: Placement = hierarchy.placement(rig.scene) * facing;
            Ok((binding, fight.spawn(kind, &mut world, root.into(), fighter.team).map_err(|why| why.to_string())?))
        });
        let (binding, id): (Binding, FighterId) = match spawned {
            Ok(spawned) => spawned,
            Err(why) => {
                report(&mut commands, entity, format!("it cannot be a fighter: {why}"));
                continue;
            }
        };
        ids.insert(entity, id).map(|former| fight.despawn(former, &mut world));
        entities.resize(entities.len().max(id.index() + 1), entity);
        entities[id.index()] = entity;

        old.inspect(|old| old.release(&mut commands));
        let ticks: History = History::new(fight[id].root().into(), fight[id].pose());
        let shown = Shown { frames: ticks.clone(), fighter_bodies: Some(kind.ragdoll().clone()) };
        let fighting = Fighting {
            kind: kind.clone(),
            version,
            team: fighter.team,
            binding,
            facing,
            ticks,
            written: hierarchy.local(entity).unwrap_or_default(),
            bot: None,
            items: Vec::new(),
            hidden: Vec::new(),
        };
        commands.entity(entity).try_remove::<Fighting>().try_insert((
            fighting,
            shown,
            Vitals::of(&fight[id]),
            Posture::Upright,
        ));
    }
}
