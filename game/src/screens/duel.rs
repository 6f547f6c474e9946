//! The duel on screen: the player's controls, the camera and the HUD.

use super::stage::{Stage, paint};
use crate::app::{Controls, Screen};
use crate::view::{Orbit, Scene, hud};
use crate::{Arms, Game, Intent, Pace, RollbackCheck, Summary};
use egui::{Align2, Color32, Rect, pos2, vec2};
use sinew_combat::{Action, Event, HitStop, MatchResult, Outcome};
use sinew_rig::glam::{Quat, Vec3, vec3};
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

const HELP: &[(&str, &str)] = &[
    ("W A S D", "move"),
    ("Shift", "run; sprint when not locked on"),
    ("Left click, J", "attack; again for a combo"),
    ("E, K", "heavy attack; shoot at the legs"),
    ("Right click, L", "guard; just in time to parry"),
    ("Space", "dodge"),
    ("F", "feint"),
    ("Q", "lock on or off"),
    ("1 2 3 4", "sword and shield, sword, bow, grenades"),
    ("X", "put arms away"),
    ("Mouse, arrows", "look; wheel to zoom"),
    ("R", "restart"),
    ("Esc", "free the mouse, then quit"),
];

pub struct Duel {
    pub game: Game,
    /// The first fighter's input, unless a bot has it.
    player: Option<Intent>,
    check: Option<RollbackCheck<Game>>,
    stage: Stage,
    camera: Orbit,
    /// Seconds until the camera may turn by itself again, after the player has turned it.
    hands_on: f32,
    between: f32,
    hit_stop: HitStop,
    /// Health as it was a moment ago, for the pale part of each bar.
    fading_health: [f32; 2],
}

impl Duel {
    pub fn new(game: Game, playing: bool, check_rollback: bool) -> Self {
        let mut duel = Self {
            player: playing.then(|| Intent { lock_on: true, ..Intent::default() }),
            check: check_rollback.then(RollbackCheck::default),
            stage: Stage::new(&game),
            camera: Orbit::new(Vec3::ZERO, 0.0, 0.26, 4.2),
            hands_on: 0.0,
            between: 1.0,
            hit_stop: HitStop::default(),
            fading_health: [1.0; 2],
            game,
        };
        duel.aim_camera(10.0);
        duel
    }

    fn read(&mut self, controls: &Controls) {
        if controls.pressed(KeyCode::KeyR) {
            self.game.next_round();
            self.check.iter_mut().for_each(RollbackCheck::restart);
        }
        let Some(intent) = &mut self.player else { return };
        intent.lock_on ^= controls.pressed(KeyCode::KeyQ);
        // Locked on, forward is toward the opponent and sideways circles them, wherever the camera is.
        let to_foe = self.stage.position(1, 1.0) - self.stage.position(0, 1.0);
        let heading = if intent.lock_on { to_foe.x.atan2(to_foe.z) } else { self.camera.yaw };
        let keys = vec3(controls.axis(KeyCode::KeyA, KeyCode::KeyD), 0.0, controls.axis(KeyCode::KeyW, KeyCode::KeyS));
        intent.travel = Quat::from_rotation_y(heading) * keys.normalize_or_zero();
        let hurrying = controls.held(KeyCode::ShiftLeft) || controls.held(KeyCode::ShiftRight);
        intent.pace = [Pace::Walk, Pace::Run, Pace::Sprint][usize::from(hurrying) + usize::from(!intent.lock_on)];
        intent.guard = controls.held(MouseButton::Right) || controls.held(KeyCode::KeyL);
        let presses = [
            (controls.pressed(KeyCode::Space), Action::Dodge),
            (controls.pressed(KeyCode::KeyF), Action::Feint),
            (controls.pressed(KeyCode::KeyE) || controls.pressed(KeyCode::KeyK), Action::Heavy),
            (controls.pressed(MouseButton::Left) || controls.pressed(KeyCode::KeyJ), Action::Light),
        ];
        // A press waits for the next tick, which in slow motion may be many frames away.
        intent.press = presses.into_iter().find(|press| press.0).map(|press| press.1).or(intent.press);
        let racks = [KeyCode::KeyX, KeyCode::Digit1, KeyCode::Digit2, KeyCode::Digit3, KeyCode::Digit4];
        let arms = [Arms::Nothing, Arms::SwordAndShield, Arms::Sword, Arms::Bow, Arms::Grenades];
        intent.arms =
            racks.into_iter().zip(arms).find(|(key, _)| controls.pressed(*key)).map(|rack| rack.1).or(intent.arms);
        let own = &self.game.fighters[0];
        let shooting = matches!(own.arms, Arms::Bow | Arms::Grenades) && !intent.lock_on;
        let view = self.camera.viewpoint();
        let sight = (view.target - view.eye).normalize() * 30.0;
        intent.aim =
            shooting.then(|| crate::sim::ray(&self.game.world, view.target, sight).unwrap_or(view.target + sight));
        if shooting && !hurrying {
            intent.pace = Pace::Walk;
        }
    }

    /// Over the player's shoulder; from the side when bots play.
    fn aim_camera(&mut self, seconds: f32) {
        let [own, foe] = [0, 1].map(|fighter| self.stage.position(fighter, self.between));
        let (share, side) = match self.player {
            Some(intent) if intent.lock_on => (0.3, Some(0.5)),
            Some(_) => (0.0, None),
            None => (0.5, Some(1.25)),
        };
        let limit = if self.player.is_some() { 0.8 } else { f32::MAX };
        let chest =
            Vec3::Y * self.game.fighters[0].kind.heights[0].max(1.0) * if self.player.is_some() { 1.1 } else { 0.85 };
        // While aiming, the camera looks past the right shoulder.
        let aiming = self.player.is_some_and(|intent| intent.aim.is_some());
        let shoulder = Quat::from_rotation_y(self.camera.yaw) * vec3(-0.55, 0.25, 0.0) * f32::from(aiming);
        self.camera.follow(own + ((foe - own) * share).clamp_length_max(limit) + chest + shoulder, seconds);
        self.hands_on -= seconds;
        if let Some(side) = side.filter(|_| self.hands_on <= 0.0) {
            let side = side * if self.player.is_some() { (2.5 / own.distance(foe)).min(1.0) } else { 1.0 };
            self.camera.turn_to((foe.x - own.x).atan2(foe.z - own.z) + side, 2.5, seconds);
        }
        if self.player.is_none() && self.hands_on <= 0.0 {
            let wanted = 2.3 + 0.8 * own.distance(foe).max(1.6);
            self.camera.distance += (wanted - self.camera.distance) * (2.0 * seconds).min(1.0);
            self.camera.pitch = 0.07 * self.camera.distance;
        }
        self.camera.avoid(&self.game.world, seconds);
    }
}

impl Screen for Duel {
    fn frame(&mut self, seconds: f32, controls: &Controls) -> f32 {
        let (look, zoom) = (controls.look(seconds), controls.zoom);
        self.camera.steer(look, zoom);
        if look.length() > 60.0 * seconds || zoom != 0.0 {
            self.hands_on = 1.5;
        }
        self.read(controls);
        self.aim_camera(seconds);
        for (fading, fighter) in self.fading_health.iter_mut().zip(self.game.combat.fighters()) {
            *fading = (*fading - 0.25 * seconds).max(fighter.health() / fighter.def().health);
        }
        let game_seconds = self.hit_stop.advance(seconds);
        self.stage.bursts.advance(game_seconds.max(0.3 * seconds));
        game_seconds
    }

    fn tick(&mut self) {
        match &mut self.check {
            Some(check) => check.tick(&mut self.game, self.player.as_slice()),
            None => self.game.tick(self.player.as_slice()),
        }
        if let Some(intent) = &mut self.player {
            (intent.press, intent.arms) = (None, None);
        }
        self.stage.note(&self.game);
        for event in self.game.events() {
            if let Event::Blow(blow) = event
                && blow.outcome != Outcome::Dodged
                && blow.severity > 0.0
            {
                let severity = if blow.lethal || blow.outcome == Outcome::Parry { 1.0 } else { blow.severity };
                self.hit_stop.add(severity);
                self.camera.jolt(severity);
            }
        }
    }

    fn draw(&mut self, scene: &mut Scene, between: f32) {
        self.between = between;
        scene.viewpoints.push(self.camera.viewpoint());
        scene.shadows = (Vec3::Y, 12.0);
        self.stage.draw(&self.game, scene, between);
    }

    fn hud(&mut self, ui: &mut egui::Ui, _: &Scene) {
        let (screen, scores) = (ui.max_rect(), self.game.summary().fighters);
        let width = (screen.width() * 0.34).min(460.0);
        let name = |index: usize| &self.game.fighters[index].kind.traits.name;
        for (index, fighter) in self.game.combat.fighters().enumerate() {
            let right = index == 1;
            let (x, anchor) = if right { (screen.right() - 24.0, Align2::RIGHT_TOP) } else { (24.0, Align2::LEFT_TOP) };
            let row = |y: f32, share: f32, height: f32| -> Rect {
                anchor.anchor_size(pos2(x, y), vec2(width * share, height))
            };
            let health = [
                (self.fading_health[index], Color32::WHITE),
                (fighter.health() / fighter.def().health, hud::color(paint(&self.game.fighters[index]))),
            ];
            hud::bar(ui, row(44.0, 1.0, 16.0), right, &health);
            hud::bar(
                ui,
                row(67.0, 0.6, 6.0),
                right,
                &[(fighter.stamina() / fighter.def().stamina, Color32::from_rgb(120, 210, 110))],
            );
            let you = if index == 0 && self.player.is_some() { " (you)" } else { "" };
            hud::text(ui, pos2(x, 16.0), anchor, 20.0, &format!("{}{you}", name(index)));
            if fighter.combo() > 1 {
                hud::text(ui, pos2(x, 82.0), anchor, 22.0, &format!("Combo {}", fighter.combo()));
            }
        }
        hud::text(
            ui,
            pos2(screen.center().x, 34.0),
            Align2::CENTER_TOP,
            28.0,
            &format!("{} : {}", scores[0].wins, scores[1].wins),
        );
        if let Some(result) =
            self.game.combat.result().filter(|_| self.game.rounds.as_ref().is_some_and(|rounds| rounds.over_for > 0.6))
        {
            let words = match result {
                MatchResult::Winner(team) => format!("{} wins", name(team as usize)),
                _ => "Draw".into(),
            };
            hud::text(ui, screen.lerp_inside([0.5, 0.25]), Align2::CENTER_CENTER, 56.0, &words);
        }
        if self.player.is_some_and(|intent| intent.aim.is_some()) {
            hud::text(ui, screen.center(), Align2::CENTER_CENTER, 28.0, "+");
        }
        hud::controls(
            ui,
            "controls",
            screen,
            Align2::LEFT_BOTTOM,
            if self.player.is_some() { HELP } else { &HELP[HELP.len() - 3..] },
        );
    }

    fn summary(&self) -> Summary {
        self.check.as_ref().map_or_else(|| self.game.summary(), |check| check.summary(&self.game))
    }

    fn wants_mouse(&self) -> bool {
        self.player.is_some()
    }
}
