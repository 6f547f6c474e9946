//! The mode on screen, which F1, F2 and F3 replace with another.

use super::args::{Args, Mode};
use crate::app::{Controls, Screen};
use crate::arena::ArenaScreen;
use crate::duel::DuelScreen;
use crate::sim::Summary;
use crate::view::{Scene, hud};
use crate::{Error, lab};
use winit::keyboard::KeyCode;

pub struct Modes<'a> {
    args: &'a Args,
    screen: Box<dyn Screen>,
}

impl<'a> Modes<'a> {
    pub fn open(mode: Mode, args: &'a Args) -> Result<Self, Error> {
        let players: usize = args.humans(mode);
        let screen: Box<dyn Screen> = match mode {
            Mode::Arena => {
                let views: usize = args.players.map_or(players, usize::from);
                Box::new(ArenaScreen::new(super::arena(args, players)?, views, args.check_rollback))
            }
            Mode::Lab => lab::open(lab::Flags {
                sources: args.player(),
                station: args.station.clone(),
                clip: args.clip.clone(),
                fighters: args.fighters,
                check_rollback: args.check_rollback && args.mode == Mode::Lab,
                seed: args.seed,
                balance: args.balance(),
            })?,
            Mode::Duel | Mode::Inspect => Box::new(DuelScreen::new(super::duel(args, players)?, args.check_rollback)),
        };
        Ok(Self { args, screen })
    }
}

impl Screen for Modes<'_> {
    fn frame(&mut self, seconds: f32, controls: &Controls) -> f32 {
        let keys = [(KeyCode::F1, Mode::Duel), (KeyCode::F2, Mode::Arena), (KeyCode::F3, Mode::Lab)];
        if let Some((_, mode)) = keys.into_iter().find(|(key, _)| controls.pressed(*key)) {
            match Self::open(mode, self.args) {
                Ok(opened) => *self = opened,
                Err(error) => crate::terminal::warn(error),
            }
        }
        self.screen.frame(seconds, controls)
    }

    fn time_step(&self) -> f32 {
        self.screen.time_step()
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
