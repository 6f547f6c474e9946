//! Entities for what fighters hold, shoot and throw.

use super::Fighting;
use crate::hierarchy::Hierarchy;
use crate::rig::Shown;
use crate::{Characters, Rig, ToBevy};
use bevy::prelude::*;
use sinew_fighter::{Held, Item, Side};
use sinew_rig::{JointId, Role, glam::Affine3A};

/// A weapon or a shield that is no mesh of its fighter's scene. It is a child of that scene, and its units are metres.
///
/// A weapon runs along +Y from its grip, and a shield faces +Z. To draw your own, give it a mesh, a scene or children from
/// an observer of `On<Add, HeldItem>`. With the feature `pbr`, one that is left bare gets plain shapes.
#[derive(Component, Clone, Debug)]
#[require(Transform, Visibility)]
#[non_exhaustive]
pub struct HeldItem {
    /// Whose it is.
    pub fighter: Entity,
    /// The hand that it belongs in.
    pub side: Side,
    /// Its name and its shape, at the fighter's size.
    pub item: Item,
}

/// Shows something that a fighter has loosed. It is drawn as a [`HeldItem`] is, and one entity may show several in turn.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component)]
#[require(Transform, Visibility)]
pub enum Missile {
    /// Its point is at the origin, and it flies toward -Z.
    Arrow,
    /// Its centre is at the origin.
    Grenade,
}

pub(crate) fn show_items(
    characters: Res<Characters>,
    mut fighters: Query<(Entity, &Rig, &mut Fighting, &Shown)>,
    items: Query<&HeldItem>,
    mut hierarchy: Hierarchy,
    mut commands: Commands,
    mut spare: Local<Vec<Entity>>,
) {
    for (entity, rig, mut fighting, shown) in &mut fighters {
        let Some(fighter) = characters.fighter(entity) else { continue };
        let to_scene: Affine3A = Affine3A::from_scale([1.0 / rig.scale; 3].into()) * Affine3A::from(fighting.facing);
        spare.append(&mut fighting.items);
        for held in fighter.items().filter(|held| !held.is_in_model) {
            let local: Transform =
                sinew_rig::Transform::from_affine(to_scene * in_model(&held, fighter, shown)).to_bevy();
            let is_same = |own: &HeldItem| own.side == held.side && own.item == *held.item;
            let known: Option<usize> = spare.iter().position(|&own| items.get(own).is_ok_and(is_same));
            let own: Entity = known.map(|index| spare.swap_remove(index)).unwrap_or_else(|| {
                let item = HeldItem { fighter: entity, side: held.side, item: held.item.clone() };
                commands.spawn((Name::new(held.item.name.clone()), item, local, ChildOf(rig.scene))).id()
            });
            hierarchy.set_local(own, local);
            fighting.items.push(own);
        }
        spare.drain(..).for_each(|item| commands.entity(item).try_despawn());
    }
}

/// An item in the model space of the pose that is shown. It keeps the place on its joint that it had in the last tick.
fn in_model(held: &Held<'_>, fighter: &sinew_fighter::Fighter, shown: &Shown) -> Affine3A {
    let kind: &sinew_fighter::Kind = fighter.kind();
    let joint: JointId = if held.in_hand { kind.fist(held.side).0 } else { kind.humanoid().joint(Role::Chest) };
    let at_tick: Affine3A = fighter.root().to_affine() * fighter.model_pose().affine(joint);
    // The positions are taken apart first, so that the place on the joint is as exact far from the origin.
    let relative: Affine3A = Affine3A::from_translation(-sinew_rig::glam::Vec3::from(at_tick.translation));
    let on_joint: Affine3A = (relative * at_tick).inverse() * (relative * held.transform.to_affine());
    shown.frames.latest.pose.model_affine(&kind.model().skeleton, joint) * on_joint
}

pub(crate) fn show_missiles(
    characters: Res<Characters>,
    mut shown: Query<(Entity, &Missile, &mut Transform)>,
    time: Res<Time<Fixed>>,
    mut commands: Commands,
) {
    let fight: &sinew_fighter::Fight = characters.fight();
    let lag: f32 = if characters.is_ticking { (1.0 - time.overstep_fraction()) * fight.time_step() } else { 0.0 };
    for kind in [Missile::Arrow, Missile::Grenade] {
        let mut entities = shown.iter_mut().filter(|(_, own, _)| **own == kind);
        for missile in fight.missiles().iter().filter(|own| own.is_grenade() == (kind == Missile::Grenade)) {
            let position: Vec3 = (missile.position() - missile.velocity() * lag).to_bevy();
            let place: Transform =
                Transform::from_translation(position).looking_to(missile.heading().to_bevy(), Vec3::Y);
            match entities.next() {
                Some((_, _, mut transform)) => _ = transform.set_if_neq(place),
                None => _ = commands.spawn((kind, place)),
            }
        }
        entities.for_each(|(entity, ..)| commands.entity(entity).try_despawn());
    }
}

#[cfg(feature = "pbr")]
pub(crate) use plain::add_plain_meshes;

#[cfg(feature = "pbr")]
mod plain;
