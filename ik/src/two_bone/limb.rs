//! The closed-form two-bone solve, on plain values.

use glam::{Affine3A, Mat3A, Quat, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4};

use crate::math::{self, TINY, arc_a, greater, perpendicular};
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
        let (inward, hinge_squared) = (self.hinge.cross(upper), self.hinge.length_squared());
        let lengths = math::dots([upper, lower, to_target, inward], [upper, lower, to_target, inward]).sqrt();
        let (a, b, distance) = (lengths.x, lengths.y, lengths.z);
        let (length, least) = (a + b, greater(1e-6 * (a + b), TINY));
        let sound = (a > least) & (b > least) & (length + distance + hinge_squared < 1e15);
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
        let span = greater(span, greater(shortest, 1e-6 * length));

        // The law of cosines for half the bend, in the form that does not cancel at either end.
        let squares = Vec2::new((span - shortest) * (span + shortest), greater(length - span, 0.0) * (length + span));
        let roots = Vec4::new(squares.x, squares.y, squares.x + squares.y, 0.0).sqrt();
        // The tip lies `along` the upper bone and `aside` from it.
        let tops = Vec4::new(roots.x, roots.y, 2.0 * a * (a - b) + squares.x, roots.x * roots.y);
        let [cos, sin, along, aside] = (tops / Vec4::new(roots.z, roots.z, 2.0 * a * span, 2.0 * a * span)).to_array();

        let pole = target.pole_from(self.root.into()).map(Vec3A::from);
        let inward = match lengths.w > greater(1e-4 * a * hinge_squared.sqrt(), 1e-15) && lengths.w < 1e18 {
            true => inward / lengths.w,
            false => self.hinge_across(u, l, pole).cross(u),
        };
        let hinge = u.cross(inward);
        // `side` is where the lower bone leaves the upper one's line. With a pole it lies on the hinge. Without, the
        // animation's departure from the hinge is kept, so that a target on the tip changes nothing.
        let (side, axis) = if pole.is_some() {
            (inward, hinge)
        } else {
            let (on, off) = (l.dot(inward), l.dot(hinge));
            let off = off / greater((on * on + off * off).sqrt(), greater(2.0 * sin * cos, 1e-3));
            let on = greater(1.0 - off * off, 0.0).sqrt();
            (inward * on + hinge * off, hinge * on - inward * off)
        };
        let bend = Quat::from_vec4((axis * sin).extend(cos)) * arc_a(l, u, -hinge);

        // `bulge` is square to the line to the tip, toward the elbow.
        let (pointing, bulge) = (u * along + side * aside, u * aside - side * along);
        let goal = if distance > 1e-6 * length { to_target / distance } else { (upper + lower).normalize_or(pointing) };
        let pole = pole.unwrap_or(Vec3A::ZERO);
        let (normal, fade) = (pole.cross(to_target), POLE_FADE * POLE_FADE * pole.length_squared());
        let squared = normal.length_squared();
        let is_clear = (squared > greater(fade * distance * distance, 1e-30)) & (squared < 1e36);
        let (swing, elbow) = if is_clear && distance > 1e-6 * length {
            let normal = normal / squared.sqrt();
            let elbow = goal.cross(normal);
            (between_frames([pointing, bulge, axis], [goal, elbow, normal]), elbow)
        } else {
            let (swing, flat) = (arc_a(pointing, goal, hinge), pole - goal * pole.dot(goal));
            let squared = flat.length_squared();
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

/// The rotation that takes one set of square unit axes to another of the same hand.
#[inline]
fn between_frames(from: [Vec3A; 3], to: [Vec3A; 3]) -> Quat {
    // The matrix is the sum of `to[i] from[i]ᵀ`, whose trace and skew part give the quaternion directly.
    let trace = (from[0] * to[0] + from[1] * to[1] + from[2] * to[2]).element_sum();
    if trace > -0.5 {
        // The sum of three cross products, with their last shuffle shared.
        let rolled = |i: usize| from[i].zxy() * to[i] - from[i] * to[i].zxy();
        let skew = (rolled(0) + rolled(1) + rolled(2)).zxy();
        return Quat::from_vec4(skew.extend(1.0 + trace) / (2.0 * (1.0 + trace).sqrt()));
    }
    // Near a half turn both vanish.
    let (from, to) = (Mat3A::from_cols(from[0], from[1], from[2]), Mat3A::from_cols(to[0], to[1], to[2]));
    Quat::from_mat3a(&(to * from.transpose())).normalize()
}

/// `swing`, and then up to all, by `share`, of the roll about `axis` from `from` to `to`.
#[cold]
fn rolled(swing: Quat, axis: Vec3A, from: Vec3A, to: Vec3A, share: f32) -> Quat {
    Quat::from_axis_angle(axis.into(), math::angle_about(axis.into(), from.into(), to.into()) * share.min(1.0)) * swing
}
