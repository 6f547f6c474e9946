//! Where a shield or a sword should be to meet a threat.

use glam::Vec3;
use sinew_rig::Threat;

use super::arm::{Holder, Joints};
use crate::math;

/// The part of the blade, from its base, that takes a blow.
pub(super) const STRONG: [f32; 2] = [0.1, 0.5];

/// Whether every number of a threat that a guard reads can be used.
pub(super) fn is_sound(threat: &Threat) -> bool {
    [threat.point, threat.velocity, threat.blade].into_iter().all(math::sane)
}

/// The defender's own directions in model space: ahead, up, and out to the guarding arm's side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Body {
    pub forward: Vec3,
    pub up: Vec3,
    pub outward: Vec3,
}

impl Body {
    /// Where the elbow points when the arm reaches `toward` a place: down and out for one straight ahead, and carried
    /// along with the arm from there. A fixed direction would flip the elbow when the arm points against it.
    pub fn pole(&self, toward: Vec3) -> Vec3 {
        math::arc(self.forward, toward) * (self.outward * 0.7 - self.up)
    }
}

pub(super) struct Meeting<'a> {
    pub holder: &'a Holder<'a>,
    pub body: Body,
    pub limits: [f32; 2],
    /// Where the threat is met, and its unit direction.
    pub point: Vec3,
    pub direction: Vec3,
}

impl<'a> Meeting<'a> {
    pub fn new(holder: &'a Holder<'a>, body: Body, limits: [f32; 2], threat: &Threat) -> Self {
        let direction = threat.velocity.normalize_or(-body.forward);
        let mut meeting = Self { holder, body, limits, point: threat.point, direction };
        let (from_chest, stand_off) = (threat.point - meeting.chest(), 0.6 * holder.length());
        let (along, inside) = (from_chest.dot(direction), stand_off * stand_off - from_chest.length_squared());
        if inside > 0.0 {
            meeting.point -= direction * (along + (along * along + inside).sqrt());
        }
        meeting
    }

    fn chest(&self) -> Vec3 {
        self.holder.shoulder - self.body.outward * 0.3 * self.holder.length()
    }

    pub fn shield(&self) -> Joints {
        // The face never turns in on the defender, whatever way the blow curls.
        let facing = -self.direction;
        let facing = facing + self.body.forward * (0.15 - facing.dot(self.body.forward)).max(0.0);
        let facing = facing.normalize_or(self.body.forward);
        let hold = |centre| self.holder.hold(centre, [0.0; 2], facing, &self.body, self.limits).joints;
        let joints = hold(self.point);
        // An arm that is stretched across the body shows the blow only the shield's edge. Then the blow is met further
        // along its line, where the elbow can bend.
        let edge_on = math::smoothstep(0.75, 0.1, (self.holder.held(&joints).1 * self.holder.build.axis).dot(facing));
        if edge_on > 0.0 { hold(self.point + self.direction * edge_on * 0.25 * self.holder.length()) } else { joints }
    }

    /// A blade crosses another in two ways, point this way or that. `lie` remembers the one in use, which is kept
    /// until the other is clearly better.
    pub fn sword(&self, length: f32, blade: Vec3, lie: &mut Vec3) -> Joints {
        let Body { forward, up, outward } = self.body;
        let natural = (up - outward * 0.5 + forward * 0.3).normalize();
        let across = self.direction.cross(blade.normalize_or_zero());
        // Against a thrust or an arrow there is nothing to cross, and the blade stands as it likes.
        let cut = math::smoothstep(0.05, 0.3, across.length());
        let upright: Vec3 = math::perpendicular(natural.into(), self.direction.into()).into();
        let across = across.normalize_or(upright);
        let across = if across.dot(if *lie == Vec3::ZERO { natural } else { *lie }) < 0.0 { -across } else { across };

        let comfortable = self.chest() + (forward * 0.55 + outward * 0.25 - up * 0.2) * self.holder.length();
        let attempt = |across: Vec3| {
            let axis = upright.lerp(across, cut).normalize_or(across);
            let along = (self.point - comfortable).dot(axis).clamp(0.18 * length, 0.42 * length);
            let holding = self.holder.hold(self.point, [along, 0.48 * length], axis, &self.body, self.limits);
            let (miss, actual) = self.sword_miss(&holding.joints, length);
            let head = self.chest() + up * 0.43 * self.holder.length() - self.holder.held(&holding.joints).0;
            let clearance = head.distance(actual * head.dot(actual).clamp(0.0, length)) / self.holder.length();
            let awkward = holding.strain - 0.15 * axis.dot(natural) + math::smoothstep(0.3, 0.1, clearance);
            let cost = miss / (0.1 * length) + 2.0 * (1.0 - actual.dot(axis)) + awkward;
            (cost, holding.joints)
        };
        let (kept, other) = (attempt(across), attempt(-across));
        let margin = if *lie == Vec3::ZERO { 0.0 } else { 0.35 };
        let (chosen, joints) = if other.0 + margin < kept.0 { (-across, other.1) } else { (across, kept.1) };
        *lie = chosen;
        joints
    }

    /// The metres from the meeting point to the strong of the blade, and the blade's direction.
    pub fn sword_miss(&self, joints: &Joints, length: f32) -> (f32, Vec3) {
        let (base, rotation) = self.holder.held(joints);
        let axis = rotation * self.holder.build.axis;
        let along = (self.point - base).dot(axis).clamp(STRONG[0] * length, STRONG[1] * length);
        (self.point.distance(base + axis * along), axis)
    }

    /// The metres from the shield's centre to the threat's line.
    pub fn shield_miss(&self, joints: &Joints, threat: &Threat) -> f32 {
        let from_point = self.holder.held(joints).0 - threat.point;
        from_point.distance(self.direction * from_point.dot(self.direction).min(0.25 * self.holder.length()))
    }
}
