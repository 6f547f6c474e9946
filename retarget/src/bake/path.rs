//! Finds a root's path in the path of the pelvis: travel and turning without the sway of each step.

use super::heading::{self, Bearing};
use crate::figure::Figure;
use crate::plan::Place;
use glam::{Quat, Vec3, vec3};
use sinew_rig::Clip;

/// The width of the Gaussian filter, in seconds. It leaves about a tenth of a walk's sway.
const WIDTH: f32 = 0.38;
/// The filter's taps on each side, over three widths.
const TAPS: i32 = 45;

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
    fn smoothed(self) -> Vec<Vec3> {
        if self.times[self.times.len() - 1] < 0.01 {
            return self.points;
        }
        let taps =
            (-TAPS..=TAPS).map(|i| 3.0 * i as f32 / TAPS as f32).map(|x| (x * WIDTH, crate::math::exp(-0.5 * x * x)));
        let taps: Vec<(f32, f32)> = taps.collect();
        let total: f32 = taps.iter().map(|tap| tap.1).sum();
        let around = |&time: &f32| taps.iter().map(|&(offset, weight)| self.at(time + offset) * weight).sum::<Vec3>();
        self.times.iter().map(|time| around(time) / total).collect()
    }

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

/// Turns the places below the pelvis into those of a root. `times` start at zero.
pub fn smooth(times: &[f32], places: &mut [Place], mut bearings: Vec<Bearing>, loops: bool, target: &Figure) {
    // A calibration pose before the motion is no part of the path.
    if let [_, held, start, _, ..] = *times
        && held == start
        && start < 0.05
    {
        (places[0], places[1], bearings[0], bearings[1]) = (places[2], places[2], bearings[2], bearings[2]);
    }
    let anchor = heading::unwrap(&mut bearings);
    let points = places.iter().zip(&bearings).map(|(place, bearing)| place.position.with_y(bearing.hips));
    let points = Path { times, points: points.collect(), loops }.smoothed();
    let gazes = bearings.iter().map(|bearing| vec3(0.0, bearing.gaze, 0.0));
    let gazes = Path { times, points: gazes.collect(), loops }.smoothed();
    for (i, bearing) in bearings.iter_mut().enumerate() {
        (bearing.hips, bearing.gaze) = (points[i].y, gazes[i].y);
    }
    let path: Vec<Vec3> = points.iter().zip(&*places).map(|(point, place)| point.with_y(place.position.y)).collect();
    let yaws = heading::root_yaws(&bearings, &path, times[times.len() - 1], anchor, target);
    for (i, place) in places.iter_mut().enumerate() {
        *place = Place { position: path[i], yaw: Quat::from_rotation_y(yaws[i]) };
    }
}
