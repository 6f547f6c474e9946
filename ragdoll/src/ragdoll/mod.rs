//! A live ragdoll: making one, and asking it things.

mod command;
mod dormancy;
mod drive;
mod hands;
mod update;

use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};
use sinew_physanim::{Body, Motor, Placement, Status};
use sinew_rig::{ModelPose, Pose, Transform};

use crate::def::RagdollDef;
use crate::error::Error;
use crate::glam::Vec3;
use crate::hurt::HurtShape;
use crate::mind::{Balance, Reflex, Rise};
use crate::physics::{Physics, Senses};
use crate::settings::Settings;
use crate::state::{Event, Events, Lying, State};

/// One character's bodies in a rapier world, and its state from standing to limp and back.
///
/// Each tick, call [`drive`](Self::drive), step the world, then call [`update`](Self::update). Everything else can be
/// called at any time between ticks. Dropping it leaves its bodies in the world: use [`despawn`](Self::despawn).
///
/// A clone, with a [`clone_world`](crate::clone_world) made at the same time, replays to the same bits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Ragdoll {
    def: RagdollDef,
    owner: u32,
    settings: Settings,
    physics: Physics,

    state: State,
    /// The state that the bodies were last set up for.
    driven_state: State,
    /// Seconds in this state.
    clock: f32,
    dead: bool,
    events: Events,
    /// The length of the step that was driven for and not yet updated after.
    step: Option<f32>,

    /// The root and the animation that physics is shown against. The pose is held still while the body is limp.
    root: Transform,
    base: Pose,
    /// The base before this one, to go back to if the new one cannot be used.
    spare: Pose,
    /// `base` in model space, whenever it is in use.
    #[cfg_attr(feature = "serde", serde(skip))]
    model: Option<ModelPose>,
    targets: Vec<Placement>,
    shown: Pose,
    shown_frames: Vec<Placement>,

    /// The user's motors, the time to fade to them, and the strength on them.
    motors: Vec<Motor>,
    fade: f32,
    strength: f32,
    /// The state and the strength that motors and contacts were last set for, and the seconds since. Whatever else they
    /// depend on clears this when it changes.
    set_up: Option<(State, f32, f32)>,
    weights: Vec<Weight>,
    /// The least share of physics to show, so that behaviours are seen whatever the motors' weights.
    presence: f32,
    /// Seconds for which nothing has disturbed it.
    quiet: f32,
    dormant: bool,
    /// Whether it has yet to be driven or woken.
    fresh: bool,
    /// While it is dormant: the targets of the tick before the last, and the step from them to the present ones if the
    /// drive has yet to be told of it.
    earlier: Vec<Placement>,
    untold: Option<f32>,

    senses: Senses,
    balance: Balance,
    reflex: Reflex,
    rise: Option<Rise>,
    fall: Fall,
    /// The change of the whole character's velocity by impacts, in each of the last three steps.
    jolts: [Vec3; 3],
    /// The same by the blows since the last step.
    blows: Vec3,
    /// For how many ticks the root has been dropping too fast.
    dropping: u8,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Weight {
    user: f32,
    /// 1 when the body is shown as animated, then fading to 0.
    matched: f32,
}

/// What is kept track of while the character is down.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Fall {
    /// The velocity of the centre of mass going into the step.
    velocity: Vec3,
    /// Seconds without a break in the air, and on the ground.
    airborne: f32,
    grounded: f32,
    /// Whether the trunk has come down, and how far the muscles have let go since, 0 to 1.
    landed: bool,
    relaxed: f32,
    lying: Option<Lying>,
    ready: bool,
}

impl RagdollDef {
    /// Puts an upright character into the world, at `root` in the local pose `pose`. `owner` is your number for it,
    /// and comes back in its hurt shapes. The root may have a uniform scale, which must then stay the same.
    /// Its bodies enter the simulation when it is first driven.
    ///
    /// # Errors
    /// If the pose is of another skeleton, or the root is not finite or not uniformly scaled. The world is then unchanged.
    pub fn spawn(&self, world: &mut PhysicsWorld, owner: u32, root: Transform, pose: &Pose) -> Result<Ragdoll, Error> {
        Error::unless(
            is_root(root, root.scale.x) && (1e-3..=1e3).contains(&root.scale.x),
            "root",
            "must be finite, with a unit rotation and a uniform scale from 0.001 to 1000",
        )?;
        Error::unless(pose.len() == self.skeleton().len(), "pose", "is of another skeleton")?;
        let def = self.for_scale(root.scale.x)?;
        let mut model = ModelPose::new(def.skeleton());
        let _ = model.update(def.skeleton(), pose);
        let targets: Vec<Placement> = def.map().placements(root, &model).collect();
        Error::unless(is_near(&targets, root.translation), "pose", "puts a body over 1 km from the root")?;
        let count = targets.len();
        let mut ragdoll = Ragdoll {
            physics: Physics::spawn(world, &def.0, &targets)?,
            def,
            owner,
            settings: Settings::default(),
            state: State::Upright,
            driven_state: State::Upright,
            clock: 0.0,
            dead: false,
            events: Events::default(),
            step: None,
            root,
            base: pose.clone(),
            spare: pose.clone(),
            model: Some(model),
            shown_frames: targets.clone(),
            earlier: targets.clone(),
            targets,
            shown: pose.clone(),
            motors: vec![Motor::STIFF; count],
            fade: 0.0,
            strength: 1.0,
            set_up: None,
            weights: vec![Weight { user: 1.0, matched: 0.0 }; count],
            presence: 0.0,
            quiet: 0.0,
            dormant: false,
            fresh: true,
            untold: None,
            senses: Senses::default(),
            balance: Balance::default(),
            reflex: Reflex::default(),
            rise: None,
            fall: Fall::default(),
            jolts: [Vec3::ZERO; 3],
            blows: Vec3::ZERO,
            dropping: 0,
        };
        ragdoll.restart_drive();
        ragdoll.set_up_bodies(world, 0.0);
        Ok(ragdoll)
    }
}

fn is_root(root: Transform, scale: f32) -> bool {
    Placement::from(root).is_valid() && root.scale.abs_diff_eq(Vec3::splat(scale), 1e-3 * scale)
}

/// Whether frames are valid and within a kilometre of a root.
fn is_near(frames: &[Placement], root: Vec3) -> bool {
    frames.iter().all(|frame| frame.is_valid() && frame.position.distance_squared(root) < 1e6)
}

impl Ragdoll {
    /// Takes its bodies, colliders, joints, items and grips out of the world.
    ///
    /// Let the world step, or call its `detect_collisions`, before you spawn again. rapier 0.36 never frees the broad-phase
    /// pairs of a collider whose slot is taken before then, which costs about 200 bytes for each such respawn.
    pub fn despawn(self, world: &mut PhysicsWorld) {
        self.physics.despawn(world);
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
        &self.shown
    }

    /// The root to show the pose at: the one last driven with, or, while the character is down, one that follows it
    /// along the ground.
    pub fn root(&self) -> Transform {
        self.root
    }

    /// Each body's hurt shape in the shown pose.
    pub fn hurt_shapes(&self) -> impl ExactSizeIterator<Item = HurtShape> + Clone + '_ {
        self.def.hurt_shapes_at(self.owner, 1.0, self.shown_frames.iter().copied())
    }

    /// Which way up it lies, once it is at rest and can [`get_up`](Self::get_up).
    pub fn ready_to_get_up(&self) -> Option<Lying> {
        self.fall.lying.filter(|_| self.fall.ready && self.state == State::Settling && !self.dead)
    }

    /// Whether it is down for good.
    pub fn is_dead(&self) -> bool {
        self.dead
    }

    /// Whether its bodies are out of the simulation; see [`Settings::dormant_after`].
    pub fn is_dormant(&self) -> bool {
        self.dormant
    }

    /// Its rapier bodies, in the order of the definition. Read them freely, and push them with impulses: their forces,
    /// gravity scale, type and collision groups belong to the ragdoll.
    pub fn rigid_bodies(&self) -> &[RigidBodyHandle] {
        self.physics.handles()
    }

    /// The simulated bodies after the last step. While it is dormant they are out of date.
    pub fn bodies(&self) -> &[Body] {
        self.physics.bodies()
    }

    /// The widest gap between the two halves of any joint in the simulation, in metres: a measure of how well the
    /// solver is coping. The shown pose has no gaps.
    pub fn joint_gap(&self) -> f32 {
        (1..self.targets.len()).map(|body| self.physics.joint_gap(&self.def.0, body)).fold(0.0, f32::max)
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
            settings.support != crate::Support::Stepping || self.def.0.anatomy.legs.is_some(),
            "support",
            "cannot be `Stepping` without two legs",
        )?;
        if settings != self.settings {
            let status = self.physics.drive.drive_mut().set_hit_response(settings.hit_response);
            Error::unless(
                status == Status::Ok,
                "hit_response",
                "must have shares from 0 to 1, and other numbers from 0 to under 1000000",
            )?;
            if settings.support != self.settings.support {
                self.fade = drive::SUPPORT_FADE;
            }
            (self.settings, self.quiet, self.set_up) = (settings, 0.0, None);
            self.physics.forget_touch();
        }
        Ok(())
    }

    fn enter(&mut self, state: State) {
        if state != self.state {
            self.events.push(Event::Changed { from: self.state, to: state });
            (self.state, self.clock, self.quiet) = (state, 0.0, 0.0);
            (self.fall.lying, self.fall.ready, self.fall.grounded) = (None, false, 0.0);
        }
    }

    /// Takes the present targets as where the drive's targets stand still, so that the next tick moves on from them.
    fn restart_drive(&mut self) {
        self.untold = None;
        self.physics.drive.drive_mut().restart();
        self.physics.drive.follow(&self.targets, 1e-5);
    }

    /// Brings `model` up to date with `base`.
    fn update_model(&mut self) {
        let skeleton = self.def.skeleton();
        let _ = self.model.get_or_insert_with(|| ModelPose::new(skeleton)).update(skeleton, &self.base);
    }

    /// Sets the targets to `base` at `root`.
    fn pose_targets(&mut self, root: Transform) {
        self.update_model();
        let frames = self.model.iter().flat_map(|model| self.def.0.map.placements(root, model));
        self.targets.iter_mut().zip(frames).for_each(|(target, frame)| *target = frame);
    }
}
