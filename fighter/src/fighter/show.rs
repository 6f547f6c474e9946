//! The pose that is drawn: the ragdoll's, except where a fight needs the animation's.
//!
//! While a window is open the animation alone is shown, so that what is drawn is what hits. Planted feet stay planted, a
//! second hand stays on its hilt, and no blade enters its owner, however physics shakes the body.

use super::{Detail, Fighter, Scratch};
use crate::kind::{Body, hold};
use crate::{Event, Limb};
use sinew_ik::Target;
use sinew_ragdoll::{HurtShape, State, Status, World};
use sinew_rig::{ModelPose, Placement, Pose, Side, Transform};

/// Seconds of a clip in which physics fades out before a window, and back in after it.
const FADE_OUT: f32 = 0.14;
const FADE_IN: f32 = 0.15;
/// Seconds in which a man's legs pass to physics as he staggers.
const LEG_FADE: f32 = 0.1;

/// What a limb swept in the last tick.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub limb: Limb,
    /// The striker in world space, where the window opened or the tick began, and where the sweep ended.
    pub start: Transform,
    pub end: Transform,
    pub is_stopped: bool,
}

#[derive(Clone, Debug)]
pub struct Shown {
    pub root: Transform,
    pub pose: Pose,
    pub model: ModelPose,
    pub shapes: Vec<HurtShape>,
    /// Each limb's striker, in world space.
    pub strikers: [Transform; 4],
    /// Where the shapes and the strikers are expected at the end of this tick.
    pub next_shapes: Vec<Placement>,
    pub next_strikers: [Transform; 4],
    /// For the left limbs and the right.
    pub sweeps: [Option<Sweep>; 2],
    /// How the pose differs from the animated one, as an additive pose.
    physics_offset: Pose,
    /// The weight of the animation in the whole pose, and in where the feet are.
    animation: f32,
    legs: f32,
    /// Whether physics placed the feet when it was last shown.
    has_physical_feet: bool,
}

impl Shown {
    pub fn new(body: &Body) -> Self {
        let (skeleton, bodies) = (body.skeleton(), body.ragdoll.bodies().len());
        Self {
            root: Transform::IDENTITY,
            pose: Pose::new(skeleton),
            model: ModelPose::new(skeleton),
            shapes: Vec::with_capacity(bodies),
            strikers: [Transform::IDENTITY; 4],
            next_shapes: Vec::with_capacity(bodies),
            next_strikers: [Transform::IDENTITY; 4],
            sweeps: [None; 2],
            physics_offset: Pose::identity(skeleton.len()),
            animation: 0.0,
            legs: 1.0,
            has_physical_feet: false,
        }
    }

    /// Whether a fighter in `state` has just taken its feet back from physics, after a stagger or a get-up.
    pub fn has_regained_feet(&self, state: State) -> bool {
        self.has_physical_feet && state == State::Upright
    }
}

impl Fighter {
    /// Sets how much of this tick's pose is the animation's.
    pub(crate) fn weigh_animation(&mut self, dt: f32) {
        let pace: f32 = self.body().pace;
        let coming: f32 =
            self.seconds_to_strike().map_or(0.0, |seconds| 1.0 - (seconds - dt).max(0.0) / (FADE_OUT * pace));
        let needed: f32 = if self.open_windows(dt).next().is_some() { 1.0 } else { coming };
        self.shown.animation = (self.shown.animation - dt / (FADE_IN * pace)).max(needed).max(0.0);
        let most: f32 = dt / (LEG_FADE * pace);
        self.shown.legs = if self.state() == State::Upright { 1.0 } else { (self.shown.legs - most).max(0.0) };
        self.shown.sweeps = [None; 2];
    }

    /// Works out where its body and gear will be at the end of the tick: the animated pose with last tick's physics offset.
    pub(crate) fn predict(&mut self, scratch: &mut Scratch, dt: f32) {
        if std::mem::replace(&mut self.progress.has_prediction, true) {
            return;
        }
        let (body, hands, shown) = (&self.kind.0.body, &self.kind.0.arms[self.hands.loadout].hands, &mut self.shown);
        shown.next_shapes.clear();
        if self.ragdoll.state().is_down() || self.progress.is_skipped {
            let carried: Placement = Placement::at(self.ragdoll.ground_velocity() * dt);
            shown.next_shapes.extend(shown.shapes.iter().map(|shape| carried * shape.placement));
            return shown.next_strikers = shown.strikers.map(|striker| Transform::from(carried) * striker);
        }
        scratch.pose.clone_from(&self.animated);
        let _ = scratch.pose.add(&shown.physics_offset, 1.0 - shown.animation);
        // The model pose is written afresh when the tick is shown.
        let _ = shown.model.update(body.skeleton(), &scratch.pose);
        let root: Transform = self.motion.root;
        shown
            .next_shapes
            .extend(body.ragdoll.hurt_shapes(self.id.index, root, &shown.model).map(|shape| shape.placement));
        shown.next_strikers =
            hands.strikers.each_ref().map(|own| root * own.mount.on(shown.model.affine(own.mount.joint)));
    }

    /// Has the bodies pulled toward the animated pose in the world's next step. False if they are no longer in the world.
    pub(crate) fn drive(&mut self, world: &mut dyn World) -> bool {
        if self.progress.is_skipped {
            return true;
        }
        self.weigh_hands(world);
        self.progress.to_show = true;
        self.ragdoll.drive(world, self.motion.root, &self.animated) != Status::LostBody
    }

    /// Reads the step that the world has taken.
    pub(crate) fn show(&mut self, world: &dyn World) {
        for event in self.ragdoll.update(world) {
            self.events.push(Event::Body(self.id, event));
        }
        self.note_shown();
    }

    pub(super) fn note_shown(&mut self) {
        let (holding, is_down) = (self.holding(), self.state().is_down());
        let (body, hands, shown) = (&self.kind.0.body, &self.kind.0.arms[self.hands.loadout].hands, &mut self.shown);
        shown.root = self.ragdoll.root();
        if shown.animation >= 1.0 && (!is_down || shown.sweeps.iter().any(Option::is_some)) {
            shown.root = self.motion.root;
            shown.pose.clone_from(&self.animated);
        } else {
            shown.pose.clone_from(self.ragdoll.pose());
        }
        if !is_down && shown.animation < 1.0 && !self.ragdoll.is_dormant() {
            let _ = shown.pose.mix(&self.animated, shown.animation);
            for side in Side::BOTH.into_iter().filter(|_| shown.legs > 0.0 && self.detail == Detail::Full) {
                let ankle: Transform = shown.root.inverse()
                    * self.motion.root
                    * body.placement(&self.animated, body.humanoid.leg(side)[2]);
                let _ = body.legs[side as usize]
                    .solve(&mut shown.pose, Target::at(ankle.translation).rotation(ankle.rotation).weight(shown.legs));
            }
            hold(body, hands, holding, &mut shown.pose);
        }
        shown.has_physical_feet = shown.legs < 1.0;
        shown.physics_offset.clone_from(&shown.pose);
        let _ = shown.physics_offset.subtract(&self.animated);
        let _ = shown.model.update(body.skeleton(), &shown.pose);
        shown.shapes.clear();
        shown.shapes.extend(body.ragdoll.hurt_shapes(self.id.index, shown.root, &shown.model));
        shown.strikers =
            hands.strikers.each_ref().map(|own| shown.root * own.mount.on(shown.model.affine(own.mount.joint)));
    }

    /// Shows the animation alone in this tick, so that a blade that was stopped meets what stopped it on screen too.
    pub(super) fn show_animation(&mut self) {
        self.shown.animation = 1.0;
    }

    /// What a debug view draws of this tick: its sweeps, and the points that its strike and its feet are aimed at.
    pub(crate) fn sweeps(&self) -> impl Iterator<Item = (Limb, [Transform; 2])> {
        self.shown.sweeps.iter().flatten().map(|sweep| (sweep.limb, [sweep.start, sweep.end]))
    }

    pub(crate) fn ik_targets(&self) -> impl Iterator<Item = sinew_rig::glam::Vec3> {
        let ankles = Side::BOTH.map(|side| {
            self.motion.root.transform_point(self.body().position(&self.animated, self.body().humanoid.leg(side)[2]))
        });
        let standing = ankles.into_iter().filter(|_| self.is_on_feet());
        standing.chain(self.aim.mark()).chain(self.senses.threat.map(|threat| threat.point)).chain(self.senses.watched)
    }

    pub(crate) fn striker_transform(&self, limb: Limb) -> Transform {
        self.shown.strikers[limb as usize]
    }
}
