//! The lab's humanoid: the character, played by a graph.

use super::canvas::Canvas;
use super::rig::{Grip, Rig};
use crate::view::{Color, Figure, FigureLook};
use crate::{Error, TICK};
use sinew_anim_graph::def::Linked;
use sinew_anim_graph::{Assets, Graph, GraphDef, GraphState, Param, Scratch};
use sinew_rig::glam::Vec3;
use sinew_rig::{ModelPose, Pose, Role, Transform};
use sinew_traces::Placement;
use std::sync::Arc;

#[derive(Clone)]
pub struct Actor {
    pub rig: Arc<Rig>,
    pub graph: Arc<Graph>,
    pub state: GraphState,
    /// The graph's pose, which a station may bend before it is shown.
    pub pose: Pose,
    pub figure: Figure,
    pub paint: Color,
    pub has_sword: bool,
    pub has_shield: bool,
    look: Arc<FigureLook>,
    /// Its velocity to the left and ahead.
    velocity: [Param<f32>; 2],
}

impl Actor {
    /// An actor that walks, and stands in the clip `idle`.
    pub fn new(rig: &Arc<Rig>, idle: &str) -> Result<Self, Error> {
        let template = GraphDef::from_ron(include_str!("../../data/lab/actor.graph.ron"))?;
        Self::linked(rig, &template, &GraphDef::new(Linked::new("template").clip("idle", idle)))
    }

    /// An actor with the graph `def`, which may link to `template` by that name.
    pub fn linked(rig: &Arc<Rig>, template: &GraphDef, def: &GraphDef) -> Result<Self, Error> {
        let Rig { model, humanoid, .. } = &**rig;
        let assets = Assets::new(&model.skeleton).with_humanoid(humanoid).with_clips(model.clips.iter().cloned());
        let graph = Graph::new(def, &assets.with_graph("template", template))?;
        let mut actor = Self {
            rig: rig.clone(),
            state: GraphState::new(&graph),
            pose: Pose::new(&model.skeleton),
            figure: Figure::new(&model.skeleton, Transform::IDENTITY),
            paint: crate::view::TEAM_COLORS[0],
            has_sword: false,
            has_shield: false,
            look: FigureLook::new(model).into(),
            velocity: [graph.param("side")?, graph.param("ahead")?],
            graph: graph.into(),
        };
        actor.animate(Vec3::ZERO, &mut Scratch::default());
        Ok(actor)
    }

    pub fn painted(&self, paint: Color) -> Self {
        Self { paint, ..self.clone() }
    }

    /// Steps the graph for a velocity in its own space, in m/s, and takes its pose.
    pub fn animate(&mut self, velocity: Vec3, scratch: &mut Scratch) {
        let _ = self.state.set(self.velocity[0], velocity.x / self.rig.stride);
        let _ = self.state.set(self.velocity[1], velocity.z / self.rig.stride);
        let _ = self.graph.update(&mut self.state, TICK);
        let _ = self.graph.pose(&self.state, scratch, &mut self.pose);
    }

    /// Animates it, and moves `root` by its montage, or else walks that toward `goal`, in the root's own outer space.
    pub fn step_toward(&mut self, root: &mut Transform, goal: Vec3, scratch: &mut Scratch) -> Result<(), Error> {
        let free = 1.0 - self.graph.slot_weight(&self.state, self.graph.slot("body")?);
        let velocity = ((goal - root.translation) * 4.0).clamp_length_max(1.4) * free;
        self.animate(root.rotation.conjugate() * velocity, scratch);
        root.translation += velocity * TICK + root.rotation * self.state.root_motion().translation;
        Ok(())
    }

    pub fn show(&mut self, root: Transform) {
        self.figure.show(root, &self.pose);
    }

    /// A joint as last shown, in world space.
    #[cfg(test)]
    pub fn position(&self, role: Role) -> Vec3 {
        self.figure.position(self.rig.humanoid.joint(role))
    }

    /// Where its pose holds something, in world space.
    pub fn holding(&self, root: Transform, grip: Grip) -> Placement {
        (root * grip.model(self.graph.skeleton(), &self.pose)).to_affine().into()
    }

    /// Draws it with a label over its head, and returns its root and pose in this frame.
    pub fn draw(&self, canvas: &mut Canvas<'_>, label: &str) -> (Transform, ModelPose) {
        let (root, model) = canvas.pose(&self.figure);
        self.look.draw(canvas.scene, root.into(), &model, self.paint);
        let Rig { sword, shield, grips, .. } = &*self.rig;
        for (_, look, grip) in [(self.has_sword, sword, grips.sword), (self.has_shield, shield, grips.shield)]
            .into_iter()
            .filter(|(held, ..)| *held)
        {
            look.draw(canvas.scene, (root * grip.in_hand(model.affine(grip.joint))).into(), self.paint, None);
        }
        if !label.is_empty() {
            let hips = root.transform_point(model.position(self.rig.humanoid.joint(Role::Hips)));
            canvas.label(hips + Vec3::Y * if self.has_sword { 1.3 } else { 1.0 }, label);
            canvas.graph(label.lines().next().unwrap_or(label), &self.graph, &self.state);
        }
        (root, model)
    }
}
