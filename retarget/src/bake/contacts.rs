//! Holds a foot still for as long as the source's is.
//!
//! The goal for a single pose is exact while a foot stands or rolls. A pivot moves it, by the difference in foot length
//! and stance between the figures; that takes the whole contact to undo.

use crate::figure::Figure;
use crate::plan::Footing;
use glam::Vec3;

/// A point of the foot is planted below this speed, in leg lengths a second, and this height, in leg lengths.
const SLOW: f32 = 0.4;
const LOW: f32 = 0.25;
/// The most that a goal is moved, in leg lengths.
const MOST: f32 = 0.2;

/// What to add to the foot's goal in each frame; zeros if there is no IK, and so no `foot`.
pub fn holds(times: &[f32], foot: &[Footing], target: &Figure) -> Vec<Vec3> {
    let mut holds = vec![Vec3::ZERO; times.len()];
    // The slide that the goal would add in each step, where the ankle or the ball is planted.
    let slide = |(i, pair): (usize, &[Footing])| {
        let moved = [0, 1].map(|point| pair[1].source[point] - pair[0].source[point]);
        let point = usize::from(moved[1].length() < moved[0].length());
        let low = pair[0].source[point].y - target.origin.y - target.ankle < LOW * target.leg;
        let planted = low && moved[point].length() <= SLOW * target.leg * (times[i + 1] - times[i]);
        planted.then(|| (pair[1].goal[point] - pair[0].goal[point] - moved[point]).with_y(0.0))
    };
    let slides: Vec<Option<Vec3>> = foot.windows(2).enumerate().map(slide).collect();
    let (mut start, mut previous) = (0, None);
    for steps in slides.chunk_by(|a, b| a.is_some() == b.is_some()) {
        let end = start + steps.len();
        if steps[0].is_some() {
            for (i, slide) in steps.iter().flatten().enumerate() {
                holds[start + i + 1] = holds[start + i] - *slide;
            }
            let mean = holds[start..=end].iter().sum::<Vec3>() / (steps.len() + 1) as f32;
            holds[start..=end].iter_mut().for_each(|hold| *hold = (*hold - mean).clamp_length_max(MOST * target.leg));
            bridge(times, &mut holds, previous.unwrap_or(0), start);
            previous = Some(end);
        }
        start = end;
    }
    bridge(times, &mut holds, previous.unwrap_or(0), times.len() - 1);
    holds
}

/// Fills the frames between two others, while the foot is in the air.
fn bridge(times: &[f32], holds: &mut [Vec3], from: usize, to: usize) {
    for i in from + 1..to {
        holds[i] = holds[from].lerp(holds[to], (times[i] - times[from]) / (times[to] - times[from]).max(1e-9));
    }
}
