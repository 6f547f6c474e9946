//! An actor with a powered ragdoll, which walks, falls and gets up.

use super::actor::Actor;
use super::canvas::Canvas;
use super::set::Set;
use crate::sim::mover::Mover;
use crate::view::TEAM_COLORS;
use crate::{Character, Error, Summary, TICK};
use sinew_anim_graph::Scratch;
use sinew_ragdoll::{BodyPart, Event, Lying, Ragdoll, RagdollDef, State, Support};
use sinew_rig::glam::Vec3;
use sinew_rig::{Pose, Transform};
use std::sync::Arc;

pub struct Dummy {
    pub actor: Actor,
    pub ragdoll: Ragdoll,
    pub mover: Mover,
    /// Where it starts.
    pub home: Transform,
    /// The velocity that it wants, in world space, in m/s.
    pub wish: Vec3,
}

/// Dummies in a level.
pub struct Troupe {
    pub set: Set,
    pub dummies: Vec<Dummy>,
    /// Their falls, get-ups and widest joint gap.
    pub summary: Summary,
    scratch: Scratch,
}

impl Troupe {
    /// A dummy on each of the set's spawns, standing in the clip `idle`.
    pub fn new(character: &Arc<Character>, idle: &str, mut set: Set) -> Result<Self, Error> {
        let (actor, def) = (Actor::new(character, idle)?, RagdollDef::from_model(&character.model, 75.0)?);
        let mut dummies = Vec::new();
        for (index, &home) in set.spawns.iter().enumerate() {
            let ragdoll = def.spawn(&mut set.world, index as u32, home, &actor.pose)?;
            let mut actor = actor.painted(TEAM_COLORS[index % TEAM_COLORS.len()]);
            actor.show(home);
            dummies.push(Dummy {
                actor,
                ragdoll,
                mover: Mover::spawn(&mut set.world, home, 0.25),
                home,
                wish: Vec3::ZERO,
            });
        }
        Ok(Self { set, dummies, summary: Summary::default(), scratch: Scratch::default() })
    }

    /// Four dummies in a row on level ground.
    pub fn row(character: &Arc<Character>, idle: &str) -> Result<Self, Error> {
        let mut set = Set::floor()?;
        set.spawns = [-2.1, -0.7, 0.7, 2.1].map(|x| Transform::from_translation(Vec3::X * x)).into();
        Self::new(character, idle, set)
    }

    pub fn tick(&mut self) -> Result<(), Error> {
        for dummy in &mut self.dummies {
            dummy.drive(&mut self.set, &mut self.scratch);
        }
        self.set.world.step();
        self.dummies.iter_mut().try_for_each(|dummy| dummy.update(&self.set, &mut self.summary))
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, label: impl Fn(usize, &Dummy) -> String) {
        self.set.draw(canvas);
        for (index, dummy) in self.dummies.iter().enumerate() {
            let (root, model) = dummy.actor.draw(canvas, &label(index, dummy));
            canvas.ragdoll(dummy.ragdoll.def(), root, &model);
        }
    }
}

impl Dummy {
    /// Has it walk to a point in world space, at no more than `speed` m/s.
    pub fn head_for(&mut self, goal: Vec3, speed: f32) {
        let way = (goal - self.mover.root.translation).with_y(0.0);
        self.wish = if way.length() < 0.03 { Vec3::ZERO } else { (way * 3.0).clamp_length_max(speed) };
    }

    /// A part's body, and its middle in world space. A rig without that part gives its pelvis.
    pub fn part(&self, part: BodyPart) -> (usize, Vec3) {
        let body = self.ragdoll.def().body(part).unwrap_or(0);
        (body, self.ragdoll.bodies()[body].world_center())
    }

    /// Stands it where it started.
    pub fn go_home(&mut self, set: &mut Set) {
        self.mover.place(self.home);
        self.ragdoll.reset(&mut set.world, self.home, &self.actor.pose);
    }

    fn drive(&mut self, set: &mut Set, scratch: &mut Scratch) {
        let in_control = self.ragdoll.state().takes_input();
        let wish = if in_control { self.wish } else { Vec3::ZERO };
        self.mover.velocity = self.mover.velocity.move_towards(wish, 6.0 * TICK);
        // A stepping ragdoll finds its own steps, from a standing pose.
        let animated = self.ragdoll.settings().support != Support::Stepping;
        self.actor.animate(self.mover.root.rotation.conjugate() * self.mover.velocity * f32::from(animated), scratch);
        if self.ragdoll.state().is_down() {
            self.mover.place(self.ragdoll.root());
        } else {
            let motion = self.actor.state.root_motion();
            let shift = self.mover.velocity * TICK + self.mover.root.rotation * motion.translation;
            let turn = self.mover.angle_to(self.home.rotation * Vec3::Z).clamp(-2.0 * TICK, 2.0 * TICK);
            self.mover.step(
                &set.world,
                shift + self.ragdoll.take_root_motion(),
                motion.yaw + turn * f32::from(in_control),
            );
        }
        self.ragdoll.drive(&mut set.world, self.mover.root, &self.actor.pose);
    }

    fn update(&mut self, set: &Set, summary: &mut Summary) -> Result<(), Error> {
        for event in self.ragdoll.update(&set.world) {
            if let Event::Changed { from, to } = event {
                summary.events.knockdown += u64::from(to.is_down() && !from.is_down());
                summary.events.get_up += u64::from((from, to) == (State::GettingUp, State::Upright));
            }
        }
        summary.max_joint_gap_m = summary.max_joint_gap_m.max(self.ragdoll.joint_gap());
        if let (State::Settling, Some(lying)) = (self.ragdoll.state(), self.ragdoll.ready_to_get_up()) {
            let name = if lying == Lying::Back { "get_up_back" } else { "get_up_front" };
            let clip = self.actor.character.model.clip(name).ok_or("a get-up clip is missing")?;
            let mut first = Pose::new(self.actor.graph.skeleton());
            clip.sample(0.0, &mut first);
            if let Some(root) = self.ragdoll.get_up(&set.world, &first, clip.duration()) {
                self.mover.place(root);
                self.actor.graph.play(&mut self.actor.state, self.actor.graph.montage(name)?);
            }
        }
        self.actor.figure.show(self.ragdoll.root(), self.ragdoll.pose());
        Ok(())
    }
}
