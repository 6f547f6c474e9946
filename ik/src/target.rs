//! Where a limb or chain should go.

use glam::{Affine3A, Quat, Vec3, Vec3A};

use crate::math;

/// Where the end of a limb or chain should go: in model space for a pose, in the limb's own space for plain values.
///
/// ```
/// # use sinew_ik::{Target, glam::Vec3};
/// let target = Target::at(Vec3::new(0.3, 1.2, 0.4)).pole(Vec3::NEG_Y).soften(0.05).weight(0.5);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub(crate) position: Vec3,
    pub(crate) rotation: Option<Quat>,
    pub(crate) pole: Pole,
    pub(crate) weight: f32,
    pub(crate) soften: f32,
    pub(crate) stretch: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pole {
    Animated,
    Direction(Vec3),
    Point(Vec3),
}

impl Target {
    /// A target at `position`, in metres. The limb keeps the bend direction that the animation gave it.
    #[inline]
    pub const fn at(position: Vec3) -> Self {
        Self { position, rotation: None, pole: Pole::Animated, weight: 1.0, soften: 0.0, stretch: 1.0 }
    }

    /// Also turns the end joint to `rotation`. Without this it keeps its local rotation.
    #[inline]
    #[must_use]
    pub const fn rotation(mut self, rotation: Quat) -> Self {
        self.rotation = Some(rotation);
        self
    }

    /// Points the elbow or knee along `direction`. Within 3° of the line to the target it gives way to the animation.
    #[inline]
    #[must_use]
    pub const fn pole(mut self, direction: Vec3) -> Self {
        self.pole = Pole::Direction(direction);
        self
    }

    /// Points the elbow or knee at `point`.
    #[inline]
    #[must_use]
    pub const fn pole_at(mut self, point: Vec3) -> Self {
        self.pole = Pole::Point(point);
        self
    }

    /// How much of the correction applies, clamped to 0..=1. Default 1; at 0 nothing changes.
    #[inline]
    #[must_use]
    pub const fn weight(mut self, weight: f32) -> Self {
        self.weight = weight.clamp(0.0, 1.0);
        self
    }

    /// Eases into full extension over this share of the limb's length, so that a knee does not snap straight.
    /// The end falls a little short of targets in that zone. Clamped to 0..=1; default 0; 0.05 is typical.
    #[inline]
    #[must_use]
    pub const fn soften(mut self, share: f32) -> Self {
        self.soften = share.clamp(0.0, 1.0);
        self
    }

    /// Lets all bones lengthen evenly by up to this factor to reach. Clamped to 1..=1000; default 1, no stretch.
    #[inline]
    #[must_use]
    pub const fn stretch(mut self, cap: f32) -> Self {
        self.stretch = cap.clamp(1.0, 1000.0);
        self
    }

    #[inline]
    pub(crate) fn is_valid(&self) -> bool {
        let pole = match self.pole {
            Pole::Animated => true,
            Pole::Direction(v) | Pole::Point(v) => math::sane(v),
        };
        pole && math::sane(self.position)
            && !(self.weight + self.soften + self.stretch).is_nan()
            && self.rotation.is_none_or(|q| math::unit(q).is_some())
    }

    /// The position and pole in another space. The rotation stays as it is.
    #[inline]
    pub(crate) fn transformed(self, by: &Affine3A) -> Self {
        self.moved(|point| by.transform_point3a(point), |vector| by.transform_vector3a(vector))
    }

    /// The same, by what a change of space does to a point and to a vector.
    #[inline(always)]
    pub(crate) fn moved(mut self, point: impl Fn(Vec3A) -> Vec3A, vector: impl Fn(Vec3A) -> Vec3A) -> Self {
        self.position = point(self.position.into()).into();
        self.pole = match self.pole {
            Pole::Animated => Pole::Animated,
            Pole::Direction(v) => Pole::Direction(vector(v.into()).into()),
            Pole::Point(p) => Pole::Point(point(p.into()).into()),
        };
        self
    }

    /// The pole as a direction from `root`.
    #[inline]
    pub(crate) fn pole_from(&self, root: Vec3) -> Option<Vec3> {
        match self.pole {
            Pole::Animated => None,
            Pole::Direction(v) => Some(v),
            Pole::Point(p) => Some(p - root),
        }
    }

    /// For bones of total `length` and a target `distance` away: the stretch factor, and the distance that the
    /// unstretched bones should span.
    #[inline]
    pub(crate) fn span(&self, length: f32, distance: f32) -> (f32, f32) {
        if self.soften == 0.0 && self.stretch == 1.0 {
            return (1.0, if distance < length { distance } else { length });
        }
        let zone = self.soften * length;
        let over = distance - (length - zone);
        let span =
            if over > 0.0 && zone > 0.0 { length - zone * math::exp(-over / zone) } else { distance.min(length) };
        (if span > 0.0 { (distance / span).clamp(1.0, self.stretch) } else { 1.0 }, span)
    }
}

impl From<Vec3> for Target {
    fn from(position: Vec3) -> Self {
        Self::at(position)
    }
}
