//! World transforms that are up to date before Bevy has propagated them.

use crate::{ToBevy, ToSinew};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use sinew_rig::{Placement, glam::Affine3A};

/// An entity's space to world space, given each entity's transform and parent.
pub(crate) fn world_affine(entity: Entity, node: impl Fn(Entity) -> Option<(Transform, Option<Entity>)>) -> Affine3A {
    let upward = std::iter::successors(node(entity), |(_, parent)| parent.and_then(&node));
    upward.fold(Affine3A::IDENTITY, |below, (local, _)| local.to_sinew().to_affine() * below)
}

#[derive(SystemParam)]
pub(crate) struct Hierarchy<'w, 's> {
    pub transforms: Query<'w, 's, &'static mut Transform>,
    pub parents: Query<'w, 's, &'static ChildOf>,
}

impl Hierarchy<'_, '_> {
    fn parent(&self, entity: Entity) -> Option<Entity> {
        self.parents.get(entity).ok().map(ChildOf::parent)
    }

    pub fn local(&self, entity: Entity) -> Option<Transform> {
        self.transforms.get(entity).ok().copied()
    }

    pub fn set_local(&mut self, entity: Entity, local: Transform) {
        if let Ok(mut transform) = self.transforms.get_mut(entity) {
            transform.set_if_neq(local);
        }
    }

    pub fn affine(&self, entity: Entity) -> Affine3A {
        world_affine(entity, |entity| Some((self.local(entity)?, self.parent(entity))))
    }

    /// In world space, without scale.
    pub fn placement(&self, entity: Entity) -> Placement {
        self.affine(entity).into()
    }

    /// Moves `entity` so that `scene`, which is that entity or one below it, comes to `place` in world space.
    pub fn move_to(&mut self, entity: Entity, scene: Entity, place: Placement) {
        let inside: Placement = self.placement(scene).inverse() * self.placement(entity);
        let parent: Affine3A = self.parent(entity).map_or(Affine3A::IDENTITY, |parent| self.affine(parent));
        let local: Placement = (parent.inverse() * Affine3A::from(place * inside)).into();
        if let Some(own) = self.local(entity).filter(|_| local.is_valid()) {
            self.set_local(entity, local.to_bevy().with_scale(own.scale));
        }
    }
}
