//! Sinew's own character, for trying things out before you have one.

use bevy::asset::io::embedded::EmbeddedAssetRegistry;
use bevy::prelude::*;
use std::path::{Path, PathBuf};

/// The asset path of Sinew's mannequin with the starter clips, as a GLB file. It needs the [`MannequinPlugin`].
pub const MANNEQUIN: &str = "embedded://sinew/mannequin.glb";

/// Makes [`MANNEQUIN`] loadable. Add it after Bevy's `AssetPlugin`.
#[derive(Clone, Copy, Debug, Default)]
pub struct MannequinPlugin;

impl Plugin for MannequinPlugin {
    fn build(&self, app: &mut App) {
        let glb = sinew_fighter::starter::model().to_glb().expect("the mannequin is compiled in, and a test loads it");
        let registry: &EmbeddedAssetRegistry = app.world().resource();
        registry.insert_asset(PathBuf::new(), Path::new("sinew/mannequin.glb"), glb.bytes);
    }
}
