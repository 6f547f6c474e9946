//! Keeps arms, weapons and shields out of their owner and the floor, and the second hand on its hilt.
//!
//! Retargeting keeps the directions of limbs and knows nothing of bulk, and aiming and physics move them further. So this
//! is the last thing done to a pose.

use super::body::Body;
use super::bulk::Bulk;
use super::frames::Frames;
use super::gear::{Gear, Hands};
use crate::math::placement;
use crate::{Form, Limb};
use sinew_ik::{Target, shared_reach};
use sinew_rig::glam::{Affine3A, Mat3, Quat, Vec3, Vec3A};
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
/// The nearest points of a shield and a capsule are found by going from one to the other this many times.
const PROJECTIONS: usize = 3;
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

fn deeper(a: Option<Overlap>, b: Option<Overlap>) -> Option<Overlap> {
    match (&a, &b) {
        (Some(first), Some(second)) if first.push.length_squared() >= second.push.length_squared() => a,
        _ => b.or(a),
    }
}

/// One arm of one pose.
struct Arm<'a> {
    body: &'a Body,
    hands: &'a Hands,
    side: Side,
    holding: Holding,
    bulk: &'a Bulk,
}

/// Corrects both arms of `pose`. It changes nothing in a pose that is already right. It leaves `frames` as those
/// of that pose.
pub fn hold(body: &Body, hands: &Hands, holding: Holding, pose: &mut Pose, frames: &mut Frames<'_>) {
    frames.update(pose);
    let bulk = body.bulk(frames);
    let shared: Option<&Gear> = hands.two_handed().filter(|_| holding.items && holding.second_hand > 0.0);
    for side in Side::BOTH {
        let arm = Arm { body, hands, side, holding, bulk: &bulk };
        match shared {
            Some(gear) if gear.side != side => {}
            _ => arm.correct(pose, frames, shared),
        }
    }
}

impl Arm<'_> {
    /// `shared` is what this hand holds, if the other holds it too.
    fn correct(&self, pose: &mut Pose, frames: &mut Frames<'_>, shared: Option<&Gear>) {
        let (body, striker) = (self.body, self.hands.striker(Limb::hand(self.side)));
        let [_, elbow, wrist] = body.humanoid.arm(self.side);
        let mut solve = |side: Side, target: Target, frames: &mut Frames<'_>| {
            let _ = body.arms[side as usize].solve(pose, target);
            frames.update_below(pose, body.humanoid.arm(side));
        };
        for pass in 0..PASSES {
            let (elbow, start): (Vec3, Transform) = (frames.position(elbow), frames.mount(&striker.mount).into());
            let held: Transform = self.freed(frames, shared, start);
            let elbow_push: Option<Overlap> = self.overlap(Capsule::new(elbow, elbow, 0.0));
            let moved: bool = held != start && !held.abs_diff_eq(start, 0.5 * SLOP * body.size);
            if !moved && (elbow_push.is_none() || pass > 0) {
                break;
            }
            let hand: Transform = held * start.inverse() * frames.placement(wrist).into();
            let pole: Vec3 = elbow + elbow_push.map_or(Vec3::ZERO, |overlap| overlap.push);
            solve(self.side, Target::at(hand.translation).rotation(hand.rotation).pole_at(pole), frames);
        }
        if let Some(gear) = shared {
            let hand: Transform = self.second_hand(frames, gear, frames.mount(&striker.mount).into());
            let elbow: Vec3 = Vec3::new(self.side.opposite().sign(), -1.0, -0.3);
            let target: Target = Target::at(hand.translation).rotation(hand.rotation).pole(elbow);
            solve(self.side.opposite(), target.weight(self.holding.second_hand), frames);
        }
    }

    /// The grip at `held`, pushed out of the body and the floor, and drawn within reach of a second hand.
    fn freed(&self, frames: &Frames<'_>, shared: Option<&Gear>, mut held: Transform) -> Transform {
        let wrist: Vec3 =
            placement(held).inverse_transform_point(frames.position(self.body.humanoid.arm(self.side)[2]));
        for _ in 0..PUSHES {
            let drawn_in: Vec3 = shared.map_or(Vec3::ZERO, |gear| self.draw_in(frames, gear, held, wrist));
            held.translation += drawn_in * self.holding.second_hand;
            let Some(overlap) = self.deepest_overlap(placement(held).into(), wrist) else { break };
            held = self.pushed(held, &overlap);
        }
        held
    }

    /// Where `capsule` is deepest inside the head or the trunk.
    #[inline]
    fn overlap(&self, capsule: Capsule) -> Option<Overlap> {
        let (mut found, gap) = (None, capsule.radius + BODY_GAP * self.body.size);
        for solid in self.bulk.near(capsule.a.into(), capsule.b.into(), gap - SLOP * self.body.size) {
            let apart: f32 = gap + solid.radius;
            let (point, inside) = capsule.closest_points(*solid);
            let depth: f32 = apart - point.distance(inside);
            if depth > SLOP * self.body.size {
                let outward: Vec3 = (point - inside).normalize_or(Vec3::X * self.side.sign());
                found = deeper(found, Some(Overlap { point, push: outward * depth }));
            }
        }
        found
    }

    /// The radius and the thickness of the shield in this hand, in metres.
    fn shield(&self) -> Option<(f32, f32)> {
        match self.hands.gear[self.side as usize].as_ref()?.item.form {
            Form::Shield { radius, thickness } if self.holding.items => Some((radius, thickness)),
            _ => None,
        }
    }

    /// Where a shield at `held` is deepest inside the head or the trunk.
    fn shield_overlap(&self, held: Affine3A, radius: f32, thickness: f32) -> Option<Overlap> {
        let (center, normal, mut found) = (held.translation, held.z_axis, None);
        let on_shield =
            |point: Vec3A| center + (point - center).reject_from_normalized(normal).clamp_length_max(radius);
        for solid in self.bulk.solids() {
            let (start, along) = (Vec3A::from(solid.a), Vec3A::from(solid.b - solid.a));
            let apart: f32 = solid.radius + 0.5 * thickness;
            // Most are wholly behind its plane.
            if (center - start).dot(normal) - along.dot(normal).max(0.0) > apart {
                continue;
            }
            let per_length: Vec3A = along / along.length_squared().max(f32::MIN_POSITIVE);
            let on_axis = |point: Vec3A| start + along * (point - start).dot(per_length).clamp(0.0, 1.0);
            let inside: Vec3A = (0..PROJECTIONS).fold(on_axis(center), |inside, _| on_axis(on_shield(inside)));
            let point: Vec3A = on_shield(inside);
            let depth: f32 = apart - point.distance(inside);
            if depth > SLOP * self.body.size {
                let push: Vec3A = (point - inside).normalize_or(normal) * depth;
                found = deeper(found, Some(Overlap { point: point.into(), push: push.into() }));
            }
        }
        found
    }

    /// The deepest overlap of the hand or what it holds, when the grip is at `held` and has the `wrist` in its space.
    fn deepest_overlap(&self, held: Affine3A, wrist: Vec3) -> Option<Overlap> {
        let (striker, grip) = (self.hands.striker(Limb::hand(self.side)), Vec3::from(held.translation));
        let hand: Option<Overlap> = self.overlap(Capsule::new(held.transform_point3(wrist), grip, 0.0));
        let mut found: Option<Overlap> = hand.map(|overlap| Overlap { point: grip, ..overlap });
        for part in striker.parts.iter().filter(|_| striker.is_weapon && self.holding.items) {
            let blade = Capsule::new(held.transform_point3(part.from), held.transform_point3(part.to), part.radius);
            let depth: f32 = FLOOR_GAP * self.body.size - blade.bottom();
            let point: Vec3 = if blade.a.y < blade.b.y { blade.a } else { blade.b };
            let below_floor = (depth > SLOP * self.body.size).then_some(Overlap { point, push: Vec3::Y * depth });
            found = deeper(deeper(found, self.overlap(blade)), below_floor);
        }
        deeper(found, self.shield().and_then(|(radius, thickness)| self.shield_overlap(held, radius, thickness)))
    }

    /// Moves and turns the grip as a push at one point moves a rigid body.
    fn pushed(&self, held: Transform, overlap: &Overlap) -> Transform {
        let gyration: f32 = self.shield().map_or(GYRATION * self.body.size, |(radius, _)| radius);
        let lever: Vec3 = (overlap.point - held.translation).cross(overlap.push.normalize()) / gyration;
        let share: f32 = 1.0 / (1.0 + lever.length_squared());
        let turn: Vec3 = (lever * overlap.push.length() * share / gyration).clamp_length_max(MOST_TURN);
        Transform::new(
            held.translation + overlap.push * share,
            (Quat::from_scaled_axis(turn) * held.rotation).normalize(),
        )
    }

    /// The shortest move of a two-handed weapon that brings it within reach of both arms.
    fn draw_in(&self, frames: &Frames<'_>, gear: &Gear, held: Transform, wrist: Vec3) -> Vec3 {
        let arm = |side: Side| (frames.position(self.body.humanoid.arm(side)[0]), STRAIGHTEST * self.body.arm);
        let wrists: [Vec3; 2] = [held.transform_point(wrist), self.second_hand(frames, gear, held).translation];
        shared_reach([arm(self.side), arm(self.side.opposite())], wrists)
    }

    /// The other wrist in model space when its fist is round a weapon at `held`: as near as may be to where it is, and
    /// rolled about the hilt so that the knuckles point away from its shoulder.
    fn second_hand(&self, frames: &Frames<'_>, gear: &Gear, held: Transform) -> Transform {
        let (body, side) = (self.body, self.side.opposite());
        let [from, to] = gear.item.second_hand().unwrap_or_default();
        let [shoulder, _, wrist] = body.humanoid.arm(side);
        let (fist, wrist) = (Transform::from(frames.mount(&body.fists[side as usize])), frames.placement(wrist));
        let (shoulder, along) = (frames.position(shoulder) - held.translation, held.rotation * Vec3::Y);
        let spare: f32 = body.arm * body.arm - shoulder.reject_from_normalized(along).length_squared();
        let furthest: f32 = shoulder.dot(along) + spare.max(0.0).sqrt();
        let place: Vec3 = along * (fist.translation - held.translation).dot(along).min(furthest).clamp(from, to);
        let knuckles: Vec3 = (place - shoulder).reject_from_normalized(along).normalize_or(held.rotation * Vec3::Z);
        let rotation: Quat = Quat::from_mat3(&Mat3::from_cols(along.cross(knuckles), along, knuckles));
        Transform::new(held.translation + place, rotation) * fist.inverse() * wrist.into()
    }
}
