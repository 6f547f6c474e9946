//! What a balancing body knows in one tick: of itself, and of its animation.

use std::cell::OnceCell;

use smallvec::SmallVec;

use super::feet::{Feet, Foot, heading_of};
use super::polygon::{Polygon, level};
use crate::behavior::{Figure, Situation, flat};
use crate::def::{BodyPart, Leg, MAX_LEGS, Stance};
use crate::glam::{Mat2, Quat, Vec2, Vec3};
use crate::physics::CenterOfMass;

/// It balances as under at least this gravity, m/s².
const LEAST_GRAVITY: f32 = 0.5;
/// The pendulum is taken to be no lower than this, in sizes.
const LOWEST_PENDULUM: f32 = 0.5;
/// No sole would hold a lean of more than this, rad.
const MOST_LEAN: f32 = 0.6;
/// An animation whose soles differ in height by more than this (in sizes) shows no stance to come to rest in.
const LIFTED: f32 = 0.05;
/// How fast the stance and the height of the hips follow the animation, 1/s.
const STANCE_RATE: f32 = 8.0;
/// However light a leg is, its foot is accelerated by no more than this many times gravity.
const QUICKEST_FOOT: f32 = 16.0;
/// The fraction of the whole spread of a creature's feet that is added in each direction, and its most tilt, rad.
const TILT_CAUTION: f32 = 0.03;
const MOST_TILT: f32 = 0.6;
/// What the body's spin about its centre of mass is multiplied by in its capture point. The pendulum has 1; a little
/// more starts a step sooner when the trunk is thrown.
const SPIN_SHARE: f32 = 1.2;
/// A creature can stop a turn of its long body by pressing harder at one end.
const CREATURE_SPIN_SHARE: f32 = 0.79;

/// An arm that holds an item is this many times as strong: it is braced, or the other helps it.
const ARMED_STRENGTH: f32 = 2.0;

/// The body as it is, in world space.
pub(super) struct Standing<'a> {
    pub stance: &'a Stance,
    pub feet: Feet,
    pub center: CenterOfMass,
    /// That of the centre of mass over the ground, m/s.
    pub velocity: Vec3,
    /// Its angular momentum about that, for each kg, m²/s.
    pub spin: Vec3,
    /// The mean height of the ground under the feet, m.
    pub floor: f32,
    /// In m/s², and the pendulum's `√(gravity / height)`.
    pub gravity: f32,
    pub omega: f32,
    /// What it leans into on ground that accelerates, as a level vector in radians.
    pub lean: Vec3,
    /// The point at the height of the centre of mass that has to be over the feet: that centre, less such a lean.
    pub plumb: Vec3,
    /// Where it would have to stand to come to rest.
    pub capture: Vec2,
    /// The turn of the hips about +Y.
    pub heading: Quat,
    /// How hurt the legs of each group are, and the fraction of its strength that it has; 0 to 1.
    pub hurt: [f32; 2],
    pub strength: f32,
    /// The areas that the first group, the second and both stand on.
    supports: [OnceCell<Polygon>; 3],
}

impl<'a> Standing<'a> {
    pub fn sense(at: &Situation<'_>, stance: &'a Stance, hurt: [f32; 2], strength: f32) -> Self {
        let feet: Feet = stance.legs.iter().map(|leg| Foot::sense(at, leg)).collect();
        let center = at.physics.center_of_mass(at.def);
        let floor = feet.iter().map(|foot| foot.place().y).sum::<f32>() / feet.len() as f32;
        let height = (center.position.y - floor).max(LOWEST_PENDULUM * at.def.anatomy.size);
        let gravity = (-at.world.gravity().y).max(LEAST_GRAVITY);
        let (omega, velocity) = ((gravity / height).sqrt(), center.velocity - at.ground.velocity_at(center.position));
        // Flinging the trunk or a leg changes the velocity, but not the angular momentum about the ground, so that is
        // what tells where the body is going (Gong and Grizzle, 2021).
        let momentum = |body: &crate::physanim::Body| {
            (body.world_center() - center.position).cross(body.linear_velocity - center.velocity) * body.mass
                + body.placement.rotation
                    * (body.local_inertia * (body.placement.rotation.conjugate() * body.angular_velocity))
        };
        let spin = at.physics.bodies.iter().map(momentum).sum::<Vec3>() / center.mass;
        let lean = (flat(at.ground.acceleration) / gravity).clamp_length_max(MOST_LEAN);
        let plumb = center.position - lean * height;
        let capture = level(
            plumb + (velocity + spin.cross(Vec3::Y) * stance.pick(SPIN_SHARE, CREATURE_SPIN_SHARE) / height) / omega,
        );
        let hips = at.physics.bodies[0].placement.rotation * at.def.rest[0].rotation.conjugate() * stance.axes;
        Self {
            stance,
            feet,
            center,
            velocity,
            spin,
            floor,
            gravity,
            omega,
            lean,
            plumb,
            capture,
            heading: heading_of(hips),
            hurt,
            strength,
            supports: Default::default(),
        }
    }

    pub fn legs(&self, group: usize) -> impl Iterator<Item = usize> + '_ {
        (0..self.feet.len()).filter(move |leg| self.stance.legs[*leg].group == group)
    }

    pub fn mean(&self, group: usize, of: impl Fn(usize) -> Vec3) -> Vec3 {
        self.legs(group).map(of).sum::<Vec3>() / self.legs(group).count() as f32
    }

    /// The middle of a group's feet, on the ground.
    pub fn middle(&self, group: usize) -> Vec3 {
        self.mean(group, |leg| self.feet[leg].place())
    }

    /// Where the line from the centre of mass through a point meets the floor: a foot on a higher stair acts as one
    /// further out.
    pub fn project(&self, point: Vec3) -> Vec2 {
        let (center, height) = (self.center.position, self.gravity / (self.omega * self.omega));
        level(center + (point - center) * (height / (center.y - point.y).max(0.5 * height)))
    }

    /// From the shortest leg's hip to the ground, m.
    pub fn leg_length(&self) -> f32 {
        self.stance.legs.iter().map(|leg| leg.reach + leg.tip_height).fold(f32::MAX, f32::min)
    }

    /// How hard the weakest hip can accelerate its foot, m/s².
    pub fn foot_acceleration(&self, at: &Situation<'_>) -> f32 {
        let own = |leg: &Leg| self.torque_limit(at, leg.hip) * leg.reach / self.stance.inertia[leg.hip];
        self.stance.legs.iter().map(own).fold(QUICKEST_FOOT * self.gravity, f32::min).max(self.gravity)
    }

    pub fn torque_limit(&self, at: &Situation<'_>, body: usize) -> f32 {
        let usual = at.def.torque_limit(self.stance, at.settings, body) * self.strength;
        if at.is_armed(body) { (usual * ARMED_STRENGTH).min(at.settings.max_torque.unwrap_or(f32::MAX)) } else { usual }
    }

    /// The area that one group can stand on, or with `None` both.
    pub fn support(&self, group: Option<usize>) -> &Polygon {
        self.supports[group.unwrap_or(2)].get_or_init(|| {
            let feet =
                self.feet.iter().zip(&self.stance.legs).filter(|(_, leg)| group.is_none_or(|own| leg.group == own));
            let support =
                Polygon::around(feet.clone().flat_map(|(foot, _)| foot.outline()).map(|point| self.project(point)));
            if support.0.is_empty() { Polygon::around(feet.map(|(foot, _)| level(foot.center))) } else { support }
        })
    }

    /// Where the hips have turned what their animation has straight up.
    pub fn up(&self, at: &Situation<'_>, animated: &Animated) -> Vec3 {
        at.physics.bodies[0].placement.rotation * animated.hips.conjugate() * Vec3::Y
    }
}

impl Situation<'_> {
    /// That of a point of a body, m/s.
    pub(super) fn velocity_over_ground(&self, body: usize, point: Vec3) -> Vec3 {
        let body = &self.physics.bodies[body];
        body.linear_velocity + body.angular_velocity.cross(point - body.world_center()) - self.ground.velocity_at(point)
    }

    pub(super) fn is_arm(&self, body: usize) -> bool {
        matches!(self.def.bodies[body].part, BodyPart::UpperArm(_) | BodyPart::Forearm(_) | BodyPart::Hand(_))
    }

    /// Whether a body is part of an arm that holds an item.
    pub(super) fn is_armed(&self, body: usize) -> bool {
        let holds = |item: usize| self.def.map.is_within(item, body) || self.def.parent(body) == item;
        self.is_arm(body) && self.physics.items.iter().any(|item| holds(item.body))
    }
}

/// The rotation vector that tilts level ground into the plane that fits some points best. Across points that lie
/// close together, as a fox's left and right paws do, it tilts less.
pub(super) fn tilt_through(points: impl Iterator<Item = Vec3> + Clone) -> Vec3 {
    let middle = points.clone().sum::<Vec3>() / points.clone().count() as f32;
    let (mut spread, mut rise) = (Mat2::ZERO, Vec2::ZERO);
    for offset in points.map(|point| point - middle) {
        spread += Mat2::from_cols(level(offset) * offset.x, level(offset) * offset.z);
        rise += level(offset) * offset.y;
    }
    let caution = TILT_CAUTION * (spread.x_axis.x + spread.y_axis.y) + 1e-9;
    let gradient = (spread + Mat2::IDENTITY * caution).inverse() * rise;
    Vec3::new(-gradient.y, 0.0, gradient.x).clamp_length_max(MOST_TILT)
}

/// What the animation asks of hips and feet, in world axes. Each list has an entry for each leg.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Animated {
    /// The rotation of the first body.
    pub hips: Quat,
    /// The middle of all soles, in world space; and each one's level offset from that.
    pub middle: Vec3,
    /// The level offset of the centre of mass from there.
    pub center: Vec3,
    pub homes: SmallVec<[Vec3; MAX_LEGS / 2]>,
    pub headings: SmallVec<[Quat; MAX_LEGS / 2]>,
    /// Above the soles, m.
    pub hip_heights: SmallVec<[f32; MAX_LEGS / 2]>,
}

impl Animated {
    /// A clip that has a foot in the air, such as a run, gives the stance of the rest pose.
    pub fn follow(&mut self, figure: &Figure<'_>, stance: &Stance, felt_dt: f32) {
        let (def, count) = (figure.def, stance.legs.len());
        let soles = || stance.legs.iter().map(|leg| figure.frames[leg.foot] * leg.center);
        let (lowest, highest) =
            soles().fold((f32::MAX, f32::MIN), |(low, high), sole| (low.min(sole.y), high.max(sole.y)));
        let from_rest = heading_of(figure.frames[0].rotation * def.rest[0].rotation.conjugate() * stance.axes)
            * stance.axes.conjugate();
        let (frames, turn) = if highest - lowest < LIFTED * def.anatomy.size {
            (&*figure.frames, Quat::IDENTITY)
        } else {
            (&def.rest[..], from_rest)
        };
        let sole = |leg: &Leg| frames[leg.foot] * leg.center - frames[0].position;
        let middle = stance.legs.iter().map(sole).sum::<Vec3>() / count as f32;
        let follow = if self.homes.is_empty() { 1.0 } else { (STANCE_RATE * felt_dt).min(1.0) };
        self.homes.resize(count, Vec3::ZERO);
        self.headings.resize(count, Quat::IDENTITY);
        self.hip_heights.resize(count, 0.0);
        for (i, leg) in stance.legs.iter().enumerate() {
            let heading = if stance.is_biped() {
                heading_of(turn * frames[leg.foot].rotation * leg.axes)
            } else {
                Quat::IDENTITY
            };
            self.homes[i] = self.homes[i].lerp(flat(turn * (sole(leg) - middle)), follow);
            self.headings[i] = self.headings[i].lerp(heading, follow);
            self.hip_heights[i] += (figure.at(leg.hip).y - lowest - self.hip_heights[i]) * follow;
        }
        self.center = flat(figure.center_of_mass() - figure.at(0) - turn * middle);
        (self.hips, self.middle) = (figure.frames[0].rotation, (figure.at(0) + turn * middle).with_y(lowest));
    }
}
