//! Infers what a BVH file does not state, and says what was assumed.

use super::Reading;
use super::parse::{Channel, File, Joint};
use crate::import::error::Fault;
use crate::import::{Import, Positions, UpAxis};
use crate::{Humanoid, ModelPose, Pose, Role, Side, Skeleton};
use glam::Vec3;

const UNITS: [(f32, &str); 7] = [
    (1.0, "a metre"),
    (0.3048, "a foot"),
    (0.1, "a decimetre"),
    (0.0254 / 0.45, "that of the CMU database"),
    (0.0254, "an inch"),
    (0.01, "a centimetre"),
    (0.001, "a millimetre"),
];
/// An adult's thigh and shin together, and the size of anything else, in metres.
const LEG: f32 = 0.84;
const SIZE: f32 = 1.5;

pub fn reading(file: &File, settings: &Import, warnings: &mut Vec<String>) -> Result<Reading, Fault> {
    let raw = Reading { unit: 1.0, up: UpAxis::Y, adds: false };
    let skeleton = raw.skeleton(file)?;
    let on_z = Reading { up: UpAxis::Z, ..raw }.skeleton(file)?;
    let humanoid = Humanoid::detect(&skeleton).or_else(|_| Humanoid::detect(&on_z)).ok();
    let adds = settings.positions.map_or_else(
        || positions_add(file, &skeleton, humanoid.as_ref(), warnings),
        |positions| positions == Positions::Add,
    );
    let raw = Reading { adds, ..raw };
    let up = settings.up.unwrap_or_else(|| {
        let up = humanoid.as_ref().map_or(UpAxis::Y, |humanoid| up(file, raw, &skeleton, humanoid));
        warnings.push(format!("BVH states no up axis; {up:?} was assumed"));
        up
    });
    let unit = settings.unit.unwrap_or_else(|| {
        let at = |joint| skeleton.rest_model().position(joint);
        let leg =
            humanoid.map(|humanoid| humanoid.leg(Side::Left).map(at)).map(|[a, b, c]| a.distance(b) + b.distance(c));

        let ideal = leg.map_or_else(|| SIZE / skeleton.size(), |leg| LEG / leg);
        let miss = |unit: f32| crate::math::ln(unit / ideal).abs();
        let (unit, name) = UNITS.into_iter().min_by(|a, b| miss(a.0).total_cmp(&miss(b.0))).unwrap_or(UNITS[0]);
        warnings.push(format!("BVH states no unit; from the figure's size it was assumed to be {name} ({unit} m)"));
        unit
    });
    Ok(Reading { unit, up, ..raw })
}

/// Up to 32 rows, spread over the file.
fn rows(file: &File) -> impl Iterator<Item = &[f32]> {
    (0..file.frames).step_by(file.frames.div_ceil(32).max(1)).map(|frame| file.row(frame))
}

/// Channels that replace an OFFSET stay near it, and channels that add to it stay near zero. A root may go anywhere, so it
/// is asked only if no other joint has such channels.
fn positions_add(file: &File, skeleton: &Skeleton, humanoid: Option<&Humanoid>, warnings: &mut Vec<String>) -> bool {
    let vote = |joint: &Joint| {
        let axes = joint.channels.iter().filter_map(|&(channel, column)| match channel {
            Channel::Position(axis) => Some((joint.offset[axis], column)),
            _ => None,
        });
        axes.flat_map(|(offset, i)| rows(file).map(move |row| (row[i] - offset).abs() - row[i].abs())).sum::<f32>()
    };
    let inner: f32 = file.joints.iter().filter(|joint| joint.parent.is_some()).map(vote).sum();
    let (adds, sure) = if inner == 0.0 { root_adds(file, skeleton, humanoid) } else { (inner > 0.0, true) };
    if adds || !sure {
        let verb = if adds { "add to" } else { "replace" };
        let doubt = if sure { "" } else { ", though neither reading puts it on the floor; state which is meant" };
        warnings.push(format!("its position channels were taken to {verb} each OFFSET{doubt}"));
    }
    adds
}

/// Whether adding puts the figure nearer to the floor than replacing does, and whether it is then on the floor.
fn root_adds(file: &File, skeleton: &Skeleton, humanoid: Option<&Humanoid>) -> (bool, bool) {
    let root = &file.joints[0];
    let axis = 1 + usize::from(root.offset.y.abs() < root.offset.z.abs());
    let column = root.channels.iter().find(|channel| matches!(channel.0, Channel::Position(a) if a == axis));
    let (offset, Some(&(_, column))) = (root.offset[axis], column) else { return (false, true) };
    if offset.abs() < 0.1 * skeleton.size() || file.frames == 0 {
        return (false, true);
    }
    if humanoid.is_none() {
        return (rows(file).map(|row| (row[column] - offset).abs() - 4.0 * row[column].abs()).sum::<f32>() > 0.0, true);
    }
    let raw = Reading { unit: 1.0, up: UpAxis::Y, adds: false };
    let (mut pose, mut posed) = (Pose::new(skeleton), ModelPose::new(skeleton));
    let lowest = |posed: &ModelPose| {
        let joints = humanoid.into_iter().flat_map(Humanoid::iter);
        joints.map(|(_, joint)| posed.position(joint)[axis]).fold(f32::MAX, f32::min)
    };
    let mut heights: Vec<f32> = Vec::new();
    for row in rows(file) {
        skeleton.joints().zip(&file.joints).for_each(|(id, joint)| _ = pose.set(id, raw.local(joint, Some(row))));
        let _ = posed.update(skeleton, &pose);
        heights.push(lowest(&posed));
    }
    let replaced = heights.into_iter().fold(f32::MAX, f32::min);
    let misses = [replaced.abs(), (replaced + offset).abs()];
    (misses[1] < misses[0], misses[0].min(misses[1]) < 0.2 * offset.abs())
}

/// The way from the feet to the head. The motion overrules the rest pose only if it stands on the floor along its own
/// axis, since a figure may lie down for a whole take.
fn up(file: &File, raw: Reading, skeleton: &Skeleton, humanoid: &Humanoid) -> UpAxis {
    let measure = |row: Option<&[f32]>| {
        let mut pose = Pose::new(skeleton);
        skeleton.joints().zip(&file.joints).for_each(|(id, joint)| _ = pose.set(id, raw.local(joint, row)));
        let at = |role| Vec3::from(pose.model_affine(skeleton, humanoid.joint(role)).translation);
        let feet = at(Role::LeftFoot).midpoint(at(Role::RightFoot));
        let body = at(Role::Head) - feet;
        (body.normalize_or_zero(), feet.abs() / body.length())
    };
    let count = rows(file).count().max(1) as f32;
    let (moving, feet) = rows(file)
        .map(|row| measure(Some(row)))
        .fold((Vec3::ZERO, Vec3::ZERO), |a, b| (a.0 + b.0 / count, a.1 + b.1 / count));
    let resting = measure(None).0;
    let score =
        |axis: usize| resting[axis] + moving[axis] * if moving[axis] > 0.85 && feet[axis] < 0.2 { 2.0 } else { 0.5 };
    if score(2) > score(1) { UpAxis::Z } else { UpAxis::Y }
}

/// Whether the step to the second frame is a leap that no body makes, as after the T-pose that opens CMU's files.
pub fn opens_with_a_pose(file: &File, reading: Reading) -> bool {
    let step = |frame: usize| {
        let rotation = |joint, frame| reading.local(joint, Some(file.row(frame))).rotation.normalize();
        file.joints.iter().map(|joint| rotation(joint, frame).angle_between(rotation(joint, frame + 1))).sum::<f32>()
    };
    file.frames > 3 && file.frame_time < 0.05 && step(0) > 2.0 && step(0) > 4.0 * step(1).max(step(2))
}
