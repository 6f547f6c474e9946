//! The pose that is drawn: the ragdoll's, except where a fight needs the animation's.
//!
//! While a window is open the animation alone is shown, so that what is drawn is what hits. Planted feet stay planted, a
//! second hand stays on its hilt, and no blade enters its owner, however physics shakes the body.

use super::on_demand::OnDemand;
use super::sweep::place_striker;
use super::{Detail, Fighter};
use crate::fight::Scratch;
use crate::kind::{Body, Centers, Frames, Hands, hold};
use crate::math::placement;
use crate::{Event, Limb};
use sinew_ik::Target;
use sinew_ragdoll::{State, Status, World};
use sinew_rig::glam::{Quat, Vec3, Vec4};
use sinew_rig::{Placement, Pose, Side, Similarity, Transform};
use smallvec::SmallVec;

/// Seconds of a clip in which physics fades out before a window, and back in after it.
const FADE_OUT: f32 = 0.14;
const FADE_IN: f32 = 0.15;
/// Seconds in which a man's legs pass to physics as he acts a stagger.
const LEG_FADE: f32 = 0.1;
/// In a tick of up to this many seconds, a body is taken to move in a straight line.
const STRAIGHT_TICK: f32 = 1.0 / 59.0;

/// What a limb swept in the last tick.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub limb: Limb,
    /// The striker in world space, where the window opened or the tick began, and where the sweep ended.
    pub start: Placement,
    pub end: Placement,
    pub is_stopped: bool,
}

/// How a shown pose differs from the animated one: the turn of each body's joint, and the shift of the first's.
#[derive(Clone, Debug)]
pub struct Offset {
    pub turns: Vec<Quat>,
    shift: Vec3,
}

impl Offset {
    fn measure(&mut self, body: &Body, shown: &Pose, animated: &Pose) {
        for (index, (turn, joint)) in self.turns.iter_mut().zip(body.ragdoll.map().joints()).enumerate() {
            *turn = animated.rotation(joint).conjugate() * shown.rotation(joint);
            if index == 0 {
                self.shift = shown.translation(joint) - animated.translation(joint);
            }
        }
    }

    fn add_to(&self, body: &Body, pose: &mut Pose, weight: f32) {
        for (index, (&turn, joint)) in self.turns.iter().zip(body.ragdoll.map().joints()).enumerate() {
            let turn: Vec4 = Vec4::from(turn) * weight.copysign(turn.w) + Vec4::W * (1.0 - weight);
            let _ = pose.set_rotation(joint, pose.rotation(joint) * Quat::from_vec4(turn));
            if index == 0 {
                let _ = pose.set_translation(joint, pose.translation(joint) + self.shift * weight);
            }
        }
    }
}

#[derive(Clone, Debug)]
#[repr(C)] // What the rules and the senses read comes before the strikers.
pub struct Shown {
    pub root: Transform,
    /// The middles of the chest and the head, in world space.
    pub chest: Vec3,
    pub head: Vec3,
    /// The weight of the animation in the whole pose, and in where the feet are.
    animation: f32,
    legs: f32,
    /// Whether the animated pose is shown as it is, and not the ragdoll's. Then `physics_offset` is not kept up.
    pub is_animation: bool,
    /// Whether `next_shapes` and `next_strikers` have been predicted for this tick.
    has_prediction: bool,
    /// Whether they are those of the animated pose.
    pub next_is_animated: bool,
    /// Whether physics placed the feet when it was last shown.
    has_physical_feet: bool,
    /// The hand that is shown where it was expected, since it has stopped a blow in this tick.
    blocks_with: Option<Side>,
    /// For the left limbs and the right.
    pub sweeps: [Option<Sweep>; 2],
    /// Each limb's striker, in world space.
    pub strikers: [Placement; 4],
    /// The middles of the parts that strikes are aimed at.
    pub marks: Centers,
    /// Each body, in world space.
    pub shapes: Vec<Placement>,
    pub model: OnDemand,
    /// Where the shapes and the strikers are expected at the end of this tick.
    pub next_shapes: Vec<Placement>,
    pub next_strikers: [Placement; 4],
    /// The shapes half way through a long tick. Empty where a straight line will do.
    pub midway_shapes: Vec<Placement>,
    /// The ankles of the animated pose in model space, if they are known.
    ankles: Option<[Placement; 2]>,
    pub physics_offset: Offset,
}

impl Shown {
    pub fn new(body: &Body) -> Self {
        let bodies: usize = body.shapes.len();
        Self {
            root: Transform::IDENTITY,
            model: OnDemand::default(),
            is_animation: true,
            shapes: vec![Placement::IDENTITY; bodies],
            chest: Vec3::ZERO,
            head: Vec3::ZERO,
            marks: Centers::default(),
            strikers: [Placement::IDENTITY; 4],
            next_shapes: vec![Placement::IDENTITY; bodies],
            midway_shapes: Vec::new(),
            next_strikers: [Placement::IDENTITY; 4],
            sweeps: [None; 2],
            physics_offset: Offset { turns: vec![Quat::IDENTITY; bodies], shift: Vec3::ZERO },
            ankles: None,
            has_prediction: false,
            next_is_animated: false,
            animation: 0.0,
            legs: 1.0,
            has_physical_feet: false,
            blocks_with: None,
        }
    }

    /// Notes that the animated pose has changed.
    pub fn forget_model(&mut self) {
        (self.ankles, self.has_prediction, self.next_is_animated) = (None, false, false);
        self.model.forget();
    }

    /// Takes what it will need from the frames of the finished animated pose, while those are at hand.
    pub fn note_animated(&mut self, body: &Body, hands: &Hands, root: Transform, frames: &Frames<'_>) {
        self.ankles = Some(ankles(body, frames));
        if self.is_animation || self.animation >= 1.0 {
            self.expect(body, hands, root, frames);
            self.next_is_animated = true;
        }
    }

    /// Expects the shapes and the strikers where `frames` has them.
    fn expect(&mut self, body: &Body, hands: &Hands, root: Transform, frames: &Frames<'_>) {
        place(body, root, frames, &mut self.next_shapes);
        self.next_strikers = strikers(hands, root, frames);
    }

    /// Whether a fighter has just taken its feet back from physics, after a stagger or a get-up.
    pub fn has_regained_feet(&self, has_animated_feet: bool) -> bool {
        self.has_physical_feet && has_animated_feet
    }
}

/// Puts each body where `frames` has it, in world space.
#[inline]
fn place(body: &Body, root: Transform, frames: &Frames<'_>, places: &mut [Placement]) {
    places
        .iter_mut()
        .zip(frames.each(placement(root), body.ragdoll.map().joints()))
        .for_each(|(place, own)| *place = own);
}

/// Each limb's striker in world space.
#[inline]
fn strikers(hands: &Hands, root: Transform, frames: &Frames<'_>) -> [Placement; 4] {
    let (root, mut places) = (Similarity::from(placement(root)), [Placement::IDENTITY; 4]);
    for (place, striker) in places.iter_mut().zip(&hands.strikers) {
        *place = (root * Similarity::from(frames.mount(&striker.mount))).into();
    }
    places
}

#[inline]
fn ankles(body: &Body, frames: &Frames<'_>) -> [Placement; 2] {
    [frames.placement(body.humanoid.leg(Side::Left)[2]), frames.placement(body.humanoid.leg(Side::Right)[2])]
}

/// Bends the legs toward ankles in model space.
#[inline]
fn place_ankles(body: &Body, pose: &mut Pose, ankles: [Placement; 2], weight: f32) {
    for (leg, ankle) in body.legs.iter().zip(ankles) {
        let _ = leg.solve(pose, Target::at(ankle.position).rotation(ankle.rotation).weight(weight));
    }
}

impl Fighter {
    /// Whether its feet are where the animation puts them, and not where physics does.
    pub(super) fn has_animated_feet(&self) -> bool {
        self.state() == State::Upright && self.ragdoll.balance().is_none()
    }

    /// Sets how much of this tick's pose is the animation's.
    pub(crate) fn weigh_animation(&mut self, dt: f32) {
        let pace: f32 = self.body().pace;
        let coming: f32 =
            self.seconds_to_strike().map_or(0.0, |seconds| 1.0 - (seconds - dt).max(0.0) / (FADE_OUT * pace));
        let needed: f32 = if self.open_windows(dt).next().is_some() { 1.0 } else { coming };
        self.shown.animation = (self.shown.animation - dt / (FADE_IN * pace)).max(needed).max(0.0);
        // Feet that carry it stay where they are, while the animation's move on.
        let most: f32 = if self.ragdoll.balance().is_some() { 1.0 } else { dt / (LEG_FADE * pace) };
        self.shown.legs = if self.has_animated_feet() { 1.0 } else { (self.shown.legs - most).max(0.0) };
        (self.shown.sweeps, self.shown.has_prediction, self.shown.blocks_with) = ([None; 2], false, None);
    }

    /// Works out where its body and gear will be at the end of the tick: the animated pose with last tick's physics offset.
    pub(crate) fn predict(&mut self, scratch: &mut Scratch, dt: f32) {
        if std::mem::replace(&mut self.shown.has_prediction, true) {
            return;
        }
        let (body, shown) = (&self.kind.0.body, &mut self.shown);
        shown.midway_shapes.clear();
        if self.ragdoll.state().is_down() || self.progress.is_skipped {
            let carried: Placement = Placement::at(self.ragdoll.ground_velocity() * dt);
            shown.next_shapes.iter_mut().zip(&shown.shapes).for_each(|(next, &shape)| *next = carried * shape);
            shown.next_is_animated = false;
            return shown.next_strikers = shown.strikers.map(|striker| carried * striker);
        }
        let is_animation: bool = shown.is_animation || shown.animation >= 1.0;
        if !(is_animation && shown.next_is_animated) {
            let mut frames: Frames<'_> = body.frames();
            if is_animation {
                frames.update(&self.animated);
            } else {
                scratch.pose.clone_from(&self.animated);
                shown.physics_offset.add_to(body, &mut scratch.pose, 1.0 - shown.animation);
                frames.update(&scratch.pose);
            }
            shown.expect(body, &self.kind.0.arms[self.hands.loadout].hands, self.motion.root, &frames);
            shown.next_is_animated = false;
        }
        if dt > STRAIGHT_TICK {
            self.predict_midway(scratch, dt);
        }
    }

    /// Puts each shape half way between its two ends, and as far off that line as the animation is off its own.
    fn predict_midway(&mut self, scratch: &mut Scratch, dt: f32) {
        let (data, shown) = (&self.kind.0, &mut self.shown);
        let mut frames: Frames<'_> = data.body.frames();
        let [start, middle, end]: [SmallVec<[Placement; 20]>; 3] = [0.0, 0.5, 1.0].map(|fraction| {
            scratch.pose.clone_from(&self.animated);
            let _ =
                data.graph.pose_at(&self.graph, fraction * dt / data.body.pace, &mut scratch.graph, &mut scratch.pose);
            frames.update(&scratch.pose);
            let mut places = SmallVec::from_slice(&shown.next_shapes);
            place(&data.body, self.motion.root_at(fraction), &frames, &mut places);
            places
        });
        let ends = shown.shapes.iter().zip(&shown.next_shapes).enumerate();
        shown.midway_shapes.extend(
            ends.map(|(body, (from, &to))| {
                middle[body] * start[body].lerp(end[body], 0.5).inverse() * from.lerp(to, 0.5)
            }),
        );
    }

    /// Works out how the bodies are to be pulled toward the animated pose in the world's next step.
    pub(crate) fn prepare_bodies(&mut self, world: &dyn World) {
        let known: &[Placement] = if self.shown.next_is_animated { &self.shown.next_shapes } else { &[] };
        let status: Status = self.ragdoll.prepare_placed(world, self.motion.root, &self.animated, known);
        self.progress.has_lost_bodies = status == Status::LostBody;
    }

    /// Hands that to the world. False if the bodies are no longer in it.
    pub(crate) fn drive(&mut self, world: &mut dyn World) -> bool {
        if self.progress.is_skipped {
            return true;
        }
        self.weigh_hands(world);
        self.progress.to_show = true;
        self.ragdoll.apply(world) != Status::LostBody && !self.progress.has_lost_bodies
    }

    /// Reads the step that the world has taken.
    pub(crate) fn read_bodies(&mut self, world: &dyn World) {
        for event in self.ragdoll.update(world) {
            self.events.push(Event::Body(self.id, event));
        }
    }

    /// Works out the pose to draw, and its hurt shapes and strikers.
    pub(crate) fn note_shown(&mut self) {
        let (is_down, is_dormant) = (self.state().is_down(), self.ragdoll.is_dormant());
        let is_striking: bool =
            self.shown.animation >= 1.0 && (!is_down || self.shown.sweeps.iter().any(Option::is_some));
        self.shown.root = if is_striking { self.motion.root } else { self.ragdoll.root() };
        self.shown.is_animation = is_striking || is_dormant;
        self.shown.has_physical_feet = self.shown.legs < 1.0;
        self.shown.model.forget();
        if self.shown.is_animation {
            self.show_animated_pose();
        } else {
            self.show_physics();
        }
        let (shown, [chest, head]) = (&mut self.shown, self.kind.0.body.landmarks);
        shown.next_is_animated = false;
        (shown.chest, shown.head) = (shown.shapes[chest.0] * chest.1, shown.shapes[head.0] * head.1);
        shown.marks = self.kind.0.body.parts.centers(&shown.shapes);
    }

    fn show_animated_pose(&mut self) {
        let (body, hands, shown) = (&self.kind.0.body, &self.kind.0.arms[self.hands.loadout].hands, &mut self.shown);
        if shown.legs < 1.0 {
            // The feet start from here once it has them back.
            self.ragdoll.pose_mut().clone_from(&self.animated);
        }
        if !shown.next_is_animated {
            let mut frames: Frames<'_> = body.frames();
            frames.update(&self.animated);
            shown.expect(body, hands, shown.root, &frames);
        }
        std::mem::swap(&mut shown.shapes, &mut shown.next_shapes);
        shown.strikers = shown.next_strikers;
    }

    fn show_physics(&mut self) {
        let (holding, is_down) = (self.holding(), self.state().is_down());
        let (body, hands, shown) = (&self.kind.0.body, &self.kind.0.arms[self.hands.loadout].hands, &mut self.shown);
        let (mut frames, pose): (Frames<'_>, &mut Pose) = (body.frames(), self.ragdoll.pose_mut());
        if is_down {
            frames.update(pose);
        } else {
            let planted: Option<[Placement; 2]> = (shown.legs == 0.0 && shown.animation > 0.0).then(|| {
                frames.update(pose);
                ankles(body, &frames)
            });
            let _ = pose.mix(&self.animated, shown.animation);
            if let Some(planted) = planted {
                place_ankles(body, pose, planted, 1.0);
            } else if shown.legs > 0.0 && self.detail == Detail::Full {
                let to_shown: Placement = placement(shown.root).inverse() * placement(self.motion.root);
                let animated: [Placement; 2] = shown.ankles.unwrap_or_else(|| {
                    frames.update(&self.animated);
                    ankles(body, &frames)
                });
                place_ankles(body, pose, animated.map(|ankle| to_shown * ankle), shown.legs);
            }
            hold(body, hands, holding, pose, &mut frames);
            if let Some(limb) = shown.blocks_with.take().map(Limb::hand) {
                let expected: Transform = shown.root.inverse() * Transform::from(shown.next_strikers[limb as usize]);
                place_striker(body, hands.striker(limb), limb, pose, expected);
                frames.update(pose);
            }
            shown.physics_offset.measure(body, pose, &self.animated);
        }
        place(body, shown.root, &frames, &mut shown.shapes);
        shown.strikers = strikers(hands, shown.root, &frames);
    }

    /// Has what stopped a blow on `side` meet the blade on screen too, in this tick. That is by showing the animation alone,
    /// unless it is on its own feet, and so nowhere near that.
    pub(super) fn show_block(&mut self, side: Side) {
        match self.ragdoll.balance() {
            None => self.shown.animation = 1.0,
            Some(_) => self.shown.blocks_with = Some(side),
        }
    }

    /// What a debug view draws of this tick: its sweeps, and the points that its strike and its feet are aimed at.
    pub(crate) fn sweeps(&self) -> impl Iterator<Item = (Limb, [Transform; 2])> {
        self.shown.sweeps.iter().flatten().map(|sweep| (sweep.limb, [sweep.start.into(), sweep.end.into()]))
    }

    pub(crate) fn ik_targets(&self) -> impl Iterator<Item = Vec3> {
        let ankles = Side::BOTH.map(|side| {
            self.motion.root.transform_point(self.body().position(&self.animated, self.body().humanoid.leg(side)[2]))
        });
        let standing = ankles.into_iter().filter(|_| self.is_on_feet());
        standing.chain(self.aim.mark()).chain(self.senses.threat.map(|threat| threat.point)).chain(self.senses.watched)
    }

    pub(crate) fn striker_transform(&self, limb: Limb) -> Transform {
        self.shown.strikers[limb as usize].into()
    }
}
