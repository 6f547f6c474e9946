//! One foot: when it holds, how it lets go, and where it goes meanwhile.

use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec3};

use super::FeetSettings;
use super::support::{Sole, Support, along, shifted};
use crate::ground::Probe;
use crate::math;

/// The top speed and acceleration with which a foot follows a change of ground height, in leg lengths and seconds.
const CLIMB: [f32; 2] = [5.0, 120.0];
/// How fast a foot that the animation leaves hovering is pressed down, in leg lengths per second.
const PRESS: f32 = 0.35;
/// A held foot lets go when the animation lifts it this many leg lengths.
const LIFT_OFF: f32 = 0.007;
/// For so many seconds after it lets go, a foot that lags and is still this many leg lengths from the ground only rises.
const LEAVING_TIME: f32 = 0.03;
const SCRAPING: f32 = 0.015;
/// How fast a sole turns to a new slope, in radians per second.
const TILT_SPEED: f32 = 8.0;
/// How many seconds ahead a swinging foot looks for a step to clear.
const LOOK_AHEAD: f32 = 0.1;
/// It looks at most this many leg lengths ahead.
const FURTHEST_LOOK: f32 = 0.25;
/// The same for the part of a step that is over `HIGH_STEP` leg lengths high.
const LOOK_FAR_AHEAD: f32 = 0.2;
const FURTHEST_FAR_LOOK: f32 = 0.55;
const HIGH_STEP: f32 = 0.2;
/// A foot is slow under this many times the sum of a leg length a second and the root's speed. Holding on allows so many
/// times that, so that a foot does not chatter.
const SLOW: f32 = 0.4;
const HOLDING_ON: f32 = 1.5;
/// A foot that goes up faster than this many leg lengths a second is not landing.
const RISING: f32 = 0.05;
/// How high a foot that was torn loose is lifted, in leg lengths.
const STEP_HEIGHT: f32 = 0.05;
/// The usual length of the toes beyond the ball, as a fraction of the sole from heel to ball.
const TOES: f32 = 0.6;
/// Ground that is this many leg lengths off the plane under the foot is another step.
const EDGE: f32 = 0.02;
/// Toes that are rising onto a step may be this many leg lengths under its top.
const GRAZE: f32 = 0.003;
/// How often the search for a riser halves the toes.
const TOE_HALVINGS: u32 = 4;
/// How fast toes that are coming down over the nose of a step are drawn back, in leg lengths per second.
const TOE_WITHDRAWAL: f32 = 1.6;
/// How fast a foot that a riser held back catches up once it is over it, in leg lengths per second.
const TOE_RELEASE: f32 = 0.3;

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
    /// How far the toes reach beyond the ball, in metres. They are kept out of risers. `None` is 0.6 of the sole.
    pub toes: Option<f32>,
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
        Self { hip, ankle, sole, toes: None, length, turn: Quat::IDENTITY, animated: ankle }
    }

    pub(super) fn is_sound(&self) -> bool {
        [self.hip, self.ankle, self.sole[0], self.sole[1]].into_iter().all(math::sane)
            && (1e-6..1e6).contains(&self.length)
            && self.toes.is_none_or(|toes| (0.0..1e6).contains(&toes))
    }

    /// The level way from the ball of `sole` to the tips of the toes, which lie flat when the heel is up.
    fn toward_toes(&self, sole: Sole, probe: &Probe<'_>) -> Vec3 {
        probe.level(sole[1] - sole[0]).normalize_or_zero() * self.toes.unwrap_or(TOES * sole[0].distance(sole[1]))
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
    /// How far a riser holds a swinging foot back by its toes.
    held_back: f32,
}

/// What the animation does with a foot in this tick.
#[derive(Clone, Copy)]
struct Stride {
    /// Of the sole's lower end, above the root.
    height: f32,
    /// Whether the other end is down too.
    is_flat: bool,
    /// Level, in m/s.
    velocity: Vec3,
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
        let support = Support::find(probe, foot.sole, EDGE * foot.length);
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
            held_back: 0.0,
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
        let (before, stride) = (*self, self.stride(foot, tick));
        self.update_hold(foot, &stride, contact, tick);
        let stays = before.is_held() && self.is_held();
        let (turn, mut sole) = self.find_support(foot, &stride, stays, tick);
        let mut lift = self.follow_height(&before, sole, stride.height, foot.length, tick);
        lift += self.leave_step(&mut sole, lift, tick.probe);
        let mut sole = shifted(sole, tick.probe.up * lift);
        if self.would_scrape(sole, foot.length, tick) {
            self.pin(&mut sole, tick.probe);
        }
        self.keep_toes_out(foot, &mut sole, before.is_planted(), tick);
        (self.animated, self.placed) = (foot.sole, sole);
        foot.animated = foot.ankle;
        foot.ankle = sole[0] + turn * (foot.ankle - foot.sole[0]);
        foot.turn = turn;
    }

    fn stride(&self, foot: &Foot, tick: &Tick<'_, '_>) -> Stride {
        let heights = [tick.probe.height(foot.sole[0]), tick.probe.height(foot.sole[1])];
        let lowest = usize::from(heights[1] < heights[0]);
        let travel = tick.probe.level(foot.sole[lowest] - self.animated[lowest]);
        Stride {
            height: heights[lowest].max(0.0),
            is_flat: heights[1 - lowest] < tick.settings.contact_height * foot.length,
            velocity: if tick.dt > 0.0 { travel / tick.dt } else { Vec3::ZERO },
        }
    }

    /// Takes hold of the ground or lets go, as the animation asks.
    fn update_hold(&mut self, foot: &Foot, stride: &Stride, contact: Option<bool>, tick: &Tick<'_, '_>) {
        let (Stride { height, is_flat, velocity }, length, dt) = (*stride, foot.length, tick.dt);
        let (was_held, slow) = (self.is_held(), SLOW * (length + tick.root_speed));
        let looks_down = if was_held {
            height < self.heights[1] + LIFT_OFF * length && velocity.length() < HOLDING_ON * slow
        } else {
            let is_low = height < tick.settings.contact_height * length;
            is_low && height <= self.heights[0] + RISING * length * dt && velocity.length() < slow
        };
        if dt > 0.0 {
            self.change_hold(contact.unwrap_or(looks_down) && self.support.found, length, tick);
        }
        (self.heights, self.hover) = if was_held {
            ([height, self.heights[1].min(height)], (self.hover - PRESS * length * dt).clamp(0.0, height))
        } else {
            ([height; 2], height)
        };
        if was_held && self.is_held() && is_flat {
            // Only a flat foot keeps its heading: one that is up on its ball may pivot there.
            self.yaw -=
                math::angle_about(tick.probe.up, self.animated[1] - self.animated[0], foot.sole[1] - foot.sole[0]);
        }
    }

    /// Finds the ground under the sole and tilts to it. Gives the foot's rotation, and its sole before it is lifted.
    fn find_support(&mut self, foot: &Foot, stride: &Stride, stays: bool, tick: &mut Tick<'_, '_>) -> (Quat, Sole) {
        let (up, edge) = (tick.probe.up, EDGE * foot.length);
        let place = |state: &mut Self, probe: &Probe<'_>| {
            let (turn, mut sole) = state.place(foot, up);
            if stays {
                state.pin(&mut sole, probe);
            }
            (turn, sole)
        };
        let (mut turn, mut sole) = place(self, tick.probe);
        if self.is_planted() {
            // The ground may have moved or gone.
            let (fraction, gap) = self.support.nearest(sole, up);
            let point = along(sole, fraction);
            let height = self.support.surface.clearance(point, up) - gap;
            let ground = tick.probe.under(point);
            if ground.is_some_and(|ground| (self.support.surface.clearance(ground.point, up) - height).abs() <= edge) {
                return (turn, sole);
            }
            self.hold = Hold::Landing;
        }
        self.support = Support::find(tick.probe, sole, edge);
        if self.normal != self.support.surface.normal {
            let tilt = math::clamp_angle(math::arc(self.normal, self.support.surface.normal), TILT_SPEED * tick.dt);
            self.normal = (tilt * self.normal).normalize();
            (turn, sole) = place(self, tick.probe);
        } else if stays {
            self.pin(&mut sole, tick.probe);
        }
        self.rise = if self.is_held() { 0.0 } else { self.rise_ahead(foot, sole, stride.velocity, tick.probe) };
        (turn, sole)
    }

    /// How far to lift the sole. A sudden change in the ground's height is followed with a lag.
    fn follow_height(&mut self, before: &Self, sole: Sole, height: f32, length: f32, tick: &Tick<'_, '_>) -> f32 {
        let (up, range) = (tick.probe.up, tick.probe.range);
        let clearance =
            |state: &Self| if state.is_held() { state.hover.min(height) } else { height + state.rise.max(0.0) };
        let lift = clearance(self) - self.support.nearest(sole, up).1;
        let pressed = if before.is_held() && self.is_held() { clearance(self) } else { clearance(before) };
        self.lag = (self.lag + (pressed - before.support.nearest(sole, up).1 - lift)).clamp(-range, range);
        self.catch_up(length, tick.dt);
        let settled = self.lag == 0.0 && self.hover < 1e-3 * length;
        if self.hold == Hold::Landing && settled && self.normal.distance(self.support.surface.normal) < 1e-3 {
            self.hold = Hold::Planted;
        }
        let arc = match self.hold {
            Hold::Free { done, stepping: true } => STEP_HEIGHT * length * math::sin(PI * done),
            _ => 0.0,
        };
        lift + self.lag + arc
    }

    /// Whether it has just let go and is still on the ground. At a high rate it takes some ticks to get clear, and would
    /// slide meanwhile as fast as the animation swings it.
    fn would_scrape(&self, sole: Sole, length: f32, tick: &Tick<'_, '_>) -> bool {
        let is_leaving = |done: f32| done < 1.0 && done * tick.settings.release_time < LEAVING_TIME;
        matches!(self.hold, Hold::Free { done, .. } if is_leaving(done))
            && self.lag < 0.0
            && self.support.nearest(sole, tick.probe.up).1.abs() < SCRAPING * length
    }

    /// A foot that cannot rise in time takes the shorter way out of the step: back from its riser, or up. Gives how far up.
    fn leave_step(&mut self, sole: &mut Sole, lift: f32, probe: &Probe<'_>) -> f32 {
        let depth = -(self.support.nearest(*sole, probe.up).1 + lift);
        if self.lag >= 0.0 || depth <= 0.0 {
            return 0.0;
        }
        let back = self.support.way_off(*sole).filter(|_| !self.is_held()).map(|way| probe.level(way));
        let Some(back) = back.filter(|back| back.length() < depth) else {
            self.lag = (self.lag + depth).min(0.0);
            return depth;
        };
        self.shift += back;
        *sole = shifted(*sole, back);
        0.0
    }

    /// Holds the foot back as far as its toes would be in a riser. One that lands so stays there.
    fn keep_toes_out(&mut self, foot: &Foot, sole: &mut Sole, was_planted: bool, tick: &mut Tick<'_, '_>) {
        if was_planted && self.is_held() {
            return;
        }
        let (toes, released) =
            (foot.toward_toes(*sole, tick.probe), self.held_back - TOE_RELEASE * foot.length * tick.dt);
        self.held_back = self.toes_in_riser(sole[1], toes, foot.length, tick).max(released).max(0.0);
        if self.held_back == 0.0 {
            return;
        }
        let back = toes.normalize_or_zero() * -self.held_back;
        *sole = shifted(*sole, back);
        if self.is_held() {
            (self.shift, self.held_back) = (self.shift + back, 0.0);
        }
    }

    /// How far toes that go from `ball` along `toes` must come back from a step. Toes that are still above it, on a foot
    /// that is not going over it, start to come back, so that they slip past its nose.
    fn toes_in_riser(&self, ball: Vec3, toes: Vec3, length: f32, tick: &mut Tick<'_, '_>) -> f32 {
        let (up, edge, probe) = (tick.probe.up, EDGE * length, &mut *tick.probe);
        let mut step_under = |fraction: f32| {
            let ground = probe.under(ball + toes * fraction)?;
            let above = (ball - ground.point).dot(up);
            (self.support.surface.clearance(ground.point, up) > edge || (self.lag < 0.0 && above < -GRAZE * length))
                .then_some(above)
        };
        let Some(above) = step_under(1.0).filter(|above| *above < 0.0 || self.rise <= edge) else { return 0.0 };
        let (mut free, mut over) = (0.0, 1.0);
        for _ in 0..TOE_HALVINGS {
            let middle = 0.5 * (free + over);
            *(if step_under(middle).is_some() { &mut over } else { &mut free }) = middle;
        }
        let overlap = (1.0 - free) * toes.length();
        if above < 0.0 { overlap } else { overlap.min(self.held_back + TOE_WITHDRAWAL * length * tick.dt) }
    }

    /// Takes the lag to zero as soon as its speed and acceleration allow.
    fn catch_up(&mut self, length: f32, dt: f32) {
        if self.lag == 0.0 {
            return self.lag_speed = 0.0;
        }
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
        if self.yaw == 0.0 && self.normal == up {
            return (Quat::IDENTITY, shifted(foot.sole, self.shift));
        }
        let yaw = Quat::from_axis_angle(up, self.yaw);
        let turn = if self.normal == up { yaw } else { math::arc(up, self.normal) * yaw };
        let middle = along(foot.sole, 0.5);
        let half = turn * (foot.sole[1] - middle);
        (turn, shifted([-half, half], middle + self.shift))
    }

    /// Shifts the sole so that the point on which it stands is where it was last tick.
    fn pin(&mut self, sole: &mut Sole, probe: &Probe<'_>) {
        let share = self.support.pivot(*sole, probe.up);
        let slide = probe.level(along(self.placed, share) - along(*sole, share));
        self.shift += slide;
        *sole = shifted(*sole, slide);
    }

    /// How much higher than the present support the ground is where the foot is about to be. A high step takes longer to
    /// climb, so it is looked for further ahead.
    fn rise_ahead(&self, foot: &Foot, sole: Sole, velocity: Vec3, probe: &mut Probe<'_>) -> f32 {
        let ahead = (velocity * LOOK_AHEAD).clamp_length_max(FURTHEST_LOOK * foot.length);
        if ahead.length() < 0.01 * foot.length {
            return 0.0;
        }
        let (up, front) = (probe.up, sole[usize::from((sole[1] - sole[0]).dot(ahead) > 0.0)]);
        let mut rise =
            |point: Vec3| probe.under(point).map_or(0.0, |ground| self.support.surface.clearance(ground.point, up));
        let far = (velocity * LOOK_FAR_AHEAD).clamp_length_max(FURTHEST_FAR_LOOK * foot.length);
        let (near, high) = (rise(front + ahead), rise(front + far) - HIGH_STEP * foot.length);
        if high > 0.0 { near.max(high) } else { near }
    }
}
