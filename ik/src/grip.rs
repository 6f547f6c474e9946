//! Both hands on one weapon.

use glam::{Affine3A, Vec3};
use sinew_rig::{Pose, Transform};

use crate::{Error, Status, Target, TwoBone, error, math};

/// Keeps both hands on one weapon, whatever the length of the arms.
///
/// The main hand carries the weapon. If the other cannot reach its place, the weapon is drawn in until both can.
#[derive(Clone, Debug, PartialEq)]
pub struct Grip {
    arms: [TwoBone; 2],
    hands: [Transform; 2],
}

impl Grip {
    /// A grip from the main arm and the other, each with its hand joint's place in the weapon's space, in metres.
    pub fn new(main: TwoBone, main_hand: Transform, other: TwoBone, other_hand: Transform) -> Result<Self, Error> {
        let checked = |name, hand: Transform| match math::unit(hand.rotation) {
            Some(rotation) if math::sane(hand.translation) => Ok(Transform::new(hand.translation, rotation)),
            _ => Err(error::invalid(name, "it must be finite, with a rotation that is not zero")),
        };
        Ok(Self { arms: [main, other], hands: [checked("main_hand", main_hand)?, checked("other_hand", other_hand)?] })
    }

    /// The weapon in model space, as the main hand of `pose` carries it.
    pub fn weapon(&self, pose: &Pose) -> Transform {
        let [.., hand] = self.arms[0].model(pose).unwrap_or_default();
        Transform::new(hand.translation.into(), math::rotation_of(&hand.matrix3)) * self.hands[0].inverse()
    }

    /// Puts both hands on a weapon at `weapon` in model space, or as near there as both arms reach. Pass
    /// [`Grip::weapon`] to follow the animation. `weight` is 0 to 1.
    pub fn solve(&self, pose: &mut Pose, weapon: Transform, weight: f32) -> Status {
        let (main, other) = match (self.arms[0].model(pose), self.arms[1].model(pose)) {
            (Ok(main), Ok(other)) => (main, other),
            (Err(status), _) | (_, Err(status)) => return status,
        };
        let Some(rotation) = math::unit(weapon.rotation) else { return Status::BadNumber };
        let hands = self.hands.map(|hand| Transform::new(weapon.translation, rotation) * hand);
        let reach = |arm: &[Affine3A; 3]| {
            let [shoulder, elbow, wrist] = arm.map(|joint| Vec3::from(joint.translation));
            // Nearly straight at most, unless the animation is straighter.
            (shoulder, (0.99 * (shoulder.distance(elbow) + elbow.distance(wrist))).max(shoulder.distance(wrist)))
        };
        let shift = shared_reach([reach(&main), reach(&other)], hands.map(|hand| hand.translation));
        let mut status = Status::Ok;
        for (arm, hand) in self.arms.iter().zip(hands) {
            let target = Target::at(hand.translation + shift).rotation(hand.rotation).weight(weight);
            status = status.and(arm.solve(pose, target));
        }
        status
    }
}

/// The shortest move of a two-handed weapon that brings both `wrists` within reach of their `arms`, each given as a
/// shoulder and a length. If no move does, the two fall short alike. This is [`Grip`] on plain values.
pub fn shared_reach(arms: [(Vec3, f32); 2], wrists: [Vec3; 2]) -> Vec3 {
    // The moves that suit one arm fill a ball; the answer is the point of the two balls' overlap nearest to zero.
    let centres = [0, 1].map(|i| arms[i].0 - wrists[i]);
    let radii = arms.map(|arm| arm.1.max(0.0));
    if !(centres.into_iter().all(math::sane) && radii[0] + radii[1] < 1e15) {
        return Vec3::ZERO;
    }
    for (this, that) in [(0, 1), (1, 0)] {
        let nearest = centres[this] - centres[this].clamp_length_max(radii[this]);
        if nearest.distance(centres[that]) <= radii[that] * (1.0 + 1e-6) {
            return nearest;
        }
    }
    let Some(axis) = (centres[1] - centres[0]).try_normalize() else { return centres[0] };
    let apart = centres[0].distance(centres[1]);
    if apart >= radii[0] + radii[1] {
        return centres[0] + axis * 0.5 * (apart + radii[0] - radii[1]);
    }
    let along = (apart * apart + radii[0] * radii[0] - radii[1] * radii[1]) / (2.0 * apart);
    let middle = centres[0] + axis * along;
    let outward: Vec3 = math::perpendicular((-middle).into(), axis.into()).into();
    middle + outward * (radii[0] * radii[0] - along * along).max(0.0).sqrt()
}
