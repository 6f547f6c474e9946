//! Posing a set of body frames by hand: every change rotates a branch about its joint.

use sinew_physanim::Placement;
use sinew_rig::math;

use crate::def::{Checked, Limb, Range};
use crate::glam::{Quat, Vec3};

/// The cosine of the furthest that a knee or an elbow is folded to reach something.
const MOST_FOLDED: f32 = -0.85;
/// A pole whose angle from the limb has a smaller sine than this counts for less: along it, no side is defined.
const CLEAR_POLE: f32 = 0.25;

pub(crate) struct Figure<'a> {
    pub def: &'a Checked,
    pub frames: &'a mut [Placement],
}

impl Figure<'_> {
    pub fn at(&self, body: usize) -> Vec3 {
        self.frames[body].position
    }

    /// The middle of a body's shape.
    pub fn center(&self, body: usize) -> Vec3 {
        self.frames[body] * self.def.bodies[body].shape.center()
    }

    pub fn center_of_mass(&self) -> Vec3 {
        let masses = self.def.bodies.iter().map(|body| body.mass);
        let moment: Vec3 = masses.enumerate().map(|(i, mass)| (self.center(i) - self.at(0)) * mass).sum();
        self.at(0) + moment / self.def.mass
    }

    /// The left, up and front (X, Y and Z) of a body of the trunk or the head.
    pub fn axes(&self, body: usize) -> Quat {
        self.def.axes_of(body, self.frames[body])
    }

    /// Moves the whole figure so that `body` is at `frame`.
    pub fn align(&mut self, body: usize, frame: Placement) {
        let back = self.frames[body].inverse();
        let origin = self.at(body);
        for own in self.frames.iter_mut() {
            let local = Placement::new(back.rotation * (own.position - origin), back.rotation * own.rotation);
            *own = frame * local;
        }
    }

    pub fn shift(&mut self, by: Vec3) {
        self.frames.iter_mut().for_each(|frame| frame.position += by);
    }

    /// Turns `body`, and all that hangs from it, about its joint by the rotation vector `turn`.
    pub fn turn(&mut self, body: usize, turn: Vec3) {
        let (pivot, turn) = (self.at(body), Quat::from_scaled_axis(turn));
        for (i, frame) in self.frames.iter_mut().enumerate().skip(body) {
            if self.def.map.is_within(i, body) {
                *frame = Placement::new(pivot + turn * (frame.position - pivot), (turn * frame.rotation).normalize());
            }
        }
    }

    /// Turns `body` by `weight` of what would take the direction `from` to `to`.
    pub fn aim(&mut self, body: usize, from: Vec3, to: Vec3, weight: f32) {
        self.turn(body, arc(from, to) * weight);
    }

    /// The axis of a limb's hinge, and its angle: 0 when straight.
    fn hinge(&self, limb: Limb) -> (Vec3, f32) {
        let axis = self.frames[limb.upper].rotation * self.def.parent_axes[limb.lower] * Vec3::X;
        let (upper, lower) = (self.at(limb.lower) - self.at(limb.upper), self.at(limb.end) - self.at(limb.lower));
        // A hinge that was described the other way round closes toward its lower limit.
        let axis = match self.def.bodies[limb.lower].limit.range {
            Range::Hinge { min, max } if -min > max => -axis,
            _ => axis,
        };
        (axis, math::atan2(upper.cross(lower).dot(axis), upper.dot(lower)))
    }

    /// Brings a knee or an elbow `weight` of the way to `angle`.
    pub fn bend(&mut self, limb: Limb, angle: f32, weight: f32) {
        let (axis, now) = self.hinge(limb);
        self.turn(limb.lower, axis * (angle - now) * weight);
    }

    /// Brings the end of a limb `weight` of the way to `goal`, with the hinge pointing toward `pole` if there is one.
    /// The ragdoll's own hinge decides how the limb folds, so the result is one that its joints allow.
    pub fn reach(&mut self, limb: Limb, goal: Vec3, pole: Option<Vec3>, weight: f32) {
        if weight <= 0.0 {
            return;
        }
        let base = self.at(limb.upper);
        let (a, b) = (base.distance(self.at(limb.lower)), self.at(limb.lower).distance(self.at(limb.end)));
        let cosine = (base.distance_squared(goal) - a * a - b * b) / (2.0 * a * b).max(1e-12);
        self.bend(limb, math::acos(cosine.clamp(MOST_FOLDED, 1.0)), weight);
        let line = (goal - base).normalize_or(Vec3::NEG_Y);
        let mut turn = Quat::from_rotation_arc((self.at(limb.end) - base).normalize_or(line), line);
        if let Some(pole) = pole {
            let (from, to) = (line.cross(turn * self.hinge(limb).0), pole.reject_from_normalized(line));
            let sure = (to.length() / (CLEAR_POLE * pole.length())).min(1.0);
            turn = Quat::from_axis_angle(line, math::atan2(from.cross(to).dot(line), from.dot(to)) * sure) * turn;
        }
        self.turn(limb.upper, short_way(turn) * weight);
    }

    /// Puts the end of a limb at `goal` and keeps its rotation: a foot.
    pub fn plant(&mut self, limb: Limb, goal: Vec3) {
        let rotation = self.frames[limb.end].rotation;
        self.reach(limb, goal, None, 1.0);
        let back = rotation * self.frames[limb.end].rotation.conjugate();
        self.turn(limb.end, short_way(back));
    }
}

/// The shortest rotation vector that takes the direction `from` to `to`.
pub(super) fn arc(from: Vec3, to: Vec3) -> Vec3 {
    let axis = from.cross(to);
    axis.normalize_or_zero() * math::atan2(axis.length(), from.dot(to))
}

/// The rotation vector of a turn, by the shorter way round.
pub(super) fn short_way(turn: Quat) -> Vec3 {
    let sine = turn.xyz().length();
    turn.xyz() * (2.0 * math::atan2(sine, turn.w.abs()) / sine.max(1e-20)).copysign(turn.w)
}
