//! Keeps arms and weapons out of their owner and the floor, and the second hand on its hilt.
//!
//! Retargeting keeps the directions of limbs and knows nothing of bulk, and aiming and physics move them further. So this
//! is the last thing done to a pose.

use super::body::Body;
use super::gear::{Gear, Hands};
use crate::Limb;
use sinew_ik::{Target, shared_reach};
use sinew_rig::glam::{Mat3, Quat, Vec3};
use sinew_rig::{Capsule, Pose, Side, Transform};

/// The arm is solved at most this many times, and before each the hand is pushed at most this many.
const PASSES: usize = 5;
const PUSHES: usize = 8;
/// The gap left around a man's head and trunk, and above the floor, in metres.
const BODY_GAP: f32 = 0.008;
const FLOOR_GAP: f32 = 0.025;
/// A shallower overlap than this, in metres for a man, is left.
const SLOP: f32 = 0.002;
/// A push this far from a man's grip, in metres, turns the weapon as much as it moves it.
const GYRATION: f32 = 0.12;
/// The largest turn of one push, in radians.
const MOST_TURN: f32 = 0.5;
/// The arm is at most this fraction of straight when it holds a hilt.
const STRAIGHTEST: f32 = 0.985;

/// What the hands hold at present.
#[derive(Clone, Copy, Debug)]
pub struct Holding {
    /// Whether the loadout's items are in the hands, and not put away.
    pub items: bool,
    /// How firmly the second hand is on a weapon that takes both, from 0 to 1.
    pub second_hand: f32,
}

impl Holding {
    pub const FIRM: Self = Self { items: true, second_hand: 1.0 };
}

/// An overlap, in model space.
struct Overlap {
    point: Vec3,
    /// The shortest move that ends it.
    push: Vec3,
}

fn deepest(overlaps: impl Iterator<Item = Overlap>) -> Option<Overlap> {
    overlaps.max_by(|a, b| a.push.length_squared().total_cmp(&b.push.length_squared()))
}

/// One arm of one pose.
struct Arm<'a> {
    body: &'a Body,
    hands: &'a Hands,
    side: Side,
    holding: Holding,
    bulk: &'a [Capsule],
}

/// Corrects both arms of `pose`. It changes nothing in a pose that is already right.
pub fn hold(body: &Body, hands: &Hands, holding: Holding, pose: &mut Pose) {
    let bulk = body.bulk(pose);
    let shared: Option<&Gear> = hands.two_handed().filter(|_| holding.items && holding.second_hand > 0.0);
    for side in Side::BOTH {
        let arm = Arm { body, hands, side, holding, bulk: &bulk };
        match shared {
            Some(gear) if gear.side != side => {}
            _ => arm.correct(pose, shared),
        }
    }
}

impl Arm<'_> {
    /// `shared` is what this hand holds, if the other holds it too.
    fn correct(&self, pose: &mut Pose, shared: Option<&Gear>) {
        let (body, striker) = (self.body, self.hands.striker(Limb::hand(self.side)));
        let slop: f32 = SLOP * body.size;
        for pass in 0..PASSES {
            let [elbow, wrist] = [1, 2].map(|index| body.placement(pose, body.humanoid.arm(self.side)[index]));
            let wrist: Transform = wrist.with_scale(Vec3::ONE);
            let start: Transform = striker.mount.model(body, pose);
            let (in_hand, mut held): (Transform, Transform) = (start.inverse() * wrist, start);
            for _ in 0..PUSHES {
                let drawn_in: Vec3 = shared.map_or(Vec3::ZERO, |gear| self.draw_in(pose, gear, held, in_hand));
                held.translation += drawn_in * self.holding.second_hand;
                let Some(overlap) = self.deepest_overlap(held, in_hand) else { break };
                held = self.pushed(held, &overlap);
            }
            let elbow_push: Option<Overlap> = self.overlap(Capsule::new(elbow.translation, elbow.translation, 0.0));
            let moved: bool = !held.abs_diff_eq(start, 0.5 * slop);
            if !moved && (elbow_push.is_none() || pass > 0) {
                break;
            }
            let (hand, pole) =
                (held * in_hand, elbow.translation + elbow_push.map_or(Vec3::ZERO, |overlap| overlap.push));
            let _ = body.arms[self.side as usize]
                .solve(pose, Target::at(hand.translation).rotation(hand.rotation).pole_at(pole));
        }
        if let Some(gear) = shared {
            let hand: Transform = self.second_hand(pose, gear, striker.mount.model(body, pose));
            let elbow: Vec3 = Vec3::new(self.side.opposite().sign(), -1.0, -0.3);
            let target: Target = Target::at(hand.translation).rotation(hand.rotation).pole(elbow);
            let _ = body.arms[self.side.opposite() as usize].solve(pose, target.weight(self.holding.second_hand));
        }
    }

    /// Where `capsule` is deepest inside the head or the trunk.
    fn overlap(&self, capsule: Capsule) -> Option<Overlap> {
        let overlap = |solid: &Capsule| {
            let (point, inside) = capsule.closest_points(*solid);
            let depth: f32 = capsule.radius + solid.radius + BODY_GAP * self.body.size - point.distance(inside);
            let outward: Vec3 = (point - inside).normalize_or(Vec3::X * self.side.sign());
            (depth > SLOP * self.body.size).then_some(Overlap { point, push: outward * depth })
        };
        deepest(self.bulk.iter().filter_map(overlap))
    }

    /// The deepest overlap of the hand or its weapon, when the grip is at `held` and the wrist at `held * in_hand`.
    fn deepest_overlap(&self, held: Transform, in_hand: Transform) -> Option<Overlap> {
        let striker = self.hands.striker(Limb::hand(self.side));
        let parts = if striker.is_weapon && self.holding.items { &striker.parts[..] } else { &[] };
        let blades = parts
            .iter()
            .map(|part| Capsule::new(held.transform_point(part.from), held.transform_point(part.to), part.radius));
        let below_floor = blades.clone().filter_map(|blade| {
            let depth: f32 = FLOOR_GAP * self.body.size - blade.bottom();
            let point: Vec3 = if blade.a.y < blade.b.y { blade.a } else { blade.b };
            (depth > SLOP * self.body.size).then_some(Overlap { point, push: Vec3::Y * depth })
        });
        let hand = Capsule::new(held.transform_point(in_hand.translation), held.translation, 0.0);
        let hand: Option<Overlap> = self.overlap(hand).map(|overlap| Overlap { point: held.translation, ..overlap });
        deepest(blades.filter_map(|blade| self.overlap(blade)).chain(below_floor).chain(hand))
    }

    /// Moves and turns the grip as a push at one point moves a rigid body.
    fn pushed(&self, held: Transform, overlap: &Overlap) -> Transform {
        let gyration: f32 = GYRATION * self.body.size;
        let lever: Vec3 = (overlap.point - held.translation).cross(overlap.push.normalize()) / gyration;
        let share: f32 = 1.0 / (1.0 + lever.length_squared());
        let turn: Vec3 = (lever * overlap.push.length() * share / gyration).clamp_length_max(MOST_TURN);
        Transform::new(
            held.translation + overlap.push * share,
            (Quat::from_scaled_axis(turn) * held.rotation).normalize(),
        )
    }

    /// The shortest move of a two-handed weapon that brings it within reach of both arms.
    fn draw_in(&self, pose: &Pose, gear: &Gear, held: Transform, in_hand: Transform) -> Vec3 {
        let arm = |side: Side| (self.body.position(pose, self.body.humanoid.arm(side)[0]), STRAIGHTEST * self.body.arm);
        let wrists: [Vec3; 2] = [(held * in_hand).translation, self.second_hand(pose, gear, held).translation];
        shared_reach([arm(self.side), arm(self.side.opposite())], wrists)
    }

    /// The other wrist in model space when its fist is round a weapon at `held`: as near as may be to where it is, and
    /// rolled about the hilt so that the knuckles point away from its shoulder.
    fn second_hand(&self, pose: &Pose, gear: &Gear, held: Transform) -> Transform {
        let (body, side) = (self.body, self.side.opposite());
        let [from, to] = gear.item.second_hand().unwrap_or_default();
        let [shoulder, _, wrist] = body.humanoid.arm(side);
        let (fist, wrist) =
            (body.fists[side as usize].model(body, pose), body.placement(pose, wrist).with_scale(Vec3::ONE));
        let (shoulder, along) = (body.position(pose, shoulder) - held.translation, held.rotation * Vec3::Y);
        let spare: f32 = body.arm * body.arm - shoulder.reject_from_normalized(along).length_squared();
        let furthest: f32 = shoulder.dot(along) + spare.max(0.0).sqrt();
        let place: Vec3 = along * (fist.translation - held.translation).dot(along).min(furthest).clamp(from, to);
        let knuckles: Vec3 = (place - shoulder).reject_from_normalized(along).normalize_or(held.rotation * Vec3::Z);
        let rotation: Quat = Quat::from_mat3(&Mat3::from_cols(along.cross(knuckles), along, knuckles));
        Transform::new(held.translation + place, rotation) * fist.inverse() * wrist
    }
}
