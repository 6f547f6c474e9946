//! A clip on the fighter's own skeleton, as evenly spaced frames that can be measured and edited.

use crate::kind::{Body, ROOT};
use crate::math::{level, wrap, yaw};
use sinew_rig::glam::{Quat, Vec3};
use sinew_rig::{Clip, ClipBuilder, JointId, Pose, Role, Side, Transform};

/// Frames a second. A swing turns a blade by about 20° in one.
const RATE: f32 = 60.0;
/// The stored error, in leg lengths.
const TOLERANCE: f32 = 1e-3;
/// A loop's joints end within the first of these many radians of how they start, or within what they turn in this many
/// frames, up to the second.
const LOOP_GAP: [f32; 2] = [0.15, 0.5];
const FRAMES_LEFT_OUT: f32 = 3.0;
/// Joints that turn by fewer radians than this are held, and an exporter holds them for at most this many seconds.
const STILL: f32 = 3e-3;
const LONGEST_HOLD: f32 = 0.05;
/// Hips that end this many leg lengths from where they start, over a root that stays behind, carry the travel themselves.
const HIP_TRAVEL: f32 = 0.25;
/// A root within this many leg lengths of the origin is at it.
const AT_ORIGIN: f32 = 0.05;
/// The most that a clip is raised or lowered to put its feet on the ground, in leg lengths.
const FLOOR_ERROR: f32 = 0.15;

#[derive(Clone, Debug)]
pub struct Take {
    /// With the root joint at rest. There are at least two.
    pub poses: Vec<Pose>,
    /// Where the root is in each frame, from where it is in the first.
    pub roots: Vec<Transform>,
    /// In seconds.
    pub duration: f32,
}

impl Take {
    /// From a clip of the body's skeleton, whose first pose is held for `delay` seconds.
    pub fn new(body: &Body, clip: &Clip, delay: f32) -> Self {
        // A clip that starts at the origin was made facing +Z, even if its root is turned, as in some strafes. Any other
        // was recorded somewhere on a floor, facing any way.
        let first: Transform = clip.sample_joint(ROOT, 0.0);
        let turned: Quat = Quat::from_rotation_y(if level(first.translation).length() < AT_ORIGIN * body.leg {
            yaw(first.rotation)
        } else {
            0.0
        });
        let mut take: Self = Self::generate(body, delay + clip.duration(), |time, pose| {
            let _ = clip.sample((time - delay).max(0.0), pose);
            let root: Transform = pose.get(ROOT);
            let on_ground =
                Transform::new(level(root.translation), Quat::from_rotation_y(yaw(root.rotation)) * turned.conjugate());
            let _ = pose.set(ROOT, Transform::IDENTITY);
            body.transform(pose, on_ground.inverse() * root);
            on_ground
        });
        take.move_travel_to_root(body);
        take
    }

    /// `frame` writes the pose at a time and returns the root then.
    pub fn generate(body: &Body, duration: f32, mut frame: impl FnMut(f32, &mut Pose) -> Transform) -> Self {
        let duration: f32 = duration.max(1.0 / RATE);
        let steps: usize = (duration * RATE - 0.01).ceil().max(1.0) as usize;
        let mut poses: Vec<Pose> = vec![Pose::new(body.skeleton()); steps + 1];
        let roots =
            poses.iter_mut().enumerate().map(|(index, pose)| frame(duration * index as f32 / steps as f32, pose));
        let roots: Vec<Transform> = roots.collect();
        Self { roots: roots.iter().map(|root| roots[0].inverse() * *root).collect(), poses, duration }
    }

    /// The part from `from` to `to` seconds.
    pub fn part(&self, body: &Body, from: f32, to: f32) -> Self {
        Self::generate(body, to - from, |time, pose| self.sample(from + time, pose))
    }

    /// The last frame's index.
    pub fn last(&self) -> usize {
        self.poses.len() - 1
    }

    /// Seconds between frames.
    pub fn step(&self) -> f32 {
        self.duration / self.last() as f32
    }

    /// Writes the pose at `time` seconds, and returns the root then.
    pub fn sample(&self, time: f32, pose: &mut Pose) -> Transform {
        let place: f32 = (time / self.step()).clamp(0.0, self.last() as f32);
        let frame: usize = (place as usize).min(self.last() - 1);
        pose.clone_from(&self.poses[frame]);
        let _ = pose.mix(&self.poses[frame + 1], place - frame as f32);
        self.roots[frame].lerp(self.roots[frame + 1], place - frame as f32)
    }

    /// Where a joint is in each frame, relative to the root.
    pub fn track(&self, body: &Body, joint: JointId) -> Vec<Vec3> {
        self.poses.iter().map(|pose| body.position(pose, joint)).collect()
    }

    /// The head's height in each frame, over its height at rest.
    pub fn uprightness(&self, body: &Body) -> Vec<f32> {
        let head: JointId = body.humanoid.joint(Role::Head);
        let standing: f32 = body.skeleton().rest_model().position(head).y;
        self.track(body, head).into_iter().map(|point| point.y / standing).collect()
    }

    /// Whether it ends in the posture in which it starts.
    pub fn loops(&self, body: &Body) -> bool {
        // Some loops leave out the frame that would repeat the first.
        let one_frame: f32 = FRAMES_LEFT_OUT * self.posture_gap(body, self.last() - 1, self.last());
        self.posture_gap(body, 0, self.last()) < one_frame.clamp(LOOP_GAP[0], LOOP_GAP[1])
    }

    /// The same without the frame or two for which some exporters hold the first pose, and which would be a hitch in a loop.
    pub fn without_opening_hold(&self, body: &Body) -> Self {
        let held: usize = (1..self.last()).take_while(|&frame| self.posture_gap(body, 0, frame) < STILL).count();
        let start: f32 = held as f32 * self.step();
        if held == 0 || start > LONGEST_HOLD { self.clone() } else { self.part(body, start, self.duration) }
    }

    /// The largest difference between two frames in any joint of a limb, in radians.
    pub fn posture_gap(&self, body: &Body, first: usize, second: usize) -> f32 {
        let limbs = Side::BOTH.into_iter().flat_map(|side| [body.humanoid.arm(side), body.humanoid.leg(side)]);
        let gap = |joint: JointId| self.poses[first].rotation(joint).angle_between(self.poses[second].rotation(joint));
        limbs.flat_map(|[upper, lower, _]| [upper, lower]).map(gap).fold(0.0, f32::max)
    }

    /// How far the root's heading ends from where it starts, in radians.
    pub fn turn(&self) -> f32 {
        self.roots.windows(2).map(|pair| wrap(yaw(pair[1].rotation) - yaw(pair[0].rotation))).sum()
    }

    /// Raises or lowers it so that the feet stand on the ground. Retargeting can leave them a little off it.
    pub fn put_on_floor(&mut self, body: &Body) {
        let lowest =
            |pose: &Pose| Side::BOTH.map(|side| body.sole_height(pose, side)).into_iter().fold(f32::MAX, f32::min);
        let mut heights: Vec<f32> = self.poses.iter().map(lowest).collect();
        heights.sort_by(f32::total_cmp);
        let floor: f32 = heights[heights.len() / 6];
        if floor.abs() < FLOOR_ERROR * body.leg {
            self.poses
                .iter_mut()
                .for_each(|pose| body.transform(pose, Transform::from_translation(Vec3::NEG_Y * floor)));
        }
    }

    /// Has the root follow hips that walk away from it, as far as they have got along their way.
    fn move_travel_to_root(&mut self, body: &Body) {
        let hips: Vec<Vec3> = self.track(body, body.humanoid.joint(Role::Hips));
        let travel: Vec3 = level(hips[self.last()] - hips[0]);
        if travel.length() < HIP_TRAVEL * body.leg {
            return;
        }
        let mut progress: f32 = 0.0;
        for ((pose, root), at) in self.poses.iter_mut().zip(&mut self.roots).zip(&hips) {
            progress = ((*at - hips[0]).dot(travel) / travel.length_squared()).clamp(progress, 1.0);
            body.transform(pose, Transform::from_translation(-travel * progress));
            *root = *root * Transform::from_translation(travel * progress);
        }
    }

    /// The same with a root that stays where it is.
    pub fn in_place(mut self) -> Self {
        self.roots.fill(Transform::IDENTITY);
        self
    }

    /// A clip with these frames, to which events and curves can be added.
    pub fn to_clip<'a>(&self, body: &'a Body, name: &str) -> ClipBuilder<'a> {
        let times = (0..=self.last()).map(|frame| (frame as f32 * self.step()).min(self.duration));
        let mut frames = self.poses.iter().zip(&self.roots);
        Clip::builder(body.skeleton(), name, self.duration).tolerance(TOLERANCE * body.leg).poses_at(
            times,
            |_, pose| {
                if let Some((own, root)) = frames.next() {
                    pose.clone_from(own);
                    let _ = pose.set(ROOT, *root);
                }
            },
        )
    }
}
