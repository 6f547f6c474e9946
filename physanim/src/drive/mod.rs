//! The drive: body states and targets in, corrections out.

mod motors;
mod parents;
mod pull;
#[cfg(feature = "solver")]
mod solver;
mod targets;

use motors::Motors;
pub(crate) use parents::{Parents, misplaced};
use pull::Curve;
#[cfg(feature = "solver")]
pub(crate) use targets::TargetBlock;
use targets::Targets;

use crate::Placement;
use crate::body::{Body, Correction};
use crate::error::{Error, Status};
use crate::glam::Vec3;
use crate::hit::{Blows, HitResponse, Reaction};
use crate::motor::Motor;
use crate::muscle::Work;
use crate::vector::in_range;

/// The substeps that an engine is taken to have, until it is told.
const USUAL_SUBSTEPS: u32 = 4;

/// The scratch for up to so many bodies is on the stack, where every character finds it in the cache.
const ON_STACK: usize = 16;

/// Pulls the bodies of one character toward their targets, in any physics engine.
///
/// Bodies are numbered as in the list of parents that it was made from. Call [`step`](Self::step) before each step of
/// the engine, and apply the [`corrections`](Self::corrections).
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Drive {
    parents: Parents,
    motors: Motors,
    targets: Targets,
    /// This and the corrections are empty while only the solver has used it, if it was made for that.
    curves: Vec<Curve>,
    reaction: Reaction,
    /// Each body's weakness when the reaction last started.
    depths: Vec<f32>,
    /// The blows that wait for the next step.
    blows: Blows,
    /// What came of the coming step's targets, if it has [taken them](Self::take_targets) already.
    taken: Option<Status>,
    strength: f32,
    response: HitResponse,
    /// The fraction of a step's change of velocity by which a body sets out short of its mean velocity.
    head_start: f32,
    corrections: Vec<Correction>,
    /// Scratch, for more bodies than [`ON_STACK`].
    #[cfg_attr(feature = "serde", serde(skip))]
    work: Vec<Work>,
}

impl Drive {
    /// The longest step that is accepted, in seconds. Joints do not hold in an engine at longer ones.
    pub const MAX_STEP: f32 = 0.1;

    /// A drive with [`Motor::STIFF`] on every body. `parents` gives each body's parent.
    ///
    /// # Errors
    /// If there is no body, if any but the first has no parent, or if a parent does not come before its child.
    pub fn new(parents: &[Option<usize>]) -> Result<Self, Error> {
        if parents.is_empty() {
            return Err(Error::NoBodies);
        }
        if let Some(body) = misplaced(parents.iter().copied()) {
            return Err(Error::BadParent { body: body.to_string() });
        }
        let count = parents.len();
        Ok(Self {
            parents: Parents::new(parents),
            motors: Motors::new(count),
            targets: Targets::new(count),
            curves: vec![Curve::default(); count],
            reaction: Reaction::default(),
            depths: vec![0.0; count],
            blows: Blows::default(),
            taken: None,
            strength: 1.0,
            response: HitResponse::default(),
            head_start: head_start(USUAL_SUBSTEPS),
            corrections: vec![Correction::NONE; count],
            work: vec![Work::default(); if count > ON_STACK { count } else { 0 }],
        })
    }

    /// Changes one body's motor, smoothly over `seconds` (0 is at once). Asking again for the motor that it is already
    /// on its way to changes nothing, so this can be called every tick.
    pub fn set_motor(&mut self, body: usize, motor: Motor, seconds: f32) -> Status {
        self.motors.set(body, motor, seconds)
    }

    /// Changes every motor over `seconds`, for instance to those of a [`Profile`](crate::Profile). If the count is
    /// wrong or any is invalid, none changes.
    pub fn set_motors(&mut self, motors: &[Motor], seconds: f32) -> Status {
        if motors.len() != self.parents.len() {
            return Status::Mismatch;
        }
        if !motors.iter().all(Motor::is_valid) {
            return Status::BadNumber;
        }
        motors.iter().enumerate().fold(Status::Ok, |status, (i, motor)| status.max(self.set_motor(i, *motor, seconds)))
    }

    /// The motor that acts on a body now, part of the way through any change.
    #[inline]
    pub fn motor(&self, body: usize) -> Option<&Motor> {
        self.motors.get(body)
    }

    /// Multiplies every frequency: 0 is limp, 1 is as set, up to 1000. Below 1 the pins also carry only that share of
    /// the character's weight and motion.
    pub fn set_strength(&mut self, strength: f32) -> Status {
        if !(0.0..=1000.0).contains(&strength) {
            return Status::BadNumber;
        }
        self.motors.has_changed |= std::mem::replace(&mut self.strength, strength) != strength;
        Status::Ok
    }

    /// The strength multiplier.
    pub fn strength(&self) -> f32 {
        self.strength
    }

    /// Sets how blows are felt.
    pub fn set_hit_response(&mut self, response: HitResponse) -> Status {
        if !response.is_valid() {
            return Status::BadNumber;
        }
        self.response = response;
        Status::Ok
    }

    /// How blows are felt.
    pub fn hit_response(&self) -> &HitResponse {
        &self.response
    }

    /// Strikes a body at `world_point` with `impulse` (world space, N·s). The next step applies it. Weakness spreads
    /// from the body and fades, and the shown weight swells and ebbs. Any number of blows can overlap.
    ///
    /// A gun's recoil is a blow on the hand, backward along the barrel.
    pub fn hit(&mut self, body: usize, world_point: Vec3, impulse: Vec3) -> Status {
        /// More than a cannonball's momentum, N·s.
        const MAX_IMPULSE: f32 = 1e5;

        if body >= self.parents.len() {
            return Status::Mismatch;
        }
        if !in_range(world_point) || !impulse.is_finite() {
            return Status::BadNumber;
        }
        let excess = impulse.abs().max_element() / MAX_IMPULSE;
        let impulse = impulse / excess.max(1.0);
        if impulse == Vec3::ZERO {
            return Status::Ok;
        }
        self.blows.add(body, world_point, impulse);
        let _ = self.weaken(body, impulse.length());
        if excess > 1.0 { Status::Clamped } else { Status::Ok }
    }

    /// Reacts as to a blow of `impulse` N·s on a body, without applying one: for a collision, whose impulse the engine
    /// has already delivered.
    pub fn weaken(&mut self, body: usize, impulse: f32) -> Status {
        if body >= self.parents.len() {
            return Status::Mismatch;
        }
        if !(0.0..=f32::MAX).contains(&impulse) {
            return Status::BadNumber;
        }
        let seconds = self.response.seconds(impulse);
        for i in 0..self.parents.len() {
            let depth = (0..self.joints_between(body, i)).fold(self.response.weakness, |d, _| d * self.response.spread);
            self.depths[i] = depth.max(self.weakness(i));
        }
        self.reaction.start(seconds);
        Status::Ok
    }

    /// Ends every reaction at once, and drops the blows that wait for the next step.
    pub fn calm(&mut self) {
        self.reaction = Reaction::default();
        self.blows.clear();
    }

    fn joints_between(&self, mut a: usize, mut b: usize) -> usize {
        let mut count = 0;
        while a != b {
            (a, b) = (a.min(b), self.parents.of(a.max(b)).unwrap_or(0));
            count += 1;
        }
        count
    }

    /// Whether any blow is still being felt.
    pub fn is_reacting(&self) -> bool {
        self.reaction.is_active
    }

    /// The share of its strength that a body has lost to blows, 0 to 1.
    pub fn weakness(&self, body: usize) -> f32 {
        self.depths.get(body).map_or(0.0, |depth| depth * self.reaction.weakness())
    }

    /// The share of physics to show for a body, 0 to 1: its motor's weight, raised by blows.
    #[inline]
    pub fn weight(&self, body: usize) -> f32 {
        self.motor(body).map_or(0.0, |motor| motor.weight + (1.0 - motor.weight) * self.reaction.weight)
    }

    /// The share of a body's weight that its pins leave to gravity, 0 to 1.
    pub fn gravity_scale(&self, body: usize) -> f32 {
        self.motor(body).map_or(1.0, |motor| 1.0 - motor.position.hold(self.strength))
    }

    /// The linear (at the centre of mass, m/s) and angular (rad/s) velocity of a body's target over the last step.
    #[inline]
    pub fn target_velocity(&self, body: usize) -> (Vec3, Vec3) {
        let target = (body < self.parents.len()).then(|| self.targets.get(body));
        target.map_or((Vec3::ZERO, Vec3::ZERO), |target| (target.linear, target.angular))
    }

    /// Sets the velocity of whatever the character rides on, in world space, m/s. A target that moves with that stands
    /// still: it is no cut however fast it goes, and it is what a cut or a [`restart`](Self::restart) leaves.
    pub fn set_frame_velocity(&mut self, velocity: Vec3) -> Status {
        if !in_range(velocity) {
            return Status::BadNumber;
        }
        self.targets.frame_velocity = velocity;
        Status::Ok
    }

    /// Says into how many substeps the engine cuts a step (0 counts as 1), so that fast limbs are led exactly along
    /// their arcs. Default 4.
    pub fn set_substeps(&mut self, substeps: u32) {
        self.head_start = head_start(substeps.max(1));
    }

    /// Forgets where the targets were and how they moved, so that the next ones are taken as standing still and the
    /// way to them as no motion. Call it on a teleport or a cut in the animation.
    pub fn restart(&mut self) {
        self.taken = None;
        self.targets.restart();
        self.curves.fill(Curve::default());
    }

    /// The result of the last [`step`](Self::step), one for each body.
    pub fn corrections(&self) -> &[Correction] {
        &self.corrections
    }

    /// Works out the corrections for an engine step of `dt` seconds. `targets` says where, in world space, the bodies
    /// should be at the **end** of that step. An invalid target is replaced by the last good one.
    pub fn step(&mut self, bodies: &[Body], targets: &[Placement], dt: f32) -> Status {
        if bodies.len() == self.parents.len() && !bodies.iter().all(Body::is_valid) {
            self.corrections.fill(Correction::NONE);
            return Status::LostBody;
        }
        self.step_valid(bodies, targets, dt)
    }

    /// [`step`](Self::step), for bodies that are known to be valid.
    pub(crate) fn step_valid(&mut self, bodies: &[Body], targets: &[Placement], dt: f32) -> Status {
        self.curves.resize(self.parents.len(), Curve::default());
        self.corrections.clear();
        self.corrections.resize(self.parents.len(), Correction::NONE);
        let mut status = match self.advance(bodies, targets, dt) {
            Ok(status) => status,
            Err(status) => return status,
        };
        self.follow_arcs(bodies);
        if let Some(work) = [Work::default(); ON_STACK].get_mut(..bodies.len()) {
            self.pull(bodies, work, dt);
        } else {
            let mut work = std::mem::take(&mut self.work);
            work.resize(bodies.len(), Work::default());
            self.pull(bodies, &mut work, dt);
            self.work = work;
        }
        // Blows come last: the springs meet them in the next step, so even the stiffest body gives a little.
        let mut corrections: Vec<Correction> = std::mem::take(&mut self.corrections);
        status = status.max(self.deliver_blows(bodies, &mut corrections));
        self.corrections = corrections;
        if !self.corrections.iter().all(Correction::is_finite) {
            self.corrections.fill(Correction::NONE);
            status = status.max(Status::BadNumber);
        }
        status
    }

    /// Adds the blows that wait to the corrections.
    fn deliver_blows(&mut self, bodies: &[Body], corrections: &mut [Correction]) -> Status {
        let mut status = Status::Ok;
        for blow in self.blows.drain() {
            if !blow.apply(&self.parents, bodies, &self.response, corrections) {
                status = Status::Clamped;
            }
        }
        status
    }

    /// Lets time pass and follows the targets without computing corrections, for a character whose bodies are switched
    /// off. [`target_velocity`](Self::target_velocity) then says how to start them again without a jolt.
    pub fn follow(&mut self, bodies: &[Body], targets: &[Placement], dt: f32) -> Status {
        self.corrections.fill(Correction::NONE);
        self.motors.has_changed = true;
        self.advance(bodies, targets, dt).inspect(|_| self.follow_arcs(bodies)).unwrap_or_else(|status| status)
    }

    /// Does ahead of the next step the part of it that needs no engine, so that this can be on another thread. Give that
    /// step the same `targets` and `dt`; it reports what is wrong with them.
    pub fn take_targets(&mut self, bodies: &[Body], targets: &[Placement], dt: f32) {
        self.taken = None;
        self.taken = self.advance(bodies, targets, dt).ok();
    }

    /// Moves fades, reactions and targets on by a step. `Err` if the step cannot be taken.
    fn advance(&mut self, bodies: &[Body], targets: &[Placement], dt: f32) -> Result<Status, Status> {
        let taken: Option<Status> = self.taken.take();
        if bodies.len() != self.parents.len() || targets.len() != self.parents.len() {
            return Err(Status::Mismatch);
        }
        let status: Status = Status::of_step(dt, Self::MAX_STEP);
        if status != Status::Ok {
            return Err(status);
        }
        if let Some(status) = taken {
            return Ok(status);
        }
        self.motors.advance(dt);
        self.reaction.advance(self.response.peak, dt);
        Ok(self.targets.advance(bodies, targets, dt))
    }
}

/// A half for an exact engine. One that adds a substep's force before it moves takes a body further than that.
fn head_start(substeps: u32) -> f32 {
    0.5 + 0.5 / substeps as f32
}
