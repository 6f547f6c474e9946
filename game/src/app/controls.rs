//! The keyboard and mouse over one frame.

use sinew_rig::glam::Vec2;
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

/// A key, by its place on the keyboard, or a mouse button.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Button {
    Key(KeyCode),
    Mouse(MouseButton),
}

impl From<KeyCode> for Button {
    fn from(key: KeyCode) -> Self {
        Self::Key(key)
    }
}

impl From<MouseButton> for Button {
    fn from(button: MouseButton) -> Self {
        Self::Mouse(button)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Controls {
    held: Vec<Button>,
    pressed: Vec<Button>,
    /// How far the mouse moved while it was captured or dragged, in pixels to the right and down.
    pub mouse: Vec2,
    /// Notches of the wheel, away from the user.
    pub zoom: f32,
}

impl Controls {
    /// Whether it is down, or was at any time in this frame.
    pub fn held(&self, button: impl Into<Button>) -> bool {
        let button = button.into();
        self.held.contains(&button) || self.pressed(button)
    }

    /// Whether it went down in this frame.
    pub fn pressed(&self, button: impl Into<Button>) -> bool {
        self.pressed.contains(&button.into())
    }

    /// 1, -1 or 0, from a pair of keys.
    pub fn axis(&self, plus: KeyCode, minus: KeyCode) -> f32 {
        f32::from(self.held(plus)) - f32::from(self.held(minus))
    }

    /// The mouse's travel with that of the arrow keys over `seconds`, in pixels to the right and down.
    pub fn look(&self, seconds: f32) -> Vec2 {
        let arrows = Vec2::new(
            self.axis(KeyCode::ArrowRight, KeyCode::ArrowLeft),
            self.axis(KeyCode::ArrowDown, KeyCode::ArrowUp),
        );
        self.mouse + arrows * 600.0 * seconds
    }

    pub fn set(&mut self, button: impl Into<Button>, down: bool) {
        let button = button.into();
        if !down {
            self.held.retain(|&held| held != button);
        } else if !self.held.contains(&button) {
            self.held.push(button);
            self.pressed.push(button);
        }
    }

    pub fn end_frame(&mut self) {
        *self = Self { held: std::mem::take(&mut self.held), ..Self::default() };
    }
}
