//! An app with Bevy's own loaders and animation, a clock that the test winds, and a log that it can read.

use bevy::animation::AnimationPlugin;
use bevy::gltf::GltfPlugin;
use bevy::log::tracing_subscriber::fmt;
use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy::world_serialization::WorldSerializationPlugin;
use sinew_bevy::physics::NoEngine;
use sinew_bevy::prelude::*;
use sinew_bevy::{Problems, sinew};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(300);

static LOG: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct LogWriter;

impl std::io::Write for LogWriter {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        eprint!("{}", String::from_utf8_lossy(line));
        LOG.lock().unwrap().push(String::from_utf8_lossy(line).into());
        Ok(line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// The lines that any test has logged with all of these words.
pub fn logged(words: &[&str]) -> Vec<String> {
    LOG.lock().unwrap().iter().filter(|line| words.iter().all(|word| line.contains(word))).cloned().collect()
}

/// The repository.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

/// The folder that `SINEW_SHARED` names.
pub fn shared() -> PathBuf {
    std::env::var_os("SINEW_SHARED").map_or_else(|| repository().join("../shared"), PathBuf::from)
}

#[derive(Resource)]
struct Seen<E>(Vec<E>);

#[derive(Deref, DerefMut)]
pub struct Stage {
    #[deref]
    pub app: App,
    /// The length of a frame, in seconds.
    pub frame: f32,
}

impl Stage {
    /// On level ground, with no physics engine.
    pub fn new() -> Self {
        Self::in_folder(&repository(), false)
    }

    pub fn in_folder(assets: &Path, watch: bool) -> Self {
        Self::with(assets, watch, |app| _ = app.add_plugins(SinewPlugin::<NoEngine>::default()))
    }

    pub fn with(assets: &Path, watch: bool, plugins: impl FnOnce(&mut App)) -> Self {
        let _ = fmt().with_max_level(bevy::log::Level::WARN).with_ansi(false).with_writer(|| LogWriter).try_init();
        let (mut app, file_path) = (App::new(), assets.to_str().unwrap().to_owned());
        app.add_plugins((MinimalPlugins, TransformPlugin));
        app.add_plugins(AssetPlugin { file_path, watch_for_changes_override: Some(watch), ..default() });
        app.add_plugins((WorldSerializationPlugin, ImagePlugin::default(), MeshPlugin, GltfPlugin::default()));
        app.add_plugins((AnimationPlugin, bevy::gizmos::GizmoPlugin, MannequinPlugin));
        app.insert_resource(bevy::image::CompressedImageFormatSupport(bevy::image::CompressedImageFormats::NONE));
        plugins(&mut app);
        app.finish();
        app.cleanup();
        let mut stage: Self = Self { app, frame: 1.0 / 60.0 };
        stage.step(0.0);
        stage
    }

    pub fn load<A: Asset>(&self, path: &str) -> Handle<A> {
        self.world().resource::<AssetServer>().load(path.to_owned())
    }

    pub fn scene(&self, path: &str) -> WorldAssetRoot {
        WorldAssetRoot(self.load(&format!("{path}#Scene0")))
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    /// The mannequin with these components, once it has its rig and, if it is a fighter, has entered the fight.
    pub fn mannequin(&mut self, bundle: impl Bundle) -> Entity {
        self.character(MANNEQUIN, bundle)
    }

    pub fn character(&mut self, path: &str, bundle: impl Bundle) -> Entity {
        let entity: Entity = self.spawn((self.scene(path), bundle));
        self.wait_until_ready(entity);
        entity
    }

    pub fn wait_until_ready(&mut self, entity: Entity) {
        self.wait(|stage| {
            assert_eq!(stage.problems(entity), "");
            if stage.has::<Fighter>(entity) { stage.has::<Vitals>(entity) } else { stage.has::<Rig>(entity) }
        });
        self.step(0.0);
    }

    /// Runs frames in which no game time passes, while other threads load and build.
    pub fn wait(&mut self, is_done: impl Fn(&Self) -> bool) {
        let start: Instant = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < PATIENCE, "it never came about");
            self.step(0.0);
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    pub fn step(&mut self, seconds: f32) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(seconds))).update();
    }

    pub fn run(&mut self, seconds: f32) {
        self.run_until(seconds, |_| false);
    }

    /// Calls `is_done` after each frame. False if `seconds` pass first.
    pub fn run_until(&mut self, seconds: f32, mut is_done: impl FnMut(&mut Self) -> bool) -> bool {
        (0..(seconds / self.frame).round() as usize).any(|_| {
            self.step(self.frame);
            is_done(self)
        })
    }

    /// Has a reader keep every message of a type from now on.
    pub fn record<E: Message + Clone>(&mut self) {
        let keep = |mut reader: MessageReader<E>, mut seen: ResMut<Seen<E>>| seen.0.extend(reader.read().cloned());
        self.insert_resource(Seen::<E>(Vec::new())).add_systems(Last, keep);
    }

    pub fn seen<E: Message>(&self) -> &[E] {
        &self.world().resource::<Seen<E>>().0
    }

    pub fn has<C: Component>(&self, entity: Entity) -> bool {
        self.world().get::<C>(entity).is_some()
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get::<C>(entity).unwrap()
    }

    pub fn get_mut<C: Component<Mutability = bevy::ecs::component::Mutable>>(&mut self, entity: Entity) -> Mut<'_, C> {
        self.world_mut().get_mut::<C>(entity).unwrap()
    }

    pub fn all<C: Component>(&mut self) -> Vec<Entity> {
        self.world_mut().query_filtered::<Entity, With<C>>().iter(self.world()).collect()
    }

    pub fn problems(&self, entity: Entity) -> String {
        self.world().get::<Problems>(entity).map(|problems| problems.join("\n")).unwrap_or_default()
    }

    pub fn characters(&self) -> &Characters {
        self.world().resource()
    }

    pub fn characters_mut(&mut self) -> Mut<'_, Characters> {
        self.world_mut().resource_mut()
    }

    /// Where Bevy draws an entity.
    pub fn position(&self, entity: Entity) -> Vec3 {
        self.get::<GlobalTransform>(entity).translation()
    }

    /// Where Bevy draws a character's joint.
    pub fn joint(&self, entity: Entity, role: Role) -> Vec3 {
        self.position(self.get::<Rig>(entity).role(role).unwrap())
    }

    /// Strikes a character's chest, in N·s.
    pub fn shove(&mut self, entity: Entity, impulse: Vec3) {
        let chest = self.characters().part(entity, BodyPart::Chest).unwrap();
        assert!(self.characters_mut().push(chest, impulse));
    }

    /// Has Bevy's own player loop a clip.
    pub fn play(&mut self, entity: Entity, clip: Handle<AnimationClip>) {
        let ((graph, node), mut player) = (AnimationGraph::from_clip(clip), AnimationPlayer::default());
        player.play(node).repeat();
        let graph = AnimationGraphHandle(self.world_mut().add_asset(graph));
        let target: Entity = self.get::<Rig>(entity).player();
        self.world_mut().entity_mut(target).insert((player, graph));
        (0..3).for_each(|_| self.step(0.0));
    }

    /// The same with one of the mannequin's own, as Bevy's loader reads it.
    pub fn play_starter(&mut self, entity: Entity, name: &str) {
        let index: usize = sinew::starter::model().clips.iter().position(|clip| clip.name() == name).unwrap();
        let clip: Handle<AnimationClip> = self.load(&format!("{MANNEQUIN}#Animation{index}"));
        self.wait(|stage| stage.world().resource::<Assets<AnimationClip>>().contains(&clip));
        self.play(entity, clip);
    }
}

/// At `position`, with its +Z toward `way`.
pub fn facing(position: Vec3, way: Vec3) -> Transform {
    Transform::from_translation(position).looking_to(-way, Vec3::Y)
}
