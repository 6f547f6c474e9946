//! Fighters: the components that a game sets and reads.

mod intent;
mod items;
mod kinds;
mod show;
mod spawn;
mod tick;

pub use intent::{Action, Bot, Intent, Pace, Target};
pub use items::{HeldItem, Missile};

pub(crate) use intent::send_intents;
#[cfg(feature = "pbr")]
pub(crate) use items::add_plain_meshes;
pub(crate) use items::{show_items, show_missiles};
pub(crate) use kinds::{Kinds, build_kinds, load_characters};
pub(crate) use show::{place_fighters, pose_fighters};
pub(crate) use spawn::{Fighting, hide_unused_meshes, release_fighters, spawn_fighters};
pub(crate) use tick::{decide, drive, settle};

use crate::{Character, ClipPack, FighterFile, Graph, MoveSet};
use bevy::prelude::*;

/// Makes a humanoid scene a fighter. Give it an [`Intent`] or a [`Bot`].
///
/// The plug-in then moves the entity and its joints. To teleport it, set its [`Transform`]. It faces the way that its
/// model does, which for glTF is +Z. A change to this component or to one of its files starts it afresh where it stands.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[require(Character, Intent)]
pub struct Fighter {
    /// It attacks the nearest fighter of another team, and its blows pass through its own.
    pub team: u32,
    /// Its settings. The fields below overrule them, and packs are added to its own. An entity with no scene and no
    /// children is given the file's character.
    pub file: Option<Handle<FighterFile>>,
    /// Its clips. Starter clips fill in what these lack.
    pub packs: Vec<Handle<ClipPack>>,
    /// What it holds, or several to change between. Default sword and shield.
    pub loadouts: Vec<Loadout>,
    /// From 0.3 to 5 m. Default that of its scene, at the scale that it has in the world.
    pub height: Option<f32>,
    /// In kg. Default 75 at 1.8 m, and with the cube of the height.
    pub mass: Option<f32>,
    /// How tough it is.
    pub stats: Option<Stats>,
    /// Replaces the generated graph.
    pub graph: Option<Handle<Graph>>,
    /// Each replaces the generated move set of the loadout of that name, such as `sword-and-shield`.
    pub move_sets: Vec<(String, Handle<MoveSet>)>,
}

impl Fighter {
    /// A fighter of this team, with the defaults.
    pub fn new(team: u32) -> Self {
        Self { team, ..Self::default() }
    }

    /// Sets [`file`](Self::file).
    #[must_use]
    pub fn with_file(self, file: Handle<FighterFile>) -> Self {
        Self { file: Some(file), ..self }
    }

    /// Adds a pack of clips.
    #[must_use]
    pub fn with_clips(mut self, pack: Handle<ClipPack>) -> Self {
        self.packs.push(pack);
        self
    }

    /// Adds a loadout. It starts with the first.
    #[must_use]
    pub fn with_loadout(mut self, loadout: Loadout) -> Self {
        self.loadouts.push(loadout);
        self
    }

    /// Sets [`height`](Self::height).
    #[must_use]
    pub fn with_height(self, metres: f32) -> Self {
        Self { height: Some(metres), ..self }
    }
}

/// What a fighter holds.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Default)]
pub enum Loadout {
    /// It guards with the shield.
    #[default]
    SwordAndShield,
    /// It guards with the blade.
    Sword,
    /// A greatsword in both hands.
    TwoHanded,
    /// A sword in each hand.
    Dual,
    /// A spear in both hands.
    Spear,
    /// Fists and feet.
    Unarmed,
    /// A light attack shoots at the chest, and a heavy one at the legs.
    Bow,
    /// Either attack throws one.
    Grenades,
    /// Items of your own.
    Custom(CustomLoadout),
}

/// A loadout of `sinew-fighter`.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[reflect(opaque)]
pub struct CustomLoadout(pub Box<sinew_fighter::Loadout>);

impl From<sinew_fighter::Loadout> for Loadout {
    fn from(loadout: sinew_fighter::Loadout) -> Self {
        Self::Custom(CustomLoadout(Box::new(loadout)))
    }
}

impl From<&Loadout> for sinew_fighter::Loadout {
    fn from(loadout: &Loadout) -> Self {
        match loadout {
            Loadout::SwordAndShield => Self::sword_and_shield(),
            Loadout::Sword => Self::sword(),
            Loadout::TwoHanded => Self::two_handed(),
            Loadout::Dual => Self::dual(),
            Loadout::Spear => Self::spear(),
            Loadout::Unarmed => Self::unarmed(),
            Loadout::Bow => Self::bow(),
            Loadout::Grenades => Self::grenades(),
            Loadout::Custom(own) => (*own.0).clone(),
        }
    }
}

/// How tough a fighter is, as for a man of 1.8 m and 75 kg. It is scaled to the fighter's own size.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Default)]
pub struct Stats {
    /// Default 100.
    pub health: f32,
    /// Default 100.
    pub stamina: f32,
    /// The momentum of blows that it takes before its stance breaks, in N·s. Default 150.
    pub poise: f32,
    /// Poise regained in a second. Default 14.
    pub poise_regain: f32,
    /// The blow that breaks its stance fells it if it would move its body at this many m/s. Default 2.3.
    pub fall_speed: f32,
    /// Its speeds at a walk, a run and a sprint, in m/s. Default those of its gaits.
    pub speeds: Option<[f32; 3]>,
}

impl Default for Stats {
    fn default() -> Self {
        let sinew_fighter::Stats { health, stamina, poise, poise_regain, fall_speed, speeds, .. } = Default::default();
        Self { health, stamina, poise, poise_regain, fall_speed, speeds }
    }
}

impl From<Stats> for sinew_fighter::Stats {
    fn from(own: Stats) -> Self {
        let mut stats: Self = Self::default();
        (stats.health, stats.stamina, stats.poise) = (own.health, own.stamina, own.poise);
        (stats.poise_regain, stats.fall_speed, stats.speeds) = (own.poise_regain, own.fall_speed, own.speeds);
        stats
    }
}

/// For a fighter who is far from the camera: no IK for feet or gaze, and fewer poses while nothing is near.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct LowDetail;

/// A fighter's bars. It is added when the fighter enters the fight, and written after each tick.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct Vitals {
    /// 0 when it is dead.
    pub health: f32,
    /// What it started with.
    pub max_health: f32,
    /// Attacks, dodges and blocks use it up.
    pub stamina: f32,
    /// What it started with.
    pub max_stamina: f32,
    /// Its stance breaks at 0. In N·s.
    pub poise: f32,
    /// What it started with.
    pub max_poise: f32,
}

impl Vitals {
    fn of(fighter: &sinew_fighter::Fighter) -> Self {
        let (now, full) = (fighter.rules(), fighter.rules().def());
        Self {
            health: now.health(),
            max_health: full.health,
            stamina: now.stamina(),
            max_stamina: full.stamina,
            poise: now.poise(),
            max_poise: full.poise,
        }
    }
}
