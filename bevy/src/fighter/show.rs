//! Writes fighters' transforms, between their last two ticks.

use super::Fighting;
use crate::hierarchy::Hierarchy;
use crate::rig::{History, Shown};
use crate::{Rig, ToBevy};
use bevy::prelude::*;
use bevy::utils::Parallel;

/// A physics engine that writes a transform back changes it by less than this, in metres or as a quaternion's parts.
const ROUNDING: f32 = 1e-3;

impl Fighting {
    /// Whether the game has moved the entity since the plug-in did.
    pub(super) fn was_moved(&self, entity: Entity, hierarchy: &Hierarchy) -> bool {
        hierarchy.local(entity).is_some_and(|own| {
            let is_near = |rotation: Quat| rotation.abs_diff_eq(self.written.rotation, ROUNDING);
            !(own.translation.abs_diff_eq(self.written.translation, ROUNDING)
                && (is_near(own.rotation) || is_near(-own.rotation)))
        })
    }

    /// Moves the entity to where the fighter is at `fraction` of the last tick.
    pub(super) fn place(&mut self, entity: Entity, rig: &Rig, fraction: f32, hierarchy: &mut Hierarchy) {
        if let Some(own) = hierarchy.local(entity).filter(|own| !own.is_finite() || !own.rotation.is_normalized()) {
            hierarchy.set_local(
                entity,
                if own.scale.is_finite() { self.written.with_scale(own.scale) } else { self.written },
            );
        }
        hierarchy.move_to(entity, rig.scene, self.ticks.root_at(fraction) * self.facing.inverse());
        self.written = hierarchy.local(entity).unwrap_or_default();
    }
}

/// Runs before `Update`, for cameras, and again after it, for parents that have moved meanwhile.
pub(crate) fn place_fighters(
    mut fighters: Query<(Entity, &Rig, &mut Fighting)>,
    time: Res<Time<Fixed>>,
    mut hierarchy: Hierarchy,
) {
    for (entity, rig, mut fighting) in &mut fighters {
        if !fighting.was_moved(entity, &hierarchy) {
            fighting.place(entity, rig, time.overstep_fraction(), &mut hierarchy);
        }
    }
}

pub(crate) fn pose_fighters(
    mut fighters: Query<(&Rig, &Fighting, &mut Shown)>,
    time: Res<Time<Fixed>>,
    mut hierarchy: Hierarchy,
    mut locals: Local<Parallel<Vec<(Entity, Transform)>>>,
) {
    let fraction: f32 = time.overstep_fraction();
    fighters.par_iter_mut().for_each(|(rig, fighting, mut shown)| {
        let History { previous, latest } = &mut shown.frames;
        std::mem::swap(previous, latest);
        latest.root = fighting.ticks.root_at(fraction);
        fighting.ticks.pose_at(fraction, &mut latest.pose);
        let own = fighting.binding.locals(&fighting.kind.model().skeleton, &latest.pose, fighting.facing.into());
        let own = rig.joints.iter().zip(own).filter_map(|(joint, local)| Some(((*joint)?, local.to_bevy())));
        locals.borrow_local_mut().extend(own);
    });
    locals.iter_mut().flat_map(|list| list.drain(..)).for_each(|(joint, local)| hierarchy.set_local(joint, local));
}
