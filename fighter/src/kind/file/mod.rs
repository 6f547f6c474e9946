//! The fighter file: what a kind is built from and what was found in its clips, to be corrected and loaded again.

mod clip;

use super::builder::Files;
use super::{Kind, KindBuilder};
use crate::{Asset, Correction, Error, Loadout, Stats};
use clip::ClipEntry;
use ron::extensions::Extensions;
use serde::{Deserialize, Serialize};
use sinew_anim_graph::GraphDef;
use sinew_combat::MoveSet;
use sinew_retarget::Map;
use sinew_rig::{files, mannequin};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::{Component, Path, PathBuf};

const VERSION: u32 = 1;
/// The largest text file that is read, in bytes.
const LARGEST: usize = 16 << 20;
/// In metres. A figure may have been measured at a height that no fighter can have.
const MEASURED_HEIGHTS: RangeInclusive<f32> = 0.01..=100.0;

/// A fighter file's text, parsed, for an engine that reads files itself. Otherwise use [`KindBuilder::load`].
///
/// Read the files that it names, which are relative to its own folder, and give them to a builder. Then give that the
/// rest with [`KindBuilder::settings`].
#[derive(Clone, Debug)]
pub struct FighterFile(File);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename = "Fighter", deny_unknown_fields)]
struct File {
    version: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    character: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    height: Option<f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    mass: Option<f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    map: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    graph: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    move_sets: BTreeMap<String, String>,
    #[serde(default)]
    stats: Stats,
    #[serde(default)]
    loadouts: Vec<Loadout>,
    #[serde(default)]
    packs: Vec<String>,
    /// The height in metres for which the clips' speeds are given, so that an edit of `height` keeps them right. By
    /// default it is `height`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    measured_height: Option<f32>,
    #[serde(default)]
    clips: Vec<ClipEntry>,
}

/// Read first, so that a newer file is refused for its version and not for what that version added.
#[derive(Deserialize)]
#[serde(rename = "Fighter")]
struct Header {
    version: u32,
}

/// The files that a kind was built from.
pub(super) struct Recipe {
    character: Option<PathBuf>,
    packs: Vec<PathBuf>,
    files: Files,
    mass: Option<f32>,
    /// What came from no file, and so cannot be saved.
    unsaved: Option<&'static str>,
}

impl Recipe {
    pub fn new(builder: &KindBuilder) -> Self {
        let names = |skeleton: &sinew_rig::Skeleton| {
            skeleton.joints().map(|joint| skeleton.name(joint).to_owned()).collect::<Vec<_>>()
        };
        let is_mannequin: bool = names(&builder.character.model.skeleton) == names(&mannequin::skeleton());
        let without_file = [
            (builder.character.file.is_none() && !is_mannequin, "character"),
            (builder.packs.iter().any(|pack| pack.file.is_none()), "pack of clips"),
            (builder.map.is_some() && builder.files.map.is_none(), "map"),
            (builder.graph.is_some() && builder.files.graph.is_none(), "graph"),
            (builder.move_sets.len() > builder.files.move_sets.len(), "move set"),
        ];
        Self {
            character: builder.character.file.clone(),
            packs: builder.packs.iter().filter_map(|pack| pack.file.clone()).collect(),
            files: builder.files.clone(),
            mass: builder.mass,
            unsaved: without_file.into_iter().find(|(lacks, _)| *lacks).map(|(_, what)| what),
        }
    }
}

fn options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

/// Reads a text file and parses it. An error or a warning names the file.
fn read<T, E: std::fmt::Display>(
    path: &Path,
    warnings: &mut Vec<String>,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T, Error> {
    let text = files::read_text(path, LARGEST).map_err(|error| Error::new(error).in_file(Some(path)))?;
    warnings.extend(text.warning.map(|warning| Error::new(warning).in_file(Some(path)).to_string()));
    parse(&text.content).map_err(|error| Error::new(error).in_file(Some(path)))
}

fn parse(text: &str) -> Result<File, String> {
    let with_line = |error: ron::error::SpannedError| {
        let hint: &str =
            if matches!(error.code, ron::Error::InvalidEscape(_)) { "; write a path with `/`" } else { "" };
        format!("line {}: {}{hint}", error.span.end.line, error.code)
    };
    match options().from_str::<Header>(text).map_err(with_line)?.version {
        VERSION => options().from_str(text).map_err(with_line),
        other => Err(format!("version {other} is not known to this build, which reads {VERSION}")),
    }
}

impl FighterFile {
    /// Parses the text.
    ///
    /// # Errors
    /// Names the line, or the clip or the field at fault.
    pub fn from_ron(text: &str) -> Result<Self, Error> {
        let mut file: File = parse(text).map_err(Error::new)?;
        let mut names: BTreeSet<&str> = BTreeSet::new();
        for clip in &file.clips {
            clip.check()?;
            if !names.insert(&clip.name) {
                return Err(Error::new(format!("clip `{}` is listed twice", clip.name)));
            }
        }
        if let Some(height) = file.measured_height {
            Error::check("`measured_height`", height, MEASURED_HEIGHTS)?;
        }
        // The name of a built-in loadout, with no items, stands for that loadout.
        for loadout in file.loadouts.iter_mut().filter(|loadout| loadout.left.is_none() && loadout.right.is_none()) {
            if let Some(built_in) = Loadout::named(&loadout.name) {
                *loadout = built_in;
            }
        }
        Ok(Self(file))
    }

    /// The character's file. With none it is the mannequin.
    pub fn character(&self) -> Option<&str> {
        self.0.character.as_deref()
    }

    /// The file of each pack of clips.
    pub fn packs(&self) -> impl Iterator<Item = &str> {
        self.0.packs.iter().map(String::as_str)
    }

    /// The bone map's file.
    pub fn map(&self) -> Option<&str> {
        self.0.map.as_deref()
    }

    /// The hand-made graph's file.
    pub fn graph(&self) -> Option<&str> {
        self.0.graph.as_deref()
    }

    /// The name of each loadout that has a hand-made move set, and that set's file.
    pub fn move_sets(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.move_sets.iter().map(|(loadout, file)| (loadout.as_str(), file.as_str()))
    }
}

impl KindBuilder {
    /// Reads a fighter file and the files that it names, which are relative to its own folder.
    ///
    /// # Errors
    /// Names the file, and the line or the name at fault. Names of clips and joints are checked by [`build`](Self::build).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path: &Path = path.as_ref();
        let mut warnings: Vec<String> = Vec::new();
        let file: FighterFile = read(path, &mut warnings, FighterFile::from_ron)?;
        let beside = |name: &str| path.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/"));
        let in_file = |error: Error| Error::new(error).in_file(Some(path));
        let character: Option<Asset> =
            file.character().map(|name| Asset::load(beside(name))).transpose().map_err(in_file)?;
        let mut builder: Self = Self::new(character.unwrap_or_else(|| mannequin::model().into()));
        for name in file.packs() {
            builder = builder.clips(Asset::load(beside(name)).map_err(in_file)?);
        }
        if let Some(name) = file.map() {
            builder = builder.map_file(beside(name)).map_err(in_file)?;
        }
        if let Some(graph) = file.graph().map(beside) {
            builder = builder.graph(read(&graph, &mut warnings, GraphDef::from_ron).map_err(in_file)?);
            builder.files.graph = Some(graph);
        }
        for (loadout, name) in file.move_sets() {
            builder =
                builder.move_set(loadout, read(&beside(name), &mut warnings, MoveSet::from_ron).map_err(in_file)?);
            builder.files.move_sets.push((loadout.to_owned(), beside(name)));
        }
        builder.files.warnings.append(&mut warnings);
        builder.files.fighter = Some(path.to_owned());
        Ok(builder.settings(&file))
    }

    /// Replaces the height, the mass, the stats, the loadouts and the corrections with those of a fighter file.
    pub fn settings(mut self, file: &FighterFile) -> Self {
        let File { height, measured_height, mass, stats, loadouts, clips, .. } = file.0.clone();
        self.files.height = measured_height.or(height).filter(|height| *height > 0.0);
        Self { height, mass, stats, loadouts, corrections: clips.into_iter().map(Correction::from).collect(), ..self }
    }

    /// As [`map`](Self::map), from a bone map's file.
    ///
    /// # Errors
    /// Names the file, the line and the cause.
    pub fn map_file(mut self, path: impl AsRef<Path>) -> Result<Self, Error> {
        let map: Map = read(path.as_ref(), &mut self.files.warnings, Map::from_ron)?;
        let mut builder: Self = self.map(map);
        builder.files.map = Some(path.as_ref().to_owned());
        Ok(builder)
    }
}

impl Kind {
    /// Writes a fighter file, whole or not at all, from which [`KindBuilder::load`] builds the same kind.
    ///
    /// # Errors
    /// If a part of the kind came from no file, or the file cannot be written or holds something that would be lost. Only the
    /// fighter file that the kind was loaded from is replaced, or one that was saved and has not been edited since.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path: &Path = path.as_ref();
        let write = || {
            let text: String = self.to_ron(path)?;
            if !self.may_replace(path) {
                return Err(Error::new(
                    "it holds something that would be lost: load it as the fighter file to keep that, or delete it",
                ));
            }
            files::write(path, first_line(&text) + &text).map_err(Error::new)
        };
        write().map_err(|error| error.in_file(Some(path)))
    }

    fn may_replace(&self, path: &Path) -> bool {
        let Ok(place) = path.canonicalize() else { return true };
        let is_unedited = |text: &str| {
            text.is_empty() || text.split_once('\n').is_some_and(|(_, rest)| text.starts_with(&first_line(rest)))
        };
        self.0.recipe.files.fighter.as_ref().is_some_and(|own| own.canonicalize().is_ok_and(|own| own == place))
            || files::read_text(path, LARGEST).is_ok_and(|text| is_unedited(&text.content))
    }

    fn to_ron(&self, path: &Path) -> Result<String, Error> {
        let Recipe { character, packs, files, mass, unsaved } = &self.0.recipe;
        if let Some(what) = unsaved {
            return Err(Error::new(format!("the kind has a {what} that came from no file")));
        }
        let folder: &Path = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let folder: PathBuf = folder.canonicalize().map_err(|error| Error::new(format!("cannot write it: {error}")))?;
        let name = |file: &PathBuf| {
            let file: PathBuf =
                file.canonicalize().map_err(|error| Error::new(format!("{}: {error}", file.display())))?;

            relative(&file, &folder).ok_or_else(|| Error::new(format!("the path {} is not Unicode", file.display())))
        };
        let file = File {
            version: VERSION,
            character: character.as_ref().map(name).transpose()?,
            height: Some(self.height()),
            mass: *mass,
            map: files.map.as_ref().map(name).transpose()?,
            graph: files.graph.as_ref().map(name).transpose()?,
            move_sets: files
                .move_sets
                .iter()
                .map(|(loadout, file)| Ok((loadout.clone(), name(file)?)))
                .collect::<Result<_, Error>>()?,
            stats: self.0.stats,
            loadouts: self.loadouts().cloned().collect(),
            packs: packs.iter().map(name).collect::<Result<_, _>>()?,
            measured_height: Some(self.height()),
            clips: self.clips().iter().filter(|info| !info.is_starter).map(ClipEntry::from).collect(),
        };
        let style = ron::ser::PrettyConfig::new().depth_limit(2).new_line("\n");
        Ok(options().to_string_pretty(&file, style).map_err(Error::new)? + "\n")
    }
}

/// The comment that opens a saved file, with a checksum (FNV-1a) of the `rest` by which an edit is noticed.
fn first_line(rest: &str) -> String {
    let checksum: u32 =
        rest.bytes().fold(0x811c_9dc5, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("// A Sinew fighter, as saved ({checksum:08x}). Correct it freely: what you delete is found again.\n")
}

/// The way from `folder` to `file`, both absolute, with `/` between its parts. Files that share no folder but the top one
/// keep their whole path.
fn relative(file: &Path, folder: &Path) -> Option<String> {
    let shared: usize = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if !file.components().take(shared).any(|part| matches!(part, Component::Normal(_))) {
        return file.to_str().map(str::to_owned);
    }
    let up = folder.components().skip(shared).map(|_| Some(".."));
    let parts: Option<Vec<&str>> =
        up.chain(file.components().skip(shared).map(|part| part.as_os_str().to_str())).collect();
    Some(parts?.join("/"))
}
