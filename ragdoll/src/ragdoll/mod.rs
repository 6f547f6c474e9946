//! A live ragdoll: making one, and asking it things.

mod command;
mod dormancy;
mod drive;
mod fallen;
mod get_up;
mod hands;
mod motors;
mod own_feet;
mod prefetch;
mod presence;
mod update;

use std::sync::OnceLock;

use fallen::Fall;
use motors::{MotorsSet, SUPPORT_FADE, scaled_response};
pub use own_feet::Balance;
use own_feet::OwnFeet;
use sinew_physanim::host::ColliderId;
use sinew_physanim::{Body, MappedPose, Motor, Placement, Status};
use sinew_rig::{Pose, Transform};

use crate::behavior::{GetUp, Ground, Jolts, Reflex, Rest, Senses, Solidity, Stepper, Tracking, Writhe};
use crate::def::{Checked, RagdollDef, Range};
use crate::error::Error;
use crate::glam::{Quat, Vec3, Vec3A};
use crate::hurt::HurtShape;
use crate::physics::Physics;
use crate::settings::{Settings, Support, Thresholds};
use crate::state::{Event, Events, State};
use crate::world::{BodyContact, BodyId, World};

/// A ragdoll's [`Situation`](crate::behavior::Situation). It borrows field by field, so that behaviours stay free to change.
macro_rules! situation {
    ($ragdoll:ident, $world:expr, $dt:expr) => {
        crate::behavior::Situation {
            world: $world,
            def: &$ragdoll.def.0,
            physics: &$ragdoll.physics,
            senses: &$ragdoll.senses,
            ground: &$ragdoll.ground,
            settings: &$ragdoll.settings,
            dt: $dt,
        }
    };
}
use situation;

/// One character's bodies in a [`World`], and its state from standing to limp and back.
///
/// Each tick, call [`drive`](Self::drive), step the world, then call [`update`](Self::update). Everything else can be
/// called at any time between ticks. Dropping it leaves its bodies in the world: use [`despawn`](Self::despawn).
///
/// A clone, with a copy of the world made at the same time, replays to the same bits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)] // What a dormant one reads in every tick comes first, to share cache lines.
pub struct Ragdoll {
    state: State,
    /// The state that the bodies were last set up for.
    driven_state: State,
    progress: Progress,
    dead: bool,
    dormant: bool,
    asleep: bool,
    /// Whether it has yet to be driven or woken.
    fresh: bool,
    /// Whether it has been put somewhere, and has yet to find what carries it there.
    arrived: bool,
    /// Whether it has been given only placements since `pose` was set.
    has_old_pose: bool,
    /// Whether any of its `weights` is matched to the animation.
    is_matched: bool,
    /// Seconds in this state.
    clock: f32,
    /// The length of the step that was driven for and not yet updated after.
    step: Option<f32>,
    /// Seconds for which nothing has disturbed it.
    quiet: f32,
    /// Where its pelvis was when the world was last told of it, while it is dormant.
    marked_at: Option<Vec3>,
    /// The time to fade to the user's motors, and the strength on them.
    fade: f32,
    strength: f32,
    /// The least weight of physics to show, so that behaviours are seen whatever the motors' weights.
    min_physics_weight: f32,
    def: RagdollDef,

    /// The root and the animation that physics is shown against. The pose is held still while the body is limp.
    root: Transform,
    pose: MappedPose,
    /// The bodies while it is dormant, from the first time that the user asks for them then.
    #[cfg_attr(feature = "serde", serde(skip))]
    dormant_bodies: OnceLock<Vec<Body>>,
    events: Events,
    settings: Settings,

    /// Those of the settings, for its size.
    thresholds: Thresholds,
    root_velocity: Vec3,
    targets: Vec<Placement>,
    /// Where each body is shown. A dormant one is shown at its targets, and keeps those of the tick before here.
    frames: Vec<Placement>,
    /// While it is dormant: the step from those to the present ones, if the drive has yet to be told of it.
    pending_dt: Option<f32>,
    /// Whatever else the motors depend on clears this when it changes.
    motors_set: Option<MotorsSet>,
    /// The change of the whole character's velocity by the blows since the last step.
    blows: Vec3,
    /// For how long the root has been dropping too fast, s.
    dropping: f32,
    owner: u32,
    ground: Ground,
    physics: Physics,
    own_feet: OwnFeet,

    senses: Senses,
    /// The user's motors, if it was ever given any.
    motors: Vec<Motor>,
    /// One for each body, once the user has set any.
    weights: Vec<Weight>,
    stepper: Stepper,
    reflex: Reflex,
    tracking: Tracking,
    solidity: Solidity,
    get_up: Option<Box<GetUp>>,
    fall: Fall,
    writhe: Writhe,
    rest: Rest,
    jolts: Jolts,
}

/// The limit of one joint as it is placed now, for debug lines.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointLimit {
    /// The body below the joint.
    pub body: usize,
    /// The joint in world space, with the limit's axes where its angles are zero. X is the hinge, or the cone's middle.
    pub placement: Placement,
    /// The same axes as the body has turned them, in world space.
    pub rotation: Quat,
    /// How far it may turn.
    pub range: Range,
}

/// How far it has been driven since the last update, even if it refused the step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Progress {
    Waiting,
    Prepared,
    Driven,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Weight {
    user: f32,
    /// 1 when the body is shown as animated, then fading to 0.
    matched: f32,
}

impl Weight {
    const FULL: Self = Self { user: 1.0, matched: 0.0 };
}

impl RagdollDef {
    /// Puts an upright character into the world, at `root` in the local pose `pose`. `owner` is your number for it,
    /// and comes back in its hurt shapes. The root may have a uniform scale, which must then stay the same.
    /// Its bodies enter the simulation when it is first driven.
    ///
    /// # Errors
    /// If the pose is of another skeleton, or the root is not finite or not uniformly scaled. The world is then unchanged.
    pub fn spawn(&self, world: &mut dyn World, owner: u32, root: Transform, pose: &Pose) -> Result<Ragdoll, Error> {
        Error::unless(
            is_root(root, root.scale.x) && (1e-3..=1e3).contains(&root.scale.x),
            "root",
            "must be finite, with a unit rotation and a uniform scale from 0.001 to 1000",
        )?;
        Error::unless(pose.len() == self.skeleton().len(), "pose", "is of another skeleton")?;
        let def = self.for_scale(root.scale.x)?;
        let mut mapped = MappedPose::new(def.map(), def.skeleton());
        Error::unless(def.0.animate(&mut mapped, pose).is_ok(), "pose", "puts a body over 1 km from the root")?;
        let targets: Vec<Placement> = mapped.placements(root).collect();
        let count = targets.len();
        let mut ragdoll = Ragdoll {
            physics: Physics::spawn(world, &def, &targets)?,
            thresholds: Thresholds::default().for_size(def.size()),
            def,
            owner,
            settings: Settings::default(),
            state: State::Upright,
            driven_state: State::Upright,
            clock: 0.0,
            dead: false,
            events: Events::default(),
            step: None,
            progress: Progress::Waiting,
            root,
            root_velocity: Vec3::ZERO,
            pose: mapped,
            dormant_bodies: OnceLock::new(),
            has_old_pose: false,
            is_matched: false,
            frames: targets.clone(),
            targets,
            motors: Vec::new(),
            fade: 0.0,
            strength: 1.0,
            motors_set: None,
            weights: Vec::new(),
            min_physics_weight: 0.0,
            quiet: 0.0,
            dormant: false,
            fresh: true,
            pending_dt: None,
            marked_at: None,
            ground: Ground::default(),
            arrived: true,
            senses: Senses::default(),
            tracking: Tracking::default(),
            solidity: Solidity::new(count),
            stepper: Stepper::default(),
            own_feet: OwnFeet::default(),
            reflex: Reflex::default(),
            get_up: None,
            fall: Fall::default(),
            writhe: Writhe::default(),
            rest: Rest::new(count),
            asleep: false,
            jolts: Jolts::default(),
            blows: Vec3::ZERO,
            dropping: 0.0,
        };
        let _ = ragdoll.physics.drive.set_hit_response(scaled_response(ragdoll.settings.hit_response, &ragdoll.def.0));
        ragdoll.restart_drive();
        ragdoll.update_motors();
        Ok(ragdoll)
    }
}

fn is_root(root: Transform, scale: f32) -> bool {
    Placement::from(root).is_valid() && root.scale.abs_diff_eq(Vec3::splat(scale), 1e-3 * scale)
}

impl Checked {
    /// Gives `mapped` an animation, unless that puts a body over a kilometre from the root.
    fn animate(&self, mapped: &mut MappedPose, pose: &Pose) -> Status {
        mapped.animate(&self.map, &self.skeleton, pose, 1e3 / self.scale)
    }
}

impl Ragdoll {
    /// Takes its bodies, colliders, joints, items and grips out of the world.
    pub fn despawn(self, world: &mut dyn World) {
        world.remove_bodies(self.physics.set);
    }

    /// Its definition, at the scale of its root.
    pub fn def(&self) -> &RagdollDef {
        &self.def
    }

    /// The number that it was spawned with.
    pub fn owner(&self) -> u32 {
        self.owner
    }

    /// Where it is between standing and lying.
    pub fn state(&self) -> State {
        self.state
    }

    /// The local pose to show, at [`root`](Self::root). Bones keep the animation's lengths and scales.
    pub fn pose(&self) -> &Pose {
        self.pose.pose()
    }

    /// That pose, for IK after physics. The next drive replaces it.
    #[doc(hidden)]
    pub fn pose_mut(&mut self) -> &mut Pose {
        self.pose.pose_mut()
    }

    /// Where that pose has each body, in world space.
    fn shown_frames(&self) -> &[Placement] {
        if self.dormant { &self.targets } else { &self.frames }
    }

    /// The root to show the pose at: the one last driven with, or, while the character is down, one that follows it
    /// along the ground.
    pub fn root(&self) -> Transform {
        self.root
    }

    /// Each body's hurt shape in the shown pose.
    pub fn hurt_shapes(&self) -> impl ExactSizeIterator<Item = HurtShape> + Clone + '_ {
        self.def.hurt_shapes_at(self.owner, 1.0, self.shown_frames().iter().copied())
    }

    /// The collider that carries it: the level, or a prop that outweighs it. `None` in the air.
    pub fn ground(&self) -> Option<ColliderId> {
        self.ground.collider
    }

    /// The velocity of the ground at its pelvis, in world space, m/s. In the air, that of the ground that it left.
    pub fn ground_velocity(&self) -> Vec3 {
        self.ground.velocity
    }

    /// Whether it is down for good.
    pub fn is_dead(&self) -> bool {
        self.dead
    }

    /// Whether its bodies are out of the simulation; see [`Settings::dormant_after`].
    pub fn is_dormant(&self) -> bool {
        self.dormant
    }

    /// Whether it is down and its bodies are asleep, so that they cost next to nothing.
    pub fn is_asleep(&self) -> bool {
        self.asleep
    }

    /// Reports what pushed on its bodies in the last step: for the sounds of a fall, or its damage.
    pub fn contacts(&self, world: &dyn World, mut report: impl FnMut(BodyContact)) {
        if !self.dormant {
            world.body_contacts(&self.physics.set, &mut report);
        }
    }

    /// Names one of its bodies, as an [`Event::Impact`] and the solver's ray cast do.
    pub fn body_id(&self, body: usize) -> Option<BodyId> {
        #[cfg(feature = "rapier")]
        if let Some(handle) = self.rigid_bodies().get(body) {
            return Some((*handle).into());
        }
        self.physics.set.solver().filter(|_| body < self.targets.len()).map(|bodies| bodies.tree.body(body))
    }

    /// Its rapier bodies, in the order of the definition; none on the solver. Read them freely, and push them with
    /// impulses: their forces, gravity scale, type and collision groups belong to the ragdoll.
    #[cfg(feature = "rapier")]
    pub fn rigid_bodies(&self) -> &[rapier3d::prelude::RigidBodyHandle] {
        self.physics.set.rapier().map_or(&[], |bodies| bodies.handles())
    }

    /// The simulated bodies after the last step. While it is dormant they are where it is shown, and move with its root.
    pub fn bodies(&self) -> &[Body] {
        if self.dormant {
            self.dormant_bodies.get_or_init(|| self.shown_bodies().collect())
        } else {
            &self.physics.bodies
        }
    }

    /// Where each simulated body is, in world space; while it is dormant, where that would wake.
    pub fn body_placements(&self) -> impl ExactSizeIterator<Item = Placement> + Clone + '_ {
        (0..self.targets.len()).map(|body| self.body_placement(body))
    }

    fn body_placement(&self, body: usize) -> Placement {
        if self.dormant { self.targets[body] } else { self.physics.bodies[body].placement }
    }

    /// The limit of the joint above each body but the first.
    pub fn joint_limits(&self) -> impl ExactSizeIterator<Item = JointLimit> + Clone + '_ {
        (1..self.targets.len()).map(|body| {
            let (def, own) = (&self.def.0, self.body_placement(body));
            let zero = self.body_placement(def.parent(body)).rotation * def.parent_axes[body];
            let limit = def.bodies[body].limit;
            JointLimit {
                body,
                placement: Placement::new(own.position, zero),
                rotation: own.rotation * limit.axes,
                range: limit.range,
            }
        })
    }

    /// The centre of mass of those bodies with what they hold, in world space.
    pub fn center_of_mass(&self) -> Vec3 {
        let (origin, mut mass, mut moment) = (self.body_placement(0).position, 0.0, Vec3::ZERO);
        for ((placement, body), def) in self.body_placements().zip(&self.physics.bodies).zip(self.def.bodies()) {
            mass += body.mass.max(def.mass);
            moment += (placement * body.local_center - origin) * body.mass.max(def.mass);
        }
        origin + moment / mass
    }

    /// The widest gap between the two halves of any joint in the simulation, in metres: a measure of how well the
    /// solver is coping. The shown pose has no gaps.
    pub fn joint_gap(&self) -> f32 {
        let bodies: &[Body] = if self.dormant { &[] } else { &self.physics.bodies };
        let square = |body: usize| {
            let parent: usize = self.def.0.parent(body);
            let bone: Vec3A = (self.targets[body].position - self.targets[parent].position).into();
            let carry: Quat = bodies[parent].placement.rotation * self.targets[parent].rotation.conjugate();
            (carry * bone)
                .distance_squared((bodies[body].placement.position - bodies[parent].placement.position).into())
        };
        (1..bodies.len()).map(square).fold(0.0, f32::max).sqrt()
    }

    /// Its settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes its settings, from the next tick on.
    ///
    /// # Errors
    /// Names a setting that is out of range, or a support that this body cannot have. Nothing then changes.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        settings.check()?;
        Error::unless(
            settings.support != Support::Stepping || self.def.0.anatomy.legs.is_some(),
            "support",
            "cannot be `Stepping` without two legs",
        )?;
        if settings != self.settings {
            let status = self.physics.drive.set_hit_response(scaled_response(settings.hit_response, &self.def.0));
            Error::unless(
                status == Status::Ok,
                "hit_response",
                "must have fractions from 0 to 1, and other numbers from 0 to under 1000000",
            )?;
            if settings.support != self.settings.support {
                self.fade = SUPPORT_FADE;
            }
            let cannot =
                |settings: &Settings| settings.support.uses_own_feet() && self.def.0.stance_for(settings).is_none();
            if let Some(stance) = self.def.0.stance_for(&settings).filter(|_| settings.support.uses_own_feet()) {
                self.own_feet.reserve(self.targets.len(), stance.legs.len());
            }
            if cannot(&settings) && !cannot(&self.settings) {
                self.events.push(Event::CannotBalance);
            }
            (self.settings, self.thresholds) = (settings, settings.thresholds.for_size(self.def.size()));
            (self.quiet, self.motors_set) = (0.0, None);
        }
        Ok(())
    }

    fn enter(&mut self, state: State) {
        if state != self.state {
            self.events.push(Event::Changed { from: self.state, to: state });
            (self.state, self.clock, self.quiet) = (state, 0.0, 0.0);
            self.stop_recovery();
            self.fall.survey_at = self.thresholds.settle_time;
            if !state.is_down() {
                self.rest.reset();
                self.asleep = false;
            }
        }
    }

    /// Takes the present targets as where the drive's targets stand still, so that the next tick moves on from them.
    fn restart_drive(&mut self) {
        self.pending_dt = None;
        let _ =
            self.physics.drive.set_frame_velocity(if self.state.is_down() { Vec3::ZERO } else { self.ground.velocity });
        self.physics.drive.restart();
        let _ = self.physics.drive.follow(&self.physics.bodies, &self.targets, 1e-5);
    }

    /// Sets the targets to the animation at `root`.
    fn pose_targets(&mut self, root: Transform) {
        self.targets.iter_mut().zip(self.pose.placements(root)).for_each(|(target, frame)| *target = frame);
    }
}
