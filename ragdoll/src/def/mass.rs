//! Masses and inertias that a solver can handle.

use super::{BodyDef, BodyPart, RagdollDef};
use crate::error::Error;

/// A person's share of mass in each part, in percent.
fn human_share(part: BodyPart) -> Option<f32> {
    Some(match part {
        BodyPart::Pelvis => 14.0,
        BodyPart::Abdomen => 14.0,
        BodyPart::Chest => 19.0,
        BodyPart::Head => 7.0,
        BodyPart::UpperArm(_) => 3.0,
        BodyPart::Forearm(_) => 2.0,
        BodyPart::Hand(_) => 1.0,
        BodyPart::Thigh(_) => 10.5,
        BodyPart::Shin(_) => 4.8,
        BodyPart::Foot(_) => 1.7,
        BodyPart::Other => return None,
    })
}

/// Shares `total` kg among the bodies by their volume, pulled halfway toward a person's shares where the part is known:
/// a cartoon's head is heavy, but does not outweigh the rest. Then evens out neighbours to [`RagdollDef::MASS_RATIO`].
pub(super) fn share_out(bodies: &mut [BodyDef], parents: &[Option<usize>], total: f32) -> Result<(), Error> {
    Error::unless((0.1..=1e6).contains(&total), "mass", "must be from 0.1 to 1000000 kg")?;
    let volume: f32 = bodies.iter().map(|body| body.shape.volume()).sum();
    for body in bodies.iter_mut() {
        let share = 100.0 * body.shape.volume() / volume;
        body.mass = human_share(body.part).map_or(share, |human| (human * share).sqrt()).max(0.11);
    }
    // One pass toward the root and one away from it carry every lower bound to wherever it applies.
    let ratio = RagdollDef::MASS_RATIO * 0.999;
    let joints = || parents.iter().enumerate().filter_map(|(child, parent)| Some((child, (*parent)?)));
    for (heavy, light) in joints().rev().chain(joints().map(|(child, parent)| (parent, child))) {
        bodies[light].mass = bodies[light].mass.max(bodies[heavy].mass / ratio);
    }
    let scale = total / bodies.iter().map(|body| body.mass).sum::<f32>();
    bodies.iter_mut().for_each(|body| body.mass *= scale);
    Ok(())
}
