//! How a fall goes on: landing, coming to rest, and finding room to get up.

use sinew_physanim::Status;

use super::motors::SUPPORT_FADE;
use super::{Ragdoll, situation};
use crate::behavior::{Crawl, GetUp, Handhold, Ramp, Survey, Trunk};
use crate::glam::Vec3;
use crate::physics::CenterOfMass;
use crate::state::{Event, Lying, State};
use crate::world::{BodyContact, BodyKind, World};

/// A body that is in the air for less than this has only bounced, s.
const BOUNCE_TIME: f32 = 0.25;
/// Muscles let go once the trunk is down, unless it goes on tumbling faster than this, m/s.
const TUMBLING_SPEED: f32 = 4.5;
const RELAXING: Ramp = Ramp { on: 0.7, off: 0.2 };
/// The chest's own speed counts for this much beside that of the centre of mass.
const CHEST_WEIGHT: f32 = 0.5;
/// No fall is over in less than this, s.
const SHORTEST_FALL: f32 = 0.4;
/// A settling body is thrown again by a jolt that leaves it faster than this, m/s.
const THROWN_SPEED: f32 = 2.0;
/// A body that leaves still scenery this much faster than its energy allows was thrown by an error, m/s.
const FALSE_REBOUND: f32 = 0.4;
/// What its muscles can add to that in a step, m/s.
const MUSCLE_REBOUND: f32 = 0.6;
/// As fractions of the settling speed: its limbs are still, its centre of mass is, and it is sliding again.
const LIMBS_STILL: f32 = 0.5;
const CENTER_STILL: f32 = 0.3;
const SLIDING: f32 = 2.0;
/// Limbs get this much longer to stop moving; after that, the get-up takes them as they are, s.
const LIMB_PATIENCE: f32 = 1.0;
/// It looks for room this long after a crawl, and this often after that, s.
const CRAWL_PAUSE: f32 = 0.2;
const SURVEY_INTERVAL: f32 = 0.5;
/// After so many crawls a tight place will do. After so many more it says that there is no room, and tries only now and
/// then (s).
const CHOOSY_CRAWLS: u32 = 2;
const HOPEFUL_CRAWLS: u32 = 5;
const RETRY_INTERVAL: f32 = 5.0;

/// One who crawls out from under others wriggles, which leaves it this fraction of its friction, until none has lain on it
/// for this long (s). Otherwise it would drag the pile along.
const WRIGGLING_FRICTION: f32 = 0.15;
const BURDEN_TIME: f32 = 0.3;

/// How far a settling body is from getting up.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Recovery {
    #[default]
    Waiting,
    Crawling(Crawl),
    NoRoom,
    Ready(Lying),
}

/// What is kept track of while the character is down.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Fall {
    /// The velocity of the centre of mass going into the step.
    pub velocity: Vec3,
    /// The fastest that its own energy could send it over the ground in this step, m/s.
    pub speed_budget: f32,
    /// What still scenery gave it beyond that, to be taken off again, m/s.
    pub rebound: Vec3,
    /// Seconds in the air without a break.
    pub airborne: f32,
    /// For how much longer it counts as lying under another character, s.
    burdened: f32,
    /// Whether the trunk has come down, and how far the muscles have let go since, 0 to 1.
    landed: bool,
    pub relaxed: f32,
    pub recovery: Recovery,
    pub handhold: Handhold,
    /// When it next looks for room, in seconds of settling.
    pub survey_at: f32,
    /// How often it has crawled, and the direction of the last crawl if that failed.
    crawls: u32,
    failed: Vec3,
}

/// What a fallen body touched in a step.
#[derive(Clone, Copy)]
struct Touch {
    /// `None` if nothing pushed up on it, else whether anything did on the trunk.
    on_trunk: Option<bool>,
    /// The impulse from its ground, and from scenery that is at rest on that, N·s.
    from_level: Vec3,
}

/// Speeds over the ground, m/s.
#[derive(Clone, Copy)]
struct Speeds {
    center: f32,
    /// The greater of that and the chest's.
    body: f32,
}

impl Ragdoll {
    /// Which way up it lies, once it is at rest where there is room, and can [`get_up`](Self::get_up).
    pub fn ready_to_get_up(&self) -> Option<Lying> {
        match self.fall.recovery {
            _ if self.dead || !self.state.is_down() => None,
            Recovery::Ready(lying) => Some(lying),
            _ => None,
        }
    }

    /// Whether it is crawling out to where it can stand. Its state is then [`State::Settling`].
    pub fn is_crawling(&self) -> bool {
        matches!(self.fall.recovery, Recovery::Crawling(_))
    }

    /// Has it writhe for `seconds` once it lies on the ground, alive or dying, and be ready to get up only after that.
    /// It replaces any earlier call, and 0 ends it.
    pub fn writhe(&mut self, seconds: f32) -> Status {
        if !(0.0..=f32::MAX).contains(&seconds) {
            return Status::BadNumber;
        }
        (self.writhe.left, self.motors_set) = (seconds / self.def.0.anatomy.pace, None);
        if self.is_writhing() {
            self.stop_recovery();
            self.rest.reset();
        }
        Status::Ok
    }

    /// Whether it is doing as [`writhe`](Self::writhe) asked. Its state is then [`State::Settling`].
    pub fn is_writhing(&self) -> bool {
        self.state == State::Settling && self.writhe.left > 0.0
    }

    /// The friction of its bodies in the coming step.
    pub(super) fn friction(&self) -> f32 {
        self.settings.friction * if self.is_crawling() && self.fall.burdened > 0.0 { WRIGGLING_FRICTION } else { 1.0 }
    }

    /// Whether its muscles work though it lies on the ground.
    pub(super) fn works_on_ground(&self) -> bool {
        self.is_crawling() || self.is_writhing()
    }

    fn update_writhing(&mut self, dt: f32) {
        self.writhe.advance(dt / self.def.0.anatomy.pace);
        self.rest.reset();
        self.motors_set = None;
    }

    /// Whether it lies where it cannot get up, as it said with [`Event::NoRoom`].
    pub fn has_no_room(&self) -> bool {
        matches!(self.fall.recovery, Recovery::NoRoom)
    }

    /// Whether it is down and lies still on what carries it. It then goes to sleep.
    pub fn is_at_rest(&self) -> bool {
        self.state.is_down() && (self.asleep || self.rest.at_rest)
    }

    pub(super) fn update_fallen(&mut self, world: &dyn World, dt: f32) {
        let (pace, center) = (self.def.0.anatomy.pace, self.physics.center_of_mass(&self.def.0));
        self.update_rest(world, center.position, dt);
        self.fall.burdened = (self.fall.burdened - dt).max(0.0);
        let touch =
            if self.asleep { Touch { on_trunk: Some(true), from_level: Vec3::ZERO } } else { self.feel_ground(world) };
        self.fall.rebound = self.rebound(center, touch.from_level);
        let (on_trunk, center) =
            (touch.on_trunk, CenterOfMass { velocity: center.velocity - self.fall.rebound, ..center });
        let jolt = center.velocity - std::mem::replace(&mut self.fall.velocity, center.velocity) - world.gravity() * dt;
        self.jolts.push(if self.asleep { Vec3::ZERO } else { jolt });
        let hangs = self.state == State::Falling && self.fall.handhold.is_holding();
        self.fall.airborne = if on_trunk.is_some() || hangs { 0.0 } else { self.fall.airborne + dt };
        let flying = self.fall.airborne > BOUNCE_TIME * pace;

        let chest = &self.physics.bodies[self.def.0.anatomy.chest];
        let chest = chest.linear_velocity.distance(self.ground.velocity_at(chest.world_center()));
        let center = center.velocity.distance(self.ground.velocity_at(center.position));
        // A sleeping body keeps the velocities that it last had.
        let speeds = if self.is_at_rest() {
            Speeds { center: 0.0, body: 0.0 }
        } else {
            Speeds { center, body: center.max(CHEST_WEIGHT * chest) }
        };
        self.fall.landed = (self.fall.landed || on_trunk == Some(true)) && !flying;
        RELAXING.advance(&mut self.fall.relaxed, self.fall.landed && center < TUMBLING_SPEED * pace, dt / pace);

        let (jolt, limits) = (self.jolts.sum(dt).length(), self.thresholds);
        let slow =
            on_trunk.is_some() && !hangs && speeds.body < limits.settle_speed && self.clock > SHORTEST_FALL * pace;
        match self.state {
            State::Falling
                if self.jolts.landing(dt).length() >= limits.limp || self.fall.airborne > limits.long_fall =>
            {
                self.enter(State::Limp)
            }
            State::Falling | State::Limp if slow => self.enter(State::Settling),
            State::Settling if flying || jolt.min(speeds.body) > THROWN_SPEED * pace => self.enter(State::Limp),
            State::Settling if self.is_writhing() => self.update_writhing(dt),
            State::Settling if !self.dead => self.recover(world, speeds, dt),
            _ => {}
        }
    }

    fn update_rest(&mut self, world: &dyn World, center: Vec3, dt: f32) {
        let was_asleep = std::mem::replace(&mut self.asleep, world.bodies_asleep(&self.physics.set));
        let was_at_rest = self.rest.at_rest;
        if self.asleep {
            return;
        }
        if was_asleep || self.state == State::Falling {
            return self.rest.reset();
        }
        let lain = if self.state == State::Settling { self.clock } else { 0.0 };
        self.rest.update(&self.def.0, &self.physics.bodies, center, &self.ground, lain, dt);
        if self.rest.at_rest && !was_at_rest {
            self.solidity.verify();
        }
    }

    /// Reads the contacts of the last step, and tells the ground what bears the body.
    fn feel_ground(&mut self, world: &dyn World) -> Touch {
        let (mut strongest, mut on_trunk, mut from_level) = (None::<BodyContact>, false, Vec3::ZERO);
        world.body_contacts(&self.physics.set, &mut |contact| {
            if contact.kind == BodyKind::Fallen && contact.impulse.y < 0.0 && self.def.0.is_trunk(contact.body) {
                self.fall.burdened = BURDEN_TIME * self.def.0.anatomy.pace;
            }
            on_trunk |= contact.impulse.y > 0.0 && self.def.0.is_trunk(contact.body);
            if contact.impulse.y > strongest.map_or(0.0, |strongest| strongest.impulse.y) {
                strongest = Some(contact);
            }
            let is_still = contact.other.is_none() && self.ground.velocity == Vec3::ZERO;
            if contact.kind == BodyKind::Level && (is_still || Some(contact.collider) == self.ground.collider) {
                from_level += contact.impulse;
            }
        });
        if let Some(contact) = strongest {
            self.ground.touch(world, &self.def.0, contact.collider, contact.surface_velocity);
        }
        Touch { on_trunk: strongest.map(|_| on_trunk), from_level }
    }

    /// An engine now and then finds a false, deep contact with a large shape, and throws a body that lay still. Scenery
    /// at rest can add no energy to a body, so this gives the velocity that its `impulse` added beyond reason.
    fn rebound(&self, center: CenterOfMass, impulse: Vec3) -> Vec3 {
        let muscles = if self.state == State::Falling || self.works_on_ground() {
            MUSCLE_REBOUND * self.def.0.anatomy.pace
        } else {
            0.0
        };
        let direction = impulse.normalize_or_zero();
        let leaving = (center.velocity - self.ground.velocity_at(center.position)).dot(direction);
        let excess = (leaving - self.fall.speed_budget - muscles).min(impulse.length() / center.mass);
        if excess > FALSE_REBOUND * self.def.0.anatomy.pace { direction * excess } else { Vec3::ZERO }
    }

    /// Notes how the body goes into the step, blows included.
    pub(super) fn launch(&mut self) {
        let (mut mass, mut momentum, mut twice_energy) = (0.0, Vec3::ZERO, 0.0);
        for (i, body) in self.physics.bodies.iter().enumerate() {
            let velocity: Vec3 = body.linear_velocity + self.physics.added_velocity_of(i);
            mass += body.mass;
            momentum += velocity * body.mass;
            twice_energy += body.mass * velocity.distance_squared(self.ground.velocity);
        }
        let mass = f32::max(mass, f32::MIN_POSITIVE);
        (self.fall.speed_budget, self.fall.velocity) = ((twice_energy / mass).sqrt(), momentum / mass);
    }

    /// Takes a false rebound off the bodies.
    pub(super) fn cancel_rebound(&mut self, world: &dyn World) {
        let rebound = std::mem::take(&mut self.fall.rebound);
        if rebound != Vec3::ZERO && self.physics.read(world).is_ok() {
            self.physics.rewrite(|_, body| body.with_velocity(body.linear_velocity - rebound, body.angular_velocity));
        }
    }

    /// Takes a settling body on toward being ready to get up.
    fn recover(&mut self, world: &dyn World, speeds: Speeds, dt: f32) {
        let (limits, pace) = (self.thresholds, self.def.0.anatomy.pace);
        match &mut self.fall.recovery {
            Recovery::Crawling(crawl) => {
                let pelvis = self.physics.bodies[0].placement.position;
                if let Some(arrived) = crawl.update(pelvis, &self.ground, self.def.0.anatomy.size, dt) {
                    self.fall.failed = if arrived { Vec3::ZERO } else { crawl.direction };
                    self.stop_recovery();
                    self.fall.survey_at = self.clock + CRAWL_PAUSE * pace;
                }
            }
            _ if speeds.center > SLIDING * limits.settle_speed => {
                self.stop_recovery();
                self.fall.survey_at = self.clock + limits.settle_time;
            }
            Recovery::Waiting if speeds.center > CENTER_STILL * limits.settle_speed => {}
            Recovery::Waiting
                if speeds.body > LIMBS_STILL * limits.settle_speed
                    && self.clock < self.fall.survey_at + LIMB_PATIENCE * pace => {}
            _ if self.clock >= self.fall.survey_at => self.look_for_room(world, dt),
            Recovery::Ready(_) => self.report_ready(),
            _ => {}
        }
    }

    /// Ends a crawl, and forgets what was known of room.
    pub(super) fn stop_recovery(&mut self) {
        if let Recovery::Crawling(_) = std::mem::take(&mut self.fall.recovery) {
            (self.motors_set, self.fade) = (None, SUPPORT_FADE * self.def.0.anatomy.pace);
        }
    }

    fn look_for_room(&mut self, world: &dyn World, dt: f32) {
        let (pace, was) = (self.def.0.anatomy.pace, self.fall.recovery);
        let choosy = self.fall.crawls < CHOOSY_CRAWLS && !matches!(was, Recovery::Ready(_));
        let survey =
            situation!(self, world, dt).survey(Trunk::of(&self.def.0, &self.physics.bodies), choosy, self.fall.failed);
        self.fall.survey_at = self.clock + SURVEY_INTERVAL * pace;
        let hopeless = self.fall.crawls >= HOPEFUL_CRAWLS && !self.has_no_room();
        match survey {
            Survey::Room => self.report_ready(),
            Survey::CrawlTo(goal) if !hopeless => {
                (self.fall.recovery, self.fall.crawls) = (Recovery::Crawling(Crawl::new(goal)), self.fall.crawls + 1);
                self.physics.drive.restart();
            }
            _ if self.has_no_room() => {}
            _ => {
                self.fall.recovery = Recovery::NoRoom;
                self.fall.survey_at += if hopeless { RETRY_INTERVAL * pace } else { 0.0 };
                self.events.push(Event::NoRoom);
            }
        }
    }

    fn report_ready(&mut self) {
        let before = self.ready_to_get_up();
        let lying = GetUp::lying(&self.def.0, &self.physics.bodies, before);
        self.fall.recovery = Recovery::Ready(lying);
        if before != Some(lying) {
            self.events.push(Event::ReadyToGetUp(lying));
        }
    }
}
