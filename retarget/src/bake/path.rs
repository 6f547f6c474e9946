//! Finds a root's path in the path of the pelvis: travel and turning without the sway of each step.

use crate::plan::Place;
use glam::{Quat, Vec3, vec3};
use std::f32::consts::{PI, TAU};

/// The width of the Gaussian filter, in seconds. It leaves about a tenth of a walk's sway.
const WIDTH: f32 = 0.38;
/// The filter's taps on each side, over three widths.
const TAPS: i32 = 45;

/// `upright` is the height of the pelvis's up axis in each frame: a figure that is upside down has no heading.
///
/// The path is mirrored through each end, so the ends stay put, a steady speed is kept and a loop stays a loop.
pub fn smooth(times: &[f32], places: &mut [Place], upright: &[f32]) {
    let (mut yaw, mut seen) = (0.0, 0.0);
    let points = places.iter().zip(upright).map(|(place, &upright)| {
        if upright > -0.3 {
            let now = 2.0 * place.yaw.y.atan2(place.yaw.w);
            (yaw, seen) = (yaw + (now - seen + PI).rem_euclid(TAU) - PI, now);
        }
        vec3(place.position.x, yaw, place.position.z)
    });
    let mut points: Vec<Vec3> = points.collect();
    // A calibration pose before the motion is no part of the path.
    if let [_, held, start, _, ..] = *times
        && held == start
        && start < 0.05
    {
        (points[0], points[1]) = (points[2], points[2]);
    }
    let (duration, first, last) = (times[times.len() - 1], points[0], points[points.len() - 1]);
    if duration <= 1e-6 {
        return;
    }
    // What is left when the straight line between the ends is taken away, as an odd and periodic function.
    let detour = |time: f32| {
        let time = time.rem_euclid(2.0 * duration);
        let (time, sign) = if time > duration { (2.0 * duration - time, -1.0) } else { (time, 1.0) };
        let next = times.partition_point(|&t| t <= time).clamp(1, times.len() - 1);
        let share = (time - times[next - 1]) / (times[next] - times[next - 1]).max(1e-9);
        (points[next - 1].lerp(points[next], share.min(1.0)) - first.lerp(last, time / duration)) * sign
    };
    let taps: Vec<_> =
        (-TAPS..=TAPS).map(|i| 3.0 * i as f32 / TAPS as f32).map(|x| (x * WIDTH, (-0.5 * x * x).exp())).collect();
    let total: f32 = taps.iter().map(|tap| tap.1).sum();
    for (place, &time) in places.iter_mut().zip(times) {
        let mean = taps.iter().map(|&(offset, weight)| detour(time + offset) * weight).sum::<Vec3>() / total;
        let point = first.lerp(last, time / duration) + mean;
        *place = Place { position: point.with_y(place.position.y), yaw: Quat::from_rotation_y(point.y) };
    }
}
