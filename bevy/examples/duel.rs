//! A sword duel against a bot, among crates that Avian simulates.
//!
//! WASD walks and Shift runs. The left mouse button or J attacks, K attacks hard, the right button or L guards, and Space
//! dodges. R starts again.

use avian3d::prelude::*;
use bevy::prelude::*;
use sinew_bevy::physics::Avian;
use sinew_bevy::prelude::*;

#[derive(Component)]
struct Player;

/// Where a fighter starts.
#[derive(Component)]
struct Corner(Transform);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), SinewPlugin::<Avian>::default(), MannequinPlugin))
        .insert_resource(ClearColor(Color::srgb(0.55, 0.68, 0.82)))
        .insert_resource(GlobalAmbientLight { brightness: 500.0, ..default() })
        .add_systems(Startup, (build_level, spawn_fighters))
        .add_systems(Update, (play, restart, follow, draw_health))
        .add_observer(|hit: On<Hit>| info!("{} takes {:.0} damage on its {:?}", hit.entity, hit.blow.damage, hit.part))
        .add_observer(|died: On<Died>| info!("{} is beaten; press R", died.entity))
        .run();
}

fn build_level(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut paints: ResMut<Assets<StandardMaterial>>) {
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 2.5, 6.0).looking_at(Vec3::Y, Vec3::Y)));
    let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 6000.0, ..default() };
    commands.spawn((sun, Transform::from_xyz(2.0, 5.0, 4.0).looking_at(Vec3::ZERO, Vec3::Y)));

    let mut block = |size: Vec3, color: Color| {
        let shape: Cuboid = Cuboid::from_size(size);
        (Mesh3d(meshes.add(shape)), MeshMaterial3d(paints.add(color)), Collider::from(shape))
    };
    let floor = block(Vec3::new(40.0, 1.0, 40.0), Color::srgb(0.3, 0.36, 0.3));
    commands.spawn((floor, RigidBody::Static, Transform::from_xyz(0.0, -0.5, 0.0)));
    let step = block(Vec3::new(4.0, 0.2, 2.0), Color::srgb(0.45, 0.45, 0.48));
    commands.spawn((step, RigidBody::Static, Transform::from_xyz(0.0, 0.1, -2.5)));
    for (x, y) in [(-3.0, 0.25), (-3.0, 0.75), (3.0, 0.25), (3.0, 0.75), (3.0, 1.25)] {
        let wood = block(Vec3::splat(0.5), Color::srgb(0.65, 0.45, 0.22));
        let place: Transform = Transform::from_xyz(x, y, -0.3).with_rotation(Quat::from_rotation_y(y));
        commands.spawn((wood, RigidBody::Dynamic, Mass(8.0), TransformInterpolation, place));
    }
}

fn spawn_fighters(mut commands: Commands, assets: Res<AssetServer>) {
    // Put your own humanoid's file here, and add `.with_clips(assets.load("pack.glb"))` to the fighter.
    let scene = WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset(MANNEQUIN)));
    // A glTF model faces +Z, which is the back of a Bevy transform.
    let corner = |x: f32| Transform::from_xyz(x, 0.0, 0.0).looking_to(Vec3::X * x, Vec3::Y);
    commands.spawn((scene.clone(), Fighter::new(0), Player, corner(-2.0), Corner(corner(-2.0))));
    let foe: Fighter = Fighter::new(1).with_loadout(Loadout::TwoHanded).with_height(2.0);
    commands.spawn((scene, foe, Bot::new(1), corner(2.0), Corner(corner(2.0))));
}

fn play(
    mut intent: Single<&mut Intent, With<Player>>,
    keys: Res<ButtonInput<KeyCode>>,
    mouse: Res<ButtonInput<MouseButton>>,
) {
    let axis = |more: KeyCode, less: KeyCode| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    intent.travel = Vec3::new(axis(KeyCode::KeyD, KeyCode::KeyA), 0.0, axis(KeyCode::KeyS, KeyCode::KeyW));
    intent.pace = if keys.pressed(KeyCode::ShiftLeft) { Pace::Run } else { Pace::Walk };
    intent.guard = keys.pressed(KeyCode::KeyL) || mouse.pressed(MouseButton::Right);
    let buttons = [(KeyCode::KeyJ, Action::Light), (KeyCode::KeyK, Action::Heavy), (KeyCode::Space, Action::Dodge)];
    let pressed: Option<Action> =
        buttons.into_iter().find(|(key, _)| keys.just_pressed(*key)).map(|(_, action)| action);
    intent.press = pressed.or(mouse.just_pressed(MouseButton::Left).then_some(Action::Light));
}

fn restart(fighters: Query<(Entity, &Corner)>, mut characters: ResMut<Characters>, keys: Res<ButtonInput<KeyCode>>) {
    for (entity, corner) in fighters.iter().filter(|_| keys.just_pressed(KeyCode::KeyR)) {
        characters.respawn(entity, corner.0);
    }
}

/// Keeps both fighters in view.
fn follow(
    mut camera: Single<&mut Transform, With<Camera>>,
    fighters: Query<&Transform, (With<Fighter>, Without<Camera>)>,
    time: Res<Time>,
) {
    let middle: Vec3 = fighters.iter().map(|own| own.translation).sum::<Vec3>() / 2.0;
    let spread: f32 = fighters.iter().map(|own| own.translation.distance(middle)).sum();
    let wanted: Vec3 = middle + Vec3::Y + camera.back() * (4.0 + 0.6 * spread);
    camera.translation.smooth_nudge(&wanted, 3.0, time.delta_secs());
}

fn draw_health(fighters: Query<(&Transform, &Vitals, Has<Player>)>, mut gizmos: Gizmos) {
    for (place, vitals, is_player) in &fighters {
        let start: Vec3 = place.translation + Vec3::new(-0.4, 2.3, 0.0);
        let end: Vec3 = start + Vec3::X * 0.8 * vitals.health / vitals.max_health;
        gizmos.line(start, end, if is_player { Color::srgb(0.2, 1.0, 0.3) } else { Color::srgb(1.0, 0.2, 0.2) });
        gizmos.line(end, start + Vec3::X * 0.8, Color::BLACK);
    }
}
