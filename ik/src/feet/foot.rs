//! One foot: when it holds, how it lets go, and where it goes meanwhile.

use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec3};

use super::FeetSettings;
use super::support::{Sole, Support, along};
use crate::ground::Probe;
use crate::math;

/// The top speed and acceleration with which a foot follows a change of ground height, in leg lengths and seconds.
const CLIMB: [f32; 2] = [4.0, 100.0];
/// How fast a foot that the animation leaves hovering is pressed down, in leg lengths per second.
const PRESS: f32 = 0.35;
/// A held foot lets go when the animation lifts it this many leg lengths.
const LIFT_OFF: f32 = 0.007;
/// How fast a sole turns to a new slope, in radians per second.
const TILT_SPEED: f32 = 8.0;
/// How many seconds ahead a swinging foot looks for a step to clear.
const LOOK_AHEAD: f32 = 0.1;

/// An animated leg in world space, for engines with their own skeleton type. See [`FootPlanter`](super::FootPlanter).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Foot {
    /// The hip joint.
    pub hip: Vec3,
    /// The ankle: animated going in, and where it should be coming out.
    pub ankle: Vec3,
    /// The points of the sole under the heel and under the ball of the foot.
    pub sole: [Vec3; 2],
    /// The length of the straight leg, in metres.
    pub length: f32,
    /// Coming out: the foot's new rotation is `turn * animated`.
    pub turn: Quat,
    /// The ankle as it came in.
    pub(super) animated: Vec3,
}

impl Foot {
    /// A leg as the animation has it on level ground at the height of the root.
    pub const fn new(hip: Vec3, ankle: Vec3, sole: [Vec3; 2], length: f32) -> Self {
        Self { hip, ankle, sole, length, turn: Quat::IDENTITY, animated: ankle }
    }

    pub(super) fn is_sound(&self) -> bool {
        [self.hip, self.ankle, self.sole[0], self.sole[1]].into_iter().all(math::sane)
            && (1e-6..1e6).contains(&self.length)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Hold {
    /// Returning to the animation; `done` runs from 0 to 1. A foot that was torn loose is `stepping`: it lifts on the
    /// way, and may not hold again before it arrives.
    Free {
        done: f32,
        stepping: bool,
    },
    /// Held in place, and still coming down to the ground.
    Landing,
    Planted,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct FootState {
    hold: Hold,
    pub support: Support,
    /// Last tick's sole as animated and as placed.
    animated: Sole,
    placed: Sole,
    /// The horizontal and yaw offsets from the animation, and the normal that the sole is tilted to.
    shift: Vec3,
    yaw: f32,
    normal: Vec3,
    /// How much higher the ground ahead is. The foot rises early for a step up, and the pelvis sinks for one down.
    rise: f32,
    /// The part of a sudden change in height that the foot has still to follow, and how fast that changes.
    lag: f32,
    lag_speed: f32,
    /// The animated height of the sole: last tick's, and the least since it was held.
    heights: [f32; 2],
    /// How far above the ground a held foot still is.
    hover: f32,
}

/// What every foot shares in one tick.
pub(super) struct Tick<'a, 'b> {
    pub probe: &'a mut Probe<'b>,
    pub settings: &'a FeetSettings,
    pub root_speed: f32,
    pub dt: f32,
}

impl FootState {
    pub fn new(foot: &Foot, probe: &mut Probe<'_>) -> Self {
        let support = Support::find(probe, foot.sole, 0.02 * foot.length);
        Self {
            hold: Hold::Free { done: 1.0, stepping: false },
            support,
            animated: foot.sole,
            placed: foot.sole,
            shift: Vec3::ZERO,
            yaw: 0.0,
            normal: support.surface.normal,
            rise: 0.0,
            lag: 0.0,
            lag_speed: 0.0,
            heights: [probe.height(foot.sole[0]).min(probe.height(foot.sole[1])).max(0.0); 2],
            hover: 0.0,
        }
    }

    pub fn is_planted(&self) -> bool {
        self.hold == Hold::Planted
    }

    /// How far the foot is about to come down to lower ground; zero or less.
    pub fn descent(&self) -> f32 {
        (self.rise.min(0.0) - self.lag).min(0.0)
    }

    /// How high the animation has lifted it.
    pub fn lifted(&self) -> f32 {
        self.heights[0]
    }

    /// Its horizontal offset from the animation.
    pub fn shift(&self) -> Vec3 {
        self.shift
    }

    pub fn is_held(&self) -> bool {
        !matches!(self.hold, Hold::Free { .. })
    }

    /// Keeps a foot that cannot reach the ground yet from counting as planted.
    pub fn fall_short(&mut self) {
        if self.is_planted() {
            self.hold = Hold::Landing;
        }
    }

    pub fn tear_loose(&mut self) {
        if self.is_held() {
            self.hold = Hold::Free { done: 0.0, stepping: true };
        }
    }

    pub fn carry(&mut self, by: &Affine3A) {
        self.animated = self.animated.map(|point| by.transform_point3(point));
        self.placed = self.placed.map(|point| by.transform_point3(point));
        let surface = &mut self.support.surface;
        surface.point = by.transform_point3(surface.point);
        for normal in [&mut surface.normal, &mut self.normal] {
            *normal = by.transform_vector3(*normal).normalize_or(*normal);
        }
        self.shift = by.transform_vector3(self.shift);
    }

    /// Moves `foot` to where it should be. `contact` overrides the guess at whether the animation has it down.
    pub fn update(&mut self, foot: &mut Foot, contact: Option<bool>, tick: &mut Tick<'_, '_>) {
        let (up, dt, length) = (tick.probe.up, tick.dt, foot.length);
        let heights = foot.sole.map(|point| tick.probe.height(point));
        let lowest = usize::from(heights[1] < heights[0]);
        let travel = tick.probe.level(foot.sole[lowest] - self.animated[lowest]);
        let velocity = if dt > 0.0 { travel / dt } else { Vec3::ZERO };
        let height = heights[lowest].max(0.0);
        let clearance =
            |state: &Self| if state.is_held() { state.hover.min(height) } else { height + state.rise.max(0.0) };
        let before = *self;

        let low = tick.settings.contact_height * length;
        let slow = 0.4 * length + 0.4 * tick.root_speed;
        // Holding on is easier than taking hold, so that a foot does not chatter.
        let looks_down = if self.is_held() {
            height < self.heights[1] + LIFT_OFF * length && velocity.length() < 1.5 * slow
        } else {
            height < low && height <= self.heights[0] + 0.05 * length * dt && velocity.length() < slow
        };
        if dt > 0.0 {
            self.change_hold(contact.unwrap_or(looks_down) && self.support.found, length, tick);
        }
        (self.heights, self.hover) = if before.is_held() {
            ([height, self.heights[1].min(height)], (self.hover - PRESS * length * dt).clamp(0.0, height))
        } else {
            ([height; 2], height)
        };
        if before.is_held() && self.is_held() && heights[1 - lowest] < low {
            // Only a flat foot keeps its heading: one that is up on its ball may pivot there.
            self.yaw -= math::angle_about(up, self.animated[1] - self.animated[0], foot.sole[1] - foot.sole[0]);
        }

        let (mut turn, mut sole) = self.place(foot, up);
        if before.is_held() && self.is_held() {
            self.pin(&mut sole, tick.probe);
        }
        if self.is_planted() {
            // The ground may have moved or gone.
            let (share, _) = self.support.nearest(sole, up);
            let point = along(sole, share);
            let ground = tick.probe.under(point);
            let height = self.support.surface.clearance(point, up) - self.support.nearest(sole, up).1;
            if ground.is_none_or(|g| (self.support.surface.clearance(g.point, up) - height).abs() > 0.02 * length) {
                self.hold = Hold::Landing;
            }
        }
        if !self.is_planted() {
            self.support = Support::find(tick.probe, sole, 0.02 * length);
            let tilt = math::clamp_angle(math::arc(self.normal, self.support.surface.normal), TILT_SPEED * dt);
            self.normal = (tilt * self.normal).normalize();
            (turn, sole) = self.place(foot, up);
            if before.is_held() && self.is_held() {
                self.pin(&mut sole, tick.probe);
            }
            self.rise = if self.is_held() { 0.0 } else { self.rise_ahead(sole, velocity, length, tick.probe) };
        }

        let lift = clearance(self) - self.support.nearest(sole, up).1;
        let pressed = if before.is_held() && self.is_held() { clearance(self) } else { clearance(&before) };
        self.lag += pressed - before.support.nearest(sole, up).1 - lift;
        self.lag = self.lag.clamp(-tick.probe.range, tick.probe.range);
        self.catch_up(length, dt);
        let settled = self.lag == 0.0 && self.hover < 1e-3 * length;
        if self.hold == Hold::Landing && settled && self.normal.distance(self.support.surface.normal) < 1e-3 {
            self.hold = Hold::Planted;
        }
        let arc = match self.hold {
            Hold::Free { done, stepping: true } => 0.05 * length * math::sin(PI * done),
            _ => 0.0,
        };

        if !self.is_held() && self.lag < 0.0 {
            // A foot that cannot rise in time takes the shorter way out of the step: back from its riser, or up.
            let depth = -(self.support.nearest(sole, up).1 + lift + self.lag + arc);
            match self.support.way_off(sole).map(|way| tick.probe.level(way)).filter(|_| depth > 0.0) {
                Some(back) if back.length() < 2.0 * depth => {
                    self.shift += back;
                    sole = sole.map(|point| point + back);
                }
                Some(_) => self.lag += depth,
                None => {}
            }
        }
        let lift = up * (lift + self.lag + arc);
        self.animated = foot.sole;
        self.placed = sole.map(|point| point + lift);
        foot.animated = foot.ankle;
        foot.ankle = self.placed[0] + turn * (foot.ankle - foot.sole[0]);
        foot.turn = turn;
    }

    /// Takes the lag to zero as soon as its speed and acceleration allow.
    fn catch_up(&mut self, length: f32, dt: f32) {
        let [most, acceleration] = CLIMB.map(|limit| limit * length);
        let change = acceleration * dt;
        let braking = (0.25 * change * change + 2.0 * acceleration * self.lag.abs()).sqrt() - 0.5 * change;
        self.lag_speed = math::toward(self.lag_speed, -braking.min(most).copysign(self.lag), change);
        let next = self.lag + self.lag_speed * dt;
        (self.lag, self.lag_speed) = if next * self.lag > 0.0 { (next, self.lag_speed) } else { (0.0, 0.0) };
    }

    fn change_hold(&mut self, down: bool, length: f32, tick: &Tick<'_, '_>) {
        let settings = tick.settings;
        if self.shift.length() > settings.max_drift * length || self.yaw.abs() > settings.max_twist {
            self.tear_loose();
        }
        if self.is_held() && !down {
            self.hold = Hold::Free { done: 0.0, stepping: false };
        }
        if let Hold::Free { done, stepping } = self.hold {
            let next = (done + tick.dt / settings.release_time).min(1.0);
            let left = |done: f32| 1.0 - math::smoothstep(0.0, 1.0, done);
            let keep = left(next) / left(done).max(1e-6);
            self.shift *= keep;
            self.yaw *= keep;
            let stepping = stepping && next < 1.0;
            self.hold = if down && !stepping { Hold::Landing } else { Hold::Free { done: next, stepping } };
        }
    }

    /// The foot's turn, and its sole with that turn and the horizontal offset.
    fn place(&self, foot: &Foot, up: Vec3) -> (Quat, Sole) {
        let turn = math::arc(up, self.normal) * Quat::from_axis_angle(up, self.yaw);
        let middle = along(foot.sole, 0.5);
        (turn, foot.sole.map(|point| middle + self.shift + turn * (point - middle)))
    }

    /// Shifts the sole so that the point on which it stands is where it was last tick.
    fn pin(&mut self, sole: &mut Sole, probe: &Probe<'_>) {
        let (share, _) = self.support.nearest(*sole, probe.up);
        let slide = probe.level(along(self.placed, share) - along(*sole, share));
        self.shift += slide;
        *sole = sole.map(|point| point + slide);
    }

    /// How much higher than the present support the ground is where the foot is about to be.
    fn rise_ahead(&self, sole: Sole, velocity: Vec3, length: f32, probe: &mut Probe<'_>) -> f32 {
        let ahead = (velocity * LOOK_AHEAD).clamp_length_max(0.25 * length);
        if ahead.length() < 0.01 * length {
            return 0.0;
        }
        let front = sole[usize::from((sole[1] - sole[0]).dot(ahead) > 0.0)];
        let up = probe.up;
        probe.under(front + ahead).map_or(0.0, |ground| self.support.surface.clearance(ground.point, up))
    }
}
