//! IK that puts feet where the source's are, to scale, and brings hands together when the source's meet.

use super::{Lift, Plan, Travel};
use crate::Error;
use crate::figure::Figure;
use crate::math::{position, ramp};
use glam::{Quat, Vec3};
use sinew_ik::{Target, TwoBone};
use sinew_rig::{Humanoid, JointId, Pose, Role, Side};

/// How far the hips may sink so that a planted foot reaches, in leg lengths.
const MOST_SINK: f32 = 0.15;
/// From a foot on the ground to one that is free of it, in leg lengths.
const LIFTED: [f32; 2] = [0.15, 0.4];
/// Hands hold together up to the first distance apart and are free beyond the second, in arm lengths.
const TOGETHER: [f32; 2] = [0.45, 0.8];

#[derive(Clone, Debug)]
struct Leg {
    ik: TwoBone,
    /// The source's ankle.
    ankle: JointId,
    /// From the ankle to the ball of the foot in each figure's reference pose, both in the target's space.
    balls: [Vec3; 2],
    /// How much wider the target stands than the source does to scale.
    wider: Vec3,
}

#[derive(Clone, Debug)]
pub struct Limbs {
    /// Whether hands and lifted feet are placed too, and not only the feet near the ground.
    pub full: bool,
    legs: [Leg; 2],
    arms: [TwoBone; 2],
    /// The source's hands, and the length of its arms.
    hands: [JointId; 2],
    arm: f32,
}

/// One foot in one pose, in the target's model space.
#[derive(Clone, Copy, Debug)]
pub struct Footing {
    /// The source's ankle and ball, to scale.
    pub source: [Vec3; 2],
    /// Where the target's should be.
    pub goal: [Vec3; 2],
    turn: Quat,
}

impl Limbs {
    pub fn new(source: &Figure, target: &Figure, travel: &Travel, full: bool) -> Result<Self, Error> {
        let (Some(from), Some(onto)) = (&source.humanoid, &target.humanoid) else {
            return Err(Error::invalid("IK", "it needs a humanoid as both source and target"));
        };
        // The solvers find their hinges from the rest pose, which must be the reference pose for that.
        let skeleton = crate::root::reposed(&target.skeleton, &target.reference)?;
        let refuse = |error: sinew_ik::Error| Error::invalid("IK", error.to_string());
        let ball = |figure: &Figure, humanoid: &Humanoid, side: Side| {
            let guess = figure.facing * Vec3::new(0.0, -0.7 * figure.ankle, 0.15 * figure.leg);
            humanoid
                .get(Role::LeftToes.on(side))
                .map_or(guess, |toes| figure.at(toes) - figure.at(humanoid.leg(side)[2]))
        };
        let [left, right] = Side::BOTH.map(|side| {
            let (ankle, own) = (from.leg(side)[2], onto.leg(side)[2]);
            Ok::<_, Error>(Leg {
                ik: TwoBone::leg(&skeleton, onto, side).map_err(refuse)?,
                ankle,
                balls: [travel.vector(ball(source, from, side)), ball(target, onto, side)],
                wider: target.at(own) - travel.point(source.at(ankle)),
            })
        });
        let [left_arm, right_arm] = Side::BOTH.map(|side| TwoBone::arm(&skeleton, onto, side).map_err(refuse));
        let [shoulder, _, hand] = from.arm(Side::Left);
        let (hands, arm) = (Side::BOTH.map(|side| from.arm(side)[2]), source.at(shoulder).distance(source.at(hand)));
        Ok(Self { full, legs: [left?, right?], arms: [left_arm?, right_arm?], hands, arm })
    }

    pub fn footing(&self, plan: &Plan, from: &Pose, side: usize) -> Footing {
        let (leg, Plan { source, target, travel, .. }) = (&self.legs[side], plan);
        let (ankle, turn) =
            (travel.point(position(&source.skeleton, from, leg.ankle)), travel.turn(source.turn(from, leg.ankle)));
        // With the heel up, the foot stands on its ball, and a longer foot lifts the ankle farther.
        let heel = crate::math::asin((-(turn * target.facing * Vec3::Z).y).clamp(0.0, 1.0));
        let longer = leg.balls[1] - leg.balls[0];
        let lift = Quat::from_axis_angle(target.facing * Vec3::X, -heel) * longer - longer;
        let goal = ankle + (turn * leg.wider).with_y(0.0) + turn * lift;
        Footing { source: [ankle, ankle + turn * leg.balls[0]], goal: [goal, goal + turn * leg.balls[1]], turn }
    }

    pub fn solve(&self, plan: &Plan, from: &Pose, onto: &mut Pose, shifts: [Vec3; 2], lift: Lift) {
        let (target, skeleton) = (&plan.target, &plan.target.skeleton);
        let feet = [0, 1].map(|side| self.footing(plan, from, side));
        let standing_ankle = target.origin.y + target.ankle;
        let goals = [0, 1].map(|side| {
            // Feet come down with a body that is lowered, as far as the floor.
            let goal = feet[side].goal[0] + shifts[side];
            let goal = goal - Vec3::Y * (-lift.height).min(goal.y - standing_ankle).max(0.0);
            let free = if self.full { 0.0 } else { ramp((goal.y - standing_ankle) / target.leg, LIFTED) };
            goal.lerp(position(skeleton, onto, self.legs[side].ik.joints()[2]), free)
        });
        let sink = [0, 1].map(|side| {
            let [hip, _, ankle] = self.legs[side].ik.joints();
            let (away, length) =
                (position(skeleton, onto, hip) - goals[side], target.at(hip).distance(target.at(ankle)));
            let height = (goals[side].y - standing_ankle) / target.leg;
            let highest = (length * length - away.with_y(0.0).length_squared()).max(0.0).sqrt();
            (away.y - highest).clamp(0.0, MOST_SINK * target.leg) * (2.0 - height / 0.15).clamp(0.0, 1.0)
        });
        let hips = position(skeleton, onto, target.hips) - Vec3::Y * sink[0].max(sink[1]) * (1.0 - lift.lying);
        let _ = onto.set_model_position(skeleton, target.hips, hips);
        for (side, leg) in self.legs.iter().enumerate() {
            let _ = leg
                .ik
                .solve(onto, Target::at(goals[side]).rotation(feet[side].turn * target.rotation(leg.ik.joints()[2])));
        }
        if self.full {
            self.join_hands(plan, from, onto);
        }
    }

    /// The hands keep their distance in proportion to their size, as near to where they were as both arms reach.
    fn join_hands(&self, plan: &Plan, from: &Pose, onto: &mut Pose) {
        let (source, target) = (&plan.source, &plan.target);
        let [left, right] = self.hands.map(|hand| position(&source.skeleton, from, hand));
        let nearness = ((TOGETHER[1] - left.distance(right) / self.arm) / (TOGETHER[1] - TOGETHER[0])).clamp(0.0, 1.0);
        if nearness.is_nan() || nearness == 0.0 {
            return;
        }
        let half = plan.travel.facing * (left - right) * (0.5 * target.palm / source.palm);
        let joints = self.arms.each_ref().map(TwoBone::joints);
        let hands = joints.map(|arm| onto.model_transform(&target.skeleton, arm[2]));
        let centres = [0, 1].map(|i| position(&target.skeleton, onto, joints[i][0]) - [half, -half][i]);
        let mut middle = hands[0].translation.midpoint(hands[1].translation);
        for i in (0..8).map(|pass| pass % 2) {
            let length = target.at(joints[i][0]).distance(target.at(joints[i][2]));
            middle = centres[i] + (middle - centres[i]).clamp_length_max(length);
        }
        let weight = nearness * nearness * (3.0 - 2.0 * nearness);
        for (i, goal) in [middle + half, middle - half].into_iter().enumerate() {
            let _ = self.arms[i]
                .solve(onto, Target::at(hands[i].translation.lerp(goal, weight)).rotation(hands[i].rotation));
        }
    }
}
