//! A user's files and choices, and the kinds of fighter that are built from them.

use super::{BackEnd, FighterType};
use crate::Error;
use crate::terminal::warn;
use sinew_fighter::{Asset, Kind, KindBuilder, Loadout};
use sinew_rig::mannequin;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

/// A character's height unless the user gives another, in metres. Levels and cameras are laid out for it.
pub const MAN_HEIGHT: f32 = 1.8;

/// What the flags say of one fighter. The default is the mannequin with the starter clips.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sources {
    /// A rigged humanoid.
    pub character: Option<PathBuf>,
    /// Packs of clips.
    pub clips: Vec<PathBuf>,
    /// What it holds.
    pub loadout: Option<Loadout>,
    /// In metres.
    pub height: Option<f32>,
    /// A bone map.
    pub map: Option<PathBuf>,
    /// A fighter file. The other fields overrule it, and the packs are added to its own.
    pub fighter: Option<PathBuf>,
    /// What simulates its body. In a duel, the player's holds for both.
    pub physics: BackEnd,
}

impl Sources {
    /// The same figure, with nothing else chosen.
    pub fn figure_alone(&self) -> Self {
        Self { character: self.character.clone(), map: self.map.clone(), physics: self.physics, ..Self::default() }
    }
}

/// A humanoid with whatever the user chose for it. A type of fighter supplies the rest.
#[derive(Debug)]
pub struct Character {
    sources: Sources,
    builder: KindBuilder,
    /// By the key of their type. A kind takes long enough to build to be kept.
    kinds: Mutex<BTreeMap<String, Kind>>,
}

impl Character {
    /// The built-in crash-test dummy.
    pub fn mannequin() -> Self {
        Self::from_model(mannequin::model())
    }

    /// Any humanoid, with the starter clips.
    pub fn from_model(model: sinew_rig::Model) -> Self {
        Self { sources: Sources::default(), builder: Kind::builder(model).height(MAN_HEIGHT), kinds: Mutex::default() }
    }

    /// Reads the files. An error names the file and the cause.
    pub fn load(sources: &Sources) -> Result<Self, Error> {
        let mut builder: KindBuilder = match &sources.fighter {
            Some(file) => KindBuilder::load(file)?,
            None => Kind::builder(mannequin::model()),
        };
        if let Some(file) = &sources.character {
            builder = builder.character(Asset::load(file)?);
        }
        for file in &sources.clips {
            builder = builder.clips(Asset::load(file)?);
        }
        if let Some(file) = &sources.map {
            builder = builder.map_file(file)?;
        }
        if let Some(height) = sources.height {
            builder = builder.height(height);
        }
        Ok(Self { sources: sources.clone(), builder: builder.default_height(MAN_HEIGHT), kinds: Mutex::default() })
    }

    /// What simulates its body.
    pub fn back_end(&self) -> BackEnd {
        self.sources.physics
    }

    /// The kind for the type with this key in `fighters.ron`.
    pub fn kind(&self, key: &str) -> Result<Kind, Error> {
        let mut kinds = self.kinds.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(kind) = kinds.get(key) {
            return Ok(kind.clone());
        }
        let kind: Kind = self.drawable(self.builder(&FighterType::named(key)?)?)?;
        kinds.insert(key.into(), kind.clone());
        Ok(kind)
    }

    /// A type's stats, loadouts and clips, as far as the user has not chosen them.
    pub(crate) fn builder(&self, own: &FighterType) -> Result<KindBuilder, Error> {
        let (Sources { clips, loadout, map, fighter, .. }, mut builder) = (&self.sources, self.builder.clone());
        if fighter.is_none() {
            // The user's clips may have nothing for the other loadouts, so with them it keeps to its first for close quarters.
            let close = |loadout: &Loadout| !matches!(&*loadout.name, "bow" | "grenades");
            let loadouts: Vec<Loadout> = match clips.is_empty() {
                true => own.loadouts()?,
                false => own.loadouts()?.into_iter().find(close).into_iter().collect(),
            };
            builder = builder.stats(own.stats).loadouts(loadouts);
        }
        // A map's source is meant for the user's packs, and would be applied to ours too.
        if let Some(pack) = own.pack().filter(|_| fighter.is_none() && clips.is_empty() && map.is_none()) {
            builder = own.clips.iter().cloned().fold(builder.clips(pack), KindBuilder::correct);
        }
        Ok(loadout.iter().cloned().fold(builder, KindBuilder::loadout))
    }

    /// Builds a kind that has a mesh, and gives its warnings.
    pub(crate) fn drawable(&self, builder: KindBuilder) -> Result<Kind, Error> {
        let kind: Kind = builder.build()?;
        kind.model().warnings.iter().for_each(warn);
        match self.sources.character.as_ref().or(self.sources.fighter.as_ref()) {
            Some(file) if kind.model().meshes.is_empty() => {
                Err(format!("{}: it has a skeleton, but no mesh to draw", file.display()).into())
            }
            _ => Ok(kind),
        }
    }
}
