//! Pinned feet pass through the ground. Before they become solid, they are put on it.

use sinew_physanim::Placement;

use super::feet::heading_of;
use super::standing::tilt_through;
use crate::behavior::{Figure, Situation, flat};
use crate::def::{Leg, Stance};
use crate::glam::{Quat, Vec3};

/// A sole that is deeper than this in the ground is lifted out of it, in sizes.
const BURIED: f32 = 0.01;
/// A creature is tilted to the ground so many times, and its legs are turned back upright by this fraction of that.
const TILTINGS: usize = 2;
const UPRIGHT_LEGS: f32 = 0.8;
/// The passes over a leg's joints that bring its paw to a foothold.
const REACHING_PASSES: usize = 6;

/// How far a sole's lowest point is under the ground, m. Negative above it, and 0 where there is none.
fn depth(figure: &Figure<'_>, at: &Situation<'_>, leg: &Leg) -> f32 {
    let depths = leg.sole.corners.iter().filter_map(|corner| {
        let ball = figure.frames[leg.foot] * *corner;
        // A creature that is put down level on stairs is in them up to its knees.
        let raised = if at.def.anatomy.legs.is_some() { 0.0 } else { 0.4 * leg.reach };
        let ground = at.ground_for(leg, ball.with_y(ball.y.max(figure.at(leg.hip).y - leg.reach + raised)))?;
        Some((leg.sole.radius - ground.height_of(ball)) / ground.normal.y)
    });
    depths.reduce(f32::max).unwrap_or(0.0)
}

/// Bends a humanoid's legs, or stands a creature on the ground. Returns whether it changed the figure.
pub(crate) fn unbury(figure: &mut Figure<'_>, at: &Situation<'_>, stance: &Stance) -> bool {
    let is_buried = |figure: &Figure<'_>, leg: &Leg| depth(figure, at, leg) > BURIED * at.def.anatomy.size;
    if !stance.legs.iter().any(|leg| is_buried(figure, leg)) {
        return false;
    }
    let Some(limbs) = at.def.anatomy.legs else {
        stand_creature(figure, at, stance);
        return true;
    };
    for (leg, limb) in stance.legs.iter().zip(limbs) {
        let sole = figure.frames[leg.foot] * Placement::new(leg.center, leg.axes);
        let hold = is_buried(figure, leg).then(|| at.foothold(leg, sole.position, heading_of(sole.rotation)));
        if let Some(hold) = hold.flatten() {
            // A heel that is in a riser comes out of that, and not up onto the stair.
            figure.aim(leg.foot, sole.rotation * Vec3::Y, hold.normal, 1.0);
            figure.plant(limb, figure.at(leg.foot) + flat(hold.point - sole.position));
            figure.plant(limb, figure.at(leg.foot) + Vec3::Y * depth(figure, at, leg).max(0.0));
        }
    }
    true
}

/// Has its back follow the slope, with its legs under it and each paw on one stair.
fn stand_creature(figure: &mut Figure<'_>, at: &Situation<'_>, stance: &Stance) {
    let paw = |figure: &Figure<'_>, leg: &Leg| figure.frames[leg.foot] * leg.tip;
    for _ in 0..TILTINGS {
        let tilt = tilt_through(stance.legs.iter().map(|leg| paw(figure, leg).with_y(depth(figure, at, leg))));
        figure.turn(0, tilt);
        stance.legs.iter().for_each(|leg| figure.turn(leg.hip, -tilt * UPRIGHT_LEGS));
    }
    // Its highest paw comes to the ground, and the other legs bend.
    figure.shift(Vec3::Y * stance.legs.iter().map(|leg| depth(figure, at, leg)).fold(f32::MAX, f32::min));
    for leg in &stance.legs {
        let wanted = paw(figure, leg) + Vec3::Y * (depth(figure, at, leg) - leg.tip_height);
        let Some(hold) = at.foothold(leg, wanted, Quat::IDENTITY) else { continue };
        let goal = hold.point + hold.normal * leg.tip_height;
        let joints = std::iter::successors(Some(leg.foot), |body| (*body != leg.hip).then(|| at.def.parent(*body)));
        for body in std::iter::repeat_n(joints, REACHING_PASSES).flatten() {
            figure.aim(body, paw(figure, leg) - figure.at(body), goal - figure.at(body), 1.0);
        }
    }
    let deepest = stance.legs.iter().map(|leg| depth(figure, at, leg)).fold(0.0, f32::max);
    figure.shift(Vec3::Y * deepest);
}
