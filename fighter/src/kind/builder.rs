//! What a kind is built from.

use super::Kind;
use crate::{Asset, Correction, Error, Loadout, Stats};
use sinew_anim_graph::GraphDef;
use sinew_combat::MoveSet;
use sinew_retarget::Map;
use std::path::PathBuf;

/// Gathers what a [`Kind`] is built from. Only the character is needed. Nothing is checked before [`build`](Self::build).
#[derive(Clone, Debug)]
#[must_use]
pub struct KindBuilder {
    pub(super) character: Asset,
    pub(super) packs: Vec<Asset>,
    pub(super) height: Option<f32>,
    pub(super) mass: Option<f32>,
    pub(super) stats: Stats,
    pub(super) loadouts: Vec<Loadout>,
    pub(super) corrections: Vec<Correction>,
    pub(super) map: Option<Map>,
    pub(super) graph: Option<GraphDef>,
    /// Each with the name of its loadout.
    pub(super) move_sets: Vec<(String, MoveSet)>,
    pub(super) files: Files,
}

/// Where the parts of a kind that are no models were read from.
#[derive(Clone, Debug, Default)]
pub(super) struct Files {
    pub fighter: Option<PathBuf>,
    pub map: Option<PathBuf>,
    pub graph: Option<PathBuf>,
    /// Each with the name of its loadout.
    pub move_sets: Vec<(String, PathBuf)>,
    /// The height in metres at which the fighter file's speeds were measured.
    pub height: Option<f32>,
    /// What was assumed in reading them.
    pub warnings: Vec<String>,
}

impl KindBuilder {
    pub(super) fn new(character: Asset) -> Self {
        Self {
            character,
            packs: Vec::new(),
            height: None,
            mass: None,
            stats: Stats::default(),
            loadouts: Vec::new(),
            corrections: Vec::new(),
            map: None,
            graph: None,
            move_sets: Vec::new(),
            files: Files::default(),
        }
    }

    /// Replaces the character.
    pub fn character(self, character: impl Into<Asset>) -> Self {
        Self { character: character.into(), ..self }
    }

    /// Adds a pack of clips, on any humanoid rig. The character's own clips are used only if it is added here too.
    /// A file that has been added already is not added again.
    pub fn clips(mut self, pack: impl Into<Asset>) -> Self {
        let (pack, place) = (pack.into(), |pack: &Asset| pack.file.as_ref()?.canonicalize().ok());
        if place(&pack).is_none_or(|own| self.packs.iter().all(|other| place(other).as_ref() != Some(&own))) {
            self.packs.push(pack);
        }
        self
    }

    /// Scales it to this height, from 0.3 to 5 m. By default it keeps its own, or gets 1.8 m if that is out of range.
    pub fn height(self, metres: f32) -> Self {
        Self { height: Some(metres), ..self }
    }

    /// As [`height`](Self::height), unless it has been given one already, as by its fighter file.
    pub fn default_height(self, metres: f32) -> Self {
        Self { height: self.height.or(Some(metres)), ..self }
    }

    /// Sets its mass, from 0.1 to 20,000 kg. The default is 75 kg at 1.8 m, and goes with the cube of the height.
    pub fn mass(self, kilograms: f32) -> Self {
        Self { mass: Some(kilograms), ..self }
    }

    /// Sets how tough it is and how it moves.
    pub fn stats(self, stats: Stats) -> Self {
        Self { stats, ..self }
    }

    /// Gives it one loadout. The default is [`Loadout::sword_and_shield`].
    pub fn loadout(self, loadout: Loadout) -> Self {
        self.loadouts([loadout])
    }

    /// Gives it several loadouts to change between. It starts with the first.
    pub fn loadouts(self, loadouts: impl IntoIterator<Item = Loadout>) -> Self {
        Self { loadouts: loadouts.into_iter().collect(), ..self }
    }

    /// Overrules what would be found in a clip. It replaces an earlier correction of that clip.
    pub fn correct(mut self, correction: Correction) -> Self {
        self.corrections.retain(|own| own.name != correction.name);
        self.corrections.push(correction);
        self
    }

    /// States roles that detection gets wrong: its `target` is the character, and its `source` each pack on another rig.
    pub fn map(mut self, map: Map) -> Self {
        (self.map, self.files.map) = (Some(map), None);
        self
    }

    /// Replaces the generated graph. It must have a montage for each move, named after it and as long as its clip.
    pub fn graph(mut self, graph: GraphDef) -> Self {
        (self.graph, self.files.graph) = (Some(graph), None);
        self
    }

    /// Replaces the generated move set of the loadout of that name. Each move plays the clip of its own name, and a strike's
    /// active phase must overlap a window of that clip.
    pub fn move_set(mut self, loadout: impl Into<String>, moves: MoveSet) -> Self {
        let loadout: String = loadout.into();
        self.move_sets.retain(|(own, _)| *own != loadout);
        self.files.move_sets.retain(|(own, _)| *own != loadout);
        self.move_sets.push((loadout, moves));
        self
    }

    /// Fits the clips to the character, finds what each is for, and makes the graph and the move sets.
    ///
    /// # Errors
    /// Names the file and the joint, clip, move, item or number at fault.
    pub fn build(self) -> Result<Kind, Error> {
        let Some(file) = self.files.fighter.clone() else { return super::assemble::assemble(self) };
        super::assemble::assemble(self).map_err(|error| Error::new(error).in_file(Some(&file)))
    }
}
