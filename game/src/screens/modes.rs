//! The mode on screen, which F1, F2 and F3 replace with another.

use super::Duel;
use crate::app::{Controls, Screen};
use crate::arena::ArenaScreen;
use crate::cli::{Args, Mode};
use crate::view::{Scene, hud};
use crate::{Arena, Character, Error, Game, Summary, lab};
use std::sync::Arc;
use winit::keyboard::KeyCode;

pub struct Modes<'a> {
    args: &'a Args,
    character: &'a Arc<Character>,
    screen: Box<dyn Screen>,
}

impl<'a> Modes<'a> {
    pub fn open(mode: Mode, args: &'a Args, character: &'a Arc<Character>) -> Result<Self, Error> {
        let players = args.humans(mode);
        let screen: Box<dyn Screen> = match mode {
            Mode::Duel => {
                let game = Game::duel(character, args.opponent.unwrap_or_default(), players, args.seed)?;
                Box::new(Duel::new(game, players > 0, args.check_rollback))
            }
            Mode::Arena => {
                let views = args.players.map_or(players, usize::from);
                Box::new(ArenaScreen::new(Arena::new(character, players, args.seed)?, views, args.check_rollback))
            }
            Mode::Lab => lab::open(args, character)?,
        };
        Ok(Self { args, character, screen })
    }
}

impl Screen for Modes<'_> {
    fn frame(&mut self, seconds: f32, controls: &Controls) -> f32 {
        let keys = [(KeyCode::F1, Mode::Duel), (KeyCode::F2, Mode::Arena), (KeyCode::F3, Mode::Lab)];
        if let Some((_, mode)) = keys.into_iter().find(|(key, _)| controls.pressed(*key)) {
            match Self::open(mode, self.args, self.character) {
                Ok(opened) => *self = opened,
                Err(error) => crate::cli::warn(error),
            }
        }
        self.screen.frame(seconds, controls)
    }

    fn tick(&mut self) {
        self.screen.tick();
    }

    fn draw(&mut self, scene: &mut Scene, between: f32) {
        self.screen.draw(scene, between);
    }

    fn hud(&mut self, ui: &mut egui::Ui, scene: &Scene) {
        let corner = ui.max_rect().right_bottom() - egui::vec2(12.0, 10.0);
        self.screen.hud(ui, scene);
        hud::text(ui, corner, egui::Align2::RIGHT_BOTTOM, 14.0, "F1 duel   F2 arena   F3 lab");
    }

    fn wants_mouse(&self) -> bool {
        self.screen.wants_mouse()
    }

    fn error(&self) -> Option<&str> {
        self.screen.error()
    }

    fn summary(&self) -> Summary {
        self.screen.summary()
    }
}
