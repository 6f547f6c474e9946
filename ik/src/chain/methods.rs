//! One iteration of each method. Each starts from placed links and leaves them to be placed again.

use glam::{Mat3, Quat, Vec3};

use super::link::{Kind, Link};
use crate::math;

/// A joint this near its limit, in radians, is at it.
const AT_LIMIT: f32 = 1e-4;
/// With the miss in chain lengths: the damping for each unit of it and each link of a chain with limits; the damping for
/// each unit of its square in a chain without; and the most of it that such a chain tries to close at once.
const LIMITED_DAMPING: f32 = 0.3;
const FREE_DAMPING: f32 = 0.25;
const FREE_STRIDE: f32 = 0.3;

/// Cyclic coordinate descent: from the tip back, each joint points the tip at the target.
pub(super) fn ccd(links: &mut [Link], mut tip: Vec3, target: Vec3) {
    for link in links.iter_mut().rev() {
        let (before, arm) = (link.rotation, tip - link.position);
        link.point(arm, target - link.position);
        tip = link.position + link.frame * before.conjugate() * link.rotation * link.frame.conjugate() * arm;
    }
}

/// FABRIK (Aristidou and Lasenby, 2011): drag the chain by its tip, then by its root, each time within its limits.
pub(super) fn fabrik(links: &mut [Link], target: Vec3) {
    let (mut end, mut below): (Vec3, Option<Link>) = (target, None);
    for link in links.iter_mut().rev() {
        link.wanted = end;
        link.frame = math::arc(link.frame * link.bone, end - link.position) * link.frame;
        if let Some(mut below) = below {
            below.set(link.frame.conjugate() * below.frame);
            link.frame = below.frame * below.rotation.conjugate();
        }
        end -= link.frame * link.bone;
        below = Some(*link);
    }
    let (mut position, mut frame) = (Vec3::ZERO, Quat::IDENTITY);
    for link in links {
        link.set(frame.conjugate() * math::arc(link.frame * link.bone, link.wanted - position) * link.frame);
        frame *= link.rotation;
        position += frame * link.bone;
    }
}

/// Damped least squares: the smallest turn of all joints together that moves the tip by `miss`. A joint that
/// presses on its limit is left out along that axis, so that the others make up for it.
///
/// Limits can hold a chain far from its target. Only damping in proportion to the miss lets it come to rest there; with
/// less it circles, and stops somewhere else in each tick.
pub(super) fn least_squares(links: &mut [Link], tip: Vec3, miss: Vec3, length: f32, limited: bool) {
    let miss = (miss / length).clamp_length_max(if limited { 1.0 } else { FREE_STRIDE });
    let damping = if limited {
        LIMITED_DAMPING * links.len() as f32 * miss.length()
    } else {
        FREE_DAMPING * miss.length_squared()
    };
    let damping = Mat3::from_diagonal(Vec3::splat(damping + 1e-6));
    let (mut pull, mut blocking) = (miss, miss);
    // Which limits block depends on the answer, so solve again with the first answer as the guide.
    for _ in 0..2 {
        blocking = pull;
        let mut response = damping;
        for link in links.iter() {
            let arm = (tip - link.position) / length;
            for axis in free_axes(link, arm.cross(blocking)) {
                let motion = axis.cross(arm);
                response += Mat3::from_cols(motion * motion.x, motion * motion.y, motion * motion.z);
            }
        }
        pull = response.inverse() * miss;
        if !pull.is_finite() {
            return;
        }
    }
    for link in links {
        let arm = (tip - link.position) / length;
        let torque = arm.cross(pull);
        let turn: Vec3 = free_axes(link, arm.cross(blocking)).map(|axis| axis * axis.dot(torque)).into_iter().sum();
        link.turn(Quat::from_scaled_axis(turn.clamp_length_max(0.7)));
    }
}

/// Up to three square axes, in the chain's space, about which `torque` can turn the joint; zero for the rest.
fn free_axes(link: &Link, torque: Vec3) -> [Vec3; 3] {
    let unless = |blocked: bool, axis: Vec3| if blocked { Vec3::ZERO } else { axis };
    match link.limit.0 {
        Kind::Free => Vec3::AXES,
        Kind::Hinge { axis, min, max } => {
            let angle = link.hinge_angle(axis, min, max);
            let axis = link.frame * axis;
            let room = if torque.dot(axis) > 0.0 { max - angle } else { angle - min };
            [unless(room < AT_LIMIT, axis), Vec3::ZERO, Vec3::ZERO]
        }
        Kind::Cone { swing: max_swing, twist: max_twist } => {
            let turned = link.turned();
            let (swing, twist) = math::swing_twist(turned, link.axis());
            let bone = link.frame * link.axis();
            let outward = link.frame * turned.conjugate() * math::positive(swing).xyz();
            let outward: Vec3 = math::perpendicular(outward.into(), bone.into()).into();
            let locked = max_swing < AT_LIMIT;
            let at_rim = math::angle(swing) > max_swing - AT_LIMIT && torque.dot(outward) > 0.0;
            let twist_room = max_twist - twist * torque.dot(bone).signum();
            [
                unless(locked || at_rim, outward),
                unless(locked, bone.cross(outward)),
                unless(twist_room < AT_LIMIT, bone),
            ]
        }
    }
}

/// Moves every joint to a scattered legal rotation, to leave a dead end. The same `attempt` gives the same scatter.
pub(super) fn scatter(links: &mut [Link], attempt: u32) {
    let mut seed = attempt.wrapping_mul(0x9e37_79b9);
    let mut random = || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) as f32 / (1 << 23) as f32 - 1.0
    };
    // The first attempt is only a nudge, which is all that a straight chain needs and keeps the animation's shape.
    let share = if attempt == 1 { 0.1 } else { 1.0 };
    for link in links {
        // Built on the bone and the limit, not on the chain's space, so that turning the scene changes nothing.
        let vector = Vec3::new(random(), random(), random());
        let scattered = match link.limit.0 {
            Kind::Free => link.start * Quat::from_scaled_axis(vector),
            Kind::Hinge { axis, min, max } => {
                link.rest * Quat::from_axis_angle(axis, 0.5 * (min + max + (max - min) * vector.x))
            }
            Kind::Cone { swing, .. } => link.rest * Quat::from_scaled_axis(vector * swing.min(1.0)),
        };
        link.set(link.best.slerp(scattered, share));
    }
}
