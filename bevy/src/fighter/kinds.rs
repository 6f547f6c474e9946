//! Builds a kind for each scene and set of settings, on another thread, and again when one of its files changes.

use crate::problems::report;
use crate::rig::RigData;
use crate::{BoneMap, ClipPack, Fighter, FighterFile, Graph, MANNEQUIN, MoveSet, Problems, Rig};
use bevy::asset::{AssetPath, UntypedAssetId};
use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use sinew_fighter::{Kind, KindBuilder};
use sinew_rig::files::printable;
use std::sync::Arc;
use std::time::Duration;

/// A kind that no fighter has is kept this long, for the next wave.
const KEPT: Duration = Duration::from_secs(60);

#[derive(Resource, Default)]
pub(crate) struct Kinds {
    entries: HashMap<u64, Entry>,
    next_key: u64,
}

struct Entry {
    rig: Arc<RigData>,
    /// With team 0.
    settings: Fighter,
    /// The last good one, and how many there have been.
    kind: Option<Kind>,
    revision: u32,
    /// The assets of the last build.
    sources: Vec<UntypedAssetId>,
    is_stale: bool,
    building: Option<Task<Result<Kind, sinew_fighter::Error>>>,
    last_used: Duration,
}

/// A fighter's entry in [`Kinds`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(clone_behavior = Ignore)]
pub(crate) struct KindKey(u64);

/// Names one build of one entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KindVersion(KindKey, u32);

impl Kinds {
    pub fn get(&self, key: KindKey, rig: &Rig) -> Option<(&Kind, KindVersion)> {
        let entry: &Entry = self.entries.get(&key.0).filter(|entry| Arc::ptr_eq(&entry.rig, &rig.data))?;
        Some((entry.kind.as_ref()?, KindVersion(key, entry.revision)))
    }

    fn key(&mut self, rig: &Rig, fighter: &Fighter) -> KindKey {
        let settings = Fighter { team: 0, ..fighter.clone() };
        let known = self.entries.iter().find(|(_, own)| Arc::ptr_eq(&own.rig, &rig.data) && own.settings == settings);
        if let Some((&key, _)) = known {
            return KindKey(key);
        }
        self.next_key += 1;
        let entry = Entry {
            rig: rig.data.clone(),
            settings,
            kind: None,
            revision: 0,
            sources: Vec::new(),
            is_stale: true,
            building: None,
            last_used: Duration::ZERO,
        };
        self.entries.insert(self.next_key, entry);
        KindKey(self.next_key)
    }
}

#[derive(SystemParam)]
pub(crate) struct Source<'w, 's, A: Asset> {
    assets: Res<'w, Assets<A>>,
    events: MessageReader<'w, 's, AssetEvent<A>>,
}

impl<A: Asset> Source<'_, '_, A> {
    fn modified(&mut self) -> impl Iterator<Item = UntypedAssetId> {
        self.events
            .read()
            .filter_map(|event| if let AssetEvent::Modified { id } = event { Some(id.untyped()) } else { None })
    }

    fn get(&self, handle: &Handle<A>, used: &mut Vec<UntypedAssetId>) -> Option<&A> {
        used.push(handle.id().untyped());
        self.assets.get(handle)
    }
}

#[derive(SystemParam)]
pub(crate) struct Sources<'w, 's> {
    server: Res<'w, AssetServer>,
    files: Source<'w, 's, FighterFile>,
    packs: Source<'w, 's, ClipPack>,
    maps: Source<'w, 's, BoneMap>,
    graphs: Source<'w, 's, Graph>,
    move_sets: Source<'w, 's, MoveSet>,
}

impl Sources<'_, '_> {
    fn modified(&mut self) -> Vec<UntypedAssetId> {
        let texts = self.maps.modified().chain(self.graphs.modified()).chain(self.move_sets.modified());
        self.files.modified().chain(self.packs.modified()).chain(texts).collect()
    }

    /// What makes a builder of the character, or `None` until every asset has loaded. `used` gets the assets asked for.
    fn recipe(
        &self,
        settings: &Fighter,
        used: &mut Vec<UntypedAssetId>,
    ) -> Option<impl FnOnce(KindBuilder) -> KindBuilder + Send + use<>> {
        let file: Option<&FighterFile> = all(settings.file.as_ref(), |file| self.files.get(file, used))?.pop();
        let mut pack_handles: Vec<&Handle<ClipPack>> = Vec::new();
        for pack in file.iter().flat_map(|file| &file.packs).chain(&settings.packs) {
            pack_handles.extend(Some(pack).filter(|pack| !pack_handles.contains(pack)));
        }
        let packs: Vec<&ClipPack> = all(pack_handles, |pack| self.packs.get(pack, used))?;
        let map: Option<&BoneMap> = all(file.and_then(|file| file.map.as_ref()), |map| self.maps.get(map, used))?.pop();
        let graph: Option<&Handle<Graph>> = settings.graph.as_ref().or(file.and_then(|file| file.graph.as_ref()));
        let graph: Option<&Graph> = all(graph, |graph| self.graphs.get(graph, used))?.pop();
        let sets = file.iter().flat_map(|file| file.settings.move_sets().map(|(name, _)| name).zip(&file.move_sets));
        let sets = sets.chain(settings.move_sets.iter().map(|(name, set)| (name.as_str(), set)));
        let sets: Vec<(String, MoveSet)> =
            all(sets, |(name, set)| Some((name.to_owned(), self.move_sets.get(set, used)?.clone())))?;

        let (file, map, graph) = (file.map(|file| file.settings.clone()), map.cloned(), graph.cloned());
        let (packs, settings): (Vec<ClipPack>, Fighter) = (packs.into_iter().cloned().collect(), settings.clone());
        Some(move |builder: KindBuilder| {
            let builder = file.iter().fold(builder, KindBuilder::settings);
            let builder = packs.into_iter().fold(builder, |builder, pack| match pack.file {
                Some(file) => builder.clips(sinew_fighter::Asset::new(pack.model, file)),
                None => builder.clips(pack.model),
            });
            let builder = map.into_iter().fold(builder, |builder, map| builder.map(map.0));
            let builder = graph.into_iter().fold(builder, |builder, graph| builder.graph(graph.0));
            let builder = sets.into_iter().fold(builder, |builder, (name, set)| builder.move_set(name, set.0));
            let builder = settings.height.into_iter().fold(builder, KindBuilder::height);
            let builder = settings.mass.into_iter().fold(builder, KindBuilder::mass);
            let builder = settings.stats.into_iter().map(Into::into).fold(builder, KindBuilder::stats);
            if settings.loadouts.is_empty() {
                builder
            } else {
                builder.loadouts(settings.loadouts.iter().map(Into::into))
            }
        })
    }

    /// The paths of the text files among these, to follow a message.
    fn names(&self, ids: &[UntypedAssetId]) -> String {
        let texts = ids.iter().filter(|id| id.try_typed::<ClipPack>().is_err());
        let paths: Vec<String> = texts.filter_map(|&id| Some(self.server.get_path(id)?.to_string())).collect();
        if paths.is_empty() { String::new() } else { format!(" (built from {})", paths.join(", ")) }
    }
}

/// `None` unless `get` gives something for each.
fn all<T, U>(items: impl IntoIterator<Item = T>, get: impl FnMut(T) -> Option<U>) -> Option<Vec<U>> {
    items.into_iter().map(get).collect()
}

pub(crate) fn build_kinds(
    mut kinds: ResMut<Kinds>,
    mut sources: Sources,
    fighters: Query<(Entity, Ref<Fighter>, Ref<Rig>, Option<&KindKey>)>,
    time: Res<Time<Real>>,
    mut commands: Commands,
) {
    let (now, modified) = (time.elapsed(), sources.modified());
    let mut users: Vec<(Entity, KindKey)> = Vec::new();
    for (entity, fighter, rig, own) in &fighters {
        let known = own.filter(|key| kinds.entries.contains_key(&key.0) && !fighter.is_changed() && !rig.is_changed());
        let key: KindKey = known.copied().unwrap_or_else(|| kinds.key(&rig, &fighter));
        kinds.entries.entry(key.0).and_modify(|entry| entry.last_used = now);
        if own != Some(&key) {
            commands.entity(entity).try_insert(key);
        }
        users.push((entity, key));
    }
    kinds.entries.retain(|_, own| own.last_used == now || (own.kind.is_some() && now - own.last_used < KEPT));

    for (&key, entry) in &mut kinds.entries {
        entry.is_stale |= entry.sources.iter().any(|id| modified.contains(id));
        if entry.is_stale {
            entry.start(&sources);
        }
        let Some(result) = entry.building.as_mut().and_then(check_ready) else { continue };
        let own_users = || users.iter().filter(|(_, own)| own.0 == key).map(|&(entity, _)| entity);
        own_users().for_each(|entity| _ = commands.entity(entity).try_remove::<Problems>());
        // One line is enough for a crowd.
        if let Some((failure, first)) = entry.finish(result, &sources).err().zip(own_users().next()) {
            report(&mut commands, first, failure);
        }
    }
}

impl Entry {
    fn start(&mut self, sources: &Sources) {
        self.sources.clear();
        let Some(recipe) = sources.recipe(&self.settings, &mut self.sources) else { return };
        let rig: Arc<RigData> = self.rig.clone();
        let build = async move { recipe(Kind::builder(rig.source.model.clone())).build() };
        (self.building, self.is_stale) = (Some(AsyncComputeTaskPool::get().spawn(build)), false);
    }

    fn finish(&mut self, result: Result<Kind, sinew_fighter::Error>, sources: &Sources) -> Result<(), String> {
        self.building = None;
        let outcome: &str = if self.kind.is_some() { "it stays as it was" } else { "it cannot be a fighter" };
        let kind: Kind = result.map_err(|error| format!("{outcome}: {error}{}", sources.names(&self.sources)))?;
        kind.model().warnings.iter().for_each(|warning| warn!("{}", printable(warning)));
        (self.kind, self.revision) = (Some(kind), self.revision + 1);
        Ok(())
    }
}

/// The scene that an entity has been given because its fighter file names it.
#[derive(Component)]
pub(crate) struct SceneFromFile(AssetPath<'static>);

/// Gives an entity with no scene the character that its fighter file names.
pub(crate) fn load_characters(
    fighters: Query<
        (Entity, &Fighter, Option<&SceneFromFile>),
        Or<(With<SceneFromFile>, (Without<WorldAssetRoot>, Without<Children>))>,
    >,
    files: Res<Assets<FighterFile>>,
    server: Res<AssetServer>,
    mut commands: Commands,
) {
    let mannequin: AssetPath = MANNEQUIN.into();
    for (entity, fighter, given) in &fighters {
        let Some(file) = fighter.file.as_ref().and_then(|file| files.get(file)) else { continue };
        let path: &AssetPath = file.character.as_ref().unwrap_or(&mannequin);
        if given.is_none_or(|given| given.0 != *path) {
            let scene = WorldAssetRoot(server.load(GltfAssetLabel::Scene(0).from_asset(path.clone())));
            commands.entity(entity).try_insert((scene, SceneFromFile(path.clone())));
        }
    }
}
