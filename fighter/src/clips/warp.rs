//! Makes a gait for any heading and speed from one that is near it: stride and direction warping, done once.

use super::Take;
use super::gait::Cycle;
use crate::Error;
use crate::kind::{Body, CONTACT_CURVES, HIPS_CURVE, STEP_MARKS};
use crate::math::{heading, level, wrap};
use sinew_ik::Target;
use sinew_rig::glam::{Quat, Vec3};
use sinew_rig::{Clip, ClipBuilder, Pose, Side, Track, Transform, math};

/// The hips turn by this fraction of the change of direction, up to this many radians. The legs do the rest.
const HIP_TURN: f32 = 0.62;
const MOST_HIP_TURN: f32 = 1.0;
/// The limits of the factor on stride length. Cadence makes up the rest of the speed.
const STRIDE_RANGE: [f32; 2] = [0.55, 1.2];
/// A step straight across the hips is shorter by this fraction, so that the feet do not cross.
const SIDESTEP_SHORTENING: f32 = 0.45;
/// The most that the hips sink for a longer stride, in leg lengths.
const MOST_SINK: f32 = 0.08;
/// A contact curve goes from 0 to 1 over this fraction of the cycle, so that blending two gaits blends their timing.
const CONTACT_RAMP: f32 = 0.3;

/// A gait as it was made.
pub struct Source<'a> {
    pub take: &'a Take,
    pub cycle: Cycle,
    /// In m/s, relative to the root.
    pub velocity: Vec3,
}

/// The source's cycle as a closed loop in place, played backwards if `reversed`, with its feet moving at `velocity`.
pub fn bake(body: &Body, source: &Source<'_>, reversed: bool, velocity: Vec3, name: &str) -> Result<Clip, Error> {
    let own: Vec3 = if reversed { -source.velocity } else { source.velocity };
    let turn: f32 = wrap(heading(velocity) - heading(own));
    let hip_turn: f32 = (HIP_TURN * turn).clamp(-MOST_HIP_TURN, MOST_HIP_TURN);
    let faster: f32 = velocity.length() / own.length();
    let stride: f32 = faster.sqrt().clamp(STRIDE_RANGE[0], STRIDE_RANGE[1])
        * (1.0 - SIDESTEP_SHORTENING * math::sin(turn - hip_turn).abs());

    let mut take: Take = closed_loop(body, source, reversed);
    take.duration *= stride / faster;
    let hips: Track<f32> = super::hips_curve(body, &take);
    redirect(body, &mut take, own.normalize(), velocity.normalize() * stride, Quat::from_rotation_y(hip_turn));
    let mut builder: ClipBuilder<'_> = take.to_clip(body, name).curve(HIPS_CURVE, hips);
    for (side, stance) in source.cycle.stances.iter().enumerate() {
        let middle: f32 = (stance.down.midpoint(stance.up) - source.cycle.start) / source.cycle.length;
        let middle: f32 = (if reversed { -middle } else { middle }).rem_euclid(1.0);
        let half: f32 = 0.5 * (stance.up - stance.down) / source.cycle.length;
        let contact = (0..=take.last()).map(|frame| {
            let phase: f32 = frame as f32 / take.last() as f32;
            let from_middle: f32 = ((phase - middle + 0.5).rem_euclid(1.0) - 0.5).abs();
            (phase * take.duration, (0.5 + (half - from_middle) / CONTACT_RAMP).clamp(0.0, 1.0))
        });
        // Gaits are kept in step by the middle of each stance, which is the same forwards and backwards.
        builder =
            builder.curve(CONTACT_CURVES[side], Track::linear(contact)).event(STEP_MARKS[side], middle * take.duration);
    }
    Ok(builder.build()?)
}

/// One cycle, with the difference between its ends spread over it.
fn closed_loop(body: &Body, source: &Source<'_>, reversed: bool) -> Take {
    let Source { take, cycle, .. } = source;
    let sample = |time: f32, pose: &mut Pose| {
        let time: f32 = cycle.start + time;
        take.sample(if time > take.duration { time - take.duration } else { time }, pose);
    };
    let (mut gap, mut end) = (Pose::new(body.skeleton()), Pose::new(body.skeleton()));
    sample(0.0, &mut gap);
    sample(cycle.length, &mut end);
    let _ = gap.subtract(&end);
    Take::generate(body, cycle.length, |time, pose| {
        let time: f32 = if reversed { (cycle.length - time).max(0.0) } else { time };
        sample(time, pose);
        let _ = pose.add(&gap, time / cycle.length);
        Transform::IDENTITY
    })
}

/// Turns the body by `hip_turn`, and replaces each foot's travel along the unit vector `from` by travel along `to`.
fn redirect(body: &Body, take: &mut Take, from: Vec3, to: Vec3, hip_turn: Quat) {
    let ankles: [Vec<Vec3>; 2] = Side::BOTH.map(|side| {
        let track: Vec<Vec3> = take.track(body, body.humanoid.leg(side)[2]);
        let middle: f32 = track.iter().map(|ankle| ankle.dot(from)).sum::<f32>() / track.len() as f32;
        let moved =
            |ankle: Vec3| hip_turn * (ankle - from * (ankle.dot(from) - middle)) + to * (ankle.dot(from) - middle);
        track.into_iter().map(moved).collect()
    });
    let mut sink: f32 = 0.0;
    for (frame, pose) in take.poses.iter_mut().enumerate() {
        body.transform(pose, Transform::from_rotation(hip_turn));
        for side in Side::BOTH {
            let [hip, _, ankle] = body.humanoid.leg(side).map(|joint| body.position(pose, joint));
            let (reach, leg) = (hip.distance(ankle).max(0.98 * body.leg), hip - ankles[side as usize][frame]);
            sink = sink.max(leg.y - (reach * reach - level(leg).length_squared()).max(0.0).sqrt());
        }
    }
    for (frame, pose) in take.poses.iter_mut().enumerate() {
        body.transform(pose, Transform::from_translation(Vec3::NEG_Y * sink.min(MOST_SINK * body.leg)));
        for side in Side::BOTH {
            let rotation: Quat = body.placement(pose, body.humanoid.leg(side)[2]).rotation;
            let _ = body.legs[side as usize].solve(pose, Target::at(ankles[side as usize][frame]).rotation(rotation));
        }
    }
}
