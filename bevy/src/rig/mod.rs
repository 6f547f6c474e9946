//! A character's scene as Sinew sees it.

mod bind;
mod binding;
mod clips;
mod read;

pub(crate) use bind::bind_rigs;
pub(crate) use binding::Binding;
pub use clips::{ClipMark, RetargetError};

use crate::NotScenery;
use bevy::animation::AnimationTargetId;
use bevy::prelude::*;
use read::Source;
use sinew_ragdoll::RagdollDef;
use sinew_retarget::{Retargeter, with_standard_hierarchy};
use sinew_rig::{Clip, JointKey, Model, Placement, Pose, Role};
use std::sync::{Arc, OnceLock};

/// The mass of a man of 1.8 m, in kg.
pub(crate) const MAN_MASS: f32 = 75.0;

/// Marks an entity whose scene is a character. It gets a [`Rig`] once that scene has spawned, and traced weapons strike it.
///
/// The scene is a [`WorldAssetRoot`] on the entity or on one below it, or else its own children if they hold a skinned
/// mesh. [`Fighter`](crate::Fighter), [`Ragdoll`](crate::Ragdoll), [`FootIk`](crate::FootIk) and
/// [`LookAt`](crate::LookAt) add this themselves.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Transform, NotScenery)]
pub struct Character;

/// A [`Character`]'s skeleton, and the entities that show it. [`RigReady`](crate::RigReady) tells of its arrival.
#[derive(Component, Debug)]
pub struct Rig {
    pub(crate) data: Arc<RigData>,
    /// The entity whose place in the world is model space.
    pub(crate) scene: Entity,
    /// In the order of the source's joints and meshes. `None` for one that the game has taken away.
    pub(crate) joints: Vec<Option<Entity>>,
    pub(crate) meshes: Vec<Option<Entity>>,
    targets: Vec<Option<AnimationTargetId>>,
    player: Entity,
    /// The scene's scale in the world when it was read.
    pub(crate) scale: f32,
}

/// What all instances of a scene at one scale share.
#[derive(Debug)]
pub(crate) struct RigData {
    pub source: Source,
    /// With the hierarchy that IK and ragdolls assume, if it is a humanoid.
    pub model: Model,
    pub binding: Binding,
    /// Why it is no humanoid.
    pub no_humanoid: Option<String>,
    ragdoll: OnceLock<Result<RagdollDef, String>>,
    get_ups: OnceLock<Option<[Clip; 2]>>,
}

impl RigData {
    fn new(mut source: Source) -> Result<Self, String> {
        source.model = source.model.with_humanoid().unwrap_or(source.model);
        let (model, no_humanoid) = match with_standard_hierarchy(&source.model) {
            Ok(model) => (model, None),
            Err(sinew_retarget::Error::Model { error, .. }) => (source.model.clone(), Some(error.to_string())),
            Err(error) => (source.model.clone(), Some(error.to_string())),
        };
        let binding: Binding = Binding::new(&source, &model.skeleton)?;
        Ok(Self { source, model, binding, no_humanoid, ragdoll: OnceLock::new(), get_ups: OnceLock::new() })
    }

    /// Its bodies, with a man's mass.
    pub fn ragdoll(&self) -> Result<&RagdollDef, &String> {
        self.ragdoll
            .get_or_init(|| RagdollDef::from_model(&self.model, MAN_MASS).map_err(|why| why.to_string()))
            .as_ref()
    }

    /// Our get-ups from the front and from the back, on a humanoid.
    pub fn get_ups(&self) -> Option<&[Clip; 2]> {
        let bake = || {
            self.model.humanoid.as_ref()?;
            let starter: &Model = sinew_fighter::starter::model();
            let settings = sinew_retarget::Settings::new().with_ik(true);
            let retargeter: Retargeter = Retargeter::with_settings(starter, &self.model, &settings).ok()?;
            let clip = |name: &str| retargeter.bake(starter.clip(name)?).ok();
            Some([clip("get_up_front")?, clip("get_up_back")?])
        };
        self.get_ups.get_or_init(bake).as_ref()
    }
}

impl Rig {
    /// The skeleton, its roles and the meshes, in metres, in the space of the scene's entity without its scale.
    pub fn model(&self) -> &Model {
        &self.data.model
    }

    /// The entity of the joint with this name.
    pub fn joint(&self, name: impl JointKey) -> Option<Entity> {
        self.joints[self.data.binding.index_of(self.model().skeleton.joint(name).ok()?)?]
    }

    /// The entity of the joint with this role, such as the hand to hang a sword from.
    pub fn role(&self, role: Role) -> Option<Entity> {
        self.joint(self.model().humanoid.as_ref()?.get(role)?)
    }

    /// The entity with the [`AnimationPlayer`] that moves its joints. A scene that came without one has been given one.
    pub fn player(&self) -> Entity {
        self.player
    }
}

/// A pose with its root in world space.
#[derive(Clone, Debug)]
pub(crate) struct Posed {
    pub root: Placement,
    pub pose: Pose,
}

impl Posed {
    pub fn set(&mut self, root: Placement, pose: &Pose) {
        self.root = root;
        self.pose.clone_from(pose);
    }
}

/// The last two of a series of poses.
#[derive(Clone, Debug)]
pub(crate) struct History {
    pub previous: Posed,
    pub latest: Posed,
}

impl History {
    pub fn new(root: Placement, pose: &Pose) -> Self {
        let latest = Posed { root, pose: pose.clone() };
        Self { previous: latest.clone(), latest }
    }

    pub fn push(&mut self, root: Placement, pose: &Pose) {
        std::mem::swap(&mut self.previous, &mut self.latest);
        self.latest.set(root, pose);
    }

    /// Forgets the previous pose, so that nothing is interpolated across a jump.
    pub fn cut(&mut self) {
        self.previous.set(self.latest.root, &self.latest.pose);
    }

    /// The root at `fraction` of the way from the previous to the latest.
    pub fn root_at(&self, fraction: f32) -> Placement {
        self.previous.root.lerp(self.latest.root, fraction)
    }

    pub fn pose_at(&self, fraction: f32, pose: &mut Pose) {
        pose.clone_from(&self.previous.pose);
        let _ = pose.mix(&self.latest.pose, fraction);
    }
}

/// What a character showed in this frame and in the one before: what traced weapons strike, and debug lines follow.
#[derive(Component, Debug)]
pub(crate) struct Shown {
    pub frames: History,
    /// The bodies of a fighter, whose skeleton is not its rig's.
    pub fighter_bodies: Option<RagdollDef>,
}

impl Shown {
    pub fn bodies<'a>(&'a self, rig: &'a Rig) -> Option<&'a RagdollDef> {
        self.fighter_bodies.as_ref().or_else(|| rig.data.ragdoll().ok())
    }
}
