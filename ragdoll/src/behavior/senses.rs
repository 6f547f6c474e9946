//! What is coming at a character, and what has struck it.

use sinew_physanim::Placement;
use smallvec::SmallVec;

use super::{Ground, Situation, flat};
use crate::def::Checked;
use crate::glam::{Vec3, Vec3A};
use crate::settings::Settings;
use crate::world::{BodyContact, BodyId, BodyKind, BodySet, NearbyBody, Search, World};

/// How far around itself a character notices things, m.
const SIGHT: f32 = 1.5;
/// The most moving bodies that are kept in mind: the nearest.
const ATTENTION: usize = 6;
/// How far a character's flesh may reach beyond its joints, in sizes.
const BOUNDS_MARGIN: f32 = 0.25;
/// Anything slower than this, m/s or rad/s, is still.
pub(crate) const STILL: f32 = 0.05;
/// What could touch the character within this time crowds it, s.
pub(crate) const CROWDING_TIME: f32 = 0.1;
/// Movers are ranked by where they will be after this time, so that a heap at the feet does not hide a thrown crate, s.
const RANKING_TIME: f32 = 0.3;
/// A fallen character is thrown if so many of its bodies come along the ground faster than this, m/s. The arms of one who
/// is felled in mid-swing are as fast, and fewer.
const THROWN_BODIES: u32 = 8;
const THROWN_SPEED: f32 = 3.5;
/// A collision is spread over steps that last about this long together, s; and the most steps that this can be.
const JOLT_TIME: f32 = 0.05;
const JOLT_STEPS: usize = 24;
/// A landing on the feet lasts this long, since the legs give before the trunk comes down, s.
const LANDING_TIME: f32 = 0.1;

/// A rigid body that moves nearby, as it was before the step: afterwards, a collision has already slowed it.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Mover {
    pub body: NearbyBody,
    rank: f32,
}

/// What fast bodies did to a character in one step.
pub(crate) struct Impact {
    pub body: usize,
    pub other: BodyId,
    pub impulse: Vec3,
}

#[derive(Clone, Copy)]
struct Bounds {
    min: Vec3,
    max: Vec3,
}

impl Bounds {
    /// Around balls, each a centre and a radius.
    fn around(balls: impl Iterator<Item = (Vec3, f32)>) -> Self {
        let (min, max) = balls.fold((Vec3A::MAX, Vec3A::MIN), |(min, max), (center, radius)| {
            (min.min(Vec3A::from(center) - radius), max.max(Vec3A::from(center) + radius))
        });
        Self { min: min.into(), max: max.into() }
    }

    fn of_flesh(def: &Checked, placements: &[Placement]) -> Self {
        let shapes = def.bodies.iter().zip(placements).map(|(body, at)| body.shape.placed(*at));
        Self::around(shapes.flat_map(|shape| [(shape.a, shape.radius), (shape.b, shape.radius)]))
    }

    fn distance(self, other: &NearbyBody) -> f32 {
        (other.min - self.max).max(self.min - other.max).max(Vec3::ZERO).length()
    }
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)] // The flags share a cache line with the length of the list.
pub(crate) struct Senses {
    /// Whether anything that can move is about to touch the character.
    pub crowded: bool,
    /// Whether anything that can move is in sight, other than a character.
    pub sees_moving_ground: bool,
    /// How many bodies of fallen characters come at it as fast as if thrown.
    thrown: u32,
    pub movers: SmallVec<[Mover; ATTENTION]>,
}

impl Senses {
    /// Looks around a character whose bodies are at `placements`, and whose root moves at `velocity`.
    #[expect(clippy::too_many_arguments)]
    pub fn look(
        &mut self,
        world: &dyn World,
        set: &BodySet,
        def: &Checked,
        settings: &Settings,
        ground: &Ground,
        placements: &[Placement],
        velocity: Vec3,
    ) {
        self.movers.clear();
        (self.crowded, self.sees_moving_ground, self.thrown) = (false, false, 0);
        let whole = Bounds::around(placements.iter().map(|at| (at.position, BOUNDS_MARGIN * def.anatomy.size)));
        let (center, mut flesh) = (whole.min.midpoint(whole.max), None);
        let search = Search {
            min: whole.min - SIGHT,
            max: whole.max + SIGHT,
            groups: settings.collides_with,
            personal_space: [whole.min, whole.max],
            velocity,
        };
        world.nearby_bodies(set, &search, &mut |other| {
            self.sees_moving_ground |= matches!(other.kind, BodyKind::Level | BodyKind::Prop);
            let over_ground = other.velocity_at(center) - ground.velocity_at(center);
            let moves =
                over_ground.length() > STILL || other.angular_velocity.distance(ground.angular_velocity) > STILL;
            let distance = match other.kind {
                BodyKind::Level if !moves => return,
                BodyKind::Standing if !settings.standing_collide => return,
                BodyKind::Standing => flesh.get_or_insert_with(|| Bounds::of_flesh(def, placements)).distance(&other),
                _ => whole.distance(&other),
            };
            let coming: Vec3 = flat(other.linear_velocity - ground.velocity);
            let is_fast: bool = other.kind == BodyKind::Fallen && coming.length() > THROWN_SPEED * def.anatomy.pace;
            self.thrown += u32::from(is_fast && coming.dot(placements[0].position - other.center) > 0.0);
            let closing = other.velocity_at(center).distance(velocity);
            let crowds = closing > STILL && distance < CROWDING_TIME * closing;
            self.crowded |= crowds;
            if moves && (crowds || other.kind != BodyKind::Standing) {
                self.keep_in_mind(Mover { body: other, rank: distance - RANKING_TIME * closing });
            }
        });
    }

    /// Whether a fallen character is thrown at it.
    pub fn sees_thrown_body(&self) -> bool {
        self.thrown >= THROWN_BODIES
    }

    fn keep_in_mind(&mut self, mover: Mover) {
        if self.movers.iter().any(|known| known.body.id == mover.body.id) {
            return;
        }
        if self.movers.len() < ATTENTION {
            self.movers.push(mover);
        } else if let Some(farthest) = self.movers.iter_mut().max_by(|a, b| a.rank.total_cmp(&b.rank))
            && farthest.rank > mover.rank
        {
            *farthest = mover;
        }
    }
}

impl Situation<'_> {
    /// How fast the other body of a contact came at the character, m/s. Pose error or impulse alone would not tell
    /// being hit by a crate from running into one.
    pub(super) fn approach_speed(&self, contact: &BodyContact) -> f32 {
        let movers = self.senses.movers.iter();
        // A character has more bodies than are kept in mind, so the nearest of those stands in for the rest.
        let nearest = || {
            let alike = movers.clone().filter(|mover| [mover.body.kind, contact.kind] == [BodyKind::Standing; 2]);
            alike.min_by(|a, b| a.body.center.distance(contact.point).total_cmp(&b.body.center.distance(contact.point)))
        };
        let Some(mover) = movers.clone().find(|mover| Some(mover.body.id) == contact.other).or_else(nearest) else {
            return 0.0;
        };
        let (point, along) = (self.physics.bodies[contact.body].world_center(), contact.impulse.normalize_or_zero());
        let over_ground = |velocity: Vec3| (velocity - self.ground.velocity_at(point)).dot(along);
        // Nor is it struck by what it runs away from as fast.
        over_ground(mover.body.velocity_at(point))
            - over_ground(self.physics.drive.target_velocity(contact.body).0).max(0.0)
    }

    /// The contacts of the last step with bodies that came at it faster than `speed`.
    pub fn struck_by(&self, speed: f32) -> Option<Impact> {
        if self.senses.movers.is_empty() {
            return None;
        }
        let (mut hardest, mut total) = (None::<BodyContact>, Vec3::ZERO);
        self.world.body_contacts(&self.physics.set, &mut |contact| {
            if self.approach_speed(&contact) > speed {
                total += contact.impulse;
                hardest =
                    hardest.filter(|hardest| hardest.impulse.length() >= contact.impulse.length()).or(Some(contact));
            }
        });
        hardest.and_then(|hardest| Some(Impact { body: hardest.body, other: hardest.other?, impulse: total }))
    }

    /// Whether something that moves of itself leans on it.
    pub fn is_pushed(&self) -> bool {
        self.struck_by(STILL).is_some()
    }
}

/// The change of the whole character's velocity by collisions, in each of the last steps.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Jolts([Vec3; JOLT_STEPS]);

impl Jolts {
    pub fn push(&mut self, jolt: Vec3) {
        self.0.copy_within(..JOLT_STEPS - 1, 1);
        self.0[0] = jolt;
    }

    /// The sum over as long as one collision lasts, at steps of `dt` seconds.
    pub fn sum(&self, dt: f32) -> Vec3 {
        self.over(JOLT_TIME, dt)
    }

    /// The same over as long as a landing lasts.
    pub fn landing(&self, dt: f32) -> Vec3 {
        self.over(LANDING_TIME, dt)
    }

    fn over(&self, seconds: f32, dt: f32) -> Vec3 {
        self.0[..((seconds / dt + 0.5) as usize).clamp(2, JOLT_STEPS)].iter().sum()
    }
}
