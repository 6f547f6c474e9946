//! A procedural gait on plain values.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Vec3};
use smallvec::SmallVec;

use crate::error::{self, Error};
use crate::ground::{Probe, Ray, Surface};
use crate::{Status, math};

/// The share of a cycle that a foot spends in the air.
const SWING: f32 = 0.4;
/// The fewest cycles per second, so that a slow creature takes short steps and not slow ones.
const MIN_CADENCE: f32 = 1.2;

/// Places the steps of any number of legs from a velocity, with no clip. [`Walker`](crate::Walker) puts it on a pose.
///
/// Neighbouring legs alternate, which gives a walk on two legs, a trot on four and a tripod on six.
#[derive(Clone, Debug, PartialEq)]
pub struct Gait {
    legs: Vec<Leg>,
    height: f32,
    /// The model-space direction in which the body leans while the first legs are in the air.
    lean: Vec3,
    stride: f32,
    hop: f32,
    sway: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Leg {
    home: Vec3,
    phase: f32,
}

/// What a [`Gait`] remembers between ticks. Start from the default, also after a teleport.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GaitState {
    steps: SmallVec<[Step; 4]>,
    phase: f32,
    /// 0 standing, 1 walking.
    activity: f32,
    /// The smoothed mean of the footholds.
    floor: Vec3,
    body: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Step {
    ground: Surface,
    lift: Vec3,
    /// The leg's home last tick, from the root, in world axes.
    home: Vec3,
    swinging: bool,
}

impl GaitState {
    /// Where `leg`'s sole is, in world space, with the normal to stand it on. `None` before the first update.
    pub fn foot(&self, leg: usize) -> Option<Surface> {
        self.steps.get(leg).map(|step| Surface::new(step.ground.point + step.lift, step.ground.normal))
    }

    /// Whether `leg` is on the ground.
    pub fn is_planted(&self, leg: usize) -> bool {
        self.steps.get(leg).is_some_and(|step| !step.swinging)
    }

    /// The world-space offset of the body from hop, sway and the height of the footholds, in metres.
    pub fn body_offset(&self) -> Vec3 {
        self.body
    }
}

impl Gait {
    /// A gait for feet that stand at `homes` (model space, +Y up) under a body `height` metres above them.
    ///
    /// The stride starts at 1.2 times the height, the hop at 0.03 and the sway at 0.04 times.
    pub fn new(homes: &[Vec3], height: f32) -> Result<Self, Error> {
        error::within("number of legs", homes.len() as f32, 1.0..=1024.0)?;
        error::within("height", height, 1e-4..=1e4)?;
        for &home in homes {
            error::point("home", home)?;
        }
        let count = homes.len();
        let centre = homes.iter().sum::<Vec3>() / count as f32;
        let bearing = |leg: usize| math::atan2(homes[leg].x - centre.x, homes[leg].z - centre.z);
        let mut around: Vec<usize> = (0..count).collect();
        around.sort_by(|&a, &b| bearing(a).total_cmp(&bearing(b)));
        let mut legs: Vec<Leg> = homes.iter().map(|&home| Leg { home, phase: 0.0 }).collect();
        for (rank, &leg) in around.iter().enumerate() {
            legs[leg].phase = (rank * (count / 2) % count) as f32 / count as f32;
        }
        let lean = Vec3::X * (centre.x - homes[around[0]].x).signum();
        Ok(Self { legs, height, lean, stride: 1.2 * height, hop: 0.03 * height, sway: 0.04 * height })
    }

    /// The metres that the body travels between two steps of the same foot, at a brisk pace.
    pub fn with_stride(mut self, metres: f32) -> Result<Self, Error> {
        self.stride = error::within("stride", metres, 1e-4..=1e4)?;
        Ok(self)
    }

    /// The metres by which the body bounces at each step.
    pub fn with_hop(mut self, metres: f32) -> Result<Self, Error> {
        self.hop = error::within("hop", metres, 0.0..=1e4)?;
        Ok(self)
    }

    /// The metres by which the body sways to each side.
    pub fn with_sway(mut self, metres: f32) -> Result<Self, Error> {
        self.sway = error::within("sway", metres, 0.0..=1e4)?;
        Ok(self)
    }

    /// Advances by `dt` seconds. `root` takes model space to world space, and `velocity` is the root's, in world
    /// metres per second. `ground` casts a ray there.
    pub fn update(
        &self,
        state: &mut GaitState,
        root: impl Into<Affine3A>,
        velocity: Vec3,
        dt: f32,
        mut ground: impl FnMut(Ray) -> Option<Surface>,
    ) -> Status {
        let root = root.into();
        let (origin, up) = (Vec3::from(root.translation), root.transform_vector3(Vec3::Y));
        let scale = up.length();
        if !(root.is_finite() && math::sane(origin) && math::sane(velocity) && (1e-6..1e6).contains(&scale)) {
            return Status::BadNumber;
        }
        let (up, status, dt) = (up / scale, Status::of_step(dt), math::step(dt));
        let (height, stride) = (self.height * scale, self.stride * scale);
        let mut probe = Probe { root: origin, up, range: height, max_slope: 0.8, cast: &mut ground };
        let velocity = probe.level(velocity);

        let home = |leg: &Leg| root.transform_vector3(leg.home);
        let strayed = |(leg, step): (&Leg, &Step)| step.ground.point.distance(origin + home(leg));
        let fresh = state.steps.len() != self.legs.len()
            || self.legs.iter().zip(&state.steps).any(|pair| strayed(pair) > 2.0 * (stride + height));
        if fresh {
            state.steps.clear();
            state.steps.extend(self.legs.iter().map(|leg| {
                let ground = probe.under_or_level(origin + home(leg));
                Step { ground, lift: Vec3::ZERO, home: home(leg), swinging: false }
            }));
        }

        // Each home moves with the root and round it, so that turning on the spot takes steps too.
        let pace = |leg: &Leg, step: &Step| if dt > 0.0 { velocity + (home(leg) - step.home) / dt } else { velocity };
        let speed = self.legs.iter().zip(&state.steps).map(|(l, s)| pace(l, s).length()).fold(0.0, f32::max);
        let cadence = (speed / stride).clamp(MIN_CADENCE, 100.0);
        let (from, advance) = (state.phase, cadence * dt);
        let mut floor = Vec3::ZERO;
        for (leg, step) in self.legs.iter().zip(&mut state.steps) {
            let before = (from + leg.phase).fract();
            let wrapped = before + advance >= 1.0;
            let (start, end) = (if wrapped { 0.0 } else { before / SWING }, (before + advance).fract() / SWING);
            // Aim for where home will be in the middle of the coming stance.
            let lead = ((1.0 - end) * SWING + 0.5 * (1.0 - SWING)) / cadence;
            let aim = origin + home(leg) + probe.level(pace(leg, step) * lead).clamp_length_max(stride);
            step.swinging |= wrapped && probe.level(aim - step.ground.point).length() > 0.02 * height;
            if step.swinging && dt > 0.0 {
                step.swing(probe.under_or_level(aim), start, end, up, 0.15 * height);
            }
            step.home = home(leg);
            floor += step.ground.point / self.legs.len() as f32;
        }
        state.phase = (from + advance).fract();

        let walking = (speed / (0.5 * stride * MIN_CADENCE)).min(1.0);
        state.activity += (walking - state.activity) * math::ease(8.0, dt);
        state.floor = if fresh { floor } else { state.floor.lerp(floor, math::ease(20.0, dt)) };
        // Both peak in the middle of a swing.
        let beat = math::cos(TAU * (state.phase - 0.5 * SWING));
        let bounce = up * self.hop * scale * beat * beat + root.transform_vector3(self.lean) * self.sway * beat;
        state.body = up * probe.height(state.floor).clamp(-height, height) + bounce * state.activity;
        status
    }
}

impl Step {
    /// Carries the foot toward `landing` over the part of the swing from `start` to `end`, where 1 is touch-down.
    fn swing(&mut self, landing: Surface, start: f32, end: f32, up: Vec3, arc: f32) {
        let share = |by: f32| {
            let left = |at: f32| 1.0 - math::smoothstep(0.0, by, at);
            1.0 - left(end) / left(start).max(1e-6)
        };
        let way = landing.point - self.ground.point;
        let climb = way.dot(up);
        // A foot that climbs gains its height early, to clear the nose of the step.
        let vertical = share(if climb > 0.0 { 0.6 } else { 1.0 });
        self.ground.point += (way - up * climb) * share(1.0) + up * climb * vertical;
        self.ground.normal = self.ground.normal.lerp(landing.normal, share(1.0)).normalize_or(up);
        self.swinging = end < 1.0;
        self.lift = if self.swinging { up * arc * math::sin(PI * end) } else { Vec3::ZERO };
    }
}
