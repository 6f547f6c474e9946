//! The closed-form two-bone solve, on plain values.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

use crate::math::{self, TINY, arc_a, perpendicular};
use crate::{Status, Target};

/// An end this near its target, as a share of the limb's length, has reached it.
pub(crate) const REACHED: f32 = 1e-5;
/// Sine of the angle between pole and limb below which the animation takes over.
const POLE_FADE: f32 = 0.05;

/// An arm or leg as three points in any one space, for engines with their own skeleton type.
///
/// ```
/// # use sinew_ik::{Limb, Target, glam::Vec3};
/// let arm = Limb::new(Vec3::ZERO, Vec3::new(0.3, 0.0, 0.0), Vec3::new(0.6, 0.0, 0.0));
/// let bend = arm.solve(Target::at(Vec3::new(0.4, 0.0, 0.0)).pole(Vec3::Y));
/// assert!(bend.mid.distance(Vec3::new(0.2, 0.2236, 0.0)) < 1e-4);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limb {
    root: Vec3A,
    mid: Vec3A,
    tip: Vec3A,
    hinge: Vec3A,
}

/// The answer of [`Limb::solve`], in the limb's space.
///
/// The upper bone's new rotation is `upper * old`, and the lower bone's is `upper * lower * old`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bend {
    /// The turn of the whole limb about its root.
    pub upper: Quat,
    /// The turn of the lower bone about the middle joint, before `upper`.
    pub lower: Quat,
    /// The new elbow or knee.
    pub mid: Vec3,
    /// The new wrist or ankle.
    pub tip: Vec3,
    /// The factor by which both bones lengthen.
    pub stretch: f32,
    /// How it went.
    pub status: Status,
}

impl Bend {
    /// The two turns as local corrections: each joint's new local rotation is `old * correction`.
    ///
    /// `upper` and `lower` place the two joints in the limb's space before the solve. They may be evenly scaled or
    /// mirrored.
    #[inline]
    pub fn local(&self, upper: &Affine3A, lower: &Affine3A) -> [Quat; 2] {
        [math::into_frame(&upper.matrix3, self.upper), math::into_frame(&lower.matrix3, self.lower)]
    }
}

impl Limb {
    /// A limb from shoulder or hip, elbow or knee, and wrist or ankle.
    #[inline]
    pub fn new(root: Vec3, mid: Vec3, tip: Vec3) -> Self {
        Self { root: root.into(), mid: mid.into(), tip: tip.into(), hinge: Vec3A::ZERO }
    }

    /// Sets the axis, in the limb's space, about which a positive turn bends the middle joint further.
    ///
    /// Without it the limb bends in the plane in which it is already bent, which a straight limb does not have.
    #[inline]
    #[must_use]
    pub fn hinge(mut self, axis: Vec3) -> Self {
        self.hinge = axis.into();
        self
    }

    /// Bends and swings the limb to `target`. The target's rotation is for the caller to apply to the end joint.
    #[inline]
    pub fn solve(&self, target: impl Into<Target>) -> Bend {
        let target = target.into();
        let (upper, lower) = (self.mid - self.root, self.tip - self.mid);
        let to_target = Vec3A::from(target.position) - self.root;
        let lengths = Vec3A::new(upper.length_squared(), lower.length_squared(), to_target.length_squared());
        let (a, b, distance) = (lengths.x.sqrt(), lengths.y.sqrt(), lengths.z.sqrt());
        let length = a + b;
        let sound = a.min(b) > TINY.max(1e-6 * length) && length + distance + self.hinge.length_squared() < 1e15;
        if !(sound && target.is_valid()) {
            return self.unchanged(Status::BadNumber);
        }
        let (u, l) = (upper / a, lower / b);

        let (stretch, span) = target.span(length, distance);
        let shortest = (a - b).abs();
        let reach = if distance - span * stretch > REACHED * length {
            Status::OutOfReach
        } else if shortest - distance > REACHED * length {
            Status::TooClose
        } else {
            Status::Ok
        };
        // A limb that is folded flat has no direction, so it stays open by a hair.
        let span = span.max(shortest).max(1e-6 * length);

        // The law of cosines for half the bend, in the form that does not cancel at either end.
        let (cos, sin) = ((span - shortest) * (span + shortest), (length - span).max(0.0) * (length + span));
        let (cos, sin) = ((cos / (cos + sin)).sqrt(), (sin / (cos + sin)).sqrt());
        let across = 2.0 * sin * cos;

        let pole = target.pole_from(self.root.into()).map(Vec3A::from);
        let hinge = self.hinge_across(u, l, pole);
        let inward = hinge.cross(u);
        // `side` is where the lower bone leaves the upper one's line. With a pole it lies on the hinge. Without, the
        // animation's departure from the hinge is kept, so that a target on the tip changes nothing.
        let side = if pole.is_some() {
            inward
        } else {
            let (on, off) = (l.dot(inward), l.dot(hinge));
            let off = off / (on * on + off * off).sqrt().max(across).max(1e-3);
            inward * (1.0 - off * off).max(0.0).sqrt() + hinge * off
        };
        let bend = Quat::from_vec4((u.cross(side) * sin).extend(cos)) * arc_a(l, u, -hinge);

        // The tip lies `along` the upper bone and `aside` from it; `bulge` is square to that line, toward the elbow.
        let (along, aside) = ((a - b + 2.0 * b * cos * cos) / span, b * across / span);
        let (pointing, bulge) = (u * along + side * aside, u * aside - side * along);
        let goal = if distance > 1e-6 * length { to_target / distance } else { (upper + lower).normalize_or(pointing) };
        let pole = pole.unwrap_or(Vec3A::ZERO);
        let flat = pole - goal * pole.dot(goal);
        let (squared, fade) = (flat.length_squared(), POLE_FADE * POLE_FADE * pole.length_squared());
        let (swing, elbow) = if squared > fade.max(1e-30) {
            let elbow = flat / squared.sqrt();
            (between_frames([pointing, bulge, side.cross(u)], [goal, elbow, goal.cross(elbow)]), elbow)
        } else {
            let swing = arc_a(pointing, goal, hinge);
            let swing = if squared > 1e-30 { rolled(swing, goal, swing * bulge, flat, squared / fade) } else { swing };
            (swing, swing * bulge)
        };

        if target.weight < 1.0 {
            return self.weighted(swing, bend, stretch, target.weight, reach);
        }
        Bend {
            upper: swing,
            lower: bend,
            mid: (self.root + (goal * along + elbow * aside) * (a * stretch)).into(),
            tip: (self.root + goal * (span * stretch)).into(),
            stretch,
            status: reach,
        }
    }

    /// The unit hinge, square to the upper bone `u`.
    #[inline]
    fn hinge_across(&self, u: Vec3A, l: Vec3A, pole: Option<Vec3A>) -> Vec3A {
        if self.hinge != Vec3A::ZERO {
            return perpendicular(self.hinge, u);
        }
        let bent = u.cross(l);
        perpendicular(if bent.length_squared() > 1e-8 { bent } else { pole.unwrap_or(Vec3A::Z).cross(u) }, u)
    }

    fn weighted(&self, upper: Quat, lower: Quat, stretch: f32, weight: f32, reach: Status) -> Bend {
        if weight == 0.0 {
            return self.unchanged(reach);
        }
        let (upper, lower) = (math::part(upper, weight), math::part(lower, weight));
        let stretch = 1.0 + (stretch - 1.0) * weight;
        let mid = self.root + upper * (self.mid - self.root) * stretch;
        let tip = mid + upper * (lower * (self.tip - self.mid)) * stretch;
        Bend { upper, lower, mid: mid.into(), tip: tip.into(), stretch, status: reach }
    }

    #[cold]
    fn unchanged(&self, reach: Status) -> Bend {
        let (mid, tip) = (self.mid.into(), self.tip.into());
        Bend { upper: Quat::IDENTITY, lower: Quat::IDENTITY, mid, tip, stretch: 1.0, status: reach }
    }
}

/// The rotation that takes one set of square unit axes to another.
#[inline]
fn between_frames(from: [Vec3A; 3], to: [Vec3A; 3]) -> Quat {
    // The matrix is the sum of `to[i] from[i]ᵀ`, whose trace and skew part give the quaternion directly.
    let trace = (from[0] * to[0] + from[1] * to[1] + from[2] * to[2]).element_sum();
    if trace > -0.5 {
        let skew = from[0].cross(to[0]) + from[1].cross(to[1]) + from[2].cross(to[2]);
        return Quat::from_vec4(skew.extend(1.0 + trace).normalize());
    }
    // Near a half turn both vanish.
    let [from, to] = [from, to].map(|[x, y, z]| Mat3A::from_cols(x, y, z));
    Quat::from_mat3a(&(to * from.transpose())).normalize()
}

/// `swing`, and then `share` of the roll about `axis` from `from` to `to`.
#[cold]
fn rolled(swing: Quat, axis: Vec3A, from: Vec3A, to: Vec3A, share: f32) -> Quat {
    Quat::from_axis_angle(axis.into(), math::angle_about(axis.into(), from.into(), to.into()) * share) * swing
}
