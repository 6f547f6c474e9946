//! From keys and mouse to the player's intent.

use crate::app::Controls;
use crate::sim::Game;
use crate::view::Orbit;
use sinew_fighter::{Action, Fighter, Intent, Pace, Style, Target};
use sinew_rig::glam::{Quat, Vec3, vec3};
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

/// The keys that take up each loadout in turn. X takes up the one with empty hands.
const LOADOUT_KEYS: [KeyCode; 4] = [KeyCode::Digit1, KeyCode::Digit2, KeyCode::Digit3, KeyCode::Digit4];
/// A shot that is aimed at nothing goes toward a point this many metres off, in a level of scale 1.
const SIGHT: f32 = 30.0;

/// Whether it faces the opponent and aims at them.
pub fn is_locked_on(intent: &Intent) -> bool {
    intent.target == Target::Nearest
}

/// Whether it aims a bow or a grenade with the camera.
pub fn is_aiming(intent: &Intent) -> bool {
    matches!(intent.target, Target::Point(_))
}

/// Adds a frame's controls to the intent for the next tick, which in slow motion may be many frames away.
pub fn read(controls: &Controls, game: &Game, camera: &Orbit, intent: &mut Intent) {
    let own: &Fighter = game.fighter(0);
    let locked_on: bool = is_locked_on(intent) != controls.pressed(KeyCode::KeyQ);
    let aiming: bool = !locked_on && matches!(own.loadout().style(), Style::Bow | Style::Thrown);
    intent.target = match (locked_on, aiming) {
        (true, _) => Target::Nearest,
        (_, true) => Target::Point(under_crosshair(game, camera)),
        _ => Target::None,
    };

    // Locked on, forward is toward the opponent and sideways circles them, wherever the camera is.
    let to_foe: Vec3 = game.fighter(1).position() - own.position();
    let heading: f32 = if locked_on { to_foe.x.atan2(to_foe.z) } else { camera.yaw };
    let keys = vec3(controls.axis(KeyCode::KeyA, KeyCode::KeyD), 0.0, controls.axis(KeyCode::KeyW, KeyCode::KeyS));
    intent.travel = Quat::from_rotation_y(heading) * keys.normalize_or_zero();
    intent.pace = match (controls.held(KeyCode::ShiftLeft) || controls.held(KeyCode::ShiftRight), locked_on) {
        (true, false) => Pace::Sprint,
        (true, true) => Pace::Run,
        (false, false) if !aiming => Pace::Run,
        (false, _) => Pace::Walk,
    };

    intent.guard = controls.held(MouseButton::Right) || controls.held(KeyCode::KeyL);
    let presses = [
        (controls.pressed(KeyCode::Space), Action::Dodge),
        (controls.pressed(KeyCode::KeyF), Action::Feint),
        (controls.pressed(KeyCode::KeyE) || controls.pressed(KeyCode::KeyK), Action::Heavy),
        (controls.pressed(MouseButton::Left) || controls.pressed(KeyCode::KeyJ), Action::Light),
    ];
    intent.press = presses.into_iter().find(|(pressed, _)| *pressed).map(|(_, action)| action).or(intent.press);

    let mut loadouts = own.kind().loadouts();
    let numbered: Option<usize> = LOADOUT_KEYS.into_iter().take(loadouts.len()).position(|key| controls.pressed(key));
    let empty =
        loadouts.position(|loadout| loadout.style() == Style::Unarmed).filter(|_| controls.pressed(KeyCode::KeyX));
    intent.loadout = numbered.or(empty).or(intent.loadout);
}

fn under_crosshair(game: &Game, camera: &Orbit) -> Vec3 {
    let view = camera.viewpoint();
    let sight: Vec3 = (view.target - view.eye).normalize() * SIGHT * game.level.scale;
    game.ray(view.target, sight).unwrap_or(view.target + sight)
}
