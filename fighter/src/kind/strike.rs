//! One strike of an attack: how bending the body moves it, and how to bend it onto a target.
//!
//! The pose at the moment of the strike is bent by several amounts when the kind is built. Aiming then only reads that table.

use super::body::Body;
use super::gear::Hands;
use super::hold::{Holding, hold};
use crate::clips::Take;
use crate::math::{level, smoothstep};
use crate::{AimLimits, Limb, Window};
use sinew_ik::Target;
use sinew_rig::glam::{FloatExt, Quat, Vec2, Vec3, Vec3A, Vec3Swizzles};
use sinew_rig::{Capsule, Pose, Side, Transform, math};
use std::array::from_fn;

/// The table has this many amounts of bend, from -1 to 1.
const BENDS: usize = 17;
/// The heights that it spans are cut into this many bands, each of which is measured in so many steps.
const BANDS: usize = 128;
const BAND_STEPS: usize = 8;
/// The path through a window is kept at this many times.
const PATH_POINTS: usize = 9;
/// The strike's moment is the first at which it has made this fraction of its way forward.
const ARRIVAL: f32 = 0.97;
/// A blade aims to have this fraction of its length beyond the point that it is aimed at.
const BITE: f32 = 0.2;
/// The tip is aimed in its place if that comes this many metres nearer to the height of the mark.
const TIP_GAIN: f32 = 1e-3;
/// A full bend counts as a miss by this fraction of the distance struck, which settles ties.
const BEND_COST: f32 = 0.01;
/// Above this amount of bend the hips begin to sink.
const CROUCH_FROM: f32 = 0.25;
/// A kick is lowered by a fraction of the leg's lift from straight down: so much for each radian of the limit.
const LOW_KICK: f32 = 1.25;
/// Aiming ends this many seconds before the moment.
const AIM_LEAD: f32 = 0.04;
/// The fastest that a man lunges, in m/s.
const LUNGE_SPEED: f32 = 2.5;

/// How far a pose is bent. Each amount is from -1, up, to 1, down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bend {
    /// The way that the strike goes, in model space. The body pitches about the level axis across it.
    pub forward: Vec3,
    pub upper_body: f32,
    /// Left and right.
    pub legs: [f32; 2],
}

impl Bend {
    pub fn new(limb: Limb, forward: Vec3, amount: f32) -> Self {
        let of = |own: bool| if own { amount } else { 0.0 };
        Self {
            forward,
            upper_body: of(!limb.is_foot()),
            legs: [of(limb == Limb::LeftFoot), of(limb == Limb::RightFoot)],
        }
    }

    pub fn lerp(self, other: Self, fraction: f32) -> Self {
        Self {
            forward: self.forward.lerp(other.forward, fraction),
            upper_body: self.upper_body.lerp(other.upper_body, fraction),
            legs: [0, 1].map(|side| self.legs[side].lerp(other.legs[side], fraction)),
        }
    }

    pub fn apply(&self, body: &Body, limits: &AimLimits, pose: &mut Pose) {
        let pitch = |angle: f32| Quat::from_axis_angle(Vec3::Y.cross(self.forward).normalize_or(Vec3::X), angle);
        for side in Side::BOTH.into_iter().filter(|&side| self.legs[side as usize] != 0.0) {
            let ([hip, _, ankle], amount) = (body.humanoid.leg(side), self.legs[side as usize]);
            let leg: Vec3 = body.position(pose, ankle) - body.position(pose, hip);
            let lift: f32 = math::atan2(leg.dot(self.forward).max(0.0), -leg.y);
            let lowering: f32 = (limits.limb * LOW_KICK).min(1.0) * lift;
            body.rotate(pose, hip, pitch(amount * if amount > 0.0 { lowering } else { limits.limb }));
        }
        let amount: f32 = self.upper_body;
        if amount == 0.0 {
            return;
        }
        if amount > CROUCH_FROM {
            let ankles: [Transform; 2] = Side::BOTH.map(|side| body.placement(pose, body.humanoid.leg(side)[2]));
            let hips: f32 = body.position(pose, body.humanoid.leg(Side::Left)[0]).y;
            // A clip that is already low has less far to go.
            let sink: f32 = limits.crouch * body.leg.min(hips) * smoothstep(CROUCH_FROM, 1.0, amount);
            body.transform(pose, Transform::from_translation(Vec3::NEG_Y * sink));
            for (leg, ankle) in body.legs.iter().zip(ankles) {
                let _ = leg.solve(pose, Target::at(ankle.translation).rotation(ankle.rotation));
            }
        }
        body.rotate(pose, body.waist, pitch(limits.trunk * if amount > 0.0 { amount } else { 0.5 * amount }));
        for side in Side::BOTH {
            body.rotate(pose, body.humanoid.arm(side)[0], pitch(limits.limb * amount));
        }
    }
}

#[derive(Clone, Debug)]
pub struct Strike {
    pub window: Window,
    /// When it is furthest ahead, in seconds of the clip.
    pub moment: f32,
    /// The root at that moment, from where the clip starts.
    pub root: Transform,
    /// The level direction from that root to the strike, in model space.
    pub forward: Vec3,
    /// How far aiming may carry it forward, in metres.
    pub lunge: f32,
    /// The ends of the striker's span at that moment, in model space, for each amount of bend.
    spans: [[Vec3; 2]; BENDS],
    /// Their heights: of all the bases, and of all the tips.
    heights: [[f32; BENDS]; 2],
    /// No point of them is further from the root than this, in metres.
    radius: f32,
    /// From the lowest of those heights up. The first and the last band hold for all beyond them.
    bands: [Band; BANDS],
    lowest: f32,
    bands_a_metre: f32,
    /// The striker over the window with no bend, from where the clip starts.
    path: [Transform; PATH_POINTS],
}

/// What is known of the solutions for a narrow range of heights, which spares most of the search.
#[derive(Clone, Copy, Debug)]
struct Band {
    least_bend: f32,
    most_reach: f32,
    /// A bit for each stretch of the table that can be the best: for a blade that bites, and for its tip.
    stretches: [u16; 2],
}

/// How to strike at one point.
#[derive(Clone, Copy, Debug)]
pub struct Solution {
    pub bend: f32,
    /// Where the aimed point of the striker then is, in model space at the strike's moment.
    pub point: Vec3,
}

impl Strike {
    /// `since` is when the strike before it ended, in seconds of the clip.
    pub fn new(body: &Body, hands: &Hands, limits: &AimLimits, take: &Take, window: Window, since: f32) -> Self {
        let striker = hands.striker(window.limb);
        let (mut pose, mut frames) = (Pose::new(body.skeleton()), body.frames());
        let mut posed = |time: f32, bend: Bend| -> [Transform; 2] {
            let root: Transform = take.sample(time, &mut pose);
            bend.apply(body, limits, &mut pose);
            hold(body, hands, Holding::FIRM, &mut pose, &mut frames);
            [root, striker.mount.model(body, &pose)]
        };
        let aimed: Vec3 = striker.span[0].lerp(striker.span[1], 1.0 - BITE);
        let time_at = |fraction: f32| window.from.lerp(window.to, fraction);
        // The first and the last fifth of the window are left as margins.
        let times: [f32; 25] = from_fn(|index| time_at(0.2 + 0.65 * index as f32 / 24.0));
        let ahead: [f32; 25] = times
            .map(|time| posed(time, Bend::default()))
            .map(|[root, held]| (root.rotation * held.transform_point(aimed)).z);
        let (least, most) = (ahead.into_iter().fold(f32::MAX, f32::min), ahead.into_iter().fold(f32::MIN, f32::max));
        let moment: f32 = times[ahead.iter().position(|&own| own >= least.lerp(most, ARRIVAL)).unwrap_or(0)];

        let [root, held] = posed(moment, Bend::default());
        let forward: Vec3 = level(held.transform_point(aimed)).normalize_or(Vec3::Z);
        let spans: [[Vec3; 2]; BENDS] = from_fn(|index| {
            let [_, held] = posed(moment, Bend::new(window.limb, forward, amount(index as f32)));
            striker.span.map(|end| held.transform_point(end))
        });
        let path = from_fn(|index| {
            let [root, held] = posed(time_at(index as f32 / (PATH_POINTS - 1) as f32), Bend::default());
            root * held
        });
        let lunge: f32 = limits.lunge.min(LUNGE_SPEED * (moment - AIM_LEAD - since).max(0.0)) * body.size;
        let heights: [[f32; BENDS]; 2] = [0, 1].map(|end| spans.map(|span| span[end].y));
        let radius: f32 = spans.as_flattened().iter().map(|end| end.length()).fold(0.0, f32::max);
        let (lowest, highest) =
            heights.as_flattened().iter().fold((f32::MAX, f32::MIN), |(low, high), &own| (low.min(own), high.max(own)));
        let bands_a_metre: f32 = BANDS as f32 / (highest - lowest).max(0.01);
        let bands: [Band; BANDS] = [Band { least_bend: 0.0, most_reach: 0.0, stretches: [u16::MAX; 2] }; BANDS];
        let unmeasured =
            Self { window, moment, root, forward, lunge, spans, heights, radius, bands, lowest, bands_a_metre, path };
        Self { bands: from_fn(|index| unmeasured.measure_band(index)), ..unmeasured }
    }

    /// When aiming is to be complete, in seconds of the clip.
    pub fn aimed_by(&self) -> f32 {
        (self.moment - AIM_LEAD).max(0.5 * self.moment)
    }

    /// The fraction of the way along the striker's span that is aimed at `height` metres when there is room. At the very
    /// limits of the bend, only the point gets there.
    #[inline]
    pub fn best_along(&self, height: f32) -> (f32, Solution) {
        let miss = |solution: Solution| (solution.point.y - height).abs();
        let stretches: [u16; 2] = self.band(height).stretches;
        let biting: Solution = self.best_of(stretches[0], 1.0 - BITE, height);
        let with_tip = (miss(biting) > TIP_GAIN).then(|| self.best_of(stretches[1], 1.0, height));
        with_tip.filter(|&tip| miss(tip) + TIP_GAIN < miss(biting)).map_or((1.0 - BITE, biting), |tip| (1.0, tip))
    }

    /// The least bend that brings the point `along` the span to `height` metres, or else the one that comes nearest.
    pub fn solve(&self, along: f32, height: f32) -> Solution {
        self.best_of(self.stretches(along, height, 0.0), along, height)
    }

    /// A bit for each stretch of the table that misses about the least, give or take `slack` metres. No other can be the best.
    fn stretches(&self, along: f32, height: f32, slack: f32) -> u16 {
        let above: [f32; BENDS] = from_fn(|index| self.heights[0][index].lerp(self.heights[1][index], along) - height);
        let misses: [f32; BENDS - 1] = from_fn(|index| {
            let (from, to) = (above[index], above[index + 1]);
            greatest(greatest(-greatest(from, to), -greatest(-from, -to)), 0.0)
        });
        let least: f32 = -misses.into_iter().fold(f32::MIN, |most, miss| greatest(most, -miss));
        let limit: f32 = least + BEND_COST * self.radius + slack;
        (0..BENDS - 1).fold(0, |bits, index| bits | u16::from(misses[index] <= limit) << index)
    }

    #[inline]
    fn best_of(&self, mut stretches: u16, along: f32, height: f32) -> Solution {
        let point = |index: usize| Vec3A::from(self.spans[index][0]).lerp(self.spans[index][1].into(), along);
        let (mut least, mut best) = (f32::INFINITY, (0.0, point(BENDS / 2)));
        while stretches != 0 {
            let index: usize = stretches.trailing_zeros() as usize;
            stretches &= stretches - 1;
            let (from, to) = (point(index), point(index + 1));
            let fraction: f32 =
                if from.y == to.y { 0.0 } else { ((height - from.y) / (to.y - from.y)).clamp(0.0, 1.0) };
            let (bend, point) = (amount(index as f32 + fraction), from.lerp(to, fraction));
            let cost: f32 = (point.y - height).abs() + BEND_COST * bend.abs() * point.length();
            (least, best) = if cost < least { (cost, (bend, point)) } else { (least, best) };
        }
        Solution { bend: best.0, point: best.1.into() }
    }

    /// The ends of the span at the nearest amount of bend that the table has.
    fn span(&self, bend: f32) -> [Vec3; 2] {
        self.spans[((bend + 1.0) * 0.5 * (BENDS - 1) as f32 + 0.5) as u32 as usize]
    }

    /// How far the point `along` the span moves away from the root, along the ground, as `along` goes from 0 to 1.
    pub fn span_length(&self, bend: f32) -> f32 {
        let [base, tip] = self.span(bend);
        level(tip).length() - level(base).length()
    }

    /// The greatest distance from where the clip starts to a point at which this solution lands, in metres.
    #[inline]
    pub fn reach(&self, solution: Solution) -> f32 {
        level(self.root.transform_point(solution.point)).length() + self.lunge
    }

    /// The striker at `time` seconds of the clip, with no bend, from where the clip starts.
    pub fn path_at(&self, time: f32) -> Transform {
        let fraction: f32 = ((time - self.window.from) / (self.window.to - self.window.from)).clamp(0.0, 1.0);
        let place: f32 = fraction * (PATH_POINTS - 1) as f32;
        let index: usize = (place as usize).min(PATH_POINTS - 2);
        self.path[index].lerp(self.path[index + 1], place - index as f32)
    }

    /// The least bend and the greatest reach of [`best_along`](Self::best_along) at about this height, in metres.
    #[inline]
    pub fn bounds(&self, height: f32) -> (f32, f32) {
        let band: &Band = self.band(height);
        (band.least_bend, band.most_reach)
    }

    #[inline]
    fn band(&self, height: f32) -> &Band {
        &self.bands[(((height - self.lowest) * self.bands_a_metre) as u32 as usize).min(BANDS - 1)]
    }

    fn measure_band(&self, index: usize) -> Band {
        let height = |step: usize| self.lowest + (index as f32 + step as f32 / BAND_STEPS as f32) / self.bands_a_metre;
        let solutions = (0..=BAND_STEPS).map(|step| self.best_along(height(step)).1);
        let (least_bend, most_reach) = solutions
            .fold((1.0_f32, 0.0_f32), |(bend, reach), own| (bend.min(own.bend.abs()), reach.max(self.reach(own))));
        let slack: f32 = self.bands_a_metre.recip();
        let stretches = [1.0 - BITE, 1.0].map(|along| self.stretches(along, height(BAND_STEPS / 2), slack));
        Band { least_bend, most_reach, stretches }
    }

    /// Whether a `ball` is in the way of the last `size` metres of the striker, as that lands on `point`. Both are relative
    /// to the attacker's root.
    #[inline]
    pub fn is_covered(&self, size: f32, solution: Solution, point: Vec3, ball: Capsule) -> bool {
        let [own, wanted] = [solution.point, point].map(|point| point.zx().normalize_or(Vec2::X));
        let back: Vec3 = self.span(solution.bend)[0] - solution.point;
        let turned: Vec2 = Vec2::new(own.dot(wanted), own.perp_dot(wanted)).rotate(back.zx());
        let back: Vec3 = Vec3::new(turned.y, back.y, turned.x).normalize_or(-level(point).normalize_or_zero());
        (point + back * (ball.a - point).dot(back).clamp(0.0, size)).distance_squared(ball.a)
            < ball.radius * ball.radius
    }
}

/// One instruction, where `f32::max` takes four to look after NaN.
fn greatest(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

fn amount(index: f32) -> f32 {
    2.0 * index / (BENDS - 1) as f32 - 1.0
}
