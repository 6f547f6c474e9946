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
use sinew_ragdoll::{BodyPart, HurtShape, RagdollDef};
use sinew_rig::glam::{FloatExt, Quat, Vec2, Vec3, Vec3Swizzles};
use sinew_rig::{Capsule, ModelPose, Pose, Side, Transform, math};
use std::array::from_fn;

/// The table has this many amounts of bend, from -1 to 1.
const BENDS: usize = 17;
/// The path through a window is kept at this many times.
const PATH_POINTS: usize = 9;
/// The strike's moment is the first at which it has made this fraction of its way forward.
const ARRIVAL: f32 = 0.97;
/// A blade aims to have this fraction of its length beyond the point that it is aimed at.
const BITE: f32 = 0.2;
/// A strike is aimed this fraction of a body part's radius short of the part's axis.
const SHORT_OF_AXIS: f32 = 0.4;
/// The reluctance to strike at a part behind a shield. That for the chest is otherwise 0, and for a thigh 0.8.
const COVERED: f32 = 0.9;
/// The tip is aimed in its place if that comes this many metres nearer to the height of the mark.
const TIP_GAIN: f32 = 1e-3;
/// A full bend counts as a miss by this fraction of the distance struck, which settles ties.
const BEND_COST: f32 = 0.01;
/// The reluctance for a full bend, and for each of a man's metres that a strike is too high or low, or falls short.
const BENT: f32 = 0.6;
const OFF_LEVEL: f32 = 20.0;
const SHORT: f32 = 4.0;
/// Above this amount of bend the hips begin to sink.
const CROUCH_FROM: f32 = 0.25;
/// A kick is lowered by a fraction of the leg's lift from straight down: so much for each radian of the limit.
const LOW_KICK: f32 = 1.25;
/// A part that is further to the side than this fraction of the reach is hardly reached head on.
const ASIDE: f32 = 0.8;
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
    /// No point of them is further from the root than this, and none reaches further than that, in metres.
    radius: f32,
    furthest_reach: f32,
    /// The striker over the window with no bend, from where the clip starts.
    path: [Transform; PATH_POINTS],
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
        let (mut pose, mut model) = (Pose::new(body.skeleton()), ModelPose::new(body.skeleton()));
        let mut posed = |time: f32, bend: Bend| -> [Transform; 2] {
            let root: Transform = take.sample(time, &mut pose);
            bend.apply(body, limits, &mut pose);
            hold(body, hands, Holding::FIRM, &mut pose, &mut model);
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
        let most =
            |measure: &dyn Fn(Vec3) -> f32| spans.as_flattened().iter().map(|&end| measure(end)).fold(0.0, f32::max);
        let (radius, furthest_reach) =
            (most(&Vec3::length), most(&|end| level(root.transform_point(end)).length()) + lunge);
        Self { window, moment, root, forward, lunge, spans, heights, radius, furthest_reach, path }
    }

    /// When aiming is to be complete, in seconds of the clip.
    pub fn aimed_by(&self) -> f32 {
        (self.moment - AIM_LEAD).max(0.5 * self.moment)
    }

    /// The fraction of the way along the striker's span that is aimed at `height` metres when there is room. At the very
    /// limits of the bend, only the point gets there.
    pub fn best_along(&self, height: f32) -> (f32, Solution) {
        let miss = |solution: Solution| (solution.point.y - height).abs();
        let biting: Solution = self.solve(1.0 - BITE, height);
        let with_tip = (miss(biting) > TIP_GAIN).then(|| self.solve(1.0, height));
        with_tip.filter(|&tip| miss(tip) + TIP_GAIN < miss(biting)).map_or((1.0 - BITE, biting), |tip| (1.0, tip))
    }

    /// The least bend that brings the point `along` the span to `height` metres, or else the one that comes nearest.
    pub fn solve(&self, along: f32, height: f32) -> Solution {
        let point = |index: usize| self.spans[index][0].lerp(self.spans[index][1], along);
        let between = |index: usize| {
            let (from, to) = (point(index), point(index + 1));
            let fraction: f32 =
                if from.y == to.y { 0.0 } else { ((height - from.y) / (to.y - from.y)).clamp(0.0, 1.0) };
            Solution { bend: amount(index as f32 + fraction), point: from.lerp(to, fraction) }
        };
        let cost = |own: Solution| (own.point.y - height).abs() + BEND_COST * own.bend.abs() * own.point.length();
        // Only the few stretches of the table that miss about the least can be the best.
        let above: [f32; BENDS] = from_fn(|index| self.heights[0][index].lerp(self.heights[1][index], along) - height);
        let misses: [f32; BENDS - 1] = from_fn(|index| {
            let (from, to) = (above[index], above[index + 1]);
            greatest(greatest(-greatest(from, to), -greatest(-from, -to)), 0.0)
        });
        let limit: f32 =
            BEND_COST * self.radius - misses.into_iter().fold(f32::MIN, |most, miss| greatest(most, -miss));
        let mut best: (f32, Solution) = (f32::INFINITY, Solution { bend: 0.0, point: point(BENDS / 2) });
        for solution in (0..BENDS - 1).filter(|&index| misses[index] <= limit).map(between) {
            if cost(solution) < best.0 {
                best = (cost(solution), solution);
            }
        }
        best.1
    }

    /// The ends of the span at the nearest amount of bend that the table has.
    fn span(&self, bend: f32) -> [Vec3; 2] {
        self.spans[((bend + 1.0) * 0.5 * (BENDS - 1) as f32).round() as usize]
    }

    /// How far the point `along` the span moves away from the root, along the ground, as `along` goes from 0 to 1.
    pub fn span_length(&self, bend: f32) -> f32 {
        let [base, tip] = self.span(bend);
        level(tip).length() - level(base).length()
    }

    /// The greatest distance from where the clip starts to a point at which this solution lands, in metres.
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

    /// The part of a body that is best struck by a fighter of `size`. The capsules are relative to that fighter's root,
    /// and so is `cover`: a ball round a shield that is better struck past.
    pub fn choose(
        &self,
        size: f32,
        target: (&Body, &[HurtShape]),
        from: Vec3,
        cover: Option<Capsule>,
    ) -> Option<Choice> {
        let mut best: Option<(f32, Choice)> = None;
        for &(body, reluctance) in &target.0.marks {
            let to_beat: f32 = best.map_or(f32::INFINITY, |(cost, _)| cost);
            // Feet come last, and are for those who can reach nothing else.
            let is_needless =
                |(_, best): (f32, Choice)| best.is_level() && matches!(target.1[body].part, BodyPart::Foot(_));
            if reluctance >= to_beat || best.is_some_and(is_needless) {
                break;
            }
            let judged = self.judge(size, &target.1[body], from, cover, to_beat - reluctance);
            best = judged.map(|(cost, choice)| (cost + reluctance, choice)).or(best);
        }
        best.map(|(_, choice)| choice)
    }

    /// The reluctance to aim at `shape` for where it is, if that is less than `to_beat`.
    fn judge(
        &self,
        size: f32,
        shape: &HurtShape,
        from: Vec3,
        cover: Option<Capsule>,
        to_beat: f32,
    ) -> Option<(f32, Choice)> {
        let point: Vec3 = mark(shape, from) - from;
        let shortfall = |reach: f32| SHORT * (level(point).length() - reach).max(0.0) / size;
        if shortfall(self.furthest_reach) >= to_beat {
            return None;
        }
        let (_, solution) = self.best_along(point.y);
        let too_high: f32 = ((solution.point.y - point.y).abs() - 0.5 * shape.local.radius).max(0.0);
        let reach: f32 = self.reach(solution);
        let open: f32 = BENT * solution.bend.abs() + OFF_LEVEL * too_high / size + shortfall(reach);
        let is_covered = |cover: Capsule| open < to_beat && cover.gap(self.approach(size, solution, point)) < 0.0;
        let cost: f32 = open + if cover.is_some_and(is_covered) { COVERED } else { 0.0 };
        let choice = Choice { body: shape.body, point, spare: reach - level(point).length(), off_level: too_high };
        (cost < to_beat).then_some((cost, choice))
    }

    /// The line along which the striker lies as it lands on `point`, once the attacker has turned to that.
    fn approach(&self, size: f32, solution: Solution, point: Vec3) -> Capsule {
        let [own, wanted] = [solution.point, point].map(|point| point.zx().normalize_or(Vec2::X));
        let back: Vec3 = self.span(solution.bend)[0] - solution.point;
        let turned: Vec2 = Vec2::new(own.dot(wanted), own.perp_dot(wanted)).rotate(back.zx());
        let back: Vec3 = Vec3::new(turned.y, back.y, turned.x).normalize_or(-level(point).normalize_or_zero());
        Capsule::new(point + back * size, point, 0.0)
    }
}

/// A part of a body to strike at.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    /// Its index in the target's ragdoll.
    pub body: usize,
    /// Where it is aimed at, relative to the attacker's root.
    pub point: Vec3,
    /// How much further away it could be, in metres. Negative if it is out of reach.
    pub spare: f32,
    /// How far too high or too low the strike stays when it is bent all that it can be, in metres.
    pub off_level: f32,
}

impl Choice {
    /// Whether the strike can be bent to its height.
    pub fn is_level(&self) -> bool {
        self.off_level == 0.0
    }

    /// The greatest distance along the ground from which it can be struck, for a target whose root is at `root` relative
    /// to the attacker's and that is approached head on. A leg stands to one side of that line.
    pub fn reach(&self, root: Vec3) -> f32 {
        let (along, aside) = self.offset_from(root);
        (self.radius() * self.radius() - aside * aside).max(0.0).sqrt() - along
    }

    /// Whether it lies so far to one side of that line that it is better walked up to, as a giant's foot does.
    pub fn is_aside(&self, root: Vec3) -> bool {
        self.offset_from(root).1 > ASIDE * self.radius()
    }

    /// The greatest distance along the ground from the part itself, in metres.
    pub fn radius(&self) -> f32 {
        level(self.point).length() + self.spare
    }

    /// How far it is beyond `root`, and to the side of the line to that, in metres.
    fn offset_from(&self, root: Vec3) -> (f32, f32) {
        let (way, offset) = (level(root).normalize_or(Vec3::Z), level(self.point - root));
        (offset.dot(way), offset.reject_from_normalized(way).length())
    }
}

/// The point of `capsule` that an attacker at `from` aims at.
pub fn mark(shape: &HurtShape, from: Vec3) -> Vec3 {
    let center: Vec3 = shape.placement * shape.local.center();
    center + level(from - center).clamp_length_max(SHORT_OF_AXIS * shape.local.radius)
}

/// The bodies that strikes are aimed at, each with the reluctance to do so, from the least.
pub fn marks(ragdoll: &RagdollDef) -> Vec<(usize, f32)> {
    let all = ragdoll.bodies().iter().enumerate();
    let mut marks: Vec<(usize, f32)> = all.filter_map(|(body, def)| Some((body, reluctance(def.part)?))).collect();
    marks.sort_by(|a, b| a.1.total_cmp(&b.1));
    marks
}

/// How unwilling a fighter is to aim at a part. `None` for one that it never aims at.
fn reluctance(part: BodyPart) -> Option<f32> {
    match part {
        BodyPart::Chest => Some(0.0),
        BodyPart::Head | BodyPart::Abdomen => Some(0.1),
        BodyPart::Pelvis => Some(0.2),
        BodyPart::Thigh(_) => Some(0.8),
        BodyPart::Shin(_) => Some(1.2),
        BodyPart::Foot(_) => Some(3.0),
        _ => None,
    }
}

/// One instruction, where `f32::max` takes four to look after NaN.
fn greatest(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

fn amount(index: f32) -> f32 {
    2.0 * index / (BENDS - 1) as f32 - 1.0
}
