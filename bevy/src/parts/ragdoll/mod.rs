//! A powered ragdoll under Bevy's animation.
//!
//! Bevy animates in each frame and bodies step in each tick. A tick's target is taken between the last two frames' poses,
//! so the bodies run a frame behind. A standing character is shown without that lag: as this frame's animation, plus how
//! far the bodies are from their target.

mod show;
mod tick;

pub(crate) use show::show_ragdolls;
pub(crate) use tick::{drive_ragdolls, settle_ragdolls};

use super::Animated;
use crate::convert::reflected_enum;
use crate::rig::{History, Posed};
use crate::{Character, Fighter, Posture};
use bevy::prelude::*;
use sinew_ragdoll::{Reflexes, Settings};
use sinew_rig::{Placement, Pose};

/// Gives any animated character bodies: it reels from blows, staggers, falls and gets up. A [`Fighter`] has its own.
///
/// Strike it through [`Characters`](crate::Characters). Stop your controller while its [`Posture`] is not `Upright`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[require(Character)]
pub struct Ragdoll {
    /// In kg. Default 75 for a man, and with the cube of the size. A change waits until it is upright.
    pub mass: Option<f32>,
    /// What keeps it up.
    pub support: Support,
    /// How much it is helped while on its own feet, from 0 to 1. Default 0.
    pub assist: f32,
    /// Multiplies its motors' frequencies. At 0 it collapses. Default 1.
    pub strength: f32,
    /// The blow that staggers it, as the speed that this would give its whole body, in m/s. Default 0.8.
    pub stagger: f32,
    /// The blow that knocks it down, in the same way. Default 2.7.
    pub fall: f32,
    /// Whether it protects itself. Default true.
    pub reflexes: bool,
    /// Whether it gets up unasked: a humanoid with our clips, and any other by blending into its animation. If not, it
    /// stays down until a [`GetUp`]. Default true.
    pub gets_up: bool,
    /// Whether the plug-in moves the entity along in a stagger, a fall and a get-up. If not, that is for your controller,
    /// from the ragdoll's `take_root_motion` and `root`. Default true.
    pub moves_entity: bool,
    /// After this many undisturbed seconds its bodies leave the simulation, until a blow wakes them. Default never.
    pub dormant_after: Option<f32>,
    /// The collision layers or groups that it touches, as bits. Default all.
    pub collides_with: u32,
}

reflected_enum! {
    /// What keeps an upright [`Ragdoll`] up.
    Support => sinew_ragdoll::Support {
        /// Motors hold every body to the animation.
        #[default]
        Animated,
        /// It hangs by the shoulders, and its limbs dangle.
        Puppet,
        /// It is lifted by the head, and bobs and sways.
        Balloon,
        /// Its feet stay planted, and step when the entity leaves them behind.
        Stepping,
        /// Like `Animated` until it is staggered, and then on its own feet until it has recovered.
        Reactive,
        /// Like `Reactive`, but also on its own feet whenever the entity stands still.
        Balanced,
    }
}

impl Default for Ragdoll {
    fn default() -> Self {
        let Settings { thresholds, dormant_after, collides_with, .. } = Settings::default();
        Self {
            mass: None,
            support: Support::Animated,
            assist: 0.0,
            strength: 1.0,
            stagger: thresholds.stagger,
            fall: thresholds.fall,
            reflexes: true,
            gets_up: true,
            moves_entity: true,
            dormant_after,
            collides_with,
        }
    }
}

impl Ragdoll {
    fn apply(&self, ragdoll: &mut sinew_ragdoll::Ragdoll) -> Result<(), String> {
        let mut settings: Settings = *ragdoll.settings();
        (settings.thresholds.stagger, settings.thresholds.fall) = (self.stagger, self.fall);
        (settings.support, settings.dormant_after) = (self.support.into(), self.dormant_after);
        (settings.collides_with, settings.assist) = (self.collides_with, self.assist);
        settings.reflexes = if self.reflexes { Reflexes::ALL } else { Reflexes::NONE };
        ragdoll.set_settings(settings).map_err(|error| error.to_string())?;
        let is_taken: bool = ragdoll.set_strength(self.strength).is_ok();
        is_taken.then_some(()).ok_or_else(|| "its strength must be from 0 to 1000".into())
    }
}

/// Trigger it to have a fallen [`Ragdoll`] get up into whatever its [`AnimationPlayer`] plays, as soon as it is ready.
///
/// For get-up clips of your own, turn [`Ragdoll::gets_up`] off. On a [`RagdollEvent`](crate::RagdollEvent) of
/// `ReadyToGetUp`, play the clip for that side with no transition, and trigger this.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
pub struct GetUp {
    /// The character.
    pub entity: Entity,
    /// How long it takes: the length of your clip.
    pub seconds: f32,
}

/// What a ragdoll keeps between frames and ticks. Its bodies are in [`Characters`](crate::Characters).
#[derive(Component)]
pub(crate) struct Simulated {
    /// The animation in the last two frames.
    frames: History,
    /// What the bodies were pulled toward in the last two ticks, and what they showed.
    targets: History,
    results: History,
    /// Working memory for one pose, and for another.
    target: Posed,
    scratch: Pose,
    /// The root of this frame's animation in that of the bodies, when it was last upright.
    lead: Placement,
    /// How much of what is shown is this frame's animation, from 0 to 1.
    live_weight: f32,
    /// Where the plug-in put the scene in the last frame, while the character is down.
    placed: Option<Placement>,
    /// The seconds of a get-up that the game has asked for, and whether a frame has been animated since.
    request: Option<(f32, bool)>,
    get_up: Option<Rising>,
    /// The bits of the setting that its bodies were made with.
    mass: Option<u32>,
}

struct Rising {
    root: Placement,
    /// The index of our clip, if it plays one, and the seconds of it that have passed.
    clip: Option<usize>,
    time: f32,
}

pub(crate) fn request_get_up(request: On<GetUp>, mut ragdolls: Query<(&mut Simulated, &Posture)>) {
    if let Ok((mut simulated, Posture::Down)) = ragdolls.get_mut(request.entity) {
        simulated.request = Some((if request.seconds.is_finite() { request.seconds.max(0.0) } else { 0.0 }, false));
    }
}

pub(crate) fn release_ragdolls(
    former: Query<Entity, (With<Simulated>, Or<(Without<Ragdoll>, Without<Animated>, With<Fighter>)>)>,
    mut commands: Commands,
) {
    former.iter().for_each(|entity| _ = commands.entity(entity).try_remove::<(Simulated, Posture)>());
}
