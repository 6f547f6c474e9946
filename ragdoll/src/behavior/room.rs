//! Looking for room to get up: where a fallen character can stand, and how it can get there.

use std::f32::consts::TAU;

use sinew_physanim::Body;
use sinew_physanim::host::{Capsule, CastHit, Filter};

use super::ground::{WALKABLE, cast_down};
use super::{Situation, flat};
use crate::def::Checked;
use crate::glam::{Quat, Vec3};
use crate::world::{BodyKind, Search};

// All lengths are in sizes.

/// The radius that a standing character wants free, and the fraction of that which it can do with.
const RADIUS: f32 = 0.28;
const TIGHT: f32 = 0.6;
/// What is lower than this can be stood among.
const STEP_HEIGHT: f32 = 0.3;
/// A ceiling may be this much lower than its head.
const STOOP: f32 = 0.06;
/// The head rises from this height to that one, over the place where it will stand. On all fours it is half-way up,
/// and still where it lay.
const LYING_HEIGHT: f32 = 0.22;
const RISEN_HEIGHT: f32 = 1.2;
const HEAD_RADIUS: f32 = 0.12;
/// It would rather keep its head this far from a wall, since that sways on the way up. Each size less counts so many times.
const HEAD_ROOM: f32 = 0.3;
const HEAD_ROOM_COST: f32 = 3.0;
/// How much of the way of the head or the legs may be in something, at its low end.
const BRUSH: f32 = 0.2;
/// The feet need ground this far to each side.
const STANCE: f32 = 0.14;
/// A pelvis higher than this above the ground lies on something else.
const PERCHED: f32 = 0.42;
/// A prop under this fraction of the character's mass is no obstacle. One that outweighs it cannot be shoved aside.
const LIGHT_PROP: f32 = 0.1;
/// How far a get-up may turn the body from how it lies (rad) and shift it. Only the shorter shifts count as room.
const TURNS: [f32; 7] = [0.0, 0.5, -0.5, 1.0, -1.0, 1.5, -1.5];
const SHIFTS: [f32; 5] = [0.0, 0.15, 0.3, 0.5, 0.75];
const SHORT_SHIFTS: usize = 3;
const SHIFT_DIRECTIONS: usize = 8;
/// What a get-up would rather not do: turn a radian, shift a size, or be in something by a size.
const TURN_COST: f32 = 0.25;
const SHIFT_COST: f32 = 1.0;
const SLIGHT_COST: f32 = 1.0;
const SOFT_COST: f32 = 20.0;
const HARD_COST: f32 = 200.0;
/// A crawl is straight, in one of so many directions, and is tried out in so many strides of this length.
const CRAWL_DIRECTIONS: usize = 16;
const CRAWL_STRIDES: usize = 16;
const CRAWL_STRIDE: f32 = 0.2;
/// A crawling trunk as a ball of this radius, at this height, that can go this far down in a stride.
const CRAWL_RADIUS: f32 = 0.11;
const CRAWL_HEIGHT: f32 = 0.16;
const CRAWL_DROP: f32 = 1.3;
/// How much further a crawl seems if it goes sideways, or the way that has just failed.
const SIDEWAYS_COST: f32 = 0.3;
const RETRY_COST: f32 = 3.0;
/// The slope of the ground is taken over this distance each way, and is no slope if it is steeper than this.
const SLOPE_SPAN: f32 = 0.45;
const STEEPEST: f32 = 1.3;

/// How a body lies, or will in the first pose of its get-up. In world space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trunk {
    pub pelvis: Vec3,
    /// Level, from the pelvis: to the head, and to where it will stand.
    pub to_head: Vec3,
    pub to_stand: Vec3,
}

impl Trunk {
    /// As it lies, to stand where its pelvis is. A body that is folded up will have to stretch out.
    pub fn of(def: &Checked, bodies: &[Body]) -> Self {
        let top = def.anatomy.head.unwrap_or(def.anatomy.chest);
        let length = (def.rest[top] * def.bodies[top].shape.center()).distance(def.rest[0].position);
        let pelvis = bodies[0].placement.position;
        Self {
            pelvis,
            to_head: flat(bodies[top].world_center() - pelvis).normalize_or_zero() * length,
            to_stand: Vec3::ZERO,
        }
    }
}

/// How deep a get-up would go into things, in sizes.
#[derive(Clone, Copy, Debug, Default)]
struct Obstruction {
    /// What makes standing impossible.
    hard: f32,
    /// What it would rather avoid: a tight fit, poor footing, things to shove aside.
    soft: f32,
    /// What only turns or shifts it: legs that would lie in something, and a wall beside the head.
    slight: f32,
}

/// Where and how to get up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    /// On the ground, in world space.
    pub stand: Vec3,
    /// About +Y, from how the body lies, rad.
    pub turn: f32,
    obstruction: Obstruction,
}

pub(crate) enum Survey {
    Room,
    /// There is room with the pelvis at this point.
    CrawlTo(Vec3),
    NoRoom,
}

impl Situation<'_> {
    /// Whether it can get up where it lies, or should crawl first. Unless it is `choosy`, a tight place will do.
    /// `failed` is the level direction of a crawl that got nowhere, or zero.
    pub fn survey(&self, trunk: Trunk, choosy: bool, failed: Vec3) -> Survey {
        let here = self.best_spot(trunk, &SHIFTS[..SHORT_SHIFTS], 0.0).obstruction;
        let crawl =
            |choosy: bool| self.find_crawl(trunk, choosy, failed).filter(|_| !self.physics.tied).map(Survey::CrawlTo);
        let better = (choosy && here.hard + here.soft > 0.0).then(|| crawl(true)).flatten();
        better.unwrap_or_else(|| if here.hard > 0.0 { crawl(false).unwrap_or(Survey::NoRoom) } else { Survey::Room })
    }

    /// The best that a get-up can do by turning and shifting the body.
    pub fn spot(&self, trunk: Trunk) -> Spot {
        self.best_spot(trunk, &SHIFTS, SLIGHT_COST)
    }

    fn best_spot(&self, trunk: Trunk, shifts: &[f32], slight_cost: f32) -> Spot {
        let size = self.def.anatomy.size;
        let cost = |spot: &Spot| {
            let Obstruction { hard, soft, slight } = spot.obstruction;
            HARD_COST * hard + SOFT_COST * soft + slight_cost * slight
        };
        let mut best = self.try_spot(trunk, Vec3::ZERO, 0.0);
        let mut least = cost(&best);
        for shift in shifts {
            for direction in directions(if *shift == 0.0 { 1 } else { SHIFT_DIRECTIONS }, trunk.to_head) {
                let offset = direction * *shift * size;
                if SHIFT_COST * shift >= least || self.is_cut(trunk.pelvis, trunk.pelvis + offset) {
                    continue;
                }
                for turn in TURNS {
                    let effort = SHIFT_COST * shift + TURN_COST * turn.abs();
                    let spot = (effort < least).then(|| self.try_spot(trunk, offset, turn));
                    if let Some(spot) = spot.filter(|spot| effort + cost(spot) < least) {
                        (best, least) = (spot, effort + cost(&spot));
                    }
                }
            }
        }
        best
    }

    /// Whether a wall stands between two points. Ground that rises between them does not count.
    fn is_cut(&self, from: Vec3, to: Vec3) -> bool {
        let up = Vec3::Y * CRAWL_RADIUS * self.def.anatomy.size;
        from != to && self.cast_between(from + up, to + up, self.solid()).is_some()
    }

    fn try_spot(&self, trunk: Trunk, offset: Vec3, turn: f32) -> Spot {
        let (size, rotation) = (self.def.anatomy.size, Quat::from_rotation_y(turn));
        let (pelvis, to_stand) = (trunk.pelvis + offset, rotation * trunk.to_stand);
        let over = pelvis + to_stand + Vec3::Y * (CRAWL_RADIUS * size + to_stand.length().min(STEP_HEIGHT * size));
        let floor = self.floor_under(over, (CRAWL_DROP + STEP_HEIGHT) * size);
        let stand = floor.map_or_else(|| over.with_y(self.physics.lowest(self.def)), |floor| floor.point);
        let mut obstruction = self.obstruction(stand, rotation * trunk.to_head - to_stand);
        let perched = (pelvis.y - stand.y - to_stand.length()) / size - PERCHED;
        obstruction.soft += perched.max(0.0) + if floor.is_none() { STEP_HEIGHT } else { 0.0 };
        obstruction.hard +=
            if self.is_cut(pelvis, over.with_y(pelvis.y.max(stand.y))) && to_stand.length() > RADIUS * size {
                RADIUS
            } else {
                0.0
            };
        Spot { stand, turn, obstruction }
    }

    /// The ground within `range` metres below `point`, if it can be stood on.
    pub fn floor_under(&self, point: Vec3, range: f32) -> Option<CastHit> {
        let hit = cast_down(self.world, self.def, self.settings.collides_with, point, range);
        hit.filter(|hit| hit.distance > 0.0 && hit.normal.y > WALKABLE)
    }

    /// For standing at `stand`, having lain with the head at the level offset `to_head` from there.
    fn obstruction(&self, stand: Vec3, to_head: Vec3) -> Obstruction {
        let size = self.def.anatomy.size;
        let mut found = self.standing_obstruction(stand);
        let up = self.slope(stand);
        let lying = |offset: Vec3| stand + offset + Vec3::Y * (LYING_HEIGHT * size - offset.dot(up) / up.y);
        let cut = |from: Vec3, to: Vec3, brush: f32| {
            let hit = self.cast_between(from, to, self.solid());
            hit.map_or(0.0, |hit| ((from.distance(to) - hit.distance) / size - brush).max(0.0))
        };
        let risen = stand + Vec3::Y * (RISEN_HEIGHT * size).min(self.def.anatomy.height);
        let crown = lying(to_head + to_head.normalize_or_zero() * HEAD_RADIUS * size);
        let kneeling = crown.with_y(crown.y.midpoint(risen.y));
        let lifted = cut(kneeling.midpoint(crown) - (crown - lying(Vec3::ZERO)), kneeling.midpoint(crown), 0.0);
        let rising = cut(risen, kneeling, 0.0).max(cut(kneeling, crown, BRUSH));
        found.soft += rising.max(lifted).max(cut(risen, lying(to_head), BRUSH));
        found.slight = cut(lying(Vec3::ZERO), lying(-to_head.normalize_or_zero() * size), BRUSH);
        let mut crowded: f32 = 0.0;
        self.world.contacts(
            Capsule::new(kneeling, kneeling, HEAD_ROOM * size),
            0.0,
            self.filter(self.solid()),
            &mut |wall| {
                crowded = crowded.max(if wall.normal.y.abs() < WALKABLE { wall.depth / size } else { 0.0 });
            },
        );
        found.slight += HEAD_ROOM_COST * crowded;
        let has_footing = |side: &Vec3| {
            let above = stand + *side * STANCE * size + Vec3::Y * STEP_HEIGHT * size;
            self.floor_under(above, 2.0 * STEP_HEIGHT * size).is_some()
        };
        found.soft += STANCE * directions(4, Vec3::Z).filter(|side| !has_footing(side)).count() as f32;
        found
    }

    fn standing_obstruction(&self, stand: Vec3) -> Obstruction {
        let (anatomy, size) = (&self.def.anatomy, self.def.anatomy.size);
        let radius = RADIUS * size;
        let heights = [STEP_HEIGHT * size + radius, anatomy.height - STOOP * size - radius];
        let body = Capsule::new(stand + Vec3::Y * heights[0], stand + Vec3::Y * heights[1].max(heights[0]), radius);
        let mut found = Obstruction::default();
        self.world.contacts(body, 0.0, self.filter(Filter::LEVEL_AND_PROPS), &mut |contact| {
            let mass = self.world.collider(contact.collider).and_then(|state| state.mass);
            let weight = mass.map_or(f32::MAX, |mass| mass / self.def.mass);
            let give = if contact.normal.y < -WALKABLE { 0.0 } else { (1.0 - TIGHT) * RADIUS };
            if weight > LIGHT_PROP {
                found.soft = found.soft.max(contact.depth / size);
            }
            if weight >= 1.0 {
                found.hard = found.hard.max(contact.depth / size - give);
            }
        });
        let (min, max) = (body.a - TIGHT * radius, body.b + TIGHT * radius);
        let groups: u32 = self.settings.collides_with;
        let search = Search { min, max, groups, personal_space: [min, max], velocity: Vec3::ZERO };
        self.world.nearby_bodies(&self.physics.set, &search, &mut |other| {
            if other.kind == BodyKind::Fallen && self.settings.fallen_collide {
                found.soft = found.soft.max((other.max - min).min(max - other.min).min_element() / size);
            }
        });
        found
    }

    /// The normal of the ground about `stand`, over the length of a trunk: on stairs, that of the flight.
    pub fn slope(&self, stand: Vec3) -> Vec3 {
        let span = SLOPE_SPAN * self.def.anatomy.size;
        let rise = |direction: Vec3| {
            let above = stand + (direction + Vec3::Y * STEEPEST) * span;
            self.floor_under(above, 2.0 * STEEPEST * span).map_or(0.0, |floor| (floor.point.y - stand.y) / span)
        };
        // Ground that does not go the same way on both sides is flat, with something on it.
        let gradient = |axis: Vec3| match (rise(axis), -rise(-axis)) {
            (ahead, behind) if ahead * behind > 1e-4 => 0.5 * (ahead + behind),
            _ => 0.0,
        };
        Vec3::new(-gradient(Vec3::X), 1.0, -gradient(Vec3::Z)).normalize()
    }

    /// The nearest place with room that the pelvis can reach in a straight crawl.
    fn find_crawl(&self, trunk: Trunk, choosy: bool, failed: Vec3) -> Option<Vec3> {
        let (along, mut best) = (trunk.to_head.normalize_or_zero(), None::<(f32, Vec3)>);
        for direction in directions(CRAWL_DIRECTIONS, along) {
            let reluctance = SIDEWAYS_COST * (1.0 - direction.dot(along).abs())
                + RETRY_COST * (2.0 * direction.dot(failed) - 1.0).max(0.0);
            let mut pelvis = trunk.pelvis;
            for stride in 1..=CRAWL_STRIDES {
                let cost = reluctance + CRAWL_STRIDE * stride as f32;
                let next = best.is_none_or(|(least, _)| cost < least).then(|| self.crawl_stride(pelvis, direction));
                let Some(floor) = next.flatten() else { break };
                pelvis = floor + Vec3::Y * CRAWL_HEIGHT * self.def.anatomy.size;
                let standing = self.standing_obstruction(floor);
                let is_clear = || standing.soft <= 0.0 && self.obstruction(floor, trunk.to_head).soft <= 0.0;
                if standing.hard <= 0.0 && (!choosy || is_clear()) {
                    best = Some((cost, pelvis));
                }
            }
        }
        best.map(|(_, pelvis)| pelvis)
    }

    /// The ground under a pelvis that has crawled one stride on, level or over a step. `None` if it cannot.
    fn crawl_stride(&self, pelvis: Vec3, direction: Vec3) -> Option<Vec3> {
        let size = self.def.anatomy.size;
        let is_free = |from: Vec3, to: Vec3| {
            let (ball, way) = (Capsule::new(from, from, CRAWL_RADIUS * size), (to - from).normalize_or(Vec3::Y));
            self.world.cast_capsule(ball, way, from.distance(to), self.filter(self.solid())).is_none()
        };
        let (raised, stride) = (pelvis + Vec3::Y * STEP_HEIGHT * size, direction * CRAWL_STRIDE * size);
        let start = Some(pelvis).filter(|start| is_free(*start, *start + stride));
        let start = start
            .or_else(|| Some(raised).filter(|start| is_free(pelvis, *start) && is_free(*start, *start + stride)))?;
        self.floor_under(start + stride, (CRAWL_DROP + STEP_HEIGHT) * size).map(|floor| floor.point)
    }
}

/// Level unit vectors, evenly all round from `first`.
fn directions(count: usize, first: Vec3) -> impl Iterator<Item = Vec3> {
    let first = first.normalize_or(Vec3::Z);
    (0..count).map(move |i| Quat::from_rotation_y(TAU * i as f32 / count as f32) * first)
}
