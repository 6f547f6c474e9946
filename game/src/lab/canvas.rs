//! What stations draw with: figures, simple shapes, labels and overlays, all in world space.

use super::station::Overlay;
use crate::view::{Color, Figure, Finish, Mesh, Scene};
use sinew_anim_graph::{Graph, GraphState};
use sinew_fighter::{Fighter, Line};
use sinew_ragdoll::{Capsule, RagdollDef, Range};
use sinew_rig::glam::{Mat4, Quat, Vec2, Vec3, vec3};
use sinew_rig::{ModelPose, Transform};
use sinew_traces::{Placement, Shape};
use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock};

pub const WHITE: Color = [1.0; 4];
pub const RED: Color = [0.9, 0.04, 0.03, 1.0];
pub const GREEN: Color = [0.05, 0.8, 0.12, 1.0];
pub const CYAN: Color = [0.1, 0.9, 1.0, 0.8];
const ORANGE: Color = [1.0, 0.45, 0.05, 0.8];
const MAGENTA: Color = [1.0, 0.1, 0.8, 0.9];

static BALL: LazyLock<Arc<Mesh>> = LazyLock::new(|| Mesh::capsule(0.0, 1.0).into());
static ROD: LazyLock<Arc<Mesh>> = LazyLock::new(|| Mesh::cylinder(0.0, 1.0, 1.0).into());
static FLOOR: LazyLock<Arc<Mesh>> = LazyLock::new(|| Mesh::cuboid(vec3(300.0, 1.0, 300.0)).into());

/// The words that go with a frame.
#[derive(Debug, Default)]
pub struct Words {
    /// Each stands above a point in world space.
    pub labels: Vec<(Vec3, String)>,
    /// Lines for the panel.
    pub notes: Vec<String>,
    /// The graph overlay.
    pub graphs: Vec<String>,
}

pub struct Canvas<'a> {
    pub scene: &'a mut Scene,
    /// How far the frame is from the tick before last to the last, from 0 to 1.
    pub between: f32,
    pub overlays: &'a [Overlay],
    pub words: Words,
}

impl Canvas<'_> {
    pub fn shows(&self, overlay: Overlay) -> bool {
        self.overlays.contains(&overlay)
    }

    pub fn label(&mut self, at: Vec3, text: impl Into<String>) {
        self.words.labels.push((at, text.into()));
    }

    pub fn note(&mut self, text: impl Into<String>) {
        self.words.notes.push(text.into());
    }

    /// Level ground at y = 0.
    pub fn floor(&mut self) {
        self.scene.add(&FLOOR, Mat4::from_translation(Vec3::NEG_Y), [0.2, 0.18, 0.15, 1.0], Finish::Stone);
    }

    pub fn ball(&mut self, centre: Vec3, radius: f32, color: Color) {
        let place = Transform::from_translation(centre).with_scale(Vec3::splat(radius));
        self.scene.add(&BALL, place, color, Finish::Plastic);
    }

    pub fn rod(&mut self, from: Vec3, to: Vec3, radius: f32, color: Color) {
        if let Some(along) = (to - from).try_normalize() {
            let place = Transform::new(from, Quat::from_rotation_arc(Vec3::Y, along));
            self.scene.add(&ROD, place.with_scale(vec3(radius, from.distance(to), radius)), color, Finish::Plastic);
        }
    }

    /// A line of an overlay, if that is on.
    pub fn line(&mut self, overlay: Overlay, from: Vec3, to: Vec3, color: Color) {
        if self.shows(overlay) {
            let distance = self.scene.viewpoints.first().map_or(4.0, |view| view.eye.distance(from));
            self.scene.overlay.line(from, to, 0.0018 * distance, color);
        }
    }

    pub fn outline(&mut self, overlay: Overlay, shape: Shape, place: Placement, color: Color) {
        shape.debug_lines(place, |from, to| self.line(overlay, from, to, color));
    }

    /// A figure's root and pose in this frame. It draws the skeleton overlay, and leaves the body to the caller.
    pub fn pose(&mut self, figure: &Figure) -> (Transform, ModelPose) {
        let (root, model) = figure.at(self.between);
        for [from, to] in bones(figure, root, &model) {
            self.line(Overlay::Skeleton, from, to, WHITE);
        }
        (root, model)
    }

    /// A body of rods and balls, for a skeleton with no mesh.
    pub fn stick_figure(&mut self, figure: &Figure, color: Color) {
        let (root, model) = self.pose(figure);
        for [from, to] in bones(figure, root, &model) {
            let radius = (0.1 * from.distance(to)).clamp(0.006, 0.022);
            self.rod(from, to, radius, color);
            self.ball(to, 1.4 * radius, color);
        }
    }

    pub fn graph(&mut self, title: &str, graph: &Graph, state: &GraphState) {
        if self.shows(Overlay::Graph) {
            self.words.graphs.push(format!("{title}\n{}", graph.describe(state).trim_end()));
        }
    }

    fn capsule(&mut self, Capsule { a, b, radius }: Capsule) {
        self.outline(Overlay::Bodies, Shape::capsule(a, b, radius), Placement::IDENTITY, CYAN);
    }

    /// A fighter's own debug lines, each in its overlay.
    pub fn fighter(&mut self, fighter: &Fighter) {
        if self.overlays.iter().all(|&overlay| overlay == Overlay::Graph) {
            return;
        }
        fighter.debug_lines(|from, to, line| {
            let (overlay, color) = match line {
                Line::Skeleton => (Overlay::Skeleton, WHITE),
                Line::HurtShape => (Overlay::Bodies, CYAN),
                Line::Body => (Overlay::Bodies, ORANGE),
                Line::CenterOfMass => (Overlay::Bodies, RED),
                Line::Limit => (Overlay::Limits, MAGENTA),
                Line::Sweep => (Overlay::Traces, CYAN),
                _ => (Overlay::Skeleton, GREEN),
            };
            self.line(overlay, from, to, color);
        });
    }

    /// The overlays of the bodies and the joints' limits of a figure that is no fighter.
    pub fn ragdoll(&mut self, def: &RagdollDef, root: Transform, model: &ModelPose) {
        let shapes: Vec<_> = def.hurt_shapes(0, root, model).collect();
        let rest: Vec<_> = def.hurt_shapes(0, Transform::IDENTITY, def.skeleton().rest_model()).collect();
        for (index, (shape, body)) in shapes.iter().zip(def.bodies()).enumerate() {
            self.capsule(shape.world());
            let Some(parent) = def.map().parents()[index] else { continue };
            let at_rest = rest[parent].placement.rotation.conjugate() * rest[index].placement.rotation;
            let axes = shapes[parent].placement.rotation * at_rest * body.limit.axes * body.limit.center;
            let bone = body.limit.axes.conjugate() * body.shape.center().normalize_or(Vec3::X);
            let rim = |step: u8| {
                let share = f32::from(step) / 16.0;
                let direction = match body.limit.range {
                    Range::Hinge { min, max } => Quat::from_rotation_x(min + (max - min) * share) * bone,
                    Range::Cone { swing_y, swing_z, .. } => {
                        let swing = Vec2::from_angle(TAU * share) * Vec2::new(swing_y, swing_z);
                        Quat::from_scaled_axis(vec3(0.0, swing.x, swing.y)) * Vec3::X
                    }
                    _ => Vec3::ZERO,
                };
                shape.placement.position + axes * direction * 0.12
            };
            (0..16).for_each(|step| self.line(Overlay::Limits, rim(step), rim(step + 1), MAGENTA));
            (0..=4).for_each(|step| self.line(Overlay::Limits, shape.placement.position, rim(4 * step), MAGENTA));
            if let Range::Cone { twist, .. } = body.limit.range {
                // A dial round the bone, which swings with it, and a needle that also twists with it.
                let own = shape.placement.rotation * body.limit.axes;
                let untwisted = Quat::from_rotation_arc(axes * Vec3::X, own * Vec3::X) * axes;
                let hub = shape.placement.position + own * Vec3::X * 0.14;
                let dial = |step: u8| {
                    hub + untwisted * Quat::from_rotation_x(twist * (f32::from(step) / 4.0 - 1.0)) * Vec3::Y * 0.07
                };
                (0..8).for_each(|step| self.line(Overlay::Limits, dial(step), dial(step + 1), GREEN));
                [0, 8].into_iter().for_each(|end| self.line(Overlay::Limits, hub, dial(end), GREEN));
                self.line(Overlay::Limits, hub, hub + own * Vec3::Y * 0.09, WHITE);
            }
        }
    }
}

/// Every bone, apart from those that lead from the ground to the body.
fn bones<'a>(figure: &'a Figure, root: Transform, model: &'a ModelPose) -> impl Iterator<Item = [Vec3; 2]> + 'a {
    let (skeleton, rest) = (&figure.skeleton, figure.skeleton.rest_model());
    skeleton.joints().filter_map(move |joint| {
        let parent = skeleton.parent(joint)?;
        let from_ground = rest.position(parent).length() < 0.01 || skeleton.parent(parent).is_none();
        let long = model.position(parent).distance(model.position(joint)) > 0.25;
        (!(from_ground && long)).then(|| [parent, joint].map(|end| root.transform_point(model.position(end))))
    })
}
