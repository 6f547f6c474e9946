//! Runs a [`Screen`] in a window, or without one to take pictures.

pub mod capture;
mod controls;
mod layout;
pub mod window;

pub use controls::Controls;

use crate::view::Scene;

/// Something to play or watch: a fixed-step simulation with its camera and HUD.
pub trait Screen {
    /// Takes the controls and moves the camera, once a frame of `seconds` of real time.
    /// Returns the game time that passes, which is less in slow motion.
    fn frame(&mut self, seconds: f32, controls: &Controls) -> f32;

    /// The length of a tick, in seconds.
    fn time_step(&self) -> f32 {
        crate::TICK
    }

    /// Steps the simulation by one tick.
    fn tick(&mut self);

    /// Draws the moment that is `between` of the way from the tick before last to the last.
    fn draw(&mut self, scene: &mut Scene, between: f32);

    fn hud(&mut self, ui: &mut egui::Ui, scene: &Scene);

    /// Whether a click should capture the mouse for looking around.
    fn wants_mouse(&self) -> bool {
        false
    }

    /// Why the last tick failed, if it did.
    fn error(&self) -> Option<&str> {
        None
    }

    /// All that has happened so far.
    fn summary(&self) -> crate::sim::Summary;
}

/// One tick and its frame, with nobody at the controls and so nobody to read an error on the screen.
pub fn step(screen: &mut dyn Screen) -> Result<(), String> {
    screen.tick();
    screen.frame(screen.time_step(), &Controls::default());
    screen.error().map_or(Ok(()), |error| Err(error.into()))
}
