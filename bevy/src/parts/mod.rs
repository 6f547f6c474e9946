//! The parts that work alone, on a character that Bevy's own animation drives.
//!
//! In each frame the joints get their animated transforms back, Bevy animates them, and the pose is read, bent by IK,
//! mixed with the ragdoll's and written. So a joint that no clip moves does not keep what was done to it.

mod ik;
mod ragdoll;
mod weapon;

pub use ik::{FootIk, LookAt, LookTarget};
pub use ragdoll::{GetUp, Ragdoll, Support};
pub use weapon::{TracedWeapon, WeaponSection};

pub(crate) use ik::{look, plant_feet};
pub(crate) use ragdoll::{Simulated, drive_ragdolls, release_ragdolls, request_get_up, settle_ragdolls, show_ragdolls};
pub(crate) use weapon::{Sweep, trace_weapons};

use crate::hierarchy::Hierarchy;
use crate::rig::{History, Posed, Shown};
use crate::{Fighter, Rig, ToBevy, ToSinew};
use bevy::prelude::*;
use sinew_rig::{Placement, Pose};

/// The pose of a character that is no fighter, on its way through a frame.
#[derive(Component)]
pub(crate) struct Animated {
    posed: Posed,
    /// Each of the scene's joints as the animation left it.
    locals: Vec<sinew_rig::Transform>,
    /// What was written over those. Empty if nothing was.
    written: Vec<Written>,
    /// Whether a part has changed the pose in this frame.
    is_changed: bool,
    feet: Option<ik::FeetSolver>,
    gaze: Option<ik::GazeSolver>,
}

struct Written {
    joint: Entity,
    animated: Transform,
    shown: Transform,
}

pub(crate) fn prepare_parts(
    new: Query<(Entity, &Rig), (Without<Animated>, Without<Fighter>)>,
    mut known: Query<(Entity, Has<Rig>, &mut Animated, Has<Fighter>)>,
    mut hierarchy: Hierarchy,
    mut commands: Commands,
) {
    for (entity, rig) in &new {
        let frames: History = History::new(hierarchy.placement(rig.scene), &Pose::new(&rig.model().skeleton));
        let (posed, locals, written) = (frames.latest.clone(), Vec::new(), Vec::new());
        let animated = Animated { posed, locals, written, is_changed: false, feet: None, gaze: None };
        commands.entity(entity).try_insert((animated, Shown { frames, fighter_bodies: None }));
    }
    for (entity, has_rig, mut animated, is_fighter) in &mut known {
        for Written { joint, animated, shown } in animated.written.drain(..) {
            // A transform that is not ours any more is the game's own animation.
            if hierarchy.local(joint) == Some(shown) {
                hierarchy.set_local(joint, animated);
            }
        }
        if !has_rig || is_fighter {
            commands.entity(entity).try_remove::<(Animated, Shown)>();
        }
    }
}

pub(crate) fn read_poses(mut characters: Query<(&Rig, &mut Animated)>, hierarchy: Hierarchy) {
    characters.par_iter_mut().for_each(|(rig, mut animated)| {
        let Animated { posed, locals, is_changed, .. } = &mut *animated;
        let scene: &sinew_rig::Skeleton = &rig.data.source.model.skeleton;
        let local = |(entity, rest): (&Option<Entity>, sinew_rig::Transform)| {
            entity.and_then(|entity| hierarchy.local(entity)).map_or(rest, ToSinew::to_sinew)
        };
        locals.clear();
        locals.extend(rig.joints.iter().zip(scene.rest_pose().iter()).map(local));
        posed.set(hierarchy.placement(rig.scene), rig.model().skeleton.rest_pose());
        rig.data.binding.read(scene, locals, &rig.model().skeleton, &mut posed.pose);
        *is_changed = false;
    });
}

pub(crate) fn write_poses(mut characters: Query<(&Rig, &mut Animated, &mut Shown)>, mut hierarchy: Hierarchy) {
    characters.par_iter_mut().for_each(|(rig, mut animated, mut shown)| {
        let Animated { posed, locals, written, is_changed, .. } = &mut *animated;
        shown.frames.push(posed.root, &posed.pose);
        let frame: Placement = hierarchy.placement(rig.scene).inverse() * posed.root;
        if *is_changed && frame.is_valid() {
            let new = rig.data.binding.locals(&rig.model().skeleton, &posed.pose, frame.into());
            written.extend(rig.joints.iter().zip(&*locals).zip(new).filter_map(|((joint, animated), shown)| {
                Some(Written { joint: (*joint)?, animated: animated.to_bevy(), shown: shown.to_bevy() })
            }));
        }
    });
    for written in characters.iter().flat_map(|(_, animated, _)| &animated.written) {
        hierarchy.set_local(written.joint, written.shown);
    }
}
