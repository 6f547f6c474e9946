//! From goals to forces at the feet, and from those to the torque in each joint.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::forces::{Pad, Wish, Wrench, distribute};
use super::goals::Goals;
use super::polygon::{Polygon, at_height, level};
use super::tree::{Link, Tree};
use super::{Balancer, Standing};
use crate::behavior::Situation;
use crate::def::{BodyPart, MAX_LEGS, Range};
use crate::glam::{Mat3A, Quat, Vec2, Vec3, Vec3A};
use crate::world::{BodyKind, JointMotor};

/// The friction that it counts on. It knows nothing of ice, so there it slips.
const FRICTION: f32 = 0.6;
/// The weights on the moment about the wanted centre of pressure (over the square of the size), on the level force, and
/// on the force at each corner of a sole.
const PRESSURE_WEIGHT: f32 = 270.0;
const BRAKING_WEIGHT: f32 = 5.2;
const PAD_WEIGHT: f32 = 0.071;
/// The legs are asked to bear no more than this many times the body's weight, nor this fraction of a joint's strength.
const MOST_LOAD: f32 = 2.4;
const STANCE_EFFORT: f32 = 0.95;
/// What is over that by this factor is cut down to it, with this weight; the worst first, and at most so many.
const OVERLOAD_TOLERANCE: f32 = 1.05;
const OVERLOAD_WEIGHT: f32 = 1000.0;
const MOST_OVERLOADS: usize = 3;
/// The weights on the pressure and on the level force for a creature, which has feet enough to choose the force as well as where it acts.
const CREATURE_PRESSURE_WEIGHT: f32 = 11.0;
const CREATURE_BRAKING_WEIGHT: f32 = 1.8;
/// Hips and arms are flung so as to push as if from this far beyond the soles, in sizes.
const FLYWHEEL_REACH: f32 = 0.041;
/// A hand pushes on a wall with at least and at most these fractions of the body's weight.
const LEAST_BRACE: f32 = 0.05;
const MOST_BRACE: f32 = 0.3;
/// A motor's damping takes up what the model has missed. It is this rate (1/s) times the inertia that the joint
/// carries; in a leg, which carries the body, at least this fraction of the body's, and this at the ankle.
const DAMPING_RATE: f32 = 20.0;
const LEG_DAMPING: f32 = 0.042;
const ANKLE_DAMPING: f32 = 0.0056;

thread_local! {
    /// Scratch that all bodies share, since it is larger than all else that one keeps.
    static LINKS: RefCell<Vec<Link>> = const { RefCell::new(Vec::new()) };
}

type Pads = SmallVec<[Pad; 4 * MAX_LEGS + 4]>;

impl Balancer {
    /// Sets the motors, for feet that should press at `pressure` or as near to it as they can.
    pub(super) fn set_motors(&mut self, at: &Situation<'_>, now: &Standing<'_>, pressure: Vec2) {
        let origin = now.center.position;
        let mut pads = self.pads(now);
        let gravity = Vec3A::from(at.world.gravity());
        LINKS.with_borrow_mut(|links| {
            links.clear();
            let mut tree = Tree(links);
            for (i, (body, def)) in at.physics.bodies.iter().zip(&at.def.bodies).enumerate() {
                let (joint, lever) = (body.placement.position - origin, body.placement.rotation * body.local_center);
                let (mass, inertia) = (body.mass.max(def.mass) / now.center.mass, Mat3A::from(body.world_inertia()));
                let inertia = inertia * now.center.mass.recip();
                tree.push(Link::new(
                    at.def.parent(i),
                    joint.into(),
                    lever.into(),
                    mass,
                    inertia,
                    body.angular_velocity.into(),
                ));
            }
            Goals { at, now, animated: &self.animated, balancer: self, links: tree.0 }.set();
            let demand = tree.solve();

            let mut braces = braces(at, now);
            let (body, point) = (at.def.anatomy.chest, (self.assist_point - origin).into());
            braces.push(Pad { body, point, normal: Vec3A::Y, readiness: 0.0, force: self.assist.into() });
            let known = braces.iter().map(|brace| Wrench::at(brace.point, brace.force));
            let weight = known.fold(Wrench::new(Vec3A::ZERO, gravity), |sum, wrench| sum + wrench);
            let mut wish = Wish { wrench: demand.wrench - weight, compliance: demand.compliance };
            wish_for_pressure(&mut wish, at, now, &pads, pressure);
            let mut wrench = distribute(&wish, &mut pads, FRICTION);
            for _ in 0..MOST_OVERLOADS {
                let Some((row, excess)) = overload(at, now, &pads) else { break };
                wish.want(row, row.dot(wrench) as f32 - excess, OVERLOAD_WEIGHT);
                wrench = distribute(&wish, &mut pads, FRICTION);
            }
            tree.finish(&demand, wrench + weight);
            pads.extend(braces);
            self.inverse_dynamics(at, now, links, &pads, gravity);
        });
    }

    fn pads(&self, now: &Standing<'_>) -> Pads {
        let planted = now.feet.iter().zip(&now.stance.legs).filter(|(_, leg)| !self.gait.is_swinging(leg.group));
        let pads = planted.flat_map(|(foot, leg)| {
            foot.pads().map(move |point| Pad {
                body: leg.foot,
                point: (point - now.center.position).into(),
                normal: foot.ground.map_or(Vec3::Y, |ground| ground.normal).into(),
                readiness: 1.0 / PAD_WEIGHT,
                force: Vec3A::ZERO,
            })
        });
        pads.collect()
    }

    /// The recursive Newton-Euler method: each joint bears what its branch needs, less what the ground gives that.
    fn inverse_dynamics(
        &mut self,
        at: &Situation<'_>,
        now: &Standing<'_>,
        links: &mut [Link],
        pads: &[Pad],
        gravity: Vec3A,
    ) {
        let (anatomy, mass) = (&at.def.anatomy, now.center.mass);
        self.motors.resize(links.len(), JointMotor { damping: 1.0, ..JointMotor::default() });
        for link in links.iter_mut() {
            link.force = (link.acceleration() - gravity) * link.mass;
            link.torque = link.inertia * link.angular_acceleration() + link.lever.cross(link.force);
        }
        for pad in pads {
            let link = &mut links[pad.body];
            (link.force, link.torque) =
                (link.force - pad.force, link.torque - (pad.point - link.joint).cross(pad.force));
        }
        for body in (1..links.len()).rev() {
            let (above, below) = links.split_at_mut(body);
            let (link, parent) = (&below[0], &mut above[below[0].parent]);
            parent.force += link.force;
            parent.torque += link.torque + (link.joint - parent.joint).cross(link.force);

            let change = (link.angular_acceleration() - parent.angular_acceleration()) * at.dt;
            let velocity = Vec3::from(link.spin - parent.spin + change);
            let [own, frame] = [body, link.parent].map(|i| at.physics.bodies[i].placement.rotation);
            let carried = match now.stance.leg_of[body].map(|leg| &now.stance.legs[leg]) {
                Some(leg) if leg.foot == body && now.stance.is_biped() => ANKLE_DAMPING,
                Some(_) => LEG_DAMPING,
                None => 0.0,
            };
            let inertia = now.stance.inertia[body].max(carried * mass * anatomy.size * anatomy.size);
            self.motors[body] = JointMotor {
                target: (frame.conjugate() * Quat::from_scaled_axis(velocity * at.dt) * own).normalize(),
                velocity,
                stiffness: 0.0,
                damping: DAMPING_RATE / anatomy.pace * inertia,
                torque: (link.torque * mass).into(),
                max_torque: now.torque_limit(at, body),
            };
        }
    }
}

/// The component of the ground's wrench that is furthest beyond what the legs can bear, and by how much.
fn overload(at: &Situation<'_>, now: &Standing<'_>, pads: &[Pad]) -> Option<(Wrench, f32)> {
    let (load, most) = (pads.iter().map(|pad| pad.force.y).sum::<f32>(), MOST_LOAD * now.gravity);
    let (mut worst, mut found) = (load / most, (Wrench::new(Vec3A::ZERO, Vec3A::Y), load - most));
    for (body, leg) in now.stance.leg_of.iter().enumerate().filter_map(|(body, leg)| Some((body, (*leg)?))) {
        let joint = Vec3A::from(at.physics.bodies[body].placement.position - now.center.position);
        let own = pads.iter().filter(|pad| pad.body == now.stance.legs[leg].foot);
        let mut moment: Vec3A = own.map(|pad| (pad.point - joint).cross(pad.force)).sum();
        if matches!(at.def.bodies[body].limit.range, Range::Hinge { .. }) {
            let axis = at.physics.bodies[at.def.parent(body)].placement.rotation * at.def.parent_axes[body] * Vec3A::X;
            moment = moment.project_onto_normalized(axis);
        }
        let ((axis, size), most) =
            (moment.normalize_and_length(), STANCE_EFFORT * now.torque_limit(at, body) / now.center.mass);
        if size > worst * most {
            let scale = at.def.anatomy.size.recip();
            (worst, found) =
                (size / most, (Wrench::new(axis * scale, joint.cross(axis) * scale), (size - most) * scale));
        }
    }
    (worst > OVERLOAD_TOLERANCE).then_some(found)
}

/// The push of each hand that touches a wall which the body is going toward.
fn braces(at: &Situation<'_>, now: &Standing<'_>) -> SmallVec<[Pad; 3]> {
    let mut braces = SmallVec::<[Pad; 3]>::new();
    let going =
        at_height(now.capture - now.project(now.middle(0).midpoint(now.middle(1))), 0.0) * now.omega * now.omega;
    if !at.settings.reflexes.brace || going.length() < LEAST_BRACE * now.gravity {
        return braces;
    }
    at.world.body_contacts(&at.physics.set, &mut |contact| {
        let normal = contact.impulse.normalize_or_zero();
        let is_hand = matches!(at.def.bodies[contact.body].part, BodyPart::Hand(_));
        if is_hand
            && normal.y.abs() < 0.5
            && contact.kind == BodyKind::Level
            && braces.iter().all(|brace| brace.body != contact.body)
        {
            let force = (normal * (-0.5 * going.dot(normal)).clamp(0.0, MOST_BRACE * now.gravity)).into();
            let point = (contact.point - now.center.position).into();
            braces.push(Pad { body: contact.body, point, normal: normal.into(), readiness: 0.0, force });
        }
    });
    braces
}

/// Asks that the ground's force pass through the wanted centre of pressure; and where the soles do not reach that far,
/// that it lean as if they did, which only a turn of the trunk or the arms can bring about.
fn wish_for_pressure(wish: &mut Wish, at: &Situation<'_>, now: &Standing<'_>, pads: &[Pad], wanted: Vec2) {
    if pads.is_empty() {
        return;
    }
    let (size, center) = (at.def.anatomy.size, now.center.position);
    let touching = Polygon::around(pads.iter().map(|pad| now.project(center + Vec3::from(pad.point))));
    let pressure = touching.nearest(wanted);
    let height = now.gravity / (now.omega * now.omega);
    let point = Vec3A::from(at_height(pressure - level(center), -height));
    let beyond = (now.capture - touching.nearest(now.capture)).normalize_or_zero();
    let pivot = pressure + beyond * (wanted - pressure).dot(beyond).clamp(0.0, FLYWHEEL_REACH * size);
    let braking = at_height((level(center) - pivot) * now.omega * now.omega, 0.0);
    for axis in [Vec3A::X, Vec3A::Z] {
        wish.want(
            Wrench::new(axis, point.cross(axis)),
            0.0,
            now.stance.pick(PRESSURE_WEIGHT, CREATURE_PRESSURE_WEIGHT) / (size * size),
        );
        wish.want(
            Wrench::new(Vec3A::ZERO, axis),
            axis.dot(braking.into()),
            now.stance.pick(BRAKING_WEIGHT, CREATURE_BRAKING_WEIGHT),
        );
    }
}
