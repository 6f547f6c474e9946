//! Log lines about one entity, each given once.

use bevy::prelude::*;
use sinew_rig::files::printable;
use std::fmt::Display;

/// What has been logged about an entity's set-up, oldest first. A line is not logged again while it is here.
///
/// It is removed when the character's scene or files have been read anew.
#[derive(Component, Clone, Debug, Default, Deref, Reflect)]
#[reflect(Component)]
pub struct Problems(Vec<String>);

/// The most lines that are kept.
const MOST: usize = 8;

pub(crate) fn report(commands: &mut Commands, entity: Entity, problem: impl Display) {
    let problem: String = printable(problem);
    commands.queue(move |world: &mut World| {
        let Ok(mut entity) = world.get_entity_mut(entity) else { return };
        let name: String = entity.get::<Name>().map_or_else(|| format!("entity {}", entity.id()), printable);
        let mut entry = entity.entry::<Problems>().or_default();
        let known: &mut Vec<String> = &mut entry.get_mut().into_inner().0;
        if !known.contains(&problem) {
            error!("{name}: {problem}");
            known.drain(..(known.len() + 1).saturating_sub(MOST));
            known.push(problem);
        }
    });
}
