//! Walks and runs on the spot, in any direction, with planted feet that move at exactly the ground's speed.

use super::figure::{Channel::*, Figure};
use super::keys::monotone;
use serde::Deserialize;
use sinew_rig::glam::{Vec2, vec2};
use sinew_rig::{Side, math};
use std::f32::consts::{PI, TAU};

/// Lengths are in centimetres and angles in degrees.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gait {
    pub name: String,
    /// How the body is carried, and the middle of each foot's stride.
    pub pose: String,
    /// To the left and forward, in metres a second.
    pub velocity: (f32, f32),
    /// Seconds for two steps.
    pub cycle: f32,
    /// The share of the cycle for which each foot is down. Under a half is a run.
    stance: f32,
    /// The height of a step.
    lift: f32,
    /// How far the hips rise and fall.
    bob: f32,
    /// How far the arms swing.
    swing: f32,
}

/// Zero for a base of zero or less.
fn power(base: f32, exponent: f32) -> f32 {
    if base > 0.0 { math::exp(exponent * math::ln(base)) } else { 0.0 }
}

impl Gait {
    /// The figure at `phase` from 0 to 1. The left foot lands at 0.
    pub fn at(&self, carriage: &Figure, phase: f32) -> Figure {
        let mut figure = *carriage;
        let stride = Vec2::from(self.velocity) * self.cycle * 100.0;
        let forward = stride.normalize().y;
        let running = self.stance < 0.5;
        for side in Side::BOTH {
            let own = (phase + 0.5 * side as usize as f32).fract();
            let (along, lift, pitch) = self.step(own, forward);
            let [x, y, z, _, tilt, _] = &mut figure[FootL.on(side)];
            [*x, *z] = (vec2(*x, *z) + stride * along).into();
            (*y, *tilt) = (lift, pitch);
            // Each arm goes back as the leg on its side goes forward, and what it holds trails a little.
            let wave = |delay: f32| -self.swing * forward * math::cos(TAU * (own + 0.08 - delay));
            let arm = &mut figure[ArmL.on(side)];
            arm[1] += wave(0.0);
            arm[4] += 0.45 * wave(0.08);
        }
        // 1 over the planted left foot, -1 over the right. A walker vaults over that leg; a runner sinks onto it.
        let over = math::cos(TAU * (phase - self.stance / 2.0));
        let rise = (2.0 * over * over - 1.0) * if running { -1.0 } else { 1.0 };
        let twist = forward * math::cos(TAU * (phase + 0.05)) * if running { 9.0 } else { 6.0 };
        let [x, y, _, yaw, _, roll] = &mut figure[Hips];
        *x += over * if running { 1.0 } else { 1.8 };
        *y += rise * self.bob;
        *yaw -= twist;
        *roll += 2.5 * over;
        figure[Chest][0] += twist * if running { 1.2 } else { 0.5 };
        figure[Chest][1] -= rise * self.bob * 0.5;
        figure[Chest][2] -= 1.2 * over;
        figure
    }

    /// A foot's place as a share of the stride, its height and its pitch, at its own phase.
    fn step(&self, phase: f32, forward: f32) -> (f32, f32, f32) {
        let (stance, air) = (self.stance, 1.0 - self.stance);
        let running = stance < 0.5;
        // Going forward, it lands on the heel and pushes off the ball. Otherwise it lands on the ball.
        let ahead = forward.max(0.0);
        let (landing, push) = if running { (-4.0, 48.0) } else { (14.0 - 28.0 * ahead, 10.0 + 26.0 * ahead) };
        let rolls = [
            (0.0, landing),
            (0.25 * stance, 0.0),
            (0.5 * stance, 0.0),
            (stance, push),
            (stance + 0.25 * air, push * 1.6),
            (1.0, landing),
        ];
        let pitch = monotone(&rolls).sample(phase).unwrap_or(0.0);
        if phase <= stance {
            return (stance / 2.0 - phase, 0.0, pitch);
        }
        // In the air it leaves and meets the ground at the ground's speed, so that it never skids.
        let t = (phase - stance) / air;
        let ease = t * t * (3.0 - 2.0 * t);
        let trail = t * power(1.0 - t, 4.0) - (1.0 - t) * power(t, if running { 7.0 } else { 4.0 });
        let lift = self.lift * power(math::sin(PI * power(t, if running { 0.72 } else { 0.9 })), 1.3);
        (stance * (ease - 0.5) - air * trail, lift, pitch)
    }
}
