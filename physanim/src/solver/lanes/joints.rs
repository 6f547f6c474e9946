//! Each joint's motor and limits for one substep.
//!
//! A limit is a range for the joint's spin about an axis: as much as takes it to the limit by the end of the substep.
//! A joint that is beyond its limit, as when a clip left it there, may go no further, and is brought back slowly.

use fearless_simd::Simd;

use super::batch::{Batch, Torque};
use crate::lanes::{Real, Rotation, Vector, Wide, own_frame};
use crate::solver::link::Kind;

/// A joint that is beyond a limit is brought back at this rate (1/s), and no faster than this (rad/s).
const CORRECTION: f32 = 25.0;
const CLOSING: f32 = 2.0;
/// The room that a pinned link has beyond its target, where that is outside the limits, rad.
const MARGIN: f32 = 0.05;
/// A swing along the edge of its cone leaves the cone on the tangent. It may do so by this much in a substep, rad.
const OVERRUN: f32 = 0.015;

/// No limited joint turns by more than this in a substep, rad. Its axes are those of the substep's start, and an impact
/// on a foot would turn it so far that they no longer held.
const MOST_TURN: f32 = 0.25;

/// A limit outweighs its joint's motor this many times, so that no gain can push through it.
const OVER_MOTOR: f32 = 40.0;
/// A joint with dry friction counts as stuck below this spin, rad/s.
const STUCK: f32 = 1e-3;

/// An axis, and how far the joint may turn about it each way, rad. Negative where it is beyond the limit.
#[derive(Clone, Copy)]
struct Room<S: Simd> {
    axis: Vector<S>,
    back: Real<S>,
    ahead: Real<S>,
}

/// The mass of a branch, with its first and second moments about its joint.
#[derive(Clone, Copy)]
struct Moments<S: Simd> {
    mass: Real<S>,
    first: Vector<S>,
    second: Real<S>,
}

impl<S: Simd> Batch<S> {
    #[inline(always)]
    pub fn prepare_joints(&mut self) {
        for i in (0..self.places.len()).rev() {
            own_frame!(self.simd, {
                let inertia = self.weigh_branch(i);
                if i > 0 {
                    self.set_limits(i);
                    self.set_torque(i, inertia);
                }
            });
        }
    }

    /// An upper bound on the moment of inertia of the branch from a link on, about its joint. Children come first. They
    /// leave their moments in the parent's `children`, which the passes do not need yet.
    #[inline(always)]
    fn weigh_branch(&mut self, i: usize) -> Real<S> {
        let (link, node) = (&self.links[i], &mut self.nodes[i]);
        let second = link.inertia.largest_diagonal() + node.moment.dot(link.lever);
        let mut own = Moments { mass: node.mass, first: node.moment, second };
        if std::mem::take(&mut node.has_children) {
            own.mass += node.children.linear.xx;
            own.first += node.children.impulse.linear;
            own.second += node.children.angular.xx;
        }
        if i > 0 {
            let arm = node.arm;
            let first = own.first + arm * own.mass;
            let mut up = Moments { mass: own.mass, first, second: own.second + arm.dot(first + own.first) };
            let parent = &mut self.nodes[self.places[i].parent];
            let sum = &mut parent.children;
            if std::mem::replace(&mut parent.has_children, true) {
                up.mass += sum.linear.xx;
                up.first += sum.impulse.linear;
                up.second += sum.angular.xx;
            }
            (sum.linear.xx, sum.impulse.linear, sum.angular.xx) = (up.mass, up.first, up.second);
        }
        own.second
    }

    /// A muscle is sized for the `inertia` of the whole branch that it turns.
    #[inline(always)]
    fn set_torque(&mut self, i: usize, inertia: Real<S>) {
        let (dt, parent) = (self.dt(), self.places[i].parent);
        let (link, aim) = (&self.links[i], &self.aims[i]);
        let (spring, damper) = link.muscle.weakened(self.needs.weakness.then_some(aim.vigour)).factors(dt);
        let mut push = Vector::zero(self.simd);
        // Drag with no spring is friction: it resists all motion of the joint, whatever the animation does.
        if self.needs.targets {
            push = ((aim.error * spring + aim.spin * damper) * inertia).only(spring.is_positive());
        }
        let mut cap = (link.muscle.max_acceleration * inertia).min(link.muscle.max_force) * dt;
        let mut damper = damper * inertia;
        if self.needs.servos {
            let wanted = self.links[parent].motion.rotation.after(aim.servo.target);
            let error = wanted.after(link.motion.rotation.inverse()).rotation_vector();
            push += (aim.servo.torque + error * aim.servo.stiffness) * dt;
            damper += (aim.servo.damping + aim.servo.stiffness * dt) * dt;
            cap += aim.servo.max_torque * dt;
        }
        // Dry friction is the damper that gives its torque at the present spin.
        let (spin, friction) =
            (link.motion.angular - self.links[parent].motion.angular, self.whole.joint_friction * inertia * dt);
        damper += friction / spin.length().at_least(STUCK);
        cap += friction;
        if self.places[i].kind == Kind::Hinge {
            let axis = self.nodes[i].rows[0].axis;
            push = axis * axis.dot(push);
        }
        // The share that would keep it within its cap if the branch were alone. The passes correct it.
        let wanted = (push - spin * damper).length();
        let urgency = damper / inertia;
        let share = (wanted - cap * urgency).max(cap).factor_within(cap);
        self.nodes[i].limit_weight = link.limit.weight + damper * OVER_MOTOR;
        self.nodes[i].torque = Torque { push, damper, cap, share, urgency };
    }

    #[inline(always)]
    fn set_limits(&mut self, i: usize) {
        let (kind, parent) = (self.places[i].kind, self.places[i].parent);
        if kind == Kind::Free {
            return;
        }
        let (link, above) = (&self.links[i], &self.links[parent].motion);
        let frame = above.rotation.after(link.limit.parent_axes);
        let rooms = own_frame!(self.simd, {
            let turn = frame.inverse().after(link.motion.rotation.after(link.limit.axes)).shortest();
            if kind == Kind::Hinge { hinge(turn, link.limit.range) } else { cone(turn, link.limit.range) }
        });
        let (axes, rate, spin) = (frame.matrix(), self.dt().recip(), link.motion.angular - above.angular);
        let fastest = rate * MOST_TURN;
        for (row, room) in self.nodes[i].rows.iter_mut().zip(&rooms) {
            row.axis = axes.apply(room.axis);
            row.rate = row.axis.dot(spin);
            let (back, ahead) = (room.back * rate, room.ahead * rate);
            let (down, up) =
                ((room.back * CORRECTION).at_least(-CLOSING), (room.ahead * CORRECTION).at_least(-CLOSING));
            (row.low, row.high) = (-back.max(down.at_most(0.0)).min(fastest), ahead.max(up.at_most(0.0)).min(fastest));
            // A range of no width has to be narrowed from both ends.
            let is_locked = !(room.back + room.ahead).is_positive();
            row.low = row.high.or(is_locked & ahead.is_negative(), row.low);
            row.high = row.low.or(is_locked, row.high);
            if self.needs.pins {
                // An animation that a link is pinned to has the last word.
                let aim = &self.aims[i];
                let pinned = (aim.pins.position.damping + aim.pins.position.stiffness).is_positive()
                    | (aim.pins.rotation.damping + aim.pins.rotation.stiffness).is_positive();
                let wanted = row.axis.dot(aim.spin + aim.error * rate);
                row.low = row.low.min(wanted - rate * MARGIN).or(pinned, row.low);
                row.high = row.high.max(wanted + rate * MARGIN).or(pinned, row.high);
            }
        }
    }
}

/// `turn` is the link's rotation in the joint's axes, with a W that is not negative. The axes are the joint's too.
#[inline(always)]
fn hinge<S: Simd>(turn: Rotation<S>, range: Vector<S>) -> [Room<S>; 3] {
    let (zero, one) = (turn.x.same(0.0), turn.x.same(1.0));
    let (middle, half) = ((range.x + range.y) * 0.5, (range.y - range.x) * 0.5);
    let angle = (turn.x.half_plane_angle(turn.w) * 2.0 - middle).wrapped();
    // The link's X leans toward Y by a turn about Z, and away from Z by a turn about Y.
    let bone = turn.matrix().transposed().x;
    let (about_y, about_z) = (-bone.z, bone.y);
    [
        Room { axis: Vector::new(one, zero, zero), back: half + angle, ahead: half - angle },
        Room { axis: Vector::new(zero, one, zero), back: about_y, ahead: -about_y },
        Room { axis: Vector::new(zero, zero, one), back: about_z, ahead: -about_z },
    ]
}

/// The rotation is a twist about X, and then a swing about an axis across it. The three axes are those in which the
/// twist grows, the swing leaves the ellipse, and the swing runs along it.
#[inline(always)]
fn cone<S: Simd>(turn: Rotation<S>, range: Vector<S>) -> [Room<S>; 3] {
    let (zero, one) = (turn.x.same(0.0), turn.x.same(1.0));
    let cos_half = (turn.w * turn.w + turn.x * turn.x).sqrt().at_least(1e-4);
    let sin_half = (turn.y * turn.y + turn.z * turn.z).sqrt();
    let (twist, swing) = (turn.x.half_plane_angle(turn.w) * 2.0, sin_half.half_plane_angle(cos_half) * 2.0);
    let (y, z) = (turn.y * turn.w - turn.z * turn.x, turn.z * turn.w + turn.y * turn.x);
    let length = (y * y + z * z).sqrt();
    let has_axis = length.above(one.same(1e-6));
    let axis = Vector::new(zero, (y / length).or(has_axis, one), (z / length).only(has_axis));
    let (cos, sin) = (one - sin_half * sin_half * 2.0, sin_half * cos_half * 2.0);
    let halfway = Vector::new(cos_half, axis.z * sin_half, -axis.y * sin_half);
    // The cross product of the link's X with the swing's axis.
    let sideways = Vector::new(sin, -axis.z * cos, axis.y * cos);

    let (tight_y, tight_z) = ((range.x * range.x).recip(), (range.y * range.y).recip());
    let edge = (axis.y * axis.y * tight_y + axis.z * axis.z * tight_z).sqrt().recip();
    // Away from its axes an ellipse's edge is not square to the radius. This is the tangent of the difference.
    let stretch = (swing / sin.at_least(1e-6)).clamp(one, one.same(10.0));
    let slant = stretch * edge * edge * axis.y * axis.z * (tight_z - tight_y);
    let straight = (slant * slant + 1.0).sqrt().recip();
    let (narrow, used) = (range.x.min(range.y), swing / edge);
    let aside = (narrow * (narrow * (one - used * used).at_least(0.0) + 2.0 * OVERRUN)).sqrt();
    [
        // A swing by θ slows the twist's axis by cos(θ/2).
        Room { axis: halfway, back: (range.z + twist) * cos_half, ahead: (range.z - twist) * cos_half },
        Room { axis: (axis + sideways * slant) * straight, back: edge + swing, ahead: (edge - swing) * straight },
        Room { axis: (sideways - axis * slant) * straight, back: aside, ahead: aside },
    ]
}
