//! Giving a body that has balanced back to its animation, without a pop.

use sinew_physanim::{Body, Placement};

use super::figure::short_way;
use super::{Figure, ease};
use crate::glam::{Quat, Vec3};

/// How long a person takes over it, s.
const DURATION: f32 = 0.4;

/// What the body's pose differed by from the animation when it was handed back. That fades away.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct HandBack {
    /// From 1 to 0.
    left: f32,
    /// In world space: the first body's offset. Then, for it and for each joint, a rotation vector in its own axes.
    offset: Vec3,
    turns: Vec<Vec3>,
}

impl HandBack {
    pub fn reserve(&mut self, bodies: usize) {
        self.turns.reserve_exact(bodies.saturating_sub(self.turns.len()));
    }

    pub fn start(&mut self) {
        self.left = 1.0;
        self.turns.clear();
    }

    pub fn stop(&mut self) {
        self.left = 0.0;
    }

    pub fn is_active(&self) -> bool {
        self.left > 0.0
    }

    /// Bends the figure by what is left. The first call after the start puts it where `bodies` are.
    pub fn pose(&mut self, figure: &mut Figure<'_>, bodies: &[Body], felt_dt: f32) {
        let def = figure.def;
        if self.turns.is_empty() {
            let joint = |body: usize, frame: &dyn Fn(usize) -> Placement| match body {
                0 => frame(0).rotation,
                _ => frame(def.parent(body)).rotation.conjugate() * frame(body).rotation,
            };
            let turn = |body: usize| {
                short_way(joint(body, &|i| figure.frames[i]).conjugate() * joint(body, &|i| bodies[i].placement))
            };
            self.turns.extend((0..bodies.len()).map(turn));
            self.offset = bodies[0].placement.position - figure.at(0);
        }
        let (weight, ankles) =
            (ease(self.left), def.anatomy.legs.map(|legs| legs.map(|leg| (leg, figure.at(leg.end)))));
        figure.shift(self.offset * weight);
        for (body, turn) in self.turns.iter().enumerate() {
            let rotation: Quat = figure.frames[body].rotation;
            figure.turn(body, rotation * *turn * weight);
        }
        ankles.into_iter().flatten().for_each(|(leg, ankle)| figure.plant(leg, ankle));
        self.left = (self.left - felt_dt / DURATION).max(0.0);
    }
}
