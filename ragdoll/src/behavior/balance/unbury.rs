//! Pinned feet pass through the ground. Before they become solid, they are put on it.

use sinew_physanim::Placement;

use super::standing::tilt_through;
use crate::behavior::{Figure, Situation};
use crate::def::{Leg, Stance};
use crate::glam::Vec3;

/// A sole that is deeper than this in the ground is lifted out of it, in sizes.
const BURIED: f32 = 0.01;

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

/// Bends a humanoid's legs, or tilts and lifts a whole creature. Returns whether it changed the figure.
pub(crate) fn unbury(figure: &mut Figure<'_>, at: &Situation<'_>, stance: &Stance) -> bool {
    let is_buried = |figure: &Figure<'_>, leg: &Leg| depth(figure, at, leg) > BURIED * at.def.anatomy.size;
    if !stance.legs.iter().any(|leg| is_buried(figure, leg)) {
        return false;
    }
    let Some(limbs) = at.def.anatomy.legs else {
        let paws = stance.legs.iter().map(|leg| (figure.frames[leg.foot] * leg.center).with_y(depth(figure, at, leg)));
        figure.turn(0, tilt_through(paws));
        figure.shift(Vec3::Y * stance.legs.iter().map(|leg| depth(figure, at, leg)).fold(f32::MIN, f32::max));
        return true;
    };
    for (leg, limb) in stance.legs.iter().zip(limbs) {
        let sole = figure.frames[leg.foot] * Placement::new(leg.center, leg.axes);
        if let Some(ground) = at.ground_for(leg, sole.position).filter(|_| is_buried(figure, leg)) {
            figure.aim(leg.foot, sole.rotation * Vec3::Y, ground.normal, 1.0);
            figure.plant(limb, figure.at(leg.foot) + Vec3::Y * depth(figure, at, leg).max(0.0));
        }
    }
    true
}
