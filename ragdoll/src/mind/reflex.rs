//! Reflexes: hands out, head away, curling up, and reaching for a wound.

use rapier3d::prelude::PhysicsWorld;
use sinew_physanim::Placement;

use sinew_rig::math;

use super::{Figure, approach, ease, flat};
use crate::def::{BodyPart, Limb};
use crate::glam::{Vec3, vec3};
use crate::physics::{Ground, Physics, Senses};
use crate::settings::Settings;

/// A person who spins faster than this is tumbling, rad/s. One who only topples stays below it.
const TUMBLE: f32 = 4.5;
/// Arms cannot catch a fall that is faster than this, m/s.
const TOO_FAST: f32 = 5.5;
/// How far ahead an object or a wall is reacted to, s.
const FORESIGHT: f32 = 0.45;

pub(crate) struct Situation<'a> {
    pub world: &'a PhysicsWorld,
    pub physics: &'a Physics,
    pub senses: &'a Senses,
    pub settings: &'a Settings,
    pub dt: f32,
}

impl Situation<'_> {
    fn is_free(&self, arm: Limb) -> bool {
        !(self.physics.carries(arm.end) || self.physics.carries(arm.lower) || self.physics.is_gripping(arm.end))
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
    clutch: f32,
    /// The level direction of the fall, and the direction from the chest to what is coming; world space.
    heading: Vec3,
    threat: Vec3,
    wound: Option<Wound>,
    next_wound: Option<Wound>,
}

/// Reflexes come on within about a tenth of a second, and let go more slowly.
fn follow(weight: &mut f32, on: bool, dt: f32) {
    approach(weight, f32::from(u8::from(on)), dt / if on { 0.14 } else { 0.45 });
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
        let reflexes = at.settings.reflexes;
        let chest = figure.def.anatomy.chest;
        let velocity = at.physics.drive.drive().target_velocity(chest).0;
        let (coming, at_head) = self.watch(figure, at, velocity);
        follow(&mut self.flail, reflexes.brace && reeling.length() > 0.5 * figure.def.anatomy.size.sqrt(), 0.6 * at.dt);
        follow(&mut self.shield, at_head && reflexes.shield_head, at.dt);
        follow(&mut self.fend, coming && reflexes.fend && !(at_head && reflexes.shield_head), at.dt);
        (self.brace, self.curl) = (0.0, 0.0);
        if reeling.length() > 0.3 {
            self.heading = self.heading.lerp(reeling.normalize(), (10.0 * at.dt).min(1.0));
        }
        for arm in figure.def.anatomy.arms.into_iter().flatten().filter(|arm| at.is_free(*arm)) {
            // Arms go out to the sides, and trail the push.
            let axes = figure.axes(chest);
            let way = axes * vec3(0.6 * arm.side.sign(), -0.7, 0.3) - self.heading * 0.25;
            let goal = figure.at(arm.upper) + way.normalize_or_zero() * 0.85 * arm.length;
            figure.reach(arm, goal, Some(axes * vec3(0.0, -0.6, -1.0)), 0.8 * ease(self.flail));
        }
        self.hold_wound(figure, at);
        for arm in figure.def.anatomy.arms.into_iter().flatten().filter(|arm| at.is_free(*arm)) {
            hand_out(figure, arm, self.threat, 0.8, ease(self.fend));
            cover_head(figure, arm, ease(self.shield));
        }
    }

    /// Whether a loose object is about to hit the upper body, and whether it is the head. Notes where it comes from.
    fn watch(&mut self, figure: &Figure<'_>, at: &Situation<'_>, velocity: Vec3) -> (bool, bool) {
        let anatomy = &figure.def.anatomy;
        let chest = figure.center(anatomy.chest);
        let head = anatomy.head.map_or(chest, |head| figure.center(head));
        let mut soonest = (FORESIGHT, None);
        for mover in at.senses.movers.iter().filter(|mover| mover.loose && mover.linear.length() > 2.0) {
            let relative = mover.linear - velocity;
            let time = (chest - mover.center).dot(relative) / relative.length_squared().max(1e-6);
            let passes = mover.center + relative * time + at.world.gravity * (0.5 * time * time);
            let near = passes.distance(chest).min(passes.distance(head)) < 0.4 * anatomy.size;
            if near && (0.0..soonest.0).contains(&time) {
                soonest = (time, Some((mover.center, passes)));
            }
        }
        let Some((from, passes)) = soonest.1 else { return (false, false) };
        let way = (from - chest).normalize_or_zero();
        self.threat = if self.fend > 0.0 { self.threat.lerp(way, (10.0 * at.dt).min(1.0)) } else { way };
        (true, passes.distance(head) < passes.distance(chest))
    }

    fn hold_wound(&mut self, figure: &mut Figure<'_>, at: &Situation<'_>) {
        if self.clutch == 0.0 {
            self.wound = self.next_wound.take();
        }
        let Some(wound) = &mut self.wound else { return };
        let (def, point) = (figure.def, figure.frames[wound.body] * wound.point);
        let distance = |side: usize| {
            let arm =
                def.anatomy.arms[side].filter(|arm| at.is_free(*arm) && !def.map.is_within(wound.body, arm.upper))?;
            // A hand folds most easily onto what is about half an arm from its shoulder.
            Some((figure.at(arm.upper).distance(point) - 0.55 * arm.length).abs())
        };
        let choices = (0..2).filter_map(|side| Some((side, distance(side)?)));
        wound.arm = wound.arm.or(choices.min_by(|a, b| a.1.total_cmp(&b.1)).map(|choice| choice.0));
        let Some(arm) = wound.arm.and_then(|side| def.anatomy.arms[side]) else { return };
        wound.seconds -= at.dt;
        let on = wound.seconds > 0.0 && self.next_wound.is_none() && at.is_free(arm);
        follow(&mut self.clutch, on, if on { 0.4 } else { 1.0 } * at.dt);

        // The palm, not the wrist, goes on the skin.
        let (shape, hand) = (def.bodies[wound.body].shape.placed(figure.frames[wound.body]), def.bodies[arm.end].shape);
        let along = (point - shape.a).dot(shape.b - shape.a) / shape.a.distance_squared(shape.b).max(1e-9);
        let core = shape.a.lerp(shape.b, along.clamp(0.0, 1.0));
        let axes = figure.axes(def.anatomy.chest);
        // Hands do not reach round the back of the trunk, so a wound there is held from the side.
        let mut outward = axes.conjugate() * (point - core) / shape.radius;
        if def.is_trunk(wound.body) && outward.z < 0.0 {
            outward = vec3(outward.x - arm.side.sign() * outward.z, outward.y, 0.0);
        }
        let outward = axes * (outward + Vec3::Z * 0.2).normalize_or(Vec3::Z);
        let elbow = axes * vec3(0.6 * arm.side.sign(), -1.0, 0.1);
        let back = elbow.reject_from_normalized(outward).normalize_or_zero() * hand.center().length();
        figure.reach(arm, core + outward * (shape.radius + 0.7 * hand.radius) + back, Some(elbow), ease(self.clutch));
    }

    /// The reflexes of a falling character. Only the shape of the result counts, since only muscles follow it.
    /// `landed` goes from 0 to 1 once the trunk is on the ground.
    pub fn fall(&mut self, figure: &mut Figure<'_>, at: &Situation<'_>, landed: f32) {
        let (def, bodies, reflexes) = (figure.def, at.physics.bodies(), at.settings.reflexes);
        let (anatomy, chest) = (&def.anatomy, &bodies[def.anatomy.chest]);
        let Some(legs) = anatomy.legs else { return };
        let (_, center, velocity) = at.physics.center(def);
        figure.align(0, bodies[0].placement);

        // It falls the way that its chest is going, away from its feet.
        let feet = bodies[legs[0].end].placement.position.midpoint(bodies[legs[1].end].placement.position);
        let going =
            flat(chest.world_center() - feet + chest.linear_velocity * 0.3).normalize_or(figure.axes(0) * Vec3::Z);
        self.heading = if self.brace > 0.0 { self.heading.lerp(going, (6.0 * at.dt).min(1.0)) } else { going };
        let heading = self.heading.normalize_or(going);

        // The spin of the whole body: any one part's swings about with the limbs.
        let (momentum, inertia) = bodies.iter().fold((Vec3::ZERO, 1e-9), |(momentum, inertia), body| {
            let arm = body.world_center() - center;
            (
                momentum + arm.cross(body.linear_velocity - velocity) * body.mass,
                inertia + arm.length_squared() * body.mass,
            )
        });
        let spin = momentum.length() / inertia * anatomy.size.sqrt();
        let tumbling = spin > if self.curl > 0.5 { 0.5 * TUMBLE } else { TUMBLE };
        let (coming, at_head) = self.watch(figure, at, velocity);
        let ahead = flat(velocity).length() * FORESIGHT + anatomy.size;
        let wall = Ground::cast(at.world, at.settings, chest.world_center(), heading, ahead)
            .filter(|wall| wall.normal.y < 0.5);
        let landing = Ground::cast(at.world, at.settings, center, Vec3::NEG_Y, anatomy.size - velocity.y * FORESIGHT);
        let too_fast = velocity.length() > TOO_FAST && (landing.is_some() || wall.is_some());
        if let Some(wall) = wall.filter(|_| !coming) {
            self.threat = -wall.normal;
        }
        follow(&mut self.brace, reflexes.brace, at.dt);
        follow(&mut self.fend, (coming && reflexes.fend) || (wall.is_some() && reflexes.brace), at.dt);
        follow(&mut self.shield, reflexes.shield_head && (at_head || too_fast), at.dt);
        follow(&mut self.curl, reflexes.curl && tumbling && landed < 0.5, at.dt);
        (self.flail, self.clutch, self.wound, self.next_wound) = (0.0, 0.0, None, None);

        let (brace, curl) = (ease(self.brace), ease(self.curl));
        // 1 for a fall on the face, -1 on the back. The trunk's left stays level in both, however far it has tipped.
        let left = figure.axes(0) * Vec3::X;
        let forward = left.dot(Vec3::Y.cross(heading));
        let (front, back) = (forward.max(0.0), (-forward).max(0.0));
        // On the ground it stretches out: staying folded on its back would tip it up onto its neck.
        for leg in legs {
            // One knee gives more than the other, or the fall looks like a plank's.
            let uneven = 0.2 * leg.side.sign();
            let hip = (0.55 - 0.2 * front + 0.1 * back + uneven).max(0.0);
            fold_leg(
                figure,
                leg,
                hip * (1.0 - 0.8 * landed),
                (1.0 - 0.2 * front + uneven) * (1.0 - 0.6 * landed),
                brace,
            );
            fold_leg(figure, leg, 1.8, 2.2, curl);
        }
        // Spine and neck bend away from the ground, which keeps the head the last thing to arrive.
        let away = heading.cross(Vec3::Y) * brace * (1.0 - curl);
        for (i, body) in def.bodies.iter().enumerate() {
            let (bend, tuck) = match body.part {
                BodyPart::Abdomen | BodyPart::Chest => ((0.2 + 0.1 * back) * (1.0 - landed), 0.5),
                BodyPart::Head => (0.5 + 0.2 * back, 0.6),
                _ => continue,
            };
            figure.turn(i, away * bend + left * tuck * curl);
        }

        figure.align(anatomy.chest, chest.placement);
        for arm in anatomy.arms.into_iter().flatten().filter(|arm| !at.physics.is_gripping(arm.end)) {
            hand_out(figure, arm, Vec3::NEG_Y + heading * 0.55, 0.92, brace * (1.0 - landed * back));
            hand_out(figure, arm, self.threat, 0.85, ease(self.fend));
            cover_head(figure, arm, ease(self.shield).max(curl));
        }
        figure.align(0, Placement::IDENTITY);
    }
}

fn fold_leg(figure: &mut Figure<'_>, leg: Limb, hip: f32, knee: f32, weight: f32) {
    let thigh = figure.axes(0) * vec3(0.15 * leg.side.sign(), -math::cos(hip), math::sin(hip));
    figure.aim(leg.upper, figure.at(leg.lower) - figure.at(leg.upper), thigh, weight);
    figure.bend(leg, knee, weight);
}

/// Puts a hand out along `way`, to `extent` of the arm's length, as far as that is on its own side of the body.
fn hand_out(figure: &mut Figure<'_>, arm: Limb, way: Vec3, extent: f32, weight: f32) {
    let (axes, out) = (figure.axes(figure.def.anatomy.chest), arm.side.sign());
    let mut way = axes.conjugate() * way.normalize_or_zero();
    // An arm crosses the body only in front of it, and goes behind it only low and to the side.
    let (crossing, behind) = ((-way.x * out).max(0.0), (-way.z).max(0.0));
    way += vec3(out * (0.2 + 0.3 * crossing + 0.35 * behind), -0.7 * behind, 1.1 * crossing + 0.25 * behind);
    let goal = figure.at(arm.upper) + axes * way.normalize_or(Vec3::Z) * extent * arm.length;
    figure.reach(arm, goal, Some(axes * vec3(0.7 * out, -0.5, -0.6)), weight);
}

/// Brings a forearm up beside the face.
fn cover_head(figure: &mut Figure<'_>, arm: Limb, weight: f32) {
    let Some(head) = figure.def.anatomy.head else { return };
    let (axes, out) = (figure.axes(figure.def.anatomy.chest), arm.side.sign());
    let clearance = figure.def.bodies[head].shape.radius + 1.5 * figure.def.bodies[arm.end].shape.radius;
    let goal = figure.center(head) + axes * vec3(0.6 * out, 0.05, 0.85) * clearance;
    figure.reach(arm, goal, Some(axes * vec3(0.35 * out, -0.6, 0.7)), weight);
}
