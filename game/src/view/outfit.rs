//! The items that a fighter carries, fixed to its joints so that they follow a pose between two ticks.

use super::gear::{ItemLook, draw_quiver};
use super::{Color, Scene};
use crate::sim::MAN_HEIGHT;
use sinew_fighter::{Fighter, Form, Held, Kind, Phase};
use sinew_rig::glam::{Mat4, Vec3};
use sinew_rig::{JointId, ModelPose, Role, Side};
use std::sync::Arc;

/// The hand has the string, or a grenade from the belt, from this fraction of the wind-up on.
const TAKEN: f32 = 0.3;

#[derive(Clone, Debug)]
struct Carried {
    look: Arc<ItemLook>,
    joint: JointId,
    /// In that joint's space.
    offset: Mat4,
    in_hand: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Outfit {
    items: Vec<Carried>,
    /// Whether it is about to shoot or throw.
    is_loaded: bool,
}

impl Outfit {
    /// Takes what a fighter carries now. `looks` are those made so far, so that equal items are drawn instanced.
    pub fn note(&mut self, fighter: &Fighter, looks: &mut Vec<Arc<ItemLook>>) {
        let (kind, rules) = (fighter.kind(), fighter.rules());
        let size: f32 = kind.height() / MAN_HEIGHT;
        let carried = |held: Held<'_>| {
            let known: Option<usize> = looks.iter().position(|look| look.size == size && look.item == *held.item);
            let index: usize = known.unwrap_or_else(|| {
                looks.push(ItemLook::new(held.item, size).into());
                looks.len() - 1
            });
            let joint: JointId =
                kind.humanoid().joint(if held.in_hand { Role::LeftHand.on(held.side) } else { Role::Hips });
            let offset =
                (fighter.root().to_mat4() * fighter.model_pose().matrix(joint)).inverse() * held.transform.to_mat4();
            Carried { look: looks[index].clone(), joint, offset, in_hand: held.in_hand }
        };
        self.items.clear();
        self.items.extend(fighter.items().filter(|held| !held.is_in_model).map(carried));
        let release = rules.current_move().filter(|own| own.kind() == sinew_combat::MoveKind::Release);
        self.is_loaded =
            rules.phase() == Phase::WindUp && release.is_some_and(|own| rules.clock() > TAKEN * own.active().start);
    }

    pub fn draw(&self, scene: &mut Scene, kind: &Kind, root: Mat4, model: &ModelPose, paint: Color) {
        for Carried { look, joint, offset, in_hand } in &self.items {
            let mut string: Option<Vec3> = None;
            match look.item.form {
                Form::Grenade { .. } if !self.is_loaded => continue,
                Form::Bow { .. } => {
                    let (hand, fist) = kind.fist(Side::Right);
                    string = (self.is_loaded && *in_hand)
                        .then(|| (root * model.matrix(hand)).transform_point3(fist.translation));
                    let [pelvis, hip] = [Role::Hips, Role::RightUpperLeg].map(|role| kind.humanoid().joint(role));
                    let turn = model.rotation(pelvis) * kind.model().skeleton.rest_model().rotation(pelvis).conjugate();
                    draw_quiver(scene, root * Mat4::from_rotation_translation(turn, model.position(hip)), look.size);
                }
                _ => {}
            }
            look.draw(scene, root * model.matrix(*joint) * *offset, paint, string);
        }
    }
}
