//! A ragdoll to poke, on a character that Bevy's own `AnimationPlayer` drives.
//!
//! Click it with the left mouse button for a poke, and with the right one for a knock-down. Space throws a ball at it, and
//! G shows the debug lines. It stands with one foot on a step, and watches the last ball.

use avian3d::prelude::*;
use bevy::prelude::*;
use sinew_bevy::physics::Avian;
use sinew_bevy::prelude::*;

/// In N·s.
const POKE: f32 = 45.0;
const KNOCK_DOWN: f32 = 260.0;

#[derive(Resource)]
struct Idle(Handle<AnimationGraph>, AnimationNodeIndex);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default()))
        .add_plugins((SinewPlugin::<Avian>::default(), SinewDebugPlugin, MannequinPlugin))
        .insert_resource(ClearColor(Color::srgb(0.55, 0.68, 0.82)))
        .insert_resource(GlobalAmbientLight { brightness: 500.0, ..default() })
        .add_systems(Startup, (build_level, spawn_character))
        .add_systems(Update, (poke, throw, show_lines))
        .add_observer(play_idle)
        .add_observer(|_: On<Fell>| info!("it falls"))
        .add_observer(|_: On<GotUp>| info!("it is up again"))
        .run();
}

fn build_level(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut paints: ResMut<Assets<StandardMaterial>>) {
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(-1.2, 1.7, 3.2).looking_at(Vec3::new(0.0, 0.7, -0.6), Vec3::Y),
    ));
    let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 6000.0, ..default() };
    commands.spawn((sun, Transform::from_xyz(-2.0, 5.0, 4.0).looking_at(Vec3::ZERO, Vec3::Y)));

    let mut block = |size: Vec3, color: Color| {
        let shape: Cuboid = Cuboid::from_size(size);
        (Mesh3d(meshes.add(shape)), MeshMaterial3d(paints.add(color)), Collider::from(shape))
    };
    let floor = block(Vec3::new(40.0, 1.0, 40.0), Color::srgb(0.3, 0.36, 0.3));
    commands.spawn((floor, RigidBody::Static, Transform::from_xyz(0.0, -0.5, 0.0)));
    let step = block(Vec3::new(1.0, 0.18, 1.0), Color::srgb(0.45, 0.45, 0.48));
    commands.spawn((step, RigidBody::Static, Transform::from_xyz(0.52, 0.09, 0.0)));
    for y in [0.2, 0.6, 1.0] {
        let wood = block(Vec3::splat(0.4), Color::srgb(0.65, 0.45, 0.22));
        commands.spawn((
            wood,
            RigidBody::Dynamic,
            Mass(4.0),
            TransformInterpolation,
            Transform::from_xyz(0.75, y, -1.3).with_rotation(Quat::from_rotation_y(y)),
        ));
    }
}

fn spawn_character(mut commands: Commands, assets: Res<AssetServer>, mut graphs: ResMut<Assets<AnimationGraph>>) {
    let idle: usize =
        sinew_bevy::sinew::starter::model().clips.iter().position(|clip| clip.name() == "idle_easy").unwrap_or(0);
    let (graph, node) = AnimationGraph::from_clip(assets.load(GltfAssetLabel::Animation(idle).from_asset(MANNEQUIN)));
    commands.insert_resource(Idle(graphs.add(graph), node));
    let scene = WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset(MANNEQUIN)));
    commands.spawn((scene, Ragdoll::default(), FootIk::default(), LookAt::point(Vec3::new(-1.2, 1.7, 3.2))));
}

fn play_idle(ready: On<RigReady>, rigs: Query<&Rig>, idle: Res<Idle>, mut commands: Commands) -> Result {
    let mut player: AnimationPlayer = AnimationPlayer::default();
    player.play(idle.1).repeat();
    commands.entity(rigs.get(ready.entity)?.player()).insert((player, AnimationGraphHandle(idle.0.clone())));
    Ok(())
}

fn poke(
    mut characters: ResMut<Characters>,
    camera: Single<(&Camera, &GlobalTransform)>,
    window: Single<&Window>,
    mouse: Res<ButtonInput<MouseButton>>,
) {
    let Some(ray) = window.cursor_position().and_then(|cursor| camera.0.viewport_to_world(camera.1, cursor).ok())
    else {
        return;
    };
    for (button, impulse) in [(MouseButton::Left, POKE), (MouseButton::Right, KNOCK_DOWN)] {
        if let Some(at) = mouse.just_pressed(button).then(|| characters.cast_ray(ray, 100.0)).flatten() {
            characters.push(at, ray.direction * impulse);
        }
    }
}

fn throw(
    mut character: Single<(Entity, &mut LookAt)>,
    characters: Res<Characters>,
    keys: Res<ButtonInput<KeyCode>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut paints: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let Some(chest) = characters.part(character.0, BodyPart::Chest).filter(|_| keys.just_pressed(KeyCode::Space))
    else {
        return;
    };
    let looks = (Mesh3d(meshes.add(Sphere::new(0.15))), MeshMaterial3d(paints.add(Color::srgb(0.7, 0.15, 0.1))));
    let flight = (
        Transform::from_translation(chest.point + Vec3::new(0.0, 0.0, 3.0)),
        LinearVelocity(Vec3::new(0.0, 1.5, -10.0)),
    );
    let body = (RigidBody::Dynamic, Collider::sphere(0.15), Mass(6.0), TransformInterpolation);
    *character.1 = LookAt::entity(commands.spawn((looks, flight, body)).id());
}

fn show_lines(mut store: ResMut<GizmoConfigStore>, keys: Res<ButtonInput<KeyCode>>, mut is_shown: Local<bool>) {
    *is_shown ^= keys.just_pressed(KeyCode::KeyG);
    store.config_mut::<SinewGizmos>().0.enabled = *is_shown;
}
