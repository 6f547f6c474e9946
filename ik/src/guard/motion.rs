//! A guard over time, on plain values: easing in, limited speed, and letting go.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use super::Threat;
use super::arm::{Arm, Build, Holder, Joints};
use super::goal::{self, Body, Meeting};
use crate::error::{self, Error, within};
use crate::{Status, math};

/// How quick and how supple a guarding arm is. The defaults depend on what it holds, so start from its `settings()`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GuardSettings {
    /// The top speed of the shield's centre or the sword's hilt, in metres per second. A blow that is faster or
    /// changes late gets through. Default 4.
    pub speed: f32,
    /// The top turning speed of shield or sword, in radians per second. Default 14 (13.4° in a 60 Hz tick).
    pub turn_speed: f32,
    /// The weight that the guard eases to; the rest is the animation's. Default 0.9 for a shield, so that the idle
    /// sway survives, and 1 for a sword, which has no width to spare.
    pub weight: f32,
    /// How quickly the weight eases in and out, per second. Default 20.
    pub ease_rate: f32,
    /// How far the wrist bends from its rest rotation, in radians. Default 1.1 (63°).
    pub wrist_swing: f32,
    /// How far the forearm rolls from its rest rotation, in radians. Default 1.75 (100°).
    pub wrist_twist: f32,
}

/// Where a shield or sword sits on an [`Arm`], in the frame of the joint that carries it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Held {
    /// A disc.
    #[non_exhaustive]
    Shield {
        /// Whether the hand carries it, or else the forearm.
        in_hand: bool,
        /// Its centre, in metres.
        centre: Vec3,
        /// The direction in which its face looks.
        normal: Vec3,
        /// Its radius in metres.
        radius: f32,
    },
    /// A blade in the hand.
    #[non_exhaustive]
    Sword {
        /// Where the blade starts, in metres.
        base: Vec3,
        /// Where it ends, in metres.
        tip: Vec3,
    },
}

impl Held {
    /// A shield of `radius` metres in the hand, with its `centre` and the `normal` of its face in the hand's frame.
    pub const fn shield_in_hand(centre: Vec3, normal: Vec3, radius: f32) -> Self {
        Self::Shield { in_hand: true, centre, normal, radius }
    }

    /// The same strapped to the forearm, and in the forearm's frame.
    pub const fn shield_on_forearm(centre: Vec3, normal: Vec3, radius: f32) -> Self {
        Self::Shield { in_hand: false, centre, normal, radius }
    }

    /// A blade from `base` to `tip`, in metres in the hand's frame.
    pub const fn sword(base: Vec3, tip: Vec3) -> Self {
        Self::Sword { base, tip }
    }
}

/// What a guard remembers between ticks. The default is a lowered guard; assign it to drop the guard at once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GuardState {
    weight: f32,
    /// Last tick's joints as shown and as animated; `None` while the arm is the animation's alone.
    joints: Option<[Joints; 2]>,
    shoulder: Vec3,
    lie: Vec3,
    /// How far chest and clavicle bring the shoulder forward, in radians.
    pub(super) lean: f32,
}

impl GuardState {
    /// The weight that the guard has eased to, 0 to 1.
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// Whether the guard is changing the arm.
    pub fn is_active(&self) -> bool {
        self.joints.is_some() || self.lean != 0.0
    }
}

/// Guards with a shield or sword on plain values. [`Guard`](crate::Guard) does the same on a pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ArmGuard {
    build: Build,
    body: Body,
    /// The shield's radius or the blade's length.
    size: f32,
    is_sword: bool,
    settings: GuardSettings,
}

impl ArmGuard {
    /// A guard for an arm whose `rest` pose has a relaxed wrist and an elbow that bends toward `forward`.
    /// `forward` is where the character faces and `outward` is this arm's side, both in model space; up is +Y.
    pub fn new(rest: &Arm, forward: Vec3, outward: Vec3, held: Held) -> Result<Self, Error> {
        if !rest.is_sound() {
            return Err(error::invalid("arm", "it must have finite positions, unit rotations and bones with a length"));
        }
        let (forward, outward) = (error::direction("forward", forward)?, error::direction("outward", outward)?);
        let (in_hand, offset, axis, size) = match held {
            Held::Shield { in_hand, centre, normal, radius } => {
                (in_hand, centre, error::direction("shield normal", normal)?, within("radius", radius, 1e-3..=1e3)?)
            }
            Held::Sword { base, tip } => (true, base, error::direction("blade", tip - base)?, tip.distance(base)),
        };
        let is_sword = matches!(held, Held::Sword { .. });
        let [shoulder, elbow, wrist] = rest.positions;
        let build = Build {
            rest: [0, 1].map(|i| rest.rotations[i].conjugate() * rest.rotations[i + 1]),
            hinge: rest.rotations[0].conjugate()
                * crate::two_bone::rest_hinge(elbow - shoulder, wrist - elbow, forward),
            in_hand,
            offset: error::point("offset", offset)?,
            axis,
        };
        let settings = GuardSettings {
            speed: 4.0,
            turn_speed: 14.0,
            weight: if is_sword { 1.0 } else { 0.9 },
            ease_rate: 20.0,
            wrist_swing: 1.1,
            wrist_twist: 1.75,
        };
        Ok(Self { build, body: Body { forward, up: Vec3::Y, outward }, size, is_sword, settings })
    }

    /// The settings in use.
    pub fn settings(&self) -> GuardSettings {
        self.settings
    }

    /// Replaces the settings.
    pub fn with_settings(mut self, settings: GuardSettings) -> Result<Self, Error> {
        within("speed", settings.speed, 1e-3..=f32::MAX)?;
        within("turn_speed", settings.turn_speed, 1e-3..=f32::MAX)?;
        within("weight", settings.weight, 0.0..=1.0)?;
        within("ease_rate", settings.ease_rate, 1e-3..=f32::MAX)?;
        within("wrist_swing", settings.wrist_swing, 0.0..=0.5 * PI)?;
        within("wrist_twist", settings.wrist_twist, 0.0..=2.5)?;
        self.settings = settings;
        Ok(self)
    }

    /// Moves the animated `arm` toward meeting `threat` for `dt` seconds, or with `None` back to the animation.
    ///
    /// Gives [`Status::Ok`] when it is in place, [`Status::Limited`] while it is on its way, and
    /// [`Status::OutOfReach`] if it never will be.
    pub fn update(&self, state: &mut GuardState, arm: &mut Arm, threat: Option<Threat>, dt: f32) -> Status {
        if !arm.is_sound() || threat.is_some_and(|threat| !goal::is_sound(&threat)) {
            return Status::BadNumber;
        }
        self.advance(state, arm, threat, math::step(dt)).and(Status::of_step(dt))
    }

    fn advance(&self, state: &mut GuardState, arm: &mut Arm, threat: Option<Threat>, dt: f32) -> Status {
        let settings = &self.settings;
        let holder = Holder::new(&self.build, arm);
        let animated = holder.joints(arm);
        // What the shoulder moves is taken from what the arm may.
        let carried = if state.joints.is_some() { holder.shoulder.distance(state.shoulder) } else { 0.0 };
        let travel = (settings.speed * dt - carried).max(0.25 * settings.speed * dt);
        state.shoulder = holder.shoulder;
        let wanted = if threat.is_some() { settings.weight } else { 0.0 };
        state.weight += (wanted - state.weight) * math::ease(settings.ease_rate, dt);

        let (shown, reach) = match (threat, state.joints) {
            (Some(_), None) if settings.weight == 0.0 => return Status::Limited,
            (Some(threat), last) => {
                let meeting = Meeting::new(&holder, self.body, [settings.wrist_swing, settings.wrist_twist], &threat);
                let mut goal = if self.is_sword {
                    meeting.sword(self.size, threat.blade, &mut state.lie)
                } else {
                    meeting.shield()
                };
                if !self.build.in_hand {
                    goal.0[2] = animated.0[2];
                }
                let from = last.map_or(animated, |[shown, _]| shown);
                let shown = self.limit_speed(&holder, &from, &animated.toward(&goal, state.weight), travel, dt);
                let meets = |joints: &Joints| match self.is_sword {
                    true => meeting.sword_miss(joints, self.size).0 < 0.03 * self.size,
                    false => meeting.shield_miss(joints, &threat) < 0.8 * self.size,
                };
                let short = if meets(&goal) { Status::Limited } else { Status::OutOfReach };
                (shown, if meets(&shown) { Status::Ok } else { short })
            }
            (None, None) => return Status::Ok,
            (None, Some([shown, before])) => {
                // The arm rides on the animation as it returns, so that an attack out of the guard is not slowed.
                let ride = |i: usize| (animated.0[i] * before.0[i].conjugate() * shown.0[i]).normalize();
                let from = Joints([0, 1, 2].map(ride));
                if from.0.iter().zip(animated.0).all(|(&a, b)| math::angle_between(a, b) < 2e-3) {
                    *state = GuardState { lean: state.lean, ..GuardState::default() };
                    return Status::Ok;
                }
                let goal = from.toward(&animated, math::ease(settings.ease_rate, dt));
                (self.limit_speed(&holder, &from, &goal, travel, dt), Status::Limited)
            }
        };
        state.joints = Some([shown, animated]);
        *arm = holder.arm(&shown);
        arm.rotations = arm.rotations.map(Quat::normalize);
        reach
    }

    /// As far from `from` toward `to` as the held thing gets by moving `travel` metres and turning for `dt`.
    fn limit_speed(&self, holder: &Holder<'_>, from: &Joints, to: &Joints, travel: f32, dt: f32) -> Joints {
        if travel == 0.0 {
            return *from;
        }
        let (position, rotation) = holder.held(from);
        // No joint may spin much faster than the thing itself, even where their turns cancel.
        let spin = (0..3).map(|i| math::angle_between(from.0[i], to.0[i])).fold(1e-6, f32::max);
        let mut share = (2.0 * self.settings.turn_speed * dt / spin).min(1.0);
        for _ in 0..12 {
            let joints = from.toward(to, share);
            let (moved, turned) = holder.held(&joints);
            let over = (moved.distance(position) / travel)
                .max(math::angle_between(rotation, turned) / (self.settings.turn_speed * dt));
            if over <= 1.0 {
                return joints;
            }
            share *= 0.99 / over;
        }
        *from
    }
}
