//! BVH motion capture.

mod guess;
mod parse;

use super::clips::Clips;
use super::error::{Fault, fault};
use super::{Import, UpAxis};
use crate::{JointId, Model, Skeleton, Track, Transform};
use glam::{Quat, Vec3};
use parse::{Channel, File};

/// What a file leaves unsaid.
#[derive(Clone, Copy)]
struct Reading {
    /// Metres.
    unit: f32,
    up: UpAxis,
    /// Whether position channels add to a joint's OFFSET instead of replacing it.
    adds: bool,
}

pub(super) fn read(text: &str, name: &str, settings: &Import) -> Result<Model, Fault> {
    if let Some(unit) = settings.unit.filter(|unit| !(1e-6..=1e3).contains(unit)) {
        return Err(fault!("a unit of {unit} m is not between 0.000001 and 1,000"));
    }
    let mut file = parse::parse(text)?;
    let mut warnings = std::mem::take(&mut file.warnings);
    let reading = guess::reading(&file, settings, &mut warnings)?;
    let skeleton = reading.skeleton(&file)?;

    let time = |frame: usize| (frame as f64 * file.frame_time) as f32;
    let mut keys: Vec<(f32, usize)> = (0..file.frames).map(|frame| (time(frame), frame)).collect();
    if guess::opens_with_a_pose(&file, reading) {
        warnings.push(format!("its first frame is a calibration pose; the motion starts at {} s", time(1)));
        keys.insert(1, (time(1), 0));
    }
    let mut clips = Clips::new(&skeleton, text.len());
    let mut clip = clips.start(name, keys.last().map_or(0.0, |key| key.0), keys.len())?;
    for (index, joint) in
        file.joints.iter().enumerate().filter(|(_, joint)| !joint.channels.is_empty() && file.frames > 0)
    {
        let locals: Vec<_> =
            keys.iter().map(|&(time, frame)| (time, reading.local(joint, Some(file.row(frame))))).collect();
        clip = clip
            .translation(
                JointId::new(index),
                Track::linear(locals.iter().map(|(time, local)| (*time, local.translation))),
            )
            .rotation(JointId::new(index), Track::linear(locals.iter().map(|(time, local)| (*time, local.rotation))))
            .scale(JointId::new(index), Track::linear(locals.iter().map(|(time, local)| (*time, local.scale))));
    }
    Ok(Model { clips: vec![clips.finish(clip)?], warnings, ..Model::new(skeleton.clone()) })
}

impl Reading {
    /// A joint in our units and axes, in the frame of `row` or at rest.
    fn local(self, joint: &parse::Joint, row: Option<&[f32]>) -> Transform {
        let mut local = Transform::from_translation(joint.offset);
        for (channel, value) in row.iter().flat_map(|row| joint.channels.iter().map(|&(channel, i)| (channel, row[i])))
        {
            match channel {
                Channel::Position(axis) => {
                    local.translation[axis] = value + if self.adds { joint.offset[axis] } else { 0.0 }
                }
                Channel::Rotation(axis) => {
                    local.rotation *= Quat::from_axis_angle(Vec3::AXES[axis], (value % 360.0).to_radians())
                }
                Channel::Scale(axis) => local.scale[axis] = value,
            }
        }
        local.translation *= self.unit;
        match (joint.parent, self.up) {
            (None, UpAxis::Z) => Transform::from_rotation(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2)) * local,
            _ => local,
        }
    }

    /// An End Site becomes a socket, named after its joint.
    fn skeleton(self, file: &File) -> Result<Skeleton, Fault> {
        let (mut builder, mut named) = (Skeleton::builder(), std::collections::BTreeSet::new());
        for joint in &file.joints {
            let id = builder.joint(&joint.name, joint.parent.map(JointId::new), self.local(joint, None));
            if let Some(end) = joint.end.filter(|_| named.insert(&joint.name)) {
                builder.socket(format!("{}_end", joint.name), id, Transform::from_translation(end * self.unit));
            }
        }
        Ok(builder.build()?)
    }
}
