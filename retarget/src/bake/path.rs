//! Finds a root's path in the path of the pelvis: travel and turning without the sway of each step.

use crate::figure::Figure;
use crate::plan::Place;
use glam::{Quat, Vec3, vec3};
use sinew_rig::Clip;
use std::f32::consts::{PI, TAU};

/// The width of the Gaussian filter, in seconds. It leaves about a tenth of a walk's sway.
const WIDTH: f32 = 0.38;
/// The filter's taps on each side, over three widths.
const TAPS: i32 = 45;
/// A clip that starts at the origin, turned by less than this, was made facing forward in a sideways stance.
const STANCE: f32 = 1.05;

/// Whether the body has the same posture at both times.
pub fn loops(source: &Figure, clip: &Clip, start: f32, end: f32) -> bool {
    let mut body = source.skeleton.joints().filter(|&joint| !source.skeleton.is_within(source.hips, joint));
    body.all(|joint| {
        clip.sample_joint(joint, start).rotation.angle_between(clip.sample_joint(joint, end).rotation) < 0.1
    })
}

/// Points are (x, yaw, z).
struct Path<'a> {
    /// From zero.
    times: &'a [f32],
    points: Vec<Vec3>,
    loops: bool,
}

impl Path<'_> {
    /// Beyond its ends a loop goes on from where it got to, and any other path is mirrored through the end, which so
    /// stays put. Either way a steady speed is kept.
    fn at(&self, time: f32) -> Vec3 {
        let last = self.times.len() - 1;
        let (duration, start, end) = (self.times[last], self.points[0], self.points[last]);
        let (laps, time) = (time.div_euclid(duration), time.rem_euclid(duration));
        let within = |time: f32| {
            let next = self.times.partition_point(|&t| t <= time).clamp(1, last);
            let share = (time - self.times[next - 1]) / (self.times[next] - self.times[next - 1]).max(1e-9);
            self.points[next - 1].lerp(self.points[next], share.min(1.0))
        };
        if !self.loops {
            return (end - start) * laps
                + if laps % 2.0 == 0.0 { within(time) } else { start + end - within(duration - time) };
        }
        let (from, to) = if laps > 0.0 { (start, end) } else { (end, start) };
        let turn = Quat::from_rotation_y(to.y - from.y);
        (0..laps.abs() as u32).fold(within(time), |point, _| to + turn * (point - from))
    }
}

/// `upright` is the height of the pelvis's up axis in each frame: a figure that is upside down has no heading.
pub fn smooth(times: &[f32], places: &mut [Place], upright: &[f32], loops: bool, target: &Figure) {
    let (mut yaw, mut seen) = (0.0, 0.0);
    let points = places.iter().zip(upright).map(|(place, &upright)| {
        if upright > -0.3 {
            let now = 2.0 * crate::math::atan2(place.yaw.y, place.yaw.w);
            (yaw, seen) = (yaw + (now - seen + PI).rem_euclid(TAU) - PI, now);
        }
        vec3(place.position.x, yaw, place.position.z)
    });
    let mut path = Path { times, points: points.collect(), loops };
    // A calibration pose before the motion is no part of the path.
    if let [_, held, start, _, ..] = *times
        && held == start
        && start < 0.05
    {
        (path.points[0], path.points[1]) = (path.points[2], path.points[2]);
    }
    let taps =
        (-TAPS..=TAPS).map(|i| 3.0 * i as f32 / TAPS as f32).map(|x| (x * WIDTH, crate::math::exp(-0.5 * x * x)));
    let taps: Vec<(f32, f32)> = taps.collect();
    let total: f32 = taps.iter().map(|tap| tap.1).sum();
    let smoothed = |frame: usize| match times[times.len() - 1] {
        ..0.01 => path.points[frame],
        _ => taps.iter().map(|&(offset, weight)| path.at(times[frame] + offset) * weight).sum::<Vec3>() / total,
    };
    let first = smoothed(0);
    let at_origin = (first - target.origin).with_y(0.0).length() < 0.5 * target.leg;
    let stance = if at_origin && first.y.abs() < STANCE { first.y } else { 0.0 };
    for (frame, place) in places.iter_mut().enumerate() {
        let point = smoothed(frame);
        *place = Place { position: point.with_y(place.position.y), yaw: Quat::from_rotation_y(point.y - stance) };
    }
}
