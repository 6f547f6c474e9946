//! When a ragdoll stands on its own feet, and the hand-over between that and its animation.

use sinew_physanim::host::Filter;
use sinew_physanim::{Body, Status};
use smallvec::SmallVec;

use super::drive::{Pushes, RootStep};
use super::{Ragdoll, situation};
use crate::behavior::{Balancer, Condition, Figure, Footing, HandBack, Push, Reeling, Situation, flat, tame, unbury};
use crate::glam::Vec3;
use crate::settings::Support;
use crate::state::{Event, State};
use crate::world::{BodyKind, World};

/// A root that goes faster than this over its ground (m/s), or turns faster than this (rad/s), is being walked.
const WALKING_SPEED: f32 = 0.05;
const TURNING_SPEED: f32 = 1.0;
/// A balanced character takes its own weight again once its root has been still for this long, s.
const ROOT_SETTLING: f32 = 0.3;
/// A standing body that is within the first distance of its animation reports no root motion. One that is left beyond
/// the second, because nobody took that, walks back. In sizes.
const ROOT_SLACK: f32 = 0.03;
const FAR_FROM_ROOT: f32 = 0.2;
/// A stagger's velocity is given to the trunk over this time, s, and is at most this, m/s.
const SHOVE_TIME: f32 = 0.1;
const FASTEST_SHOVE: f32 = 20.0;
/// What is faster than this (m/s) and has this fraction of its mass can sweep its legs. It is seen this far ahead, s.
const SWEEP_SPEED: f32 = 1.5;
const SWEEP_MASS: f32 = 0.1;
const SWEEP_FORESIGHT: f32 = 0.06;
/// The ground jerks if its velocity is this far (m/s) from what it was over about this time (s).
const JERK_SPEED: f32 = 0.5;
const JERK_TIME: f32 = 0.15;
/// After such a warning it stays on its own feet for at least this long, s.
const WARY_TIME: f32 = 0.4;
/// The fraction of its strength that a dying body has at the end.
const DYING_STRENGTH: f32 = 0.25;

/// How a character stands on its own feet, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Balance<'a> {
    /// Where it would have to stand to come to rest, at the height of its feet.
    pub capture_point: Vec3,
    /// The corners of the area that it stands on, in order, at that height.
    pub support_area: &'a [Vec3],
    /// The force that [`Settings::assist`](crate::Settings::assist) put on it in the last step, N.
    pub assist_force: Vec3,
    /// The torque with which it turned it upright, N·m.
    pub assist_torque: Vec3,
    /// Whether it is taking a step, or shifting its weight for one.
    pub is_stepping: bool,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)] // What a dormant ragdoll reads comes before the balancer.
pub(super) struct OwnFeet {
    /// Whether joint torques carry it, and no pins.
    pub active: bool,
    pub hand_back: HandBack,
    /// For how long it stays on its own feet whatever its root does, and for how long that has been walked of late, s.
    wary: f32,
    walked: f32,
    /// Whether the game has asked for its animation in the coming tick.
    is_acting: bool,
    /// The velocity that a stagger has yet to give it, m/s, and the time left for that, s.
    shove: Vec3,
    shove_time: f32,
    /// The middle of its feet in the root's space; how far it is from there, and how much of that the game took.
    anchor: Vec3,
    offset: Vec3,
    taken: Vec3,
    /// How much of what it took the game did not move the root by, because something is in the way.
    refused: Vec3,
    /// The ground's velocity of late.
    ground_velocity: Option<Vec3>,
    /// How hurt the legs of each group are, 0 to 1.
    hurt: [f32; 2],
    /// For a dying body, the seconds that it has.
    dying_time: Option<f32>,
    assist_impulse: f32,
    pub balancer: Balancer,
    arms: Reeling,
}

impl OwnFeet {
    /// Forgets all but its injuries and the help that it has had.
    pub fn stop(&mut self) {
        (self.active, self.wary, self.walked, self.shove_time, self.dying_time) = (false, 0.0, 0.0, 0.0, None);
        (self.shove, self.offset, self.taken, self.ground_velocity) = (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, None);
        self.hand_back.stop();
    }

    pub fn reserve(&mut self, bodies: usize, legs: usize) {
        self.balancer.reserve(bodies, legs);
        self.hand_back.reserve(bodies);
    }

    pub fn heal(&mut self) {
        self.hurt = [0.0; 2];
    }

    pub fn take_offset(&mut self) -> Vec3 {
        self.taken += self.offset;
        std::mem::take(&mut self.offset)
    }
}

impl Ragdoll {
    /// How it stands, while joint torques alone carry it. `None` while pins do, or it is down.
    pub fn balance(&self) -> Option<Balance<'_>> {
        let (balancer, mass) = (&self.own_feet.balancer, || self.physics.center_of_mass(&self.def.0).mass);
        (!self.dormant && self.own_feet.active && !self.state.is_down()).then(|| Balance {
            capture_point: balancer.capture,
            support_area: &balancer.support,
            assist_force: balancer.assist.force * mass(),
            assist_torque: balancer.assist.torque * mass(),
            is_stepping: balancer.is_stepping(),
        })
    }

    /// All the help that [`Settings::assist`](crate::Settings::assist) has given it since its spawn: the size of that
    /// force, and of that torque over the body's [size](crate::RagdollDef::size), summed over time, N·s.
    pub fn assist_impulse(&self) -> f32 {
        self.own_feet.assist_impulse
    }

    /// Has pins carry it from the next tick, unless it is off balance, as when its root is walked. Call it in each tick of
    /// a move that must be played as animated and may leave the root where it is, such as an attack. If it is staggered
    /// in such a move, it keeps only as much of the lunge as legs could have given it.
    pub fn keep_to_animation(&mut self) {
        self.own_feet.is_acting = true;
    }

    /// Says how hurt the leg is that `body` is part of, from 0 to 1, until it is set again or the character is
    /// [`reset`](Self::reset). On its own feet it keeps its weight off that leg, and limps. `Mismatch` if it is no leg.
    pub fn set_leg_injury(&mut self, body: usize, injury: f32) -> Status {
        match self.group_of(body) {
            Some(group) if (0.0..=1.0).contains(&injury) => {
                (self.own_feet.hurt[group], self.quiet) = (injury, 0.0);
                Status::Ok
            }
            Some(_) => Status::BadNumber,
            None => Status::Mismatch,
        }
    }

    /// How hurt the leg is that `body` is part of, or `None` if it is no leg.
    pub fn leg_injury(&self, body: usize) -> Option<f32> {
        self.group_of(body).map(|group| self.own_feet.hurt[group])
    }

    fn group_of(&self, body: usize) -> Option<usize> {
        let stance = self.def.0.stance.as_ref().ok()?;
        Some(stance.legs[(*stance.leg_of.get(body)?)?].group)
    }

    /// Kills it on its feet: it stays up for at most `seconds` while its strength goes, and its knees give way. One that
    /// is not standing, or cannot [balance](crate::RagdollDef::check_balance), goes limp at once, as by [`kill`](Self::kill).
    pub fn crumple(&mut self, seconds: f32) {
        let stands = matches!(self.state, State::Upright | State::Staggering);
        if !(stands && seconds > 0.0 && self.def.0.stance_for(&self.settings).is_some()) {
            return self.kill();
        }
        self.dead = true;
        self.own_feet.dying_time = self.own_feet.dying_time.or(Some(seconds.min(1e3)));
        self.enter(State::Staggering);
    }

    /// Whether a stagger is left to its own feet.
    pub(super) fn uses_own_feet(&self) -> bool {
        (self.settings.support.uses_own_feet() || self.own_feet.dying_time.is_some())
            && self.def.0.stance_for(&self.settings).is_some()
    }

    /// Has it take its own weight in the next tick, and be given `velocity`.
    pub(super) fn alert(&mut self, velocity: Vec3) {
        let (own, pace) = (&mut self.own_feet, self.def.0.anatomy.pace);
        (own.wary, self.quiet) = (WARY_TIME * pace, 0.0);
        if velocity != Vec3::ZERO {
            (own.shove, own.shove_time) =
                ((own.shove + flat(velocity)).clamp_length_max(FASTEST_SHOVE), SHOVE_TIME * pace);
        }
    }

    /// Looks out for what pins would hide from it: a blow to its shins, a thrown body, and a jerk of the ground.
    pub(super) fn watch_footing(&mut self, world: &dyn World, dt: f32) {
        if !(self.uses_own_feet() && matches!(self.state, State::Upright | State::Staggering)) {
            return;
        }
        let pace = self.def.0.anatomy.pace;
        let moving = self.ground.collider.map(|_| flat(self.ground.velocity));
        let before = self.own_feet.ground_velocity.filter(|_| self.own_feet.walked == 0.0);
        let jerks = moving.zip(before).is_some_and(|(now, before)| now.distance(before) > JERK_SPEED * pace);
        self.own_feet.ground_velocity =
            moving.map(|now| before.unwrap_or(now).lerp(now, (dt / (JERK_TIME * pace)).min(1.0)));
        // Pins would stop a thrown body like a wall.
        let is_bowled = self.senses.crowded && self.senses.sees_thrown_body();
        if jerks || is_bowled || situation!(self, world, dt).is_being_swept(self.shown_frames()) {
            self.alert(Vec3::ZERO);
        }
    }

    /// Puts it on its own feet, or hands it back to its animation, as its support and its root call for.
    pub(super) fn choose_support(&mut self, world: &dyn World, step: RootStep, turn: f32, dt: f32) {
        let (pace, can) = (self.def.0.anatomy.pace, self.uses_own_feet());
        let own = &mut self.own_feet;
        let (moved, taken) = (flat(step.moved), std::mem::take(&mut own.taken));
        // A controller that goes by the ground's last velocity lags by the change in that.
        let lag = flat(self.ground.change).length() * dt;
        let is_moved = moved.length().min(moved.distance(taken)) > WALKING_SPEED * pace * dt + lag;
        own.refused = if taken == Vec3::ZERO { Vec3::ZERO } else { taken - moved };
        let is_acting = std::mem::take(&mut own.is_acting);
        let is_walked = is_acting || is_moved || turn > TURNING_SPEED / pace * dt;
        own.walked = if is_walked { ROOT_SETTLING * pace } else { (own.walked - dt).max(0.0) };
        own.wary = (own.wary - dt).max(0.0);
        if !matches!(self.state, State::Upright | State::Staggering) || self.dormant {
            self.motors_set = self.motors_set.filter(|_| !own.active);
            return own.stop();
        }
        if self.dead && !can {
            return self.kill();
        }
        let is_needed = own.wary > 0.0 || own.dying_time.is_some();
        let stands_still =
            self.settings.support == Support::Balanced && self.state == State::Upright && own.walked == 0.0;
        if own.active && (!can || (is_walked && self.state == State::Upright && !is_needed)) {
            self.hand_back();
        } else if !own.active && can && (is_needed || (stands_still && !own.hand_back.is_active())) {
            self.take_own_weight(world, is_acting, dt);
        }
    }

    fn take_own_weight(&mut self, world: &dyn World, is_acting: bool, dt: f32) {
        let def = &*self.def.0;
        let Some(stance) = def.stance_for(&self.settings) else { return };
        let mut frames: SmallVec<[_; 32]> = self.physics.bodies.iter().map(|body| body.placement).collect();
        if unbury(&mut Figure { def, frames: &mut frames }, &situation!(self, world, dt), stance) {
            self.physics.rewrite(|i, mut body: Body| {
                body.placement = frames[i];
                body
            });
        }
        if let Some(slowed) = tame(&situation!(self, world, dt), is_acting) {
            self.physics.rewrite(|_, body| slowed(body));
        }
        let own = &mut self.own_feet;
        // A clone has not kept the room.
        own.reserve(def.bodies.len(), stance.legs.len());
        own.balancer.restart();
        own.hand_back.stop();
        own.arms = Reeling::default();
        own.balancer.read_stance(&Figure { def, frames: &mut self.targets }, &situation!(self, world, dt), stance);
        own.anchor = self.root.rotation.conjugate() * (own.balancer.animated_middle() - self.root.translation);
        (own.active, self.stepper, self.motors_set, self.fade) = (true, Default::default(), None, 0.0);
        self.tracking = Default::default();
    }

    fn offset_from_root(&self) -> Vec3 {
        flat(
            self.ground.carry(self.own_feet.balancer.place)
                - self.root.translation
                - self.root.rotation * self.own_feet.anchor,
        )
    }

    /// Lets pins take over from where the bodies are.
    fn hand_back(&mut self) {
        let (offset, own, def) = (self.offset_from_root(), &mut self.own_feet, &*self.def.0);
        let ankles = def.anatomy.legs.map(|legs| legs.map(|leg| self.physics.bodies[leg.end].placement.position));
        self.stepper.take_over(offset, ankles);
        own.offset = Vec3::ZERO;
        own.hand_back.start();
        (own.active, self.motors_set, self.fade) = (false, None, 0.0);
        self.physics.drive.restart();
    }

    /// One tick on its own feet. The targets come in as animated, and leave on the pelvis. Returns false, with the targets
    /// untouched, if it has recovered and the animation has it back.
    pub(super) fn stand_on_own_feet(&mut self, world: &dyn World, dt: f32) -> bool {
        let (own, size) = (&self.own_feet, self.def.0.anatomy.size);
        let is_left = self.offset_from_root().length() > FAR_FROM_ROOT * size;
        if own.balancer.is_steady() && own.wary == 0.0 && own.dying_time.is_none() {
            if is_left || self.settings.support != Support::Balanced {
                self.hand_back();
                if is_left {
                    self.enter(State::Staggering);
                }
                return false;
            }
            self.enter(State::Upright);
        }
        let (def, at, own) = (&*self.def.0, situation!(self, world, dt), &mut self.own_feet);
        let Some(stance) = def.stance_for(&self.settings) else { return false };
        let mut figure = Figure { def, frames: &mut self.targets };
        own.balancer.read_stance(&figure, &at, stance);
        own.balancer.dying = own.dying_time.map_or(0.0, |time| (own.balancer.dying + dt / time).min(1.0));
        figure.align(0, self.physics.bodies[0].placement);
        own.arms.pose(&mut figure, &at, own.balancer.reeling());
        if self.reflex.is_active() || !self.senses.movers.is_empty() {
            self.reflex.stand(&mut figure, &at, Vec3::ZERO);
        }
        let condition = Condition {
            strength: self.strength.min(1.0) * (1.0 - (1.0 - DYING_STRENGTH) * own.balancer.faintness()),
            hurt: own.hurt,
            blocked: own.refused,
            most_steps: self.thresholds.steps,
        };
        let footing = own.balancer.step(figure.frames, &at, stance, condition);

        let offset = flat(own.balancer.place - self.root.translation - self.root.rotation * own.anchor);
        own.offset =
            if self.state == State::Staggering || offset.length() > ROOT_SLACK * size { offset } else { Vec3::ZERO };
        let landed = own.balancer.landed.and_then(|group| stance.legs.iter().find(|leg| leg.group == group));
        landed.into_iter().for_each(|leg| self.events.push(Event::Stepped(sinew_rig::Side::BOTH[leg.group])));
        match footing {
            _ if self.dead && (footing == Footing::Lost || own.balancer.dying == 1.0) => self.kill(),
            Footing::Lost => self.knock_down(),
            Footing::Reeling => self.enter(State::Staggering),
            // A game gets its character back once that is safe, and need not wait while it tidies its stance.
            _ if self.settings.support == Support::Reactive
                && !self.dead
                && own.wary == 0.0
                && own.balancer.is_safe() =>
            {
                self.enter(State::Upright)
            }
            Footing::Swaying | Footing::Steady => {}
        }
        true
    }

    /// The forces on a body that is on its own feet, beside gravity and contacts: assistance, and a stagger's shove.
    pub(super) fn own_feet_pushes(&mut self, pushes: &mut Pushes, dt: f32) {
        let (own, def, bodies) = (&mut self.own_feet, &*self.def.0, &self.physics.bodies);
        let mass: f32 = bodies.iter().map(|body| body.mass).sum();
        let given = own.shove * (dt / own.shove_time.max(dt));
        (own.shove, own.shove_time) = (own.shove - given, (own.shove_time - dt).max(0.0));
        let (assist, size) = (own.balancer.assist, def.anatomy.size);
        own.assist_impulse += (assist.force.length() + assist.torque.length() / self.def.size()) * mass * dt;
        let bulk: f32 = bodies.iter().zip(&def.bulk).filter(|(_, bulk)| **bulk).map(|(body, _)| body.mass).sum();
        for (i, body) in bodies.iter().enumerate() {
            let shove = if def.bulk[i] { given * (mass / (bulk * dt).max(f32::MIN_POSITIVE)) } else { Vec3::ZERO };
            pushes.extend((shove != Vec3::ZERO).then(|| Push {
                body: i,
                point: body.world_center(),
                force: shove * body.mass,
            }));
        }
        pushes.extend(assist.forces(size).map(|(point, force)| Push {
            body: def.anatomy.chest,
            point,
            force: force * mass,
        }));
    }
}

impl Situation<'_> {
    /// Whether something heavy is about to run into the lower legs of a character whose bodies are at `frames`.
    fn is_being_swept(&self, frames: &[sinew_physanim::Placement]) -> bool {
        let (def, filter) = (self.def, self.filter(Filter::heavier_than(SWEEP_MASS * self.def.mass)));
        self.senses.movers.iter().filter(|mover| matches!(mover.body.kind, BodyKind::Level | BodyKind::Prop)).any(
            |mover| {
                (0..frames.len()).filter(|body| def.feet[*body]).any(|body| {
                    let shape = def.bodies[body].shape.placed(frames[body]);
                    let coming = flat(mover.body.velocity_at(shape.center()) - self.ground.velocity_at(shape.center()));
                    let (direction, speed) = coming.normalize_and_length();
                    let range = speed * SWEEP_FORESIGHT.max(2.0 * self.dt);
                    let hit = || self.world.cast_capsule(shape, -direction, range, filter);
                    let moves = |hit: sinew_physanim::host::CastHit| {
                        let velocity = self.world.collider(hit.collider).map(|state| state.velocity_at(hit.point));
                        velocity.is_some_and(|velocity| (velocity - self.ground.velocity).dot(direction) > 0.5 * speed)
                    };
                    speed > SWEEP_SPEED * def.anatomy.pace && hit().is_some_and(moves)
                })
            },
        )
    }
}
