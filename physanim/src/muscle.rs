//! Muscles: springs at the joints that change a character's shape and never its momentum.
//!
//! Equal and opposite torques on two light bodies leave the engine's joint solver to spread the effect, which it does
//! slowly and with jitter. So each muscle turns its whole branch about its joint, a motion that already agrees with
//! every joint, and then the rigid motion that carries the net momentum of all that is taken off again.

use crate::body::Body;
use crate::glam::{Mat3, Vec3};

/// One body's working values during a step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    /// The centre of mass from the first body's origin (small numbers keep their precision), and the world inertia.
    pub center: Vec3,
    pub inertia: Mat3,
    /// The change of velocity that the pins ask for.
    pub pin_linear: Vec3,
    pub pin_angular: Vec3,
    /// On entry to [`spread`], `angular` is the change that the muscle asks of its joint; after it, both are the body's.
    pub linear: Vec3,
    pub angular: Vec3,
    /// Whether the body is, or hangs from, one that cannot move and so takes any reaction.
    anchored: bool,
    /// Mass, and its first and second moments, of the branch from this body on.
    branch: (f32, Vec3, f32),
}

impl Work {
    /// An upper bound on the branch's moment of inertia about `joint`, after [`weigh_branches`].
    pub fn branch_inertia(&self, joint: Vec3) -> f32 {
        let (mass, first, second) = self.branch;
        (second - 2.0 * first.dot(joint) + mass * joint.length_squared()).max(0.0)
    }
}

pub(crate) fn weigh_branches(parents: &[Option<usize>], bodies: &[Body], work: &mut [Work]) {
    for (w, body) in work.iter_mut().zip(bodies) {
        let own = w.inertia.x_axis.x.max(w.inertia.y_axis.y).max(w.inertia.z_axis.z);
        w.branch = (body.mass, w.center * body.mass, own + body.mass * w.center.length_squared());
    }
    for (i, parent) in parents.iter().enumerate().rev() {
        if let Some(parent) = *parent {
            let (child, sum) = (work[i].branch, &mut work[parent].branch);
            *sum = (sum.0 + child.0, sum.1 + child.1, sum.2 + child.2);
        }
    }
}

/// Turns changes of joint velocity into changes of body velocity whose linear and angular momentum sum to zero.
pub(crate) fn spread(parents: &[Option<usize>], bodies: &[Body], work: &mut [Work]) {
    let origin = bodies[0].frame.position;
    let (mut mass, mut first, mut momentum, mut spin, mut inertia) =
        (0.0, Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, Mat3::ZERO);
    for (i, body) in bodies.iter().enumerate() {
        let (mut linear, mut angular, mut anchored) = (Vec3::ZERO, Vec3::ZERO, body.mass == 0.0);
        if let Some(parent) = parents[i].filter(|_| !anchored) {
            let (parent, joint) = (&work[parent], body.frame.position - origin);
            angular = parent.angular + work[i].angular;
            linear =
                parent.linear + parent.angular.cross(joint - parent.center) + angular.cross(work[i].center - joint);
            anchored = parent.anchored;
        }
        let w = &mut work[i];
        (w.linear, w.angular, w.anchored) = (linear, angular, anchored);
        if !anchored {
            mass += body.mass;
            first += w.center * body.mass;
            momentum += linear * body.mass;
            spin += w.inertia * angular + w.center.cross(linear) * body.mass;
            inertia += w.inertia + point_inertia(w.center, body.mass);
        }
    }
    if mass == 0.0 {
        return;
    }
    let center = first / mass;
    let inertia = inertia - point_inertia(center, mass);
    let angular = inertia.inverse() * (spin - center.cross(momentum));
    let angular = if angular.is_finite() { angular } else { Vec3::ZERO };
    for w in work.iter_mut().filter(|w| !w.anchored) {
        w.linear -= momentum / mass + angular.cross(w.center - center);
        w.angular -= angular;
    }
}

/// The inertia tensor of a point mass at `r`.
fn point_inertia(r: Vec3, mass: f32) -> Mat3 {
    (Mat3::from_diagonal(Vec3::splat(r.length_squared())) - Mat3::from_cols(r * r.x, r * r.y, r * r.z)) * mass
}
