//! Who holds what: two people can share the keyboard, and with the `gamepad` feature the last places go to gamepads.

use crate::Error;
use crate::app::Controls;
use sinew_rig::glam::{Vec2, vec2};
use winit::event::MouseButton;
use winit::keyboard::KeyCode::*;

pub(super) const FIRST_KEYS: &[(&str, &str)] = &[
    ("W A S D, mouse", "move and aim"),
    ("Left click, F", "lift a prop; throw it"),
    ("Right click, Q", "hold to grab and drag"),
    ("E, Space", "shove, dodge"),
];
pub(super) const SECOND_KEYS: &[(&str, &str)] = &[
    ("I J K L, arrows", "second player: move and aim"),
    ("Enter, right Shift", "gun, grab"),
    ("O, U", "shove, dodge"),
];

/// One person's controls over one frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Hold {
    /// To the left and forward, of length up to 1.
    pub stick: Vec2,
    /// In pixels of mouse travel, to the right and down.
    pub look: Vec2,
    /// Fire, grab, shove and dodge.
    pub buttons: [bool; 4],
}

pub(super) struct Players {
    pub count: usize,
    #[cfg(feature = "gamepad")]
    pads: Option<gilrs::Gilrs>,
}

impl Players {
    pub fn new(count: usize) -> Result<Self, Error> {
        if count > 2 && !cfg!(feature = "gamepad") {
            return Err("only two players can share the keyboard; for more, build with `--features gamepad`".into());
        }
        Ok(Self {
            count,
            #[cfg(feature = "gamepad")]
            pads: gilrs::Gilrs::new().inspect_err(|error| eprintln!("warning: gamepads cannot be read: {error}")).ok(),
        })
    }

    /// Every player's controls, over a frame of `seconds`.
    pub fn read(&mut self, controls: &Controls, seconds: f32) -> [Hold; 4] {
        let first = Hold {
            stick: vec2(controls.axis(KeyA, KeyD), controls.axis(KeyW, KeyS)),
            look: if self.count > 1 { controls.mouse } else { controls.look(seconds) },
            buttons: [
                controls.pressed(MouseButton::Left) || controls.pressed(KeyF),
                controls.held(MouseButton::Right) || controls.held(KeyQ),
                controls.pressed(KeyE),
                controls.pressed(Space),
            ],
        };
        let second = Hold {
            stick: vec2(controls.axis(KeyJ, KeyL), controls.axis(KeyI, KeyK)),
            look: controls.look(seconds) - controls.mouse,
            buttons: [
                controls.pressed(Enter),
                controls.held(ShiftRight),
                controls.pressed(KeyO),
                controls.pressed(KeyU),
            ],
        };
        let holds = [first, second, Hold::default(), Hold::default()];
        #[cfg(feature = "gamepad")]
        let holds = self.with_pads(holds, seconds);
        holds
    }

    /// Sticks move and aim; the right trigger fires, the left grabs, West shoves and South dodges.
    #[cfg(feature = "gamepad")]
    fn with_pads(&mut self, mut holds: [Hold; 4], seconds: f32) -> [Hold; 4] {
        use gilrs::{Axis, Button, EventType};
        let Some(pads) = &mut self.pads else { return holds };
        let events: Vec<gilrs::Event> = std::iter::from_fn(|| pads.next_event()).collect();
        for (hold, (id, pad)) in holds[..self.count].iter_mut().rev().zip(pads.gamepads()) {
            let pressed = |button| {
                events.iter().any(|e| e.id == id && matches!(e.event, EventType::ButtonPressed(b, _) if b == button))
            };
            hold.stick += vec2(-pad.value(Axis::LeftStickX), pad.value(Axis::LeftStickY));
            hold.look += vec2(pad.value(Axis::RightStickX), -pad.value(Axis::RightStickY)) * 800.0 * seconds;
            let buttons = [
                pressed(Button::RightTrigger2),
                pad.is_pressed(Button::LeftTrigger2),
                pressed(Button::West),
                pressed(Button::South),
            ];
            hold.buttons = std::array::from_fn(|i| hold.buttons[i] || buttons[i]);
        }
        holds
    }
}
