//! The duel on screen.

use super::camera::Camera;
use super::{Duel, controls, hud};
use crate::app::{Controls, Screen};
use crate::sim::{RollbackCheck, Summary};
use crate::view::{Scene, Stage};
use sinew_combat::HitStop;
use sinew_fighter::{Event, Intent, Outcome};
use sinew_rig::glam::Vec3;
use winit::keyboard::KeyCode;

/// Shadows are cast within this many metres of the middle of a level of scale 1.
const SHADOWS: f32 = 12.0;
/// The fraction of a health bar that its pale part loses in a second.
const FADING: f32 = 0.25;
/// Sparks fly at this fraction of their speed while the game stands still.
const SLOWEST_BURSTS: f32 = 0.3;

pub struct DuelScreen {
    pub duel: Duel,
    /// The first fighter's input, unless a bot has it.
    player: Option<Intent>,
    check: RollbackCheck<Duel>,
    stage: Stage,
    camera: Camera,
    /// How far the last frame was through its tick.
    between: f32,
    hit_stop: HitStop,
    /// Health as it was a moment ago, for the pale part of each bar.
    fading_health: [f32; 2],
}

impl DuelScreen {
    pub fn new(duel: Duel, check_rollback: bool) -> Self {
        let (mut stage, player) = (Stage::new(&duel.game), (duel.setup.players > 0).then(Intent::default));
        stage.keeps_fighters_in_view = true;
        let mut screen = Self {
            camera: Camera::new(&duel.game, &stage, player.as_ref()),
            check: RollbackCheck::new(check_rollback),
            between: 1.0,
            hit_stop: HitStop::default(),
            fading_health: [1.0; 2],
            player,
            stage,
            duel,
        };
        screen.keep_own_colors();
        screen
    }

    /// Two different characters need no dye to be told apart.
    fn keep_own_colors(&mut self) {
        let [own, other] = [0, 1].map(|index| &self.duel.game.fighter(index).kind().model().meshes);
        if own.first().map(|mesh| (mesh.name(), mesh.triangles()))
            != other.first().map(|mesh| (mesh.name(), mesh.triangles()))
        {
            self.stage.looks.iter_mut().for_each(|(_, look)| look.dye = 0.0);
        }
    }

    /// Builds the kind and the look of every opponent, which are otherwise made when each is first met.
    #[cfg(test)]
    pub fn meet_every_opponent(&mut self) {
        for opponent in (0..super::OPPONENTS.len()).rev() {
            self.duel = Duel::round(opponent, self.duel.random, self.duel.setup.clone()).unwrap();
            self.note();
        }
    }

    fn note(&mut self) {
        let known: usize = self.stage.looks.len();
        self.stage.note(&self.duel.game);
        if self.stage.looks.len() > known {
            self.keep_own_colors();
        }
    }
}

impl Screen for DuelScreen {
    fn frame(&mut self, seconds: f32, controls: &Controls) -> f32 {
        if controls.pressed(KeyCode::KeyR) {
            self.duel.next_round();
            self.check.restart();
            self.note();
        }
        let game = &self.duel.game;
        self.camera.steer(controls, seconds);
        self.player.iter_mut().for_each(|intent| controls::read(controls, game, &self.camera.orbit, intent));
        self.camera.follow(
            game,
            [0, 1].map(|index| self.stage.position(index, self.between)),
            self.player.as_ref(),
            seconds,
        );
        for (fading, fighter) in self.fading_health.iter_mut().zip(game.fight.fighters()) {
            *fading = (*fading - FADING * seconds).max(fighter.rules().health() / fighter.rules().def().health);
        }
        let game_seconds: f32 = self.hit_stop.advance(seconds);
        self.stage.bursts.advance(game_seconds.max(SLOWEST_BURSTS * seconds));
        game_seconds
    }

    fn time_step(&self) -> f32 {
        self.duel.setup.time_step
    }

    fn tick(&mut self) {
        self.check.tick(&mut self.duel, self.player.as_slice());
        self.player.iter_mut().for_each(|intent| (intent.press, intent.loadout) = (None, None));
        self.note();
        for event in self.duel.game.events() {
            if let Event::Blow(blow) = event
                && blow.outcome != Outcome::Dodged
                && blow.severity > 0.0
            {
                let severity: f32 = if blow.lethal || blow.outcome == Outcome::Parry { 1.0 } else { blow.severity };
                self.hit_stop.add(severity);
                self.camera.orbit.jolt(severity);
            }
        }
    }

    fn draw(&mut self, scene: &mut Scene, between: f32) {
        let scale: f32 = self.duel.game.level.scale;
        self.between = between;
        scene.viewpoints.push(self.camera.orbit.viewpoint());
        scene.shadows = (Vec3::Y * scale, SHADOWS * scale);
        self.stage.draw(&self.duel.game, scene, between);
    }

    fn hud(&mut self, ui: &mut egui::Ui, _: &Scene) {
        hud::show(ui, &self.duel, self.player.as_ref(), self.fading_health);
    }

    fn summary(&self) -> Summary {
        self.check.summary(&self.duel)
    }

    fn wants_mouse(&self) -> bool {
        self.player.is_some()
    }
}
