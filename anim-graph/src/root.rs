//! Root motion: measuring it on a clip, and taking it off the pose.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Quat, Vec3, Vec4};
use sinew_rig::{Clip, JointId, Skeleton, Transform, math};

/// A move of the whole character, in its model space at the start of the move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RootMotion {
    /// In metres.
    pub translation: Vec3,
    /// The turn about +Y in radians, toward the left of a character that faces +Z. It may exceed a full turn.
    pub yaw: f32,
}

impl RootMotion {
    /// No motion.
    pub const ZERO: Self = Self { translation: Vec3::ZERO, yaw: 0.0 };

    /// The move as a transform: a character's new place in the world is `old * motion.to_transform()`.
    pub fn to_transform(self) -> Transform {
        Transform::new(self.translation, Quat::from_rotation_y(self.yaw))
    }

    /// This move and then `next`.
    #[must_use]
    #[inline]
    pub fn then(self, next: Self) -> Self {
        Self { translation: self.translation + turned(next.translation, self.yaw), yaw: self.yaw + next.yaw }
    }

    /// The move from the end of this one to the end of `other`, which starts where this does.
    #[inline]
    pub(crate) fn to(self, other: Self) -> Self {
        Self { translation: turned(other.translation - self.translation, -self.yaw), yaw: other.yaw - self.yaw }
    }

    /// This plus `weight` times `other`.
    pub(crate) fn plus(self, other: Self, weight: f32) -> Self {
        Self { translation: self.translation + other.translation * weight, yaw: self.yaw + other.yaw * weight }
    }

    pub(crate) fn lerp(self, other: Self, weight: f32) -> Self {
        Self::ZERO.plus(self, 1.0 - weight).plus(other, weight)
    }
}

#[inline]
fn turned(v: Vec3, yaw: f32) -> Vec3 {
    if yaw == 0.0 {
        return v;
    }
    let (sin, cos) = math::sin_cos(yaw);
    turned_by(v, sin, cos)
}

fn turned_by(v: Vec3, sin: f32, cos: f32) -> Vec3 {
    Vec3::new(cos * v.x + sin * v.z, v.y, cos * v.z - sin * v.x)
}

/// An angle brought within a half turn of zero.
pub(crate) fn wrapped(angle: f32) -> f32 {
    (angle + PI).rem_euclid(TAU) - PI
}

/// The joint that carries root motion, and what is taken from it.
#[derive(Clone, Debug)]
pub(crate) struct RootJoint {
    pub joint: JointId,
    pub montages_only: bool,
    /// The joint's parent at rest, in model space, and its inverse.
    parent: [Affine3A; 2],
    /// Model +Y in the parent's space, as an axis of rotation.
    up: Vec3,
    rest: Transform,
    /// 1 for each of x, y, z and yaw that is taken.
    taken: Vec4,
    steady: bool,
}

/// Where a clip has taken the character at each of its frames: x, y, z and a yaw that does not wrap.
#[derive(Clone, Debug)]
pub(crate) struct RootTrack {
    /// At least two.
    frames: Vec<RootFrame>,
    /// The mean number of them in a second.
    rate: f32,
}

#[derive(Clone, Copy, Debug)]
struct RootFrame {
    place: Vec4,
    time: f32,
    /// One over the seconds to the next frame.
    per_span: f32,
    /// The length of the path up to here.
    distance: f32,
}

impl RootJoint {
    /// `None` if the joint's parent is scaled to nothing.
    pub fn new(skeleton: &Skeleton, joint: JointId, def: &crate::def::Root, steady: bool) -> Option<Self> {
        let parent = skeleton.parent(joint).map_or(Affine3A::IDENTITY, |parent| skeleton.rest_model().affine(parent));
        let inverse = Some(parent.inverse()).filter(Affine3A::is_finite)?;
        Some(Self {
            joint,
            montages_only: def.montages_only,
            parent: [parent, inverse],
            up: inverse.transform_vector3(Vec3::Y).try_normalize()? * parent.matrix3.determinant().signum(),
            rest: skeleton.rest_pose().get(joint),
            taken: Vec4::new(1.0, def.vertical.into(), 1.0, def.yaw.into()),
            steady,
        })
    }

    /// `None` for a clip that has nothing to take.
    pub fn measure(&self, clip: &Clip) -> Option<RootTrack> {
        let mut times = clip.frame_times().to_vec();
        let rest = self.parent[0].transform_point3(self.rest.translation);
        let mut yaw = 0.0;
        let place = |&time: &f32| {
            let local = clip.sample_joint(self.joint, time);
            let turn = local.rotation * self.rest.rotation.conjugate();
            yaw += wrapped(2.0 * math::atan2(turn.xyz().dot(self.up), turn.w) - yaw);
            // The character turns about its origin, from which the joint rests some way off.
            let pivot = turned(rest, yaw * self.taken.w);
            (self.parent[0].transform_point3(local.translation) - pivot).extend(yaw) * self.taken
        };
        let mut places: Vec<Vec4> = times.iter().map(place).collect();
        if self.steady {
            (times, places) = (vec![0.0, clip.duration()], vec![Vec4::ZERO, places[places.len() - 1] - places[0]]);
        }
        let mut frames: Vec<RootFrame> = Vec::with_capacity(times.len());
        for (index, (&time, &place)) in times.iter().zip(&places).enumerate() {
            let distance = frames.last().map_or(0.0, |last| last.distance + (place - last.place).truncate().length());
            let per_span = times.get(index + 1).map_or(0.0, |next| (1.0 / (next - time)).min(f32::MAX));
            frames.push(RootFrame { place, time, per_span, distance });
        }
        let rate = (times.len() - 1) as f32 / clip.duration();
        places.iter().any(|place| place.abs().max_element() > 1e-6).then_some(RootTrack { frames, rate })
    }

    /// The joint's `local` transform without `motion`.
    #[inline]
    pub fn strip(&self, mut local: Transform, motion: RootMotion) -> Transform {
        let position = self.parent[0].transform_point3(local.translation) - motion.translation;
        let (sin, cos) = if motion.yaw == 0.0 { (0.0, 1.0) } else { math::sin_cos(-0.5 * motion.yaw) };
        local.translation =
            self.parent[1].transform_point3(turned_by(position, 2.0 * sin * cos, 1.0 - 2.0 * sin * sin));
        local.rotation = Quat::from_vec4((self.up * sin).extend(cos)) * local.rotation;
        local
    }
}

impl RootTrack {
    /// The frames around `time`, and the share of the way from one to the other.
    #[inline(always)]
    fn locate(&self, time: f32) -> (&RootFrame, &RootFrame, f32) {
        // Most clips have evenly spaced frames, and then the guess spares the search.
        let guess = (time * self.rate) as u32 as usize;
        let (from, to) = match self.frames.get(guess..).and_then(<[RootFrame]>::first_chunk) {
            Some([from, to]) if from.time <= time && time < to.time => (from, to),
            _ => {
                let next = self.frames.partition_point(|frame| frame.time <= time).clamp(1, self.frames.len() - 1);
                (&self.frames[next - 1], &self.frames[next])
            }
        };
        (from, to, if time < to.time { ((time - from.time) * from.per_span).clamp(0.0, 1.0) } else { 1.0 })
    }

    #[inline]
    pub fn at(&self, time: f32) -> RootMotion {
        let (from, to, share) = self.locate(time);
        let place = from.place.lerp(to.place, share);
        RootMotion { translation: place.truncate(), yaw: place.w }
    }

    pub fn distance(&self, time: f32) -> f32 {
        let (from, to, share) = self.locate(time);
        from.distance + (to.distance - from.distance) * share
    }
}
