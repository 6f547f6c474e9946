//! Turns a whole clip into one for the target.

mod contacts;
mod heading;
mod lying;
mod marks;
mod path;

use crate::Error;
use crate::plan::{Lift, Place, Plan};
use heading::Bearing;
use sinew_rig::{Clip, Pose};

/// The longest time between baked frames, in seconds. A little over 1/30, so that such clips keep their own frames.
const LONGEST_STEP: f32 = 0.034;
/// The stored error, in leg lengths.
const TOLERANCE: f32 = 3e-4;
/// The most frames times joints that a clip can have.
const MOST_FRAMES: f32 = (1 << 24) as f32;

pub fn clip(plan: &Plan, clip: &Clip, start: f32, end: f32) -> Result<Clip, Error> {
    let (source, target) = (&plan.source, &plan.target);
    let refuse = |why: String| Err(Error::invalid(format!("clip `{}`", clip.name()), why));
    if clip.joint_count() != source.skeleton.len() {
        return refuse(format!(
            "it is for {} joints, and the source has {}",
            clip.joint_count(),
            source.skeleton.len()
        ));
    }
    if !(0.0 <= start && start <= end && end <= clip.duration()) {
        return refuse(format!("{start} to {end} s is not within its {} s", clip.duration()));
    }
    let step = if plan.limbs.is_some() { LONGEST_STEP / 2.0 } else { LONGEST_STEP };
    if ((end - start) / step + clip.frame_times().len() as f32) * target.skeleton.len() as f32 > MOST_FRAMES {
        return refuse(format!("{} s are too long to bake for {} joints", end - start, target.skeleton.len()));
    }
    let times = frame_times(clip, start, end, step);
    let mut from = Pose::new(&source.skeleton);
    let (mut places, mut bearings, mut feet): (Vec<Place>, Vec<Bearing>, [Vec<_>; 2]) = Default::default();
    for i in 0..times.len() {
        sample_frame(clip, &times, i, &mut from);
        places.push(plan.travel.place(source, &from));
        bearings.push(Bearing::of(source, &from));
        for (side, foot) in feet.iter_mut().enumerate() {
            foot.extend(plan.limbs.as_ref().map(|limbs| limbs.footing(plan, &from, side)));
        }
    }
    if source.root.is_none() {
        let elapsed: Vec<f32> = times.iter().map(|time| time - start).collect();
        path::smooth(&elapsed, &mut places, bearings, path::loops(source, clip, start, end), target);
    }
    let holds = feet.map(|foot| contacts::holds(&times, &foot, target));
    let mut frame = 0;
    let builder = Clip::builder(plan.target_skeleton(), clip.name(), end - start).tolerance(TOLERANCE * target.leg);
    let builder = builder.poses_at(times.iter().map(|time| time - start), |_, onto| {
        sample_frame(clip, &times, frame, &mut from);
        let lift = if plan.is_copy() { Lift::default() } else { lying::lift(plan, &from, onto, places[frame]) };
        plan.pose(&from, onto, places[frame], Some([holds[0][frame], holds[1][frame]]), lift);
        frame += 1;
    });
    Ok(marks::carry(builder, clip, start, end).build()?)
}

/// The clip's own frames, and more wherever they are over `step` apart.
fn frame_times(clip: &Clip, start: f32, end: f32, step: f32) -> Vec<f32> {
    let inner = clip.frame_times().iter().copied().filter(|&time| start < time && time < end);
    let own: Vec<f32> = [start].into_iter().chain(inner).chain([end]).collect();
    let between = own.windows(2).flat_map(|span| {
        let parts = ((span[1] - span[0]) / step).ceil().max(1.0);
        (0..parts as u32).map(move |i| (span[0] + (span[1] - span[0]) * (i as f32 / parts)).min(span[1]))
    });
    between.chain([end]).collect()
}

/// The pose at one of `times`. The first of two frames at one time is the pose before a jump.
fn sample_frame(clip: &Clip, times: &[f32], frame: usize, pose: &mut Pose) {
    let time = times[frame];
    let _ = clip.sample(if times.get(frame + 1) == Some(&time) { time * (1.0 - 1e-6) } else { time }, pose);
}
