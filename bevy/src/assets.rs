//! Sinew's files as Bevy assets. A load that fails is logged by Bevy, which keeps the last good asset.

use base64::Engine;
use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use sinew_rig::files::{decode_text, printable};
use sinew_rig::{Import, Model};
use std::fmt::Display;
use std::path::PathBuf;

/// Clips on any humanoid rig, read by Sinew's own importer from glTF, GLB or VRM, or with their features from FBX or BVH.
#[derive(Asset, Clone, Debug, TypePath)]
pub struct ClipPack {
    /// The clips, and the skeleton that they move.
    pub model: Model,
    /// Where it came from. A fighter names a file's only clip after that file.
    pub file: Option<PathBuf>,
}

/// A hand-made animation graph for a fighter, in the format of `sinew-anim-graph`.
#[derive(Asset, Clone, Debug, TypePath)]
pub struct Graph(pub sinew_anim_graph::GraphDef);

/// A hand-made move set for a fighter, in the format of `sinew-combat`.
#[derive(Asset, Clone, Debug, TypePath)]
pub struct MoveSet(pub sinew_combat::MoveSet);

/// The roles that detection gets wrong, in the format of `sinew-retarget`.
#[derive(Asset, Clone, Debug, TypePath)]
pub struct BoneMap(pub sinew_retarget::Map);

/// A fighter file, as `sinew inspect --save` writes it, with the files that it names.
#[derive(Asset, Clone, Debug, TypePath)]
pub struct FighterFile {
    pub(crate) settings: sinew_fighter::FighterFile,
    /// Loaded only for an entity that has no scene of its own.
    pub(crate) character: Option<AssetPath<'static>>,
    #[dependency]
    pub(crate) packs: Vec<Handle<ClipPack>>,
    #[dependency]
    pub(crate) map: Option<Handle<BoneMap>>,
    #[dependency]
    pub(crate) graph: Option<Handle<Graph>>,
    /// In the order of the settings' own.
    #[dependency]
    pub(crate) move_sets: Vec<Handle<MoveSet>>,
}

pub(crate) fn plugin(app: &mut App) {
    app.init_asset::<ClipPack>().register_asset_loader(ClipPackLoader);
    app.init_asset::<Graph>().register_asset_loader(GraphLoader);
    app.init_asset::<MoveSet>().register_asset_loader(MoveSetLoader);
    app.init_asset::<BoneMap>().register_asset_loader(BoneMapLoader);
    app.init_asset::<FighterFile>().register_asset_loader(FighterFileLoader);
    app.add_systems(PreUpdate, reload_scenes);
}

/// Bevy reloads the scenes of a saved file only if it has no other asset from that file, and a pack is one.
fn reload_scenes(
    mut packs: MessageReader<AssetEvent<ClipPack>>,
    scenes: If<Res<Assets<WorldAsset>>>,
    server: Res<AssetServer>,
) {
    for event in packs.read() {
        let AssetEvent::Modified { id } = *event else { continue };
        let Some(file) = server.get_path(id).filter(|file| server.get_handle::<Gltf>(file).is_none()) else { continue };
        if let Some(scene) = scenes.ids().filter_map(|id| server.get_path(id)).find(|own| own.without_label() == file) {
            server.reload(scene);
        }
    }
}

/// Without the backtrace that Bevy's own error would print after it.
fn refusal(error: impl Display) -> std::io::Error {
    std::io::Error::new(std::io::ErrorKind::InvalidData, printable(error))
}

async fn read_bytes(reader: &mut dyn Reader) -> std::io::Result<Vec<u8>> {
    let mut bytes: Vec<u8> = Vec::new();
    reader.read_to_end(&mut bytes).await?;
    Ok(bytes)
}

/// The path of a file that the one being loaded names.
fn beside(context: &LoadContext, name: &str) -> AssetPath<'static> {
    let path: AssetPath = AssetPath::from_path_buf(name.replace('\\', "/").into());
    context.path().resolve_embed(&path)
}

macro_rules! text_loader {
    ($loader:ident, $asset:ty, $extension:literal, $parse:expr) => {
        #[derive(TypePath)]
        struct $loader;

        impl AssetLoader for $loader {
            type Asset = $asset;
            type Settings = ();
            type Error = std::io::Error;

            async fn load(
                &self,
                reader: &mut dyn Reader,
                _: &(),
                context: &mut LoadContext<'_>,
            ) -> std::io::Result<$asset> {
                let bytes: Vec<u8> = read_bytes(reader).await?;
                let text = decode_text(&bytes)?;
                text.warning.inspect(|warning| warn!("{}: {warning}", context.path()));
                let parse: fn(&str, &mut LoadContext) -> Result<$asset, _> = $parse;
                parse(&text.content, context).map_err(refusal)
            }

            fn extensions(&self) -> &[&str] {
                &[$extension]
            }
        }
    };
}

text_loader!(GraphLoader, Graph, "graph.ron", |text, _| sinew_anim_graph::GraphDef::from_ron(text).map(Graph));
text_loader!(MoveSetLoader, MoveSet, "moves.ron", |text, _| sinew_combat::MoveSet::from_ron(text).map(MoveSet));
text_loader!(BoneMapLoader, BoneMap, "map.ron", |text, _| sinew_retarget::Map::from_ron(text).map(BoneMap));
text_loader!(FighterFileLoader, FighterFile, "fighter.ron", |text, context| {
    sinew_fighter::FighterFile::from_ron(text).map(|settings| FighterFile {
        character: settings.character().map(|name| beside(context, name)),
        packs: settings.packs().map(|name| context.load(beside(context, name))).collect(),
        map: settings.map().map(|name| context.load(beside(context, name))),
        graph: settings.graph().map(|name| context.load(beside(context, name))),
        move_sets: settings.move_sets().map(|(_, name)| context.load(beside(context, name))).collect(),
        settings,
    })
});

#[derive(TypePath)]
struct ClipPackLoader;

/// It claims no extension, so `.glb` stays with Bevy's loader, and is chosen by the type of the handle.
impl AssetLoader for ClipPackLoader {
    type Asset = ClipPack;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(&self, reader: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> std::io::Result<ClipPack> {
        let bytes: Vec<u8> = with_buffers(read_bytes(reader).await?, context).await?;
        let mut model: Model = Import::new().read(&bytes).map_err(refusal)?;
        // A pack is not drawn, so it does not matter that its textures' files were out of reach.
        model.warnings.retain(|warning| !warning.contains("in memory"));
        Ok(ClipPack { model, file: Some(context.path().path().to_owned()) })
    }
}

/// A `.gltf` file with its buffers inside it, since only Bevy can reach the files beside it. Anything else is unchanged.
async fn with_buffers(bytes: Vec<u8>, context: &mut LoadContext<'_>) -> std::io::Result<Vec<u8>> {
    let json: &[u8] = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let Ok(mut root) = serde_json::from_slice::<Value>(json) else { return Ok(bytes) };
    let buffers = root.get_mut("buffers").and_then(Value::as_array_mut).into_iter().flatten();
    for uri in buffers.filter_map(|buffer| buffer.get_mut("uri")).collect::<Vec<&mut Value>>() {
        let Some(name) = uri.as_str().filter(|uri| !uri.starts_with("data:")) else { continue };
        let path: AssetPath = beside(context, &percent_decode_str(name).decode_utf8_lossy());
        if path.is_unapproved() {
            return Err(refusal(format!("its buffer `{name}` is outside the assets' folder")));
        }
        let buffer: Vec<u8> = context.read_asset_bytes(path).await.map_err(refusal)?;
        *uri =
            format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(buffer)).into();
    }
    Ok(serde_json::to_vec(&root)?)
}
