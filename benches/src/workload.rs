//! The skeleton, clips and random numbers on which both we and ozz-animation are timed.

use sinew_rig::glam::{Quat, Vec3, vec3};
use sinew_rig::{Clip, JointId, Layer, Pose, Skeleton, Track, Transform};
use std::f32::consts::{PI, TAU};

/// A linear congruential generator, simple enough to be the same in every peer.
#[derive(Clone, Debug)]
pub struct Random(pub u32);

impl Random {
    /// The next number in 0..1.
    pub fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.0 >> 8) as f32 / (1 << 24) as f32
    }

    /// The next number in `low..high`.
    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }
}

/// The length of every clip, in seconds.
pub const DURATION: f32 = 2.0;

/// A humanoid of 64 joints with fingers and twist joints, named `j0` to `j63`.
pub fn skeleton() -> Skeleton {
    let mut builder = Skeleton::builder();
    let mut count = 0;
    let mut add = |parent: Option<JointId>, x: f32, y: f32, z: f32| {
        count += 1;
        Some(builder.joint(format!("j{}", count - 1), parent, Transform::from_translation(vec3(x, y, z))))
    };
    let root = add(None, 0.0, 0.0, 0.0);
    let hips = add(root, 0.0, 1.0, 0.0);
    let chest = (0..3).fold(hips, |below, _| add(below, 0.0, 0.12, 0.0));
    let neck = add(chest, 0.0, 0.2, 0.0);
    let head = add(neck, 0.0, 0.1, 0.0);
    for [x, y, z] in [[0.0, 0.0, 0.05], [0.03, 0.08, 0.08], [-0.03, 0.08, 0.08]] {
        add(head, x, y, z);
    }
    for s in [1.0, -1.0] {
        let clavicle = add(chest, 0.05 * s, 0.15, 0.0);
        let upper = add(clavicle, 0.12 * s, 0.0, 0.0);
        let lower = add(upper, 0.28 * s, 0.0, 0.0);
        let hand = add(lower, 0.26 * s, 0.0, 0.0);
        for k in -2..=2 {
            let knuckle = add(hand, 0.08 * s, 0.0, 0.02 * k as f32);
            let middle = add(knuckle, 0.03 * s, 0.0, 0.0);
            add(middle, 0.02 * s, 0.0, 0.0);
        }
        add(lower, 0.13 * s, 0.0, 0.0);
    }
    for s in [1.0, -1.0] {
        let thigh = add(hips, 0.1 * s, -0.05, 0.0);
        let shin = add(thigh, 0.0, -0.45, 0.0);
        let foot = add(shin, 0.0, -0.42, 0.0);
        let toes = add(foot, 0.0, -0.06, 0.12);
        add(toes, 0.0, 0.0, 0.06);
        add(shin, 0.0, -0.21, 0.0);
        add(thigh, 0.0, -0.22, 0.0);
    }
    builder.build().expect("the workload's skeleton is valid")
}

/// The source keys of one clip: 61 of each, at 30 a second.
#[derive(Clone, Debug)]
pub struct Keys {
    /// Every joint's rotation.
    pub rotations: Vec<Track<Quat>>,
    /// The first joint's translation.
    pub travel: Track<Vec3>,
}

/// The keys of clip `index`, from 0 to 3: every joint swings on three sines while the root travels.
pub fn keys(index: u32) -> Keys {
    let mut random = Random(1000 + index);
    let times = || (0..=60).map(|n| n as f32 / 30.0);
    let swing = |_| {
        let waves =
            [(); 3].map(|()| (random.range(0.1, 0.5), 1.0 + (3.0 * random.unit()).floor(), TAU * random.unit()));
        let turn =
            |t: f32| Quat::from_scaled_axis(waves.map(|(size, f, phase)| size * (PI * f * t + phase).sin()).into());
        Track::linear(times().map(|t| (t, turn(t))))
    };
    let place = |t: f32| vec3(0.05 * (PI * t).sin(), 0.03 * (TAU * t).sin(), (1.0 + 0.25 * index as f32) * t);
    Keys { rotations: (0..64).map(swing).collect(), travel: Track::linear(times().map(|t| (t, place(t)))) }
}

/// Clip `index`, built with the default tolerance and named `clip0` to `clip3`.
pub fn clip(skeleton: &Skeleton, index: u32) -> Clip {
    let Keys { rotations, travel } = keys(index);
    let builder = Clip::builder(skeleton, format!("clip{index}"), DURATION).translation(JointId::new(0), travel);
    let builder =
        skeleton.joints().zip(rotations).fold(builder, |builder, (joint, track)| builder.rotation(joint, track));
    builder.build().expect("the workload's keys are valid")
}

/// Clips 0 and 1 at 0.3125 of their length, blended 0.6 to 0.4.
pub fn check_pose(skeleton: &Skeleton) -> Pose {
    let [mut a, mut b, mut pose] = [(); 3].map(|()| Pose::new(skeleton));
    let _ = clip(skeleton, 0).sample(0.3125 * DURATION, &mut a);
    let _ = clip(skeleton, 1).sample(0.3125 * DURATION, &mut b);
    let _ = pose.blend(&[Layer::new(&a, 0.6), Layer::new(&b, 0.4)]);
    pose
}

/// 1024 model-space targets for the leg of joints 50, 51 and 52 in the check pose; most are within reach.
pub fn leg_targets(skeleton: &Skeleton) -> Vec<Vec3> {
    let hip = check_pose(skeleton).model_transform(skeleton, JointId::new(50)).translation;
    let mut random = Random(11);
    let mut signed = || random.range(-1.0, 1.0);
    (0..1024).map(|_| hip + vec3(0.4 * signed(), -0.55 + 0.3 * signed(), 0.4 * signed())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_check_pose_is_where_ozz_puts_it() {
        let skeleton = skeleton();
        let pose = check_pose(&skeleton);
        let expected =
            [(6, [0.18352, 1.6122, 0.78387]), (16, [0.83835, 1.33444, 0.35154]), (52, [0.51381, 0.14144, 0.72041])];
        for (joint, position) in expected {
            let found = pose.model_transform(&skeleton, JointId::new(joint)).translation;
            assert!(found.abs_diff_eq(position.into(), 1e-3), "joint {joint} is at {found}");
        }
        let hip = pose.model_transform(&skeleton, JointId::new(50)).translation;
        // ozz stores the two bones as 16-bit floats, which makes its leg this long, and finds 952 targets within reach.
        assert_eq!(leg_targets(&skeleton).iter().filter(|target| target.distance(hip) <= 0.869_873).count(), 952);
    }
}
