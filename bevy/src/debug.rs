//! Debug lines, as gizmos.

use crate::parts::{Sweep, TracedWeapon};
use crate::rig::Shown;
use crate::{Characters, Rig, SinewSystems, ToBevy};
use bevy::color::palettes::css;
use bevy::prelude::*;
use sinew_fighter::Line;
use sinew_rig::{Capsule, ModelPose, Placement, glam};
use sinew_traces::Shape;

/// Draws what Sinew is working with. [`SinewGizmos`] chooses what.
#[derive(Clone, Copy, Debug, Default)]
pub struct SinewDebugPlugin;

impl Plugin for SinewDebugPlugin {
    fn build(&self, app: &mut App) {
        let config = GizmoConfig { depth_bias: -1.0, ..GizmoConfig::default() };
        app.insert_gizmo_config(SinewGizmos::default(), config)
            .add_systems(PostUpdate, draw.after(SinewSystems::Trace));
    }
}

/// The colour of each kind of debug line, or `None` to leave it out. It is in Bevy's [`GizmoConfigStore`].
#[derive(GizmoConfigGroup, Clone, Debug, Reflect)]
#[reflect(Default)]
pub struct SinewGizmos {
    /// The bones of the pose that is drawn.
    pub skeleton: Option<Color>,
    /// What can be struck.
    pub hurt_shapes: Option<Color>,
    /// What a strike swept, and an open [`TracedWeapon`].
    pub sweeps: Option<Color>,
    /// The bodies, where physics has them. Default none.
    pub bodies: Option<Color>,
    /// The ranges of a fighter's joints. Default none.
    pub limits: Option<Color>,
    /// Where a fighter's feet, gaze, guard and strike are aimed. Default none.
    pub ik_targets: Option<Color>,
    /// The centre of mass, and the way down from it. Default none.
    pub center_of_mass: Option<Color>,
}

impl Default for SinewGizmos {
    fn default() -> Self {
        Self {
            skeleton: Some(Color::WHITE),
            hurt_shapes: Some(css::LIME.into()),
            sweeps: Some(css::RED.into()),
            bodies: None,
            limits: None,
            ik_targets: None,
            center_of_mass: None,
        }
    }
}

impl SinewGizmos {
    fn color(&self, line: Line) -> Option<Color> {
        match line {
            Line::Skeleton => self.skeleton,
            Line::HurtShape => self.hurt_shapes,
            Line::Sweep => self.sweeps,
            Line::Body => self.bodies,
            Line::Limit => self.limits,
            Line::IkTarget => self.ik_targets,
            _ => self.center_of_mass,
        }
    }
}

fn capsule(Capsule { a, b, radius }: Capsule, kind: Line, line: &mut impl FnMut(glam::Vec3, glam::Vec3, Line)) {
    Shape::capsule(a, b, radius).debug_lines(Placement::IDENTITY, |from, to| line(from, to, kind));
}

fn draw(
    mut gizmos: Gizmos<SinewGizmos>,
    characters: Res<Characters>,
    others: Query<(Entity, &Rig, &Shown)>,
    weapons: Query<(&TracedWeapon, &Sweep)>,
) {
    if !gizmos.config.enabled {
        return;
    }
    let colors: &SinewGizmos = gizmos.config_ext;
    let mut line = |from: glam::Vec3, to: glam::Vec3, kind: Line| {
        colors.color(kind).inspect(|&color| gizmos.line(from.to_bevy(), to.to_bevy(), color));
    };
    characters.fight().debug_lines(&mut line);
    for (entity, rig, shown) in others.iter().filter(|(.., shown)| shown.fighter_bodies.is_none()) {
        let (skeleton, root) = (&rig.model().skeleton, shown.frames.latest.root);
        let mut model: ModelPose = ModelPose::new(skeleton);
        let _ = model.update(skeleton, &shown.frames.latest.pose);
        for (joint, parent) in skeleton.joints().filter_map(|joint| Some((joint, skeleton.parent(joint)?))) {
            line(root * model.position(parent), root * model.position(joint), Line::Skeleton);
        }
        for shape in shown.bodies(rig).into_iter().flat_map(|def| def.hurt_shapes(0, root.into(), &model)) {
            capsule(shape.world(), Line::HurtShape, &mut line);
        }
        if let Some(ragdoll) = characters.ragdoll(entity) {
            for (shape, placement) in ragdoll.hurt_shapes().zip(ragdoll.body_placements()) {
                capsule(shape.local.placed(placement), Line::Body, &mut line);
            }
            let center: glam::Vec3 = ragdoll.center_of_mass();
            line(center, center.with_y(root.position.y), Line::CenterOfMass);
        }
    }
    for (_, sweep) in weapons.iter().filter(|(weapon, _)| weapon.is_open) {
        if let Some((weapon, placement)) = sweep.weapon.as_ref().zip(sweep.placement) {
            weapon.debug_lines(placement, |from, to| line(from, to, Line::Sweep));
        }
    }
}
