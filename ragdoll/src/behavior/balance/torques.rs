//! From goals to forces at the feet, and from those to the torque in each joint.

use smallvec::SmallVec;

use super::forces::{Cones, Load, Pad, Wish};
use super::goals::Goals;
use super::polygon::{Polygon, at_height, level};
use super::tree::{LINKS, Link, Tree};
use super::wrench::Wrench;
use super::{Balancer, Standing};
use crate::behavior::Situation;
use crate::def::{BodyPart, MAX_LEGS, Range};
use crate::glam::{Mat3A, Quat, Vec2, Vec3, Vec3A};
use crate::physanim::Placement;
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
const FLYWHEEL_REACH: f32 = 0.045;
/// A hand pushes on a wall with at least and at most these fractions of the body's weight.
const LEAST_BRACE: f32 = 0.05;
const MOST_BRACE: f32 = 0.3;
/// A motor's damping takes up what the model has missed. It is this rate (1/s) times the inertia that the joint
/// carries; in a leg, which carries the body, at least this fraction of the body's, and this at the ankle.
const DAMPING_RATE: f32 = 20.0;
const LEG_DAMPING: f32 = 0.042;
const ANKLE_DAMPING: f32 = 0.0056;

/// For each body, the motor in the joint above it. It lasts for one call, on the stack.
pub(crate) type JointMotors = SmallVec<[JointMotor; LINKS]>;

type Pads = SmallVec<[Pad; 4 * MAX_LEGS]>;
/// Two hands on a wall, and the two forces of assistance.
type Loads = SmallVec<[Load; 4]>;

/// The part of a [`JointMotor`] that balance uses, which is half its size.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Muscle {
    pub velocity: Vec3,
    damping: f32,
    pub torque: Vec3,
    max_torque: f32,
}

impl Balancer {
    /// One for each body, or none if it has none to give. They have no stiffness, and so no use for a target.
    pub fn motors(&self) -> impl Iterator<Item = JointMotor> {
        let unused = self.muscles.first();
        unused.into_iter().chain(&self.muscles).map(|&Muscle { velocity, damping, torque, max_torque }| JointMotor {
            target: Quat::IDENTITY,
            velocity,
            stiffness: 0.0,
            damping,
            torque,
            max_torque,
        })
    }

    /// Sets the motors, for joints that should be as in `frames` and feet that should press at `pressure`, or as near as they can.
    pub(super) fn set_motors(&mut self, at: &Situation<'_>, now: &Standing<'_>, frames: &[Placement], pressure: Vec2) {
        let (origin, gravity, per_kg) = (now.center.position, Vec3A::from(at.world.gravity()), now.center.mass.recip());
        let mut tree = Tree::default();
        for (i, (body, def)) in at.physics.bodies.iter().zip(&at.def.bodies).enumerate() {
            let axes = Mat3A::from_quat(body.placement.rotation);
            let (joint, lever) = (Vec3A::from(body.placement.position - origin), axes * Vec3A::from(body.local_center));
            let inertia = axes * Mat3A::from(body.local_inertia) * axes.transpose() * per_kg;
            let mass = body.mass.max(def.mass) * per_kg;
            tree.push(Link::new(at.def.parent(i), joint, lever, mass, inertia, body.angular_velocity.into()));
        }
        tree.weigh_branches();
        Goals { at, now, frames, animated: &self.animated, balancer: self, links: &mut tree.0 }.set();
        let demand = tree.solve();

        let (mut pads, mut known) = (Pads::new(), braces(at, now));
        self.find_pads(now, &mut pads);
        known.extend(self.assist.forces(at.def.anatomy.size).map(|(point, force)| Load {
            body: at.def.anatomy.chest,
            point: (point - origin).into(),
            force: force.into(),
        }));
        let weight =
            known.iter().fold(Wrench::new(Vec3A::ZERO, gravity), |sum, load| sum + Wrench::at(load.point, load.force));
        let (mut wish, cones) = (Wish { wrench: demand.wrench - weight, ..demand }, Cones::new(FRICTION, PAD_WEIGHT));
        wish_for_pressure(&mut wish, at, now, &pads, pressure);
        let mut wrench = cones.distribute(&wish, &mut pads, &mut self.dual);
        let mut dual = self.dual;
        for _ in 0..MOST_OVERLOADS {
            let Some((row, excess)) = overload(at, now, &pads) else { break };
            wish.want(row, row.dot(wrench) - excess, OVERLOAD_WEIGHT);
            wrench = cones.distribute(&wish, &mut pads, &mut dual);
        }
        tree.finish(&demand, wrench + weight);
        inverse_dynamics(&mut tree.0, pads.iter().map(|pad| pad.load).chain(known), gravity);
        self.muscles.clear();
        self.muscles.extend((1..tree.0.len()).map(|body| muscle(at, now, &tree.0, body)));
    }

    fn find_pads(&self, now: &Standing<'_>, pads: &mut Pads) {
        for (foot, leg) in now.feet.iter().zip(&now.stance.legs).filter(|(_, leg)| !self.gait.is_swinging(leg.group)) {
            let normal = foot.ground.map_or(Vec3::Y, |ground| ground.normal).into();
            foot.pads().for_each(|point| pads.push(Pad::new(leg.foot, (point - now.center.position).into(), normal)));
        }
    }
}

/// The recursive Newton-Euler method: each joint bears what its branch needs, less what the loads give that.
fn inverse_dynamics(links: &mut [Link], loads: impl Iterator<Item = Load>, gravity: Vec3A) {
    for link in links.iter_mut() {
        link.force = (link.acceleration() - gravity) * link.mass;
        link.torque =
            link.inertia * link.angular_acceleration() + link.gyroscopic_torque() + link.lever.cross(link.force);
    }
    loads.for_each(|load| {
        let link = &mut links[load.body];
        link.force -= load.force;
        link.torque -= (load.point - link.joint).cross(load.force);
    });
    for body in (1..links.len()).rev() {
        let (above, below) = links.split_at_mut(body);
        let (link, parent) = (&below[0], &mut above[below[0].parent]);
        parent.force += link.force;
        parent.torque += link.torque + (link.joint - parent.joint).cross(link.force);
    }
}

/// What gives the joint above `body` its torque, and damps it toward the spin that this should bring.
fn muscle(at: &Situation<'_>, now: &Standing<'_>, links: &[Link], body: usize) -> Muscle {
    let (anatomy, mass, link) = (&at.def.anatomy, now.center.mass, &links[body]);
    let parent = &links[link.parent];
    let velocity = link.spin - parent.spin + (link.angular_acceleration() - parent.angular_acceleration()) * at.dt;
    let carried = match now.stance.leg_of[body].map(|leg| &now.stance.legs[leg]) {
        Some(leg) if leg.foot == body && now.stance.is_biped() => ANKLE_DAMPING * anatomy.size * anatomy.size,
        Some(_) => LEG_DAMPING * anatomy.size * anatomy.size,
        None if at.is_armed(body) => link.carried,
        None => 0.0,
    };
    Muscle {
        velocity: velocity.into(),
        damping: DAMPING_RATE / anatomy.pace * now.stance.inertia[body].max(carried * mass),
        torque: (link.torque * mass).into(),
        max_torque: now.torque_limit(at, body),
    }
}

/// The component of the ground's wrench that is furthest beyond what the legs can bear, and by how much.
fn overload(at: &Situation<'_>, now: &Standing<'_>, pads: &[Pad]) -> Option<(Wrench, f32)> {
    let (load, most) = (pads.iter().map(|pad| pad.load.force.y).sum::<f32>(), MOST_LOAD * now.gravity);
    let (mut worst, mut found) = (load / most, (Wrench::new(Vec3A::ZERO, Vec3A::Y), load - most));
    for (body, leg) in now.stance.leg_of.iter().enumerate().filter_map(|(body, leg)| Some((body, (*leg)?))) {
        let joint = Vec3A::from(at.physics.bodies[body].placement.position - now.center.position);
        let own = pads.iter().map(|pad| &pad.load).filter(|pad| pad.body == now.stance.legs[leg].foot);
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
fn braces(at: &Situation<'_>, now: &Standing<'_>) -> Loads {
    let mut braces = Loads::new();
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
            braces.push(Load { body: contact.body, point, force });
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
    let touching = Polygon::around(pads.iter().map(|pad| now.project(center + Vec3::from(pad.load.point))));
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
