//! A soft creature: a procedural walk, rubber arms, springy head and ears, a wobbling belly and a 2D face.

mod face;
mod species;

pub use face::{Mood, SETS};
pub use species::Species;

use super::canvas::Canvas;
use super::station::Knob;
use crate::view::Figure;
use crate::view::{Color, Finish};
use crate::{Error, TICK};
use sinew_anim_graph::{Graph, GraphState, Scratch};
use sinew_fighter::Random;
use sinew_ik::GaitState;
use sinew_ragdoll::physanim::{Jiggle, Placement, RotationSpring, VerletPoint};
use sinew_rig::glam::{Mat4, Quat, Vec3};
use sinew_rig::{Pose, Transform};
use std::sync::Arc;

/// How its loose parts move.
#[derive(Clone, Copy, PartialEq)]
pub struct Softness {
    frequency: f32,
    damping: f32,
}

impl Softness {
    pub const USUAL: Self = Self { frequency: 3.0, damping: 0.2 };

    pub fn knobs(&mut self) -> [Knob<'_>; 2] {
        [
            Knob::Slider("springs, Hz", &mut self.frequency, 1.0..=10.0),
            Knob::Slider("damping", &mut self.damping, 0.05..=1.0),
        ]
    }

    /// Springs for the head and the ears, and the belly.
    fn springs(self) -> Result<([RotationSpring; 3], VerletPoint), Error> {
        let jiggle = |share: f32| Jiggle::new(self.frequency * share, self.damping);
        let spring = |share, most, lever| RotationSpring::new(jiggle(share), most)?.with_lever(Vec3::Y * lever);
        let ear = spring(0.8, 1.1, 0.12)?;
        Ok(([spring(1.2, 0.35, 0.3)?, ear, ear], VerletPoint::new(jiggle(1.4), 0.05)?))
    }
}

pub struct Creature {
    pub species: Arc<Species>,
    pub root: Transform,
    pub pose: Pose,
    pub figure: Figure,
    pub picked_up: bool,
    legless: bool,
    state: GraphState,
    scratch: Scratch,
    gait: GaitState,
    softness: Softness,
    springs: ([RotationSpring; 3], VerletPoint),
    paint: Color,
    /// Its row of the atlas.
    face: usize,
    /// Seconds until its next blink has ended.
    blink: f32,
    random: Random,
}

impl Creature {
    pub fn new(species: &Arc<Species>, legless: bool, paint: Color, face: usize, seed: u64) -> Result<Self, Error> {
        Ok(Self {
            species: species.clone(),
            root: Transform::IDENTITY,
            pose: Pose::new(&species.skeleton),
            figure: Figure::new(&species.skeleton, Transform::IDENTITY),
            picked_up: false,
            state: GraphState::new(&species.graphs[usize::from(legless)]),
            scratch: Scratch::default(),
            gait: GaitState::default(),
            softness: Softness::USUAL,
            springs: Softness::USUAL.springs()?,
            blink: 0.0,
            random: Random(seed),
            legless,
            paint,
            face,
        })
    }

    fn graph(&self) -> &Graph {
        &self.species.graphs[usize::from(self.legless)]
    }

    /// Poses it at `root`, with the steps that its `velocity` (world space, m/s) calls for.
    pub fn walk(&mut self, root: Transform, velocity: Vec3) {
        let graph = &self.species.graphs[usize::from(self.legless)];
        let _ = graph.update(&mut self.state, TICK);
        let _ = graph.pose(&self.state, &mut self.scratch, &mut self.pose);
        self.root = root;
        if !self.legless {
            let floor = |ray: sinew_ik::Ray| Some(ray.hit(ray.origin.y, Vec3::Y));
            let _ = self.species.walker.update(&mut self.gait, &mut self.pose, root, velocity, TICK, floor);
        }
    }

    /// Stretches the left (0) or right (1) arm to a point in world space, by up to `stretch` times its length.
    pub fn reach(&mut self, arm: usize, to: Vec3, stretch: f32) {
        let target = sinew_ik::Target::at(self.root.inverse_transform_point(to)).stretch(stretch);
        let _ = self.species.arms[arm].solve(&mut self.pose, target);
    }

    pub fn mock(&mut self) -> Result<(), Error> {
        let graph = &self.species.graphs[usize::from(self.legless)];
        let _ = graph.play(&mut self.state, graph.montage("mock")?);
        Ok(())
    }

    /// Lets the loose parts swing, and shows the pose.
    pub fn show(&mut self, softness: Softness) -> Result<(), Error> {
        if std::mem::replace(&mut self.softness, softness) != softness {
            self.springs = softness.springs()?;
        }
        let (Species { skeleton, head, ears, belly, .. }, (springs, flab)) = (&*self.species, &mut self.springs);
        let droop = if self.picked_up { 1.4 } else { 0.3 };
        for (spring, (joint, lean)) in springs.iter_mut().zip([(*head, 0.0), (ears[0], -droop), (ears[1], droop)]) {
            let world = self.root * self.pose.model_transform(skeleton, joint);
            let _ = spring.set_offset(Quat::from_rotation_z(lean));
            let _ = spring.update(Placement::new(world.translation, world.rotation), TICK);
            let _ = self.pose.set_rotation(joint, self.pose.rotation(joint) * spring.local_turn());
        }
        let anchor = self.root.transform_point(self.pose.model_transform(skeleton, *belly).translation);
        let _ = flab.update(anchor, TICK);
        let _ =
            self.pose.set_model_position(skeleton, *belly, self.root.inverse_transform_point(anchor + flab.offset()));
        self.blink = if self.blink > 0.0 { self.blink - TICK } else { self.random.range(1.5, 4.0) };
        self.figure.show(self.root, &self.pose);
        Ok(())
    }

    /// Events come before the timer.
    pub fn mood(&self) -> Mood {
        if self.picked_up {
            Mood::PickedUp
        } else if self.graph().is_open(&self.state, "mocking") {
            Mood::Mocking
        } else if self.blink < 0.12 {
            Mood::Blink
        } else {
            Mood::Default
        }
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, name: &str) {
        let (species, (root, model)) = (&*self.species, canvas.pose(&self.figure));
        let mut joints = model.matrices().to_vec();
        species.arms.iter().for_each(|arm| arm.stretch_skin(&self.figure.pose_at(canvas.between), &mut joints));
        canvas.sculpt(&species.mesh, &species.skeleton, root, &joints, self.paint);
        let head = root.to_mat4() * model.matrix(species.head) * Mat4::from_translation(species::HEAD_CENTRE);
        canvas.scene.add(&species.faces[self.face][self.mood() as usize], head, [1.0; 4], Finish::Matte);
        if self.picked_up {
            canvas.ragdoll(&species.ragdoll, root, &model);
        }
        canvas.graph(name, self.graph(), &self.state);
        canvas.note(format!("{name}: face {}, {:?}", self.face + 1, self.mood()));
    }
}
