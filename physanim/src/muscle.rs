//! Muscles: torques at the joints, which change a character's shape and never its momentum.
//!
//! A stiff torque between two light bodies is unstable, and leaves the engine's joint solver to spread its effect,
//! which that does slowly. So the springs of all joints are solved together and implicitly, by Featherstone's
//! articulated-body method with each damper added to its joint's inertia (the "stable PD" of Tan, Liu and Turk). The
//! answer is a change of velocity for every body that already agrees with every joint, and that is exactly what equal
//! and opposite torques at the joints would cause.

use crate::body::Body;
use crate::drive::Parents;
use crate::glam::{Mat3A, Vec3A};

/// One body's working values during a step. World axes throughout.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    /// The joint from the first body's (small numbers keep their precision), and the centre of mass from the joint.
    pub joint: Vec3A,
    pub lever: Vec3A,
    pub inertia: Mat3A,
    /// The change of velocity that the pins ask for.
    pub pin_linear: Vec3A,
    pub pin_angular: Vec3A,
    /// The muscle's angular impulse is `impulse - damper · (the change of the joint's velocity)`.
    pub impulse: Vec3A,
    pub damper: f32,
    /// Before [`solve`], a change of velocity from outside, at the centre of mass and as if the body were free.
    /// After it, the whole change, at the joint.
    pub linear: Vec3A,
    pub angular: Vec3A,
    /// Mass, and its first and second moments, of the branch from this body on.
    moments: (f32, Vec3A, f32),
    branch: Branch,
}

/// How a branch resists being moved at its joint. For changes `ω` and `v` there, it takes the angular impulse
/// `a·ω + b·v + torque` and the linear impulse `bᵀ·ω + c·v + force`.
#[derive(Clone, Copy, Debug, Default)]
struct Branch {
    a: Mat3A,
    b: Mat3A,
    c: Mat3A,
    torque: Vec3A,
    force: Vec3A,
}

impl Work {
    /// An upper bound on the branch's moment of inertia about its joint, after [`weigh_branches`].
    pub fn branch_inertia(&self) -> f32 {
        let (mass, first, second) = self.moments;
        (second - 2.0 * first.dot(self.joint) + mass * self.joint.length_squared()).max(self.own_inertia())
    }

    fn own_inertia(&self) -> f32 {
        self.inertia.x_axis.x.max(self.inertia.y_axis.y).max(self.inertia.z_axis.z)
    }
}

pub(crate) fn weigh_branches(parents: &Parents, bodies: &[Body], work: &mut [Work]) {
    for (w, body) in work.iter_mut().zip(bodies) {
        let center = w.joint + w.lever;
        w.moments = (body.mass, center * body.mass, w.own_inertia() + body.mass * center.length_squared());
    }
    for (i, parent) in parents.iter().enumerate().rev() {
        if let Some(parent) = parent {
            let (child, sum) = (work[i].moments, &mut work[parent].moments);
            *sum = (sum.0 + child.0, sum.1 + child.1, sum.2 + child.2);
        }
    }
}

/// Finds the change of velocity of every body from the impulses and dampers of the joints.
pub(crate) fn solve(parents: &Parents, bodies: &[Body], work: &mut [Work]) {
    for (w, body) in work.iter_mut().zip(bodies) {
        let b = cross(w.lever * body.mass);
        let (a, c) = (w.inertia - b * cross(w.lever), Mat3A::IDENTITY * body.mass);
        let force = w.linear * -body.mass;
        w.branch = Branch { a, b, c, torque: w.lever.cross(force) - w.inertia * w.angular, force };
    }
    // Toward the root, each branch is folded into its parent with its own joint left free to turn.
    for (i, parent) in parents.iter().enumerate().rev() {
        let Some(parent) = parent.filter(|_| bodies[i].mass > 0.0) else { continue };
        let Work { branch: Branch { a, b, c, torque, force }, impulse, damper, joint, .. } = work[i];
        let give = inverse(a + Mat3A::IDENTITY * damper);
        let (give_a, give_b, free) = (give * a, give * b, give * (impulse - torque));
        let (a, c, force) = (give_a * damper, c - b.transpose() * give_b, force + b.transpose() * free);
        let (b, torque) = (give_b * damper, give_a * impulse + give * torque * damper);
        (work[i].branch.a, work[i].branch.b, work[i].angular) = (give, give_b, free);

        let offset = joint - work[parent].joint;
        let shift = cross(offset);
        let shifted_b = b + shift * c;
        let sum = &mut work[parent].branch;
        sum.a += a + shift * b.transpose() - shifted_b * shift;
        sum.b += shifted_b;
        sum.c += c;
        sum.torque += torque + offset.cross(force);
        sum.force += force;
    }
    // Nothing outside acts on the root; from it outward, each joint's motion follows from its parent's.
    for (i, body) in bodies.iter().enumerate() {
        let Branch { a, b, c, torque, force } = work[i].branch;
        (work[i].linear, work[i].angular) = match parents.of(i) {
            _ if body.mass == 0.0 => (Vec3A::ZERO, Vec3A::ZERO),
            None => {
                let mobility = inverse(c);
                let angular = inverse(a - b * mobility * b.transpose()) * (b * (mobility * force) - torque);
                (-(mobility * (force + b.transpose() * angular)), angular)
            }
            Some(parent) => {
                let (own, parent) = (&work[i], &work[parent]);
                let linear = parent.linear + parent.angular.cross(own.joint - parent.joint);
                // The first pass left `give` in `a`, and `give_b` in `b`.
                (linear, own.angular + a * parent.angular * own.damper - b * linear)
            }
        };
    }
}

/// The matrix that takes `x` to `v × x`.
#[inline]
fn cross(v: Vec3A) -> Mat3A {
    Mat3A::from_cols(Vec3A::new(0.0, v.z, -v.y), Vec3A::new(-v.z, 0.0, v.x), Vec3A::new(v.y, -v.x, 0.0))
}

/// The inverse of a symmetric, positive matrix of any size; zero for one that has none, such as a point's inertia.
#[inline]
fn inverse(m: Mat3A) -> Mat3A {
    let scale = 1.0 / (m.x_axis.x + m.y_axis.y + m.z_axis.z);
    let m = m * scale;
    let cofactors = Mat3A::from_cols(m.y_axis.cross(m.z_axis), m.z_axis.cross(m.x_axis), m.x_axis.cross(m.y_axis));
    let determinant = cofactors.z_axis.dot(m.z_axis);
    if determinant > 1e-9 { cofactors * (scale / determinant) } else { Mat3A::ZERO }
}
