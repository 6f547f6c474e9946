//! Reflexes: hands out, head away, curling up, and reaching for a wound.

use sinew_physanim::Placement;
use sinew_rig::math;

use super::{Figure, Ramp, Situation, ease, flat};
use crate::def::{BodyPart, Limb};
use crate::glam::{Vec3, vec3};
use crate::physics::CenterOfMass;
use crate::world::BodyKind;

/// A reflex comes on within about a tenth of a second, and lets go more slowly. Flailing and clutching are gentler.
const QUICK: Ramp = Ramp { on: 0.14, off: 0.45 };
const FLAIL: Ramp = Ramp { on: 0.23, off: 0.75 };
const CLUTCH: Ramp = Ramp { on: 0.35, off: 0.45 };
/// How fast the directions of a push or a threat, and of a fall, are followed, 1/s.
const AIM_RATE: f32 = 10.0;
const FALL_AIM_RATE: f32 = 6.0;
/// A stagger has a direction from the first speed on, and the arms flail from the second, m/s.
const REELING_SPEED: f32 = 0.3;
const FLAILING_SPEED: f32 = 0.5;
/// A person who spins faster than this is tumbling, rad/s, until the spin has halved. One who only topples stays below.
const TUMBLE: f32 = 4.5;
/// One who goes along the ground faster than the first speed tucks and rolls, until he is slower than the second, m/s.
const ROLL_SPEEDS: [f32; 2] = [3.2, 1.2];
/// After this long it sprawls, or it would roll down a slope for ever, s.
const LONGEST_ROLL: f32 = 1.5;
/// A fall within this cosine of straight ahead is a dive.
const DIVE: f32 = 0.7;
/// Arms cannot catch a fall that is faster than this, m/s.
const TOO_FAST: f32 = 5.5;
/// How far ahead an object or a wall is reacted to, and how far ahead the chest gives a fall its direction, s.
const FORESIGHT: f32 = 0.45;
const FALL_FORESIGHT: f32 = 0.3;
/// An object is a threat if it is faster than this (m/s) and will pass within this of chest or head (in sizes).
const THREAT_SPEED: f32 = 2.0;
const THREAT_DISTANCE: f32 = 0.4;
/// A surface whose normal has less Y than this is a wall to a falling body.
const WALL: f32 = 0.5;

// Poses. Directions are in the chest's axes (out to the limb's side, up, front), and reaches in lengths of the arm.

const FLAIL_HAND: Vec3 = vec3(0.6, -0.7, 0.3);
const FLAIL_ELBOW: Vec3 = vec3(0.0, -0.6, -1.0);
const FLAIL_REACH: f32 = 0.85;
/// How far flailing arms trail the push, and how much of the pose they take.
const FLAIL_TRAIL: f32 = 0.25;
const FLAIL_WEIGHT: f32 = 0.8;
const FEND_REACH: f32 = 0.8;
const WALL_REACH: f32 = 0.85;
const BRACE_REACH: f32 = 0.92;
/// Bracing hands go this far along the fall for each unit down.
const BRACE_AHEAD: f32 = 0.55;
const REACHING_ELBOW: Vec3 = vec3(0.7, -0.5, -0.6);
/// What is added to the direction of a reach: always; for each unit that it crosses the body, which it can do only in
/// front; and for each unit that it goes behind, which it can do only low and to the side.
const REACH_SPREAD: Vec3 = vec3(0.2, 0.0, 0.0);
const REACH_CROSSING: Vec3 = vec3(0.3, 0.0, 1.1);
const REACH_BEHIND: Vec3 = vec3(0.35, -0.7, 0.25);
/// A hand that covers the head is this way from it, and clear of it by this many of its own radii.
const COVER_HAND: Vec3 = vec3(0.6, 0.05, 0.85);
const COVER_ELBOW: Vec3 = vec3(0.35, -0.6, 0.7);
const COVER_CLEARANCE: f32 = 1.5;
/// A hand folds most easily onto what is this far from its shoulder.
const CLUTCH_REACH: f32 = 0.55;
/// The left hand is taken unless the right is better by this, whatever the rounding.
const CLUTCH_TIE: f32 = 0.01;
const CLUTCH_ELBOW: Vec3 = vec3(0.6, -1.0, 0.1);
/// A wound is held a little from the front, with the hand's axis this fraction of its radius above the skin.
const CLUTCH_FRONT: f32 = 0.2;
const CLUTCH_CLEARANCE: f32 = 0.7;

/// The bend of a joint in a fall, rad.
#[derive(Clone, Copy)]
struct Bend {
    sideways: f32,
    /// What is added in a fall on the face, and on the back.
    front: f32,
    back: f32,
    /// The fraction that is let go on the ground: staying folded on its back would tip the body up onto its neck.
    released: f32,
    curled: f32,
}

const HIP: Bend = Bend { sideways: 0.55, front: -0.2, back: 0.1, released: 0.8, curled: 1.8 };
const KNEE: Bend = Bend { sideways: 1.0, front: -0.2, back: 0.0, released: 0.6, curled: 2.2 };
const SPINE: Bend = Bend { sideways: 0.2, front: 0.0, back: 0.1, released: 1.0, curled: 0.5 };
const NECK: Bend = Bend { sideways: 0.5, front: 0.0, back: 0.2, released: 0.0, curled: 0.6 };
/// One leg gives this much more and the other less, or the fall looks like a plank's, rad.
const UNEVEN_LEGS: f32 = 0.2;
/// How far a folded thigh points out to its side.
const THIGH_SPREAD: f32 = 0.15;

/// How a fall goes: how much it is on the face and on the back, and how far it has landed. Each is 0 to 1.
#[derive(Clone, Copy)]
struct Topple {
    front: f32,
    back: f32,
    landed: f32,
}

impl Bend {
    fn angle(self, topple: Topple, extra: f32) -> f32 {
        (self.sideways + self.front * topple.front + self.back * topple.back + extra).max(0.0)
            * (1.0 - self.released * topple.landed)
    }
}

/// A loose object that is about to hit the upper body.
#[derive(Clone, Copy, PartialEq)]
enum Incoming {
    Nothing,
    AtChest,
    AtHead,
}

impl Situation<'_> {
    pub(super) fn is_free(&self, arm: Limb) -> bool {
        !(self.physics.carries(arm.end) || self.physics.carries(arm.lower) || self.physics.gripping.contains(&arm.end))
    }
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Wound {
    body: usize,
    /// In the body's frame.
    point: Vec3,
    seconds: f32,
    /// The arm that holds it, once chosen.
    arm: Option<usize>,
}

/// How far each reflex has taken over, 0 to 1, and what it is aimed at.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Reflex {
    flail: f32,
    brace: f32,
    fend: f32,
    shield: f32,
    curl: f32,
    /// For how long it has been curled up on the ground in this fall, s.
    rolled: f32,
    clutch: f32,
    /// The level direction of the fall, and the direction from the chest to what is coming; world space.
    heading: Vec3,
    threat: Vec3,
    wound: Option<Wound>,
    next_wound: Option<Wound>,
}

impl Reflex {
    pub fn is_active(&self) -> bool {
        self.flail + self.fend + self.shield + self.clutch > 0.0 || self.next_wound.is_some()
    }

    /// Has a hand go to `point`, in the frame of `body`, once it has left any wound that it holds now.
    pub fn wound(&mut self, body: usize, point: Vec3, seconds: f32) {
        self.next_wound = Some(Wound { body, point, seconds, arm: None });
    }

    /// The reflexes of a character on its feet. `reeling` is its velocity in a stagger.
    pub fn stand(&mut self, figure: &mut Figure<'_>, at: &Situation<'_>, reeling: Vec3) {
        let (reflexes, anatomy, dt) = (at.settings.reflexes, &at.def.anatomy, at.felt_dt());
        let incoming = self.watch(figure, at, at.physics.drive.target_velocity(anatomy.chest).0);
        let covers = incoming == Incoming::AtHead && reflexes.shield_head;
        FLAIL.advance(&mut self.flail, reflexes.brace && reeling.length() > FLAILING_SPEED * anatomy.pace, dt);
        QUICK.advance(&mut self.shield, covers, dt);
        QUICK.advance(&mut self.fend, incoming != Incoming::Nothing && reflexes.fend && !covers, dt);
        (self.brace, self.curl) = (0.0, 0.0);
        if reeling.length() > REELING_SPEED * anatomy.pace {
            self.heading = self.heading.lerp(reeling.normalize(), (AIM_RATE * dt).min(1.0));
        }
        let free_arms = || anatomy.arms.into_iter().flatten().filter(|arm| at.is_free(*arm));
        for arm in free_arms() {
            let direction = on_side(figure, arm, FLAIL_HAND) - self.heading * FLAIL_TRAIL;
            let goal = figure.at(arm.upper) + direction.normalize_or_zero() * FLAIL_REACH * arm.length;
            figure.reach(arm, goal, Some(on_side(figure, arm, FLAIL_ELBOW)), FLAIL_WEIGHT * ease(self.flail));
        }
        self.hold_wound(figure, at);
        for arm in free_arms() {
            hand_out(figure, arm, self.threat, FEND_REACH, ease(self.fend));
            cover_head(figure, arm, ease(self.shield));
        }
    }

    /// Looks for what is coming at a chest that moves at `velocity`, and notes where it comes from.
    fn watch(&mut self, figure: &Figure<'_>, at: &Situation<'_>, velocity: Vec3) -> Incoming {
        let (anatomy, ahead) = (&at.def.anatomy, at.ground.velocity * at.dt);
        let chest = figure.center(anatomy.chest) - ahead;
        let head = anatomy.head.map_or(chest, |head| figure.center(head) - ahead);
        let mut soonest = (FORESIGHT, None);
        for object in at.senses.movers.iter().map(|mover| mover.body).filter(|body| body.kind == BodyKind::Prop) {
            let relative = object.linear_velocity - velocity;
            let time = (chest - object.center).dot(relative) / relative.length_squared().max(1e-6);
            let passes = object.center + relative * time + at.world.gravity() * (0.5 * time * time);
            let near = passes.distance(chest).min(passes.distance(head)) < THREAT_DISTANCE * anatomy.size;
            let fast =
                object.linear_velocity.distance(at.ground.velocity_at(object.center)) > THREAT_SPEED * anatomy.pace;
            if near && fast && (0.0..soonest.0).contains(&time) {
                soonest = (time, Some((object.center, passes)));
            }
        }
        let Some((from, passes)) = soonest.1 else { return Incoming::Nothing };
        let direction = (from - chest).normalize_or_zero();
        self.threat =
            if self.fend > 0.0 { self.threat.lerp(direction, (AIM_RATE * at.felt_dt()).min(1.0)) } else { direction };
        if passes.distance(head) < passes.distance(chest) { Incoming::AtHead } else { Incoming::AtChest }
    }

    fn hold_wound(&mut self, figure: &mut Figure<'_>, at: &Situation<'_>) {
        if self.clutch == 0.0 {
            self.wound = self.next_wound.take();
        }
        let Some(wound) = &mut self.wound else { return };
        let (def, point) = (figure.def, figure.frames[wound.body] * wound.point);
        let awkwardness = |side: usize| {
            let arm =
                def.anatomy.arms[side].filter(|arm| at.is_free(*arm) && !def.map.is_within(wound.body, arm.upper))?;
            Some(
                (figure.at(arm.upper).distance(point) - CLUTCH_REACH * arm.length).abs()
                    + side as f32 * CLUTCH_TIE * arm.length,
            )
        };
        let choices = (0..2).filter_map(|side| Some((side, awkwardness(side)?)));
        wound.arm = wound.arm.or(choices.min_by(|a, b| a.1.total_cmp(&b.1)).map(|choice| choice.0));
        let Some(arm) = wound.arm.and_then(|side| def.anatomy.arms[side]) else { return };
        wound.seconds -= at.dt;
        let on = wound.seconds > 0.0 && self.next_wound.is_none() && at.is_free(arm);
        CLUTCH.advance(&mut self.clutch, on, at.felt_dt());
        palm_on(figure, arm, wound.body, point, ease(self.clutch));
    }

    /// The reflexes of a falling character. Only the shape of the result counts, since only muscles follow it.
    /// `landed` goes from 0 to 1 once the trunk is on the ground.
    pub fn fall(&mut self, figure: &mut Figure<'_>, at: &Situation<'_>, landed: f32) {
        let (anatomy, bodies) = (&at.def.anatomy, &at.physics.bodies);
        let Some(legs) = anatomy.legs else { return };
        figure.align(0, bodies[0].placement);
        let heading = self.follow_fall(figure, at, legs);
        self.react_to_fall(figure, at, heading, landed);

        // 1 for a fall on the face, -1 on the back. The trunk's left stays level in both, however far it has tipped.
        let forward = (figure.axes(0) * Vec3::X).dot(Vec3::Y.cross(heading));
        let topple = Topple { front: forward.max(0.0), back: (-forward).max(0.0), landed };
        self.fold_legs_and_spine(figure, legs, heading, topple);

        figure.align(anatomy.chest, bodies[anatomy.chest].placement);
        let bracing = ease(self.brace) * (1.0 - landed * topple.back);
        for arm in anatomy.arms.into_iter().flatten().filter(|arm| !at.physics.gripping.contains(&arm.end)) {
            hand_out(figure, arm, Vec3::NEG_Y + heading * BRACE_AHEAD, BRACE_REACH, bracing);
            hand_out(figure, arm, self.threat, WALL_REACH, ease(self.fend));
            cover_head(figure, arm, ease(self.shield).max(ease(self.curl)));
        }
        figure.align(0, Placement::IDENTITY);
    }

    /// The level direction of the fall: the way that the chest is going, away from the feet.
    fn follow_fall(&mut self, figure: &Figure<'_>, at: &Situation<'_>, legs: [Limb; 2]) -> Vec3 {
        let (bodies, anatomy) = (&at.physics.bodies, &at.def.anatomy);
        let chest = bodies[anatomy.chest].world_center();
        let feet = bodies[legs[0].end].placement.position.midpoint(bodies[legs[1].end].placement.position);
        let velocity = bodies[anatomy.chest].linear_velocity - at.ground.velocity_at(chest);
        let going =
            flat(chest - feet + velocity * FALL_FORESIGHT * anatomy.pace).normalize_or(figure.axes(0) * Vec3::Z);
        self.heading =
            if self.brace > 0.0 { self.heading.lerp(going, (FALL_AIM_RATE * at.felt_dt()).min(1.0)) } else { going };
        self.heading.normalize_or(going)
    }

    /// Brings on the reflexes that this fall calls for.
    fn react_to_fall(&mut self, figure: &Figure<'_>, at: &Situation<'_>, heading: Vec3, landed: f32) {
        let (anatomy, reflexes, dt) = (&at.def.anatomy, at.settings.reflexes, at.felt_dt());
        let center = at.physics.center_of_mass(at.def);
        let tumbling = whole_spin(at, center) * anatomy.pace > if self.curl > 0.5 { 0.5 * TUMBLE } else { TUMBLE };
        let incoming = self.watch(figure, at, center.velocity);
        let velocity = center.velocity - at.ground.velocity_at(center.position);
        let travel = velocity * FORESIGHT * anatomy.pace;
        let chest = at.physics.bodies[anatomy.chest].world_center();
        let wall = at.cast(chest, heading, flat(travel).length() + anatomy.size).filter(|wall| wall.normal.y < WALL);
        let lands = || at.cast(center.position, Vec3::NEG_Y, anatomy.size - travel.y).is_some();
        let too_fast = velocity.length() > TOO_FAST * anatomy.pace && (wall.is_some() || lands());
        if let Some(wall) = wall.filter(|_| incoming == Incoming::Nothing) {
            self.threat = -wall.normal;
        }
        let fends = (incoming != Incoming::Nothing && reflexes.fend) || (wall.is_some() && reflexes.brace);
        let least = if self.curl > 0.5 { ROLL_SPEEDS[1] } else { ROLL_SPEEDS[0] } * anatomy.pace;
        // A flat dive on the face has too little spin to go over, and is better caught by the hands.
        let is_dive = self.curl < 0.5 && (figure.axes(0) * Vec3::X).dot(Vec3::Y.cross(heading)) > DIVE;
        let rolls = at.settings.support.uses_own_feet()
            && !is_dive
            && flat(velocity).length() > least
            && wall.is_none()
            && lands();
        QUICK.advance(&mut self.brace, reflexes.brace, dt);
        QUICK.advance(&mut self.fend, fends, dt);
        QUICK.advance(&mut self.shield, reflexes.shield_head && (incoming == Incoming::AtHead || too_fast), dt);
        self.rolled += if self.curl > 0.5 && lands() { dt } else { 0.0 };
        let curls: bool = ((tumbling && landed < 0.5) || rolls) && self.rolled < LONGEST_ROLL;
        QUICK.advance(&mut self.curl, reflexes.curl && curls, dt);
        (self.flail, self.clutch, self.wound, self.next_wound) = (0.0, 0.0, None, None);
    }

    fn fold_legs_and_spine(&self, figure: &mut Figure<'_>, legs: [Limb; 2], heading: Vec3, topple: Topple) {
        let (brace, curl, left) = (ease(self.brace), ease(self.curl), figure.axes(0) * Vec3::X);
        for leg in legs {
            let uneven = UNEVEN_LEGS * leg.side.sign();
            fold_leg(figure, leg, HIP.angle(topple, uneven), KNEE.angle(topple, uneven), brace);
            fold_leg(figure, leg, HIP.curled, KNEE.curled, curl);
        }
        // Spine and neck bend away from the ground, which keeps the head the last thing to arrive.
        let away = heading.cross(Vec3::Y) * brace * (1.0 - curl);
        for (i, body) in figure.def.bodies.iter().enumerate() {
            let bend = match body.part {
                BodyPart::Abdomen | BodyPart::Chest => SPINE,
                BodyPart::Head => NECK,
                _ => continue,
            };
            figure.turn(i, away * bend.angle(topple, 0.0) + left * bend.curled * curl);
        }
    }
}

/// The spin of the whole body, rad/s: any one part's swings about with the limbs.
fn whole_spin(at: &Situation<'_>, center: CenterOfMass) -> f32 {
    let (mut momentum, mut inertia) = (Vec3::ZERO, 1e-9);
    for body in &at.physics.bodies {
        let arm = body.world_center() - center.position;
        momentum += arm.cross(body.linear_velocity - center.velocity) * body.mass;
        inertia += arm.length_squared() * body.mass;
    }
    momentum.length() / inertia
}

/// Takes a direction from the chest's axes, with X out to the arm's side, into the figure's space.
fn on_side(figure: &Figure<'_>, arm: Limb, direction: Vec3) -> Vec3 {
    figure.axes(figure.def.anatomy.chest) * direction.with_x(direction.x * arm.side.sign())
}

fn fold_leg(figure: &mut Figure<'_>, leg: Limb, hip: f32, knee: f32, weight: f32) {
    let thigh = figure.axes(0) * vec3(THIGH_SPREAD * leg.side.sign(), -math::cos(hip), math::sin(hip));
    figure.aim(leg.upper, figure.at(leg.lower) - figure.at(leg.upper), thigh, weight);
    figure.bend(leg, knee, weight);
}

/// Puts a hand out along `direction`, to `reach` of the arm's length, as far as that is on its own side of the body.
fn hand_out(figure: &mut Figure<'_>, arm: Limb, direction: Vec3, reach: f32, weight: f32) {
    let direction = direction.normalize_or_zero();
    let against = |axis: Vec3| (-direction.dot(on_side(figure, arm, axis))).max(0.0);
    let bias = REACH_SPREAD + REACH_CROSSING * against(Vec3::X) + REACH_BEHIND * against(Vec3::Z);
    let direction = (direction + on_side(figure, arm, bias)).normalize_or(on_side(figure, arm, Vec3::Z));
    let goal = figure.at(arm.upper) + direction * reach * arm.length;
    figure.reach(arm, goal, Some(on_side(figure, arm, REACHING_ELBOW)), weight);
}

/// Brings a forearm up beside the face.
fn cover_head(figure: &mut Figure<'_>, arm: Limb, weight: f32) {
    let Some(head) = figure.def.anatomy.head else { return };
    let clearance = figure.def.bodies[head].shape.radius + COVER_CLEARANCE * figure.def.bodies[arm.end].shape.radius;
    let goal = figure.center(head) + on_side(figure, arm, COVER_HAND) * clearance;
    figure.reach(arm, goal, Some(on_side(figure, arm, COVER_ELBOW)), weight);
}

/// Puts the palm, not the wrist, on the skin of `body` nearest to `point`.
fn palm_on(figure: &mut Figure<'_>, arm: Limb, body: usize, point: Vec3, weight: f32) {
    let def = figure.def;
    let (shape, hand) = (def.bodies[body].shape.placed(figure.frames[body]), def.bodies[arm.end].shape);
    let (core, _) = shape.closest_points(crate::Capsule::new(point, point, 0.0));
    let axes = figure.axes(def.anatomy.chest);
    // Hands do not reach round the back of the trunk, so a wound there is held from the side.
    let mut outward = axes.conjugate() * (point - core) / shape.radius;
    if def.is_trunk(body) && outward.z < 0.0 {
        outward = vec3(outward.x - arm.side.sign() * outward.z, outward.y, 0.0);
    }
    let outward = axes * (outward + Vec3::Z * CLUTCH_FRONT).normalize_or(Vec3::Z);
    let elbow = on_side(figure, arm, CLUTCH_ELBOW);
    let back = elbow.reject_from_normalized(outward).normalize_or_zero() * hand.center().length();
    figure.reach(arm, core + outward * (shape.radius + CLUTCH_CLEARANCE * hand.radius) + back, Some(elbow), weight);
}
