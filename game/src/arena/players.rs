//! Who holds what: two people can share the keyboard, and with the `gamepad` feature the last places go to gamepads.

use super::pads::Pads;
use crate::app::Controls;
use sinew_rig::glam::{Vec2, vec2};
use winit::event::MouseButton;
use winit::keyboard::KeyCode::*;

type Keys = &'static [(&'static str, &'static str)];

/// For the first player, for the second, and for a gamepad.
pub(super) const KEYS: [Keys; 3] = [
    &[
        ("W A S D, mouse", "move, aim"),
        ("Left click, F", "lift a prop; throw it"),
        ("Right click, Q", "hold to grab and drag"),
        ("E, Space", "shove, dodge"),
        ("R, Esc", "restart, quit"),
    ],
    &[("I J K L, arrows", "move, aim"), ("Enter", "lift; throw"), ("Right Shift", "grab"), ("O, U", "shove, dodge")],
    &[
        ("Sticks", "move, aim"),
        ("Right trigger", "lift; throw"),
        ("Left trigger", "grab"),
        ("West, South", "shove, dodge"),
    ],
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
    pub has_pad: bool,
}

pub(super) struct Players {
    count: usize,
    pub pads: Pads,
    #[cfg(feature = "gamepad")]
    driver: Option<super::pads::Driver>,
}

impl Players {
    pub fn new(count: usize) -> Self {
        if count > 2 && !cfg!(feature = "gamepad") {
            crate::terminal::warn(
                "two can share the keyboard, so bots play the others; build with `--features gamepad` for more",
            );
        }
        #[cfg_attr(not(feature = "gamepad"), expect(unused_mut, reason = "there is no driver to add any"))]
        let mut pads = Pads::default();
        Self {
            count,
            #[cfg(feature = "gamepad")]
            driver: (count > 0).then(|| super::pads::Driver::open(&mut pads)).flatten(),
            pads,
        }
    }

    /// The controls of each place over a frame of `seconds`, if it has any. A spectator has the first's.
    pub fn read(&mut self, controls: &Controls, seconds: f32) -> [Option<Hold>; 4] {
        let first = Hold {
            stick: vec2(controls.axis(KeyA, KeyD), controls.axis(KeyW, KeyS)),
            look: if self.count > 1 { controls.mouse } else { controls.look(seconds) },
            buttons: [
                controls.pressed(MouseButton::Left) || controls.pressed(KeyF),
                controls.held(MouseButton::Right) || controls.held(KeyQ),
                controls.pressed(KeyE),
                controls.pressed(Space),
            ],
            has_pad: false,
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
            has_pad: false,
        };
        let mut holds = [Some(first), (self.count > 1).then_some(second), None, None];
        #[cfg(feature = "gamepad")]
        self.driver.iter_mut().for_each(|driver| driver.poll(&mut self.pads));
        self.pads.read(&mut holds[..self.count], seconds);
        holds
    }
}
